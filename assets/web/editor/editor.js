// The editor's layout: the ways to start something, the author's work, and the open draft.

import { joinFacts } from "../lib/format.js";
import { Button, Field, FileButton, Select } from "../lib/forms.js";
import { usePolling } from "../lib/polling.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { isInstructor } from "../lib/storage.js";
import { fileInView } from "./draft.js";
import { GuestDraftsOffer } from "./guest-drafts.js";
import { PackEditor } from "./pack-editor.js";
import { ProgramEditor } from "./program-editor.js";

/** @import { Autosave } from "./autosave.js" */
/** @import { Library } from "./library.js" */

/** The lists are read this often, and whenever the author comes back to the tab. */
const RELOAD_MS = 15_000;

/** @param {{library: Library, first: Autosave}} props */
export function Editor({ library, first }) {
  const [{ autosave, count, isUpload }, setOpen] = useState({
    autosave: first,
    count: 0,
    isUpload: false,
  });
  const [isListOpen, setIsListOpen] = useState(false);
  useLibrary(library);
  const shown = fileInView(autosave.draft, library.games);
  if (shown !== autosave.draft.shown) autosave.show(shown);
  useAddress(autosave);

  /** @type {(opening: Promise<Autosave>, isUpload?: boolean) => Promise<void>} */
  const open = async (opening, isUpload = false) => {
    const next = await opening;
    setOpen((last) => ({ autosave: next, count: last.count + 1, isUpload }));
    setIsListOpen(false);
    await library.closeAllBut(next);
  };
  const onDeleted = async () => {
    library.autosaves.delete(autosave);
    await library.reload();
    await open(library.openFirst(new URLSearchParams({ game: autosave.draft.game })));
  };

  const privacy = isInstructor()
    ? "You are the instructor: a pack that you save is on offer to all at once."
    : "Only you see your drafts. Your instructor sees a saved pack, and can approve it for all.";
  const starter = library.starters.find(({ id }) => id === autosave.draft.game);
  return html`
    <${GuestDraftsOffer} onClaimed=${(/** @type {string} */ id) => open(library.openDraft(id))} />
    <div class="editor">
      <button class="list-toggle" aria-expanded=${isListOpen} onClick=${() => setIsListOpen(!isListOpen)}>
        Open or start another
      </button>
      <aside>
        <h3>Start one</h3>
        <${NewDraftControls} library=${library} firstKind=${first.draft.game} onOpen=${open} />
        ${isUpload && html`<${LeftOut} messages=${library.leftOut} />`}
        <h3>Your work</h3>
        <${WorkList} library=${library} autosave=${autosave} onOpen=${open} />
        <p class="muted">${privacy}</p>
      </aside>
      <${starter ? ProgramEditor : PackEditor} key=${count} library=${library} autosave=${autosave}
        starter=${starter} isUpload=${isUpload} onDeleted=${onDeleted} />
    </div>`;
}

/**
 * Renders again at each change to the library, keeps it fresh, and sends its edits as the page goes.
 * @param {Library} library
 */
function useLibrary(library) {
  const [, setChanges] = useState(0);
  library.onChange = () => setChanges((count) => count + 1);
  usePolling(() => library.reload(), RELOAD_MS);
  useLayoutEffect(() => {
    const reload = () => library.reload().catch(() => {});
    const sendAll = () => {
      for (const autosave of library.autosaves) autosave.sendBeforeClosing();
    };
    addEventListener("focus", reload);
    addEventListener("pagehide", sendAll);
    document.addEventListener("visibilitychange", () => (document.hidden ? sendAll() : reload()));
    // Edits that are only in this browser would not be there at the author's next machine.
    addEventListener("beforeunload", (event) => {
      const isAtRisk = (/** @type {Autosave} */ it) =>
        it.hasUnsent && (it.failure || !it.isInOutbox);
      if ([...library.autosaves].some(isAtRisk)) event.preventDefault();
    });
  }, []);
}

/**
 * Names what is open in the address, so that a reload or the Back button comes to the same.
 * @param {Autosave} autosave
 */
function useAddress({ draft, isKept, hasUnsent }) {
  const [name, value] =
    isKept || hasUnsent
      ? ["draft", draft.id]
      : draft.pack
        ? ["pack", draft.pack]
        : ["game", draft.game];
  useLayoutEffect(() => {
    history.replaceState(null, "", `editor?${new URLSearchParams({ [name]: value })}`);
  }, [name, value]);
}

/** @param {{messages: string[]}} props */
function LeftOut({ messages }) {
  if (messages.length === 0) return null;
  return html`
    <details class="muted left-out">
      <summary>Some files were left out</summary>
      ${messages.map((message) => html`<p>${message}</p>`)}
    </details>`;
}

/** @param {{library: Library, firstKind: string, onOpen: (opening: Promise<Autosave>, isUpload?: boolean) => Promise<void>}} props */
function NewDraftControls({ library, firstKind, onOpen }) {
  const [kind, choose] = useState(firstKind);
  const choices = [
    ...library.games.flatMap(({ id, title, fighters }) => [
      [id, title],
      ...(fighters ? [[`${id}/fighter`, `${title}: a fighter`]] : []),
    ]),
    ...library.starters.map(({ id }) => [id, `A ${library.titleOf(id)}`]),
  ];
  const upload = (/** @type {File} */ file) => onOpen(library.openUpload(file, kind), true);
  return html`
    <${Field} label="Game"><${Select} choices=${choices} value=${kind} onChoose=${choose} /><//>
    <${Button} action=${() => onOpen(library.openTemplate(kind))}>New from template<//>
    <${FileButton} action=${upload}>Upload a zip or file…<//>`;
}

/** @param {{library: Library, autosave: Autosave, onOpen: (opening: Promise<Autosave>) => Promise<void>}} props */
function WorkList({ library, autosave: { draft }, onOpen }) {
  const buttons = library.entries().map(({ id, isDraft, game, name, unsaved, ...entry }) => {
    const pack = library.packs.find((pack) => pack.id === entry.pack);
    const facts = joinFacts(
      pack?.fighter ? "Fighter" : library.titleOf(game),
      pack && `v${pack.versions.at(-1)?.number}`,
      pack?.approved && "shared",
      pack ? unsaved && "edited" : "draft",
    );
    const isOpen = id === (isDraft ? draft.id : draft.pack);
    const open = () => isOpen || onOpen(isDraft ? library.openDraft(id) : library.openPack(id));
    return html`
      <${Button} key=${id} aria-current=${isOpen} action=${open}>
        <b>${name || "(no name)"}</b><span class="muted">${facts}</span>
      <//>`;
  });
  return html`
    <nav class="pack-list shelf" aria-label="Your work">
      ${buttons}
      ${buttons.length === 0 && html`<p class="muted">None saved yet. What you type is kept by itself.</p>`}
    </nav>`;
}
