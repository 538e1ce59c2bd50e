// Guests share a browser. Another name is another person, who must not inherit the saves, packs
// and results of the last one.

import { guestName, guestSecret, heldSeat, personalCode, StoredText } from "./storage.js";

/** @typedef {{name: string, secret: string}} Guest */

/** The guests whom a new name replaced in this tab, latest first, so that a slip can be undone. */
const replaced = new StoredText("sessionStorage", "replaced-guests");

/** @returns {Guest[]} */
function replacedGuests() {
  return JSON.parse(replaced.get() || "[]");
}

/**
 * Plays under a name from now on: as the guest who had that name in this tab, or as a new one.
 * @param {string} name
 */
export function becomeGuest(name) {
  const current = { name: guestName.get(), secret: guestSecret.get() };
  const known = [current, ...replacedGuests()].filter(({ secret }) => secret);
  const same = known.find((guest) => guest.name.toLowerCase() === name.toLowerCase());
  if (same !== current) heldSeat.set("");
  replaced.set(JSON.stringify(known.filter((guest) => guest !== same)));
  guestSecret.set(same?.secret ?? "");
  guestName.set(name);
}

/** @returns {Guest | undefined} Whom the new name replaced, unless it has been played under. */
export function justReplacedGuest() {
  return guestSecret.get() ? undefined : replacedGuests()[0];
}

/** Gives the new name to the guest whom it replaced. */
export function keepReplacedGuest() {
  const [latest, ...earlier] = replacedGuests();
  replaced.set(JSON.stringify(earlier));
  guestSecret.set(latest.secret);
}

/** Forgets every guest that this tab knows. */
export function forgetGuests() {
  for (const stored of [guestSecret, guestName, replaced]) stored.set("");
}

/** Loads the page again if another tab replaces the guest whom it shows. */
export function reloadWithGuest() {
  guestSecret.onChangeElsewhere((earlier) => {
    if (earlier && !personalCode.get()) location.reload();
  });
}
