// The files that staff hand in themselves: a solution to try the checklist on, or bots to beat.

import { Checks, MarkingBadge } from "../../lib/coursework/checks.js";
import {
  checkFile,
  DownloadButton,
  PlayButton,
  sendVersion,
} from "../../lib/coursework/versions.js";
import { confirmed } from "../../lib/dialogs.js";
import { formatTime, isolate } from "../../lib/format.js";
import { Button, FileButton } from "../../lib/forms.js";
import { refreshAll } from "../../lib/polling.js";
import { html } from "../../lib/preact.js";
import { ForInstructor, isAssistant } from "../role.js";
import { change } from "../state.js";
import { ApprovalButton } from "./approval.js";

/** @import { HandInDetails } from "../../lib/answers.js" */

/** @param {{handIn: HandInDetails}} props */
export function StaffFiles({ handIn: { id, staff_files } }) {
  if (isAssistant() && staff_files.length === 0) return null;
  const add = async (/** @type {File} */ file) => {
    checkFile(file);
    await sendVersion(id, file);
    await refreshAll();
  };
  const remove = async (/** @type {{id: string, name: string}} */ { id, name }) => {
    if (await confirmed(`Remove ${isolate(name)}?`, "Its earlier versions go too.", "Remove"))
      await change("DELETE api/admin/submissions/{id}", { params: { id } });
  };
  const items = staff_files.map(
    (version) => html`
      <li key=${version.id}>
        <div class="row toolbar">
          <b>${version.name}</b><span class="muted">${formatTime(version.received_at)}</span>
          <${MarkingBadge} marking=${version.marking} />
          <${PlayButton} version=${version} inNewTab />
          <${DownloadButton} version=${version} />
          <${ApprovalButton} version=${version} />
          <${ForInstructor}><${Button} class="small" action=${() => remove(version)}>Remove<//><//>
        </div>
        ${version.marking && html`<${Checks} marking=${version.marking} />`}
      </li>`,
  );
  return html`
    <details class="staff-files">
      <summary>The staff's files${items.length > 0 && ` (${items.length})`}</summary>
      <p class="muted">
        Try the checklist on your own solution, or add bots to stand in a round robin as marks to
        beat. Students cannot read these. A file replaces one of the same name.
      </p>
      <ul>${items}</ul>
      <${ForInstructor}><p><${FileButton} class="small" action=${add}>Add a file…<//></p><//>
    </details>`;
}
