// How CodeMirror looks. It lives in a shadow root, which the page's style sheets do not reach.

import { HighlightStyle, syntaxHighlighting } from "../codemirror/codemirror-language.js";
import { EditorView } from "../codemirror/codemirror-view.js";
import { tags } from "../codemirror/lezer-highlight.js";

const theme = EditorView.theme(
  {
    "&": { height: "100%", color: "var(--white)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "inherit" },
    ".cm-content": { padding: "8px 0 24px", letterSpacing: "var(--spacing, 0)" },
    // A row of a picture has no spaces, and must stay one row.
    ".cm-lineWrapping": { overflowWrap: "normal", wordBreak: "normal" },
    ".cm-gutters": { border: "0", background: "var(--night)", color: "#9a9eb6", fontSize: "12px" },
    ".cm-lineNumbers .cm-gutterElement": { minWidth: "34px", paddingRight: "8px" },
    ".cm-activeLine": { background: "#92ccff14" },
    ".cm-activeLineGutter": { background: "none", color: "var(--white)" },
    "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
      background: "#3f8fe870",
    },
    ".cm-selectionBackground": { background: "#3f8fe850" },
    ".cm-panels": { background: "var(--slate)", font: "14px system-ui, sans-serif" },
    ".has-error": { "--tone": "var(--pink)", background: "#e8483f38" },
    ".has-warning": { "--tone": "var(--gold)", background: "#ffc23324" },
    ".cm-line::after": { content: "attr(data-message)", color: "var(--tone)" },
    ".cm-line[data-message]::after": {
      marginLeft: "24px",
      font: "13px system-ui, sans-serif",
      letterSpacing: "0",
    },
    mark: { borderBottom: "3px solid var(--tone)", background: "none", color: "inherit" },
  },
  { dark: true },
);

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--pink)" },
  { tag: tags.string, color: "var(--lime)" },
  { tag: tags.number, color: "var(--gold)" },
  { tag: tags.propertyName, color: "var(--sky)" },
  { tag: [tags.className, tags.typeName], color: "var(--lemon)" },
  { tag: tags.comment, color: "var(--silver)", fontStyle: "italic" },
]);

export const textStyle = [theme, syntaxHighlighting(colours)];
