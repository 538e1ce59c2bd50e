// What the dashboard's tabs share.

import { api } from "../lib/api.js";
import { attempt } from "../lib/dialogs.js";
import { el } from "../lib/dom.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/** Fires `change` whenever the instructor has changed something, so that the page shows it now. */
export const changes = new EventTarget();

/**
 * Changes something on the server.
 * @param {string} method
 * @param {string} route What follows `api/admin/`.
 * @param {unknown} [json]
 * @returns {Promise<any>}
 */
export async function change(method, route, json) {
  try {
    return await api(`api/admin/${route}`, { method, json });
  } finally {
    changes.dispatchEvent(new Event("change"));
  }
}

/**
 * A link to a new tab that inherits the token, which the link itself therefore need not hold.
 * @param {string} label
 * @param {string} href
 * @param {string} [className]
 * @returns {HTMLAnchorElement}
 */
export function ownLink(label, href, className = "button small") {
  return el("a", { href, className, target: "_blank", rel: "opener", "data-key": href }, label);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} action
 * @param {string} [key]
 * @returns {HTMLLabelElement}
 */
export function toggle(label, checked, action, key = label) {
  const box = el("input", { type: "checkbox", defaultChecked: checked, "data-key": key });
  box.onchange = () =>
    attempt(async () => {
      try {
        await action(box.checked);
      } catch (error) {
        box.checked = checked;
        throw error;
      }
    });
  return el("label", { className: "toggle" }, box, label);
}

/**
 * A table, or a sentence while it has no rows.
 * @param {string[]} headings
 * @param {(Child | Child[])[][]} rows
 * @param {string} whenEmpty
 * @returns {HTMLElement}
 */
export function table(headings, rows, whenEmpty) {
  if (rows.length === 0) return el("p", { className: "empty" }, whenEmpty);
  const head = el(
    "tr",
    {},
    headings.map((heading) => el("th", {}, heading)),
  );
  const body = rows.map((cells) =>
    el(
      "tr",
      {},
      cells.map((cell) => el("td", {}, cell)),
    ),
  );
  return el(
    "div",
    { className: "scrolls" },
    el("table", {}, el("thead", {}, head), el("tbody", {}, body)),
  );
}

/**
 * @param {string} text
 * @param {string} [tone] `good`, `warn` or `bad`.
 * @returns {HTMLElement}
 */
export function badge(text, tone = "") {
  return el("span", { className: `badge ${tone}` }, text);
}

/**
 * A search box that ignores letter case and accents.
 * @param {string} placeholder
 * @param {() => void} redraw
 * @returns {{input: HTMLInputElement, finds: (...texts: (string | null | undefined)[]) => boolean}}
 */
export function searchBox(placeholder, redraw) {
  const input = el("input", {
    type: "search",
    placeholder,
    "aria-label": placeholder,
    oninput: redraw,
  });
  /** @param {string} text */
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return { input, finds: (...texts) => plain(texts.join(" ")).includes(plain(input.value.trim())) };
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} className
 * @param {string} what
 * @param {string} extension
 * @returns {string} A name for a download.
 */
export function fileName(className, what, extension) {
  return `${className} ${what} ${new Date().toLocaleDateString("sv")}.${extension}`;
}
