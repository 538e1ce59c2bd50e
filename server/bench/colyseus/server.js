// Colyseus, making the state changes of a match that Labcade simulated. It runs no rules.
// Usage: node server.js TRACE PATCHES_A_SECOND, where TRACE has a scene on each line.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

/**
 * @typedef {Record<string, string | number>} Fields
 * @typedef {{tick: number, phase: string, grid: string[], entities: Fields[], events: Fields[],
 *   hud: object, players: object[]}} Scene
 * @typedef {(state: InstanceType<typeof State>) => unknown} Change
 */

const TICKS_PER_SECOND = 60;
const ENTITY_FIELDS = ["kind", "x", "y", "w", "h", "facing", "state", "frame", "sprite", "debug"];
/** Events take turns in this many places, so that each outlives the slowest patch. */
const EVENT_PLACES = 32;
/** @type {Scene} */
const NOTHING = { tick: 0, phase: "", grid: [], entities: [], events: [], hud: {}, players: [] };

const Entity = schema(
  {
    kind: t.number(),
    x: t.int16(),
    y: t.int16(),
    w: t.uint16(),
    h: t.uint16(),
    facing: t.number(),
    state: t.number(),
    frame: t.uint8(),
    sprite: t.number(),
    debug: t.number(),
  },
  "Entity",
);
const Happening = schema({ kind: t.number(), x: t.int16(), y: t.int16() }, "Happening");
const State = schema(
  {
    phase: t.string(),
    cells: t.array("uint8"),
    entities: t.map(Entity),
    events: t.map(Happening),
    hud: t.map("number"),
  },
  "State",
);

/** @type {Map<string, number>} */
const words = new Map();

/**
 * Words are sent as small numbers, as a game that minds its bandwidth would send them.
 * @param {unknown} value
 */
function toNumber(value) {
  if (typeof value !== "string" && !Array.isArray(value)) return Number(value ?? 0);
  const word = String(value);
  if (!words.has(word)) words.set(word, words.size);
  return words.get(word) ?? 0;
}

/**
 * @param {unknown} value
 * @returns {[string, number][]}
 */
function flatten(value, path = "") {
  const isWords = Array.isArray(value) && typeof value[0] !== "object";
  if (isWords || typeof value !== "object" || value === null) return [[path, toNumber(value)]];
  return Object.entries(value).flatMap(([name, inner]) => flatten(inner, `${path}.${name}`));
}

/**
 * @param {Fields | undefined} before
 * @param {Fields} after
 * @returns {Change[]}
 */
function entityChanges(before, after) {
  const id = String(after.id);
  const changed = ENTITY_FIELDS.filter((name) => String(before?.[name]) !== String(after[name]));
  const fields = Object.fromEntries(changed.map((name) => [name, toNumber(after[name])]));
  if (!before) return [(state) => state.entities.set(id, Object.assign(new Entity(), fields))];
  return changed.length ? [(state) => Object.assign(state.entities.get(id) ?? {}, fields)] : [];
}

/**
 * Worked out before anything is measured, so that a tick costs only its assignments.
 * @param {Scene} before
 * @param {Scene} after
 */
function changesBetween(before, after) {
  const gone = new Map(before.entities.map((entity) => [entity.id, entity]));
  const changes = after.entities.flatMap((entity) => entityChanges(gone.get(entity.id), entity));
  for (const { id } of after.entities) gone.delete(id);
  for (const id of gone.keys()) changes.push((state) => state.entities.delete(String(id)));

  const cells = Buffer.from(before.grid.join(""));
  for (const [index, cell] of Buffer.from(after.grid.join("")).entries()) {
    if (cell !== cells[index]) changes.push((state) => Reflect.set(state.cells, index, cell));
  }
  const hud = new Map(flatten([before.hud, before.players]));
  for (const [name, value] of flatten([after.hud, after.players])) {
    if (value !== hud.get(name)) changes.push((state) => state.hud.set(name, value));
  }
  for (const [index, { kind, x, y }] of after.events.entries()) {
    const place = String((after.tick * 8 + index) % EVENT_PLACES);
    const fields = { kind: toNumber(kind), x: toNumber(x), y: toNumber(y) };
    changes.push((state) => state.events.set(place, Object.assign(new Happening(), fields)));
  }
  const { phase } = after;
  if (phase !== before.phase) changes.push((state) => Object.assign(state, { phase }));
  return changes;
}

const [trace, patchesPerSecond] = process.argv.slice(2);
/** @type {Scene[]} */
const scenes = readFileSync(trace, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const ticks = scenes.map((scene, at) => changesBetween(scene, scenes[(at + 1) % scenes.length]));

class TraceRoom extends Room {
  state = new State();
  /** @type {Map<string, boolean>} */
  keys = new Map();

  /** @param {{start: number}} options */
  onCreate({ start }) {
    let tick = start % scenes.length;
    for (const change of changesBetween(NOTHING, scenes[tick])) change(this.state);
    this.patchRate = 1000 / Number(patchesPerSecond);
    this.onMessage("key", (_client, { key, down }) => this.keys.set(key, down));
    this.setFixedTimestep(() => {
      for (const change of ticks[tick]) change(this.state);
      tick = (tick + 1) % ticks.length;
    }, TICKS_PER_SECOND);
  }
}

const http = createServer();
const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
server.define("trace", TraceRoom);
await server.listen(0, "127.0.0.1");
const { port } = /** @type {import("node:net").AddressInfo} */ (http.address());
console.log(`listening on http://127.0.0.1:${port}`);
