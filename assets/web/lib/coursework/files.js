// Reading the files in a version.

import { api, errorMessage } from "../api.js";
import { isolate, sentence } from "../format.js";
import { Select } from "../forms.js";
import { html, useLayoutEffect, useState } from "../preact.js";
import { formatBytes } from "./words.js";

/** @import { FileRow } from "../answers.js" */

const SOURCE = /\.(py|java|pde)$/i;
/** A zip often has a copy of the kit, which is no one's own work. */
const KIT = /(^|\/)labcade\//;

/**
 * Loads something that never changes.
 * @template Data
 * @param {() => Promise<Data>} load
 * @returns {{data?: Data, failure?: string}}
 */
function useLoaded(load) {
  const [state, setState] = useState(/** @type {{data?: Data, failure?: string}} */ ({}));
  useLayoutEffect(() => {
    load().then(
      (data) => setState({ data }),
      (error) => setState({ failure: sentence(errorMessage(error)) }),
    );
  }, []);
  return state;
}

/**
 * Shows one file at a time. It first shows the one named `preferred`, or else the longest source.
 * @param {{id: string, preferred?: string, onChoose?: (name: string) => void, shortcut?: string}} props
 */
export function Files({ id, preferred, onChoose, shortcut }) {
  const load = () => api("GET api/submissions/{id}/files", { params: { id } });
  const { data: files, failure } = useLoaded(load);
  const [chosen, setChosen] = useState("");
  if (!files) return html`<p class=${failure ? "error" : "muted"}>${failure ?? "Loading…"}</p>`;
  if (files.length === 0) return html`<p class="muted">This zip has no files.</p>`;
  const nameOf = (/** @type {FileRow} */ { path }) => path.split("/").at(-1) ?? "";
  const sources = files.filter(({ path }) => SOURCE.test(path) && !KIT.test(path));
  const shown =
    files.find(({ index }) => String(index) === chosen) ??
    files.find((file) => nameOf(file) === preferred) ??
    [...sources].sort((a, b) => b.bytes - a.bytes)[0] ??
    files[0];
  const choose = (/** @type {string} */ value) => {
    setChosen(value);
    onChoose?.(nameOf(files.find(({ index }) => String(index) === value) ?? shown));
  };
  // Pictures and libraries outnumber the sources, which are what a reader steps through.
  const listed = [...new Set([...sources, ...files])];
  const choices = listed.map(({ index, path, bytes }) => [
    String(index),
    `${isolate(path)} (${formatBytes(bytes)})`,
  ]);
  return html`
    <div class="files">
      <p>
        <${Select} aria-label="File" aria-keyshortcuts=${shortcut} choices=${choices} value=${String(shown.index)} onChoose=${choose} />
        <span class="muted">${listed.indexOf(shown) + 1} of ${files.length}</span>
      </p>
      <${FileText} key=${shown.index} id=${id} file=${shown} />
    </div>`;
}

/** @param {{id: string, file: FileRow}} props */
function FileText({ id, file: { index, path } }) {
  const load = () => api("GET api/submissions/{id}/files/{index}", { params: { id, index } });
  const { data, failure } = useLoaded(load);
  if (!data) return html`<p class=${failure ? "error" : "muted"}>${failure ?? "Loading…"}</p>`;
  if (data.text === null)
    return html`<p class="muted">This is not text. Download the version to open it.</p>`;
  const lines = data.text.replace(/(\r\n?|\n)$/, "").split(/\r\n?|\n/);
  return html`
    <div class="source" tabindex="0" role="group" aria-label=${path}>
      <pre aria-hidden="true">${lines.map((_, at) => at + 1).join("\n")}</pre>
      <pre>${lines.join("\n")}</pre>
    </div>
    ${data.cut && html`<p class="muted">This is only the start. Download the version for the rest.</p>`}`;
}
