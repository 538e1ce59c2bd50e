// Why programs gave up bouts.

import { sentence } from "../format.js";
import { html } from "../preact.js";

/** @import { ForfeitRow } from "../answers.js" */

/** @param {{forfeits: ForfeitRow[], describe: (forfeit: ForfeitRow) => string}} props */
export function Forfeits({ forfeits, describe }) {
  const items = forfeits.map(
    (forfeit, place) => html`
      <li key="${forfeit.contest} ${forfeit.bout} ${forfeit.entrant}">
        <strong>${describe(forfeit)}</strong>
        ${" "}<span class="muted">match ${forfeit.bout + 1}${forfeit.entrant !== null && `, tick ${forfeit.tick}`}</span>
        <p>${sentence(forfeit.reason)}</p>
        ${
          forfeit.log &&
          html`<details open=${place === 0}><summary>The end of its log</summary><pre class="log" tabindex="0">${forfeit.log}</pre></details>`
        }
      </li>`,
  );
  return html`<ul class="forfeits">${items}</ul>`;
}
