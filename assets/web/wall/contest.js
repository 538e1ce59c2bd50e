// The contest on the wall. It stands beside its live matches, or in their place while it has none.

import { api } from "../lib/api.js";
import { describeEntrant, describePairing, describeProgress, roundsOf } from "../lib/contests.js";
import { formatSeconds } from "../lib/format.js";
import { usePolling } from "../lib/polling.js";
import { html, useLayoutEffect } from "../lib/preact.js";
import { useCanvasResize } from "../lib/screen.js";
import { Bracket, LeagueTable, Ranking } from "../lib/standings.js";

/** @import { ContestDetails } from "../lib/answers.js" */
/** @import { ScoredContest, Tournament } from "../lib/contests.js" */
/** @import { Children } from "../lib/preact.js" */

/** A heat's clock must show every second. */
const REFRESH_MS = 500;
/** This many rows, or bouts, can be read from the back of a room. */
const MAX_ROWS = 15;
const MAX_BOUTS = 8;
/** This many rounds fit beside the live matches. */
const NARROW_ROUNDS = 2;
const PAGE_MS = 8000;

export function WallContest() {
  const { data: contest } = usePolling(() => api("GET api/contests/wall"), REFRESH_MS);
  const layout = !contest ? "none" : hasLivePlay(contest) ? "beside" : "alone";
  useLayoutEffect(() => {
    document.body.dataset.contest = layout;
  }, [layout]);
  useCanvasResize(layout);
  if (!contest) return null;

  const columns = layout === "alone" ? 2 : 1;
  const isTimed = contest.kind === "heat" && contest.state !== "ended";
  return html`
    <header>
      <h1>${contest.title}</h1>
      ${isTimed && html`<time>${formatSeconds(contest.seconds_left ?? 0)}</time>`}
    </header>
    ${
      contest.kind === "tournament"
        ? html`<${TournamentStandings} tournament=${contest} columns=${columns} />`
        : html`<${Scores} contest=${contest} columns=${columns} />`
    }`;
}

/** @param {{caption: string, children: Children}} props */
function Captioned({ caption, children }) {
  return html`<p>${caption}</p><div class="body">${children}</div>`;
}

/** @param {{contest: ScoredContest, columns: number}} props */
function Scores({ contest, columns }) {
  const { ready, playing, done } = contest.counts;
  const lists = chunks(contest.rows, MAX_ROWS)
    .slice(0, columns)
    .map((rows) => html`<${Ranking} rows=${rows} />`);
  if (contest.kind === "assignment") {
    const tally = html`<p class="tally"><b>${done + playing}</b>have played</p>`;
    return html`<${Captioned} caption=${describeProgress(contest)}>${contest.released ? lists : tally}<//>`;
  }
  const captions = {
    waiting: `Enter this heat from the lobby · ${ready} ready`,
    running: `${playing} playing · ${done} finished`,
    ended: `Final standings · ${done} played`,
  };
  return html`<${Captioned} caption=${captions[contest.state]}>${lists}<//>`;
}

/** @param {{tournament: Tournament, columns: number}} props */
function TournamentStandings({ tournament, columns }) {
  const caption = tournamentCaption(tournament, columns);
  if (tournament.format !== "knockout") {
    const pages = chunks(chunks(tournament.table, MAX_ROWS), columns);
    const tables = pages[currentPage(pages.length)].map(
      (rows) => html`<${LeagueTable} tournament=${tournament} rows=${rows} />`,
    );
    return html`<${Captioned} caption=${caption}>${tables}<//>`;
  }
  // A large bracket drops the rounds that are over, and shows its branches in turn.
  const allRounds = roundsOf(tournament);
  const isNarrow = columns === 1;
  const first = allRounds.findIndex(
    (bouts) =>
      bouts.length <= (isNarrow ? NARROW_ROUNDS : MAX_BOUTS) ||
      bouts.some((bout) => bout.state !== "decided"),
  );
  const pages = Math.ceil(allRounds[first].length / MAX_BOUTS);
  const page = currentPage(pages);
  const branch = allRounds
    .slice(first, isNarrow ? first + NARROW_ROUNDS : undefined)
    .filter((bouts) => bouts.length >= pages)
    .map((bouts) => chunks(bouts, bouts.length / pages)[page]);
  return html`
    <${Captioned} caption=${pages > 1 ? `${caption} · part ${page + 1} of ${pages}` : caption}>
      <${Bracket} tournament=${tournament} rounds=${branch} />
    <//>`;
}

/**
 * @param {Tournament} tournament
 * @param {number} columns
 * @returns {string} The winner, or else who must enter now, or else the progress.
 */
function tournamentCaption(tournament, columns) {
  const { bouts, table, decided, bout_count } = tournament;
  const leaders = table.filter(({ rank }) => rank === 1);
  if (decided === bout_count && leaders.length === 1) {
    return `Winner: ${describeEntrant(tournament, leaders[0].entrant)}`;
  }
  const called = bouts.filter((bout) => bout.state === "called");
  const pages = chunks(called, columns);
  const pairings = pages[currentPage(pages.length)]?.map((bout) =>
    describePairing(tournament, bout),
  );
  return pairings ? `Enter now: ${pairings.join(" · ")}` : describeProgress(tournament);
}

/**
 * @param {ContestDetails} contest
 * @returns {boolean}
 */
function hasLivePlay(contest) {
  if ("bouts" in contest) return contest.bouts.some((bout) => bout.state === "playing");
  return contest.kind === "heat" && contest.counts.playing > 0;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {number} size
 * @returns {Item[][]}
 */
function chunks(items, size) {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/**
 * @param {number} pages
 * @returns {number} The index of the page whose turn it is.
 */
function currentPage(pages) {
  return Math.floor(Date.now() / PAGE_MS) % pages;
}
