// The map of a pack whose levels lead to each other, as an adventure's pages do.

import { html, useLayoutEffect, useRef } from "../lib/preact.js";

/** @import { MapPlace, Solution } from "../lib/answers.js" */
/** @import { LevelSession } from "./level-session.js" */

/** The CSS pixels from one cell to the next, across and down. */
const [ACROSS, DOWN] = [128, 46];

/** @param {{session: LevelSession, places: MapPlace[], solution: Solution | null, onShow: (path: string) => void}} props */
export function LevelMap({ session, places, solution, onShow }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const slots = places.flatMap((place) => place.slots);
  const cells = [...places, ...slots].map(({ cell }) => cell);
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const along = cells.map((cell) => cell[axis]);
    return [Math.min(...along), Math.max(...along)];
  });
  const middle = (/** @type {number[]} */ [col, row]) => [
    (col - left + 0.5) * ACROSS,
    (row - top + 0.5) * DOWN,
  ];
  const at = (/** @type {number[]} */ cell) => ({ left: middle(cell)[0], top: middle(cell)[1] });
  useLayoutEffect(() => {
    const [x, y] = middle(places.find(({ file }) => file === session.level)?.cell ?? [left, top]);
    box.current?.scrollTo(x - box.current.clientWidth / 2, y - box.current.clientHeight / 2);
  }, [session.level, left, top]);

  const route = solution?.steps.map(([, file]) => file) ?? [];
  const lines = places.flatMap(({ cell, links }) =>
    links.map(
      ([to, isOpen]) =>
        html`<path class=${isOpen ? "" : "shut"} d="M${middle(cell)}L${middle(places[to].cell)}" />`,
    ),
  );
  const buttons = places.map(({ file, label, badge, cell }) => {
    const isUnreached = solution?.unreached.includes(file);
    const isOnRoute = route.includes(file) || (solution?.wins && badge === "end");
    const tag = isUnreached ? "out of reach" : badge;
    return html`
      <button key=${file} type="button" class=${isUnreached ? "unreached" : isOnRoute ? "on-route" : ""} style=${at(cell)}
        title=${label} aria-current=${file === session.level} onClick=${() => onShow(file)}>
        <span>${label}</span>${tag && html`<small>${tag}</small>`}
      </button>`;
  });
  const adders = slots.map(
    ({ label, cell, field, value }) => html`
      <button key=${field} type="button" class="slot" style=${at(cell)} title=${label} aria-label=${label}
        onClick=${() => session.edit({ kind: "set", field, value })}>+</button>`,
  );
  const size = { width: (right - left + 1) * ACROSS, height: (bottom - top + 1) * DOWN };
  return html`
    <nav ref=${box} class="level-map" aria-label="Map">
      <div style=${size}><svg aria-hidden="true" ...${size}>${lines}</svg>${buttons}${adders}</div>
    </nav>`;
}
