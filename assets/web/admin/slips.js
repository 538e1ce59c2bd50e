// Personal codes on slips, to print and cut apart.

import { api } from "../lib/api.js";
import { button } from "../lib/dialogs.js";
import { el } from "../lib/dom.js";

/** @typedef {{name: string, student_id: string, code: string, qr: string | null}} Slip */

/** Shows the slips in place of the dashboard, and opens the browser's print dialog. */
export async function showSlips() {
  /** @type {[Slip[], import("./shapes.js").Lab]} */
  const [slips, lab] = await Promise.all([api("api/admin/slips"), api("api/lab")]);
  const bar = el(
    "div",
    { className: "row" },
    button("Print", () => print(), "primary"),
    button("Back to the dashboard", () => sheet.remove()),
  );
  /** @type {HTMLElement} */
  const sheet = el(
    "div",
    { className: "slips" },
    bar,
    el(
      "section",
      {},
      slips.map((it) => slip(it, lab)),
    ),
  );
  document.body.append(sheet);
  await Promise.allSettled([...sheet.querySelectorAll("img")].map((image) => image.decode()));
  print();
}

/**
 * @param {Slip} slip
 * @param {import("./shapes.js").Lab} lab
 */
function slip({ name, student_id, code, qr }, lab) {
  return el(
    "article",
    { className: "slip" },
    el(
      "div",
      {},
      el("b", {}, name),
      el("span", {}, [student_id, lab.class].filter(Boolean).join(" · ")),
      el("span", {}, "Go to ", el("b", {}, lab.address.replace(/^http:\/\//, ""))),
      lab.code && el("span", {}, "Lab code ", el("b", {}, lab.code)),
      el("span", {}, "Sign in with ", el("code", {}, code)),
    ),
    qr &&
      el("img", {
        src: `data:image/svg+xml,${encodeURIComponent(qr)}`,
        alt: "A QR code that signs you in",
      }),
  );
}
