// Reads the keyboard for the client. gl.js could do it, but it names keys by their place and
// needs a click first.

import { runFrameNow, sendToClient } from "../lib/client.js";
import { html, useLayoutEffect } from "../lib/preact.js";

/** @type {Record<string, string>} */
const KEY_NAMES = {
  " ": "Space",
  ArrowUp: "Up",
  ArrowDown: "Down",
  ArrowLeft: "Left",
  ArrowRight: "Right",
};
/** The browser keeps the keys for reload, full screen and the developer's tools. */
const BROWSER_KEYS = ["F5", "F11", "F12"];

/** With Ctrl, these keys edit a command line. The browser keeps Ctrl+W for itself. */
const EDITING_KEYS = ["a", "e", "u", "Backspace"];

/** The name under which each physical key went down: with Shift it may come up as another. */
const heldKeys = /** @type {Map<string, string>} */ (new Map());
/** The field of `TextSource`, while the page has one. */
const textSource = { current: /** @type {HTMLInputElement | null} */ (null) };

/**
 * Presses and releases a button.
 * @param {string} name
 */
export function tap(name) {
  for (const down of [true, false]) sendToClient({ type: "button", name, down });
}

/** Gives the keyboard to the game. */
export function focusGame() {
  (textSource.current ?? canvas())?.focus({ preventScroll: true });
}

/** An invisible field that takes accents, input methods and paste for a game's command line. */
export function TextSource() {
  useLayoutEffect(focusGame, []);
  const onInput = (/** @type {InputEvent} */ event) => {
    if (!event.isComposing) sendTyped();
  };
  return html`
    <input ref=${textSource} class="text-source" aria-label="Command" autocomplete="off"
      autocapitalize="off" spellcheck=${false} onInput=${onInput} oncompositionend=${sendTyped} />`;
}

/** Sends the client every key that is not meant for one of the page's own controls. */
export function listenToKeyboard() {
  addEventListener("keydown", onKeyDown, true);
  addEventListener("keyup", onKeyUp, true);
  addEventListener("keypress", (event) => isForGame(event) && event.stopPropagation(), true);
  addEventListener("blur", releaseAll);
  document.addEventListener("visibilitychange", () => document.hidden && releaseAll());
  document.addEventListener("paste", (event) => {
    if (!isForGame(event) || event.target === textSource.current) return;
    sendToClient({ type: "text", text: event.clipboardData?.getData("text") ?? "" });
  });
}

/** @returns {HTMLElement | null} */
function canvas() {
  return document.getElementById("glcanvas");
}

/**
 * @param {KeyboardEvent} event
 * @returns {string | undefined} The Latin letter at this key's place, if it types another script.
 */
function aliasOf(event) {
  return /^[ -~]+$/.test(event.key) ? undefined : placeOf(event);
}

/**
 * @param {KeyboardEvent} event
 * @returns {string | undefined} The letter that a US keyboard has at this key's place.
 */
function placeOf({ code }) {
  return code.match(/^Key(.)$/)?.[1].toLowerCase();
}

function sendTyped() {
  const field = textSource.current;
  if (!field?.value) return;
  sendToClient({ type: "text", text: field.value });
  field.value = "";
}

function releaseAll() {
  heldKeys.clear();
  sendToClient({ type: "blur" });
  if (document.hidden) runFrameNow();
}

/**
 * @param {Event} event
 * @returns {boolean} False if one of the page's own controls has the focus.
 */
function isForGame({ target }) {
  const isOnPage = target === document.body && canvas() !== null;
  return target === textSource.current || target === canvas() || isOnPage;
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (!isForGame(event)) return;
  // The audio script waits on the document for its first gesture.
  document.dispatchEvent(new Event("keydown"));
  event.stopPropagation();
  const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  if (shortcut && event.ctrlKey && textSource.current && EDITING_KEYS.includes(event.key)) {
    event.preventDefault();
    return sendToClient({ type: "button", name: `Ctrl+${event.key}`, down: true });
  }
  // Tab completes a typed word; otherwise it must reach the page's own buttons.
  const leaves = event.key === "Tab" && (event.shiftKey || !textSource.current);
  if (shortcut || leaves || event.isComposing || BROWSER_KEYS.includes(event.key)) return;
  const types = [...event.key].length === 1;
  const name = KEY_NAMES[event.key] ?? (types ? event.key.toLowerCase() : event.key);
  const physical = event.code || name;
  if (!heldKeys.has(physical)) heldKeys.set(physical, name);
  sendToClient({
    type: "button",
    name: heldKeys.get(physical),
    alias: aliasOf(event),
    place: placeOf(event),
    down: true,
    repeat: event.repeat,
  });
  if (event.target === textSource.current && (types || event.key === "Dead")) return;
  event.preventDefault();
  if (types) sendToClient({ type: "text", text: event.key });
}

/** @param {KeyboardEvent} event */
function onKeyUp(event) {
  if (isForGame(event)) event.stopPropagation();
  // On macOS, keys that came up while Command was down sent nothing.
  if (event.key === "Meta") return releaseAll();
  const physical = event.code || (KEY_NAMES[event.key] ?? event.key.toLowerCase());
  const name = heldKeys.get(physical);
  if (heldKeys.delete(physical))
    sendToClient({ type: "button", name, alias: aliasOf(event), down: false });
}
