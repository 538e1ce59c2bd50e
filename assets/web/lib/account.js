// Who is playing, and the codes that let them in.

import { api, errorMessage, isUnauthorized } from "./api.js";
import { Modal, showDialog, useCloseDialog } from "./dialogs.js";
import { Field, Form, Input } from "./forms.js";
import { html, useState } from "./preact.js";
import { guestName, guestSecret, heldSeat, labCode, personalCode, rosterName } from "./storage.js";

/** @import { Routes } from "./answers.js" */

/**
 * The open request for the lab code. Calls that are refused at the same time share it.
 * @type {Promise<unknown> | undefined}
 */
let labCodePrompt;

/** @returns {string} The name that this tab plays under. It may be empty. */
export function playerName() {
  return personalCode.get() ? rosterName.get() : guestName.get();
}

/**
 * Makes sure that the server knows this player, as it must before it takes a pack.
 * @returns {Promise<void>}
 */
export async function ensurePlayer() {
  if (personalCode.get()) return;
  const me = await api("POST api/me", { json: { name: guestName.get() || undefined } });
  guestSecret.set(me.player);
  guestName.set(me.name);
}

/**
 * Calls a route, first asking for the lab code if the server wants one that this page lacks.
 * @template {keyof Routes} Route
 * @param {Route} route
 * @returns {Promise<Routes[Route]>}
 */
export async function apiWithLabCode(route) {
  try {
    return await api(route);
  } catch (error) {
    if (!isUnauthorized(error)) throw error;
  }
  const accept = async (/** @type {string} */ code) => {
    await api(route, { headers: { "X-Lab-Code": code } });
    labCode.set(code);
  };
  const hint = "It is on the projector, or ask your instructor.";
  labCodePrompt ??= showDialog(
    html`<${CodeDialog} label="Lab code" hint=${hint} accept=${accept} required />`,
  );
  await labCodePrompt;
  labCodePrompt = undefined;
  return api(route);
}

/**
 * Checks a personal code with the server, and stores it with the student's name.
 * @param {string} code
 * @returns {Promise<void>}
 */
export async function signIn(code) {
  const me = await api("GET api/me", { headers: { "X-Player": code } });
  personalCode.set(code);
  rosterName.set(me.name);
}

/** Asks for a personal code from the roster, and loads the page again as that student. */
export async function askPersonalCode() {
  const hint = "It is on your slip, and lasts until you close this tab.";
  const dialog = html`<${CodeDialog} label="Personal code" hint=${hint} accept=${signIn} />`;
  if (!(await showDialog(dialog))) return;
  heldSeat.set("");
  location.reload();
}

/** Forgets the player, and goes to the lobby. */
export function signOut() {
  for (const stored of [personalCode, rosterName, guestSecret, guestName, heldSeat]) stored.set("");
  location.assign("./");
}

/**
 * Asks for a code until `accept` takes one.
 * @param {{label: string, hint: string, required?: boolean, accept: (code: string) => Promise<void>}} props
 */
function CodeDialog({ label, hint, required, accept }) {
  const close = useCloseDialog();
  const [code, setCode] = useState("");
  const [failure, setFailure] = useState("");
  const submit = async () => {
    try {
      await accept(code.trim());
      close("accepted");
    } catch (error) {
      const wrong = "That code is not right. Check it and try again.";
      setFailure(isUnauthorized(error) ? wrong : errorMessage(error));
    }
  };
  return html`
    <${Modal} label=${label} required=${required}>
      <${Form} class="row" action=${submit}>
        <${Field} label=${label}>
          <${Input} required autocapitalize="characters" value=${code} onEdit=${setCode} />
        <//>
        <button class="primary">Go</button>
        ${!required && html`<button type="button" onClick=${() => close()}>Cancel</button>`}
      <//>
      <p class="muted">${hint}</p>
      <p class="error" role="alert">${failure}</p>
    <//>`;
}
