// Leaderboards, and the latest results with their replays.

import { api } from "../lib/api.js";
import { el, refill } from "../lib/dom.js";
import { duration } from "../lib/listings.js";
import { when } from "../lib/uploads.js";
import { badge, ownLink, plural, searchBox, table } from "./parts.js";

/**
 * @typedef {object} Result
 * @property {string} player
 * @property {string} student_id
 * @property {string} kind
 * @property {string} game
 * @property {string} pack
 * @property {number} score
 * @property {string} outcome
 * @property {number} ticks
 * @property {number} finished_at
 * @property {string | null} replay
 */

/**
 * @typedef {object} Board
 * @property {string} game
 * @property {string} pack
 * @property {Record<string, string>} options
 * @property {string} lineup
 * @property {number} players
 * @property {{rank: number, name: string, score: number, replay: string}[]} rows
 */

const MOST_BOARDS = 12;
const search = searchBox("Find a player, id or game", draw);
const cards = el("div", { className: "cards" });
const list = el("div");
const hint = el(
  "span",
  { className: "muted" },
  "The latest 200 results. Export results has them all.",
);
/** @type {Result[]} */
let latest = [];

/** @type {import("./shapes.js").Tab} */
export const resultsTab = {
  id: "results",
  title: "Results",
  panel: el("div", {}, cards, el("p", { className: "row filters" }, search.input, hint), list),
  async update() {
    /** @type {Board[]} */
    const boards = await api("api/leaderboard?limit=5");
    refill(cards, boards.slice(0, MOST_BOARDS).map(board));
    latest = await api("api/admin/results");
    draw();
  },
};

function draw() {
  const found = latest.filter((it) => search.finds(it.player, it.student_id, it.game, it.pack));
  const headings = ["Ended", "Player", "Id", "Game", "Score", "Outcome", "Length", ""];
  refill(
    list,
    table(
      headings,
      found.map(row),
      latest.length > 0 ? "No result matches." : "No match has ended yet.",
    ),
  );
}

/** @param {Board} board */
function board({ game, pack, options, lineup, players, rows }) {
  const terms = [
    ...Object.entries(options).map(([name, value]) => `${name} ${value}`),
    lineup,
    plural(players, "player"),
  ];
  const places = rows.map(({ rank, name, score, replay }) =>
    el(
      "li",
      {},
      el("span", { className: "muted" }, rank),
      ownLink(name, `replay/${replay}`, ""),
      el("b", {}, score),
    ),
  );
  return el(
    "article",
    { className: "card board" },
    el("strong", {}, `${game} · ${pack}`),
    el("p", { className: "muted" }, terms.filter(Boolean).join(", ")),
    el("ol", {}, places),
  );
}

/** @param {Result} result */
function row({ finished_at, player, kind, student_id, game, pack, score, outcome, ticks, replay }) {
  return [
    when(finished_at),
    player,
    kind === "student" ? student_id : badge(kind),
    [`${game} `, el("span", { className: "muted" }, pack)],
    el("b", {}, score),
    badge(outcome, outcome === "won" ? "good" : ""),
    duration(ticks),
    replay && ownLink("Replay", `replay/${replay}`),
  ];
}
