// A card for each game, with its packs, options and opponents.

import { ApiError, api, explain } from "../lib/api.js";
import { byId, el, field, fill } from "../lib/dom.js";
import { ensurePlayer } from "../lib/who.js";

/** @typedef {import("../lib/listings.js").Game} Game */

const PEOPLE = "";
const THIS_KEYBOARD = "/keyboard";

/** Each card as it was built, and what the player chose on it. */
const cards = /** @type {Map<string, {listing: string, card: HTMLElement}>} */ (new Map());
const chosen = /** @type {Map<string, Record<string, string>>} */ (new Map());

/**
 * Shows the games, leaving alone each card whose game has not changed.
 * @param {Game[]} games
 */
export function showGames(games) {
  const shown = games.map((game) => {
    const listing = JSON.stringify(game);
    const known = cards.get(game.id);
    const card = known?.listing === listing ? known.card : gameCard(game);
    if (card !== known?.card) known?.card.replaceWith(card);
    cards.set(game.id, { listing, card });
    return card;
  });
  const holder = byId("games");
  const same = shown.length === holder.children.length && shown.every((card) => card.isConnected);
  if (!same) fill(holder, shown);
}

/**
 * @param {string} game
 * @returns {HTMLElement}
 */
export function picture(game) {
  return el("img", { src: `static/pictures/${encodeURIComponent(game)}.png`, alt: "" });
}

/**
 * @param {Game} game
 * @returns {HTMLElement}
 */
function gameCard(game) {
  const choices = chosen.get(game.id) ?? {};
  chosen.set(game.id, choices);
  const fields = el("div");
  let shownMenus = "";
  const showFields = () => {
    // Building a menu again would end a keyboard user's typing in it.
    const applicable = menusOf(game, choices);
    const wanted = JSON.stringify(applicable);
    if (wanted === shownMenus) return;
    shownMenus = wanted;
    const focused = document.activeElement?.getAttribute("name");
    const menus = applicable.map(({ name, label, values }) => {
      const options = values.map(([value, text]) =>
        el("option", { value, selected: value === choices[name] }, text),
      );
      const menu = el("select", { name }, options);
      menu.onchange = () => {
        choices[name] = menu.value;
        showFields();
      };
      return { label, menu };
    });
    const hadFocus = fields.contains(document.activeElement);
    fill(
      fields,
      menus.map(({ label, menu }) => field(label, menu)),
    );
    if (hadFocus) menus.find(({ menu }) => menu.name === focused)?.menu.focus();
  };
  showFields();

  const problems = game.problems.map(({ pack, file, line, message }) =>
    el("p", { className: "error" }, `${pack}/${file}${line ? `:${line}` : ""}: ${message}`),
  );
  const play = {
    className: "primary",
    disabled: game.packs.length === 0,
    "aria-label": `Play ${game.title}`,
  };
  const card = el(
    "form",
    { className: "card game", "data-game": game.id },
    picture(game.id),
    el("h3", {}, game.title),
    el("p", { className: "muted blurb" }, game.blurb),
    el("button", play, "Play"),
    el(
      "details",
      {},
      el("summary", {}, "Packs and options"),
      fields,
      game.fighters && fighterUpload(game),
      el("p", {}, el("a", { href: `editor?game=${game.id}` }, "Make your own pack")),
    ),
    problems,
  );
  card.onsubmit = (event) => {
    event.preventDefault();
    location.assign(playLink(game, choices));
  };
  return card;
}

/**
 * The menus that apply to what is chosen so far. A choice that no longer does is reset.
 * @param {Game} game
 * @param {Record<string, string>} choices
 * @returns {{name: string, label: string, values: string[][]}[]}
 */
function menusOf(game, choices) {
  /** @type {ReturnType<typeof menusOf>} */
  const menus = [];
  /** @type {(name: string, label: string, values: string[][]) => void} */
  const add = (name, label, values) => {
    if (!values.some(([value]) => value === choices[name])) choices[name] = values[0]?.[0] ?? "";
    if (values.length > 1 || name === "pack") menus.push({ name, label, values });
  };
  /** @type {(values: string[]) => string[][]} */
  const plain = (values) => values.map((value) => [value, value]);

  add("pack", "Pack", plain(game.packs));
  for (const [name, values] of Object.entries(game.options)) {
    const label = name.replace(/(\d)$/, (seat) => ` of player ${Number(seat) + 1}`);
    add(`option.${name}`, label, plain(values));
  }
  const mode = choices["option.mode"] ?? "";
  const [fewest, most] = game.seats[mode] ?? [1, 1];
  add(
    "seats",
    "Players",
    plain(Array.from({ length: most - fewest + 1 }, (_, more) => String(fewest + more))),
  );
  const automata = game.bot_modes.includes(mode) ? [...game.bots, ...(game.fighters ?? [])] : [];
  const sharing = game.controls.shared_keyboard.length > 0 && choices.seats === "2";
  add("against", "Against", [
    ...automata.map((name) => [name, `${name} (computer)`]),
    [PEOPLE, "people who join"],
    ...(sharing ? [[THIS_KEYBOARD, "a friend on this keyboard"]] : []),
  ]);
  const mayWatch = game.fighters && automata.includes(choices.against);
  add("as", "Player 1", [[PEOPLE, "me"], ...(mayWatch ? plain(automata) : [])]);
  return menus;
}

/**
 * @param {Game} game
 * @param {Record<string, string>} choices
 * @returns {string}
 */
function playLink(game, { against, as, ...choices }) {
  const query = new URLSearchParams({ game: game.id, ...choices });
  if (against === THIS_KEYBOARD) query.set("share-keyboard", "");
  else if (against)
    for (let seat = 1; seat < Number(choices.seats); seat++)
      query.set(`option.bot${seat}`, against);
  if (as) query.set("option.bot0", as);
  return `play?${query}`;
}

/**
 * Sends in a fighter, and goes to watch it meet the chosen opponent.
 * @param {Game} game
 * @returns {HTMLElement}
 */
function fighterUpload(game) {
  const input = el("input", { type: "file", accept: ".gal" });
  const faults = el("div", { className: "error", role: "alert" });
  input.onchange = async () => {
    const file = input.files?.[0];
    if (!file) return;
    const name = file.name
      .replace(/\.gal$/i, "")
      .replace(/[^\w-]+/g, "-")
      .slice(0, 32)
      .toLowerCase();
    try {
      await ensurePlayer();
      const kept = await api(`api/packs/${game.id}?name=${name}`, { body: file });
      const choices = chosen.get(game.id) ?? {};
      const against = [PEOPLE, THIS_KEYBOARD].includes(choices.against)
        ? game.bots[0]
        : choices.against;
      location.assign(playLink(game, { ...choices, against, as: kept.name ?? name }));
    } catch (error) {
      /** @type {{line: number | null, message: string}[]} */
      const found = (error instanceof ApiError && error.body?.errors) || [
        { message: explain(error) },
      ];
      fill(
        faults,
        found.map(({ line, message }) => el("p", {}, line ? `Line ${line}: ${message}` : message)),
      );
      input.value = "";
    }
  };
  return el("div", {}, field("Send in your own fighter (.gal)", input), faults);
}
