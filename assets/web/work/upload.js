// Handing in a file or a pack, and the receipt for it.

import { ensurePlayer, playerName } from "../lib/account.js";
import { api, errorMessage } from "../lib/api.js";
import { askServerTime } from "../lib/coursework/clock.js";
import { checkFile, sendVersion } from "../lib/coursework/versions.js";
import { describeLateness, formatBytes, formatMoment } from "../lib/coursework/words.js";
import { askText, confirmed, Dialog, showDialog, useCloseDialog } from "../lib/dialogs.js";
import { formatTime, isolate, joinFacts, sentence } from "../lib/format.js";
import { Button, FileButton } from "../lib/forms.js";
import { refreshAll, usePolling } from "../lib/polling.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { guestName, playerSecret } from "../lib/storage.js";

/** @import { HandInWork, StoredPack, VersionRow } from "../lib/answers.js" */
/** @typedef {{sending?: string, share?: number, receipt?: VersionRow, failure?: string}} Progress */

const PACKS_REFRESH_MS = 60_000;

/**
 * Makes sure that the server knows the student. Staff could not tell whose a nameless guest's work is.
 * @returns {Promise<boolean>} False if a guest will not give a name.
 */
export async function ensureNamedPlayer() {
  if (!playerName()) {
    const refuse = (/** @type {string} */ text) => (text ? undefined : "Type your name.");
    const name = await askText("Who are you?", "Your name, as the staff know it", { refuse });
    if (!name) return false;
    guestName.set(name);
  }
  await ensurePlayer();
  return true;
}

/** @param {{handIn: HandInWork, now: number}} props */
export function Upload({ handIn, now }) {
  const { id, refusal, work } = handIn;
  const [{ sending, share, receipt, failure }, setProgress] = useState(
    /** @type {Progress} */ ({}),
  );
  const [isDraggedOver, setIsDraggedOver] = useState(false);
  const loadPacks = async () => (playerSecret() ? api("GET api/packs") : []);
  const { data: packs = [] } = usePolling(loadPacks, PACKS_REFRESH_MS);
  useLayoutEffect(() => {
    const hold = (/** @type {Event} */ event) => sending && event.preventDefault();
    addEventListener("beforeunload", hold);
    return () => removeEventListener("beforeunload", hold);
  }, [sending]);

  const fail = (/** @type {unknown} */ error) =>
    setProgress({ failure: sentence(errorMessage(error)) });
  /** @type {(name: string, send: () => Promise<VersionRow>) => Promise<void>} */
  const handInWith = async (name, send) => {
    const cost = describeLateness(handIn, await askServerTime());
    if (cost && !(await confirmed("Hand in late?", cost, "Hand in late"))) return;
    if (!(await ensureNamedPlayer())) return;
    setProgress({ sending: name });
    setProgress({ receipt: await send() });
    await refreshAll();
  };
  const handInFile = async (/** @type {File} */ file) => {
    checkFile(file);
    const show = (/** @type {number} */ share) => setProgress({ sending: file.name, share });
    await handInWith(file.name, () => sendVersion(id, file, show));
  };
  const handInPack = async () => {
    const own = await api("GET api/packs");
    const chosen = await showDialog(html`<${PacksDialog} packs=${own} />`);
    const pack = own.find((pack) => pack.id === chosen);
    const call = { params: { id }, query: { pack: chosen } };
    if (pack) await handInWith(pack.name, () => api("POST api/contests/{id}/submissions", call));
  };
  const drop = (/** @type {DragEvent} */ event) => {
    setIsDraggedOver(false);
    const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
    const file = items[0]?.getAsFile();
    if (!file || sending) return;
    if (items.length > 1 || items[0].webkitGetAsEntry()?.isDirectory)
      fail(
        "Nothing was handed in. A version is one file, so put your files in a zip, and drop that.",
      );
    else handInFile(file).catch(fail);
  };

  const lateness = describeLateness(handIn, now);
  const label = work.versions.length > 0 ? "Hand in a new version…" : "Hand in a file…";
  const zone = html`
    <div class="drop ${isDraggedOver ? "over" : ""}" onDrop=${drop}
      onDragOver=${() => setIsDraggedOver(true)} onDragLeave=${() => setIsDraggedOver(false)}>
      <div class="row" hidden=${Boolean(sending)}>
        <${FileButton} class=${handIn.released ? "" : "primary"} action=${(/** @type {File} */ file) => handInFile(file).catch(fail)}>${label}<//>
        ${packs.length > 0 && html`<${Button} action=${() => handInPack().catch(fail)}>Hand in a pack…<//>`}
      </div>
      ${
        sending
          ? html`
            <progress aria-label="Sending" value=${share ?? 0} />
            <p>Sending ${isolate(sending)}. Keep this page open until the receipt comes.</p>`
          : html`
            <p class="muted">
              <span class="with-mouse">Or drop it here. </span>A zip or any one file, finished or not, up to 32 MiB.
            </p>
            ${lateness && html`<p class="late">${lateness}</p>`}`
      }
    </div>`;
  const listed = work.versions.find((version) => version.id === receipt?.id);
  return html`
    <div>
      ${refusal && !sending ? html`<p class="alert warn">${sentence(refusal)}</p>` : zone}
      <div role="alert">${failure && html`<p class="alert bad">${failure}</p>`}</div>
      <div role="status">${receipt && html`<${Receipt} version=${listed ?? receipt} />`}</div>
    </div>`;
}

/** @param {{version: VersionRow}} props */
function Receipt({ version: { id, name, bytes, received_at, late, counts } }) {
  return html`
    <div class="alert ${late ? "warn" : "good"}">
      <strong>${late ? "Handed in late." : "Handed in."}</strong>
      ${` The server has kept ${isolate(name)} (${formatBytes(bytes)}). `}
      ${counts ? "This version counts." : "Another version counts."}
      <div class="muted">Received ${formatMoment(received_at, "second")} · Receipt <code>${id}</code></div>
    </div>`;
}

/** @param {{packs: StoredPack[]}} props */
function PacksDialog({ packs }) {
  const close = useCloseDialog();
  const rows = packs.map(({ id, name, game, fighter, versions }) => {
    const { number, created_at } = versions[versions.length - 1];
    const facts = joinFacts(
      fighter ? `${game} fighter` : game,
      `v${number}`,
      formatTime(created_at),
    );
    return html`
      <li key=${id}>
        <span class="about"><b>${name}</b><span class="muted">${facts}</span></span>
        <button type="button" class="small" aria-label="Hand in ${name}" onClick=${() => close(id)}>Hand in</button>
      </li>`;
  });
  return html`
    <${Dialog} title="Hand in a pack" closeLabel="Cancel">
      <p class="muted">A copy of the pack is handed in. If you change it later, hand it in again.</p>
      <ul class="packs">${rows}</ul>
    <//>`;
}
