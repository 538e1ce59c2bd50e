// The students' editor: their packs, and the ways to start one.

import { api } from "../lib/api.js";
import { attempt, button, fileButton, form, showDialog } from "../lib/dialogs.js";
import { byId, el, field, fill, toast } from "../lib/dom.js";
import { adminToken, guestName, personalCode } from "../lib/secrets.js";
import { describe, packNameOf, submit } from "../lib/uploads.js";
import { apiWithLabCode, askPersonalCode, ensurePlayer, showTopBar } from "../lib/who.js";
import { newDraft, recallDraft } from "./draft.js";
import { Workbench } from "./workbench.js";

/** @typedef {import("../lib/uploads.js").Pack} Pack */

/** The most that the server takes in one level file. */
const MAX_FILE_BYTES = 1 << 20;

const page = byId("page");
const games = el("select");
const shelf = el("nav", { className: "shelf", "aria-label": "Your packs" });
const bench = new Workbench(listPacks);
/** @type {Pack[]} */
let packs = [];

async function listPacks() {
  packs = await api("api/packs");
  const entries = packs.map((pack) => {
    const open = () => attempt(async () => (await bench.mayLeave()) && bench.openStored(pack.id));
    const facts = [
      pack.fighter ? "fighter" : pack.game,
      `v${pack.versions.at(-1)?.number}`,
      pack.approved && "shared",
    ];
    const properties = { onclick: open, "aria-current": String(pack.id === bench.draft.pack) };
    return el(
      "button",
      properties,
      el("b", {}, pack.name),
      el("span", { className: "muted" }, facts.filter(Boolean).join(" · ")),
    );
  });
  fill(shelf, entries, entries.length === 0 && el("p", { className: "muted" }, "None saved yet."));
  return packs;
}

/** @returns {{game: string, fighter: boolean}} */
function chosen() {
  const [game, kind] = games.value.split("/");
  return { game, fighter: Boolean(kind) };
}

async function startFromTemplate() {
  if (!(await bench.mayLeave())) return;
  const { game, fighter } = chosen();
  const files = await api(`api/templates/${game}?fighter=${fighter}`);
  const stem = `my-${fighter ? "fighter" : game}`;
  let name = stem;
  for (let number = 2; packs.some((pack) => pack.name === name); number += 1)
    name = `${stem}-${number}`;
  await bench.open(newDraft(game, name, files));
}

/** @param {File} file */
async function upload(file) {
  if (!(await bench.mayLeave())) return;
  const { game } = chosen();
  const name = packNameOf(file);
  const verdict = await submit(
    `api/packs/${game}?${new URLSearchParams({ name, file: file.name })}`,
    { body: file },
  );
  if (verdict.id) {
    await bench.openStored(verdict.id, undefined, verdict);
    toast(`Saved as version ${verdict.version}`);
    return;
  }
  const text = file.size <= MAX_FILE_BYTES ? await textOf(file) : "\0";
  if (text.includes("\0")) {
    const errors = verdict.errors.map((error) => el("li", {}, describe(error)));
    showDialog(`${file.name} was refused as a pack for ${game}`, [
      el("ul", {}, errors),
      el("p", {}, "Nothing was changed."),
    ]);
  } else {
    // One faulty file is opened, to be fixed on the spot.
    await bench.open(
      { ...newDraft(game, name, [{ path: file.name, text }]), unsaved: true },
      verdict,
    );
  }
}

/**
 * Reads a file in whichever encoding the server would.
 * @param {File} file
 * @returns {Promise<string>}
 */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/**
 * Finds out whose packs these are, asking if need be.
 * @param {{guests: boolean, roster: boolean}} lab
 * @returns {Promise<void>}
 */
async function identify({ guests, roster }) {
  if (adminToken.get() || personalCode.get()) return;
  if (!guests || !guestName.get()) {
    await new Promise((resolve) => {
      const name = el("input", { required: true, maxLength: 32 });
      const asGuest = el(
        "div",
        { className: "row" },
        field("Your name", name),
        el("button", {}, "Go on as a guest"),
      );
      const card = form(
        () => resolve(guestName.set(name.value.trim())),
        el("h1", {}, "Make a pack"),
        el(
          "p",
          {},
          "Packs are kept under your name. A guest's can be opened only in this browser, until they sign out.",
        ),
        roster &&
          el("p", {}, button("Sign in with your personal code", askPersonalCode, "primary")),
        guests && asGuest,
      );
      card.className = "card gate";
      fill(page, card);
    });
  }
  await ensurePlayer();
}

async function start() {
  await identify(await apiWithLabCode("api/lab"));
  /** @type {import("../lib/listings.js").Game[]} */
  const listed = await api("api/games");
  const options = listed.flatMap(({ id, title, fighters }) => [
    el("option", { value: id }, title),
    fighters && el("option", { value: `${id}/fighter` }, `${title}: a fighter`),
  ]);
  fill(games, options);
  const draft = recallDraft();
  const asked = new URLSearchParams(location.search).get("game");
  games.value = listed.find(({ id }) => id === (asked ?? draft?.game))?.id ?? games.value;
  const privacy = adminToken.get()
    ? "You are the instructor: what you save is on offer to all at once."
    : "Only you and your instructor see a pack, until it is approved for all.";
  const aside = el(
    "aside",
    {},
    el("h3", {}, "Start one"),
    field("Game", games),
    button("New from template", startFromTemplate),
    fileButton("Upload a zip or file…", upload),
    el("h3", {}, "Your packs"),
    shelf,
    el("p", { className: "muted" }, privacy),
  );
  await listPacks();
  if (draft && (draft.unsaved || draft.game === chosen().game)) await bench.open(draft);
  else await startFromTemplate();
  fill(page, el("div", { className: "editor" }, aside, bench.element));
}

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
  event.preventDefault();
  if (bench.element.isConnected) attempt(() => (event.key === "s" ? bench.save() : bench.play()));
});
// A page that the browser kept whole may belong to someone who has since signed out.
addEventListener("pageshow", (event) => event.persisted && location.reload());
showTopBar(el("a", { href: "./" }, "Lobby"));
attempt(start);
