// One student's own deadline and their team.

import { formatMoment } from "../../lib/coursework/words.js";
import { showDialog } from "../../lib/dialogs.js";
import { isolate } from "../../lib/format.js";
import { Button } from "../../lib/forms.js";
import { html } from "../../lib/preact.js";
import {
  changedDeadline,
  FormDialog,
  InputField,
  SelectField,
  toLocalTime,
  valuesOf,
} from "../form-dialog.js";
import { change } from "../state.js";

/** @import { HandInDetails, StudentWork } from "../../lib/answers.js" */

/** @param {{handIn: HandInDetails, work: StudentWork, nameOf: (work: StudentWork) => string}} props */
export function StudentTerms({ handIn: { id, rows, team_size, closed }, work, nameOf }) {
  const { deadline, extended, team, teammates } = work;
  const params = { id, player: work.player_id };
  const setDeadline = (/** @type {number | null} */ deadline) =>
    change("PUT api/admin/contests/{id}/players/{player}/deadline", { params, json: { deadline } });
  const extend = () => {
    const send = async (/** @type {FormData} */ form) => {
      const own = changedDeadline(valuesOf(form).deadline, deadline);
      if (own !== undefined) await setDeadline(own);
      return id;
    };
    return showDialog(html`
      <${FormDialog} title="A deadline for ${nameOf(work)}" verb="Save" send=${send}>
        <${InputField} label="Their own deadline" name="deadline" type="datetime-local" required defaultValue=${toLocalTime(deadline)} />
        <p class="whole muted">
          Work that came before it is not late, and loses nothing.
          ${teammates.length > 0 && " A team has the latest of its members' deadlines."}
          ${closed && " The hand-in is closed, so they can hand in only once it is reopened."}
        </p>
      <//>`);
  };
  const move = () => {
    const send = async (/** @type {FormData} */ form) => {
      const json = { with: valuesOf(form).with || null };
      await change("PUT api/admin/contests/{id}/players/{player}/team", { params, json });
      return id;
    };
    const others = rows.filter((row) => row !== work && (!team || row.team !== team));
    const choices = [["", "no one"], ...others.map((row) => [row.player_id, nameOf(row)])];
    return showDialog(html`
      <${FormDialog} title="The team of ${nameOf(work)}" verb="Move" send=${send}>
        <${SelectField} label="Works with" name="with" choices=${choices} />
        <p class="whole muted">The versions that they handed in go with them, and so does their mark. They do not get the new team's.</p>
      <//>`);
  };
  const names = new Intl.ListFormat("en").format(teammates.map(isolate));
  return html`
    <div class="card terms">
      <p>
        <span>${deadline === null ? "No deadline" : `${extended ? "Own deadline:" : "Due"} ${formatMoment(deadline)}`}</span>
        ${extended && html`<${Button} class="small" action=${() => setDeadline(null)}>Take back<//>`}
        <${Button} class="small" action=${extend}>Extend…<//>
      </p>
      ${
        (team_size > 1 || names) &&
        html`<p><span>${names ? `Works with ${names}` : "Works alone"}</span><${Button} class="small" action=${move}>Move…<//></p>`
      }
    </div>`;
}
