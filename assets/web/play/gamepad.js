// Reads gamepads for the client. Browsers have no events for their buttons.

import { sendToClient, unlockSound } from "../lib/client.js";

/** The client's name for each button of the standard layout. */
const BUTTONS = {
  A: 0,
  B: 1,
  X: 2,
  Y: 3,
  L: 4,
  R: 5,
  Start: 9,
  Up: 12,
  Down: 13,
  Left: 14,
  Right: 15,
};
/** A stick counts as pushed from half way. */
const DEAD_ZONE = 0.5;
const POLL_MS = 8;

/** The buttons that each pad holds. The first pad that is plugged in is 0. */
let held = /** @type {string[][]} */ ([]);

/** Starts to read the pads once one is plugged in. */
export function listenToGamepads() {
  addEventListener("gamepadconnected", () => setInterval(poll, POLL_MS), { once: true });
}

function poll() {
  const pads = navigator.getGamepads().filter((pad) => pad !== null);
  const now = pads.map(pressedOn);
  for (let pad = 0; pad < Math.max(held.length, now.length); pad++) {
    for (const button of Object.keys(BUTTONS)) {
      const down = Boolean(now[pad]?.includes(button));
      if (down === Boolean(held[pad]?.includes(button))) continue;
      sendToClient({ type: "pad", pad, button, down });
      unlockSound();
    }
  }
  held = now;
}

/**
 * @param {Gamepad} pad
 * @returns {string[]}
 */
function pressedOn({ buttons, axes: [x, y] }) {
  const pushes = Object.entries({ Left: -x, Right: x, Up: -y, Down: y });
  const pressed = Object.entries(BUTTONS).filter(([, index]) => buttons[index]?.pressed);
  return [...pressed, ...pushes.filter(([, push]) => push > DEAD_ZONE)].map(([name]) => name);
}
