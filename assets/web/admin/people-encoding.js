// Helps with a roster whose names are garbled, because its file does not say how it is encoded.

import { isolate } from "../lib/format.js";
import { Field, Select } from "../lib/forms.js";
import { html } from "../lib/preact.js";

/** These are enough to judge an encoding by. */
const MAX_EXAMPLES = 8;
const STRAY_SYMBOL = /[?\ufffd¡-©«-³µ¶¸¹»-¿‚„†‡‰‹›€™ˆ˜]/;
const STRAY_CAPITAL = /\p{Ll}(?![A-Z])\p{Lu}/u;

/** @type {[label: string, text: string][]} */
const ENCODINGS = [
  ["", "Automatic"],
  ["windows-1252", "Western (Windows)"],
  ["macintosh", "Western (Mac)"],
  ["windows-1250", "Central European (Windows)"],
  ["iso-8859-2", "Central European (ISO)"],
  ["windows-1257", "Baltic"],
  ["windows-1254", "Turkish"],
  ["windows-1253", "Greek"],
  ["windows-1251", "Cyrillic"],
  ["windows-1255", "Hebrew"],
  ["windows-1256", "Arabic"],
  ["windows-1258", "Vietnamese"],
  ["gb18030", "Simplified Chinese"],
  ["big5", "Traditional Chinese"],
  ["shift_jis", "Japanese"],
  ["euc-kr", "Korean"],
  ["utf-8", "UTF-8"],
];

/**
 * @param {Uint8Array} file
 * @returns {boolean} Whether the file is neither a workbook nor Unicode, so the server must guess.
 */
export function isEncodingGuessed(file) {
  const start = String.fromCharCode(...file.subarray(0, 2));
  if (["PK", "\xff\xfe", "\xfe\xff"].includes(start)) return false;
  return new TextDecoder().decode(file).includes("\ufffd");
}

/**
 * @param {string} name
 * @returns {boolean} Whether the name has a symbol or a capital where a letter was probably lost.
 */
export function looksGarbled(name) {
  return STRAY_SYMBOL.test(name) || STRAY_CAPITAL.test(name);
}

/**
 * Shows the names that depend on the encoding, and offers the others.
 * @param {{names: string[], encoding: string, onChoose: (encoding: string) => void}} props
 */
export function EncodingChoice({ names, encoding, onChoose }) {
  const accented = names.filter((name) => /[^ -~]/.test(name)).slice(0, MAX_EXAMPLES);
  return html`
    <div class="alert warn row encoding">
      <p>
        The encoding of this file is a guess. If a name looks wrong, choose another.
        <b>${accented.map(isolate).join(" · ")}</b>
      </p>
      <${Field} label="Encoding">
        <${Select} choices=${ENCODINGS} value=${encoding} onChoose=${onChoose} />
      <//>
    </div>`;
}
