// What the browser remembers. Machines in a lab are shared, so whatever belongs to a named
// student or the instructor lasts only for its tab.

import { useLayoutEffect, useState } from "./preact.js";

/** A text in the browser's storage. An empty text means that none is stored. */
export class StoredText {
  /** @type {Set<(value: string) => void>} */
  listeners = new Set();
  /** The value, in a browser that refuses to store it. */
  #fallback = "";

  /**
   * @param {"localStorage" | "sessionStorage"} storage
   * @param {string} name
   */
  constructor(storage, name) {
    this.storage = storage;
    // Servers under different sub-paths of one host share its storage.
    this.key = `labcade${new URL(document.baseURI).pathname}${name}`;
  }

  /** @returns {string} */
  get() {
    try {
      return window[this.storage].getItem(this.key) ?? this.#fallback;
    } catch {
      return this.#fallback;
    }
  }

  /** @param {string} value */
  set(value) {
    try {
      if (value) window[this.storage].setItem(this.key, value);
      else window[this.storage].removeItem(this.key);
    } catch {
      this.#fallback = value;
    }
    for (const listener of this.listeners) listener(value);
  }

  /** @param {(earlier: string) => void} listener Is called when another tab changes the text. */
  onChangeElsewhere(listener) {
    addEventListener("storage", ({ key, oldValue }) => {
      if (key === this.key) listener(oldValue ?? "");
    });
  }
}

/**
 * Reads a stored text, and renders the component again whenever this page changes it.
 * @param {StoredText} stored
 * @returns {string}
 */
export function useStored(stored) {
  const [value, setValue] = useState(() => stored.get());
  useLayoutEffect(() => {
    stored.listeners.add(setValue);
    return () => stored.listeners.delete(setValue);
  }, [stored]);
  return value;
}

export const guestName = new StoredText("localStorage", "name");
export const guestSecret = new StoredText("localStorage", "guest");
export const labCode = new StoredText("localStorage", "lab-code");
export const personalCode = new StoredText("sessionStorage", "personal-code");
export const rosterName = new StoredText("sessionStorage", "roster-name");
export const adminToken = new StoredText("sessionStorage", "admin-token");
/** Whose the admin token is, if it is an assistant's. The dashboard finds that out. */
export const assistantName = new StoredText("sessionStorage", "assistant-name");
/** The room and the tokens of the seats that this tab holds, so that a reload takes them back. */
export const heldSeat = new StoredText("sessionStorage", "seat");

/** @returns {string} The secret that makes saves and results this player's own. It may be empty. */
export function playerSecret() {
  return personalCode.get() || guestSecret.get();
}

/** @returns {boolean} Whether this tab acts as the instructor. A student's code comes first. */
export function isInstructor() {
  return Boolean(adminToken.get()) && !personalCode.get();
}

/** Forgets the student who is signed in on this tab, and their seat. */
export function forgetStudent() {
  for (const stored of [personalCode, rosterName, heldSeat]) stored.set("");
}

/**
 * Stores the secrets that a link carries after `#`, and takes them out of the address bar.
 * @returns {boolean} Whether the link carried any.
 */
function takeSecretsFromLink() {
  const carried = new URLSearchParams(location.hash.slice(1));
  const secrets = Object.entries({ code: labCode, player: personalCode, token: adminToken });
  const found = secrets.filter(([name]) => carried.has(name));
  if (carried.has("player") && carried.get("player") !== personalCode.get()) forgetStudent();
  for (const [name, secret] of found) {
    secret.set(carried.get(name) ?? "");
    carried.delete(name);
  }
  const rest = String(carried) ? `#${carried}` : "";
  if (found.length > 0) history.replaceState(null, "", location.pathname + location.search + rest);
  return found.length > 0;
}

takeSecretsFromLink();
addEventListener("hashchange", () => {
  if (takeSecretsFromLink()) location.reload();
});

// A page that the browser kept whole may belong to someone who has since signed out.
const currentUser = () => JSON.stringify([playerSecret(), guestName.get(), adminToken.get()]);
let userWhenHidden = "";
addEventListener("pagehide", () => {
  userWhenHidden = currentUser();
});
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && currentUser() !== userWhenHidden) location.reload();
});
