// The editor's layout: the ways to start a pack, the author's packs, and the open one.

import { api } from "../lib/api.js";
import { confirmed, Dialog, showDialog, toast } from "../lib/dialogs.js";
import { isolate, joinFacts } from "../lib/format.js";
import { Button, Field, FileButton, Select } from "../lib/forms.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { isInstructor } from "../lib/storage.js";
import { FindingList, packNameOf, verdictOf } from "../lib/uploads.js";
import { draftFromPack, draftFromTemplate, newDraft, storeDraft, withFileInView } from "./draft.js";
import { PackEditor } from "./pack-editor.js";

/** @import { GameEntry, StoredPack, UploadReport } from "../lib/answers.js" */
/** @import { Draft } from "./draft.js" */

/** @param {{games: GameEntry[], firstGame: string, firstPacks: StoredPack[], firstDraft: Draft}} props */
export function Editor({ games, firstGame, firstPacks, firstDraft }) {
  const [packs, setPacks] = useState(firstPacks);
  const [draft, setDraft] = useState(() => withFileInView(firstDraft, games));
  const [opened, setOpened] = useState(
    /** @type {{count: number, verdict?: UploadReport}} */ ({ count: 0 }),
  );
  useLayoutEffect(() => storeDraft(draft), [draft]);

  const reloadPacks = async () => {
    const loaded = await api("GET api/packs");
    setPacks(loaded);
    return loaded;
  };
  /** @type {(next: Draft, verdict?: UploadReport) => Promise<void>} */
  const open = async (next, verdict) => {
    await reloadPacks();
    setDraft(withFileInView(next, games));
    setOpened(({ count }) => ({ count: count + 1, verdict }));
  };
  const mayDiscard = async () =>
    !draft.unsaved ||
    confirmed(
      "Discard your changes?",
      `${isolate(draft.name)} has changes that are not saved.`,
      "Discard",
    );

  /** @type {(id: string, version?: number) => Promise<void>} */
  const openPack = async (id, version) => {
    if (await mayDiscard()) await open(await draftFromPack(id, version));
  };
  const openTemplate = async (/** @type {string} */ game, /** @type {boolean} */ fighter) => {
    if (await mayDiscard()) await open(await draftFromTemplate(game, fighter, packs));
  };
  const openUpload = async (/** @type {string} */ game, /** @type {File} */ file) => {
    const uploaded = (await mayDiscard()) && (await upload(game, file));
    if (!uploaded) return;
    await open(uploaded.draft, uploaded.verdict);
    if (uploaded.verdict.id) toast(`Saved as version ${uploaded.verdict.version}`);
  };

  const privacy = isInstructor()
    ? "You are the instructor: what you save is on offer to all at once."
    : "Only you and your instructor see a pack, until it is approved for all.";
  return html`
    <div class="editor">
      <aside>
        <h3>Start one</h3>
        <${NewPackControls} games=${games} firstGame=${firstGame} onTemplate=${openTemplate} onUpload=${openUpload} />
        <h3>Your packs</h3>
        <${PackList} packs=${packs} openId=${draft.pack} onOpen=${openPack} />
        <p class="muted">${privacy}</p>
      </aside>
      <${PackEditor} key=${opened.count} draft=${draft} firstVerdict=${opened.verdict}
        pack=${packs.find(({ id }) => id === draft.pack)} onChange=${setDraft} reloadPacks=${reloadPacks}
        openVersion=${(/** @type {number} */ number) => draft.pack && openPack(draft.pack, number)} />
    </div>`;
}

/**
 * @param {object} props
 * @param {GameEntry[]} props.games
 * @param {string} props.firstGame
 * @param {(game: string, fighter: boolean) => Promise<void>} props.onTemplate
 * @param {(game: string, file: File) => Promise<void>} props.onUpload
 */
function NewPackControls({ games, firstGame, onTemplate, onUpload }) {
  const [chosen, choose] = useState(firstGame);
  const [game, fighter] = chosen.split("/");
  const choices = games.flatMap(({ id, title, fighters }) => [
    [id, title],
    ...(fighters ? [[`${id}/fighter`, `${title}: a fighter`]] : []),
  ]);
  return html`
    <${Field} label="Game"><${Select} choices=${choices} value=${chosen} onChoose=${choose} /><//>
    <${Button} action=${() => onTemplate(game, Boolean(fighter))}>New from template<//>
    <${FileButton} action=${(/** @type {File} */ file) => onUpload(game, file)}>Upload a zip or file…<//>`;
}

/** @param {{packs: StoredPack[], openId: string | null, onOpen: (id: string) => Promise<void>}} props */
function PackList({ packs, openId, onOpen }) {
  const buttons = packs.map(({ id, name, game, fighter, versions, approved }) => {
    const facts = joinFacts(
      fighter ? "fighter" : game,
      `v${versions.at(-1)?.number}`,
      approved && "shared",
    );
    return html`
      <${Button} key=${id} aria-current=${id === openId} action=${() => onOpen(id)}>
        <b>${name}</b><span class="muted">${facts}</span>
      <//>`;
  });
  return html`
    <nav class="pack-list shelf" aria-label="Your packs">
      ${buttons}${packs.length === 0 && html`<p class="muted">None saved yet.</p>`}
    </nav>`;
}

/**
 * Uploads a zip or a file. A single text file with errors becomes an unsaved draft, to be fixed on
 * the spot. Any other refusal is shown in a dialog.
 * @param {string} game
 * @param {File} file
 * @returns {Promise<{draft: Draft, verdict: UploadReport} | null>}
 */
async function upload(game, file) {
  const name = packNameOf(file);
  const call = { params: { game }, query: { name, file: file.name }, body: file };
  const verdict = await verdictOf(api("POST api/packs/{game}", call));
  if (verdict.id) return { draft: await draftFromPack(verdict.id), verdict };
  const { text } = verdict;
  if (text !== undefined) {
    return {
      draft: { ...newDraft(game, name, [{ path: file.name, text }]), unsaved: true },
      verdict,
    };
  }
  showDialog(html`
    <${Dialog} title="${file.name} was refused as a pack for ${game}">
      <${FindingList} findings=${verdict.errors} />
      <p>Nothing was changed.</p>
    <//>`);
  return null;
}
