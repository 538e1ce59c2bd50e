// Which part of a level is in the picture.

/** @import { Area } from "../lib/answers.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{w: number, h: number}} Size */
/** @typedef {Point & {zoom: number}} Camera The top left corner in the world, and its scale. */

/** The screen pixels that are kept clear around a level. */
const MARGIN = 14;
const [MIN_ZOOM, MAX_ZOOM] = [0.03, 6];
/** A level that is this many times as wide as it is high is scrolled along, and not shown whole. */
const LONG = 4;
const LONG_ZOOM = 0.8;

/**
 * @param {Area} bounds
 * @param {Size} size
 * @returns {Camera}
 */
export function fitted(bounds, size) {
  const [across, down] = [(size.w - 2 * MARGIN) / bounds.w, (size.h - 2 * MARGIN) / bounds.h];
  const zoom = bounds.w > LONG * bounds.h ? Math.min(down, LONG_ZOOM) : Math.min(across, down, 2);
  const camera = { x: bounds.x - MARGIN / zoom, y: bounds.y, zoom: Math.max(zoom, MIN_ZOOM) };
  return kept(camera, bounds, size);
}

/**
 * Keeps a camera on its level. Along an axis on which the whole level fits, it is centred.
 * @param {Camera} camera
 * @param {Area} bounds
 * @param {Size} size
 * @returns {Camera}
 */
export function kept({ x, y, zoom }, bounds, size) {
  /** @type {(at: number, start: number, length: number, pixels: number) => number} */
  const along = (at, start, length, pixels) => {
    const seen = pixels / zoom;
    if (length <= seen) return start - (seen - length) / 2;
    return Math.min(Math.max(at, start - seen / 3), start + length - (2 * seen) / 3);
  };
  return { x: along(x, bounds.x, bounds.w, size.w), y: along(y, bounds.y, bounds.h, size.h), zoom };
}

/**
 * @param {Camera} camera
 * @param {number} factor
 * @param {Point} about The point of the world that stays where it is.
 * @returns {Camera}
 */
export function zoomed({ x, y, zoom }, factor, about) {
  const next = Math.min(Math.max(zoom * factor, MIN_ZOOM), MAX_ZOOM);
  const shrink = zoom / next;
  return { x: about.x - (about.x - x) * shrink, y: about.y - (about.y - y) * shrink, zoom: next };
}

/**
 * @param {Camera} camera
 * @param {Size} size
 * @returns {Area}
 */
export function seenBy({ x, y, zoom }, { w, h }) {
  return { x, y, w: w / zoom, h: h / zoom };
}

/**
 * @param {Area} area
 * @returns {Point}
 */
export function middleOf({ x, y, w, h }) {
  return { x: x + w / 2, y: y + h / 2 };
}

/**
 * @param {Area} area
 * @param {Point} point
 * @returns {boolean}
 */
export function contains({ x, y, w, h }, point) {
  return point.x >= x && point.x < x + w && point.y >= y && point.y < y + h;
}
