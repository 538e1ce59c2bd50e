// Drafts follow a guest who signs in. Machines in a lab are shared, so they follow by themselves
// only within one tab, and otherwise the student is asked whether they are that guest.

import { api } from "../lib/api.js";
import { isolate, plural } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { guestName, guestSecret, isInstructor, personalCode, StoredText } from "../lib/storage.js";

/** @import { StoredDraft } from "../lib/answers.js" */
/** @import { Library } from "./library.js" */

/** The id and the secret of the guest who has used the editor in this tab. */
const guestOfTab = new StoredText("sessionStorage", "editor-guest");
const declined = new StoredText("sessionStorage", "declined-drafts");
const NAMES_SHOWN = 3;

/**
 * @param {StoredDraft[]} drafts
 * @returns {Promise<StoredDraft[]>} The drafts that the browser's guest has left.
 */
function claim(drafts) {
  const json = { guest: guestSecret.get(), drafts: drafts.map(({ id }) => id) };
  return api("POST api/drafts/claim", { json });
}

function mayClaim() {
  return Boolean(personalCode.get() && guestSecret.get());
}

/**
 * Gives a student the drafts that they made in this tab as a guest.
 * @param {Library} library
 * @returns {Promise<string | undefined>} That guest's id.
 */
export async function claimDraftsOfTab(library) {
  if (!personalCode.get() && !isInstructor()) {
    guestOfTab.set(JSON.stringify({ id: library.list.author, secret: guestSecret.get() }));
  }
  const { id, secret } = JSON.parse(guestOfTab.get() || "{}");
  if (!mayClaim() || secret !== guestSecret.get()) return;
  // If this fails, the offer below is still there, and shows the cause.
  await claim([])
    .then(claim)
    .catch(() => {});
  guestOfTab.set("");
  await library.reload();
  return id;
}

/** @param {{onClaimed: (latest: string) => Promise<void>}} props */
export function GuestDraftsOffer({ onClaimed }) {
  const [drafts, setDrafts] = useState(/** @type {StoredDraft[]} */ ([]));
  useLayoutEffect(() => {
    if (mayClaim() && declined.get() !== personalCode.get()) claim([]).then(setDrafts, () => {});
  }, []);
  if (drafts.length === 0) return null;
  const accept = async () => {
    setDrafts(await claim(drafts));
    await onClaimed(drafts[0].id);
  };
  const decline = () => {
    declined.set(personalCode.get());
    setDrafts([]);
  };
  const names = drafts.slice(0, NAMES_SHOWN).map(({ name }) => isolate(name));
  return html`
    <div class="notice row" role="status">
      <p>
        The guest <b>${guestName.get()}</b> left ${plural(drafts.length, "draft")} in this browser:
        ${` ${names.join(", ")}${drafts.length > NAMES_SHOWN ? " and more" : ""}`}. Was that you?
      </p>
      <${Button} class="small" action=${accept}>Yes, make them mine<//>
      <${Button} class="small" action=${decline}>No<//>
    </div>`;
}
