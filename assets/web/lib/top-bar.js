// The bar at the top of every page but the wall.

import { askPersonalCode, signIn, signOut } from "./account.js";
import { html, useLayoutEffect } from "./preact.js";
import { guestName, personalCode, rosterName, useStored } from "./storage.js";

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
    // A code from a link comes without a name. If the code is wrong, joining a match says so.
    if (code && !student) signIn(code).catch(() => {});
  }, []);
  const isKnown = Boolean(code || guest);
  return html`
    ${isKnown && html`<strong id="player-name">${code ? student : guest}</strong>`}
    ${isKnown && !code && html`<span class="badge">guest</span>`}
    ${!code && html`<button type="button" class="small" onClick=${askPersonalCode}>Sign in</button>`}
    ${isKnown && html`<button type="button" class="small" onClick=${signOut}>Sign out</button>`}`;
}
