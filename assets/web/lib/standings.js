// Leaderboards, tables and brackets. They take their size from the font of what holds them.

import { el } from "./dom.js";
import { duration } from "./listings.js";

/** @import { Bout, Row, Tally, Tournament } from "./contests.js" */
/** @import { Child } from "./dom.js" */

const LAST_ROUNDS = ["Final", "Semi-finals", "Quarter-finals"];
/** @type {Record<string, string>} */
const MARKS = { walkover: "w/o", seeding: "seed" };

/**
 * @param {number | null} rank
 * @param {boolean | undefined} you
 * @param {Child | Child[]} name
 * @param {Child} detail
 * @param {Child} figure
 * @returns {HTMLElement}
 */
function line(rank, you, name, detail, figure) {
  return el(
    "li",
    { className: you ? "you" : "", "data-rank": String(rank) },
    el("span", { className: "rank" }, rank),
    el("span", { className: "name" }, name),
    el("span", { className: "detail" }, detail),
    el("b", {}, figure),
  );
}

/**
 * @param {Row[]} rows
 * @returns {HTMLElement}
 */
export function leaderboard(rows) {
  const lines = rows.map(({ rank, you, name, status, outcome, ticks, score }) => {
    const time = outcome === "won" && `✓ ${duration(ticks ?? 0)}`;
    return line(rank, you, name, status === "done" ? time : status, score);
  });
  return el("ol", { className: "standings" }, lines);
}

/**
 * @param {Tournament} tournament
 * @param {Tally[]} table
 * @returns {HTMLElement}
 */
export function leagueTable({ entrants }, table) {
  const lines = table.map(({ entrant, rank, won, drawn, lost, points }) => {
    const { name, author, you } = entrants[entrant];
    const label = [name, author && el("small", {}, ` ${author}`)];
    return line(rank, you, label, `${won}W ${drawn}D ${lost}L`, points);
  });
  return el("ol", { className: "standings" }, lines);
}

/**
 * @param {Tournament} tournament
 * @returns {Bout[][]}
 */
export function roundsOf({ bouts }) {
  const count = (bouts.at(-1)?.round ?? -1) + 1;
  return Array.from({ length: count }, (_, round) => bouts.filter((it) => it.round === round));
}

/**
 * @param {Tournament} tournament
 * @param {Bout[][]} rounds All of them, or a part in which each is half the one before.
 * @param {(bout: Bout) => string | null} [linkOf] Where a click on a bout leads.
 * @returns {HTMLElement}
 */
export function bracket(tournament, rounds, linkOf) {
  const last = tournament.bouts.at(-1)?.round ?? 0;
  const columns = rounds.map((bouts) => {
    const cells = bouts.map((bout) => {
      const href = linkOf?.(bout);
      const className = `bout ${bout.state} ${bout.how ?? ""}`;
      const corners = [0, 1].map((side) => corner(tournament, bout, side));
      const box = href
        ? el("a", { className, href, target: "_blank", rel: "opener", "data-key": href }, corners)
        : el("div", { className }, corners);
      return el("li", {}, box);
    });
    const title = LAST_ROUNDS[last - bouts[0].round] ?? `Round ${bouts[0].round + 1}`;
    const isBlank = bouts.every(({ entrants }) => entrants.every((place) => place === null));
    return el(
      "section",
      { className: isBlank ? "blank" : "" },
      el("h4", {}, title),
      el("ol", {}, cells),
    );
  });
  return el("div", { className: "bracket" }, columns);
}

/**
 * @param {Tournament} tournament
 * @param {Bout} bout
 * @param {number} side
 * @returns {HTMLElement}
 */
function corner({ entrants }, { entrants: places, winner, state, how, scores }, side) {
  const entrant = entrants[places[side] ?? -1];
  const won = Boolean(entrant) && places[side] === winner;
  const look = won ? "won" : state === "decided" ? "out" : "";
  return el(
    "div",
    { className: `corner ${look} ${entrant?.you ? "you" : ""}` },
    el("span", { className: "name" }, entrant?.name ?? (how === "bye" ? "bye" : "\u00a0")),
    el("b", {}, (won && MARKS[how ?? ""]) || scores?.[side]),
  );
}

/**
 * @param {Bout} bout
 * @returns {string | null} Where it can be watched, live or again.
 */
export function boutLink({ room, replay }) {
  return room ? `watch/${room}` : replay && `replay/${replay}`;
}
