// The contest on the wall: beside the live matches while it has some, and otherwise in their place.

import { api } from "../lib/api.js";
import { clock, pairing, progress } from "../lib/contests.js";
import { byId, el, refill } from "../lib/dom.js";
import { bracket, leaderboard, leagueTable, roundsOf } from "../lib/standings.js";

/** @import { Contest, Scores, Tournament } from "../lib/contests.js" */
/** @import { Child } from "../lib/dom.js" */

/** As many as can be read from the back of a room. */
const ROWS = 15;
const BOUTS = 8;
/** As many as fit beside the live matches. */
const NARROW_ROUNDS = 2;
const PAGE_MS = 8000;

/** @returns {Promise<void>} */
export async function showContest() {
  /** @type {Contest | null | undefined} */
  const contest = await api("api/contests/wall").catch(() => undefined);
  if (contest === undefined) return;
  const layout = !contest ? "none" : hasLivePlay(contest) ? "beside" : "alone";
  if (document.body.dataset.contest !== layout) {
    document.body.dataset.contest = layout;
    // gl.js measures the canvas only when the window changes size.
    dispatchEvent(new Event("resize"));
  }
  if (!contest) return;
  const columns = layout === "alone" ? 2 : 1;
  const isTimed = contest.kind === "heat" && contest.state !== "ended";
  const heading = el(
    "header",
    {},
    el("h1", {}, contest.title),
    isTimed && el("time", {}, clock(contest.seconds_left ?? 0)),
  );
  const [caption, body] =
    contest.kind === "tournament" ? tournament(contest, columns) : scores(contest, columns);
  refill(byId("contest"), heading, el("p", {}, caption), el("div", { className: "body" }, body));
}

/**
 * @param {Contest} contest
 * @returns {boolean}
 */
function hasLivePlay(contest) {
  if (contest.kind === "tournament") return contest.bouts.some((bout) => bout.state === "playing");
  return contest.kind === "heat" && contest.counts.playing > 0;
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} size
 * @returns {T[][]}
 */
function chunks(items, size) {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/**
 * @param {number} pages
 * @returns {number} The one whose turn it is.
 */
function pageOf(pages) {
  return Math.floor(Date.now() / PAGE_MS) % pages;
}

/**
 * @param {Scores} contest
 * @param {number} columns
 * @returns {[string, Child[]]}
 */
function scores(contest, columns) {
  const { ready, playing, done } = contest.counts;
  const lists = chunks(contest.rows, ROWS).slice(0, columns).map(leaderboard);
  if (contest.kind === "assignment") {
    const tally = el("p", { className: "tally" }, el("b", {}, done + playing), "have played");
    return [progress(contest), contest.released ? lists : [tally]];
  }
  const caption = {
    waiting: `Enter this heat from the lobby · ${ready} ready`,
    running: `${playing} playing · ${done} finished`,
    ended: `Final standings · ${done} played`,
  };
  return [caption[contest.state], lists];
}

/**
 * @param {Tournament} contest
 * @param {number} columns
 * @returns {[string, Child[]]}
 */
function tournament(contest, columns) {
  const called = contest.bouts.filter((bout) => bout.state === "called");
  const calls = chunks(called, columns);
  const call = calls[pageOf(calls.length)]?.map((bout) => pairing(contest, bout)).join(" · ");
  const isComplete = contest.decided === contest.bout_count;
  const best = contest.table.filter(({ rank }) => isComplete && rank === 1);
  const winner = best.length === 1 && `Winner: ${contest.entrants[best[0].entrant].name}`;
  const caption = winner || (call ? `Enter now: ${call}` : progress(contest));
  if (contest.format !== "knockout") {
    const pages = chunks(chunks(contest.table, ROWS), columns);
    return [caption, pages[pageOf(pages.length)].map((table) => leagueTable(contest, table))];
  }
  // A large bracket drops the rounds that are over, and shows its branches in turn.
  const all = roundsOf(contest);
  const isNarrow = columns === 1;
  const matters = all.findIndex(
    (bouts) =>
      bouts.length <= (isNarrow ? NARROW_ROUNDS : BOUTS) ||
      bouts.some((bout) => bout.state !== "decided"),
  );
  const pages = Math.ceil(all[matters].length / BOUTS);
  const rounds = all
    .slice(matters, isNarrow ? matters + NARROW_ROUNDS : undefined)
    .filter((bouts) => bouts.length >= pages);
  const page = pageOf(pages);
  const branch = rounds.map((bouts) => chunks(bouts, bouts.length / pages)[page]);
  const part = pages > 1 ? ` · part ${page + 1} of ${pages}` : "";
  return [caption + part, [bracket(contest, branch)]];
}
