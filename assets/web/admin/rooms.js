// Every room, with its scores so far.

import { confirmed } from "../lib/dialogs.js";
import { formatTicks, isolate } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { ForInstructor, isAssistant } from "./role.js";
import { change } from "./state.js";
import { AdminLink, Badge, MoreToFind, Table, useSearch } from "./widgets.js";

/** @import { Overview, RoomOverview } from "../lib/answers.js" */

/** More rows would slow the page. A search finds the rest. */
const MAX_SHOWN = 300;
const HEADINGS = ["Room", "Players and scores", "Game", "State", "Time", "Watching", ""];

/** @param {{overview: Overview}} props */
export function RoomsTab({ overview: { rooms } }) {
  const search = useSearch("Find a room, player or game");
  const found = rooms.filter((room) =>
    search.matches(room.room, room.game, room.pack, room.hosted?.host, ...room.players),
  );
  const rows = found
    .slice(0, MAX_SHOWN)
    .map((room) => html`<${RoomRow} key=${room.room} room=${room} />`);
  return html`
    <div class="row filters">${search.box}</div>
    <${Table} headings=${HEADINGS} rows=${rows} empty=${rooms.length > 0 ? "No room matches." : "No one is playing."} />
    <${MoreToFind} found=${found.length} shown=${MAX_SHOWN} />`;
}

/** @param {{room: RoomOverview}} props */
function RoomRow({ room: listed }) {
  const { room, standings, game, pack, frozen, phase, tick, spectators, hosted } = listed;
  const control = (/** @type {string} */ action) =>
    change("POST api/admin/rooms/{room}/{action}", { params: { room, action } });
  const close = async () => {
    const consequence = "Its match ends now, and is recorded as abandoned with the scores so far.";
    if (await confirmed(`Close room ${room}?`, consequence, "Close the room"))
      await control("close");
  };
  const scores = standings.map(({ name, score, showed_up }) =>
    showed_up
      ? html`<span class="standing"><bdi>${name}</bdi> <b>${score}</b></span> `
      : html`<span class="standing muted">${name ? `waiting for ${isolate(name)}` : "empty seat"}</span> `,
  );
  const what = hosted
    ? html`<bdi>${pack}</bdi> <span class="muted">hosted by <bdi>${hosted.host ?? "a guest"}</bdi></span>
        ${hosted.listed && html` <${Badge} tone="good">in the lobby<//>`}`
    : html`${game} <span class="muted">${pack}</span>`;
  const listButton =
    hosted &&
    html`<${Button} class="small" action=${() => control(hosted.listed ? "unlist" : "list")}
      title=${hosted.listed ? "Only those with its link can find it" : "Show it in the lobby and on the wall"}>
      ${hosted.listed ? "Unlist" : "List"}
    <//>`;
  const tone = frozen ? "warn" : phase === "playing" ? "good" : "";
  return html`
    <tr>
      <td><code title=${room}>${hosted ? `${room.slice(0, 4)}…` : room}</code></td>
      <td class="names">${scores}</td>
      <td class="names">${what}</td>
      <td><${Badge} tone=${tone}>${frozen ? `paused by ${isAssistant() ? "the instructor" : "you"}` : phase}<//></td>
      <td>${formatTicks(tick)}</td>
      <td>${spectators || ""}</td>
      <td>
        <${AdminLink} href="watch/${room}">Watch<//>
        <${ForInstructor}>
          <${Button} class="small" action=${() => control(frozen ? "resume" : "pause")}>
            ${frozen ? "Resume" : "Pause"}
          <//>
          <${Button} class="small" action=${close}>Close<//>
          ${listButton}
        <//>
      </td>
    </tr>`;
}
