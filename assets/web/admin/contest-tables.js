// A contest's players, or its entrants and bouts, with what the instructor can do for each.

import { pairing } from "../lib/contests.js";
import { button, confirmed } from "../lib/dialogs.js";
import { el } from "../lib/dom.js";
import { duration } from "../lib/listings.js";
import { boutLink, bracket, roundsOf } from "../lib/standings.js";
import { badge, change, ownLink, table } from "./parts.js";

/** @import { Bout, Row, Scores, Tally, Tournament } from "../lib/contests.js" */
/** @import { Child } from "../lib/dom.js" */

const TONES = { absent: "", ready: "warn", playing: "good", done: "" };

/**
 * @param {Scores} contest
 * @param {(...texts: string[]) => boolean} finds
 * @returns {Child[]}
 */
export function scoresOf({ id, kind, state, rows, counts }, finds) {
  /** @param {Row} row */
  const rerun = async ({ player_id, name }) => {
    const consequence = "They enter again from the lobby, and the new match replaces their result.";
    if (kind === "heat" && !(await confirmed(`A rerun for ${name}?`, consequence, "Rerun"))) return;
    await change("POST", `contests/${id}/players/${player_id}/rerun`);
  };
  const label = kind === "heat" ? "Rerun" : "Extra attempt";
  /** @param {Row} row */
  const cells = (row) => [
    row.rank,
    row.name,
    row.student_id,
    [badge(row.status, TONES[row.status]), row.used_json && badge("JSON", "warn")],
    el("b", {}, row.score),
    row.outcome && `${row.outcome}, ${duration(row.ticks ?? 0)}`,
    `${row.attempts} used, ${row.attempts_left} left`,
    [
      row.room && ownLink("Watch", `watch/${row.room}`),
      row.replay && ownLink("Replay", `replay/${row.replay}`),
      state !== "waiting" && button(label, () => rerun(row), "small", id + row.player_id),
    ],
  ];
  const tally = Object.entries(counts).filter(([, count]) => count > 0);
  return [
    el(
      "p",
      { className: "muted" },
      tally.map(([status, count]) => `${count} ${status}`).join(" · "),
    ),
    table(
      ["", "Player", "Id", "", "Score", "Outcome", "Attempts", ""],
      rows.filter((row) => finds(row.name, row.student_id)).map(cells),
      rows.length > 0
        ? "No one matches."
        : "No one has entered yet. Students find it in the lobby.",
    ),
  ];
}

/**
 * @param {Tournament} contest
 * @returns {Child[]}
 */
export function tournamentOf(contest) {
  const { format, bouts } = contest;
  const live = bouts.filter((bout) => bout.room).map((bout) => liveBout(contest, bout));
  const headings = ["", "Entrant", "Won", "Drawn", "Lost", "Scores", "Points", ""];
  return [
    live.length > 0 && table(["Now", "", ""], live, ""),
    format === "knockout" && bracket(contest, roundsOf(contest), boutLink),
    table(
      headings,
      contest.table.map((tally) => standing(contest, tally)),
      "",
    ),
    format !== "knockout" && el("h3", {}, "Who beat whom"),
    format !== "knockout" && crossTable(contest),
  ];
}

/**
 * @param {Tournament} contest
 * @param {Bout} bout
 * @returns {(Child | Child[])[]}
 */
function liveBout(contest, bout) {
  const awards = bout.entrants.map((winner) => {
    const { name } = contest.entrants[winner ?? 0];
    const award = async () => {
      if (await confirmed(`Award the match to ${name}?`, "It ends as a walkover.", "Award"))
        await change("POST", `contests/${contest.id}/bouts/${bout.number}/award`, { winner });
    };
    return button(`Award to ${name}`, award, "small", `${contest.id} ${bout.number} ${winner}`);
  });
  return [
    pairing(contest, bout),
    bout.scores ? badge(bout.scores.join(" : "), "good") : badge("waiting for players", "warn"),
    [ownLink("Watch", `watch/${bout.room}`), ...awards],
  ];
}

/**
 * @param {Tournament} contest
 * @param {Tally} tally
 * @returns {(Child | Child[])[]}
 */
function standing({ id, entrants, state }, { entrant, rank, won, drawn, lost, points, ...scores }) {
  const { name, author, withdrawn } = entrants[entrant];
  const withdraw = async () => {
    if (await confirmed(`Withdraw ${name}?`, "They lose every match that is left.", "Withdraw"))
      await change("POST", `contests/${id}/entrants/${entrant}/withdraw`);
  };
  return [
    rank,
    [name, author && el("span", { className: "muted" }, ` by ${author}`)],
    won,
    drawn,
    lost,
    `${scores.scored} : ${scores.conceded}`,
    el("b", {}, points),
    withdrawn
      ? badge("withdrawn")
      : state !== "ended" && button("Withdraw", withdraw, "small", `${id} ${entrant}`),
  ];
}

/**
 * Each row's results against each column, as links to their replays.
 * @param {Tournament} contest
 * @returns {HTMLElement}
 */
function crossTable({ entrants, bouts }) {
  const cells = entrants.map(() => /** @type {Child[]} */ (entrants.map(() => "")));
  for (const bout of bouts.filter(({ state }) => state === "decided")) {
    for (const side of [0, 1]) {
      const [own, other] = [bout.entrants[side] ?? 0, bout.entrants[1 - side] ?? 0];
      const [letter, tone] =
        bout.winner === own ? ["W", "good"] : bout.how === "draw" ? ["D", "warn"] : ["L", "bad"];
      cells[own][other] = bout.replay ? ownLink(letter, `replay/${bout.replay}`, tone) : letter;
    }
  }
  const rows = entrants.map(({ name }, place) => [`${place + 1} ${name}`, ...cells[place]]);
  const grid = table(["", ...entrants.map((_, place) => String(place + 1))], rows, "");
  grid.classList.add("cross");
  return grid;
}
