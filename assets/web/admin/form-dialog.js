// A dialog that holds a form, and the fields that such forms share.

import { errorMessage } from "../lib/api.js";
import { Dialog, useCloseDialog } from "../lib/dialogs.js";
import { sentence } from "../lib/format.js";
import { Field, Form, Input, Select } from "../lib/forms.js";
import { html, useState } from "../lib/preact.js";

/** @import { Choice } from "../lib/forms.js" */
/** @import { Children } from "../lib/preact.js" */
/** @typedef {Record<string, string | undefined>} Values */

const MS_PER_MINUTE = 60_000;

/**
 * Closes with the id that `send` returns. Without one it stays open, and shows any failure.
 * @param {{title: string, verb: string, send: (form: FormData) => Promise<string | undefined>, children: Children}} props
 */
export function FormDialog({ title, verb, send, children }) {
  const close = useCloseDialog();
  const [failure, setFailure] = useState("");
  const submit = (/** @type {FormData} */ form) =>
    send(form).then(
      (id) => id && close(id),
      (error) => setFailure(sentence(errorMessage(error))),
    );
  const agree = html`<button class="primary" form="contest-form">${verb}</button>`;
  return html`
    <${Dialog} title=${title} actions=${agree} closeLabel="Cancel">
      <${Form} id="contest-form" action=${submit}>
        <div class="contest-form">${children}</div>
        <p class="error" role="alert">${failure}</p>
      <//>
    <//>`;
}

/** @param {{label: string}} props */
export function InputField({ label, ...props }) {
  return html`<${Field} label=${label}><${Input} ...${props} /><//>`;
}

/** @param {{label: string, choices: Choice[]}} props */
export function SelectField({ label, ...props }) {
  return html`<${Field} label=${label}><${Select} ...${props} /><//>`;
}

/** @param {{label: string}} props */
export function TextField({ label, ...props }) {
  return html`
    <${Field} class="whole" label=${label}><textarea rows="5" maxlength="10000" dir="auto" ...${props} /><//>`;
}

/** @param {{points?: number | null}} props */
export function PointsField({ points, ...props }) {
  return html`
    <${InputField} label="Points in the gradebook" name="points" type="number" min="0" step="0.01"
      placeholder="none" defaultValue=${points ?? ""} ...${props} />`;
}

/**
 * @param {FormData} form
 * @returns {Values}
 */
export function valuesOf(form) {
  return /** @type {Values} */ (Object.fromEntries(form));
}

/**
 * @param {string | undefined} text
 * @returns {number | undefined}
 */
export function toNumber(text) {
  return text ? Number(text) : undefined;
}

/**
 * @param {number | null | undefined} seconds Seconds since 1970.
 * @returns {boolean}
 */
export function isPast(seconds) {
  return typeof seconds === "number" && seconds * 1000 <= Date.now();
}

/**
 * @param {number | null} seconds Seconds since 1970.
 * @returns {string} The value for a `datetime-local` field.
 */
export function toLocalTime(seconds) {
  if (!seconds) return "";
  const date = new Date(seconds * 1000);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * MS_PER_MINUTE);
  return local.toISOString().slice(0, "0000-00-00T00:00".length);
}

/**
 * @param {string | undefined} text The value of a `datetime-local` field.
 * @returns {number | null} Seconds since 1970.
 */
export function fromLocalTime(text) {
  return text ? Math.floor(new Date(text).getTime() / 1000) : null;
}

/**
 * The field drops a deadline's seconds, so an unchanged deadline must not be sent.
 * @param {string | undefined} text The value of a `datetime-local` field.
 * @param {number | null} before
 * @returns {number | null | undefined} The new deadline, if it is another.
 */
export function changedDeadline(text, before) {
  return (text ?? "") === toLocalTime(before) ? undefined : fromLocalTime(text);
}
