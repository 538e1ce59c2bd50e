// The open pack: its name, versions and files, and saving and playing it.

import { api, download } from "../lib/api.js";
import { reportFailure, toast } from "../lib/dialogs.js";
import { formatTime } from "../lib/format.js";
import { Button, Field, Input, Select, usePendingValue } from "../lib/forms.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { heldSeat } from "../lib/storage.js";
import { confirmedDeletion, playLink } from "../lib/uploads.js";
import { useChecks } from "./checks.js";
import { storeDraft } from "./draft.js";
import { Workspace } from "./workspace.js";

/** @import { Finding, StoredPack, UploadReport } from "../lib/answers.js" */
/** @import { Draft } from "./draft.js" */

/**
 * Edits one draft. The parent gives each draft that it opens a new key.
 * @param {object} props
 * @param {Draft} props.draft
 * @param {UploadReport} [props.firstVerdict]
 * @param {StoredPack} [props.pack] The saved pack that the draft belongs to.
 * @param {(update: (draft: Draft) => Draft) => void} props.onChange
 * @param {() => Promise<StoredPack[]>} props.reloadPacks
 * @param {(number: number) => Promise<void>} props.openVersion
 */
export function PackEditor({ draft, firstVerdict, pack, onChange, reloadPacks, openVersion }) {
  const checks = useChecks(draft, firstVerdict);
  const [revealed, reveal] = useState(/** @type {Finding | null} */ (null));
  // Preact clears this when another draft is opened, which a slow save must then leave alone.
  const element = useRef(/** @type {HTMLElement | null} */ (null));

  const edit = (/** @type {Partial<Draft>} */ changes) =>
    onChange((latest) => ({ ...latest, ...changes, unsaved: true }));
  const showFile = (/** @type {string} */ shown) => onChange((latest) => ({ ...latest, shown }));

  /** @returns {Promise<string | undefined>} The link that plays the new version, if it was saved. */
  const save = async () => {
    const verdict = await checks.save();
    const packs = verdict.ok ? await reloadPacks() : [];
    if (!element.current) return;
    if (!verdict.ok) {
      reveal(verdict.errors[0]);
      toast("Not saved: fix the errors first");
      return;
    }
    const saved = packs.find(({ id }) => id === verdict.id);
    const base = saved?.versions.find(({ number }) => number === verdict.version)?.id ?? null;
    onChange((latest) => {
      const wasEditedMeanwhile = latest.files !== draft.files || latest.name !== draft.name;
      return { ...latest, pack: verdict.id, base, unsaved: wasEditedMeanwhile };
    });
    toast(`Saved as version ${verdict.version}`);
    return saved && base ? playLink(saved, base) : undefined;
  };
  const play = async () => {
    const link = await save();
    if (!link) return;
    heldSeat.set("");
    location.assign(link);
  };
  useShortcuts({ s: save, Enter: play });

  return html`
    <section ref=${element} class="pack-editor workbench">
      <div class="row">
        <${Field} label="Name">
          <${Input} maxlength="64" value=${draft.name} onEdit=${(/** @type {string} */ name) => edit({ name })} />
        <//>
        <${Button} class="primary" action=${play}>Save and play<//>
        <${Button} action=${save}>Save<//>
        <div class="row versions standing">
          <span class="badge" id="saved">${draft.unsaved || !pack ? "not saved" : "saved"}</span>
          ${pack && html`<${VersionControls} pack=${pack} versionId=${draft.base} openVersion=${openVersion} />`}
        </div>
      </div>
      <${Workspace} game=${draft.game} base=${draft.base} files=${draft.files} shown=${draft.shown} checks=${checks}
        revealed=${revealed} onChange=${edit} onShow=${showFile} />
    </section>`;
}

/**
 * Runs an action when its key is pressed with Ctrl or Command.
 * @param {Record<string, () => unknown>} actions
 */
function useShortcuts(actions) {
  useLayoutEffect(() => {
    const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
      if (!(event.ctrlKey || event.metaKey) || !Object.hasOwn(actions, event.key)) return;
      event.preventDefault();
      reportFailure(actions[event.key]);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
}

/** @param {{pack: StoredPack, versionId: string | null, openVersion: (number: number) => Promise<void>}} props */
function VersionControls({ pack, versionId, openVersion }) {
  const { id, name, versions } = pack;
  const open = versions.find((version) => version.id === versionId) ?? versions.at(-1);
  const [chosen, choose] = usePendingValue(String(open?.number), (number) =>
    openVersion(Number(number)),
  );
  const choices = versions
    .map(({ number, created_at }) => [
      String(number),
      `Version ${number}, ${formatTime(created_at)}`,
    ])
    .reverse();
  const saveZip = () =>
    download(`${name}.zip`, "api/uploads/{id}/zip", { params: { id }, query: { version: chosen } });
  const remove = async () => {
    if (!(await confirmedDeletion(pack))) return;
    await api("DELETE api/uploads/{id}", { params: { id } });
    storeDraft(null);
    location.assign("editor");
  };
  return html`
    <${Select} class="small" aria-label="Version" choices=${choices} value=${chosen} onChoose=${choose} />
    <${Button} class="small" action=${saveZip}>Download<//>
    <${Button} class="small" action=${remove}>Delete…<//>`;
}
