// The files being edited. They last as long as the tab, so that nothing is lost by playing and
// coming back, or by a refused save.

import { api } from "../lib/api.js";
import { playerSecret, StoredText } from "../lib/storage.js";
import { verdictOf } from "../lib/uploads.js";

/** @import { GameEntry, PackFile, UploadReport } from "../lib/answers.js" */

/**
 * @typedef {object} Draft
 * @property {string} game
 * @property {string} name
 * @property {PackFile[]} files
 * @property {string} shown The path of the file in view.
 * @property {string | null} pack The id of the pack that the draft was opened from or saved as.
 * @property {string | null} base The id of the version that the draft was opened from or saved as.
 * @property {boolean} unsaved
 */

const stored = new StoredText("sessionStorage", "draft");

/** @returns {Draft | null} The stored draft, unless it belongs to an earlier user of this tab. */
export function storedDraft() {
  const { author, draft } = JSON.parse(stored.get() || "{}");
  return author === playerSecret() ? draft : null;
}

/** @param {Draft | null} draft */
export function storeDraft(draft) {
  stored.set(draft ? JSON.stringify({ author: playerSecret(), draft }) : "");
}

/**
 * Makes a draft that has no file in view yet.
 * @param {string} game
 * @param {string} name
 * @param {PackFile[]} files
 * @returns {Draft}
 */
export function newDraft(game, name, files) {
  return { game, name, files, shown: "", pack: null, base: null, unsaved: false };
}

/**
 * Puts a file in view if the draft has none. A level is more inviting to start on than the pack's
 * settings, so the game's main kind of level file is preferred.
 * @param {Draft} draft
 * @param {GameEntry[]} games
 * @returns {Draft}
 */
export function withFileInView(draft, games) {
  if (draft.shown) return draft;
  const extension = games.find(({ id }) => id === draft.game)?.level_extensions[0];
  const texts = draft.files.filter((file) => file.text !== null);
  const level = extension ? texts.find((file) => file.path.endsWith(`.${extension}`)) : undefined;
  return { ...draft, shown: (level ?? texts[0] ?? draft.files[0])?.path ?? "" };
}

/**
 * Makes a draft from a game's template, under a name that none of the author's packs has.
 * @param {string} game
 * @param {boolean} fighter
 * @param {{name: string}[]} packs
 * @returns {Promise<Draft>}
 */
export async function draftFromTemplate(game, fighter, packs) {
  const files = await api("GET api/templates/{game}", { params: { game }, query: { fighter } });
  const stem = `my-${fighter ? "fighter" : game}`;
  let name = stem;
  for (let number = 2; packs.some((pack) => pack.name === name); number += 1) {
    name = `${stem}-${number}`;
  }
  return newDraft(game, name, files);
}

/**
 * @param {string} id The id of a saved pack.
 * @param {number} [number] The number of a version. Without it, the latest is opened.
 * @returns {Promise<Draft>}
 */
export async function draftFromPack(id, number) {
  const call = { params: { id }, query: { version: number } };
  const { pack, version, files } = await api("GET api/uploads/{id}", call);
  return { ...newDraft(pack.game, pack.name, files), pack: id, base: version };
}

/**
 * Has the server check a draft. To `save` also runs the slow checks, and keeps a draft that passes.
 * @param {Draft} draft
 * @param {{save: boolean}} options
 * @returns {Promise<UploadReport>}
 */
export function sendDraft({ game, name, base, files }, { save }) {
  const texts = Object.fromEntries(files.map(({ path, text }) => [path, text]));
  const call = { params: { game }, query: { name }, json: { files: texts, base, save } };
  return verdictOf(api("POST api/packs/{game}/draft", call));
}
