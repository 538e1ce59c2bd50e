// Telling apart people who have the same name.

import { isolate, namesakes } from "../lib/format.js";

/** @typedef {{id: string, name: string, student_id: string}} Person */

/**
 * @param {Omit<Person, "name">} person
 * @returns {string} The student's id or, for someone who has none, the end of the server's own.
 */
export function tagOf({ id, student_id }) {
  return student_id || `#${id.slice(-4)}`;
}

/**
 * @param {Person[]} people
 * @returns {Map<string, string>} The tag of each person whose name someone else has, by their id.
 */
export function namesakeTags(people) {
  const alike = namesakes(people, ({ name }) => name);
  return new Map([...alike].map((person) => [person.id, tagOf(person)]));
}

/**
 * @param {string} name
 * @param {string} [tag]
 * @returns {string}
 */
export function withTag(name, tag) {
  return tag ? `${isolate(name)} (${isolate(tag)})` : isolate(name);
}
