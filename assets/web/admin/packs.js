// The packs that students have made, to read, play, approve and download.

import { api, download } from "../lib/api.js";
import { confirmed, Dialog, showDialog, toast, useCloseDialog } from "../lib/dialogs.js";
import { formatTime, isolate, withAuthor } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { confirmedDeletion, playLink } from "../lib/uploads.js";
import { ForInstructor } from "./role.js";
import { change, downloadExport, useTabData } from "./state.js";
import { AdminLink, Badge, Table, useSearch } from "./widgets.js";

/** @import { AuthoredPack, Overview, PackFile } from "../lib/answers.js" */

const HEADINGS = ["Author", "Pack", "Game", "Latest", "Seen by", ""];
const NO_PACKS =
  "No packs yet. Students make them with the lobby's editor; only you and the author see one until you approve it.";
/** This many of a pack's files start unfolded. */
const OPEN_FILES = 3;

/** @param {{overview: Overview}} props */
export function PacksTab({ overview: { lab } }) {
  const search = useSearch("Find an author or pack");
  const packs = useTabData(() => api("GET api/admin/packs"));
  const rows = packs
    ?.filter(({ author, student_id, name, game }) => search.matches(author, student_id, name, game))
    .map((pack) => html`<${PackRow} key=${pack.id} pack=${pack} />`);
  /** @type {(contents: string, versions?: string) => Promise<void>} */
  const downloadAll = (contents, versions) =>
    downloadExport(lab.class ?? "", contents, "api/admin/packs.zip", { query: { versions } });
  return html`
    <div class="row filters">
      ${search.box}
      <${Button} action=${() => downloadAll("packs")}>Download everyone's<//>
      <${Button} action=${() => downloadAll("versions", "all")}>…with every version<//>
    </div>
    ${rows && html`<${Table} headings=${HEADINGS} rows=${rows} empty=${packs?.length ? "No pack matches." : NO_PACKS} />`}`;
}

/** @param {{pack: AuthoredPack}} props */
function PackRow({ pack }) {
  const { id, author, student_id, name, game, fighter, approved, public_name, versions } = pack;
  const latest = versions[versions.length - 1];
  const approve = async () => {
    const call = { params: { id }, json: { version: latest.number } };
    const offered = await change("PUT api/admin/uploads/{id}/approval", call);
    toast(`Everyone can now play ${isolate(offered.name)}`);
  };
  const withdraw = async () => {
    const consequence = "The class can no longer play it, until you approve it again.";
    if (await confirmed(`Withdraw ${withAuthor(name, author)}?`, consequence, "Withdraw"))
      await change("DELETE api/admin/uploads/{id}/approval", { params: { id } });
  };
  const showFiles = async () => {
    const { files } = await api("GET api/uploads/{id}", { params: { id } });
    showDialog(html`<${FilesDialog} pack=${pack} files=${files} />`);
  };
  const isLatestApproved = approved === latest.number;
  const everyone = `everyone${isLatestApproved ? "" : ` (v${approved})`}, as ${isolate(public_name ?? name)}`;
  const seenBy = approved ? everyone : author ? "author and you" : "only you";
  return html`
    <tr>
      <td class="names">
        ${author ? html`<bdi>${author}</bdi> <span class="muted">${student_id}</span>` : html`<${Badge}>you<//>`}
      </td>
      <td class="names"><b>${name}</b></td>
      <td>${fighter ? `${game} fighter` : game}</td>
      <td>v${latest.number}, ${formatTime(latest.created_at)}</td>
      <td class="names"><${Badge} tone=${approved ? "good" : ""}>${seenBy}<//></td>
      <td>
        <${ForInstructor}>
          ${!isLatestApproved && html`<${Button} class="small primary" action=${approve}>Approve<//>`}
          ${approved !== null && html`<${Button} class="small" action=${withdraw}>Withdraw<//>`}
        <//>
        <${AdminLink} href=${playLink(pack, latest.id)}>Play<//>
        <${Button} class="small" action=${showFiles}>Files<//>
      </td>
    </tr>`;
}

/** @param {{pack: AuthoredPack, files: PackFile[]}} props */
function FilesDialog({ pack, files }) {
  const { id, name, author } = pack;
  const close = useCloseDialog();
  const save = () => download(`${name}.zip`, "api/uploads/{id}/zip", { params: { id } });
  const remove = async () => {
    if (!(await confirmedDeletion(pack))) return;
    await change("DELETE api/uploads/{id}", { params: { id } });
    close();
  };
  const actions = html`
    <${Button} action=${save}>Download<//>
    <${ForInstructor}><${Button} class="danger" action=${remove}>Delete…<//><//>`;
  const listings = files.map(
    ({ path, text }, index) => html`
      <details key=${path} open=${index < OPEN_FILES}>
        <summary>${path}</summary>
        <pre>${text ?? "(not text)"}</pre>
      </details>`,
  );
  return html`<${Dialog} title="${isolate(name)}, by ${isolate(author ?? "you")}" actions=${actions} wide>${listings}<//>`;
}
