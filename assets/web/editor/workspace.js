// The working area: a pack's files, the text of the one in view, the level's picture, and what the
// checks found.

import { askText, confirmed } from "../lib/dialogs.js";
import { isolate } from "../lib/format.js";
import { Button, Select } from "../lib/forms.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../lib/preact.js";
import { Findings } from "./checks.js";
import { RepeatButton } from "./controls.js";
import { LevelPane } from "./level-pane.js";
import { LevelSession } from "./level-session.js";
import { TextEditor } from "./text-editor.js";
import { UndoHistory } from "./undo.js";

/** @import { Finding, PackFile } from "../lib/answers.js" */
/** @import { Checks, RatedFinding } from "./checks.js" */
/** @import { Caret, Position } from "./text-editor.js" */
/** @typedef {{files: PackFile[], shown?: string}} FileChanges */

/** With more files than this, a menu lists them too. */
const MAX_TABS_IN_SIGHT = 3;
const LAYOUTS = ["Text", "Both", "Picture"];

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
export function Workspace({ game, files, base = null, shown, checks, revealed, onChange, onShow }) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const [layout, setLayout] = useState("Both");
  /** The caret is sent to the first, and the user has put it at the second. */
  const [caret, sendCaret] = useState(/** @type {(Caret & {path: string}) | null} */ (null));
  const [typedAt, setTypedAt] = useState(/** @type {Position | null} */ (null));
  const [, redraw] = useState({});
  const history = useMemo(() => new UndoHistory(files), []);

  /** @type {(changes: FileChanges, group?: string | object) => void} */
  const change = (changes, group) => {
    history.record(changes.files, group);
    if (typeof group !== "string") setTypedAt(null);
    sendCaret(null);
    onChange(changes);
  };
  const session = useMemo(
    () => new LevelSession({ game, base, files, shown }, () => redraw({})),
    [],
  );
  session.onEdited = (edited, path, stroke) => change({ files: edited, shown: path }, stroke);
  useLayoutEffect(() => {
    // Files may also come from outside, as when a version is restored.
    history.record(files);
    session.follow({ game, base, files, shown });
  }, [game, base, files, shown]);
  useLayoutEffect(() => () => session.close(), []);

  const step = (/** @type {"undo" | "redo"} */ way) => {
    const changed = history.step(way);
    if (changed.length === 0) return;
    const paths = history.present.map(({ path }) => path);
    const wanted = [...changed.filter((path) => path === shown), ...changed, shown, paths[0]];
    sendCaret(null);
    onChange({ files: history.present, shown: wanted.find((path) => paths.includes(path)) });
  };
  useUndoKeys(element, step);

  /** @type {(path: string, position?: Caret) => void} */
  const showFile = (path, position) => {
    onShow(path);
    setTypedAt(null);
    sendCaret(position ? { ...position, path } : null);
  };
  const reveal = (/** @type {Finding} */ { file, line, column }) => {
    if (!files.some(({ path }) => path === file)) return;
    if (layout === "Picture") setLayout("Both");
    showFile(file, { line: line ?? 1, column: column ?? 1 });
  };
  useLayoutEffect(() => {
    if (revealed) reveal(revealed);
  }, [revealed]);

  const editText = (/** @type {string} */ text) => {
    const edited = history.present.map((file) => (file.path === shown ? { ...file, text } : file));
    change({ files: edited }, shown);
  };
  const shownFindings = useMemo(
    () => checks.findings.filter(({ file }) => file === shown),
    [checks.findings, shown],
  );
  const hasPicture = session.level !== null;
  const isLevel = shown === session.level;
  const layouts = LAYOUTS.map(
    (name) =>
      html`<button type="button" class="small" aria-pressed=${name === layout} onClick=${() => setLayout(name)}>${name}</button>`,
  );
  return html`
    <div ref=${element} class="workspace" data-layout=${hasPicture ? layout : "Text"}>
      <div class="workspace-bar">
        <${FileTabs} files=${files} shown=${shown} findings=${checks.findings} onShow=${showFile} onEdit=${change} />
        <span class="joined">
          <${RepeatButton} title="Ctrl-Z" disabled=${history.past.length === 0} action=${() => step("undo")}>Undo<//>
          <${RepeatButton} title="Ctrl-Y" disabled=${history.future.length === 0} action=${() => step("redo")}>Redo<//>
        </span>
        ${hasPicture && html`<span class="joined layouts" role="group" aria-label="Layout">${layouts}</span>`}
      </div>
      <${TextEditor} key=${shown} path=${shown} text=${textOf(files, shown)} findings=${shownFindings}
        isMap=${isLevel && Boolean(session.view?.cells_are_characters)} caret=${caret?.path === shown ? caret : null}
        onEdit=${editText} onCaret=${setTypedAt} />
      <div class="findings" role="status"><${Findings} checks=${checks} onReveal=${reveal} /></div>
      ${
        hasPicture &&
        html`<${LevelPane} session=${session} findings=${checks.findings} caret=${isLevel ? typedAt : null}
          onPlay=${() => layout === "Text" && setLayout("Both")}
          onShow=${(/** @type {string} */ path, /** @type {Position} */ at) => showFile(path, at && { ...at, keepsFocus: true })} />`
      }
    </div>`;
}

/**
 * Takes the keys for undo and redo, except from the page's own fields.
 * @param {{current: HTMLElement | null}} workspace
 * @param {(way: "undo" | "redo") => void} step
 */
function useUndoKeys(workspace, step) {
  useLayoutEffect(() => {
    const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
      const [key, [target]] = [event.key.toLowerCase(), event.composedPath()];
      const isField = target instanceof Element && target.closest("input, textarea, dialog");
      if (!(event.ctrlKey || event.metaKey) || event.altKey || isField) return;
      if (key !== "z" && key !== "y") return;
      event.preventDefault();
      step(key === "y" || event.shiftKey ? "redo" : "undo");
    };
    // The browser's own menu and a phone's keyboard ask in this way.
    const onBeforeInput = (/** @type {InputEvent} */ event) => {
      const isInText = event.composedPath()[0] instanceof HTMLDivElement;
      if (!event.inputType.startsWith("history") || !isInText) return;
      event.preventDefault();
      step(event.inputType === "historyUndo" ? "undo" : "redo");
    };
    const element = workspace.current;
    addEventListener("keydown", onKeyDown);
    element?.addEventListener("beforeinput", onBeforeInput);
    return () => {
      removeEventListener("keydown", onKeyDown);
      element?.removeEventListener("beforeinput", onBeforeInput);
    };
  });
}

/** @param {{files: PackFile[], shown: string, findings: RatedFinding[], onShow: (path: string) => void, onEdit: (changes: FileChanges) => void}} props */
function FileTabs({ files, shown, findings, onShow, onEdit }) {
  const strip = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const tab = strip.current?.querySelector("[aria-current=true]");
    if (!strip.current || !(tab instanceof HTMLElement)) return;
    strip.current.scrollLeft = tab.offsetLeft - (strip.current.clientWidth - tab.offsetWidth) / 2;
  }, [shown]);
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
  const choices = [["", `${files.length} files`], ...files.map(({ path }) => path)];
  const tabs = files.map(({ path }) => {
    const severity = findings.find(({ file }) => file === path)?.severity;
    return html`
      <button key=${path} class=${severity ? `has-${severity}` : ""} aria-current=${path === shown}
        onClick=${() => onShow(path)}>${path}</button>`;
  });
  return html`
    <div ref=${strip} class="files">${tabs}</div>
    ${
      files.length > MAX_TABS_IN_SIGHT &&
      html`<${Select} class="small all-files" aria-label="Go to" choices=${choices} value="" onChoose=${(/** @type {string} */ path) => path && onShow(path)} />`
    }
    <span class="joined">
      <${Button} class="small" action=${add}>Add a file…<//>
      ${files.length > 1 && html`<${Button} class="small" action=${remove}>Remove<span class="for-readers"> this file</span>…<//>`}
    </span>`;
}

/**
 * @param {PackFile[]} files
 * @param {string} shown
 * @returns {string | null} The text of the file in view, or null if that file is not text.
 */
function textOf(files, shown) {
  return files.find(({ path }) => path === shown)?.text ?? null;
}
