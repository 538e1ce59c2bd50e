// The working area: a pack's files, the text of the one in view, and what the checks found.

import { askText, confirmed } from "../lib/dialogs.js";
import { isolate } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, useLayoutEffect, useMemo, useState } from "../lib/preact.js";
import { Findings } from "./checks.js";
import { TextEditor } from "./text-editor.js";

/** @import { Finding, PackFile } from "../lib/answers.js" */
/** @import { Checks, RatedFinding } from "./checks.js" */
/** @import { Position } from "./text-editor.js" */
/** @typedef {{files: PackFile[], shown?: string}} FileChanges */

/**
 * @param {object} props
 * @param {string} props.game The game's id. Files that belong to no game, such as a program's, give "".
 * @param {PackFile[]} props.files
 * @param {string | null} [props.base] The id of the version that holds the files that are not text.
 * @param {string} props.shown The path of the file in view.
 * @param {Pick<Checks, "verdict" | "findings" | "notice">} props.checks
 * @param {Finding | null} [props.revealed] Each new finding is brought into view.
 * @param {(changes: FileChanges) => void} props.onChange Is called when the files are edited.
 * @param {(path: string) => void} props.onShow Is called when another file is put in view.
 */
export function Workspace({ files, shown, checks, revealed, onChange, onShow }) {
  const [caret, setCaret] = useState(/** @type {Position | null} */ (null));
  const showFile = (/** @type {string} */ path, /** @type {Position | null} */ position = null) => {
    onShow(path);
    setCaret(position);
  };
  const reveal = (/** @type {Finding} */ { file, line, column }) => {
    if (!files.some(({ path }) => path === file)) return;
    showFile(file, { line: line ?? 1, column: column ?? 1 });
  };
  useLayoutEffect(() => {
    if (revealed) reveal(revealed);
  }, [revealed]);

  const editText = (/** @type {string} */ text) =>
    onChange({ files: files.map((file) => (file.path === shown ? { ...file, text } : file)) });
  const editFiles = (/** @type {FileChanges} */ changes) => {
    setCaret(null);
    onChange(changes);
  };
  const shownFindings = useMemo(
    () => checks.findings.filter(({ file }) => file === shown),
    [checks.findings, shown],
  );
  return html`
    <${FileTabs} files=${files} shown=${shown} findings=${checks.findings} onShow=${showFile} onEdit=${editFiles} />
    <${TextEditor} key=${shown} text=${textOf(files, shown)} findings=${shownFindings} caret=${caret} onEdit=${editText} />
    <div class="findings" role="status"><${Findings} checks=${checks} onReveal=${reveal} /></div>`;
}

/** @param {{files: PackFile[], shown: string, findings: RatedFinding[], onShow: (path: string) => void, onEdit: (changes: FileChanges) => void}} props */
function FileTabs({ files, shown, findings, onShow, onEdit }) {
  const add = async () => {
    const label = "Its name, with any folder. It starts as a copy of the file in view.";
    const path = await askText("Add a file", label, { initial: shown });
    if (!path) return;
    if (files.some((file) => file.path.toLowerCase() === path.toLowerCase())) {
      throw new Error(`There is already a file named ${path}.`);
    }
    onEdit({ files: [...files, { path, text: textOf(files, shown) ?? "" }], shown: path });
  };
  const remove = async () => {
    const consequence = "Versions that are already saved keep it.";
    if (!(await confirmed(`Remove ${isolate(shown)}?`, consequence, "Remove"))) return;
    const rest = files.filter(({ path }) => path !== shown);
    onEdit({ files: rest, shown: rest[0].path });
  };
  const tabs = files.map(({ path }) => {
    const severity = findings.find(({ file }) => file === path)?.severity;
    return html`
      <button key=${path} class=${severity ? `has-${severity}` : ""} aria-current=${path === shown}
        onClick=${() => onShow(path)}>${path}</button>`;
  });
  return html`
    <div class="files">
      ${tabs}
      <span class="row">
        <${Button} class="small" action=${add}>Add a file…<//>
        ${files.length > 1 && html`<${Button} class="small" action=${remove}>Remove this file…<//>`}
      </span>
    </div>`;
}

/**
 * @param {PackFile[]} files
 * @param {string} shown
 * @returns {string | null} The text of the file in view, or null if that file is not text.
 */
function textOf(files, shown) {
  return files.find(({ path }) => path === shown)?.text ?? null;
}
