// What `api/admin/overview` gives, and what a tab of the dashboard provides.

/**
 * @typedef {object} Person
 * @property {string} id
 * @property {string} name
 * @property {string} own_name
 * @property {string} student_id
 * @property {boolean} guest
 * @property {boolean} enrolled
 * @property {boolean} barred
 * @property {number | null} seen_at
 * @property {boolean} came
 * @property {number} matches
 */

/**
 * @typedef {object} Connection
 * @property {number} id
 * @property {string} address
 * @property {{id: string, name: string} | null} player
 * @property {string | null} room
 * @property {number | null} seat
 * @property {number | null} round_trip_ms
 */

/**
 * @typedef {import("../lib/listings.js").Room & {
 *   tick: number, frozen: boolean, standings: {name: string, score: number}[]}} Room
 */

/**
 * @typedef {object} Load
 * @property {number} connections
 * @property {number} spectators
 * @property {number} busy_percent
 * @property {boolean} refusing
 * @property {boolean} all_paused
 * @property {string[]} faults
 */

/** @typedef {{id: string, name: string, archived: boolean, current: boolean, students: number}} Class */

/**
 * @typedef {object} Lab
 * @property {string} address
 * @property {string} link
 * @property {string | null} code
 * @property {string} class
 * @property {boolean} guests
 * @property {boolean} hide_names
 * @property {string | null} announcement
 */

/**
 * @typedef {object} Overview
 * @property {Lab} lab
 * @property {string[]} addresses
 * @property {boolean} loopback_only
 * @property {boolean} code_can_change
 * @property {boolean} remote_seen
 * @property {Load} load
 * @property {{name: string, load: Load}[]} nodes Empty unless there is a cluster.
 * @property {Class[]} classes
 * @property {Person[]} people
 * @property {Connection[]} connections
 * @property {Room[]} rooms
 * @property {number} unapproved
 */

/**
 * @typedef {object} Tab
 * @property {string} id What follows `#tab=`.
 * @property {string} title
 * @property {(overview: Overview) => number} [count] Shown beside the title, unless it is 0.
 * @property {HTMLElement} panel
 * @property {(overview: Overview) => void | Promise<void>} update Called while it is shown.
 */

export {};
