// The names and scores under the wall's matches. The client places them, in
// client/src/wall/caption.rs, and the page writes them with the browser's fonts.

import { html, useLayoutEffect, useRef } from "../lib/preact.js";

/**
 * @typedef {object} SeatLine
 * @property {number | null} seat The seat, if the match has several.
 * @property {number[]} colour Red, green, blue and alpha.
 * @property {string} name
 * @property {number | null} score
 * @property {boolean} present
 */
/**
 * @typedef {object} Caption Its lengths are in device pixels.
 * @property {string} room
 * @property {number[]} place The left, top, width and height.
 * @property {number} letter
 * @property {number} columns
 * @property {string | null} headline
 * @property {SeatLine[]} seats
 */

/** @param {{captions: Caption[]}} props */
export function Captions({ captions }) {
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => condenseNames(list.current));
  const items = captions.map(({ room, place, letter, columns, headline, seats }) => {
    const [left, top, width, height, fontSize] = [...place, letter].map(
      (length) => `${length / devicePixelRatio}px`,
    );
    const gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
    return html`
      <li key=${room} data-room=${room} style=${{ left, top, width, height, fontSize, gridTemplateColumns }}>
        ${headline && html`<p class="headline">${headline}</p>`}
        ${seats.map((line) => html`<${Seat} ...${line} />`)}
      </li>`;
  });
  return html`<ul ref=${list} id="captions" aria-label="Players and scores">${items}</ul>`;
}

/**
 * Makes each name as narrow as it must be to fit, which keeps its letters' height.
 * @param {HTMLElement | null} list
 */
function condenseNames(list) {
  const names = /** @type {HTMLElement[]} */ ([...(list?.querySelectorAll(".name span") ?? [])]);
  const scales = names.map((name) => (name.parentElement?.clientWidth ?? 0) / name.offsetWidth);
  names.forEach((name, at) => {
    name.style.transform = scales[at] < 1 ? `scaleX(${scales[at]})` : "";
  });
}

/** @param {SeatLine} props */
function Seat({ seat, colour, name, score, present }) {
  const background = `rgb(${colour.slice(0, 3).join(" ")})`;
  return html`
    <p class=${present ? "" : "away"}>
      ${seat !== null && html`<span class="seat" style=${{ background }}>${seat + 1}</span>`}
      <span class="name"><span dir="auto">${name}</span></span>
      <b class="score">${score}</b>
    </p>`;
}
