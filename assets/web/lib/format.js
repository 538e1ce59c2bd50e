// Numbers, times and names as the pages write them.

const TICKS_PER_SECOND = 60;
/** The blocks of the scripts that run from right to left, and the marks that turn text around. */
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\u200f\u202a-\u202e\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const RIGHT_TO_LEFT_WORDS = new RegExp(
  `${RIGHT_TO_LEFT.source}(?: ?${RIGHT_TO_LEFT.source})*`,
  "gu",
);
/** @type {Record<string, string>} These letters have no accent that Unicode can take off. */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", ł: "l", ı: "i", ς: "σ" };

/**
 * @param {number} seconds
 * @returns {string} The length of time as `m:ss`.
 */
export function formatSeconds(seconds) {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/**
 * @param {number} ticks
 * @returns {string} The length of time as `m:ss`.
 */
export function formatTicks(ticks) {
  return formatSeconds(Math.round(ticks / TICKS_PER_SECOND));
}

/**
 * @param {number} seconds Seconds since 1970.
 * @returns {string} The time of day, with the date unless it is today's.
 */
export function formatTime(seconds) {
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}

/**
 * @param {string} address
 * @returns {string} The address as someone would type it.
 */
export function formatAddress(address) {
  return address.replace(/^http:\/\/|\/$/g, "");
}

/**
 * @param {string} option
 * @returns {string} The label of a game's option. People count seats from 1, and options from 0.
 */
export function optionLabel(option) {
  return option.replace(/(\d)$/, (seat) => ` of player ${Number(seat) + 1}`);
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} text
 * @returns {string}
 */
export function capitalize(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {string} message One of the server's messages, which may quote a name, and may lack a
 *   capital and a full stop.
 * @returns {string}
 */
export function sentence(message) {
  const whole = capitalize(message).replace(/(?<![.!?…])$/, ".");
  return whole.replace(RIGHT_TO_LEFT_WORDS, isolate);
}

/**
 * @param {string} text
 * @returns {string} The text without case or accents, so that `zoe` finds Zoë.
 */
export function searchKey(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return bare.replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

/**
 * Keeps a user's text from changing places with the words and numbers around it, as an Arabic name
 * would. Text that has an element to itself needs no such help.
 * @param {string} text
 * @returns {string}
 */
export function isolate(text) {
  return RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text;
}

/**
 * @param {string} name The name of a pack or a fighter.
 * @param {string | null} [author]
 * @returns {string} The name with its author's, unless the server has already added that.
 */
export function withAuthor(name, author) {
  if (!author) return isolate(name);
  const suffix = ` (${author})`;
  const bare = name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
  return `${isolate(bare)} (${isolate(author)})`;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} nameOf
 * @returns {Set<Item>} The items whose name another item has too.
 */
export function namesakes(items, nameOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const name = nameOf(item).toLowerCase();
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return new Set([...groups.values()].filter((group) => group.length > 1).flat());
}

/**
 * Joins facts into one line, and leaves out those that are empty, false or missing.
 * @param {unknown[]} facts
 * @returns {string}
 */
export function joinFacts(...facts) {
  return facts.filter(Boolean).map(String).map(isolate).join(" · ");
}
