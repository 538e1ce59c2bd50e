// Turns a press, a drag and a release on the picture into edits.

import { contains } from "./camera.js";

/** @import { Area, Item, LevelView, Tool } from "../lib/answers.js" */
/** @import { Point } from "./camera.js" */
/** @import { Edit, LevelSession } from "./level-session.js" */
/** @typedef {Pick<Tool, "id" | "label" | "sprite" | "size" | "snap" | "repeats">} Brush */

export const ERASER = "(eraser)";
/** Where a level has no cells, the eraser is a square of this side. */
const ERASER_SIDE = 16;

/**
 * @param {LevelView} view
 * @returns {Brush}
 */
export function eraserOf({ cell, cells_are_characters }) {
  const [side, step] = cells_are_characters ? [cell, cell] : [ERASER_SIDE, 4];
  const shape = /** @type {Pick<Tool, "size" | "snap">} */ ({
    size: [side, side],
    snap: [step, step],
  });
  return { id: ERASER, label: "Eraser", sprite: "", repeats: true, ...shape };
}

/**
 * @param {Brush} brush
 * @param {Point} point
 * @param {Area} bounds
 * @returns {Area} What the brush covers when the pointer is at this point.
 */
export function areaOf({ size: [w, h], snap: [across, down] }, point, bounds) {
  /** @type {(at: number, step: number, edge: number) => number} */
  const snapped = (at, step, edge) => (step ? Math.round(at / step) * step + 0 : edge);
  const [x, y] = [point.x - w / 2, point.y - h / 2];
  return { x: snapped(x, across, bounds.x), y: snapped(y, down, bounds.y), w, h };
}

/**
 * @param {LevelView} view
 * @param {Point} point
 * @returns {Item | undefined} The frontmost item there.
 */
export function itemAt({ items }, point) {
  return items.findLast(({ place }) => contains(place, point));
}

/**
 * Starts to paint.
 * @param {LevelSession} session
 * @param {Brush} brush
 * @param {Point} start
 * @param {Area} bounds
 * @param {boolean} fillsBox Whether the drag is the diagonal of a box, and not a line.
 * @returns {(point: Point) => void} Carries the stroke on.
 */
export function paint(session, brush, start, bounds, fillsBox) {
  const [stroke, first] = [{}, areaOf(brush, start, bounds)];
  const visited = /** @type {Map<string, Area>} */ (new Map());
  let [last, sent] = [start, ""];
  const areasUpTo = (/** @type {Point} */ point) => {
    const area = areaOf(brush, point, bounds);
    if (!brush.repeats) return [area];
    if (fillsBox) return [around(first, area)];
    // A quick drag reports few points, so the line between them is filled in.
    const stride = Math.min(...brush.size) / 2;
    const steps = Math.ceil(Math.hypot(point.x - last.x, point.y - last.y) / stride) || 1;
    for (let step = 0; step <= steps; step += 1) {
      const [x, y] = [(point.x - last.x) * (step / steps), (point.y - last.y) * (step / steps)];
      const passed = areaOf(brush, { x: last.x + x, y: last.y + y }, bounds);
      visited.set(`${passed.x},${passed.y}`, passed);
    }
    last = point;
    return [...visited.values()];
  };
  const carryOn = (/** @type {Point} */ point) => {
    const areas = areasUpTo(point);
    const summary = JSON.stringify([areas.length, areas.at(-1)]);
    if (summary === sent) return;
    sent = summary;
    /** @type {Edit} */
    const edit =
      brush.id === ERASER ? { kind: "erase", areas } : { kind: "paint", tool: brush.id, areas };
    session.edit(edit, stroke);
  };
  carryOn(start);
  return carryOn;
}

/**
 * Starts to drag an item.
 * @param {LevelSession} session
 * @param {Item} item
 * @param {Point} start
 * @returns {(point: Point) => void} Carries the item on.
 */
export function drag(session, { id, place }, start) {
  const stroke = {};
  return (point) => {
    const [x, y] = [place.x + point.x - start.x, place.y + point.y - start.y].map(Math.round);
    session.edit({ kind: "move", item: id, x, y }, stroke);
  };
}

/**
 * @param {Area} a
 * @param {Area} b
 * @returns {Area}
 */
function around(a, b) {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { x, y, w: Math.max(a.x + a.w, b.x + b.w) - x, h: Math.max(a.y + a.h, b.y + b.h) - y };
}
