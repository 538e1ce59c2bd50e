// Sending a version, saving it and playing it.

import { ApiError, api, describeCall, download } from "../api.js";
import { isolate } from "../format.js";
import { Button } from "../forms.js";
import { html, useState } from "../preact.js";
import { formatBytes } from "./words.js";

/** @import { VersionRow } from "../answers.js" */

const MAX_BYTES = 32 * 2 ** 20;
const NO_RECEIPT =
  "No receipt came, because the connection was lost. Unless it shows among the versions, it was not handed in. Try again.";

/**
 * Refuses a file that the server would, before any time goes into sending it.
 * @param {File} file
 */
export function checkFile({ name, size }) {
  if (size === 0) throw new Error(`The file ${isolate(name)} is empty, so nothing was handed in.`);
  if (size <= MAX_BYTES) return;
  throw new Error(
    `The file ${isolate(name)} is ${formatBytes(size)}, and the limit is 32 MiB. Leave out compiled files and libraries.`,
  );
}

/**
 * Hands in a file. `fetch` cannot tell how much of a body has been sent.
 * @param {string} id The hand-in's id.
 * @param {File} file
 * @param {(share: number) => void} [onProgress] Is given a number from 0 to 1.
 * @returns {Promise<VersionRow>} The receipt.
 */
export function sendVersion(id, file, onProgress) {
  const call = { params: { id }, query: { name: file.name } };
  const { target, headers } = describeCall("api/contests/{id}/submissions", call);
  return new Promise((resolve, reject) => {
    const upload = new XMLHttpRequest();
    upload.open("POST", new URL(target, document.baseURI));
    for (const [name, value] of Object.entries(headers)) upload.setRequestHeader(name, value);
    upload.responseType = "json";
    upload.upload.onprogress = ({ loaded }) => onProgress?.(loaded / file.size);
    upload.onerror = () => reject(new ApiError(0, NO_RECEIPT));
    upload.onload = () => {
      const { status, response } = upload;
      if (status === 200 && response?.sha256) resolve(response);
      else reject(new ApiError(status, response?.message ?? `The server said ${status}.`));
    };
    upload.send(file);
  });
}

/** @param {{version: VersionRow}} props */
export function DownloadButton({ version: { id, name } }) {
  const save = () => download(name, "api/submissions/{id}/file", { params: { id } });
  return html`<${Button} class="small" action=${save}>Download<//>`;
}

/**
 * Plays a version, in this tab or a new one. Other props become attributes.
 * @param {{version: VersionRow, inNewTab?: boolean}} props
 */
export function PlayButton({ version: { id }, inNewTab, ...attributes }) {
  const [isStarting, setIsStarting] = useState(false);
  const play = async () => {
    // A browser allows a new tab only at the click, and a game may take a while to compile.
    const tab = inNewTab ? window.open() : null;
    if (tab) tab.document.body.textContent = "Starting the game…";
    setIsStarting(true);
    try {
      const { path } = await api("POST api/submissions/{id}/play", { params: { id } });
      (tab ?? window).location.assign(new URL(path, document.baseURI));
    } catch (error) {
      tab?.close();
      throw error;
    } finally {
      setIsStarting(false);
    }
  };
  return html`<${Button} class="small" ...${attributes} action=${play}>${isStarting ? "Starting…" : "Play"}<//>`;
}
