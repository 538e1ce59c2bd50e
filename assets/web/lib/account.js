// Who is playing, and the codes that let them in.

import { ApiError, api, errorMessage, isUnauthorized } from "./api.js";
import { confirmed, Modal, showDialog, useCloseDialog } from "./dialogs.js";
import { isolate, sentence } from "./format.js";
import { Field, Form, Input } from "./forms.js";
import { forgetGuests } from "./guests.js";
import { html, useState } from "./preact.js";
import {
  adminToken,
  forgetStudent,
  guestName,
  guestSecret,
  heldSeat,
  isInstructor,
  labCode,
  personalCode,
  rosterName,
} from "./storage.js";

/** @import { Routes } from "./answers.js" */

/**
 * The open request for the lab code. Calls that are refused at the same time share it.
 * @type {Promise<unknown> | undefined}
 */
let labCodePrompt;
/** @type {Promise<void> | undefined} */
let studentCheck;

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
  const hint = "It is on the projector, or ask your instructor.";
  labCodePrompt ??= showDialog(
    html`<${CodeDialog} label="Lab code" hint=${hint} accept=${acceptLabCode} required />`,
  );
  await labCodePrompt;
  labCodePrompt = undefined;
  return api(route);
}

/**
 * Checks a lab code with the server, and stores it.
 * @param {string} code
 * @returns {Promise<void>}
 */
export async function acceptLabCode(code) {
  await api("GET api/lab", { headers: { "X-Lab-Code": code } });
  labCode.set(code);
}

/**
 * Checks a personal code with the server, and stores it with the student's name.
 * @param {string} code
 * @returns {Promise<void>}
 */
async function signIn(code) {
  const me = await api("GET api/me", { headers: { "X-Player": code } });
  if (code !== personalCode.get()) heldSeat.set("");
  personalCode.set(code);
  rosterName.set(me.name);
}

/**
 * Finds out whose personal code this tab holds, if any. If the server refuses the code, this says
 * why and leaves the page, so that no one plays as a guest without knowing it.
 * @returns {Promise<void>}
 */
export function checkStudent() {
  const check = async () => {
    if (!personalCode.get()) return;
    // With the lab code known to be right, a refusal is about the personal code.
    await apiWithLabCode("GET api/lab");
    await signIn(personalCode.get());
  };
  studentCheck ??= check().catch(async (error) => {
    if (!(error instanceof ApiError && [401, 403].includes(error.status))) return;
    rosterName.set("");
    if (!(await askPersonalCode(`You are not signed in. ${sentence(error.message)}`))) {
      forgetStudent();
      location.assign("./");
    }
    await new Promise(() => {});
  });
  return studentCheck;
}

/**
 * Asks for a personal code from the roster, and loads the page again as that student.
 * @param {string} [failure] What was wrong with the last code.
 * @returns {Promise<boolean>} False if the user cancels.
 */
export async function askPersonalCode(failure) {
  const hint = "It is on your slip, and lasts until you close this tab.";
  const answer = await showDialog(
    html`<${CodeDialog} label="Personal code" hint=${hint} accept=${signIn} firstFailure=${failure} />`,
  );
  if (answer) location.reload();
  return Boolean(answer);
}

/** Forgets the player, and goes to the lobby. A guest is asked first, since they cannot return. */
export async function signOut() {
  if (isInstructor()) {
    adminToken.set("");
  } else if (!personalCode.get() && guestSecret.get()) {
    const title = `Sign ${isolate(guestName.get() || "this guest")} out?`;
    const consequence = "A guest cannot sign in again, so their saves and packs are lost to them.";
    if (!(await confirmed(title, consequence, "Sign out"))) return;
  }
  forgetStudent();
  forgetGuests();
  location.assign("./");
}

/**
 * Asks for a code until `accept` takes one.
 * @param {{label: string, hint: string, required?: boolean, firstFailure?: string, accept: (code: string) => Promise<void>}} props
 */
function CodeDialog({ label, hint, required, firstFailure = "", accept }) {
  const close = useCloseDialog();
  const [code, setCode] = useState("");
  const [failure, setFailure] = useState(firstFailure);
  const submit = async () => {
    try {
      await accept(code.trim());
      close("accepted");
    } catch (error) {
      setFailure(sentence(errorMessage(error)));
    }
  };
  return html`
    <${Modal} class="code" label=${label} required=${required}>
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
