// The shapes of what the server lists, as in shared/src/message.rs.

/**
 * @typedef {object} Controls
 * @property {Record<string, string[]>} bindings
 * @property {Record<string, string[]>[]} shared_keyboard
 * @property {boolean} typing
 * @property {boolean} pointer
 */

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {string} title
 * @property {string} blurb
 * @property {string[]} packs
 * @property {Record<string, string[]>} options
 * @property {Record<string, [number, number]>} seats
 * @property {string[]} bots
 * @property {string[]} bot_modes
 * @property {string[]} [fighters] Present if the game takes them.
 * @property {Controls} controls
 * @property {{pack: string, file: string, line: number | null, message: string}[]} problems
 */

/**
 * @typedef {object} Room
 * @property {string} room
 * @property {string} game
 * @property {string} pack
 * @property {string} phase
 * @property {string[]} players
 * @property {number} free_seats
 * @property {number} spectators
 */

/**
 * @typedef {object} Replay
 * @property {string} id
 * @property {string} game
 * @property {string} pack
 * @property {string[]} players
 * @property {number} ticks
 * @property {number} started_at
 */

const TICKS_PER_SECOND = 60;

/**
 * @param {number} ticks
 * @returns {string} As `m:ss`.
 */
export function duration(ticks) {
  const seconds = Math.round(ticks / TICKS_PER_SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/**
 * @typedef {object} Board
 * @property {string} game
 * @property {string} pack
 * @property {Record<string, string>} options
 * @property {{name: string, score: number, replay: string}[]} rows
 */
