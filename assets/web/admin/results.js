// Leaderboards, and the latest results with their replays.

import { api } from "../lib/api.js";
import { el, refill } from "../lib/dom.js";
import { duration } from "../lib/listings.js";
import { when } from "../lib/uploads.js";
import { badge, ownLink, plural, table } from "./parts.js";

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
const panel = el("div");

/** @type {import("./shapes.js").Tab} */
export const resultsTab = {
  id: "results",
  title: "Results",
  panel,
  async update() {
    /** @type {[Board[], Result[]]} */
    const [boards, latest] = await Promise.all([
      api("api/leaderboard?limit=5"),
      api("api/admin/results"),
    ]);
    const headings = ["Ended", "Player", "Id", "Game", "Score", "Outcome", "Length", ""];
    refill(
      panel,
      el("div", { className: "cards" }, boards.slice(0, MOST_BOARDS).map(board)),
      el("p", { className: "muted" }, "The latest results are below. Export results has them all."),
      table(headings, latest.map(row), "No match has ended yet."),
    );
  },
};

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
