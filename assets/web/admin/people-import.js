// The preview of a roster, which changes nothing until the instructor agrees.

import { api, errorMessage } from "../lib/api.js";
import { Dialog, showDialog, useCloseDialog } from "../lib/dialogs.js";
import { isolate, joinFacts, plural, sentence } from "../lib/format.js";
import { Button, Checkbox, Field, Select } from "../lib/forms.js";
import { html, useLayoutEffect, useMemo, useState } from "../lib/preact.js";
import { PLATFORM_NAMES } from "./gradebook.js";
import { EncodingChoice, isEncodingGuessed, looksGarbled } from "./people-encoding.js";
import { change } from "./state.js";
import { Badge, Table } from "./widgets.js";

/** @import { ClassSummary, PreviewStudent, RosterName, RosterPreview, SkipReason } from "../lib/answers.js" */

/**
 * What the instructor has corrected. Columns and lines count from 1.
 * @typedef {object} Corrections
 * @property {number[]} [name]
 * @property {number} [id]
 * @property {boolean} headings
 * @property {number[]} keep
 * @property {number[]} skip
 * @property {string} encoding
 */
/** @typedef {{preview: RosterPreview, correct: (changes: Partial<Corrections>) => void}} Correctable */

/** More rows would slow the page. Those that need a look come first. */
const MAX_ROWS = 500;

/** @type {Corrections} */
const UNCORRECTED = { headings: true, keep: [], skip: [], encoding: "" };

/** @type {Record<SkipReason, string>} */
const REASONS = {
  "not-a-person": "not a person",
  "test-student": "test student",
  staff: "staff",
  withdrawn: "has withdrawn",
  repeated: "listed twice",
  chosen: "left out by you",
};

/**
 * Previews a roster, and imports it if the instructor agrees.
 * @param {ClassSummary} into
 * @param {Blob | string} roster
 * @returns {Promise<string | undefined>} A sentence on what was imported, unless nothing was.
 */
export async function importRoster(into, roster) {
  const file = new Uint8Array(await new Blob([roster]).arrayBuffer());
  return showDialog(html`<${ImportDialog} into=${into} file=${file} />`);
}

/** @param {{into: ClassSummary, file: Uint8Array<ArrayBuffer>}} props */
function ImportDialog({ into, file }) {
  const close = useCloseDialog();
  const [corrections, setCorrections] = useState(UNCORRECTED);
  const correct = (/** @type {Partial<Corrections>} */ changes) =>
    setCorrections((last) => ({ ...last, ...changes }));
  const call = useMemo(() => {
    const { name, id, headings, keep, skip, encoding } = corrections;
    const lists = { name: name?.join(), keep: keep.join(), skip: skip.join() };
    const body = encoding ? new TextDecoder(encoding).decode(file) : file;
    return { query: { class: into.id, id, headings, ...lists }, body };
  }, [corrections]);
  const { preview, failure, isFresh } = usePreview(call);
  const isGuessed = useMemo(() => isEncodingGuessed(file), []);

  const { students = [], dropped = [] } = preview ?? {};
  const agree = async () => {
    const imported = await change("PUT api/admin/roster", call);
    const added = students.filter(({ known_as }) => !known_as).length;
    const changes = into.students > 0 ? `: ${added} new, ${dropped.length} dropped` : "";
    close(`Imported ${plural(imported.length, "student")}${changes}.`);
  };
  const actions = html`
    <${Button} class=${dropped.length > 0 ? "danger" : "primary"} action=${agree} disabled=${!isFresh || students.length === 0}>
      Import${students.length > 0 && ` ${plural(students.length, "student")}`}${dropped.length > 0 && ` and drop ${dropped.length}`}
    <//>`;
  const title = `${into.students > 0 ? "Replace" : "Import"} the roster of ${isolate(into.name)}?`;
  const setKept = (/** @type {number} */ line, /** @type {boolean} */ isKept) => {
    const [keep, skip] = [corrections.keep, corrections.skip].map((lines) =>
      lines.filter((other) => other !== line),
    );
    correct(isKept ? { keep: [...keep, line], skip } : { keep, skip: [...skip, line] });
  };
  return html`
    <${Dialog} title=${title} actions=${actions} closeLabel="Cancel" wide>
      <div class="roster-preview" aria-busy=${!isFresh && !failure}>
        ${failure && html`<p class="alert bad" role="alert">${sentence(failure)}</p>`}
        ${!preview && !failure && html`<p class="empty">Reading the file…</p>`}
        ${
          preview &&
          html`
            <${Warnings} preview=${preview} setKept=${setKept} />
            <${ColumnChoices} preview=${preview} headings=${corrections.headings} correct=${correct} />
            ${
              isGuessed &&
              (!preview.problem || corrections.encoding) &&
              html`<${EncodingChoice} names=${students.map(({ name }) => name)} encoding=${corrections.encoding}
                onChoose=${(/** @type {string} */ encoding) => correct({ encoding })} />`
            }
            ${!preview.problem && html`<${Rows} preview=${preview} setKept=${setKept} />`}`
        }
      </div>
    <//>`;
}

/**
 * Asks what an import would do. The last preview stays while the next is on its way.
 * @param {import("../lib/api.js").Call} call
 * @returns {{preview?: RosterPreview, failure?: string, isFresh: boolean}}
 */
function usePreview(call) {
  const [answer, setAnswer] = useState(
    /** @type {{preview?: RosterPreview, failure?: string, call?: unknown}} */ ({}),
  );
  useLayoutEffect(() => {
    let isWanted = true;
    api("POST api/admin/roster/preview", call).then(
      (preview) => isWanted && setAnswer({ preview, call }),
      (error) =>
        isWanted && setAnswer(({ preview }) => ({ preview, failure: errorMessage(error) })),
    );
    return () => {
      isWanted = false;
    };
  }, [call]);
  return { ...answer, isFresh: answer.call === call };
}

/** @param {Correctable & {headings: boolean}} props */
function ColumnChoices({ preview: { columns, name, id }, headings, correct }) {
  const choices = columns.map(({ heading, example }, place) => {
    const label = heading || `Column ${place + 1}`;
    return [String(place + 1), example ? `${label}, e.g. ${isolate(example)}` : label];
  });
  const menu = (
    /** @type {string} */ label,
    /** @type {number | null | undefined} */ column,
    /** @type {string} */ none,
    /** @type {(column: number) => void} */ choose,
  ) => html`
    <${Field} key=${label} label=${label}>
      <${Select} choices=${[["0", none], ...choices]} value=${String(column ?? 0)}
        onChoose=${(/** @type {string} */ value) => choose(Number(value))} />
    <//>`;
  const setPart = (/** @type {number} */ place) => (/** @type {number} */ column) => {
    const parts = Object.assign([...name], { [place]: column }).filter(Boolean);
    correct({ name: [...new Set(parts)] });
  };
  const setHeadings = (/** @type {boolean} */ headings) =>
    correct({ headings, name: undefined, id: undefined });
  return html`
    <div class="columns">
      ${menu(name.length > 1 ? "First name" : "Name", name[0], "Choose a column", setPart(0))}
      ${menu("Last name", name[1], "Not in a column of its own", setPart(1))}
      ${name.slice(2).map((column, place) => menu(`Last name, part ${place + 2}`, column, "None", setPart(place + 2)))}
      ${menu("Student id", id, "None", (id) => correct({ id }))}
    </div>
    <${Checkbox} label="The file has a row of headings" checked=${headings} onToggle=${setHeadings} />`;
}

/** @param {{preview: RosterPreview, setKept: (line: number, isKept: boolean) => void}} props */
function Warnings({ preview, setKept }) {
  const {
    name,
    problem,
    problem_line: line,
    half_names,
    unread_sheets,
    students,
    dropped,
  } = preview;
  if (name.length === 0)
    return html`<p class="alert warn" role="alert">No heading says where the names are. Choose their column below.</p>`;
  if (problem)
    return html`
      <p class="alert bad" role="alert">
        ${sentence(problem)}${" "}
        ${line && html`<${Button} class="small" action=${() => setKept(line, false)}>Leave out line ${line}<//>`}
      </p>`;
  const isAnotherClass = students.every(({ known_as }) => !known_as);
  return html`
    ${half_names && html`<p class="alert warn">This looks like half of each name. Choose the column of the other half below.</p>`}
    ${
      unread_sheets.length > 0 &&
      html`<p class="alert warn">Not read from this workbook: ${unread_sheets.map((sheet) => `“${isolate(sheet)}”`).join(", ")}.</p>`
    }
    ${
      dropped.length > 0 &&
      html`
        <p class="alert warn" role="alert">
          <b>${plural(dropped.length, "student")} of the present roster ${dropped.length === 1 ? "is" : "are"} not in this file.</b>
          ${" "}They keep their codes and results, but leave the slips and the gradebook.
          ${isAnotherClass && " If this list is another class's, cancel and press “New class” first."}
        </p>`
    }`;
}

/** @param {{preview: RosterPreview, setKept: (line: number, isKept: boolean) => void}} props */
function Rows({ preview: { platform, students, dropped, skipped }, setKept }) {
  const [chosen, setChosen] = useState("All");
  const toggle = (/** @type {number} */ line, /** @type {boolean} */ isKept) => html`
    <${Button} class="small" aria-label="${isKept ? "Include" : "Leave out"} line ${line}" action=${() => setKept(line, isKept)}>
      ${isKept ? "Include" : "Leave out"}
    <//>`;
  const studentRow = (/** @type {PreviewStudent} */ student) => () =>
    html`
    <tr key=${student.line}>
      <td class="names">
        <bdi>${student.name}</bdi> ${looksGarbled(student.name) && html`<${Badge} tone="bad">garbled?<//>`}
      </td>
      <td class="names">${student.student_id}</td>
      <td class="names"><${Change} student=${student} /></td>
      <td>${toggle(student.line, false)}</td>
    </tr>`;
  const sorted = students.toSorted((a, b) => interest(b) - interest(a));
  const groups = {
    Dropped: dropped.map(
      ({ name, student_id }, place) =>
        () =>
          html`
      <tr key="dropped ${place}">
        <td class="names"><bdi>${name}</bdi></td>
        <td class="names">${student_id}</td>
        <td><${Badge} tone="bad">dropped<//></td>
        <td></td>
      </tr>`,
    ),
    "Not students": skipped.map(
      ({ line, text, reason }) =>
        () =>
          html`
      <tr key=${line}>
        <td class="names muted" colspan="2" data-heading="Line ${line}"><bdi>${text}</bdi></td>
        <td data-heading="Change"><${Badge} tone="warn">${REASONS[reason]}<//></td>
        <td data-heading="">${reason !== "repeated" && toggle(line, true)}</td>
      </tr>`,
    ),
    New: sorted.filter(({ known_as }) => !known_as).map(studentRow),
    Known: sorted.filter(({ known_as }) => known_as).map(studentRow),
  };
  const all = Object.values(groups).flat();
  const filled = Object.entries({ All: all, ...groups }).filter(([, rows]) => rows.length > 0);
  const [shown, rows] = filled.find(([name]) => name === chosen) ?? filled[0];
  const chips = filled.map(
    ([name, { length }]) => html`
      <button key=${name} class="small" aria-pressed=${name === shown} onClick=${() => setChosen(name)}>
        ${name} <b>${length}</b>
      </button>`,
  );
  return html`
    <div class="row chips">
      ${chips}
      ${platform !== "plain" && html`<span class="muted">Read as an export of ${PLATFORM_NAMES[platform]}</span>`}
    </div>
    <${Table} headings=${["Name", "Id", "Change", ""]} rows=${rows.slice(0, MAX_ROWS).map((row) => row())} />
    ${rows.length > MAX_ROWS && html`<p class="empty">And ${rows.length - MAX_ROWS} more.</p>`}`;
}

/** @param {{student: PreviewStudent}} props */
function Change({ student }) {
  if (!student.known_as) return html`<${Badge} tone="good">new<//>`;
  const was = formerly(student, student.known_as);
  return html`<span class="muted">${was ? `keeps their code; was ${was}` : "keeps their code"}</span>`;
}

/**
 * @param {RosterName} student
 * @param {RosterName} before
 * @returns {string} Whichever of the earlier name and id is to change.
 */
function formerly(student, { name, student_id }) {
  return joinFacts(
    name !== student.name && isolate(name),
    student_id !== student.student_id && student_id,
  );
}

/**
 * @param {PreviewStudent} student
 * @returns {number} How much the row needs a look.
 */
function interest(student) {
  if (looksGarbled(student.name)) return 2;
  return student.known_as && formerly(student, student.known_as) ? 1 : 0;
}
