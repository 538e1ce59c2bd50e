// One student's mark, deadline and speed in an assignment, a heat or a tournament.

import { showDialog } from "../lib/dialogs.js";
import { formatTime, isolate, joinFacts } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, useState } from "../lib/preact.js";
import {
  changedDeadline,
  FormDialog,
  InputField,
  SelectField,
  TextField,
  toLocalTime,
  toNumber,
  valuesOf,
} from "./form-dialog.js";
import { confirmedMark, MarkCell, parseMark } from "./marks.js";
import { change } from "./state.js";
import { Table } from "./widgets.js";

/** @import { ContestMark, ContestSummary } from "../lib/answers.js" */
/** @typedef {Pick<ContestMark, "player_id" | "name"> & Partial<ContestMark>} Student */

const SPEEDS = [["", "as for everyone"], ...[75, 50, 25].map((speed) => [`${speed}`, `${speed}%`])];

/**
 * @param {Student} student
 * @returns {string}
 */
export function describeOwnTerms({ deadline, speed }) {
  return joinFacts(deadline && `until ${formatTime(deadline)}`, speed && `at ${speed}% speed`);
}

/** @param {{contest: ContestSummary, student: Student}} props */
export function StudentButton({ contest, student }) {
  const terms = contest.kind === "assignment" ? "Extend…" : "Speed…";
  const label = contest.points === null ? terms : "Mark…";
  return html`<${Button} class="small" action=${() => editStudent(contest, student)}>${label}<//>`;
}

/**
 * A tournament's table lists entrants, so the students' marks need a table of their own.
 * @param {{contest: ContestSummary, marks: ContestMark[]}} props
 */
export function MarksTable({ contest, marks }) {
  const rows = marks.map(
    (student) => html`
      <tr key=${student.player_id}>
        <td class="names">${student.name}</td>
        <${MarkCell} mark=${student.mark} points=${contest.points} />
        <td><${StudentButton} contest=${contest} student=${student} /></td>
      </tr>`,
  );
  return html`
    <h3>Marks</h3>
    ${contest.state !== "ended" && html`<p class="muted">They are computed once the tournament is over.</p>`}
    <${Table} headings=${["Student", "Mark", ""]} rows=${rows} empty="No one has a mark yet." />`;
}

/**
 * @param {ContestSummary} contest
 * @param {Student} student
 */
function editStudent({ id, kind, points }, { player_id, name, mark, deadline = null, speed }) {
  const params = { id, player: player_id };
  let seen = { mark: mark?.given ?? null, comment: mark?.comment ?? "" };
  const send = async (/** @type {FormData} */ form) => {
    const values = valuesOf(form);
    const typed = { mark: parseMark(values.mark ?? ""), comment: values.comment ?? "" };
    if (points !== null && (typed.mark !== seen.mark || typed.comment !== seen.comment)) {
      if (typed.mark !== seen.mark && !(await confirmedMark(typed.mark, points))) return undefined;
      const json = { ...typed, replaces: seen };
      await change("PUT api/admin/contests/{id}/players/{player}/mark", { params, json });
      seen = { ...typed, comment: typed.comment.trim() };
    }
    const own = {
      deadline: changedDeadline(values.deadline, deadline),
      speed: toNumber(values.speed) ?? null,
    };
    if (own.deadline !== undefined) {
      const json = { deadline: own.deadline };
      await change("PUT api/admin/contests/{id}/players/{player}/deadline", { params, json });
    }
    if (own.speed !== (speed ?? null)) {
      const json = { speed: own.speed };
      await change("PUT api/admin/contests/{id}/players/{player}/speed", { params, json });
    }
    return id;
  };
  const computed = mark?.computed ?? null;
  const markFields = html`
    <${InputField} label="Mark out of ${points}" name="mark" inputmode="decimal" defaultValue=${seen.mark ?? ""}
      placeholder=${computed === null ? "" : `${computed}, as computed`} />
    <${TextField} label="Comment" name="comment" rows="3" defaultValue=${seen.comment} />`;
  return showDialog(html`
    <${FormDialog} title=${isolate(name)} verb="Save" send=${send}>
      ${points !== null && markFields}
      ${
        kind === "assignment" &&
        html`<${InputField} label="Their own deadline" name="deadline" type="datetime-local" defaultValue=${toLocalTime(deadline)} />`
      }
      ${kind !== "tournament" && html`<${SpeedField} speed=${speed} />`}
    <//>`);
}

/** @param {{speed?: number | null}} props */
function SpeedField({ speed }) {
  const [value, setValue] = useState(speed && speed < 100 ? String(speed) : "");
  return html`<${SelectField} label="Their own speed" name="speed" choices=${SPEEDS} value=${value} onChoose=${setValue} />`;
}
