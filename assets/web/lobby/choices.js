// What a player can choose for a new match, and the link that starts it.

import { optionLabel, withAuthor } from "../lib/format.js";

/** @import { GameEntry } from "../lib/answers.js" */
/** @typedef {{name: string, label: string, choices: [value: string, text: string][]}} Menu */
/** @typedef {Record<string, string>} Values The value of each menu, by the menu's name. */

/** The value of the menus `against` and `as` that puts a person in the seat. */
const PERSON = "";
const THIS_KEYBOARD = "/keyboard";
/** The value of an option's menu that leaves the option to the pack. */
const PACKS_OWN = "";
const FULL_SPEED = "100";
/** @type {Menu["choices"]} */
const SPEEDS = [FULL_SPEED, "75", "50", "25"].map((percent) => [percent, `${percent} %`]);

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
    const choices = named(usual);
    // The game's defaults suit its first pack. Any other may have its own.
    if (values.pack !== game.packs[0] && usual.length > 1)
      choices.unshift([PACKS_OWN, "as the pack has it"]);
    add(`option.${name}`, optionLabel(name), choices);
  }
  const mode = modeOf(game, values);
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
  const isAlone = values.seats === "1" || computers.includes(values.against);
  // A game that is typed waits for its player anyway.
  if (isAlone && !values.as && !game.controls.typing && !game.options.speed) {
    add("option.speed", "Speed", SPEEDS);
  }
  return { menus, values };
}

/**
 * @param {GameEntry} game
 * @param {Values} values
 * @returns {string}
 */
function modeOf(game, values) {
  return values["option.mode"] || (game.options.mode?.[0] ?? "");
}

/**
 * Names only the options that the player has chosen, since the pack may have its own defaults.
 * @param {GameEntry} game
 * @param {Values} chosen
 * @returns {URLSearchParams}
 */
function queryOf(game, chosen) {
  const { values } = menusOf(game, chosen);
  const options = Object.entries(values).filter(
    ([name, value]) => name.startsWith("option.") && value !== PACKS_OWN && value === chosen[name],
  );
  const query = new URLSearchParams([["game", game.id], ["pack", values.pack], ...options]);
  if (values.seats !== "1") query.set("seats", values.seats);
  return query;
}

/**
 * @param {GameEntry} game
 * @param {Values} chosen
 * @returns {string} The link that starts the match.
 */
export function newMatchLink(game, chosen) {
  const { against, as, seats } = menusOf(game, chosen).values;
  const query = queryOf(game, chosen);
  if (against === THIS_KEYBOARD) {
    query.set("share-keyboard", "");
  } else if (against) {
    for (let seat = 1; seat < Number(seats); seat++) query.set(`option.bot${seat}`, against);
  }
  if (as) query.set("option.bot0", as);
  return `play?${query}`;
}

/**
 * If the chosen mode is for one player, this takes the first pack and another mode instead. One
 * with bots is best, since a bot can then stand in for the classmate.
 * @param {GameEntry} game
 * @param {Values} chosen
 * @returns {string | undefined} The link that meets a classmate, unless the game is only for one.
 */
export function quickMatchLink(game, chosen) {
  const isShared = (/** @type {string} */ mode) => game.seats[mode]?.[1] > 1;
  const mode = game.bot_modes.findLast(isShared) ?? Object.keys(game.seats).find(isShared);
  if (mode === undefined) return undefined;
  const suits = isShared(modeOf(game, menusOf(game, chosen).values));
  const query = queryOf(game, suits ? chosen : { "option.mode": mode });
  if (!query.has("seats")) query.set("seats", "2");
  query.delete("option.speed");
  query.set("quick", "1");
  return `play?${query}`;
}

/**
 * @param {GameEntry} game
 * @param {Values} chosen
 * @param {string} fighter
 * @returns {string} The link at which a fighter meets the chosen computer, or else the first bot.
 */
export function fighterMatchLink(game, chosen, fighter) {
  const { against } = menusOf(game, chosen).values;
  const isPerson = [PERSON, THIS_KEYBOARD].includes(against);
  // The list of games was loaded before the fighter was sent in.
  const withFighter = { ...game, fighters: [...(game.fighters ?? []), fighter] };
  return newMatchLink(withFighter, {
    ...chosen,
    against: isPerson ? game.bots[0] : against,
    as: fighter,
  });
}
