// A text area with line numbers, and each finding on its line.
//
// The text area lies over a copy of its lines whose text is invisible. The copy gives the size,
// the numbers and the marks, and the box around both scrolls.

import { el, fill } from "../lib/dom.js";

/** @typedef {import("../lib/uploads.js").Finding & {severity: string}} Mark */

export class Sheet {
  /** @param {(text: string) => void} onEdit */
  constructor(onEdit) {
    this.area = el("textarea", {
      spellcheck: false,
      wrap: "off",
      autocapitalize: "off",
      "aria-label": "File",
    });
    this.lines = el("div", { className: "lines", "aria-hidden": "true" });
    this.element = el("div", { className: "sheet-box" }, el("div", {}, this.lines, this.area));
    /** @type {Mark[]} */
    this.marks = [];
    this.area.oninput = () => {
      // Once lines come or go, the marks point at the wrong ones.
      if (this.area.value.split("\n").length !== this.lines.children.length) this.marks = [];
      this.draw();
      onEdit(this.area.value);
    };
    this.area.onscroll = () => this.area.scrollTo(0, 0);
  }

  /**
   * @param {string | null} text Null for a file that cannot be edited.
   * @param {boolean} isMap Whether to draw characters about as wide as high, as cells are.
   */
  show(text, isMap) {
    this.area.value = text ?? "This file is not text. It stays in the pack as it is.";
    this.area.readOnly = text === null;
    this.element.classList.toggle("map", isMap);
    this.element.scrollTo(0, 0);
    this.mark([]);
  }

  /** @param {Mark[]} marks Errors before warnings. */
  mark(marks) {
    this.marks = marks;
    this.draw();
  }

  /**
   * Puts the caret on a character, counted from 1.
   * @param {number} line
   * @param {number} column
   */
  goTo(line, column) {
    const before = this.area.value.split("\n").slice(0, line - 1);
    const offset = before.reduce((sum, text) => sum + text.length + 1, column - 1);
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(offset, offset);
    this.lines.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  draw() {
    const rows = this.area.value.split("\n").map((text, index) => {
      const mark = this.marks.find(({ line }) => line === index + 1);
      if (!mark) return el("div", {}, text);
      const at = mark.column ? mark.column - 1 : text.length;
      const parts = [text.slice(0, at), el("mark", {}, text.slice(at, at + 1)), text.slice(at + 1)];
      return el("div", { className: `has-${mark.severity}` }, parts, el("em", {}, mark.message));
    });
    fill(this.lines, rows);
  }
}
