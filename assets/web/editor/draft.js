// A draft is a pack or a program as it stands in the editor. This file makes one from each source.

import { api } from "../lib/api.js";
import { verdictOf } from "../lib/uploads.js";

/** @import { DraftWithFiles, GameEntry, PackFile, UploadReport } from "../lib/answers.js" */

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} game The id of a pack's game, or of the starter that a program is like.
 * @property {string} name
 * @property {PackFile[]} files
 * @property {string} shown The path of the file in view.
 * @property {string | null} pack The id of the pack that the draft was opened from or saved as.
 * @property {string | null} version The id of that pack's version.
 * @property {boolean} unsaved Whether the draft has been edited since then.
 * @property {string | null} base The id under which the server has the files that are not text.
 */

const ID_BYTES = 12;
export const MAX_NAME_LENGTH = 64;

/** @returns {string} A random id, of the form that the server's own have. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(ID_BYTES));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Makes a draft that has no file in view yet.
 * @param {string} game
 * @param {string} name
 * @param {PackFile[]} files
 * @returns {Draft}
 */
export function newDraft(game, name, files) {
  const unlinked = { pack: null, version: null, unsaved: false, base: null };
  return { id: newId(), game, name, files, shown: "", ...unlinked };
}

/**
 * @param {DraftWithFiles} kept
 * @returns {Draft}
 */
export function draftFromKept({ id, kind, name, files, pack, version, unsaved }) {
  return { id, game: kind, name, files, shown: "", pack, version, unsaved, base: id };
}

/**
 * @param {string} id The id of a saved pack.
 * @param {number} [number] The number of a version. Without it, the latest is opened.
 * @returns {Promise<Draft>}
 */
export async function draftFromPack(id, number) {
  const call = { params: { id }, query: { version: number } };
  const { pack, version, files } = await api("GET api/uploads/{id}", call);
  return { ...newDraft(pack.game, pack.name, files), pack: id, version, base: version };
}

/**
 * Returns the path of the file to show. Unless the author has chosen one, a level or a program's
 * main source is more inviting to start on than a pack's settings.
 * @param {Draft} draft
 * @param {GameEntry[]} games
 * @returns {string}
 */
export function fileInView({ game, files, shown }, games) {
  if (files.some(({ path }) => path === shown)) return shown;
  const extension = games.find(({ id }) => id === game)?.level_extensions[0];
  const texts = files.filter((file) => file.text !== null);
  const inviting = texts.find(({ path }) =>
    extension ? path.endsWith(`.${extension}`) : /(^|\/)main\.\w+$/i.test(path),
  );
  return (inviting ?? texts[0] ?? files[0])?.path ?? "";
}

/**
 * @param {string} a
 * @param {string} b
 * @returns {boolean} Whether the server takes two packs' names for the same.
 */
export function isSameName(a, b) {
  const key = (/** @type {string} */ name) =>
    name.normalize().trim().replace(/\s+/g, " ").toLowerCase();
  return key(a) === key(b);
}

/**
 * @param {string} stem
 * @param {{name: string}[]} others
 * @returns {string} The name, with a number added if one of the others has it.
 */
export function freeName(stem, others) {
  let name = stem;
  for (let number = 2; others.some((other) => isSameName(other.name, name)); number += 1) {
    name = `${stem.slice(0, MAX_NAME_LENGTH - 4)}-${number}`;
  }
  return name;
}

/**
 * Has the server check a draft. To `save` also runs the slow checks, and stores a version of a
 * draft that passes.
 * @param {Pick<Draft, "game" | "name" | "base" | "files">} draft
 * @param {{save: boolean}} options
 * @returns {Promise<UploadReport>}
 */
export function sendDraft({ game, name, base, files }, { save }) {
  const texts = Object.fromEntries(files.map(({ path, text }) => [path, text]));
  const call = { params: { game }, query: { name }, json: { files: texts, base, save } };
  return verdictOf(api("POST api/packs/{game}/draft", call));
}
