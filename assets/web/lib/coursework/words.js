// The words for a hand-in's terms, its versions and its marks (see docs/coursework.md).

import { formatTime, joinFacts, plural } from "../format.js";

/** @import { HandInSummary, HandInWork, Marking, MarkingStatus } from "../answers.js" */

export const SECONDS_PER_DAY = 24 * 60 * 60;

/** @type {Record<Exclude<MarkingStatus, "marked">, [text: string, tone: string]>} */
const UNMARKED = {
  waiting: ["waiting for its checks", ""],
  running: ["being checked", ""],
  "did-not-build": ["does not build", "bad"],
  "did-not-start": ["does not start", "bad"],
  "cannot-be-tested": ["cannot be tested", "warn"],
  failed: ["could not be checked", "warn"],
};

/**
 * @param {number} seconds Seconds since 1970.
 * @param {"minute" | "second"} [precision]
 * @returns {string} The local date and time. It names the zone, since a student may be abroad.
 */
export function formatMoment(seconds, precision = "minute") {
  const date = new Date(seconds * 1000);
  return date.toLocaleString([], {
    weekday: "short",
    day: "numeric",
    month: "short",
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    hour: "numeric",
    minute: "2-digit",
    second: precision === "second" ? "2-digit" : undefined,
    timeZoneName: "short",
  });
}

/**
 * @param {number} seconds
 * @returns {string} A length of time in whole units. It is rounded down, so it promises no more.
 */
export function formatSpan(seconds) {
  if (seconds < 60) return "under a minute";
  if (seconds < 2 * 3600) return plural(Math.floor(seconds / 60), "minute");
  if (seconds < 2 * SECONDS_PER_DAY) return plural(Math.floor(seconds / 3600), "hour");
  return plural(Math.floor(seconds / SECONDS_PER_DAY), "day");
}

/**
 * @param {number} bytes
 * @returns {string}
 */
export function formatBytes(bytes) {
  if (bytes < 1024) return plural(bytes, "byte");
  return bytes < 2 ** 20
    ? `${Math.round(bytes / 1024)} KiB`
    : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

/**
 * @param {number} mark
 * @param {number | null} points
 * @returns {string}
 */
export function outOf(mark, points) {
  return points === null ? String(mark) : `${mark} / ${points}`;
}

/**
 * @param {HandInSummary} handIn
 * @returns {(string | false)[]} The terms other than the deadline, for `joinFacts`.
 */
export function describeTerms({ points, late, team_size, deadline }) {
  const lateWork =
    typeof late === "object"
      ? `late work loses ${late["percent-per-day"]}% a day`
      : { accept: "late work is taken, and shown as late", refuse: "no late work" }[late];
  return [
    points !== null && plural(points, "point"),
    team_size > 1 && `teams of up to ${team_size}`,
    deadline !== null && lateWork,
  ];
}

/**
 * @param {HandInSummary} handIn
 * @returns {string} How far the hand-in has got, in a few words.
 */
export function describeState({ closed, state, deadline, released }) {
  const due = deadline && `${state === "ended" ? "Was due" : "Due"} ${formatTime(deadline)}`;
  return joinFacts(closed ? "Closed" : due || "No deadline", released && "released");
}

/**
 * @param {Marking} marking
 * @returns {[text: string, tone: string]}
 */
export function describeMarking({ status, score, max_score }) {
  if (status !== "marked") return UNMARKED[status];
  return [`checks ${score} / ${max_score}`, score === max_score ? "good" : "warn"];
}

/**
 * @param {HandInWork} handIn
 * @param {number} now
 * @returns {string} What would become of a version that came now, if it would be late.
 */
export function describeLateness({ late, points, work: { deadline, versions } }, now) {
  if (deadline === null || now <= deadline || late === "refuse") return "";
  const passed = "The deadline has passed.";
  if (late === "accept") {
    return versions.some((version) => !version.late)
      ? `${passed} A new version is kept, but the last one that came in time still counts.`
      : `${passed} A new version counts, and is shown as late.`;
  }
  const days = Math.ceil((now - deadline) / SECONDS_PER_DAY);
  const percent = Math.min(100, days * late["percent-per-day"]);
  const counts = versions.length > 0 ? "counts in place of the earlier ones" : "counts";
  return `${passed} A new version ${counts}, and loses ${percent}% of the ${points ? `${points} ` : ""}points.`;
}
