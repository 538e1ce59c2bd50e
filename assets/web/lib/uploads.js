// Sending packs to the server, for the lobby, the editor and the dashboard.

import { ApiError } from "./api.js";
import { confirmed } from "./dialogs.js";
import { isolate } from "./format.js";
import { html } from "./preact.js";

/** @import { Finding, StoredPack, UploadReport } from "./answers.js" */

/**
 * Waits for the answer to an upload. A refusal that lists errors in the files is an answer too.
 * @param {Promise<UploadReport>} call
 * @returns {Promise<UploadReport>}
 */
export async function verdictOf(call) {
  try {
    return await call;
  } catch (error) {
    const body = error instanceof ApiError ? error.body : undefined;
    const verdict = /** @type {UploadReport | undefined} */ (body);
    if (verdict?.errors) return verdict;
    throw error;
  }
}

/**
 * @param {Pick<Finding, "file" | "line" | "message">} finding
 * @returns {string}
 */
export function describeFinding({ file, line, message }) {
  const place = [file, line && `line ${line}`].filter(Boolean).join(", ");
  return place ? `${place}: ${message}` : message;
}

/** @param {{findings: Finding[]}} props */
export function FindingList({ findings }) {
  return html`<ul>${findings.map((finding) => html`<li>${describeFinding(finding)}</li>`)}</ul>`;
}

/**
 * @param {File} file
 * @returns {string} A pack name, made from the file's, that the server accepts.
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
 * Makes the link at which the author or the instructor plays a version of a pack. A fighter meets
 * the game's own bot.
 * @param {StoredPack} pack
 * @param {string} versionId
 * @returns {string}
 */
export function playLink(pack, versionId) {
  /** @type {Record<string, string>} */
  const query = pack.fighter
    ? { "option.bot0": `@${versionId}`, "option.bots": "1" }
    : { pack: `@${versionId}` };
  return `play?${new URLSearchParams({ game: pack.game, ...query })}`;
}

/**
 * Asks before a pack or a fighter is deleted.
 * @param {StoredPack} pack
 * @returns {Promise<boolean>}
 */
export function confirmedDeletion({ name, fighter }) {
  const forfeit = fighter ? " It loses every tournament match that it has left." : "";
  const consequence = `All its versions go, and its results stay.${forfeit}`;
  return confirmed(`Delete ${isolate(name)}?`, consequence, "Delete");
}
