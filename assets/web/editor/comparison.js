// Shows how one set of files differs from another.

import { plural } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { commonEnds, diffLines } from "./diff.js";

/** @import { PackFile } from "../lib/answers.js" */
/** @import { DiffLine } from "./diff.js" */

const CONTEXT_LINES = 3;
const MAX_SHOWN_LINES = 1000;
const SIGNS = { same: "", removed: "−", added: "+" };

/** @param {{before: PackFile[], after: PackFile[]}} props */
export function Comparison({ before, after }) {
  const [old, now] = [before, after].map((files) => new Map(files.map((it) => [it.path, it.text])));
  const paths = [...new Set([...old.keys(), ...now.keys()])].sort();
  const files = paths.flatMap((path) => {
    if (old.get(path) === now.get(path)) return [];
    const lines = diffLines(old.get(path) ?? "", now.get(path) ?? "");
    const fate = !old.has(path) ? "added" : !now.has(path) ? "removed" : "";
    if (!fate && lines.every(({ kind }) => kind === "same")) return [];
    return html`<${FileChanges} key=${path} path=${path} fate=${fate} lines=${lines} />`;
  });
  return files.length > 0 ? files : html`<p class="muted">These two have the same text.</p>`;
}

/** @param {{path: string, fate: string, lines: DiffLine[]}} props */
function FileChanges({ path, fate, lines }) {
  const isNearChange = (/** @type {number} */ at) =>
    lines
      .slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1)
      .some(({ kind }) => kind !== "same");
  const shown = [...lines.keys()].filter(isNearChange);
  const partners = pairLines(lines);
  const rows = shown.slice(0, MAX_SHOWN_LINES).map((at, index) => {
    const { kind, text, number } = lines[at];
    const followsGap = index > 0 && shown[index - 1] < at - 1;
    return html`
      <div class="${kind} ${followsGap ? "after-gap" : ""}">
        <span class="number">${number}</span><span class="sign">${SIGNS[kind]}</span>
        ${markChange(text, partners.get(at))}
      </div>`;
  });
  const count = (/** @type {string} */ kind) => lines.filter((line) => line.kind === kind).length;
  const more = shown.length - rows.length;
  return html`
    <section class="file-changes">
      <h3>
        ${path}${fate && html`<span class="badge">${fate}</span>`}
        <span class="counts"><ins>+${count("added")}</ins> <del>−${count("removed")}</del></span>
      </h3>
      ${rows.length > 0 && html`<div class="changed-lines" tabindex="0"><div>${rows}</div></div>`}
      ${more > 0 && html`<p class="muted">And ${plural(more, "more line")}.</p>`}
    </section>`;
}

/**
 * Pairs removed lines with those that took their places, where there are as many of each.
 * @param {DiffLine[]} lines
 * @returns {Map<number, string>} The partner's text, by each line's index.
 */
function pairLines(lines) {
  const partners = new Map();
  for (const run of lines
    .map(({ kind }) => kind[0])
    .join("")
    .matchAll(/(r+)(a*)/g)) {
    const count = run[1].length;
    for (let at = run.index; count === run[2].length && at < run.index + count; at += 1) {
      partners.set(at, lines[at + count].text).set(at + count, lines[at].text);
    }
  }
  return partners;
}

/**
 * Marks the part of a line that its partner lacks, since one changed tile of a map is hard to spot.
 * @param {string} text
 * @param {string} [partner]
 */
function markChange(text, partner) {
  if (partner === undefined) return text;
  const letters = [...text];
  const [start, end] = commonEnds(letters, [...partner]);
  const part = (/** @type {number} */ from, to = letters.length) =>
    letters.slice(from, to).join("");
  const stop = letters.length - end;
  return html`${part(0, start)}<mark>${part(start, stop)}</mark>${part(stop)}`;
}
