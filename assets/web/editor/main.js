// The students' editor. It finds out who the author is, and opens their draft or a template.

import { apiWithLabCode, askPersonalCode, checkStudent, ensurePlayer } from "../lib/account.js";
import { api } from "../lib/api.js";
import { reportFailure } from "../lib/dialogs.js";
import { Button, Field, Form, Input } from "../lib/forms.js";
import { becomeGuest, reloadWithGuest } from "../lib/guests.js";
import { html, render, useState } from "../lib/preact.js";
import { adminToken, guestName, personalCode } from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";
import { Editor } from "./editor.js";
import { claimDraftsOfTab } from "./guest-drafts.js";
import { Library } from "./library.js";

/** @import { LabInfo } from "../lib/answers.js" */

/** @param {import("../lib/preact.js").Children} content */
function showPage(content) {
  render(
    html`<${TopBar}><a href="./">Lobby</a><//><main id="page">${content}</main>`,
    document.body,
  );
}

/** @param {{lab: LabInfo, onGuest: (name: string) => void}} props */
function SignIn({ lab, onGuest }) {
  const [name, setName] = useState("");
  const explanation =
    "Your work is kept under your name as you type. A guest's can be opened only in this browser, and their drafts follow them if they sign in.";
  const asStudent = html`
    <p><${Button} class="primary" action=${askPersonalCode}>Sign in with your personal code<//></p>`;
  const asGuest = html`
    <div class="row">
      <${Field} label="Your name"><${Input} required maxlength="32" value=${name} onEdit=${setName} /><//>
      <button>Go on as a guest</button>
    </div>`;
  return html`
    <${Form} class="card sign-in gate" action=${() => onGuest(name.trim())}>
      <h1>Make a pack</h1>
      <p>${explanation}</p>
      ${lab.roster && asStudent}
      ${lab.guests && asGuest}
    <//>`;
}

/**
 * Finds out whose packs these are, and asks if the browser does not know.
 * @param {LabInfo} lab
 * @returns {Promise<void>}
 */
async function identifyAuthor(lab) {
  if (adminToken.get() || personalCode.get()) return;
  if (!lab.guests || !guestName.get()) {
    becomeGuest(
      await new Promise((resolve) => showPage(html`<${SignIn} lab=${lab} onGuest=${resolve} />`)),
    );
  }
  await ensurePlayer();
}

async function start() {
  await checkStudent();
  await identifyAuthor(await apiWithLabCode("GET api/lab"));
  const library = new Library(
    ...(await Promise.all([api("GET api/games"), api("GET api/starters")])),
  );
  await library.reload();
  await library.resumeUnsent([library.list.author, await claimDraftsOfTab(library)]);
  const first = await library.openFirst(new URLSearchParams(location.search));
  await library.closeAllBut(first);
  showPage(html`<${Editor} library=${library} first=${first} />`);
}

reloadWithGuest();
showPage(null);
reportFailure(start);
