// What the tests of coursework share.

import fs from "node:fs";
import path from "node:path";
import { openPage, SOURCES } from "./harness.js";
import { LAPTOP, send } from "./lab.js";

export const SNAKE = fs.readFileSync(path.join(SOURCES, "kits/examples/python/snake.py"), "utf8");

/** Sets a hand-in, and gives its id. */
export async function setHandIn(server, terms) {
  return (await send(server, "POST", "contests", { kind: "hand-in", title: "Snake", ...terms })).id;
}

/** Hands in a file as a student, and gives the receipt. */
export async function handIn(server, id, { code }, name, body) {
  const request = { method: "POST", headers: { "X-Player": code }, body };
  return (await fetch(`${server.url}/api/contests/${id}/submissions?name=${name}`, request)).json();
}

export function openWork(server, { code }, options = LAPTOP) {
  return openPage(`${server.url}/work#player=${code}`, options);
}

/** Gives each student's stored mark and comment, in the roster's order. */
export async function marksOf(server, id) {
  const { rows } = await server.api(`api/admin/contests/${id}`);
  return rows.map(({ mark }) => [mark.mark, mark.comment]);
}

/** Waits until the marking screen shows a student. */
export function marking(page, name) {
  return page.getByRole("heading", { level: 1, name }).waitFor();
}
