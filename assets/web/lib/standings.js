// Leaderboards, league tables and brackets. They take their size from the surrounding font.

import { boutLink, describeEntrant, entrantNote, roundsOf } from "./contests.js";
import { formatTicks, joinFacts, withAuthor } from "./format.js";
import { html } from "./preact.js";

/** @import { BoutRow, PublicScoreRow, TableRow } from "./answers.js" */
/** @import { Tournament } from "./contests.js" */
/** @import { Children } from "./preact.js" */

const LAST_ROUNDS = ["Final", "Semi-finals", "Quarter-finals"];
/**
 * What a winner shows in place of a score, if the bout was not decided by play.
 * @type {Partial<Record<NonNullable<BoutRow["how"]>, string>>}
 */
const WIN_NOTES = { walkover: "w/o", seeding: "seed" };

/** @param {{rank: number | null, you: boolean, detail: Children, score: Children, children: Children}} props */
function Standing({ rank, you, detail, score, children }) {
  return html`
    <li class=${you ? "you" : ""} data-rank=${String(rank)}>
      <span class="rank">${rank}</span>
      <span class="name">${children}</span>
      <span class="detail">${detail}</span>
      <b>${score}</b>
    </li>`;
}

/** @param {{tournament: Tournament, place: number}} props */
function EntrantName({ tournament, place }) {
  const note = entrantNote(tournament, place);
  return html`
    <bdi title=${describeEntrant(tournament, place)}>${tournament.entrants[place].name}</bdi>
    ${note && html`<small>${note}</small>`}`;
}

/** @param {{rows: PublicScoreRow[]}} props */
export function Ranking({ rows }) {
  const standings = rows.map(({ rank, you, name, status, outcome, ticks, score }) => {
    const time = outcome === "won" && `✓ ${formatTicks(ticks ?? 0)}`;
    const detail = status === "done" ? time : status;
    return html`<${Standing} rank=${rank} you=${you} detail=${detail} score=${score}><bdi>${name}</bdi><//>`;
  });
  return html`<ol class="standings">${standings}</ol>`;
}

/**
 * Shows the whole table of a tournament, or only the given rows.
 * @param {{tournament: Tournament, rows?: TableRow[]}} props
 */
export function LeagueTable({ tournament, rows = tournament.table }) {
  const standings = rows.map(({ entrant, rank, won, drawn, lost, points }) => {
    const { you } = tournament.entrants[entrant];
    return html`
      <${Standing} key=${entrant} rank=${rank} you=${you} detail="${won}W ${drawn}D ${lost}L" score=${points}>
        <${EntrantName} tournament=${tournament} place=${entrant} />
      <//>`;
  });
  return html`<ol class="standings">${standings}</ol>`;
}

/**
 * Shows the whole bracket of a knockout, or only the given rounds, of which each must have half
 * the bouts of the one before. If it is `linked`, a click on a bout opens its match.
 * @param {{tournament: Tournament, rounds?: BoutRow[][], linked?: boolean}} props
 */
export function Bracket({ tournament, rounds = roundsOf(tournament), linked }) {
  const last = tournament.bouts.at(-1)?.round ?? 0;
  const columns = rounds.map((bouts) => {
    const { round } = bouts[0];
    const isBlank = bouts.every(({ entrants }) => entrants.every((place) => place === null));
    const boxes = bouts.map(
      (bout) => html`
        <li key=${bout.number}>
          <${BoutBox} tournament=${tournament} bout=${bout} href=${linked && boutLink(bout)} />
        </li>`,
    );
    return html`
      <section key=${round} class=${isBlank ? "blank" : ""}>
        <h4>${LAST_ROUNDS[last - round] ?? `Round ${round + 1}`}</h4>
        <ol>${boxes}</ol>
      </section>`;
  });
  return html`<div class="bracket">${columns}</div>`;
}

/** @param {{tournament: Tournament, bout: BoutRow, href?: string | null}} props */
function BoutBox({ tournament, bout: { entrants, winner, state, how, scores }, href }) {
  const blank = how === "bye" ? "bye" : "\u00a0";
  const sides = entrants.map((place, side) => {
    const entrant = tournament.entrants[place ?? -1];
    const won = Boolean(entrant) && place === winner;
    const result = won ? "won" : state === "decided" ? "out" : "";
    return html`
      <div class="side corner ${result} ${entrant?.you ? "you" : ""}">
        <span class="name">
          ${entrant ? html`<${EntrantName} tournament=${tournament} place=${place} />` : blank}
        </span>
        <b>${(won && how && WIN_NOTES[how]) || scores?.[side]}</b>
      </div>`;
  });
  const className = `bout ${state} ${how ?? ""}`;
  return href
    ? html`<a class=${className} href=${href} target="_blank" rel="opener">${sides}</a>`
    : html`<div class=${className}>${sides}</div>`;
}

/**
 * @param {import("./answers.js").Leaderboard} board
 * @returns {string} A key that tells the board from all others.
 */
export function boardKey({ game, pack, author, options, lineup, fighter_authors }) {
  return JSON.stringify([game, pack, author, options, lineup, fighter_authors]);
}

/**
 * @param {import("./answers.js").Leaderboard} board
 * @returns {string} All that tells a board from the other boards of its game.
 */
export function describeBoard(board) {
  const options = Object.entries(board.options).map(([name, value]) =>
    name === "speed" ? `${value} % speed` : value,
  );
  return joinFacts(withAuthor(board.pack, board.author), ...options, describeLineup(board));
}

/**
 * @param {import("./answers.js").Leaderboard} board
 * @returns {string} The board's seats and bots, with the authors of any fighters.
 */
export function describeLineup({ lineup, fighter_authors }) {
  return withAuthor(lineup, fighter_authors.join(", "));
}
