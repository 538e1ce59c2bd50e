// The roster, its slips, and the list of classes.

import { api, download, explain } from "../lib/api.js";
import { askText, button, confirmed, fileButton } from "../lib/dialogs.js";
import { el, field, fill, refill } from "../lib/dom.js";
import { badge, change, changes, fileName, plural, table } from "./parts.js";
import { showSlips } from "./slips.js";

/** @typedef {import("./shapes.js").Class} Class */
/** @typedef {{name: string, student_id: string, code: string}} Student */

/** Enough to see that the right columns were read. */
const PREVIEWED = 5;

const standing = el("div");
const outcome = el("div", { role: "status" });
const pasted = el("textarea", { rows: 4, placeholder: "Name\tStudent ID\n…" });
const list = el("div");

/** @type {HTMLElement} */
const roster = el(
  "article",
  { className: "card roster" },
  el("h3", {}, "Roster"),
  standing,
  el(
    "p",
    { className: "muted" },
    "Drop the file here as your learning platform or spreadsheet saved it (CSV). Students who are already known keep their codes.",
  ),
  el("div", { className: "row" }, fileButton("Import a roster…", importRoster)),
  el(
    "details",
    {},
    el("summary", {}, "Or paste it"),
    field("Cells from a spreadsheet, headings first", pasted),
    button("Import pasted rows", () => importRoster(pasted.value)),
  ),
  outcome,
);
roster.ondragover = (event) => event.preventDefault();
roster.ondrop = (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  importRoster(file);
};

/** @type {import("./shapes.js").Tab} */
export const classesTab = {
  id: "class",
  title: "Roster and classes",
  panel: el(
    "div",
    { className: "halves" },
    roster,
    el(
      "article",
      { className: "card" },
      el("h3", {}, "Classes"),
      list,
      el("p", {}, button("New class…", addClass)),
    ),
  ),
  update({ classes, lab }) {
    const students = classes.find((it) => it.current)?.students ?? 0;
    const codes = () => download("api/admin/roster.csv", fileName(lab.class, "codes", "csv"));
    refill(
      standing,
      el(
        "p",
        {},
        students > 0
          ? `${lab.class} has ${plural(students, "student")}, each with a personal code.`
          : `${lab.class} has no roster yet, so everyone joins as a guest.`,
      ),
      students > 0 &&
        el(
          "div",
          { className: "row" },
          button("Print slips", showSlips, "primary"),
          button("Download codes", codes),
        ),
    );
    refill(list, table(["Class", "Students", ""], classes.map(row), ""));
  },
};

/** @param {File | string} body */
async function importRoster(body) {
  try {
    /** @type {Student[]} */
    const students = await api("api/admin/roster", { method: "PUT", body });
    const rows = students.slice(0, PREVIEWED).map(({ name, student_id }) => [name, student_id]);
    fill(
      outcome,
      el(
        "p",
        { className: "alert good" },
        `Imported ${plural(students.length, "student")}, starting with:`,
      ),
      table(["Name", "Id"], rows, ""),
    );
    changes.dispatchEvent(new Event("change"));
  } catch (error) {
    fill(outcome, el("p", { className: "alert bad" }, `Nothing was changed: ${explain(error)}`));
  }
}

async function addClass() {
  const name = await askText("New class", "Its name");
  if (!name) return;
  const { id } = await change("POST", "classes", { name });
  await teach(id);
}

/** @param {string} id */
function teach(id) {
  fill(outcome);
  return change("POST", `classes/${id}/teach`);
}

/** @param {Class} it */
function row({ id, name, current, archived, students }) {
  const rename = async () => {
    const typed = await askText(`Rename ${name}`, "Its name", name);
    if (typed) await change("PUT", `classes/${id}`, { name: typed });
  };
  const archive = async () => {
    const effect =
      "Its students' codes stop working and its packs are no longer on offer. You can still export its results.";
    if (await confirmed(`Archive ${name}?`, effect, "Archive"))
      await change("POST", `classes/${id}/archive`);
  };
  return [
    [`${name} `, current && badge("teaching now", "good"), archived && badge("archived")],
    students,
    [
      !current && !archived && button("Teach", () => teach(id), "small", id),
      button(
        "Export",
        () => download(`api/admin/results.csv?class=${id}`, fileName(name, "results", "csv")),
        "small",
        id,
      ),
      button("Rename", rename, "small", id),
      archived
        ? button("Restore", () => change("POST", `classes/${id}/restore`), "small", id)
        : button("Archive", archive, "small", id),
    ],
  ];
}
