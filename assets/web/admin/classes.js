// The roster, its slips, and the list of classes.

import { askText, confirmed, reportFailure } from "../lib/dialogs.js";
import { isolate, plural } from "../lib/format.js";
import { Button, Field, FileButton, Select, usePendingValue } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { usePeopleClass } from "./people.js";
import { importRoster } from "./people-import.js";
import { isAssistant } from "./role.js";
import { showSlips } from "./slips.js";
import { change, downloadExport, useTabState } from "./state.js";
import { Badge, Table } from "./widgets.js";

/** @import { ClassSummary, Overview } from "../lib/answers.js" */
/** @import { FieldEvent } from "../lib/forms.js" */

/** @param {{overview: Overview}} props */
export function ClassesTab({ overview: { classes } }) {
  const current = classes.find((listed) => listed.current);
  const add = async () => {
    const name = await askClassName("New class", classes);
    if (!name) return;
    const { id } = await change("POST api/admin/classes", { json: { name } });
    await controlClass(id, "teach");
  };
  const rows = classes.map(
    (listed) => html`<${ClassRow} key=${listed.id} listed=${listed} classes=${classes} />`,
  );
  return html`
    <div class="halves">
      ${current && html`<${RosterCard} key=${current.id} current=${current} />`}
      <article class="card">
        <h3>Classes</h3>
        <${Table} headings=${["Class", "Students", ""]} rows=${rows} />
        <p><${Button} action=${add}>New class…<//></p>
      </article>
    </div>`;
}

/**
 * Names the class being taught, and offers the others.
 * @param {{classes: ClassSummary[]}} props
 */
export function ClassMenu({ classes }) {
  const active = classes.filter(({ archived, current }) => current || !archived);
  const taught = classes.find(({ current }) => current);
  const [shown, teach] = usePendingValue(taught?.id ?? "", (id) => controlClass(id, "teach"));
  if (active.length < 2 || isAssistant()) return html`<strong>${taught?.name}</strong>`;
  return html`
    <${Field} class="class-menu" label="Teaching">
      <${Select} class="small" choices=${active.map(({ id, name }) => [id, name])} value=${shown} onChoose=${teach} />
    <//>`;
}

/** @param {{current: ClassSummary}} props */
function RosterCard({ current }) {
  const { id, name, students } = current;
  const [pasted, setPasted] = useTabState("pasted roster", "");
  const [result, setResult] = useTabState(`import into ${id}`, "");
  const preview = async (/** @type {File | string} */ roster) =>
    setResult((await importRoster(current, roster)) ?? "");
  const drop = (/** @type {DragEvent} */ event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    reportFailure(() => preview(file));
  };
  const summary =
    students > 0
      ? html`
        <p><b>${name}</b> has ${plural(students, "student")}, each with a personal code.</p>
        <div class="row">
          <${Button} class="primary" action=${showSlips}>Print slips<//>
          <${Button} action=${() => downloadExport(name, "codes", "api/admin/roster.csv")}>Download codes<//>
        </div>`
      : html`<p><b>${name}</b> has no roster yet, so everyone joins as a guest.</p>`;
  const hint =
    "Drop the file here as your learning platform or spreadsheet saved it (CSV, .xlsx or .ods). You see what it would change first.";
  return html`
    <article class="card roster" onDragOver=${(/** @type {Event} */ event) => event.preventDefault()} onDrop=${drop}>
      <h3>Roster</h3>
      <div>${summary}</div>
      <p class="muted">${hint}</p>
      <div class="row"><${FileButton} action=${preview}>Import a roster…<//></div>
      <details>
        <summary>Or paste it</summary>
        <${Field} label="Cells from a spreadsheet, headings first">
          <textarea rows="4" placeholder=${"Name\tStudent ID\n…"} value=${pasted}
            onInput=${(/** @type {FieldEvent} */ event) => setPasted(event.currentTarget.value)} />
        <//>
        <${Button} action=${() => preview(pasted)}>Import pasted rows<//>
      </details>
      <div role="status">${result && html`<p class="alert good">${result}</p>`}</div>
    </article>`;
}

/**
 * Asks for a name that none of the other classes has.
 * @param {string} title
 * @param {ClassSummary[]} others
 * @param {string} [initial]
 * @returns {Promise<string | undefined>}
 */
function askClassName(title, others, initial) {
  const fold = (/** @type {string} */ name) => name.normalize().replace(/\s+/g, " ").toLowerCase();
  const refuse = (/** @type {string} */ typed) => {
    const taken = others.find(({ name }) => fold(name) === fold(typed));
    const which = taken?.archived ? "an archived class" : "a class";
    return taken && `There is already ${which} named ${isolate(taken.name)}.`;
  };
  return askText(title, "Its name", { initial, refuse });
}

/** @param {{listed: ClassSummary, classes: ClassSummary[]}} props */
function ClassRow({ listed: { id, name, current, archived, students }, classes }) {
  const [, setPeopleClass] = usePeopleClass();
  const showPeople = () => {
    setPeopleClass(current ? "" : id);
    location.hash = "tab=people";
  };
  const exportResults = () =>
    downloadExport(name, "results", "api/admin/results.csv", { query: { class: id } });
  const rename = async () => {
    const others = classes.filter((other) => other.id !== id);
    const typed = await askClassName(`Rename ${isolate(name)}`, others, name);
    if (typed)
      await change("PUT api/admin/classes/{id}", { params: { id }, json: { name: typed } });
  };
  const archive = async () => {
    const consequence =
      "Its students' codes stop working and its packs are no longer on offer. You can still export its results.";
    if (await confirmed(`Archive ${isolate(name)}?`, consequence, "Archive"))
      await controlClass(id, "archive");
  };
  return html`
    <tr>
      <td class="names">
        <bdi>${name}</bdi> ${current && html`<${Badge} tone="good">teaching now<//>`}
        ${archived && html`<${Badge}>archived<//>`}
      </td>
      <td>${students}</td>
      <td>
        ${!current && !archived && html`<${Button} class="small" action=${() => controlClass(id, "teach")}>Teach<//>`}
        <${Button} class="small" action=${showPeople}>People<//>
        <${Button} class="small" action=${exportResults}>Export<//>
        <${Button} class="small" action=${rename}>Rename<//>
        <${Button} class="small" action=${archived ? () => controlClass(id, "restore") : archive}>
          ${archived ? "Restore" : "Archive"}
        <//>
      </td>
    </tr>`;
}

/**
 * @param {string} id
 * @param {"teach" | "archive" | "restore"} action
 */
function controlClass(id, action) {
  return change("POST api/admin/classes/{id}/{action}", { params: { id, action } });
}
