// Adding and revoking assistants and workers.

import { saveFile } from "../lib/api.js";
import { askText, confirmed } from "../lib/dialogs.js";
import { formatTime, isolate } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { copyLink } from "../lib/links.js";
import { html } from "../lib/preact.js";
import { change, useTabState } from "./state.js";
import { Badge, Table } from "./widgets.js";
import { WhatWorkersAdd, WorkersSummary } from "./workers.js";

/** @import { AddedStaff, Overview, Role, StaffList, StaffRow } from "../lib/answers.js" */

const TOKEN_FILE = "worker-token";

/** @param {{overview: Overview, staff?: StaffList}} props */
export function StaffTab({ overview: { lab }, staff }) {
  if (!staff) return null;
  const hasWorkers = staff.members.some(({ role }) => role === "worker");
  return html`
    <div class="staff">
      <article class="card" id="assistants">
        <h3>Assistants</h3>
        <p>
          An assistant can see, mark and extend, but cannot erase, release or change settings. Each
          has a link of their own, and each change of a mark records who made it.
        </p>
        <${Members} role="assistant" staff=${staff} address=${lab.address} />
      </article>
      <article class="card" id="workers">
        <h3>Workers</h3>
        ${hasWorkers ? html`<p><${WorkersSummary} staff=${staff} /></p>` : html`<${WhatWorkersAdd} isOnStaffTab />`}
        <${Members} role="worker" staff=${staff} address=${lab.address} />
      </article>
    </div>`;
}

/** @param {{role: Role, staff: StaffList, address: string}} props */
function Members({ role, staff: { members, workers }, address }) {
  const [added, setAdded] = useTabState(`added ${role}`, /** @type {AddedStaff | null} */ (null));
  const own = members.filter((member) => member.role === role);
  const isWorker = role === "worker";
  const add = async () => {
    const refuse = (/** @type {string} */ typed) => {
      if (!typed) return "Type a name.";
      const isTaken = own.some(({ name }) => name.toLowerCase() === typed.toLowerCase());
      return isTaken ? "That name is in use. To replace a lost token, revoke it first." : undefined;
    };
    const label = isWorker
      ? "A name for its machine"
      : "Their name, which students see with their marks";
    const name = await askText(`New ${role}`, label, { refuse });
    if (name) setAdded(await change("POST api/admin/staff", { json: { name, role } }));
  };
  const revoke = async (/** @type {StaffRow} */ { id, name }) => {
    const consequence = isWorker
      ? "It stops, and its jobs go to another worker."
      : "Their link stops working at once. The marks that they gave stay.";
    if (await confirmed(`Revoke ${isolate(name)}?`, consequence, "Revoke"))
      await change("DELETE api/admin/staff/{id}", { params: { id } });
  };
  const rows = own.map((member) => {
    const isOnline = workers.online.includes(member.id);
    return html`
      <tr key=${member.id}>
        <td class="names">
          <bdi>${member.name}</bdi>
          ${isWorker && html` <${Badge} tone=${isOnline ? "good" : "warn"}>${isOnline ? "online" : "offline"}<//>`}
        </td>
        <td>${formatTime(member.created_at)}</td>
        <td><${Button} class="small" action=${() => revoke(member)}>Revoke<//></td>
      </tr>`;
  });
  const Secret = isWorker ? WorkerToken : AssistantLink;
  return html`
    ${rows.length > 0 && html`<${Table} key="table" headings=${["Name", "Added", ""]} rows=${rows} />`}
    <div key="secret" role="status">
      ${
        own.some(({ id }) => id === added?.id) &&
        html`<div class="alert good secret"><${Secret} added=${added} address=${address} onDone=${() => setAdded(null)} /></div>`
      }
    </div>
    <p key="add"><${Button} action=${add}>${isWorker ? "Add a worker…" : "Add an assistant…"}<//></p>`;
}

/** @typedef {{added: AddedStaff, address: string, onDone: () => void}} SecretProps */

/** @param {SecretProps} props */
function AssistantLink({ added: { name, token }, address, onDone }) {
  const link = `${address}/admin#token=${token}&tab=coursework`;
  return html`
    <p>Send this link to <b>${name}</b> alone. It is shown only now.</p>
    <code>${link}</code>
    <p class="row">
      <${Button} class="small primary" action=${() => copyLink(link)}>Copy link<//>
      <${Button} class="small" action=${onDone}>Done<//>
    </p>`;
}

/** @param {SecretProps} props */
function WorkerToken({ added: { name, token }, address, onDone }) {
  const file = new Blob([`${token}\n`], { type: "application/octet-stream" });
  return html`
    <p>Put this token on <b>${name}</b>, in a file named ${TOKEN_FILE}. It is shown only now.</p>
    <code>${token}</code>
    <p>Then run this there. It needs Linux, bubblewrap, and Python or a JDK.</p>
    <code>labcade-server worker ${address} --token-file ${TOKEN_FILE}</code>
    <p class="row">
      <${Button} class="small primary" action=${() => saveFile(TOKEN_FILE, URL.createObjectURL(file))}>Save the file<//>
      <${Button} class="small" action=${onDone}>Done<//>
    </p>`;
}
