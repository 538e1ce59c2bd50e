// The small components that the dashboard's tabs share.

import { Checkbox, Input, usePendingValue } from "../lib/forms.js";
import { html, useLayoutEffect, useRef } from "../lib/preact.js";
import { useTabState } from "./state.js";

/** @import { Children } from "../lib/preact.js" */
/** @typedef {"" | "good" | "warn" | "bad"} Tone */
/** @typedef {(...texts: (string | null | undefined)[]) => boolean} Matcher */

/**
 * Opens a browser tab that inherits the admin token, so the link itself need not hold the token.
 * @param {{href: string, class?: string, children: Children}} props
 */
export function AdminLink({ href, class: className = "button small", children }) {
  return html`<a href=${href} class=${className} target="_blank" rel="opener">${children}</a>`;
}

/**
 * A check box for a setting on the server. It springs back if the action fails.
 * @param {{label: string, checked: boolean, action: (checked: boolean) => unknown}} props
 */
export function Toggle({ label, checked, action }) {
  const [shown, toggle] = usePendingValue(checked, action);
  return html`<${Checkbox} label=${label} checked=${shown} onToggle=${toggle} />`;
}

/**
 * A table, or the sentence `empty` while it has no rows.
 * @param {{headings: string[], rows: Children[], empty?: string, class?: string}} props
 */
export function Table({ headings, rows, empty, class: className = "wraps" }) {
  const body = useRef(/** @type {HTMLTableSectionElement | null} */ (null));
  // On a phone, the styles show each cell under its own heading.
  useLayoutEffect(() => {
    for (const cell of body.current?.querySelectorAll("td") ?? []) {
      cell.dataset.heading ??= headings[cell.cellIndex];
    }
  });
  if (rows.length === 0) return html`<p class="empty">${empty}</p>`;
  return html`
    <div class="scrolls ${className}">
      <table>
        <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
        <tbody ref=${body}>${rows}</tbody>
      </table>
    </div>`;
}

/** @param {{tone?: Tone, children: Children}} props */
export function Badge({ tone = "", children }) {
  return html`<span class="badge ${tone}">${children}</span>`;
}

/**
 * Says how many items a long list leaves out, if any.
 * @param {{found: number, shown: number}} props
 */
export function MoreToFind({ found, shown }) {
  return found > shown && html`<p class="empty">Search to find the other ${found - shown}.</p>`;
}

/**
 * Makes a search box that ignores letter case and accents.
 * @param {string} placeholder
 * @returns {{box: Children, text: string, matches: Matcher}}
 */
export function useSearch(placeholder) {
  const [text, setText] = useTabState(`search: ${placeholder}`, "");
  const wanted = foldText(text.trim());
  return {
    box: html`<${Input} type="search" placeholder=${placeholder} aria-label=${placeholder} value=${text} onEdit=${setText} />`,
    text,
    matches: (...texts) => foldText(texts.join(" ")).includes(wanted),
  };
}

/**
 * @param {string} text
 * @returns {string} The text in lower case and without accents.
 */
function foldText(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
