// The open pack: its files, what `check` finds in them, and saving and playing it.

import { api, download, explain } from "../lib/api.js";
import { askText, attempt, button, confirmed } from "../lib/dialogs.js";
import { el, field, fill, toast } from "../lib/dom.js";
import { describe, playLink, submit, when } from "../lib/uploads.js";
import { heldSeat } from "../lib/who.js";
import { newDraft, rememberDraft } from "./draft.js";
import { Sheet } from "./sheet.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("../lib/uploads.js").Pack} Pack */
/** @typedef {import("../lib/uploads.js").Verdict} Verdict */

/** The pause in typing after which the files are checked. */
const CHECK_AFTER_MS = 600;

export class Workbench {
  /** @param {() => Promise<Pack[]>} listPacks Fetches and shows the player's packs. */
  constructor(listPacks) {
    this.listPacks = listPacks;
    /** @type {Draft} */
    this.draft = newDraft("", "", []);
    /** @type {Pack | undefined} */
    this.pack = undefined;
    /** @type {import("./sheet.js").Mark[]} */
    this.marks = [];
    this.timer = 0;
    /** Counts checks and edits, so that a late answer is not shown for newer text. */
    this.revision = 0;
    this.sheet = new Sheet((text) => {
      Object.assign(this.shownFile() ?? {}, { text });
      this.edited();
    });
    this.name = el("input", { maxLength: 64, autocomplete: "off" });
    this.name.oninput = () => {
      this.draft.name = this.name.value;
      this.edited();
    };
    this.standing = el("div", { className: "row standing" });
    this.tabs = el("div", { className: "files" });
    this.findings = el("div", { className: "findings", role: "status" });
    const actions = [
      button("Save and play", () => this.play(), "primary"),
      button("Save", () => this.save()),
    ];
    const toolbar = el(
      "div",
      { className: "row" },
      field("Name", this.name),
      actions,
      this.standing,
    );
    this.element = el(
      "section",
      { className: "workbench" },
      toolbar,
      this.tabs,
      this.sheet.element,
      this.findings,
    );
  }

  /**
   * @param {Draft} draft
   * @param {Verdict} [verdict] If it has just been checked.
   */
  async open(draft, verdict) {
    this.draft = draft;
    this.marks = [];
    this.name.value = draft.name;
    this.showFile(draft.shown);
    await this.showStanding();
    if (verdict) this.showVerdict(verdict);
    else await this.check();
  }

  /**
   * @param {string} id
   * @param {number} [number] The version; else the latest.
   * @param {Verdict} [verdict]
   */
  async openStored(id, number, verdict) {
    const { pack, version, files } = await api(
      `api/uploads/${id}${number ? `?version=${number}` : ""}`,
    );
    await this.open({ ...newDraft(pack.game, pack.name, files), pack: id, base: version }, verdict);
  }

  /** @returns {Promise<boolean>} Whether the open files may be replaced by others. */
  async mayLeave() {
    return (
      !this.draft.unsaved ||
      confirmed(
        "Discard your changes?",
        `${this.draft.name} has changes that are not saved.`,
        "Discard",
      )
    );
  }

  shownFile() {
    return this.draft.files.find((file) => file.path === this.draft.shown);
  }

  /** @param {string} path */
  showFile(path) {
    this.draft.shown = path;
    const text = this.shownFile()?.text ?? null;
    const rows = text?.trimEnd().split("\n") ?? [];
    this.sheet.show(text, rows.length > 2 && rows.every((row) => row.length === rows[0].length));
    rememberDraft(this.draft);
    this.showMarks();
  }

  edited() {
    this.draft.unsaved = true;
    this.revision += 1;
    rememberDraft(this.draft);
    this.drawStanding();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.check(), CHECK_AFTER_MS);
  }

  /**
   * @param {boolean} save
   * @returns {Promise<Verdict>}
   */
  send(save) {
    const { game, name, base } = this.draft;
    const files = Object.fromEntries(this.draft.files.map(({ path, text }) => [path, text]));
    clearTimeout(this.timer);
    return submit(`api/packs/${game}/draft?${new URLSearchParams({ name })}`, {
      json: { files, base, save },
    });
  }

  async check() {
    const revision = ++this.revision;
    try {
      const verdict = await this.send(false);
      if (revision === this.revision) this.showVerdict(verdict);
    } catch (error) {
      if (revision === this.revision)
        fill(this.findings, el("p", { className: "error" }, explain(error)));
    }
  }

  /** @returns {Promise<boolean>} Whether it was kept. */
  async save() {
    const [draft, revision] = [this.draft, ++this.revision];
    fill(this.findings, el("p", { className: "muted" }, "Checking…"));
    const verdict = await this.send(true).catch((error) => {
      fill(this.findings, el("p", { className: "error" }, "Not saved."));
      throw error;
    });
    if (draft !== this.draft) return false;
    this.showVerdict(verdict);
    if (!verdict.ok) {
      this.reveal(verdict.errors[0]);
      toast("Not saved: fix the errors first");
      return false;
    }
    Object.assign(draft, { pack: verdict.id, unsaved: revision !== this.revision });
    await this.showStanding();
    draft.base = this.pack?.versions.find(({ number }) => number === verdict.version)?.id ?? null;
    rememberDraft(draft);
    this.drawStanding();
    toast(`Saved as version ${verdict.version}`);
    return true;
  }

  async play() {
    if (!(await this.save()) || !this.pack || !this.draft.base) return;
    heldSeat.set("");
    location.assign(playLink(this.pack, this.draft.base));
  }

  /** @param {Verdict} verdict */
  showVerdict({ ok, errors, warnings, summary }) {
    this.marks = [
      ...errors.map((finding) => ({ ...finding, severity: "error" })),
      ...warnings.map((finding) => ({ ...finding, severity: "warning" })),
    ];
    const facts = Object.entries(summary).filter(([, value]) => typeof value === "number");
    const lines = this.marks.map((mark) =>
      el(
        "button",
        { className: `finding has-${mark.severity}`, onclick: () => this.reveal(mark) },
        el("b", {}, mark.severity),
        describe(mark),
      ),
    );
    const counted = el(
      "span",
      { className: "muted" },
      facts.map(([name, value]) => `${name} ${value}`).join(" · "),
    );
    fill(this.findings, ok && el("p", { className: "sound" }, "No errors. ", counted), lines);
    this.showMarks();
  }

  /** @param {import("../lib/uploads.js").Finding} finding */
  reveal({ file, line, column }) {
    if (!this.draft.files.some(({ path }) => path === file)) return;
    if (file !== this.draft.shown) this.showFile(file);
    this.sheet.goTo(line ?? 1, column ?? 1);
  }

  showMarks() {
    const { files, shown } = this.draft;
    this.sheet.mark(this.marks.filter(({ file }) => file === shown));
    const tabs = files.map(({ path }) => {
      const severity = this.marks.find(({ file }) => file === path)?.severity;
      const properties = {
        className: severity ? `has-${severity}` : "",
        "aria-current": String(path === shown),
      };
      return el("button", { ...properties, onclick: () => this.showFile(path) }, path);
    });
    const tools = [
      button("Add a file…", () => this.addFile(), "small"),
      files.length > 1 && button("Remove this file…", () => this.removeFile(), "small"),
    ];
    fill(this.tabs, tabs, el("span", { className: "row" }, tools));
  }

  async addFile() {
    const path = await askText(
      "Add a file",
      "Its name, with any folder. It starts as a copy of the file in view.",
      this.draft.shown,
    );
    if (!path) return;
    if (this.draft.files.some((file) => file.path.toLowerCase() === path.toLowerCase()))
      throw new Error(`There is already a file named ${path}.`);
    this.draft.files.push({ path, text: this.shownFile()?.text ?? "" });
    this.showFile(path);
    this.edited();
  }

  async removeFile() {
    if (
      !(await confirmed(
        `Remove ${this.draft.shown}?`,
        "Versions that are already saved keep it.",
        "Remove",
      ))
    )
      return;
    this.draft.files = this.draft.files.filter(({ path }) => path !== this.draft.shown);
    this.showFile(this.draft.files[0].path);
    this.edited();
  }

  async showStanding() {
    this.pack = (await this.listPacks()).find(({ id }) => id === this.draft.pack);
    this.drawStanding();
  }

  drawStanding() {
    const { pack, draft } = this;
    const state = el(
      "span",
      { className: "badge", id: "saved" },
      draft.unsaved || !pack ? "not saved" : "saved",
    );
    if (!pack) return fill(this.standing, state);
    const options = pack.versions.map(({ id, number, created_at }) =>
      el(
        "option",
        { value: String(number), selected: id === draft.base },
        `Version ${number}, ${when(created_at)}`,
      ),
    );
    const versions = el(
      "select",
      { className: "small", "aria-label": "Version" },
      options.reverse(),
    );
    versions.onchange = () =>
      attempt(async () =>
        (await this.mayLeave())
          ? this.openStored(pack.id, Number(versions.value))
          : this.drawStanding(),
      );
    const remove = async () => {
      if (!(await confirmed(`Delete ${pack.name}?`, "All its versions go.", "Delete"))) return;
      await api(`api/uploads/${pack.id}`, { method: "DELETE" });
      rememberDraft(null);
      location.assign("editor");
    };
    const zip = () =>
      download(`api/uploads/${pack.id}/zip?version=${versions.value}`, `${pack.name}.zip`);
    fill(
      this.standing,
      state,
      versions,
      button("Download", zip, "small"),
      button("Delete…", remove, "small"),
    );
  }
}
