// Who has handed in what, and with which mark.

import { MarkingBadge } from "../../lib/coursework/checks.js";
import { formatTime, isolate, joinFacts, plural } from "../../lib/format.js";
import { html } from "../../lib/preact.js";
import { handInLink } from "../address.js";
import { MarkCell } from "../marks.js";
import { namesakeTags } from "../namesakes.js";
import { useTabState } from "../state.js";
import { Badge, Table, useSearch } from "../widgets.js";

/** @import { HandInDetails, StudentWork } from "../../lib/answers.js" */

/** @type {Record<string, (work: StudentWork) => boolean>} */
export const FILTERS = {
  All: () => true,
  "Handed in": ({ version_count }) => version_count > 0,
  "To mark": ({ version_count, mark }) =>
    version_count > 0 && (mark?.given === null || Boolean(mark?.outdated)),
  Late: ({ versions }) => versions.some(({ late }) => late),
  Missing: ({ version_count }) => version_count === 0,
};

/**
 * @param {StudentWork[]} rows
 * @returns {Map<string, string>} The tag of each student whose name another has, by their id.
 */
export function tagsOf(rows) {
  return namesakeTags(rows.map((row) => ({ ...row, id: row.player_id })));
}

/** @param {{handIn: HandInDetails}} props */
export function ClassTable({ handIn }) {
  const search = useSearch("Find a name or id");
  const [filter, setFilter] = useTabState(`filter of ${handIn.id}`, "All");
  const chips = Object.entries(FILTERS).map(([name, passes]) => {
    const count = handIn.rows.filter(passes).length;
    if (count === 0 && name !== filter) return null;
    return html`
      <button key=${name} class="small" aria-pressed=${name === filter} onClick=${() => setFilter(name)}>
        ${name} <b>${count}</b>
      </button>`;
  });
  const tags = tagsOf(handIn.rows);
  const rows = handIn.rows
    .filter((row) => FILTERS[filter](row) && search.matches(row.name, row.student_id))
    .map(
      (row) =>
        html`<${Row} key=${row.player_id} handIn=${handIn} work=${row} tag=${tags.get(row.player_id)} />`,
    );
  const headings = [
    "Student",
    "Id",
    "Handed in",
    ...(handIn.checklist ? ["Checklist"] : []),
    "Mark",
  ];
  const empty =
    handIn.rows.length > 0
      ? "No one matches."
      : "No one has handed in yet. Students find it under Coursework in the lobby.";
  return html`
    <div class="row filters">${search.box}<div class="row chips">${chips}</div></div>
    <${Table} key=${headings.length} headings=${headings} rows=${rows} empty=${empty} />`;
}

/** @param {{handIn: HandInDetails, work: StudentWork, tag?: string}} props */
function Row({ handIn: { id, points, checklist }, work, tag }) {
  const { player_id, name, student_id, teammates, extended, deadline, version_count, mark } = work;
  const [version] = work.versions;
  const facts = joinFacts(
    version_count > 1 && plural(version_count, "version"),
    extended && deadline && `has until ${formatTime(deadline)}`,
  );
  return html`
    <tr>
      <td class="names">
        <a href=${handInLink(id, player_id)}>${name}</a>
        ${teammates.length > 0 && html` <span class="muted">with ${teammates.map(isolate).join(", ")}</span>`}
      </td>
      <td>${student_id || tag}</td>
      <td>
        ${version ? formatTime(version.received_at) : html`<span class="muted">nothing</span>`}
        ${version?.late && html` <${Badge} tone="warn">late<//>`}
        ${version?.offered_as && html` <${Badge} tone="good">in the lobby<//>`}
        ${facts && html` <span class="muted">${facts}</span>`}
      </td>
      ${checklist && html`<td><${MarkingBadge} marking=${version?.marking} /></td>`}
      <${MarkCell} mark=${mark} points=${points} />
    </tr>`;
}
