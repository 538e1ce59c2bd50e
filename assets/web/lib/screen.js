// The canvas that the wasm client draws on, and the words that cover it until the client runs.

import { BUILD, startClient } from "./client.js";
import { html, useLayoutEffect, useRef, useState } from "./preact.js";

/** @import { ClientMessage } from "./client.js" */
/** @import { Children } from "./preact.js" */

const OTHER_CLIENTS =
  "You can still play in a window with labcade, or in a terminal with labcade-term.";

/**
 * Starts the client once `launch` is given. The children lie over the canvas, and other props
 * become its attributes.
 * @param {{launch?: Record<string, unknown>, onMessage: (message: ClientMessage) => void, children?: Children}} props
 */
export function Screen({ launch, onMessage, children, ...attributes }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const [cover, setCover] = useState(/** @type {Children} */ ("Loading…"));
  const latestHandler = useRef(onMessage);
  latestHandler.current = onMessage;
  // A page holds one client, which runs on if `launch` is taken away again.
  const hasStarted = useRef(false);

  useLayoutEffect(() => {
    if (!launch || hasStarted.current) return;
    hasStarted.current = true;
    const reason = whyClientCannotRun();
    if (reason) return setCover(reason);
    const handleMessage = (/** @type {ClientMessage} */ message) => {
      // Styles and tests read the client's state. It changes too often to go through a render.
      if (message.type === "state") Object.assign(canvas.current?.dataset ?? {}, message.state);
      latestHandler.current(message);
    };
    startClient(launch, { onMessage: handleMessage, onFirstFrame: () => setCover(null) }).catch(
      () =>
        setCover(
          html`<h1>The client did not load</h1><p>Check the connection and reload this page.</p>`,
        ),
    );
  }, [Boolean(launch)]);

  return html`
    <div class="screen">
      <canvas ref=${canvas} id="glcanvas" ...${attributes} onwebglcontextlost=${() => location.reload()} />
      ${children}
      <div id="cover" class="cover" role="status" hidden=${!cover}>${cover}</div>
    </div>`;
}

/**
 * Makes the client measure its canvas after a render that changed the page's layout. By itself,
 * gl.js measures only when the window changes size.
 * @param {unknown} layout A value that changes whenever the layout does.
 */
export function useCanvasResize(layout) {
  useLayoutEffect(() => {
    dispatchEvent(new Event("resize"));
  }, [layout]);
}

/** @returns {Children} An explanation for the user, or null if the client can run. */
export function whyClientCannotRun() {
  if (!BUILD) {
    const remedy =
      "To let browsers play, run “rustup target add wasm32-unknown-unknown” on the server's " +
      "machine, and then run “make” or “cargo install --force” again.";
    return html`
      <h1>No browser client</h1>
      <p>This server was built without it. To play or watch, run:</p>
      <p><code>${`labcade --server ${document.baseURI}`}</code></p>
      <p>In a terminal, labcade-term takes the same flags.</p>
      <p>${remedy}</p>`;
  }
  if (!("WebAssembly" in window)) {
    return html`
      <h1>WebAssembly is missing</h1>
      <p>Try a current Firefox, Chrome or Safari.</p>
      <p>${OTHER_CLIENTS}</p>`;
  }
  if (!hasWebGl()) {
    const remedy =
      "Switch on hardware acceleration in this browser's settings, or try another browser.";
    return html`
      <h1>WebGL is missing</h1>
      <p>Labcade draws with WebGL. ${remedy}</p>
      <p>${OTHER_CLIENTS}</p>`;
  }
  return null;
}

/** @returns {boolean} */
function hasWebGl() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}
