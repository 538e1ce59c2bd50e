// A text area with line numbers, and each finding on its line.
//
// The text area lies over a copy of its lines whose text is invisible. The copy gives the size,
// the numbers and the findings, and the box around both scrolls.

import { html, useLayoutEffect, useRef, useState } from "../lib/preact.js";

/** @import { RatedFinding } from "./checks.js" */
/** @typedef {{line: number, column: number}} Position Both are counted from 1. */

const NOT_TEXT = "This file is not text. It stays in the pack as it is.";

/**
 * @param {object} props
 * @param {string | null} props.text Null stands for a file that cannot be edited.
 * @param {RatedFinding[]} props.findings The file's findings, errors first.
 * @param {Position | null} props.caret Each new position moves the caret there.
 * @param {(text: string) => void} props.onEdit
 */
export function TextEditor({ text, findings, caret, onEdit }) {
  // A text area reads every line end as \n. Any other value would be written again at each render.
  const value = text?.replace(/\r\n?/g, "\n") ?? NOT_TEXT;
  const lines = value.split("\n");
  const [isMap] = useState(() => looksLikeMap(value));
  // Once lines come or go, the findings point at the wrong ones until the next check.
  const [outdated, setOutdated] = useState(/** @type {RatedFinding[] | null} */ (null));
  const area = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const copy = useRef(/** @type {HTMLElement | null} */ (null));

  useLayoutEffect(() => {
    if (!caret) return;
    const before = lines.slice(0, caret.line - 1);
    const offset = before.reduce((sum, line) => sum + line.length + 1, caret.column - 1);
    area.current?.focus({ preventScroll: true });
    area.current?.setSelectionRange(offset, offset);
    copy.current?.children[caret.line - 1]?.scrollIntoView({ block: "nearest" });
  }, [caret]);

  const edit = () => {
    const edited = area.current?.value ?? value;
    if (edited.split("\n").length !== lines.length) setOutdated(findings);
    onEdit(edited);
  };
  const current = findings === outdated ? [] : findings;
  const rows = lines.map((line, index) => {
    const finding = current.find((finding) => finding.line === index + 1);
    return finding ? markedLine(line, finding) : html`<div>${line}</div>`;
  });
  return html`
    <div class="text-editor sheet-box ${isMap ? "map" : ""}">
      <div>
        <div ref=${copy} class="lines" aria-hidden="true">${rows}</div>
        <textarea ref=${area} aria-label="File" spellcheck=${false} wrap="off" autocapitalize="off"
          readOnly=${text === null} value=${value} onInput=${edit} onScroll=${() => area.current?.scrollTo(0, 0)} />
      </div>
    </div>`;
}

/**
 * @param {string} line
 * @param {RatedFinding} finding
 */
function markedLine(line, { severity, column, message }) {
  const at = column ? column - 1 : line.length;
  return html`
    <div class="has-${severity}">
      ${line.slice(0, at)}<mark>${line.slice(at, at + 1)}</mark>${line.slice(at + 1)}<em>${message}</em>
    </div>`;
}

/**
 * A map's characters are drawn about as wide as they are high, like its cells.
 * @param {string} text
 * @returns {boolean}
 */
function looksLikeMap(text) {
  const rows = text.trimEnd().split("\n");
  return rows.length > 2 && rows.every((row) => row.length === rows[0].length);
}
