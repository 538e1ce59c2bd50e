// A student's assignments, heat and next tournament match.

import { api } from "../lib/api.js";
import { entryLink, progress } from "../lib/contests.js";
import { button, showDialog } from "../lib/dialogs.js";
import { byId, el, refill } from "../lib/dom.js";
import { boutLink, bracket, leaderboard, leagueTable, roundsOf } from "../lib/standings.js";
import { picture } from "./games.js";

/** @import { Contest, Summary } from "../lib/contests.js" */

/**
 * Those that can be entered come first.
 * @param {Summary[]} contests
 */
export function showContests(contests) {
  const urgency = (/** @type {Summary} */ { you, state }) =>
    you?.may_enter ? 0 : state === "ended" ? 2 : 1;
  byId("contests").hidden = contests.length === 0;
  refill(byId("contest-list"), [...contests].sort((a, b) => urgency(a) - urgency(b)).map(row));
}

/**
 * @param {Summary} contest
 * @returns {HTMLElement}
 */
function row(contest) {
  const { id, kind, you, title, game, released } = contest;
  const verb =
    kind === "tournament" ? "Enter" : you?.room ? "Continue" : kind === "heat" ? "Enter" : "Play";
  /** @type {(label: string, href: string, look: string) => HTMLElement} */
  const link = (label, href, look) =>
    el("a", { href, className: `button ${look}`, "data-key": href }, label);
  return el(
    "li",
    { "data-contest": id },
    picture(game),
    el(
      "div",
      { className: "about" },
      el("strong", {}, title),
      el("span", { className: "muted" }, ` ${progress(contest)}`),
      el("div", {}, kind === "tournament" ? ownBout(contest) : ownScore(contest)),
    ),
    you?.replay && link("Replay", `replay/${you.replay}`, "small"),
    you?.fighter && you.room && link("Watch", `watch/${you.room}`, "small"),
    released !== false && button("Standings", () => showStandings(id), "small", id),
    you?.may_enter && link(verb, entryLink(contest), "primary"),
  );
}

/**
 * @param {Summary} contest
 * @returns {string}
 */
function ownScore({ kind, state, you }) {
  const { score, attempts_left: left, refusal, room } = you ?? {};
  const scored = score != null && `${kind === "heat" ? "Your score" : "Your best"}: ${score}`;
  const attempts = `${left} ${left === 1 ? "attempt" : "attempts"} left`;
  const waiting =
    state === "waiting" ? "Enter now, and wait for the countdown" : "You can still play";
  const next = refusal
    ? refusal[0].toUpperCase() + refusal.slice(1)
    : kind === "assignment"
      ? attempts
      : room
        ? "Your seat is waiting"
        : waiting;
  return [scored, next].filter(Boolean).join(" · ");
}

/**
 * @param {Summary} contest
 * @returns {string}
 */
function ownBout({ you, state }) {
  if (!you) return "You are not in this one.";
  const whose = you.fighter ? `${you.fighter}'s` : "Your";
  if (you.may_enter) return `Your match against ${you.opponent} is ready. Enter now!`;
  if (you.bout === null) return `${whose} place${state === "ended" ? "" : " so far"}: ${you.rank}`;
  return `${whose} next match: against ${you.opponent ?? "the winner of an earlier one"}`;
}

/**
 * @param {string} id
 * @returns {Promise<void>}
 */
async function showStandings(id) {
  /** @type {Contest} */
  const contest = await api(`api/contests/${id}`);
  if (contest.kind !== "tournament") {
    showDialog(
      contest.title,
      contest.rows.length > 0 ? leaderboard(contest.rows) : "No one has entered.",
    );
  } else if (contest.format === "knockout") {
    showDialog(contest.title, bracket(contest, roundsOf(contest), boutLink)).classList.add("wide");
  } else {
    showDialog(contest.title, leagueTable(contest, contest.table));
  }
}
