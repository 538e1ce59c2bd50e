// Builds elements without ever parsing HTML, so that users' text stays text.

/** @typedef {Node | string | number | false | null | undefined} Child */

const TOAST_MS = 3500;

/**
 * Makes an element. A property with a dash in its name, and `role`, is set as an attribute.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & Record<`${string}-${string}`, string>} [properties]
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.includes("-") || name === "role") element.setAttribute(name, String(value));
    else Object.assign(element, { [name]: value });
  }
  return element;
}

/**
 * Replaces an element's children, leaving out those that are false, null or undefined.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  const shown = children.flat().filter((child) => child !== false && child != null);
  parent.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
}

/**
 * Like `fill` for a list that is refreshed: it does nothing if nothing changed, and otherwise
 * moves the keyboard's focus to the new element with the same `data-key`.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function refill(parent, ...children) {
  const fresh = document.createElement("div");
  fill(fresh, ...children);
  if (fresh.innerHTML === parent.innerHTML) return;
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.getAttribute("data-key");
  parent.replaceChildren(...fresh.childNodes);
  const successor = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * The page's element with this id.
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * A control under its label.
 * @param {string} label
 * @param {HTMLElement} control
 * @returns {HTMLLabelElement}
 */
export function field(label, control) {
  return el("label", {}, el("span", {}, label), control);
}

/**
 * Shows a passing message.
 * @param {string} text
 */
export function toast(text) {
  document.querySelector(".toast")?.remove();
  const element = el("div", { className: "toast", role: "status" }, text);
  document.body.append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/**
 * Copies a link. A lab's plain-HTTP address has no `navigator.clipboard`, so the old way is tried
 * first; if both fail the link is shown, to be copied by hand.
 * @param {string} link
 * @returns {Promise<void>}
 */
export async function copyLink(link) {
  const focused = document.activeElement;
  const holder = el("textarea", { value: link, readOnly: true, className: "toast" });
  document.body.append(holder);
  holder.select();
  const copied = document.execCommand("copy");
  holder.remove();
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  try {
    if (!copied) await navigator.clipboard.writeText(link);
    toast("Link copied");
  } catch {
    prompt("Copy this link:", link);
  }
}

/**
 * Runs a task now and again after each pause, resting while the tab is hidden.
 * @param {() => Promise<void>} task
 * @param {number} pauseMs
 */
export function poll(task, pauseMs) {
  const again = () => setTimeout(() => (document.hidden ? again() : run()), pauseMs);
  const run = () => task().finally(again);
  run();
}
