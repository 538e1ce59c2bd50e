// The dialogs that create and edit a contest.

import { api } from "../lib/api.js";
import { confirmed, showDialog } from "../lib/dialogs.js";
import { isolate, optionLabel, plural } from "../lib/format.js";
import { Checkbox } from "../lib/forms.js";
import { gameOptionsIn } from "../lib/links.js";
import { html, useState } from "../lib/preact.js";
import {
  changedDeadline,
  FormDialog,
  fromLocalTime,
  InputField,
  isPast,
  PointsField,
  SelectField,
  toLocalTime,
  toNumber,
  valuesOf,
} from "./form-dialog.js";
import { namesakeTags, withTag } from "./namesakes.js";
import { change } from "./state.js";

/** @import { AuthoredPack, ContestSummary, GameOffer, PlayerSummary } from "../lib/answers.js" */
/** @import { Choice } from "../lib/forms.js" */
/** @import { Values } from "./form-dialog.js" */

/**
 * Asks for a new contest's settings, and creates it.
 * @param {ContestSummary["kind"]} kind
 * @param {PlayerSummary[]} people
 * @returns {Promise<string | undefined>} The contest's id, unless the instructor cancels.
 */
export async function askForContest(kind, people) {
  const [offers, uploads] = await Promise.all([
    api("GET api/admin/offers"),
    api("GET api/admin/packs"),
  ]);
  return showDialog(html`
    <${FormDialog} title="New ${kind}" verb="Create" send=${(/** @type {FormData} */ form) => createContest(kind, form)}>
      <${NewContestFields} kind=${kind} people=${people} offers=${offers} uploads=${uploads} />
    <//>`);
}

/**
 * Asks for changes to a contest, and saves them.
 * @param {ContestSummary} contest
 * @returns {Promise<unknown>}
 */
export function editContest(contest) {
  const isAssignment = contest.kind === "assignment";
  const deadline = isAssignment ? contest.deadline : null;
  const send = async (/** @type {FormData} */ form) => {
    const values = valuesOf(form);
    const json = {
      title: values.title,
      attempts: toNumber(values.attempts),
      deadline: changedDeadline(values.deadline, deadline),
      points: toNumber(values.points) ?? null,
      target: toNumber(values.target) ?? null,
    };
    if (isPast(json.deadline) && !(await confirmedClosing(contest.id))) return undefined;
    return (await change("PUT api/admin/contests/{id}", { params: { id: contest.id }, json })).id;
  };
  return showDialog(html`
    <${FormDialog} title="Edit ${isolate(contest.title)}" verb="Save" send=${send}>
      <${InputField} label="Title" name="title" maxlength="80" defaultValue=${contest.title} />
      ${isAssignment && html`<${AssignmentFields} attempts=${contest.attempts} deadline=${toLocalTime(deadline)} />`}
      <${GradebookFields} kind=${contest.kind} points=${contest.points} target=${contest.target} />
    <//>`);
}

/**
 * Asks before a deadline in the past closes an assignment.
 * @param {string} id
 * @returns {Promise<boolean>}
 */
async function confirmedClosing(id) {
  const contest = await api("GET api/admin/contests/{id}", { params: { id } });
  if (contest.state === "ended" || !("counts" in contest)) return true;
  const running = contest.counts.playing + contest.counts.ready;
  const ending =
    running > 0
      ? `That ends ${plural(running, "running attempt")}, with the score so far.`
      : "No attempt is running.";
  const consequence = `This deadline has passed, so the assignment closes at once. ${ending}`;
  return confirmed(`Close ${isolate(contest.title)} now?`, consequence, "Close it now");
}

/**
 * @param {ContestSummary["kind"]} kind
 * @param {FormData} form
 * @returns {Promise<string>} The new contest's id.
 */
async function createContest(kind, form) {
  const filled = /** @type {[string, string][]} */ ([...form]).filter(([, value]) => value);
  /** @type {Values} */
  const values = Object.fromEntries(filled);
  const entrants = form.getAll("entrant").map((entrant) => JSON.parse(String(entrant)));
  const json = {
    kind,
    title: values.title ?? "",
    game: values.game,
    pack: values.pack,
    format: values.format,
    options: gameOptionsIn(filled),
    seed: toNumber(values.seed),
    time_limit: toNumber(values.time_limit),
    attempts: toNumber(values.attempts),
    wait: toNumber(values.wait),
    points: toNumber(values.points),
    target: toNumber(values.target),
    // The server warns of a field that this kind of contest lacks, so none is sent.
    deadline: fromLocalTime(values.deadline) ?? undefined,
    late_entry: values.late_entry && values.late_entry === "yes",
    fast: values.fast && values.fast === "yes",
    entrants: kind === "tournament" ? entrants : undefined,
  };
  if (isPast(json.deadline)) throw new Error("That deadline has passed, so no one could play.");
  return (await change("POST api/admin/contests", { json })).id;
}

/**
 * @param {{kind: ContestSummary["kind"], people: PlayerSummary[], offers: GameOffer[], uploads: AuthoredPack[]}} props
 */
function NewContestFields({ kind, people, offers, uploads }) {
  const isTournament = kind === "tournament";
  const suitable = offers.filter(({ duels }) => !isTournament || duels);
  const [gameId, setGameId] = useState(
    (suitable.find(({ offered }) => offered) ?? suitable[0])?.id,
  );
  const game = offers.find(({ id }) => id === gameId);
  const packs = game?.packs ?? [];
  const fighters = uploads.filter((upload) => upload.fighter && upload.game === gameId);
  // The keys make the fields that depend on the game start afresh when the game changes.
  return html`
    <${InputField} label="Title" name="title" maxlength="80" />
    <${SelectField} label="Game" name="game" choices=${suitable.map(({ id, title, offered }) => offerChoice(id, title, offered))}
      value=${gameId} onChoose=${setGameId} />
    <div key="options of ${gameId}" class="contest-form">
      <${SelectField} label="Pack" name="pack" choices=${packs.map(({ name, offered }) => offerChoice(name, name, offered))} />
      ${game && html`<${OptionFields} game=${game} isTournament=${isTournament} />`}
    </div>
    ${kind === "assignment" && html`<${AssignmentFields} attempts=${3} deadline="" />`}
    ${kind === "heat" && html`<${HeatFields} />`}
    ${isTournament && html`<${TournamentFields} />`}
    <${InputField} label="Seed" name="seed" type="number" min="0" placeholder="random" />
    <${GradebookFields} kind=${kind} />
    <div key="entrants of ${gameId}" class="contest-form">
      ${isTournament && html`<${EntrantFields} people=${people} fighters=${fighters} bots=${game?.bots ?? []} />`}
    </div>`;
}

/**
 * A contest may use what is not on offer, so that no one can practise on it.
 * @param {string} value
 * @param {string} text
 * @param {boolean} offered
 * @returns {Choice}
 */
function offerChoice(value, text, offered) {
  return [value, offered ? text : `${isolate(text)} (not on offer)`];
}

/** @param {{attempts: number, deadline: string}} props */
function AssignmentFields({ attempts, deadline }) {
  return html`
    <${InputField} label="Attempts" name="attempts" type="number" min="1" required defaultValue=${attempts} />
    <${InputField} label="Deadline (optional)" name="deadline" type="datetime-local" defaultValue=${deadline} />`;
}

/** @param {{kind: ContestSummary["kind"], points?: number | null, target?: number | null}} props */
function GradebookFields({ kind, points, target }) {
  const [hasPoints, setHasPoints] = useState(typeof points === "number");
  return html`
    <${PointsField} points=${points} onEdit=${(/** @type {string} */ text) => setHasPoints(text !== "")} />
    ${
      hasPoints &&
      kind !== "tournament" &&
      html`
        <${InputField} label="Score for full marks" name="target" type="number" min="1"
          placeholder="the class's best" defaultValue=${target ?? ""} />`
    }`;
}

function HeatFields() {
  const lateEntry = Object.entries({ yes: "allowed", no: "not allowed" });
  return html`
    <${InputField} label="Time limit in seconds" name="time_limit" type="number" min="1" defaultValue="180" />
    <${SelectField} label="Late entry" name="late_entry" choices=${lateEntry} />`;
}

function TournamentFields() {
  const speeds = Object.entries({ yes: "at top speed", no: "live, for the wall" });
  return html`
    <${SelectField} label="Format" name="format" choices=${["knockout", ["round-robin", "round robin"]]} />
    <${SelectField} label="Bots and fighters play" name="fast" choices=${speeds} />
    <${InputField} label="Seconds to wait for a player" name="wait" type="number" min="1" defaultValue="90" />`;
}

/**
 * An option that is left alone is not sent, so that the pack's own default holds.
 * @param {{game: GameOffer, isTournament: boolean}} props
 */
function OptionFields({ game: { options, seats, bots }, isTournament }) {
  const fields = Object.entries(options).map(([option, usual]) => {
    const [label, name] = [optionLabel(option), `option.${option}`];
    if (/^\d+$/.test(usual[0])) {
      return html`<${InputField} label=${label} name=${name} type="number" placeholder=${usual[0]} />`;
    }
    // A tournament sets the mode itself, and other contests need a mode that one can play alone.
    const values = usual.filter(
      (value) => option !== "mode" || (!isTournament && seats[value]?.[0] === 1),
    );
    const choices = [["", "the pack's default"], ...values];
    return (
      values.length > 1 && html`<${SelectField} label=${label} name=${name} choices=${choices} />`
    );
  });
  const needsOpponent = !isTournament && Object.values(seats).every(([fewest]) => fewest > 1);
  return html`${fields}${needsOpponent && html`<${SelectField} label="Against" name="option.bot1" choices=${bots} />`}`;
}

/** @param {{people: PlayerSummary[], fighters: AuthoredPack[], bots: string[]}} props */
function EntrantFields({ people, fighters, bots }) {
  const tags = namesakeTags(people);
  const playersWho = (/** @type {boolean} */ came) =>
    people
      .filter((person) => person.came === came && !person.barred && person.id !== "instructor")
      .map(({ id, name }) => [withTag(name, tags.get(id)), { player: id }]);
  const fighterMembers = fighters.map(({ id, name, author, owner }) => [
    author ? `${isolate(name)} by ${withTag(author, tags.get(owner ?? ""))}` : name,
    { fighter: id },
  ]);
  return html`
    <${EntrantGroup} title="Everyone who came" members=${playersWho(true)} />
    <${EntrantGroup} title="Everyone who has not come" members=${playersWho(false)} />
    <${EntrantGroup} title="All fighters" members=${fighterMembers} />
    <${EntrantGroup} title="All bots" members=${bots.map((bot) => [`${bot} bot`, { bot }])} />`;
}

/**
 * A check box for each member, and one that ticks or clears them all.
 * @param {{title: string, members: [name: string, entrant: object][]}} props
 */
function EntrantGroup({ title, members }) {
  const [ticked, setTicked] = useState(members.map(() => false));
  const [allTicked, setAllTicked] = useState(false);
  if (members.length === 0) return null;
  const toggleAll = (/** @type {boolean} */ checked) => {
    setAllTicked(checked);
    setTicked(members.map(() => checked));
  };
  const boxes = members.map(([name, entrant], index) => {
    const toggle = (/** @type {boolean} */ checked) =>
      setTicked(ticked.map((before, at) => (at === index ? checked : before)));
    return html`
      <${Checkbox} label=${name} name="entrant" value=${JSON.stringify(entrant)} checked=${ticked[index]} onToggle=${toggle} />`;
  });
  return html`
    <fieldset>
      <legend><${Checkbox} label="${title} (${members.length})" checked=${allTicked} onToggle=${toggleAll} /></legend>
      <div>${boxes}</div>
    </fieldset>`;
}
