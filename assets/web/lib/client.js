// Runs the wasm client on the page's canvas, and gives it sockets, HTTP and the page's input.
// The other side is client/src/platform/web/page.rs.

import { drawText } from "./system-font.js";

/** @import { Welcome } from "./answers.js" */

/**
 * @typedef {{type: "welcome", welcome: Welcome}
 *   | {type: "state", state: Record<string, unknown>}
 *   | {type: "settings" | "second-token", text: string}
 *   | {type: "log", lines: LogLine[]}
 *   | {type: "description", description: Description}
 *   | {type: "captions", captions: import("../wall/captions.js").Caption[]}
 *   | {type: "copy", link: string}
 *   | {type: "still", place: number[], ticks: number | null}
 *   | {type: "lobby"}} ClientMessage
 */
/** @typedef {{kind: "title" | "heading" | "command" | "text", text: string}} LogLine */
/**
 * What the client has drawn over the match.
 * @typedef {object} Description
 * @property {string[]} lines
 * @property {[label: string, box: number[]][]} buttons Each box is left, top, width and height.
 * @property {[key: string, action: string][]} keys
 * @property {boolean} has_dialog
 */
/** @typedef {{onMessage: (message: ClientMessage) => void, onFirstFrame: () => void}} Handlers */

/** The kinds of item in a channel. Channel 0 carries the page's own messages, and 1 its files. */
const Kind = { opened: 1, text: 2, binary: 3, closed: 4 };
/** This holds minutes of the busiest match. A client that is further behind gets a keyframe. */
const MAX_QUEUED_BYTES = 4 << 20;
/** A hidden tab gets no animation frames, so after this long the network drives the client. */
const STALE_FRAME_MS = 500;

/** @typedef {{kind: number, bytes: Uint8Array, at: number}} Item */

class Channel {
  /** @type {Item[]} */
  items = [];
  queuedBytes = 0;
  /** @type {WebSocket | undefined} */
  socket;

  /**
   * @param {number} kind One of `Kind`, or the status of an HTTP answer.
   * @param {string | ArrayBuffer} content
   */
  push(kind, content) {
    const bytes =
      typeof content === "string" ? new TextEncoder().encode(content) : new Uint8Array(content);
    this.items.push({ kind, bytes, at: performance.now() });
    this.queuedBytes += bytes.length;
  }
}

/** gl.js is a classic script, which keeps its state in globals. */
const gl = /** @type {any} */ (globalThis);
const fromPage = new Channel();
const filesFromPage = new Channel();
const channels = new Map([fromPage, filesFromPage].entries());
let lastChannel = 1;
let lastFrameAt = Number.POSITIVE_INFINITY;

export const TOUCH_SCREEN = matchMedia("(pointer: coarse)");
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/** A hash that changes whenever the server's client does. It is empty if the server has none. */
export const BUILD =
  document.querySelector("meta[name=labcade-build]")?.getAttribute("content") ?? "";

/**
 * Sends the client a message.
 * @param {{type: string} & Record<string, unknown>} message
 */
export function sendToClient(message) {
  fromPage.push(Kind.text, JSON.stringify(message));
}

/**
 * Sends the client a file.
 * @param {ArrayBuffer} bytes
 */
export function sendFileToClient(bytes) {
  filesFromPage.push(Kind.binary, bytes);
}

/** Runs the client once if the browser has stopped drawing it. */
function keepAlive() {
  if (performance.now() - lastFrameAt > STALE_FRAME_MS && document.hidden) runFrameNow();
}

/** Runs the client once, without waiting for an animation frame. */
export function runFrameNow() {
  if (Number.isFinite(lastFrameAt)) gl.wasm_exports.frame();
}

/** Leaves it to the page to run each frame. */
export function stopOwnFrames() {
  gl.blocking_event_loop = true;
}

/**
 * Loads the client and starts it on the canvas `#glcanvas`.
 * @param {Record<string, unknown>} launch
 * @param {Handlers} handlers
 * @param {(file: string) => string} locate Gives the address of one of the client's files.
 * @returns {Promise<void>}
 */
export async function startClient(launch, handlers, locate = (file) => `static/${file}`) {
  // gl.js takes every paste for itself, which would keep it from the page's own fields.
  document.addEventListener("paste", (event) => event.stopPropagation());
  sendToClient({ type: "launch", server: document.baseURI, ...launch });
  // The client reads this message first, though a key or a change of focus may have come earlier.
  fromPage.items.unshift(...fromPage.items.splice(-1));
  await loadScript(locate("gl.js"));
  await loadScript(locate("audio.js"));
  gl.miniquad_add_plugin({
    name: "labcade",
    version: 1,
    register_plugin: (/** @type {{env: object}} */ { env }) =>
      Object.assign(env, imports(handlers, Boolean(launch.wall))),
  });
  await runModule(locate("labcade.wasm"));
  setInterval(keepAlive, STALE_FRAME_MS);
  // The audio script tries only once, as a touch begins, which is too early for an iPhone.
  for (const gesture of ["touchend", "click", "keydown"])
    addEventListener(gesture, unlockSound, true);
}

/** Lets sound play. Browsers allow that only while the user is doing something. */
export function unlockSound() {
  if (typeof audio_context === "object" && audio_context.state !== "running")
    audio_context.resume();
}

/**
 * Does what gl.js's own `load` does, except that it fails when the module cannot be fetched.
 * @param {string} url
 * @returns {Promise<void>}
 */
async function runModule(url) {
  gl.register_plugins(gl.plugins);
  const module = await WebAssembly.compileStreaming(fetch(url));
  gl.add_missing_functions_stabs(module);
  const { exports } = await WebAssembly.instantiate(module, gl.importObject);
  gl.wasm_memory = exports.memory;
  gl.wasm_exports = exports;
  gl.init_plugins(gl.plugins);
  gl.wasm_exports.main();
}

/**
 * @param {string} src
 * @returns {Promise<unknown>}
 */
function loadScript(src) {
  return new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  );
}

/** @returns {[number, Channel]} */
function newChannel() {
  const channel = new Channel();
  channels.set(++lastChannel, channel);
  return [lastChannel, channel];
}

/**
 * @param {string} url
 * @param {string} protocol
 * @returns {number}
 */
function openSocket(url, protocol) {
  const [id, channel] = newChannel();
  const socket = new WebSocket(url, protocol);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => channel.push(Kind.opened, "");
  socket.onclose = (event) =>
    channel.push(Kind.closed, event.reason || "the network or the server went away");
  socket.onmessage = ({ data }) => {
    channel.push(typeof data === "string" ? Kind.text : Kind.binary, data);
    if (channel.queuedBytes > MAX_QUEUED_BYTES) {
      // The socket stays open until the client comes back, so the seat is not lost.
      socket.onmessage = null;
      channel.items = channel.items.filter((item) => item.kind !== Kind.binary);
      channel.push(Kind.closed, "this page fell behind");
    }
    keepAlive();
  };
  channel.socket = socket;
  return id;
}

/**
 * @param {{url: string, method: string, headers: [string, string][]}} request
 * @param {Uint8Array<ArrayBuffer>} body
 * @param {boolean} isWall
 * @returns {number}
 */
function startFetch({ url, method, headers }, body, isWall) {
  const [id, channel] = newChannel();
  fetch(url, { method, headers, body: method === "GET" ? null : body })
    .then(async (response) => {
      // A refused client stops asking. The wall's must go on, since its page finds the new code.
      if (isWall && response.status === 401) channel.push(Kind.closed, "the lab code has changed");
      else channel.push(response.status, await response.arrayBuffer());
    })
    .catch(() => channel.push(Kind.closed, "the server cannot be reached"));
  return id;
}

/**
 * Makes the functions that the wasm module imports.
 * @param {Handlers} handlers
 * @param {boolean} isWall
 * @returns {Record<string, (...numbers: number[]) => unknown>}
 */
function imports({ onMessage, onFirstFrame }, isWall) {
  /** @type {(start: number, length: number) => Uint8Array<ArrayBuffer>} */
  const memory = (start, length) => new Uint8Array(gl.wasm_memory.buffer, start, length);
  /** @type {(start: number, length: number) => string} */
  const text = (start, length) => new TextDecoder().decode(memory(start, length));
  return {
    page_tell: (start, length) => {
      const message = JSON.parse(text(start, length));
      // The handler waits for the frame to end, because it may call into the running client.
      queueMicrotask(() => onMessage(message));
    },
    page_frame_done: () => {
      if (!Number.isFinite(lastFrameAt)) onFirstFrame();
      lastFrameAt = performance.now();
    },
    page_is_touch: () => TOUCH_SCREEN.matches,
    page_reduces_motion: () => REDUCED_MOTION.matches,
    page_draw_text: (start, length, width, height, into) =>
      memory(into, 4 * width * height).set(drawText(text(start, length), width, height)),
    page_open: (url, urlLength, protocol, protocolLength) =>
      openSocket(text(url, urlLength), text(protocol, protocolLength)),
    page_fetch: (request, requestLength, body, bodyLength) =>
      startFetch(
        JSON.parse(text(request, requestLength)),
        memory(body, bodyLength).slice(),
        isWall,
      ),
    page_send: (id, start, length) => {
      const socket = channels.get(id)?.socket;
      if (socket?.readyState === WebSocket.OPEN) socket.send(text(start, length));
    },
    page_close: (id) => {
      const socket = channels.get(id)?.socket;
      channels.delete(id);
      if (!socket) return;
      socket.onmessage = null;
      socket.close();
    },
    page_next_length: (id) => channels.get(id)?.items[0]?.bytes.length ?? -1,
    page_next_age: (id) => (performance.now() - (channels.get(id)?.items[0]?.at ?? 0)) / 1000,
    page_take: (id, start) => {
      const channel = channels.get(id);
      const item = channel?.items.shift();
      if (!channel || !item) return 0;
      channel.queuedBytes -= item.bytes.length;
      memory(start, item.bytes.length).set(item.bytes);
      return item.kind;
    },
  };
}
