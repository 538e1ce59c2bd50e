// The words and links for a contest (see docs/contests.md).

import { formatSeconds, isolate, namesakes, withAuthor } from "./format.js";

/** @import { BoutRow, ContestDetails, ContestSummary, EntrantRow, PublicScoreRow, ScoreRow } from "./answers.js" */

// The kinds of contest with their standings. Students and the instructor get different rows.
/** @typedef {Extract<ContestDetails, {kind: "tournament", bouts: BoutRow[]}>} Tournament */
/** @typedef {Extract<ContestDetails, {kind: "assignment" | "heat", rows: PublicScoreRow[]}>} ScoredContest */
/** @typedef {Extract<ContestDetails, {kind: "assignment" | "heat", rows: ScoreRow[]}>} AdminScoredContest */

/**
 * The routes of contests serve hand-ins too.
 * @template {{kind: string}} Contest
 * @param {Contest} contest
 * @returns {contest is Extract<Contest, {kind: "hand-in"}>}
 */
export function isHandIn(contest) {
  return contest.kind === "hand-in";
}

/**
 * @template {{kind: string}} Contest
 * @param {Contest} contest
 * @returns {Exclude<Contest, {kind: "hand-in"}>}
 * @throws {Error} If it is a hand-in.
 */
export function asPlayed(contest) {
  if (isHandIn(contest)) throw new Error("That is a hand-in. Find it under Coursework.");
  return /** @type {Exclude<Contest, {kind: "hand-in"}>} */ (contest);
}

/**
 * @param {ContestSummary} contest
 * @returns {string} The kind of contest and how far it has got, in a few words.
 */
export function describeProgress(contest) {
  if (contest.kind === "assignment") {
    const { state, deadline } = contest;
    if (state === "ended") return "Assignment · closed";
    const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
    const due = deadline && `due ${new Date(deadline * 1000).toLocaleString([], style)}`;
    return `Assignment · ${due || "no deadline"}`;
  }
  const [noun, running] =
    contest.kind === "heat"
      ? ["Heat", `${formatSeconds(contest.seconds_left ?? 0)} left`]
      : [
          contest.format === "knockout" ? "Knockout" : "Round robin",
          `${contest.decided} of ${contest.bout_count} decided`,
        ];
  return `${noun} · ${{ waiting: "not started", running, ended: "over" }[contest.state]}`;
}

/**
 * @param {ContestSummary} contest
 * @returns {string} The link at which a student enters the contest.
 */
export function entryLink({ game, id }) {
  return `play?${new URLSearchParams({ game, "option.contest": id })}`;
}

/**
 * @param {BoutRow} bout
 * @returns {string | null} The link at which the bout can be watched, live or as a replay.
 */
export function boutLink({ room, replay }) {
  return room ? `watch/${room}` : replay && `replay/${replay}`;
}

/** @type {WeakMap<EntrantRow[], string[]>} */
const notesOfEntrants = new WeakMap();

/**
 * Says what goes beside an entrant's name: a fighter's author and, if that is not enough to tell it
 * from another entrant, the student's id. Only the instructor is sent ids; others get the seed.
 * @param {Tournament} tournament
 * @param {number} place The entrant's index.
 * @returns {string}
 */
export function entrantNote({ entrants }, place) {
  if (!notesOfEntrants.has(entrants)) {
    const alike = namesakes(entrants, ({ name, author }) => withAuthor(name, author));
    const noteOf = (/** @type {EntrantRow} */ entrant, /** @type {number} */ index) => {
      const tag = alike.has(entrant) && (entrant.student_id || `seed ${index + 1}`);
      return [entrant.author, tag].flatMap((part) => (part ? isolate(part) : [])).join(", ");
    };
    notesOfEntrants.set(entrants, entrants.map(noteOf));
  }
  return notesOfEntrants.get(entrants)?.[place] ?? "";
}

/**
 * @param {Tournament} tournament
 * @param {number} place The entrant's index.
 * @returns {string} A name that no other entrant has.
 */
export function describeEntrant(tournament, place) {
  return withAuthor(tournament.entrants[place].name, entrantNote(tournament, place));
}

/**
 * @param {Tournament} tournament
 * @param {BoutRow} bout
 * @returns {string} The names of the bout's two entrants.
 */
export function describePairing(tournament, { entrants }) {
  const names = entrants.map((place) =>
    place === null ? "?" : describeEntrant(tournament, place),
  );
  return names.join(" v ");
}

/**
 * @param {Tournament} tournament
 * @returns {BoutRow[][]} The bouts of each round.
 */
export function roundsOf({ bouts }) {
  const count = (bouts.at(-1)?.round ?? -1) + 1;
  return Array.from({ length: count }, (_, round) => bouts.filter((bout) => bout.round === round));
}
