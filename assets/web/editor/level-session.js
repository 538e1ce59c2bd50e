// Keeps the picture in step with the files. The server draws the level and works out each edit, so
// nothing here knows a game.

import { api, errorMessage } from "../lib/api.js";
import { knownPictures, loadScene } from "./drawing.js";

/** @import { Area, LevelView, PackFile, Preview } from "../lib/answers.js" */

/**
 * @typedef {{kind: "paint", tool: string, areas: Area[]}
 *   | {kind: "erase", areas: Area[]}
 *   | {kind: "move", item: string, x: number, y: number}
 *   | {kind: "remove", item: string}
 *   | {kind: "set", item?: string, field: string, value: string}} Edit
 */
/**
 * One press, drag and release. Each of its edits replaces the one before, since all start from the
 * files as they were when it began.
 * @typedef {{start?: PackFile[], latest?: PackFile[]}} Stroke
 */
/** @typedef {{game: string, base: string | null, files: PackFile[], shown: string}} Source */

/** After a failed request, the picture is asked for again this much later. */
const RETRY_MS = 2000;

export class LevelSession {
  /** The path of the level in the picture, or null if there is none. */
  level = /** @type {string | null} */ (null);
  /** The last picture that could be drawn of that level. */
  view = /** @type {LevelView | null} */ (null);
  /** Why the picture is not that of the files as they are. It is empty if it is. */
  problem = "";
  /** Why the last edit was not made. */
  refusal = "";
  /** The id of the selected item. */
  selected = /** @type {string | null} */ (null);
  /** @type {(files: PackFile[], shown: string, stroke: Stroke) => void} */
  onEdited = () => {};
  isClosed = false;

  #edits = /** @type {{stroke: Stroke, edit: (view: LevelView) => Edit}[]} */ ([]);
  #drawn = /** @type {{files: PackFile[], shown: string} | null} */ (null);
  #isBusy = false;

  /**
   * @param {Source} source
   * @param {() => void} onUpdate
   */
  constructor(source, onUpdate) {
    this.source = source;
    this.onUpdate = onUpdate;
  }

  close() {
    this.isClosed = true;
  }

  /** @param {Source} source */
  follow(source) {
    this.source = source;
    this.#work();
  }

  /** @param {string | null} id */
  select(id) {
    this.selected = id;
    this.refusal = "";
    this.onUpdate();
  }

  /**
   * @param {Edit | ((view: LevelView) => Edit)} edit A function is called once earlier edits are made.
   * @param {Stroke} stroke
   */
  edit(edit, stroke = {}) {
    this.#edits = this.#edits.filter((waiting) => waiting.stroke !== stroke);
    this.#edits.push({ stroke, edit: typeof edit === "function" ? edit : () => edit });
    this.#work();
  }

  /**
   * Makes the call that names this level to the server.
   * @param {PackFile[]} files
   * @param {object} [more] More fields for its body.
   */
  call(files = this.source.files, more = {}) {
    const { game, base, shown } = this.source;
    const texts = Object.fromEntries(files.map(({ path, text }) => [path, text]));
    const levels = [shown, this.level ?? shown];
    return { params: { game }, json: { files: texts, base, levels, ...more } };
  }

  /** Sends one request at a time, so that a slow server gets only the latest state. */
  async #work() {
    if (this.#isBusy || !this.source.game) return;
    this.#isBusy = true;
    try {
      while (!this.isClosed) {
        const { files, shown } = this.source;
        const next = this.#edits.shift();
        if (next && this.view) await this.#makeEdit(next.edit(this.view), next.stroke);
        else if (this.#drawn?.files !== files || this.#drawn.shown !== shown) {
          this.#show(await this.#request(files));
          this.#drawn = { files, shown };
        } else break;
        this.onUpdate();
      }
    } catch (error) {
      [this.problem, this.#edits, this.#drawn] = [errorMessage(error), [], null];
      setTimeout(() => this.#work(), RETRY_MS);
      this.onUpdate();
    }
    this.#isBusy = false;
  }

  /**
   * @param {PackFile[]} files
   * @param {Edit} [edit]
   */
  #request(files, edit) {
    const more = { edit, known_pictures: [...knownPictures] };
    return api("POST api/packs/{game}/preview", this.call(files, more));
  }

  /**
   * @param {Edit} edit
   * @param {Stroke} stroke
   */
  async #makeEdit(edit, stroke) {
    stroke.start ??= this.source.files;
    stroke.latest ??= stroke.start;
    const preview = await this.#request(stroke.start, edit);
    // What was typed or undone meanwhile must not be written over.
    if (this.source.files !== stroke.latest || this.isClosed) return;
    this.refusal = preview.refusal ?? "";
    if (!preview.edited) return;
    const texts = new Map(Object.entries(preview.edited.texts));
    const known = new Set(stroke.start.map(({ path }) => path));
    const added = [...texts].filter(([path]) => !known.has(path));
    const files = [
      ...stroke.start.map(({ path, text }) => ({ path, text: texts.get(path) ?? text })),
      ...added.map(([path, text]) => ({ path, text })),
    ];
    // The text in view is the one that changed, or else the level that a setting has added.
    const paths = [this.source.shown, this.level ?? "", ...texts.keys()];
    const changed = paths.find((path) => texts.has(path)) ?? this.source.shown;
    const shown = (edit.kind === "set" && added[0]?.[0]) || changed;
    this.#show(preview);
    this.selected = preview.edited.selected;
    this.#drawn = { files, shown: changed };
    this.source = { ...this.source, files, shown };
    stroke.latest = files;
    this.onEdited(files, shown, stroke);
  }

  /** @param {Preview} preview */
  #show(preview) {
    if (this.isClosed) return;
    if (preview.level !== this.level) this.view = null;
    [this.level, this.selected, this.refusal] = [preview.level, null, ""];
    this.problem = preview.view ? "" : "The picture comes back when the errors are mended.";
    if (!preview.view) return;
    this.view = preview.view;
    loadScene(preview);
  }
}
