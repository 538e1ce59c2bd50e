// The dialogs that make and edit a contest.

import { api, explain } from "../lib/api.js";
import { button, form, showDialog } from "../lib/dialogs.js";
import { el, field, fill } from "../lib/dom.js";
import { change } from "./parts.js";

/** @import { Summary } from "../lib/contests.js" */
/** @import { Game } from "../lib/listings.js" */
/** @import { Overview } from "./shapes.js" */
/** @typedef {Record<string, string>} Values */
/** @typedef {{id: string, name: string, game: string, fighter: boolean, author: string | null}} Upload */
/** @typedef {{id: string, title: string, packs: {name: string}[]}} Offer */

const DUELS = ["demolition", "arena"];
const MS_PER_MINUTE = 60_000;

/**
 * @param {string} label
 * @param {string} name
 * @param {Record<string, string | number | boolean>} properties
 * @returns {HTMLElement}
 */
function input(label, name, properties) {
  return field(label, Object.assign(el("input", { name, autocomplete: "off" }), properties));
}

/**
 * @param {string} label
 * @param {string} name
 * @param {string[][]} choices Each a value and, if it differs, its text.
 * @returns {HTMLElement}
 */
function menu(label, name, choices) {
  const options = choices.map(([value, text]) => el("option", { value }, text ?? value));
  return field(label, el("select", { name }, options));
}

/**
 * @param {number} attempts
 * @param {number | null | undefined} deadline
 * @returns {HTMLElement[]}
 */
function assignmentFields(attempts, deadline) {
  const due = new Date((deadline ?? 0) * 1000);
  const local = new Date(due.getTime() - due.getTimezoneOffset() * MS_PER_MINUTE);
  const value = deadline ? local.toISOString().slice(0, "0000-00-00T00:00".length) : "";
  return [
    input("Attempts", "attempts", {
      type: "number",
      min: "1",
      required: true,
      value: String(attempts),
    }),
    input("Deadline (optional)", "deadline", { type: "datetime-local", value }),
  ];
}

/** @type {(text: string | undefined) => number | undefined} */
const numberIn = (text) => (text ? Number(text) : undefined);
/** @type {(text: string | undefined) => number | null} */
const momentIn = (text) => (text ? Math.floor(new Date(text).getTime() / 1000) : null);

/**
 * Shows a form, which stays open with the cause if what it sends is refused.
 * @param {string} title
 * @param {string} verb
 * @param {HTMLElement[]} fields
 * @param {(values: Values, all: FormData) => Promise<unknown>} send
 */
function ask(title, verb, fields, send) {
  const fault = el("p", { className: "error", role: "alert" });
  let busy = false;
  const submit = async () => {
    if (busy) return;
    busy = true;
    const all = new FormData(sheet);
    await send(/** @type {Values} */ (Object.fromEntries(all)), all).then(
      () => dialog.close(),
      (error) => fill(fault, explain(error)),
    );
    busy = false;
  };
  const sheet = form(submit, el("div", { className: "contest-form" }, fields), fault);
  const agree = button(verb, () => sheet.requestSubmit(), "primary");
  const dialog = showDialog(title, sheet, [agree], "Cancel");
}

/**
 * @param {string} id
 * @returns {Promise<void>}
 */
export async function editContest(id) {
  /** @type {Summary} */
  const { kind, title, attempts = 1, deadline } = await api(`api/admin/contests/${id}`);
  const graded = kind === "assignment" ? assignmentFields(attempts, deadline) : [];
  const before = graded[1]?.querySelector("input")?.value;
  ask(`Edit ${title}`, "Save", [input("Title", "title", { value: title }), ...graded], (values) =>
    change("PUT", `contests/${id}`, {
      title: values.title,
      attempts: numberIn(values.attempts),
      deadline: values.deadline === before ? undefined : momentIn(values.deadline),
    }),
  );
}

/**
 * @param {Summary["kind"]} kind
 * @param {Overview} overview
 * @param {(id: string) => unknown} made
 * @returns {Promise<void>}
 */
export async function askForContest(kind, { people }, made) {
  /** @type {[Offer[], Game[], Upload[]]} */
  const [offers, games, uploads] = await Promise.all([
    api("api/admin/offers"),
    api("api/games"),
    api("api/admin/packs"),
  ]);
  const isDuel = kind === "tournament";
  const suited = offers.filter(({ id }) => !isDuel || DUELS.includes(id));
  const gameMenu = menu(
    "Game",
    "game",
    suited.map(({ id, title }) => [id, title]),
  );
  const [ofGame, entrants] = [0, 1].map(() => el("div", { className: "contest-form" }));
  const showGame = () => {
    const id = gameMenu.querySelector("select")?.value;
    const game = games.find((game) => game.id === id);
    const packs = offers.find((offer) => offer.id === id)?.packs ?? [];
    const choices = menu(
      "Pack",
      "pack",
      packs.map(({ name }) => [name]),
    );
    fill(ofGame, choices, game && optionFields(game, isDuel));
    const fighters = uploads.filter((upload) => upload.fighter && upload.game === id);
    fill(entrants, isDuel && entrantFields(people, fighters, game?.bots ?? []));
  };
  gameMenu.onchange = showGame;
  showGame();
  const particular = {
    assignment: assignmentFields(3, null),
    heat: [
      input("Time limit in seconds", "time_limit", { type: "number", min: "1", value: "180" }),
      menu("Late entry", "late_entry", [
        ["yes", "allowed"],
        ["no", "not allowed"],
      ]),
    ],
    tournament: [
      menu("Format", "format", [["knockout"], ["round-robin", "round robin"]]),
      menu("Bots and fighters play", "fast", [
        ["yes", "at top speed"],
        ["no", "live, for the wall"],
      ]),
      input("Seconds to wait for a player", "wait", { type: "number", min: "1", value: "90" }),
    ],
  };
  const fields = [
    input("Title", "title", { maxLength: 80 }),
    gameMenu,
    ofGame,
    ...particular[kind],
    input("Seed", "seed", { type: "number", min: "0", placeholder: "random" }),
    entrants,
  ];
  ask(`New ${kind}`, "Create", fields, async (values, all) => {
    const options = Object.entries(values).filter(
      ([name, value]) => value && name.startsWith("option."),
    );
    const contest = await change("POST", "contests", {
      kind,
      title: values.title,
      game: values.game,
      pack: values.pack,
      format: values.format,
      options: Object.fromEntries(
        options.map(([name, value]) => [name.slice("option.".length), value]),
      ),
      seed: numberIn(values.seed),
      time_limit: numberIn(values.time_limit),
      attempts: numberIn(values.attempts),
      wait: numberIn(values.wait),
      deadline: momentIn(values.deadline),
      late_entry: values.late_entry !== "no",
      fast: values.fast !== "no",
      entrants: all.getAll("entrant").map((entrant) => JSON.parse(String(entrant))),
    });
    await made(contest.id);
  });
}

/**
 * An option that is left alone is not sent, so that the pack's own default holds.
 * @param {Game} game
 * @param {boolean} isDuel
 * @returns {HTMLElement[]}
 */
function optionFields({ options, seats, bots }, isDuel) {
  const fields = Object.entries(options).flatMap(([name, all]) => {
    const label = name.replace(/(\d)$/, (seat) => ` of player ${Number(seat) + 1}`);
    if (/^\d+$/.test(all[0]))
      return [input(label, `option.${name}`, { type: "number", placeholder: all[0] })];
    const values = all.filter((value) => name !== "mode" || (!isDuel && seats[value]?.[0] === 1));
    const choices = [["", "the pack's default"], ...values.map((value) => [value])];
    return values.length > 1 ? [menu(label, `option.${name}`, choices)] : [];
  });
  const needsOpponent = !isDuel && Object.values(seats).every(([fewest]) => fewest > 1);
  return needsOpponent
    ? [
        ...fields,
        menu(
          "Against",
          "option.bot1",
          bots.map((bot) => [bot]),
        ),
      ]
    : fields;
}

/**
 * @param {Overview["people"]} people
 * @param {Upload[]} fighters
 * @param {string[]} bots
 * @returns {HTMLElement[]}
 */
function entrantFields(people, fighters, bots) {
  /** @type {(title: string, members: [string, object][]) => HTMLElement[]} */
  const group = (title, members) => {
    const boxes = members.map(([, entrant]) =>
      el("input", { type: "checkbox", name: "entrant", value: JSON.stringify(entrant) }),
    );
    const all = el("input", { type: "checkbox" });
    all.onchange = () => {
      for (const box of boxes) box.checked = all.checked;
    };
    const labels = members.map(([name], at) =>
      el("label", { className: "toggle" }, boxes[at], name),
    );
    const legend = el(
      "legend",
      {},
      el("label", { className: "toggle" }, all, `${title} (${members.length})`),
    );
    return members.length > 0 ? [el("fieldset", {}, legend, el("div", {}, labels))] : [];
  };
  const players = people.filter(({ id, barred }) => !barred && id !== "instructor");
  /** @type {(some: typeof people) => [string, object][]} */
  const named = (some) => some.map(({ id, name }) => [name, { player: id }]);
  return [
    ...group("Everyone who came", named(players.filter(({ came }) => came))),
    ...group("Everyone who has not come", named(players.filter(({ came }) => !came))),
    ...group(
      "All fighters",
      fighters.map(({ id, name, author }) => [
        author ? `${name} by ${author}` : name,
        { fighter: id },
      ]),
    ),
    ...group(
      "All bots",
      bots.map((bot) => [`${bot} bot`, { bot }]),
    ),
  ];
}
