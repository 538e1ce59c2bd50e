// Draws the wall less often on a slow machine, which otherwise has no time left for its sockets.

import { runFrameNow, stopOwnFrames } from "../lib/client.js";

/** A frame that takes less than this leaves enough time by itself. */
const QUICK_FRAME_MS = 20;
/** After a slower frame, the page rests this many times as long. */
const REST_FACTOR = 2;
const LONGEST_REST_MS = 1000;

/** Takes over the client's frames, once it has drawn its first. */
export function paceFrames() {
  stopOwnFrames();
  requestAnimationFrame(drawFrame);
}

function drawFrame() {
  const began = performance.now();
  // The timer fires once the browser has painted the frame, which is most of a weak machine's work.
  setTimeout(() => {
    const cost = performance.now() - began;
    const rest = cost < QUICK_FRAME_MS ? 0 : Math.min(cost * REST_FACTOR, LONGEST_REST_MS);
    setTimeout(() => requestAnimationFrame(drawFrame), rest);
  });
  runFrameNow();
}
