// What the server says of contests (docs/contests.md), and the words for it.

import { duration } from "./listings.js";

/**
 * The viewer's own part. A tournament's has `bout`, `opponent`, `rank` and `fighter`.
 * @typedef {object} Own
 * @property {boolean} may_enter
 * @property {string | null} room
 * @property {string} [status]
 * @property {string | null} [refusal]
 * @property {number | null} [score]
 * @property {number} [attempts_left]
 * @property {string | null} [replay]
 * @property {number | null} [bout]
 * @property {string | null} [opponent]
 * @property {number} [rank]
 * @property {string | null} [fighter]
 */

/**
 * @typedef {object} Summary
 * @property {string} id
 * @property {"assignment" | "heat" | "tournament"} kind
 * @property {"waiting" | "running" | "ended"} state
 * @property {string} title
 * @property {string} game
 * @property {string} pack
 * @property {Record<string, string>} options
 * @property {string[]} opponents
 * @property {string | null} seed
 * @property {number | null} time_limit
 * @property {boolean} on_wall
 * @property {Own | null} you
 * @property {number} [attempts]
 * @property {number | null} [deadline]
 * @property {boolean} [released]
 * @property {number} [seconds_left]
 * @property {"knockout" | "round-robin"} [format]
 * @property {number} [bout_count]
 * @property {number} [decided]
 */

/**
 * Only the instructor is told `player_id` and what follows it.
 * @typedef {object} Row
 * @property {string} name
 * @property {number | null} rank
 * @property {"absent" | "ready" | "playing" | "done"} status
 * @property {number | null} score
 * @property {string | null} outcome
 * @property {number | null} ticks
 * @property {string | null} room
 * @property {string | null} replay
 * @property {boolean} [you]
 * @property {string} player_id
 * @property {string} student_id
 * @property {number} attempts
 * @property {number} attempts_left
 * @property {boolean} used_json
 */

/**
 * @typedef {object} Bout
 * @property {number} number
 * @property {number} round
 * @property {(number | null)[]} entrants
 * @property {"pending" | "called" | "playing" | "decided"} state
 * @property {number | null} winner
 * @property {string | null} how
 * @property {number[] | null} scores
 * @property {string | null} room
 * @property {string | null} replay
 */

/** @typedef {{kind: string, name: string, author: string | null, you: boolean, withdrawn: boolean}} Entrant */
/** @typedef {Record<"entrant" | "rank" | "won" | "drawn" | "lost" | "points" | "scored" | "conceded", number>} Tally */
/** @typedef {Summary & {kind: "assignment" | "heat", rows: Row[], counts: Record<Row["status"], number>}} Scores */
/** @typedef {Summary & {kind: "tournament", entrants: Entrant[], table: Tally[], bouts: Bout[]}} Tournament */
/** @typedef {Scores | Tournament} Contest */

const TICKS_PER_SECOND = 60;

/**
 * @param {number} seconds
 * @returns {string} As `m:ss`.
 */
export function clock(seconds) {
  return duration(seconds * TICKS_PER_SECOND);
}

/**
 * @param {Summary} contest
 * @returns {string} What it is and how far it has got, in a few words.
 */
export function progress({ kind, state, format, deadline, seconds_left = 0, decided, bout_count }) {
  if (kind === "assignment") {
    if (state === "ended") return "Assignment · closed";
    const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
    const due = deadline && `due ${new Date(deadline * 1000).toLocaleString([], style)}`;
    return `Assignment · ${due || "no deadline"}`;
  }
  const noun = kind === "heat" ? "Heat" : format === "knockout" ? "Knockout" : "Round robin";
  const running =
    kind === "heat" ? `${clock(seconds_left)} left` : `${decided} of ${bout_count} decided`;
  return `${noun} · ${{ waiting: "not started", running, ended: "over" }[state]}`;
}

/**
 * @param {Summary} contest
 * @returns {string} The address at which a student enters it.
 */
export function entryLink({ game, id }) {
  return `play?${new URLSearchParams({ game, "option.contest": id })}`;
}

/**
 * @param {Tournament} tournament
 * @param {Bout} bout
 * @returns {string}
 */
export function pairing({ entrants }, bout) {
  return bout.entrants.map((place) => entrants[place ?? -1]?.name ?? "?").join(" v ");
}
