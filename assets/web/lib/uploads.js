// Uploaded packs as the server describes them, for the editor and the dashboard.

import { ApiError, api } from "./api.js";

/**
 * @typedef {object} Pack
 * @property {string} id
 * @property {string | null} owner
 * @property {string} game
 * @property {string} name
 * @property {boolean} fighter
 * @property {number | null} approved
 * @property {string | null} public_name
 * @property {{id: string, number: number, created_at: number}[]} versions Oldest first.
 */

/** @typedef {{path: string, text: string | null}} PackFile A picture has no text. */

/** @typedef {{code: string, file: string, line: number | null, column?: number, message: string}} Finding */

/**
 * @typedef {object} Verdict
 * @property {boolean} ok
 * @property {Finding[]} errors
 * @property {Finding[]} warnings
 * @property {Record<string, unknown>} summary
 * @property {string} name
 * @property {string | null} id
 * @property {number | null} version
 */

/**
 * Sends files to be checked. A verdict against them is an answer, not a failure.
 * @param {string} path
 * @param {import("./api.js").Call} call
 * @returns {Promise<Verdict>}
 */
export async function submit(path, call) {
  try {
    return await api(path, call);
  } catch (error) {
    if (error instanceof ApiError && error.body?.errors) return error.body;
    throw error;
  }
}

/**
 * @param {Finding} finding
 * @returns {string}
 */
export function describe({ file, line, message }) {
  const place = [file, line && `line ${line}`].filter(Boolean).join(", ");
  return place ? `${place}: ${message}` : message;
}

/**
 * @param {File} file
 * @returns {string} A name that the server takes for its pack.
 */
export function packNameOf(file) {
  const stem = file.name.normalize().replace(/\.[^.]*$/, "");
  return (
    stem
      .replace(/[^\p{L}\p{N}_ ]+/gu, "-")
      .replace(/^[-_ ]+|[- ]+$/g, "")
      .slice(0, 64) || "mine"
  );
}

/**
 * Where its author or the instructor plays a version. A fighter meets the game's own bot.
 * @param {Pack} pack
 * @param {string} version Its id.
 * @returns {string}
 */
export function playLink(pack, version) {
  /** @type {Record<string, string>} */
  const what = pack.fighter
    ? { "option.bot0": `@${version}`, "option.bots": "1" }
    : { pack: `@${version}` };
  return `play?${new URLSearchParams({ game: pack.game, ...what })}`;
}

/**
 * @param {number} seconds Since 1970.
 * @returns {string} The time, with the date unless it is today's.
 */
export function when(seconds) {
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}
