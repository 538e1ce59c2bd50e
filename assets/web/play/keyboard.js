// The keyboard, wherever the focus is. gl.js names keys by their place and needs a click first.

import { runFrameNow, tell } from "../lib/client.js";
import { byId, el } from "../lib/dom.js";

/** @type {Record<string, string>} */
const RENAMED = {
  " ": "Space",
  ArrowUp: "Up",
  ArrowDown: "Down",
  ArrowLeft: "Left",
  ArrowRight: "Right",
};
/** Reload, full screen and the developer's tools stay the browser's. */
const BROWSER_KEYS = ["F5", "F11", "F12"];

/** The name under which each physical key went down: with Shift it may come up as another. */
const held = /** @type {Map<string, string>} */ (new Map());
const textSource = el("input", {
  className: "text-source",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: false,
  "aria-label": "Command",
});

/**
 * Presses and releases a button.
 * @param {string} name
 */
export function tap(name) {
  for (const down of [true, false]) tell({ type: "button", name, down });
}

/** Gives the keyboard to the game. */
export function focusGame() {
  (textSource.isConnected ? textSource : byId("glcanvas")).focus({ preventScroll: true });
}

/** For a game with a command line: takes text through a real field. */
export function acceptTypedText() {
  document.body.append(textSource);
  focusGame();
}

/** Starts listening. */
export function listenToKeyboard() {
  addEventListener("keydown", onKeyDown, true);
  addEventListener("keyup", onKeyUp, true);
  addEventListener("keypress", (event) => isForGame(event) && event.stopPropagation(), true);
  addEventListener("blur", releaseAll);
  document.addEventListener("visibilitychange", () => document.hidden && releaseAll());
  document.addEventListener("paste", (event) => {
    if (!isForGame(event) || event.target === textSource) return;
    tell({ type: "text", text: event.clipboardData?.getData("text") ?? "" });
  });
  textSource.addEventListener(
    "input",
    (event) => /** @type {InputEvent} */ (event).isComposing || sendTyped(),
  );
  textSource.addEventListener("compositionend", sendTyped);

  const canvas = byId("glcanvas");
  canvas.oncontextmenu = () => false;
  // With capture, a button that is let go outside the canvas is still seen.
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onfocus = focusGame;
  focusGame();
}

/**
 * @param {KeyboardEvent} event
 * @returns {string | undefined} The Latin letter at this key's place, if it types another script.
 */
function aliasOf({ key, code }) {
  return /^[ -~]+$/.test(key) ? undefined : code.match(/^Key(.)$/)?.[1].toLowerCase();
}

function sendTyped() {
  if (textSource.value) tell({ type: "text", text: textSource.value });
  textSource.value = "";
}

function releaseAll() {
  held.clear();
  tell({ type: "blur" });
  if (document.hidden) runFrameNow();
}

/**
 * @param {Event} event
 * @returns {boolean} False if one of the page's own controls has the focus.
 */
function isForGame({ target }) {
  return target === textSource || target === byId("glcanvas") || target === document.body;
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (!isForGame(event)) return;
  // The audio script waits on the document for its first gesture.
  document.dispatchEvent(new Event("keydown"));
  event.stopPropagation();
  const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  // Tab completes a typed word; otherwise it must reach the page's own buttons.
  const leaves = event.key === "Tab" && (event.shiftKey || !textSource.isConnected);
  if (shortcut || leaves || event.isComposing || BROWSER_KEYS.includes(event.key)) return;
  const types = [...event.key].length === 1;
  const name = RENAMED[event.key] ?? (types ? event.key.toLowerCase() : event.key);
  const physical = event.code || name;
  if (!held.has(physical)) held.set(physical, name);
  tell({
    type: "button",
    name: held.get(physical),
    alias: aliasOf(event),
    down: true,
    repeat: event.repeat,
  });
  if (event.target === textSource && (types || event.key === "Dead")) return;
  event.preventDefault();
  if (types) tell({ type: "text", text: event.key });
}

/** @param {KeyboardEvent} event */
function onKeyUp(event) {
  if (isForGame(event)) event.stopPropagation();
  // On macOS, keys that came up while Command was down sent nothing.
  if (event.key === "Meta") return releaseAll();
  const physical = event.code || (RENAMED[event.key] ?? event.key.toLowerCase());
  const name = held.get(physical);
  if (held.delete(physical)) tell({ type: "button", name, alias: aliasOf(event), down: false });
}
