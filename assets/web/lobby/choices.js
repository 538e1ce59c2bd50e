// What a player can choose for a new match, and the link that starts it.

import { optionLabel, withAuthor } from "../lib/format.js";

/** @import { GameEntry } from "../lib/answers.js" */
/** @typedef {{name: string, label: string, choices: [value: string, text: string][]}} Menu */
/** @typedef {Record<string, string>} Values The value of each menu, by the menu's name. */

/** The value of the menus `against` and `as` that puts a person in the seat. */
const PERSON = "";
const THIS_KEYBOARD = "/keyboard";

/**
 * Works out the menus that apply to what the player has chosen so far. A chosen value that is not
 * on offer gives way to the default.
 * @param {GameEntry} game
 * @param {Values} chosen
 * @returns {{menus: Menu[], values: Values}}
 */
export function menusOf(game, chosen) {
  /** @type {Menu[]} */
  const menus = [];
  /** @type {Values} */
  const values = {};
  /** @type {(name: string, label: string, choices: Menu["choices"]) => void} */
  const add = (name, label, choices) => {
    const choice = choices.find(([value]) => value === chosen[name]) ?? choices[0];
    values[name] = choice?.[0] ?? "";
    if (choices.length > 1 || name === "pack") menus.push({ name, label, choices });
  };
  /** @type {(names: string[], authors?: Record<string, string>) => Menu["choices"]} */
  const named = (names, authors = {}) =>
    names.map((name) => [
      name,
      withAuthor(name, Object.hasOwn(authors, name) ? authors[name] : null),
    ]);

  add("pack", "Pack", named(game.packs, game.authors));
  for (const [name, usual] of Object.entries(game.options)) {
    add(`option.${name}`, optionLabel(name), named(usual));
  }
  const mode = values["option.mode"] ?? "";
  const [fewest, most] = game.seats[mode] ?? [1, 1];
  const seats = Array.from({ length: most - fewest + 1 }, (_, more) => String(fewest + more));
  add("seats", "Players", named(seats));

  const computers = game.bot_modes.includes(mode) ? [...game.bots, ...(game.fighters ?? [])] : [];
  /** @type {Menu["choices"]} */
  const opponents = named(computers, game.fighter_authors).map(([name, text]) => [
    name,
    game.bots.includes(name) ? `${text} (computer)` : text,
  ]);
  opponents.push([PERSON, "people who join"]);
  if (game.controls.shared_keyboard.length > 0 && values.seats === "2") {
    opponents.push([THIS_KEYBOARD, "a friend on this keyboard"]);
  }
  add("against", "Against", opponents);
  const mayWatch = game.fighters && computers.includes(values.against);
  add("as", "Player 1", [
    [PERSON, "me"],
    ...named(mayWatch ? computers : [], game.fighter_authors),
  ]);
  return { menus, values };
}

/**
 * @param {GameEntry} game
 * @param {Values} values
 * @returns {string} The link that starts the match.
 */
export function newMatchLink(game, { against, as, ...values }) {
  const query = new URLSearchParams({ game: game.id, ...values });
  if (against === THIS_KEYBOARD) {
    query.set("share-keyboard", "");
  } else if (against) {
    for (let seat = 1; seat < Number(values.seats); seat++) query.set(`option.bot${seat}`, against);
  }
  if (as) query.set("option.bot0", as);
  return `play?${query}`;
}

/**
 * @param {GameEntry} game
 * @param {Values} values
 * @param {string} fighter
 * @returns {string} The link at which a fighter meets the chosen computer, or else the first bot.
 */
export function fighterMatchLink(game, values, fighter) {
  const isPerson = [PERSON, THIS_KEYBOARD].includes(values.against);
  const against = isPerson ? game.bots[0] : values.against;
  return newMatchLink(game, { ...values, against, as: fighter });
}
