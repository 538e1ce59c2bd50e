// Controls for a phone, made from the keys that the game names.

import { sendToClient } from "../lib/client.js";
import { Form, Input } from "../lib/forms.js";
import { html, useRef, useState } from "../lib/preact.js";
import { tap } from "./keyboard.js";

/** These are maps, since a program may call a key `constructor`. */
const ARROWS = new Map(Object.entries({ up: "▲", left: "◀\ufe0e", right: "▶\ufe0e", down: "▼" }));
/** With more keys than this, the buttons are smaller, so that the game stays in sight. */
const ROOMY_KEYS = 9;

/**
 * A direction pad, and a button for each other key.
 * @param {{actions: Map<string, string>}} props A word for what each key does.
 */
export function TouchButtons({ actions }) {
  const keys = [...actions.keys()];
  // A thumb may slide from one button to the next without lifting, so each finger is followed.
  const fingers = useRef(/** @type {Map<number, string | undefined>} */ (new Map())).current;
  const [held, setHeld] = useState(/** @type {(string | undefined)[]} */ ([]));

  const updateKeys = (/** @type {() => void} */ changeFingers) => {
    const before = [...fingers.values()];
    changeFingers();
    const after = [...fingers.values()];
    for (const key of keys) {
      const down = after.includes(key);
      if (down !== before.includes(key)) sendToClient({ type: "key", key, down });
    }
    setHeld(after);
  };
  const press = (/** @type {PointerEvent} */ event) => {
    event.preventDefault();
    const under = document.elementFromPoint(event.clientX, event.clientY);
    updateKeys(() => fingers.set(event.pointerId, under?.getAttribute("data-key") ?? undefined));
  };
  const move = (/** @type {PointerEvent} */ event) => {
    if (fingers.has(event.pointerId)) press(event);
  };
  const lift = (/** @type {PointerEvent} */ event) =>
    updateKeys(() => fingers.delete(event.pointerId));

  const button = (/** @type {string} */ key) => html`
    <button key=${key} tabindex="-1" data-key=${key} aria-label=${actions.get(key)}
      class=${held.includes(key) ? "held" : ""} style=${ARROWS.has(key) ? { gridArea: key } : {}}>
      ${ARROWS.get(key) ?? actions.get(key)}
    </button>`;
  return html`
    <div class="touch" onContextMenu=${(/** @type {Event} */ event) => event.preventDefault()}
      onPointerDown=${press} onPointerMove=${move} onPointerUp=${lift} onPointerCancel=${lift}>
      <div class="pad">${keys.filter((key) => ARROWS.has(key)).map(button)}</div>
      <div class="actions" data-crowded=${keys.length > ROOMY_KEYS}>${keys.filter((key) => !ARROWS.has(key)).map(button)}</div>
    </div>`;
}

/**
 * A text game's log. It is seen only on a phone, and heard everywhere.
 * @param {{log: import("../lib/client.js").LogLine[], unseen?: boolean}} props
 */
export function Story({ log, unseen }) {
  // A line keeps its element as older ones go, or a screen reader would read them all again.
  const seen = /** @type {Map<string, number>} */ (new Map());
  const lines = log.map(({ kind, text }) => {
    seen.set(text, (seen.get(text) ?? 0) + 1);
    return html`<p key=${`${seen.get(text)} ${text}`} class=${kind}>${text}</p>`;
  });
  return html`
    <div id="said" role="log" aria-label="The story" class=${unseen ? "unseen" : ""} tabindex=${unseen ? -1 : 0}>
      <div>${lines}</div>
    </div>`;
}

/**
 * The game's log, and a field that brings up the phone's own keyboard.
 * @param {{log: import("../lib/client.js").LogLine[]}} props
 */
export function CommandField({ log }) {
  const [text, setText] = useState("");
  const send = () => {
    sendToClient({ type: "line", text });
    tap("Enter");
    setText("");
  };
  return html`
    <div>
      <${Story} log=${log} />
      <${Form} class="command" action=${send}>
        <${Input} aria-label="Command" placeholder="Type a command" maxlength="256"
          autocapitalize="off" enterkeyhint="send" value=${text} onEdit=${setText} />
        <button class="primary">Send</button>
      <//>
    </div>`;
}
