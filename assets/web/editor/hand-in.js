// Hands in the open draft.

import { api, request } from "../lib/api.js";
import { useServerTime } from "../lib/coursework/clock.js";
import { describeLateness, formatMoment } from "../lib/coursework/words.js";
import { Dialog, showDialog } from "../lib/dialogs.js";
import { formatTime, isolate, joinFacts, plural, sentence } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";

/** @import { HandInWork, StoredPack, VersionRow } from "../lib/answers.js" */
/** @import { Autosave } from "./autosave.js" */

async function loadHandIns() {
  return (await api("GET api/coursework")).hand_ins.filter(({ closed }) => !closed);
}

/**
 * A button that is there only while the author's class has a hand-in.
 * @param {{autosave: Autosave, pack?: StoredPack}} props
 */
export function HandInButton({ autosave, pack }) {
  const [isShown, setIsShown] = useState(false);
  useLayoutEffect(() => {
    loadHandIns().then(
      (all) => setIsShown(all.length > 0),
      () => {},
    );
  }, []);
  const ask = async () => {
    const handIns = await loadHandIns();
    await showDialog(
      html`<${HandInDialog} autosave=${autosave} pack=${pack} handIns=${handIns} />`,
    );
  };
  return isShown && html`<${Button} class="small" action=${ask}>Hand in…<//>`;
}

/** @param {{autosave: Autosave, pack?: StoredPack, handIns: HandInWork[]}} props */
function HandInDialog({ autosave, pack, handIns }) {
  const [receipt, setReceipt] = useState(/** @type {VersionRow & {title: string} | null} */ (null));
  const now = useServerTime();
  if (receipt) {
    const { title, name, received_at, late, counts, id } = receipt;
    return html`
      <${Dialog} title="Handed in${late ? ", late" : ""}" actions=${html`<a class="button" href="work">See your coursework</a>`}>
        <p role="status"><b>${name}</b> was received for <b>${title}</b> at ${formatTime(received_at)}.</p>
        <p class="muted">${counts ? "This" : "Another"} version counts. Receipt <code>${id}</code></p>
      <//>`;
  }
  const rows = handIns.map((terms) => {
    const { id, title, work, refusal } = terms;
    const lateness = describeLateness(terms, now);
    const facts = joinFacts(
      work.deadline && `Due ${formatMoment(work.deadline)}`,
      work.versions.length > 0 && `${plural(work.versions.length, "version")} handed in`,
    );
    const send = async () => setReceipt({ ...(await handIn(id, autosave, pack)), title });
    const warning = refusal ? sentence(refusal) : lateness;
    return html`
      <li key=${id} class="row">
        <p><b>${title}</b><span class="muted">${facts}</span>${warning && html`<span class="error">${warning}</span>`}</p>
        <${Button} class="primary" disabled=${Boolean(refusal)} action=${send}>${lateness ? "Hand in late" : "Hand in"}<//>
      </li>`;
  });
  return html`
    <${Dialog} title="Hand in ${isolate(autosave.draft.name)}" closeLabel="Cancel">
      <p>It goes as it is now, even with errors. Later edits count only if you hand in again.</p>
      <ul class="hand-ins">${rows}</ul>
    <//>`;
}

/**
 * Sends a saved pack by its version, a lone file as it is, and anything else as a zip.
 * @param {string} id
 * @param {Autosave} autosave
 * @param {StoredPack} [pack]
 * @returns {Promise<VersionRow>}
 */
async function handIn(id, autosave, pack) {
  const { name, files, version, unsaved } = autosave.draft;
  const send = (/** @type {import("../lib/api.js").Call} */ call) =>
    api("POST api/contests/{id}/submissions", { params: { id }, ...call });
  if (pack && version && !unsaved) return send({ query: { pack: version } });
  const [{ path, text }] = files;
  if (files.length === 1 && text) return send({ query: { name: path }, body: text });
  const zip = await request("GET", "api/drafts/{id}/zip", {
    params: { id: await autosave.keep() },
  });
  return send({ query: { name: `${name}.zip` }, body: await zip.blob() });
}
