// The dialogs of the People tab: one person, and the spectators who have no name.

import { api } from "../lib/api.js";
import { askText, confirmed, Dialog, toast, useCloseDialog } from "../lib/dialogs.js";
import { formatTime, isolate, plural } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, useState } from "../lib/preact.js";
import { withTag } from "./namesakes.js";
import { isAssistant } from "./role.js";
import { change } from "./state.js";
import { AdminLink, Badge, Table } from "./widgets.js";

/** @import { ConnectionInfo, PlayerSummary } from "../lib/answers.js" */

/** @param {{person: PlayerSummary, tag?: string, classId?: string, connections: ConnectionInfo[]}} props */
export function PersonDialog({ person, tag, classId, connections }) {
  const { id, name, own_name, student_id, guest, enrolled, barred, matches, seen_at } = person;
  const close = useCloseDialog();
  const who = withTag(name, tag);
  const control = (/** @type {string} */ action) =>
    change("POST api/admin/players/{id}/{action}", { params: { id, action } });
  const remove = async () => {
    close();
    const consequence =
      "They lose their seat in the match that they are playing, and can play again.";
    if (await confirmed(`Remove ${who}?`, consequence, "Remove")) await control("remove");
  };
  const bar = async () => {
    close();
    const consequence =
      "They lose their seat and any tournament matches, and cannot play until you lift the bar.";
    if (await confirmed(`Bar ${who}?`, consequence, "Bar")) await control("bar");
  };
  const unbar = () => {
    close();
    return control("unbar");
  };
  const rename = async () => {
    close();
    const label = `The name that everyone sees. Leave it empty for “${isolate(own_name)}”.`;
    const typed = await askText(`Rename ${who}`, label, { initial: name });
    if (typed === undefined) return;
    await change("PUT api/admin/players/{id}/name", { params: { id }, json: { name: typed } });
  };
  const erase = async () => {
    close();
    const consequence =
      "Their code, results, saves and packs are deleted, with every replay that shows them. This cannot be undone.";
    if (!(await confirmed(`Erase ${who}?`, consequence, "Erase"))) return;
    await change("DELETE api/admin/players/{id}", { params: { id } });
    toast(`${who} is erased`);
  };
  const actions =
    !isAssistant() &&
    html`
    <${Button} action=${rename}>Rename<//>
    ${connections.length > 0 && html`<${Button} action=${remove}>Remove<//>`}
    <${Button} action=${barred ? unbar : bar}>${barred ? "Lift the bar" : "Bar"}<//>
    <${Button} class="danger" action=${erase}>Erase…<//>`;
  return html`
    <${Dialog} title=${who} actions=${actions}>
      <p class="row">
        ${(guest || student_id) && html`<${Badge}>${guest ? "guest" : student_id}<//>`}
        ${!guest && !enrolled && html`<${Badge} tone="warn">not on the latest roster<//>`}
        ${barred && html`<${Badge} tone="bad">barred<//>`}
        <${Badge}>${plural(matches, "result")}<//>
        <${Badge}>${seen_at ? `last seen ${formatTime(seen_at)}` : "never seen"}<//>
      </p>
      <${ConnectionTable} connections=${connections} />
      <p>${enrolled && !isAssistant() && html`<${PersonalCode} playerId=${id} classId=${classId} />`}</p>
    <//>`;
}

/**
 * The code is shown only on request, because the dashboard may be on a projector.
 * @param {{playerId: string, classId?: string}} props
 */
function PersonalCode({ playerId, classId }) {
  const [code, setCode] = useState("");
  const load = async () => {
    const roster = await api("GET api/admin/roster", { query: { class: classId } });
    setCode(roster.find(({ id }) => id === playerId)?.code ?? "not in this class");
  };
  return code
    ? html`Personal code: <code>${code}</code>`
    : html`<${Button} class="small" action=${load}>Show personal code<//>`;
}

/** @param {{connections: ConnectionInfo[]}} props */
export function SpectatorsDialog({ connections }) {
  const close = useCloseDialog();
  const disconnect = async (/** @type {ConnectionInfo} */ { id }) => {
    await change("DELETE api/admin/connections/{id}", { params: { id } });
    close();
  };
  return html`
    <${Dialog} title="Spectators">
      <${ConnectionTable} connections=${connections} disconnect=${isAssistant() ? undefined : disconnect} />
    <//>`;
}

/** @param {{connections: ConnectionInfo[], disconnect?: (connection: ConnectionInfo) => unknown}} props */
function ConnectionTable({ connections, disconnect }) {
  const rows = connections.map((connection) => {
    const { id, address, round_trip_ms, room } = connection;
    return html`
      <tr key=${id}>
        <td>${address.replace(/:\d+$/, "")}</td>
        <td>${round_trip_ms !== null && `${round_trip_ms} ms`}</td>
        <td>${room}</td>
        <td>
          ${room && html`<${AdminLink} href="watch/${room}">Watch<//>`}
          ${disconnect && html`<${Button} class="small" action=${() => disconnect(connection)}>Disconnect<//>`}
        </td>
      </tr>`;
  });
  return html`<${Table} headings=${["Machine", "Delay", "Room", ""]} rows=${rows} empty="Not in a room now." />`;
}
