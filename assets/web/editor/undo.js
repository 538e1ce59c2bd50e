// One history for all of a draft's files, whether they were typed or painted.

/** @import { PackFile } from "../lib/answers.js" */

const MAX_STEPS = 500;
/** Typing that pauses for this long starts a new step. */
const TYPING_PAUSE_MS = 800;

export class UndoHistory {
  /** @type {PackFile[][]} */
  past = [];
  /** @type {PackFile[][]} */
  future = [];
  /** @type {{group: unknown, at: number}} */
  last = { group: null, at: 0 };

  /** @param {PackFile[]} files */
  constructor(files) {
    this.present = files;
  }

  /**
   * @param {PackFile[]} files
   * @param {string | object} [group] Changes in a row with one group are one step. The group is a
   *   file's path while it is typed in, and an object for a stroke.
   */
  record(files, group) {
    if (changedPaths(this.present, files).length > 0) {
      const hasPaused = performance.now() - this.last.at > TYPING_PAUSE_MS;
      if (!group || group !== this.last.group || (typeof group === "string" && hasPaused)) {
        this.past = [...this.past.slice(1 - MAX_STEPS), this.present];
      }
      this.future = [];
      this.last = { group, at: performance.now() };
    }
    this.present = files;
  }

  /**
   * Goes one step back or forward.
   * @param {"undo" | "redo"} way
   * @returns {string[]} The paths of the files that this changed.
   */
  step(way) {
    const [from, to] = way === "undo" ? [this.past, this.future] : [this.future, this.past];
    const [before, after] = [this.present, from.pop()];
    if (!after) return [];
    to.push(before);
    this.present = after;
    this.last = { group: null, at: 0 };
    return changedPaths(before, after);
  }
}

/**
 * @param {PackFile[]} before
 * @param {PackFile[]} after
 * @returns {string[]} The paths of the files that were changed, added or removed.
 */
export function changedPaths(before, after) {
  const [old, now] = [before, after].map((files) => new Map(files.map((it) => [it.path, it.text])));
  return [...new Set([...now.keys(), ...old.keys()])].filter((it) => old.get(it) !== now.get(it));
}
