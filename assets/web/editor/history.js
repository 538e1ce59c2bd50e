// Compares a draft's versions and restore points, and brings one back.

import { api, errorMessage } from "../lib/api.js";
import { Dialog, showDialog, toast, useCloseDialog } from "../lib/dialogs.js";
import { formatTime, isolate, sentence } from "../lib/format.js";
import { Button, Field, Select } from "../lib/forms.js";
import { html, useLayoutEffect, useMemo, useState } from "../lib/preact.js";
import { Comparison } from "./comparison.js";
import { draftFromPack } from "./draft.js";

/** @import { PackFile, StoredPack } from "../lib/answers.js" */
/** @import { Autosave } from "./autosave.js" */
/** @typedef {{id: string, label: string, load: () => Promise<{files: PackFile[]}>}} State */

const NOW = "now";

/**
 * @param {Autosave} autosave
 * @param {StoredPack} [pack]
 */
export async function showHistory(autosave, pack) {
  await autosave.flush();
  const states = await earlierStates(autosave, pack);
  await showDialog(html`<${HistoryDialog} autosave=${autosave} states=${states} />`);
}

/**
 * @param {Autosave} autosave
 * @param {StoredPack} [pack]
 * @returns {Promise<State[]>} The versions and then the restore points, each newest first.
 */
async function earlierStates({ draft, isKept, partedFrom }, pack) {
  const kept = (/** @type {string} */ id) => () => api("GET api/drafts/{id}", { params: { id } });
  const points = isKept
    ? await api("GET api/drafts/{id}/points", { params: { id: draft.id } })
    : [];
  const versions = (pack?.versions ?? []).map(({ id, number, created_at }) => ({
    id,
    label: `Version ${number}, ${formatTime(created_at)}`,
    load: () => draftFromPack(pack?.id ?? "", number),
  }));
  return [
    ...(partedFrom
      ? [{ id: partedFrom, label: "The other tab's draft", load: kept(partedFrom) }]
      : []),
    ...versions.reverse(),
    ...points.map(({ id, changed_at }) => ({
      id,
      label: `Draft of ${new Date(changed_at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" })}`,
      load: kept(id),
    })),
  ];
}

/** @param {{autosave: Autosave, states: State[]}} props */
function HistoryDialog({ autosave, states }) {
  const close = useCloseDialog();
  const { name, files, version, unsaved } = autosave.draft;
  // The version that a draft was just saved as would show no difference.
  const first = states.find(({ id }) => unsaved || id !== version) ?? states[0];
  const [from, setFrom] = useState(first?.id);
  const [to, setTo] = useState(NOW);
  const all = [
    { id: NOW, label: "The draft as it is now", load: async () => ({ files }) },
    ...states,
  ];
  const [before, after] = [useFiles(all, from), useFiles(all, to)];
  const comparison = useMemo(
    () =>
      before.files &&
      after.files &&
      html`<${Comparison} before=${before.files} after=${after.files} />`,
    [before.files, after.files],
  );
  const title = `History of ${isolate(name)}`;
  if (!first) {
    return html`
      <${Dialog} title=${title}>
        <p>There is nothing earlier yet. Each save is listed here, and so is the draft as it stood every ten minutes.</p>
      <//>`;
  }
  const restore = async () => {
    await api("POST api/drafts/{id}/points", { params: { id: await autosave.keep() } });
    autosave.edit({ files: before.files, base: from, unsaved: true });
    await autosave.flush();
    close();
    toast("Restored. What you had is in the history.");
  };
  const choices = all.map(({ id, label }) => [id, label]);
  const failure = before.failure ?? after.failure;
  const action = html`<${Button} class="primary" disabled=${!before.files} action=${restore}>Restore the earlier<//>`;
  return html`
    <${Dialog} title=${title} actions=${action} wide>
      <div class="row compared">
        <${Field} label="Earlier" class="removed"><${Select} choices=${choices.slice(1)} value=${from} onChoose=${setFrom} /><//>
        <${Field} label="Compared with" class="added"><${Select} choices=${choices} value=${to} onChoose=${setTo} /><//>
      </div>
      <div class="comparison">
        ${failure ? html`<p class="error" role="alert">${failure}</p>` : (comparison ?? html`<p class="muted">Loading…</p>`)}
      </div>
    <//>`;
}

/**
 * @param {State[]} states
 * @param {string} id
 * @returns {{files?: PackFile[], failure?: string}}
 */
function useFiles(states, id) {
  const [loaded, setLoaded] = useState(
    /** @type {Record<string, ReturnType<typeof useFiles>>} */ ({}),
  );
  useLayoutEffect(() => {
    const failed = (/** @type {unknown} */ error) => ({ failure: sentence(errorMessage(error)) });
    const loading = states
      .find((state) => state.id === id)
      ?.load()
      .catch(failed);
    loading?.then((result) => setLoaded((earlier) => ({ ...earlier, [id]: result })));
  }, [id]);
  return loaded[id] ?? {};
}
