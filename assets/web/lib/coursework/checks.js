// What a checklist found in one version, for its authors and for whoever marks it.

import { plural, sentence } from "../format.js";
import { html, useState } from "../preact.js";
import { Replays } from "./replays.js";
import { describeMarking } from "./words.js";

/** @import { CheckRow, Marking } from "../answers.js" */
/** @import { Children } from "../preact.js" */
/** @typedef {(check: CheckRow) => Children} Actions */

/** @param {{marking: Marking | null}} props */
export function MarkingBadge({ marking }) {
  if (!marking) return null;
  const [text, tone] = describeMarking(marking);
  return html`<span class="badge ${tone}">${text}</span>`;
}

/**
 * Lists the checks that need a look, and folds away those that passed. `actions` gives each
 * check's buttons. With `showsFirst`, the first replay opens by itself.
 * @param {{marking: Marking, actions?: Actions, showsFirst?: boolean}} props
 */
export function Checks({ marking: { status, message, notes, checks }, actions, showsFirst }) {
  const [watched, watch] = useState(/** @type {string | undefined} */ (undefined));
  const failed = checks.filter(({ passed, overridden }) => passed === false || overridden);
  const untested = checks.filter(({ passed }) => passed === null);
  const passed = checks.filter(({ passed, overridden }) => passed && !overridden);
  const shown = watched ?? (showsFirst ? failed.find(({ replay }) => replay)?.id : "");
  const item = (/** @type {CheckRow} */ check) => {
    const isWatched = check.id === shown;
    return html`
      <${Check} key=${check.id} check=${check} actions=${actions} isWatched=${isWatched}
        onToggle=${() => watch(isWatched ? "" : check.id)} />`;
  };
  const folded = (/** @type {CheckRow[]} */ some, /** @type {string} */ outcome) =>
    some.length > 0 &&
    html`
      <details>
        <summary>${plural(some.length, "check")} ${outcome}</summary>
        <ul>${some.map(item)}</ul>
      </details>`;
  return html`
    <div class="checks">
      ${message && html`<pre class="log" tabindex="0">${message}</pre>`}
      ${notes.map((note) => html`<p class="muted">${sentence(note)}</p>`)}
      ${failed.length > 0 && html`<ul>${failed.map(item)}</ul>`}
      ${folded(untested, status === "marked" ? "could not be tested" : "not run")}
      ${folded(passed, "passed")}
    </div>`;
}

/** @param {{check: CheckRow, actions?: Actions, isWatched: boolean, onToggle: () => void}} props */
function Check({ check, actions, isWatched, onToggle }) {
  const { id, name, passed, message, points, hidden, overridden, replay } = check;
  const [sign, verdict, tone] =
    passed === null
      ? ["?", "Not tested", "warn"]
      : passed
        ? ["✓", "Passed", "good"]
        : ["✗", "Failed", "bad"];
  return html`
    <li class="check ${tone}" data-check=${id}>
      <span class="verdict" role="img" aria-label=${verdict}>${sign}</span>
      <div class="about">
        <strong>${name}</strong> <small class="muted">${plural(points, "point")}</small>
        ${hidden && html` <span class="badge">hidden</span>`}
        ${overridden && html` <span class="badge">${verdict.toLowerCase()} by staff</span>`}
        ${message && (!passed || overridden) && html`<p>${message}</p>`}
      </div>
      <div class="row">
        ${
          replay &&
          html`
            <button type="button" class="small" aria-expanded=${isWatched} onClick=${onToggle}>
              ${isWatched ? "Hide replay" : "Replay"}
            </button>`
        }
        ${actions?.(check)}
      </div>
      ${replay && isWatched && html`<${Replays} key="${replay} ${check.tick} ${message}" check=${check} />`}
    </li>`;
}
