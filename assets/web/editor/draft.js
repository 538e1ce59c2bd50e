// The files being edited. They last as long as the tab, so that playing and coming back, or a
// refused save, loses nothing.

import { kept, playerSecret } from "../lib/secrets.js";

/**
 * @typedef {object} Draft
 * @property {string} game
 * @property {string} name
 * @property {import("../lib/uploads.js").PackFile[]} files
 * @property {string} shown The path of the file in view.
 * @property {string | null} pack The id of the pack that it was opened from or saved as.
 * @property {string | null} base The id of that version.
 * @property {boolean} unsaved
 */

const stored = kept("sessionStorage", "draft");

/** @returns {Draft | null} Never someone's who used this tab before. */
export function recallDraft() {
  const { author, draft } = JSON.parse(stored.get() || "{}");
  return author === playerSecret() ? draft : null;
}

/** @param {Draft | null} draft */
export function rememberDraft(draft) {
  stored.set(draft ? JSON.stringify({ author: playerSecret(), draft }) : "");
}

/**
 * @param {string} game
 * @param {string} name
 * @param {import("../lib/uploads.js").PackFile[]} files
 * @returns {Draft}
 */
export function newDraft(game, name, files) {
  const texts = files.filter((file) => file.text !== null);
  // A map is more inviting to start on than its settings.
  const shown =
    (texts.find((file) => file.path.endsWith(".txt")) ?? texts[0] ?? files[0])?.path ?? "";
  return { game, name, files, shown, pack: null, base: null, unsaved: false };
}
