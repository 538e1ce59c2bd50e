// Controls for a phone, made from the keys that the game names.

import { tell } from "../lib/client.js";
import { el } from "../lib/dom.js";
import { tap } from "./keyboard.js";

/** @type {Record<string, string>} */
const ARROWS = { up: "▲", left: "◀\ufe0e", right: "▶\ufe0e", down: "▼" };

/**
 * A direction pad and a button for each other key.
 * @param {string[]} keys
 * @returns {HTMLElement}
 */
export function touchButtons(keys) {
  const buttons = keys.map((key) => {
    const button = el(
      "button",
      { tabIndex: -1, "data-key": key, "aria-label": key },
      ARROWS[key] ?? key,
    );
    if (key in ARROWS) button.style.gridArea = key;
    return button;
  });
  const isArrow = (/** @type {HTMLElement} */ button) => String(button.dataset.key) in ARROWS;
  const panel = el(
    "div",
    { className: "touch", oncontextmenu: () => false },
    el("div", { className: "pad" }, buttons.filter(isArrow)),
    el(
      "div",
      { className: "actions" },
      buttons.filter((button) => !isArrow(button)),
    ),
  );

  // A thumb may slide from one button to the next without lifting.
  const fingers = /** @type {Map<number, Element | null>} */ (new Map());
  const follow = (/** @type {PointerEvent} */ event) => {
    if (
      event.type === "pointerdown" ||
      (event.type === "pointermove" && fingers.has(event.pointerId))
    ) {
      fingers.set(event.pointerId, document.elementFromPoint(event.clientX, event.clientY));
      event.preventDefault();
    } else {
      fingers.delete(event.pointerId);
    }
    for (const button of buttons) {
      const down = [...fingers.values()].includes(button);
      if (down === button.classList.contains("held")) continue;
      button.classList.toggle("held", down);
      tell({ type: "key", key: button.dataset.key, down });
    }
  };
  panel.onpointerdown = panel.onpointermove = panel.onpointerup = panel.onpointercancel = follow;
  return panel;
}

/**
 * The story so far, and a field that brings up the phone's own keyboard.
 * @returns {HTMLElement}
 */
export function commandField() {
  const input = el("input", {
    maxLength: 256,
    placeholder: "Type a command",
    autocomplete: "off",
    autocapitalize: "off",
    enterKeyHint: "send",
    "aria-label": "Command",
  });
  const form = el(
    "form",
    { className: "command" },
    input,
    el("button", { className: "primary" }, "Send"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    tell({ type: "line", text: input.value });
    tap("Enter");
    input.value = "";
  };
  return el("div", {}, el("div", { id: "said", role: "log" }), form);
}
