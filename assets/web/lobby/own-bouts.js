// How a student and each of their fighters stand in a tournament, and the bouts that they had.

import { boutLink, describeEntrant } from "../lib/contests.js";
import { Dialog } from "../lib/dialogs.js";
import { isolate, joinFacts } from "../lib/format.js";
import { html } from "../lib/preact.js";

/** @import { BoutRow } from "../lib/answers.js" */
/** @import { Tournament } from "../lib/contests.js" */

/**
 * @param {Tournament} tournament
 * @returns {number[]} The indexes of the entrants that are the student or their fighters.
 */
export function ownEntrants({ entrants }) {
  return entrants.flatMap(({ you }, place) => (you ? [place] : []));
}

/**
 * @param {Tournament} tournament
 * @param {number} place
 * @returns {string} The entrant's rank, and whom it meets next.
 */
export function describeOwnEntrant(tournament, place) {
  const { entrants, table, bouts, state } = tournament;
  const { kind, name } = entrants[place];
  const whose = kind === "fighter" ? `${isolate(name)}'s` : "Your";
  const rank = table.find(({ entrant }) => entrant === place)?.rank;
  const next = bouts.find((bout) => bout.state !== "decided" && bout.entrants.includes(place));
  const against = next && state !== "ended" && `against ${opponentIn(tournament, next, place)}`;
  if (state === "waiting" && against) return `${whose} first match: ${against}`;
  const placed = `${whose} place${state === "ended" ? "" : " so far"}: ${rank} of ${table.length}`;
  return joinFacts(placed, against && `next ${against}`);
}

/** @param {{tournament: Tournament}} props */
export function OwnBoutsDialog({ tournament }) {
  const sections = ownEntrants(tournament).map((place) => {
    const rows = tournament.bouts
      .filter(({ entrants, how }) => entrants.includes(place) && how !== "bye")
      .map((bout) => html`<${OwnBout} tournament=${tournament} bout=${bout} place=${place} />`);
    return html`
      <section class="own-bouts">
        <h3>${describeOwnEntrant(tournament, place)}</h3>
        <table>${rows}</table>
      </section>`;
  });
  return html`<${Dialog} title="Your matches in ${isolate(tournament.title)}">${sections}<//>`;
}

/** @param {{tournament: Tournament, bout: BoutRow, place: number}} props */
function OwnBout({ tournament, bout, place }) {
  const { entrants, state, winner, how, scores, room } = bout;
  const outcome = winner === place ? "won" : how === "draw" ? "drawn" : "lost";
  const pending = tournament.state === "ended" ? "not played" : room ? "now" : "to come";
  const side = entrants.indexOf(place);
  const score =
    how === "walkover" ? "by walkover" : scores && `${scores[side]} : ${scores[1 - side]}`;
  const link = boutLink(bout);
  return html`
    <tr>
      <td>
        against ${opponentIn(tournament, bout, place)}
        <div class="muted">${state === "decided" ? outcome : pending} ${score}</div>
      </td>
      <td>${link && html`<a class="button small" href=${link}>${room ? "Watch" : "Replay"}</a>`}</td>
    </tr>`;
}

/**
 * @param {Tournament} tournament
 * @param {BoutRow} bout
 * @param {number} place
 * @returns {string}
 */
function opponentIn(tournament, { entrants, state }, place) {
  const other = entrants[1 - entrants.indexOf(place)];
  if (other !== null) return describeEntrant(tournament, other);
  return state === "decided" ? "no one" : "the winner of an earlier match";
}
