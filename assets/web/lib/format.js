// Numbers, times and names as the pages write them.

const TICKS_PER_SECOND = 60;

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
 * Joins facts into one line, and leaves out those that are empty, false or missing.
 * @param {unknown[]} facts
 * @returns {string}
 */
export function joinFacts(...facts) {
  return facts.filter(Boolean).join(" · ");
}
