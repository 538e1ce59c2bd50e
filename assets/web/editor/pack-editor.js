// The open pack: saving it as a version, and playing it.

import { Dialog, reportFailure, showDialog, toast, useCloseDialog } from "../lib/dialogs.js";
import { isolate } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { heldSeat } from "../lib/storage.js";
import { playLink } from "../lib/uploads.js";
import { useChecks } from "./checks.js";
import { freeName, isSameName } from "./draft.js";
import { DraftBar, useShortcuts } from "./draft-bar.js";
import { Workspace } from "./workspace.js";

/** @import { Finding, StoredPack } from "../lib/answers.js" */
/** @import { Autosave } from "./autosave.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Library } from "./library.js" */

/**
 * Edits one draft. The parent gives each draft that it opens a new key.
 * @param {object} props
 * @param {Library} props.library
 * @param {Autosave} props.autosave
 * @param {boolean} props.isUpload An upload is saved at once, unless it has errors.
 * @param {() => Promise<void>} props.onDeleted
 */
export function PackEditor({ library, autosave, isUpload, onDeleted }) {
  const { draft } = autosave;
  const checks = useChecks(draft);
  // A save may first wait for an answer, and must then send the draft as it has become.
  const latestChecks = useRef(checks);
  latestChecks.current = checks;
  const [revealed, reveal] = useState(/** @type {Finding | null} */ (null));
  // Preact clears this when another draft is opened, which a slow save must then leave alone.
  const element = useRef(/** @type {HTMLElement | null} */ (null));

  /** @returns {Promise<string | undefined>} The link that plays the new version, if it was saved. */
  const save = async () => {
    if (!(await settleName(library, autosave)) || !element.current) return;
    const sent = autosave.draft;
    const verdict = await latestChecks.current.save();
    if (!verdict.ok) {
      await autosave.keep();
      if (element.current) reveal(verdict.errors[0]);
      toast("Kept as a draft. To make it a version, fix the errors first.");
      return;
    }
    const saved = (await library.reload()).find(({ id }) => id === verdict.id);
    const version = saved?.versions.find(({ number }) => number === verdict.version)?.id ?? null;
    const unsaved = autosave.draft.files !== sent.files || autosave.draft.name !== sent.name;
    autosave.edit({ pack: verdict.id, version, unsaved });
    await autosave.flush();
    toast(`Saved as version ${verdict.version}`);
    return element.current && saved && version ? playLink(saved, version) : undefined;
  };
  const play = async () => {
    const link = await save();
    if (!link) return;
    heldSeat.set("");
    location.assign(link);
  };
  useShortcuts({ s: save, Enter: play });
  useLayoutEffect(() => {
    if (isUpload) reportFailure(save);
  }, []);

  const edit = (/** @type {Partial<Draft>} */ changes) =>
    autosave.edit({ ...changes, unsaved: true });
  const pack = library.packs.find(({ id }) => id === draft.pack);
  return html`
    <section ref=${element} class="pack-editor workbench">
      <${DraftBar} autosave=${autosave} pack=${pack} onDeleted=${onDeleted}>
        <${Button} class="primary" action=${play}>Save and play<//>
        <${Button} action=${save}>Save<//>
      <//>
      <${Workspace} game=${draft.game} files=${draft.files} base=${draft.base} shown=${draft.shown} checks=${checks}
        revealed=${revealed} onChange=${edit} onShow=${(/** @type {string} */ path) => autosave.show(path)} />
    </section>`;
}

/**
 * Asks before a draft becomes the latest version of a pack that it was not opened from.
 * @param {Library} library
 * @param {Autosave} autosave
 * @returns {Promise<boolean>} False if the author cancels.
 */
async function settleName(library, autosave) {
  const packs = await library.reload();
  const { game, name, pack, files } = autosave.draft;
  const extension = library.games.find(({ id }) => id === game)?.fighter_extension;
  const isFighter = files.length === 1 && files[0].path.toLowerCase().endsWith(`.${extension}`);
  const other = packs.find(
    (it) => it.game === game && it.fighter === isFighter && isSameName(it.name, name),
  );
  if (!other || other.id === pack) return true;
  const free = freeName(name, library.entries());
  const answer = await showDialog(html`<${NameTakenDialog} other=${other} free=${free} />`);
  if (answer === "rename") autosave.edit({ name: free });
  // The checks take a new name at the next render.
  await new Promise((resolve) => setTimeout(resolve));
  return Boolean(answer);
}

/** @param {{other: StoredPack, free: string}} props */
function NameTakenDialog({ other, free }) {
  const close = useCloseDialog();
  const next = (other.versions.at(-1)?.number ?? 0) + 1;
  const actions = html`
    <button type="button" class="primary" onClick=${() => close("rename")}>Save as ${isolate(free)}</button>
    <button type="button" onClick=${() => close("add")}>Make it version ${next}</button>`;
  return html`
    <${Dialog} title="You already have ${isolate(other.name)}" actions=${actions} closeLabel="Cancel">
      <p>Save this under another name, or make it the latest version of that pack. Its earlier versions stay in its history.</p>
    <//>`;
}
