// One file's text in CodeMirror, with each finding on its line.

import { defaultKeymap, indentWithTab } from "../codemirror/codemirror-commands.js";
import { bracketMatching, indentOnInput, indentUnit } from "../codemirror/codemirror-language.js";
import { searchKeymap } from "../codemirror/codemirror-search.js";
import {
  Annotation,
  Compartment,
  EditorState,
  StateEffect,
  StateField,
} from "../codemirror/codemirror-state.js";
import {
  Decoration,
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "../codemirror/codemirror-view.js";
import { html, useLayoutEffect, useRef } from "../lib/preact.js";
import { textStyle } from "./text-style.js";

/** @import { Extension, Text } from "../codemirror/codemirror-state.js" */
/** @import { RatedFinding } from "./checks.js" */
/** @typedef {{line: number, column: number}} Position Both are counted from 1. */
/** @typedef {Position & {keepsFocus?: boolean}} Caret With `keepsFocus`, the focus stays where it is. */

const NOT_TEXT = "This file is not text. It stays in the pack as it is.";
/** A wider map would not fit if its characters were spaced out. */
const MAX_SPACED_COLUMNS = 24;
const AS_PROGRAM = [indentUnit.of("    "), indentOnInput(), keymap.of([indentWithTab])];
/**
 * The languages, by extension. Each is fetched only when a file needs it.
 * @type {Record<string, () => Promise<Extension>>}
 */
const LANGUAGES = {
  json: async () => (await import("../codemirror/codemirror-lang-json.js")).json(),
  py: async () => [(await import("../codemirror/codemirror-lang-python.js")).python(), AS_PROGRAM],
  java: async () => [(await import("../codemirror/codemirror-lang-java.js")).java(), AS_PROGRAM],
};
/** The page has its own use for these keys. */
const PAGE_KEYS = ["Mod-Enter"];

/** Marks a change that was not typed here. */
const fromOutside = Annotation.define();
/** @type {import("../codemirror/codemirror-state.js").StateEffectType<RatedFinding[]>} */
const setFindings = StateEffect.define();
/** Findings move with their lines until the next check replaces them. */
const findingMarks = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const effect = effects.find((it) => it.is(setFindings));
    return effect ? marksOf(effect.value, newDoc) : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * The parent gives each file a new key, and keeps the history for undoing.
 * @param {object} props
 * @param {string} props.path
 * @param {string | null} props.text Null stands for a file that cannot be edited.
 * @param {boolean} props.isMap A map's characters are spaced out, and its lines never wrap.
 * @param {RatedFinding[]} props.findings The file's findings, errors first.
 * @param {Caret | null} props.caret Each new one moves the caret there.
 * @param {(text: string) => void} props.onEdit
 * @param {(position: Position) => void} props.onCaret Is called when the user moves the caret.
 */
export function TextEditor({ path, text, isMap, findings, caret, ...handlers }) {
  const host = useRef(/** @type {HTMLElement | null} */ (null));
  const editor = useRef(/** @type {EditorView | null} */ (null));
  const latest = useRef(handlers);
  latest.current = handlers;
  const mode = useRef(new Compartment()).current;
  const value = text?.replace(/\r\n?/g, "\n") ?? NOT_TEXT;

  useLayoutEffect(() => {
    const report = EditorView.updateListener.of((update) => {
      const { state, docChanged, selectionSet, transactions } = update;
      if (transactions.some((it) => it.annotation(fromOutside))) return;
      if (docChanged) latest.current.onEdit(state.doc.toString());
      if (!docChanged && !selectionSet) return;
      const { head } = state.selection.main;
      const line = state.doc.lineAt(head);
      latest.current.onCaret({ line: line.number, column: head - line.from + 1 });
    });
    const extensions = [
      lineNumbers(),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      drawSelection(),
      bracketMatching(),
      keymap.of(defaultKeymap.filter(({ key }) => !PAGE_KEYS.includes(key ?? ""))),
      keymap.of(searchKeymap),
      EditorView.contentAttributes.of({ "aria-label": "File", tabindex: "0" }),
      EditorState.readOnly.of(text === null),
      mode.of([]),
      findingMarks,
      textStyle,
      report,
    ];
    // The content policy forbids the style elements that CodeMirror writes outside a shadow root.
    const root = host.current?.attachShadow({ mode: "open" });
    editor.current = new EditorView({ doc: value, extensions, parent: root, root });
    return () => editor.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const extension = path.toLowerCase().split(".").at(-1) ?? "";
    const setMode = (/** @type {Extension} */ chosen) =>
      editor.current?.dispatch({ effects: mode.reconfigure(chosen) });
    // Without its language, a file can still be edited as plain text.
    if (Object.hasOwn(LANGUAGES, extension)) LANGUAGES[extension]().then(setMode, () => {});
    else setMode(isMap ? [] : EditorView.lineWrapping);
  }, [isMap]);

  useLayoutEffect(() => {
    const changes = difference(editor.current?.state.doc.toString() ?? value, value);
    if (!changes) return;
    editor.current?.dispatch({
      changes,
      selection: { anchor: changes.from + changes.insert.length },
      scrollIntoView: true,
      annotations: fromOutside.of(true),
    });
  }, [value]);

  useLayoutEffect(
    () => editor.current?.dispatch({ effects: setFindings.of(findings) }),
    [findings],
  );

  useLayoutEffect(() => {
    const view = editor.current;
    if (!caret || !view) return;
    const selection = { anchor: offsetOf(view.state.doc, caret) };
    view.dispatch({ selection, scrollIntoView: true, annotations: fromOutside.of(true) });
    if (!caret.keepsFocus) view.focus();
  }, [caret]);

  return html`<div ref=${host} class="text-editor sheet-box ${isMap && value.indexOf("\n") < MAX_SPACED_COLUMNS ? "map" : ""}" />`;
}

/**
 * @param {string} before
 * @param {string} after
 * @returns {{from: number, to: number, insert: string} | null} The one span that holds every change.
 */
function difference(before, after) {
  if (before === after) return null;
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start += 1;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end += 1;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}

/**
 * @param {Text} doc
 * @param {Position} position
 * @returns {number}
 */
function offsetOf(doc, { line, column }) {
  const { from, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return from + [...text].slice(0, column - 1).join("").length;
}

/**
 * @param {RatedFinding[]} findings
 * @param {Text} doc
 */
function marksOf(findings, doc) {
  const isFirstOfLine = (/** @type {RatedFinding} */ finding) =>
    findings.find(({ line }) => line === finding.line) === finding;
  const marks = findings.filter(isFirstOfLine).flatMap(({ line, column, severity, message }) => {
    if (!line || line > doc.lines) return [];
    const { from, to } = doc.line(line);
    const attributes = { class: `has-${severity}`, "data-message": message };
    const at = column ? offsetOf(doc, { line, column }) : to;
    const character = at < to ? [Decoration.mark({ tagName: "mark" }).range(at, at + 1)] : [];
    return [Decoration.line({ attributes }).range(from), ...character];
  });
  return Decoration.set(marks, true);
}
