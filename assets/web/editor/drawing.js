// Has the real client draw a level and its palette. The client works on one unseen canvas, from
// which each picture is copied. The other side is client/src/platform/web/excerpts.rs.

import {
  runFrameNow,
  sendFileToClient,
  sendToClient,
  startClient,
  stopOwnFrames,
} from "../lib/client.js";

/** @import { Area, Preview } from "../lib/answers.js" */

const clientCanvas = Object.assign(document.createElement("canvas"), { id: "glcanvas" });
/** The hashes of the pictures that the client holds. */
export const knownPictures = /** @type {Set<string>} */ (new Set());
/** What the client is to be given before it next draws. */
const waiting = {
  scene: "",
  pictures: /** @type {Map<string, string>} */ (new Map()),
};
/** @type {Promise<void> | undefined} */
let started;

/** @returns {Promise<void>} Settles when the client can draw. Nothing else here works before. */
export function startDrawing() {
  started ??= new Promise((resolve, reject) => {
    clientCanvas.ariaHidden = "true";
    document.body.append(clientCanvas);
    const handlers = { onMessage: () => {}, onFirstFrame: () => resolve(undefined) };
    startClient({ excerpts: true }, handlers).catch(reject);
  }).then(stopOwnFrames);
  return started;
}

/**
 * Gives the client the scene that all later pictures are of.
 * @param {Preview} preview
 */
export function loadScene({ scene, pictures }) {
  waiting.scene = scene;
  for (const [hash, picture] of Object.entries(pictures)) {
    waiting.pictures.set(hash, picture);
    knownPictures.add(hash);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Area} seen The part of the world that fills the canvas.
 * @param {[sprite: string, place: Area][]} sprites These are drawn faintly over the world.
 */
export function drawWorld(canvas, seen, sprites) {
  const place = [0, 0, canvas.width, canvas.height];
  const placed = sprites.map(([sprite, area]) => [sprite, listOf(area)]);
  draw(canvas, { type: "world", seen: listOf(seen), place, sprites: placed });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string} sprite
 */
export function drawIcon(canvas, sprite) {
  draw(canvas, { type: "icon", sprite, place: [0, 0, canvas.width, canvas.height] });
}

/** @param {Area} area */
function listOf({ x, y, w, h }) {
  return [x, y, w, h];
}

/**
 * @param {{type: string} & Record<string, unknown>} message
 * @param {string} base64 The file that the message announces.
 */
function send(message, base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
  sendFileToClient(bytes.buffer);
  sendToClient(message);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{type: string} & Record<string, unknown>} request
 */
function draw(canvas, request) {
  const { width, height } = canvas;
  if (width === 0 || height === 0) return;
  if (clientCanvas.width < width || clientCanvas.height < height) {
    const length = (/** @type {number[]} */ ...pixels) =>
      `${Math.ceil(Math.max(...pixels) / devicePixelRatio)}px`;
    clientCanvas.style.width = length(width, clientCanvas.width);
    clientCanvas.style.height = length(height, clientCanvas.height);
    dispatchEvent(new Event("resize"));
  }
  if (waiting.scene) send({ type: "scene" }, waiting.scene);
  for (const [hash, picture] of waiting.pictures) send({ type: "picture", hash }, picture);
  waiting.scene = "";
  waiting.pictures.clear();
  sendToClient(request);
  runFrameNow();
  canvas.getContext("2d")?.drawImage(clientCanvas, 0, 0, width, height, 0, 0, width, height);
}
