// The controls that a pack and a program share: the name, whether the draft is kept, its history,
// and downloading, handing in and deleting it.

import { api, download, saveFile } from "../lib/api.js";
import { confirmed, reportFailure, toast } from "../lib/dialogs.js";
import { isolate, sentence } from "../lib/format.js";
import { Button, Field, Input } from "../lib/forms.js";
import { html, useLayoutEffect } from "../lib/preact.js";
import { confirmedDeletion } from "../lib/uploads.js";
import { MAX_NAME_LENGTH } from "./draft.js";
import { HandInButton } from "./hand-in.js";
import { showHistory } from "./history.js";

/** @import { StoredPack } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */
/** @import { Autosave } from "./autosave.js" */

/**
 * The children are the main actions.
 * @param {{autosave: Autosave, pack?: StoredPack, onDeleted: () => Promise<void>, children: Children}} props
 */
export function DraftBar({ autosave, pack, onDeleted, children }) {
  const rename = (/** @type {string} */ name) => autosave.edit({ name, unsaved: true });
  const history = () => showHistory(autosave, pack);
  const remove = async () => {
    const title = `Delete ${isolate(autosave.draft.name)}?`;
    const asked = pack
      ? confirmedDeletion(pack)
      : confirmed(title, "The draft goes, with its history.", "Delete");
    if (!(await asked)) return;
    if (pack) await api("DELETE api/uploads/{id}", { params: { id: pack.id } });
    await autosave.flush();
    if (autosave.isKept) await api("DELETE api/drafts/{id}", { params: { id: autosave.draft.id } });
    await autosave.discard();
    await onDeleted();
  };
  const exists = pack || autosave.isKept || autosave.hasUnsent;
  return html`
    <div class="row draft-bar">
      <${Field} label="Name">
        <${Input} maxlength=${MAX_NAME_LENGTH} value=${autosave.draft.name} onEdit=${rename} />
      <//>
      ${children}
      <div class="row versions standing">
        <${Standing} autosave=${autosave} pack=${pack} />
        <${Button} class="small" action=${history}>History…<//>
        <${Button} class="small" action=${() => downloadDraft(autosave)}>Download<//>
        <${HandInButton} autosave=${autosave} pack=${pack} />
        <${Button} class="small" disabled=${!exists} action=${remove}>Delete…<//>
      </div>
    </div>
    <${Trouble} autosave=${autosave} onCompare=${history} />`;
}

/** @param {{autosave: Autosave, pack?: StoredPack}} props */
function Standing({ autosave: { draft, failure, hasUnsent, isKept }, pack }) {
  const number = pack?.versions.find(({ id }) => id === draft.version)?.number;
  const [tone, text] = failure
    ? ["failed", "Not on the server"]
    : number && !draft.unsaved
      ? ["kept", `Version ${number}`]
      : hasUnsent
        ? ["sending", "Keeping…"]
        : isKept
          ? ["kept", "Draft kept"]
          : ["new", "Not edited yet"];
  return html`<span class="standing-of-draft ${tone}" id="saved">${text}</span>`;
}

/** @param {{autosave: Autosave, onCompare: () => Promise<void>}} props */
function Trouble({ autosave, onCompare }) {
  const { failure, isInOutbox, partedFrom } = autosave;
  if (failure) {
    const where = isInOutbox
      ? "Your changes are safe in this browser"
      : "This browser cannot store your changes, so keep this tab open. They are only here";
    const then = failure.isPassing ? ", and will be sent as soon as it is back." : ".";
    return html`
      <div class="notice row" role="alert">
        <p>${sentence(failure.message)} ${where}${then}</p>
        ${!failure.isPassing && html`<${Button} class="small" action=${() => autosave.flush()}>Try again<//>`}
      </div>`;
  }
  if (!partedFrom) return null;
  const dismiss = () => {
    autosave.partedFrom = undefined;
    autosave.onChange();
  };
  return html`
    <div class="notice row" role="alert">
      <p>This draft was also changed in another tab or on another device. Both are kept, and you are now in a copy.</p>
      <${Button} class="small" action=${onCompare}>Compare them<//>
      <${Button} class="small" action=${dismiss}>Dismiss<//>
    </div>`;
}

/**
 * Saves a zip of a draft, with a program's kit. If the server does not have the draft, this saves
 * the file in view.
 * @param {Autosave} autosave
 */
export async function downloadDraft(autosave) {
  const id = await autosave.keep().catch(() => null);
  const { name, files, shown } = autosave.draft;
  if (id)
    return download(`${name}.zip`, "api/drafts/{id}/zip", { params: { id }, query: { kit: true } });
  const text = files.find(({ path }) => path === shown)?.text ?? "";
  saveFile(shown, URL.createObjectURL(new Blob([text])));
  toast("Without the server, only the file in view is downloaded.");
}

/**
 * Runs an action when its key is pressed with Ctrl or Command.
 * @param {Record<string, () => unknown>} actions
 */
export function useShortcuts(actions) {
  useLayoutEffect(() => {
    const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
      if (!(event.ctrlKey || event.metaKey) || !Object.hasOwn(actions, event.key)) return;
      event.preventDefault();
      if (!event.repeat && !document.querySelector("dialog")) reportFailure(actions[event.key]);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
}
