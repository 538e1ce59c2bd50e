// The bar at the top of every page but the wall.

import { askPersonalCode, checkStudent, signOut } from "./account.js";
import { Button } from "./forms.js";
import { html, useLayoutEffect } from "./preact.js";
import {
  assistantName,
  guestName,
  isInstructor,
  personalCode,
  rosterName,
  useStored,
} from "./storage.js";

/** @import { Children } from "./preact.js" */

/**
 * The children go between the logo and the account, which is the player's unless one is given.
 * @param {{account?: Children, children?: Children}} props
 */
export function TopBar({ account = html`<${PlayerAccount} />`, children }) {
  return html`
    <header class="top">
      <a class="logo" href="./">LABCADE</a>
      ${children}
      <div class="account who">${account}</div>
    </header>`;
}

function PlayerAccount() {
  const code = useStored(personalCode);
  const student = useStored(rosterName);
  const guest = useStored(guestName);
  useLayoutEffect(() => {
    checkStudent();
  }, []);
  const name = code ? student : isInstructor() ? assistantName.get() || "Instructor" : guest;
  return html`
    ${name && html`<strong id="player-name">${name}</strong>`}
    ${name && !code && !isInstructor() && html`<span class="badge">guest</span>`}
    ${!code && html`<${Button} class="small" action=${askPersonalCode}>Sign in<//>`}
    ${name && html`<${Button} class="small" action=${signOut}>Sign out<//>`}`;
}
