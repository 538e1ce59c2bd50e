// Gives a screen reader the words and buttons that the client draws on its canvas.

import { html } from "../lib/preact.js";

/** @param {{description: import("../lib/client.js").Description}} props */
export function CanvasDescription({ description: { lines, buttons } }) {
  return html`
    <div id="described">
      <div role="status">${lines.map((line) => html`<p>${line}</p>`)}</div>
      ${buttons.map(
        ([label, [left, top, width, height]]) => html`
          <button tabindex="-1" aria-label=${label} style=${{ left, top, width, height }} onClick=${clickCanvas} />`,
      )}
    </div>`;
}

/** @param {{currentTarget: Element}} event */
function clickCanvas({ currentTarget }) {
  const { x, y, width, height } = currentTarget.getBoundingClientRect();
  const place = { clientX: x + width / 2, clientY: y + height / 2 };
  for (const type of ["mousedown", "mouseup"]) {
    document.getElementById("glcanvas")?.dispatchEvent(new MouseEvent(type, place));
  }
}
