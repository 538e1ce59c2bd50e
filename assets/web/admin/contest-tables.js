// A contest's players, or its entrants and bouts, with what the instructor can do for each.

import { describeEntrant, describePairing } from "../lib/contests.js";
import { confirmed } from "../lib/dialogs.js";
import { capitalize, formatTicks, joinFacts } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { Bracket } from "../lib/standings.js";
import { describeOwnTerms, StudentButton } from "./contest-marks.js";
import { MarkCell } from "./marks.js";
import { namesakeTags, withTag } from "./namesakes.js";
import { ForInstructor, isAssistant } from "./role.js";
import { change } from "./state.js";
import { AdminLink, Badge, Table, useSearch } from "./widgets.js";

/** @import { BoutRow, ContestMark, ScoreRow, TableRow } from "../lib/answers.js" */
/** @import { AdminScoredContest, Tournament } from "../lib/contests.js" */
/** @import { Children } from "../lib/preact.js" */

/** @type {Record<ScoreRow["status"], import("./widgets.js").Tone>} */
const STATUS_TONES = { absent: "", ready: "warn", playing: "good", done: "" };
const SCORE_HEADINGS = ["", "Player", "Id", "", "Score", "Outcome", "Attempts"];
const TALLY_HEADINGS = ["", "Entrant", "Won", "Drawn", "Lost", "Scores", "Points", ""];

/** @param {{contest: AdminScoredContest, marks: ContestMark[]}} props */
export function ScoreTable({ contest, marks }) {
  const search = useSearch("Find a name or id");
  const counts = Object.entries(contest.counts).map(
    ([status, count]) => count > 0 && `${count} ${status}`,
  );
  const tags = namesakeTags(contest.rows.map((row) => ({ ...row, id: row.player_id })));
  const marksById = new Map(marks.map((student) => [student.player_id, student]));
  const headings = [...SCORE_HEADINGS, ...(contest.points === null ? [] : ["Mark"]), ""];
  const rows = contest.rows
    .filter(({ name, student_id }) => search.matches(name, student_id))
    .map(
      (row) =>
        html`<${PlayerRow} key=${row.player_id} contest=${contest} row=${row} tag=${tags.get(row.player_id)}
          marked=${marksById.get(row.player_id)} />`,
    );
  const empty =
    contest.rows.length > 0
      ? "No one matches."
      : "No one has entered yet. Students find it in the lobby.";
  return html`
    <p class="row filters">${search.box}</p>
    <p class="muted">${joinFacts(...counts)}</p>
    <${Table} key=${headings.length} headings=${headings} rows=${rows} empty=${empty} />`;
}

/** @param {{contest: AdminScoredContest, row: ScoreRow, tag?: string, marked?: ContestMark}} props */
function PlayerRow({ contest, row, tag, marked }) {
  const { id, kind, state, points } = contest;
  const student = marked ?? { player_id: row.player_id, name: row.name };
  const ownTerms = describeOwnTerms(student);
  const params = { id, player: row.player_id };
  const grant = async () => {
    const consequence = "They enter again from the lobby, and the new match replaces their result.";
    const question = `A rerun for ${withTag(row.name, tag)}?`;
    if (kind === "heat" && !(await confirmed(question, consequence, "Rerun"))) return;
    await change("POST api/admin/contests/{id}/players/{player}/rerun", { params });
  };
  const takeBack = () =>
    change("DELETE api/admin/contests/{id}/players/{player}/rerun", { params });
  const extra = kind === "heat" ? "rerun" : "extra attempt";
  const [verb, action] = row.extra_attempt ? ["Take back", takeBack] : [capitalize(extra), grant];
  return html`
    <tr>
      <td>${row.rank}</td>
      <td class="names">${row.name}${ownTerms && html`<div class="muted own-terms">${ownTerms}</div>`}</td>
      <td>${row.student_id || tag}</td>
      <td>
        <${Badge} tone=${STATUS_TONES[row.status]}>${row.status}<//>
        ${row.late && html`<${Badge} tone="warn">late<//>`}
        ${row.used_json && html`<${Badge} tone="warn">JSON<//>`}
      </td>
      <td>${row.score !== null && html`<b>${row.score}</b>`}</td>
      <td>${row.outcome && `${row.outcome}, ${formatTicks(row.ticks ?? 0)}`}</td>
      <td>
        ${row.attempts} used, ${row.attempts_left} left
        ${row.extra_attempt && html`<div class="muted">has an unused ${extra}</div>`}
        ${row.interrupted > 0 && html`<div class="muted">${row.interrupted} lost by the server, not counted</div>`}
      </td>
      ${points !== null && html`<${MarkCell} mark=${marked?.mark} points=${points} />`}
      <td>
        ${row.room && html`<${AdminLink} href="watch/${row.room}">Watch<//>`}
        ${row.replay && html`<${AdminLink} href="replay/${row.replay}">Replay<//>`}
        ${state !== "waiting" && html`<${Button} class="small" action=${action}>${verb}<//>`}
        <${StudentButton} contest=${contest} student=${student} />
      </td>
    </tr>`;
}

/** @param {{tournament: Tournament}} props */
export function TournamentTables({ tournament }) {
  const isKnockout = tournament.format === "knockout";
  const live = tournament.bouts
    .filter((bout) => bout.room)
    .map(
      (bout) => html`<${LiveBoutRow} key=${bout.number} tournament=${tournament} bout=${bout} />`,
    );
  const tallies = tournament.table.map(
    (tally) => html`<${TallyRow} key=${tally.entrant} tournament=${tournament} tally=${tally} />`,
  );
  return html`
    ${live.length > 0 && html`<${Table} key="live" headings=${["Now", "", ""]} rows=${live} />`}
    ${isKnockout && html`<${Bracket} tournament=${tournament} linked />`}
    <${Table} headings=${TALLY_HEADINGS} rows=${tallies} />
    ${!isKnockout && html`<h3>Who beat whom</h3><${CrossTable} tournament=${tournament} />`}`;
}

/** @param {{tournament: Tournament, bout: BoutRow}} props */
function LiveBoutRow({ tournament, bout }) {
  const awardButtons = bout.entrants.map((winner) => {
    const name = describeEntrant(tournament, winner ?? 0);
    const award = async () => {
      if (!(await confirmed(`Award the match to ${name}?`, "It ends as a walkover.", "Award")))
        return;
      const call = { params: { id: tournament.id, bout: bout.number }, json: { winner } };
      await change("POST api/admin/contests/{id}/bouts/{bout}/award", call);
    };
    return html`<${Button} key=${winner} class="small award" title=${name} action=${award}>Award to ${name}<//>`;
  });
  return html`
    <tr>
      <td class="names">${describePairing(tournament, bout)}</td>
      <td>
        <${Badge} tone=${bout.scores ? "good" : "warn"}>${bout.scores?.join(" : ") ?? "waiting for players"}<//>
      </td>
      <td><${AdminLink} href="watch/${bout.room}">Watch<//><${ForInstructor}>${awardButtons}<//></td>
    </tr>`;
}

/** @param {{tournament: Tournament, tally: TableRow}} props */
function TallyRow({ tournament, tally }) {
  const { id, entrants, state } = tournament;
  const { withdrawn, staff } = entrants[tally.entrant];
  const name = describeEntrant(tournament, tally.entrant);
  const withdraw = async () => {
    if (!(await confirmed(`Withdraw ${name}?`, "They lose every match that is left.", "Withdraw")))
      return;
    const params = { id, index: tally.entrant };
    await change("POST api/admin/contests/{id}/entrants/{index}/withdraw", { params });
  };
  return html`
    <tr>
      <td>${tally.rank}</td>
      <td class="names">${name}${staff && html` <${Badge}>mark to beat<//>`}</td>
      <td>${tally.won}</td>
      <td>${tally.drawn}</td>
      <td>${tally.lost}</td>
      <td>${tally.scored} : ${tally.conceded}</td>
      <td><b>${tally.points}</b></td>
      <td>
        ${withdrawn && html`<${Badge}>withdrawn<//>`}
        ${!withdrawn && state !== "ended" && !isAssistant() && html`<${Button} class="small" action=${withdraw}>Withdraw<//>`}
      </td>
    </tr>`;
}

/**
 * Shows each row's result against each column, as a link to the replay.
 * @param {{tournament: Tournament}} props
 */
function CrossTable({ tournament }) {
  const { entrants, bouts } = tournament;
  const cells = entrants.map(() => /** @type {Children[]} */ (entrants.map(() => null)));
  for (const bout of bouts.filter(({ state }) => state === "decided")) {
    for (const side of [0, 1]) {
      const [own, other] = [bout.entrants[side] ?? 0, bout.entrants[1 - side] ?? 0];
      const [letter, tone] =
        bout.winner === own ? ["W", "good"] : bout.how === "draw" ? ["D", "warn"] : ["L", "bad"];
      cells[own][other] = bout.replay
        ? html`<${AdminLink} class=${tone} href="replay/${bout.replay}">${letter}<//>`
        : letter;
    }
  }
  const headings = ["", ...entrants.map((_, place) => String(place + 1))];
  const rows = entrants.map(
    (_, place) => html`
      <tr key=${place}>
        <td>${place + 1} ${describeEntrant(tournament, place)}</td>
        ${cells[place].map((cell) => html`<td>${cell}</td>`)}
      </tr>`,
  );
  return html`<${Table} class="cross" headings=${headings} rows=${rows} />`;
}
