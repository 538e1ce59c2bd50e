// Personal codes on slips, to print and cut apart.

import { api } from "../lib/api.js";
import { formatAddress, joinFacts } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, renderOverlay } from "../lib/preact.js";

/** @import { LabInfo, Slip } from "../lib/answers.js" */

/** Shows the slips in place of the dashboard, and opens the browser's print dialog. */
export async function showSlips() {
  const [slips, lab] = await Promise.all([api("GET api/admin/slips"), api("GET api/lab")]);
  const overlay = renderOverlay(html`
    <div class="slips">
      <div class="row">
        <${Button} class="primary" action=${() => print()}>Print<//>
        <${Button} action=${() => history.back()}>Back to the dashboard<//>
      </div>
      <section>${slips.map((slip) => html`<${SlipCard} slip=${slip} lab=${lab} />`)}</section>
    </div>`);
  // The slips look like a page of their own, so the browser's Back button must leave them.
  history.pushState(null, "");
  addEventListener("popstate", overlay.remove, { once: true });
  const images = [...overlay.element.querySelectorAll("img")];
  await Promise.allSettled(images.map((image) => image.decode()));
  if (overlay.element.isConnected) print();
}

/** @param {{slip: Slip, lab: LabInfo}} props */
function SlipCard({ slip: { name, student_id, code, qr }, lab }) {
  return html`
    <article class="slip">
      <div>
        <b>${name}</b>
        <span>${joinFacts(student_id, lab.class)}</span>
        <span>Go to <b>${formatAddress(lab.address)}</b></span>
        ${lab.code && html`<span>Lab code <b>${lab.code}</b></span>`}
        <span>Sign in with <code>${code}</code></span>
      </div>
      ${qr && html`<img src="data:image/svg+xml,${encodeURIComponent(qr)}" alt="A QR code that signs you in" />`}
    </article>`;
}
