// Which games and packs are on offer, and the instructor's own uploads.

import { api } from "../lib/api.js";
import { button, fileButton, showDialog } from "../lib/dialogs.js";
import { el, refill, toast } from "../lib/dom.js";
import { describe, packNameOf, submit } from "../lib/uploads.js";
import { change, toggle } from "./parts.js";

/**
 * @typedef {object} Offer
 * @property {string} id
 * @property {string} title
 * @property {boolean} offered
 * @property {{name: string, offered: boolean}[]} packs
 * @property {{pack: string, file: string, line: number | null, message: string}[]} problems
 */

const cards = el("div", { className: "cards" });
/** @type {Offer[]} */
let offers = [];

/** @type {import("./shapes.js").Tab} */
export const gamesTab = {
  id: "games",
  title: "Games on offer",
  panel: el(
    "div",
    {},
    el(
      "p",
      { className: "muted" },
      "Students can start only what is ticked. Matches that have begun go on.",
    ),
    cards,
  ),
  async update() {
    offers = await api("api/admin/offers");
    refill(cards, offers.map(card));
  },
};

/** @param {Offer} offer */
function card({ id: game, title, offered, packs, problems }) {
  const only = async () => {
    for (const other of offers)
      await change("PUT", "offers", { game: other.id, offered: other.id === game });
  };
  const boxes = packs.map(({ name, offered }) =>
    toggle(
      name,
      offered,
      (offered) => change("PUT", "offers", { game, pack: name, offered }),
      `${game}/${name}`,
    ),
  );
  return el(
    "article",
    { className: offered ? "card offer" : "card offer withheld" },
    toggle(title, offered, (offered) => change("PUT", "offers", { game, offered })),
    el("div", { className: "packs" }, boxes),
    problems.map((problem) =>
      el("p", { className: "error" }, `${problem.pack}: ${describe({ ...problem, code: "" })}`),
    ),
    el(
      "div",
      { className: "row" },
      button("Only this game", only, "small", game),
      fileButton("Add a pack…", (file) => upload(game, file), "small"),
    ),
  );
}

/**
 * @param {string} game
 * @param {File} file
 */
async function upload(game, file) {
  const route = `api/admin/packs/${game}/${encodeURIComponent(packNameOf(file))}?${new URLSearchParams({ file: file.name })}`;
  const { ok, name, errors, warnings } = await submit(route, { method: "PUT", body: file });
  const findings = [...errors, ...warnings].map((finding) => el("li", {}, describe(finding)));
  if (findings.length === 0) toast(`${name} is on offer`);
  else
    showDialog(
      ok ? `${name} is on offer, with warnings` : `${file.name} was refused`,
      el("ul", {}, findings),
    );
}
