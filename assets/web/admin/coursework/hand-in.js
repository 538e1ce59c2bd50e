// One hand-in on the dashboard: its terms, what staff can do with it, and the class's work.

import { describeState, describeTerms } from "../../lib/coursework/words.js";
import { confirmed, toast } from "../../lib/dialogs.js";
import { capitalize, isolate, joinFacts, plural } from "../../lib/format.js";
import { Button } from "../../lib/forms.js";
import { copyLink } from "../../lib/links.js";
import { html } from "../../lib/preact.js";
import { handInLink } from "../address.js";
import { ForInstructor } from "../role.js";
import { change, downloadExport } from "../state.js";
import { Badge } from "../widgets.js";
import { ClassTable } from "./class-table.js";
import { editHandIn } from "./hand-in-form.js";
import { RoundRobin } from "./round-robin.js";
import { StaffFiles } from "./staff-files.js";

/** @import { HandInDetails, LabInfo, Overview } from "../../lib/answers.js" */

/** @param {{handIn: HandInDetails, overview: Overview, choose: (id: string) => void}} props */
export function HandIn({ handIn, overview: { lab }, choose }) {
  const { id, title, state, checklist } = handIn;
  const facts = joinFacts(
    ...describeTerms(handIn),
    checklist ? `checklist ${checklist}` : "no checklist",
    `id ${id}`,
  );
  return html`
    <div>
      <h3><bdi>${title}</bdi> <${Badge} tone=${state === "running" ? "good" : ""}>${describeState(handIn)}<//></h3>
      <p class="muted">${capitalize(facts)}</p>
      <${Controls} handIn=${handIn} lab=${lab} choose=${choose} />
    </div>
    <div class="folds">
      <${StaffFiles} handIn=${handIn} />
      <${ForInstructor}><${RoundRobin} handIn=${handIn} /><//>
    </div>
    <${ClassTable} handIn=${handIn} />`;
}

/** @param {{handIn: HandInDetails, lab: LabInfo, choose: (id: string) => void}} props */
function Controls({ handIn, lab, choose }) {
  const { id, rows, released, closed, deadline, checklist } = handIn;
  const [params, title] = [{ id }, isolate(handIn.title)];
  const handedIn = rows.filter(({ version_count }) => version_count > 0);
  const next = handedIn.find(({ mark }) => mark?.given === null) ?? handedIn[0];
  const update = (/** @type {object} */ json) =>
    change("PUT api/admin/contests/{id}", { params, json });
  const control = (/** @type {"end" | "copy"} */ action) =>
    change("POST api/admin/contests/{id}/{action}", { params: { id, action } });
  const release = async () => {
    if (released || (await confirmed(`Release ${title}?`, describeRelease(handIn), "Release")))
      await update({ released: !released });
  };
  const markAgain = async () => {
    const consequence =
      "The checklist runs again on everyone's work, and each computed mark stays until there is a new one. The marks that staff typed stay.";
    if (!(await confirmed(`Mark ${title} again?`, consequence, "Mark again"))) return;
    await change("POST api/admin/contests/{id}/mark-again", { params });
    toast("Sent to be marked again");
  };
  const close = async () => {
    const consequence = "No one can hand in any more, even late or with a deadline of their own.";
    if (await confirmed(`Close ${title}?`, consequence, "Close it")) await control("end");
  };
  const copy = async () => {
    const copied = await control("copy");
    choose(copied.id);
    if (copied.kind === "hand-in") await editHandIn(copied);
  };
  const remove = async () => {
    const consequence = `The work of ${plural(handedIn.length, "student")} is deleted, with every version, mark and comment. This cannot be undone.`;
    if (await confirmed(`Delete ${title}?`, consequence, "Delete"))
      await change("DELETE api/admin/contests/{id}", { params });
  };
  const path = "api/admin/contests/{id}/submissions.zip";
  const downloadAll = () => downloadExport(lab.class ?? "", handIn.title, path, { params });
  return html`
    <p class="row toolbar">
      ${next && html`<a class="button primary" href=${handInLink(id, next.player_id)}>Mark</a>`}
      <${ForInstructor}><${Button} action=${release}>${released ? "Hide marks" : "Release"}<//><//>
      <${Button} disabled=${!next} action=${downloadAll}>Download all<//>
      ${checklist && html`<${Button} disabled=${!next} action=${markAgain}>Mark again<//>`}
      <${Button} action=${() => copyLink(`${lab.address}/work${new URL(lab.link).hash}`)}>Copy link<//>
      <${ForInstructor}>
        <${Button} action=${() => editHandIn(handIn)}>Edit<//>
        <${Button} action=${copy} title="Set the next milestone, with the same terms and teams">Copy<//>
        <${Button} action=${closed ? () => update({ deadline }) : close}>${closed ? "Reopen" : "Close"}<//>
        <${Button} action=${remove}>Delete<//>
      <//>
    </p>`;
}

/**
 * @param {HandInDetails} handIn
 * @returns {string} What a release does, and what may make it too early.
 */
function describeRelease({ rows, state }) {
  const marks = rows.flatMap(({ version_count, mark }) => (version_count > 0 && mark ? mark : []));
  /** @type {[number, string][]} */
  const doubts = [
    [marks.filter(({ mark }) => mark === null).length, "no mark"],
    [marks.filter((it) => it.mark !== null && it.given === null).length, "only a computed mark"],
    [marks.filter(({ outdated }) => outdated).length, "a mark that was for another version"],
  ];
  return [
    "Each student will see their own mark and comment.",
    ...doubts.map(([count, what]) =>
      count > 0
        ? `${plural(count, "student")} who handed in ${count === 1 ? "has" : "have"} ${what}.`
        : "",
    ),
    state === "running" ? "The hand-in is still open." : "",
  ].join(" ");
}
