// Reading a typed mark, and showing one in a table.

import { outOf } from "../lib/coursework/words.js";
import { confirmed } from "../lib/dialogs.js";
import { isolate, joinFacts } from "../lib/format.js";
import { html } from "../lib/preact.js";

/** @import { MarkRow } from "../lib/answers.js" */

/**
 * @param {string} text A number with a decimal point or comma, or nothing.
 * @returns {number | null}
 * @throws {Error} If it is anything else.
 */
export function parseMark(text) {
  const typed = text.normalize("NFKC").trim();
  if (!typed) return null;
  if (/^(\d+[.,]?|\d*[.,]\d\d?)$/.test(typed)) return Number(typed.replace(",", "."));
  throw new Error(`“${isolate(typed)}” is not a mark. Type a number, with up to two decimals.`);
}

/**
 * Asks about a mark that is over the points, which is a bonus or a slip of the finger.
 * @param {number | null | undefined} mark
 * @param {number | null} points
 * @returns {Promise<boolean>}
 */
export async function confirmedMark(mark, points) {
  if (points === null || (mark ?? 0) <= points) return true;
  return confirmed(`Give ${mark} out of ${points}?`, "That is more than full marks.", "Give it");
}

/** @param {{mark?: MarkRow | null, points: number | null}} props */
export function MarkCell({ mark: row, points }) {
  if (!row) return html`<td></td>`;
  const { mark, given, penalty, comment, by, outdated } = row;
  const facts = joinFacts(
    mark !== null && (given === null ? "computed" : by),
    mark !== null && penalty !== null && `${penalty} off`,
    comment && "comment",
  );
  return html`
    <td>
      ${mark !== null && html`<b class="whole-words">${outOf(mark, points)}</b> `}
      ${facts && html`<span class="muted">${facts}</span>`}
      ${outdated && html` <span class="badge warn">other version</span>`}
    </td>`;
}
