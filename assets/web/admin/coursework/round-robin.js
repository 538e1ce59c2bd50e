// Turning a hand-in's bots or fighters into a tournament.

import { api } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { Button, Select } from "../../lib/forms.js";
import { html, useState } from "../../lib/preact.js";
import { useChosenContest } from "../contests.js";
import { change, useTabData } from "../state.js";

/** @import { HandInDetails } from "../../lib/answers.js" */

const GAMES_REFRESH_MS = 60_000;
const MAX_TITLE_LENGTH = 80;
/** More entrants than this can meet only in a knockout. */
const MAX_IN_ROUND_ROBIN = 64;

async function loadGames() {
  const [offers, games] = await Promise.all([api("GET api/admin/offers"), api("GET api/games")]);
  const extensionOf = (/** @type {string} */ id) =>
    games.find((game) => game.id === id)?.fighter_extension;
  return offers
    .filter(({ duels }) => duels)
    .map((it) => ({ ...it, extension: extensionOf(it.id) }));
}

/** @param {{handIn: HandInDetails}} props */
export function RoundRobin({ handIn: { id, title, rows, staff_files } }) {
  const [, chooseContest] = useChosenContest();
  const [chosen, setChosen] = useState("");
  const games = useTabData(loadGames, [], GAMES_REFRESH_MS);
  const versions = [...rows.flatMap((row) => row.versions), ...staff_files];
  const count = new Set(versions.map((version) => version.id)).size;
  if (!games || count < 2) return null;
  const ofFighters = games.find(({ extension }) =>
    versions.some(({ name }) => name.toLowerCase().endsWith(`.${extension}`)),
  );
  const game = chosen || (ofFighters ?? games[0]).id;
  const [format, label] =
    count > MAX_IN_ROUND_ROBIN ? ["knockout", "Knockout"] : ["round-robin", "Round robin"];
  const start = async () => {
    const name = [...`${label}: ${title}`].slice(0, MAX_TITLE_LENGTH).join("");
    const json = { kind: "tournament", title: name, game, format, hand_in: id };
    const contest = await change("POST api/admin/contests", { json });
    const params = { id: contest.id, action: "start" };
    await change("POST api/admin/contests/{id}/{action}", { params });
    chooseContest(contest.id);
    location.hash = "tab=contests";
  };
  return html`
    <p class="row toolbar round-robin">
      <span class="muted">If these are ${plural(count, "bot")} for</span>
      <${Select} class="small" aria-label="The bots' game" choices=${games.map((it) => [it.id, it.title])}
        value=${game} onChoose=${setChosen} />
      <${Button} class="small" action=${start}>${label}<//>
    </p>`;
}
