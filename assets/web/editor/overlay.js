// What the editor draws over the client's picture: the grid, marks, badges and the solver's way.

import { html, useMemo } from "../lib/preact.js";

/** @import { Area, LevelView, Solution } from "../lib/answers.js" */
/** @typedef {{kind: string, place: Area}} Mark Its kind is its class in the style sheet. */

/** Cells of fewer screen pixels than this get no grid lines. */
const MIN_GRID_PIXELS = 10;
const BADGE_PIXELS = 11;

/** @param {{view: LevelView, seen: Area, zoom: number, marks: Mark[], solution: Solution | null}} props */
export function Overlay({ view, seen, zoom, marks, solution }) {
  const { bounds, cell, items } = view;
  const grid = useMemo(() => gridPath(bounds, cell), [view]);
  const trails = useMemo(
    () => solution?.trails.map((trail) => `M${trail.join("L")}`).join("") ?? "",
    [solution],
  );
  const stuck = (solution?.stuck ?? []).map((place) => ({ kind: "stuck", place }));
  const boxes = [...stuck, ...marks].map(
    ({ kind, place }) => html`<path class=${kind} d=${boxPath(place)} />`,
  );
  const size = BADGE_PIXELS / zoom;
  const badges = items
    .filter(({ badge }) => badge)
    .map(({ badge, place: { x, y, h } }) => {
      const left = Math.max(x, seen.x) + size / 3;
      const top = h > 2.5 * size ? y + size * 1.1 : y - size / 3;
      return html`<text x=${left} y=${top} font-size=${size}>${badge}</text>`;
    });
  return html`
    <svg class="overlay" aria-hidden="true" viewBox="${seen.x} ${seen.y} ${seen.w} ${seen.h}">
      <path class="outside" d=${boxPath(seen) + boxPath(bounds)} />
      ${cell * zoom >= MIN_GRID_PIXELS && html`<path class="grid" d=${grid} />`}
      <path class="edge" d=${boxPath(bounds)} />
      ${trails && html`<path class="trail-edge" d=${trails} /><path class="trail" d=${trails} />`}
      <g>${boxes}</g>
      <g>${badges}</g>
    </svg>`;
}

/** @param {Area} area */
function boxPath({ x, y, w, h }) {
  return `M${x},${y}h${w}v${h}h${-w}z`;
}

/**
 * @param {Area} bounds
 * @param {number} cell
 * @returns {string}
 */
function gridPath({ x, y, w, h }, cell) {
  const lines = (/** @type {number} */ length) =>
    Array.from({ length: cell ? length / cell - 1 : 0 }, (_, index) => (index + 1) * cell);
  return [
    ...lines(w).map((at) => `M${x + at},${y}v${h}`),
    ...lines(h).map((at) => `M${x},${y + at}h${w}`),
  ].join("");
}
