// Sends a draft to the server as it is edited. Each edit names the revision that it follows, so the
// server refuses one that would overwrite another tab's, and this tab then goes on in a copy.

import { ApiError, api, currentSecrets, errorMessage } from "../lib/api.js";
import { toast } from "../lib/dialogs.js";
import { draftFromKept, MAX_NAME_LENGTH, newId } from "./draft.js";
import { putInOutbox, removeFromOutbox } from "./outbox.js";

/** @import { DraftWithFiles, Revision } from "../lib/answers.js" */
/** @import { Draft } from "./draft.js" */

/**
 * A draft, and all that is needed to send it.
 * @typedef {object} Unsent
 * @property {string} author
 * @property {Draft} draft
 * @property {string} writer
 * @property {number} number The number of the writer's latest edit.
 * @property {Revision | null} seen The server's revision when it last answered.
 * @property {Map<string, number>} changed The edit that last changed each file that is to be sent.
 */

/** @typedef {{message: string, isPassing: boolean}} Failure */

/** Edits are sent this long after the first of them. */
const SEND_AFTER_MS = 1000;
const RETRY_MS = 2000;
/** A browser lets only this much be sent by a page that is closing. */
const MAX_CLOSING_BYTES = 60_000;

export class Autosave {
  /** @type {Failure | undefined} Why the last attempt to send failed. */
  failure;
  /** Whether the browser has stored the edits that the server lacks. */
  isInOutbox = true;
  /** @type {string | undefined} The id of the draft that this one had to part from. */
  partedFrom;
  /** @type {() => void} */
  onChange = () => {};
  #state;
  #sentNumber = 0;
  /** The edits are another page's, which may still be open and use its writer's id. */
  #isResumed = false;
  /** Someone else may sign in before the last edit is sent. */
  #headers = currentSecrets();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Promise<void> | undefined} */
  #sending;

  /**
   * Nothing is sent before the first edit.
   * @param {string} author
   * @param {Draft} draft
   * @param {Revision | null} [seen] The revision of a draft that the server has.
   */
  constructor(author, draft, seen = null) {
    const changed = new Map(draft.base ? [] : draft.files.map(({ path }) => [path, 0]));
    /** @type {Unsent} */
    const state = { author, draft, writer: newId(), number: 0, seen, changed };
    this.#state = state;
  }

  /**
   * Takes over the edits that a page left in the outbox.
   * @param {Unsent} unsent
   * @returns {Autosave}
   */
  static resume(unsent) {
    const resumed = new Autosave(unsent.author, unsent.draft);
    resumed.#state = unsent;
    resumed.#isResumed = true;
    return resumed;
  }

  get draft() {
    return this.#state.draft;
  }

  /** Whether the server has some revision of the draft. */
  get isKept() {
    return this.#state.seen !== null;
  }

  get hasUnsent() {
    return this.#state.number > this.#sentNumber;
  }

  /** @param {string} shown */
  show(shown) {
    this.#state.draft = { ...this.draft, shown };
    this.onChange();
  }

  /** @param {Partial<Draft>} changes A new `base` is where the files that are not text now are. */
  edit(changes) {
    const state = this.#state;
    if (this.#isResumed) this.#becomeNewWriter();
    state.number += 1;
    const before = new Map(state.draft.files.map(({ path, text }) => [path, text]));
    for (const { path, text } of changes.files ?? []) {
      if (changes.base || text !== before.get(path)) state.changed.set(path, state.number);
    }
    state.draft = { ...state.draft, ...changes };
    this.#store();
    this.#sendLater(SEND_AFTER_MS);
    this.onChange();
  }

  /**
   * Waits until the server has the draft as it stands, even if it has not been edited.
   * @returns {Promise<string>} The draft's id.
   */
  async keep() {
    if (!this.isKept && !this.hasUnsent) this.edit({});
    await this.flush();
    if (this.failure) throw new Error(this.failure.message);
    return this.draft.id;
  }

  /** Sends any edits now. A failure is left in `failure`. */
  async flush() {
    while (this.#sending) await this.#sending;
    if (!this.hasUnsent) return;
    this.#sending = this.#sendAll();
    await this.#sending;
  }

  /** Sends any edits without waiting for an earlier request, since the page may be closing. */
  sendBeforeClosing() {
    if (this.hasUnsent) this.#send(true).then(this.onChange, () => {});
  }

  /**
   * Takes the server's draft, if it has another revision and nothing here is unsent.
   * @param {Revision} latest
   */
  async follow(latest) {
    const { number, seen, draft } = this.#state;
    if (this.hasUnsent || isSameRevision(latest, seen)) return;
    const kept = await this.#readKept(draft.id);
    if (!kept || this.#state.number !== number) return;
    this.#state.draft = { ...draftFromKept(kept), shown: this.draft.shown };
    this.#state.seen = kept.revision;
    this.onChange();
  }

  /** Gives up the edits that have not been sent, because the draft is being deleted. */
  async discard() {
    while (this.#sending) await this.#sending;
    this.#sentNumber = this.#state.number;
    await removeFromOutbox(this.#state.writer, this.#state.number);
  }

  async #store() {
    const isInOutbox = await putInOutbox(this.#state);
    if (isInOutbox === this.isInOutbox) return;
    this.isInOutbox = isInOutbox;
    this.onChange();
  }

  #becomeNewWriter() {
    const { writer, number } = this.#state;
    this.#state.writer = newId();
    this.#isResumed = false;
    removeFromOutbox(writer, number);
  }

  /** @param {number} delayMs */
  #sendLater(delayMs) {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.flush();
    }, delayMs);
  }

  async #sendAll() {
    try {
      await this.#send().catch(async (error) => {
        if (!(await this.#recover(error))) throw error;
        await this.#send();
      });
      // A new list has the files checked again, as they could not be while the server was away.
      if (this.failure) this.#state.draft = { ...this.draft, files: [...this.draft.files] };
      this.failure = undefined;
    } catch (error) {
      const isPassing = !(error instanceof ApiError) || error.status === 0 || error.status >= 500;
      this.failure = { message: errorMessage(error), isPassing };
      if (isPassing) this.#sendLater(RETRY_MS);
    }
    this.#sending = undefined;
    this.onChange();
  }

  async #send(isClosing = false) {
    const { draft, writer, number, seen, changed } = this.#state;
    const { id, game, name, pack, version, unsaved, base } = draft;
    const files = draft.files.map(({ path, text }) => [path, changed.has(path) ? text : null]);
    const update = {
      ...{ after: seen, revision: { writer, number }, kind: game, name, pack, version, unsaved },
      ...{ files: Object.fromEntries(files), from: base === id ? null : base },
    };
    // Encoding mends half of a surrogate pair, which the server would refuse as an escape in JSON.
    const mend = (/** @type {string} */ text) =>
      new TextDecoder("utf-8", { ignoreBOM: true }).decode(new TextEncoder().encode(text));
    const body = new Blob([
      JSON.stringify(update, (_, it) => (typeof it === "string" ? mend(it) : it)),
    ]);
    const keepalive = isClosing && body.size < MAX_CLOSING_BYTES;
    await api("PUT api/drafts/{id}", { params: { id }, body, keepalive, headers: this.#headers });
    if (number <= this.#sentNumber || id !== this.draft.id) return;
    this.#sentNumber = number;
    this.#state.seen = update.revision;
    if (this.draft.base === base) this.#state.draft = { ...this.draft, base: id };
    for (const [path, edit] of changed) if (edit <= number) changed.delete(path);
    removeFromOutbox(writer, number);
  }

  /**
   * Deals with a refusal that comes of a change elsewhere: the draft has been edited or deleted, or
   * its source has gone.
   * @param {unknown} error
   * @returns {Promise<boolean>} Whether to send again.
   */
  async #recover(error) {
    const isStale = error instanceof ApiError && [404, 409].includes(error.status);
    if (!isStale && !errorMessage(error).endsWith("is no file")) return false;
    const theirs = await this.#readKept(this.draft.id);
    const source = theirs && (await this.#findPictures(theirs));
    const state = this.#state;
    const { name, files } = state.draft;
    const lost = files.filter(({ path, text }) => text === null && !hasFile(source, path));
    const left = files.filter((file) => !lost.includes(file));
    if (lost.length > 0)
      toast(`The server no longer has ${lost.map(({ path }) => path).join(", ")}.`);
    state.draft = { ...state.draft, files: left, base: source?.id ?? null };
    state.changed = new Map(left.map(({ path }) => [path, state.number]));
    if (theirs && this.#mayReplace(theirs)) {
      state.seen = theirs.revision;
    } else {
      const copy = {
        name: `${name.slice(0, MAX_NAME_LENGTH - 7)} (copy)`,
        pack: null,
        version: null,
      };
      state.draft = { ...state.draft, id: newId(), unsaved: true, ...(theirs && copy) };
      state.seen = null;
      this.partedFrom = theirs?.id;
    }
    await this.#store();
    return true;
  }

  /**
   * @param {DraftWithFiles} theirs
   * @returns {boolean} Whether the server's draft holds no text that this one has never had.
   */
  #mayReplace({ revision, files }) {
    const { writer, seen, draft } = this.#state;
    const own = new Map(draft.files.map(({ path, text }) => [path, text]));
    const isKnown = revision.writer === writer || isSameRevision(revision, seen);
    return isKnown || files.every(({ path, text }) => own.get(path) === text);
  }

  /**
   * Finds a copy of the draft with all of its files that are not text. An undo can bring back one
   * that the server has removed, and a restore point then has it.
   * @param {DraftWithFiles} theirs
   * @returns {Promise<DraftWithFiles>}
   */
  async #findPictures(theirs) {
    const hasAll = (/** @type {DraftWithFiles} */ copy) =>
      this.draft.files.every(({ path, text }) => text !== null || hasFile(copy, path));
    if (hasAll(theirs)) return theirs;
    const call = { params: { id: theirs.id }, headers: this.#headers };
    for (const { id } of await api("GET api/drafts/{id}/points", call)) {
      const point = await this.#readKept(id);
      if (point && hasAll(point)) return point;
    }
    return theirs;
  }

  /** @param {string} id */
  #readKept(id) {
    return api("GET api/drafts/{id}", { params: { id }, headers: this.#headers }).catch((error) => {
      if (error.status !== 404) throw error;
      return undefined;
    });
  }
}

/**
 * @param {DraftWithFiles | undefined} draft
 * @param {string} path
 */
function hasFile(draft, path) {
  return Boolean(draft?.files.some((file) => file.path === path));
}

/**
 * @param {Revision} a
 * @param {Revision | null} b
 */
function isSameRevision(a, b) {
  return a.writer === b?.writer && a.number === b.number;
}
