// Buttons and fields. Those that run an action show a dialog if the action fails.

import { reportFailure } from "./dialogs.js";
import { html, useMemo, useRef, useState } from "./preact.js";

/** @import { Children } from "./preact.js" */
/** @typedef {{currentTarget: HTMLInputElement}} FieldEvent */
/** @typedef {string | [value: string, text: string]} Choice A value alone is also its text. */

const CONTROLS = "button, .button, .toggle";

// The second half of a double click would undo the first, or land on whatever took its place.
addEventListener(
  "click",
  (event) => {
    const control = event.target instanceof Element && event.target.closest(CONTROLS);
    if (event.detail < 2 || !control) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

/**
 * Wraps an action so that it cannot be started again until it is over.
 * @template Input
 * @param {(input: Input) => unknown} action
 * @returns {(input: Input) => Promise<void>}
 */
function useAction(action) {
  const isRunning = useRef(false);
  return async (input) => {
    if (isRunning.current) return;
    isRunning.current = true;
    await reportFailure(() => action(input));
    isRunning.current = false;
  };
}

/**
 * Shows the user's new value while an action applies it, and the real value at all other times.
 * @template Value
 * @param {Value} value
 * @param {(value: Value) => unknown} apply
 * @returns {[Value, (value: Value) => Promise<void>]}
 */
export function usePendingValue(value, apply) {
  const [pending, setPending] = useState(/** @type {{value: Value} | null} */ (null));
  const change = async (/** @type {Value} */ next) => {
    const own = { value: next };
    setPending(own);
    await reportFailure(() => apply(next));
    setPending((latest) => (latest === own ? null : latest));
  };
  return [pending ? pending.value : value, change];
}

/**
 * A button that runs an action. Other props become attributes.
 * @param {{action: () => unknown, children: Children}} props
 */
export function Button({ action, children, ...attributes }) {
  const run = useAction(() => action());
  return html`<button type="button" ...${attributes} onClick=${run}>${children}</button>`;
}

/**
 * A form that runs an action with its fields, and stays on the page. Other props become attributes.
 * @param {{action: (fields: FormData) => unknown, children: Children}} props
 */
export function Form({ action, children, ...attributes }) {
  const run = useAction(action);
  const submit = (/** @type {Event & {currentTarget: HTMLFormElement}} */ event) => {
    event.preventDefault();
    run(new FormData(event.currentTarget));
  };
  return html`<form ...${attributes} onSubmit=${submit}>${children}</form>`;
}

/**
 * Makes the change handler of a file input.
 * @param {(file: File) => unknown} action
 * @returns {(event: FieldEvent) => Promise<void>}
 */
export function onFileChosen(action) {
  return async ({ currentTarget: input }) => {
    const file = input.files?.[0];
    if (file) await reportFailure(() => action(file));
    // The same file can then be chosen again.
    input.value = "";
  };
}

/**
 * A button that asks for a file.
 * @param {{action: (file: File) => unknown, class?: string, children: Children}} props
 */
export function FileButton({ action, class: className, children }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  return html`
    <span>
      <input ref=${input} type="file" hidden onChange=${onFileChosen(action)} />
      <${Button} class=${className} action=${() => input.current?.click()}>${children}<//>
    </span>`;
}

/**
 * A control under its label. Other props become attributes of the label.
 * @param {{label: string, children: Children}} props
 */
export function Field({ label, children, ...attributes }) {
  return html`<label ...${attributes}><span>${label}</span>${children}</label>`;
}

/**
 * A text field that reports each edit. Other props become attributes.
 * @param {{onEdit?: (text: string) => void}} props
 */
export function Input({ onEdit, ...attributes }) {
  const edit = (/** @type {FieldEvent} */ event) => onEdit?.(event.currentTarget.value);
  return html`<input autocomplete="off" ...${attributes} onInput=${edit} />`;
}

/**
 * A drop-down menu. Other props become attributes.
 * @param {{choices: Choice[], onChoose?: (value: string) => void}} props
 */
export function Select({ choices, onChoose, ...attributes }) {
  // Preact writes each option's value at every render, which disturbs a menu that is open.
  const options = useMemo(
    () =>
      choices.map((choice) => {
        const [value, text] = typeof choice === "string" ? [choice, choice] : choice;
        return html`<option key=${value} value=${value}>${text}</option>`;
      }),
    [JSON.stringify(choices)],
  );
  const choose = (/** @type {FieldEvent} */ event) => onChoose?.(event.currentTarget.value);
  return html`<select ...${attributes} onChange=${choose}>${options}</select>`;
}

/**
 * A check box beside its label. Other props become attributes of the box.
 * @param {{label: string, checked: boolean, onToggle: (checked: boolean) => void}} props
 */
export function Checkbox({ label, checked, onToggle, ...attributes }) {
  const toggle = (/** @type {FieldEvent} */ event) => onToggle(event.currentTarget.checked);
  return html`
    <label class="toggle">
      <input type="checkbox" ...${attributes} checked=${checked} onChange=${toggle} />${label}
    </label>`;
}
