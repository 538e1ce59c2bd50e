// Assignments, heats and tournaments: the list, and the chosen contest's controls.

import { api } from "../lib/api.js";
import {
  asPlayed,
  describeEntrant,
  describeProgress,
  entryLink,
  isHandIn,
} from "../lib/contests.js";
import { Forfeits } from "../lib/coursework/forfeits.js";
import { confirmed } from "../lib/dialogs.js";
import { formatSeconds, isolate, joinFacts, plural } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { copyLink } from "../lib/links.js";
import { html } from "../lib/preact.js";
import { askForContest, editContest } from "./contest-form.js";
import { MarksTable } from "./contest-marks.js";
import { ScoreTable, TournamentTables } from "./contest-tables.js";
import { ForInstructor, isAssistant } from "./role.js";
import { change, downloadExport, useTabData, useTabState } from "./state.js";
import { Badge, Toggle } from "./widgets.js";
import { NoWorkers, WorkersSummary } from "./workers.js";

/** @import { ContestDetails, ContestMark, ContestSummary, ForfeitRow, LabInfo, Overview, StaffList } from "../lib/answers.js" */
/** @import { Tournament } from "../lib/contests.js" */
/** @typedef {{contest: ContestDetails, marks: ContestMark[], forfeits: ForfeitRow[]}} Shown */

/** @type {[ContestSummary["kind"], string][]} */
const KINDS = [
  [
    "assignment",
    "An assignment gives each student so many attempts at the same level, and you a sheet to grade.",
  ],
  ["heat", "A heat starts everyone from one countdown, with a live leaderboard on the wall."],
  ["tournament", "A tournament sets people, bots and fighters against each other, two at a time."],
];

/** @returns {[string, (id: string) => void]} The id of the contest that the tab shows. */
export function useChosenContest() {
  return useTabState("chosen contest", "");
}

/** @param {{overview: Overview, staff?: StaffList}} props */
export function ContestsTab({ overview: { lab, people }, staff }) {
  const [chosenId, choose] = useChosenContest();
  const data = useTabData(() => loadContests(chosenId), [chosenId]);
  const createButtons = KINDS.map(([kind]) => {
    const create = async () => {
      const id = await askForContest(kind, people);
      if (id) choose(id);
    };
    return html`<${Button} key=${kind} action=${create}>New ${kind}<//>`;
  });
  const list = data?.contests.map(
    (contest) => html`
      <${Button} key=${contest.id} aria-pressed=${contest.id === data.shown?.contest.id} action=${() => choose(contest.id)}>
        ${contest.title}<span class="muted">${describeProgress(contest)}</span>
      <//>`,
  );
  const details = data?.shown
    ? html`<${ContestDetails} key=${data.shown.contest.id} ...${data.shown} lab=${lab} choose=${choose} />`
    : data && KINDS.map(([, explanation]) => html`<p class="muted">${explanation}</p>`);
  // Handed-in bots play on workers, so a tournament may be waiting for one.
  const { kind, state } = data?.shown?.contest ?? {};
  const mayWait = kind === "tournament" && state === "running" && Boolean(staff?.workers.waiting);
  return html`
    <p class="row filters">
      <${ForInstructor}>${createButtons}<//>
      ${mayWait && html`<${WorkersSummary} staff=${staff} />`}
    </p>
    <div>${mayWait && html`<${NoWorkers} staff=${staff} />`}</div>
    <div class="contests">
      <nav class="contest-list" aria-label="Contests">${list}</nav>
      <div>${details}</div>
    </div>`;
}

/**
 * Loads the list, and the details of the chosen contest or else of the newest.
 * @param {string} chosenId
 * @returns {Promise<{contests: ContestSummary[], shown?: Shown}>}
 */
async function loadContests(chosenId) {
  const contests = (await api("GET api/admin/contests"))
    .filter((it) => !isHandIn(it))
    .map(asPlayed);
  const id = (contests.find((contest) => contest.id === chosenId) ?? contests[0])?.id;
  if (!id) return { contests };
  const params = { id };
  const contest = asPlayed(await api("GET api/admin/contests/{id}", { params }));
  const isTournament = contest.kind === "tournament";
  const [marks, forfeits] = await Promise.all([
    isTournament && contest.points === null
      ? []
      : api("GET api/admin/contests/{id}/marks", { params }),
    isTournament ? api("GET api/admin/contests/{id}/forfeits", { params }) : [],
  ]);
  return { contests, shown: { contest, marks, forfeits } };
}

/** @param {Shown & {lab: LabInfo, choose: (id: string) => void}} props */
function ContestDetails({ contest, marks, forfeits, lab, choose }) {
  const { id, title, state, game, pack, options, opponents, seed, time_limit } = contest;
  const facts = joinFacts(
    game,
    pack,
    ...Object.entries(options).map(([name, value]) => `${name} ${value}`),
    ...opponents.map((name) => `against ${isolate(name)}`),
    `seed ${seed}`,
    time_limit && `time limit ${formatSeconds(time_limit)}`,
    contest.kind === "assignment" && plural(contest.attempts, "attempt"),
    contest.points !== null && plural(contest.points, "point"),
    contest.target !== null && `full marks at ${contest.target}`,
    `id ${id}`,
  );
  return html`
    <div>
      <h3><bdi>${title}</bdi> <${Badge} tone=${state === "running" ? "good" : ""}>${describeProgress(contest)}<//></h3>
      <p class="muted">${facts}</p>
      <${ContestControls} contest=${contest} lab=${lab} choose=${choose} />
    </div>
    ${
      contest.kind === "tournament"
        ? html`<${TournamentTables} tournament=${contest} />`
        : html`<${ScoreTable} contest=${contest} marks=${marks} />`
    }
    ${forfeits.length > 0 && html`<${TournamentForfeits} tournament=${contest} forfeits=${forfeits} />`}
    ${contest.kind === "tournament" && contest.points !== null && html`<${MarksTable} contest=${contest} marks=${marks} />`}`;
}

/**
 * A bot that crashes does so in every match, so each entrant is listed once, with its latest.
 * @param {{tournament: Tournament, forfeits: ForfeitRow[]}} props
 */
function TournamentForfeits({ tournament, forfeits }) {
  const latest = new Map([...forfeits].reverse().map((forfeit) => [forfeit.entrant, forfeit]));
  const describe = (/** @type {ForfeitRow} */ { entrant }) => {
    const count = forfeits.filter((other) => other.entrant === entrant).length;
    const who = entrant === null ? "A worker's fault" : describeEntrant(tournament, entrant);
    return count > 1 ? `${who}, ${count} times` : who;
  };
  return html`<h3>Forfeits</h3><${Forfeits} forfeits=${[...latest.values()]} describe=${describe} />`;
}

/** @param {{contest: ContestDetails, lab: LabInfo, choose: (id: string) => void}} props */
function ContestControls({ contest, lab, choose }) {
  const { id, kind, state, title, on_wall } = contest;
  const params = { id };
  const control = (/** @type {"start" | "end" | "copy"} */ action) =>
    change("POST api/admin/contests/{id}/{action}", { params: { id, action } });
  const start = async () => {
    const { ready, absent } = "counts" in contest ? contest.counts : { ready: 1, absent: 0 };
    const late = contest.kind === "heat" && contest.late_entry ? "can" : "cannot";
    const consequence = `${ready} ready, ${absent} absent. Latecomers ${late} enter once it has begun.`;
    const isEveryoneReady = ready > 0 && absent === 0;
    if (isEveryoneReady || (await confirmed(`Start ${isolate(title)}?`, consequence, "Start now")))
      await control("start");
  };
  const end = async () => {
    const consequence =
      kind === "tournament"
        ? "Matches that are not decided yet never will be."
        : "Matches that are being played end with the score that they have.";
    if (await confirmed(`End ${isolate(title)}?`, consequence, "End now")) await control("end");
  };
  const remove = async () => {
    const consequence = "Its standings are lost. Its matches stay among the results.";
    if (!(await confirmed(`Delete ${isolate(title)}?`, consequence, "Delete"))) return;
    await change("DELETE api/admin/contests/{id}", { params });
  };
  const exportResults = () =>
    downloadExport(lab.class ?? "", title, "api/admin/contests/{id}/results.csv", { params });
  const link = `${lab.address}/${entryLink(contest)}${new URL(lab.link).hash}`;
  const setting = (/** @type {string} */ name) => (/** @type {boolean} */ value) =>
    change("PUT api/admin/contests/{id}", { params, json: { [name]: value } });
  const release = async (/** @type {boolean} */ released) => {
    const consequence =
      "It is still open. Students who have attempts left will see the seed, and each other's scores and replays.";
    const isEarly = released && state !== "ended";
    if (!isEarly || (await confirmed(`Release ${isolate(title)}?`, consequence, "Release")))
      await setting("released")(released);
  };
  const shared = html`
    <${Button} action=${exportResults}>Export<//>
    <${Button} action=${() => copyLink(link)}>Copy link<//>`;
  if (isAssistant()) return html`<p class="row toolbar">${shared}</p>`;
  return html`
    <p class="row toolbar">
      ${state === "waiting" && html`<${Button} class="primary" action=${start}>Start<//>`}
      ${state === "running" && html`<${Button} class="danger" action=${end}>End now<//>`}
      ${shared}
      <${Button} action=${() => editContest(contest)}>Edit<//>
      <${Button} action=${async () => choose((await control("copy")).id)}>Run again<//>
      <${Button} action=${remove}>Delete<//>
      <${Toggle} label="On the wall" checked=${on_wall} action=${setting("on_wall")} />
      ${
        kind === "assignment" &&
        html`<${Toggle} label="Released to students" checked=${contest.released} action=${release} />`
      }
    </p>`;
}
