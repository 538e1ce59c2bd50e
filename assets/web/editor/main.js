// The students' editor. It finds out who the author is, and opens their draft or a template.

import { apiWithLabCode, askPersonalCode, checkStudent, ensurePlayer } from "../lib/account.js";
import { api } from "../lib/api.js";
import { reportFailure } from "../lib/dialogs.js";
import { Button, Field, Form, Input } from "../lib/forms.js";
import { becomeGuest, reloadWithGuest } from "../lib/guests.js";
import { html, render, useState } from "../lib/preact.js";
import { adminToken, guestName, personalCode } from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";
import { draftFromTemplate, storedDraft } from "./draft.js";
import { Editor } from "./editor.js";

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
    "Packs are kept under your name. A guest's can be opened only in this browser, until they sign out.";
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
  const [games, packs] = await Promise.all([api("GET api/games"), api("GET api/packs")]);
  const stored = storedDraft();
  const wanted = new URLSearchParams(location.search).get("game") ?? stored?.game;
  const game = (games.find(({ id }) => id === wanted) ?? games[0])?.id ?? "";
  const resumes = stored && (stored.unsaved || stored.game === game);
  const draft = resumes ? stored : await draftFromTemplate(game, false, packs);
  showPage(
    html`<${Editor} games=${games} firstGame=${game} firstPacks=${packs} firstDraft=${draft} />`,
  );
}

reloadWithGuest();
showPage(null);
reportFailure(start);
