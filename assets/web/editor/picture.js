// The picture of a level, which can be painted on, moved and zoomed.

import { html, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { contains, fitted, kept, middleOf, seenBy, zoomed } from "./camera.js";
import { RepeatButton } from "./controls.js";
import { drawWorld } from "./drawing.js";
import { areaOf, drag, eraserOf, itemAt, paint } from "./gestures.js";
import { Overlay } from "./overlay.js";

/** @import { Area, Item, LevelView, Solution } from "../lib/answers.js" */
/** @import { Camera, Point, Size } from "./camera.js" */
/** @import { Brush } from "./gestures.js" */
/** @import { LevelSession } from "./level-session.js" */
/** @import { Mark } from "./overlay.js" */
/** @typedef {PointerEvent & {currentTarget: HTMLElement}} PictureEvent */

/** A press that moves fewer screen pixels than this is a click. */
const SLOP = 4;
const ZOOM_STEP = 1.4;
/** Where a level has no cells, an arrow key moves by this many pixels. */
const KEY_STEP = 8;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS =
  "The level. The arrows move the pointer or what is selected, Space uses the tool, and Delete removes what is selected.";

/**
 * The parent gives each level a new key.
 * @param {object} props
 * @param {LevelSession} props.session
 * @param {LevelView} props.view
 * @param {Brush | undefined} props.brush Without one, the pointer selects and drags.
 * @param {boolean} props.fillsBox
 * @param {Mark[]} props.marks
 * @param {Solution | null} props.solution
 * @param {(item: Item | undefined, point: Point) => void} props.onPick
 */
export function Picture({ session, view, brush, fillsBox, marks, solution, onPick }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const size = useSize(canvas);
  const [chosen, setCamera] = useState(/** @type {Camera | null} */ (null));
  const [pointer, setPointer] = useState(/** @type {Point | null} */ (null));
  const gesture = useRef(/** @type {((event: PictureEvent) => void) | null} */ (null));
  const { bounds } = view;
  const camera = chosen ? kept(chosen, bounds, size) : fitted(bounds, size);
  const seen = seenBy(camera, size);
  const selected = view.items.find(({ id }) => id === session.selected);
  const covered = brush && pointer && areaOf(brush, pointer, bounds);
  const ghost = covered && brush.sprite && brush.snap.every(Boolean) && !gesture.current;

  useLayoutEffect(() => {
    if (!canvas.current) return;
    const [width, height] = [size.w, size.h].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.current.width !== width || canvas.current.height !== height) {
      Object.assign(canvas.current, { width, height });
    }
    drawWorld(canvas.current, seen, ghost ? [[brush.sprite, covered]] : []);
  }, [view, JSON.stringify([size, camera, ghost && [brush.sprite, covered]])]);

  const bringIntoSight = (/** @type {Point} */ point) => {
    if (contains(seen, point) || size.w === 0) return;
    setCamera({ ...camera, x: point.x - seen.w / 2, y: point.y - seen.h / 2 });
  };
  const focus = solution?.stuck[0] ?? marks.find(({ kind }) => kind === "caret")?.place;
  useLayoutEffect(() => focus && bringIntoSight(middleOf(focus)), [JSON.stringify(focus)]);

  const pointOf = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const { left, top } = canvas.current?.getBoundingClientRect() ?? { left: 0, top: 0 };
    return {
      x: seen.x + (clientX - left) / camera.zoom,
      y: seen.y + (clientY - top) / camera.zoom,
    };
  };
  const pick = (/** @type {Point} */ point) => {
    const item = itemAt(view, point);
    session.select(item?.id ?? null);
    onPick(item, point);
    return item;
  };
  const press = (/** @type {PictureEvent} */ down) => {
    if (!down.isPrimary) return;
    down.currentTarget.setPointerCapture(down.pointerId);
    const start = pointOf(down);
    const inHand = [brush, undefined, eraserOf(view)][down.button];
    if (inHand && view.tools.length > 0) {
      const carryOn = paint(session, inHand, start, bounds, fillsBox !== down.shiftKey);
      gesture.current = (event) => carryOn(pointOf(event));
      return;
    }
    const item = down.button === 0 ? pick(start) : undefined;
    const carry = item && drag(session, item, start);
    let hasMoved = false;
    gesture.current = (event) => {
      const [across, downward] = [event.clientX - down.clientX, event.clientY - down.clientY];
      hasMoved ||= Math.hypot(across, downward) > SLOP;
      if (!hasMoved) return;
      const { x, y, zoom } = camera;
      if (carry) carry(pointOf(event));
      else setCamera({ x: x - across / zoom, y: y - downward / zoom, zoom });
    };
  };
  const move = (/** @type {PictureEvent} */ event) => {
    if (!event.isPrimary) return;
    gesture.current?.(event);
    setPointer(pointOf(event));
  };
  const release = () => {
    gesture.current = null;
  };
  const scroll = (/** @type {WheelEvent} */ event) => {
    const [isWide, isTall] = [bounds.w > seen.w, bounds.h > seen.h];
    if (!event.ctrlKey && !isWide && !isTall) return;
    event.preventDefault();
    const { deltaX, deltaY, ctrlKey } = event;
    if (ctrlKey) return setCamera(zoomed(camera, 2 ** (-deltaY / 300), pointOf(event)));
    const [x, y] = isTall ? [deltaX, deltaY] : [deltaX + deltaY, 0];
    setCamera({ ...camera, x: camera.x + x / camera.zoom, y: camera.y + y / camera.zoom });
  };
  const type = (/** @type {KeyboardEvent} */ event) => {
    const step = view.cell || KEY_STEP;
    const middle = middleOf(seen);
    const [x, y] = [middle.x, middle.y].map((at) => (Math.floor(at / step) + 0.5) * step);
    const at = pointer ?? { x, y };
    const [across, down] = ARROWS[event.key]?.map((unit) => unit * step) ?? [];
    if (across !== undefined && selected && !brush) {
      session.edit(({ items }) => {
        const { id, place } = items.find(({ id }) => id === session.selected) ?? selected;
        return { kind: "move", item: id, x: place.x + across, y: place.y + down };
      });
    } else if (across !== undefined) {
      setPointer({ x: at.x + across, y: at.y + down });
      bringIntoSight({ x: at.x + across, y: at.y + down });
    } else if (event.key === " " || (event.key === "Enter" && !event.ctrlKey && !event.metaKey)) {
      if (brush) paint(session, brush, at, bounds, false);
      else pick(at);
    } else if (["Delete", "Backspace"].includes(event.key) && selected) {
      session.edit({ kind: "remove", item: selected.id });
    } else if (event.key === "Escape") session.select(null);
    else return;
    event.preventDefault();
  };

  const hovered = !brush && pointer ? itemAt(view, pointer) : undefined;
  const aim = covered || hovered?.place || (pointer && cellAt(view, pointer));
  const ownMarks = [
    ...(aim ? [{ kind: "pointer", place: aim }] : []),
    ...(selected ? [{ kind: "selected", place: selected.place }] : []),
  ];
  const zoomBy = (/** @type {number} */ factor) => () =>
    setCamera(zoomed(camera, factor, middleOf(seen)));
  const slide = (/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget }) =>
    setCamera({ ...camera, x: currentTarget.valueAsNumber - seen.w / 2 });
  return html`
    <div class="picture ${brush ? "painting" : hovered ? "over-item" : ""}">
      <canvas ref=${canvas} tabindex="0" role="application" aria-label=${KEYS}
        onPointerDown=${press} onPointerMove=${move} onPointerUp=${release} onPointerCancel=${release}
        onPointerLeave=${() => setPointer(null)} onWheel=${scroll} onKeyDown=${type}
        onContextMenu=${(/** @type {Event} */ event) => event.preventDefault()} />
      ${size.w > 0 && html`<${Overlay} view=${view} seen=${seen} zoom=${camera.zoom} marks=${[...marks, ...ownMarks]} solution=${solution} />`}
    </div>
    <div class="picture-bar">
      <span class="muted whereabouts">${describe(view, pointer, hovered ?? brush)}</span>
      ${
        bounds.w > seen.w &&
        html`<input type="range" aria-label="Scroll along the level" min=${bounds.x} max=${bounds.x + bounds.w}
          step="16" value=${middleOf(seen).x} onInput=${slide} />`
      }
      <${RepeatButton} aria-label="Zoom out" action=${zoomBy(1 / ZOOM_STEP)}>−<//>
      <${RepeatButton} action=${() => setCamera(null)}>Fit<//>
      <${RepeatButton} aria-label="Zoom in" action=${zoomBy(ZOOM_STEP)}>+<//>
    </div>`;
}

/**
 * @param {{current: HTMLElement | null}} element
 * @returns {Size} The element's size in CSS pixels.
 */
function useSize(element) {
  const [size, setSize] = useState({ w: 0, h: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize({ w: contentRect.width, h: contentRect.height }),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

/**
 * @param {LevelView} view
 * @param {Point} point
 * @returns {Area | null} The cell there or, if the level has no cells, a dot.
 */
function cellAt({ cell, bounds }, point) {
  if (!contains(bounds, point)) return null;
  const side = cell || KEY_STEP;
  const [x, y] = [point.x, point.y].map((at) => Math.floor(at / side) * side);
  return { x, y, w: side, h: side };
}

/**
 * @param {LevelView} view
 * @param {Point | null} point
 * @param {{label: string} | undefined} thing What is under the pointer, or in hand.
 * @returns {string}
 */
function describe({ cell, cells_are_characters, title_lines, bounds }, point, thing) {
  if (!point || !contains(bounds, point)) return thing?.label ?? "";
  const where = cells_are_characters
    ? `line ${title_lines + Math.floor(point.y / cell) + 1}, column ${Math.floor(point.x / cell) + 1}`
    : !cell && `${Math.round(point.x)}, ${Math.round(point.y)}`;
  return [thing?.label, where].filter(Boolean).join(" · ");
}
