// The bar at the top of every page: who is playing, and the ways to sign in and out.

import { ApiError, api, explain } from "./api.js";
import { el, field, fill } from "./dom.js";
import { guestName, guestSecret, kept, labCode, personalCode } from "./secrets.js";

const rosterName = kept("sessionStorage", "roster-name");
const who = el("div", { className: "who" });

/** The room and token of the seat that this tab holds, so that a reload takes it back. */
export const heldSeat = kept("sessionStorage", "seat");

/** @returns {string} The name that this tab plays under; may be empty. */
export function playerName() {
  return personalCode.get() ? rosterName.get() : guestName.get();
}

/**
 * Puts the bar at the top of the page.
 * @param {Node[]} extras Links and buttons between the logo and the player.
 */
export function showTopBar(...extras) {
  const logo = el("a", { className: "logo", href: "./" }, "LABCADE");
  document.body.prepend(el("header", { className: "top" }, logo, extras, who));
  showWho();
  // A code from a link has no name with it yet.
  if (personalCode.get() && !rosterName.get()) signIn(personalCode.get()).then(showWho, () => {});
}

/** Shows the remembered player again, after a change. */
export function showWho() {
  const small = { className: "small", type: /** @type {const} */ ("button") };
  const onRoster = Boolean(personalCode.get());
  const known = onRoster || Boolean(playerName());
  fill(
    who,
    known && el("strong", { id: "player-name" }, playerName()),
    known && !onRoster && el("span", { className: "badge" }, "guest"),
    !onRoster && el("button", { ...small, onclick: askPersonalCode }, "Sign in"),
    known && el("button", { ...small, onclick: signOut }, "Sign out"),
  );
}

/**
 * Makes sure that the server knows this player, as it must before it takes a pack.
 * @returns {Promise<void>}
 */
export async function ensurePlayer() {
  if (personalCode.get()) return;
  const me = await api("api/me", { json: { name: guestName.get() || undefined } });
  guestSecret.set(me.player);
  guestName.set(me.name);
  showWho();
}

/**
 * Calls a route, first asking for the lab code if the server wants one that this page lacks.
 * @param {string} path
 * @returns {Promise<any>}
 */
export async function apiWithLabCode(path) {
  try {
    return await api(path);
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 401) throw error;
  }
  await ask("Lab code", "It is on the projector, or ask your instructor.", false, async (code) => {
    await api(path, { headers: { "X-Lab-Code": code } });
    labCode.set(code);
  });
  return api(path);
}

/**
 * @param {string} code
 * @returns {Promise<void>}
 */
async function signIn(code) {
  const me = await api("api/me", { headers: { "X-Player": code } });
  personalCode.set(code);
  rosterName.set(me.name);
}

/** Asks for a personal code from the roster, and starts the page again as that student. */
export async function askPersonalCode() {
  await ask(
    "Personal code",
    "It is on your slip, and lasts until you close this tab.",
    true,
    signIn,
  );
  heldSeat.set("");
  location.reload();
}

function signOut() {
  for (const secret of [personalCode, rosterName, guestSecret, guestName, heldSeat]) secret.set("");
  location.assign("./");
}

/**
 * Asks for a code until `accept` takes one. If the user cancels, this never resolves.
 * @param {string} label
 * @param {string} hint
 * @param {boolean} optional
 * @param {(code: string) => Promise<void>} accept
 * @returns {Promise<void>}
 */
function ask(label, hint, optional, accept) {
  return new Promise((resolve) => {
    const input = el("input", {
      required: true,
      autocomplete: "off",
      autocapitalize: "characters",
    });
    const fault = el("p", { className: "error", role: "alert" });
    const controls = [
      field(label, input),
      el("button", { className: "primary" }, "Go"),
      optional && el("button", { type: "button", onclick: () => dialog.remove() }, "Cancel"),
    ];
    const form = el("form", { className: "row" }, controls);
    const dialog = el(
      "dialog",
      { "aria-label": label },
      form,
      el("p", { className: "muted" }, hint),
      fault,
    );
    dialog.onclose = () => (optional ? dialog.remove() : dialog.showModal());
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        await accept(input.value.trim());
        dialog.remove();
        resolve();
      } catch (error) {
        const wrong = error instanceof ApiError && error.status === 401;
        fill(fault, wrong ? "That code is not right. Check it and try again." : explain(error));
      }
    };
    document.body.append(dialog);
    dialog.showModal();
  });
}
