// The Coursework tab: the list of hand-ins, and the chosen one.

import { api } from "../../lib/api.js";
import { isHandIn } from "../../lib/contests.js";
import { describeState } from "../../lib/coursework/words.js";
import { Button } from "../../lib/forms.js";
import { html, useLayoutEffect } from "../../lib/preact.js";
import { handInLink, usePlace } from "../address.js";
import { GradebookExport } from "../gradebook.js";
import { ForInstructor, isAssistant } from "../role.js";
import { useTabData, useTabState } from "../state.js";
import { NoWorkers, WorkersSummary } from "../workers.js";
import { HandIn } from "./hand-in.js";
import { editHandIn } from "./hand-in-form.js";

/** @import { HandInDetails, HandInSummary, Overview, StaffList } from "../../lib/answers.js" */

/** @param {{overview: Overview, staff?: StaffList}} props */
export function CourseworkTab({ overview, staff }) {
  const [lastId, setLastId] = useTabState("chosen hand-in", "");
  const [showsGradebook, setShowsGradebook] = useTabState("shows the gradebook", false);
  const chosenId = usePlace().get("hand-in") ?? lastId;
  useLayoutEffect(() => setLastId(chosenId), [chosenId]);
  const choose = (/** @type {string | undefined} */ id) => id && location.replace(handInLink(id));
  const data = useTabData(() => loadHandIns(chosenId), [chosenId]);
  const list = data?.handIns.map(
    (handIn) => html`
      <${Button} key=${handIn.id} aria-pressed=${handIn.id === data.shown?.id} action=${() => choose(handIn.id)}>
        ${handIn.title}<span class="muted">${describeState(handIn)}</span>
      <//>`,
  );
  const details = data?.shown
    ? html`<${HandIn} key=${data.shown.id} handIn=${data.shown} overview=${overview} choose=${choose} />`
    : data && html`<${Introduction} hasRoster=${overview.lab.roster} />`;
  return html`
    <div class="row filters">
      <${ForInstructor}>
        <${Button} action=${async () => choose(await editHandIn())}>New hand-in<//>
        <a class="button" href="admin#tab=staff">Staff</a>
      <//>
      <${Button} aria-expanded=${showsGradebook} action=${() => setShowsGradebook(!showsGradebook)}>Gradebook<//>
      ${staff && html`<${WorkersSummary} staff=${staff} />`}
    </div>
    <div>${showsGradebook && html`<${GradebookExport} />`}</div>
    <div>${staff && html`<${NoWorkers} staff=${staff} />`}</div>
    <div class="contests">
      <nav class="contest-list" aria-label="Hand-ins">${list}</nav>
      <div>${details}</div>
    </div>`;
}

/** @param {{hasRoster: boolean}} props */
function Introduction({ hasRoster }) {
  if (isAssistant()) return html`<p class="muted">The instructor has set no hand-in yet.</p>`;
  return html`
    <p class="muted">
      A hand-in collects each student's program or pack by a deadline, for you to mark. The lobby
      shows nothing of this until you set one.
    </p>
    <p class="muted" hidden=${hasRoster}>
      <a href="admin#tab=class">Import your roster</a> first, so that the work and the marks carry
      your students' ids.
    </p>`;
}

/**
 * Loads the list, and the details of the chosen hand-in or else of the newest.
 * @param {string} chosenId
 * @returns {Promise<{handIns: HandInSummary[], shown?: HandInDetails}>}
 */
async function loadHandIns(chosenId) {
  const handIns = (await api("GET api/admin/contests")).filter(isHandIn);
  const id = (handIns.find((handIn) => handIn.id === chosenId) ?? handIns[0])?.id;
  const shown = id ? await api("GET api/admin/contests/{id}", { params: { id } }) : undefined;
  return { handIns, shown: shown?.kind === "hand-in" ? shown : undefined };
}
