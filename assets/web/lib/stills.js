// Plays a check's replays side by side. One unseen client draws each picture, and the page copies it
// to its place. A student's report joins this file to others, so it must keep to one import.

import {
  runFrameNow,
  sendFileToClient,
  sendToClient,
  startClient,
  stopOwnFrames,
} from "./client.js";

/** @typedef {{place: number[], ticks: number | null}} Still */
/** @typedef {{replay: number, canvas: HTMLCanvasElement}} Side */

const TICKS_PER_SECOND = 60;
/** Play starts this long before the moment that matters, to show what led up to it. */
const LEAD_IN_TICKS = 3 * TICKS_PER_SECOND;
/** The side of the client's canvas in device pixels, at which a stage of 480 has a whole scale. */
const CANVAS_SIDE = devicePixelRatio > 1 ? 960 : 560;

/** @type {HTMLCanvasElement} */
let clientCanvas;
let replayCount = 0;
let onStill = (/** @type {Still} */ _still) => {};
/** The client has one canvas, so each picture waits for the last. */
let lastPicture = Promise.resolve(0);
/** @type {Comparison | null} */
let playing = null;

/** @returns {boolean} Whether this browser can draw replays. */
export function canDrawStills() {
  return Boolean(document.createElement("canvas").getContext("webgl"));
}

/**
 * Starts the client that draws the pictures.
 * @param {HTMLCanvasElement} canvas The page's `#glcanvas`, which its styles keep out of sight.
 * @param {(file: string) => string} [locate] Gives the address of one of the client's files.
 * @returns {Promise<void>}
 */
export async function startStills(canvas, locate) {
  clientCanvas = canvas;
  canvas.style.width = canvas.style.height = `${CANVAS_SIDE / devicePixelRatio}px`;
  await new Promise((resolve, reject) => {
    /** @type {import("./client.js").Handlers} */
    const handlers = {
      onMessage: (message) => message.type === "still" && onStill(message),
      onFirstFrame: () => resolve(null),
    };
    // A client needs a server's address, though this one never uses it.
    startClient({ stills: true, server: "report.invalid" }, handlers, locate).catch(reject);
  });
  stopOwnFrames();
}

/**
 * Gives the client a replay, and a figure the canvas that will show it.
 * @param {Element} figure
 * @param {string} label
 * @param {ArrayBuffer} file
 * @returns {Side}
 */
export function addSide(figure, label, file) {
  sendFileToClient(file);
  const canvas = figure.appendChild(element("canvas", { role: "img", ariaLabel: label }));
  return { replay: replayCount++, canvas };
}

/**
 * Draws one tick of a replay.
 * @param {Side} side
 * @param {number} tick
 * @returns {Promise<number>} The replay's last tick.
 */
function drawSide({ replay, canvas }, tick) {
  const draw = (/** @type {(ticks: number) => void} */ done) => {
    onStill = ({ place: [x, y, width, height], ticks }) => {
      Object.assign(canvas, { width, height });
      if (ticks !== null) canvas.getContext("2d")?.drawImage(clientCanvas, -x, -y);
      done(ticks ?? 0);
    };
    sendToClient({ type: "still", replay, tick });
    runFrameNow();
  };
  lastPicture = lastPicture.then(() => new Promise(draw));
  return lastPicture;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/** One check's replays, which move together. */
export class Comparison {
  tick = 0;
  lastTick = 0;
  /** The first tick that differs. A check that names none opens at its end. */
  moment = 0;
  play = element("button", {
    textContent: "Play",
    className: "play",
    onclick: () => this.toggle(),
  });
  slider = element("input", { type: "range", ariaLabel: "Tick" });
  position = element("output", { ariaLive: "off" });
  back = element("button", { onclick: () => this.seek(this.moment) });

  /**
   * @param {HTMLElement} box
   * @param {Side[]} sides
   */
  constructor(box, sides) {
    this.box = box;
    this.sides = sides;
  }

  /** @returns {Promise<HTMLElement>} The controls, for the caller to place. */
  async open() {
    const named = this.box.dataset.tick;
    await this.show(Number(named ?? 2 ** 31));
    this.moment = this.tick;
    this.back.textContent = `Back to tick ${this.moment}`;
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    const step = (/** @type {number} */ ticks, /** @type {string} */ textContent) => {
      const ariaLabel = `${textContent} tick`;
      return element("button", {
        textContent,
        ariaLabel,
        onclick: () => this.seek(this.tick + ticks),
      });
    };
    const controls = element("div", { className: "controls" });
    controls.append(
      this.play,
      step(-1, "−1"),
      step(1, "+1"),
      this.slider,
      this.position,
      this.back,
    );
    await this.show(this.moment);
    return controls;
  }

  /** @param {number} tick */
  async show(tick) {
    const wanted = Math.max(0, tick);
    const lengths = await Promise.all(this.sides.map((side) => drawSide(side, wanted)));
    this.lastTick = Math.max(...lengths);
    this.tick = Math.min(wanted, this.lastTick);
    for (const [at, { canvas }] of this.sides.entries())
      canvas.classList.toggle("ended", this.tick > lengths[at]);
    Object.assign(this.slider, { max: this.lastTick, value: this.tick });
    const isMoment = this.tick === this.moment && "tick" in this.box.dataset;
    const what = this.sides.length > 1 ? "the first difference" : "where it goes wrong";
    this.position.value = `Tick ${this.tick}${isMoment ? `: ${what}` : ` of ${this.lastTick}`}`;
    this.box.classList.toggle("at-moment", isMoment);
    this.back.disabled = this.tick === this.moment;
  }

  /** @param {number} tick */
  seek(tick) {
    playing?.pause();
    this.show(tick);
  }

  pause() {
    if (playing === this) playing = null;
    this.play.textContent = "Play";
  }

  async toggle() {
    const wasPlaying = playing === this;
    playing?.pause();
    if (wasPlaying) return;
    playing = this;
    this.play.textContent = "Pause";
    const startsAgain = this.tick === this.moment || this.tick === this.lastTick;
    const from = startsAgain ? Math.max(0, this.moment - LEAD_IN_TICKS) : this.tick;
    const run = { from, since: performance.now() };
    this.run = run;
    while (playing === this && this.run === run) {
      await this.show(
        from + Math.floor(((performance.now() - run.since) * TICKS_PER_SECOND) / 1000),
      );
      if (this.tick === this.lastTick) return this.pause();
      await new Promise(requestAnimationFrame);
    }
  }
}
