// Dialogs and passing messages. Each is rendered apart from the page, so it stays open while the
// page's data changes.

import { errorMessage } from "./api.js";
import { sentence } from "./format.js";
import {
  createContext,
  html,
  renderOverlay,
  useContext,
  useLayoutEffect,
  useRef,
  useState,
} from "./preact.js";

/** @import { Children } from "./preact.js" */
/** @typedef {(answer?: string) => void} Close */

const TOAST_MS = 3500;

const CloseContext = createContext(/** @type {Close} */ (() => {}));
let removeToast = () => {};

/**
 * Shows a passing message in place of any other.
 * @param {string} text
 */
export function toast(text) {
  removeToast();
  removeToast = renderOverlay(html`<div class="toast" role="status">${text}</div>`).remove;
  setTimeout(removeToast, TOAST_MS);
}

/**
 * Shows a dialog until it is closed.
 * @param {Children} dialog A `Dialog` or a `Modal`, or a component that renders one.
 * @returns {Promise<string | undefined>} The answer that the dialog was closed with, if any.
 */
export function showDialog(dialog) {
  return new Promise((resolve) => {
    /** @type {Close} */
    const close = (answer) => {
      // Closing the element first gives the focus back to whatever had it before.
      overlay.element.querySelector("dialog")?.close();
      overlay.remove();
      resolve(answer);
    };
    const overlay = renderOverlay(html`<${CloseContext.Provider} value=${close}>${dialog}<//>`);
  });
}

/** @returns {Close} The function that closes the dialog which the component is in. */
export function useCloseDialog() {
  return useContext(CloseContext);
}

/**
 * A modal dialog with no title or buttons of its own. Escape closes it unless it is `required`.
 * @param {{label: string, required?: boolean, class?: string, children: Children}} props
 */
export function Modal({ label, required, class: className, children }) {
  const close = useCloseDialog();
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const open = () => element.current?.showModal();
  useLayoutEffect(open, []);
  return html`
    <dialog ref=${element} class=${className} aria-label=${label} onClose=${required ? open : () => close()}>
      ${children}
    </dialog>`;
}

/**
 * A dialog with a title, and a footer that holds its actions and a button to close it.
 * @param {{title: string, actions?: Children, closeLabel?: string, wide?: boolean, children: Children}} props
 */
export function Dialog({ title, actions, closeLabel = "Close", wide, children }) {
  const close = useCloseDialog();
  const closeButton = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const hasFields = closeButton.current
      ?.closest("dialog")
      ?.querySelector("input, textarea, select");
    // Enter must never set off an action that cannot be undone.
    if (!hasFields) closeButton.current?.focus();
  }, []);
  return html`
    <${Modal} label=${title} class="titled sheet ${wide ? "wide" : ""}">
      <h2>${title}</h2>
      ${children}
      <footer class="row">
        ${actions}
        <button ref=${closeButton} type="button" onClick=${() => close()}>${closeLabel}</button>
      </footer>
    <//>`;
}

/**
 * Runs an action, and shows a dialog with the cause if it fails.
 * @param {() => unknown} action
 * @returns {Promise<void>}
 */
export async function reportFailure(action) {
  try {
    await action();
  } catch (error) {
    showDialog(html`
      <${Dialog} title="That did not work"><p role="alert">${sentence(errorMessage(error))}</p><//>`);
  }
}

/**
 * Asks before something that cannot be undone.
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb The label of the button that agrees.
 * @returns {Promise<boolean>}
 */
export async function confirmed(title, consequence, verb) {
  const dialog = html`<${ConfirmDialog} title=${title} consequence=${consequence} verb=${verb} />`;
  return (await showDialog(dialog)) === "yes";
}

/** @param {{title: string, consequence: string, verb: string}} props */
function ConfirmDialog({ title, consequence, verb }) {
  const close = useCloseDialog();
  const agree = html`<button type="button" class="danger" onClick=${() => close("yes")}>${verb}</button>`;
  return html`<${Dialog} title=${title} actions=${agree} closeLabel="Cancel"><p>${consequence}</p><//>`;
}

/** @typedef {{initial?: string, refuse?: (text: string) => string | undefined}} TextRules */

/**
 * Asks for a line of text. The dialog stays open while `refuse` gives a reason.
 * @param {string} title
 * @param {string} label
 * @param {TextRules} [rules]
 * @returns {Promise<string | undefined>} The text, unless the user cancels.
 */
export function askText(title, label, rules) {
  return showDialog(html`<${TextDialog} title=${title} label=${label} ...${rules} />`);
}

/** @param {{title: string, label: string} & TextRules} props */
function TextDialog({ title, label, initial = "", refuse }) {
  const close = useCloseDialog();
  const [reason, setReason] = useState("");
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => input.current?.select(), []);
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const text = input.current?.value.trim() ?? "";
    const refusal = refuse?.(text);
    if (refusal) setReason(refusal);
    else close(text);
  };
  const agree = html`<button type="button" class="primary" onClick=${submit}>OK</button>`;
  return html`
    <${Dialog} title=${title} actions=${agree} closeLabel="Cancel">
      <form onSubmit=${submit}>
        <label>
          <span>${label}</span>
          <input ref=${input} defaultValue=${initial} autocomplete="off" />
        </label>
        ${reason && html`<p class="error" role="alert">${reason}</p>`}
      </form>
    <//>`;
}
