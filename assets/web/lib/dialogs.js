// Buttons that call the server, and the questions that come before them.

import { explain } from "./api.js";
import { el, field } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * Runs an action, and shows its failure, if any.
 * @param {() => unknown} action
 * @returns {Promise<void>}
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    const text = explain(error);
    showDialog("That did not work", el("p", { role: "alert" }, text));
  }
}

/**
 * A button whose action cannot be started again until it is over.
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [className]
 * @param {string} [key] Tells it from other buttons with its label in a list that is refreshed.
 * @returns {HTMLButtonElement}
 */
export function button(label, action, className = "", key = "") {
  const element = el("button", { type: "button", className, "data-key": `${label}${key}` }, label);
  let busy = false;
  element.onclick = async () => {
    if (busy) return;
    busy = true;
    await attempt(action);
    busy = false;
  };
  return element;
}

/**
 * A button that asks for a file.
 * @param {string} label
 * @param {(file: File) => unknown} action
 * @param {string} [className]
 * @returns {HTMLElement}
 */
export function fileButton(label, action, className = "") {
  const input = el("input", { type: "file", hidden: true });
  input.onchange = async () => {
    const file = input.files?.[0];
    if (file) await attempt(() => action(file));
    input.value = "";
  };
  return el(
    "span",
    {},
    input,
    button(label, () => input.click(), className),
  );
}

/**
 * Shows a dialog until it is closed.
 * @param {string} title
 * @param {Child | Child[]} content
 * @param {Child[]} [actions]
 * @param {string} [closeLabel]
 * @returns {HTMLDialogElement}
 */
export function showDialog(title, content, actions = [], closeLabel = "Close") {
  const close = button(closeLabel, () => dialog.close());
  const footer = el("footer", { className: "row" }, actions, close);
  const dialog = el(
    "dialog",
    { className: "sheet", "aria-label": title },
    el("h2", {}, title),
    content,
    footer,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  // Enter must never set off an action that cannot be undone.
  if (!dialog.querySelector("input, textarea, select")) close.focus();
  return dialog;
}

/**
 * Asks before something that cannot be undone.
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(title, consequence, verb) {
  return new Promise((resolve) => {
    const agree = button(verb, () => dialog.close("yes"), "danger");
    const dialog = showDialog(title, el("p", {}, consequence), [agree], "Cancel");
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

/**
 * Asks for a line of text.
 * @param {string} title
 * @param {string} label
 * @param {string} [value]
 * @returns {Promise<string | null>} Null if the user cancels.
 */
export function askText(title, label, value = "") {
  return new Promise((resolve) => {
    const input = el("input", { value, autocomplete: "off" });
    const agree = () => dialog.close("yes");
    const dialog = showDialog(
      title,
      form(agree, field(label, input)),
      [button("OK", agree, "primary")],
      "Cancel",
    );
    dialog.addEventListener("close", () =>
      resolve(dialog.returnValue === "yes" ? input.value.trim() : null),
    );
    input.select();
  });
}

/**
 * A form that stays on its page.
 * @param {() => unknown} action
 * @param {Child[]} children
 * @returns {HTMLFormElement}
 */
export function form(action, ...children) {
  const element = el("form", {}, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    attempt(action);
  };
  return element;
}
