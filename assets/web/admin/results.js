// Leaderboards, the latest results with their replays, and the record of what staff have changed.

import { api } from "../lib/api.js";
import { formatTicks, formatTime, joinFacts, plural, sentence, withAuthor } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { boardKey, describeLineup } from "../lib/standings.js";
import { useTabData } from "./state.js";
import { AdminLink, Badge, Table, useSearch } from "./widgets.js";

/** @import { Leaderboard, ListedResult } from "../lib/answers.js" */

const MAX_BOARDS = 12;
const HEADINGS = ["Ended", "Player", "Id", "Game", "Score", "Outcome", "Length", ""];

export function ResultsTab() {
  const search = useSearch("Find a player, id or game");
  const data = useTabData(async () => ({
    boards: await api("GET api/leaderboard", { query: { limit: 5 } }),
    results: await api("GET api/admin/results"),
  }));
  const cards = data?.boards
    .slice(0, MAX_BOARDS)
    .map((board) => html`<${BoardCard} key=${boardKey(board)} board=${board} />`);
  const rows = data?.results
    .filter(({ player, author, student_id, game, pack }) =>
      search.matches(player, author, student_id, game, pack),
    )
    .map((result) => html`<${ResultRow} key="${result.match} ${result.seat}" result=${result} />`);
  const empty = data?.results.length ? "No result matches." : "No match has ended yet.";
  return html`
    <div class="results">
      <div>
        <div class="cards">${cards}</div>
        <p class="row filters">
          ${search.box}<span class="muted">The latest 200 results. Export results has them all.</span>
        </p>
        ${rows && html`<${Table} headings=${HEADINGS} rows=${rows} empty=${empty} />`}
      </div>
      <${Ledger} matches=${search.matches} />
    </div>`;
}

/** @param {{matches: import("./widgets.js").Matcher}} props */
function Ledger({ matches }) {
  const acts = useTabData(() => api("GET api/admin/ledger"));
  if (!acts?.length) return null;
  const items = acts
    .filter(({ text, by }) => matches(text, by))
    .map(
      ({ at, text, by }) =>
        html`<li><div class="muted">${joinFacts(formatTime(at), by)}</div>${sentence(text)}</li>`,
    );
  return html`
    <aside class="card ledger">
      <h3>Changes by staff</h3>
      <ol tabindex="0" aria-label="Changes by staff">${items}</ol>
      ${items.length === 0 && html`<span class="muted">No change matches.</span>`}
    </aside>`;
}

/** @param {{board: Leaderboard}} props */
function BoardCard({ board }) {
  const { game, pack, author, options, players, rows } = board;
  const facts = [
    ...Object.entries(options).map(([name, value]) => `${name} ${value}`),
    describeLineup(board),
    plural(players, "player"),
  ];
  const places = rows.map(
    ({ rank, name, score, replay }) => html`
      <li key="${replay} ${name}">
        <span class="muted">${rank}</span>
        <${AdminLink} class="" href="replay/${replay}">${name}<//>
        <b>${score}</b>
      </li>`,
  );
  return html`
    <article class="card board">
      <strong>${joinFacts(game, withAuthor(pack, author))}</strong>
      <p class="muted">${facts.filter(Boolean).join(", ")}</p>
      <ol>${places}</ol>
    </article>`;
}

/** @param {{result: ListedResult}} props */
function ResultRow({ result }) {
  const { finished_at, player, kind, student_id, game, pack, score, outcome, ticks, replay } =
    result;
  return html`
    <tr>
      <td>${formatTime(finished_at)}</td>
      <td class="names">${withAuthor(player, result.author)}</td>
      <td>${kind === "student" ? student_id : html`<${Badge}>${kind}<//>`}</td>
      <td class="names">${game} <span class="muted">${pack}</span></td>
      <td><b>${score}</b></td>
      <td><${Badge} tone=${outcome === "won" ? "good" : ""}>${outcome}<//></td>
      <td>${formatTicks(ticks)}</td>
      <td>${replay && html`<${AdminLink} href="replay/${replay}">Replay<//>`}</td>
    </tr>`;
}
