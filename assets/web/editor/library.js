// An author's drafts and packs, and the ways to open one.

import { api } from "../lib/api.js";
import { packNameOf } from "../lib/uploads.js";
import { Autosave } from "./autosave.js";
import { draftFromKept, draftFromPack, freeName, newDraft } from "./draft.js";
import { readOutbox } from "./outbox.js";

/** @import { DraftList, DraftWithFiles, GameEntry, ProgramStarter, StoredPack } from "../lib/answers.js" */

export class Library {
  /** @type {StoredPack[]} */
  packs = [];
  /** @type {DraftList} */
  list = { author: "", drafts: [], cannot_run: null };
  /** @type {() => void} */
  onChange = () => {};
  /** @type {Set<Autosave>} The open draft's, and those that still have edits to send. */
  autosaves = new Set();
  #loads = 0;
  /** @type {string[]} The messages that name what was left out of the last upload. */
  leftOut = [];

  /**
   * @param {GameEntry[]} games
   * @param {ProgramStarter[]} starters
   */
  constructor(games, starters) {
    this.games = games;
    this.starters = starters;
  }

  /** Reads the lists again, and has the open draft follow a change from elsewhere. */
  async reload() {
    const load = ++this.#loads;
    const [packs, list] = await Promise.all([api("GET api/packs"), api("GET api/drafts")]);
    if (load === this.#loads || !this.list.author) Object.assign(this, { packs, list });
    this.onChange();
    for (const autosave of this.autosaves) {
      const kept = list.drafts.find(({ id }) => id === autosave.draft.id);
      if (kept) await autosave.follow(kept.revision);
    }
    return packs;
  }

  /**
   * Sends the edits that earlier pages left in this browser.
   * @param {(string | undefined)[]} authors The ids whose edits are this author's.
   */
  async resumeUnsent(authors) {
    const own = (await readOutbox()).filter(({ author }) => authors.includes(author));
    for (const unsent of own) await this.#add(Autosave.resume(unsent)).flush();
    if (own.length > 0) await this.reload();
  }

  /**
   * Sends the edits of every draft but the open one, and lets go of those that have none left.
   * @param {Autosave} open
   */
  async closeAllBut(open) {
    for (const autosave of [...this.autosaves].filter((other) => other !== open)) {
      await autosave.flush();
      if (!autosave.hasUnsent) this.autosaves.delete(autosave);
    }
    await this.reload();
  }

  /**
   * Opens a draft. One with no changes of its own moves on to its pack's latest version.
   * @param {string} id
   * @returns {Promise<Autosave>}
   */
  async openDraft(id) {
    const unsent = [...this.autosaves].find((it) => it.draft.id === id && it.hasUnsent);
    if (unsent) return unsent;
    const autosave = this.#addKept(await api("GET api/drafts/{id}", { params: { id } }));
    const { pack, version, unsaved } = autosave.draft;
    const latest = this.packs.find((it) => it.id === pack)?.versions.at(-1);
    if (pack && latest && latest.id !== version && !unsaved) {
      const { files, base } = await draftFromPack(pack, latest.number);
      autosave.edit({ files, base, version: latest.id });
    }
    return autosave;
  }

  /** @param {string} id */
  async openPack(id) {
    return this.#add(new Autosave(this.list.author, await draftFromPack(id)));
  }

  /**
   * Starts a draft under a name that nothing of the author's has.
   * @param {string} kind The id of a game or a starter, or a game's with `/fighter` after it.
   * @returns {Promise<Autosave>}
   */
  async openTemplate(kind) {
    const [game, fighter] = kind.split("/");
    const starter = this.starters.find(({ id }) => id === game);
    const call = { params: { game }, query: { fighter: Boolean(fighter) } };
    const files = starter ? [starter.file] : await api("GET api/templates/{game}", call);
    const name = freeName(`my-${fighter ?? game}`, this.entries());
    return this.#add(new Autosave(this.list.author, newDraft(game, name, files)));
  }

  /**
   * Opens a zip or a file, whatever errors it has.
   * @param {File} file
   * @param {string} kind What the author has chosen, for a file whose content does not tell.
   * @returns {Promise<Autosave>}
   */
  async openUpload(file, kind) {
    const query = { file: file.name, name: packNameOf(file), game: kind.split("/")[0] };
    const draft = await api("POST api/drafts", { query, body: file });
    this.leftOut = draft.left_out;
    return this.#addKept(draft);
  }

  /**
   * Opens what an address names. Otherwise the author goes on with their latest draft, of the game
   * that it names if it names one, or starts from a template.
   * @param {URLSearchParams} query
   * @returns {Promise<Autosave>}
   */
  openFirst(query) {
    const kinds = [...this.games, ...this.starters].map(({ id }) => id);
    const kind = kinds.find((id) => id === query.get("game"));
    const drafts = this.entries().filter(({ isDraft }) => isDraft);
    const pack = this.packs.find(({ id }) => id === query.get("pack"))?.id;
    const named = drafts.find((it) => it.id === query.get("draft") || (pack && it.pack === pack));
    if (pack && !named) return this.openPack(pack);
    const draft = named ?? drafts.find((it) => !kind || it.game === kind);
    return draft ? this.openDraft(draft.id) : this.openTemplate(kind ?? kinds[0]);
  }

  /**
   * Lists the drafts, newest first, and then the packs that have none.
   * @returns {{id: string, isDraft: boolean, game: string, name: string, pack: string | null, unsaved: boolean}[]}
   */
  entries() {
    const here = [...this.autosaves]
      .filter((it) => it.isKept || it.hasUnsent)
      .map((it) => it.draft);
    const listed = this.list.drafts.map(
      (kept) => here.find(({ id }) => id === kept.id) ?? { ...kept, game: kept.kind },
    );
    const drafts = [...here.filter((draft) => !listed.includes(draft)), ...listed];
    const others = this.packs.filter(({ id }) => !drafts.some(({ pack }) => pack === id));
    return [
      ...drafts.map((draft) => ({ ...draft, isDraft: true })),
      ...others.map((pack) => ({ ...pack, isDraft: false, pack: pack.id, unsaved: false })),
    ];
  }

  /**
   * @param {string} kind
   * @returns {string} The name of a game or a starter, as people read it.
   */
  titleOf(kind) {
    const title = this.games.find(({ id }) => id === kind)?.title;
    return title ?? kind.charAt(0).toUpperCase() + kind.slice(1).replace("-", " ");
  }

  /** @param {DraftWithFiles} kept */
  #addKept(kept) {
    return this.#add(new Autosave(this.list.author, draftFromKept(kept), kept.revision));
  }

  /** @param {Autosave} autosave */
  #add(autosave) {
    autosave.onChange = () => this.onChange();
    this.autosaves.add(autosave);
    return autosave;
  }
}
