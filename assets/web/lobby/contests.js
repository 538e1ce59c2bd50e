// A student's assignments, heat and next tournament match.

import { api } from "../lib/api.js";
import { asPlayed, describeProgress, entryLink } from "../lib/contests.js";
import { Dialog, showDialog } from "../lib/dialogs.js";
import { capitalize, isolate, joinFacts, plural } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { usePolling } from "../lib/polling.js";
import { html } from "../lib/preact.js";
import { Bracket, LeagueTable, Ranking } from "../lib/standings.js";
import { GamePicture } from "./games.js";
import { describeOwnEntrant, OwnBoutsDialog, ownEntrants } from "./own-bouts.js";

/** @import { ContestDetails, ContestSummary } from "../lib/answers.js" */

/** A tournament's details list every bout, so they are loaded less often than its summary. */
const RUNNING_REFRESH_MS = 8000;
const RESTING_REFRESH_MS = 60_000;

const loadDetails = (/** @type {string} */ id) =>
  api("GET api/contests/{id}", { params: { id } }).then(asPlayed);

/**
 * Contests that can be entered come first, and those that are over come last.
 * @param {{contests: ContestSummary[]}} props
 */
export function Contests({ contests }) {
  const order = (/** @type {ContestSummary} */ { you, state }) =>
    you?.may_enter ? 0 : state === "ended" ? 2 : 1;
  const rows = [...contests]
    .sort((a, b) => order(a) - order(b))
    .map((contest) => html`<${ContestRow} key=${contest.id} contest=${contest} />`);
  return html`
    <section id="contests" hidden=${contests.length === 0}>
      <h2>Contests</h2>
      <ul id="contest-list" class="matches">${rows}</ul>
    </section>`;
}

/** @param {{contest: ContestSummary}} props */
function ContestRow({ contest }) {
  const { id, kind, you, title, game } = contest;
  const isTournament = kind === "tournament";
  const verb = isTournament ? "Enter" : you?.room ? "Continue" : kind === "heat" ? "Enter" : "Play";
  const replay = !isTournament && you?.replay;
  const fighterRoom = isTournament && you?.fighter && you.room;
  const hasStandings = kind !== "assignment" || contest.released;
  const showStandings = async () =>
    showDialog(html`<${StandingsDialog} contest=${await loadDetails(id)} />`);
  const showOwnBouts = async () =>
    showDialog(html`<${OwnBoutsDialog} tournament=${await loadDetails(id)} />`);
  return html`
    <li data-contest=${id}>
      <${GamePicture} gameId=${game} />
      <div class="about">
        <strong>${title}</strong>
        <span class="muted"> ${describeProgress(contest)}</span>
        <div>${isTournament ? html`<${OwnPlaces} contest=${contest} />` : describeOwnScore(contest)}</div>
      </div>
      ${replay && html`<a class="button small" href="replay/${replay}">Replay</a>`}
      ${fighterRoom && html`<a class="button small" href="watch/${fighterRoom}">Watch</a>`}
      ${isTournament && you && html`<${Button} class="small" action=${showOwnBouts}>Your matches<//>`}
      ${hasStandings && html`<${Button} class="small" action=${showStandings}>Standings<//>`}
      ${you?.may_enter && html`<a class="button primary" href=${entryLink(contest)}>${verb}</a>`}
    </li>`;
}

/**
 * @param {ContestSummary & {kind: "assignment" | "heat"}} contest
 * @returns {string}
 */
function describeOwnScore({ kind, state, you: { score, attempts_left, refusal, room, late } }) {
  const scored = score !== null && `${kind === "heat" ? "Your score" : "Your best"}: ${score}`;
  if (refusal) return joinFacts(scored, capitalize(refusal));
  if (kind === "assignment") {
    return joinFacts(
      scored,
      `${plural(attempts_left, "attempt")} left`,
      late && "Will be marked late",
    );
  }
  if (room) return joinFacts(scored, "Your seat is waiting");
  const next = state === "waiting" ? "Enter now, and wait for the countdown" : "You can still play";
  return joinFacts(scored, next);
}

/**
 * Shows a line for the student and for each of their fighters.
 * @param {{contest: ContestSummary & {kind: "tournament"}}} props
 */
function OwnPlaces({ contest: { id, you, state } }) {
  const pauseMs = state === "running" ? RUNNING_REFRESH_MS : RESTING_REFRESH_MS;
  const load = async () => you && loadDetails(id);
  const { data } = usePolling(load, pauseMs, [state, you?.entrant]);
  if (!you) return "You are not in this one.";
  const call = `Your match against ${isolate(you.opponent ?? "")} is ready. Enter now!`;
  const places =
    data?.kind === "tournament" &&
    "bouts" in data &&
    ownEntrants(data)
      .filter((place) => !you.may_enter || place !== you.entrant)
      .map((place) => html`<div key=${place}>${describeOwnEntrant(data, place)}</div>`);
  return html`${you.may_enter && html`<div>${call}</div>`}${places}`;
}

/** @param {{contest: ContestDetails}} props */
function StandingsDialog({ contest }) {
  if ("rows" in contest) {
    return html`
      <${Dialog} title=${contest.title}>
        ${contest.rows.length > 0 ? html`<${Ranking} rows=${contest.rows} />` : "No one has entered."}
      <//>`;
  }
  return contest.kind === "tournament" && contest.format === "knockout"
    ? html`<${Dialog} title=${contest.title} wide><${Bracket} tournament=${contest} linked /><//>`
    : html`<${Dialog} title=${contest.title}><${LeagueTable} tournament=${contest} /><//>`;
}
