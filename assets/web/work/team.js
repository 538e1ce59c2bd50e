// Making, joining and leaving a team.

import { api } from "../lib/api.js";
import { askText, confirmed } from "../lib/dialogs.js";
import { isolate } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { refreshAll } from "../lib/polling.js";
import { html } from "../lib/preact.js";
import { ensureNamedPlayer } from "./upload.js";

/** @import { HandInWork } from "../lib/answers.js" */

/** @param {{handIn: HandInWork, now: number}} props */
export function Team({ handIn: { id, team_size, refusal, released, work }, now }) {
  const { team, teammates, versions, deadline } = work;
  const params = { id };
  const mayChange = !refusal && !released && (deadline ?? now) >= now;
  const enter = async (/** @type {string | undefined} */ code) => {
    if (!(await ensureNamedPlayer())) return;
    await api("POST api/contests/{id}/team", { params, json: { code } });
    await refreshAll();
  };
  const join = async () => {
    const label = "The team's code. Once any of you has handed in, only staff can part you.";
    const refuse = (/** @type {string} */ text) => (text ? undefined : "Type the code.");
    const code = await askText("Join a team", label, { refuse });
    if (code) await enter(code);
  };
  const leave = async () => {
    const consequence = "You will work alone. To come back, you need its code.";
    if (teammates.length > 0 && !(await confirmed("Leave the team?", consequence, "Leave"))) return;
    await api("DELETE api/contests/{id}/team", { params });
    await refreshAll();
  };
  const isAlone = teammates.length === 0;
  const names = new Intl.ListFormat("en").format(teammates.map(isolate));
  const hasRoom = team && mayChange && teammates.length + 1 < team_size;
  return html`
    <div class="row team">
      <span>
        ${isAlone ? (hasRoom ? "No one has joined your team yet." : "You work alone.") : `You work with ${names}.`}
        ${hasRoom && html` Others join with the code <code>${team}</code>`}
      </span>
      ${mayChange && !team && html`<${Button} class="small" action=${() => enter(undefined)}>Make a team<//>`}
      ${mayChange && isAlone && html`<${Button} class="small" action=${join}>Join a team…<//>`}
      ${mayChange && team && (isAlone || versions.length === 0) && html`<${Button} class="small" action=${leave}>Leave<//>`}
    </div>`;
}
