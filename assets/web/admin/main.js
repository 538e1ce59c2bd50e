// The dashboard: signing in, the tabs, and keeping the overview fresh.

import { api, errorMessage, isUnauthorized } from "../lib/api.js";
import { sentence } from "../lib/format.js";
import { Button, Field, Form, Input } from "../lib/forms.js";
import { usePolling } from "../lib/polling.js";
import { html, render, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { adminToken, forgetStudent, labCode, personalCode, useStored } from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";
import { ClassesTab, ClassMenu } from "./classes.js";
import { ContestsTab } from "./contests.js";
import { Controls } from "./controls.js";
import { GamesTab } from "./games.js";
import { PacksTab } from "./packs.js";
import { PeopleTab } from "./people.js";
import { ResultsTab } from "./results.js";
import { RoomsTab } from "./rooms.js";
import { REFRESH_MS, TabErrorContext } from "./state.js";
import { Badge } from "./widgets.js";

/** @import { Overview } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */

/**
 * @typedef {object} Tab
 * @property {string} id What follows `#tab=` in the address.
 * @property {string} title
 * @property {(props: {overview: Overview}) => Children} Panel
 * @property {(overview: Overview) => number} [count] A number to show beside the title, unless 0.
 */

/** @type {Tab[]} */
const TABS = [
  { id: "people", title: "People", Panel: PeopleTab },
  { id: "rooms", title: "Rooms", Panel: RoomsTab, count: ({ rooms }) => rooms.length },
  { id: "contests", title: "Contests", Panel: ContestsTab },
  { id: "results", title: "Results", Panel: ResultsTab },
  { id: "packs", title: "Packs", Panel: PacksTab, count: ({ unapproved }) => unapproved },
  { id: "games", title: "Games on offer", Panel: GamesTab },
  { id: "class", title: "Roster and classes", Panel: ClassesTab },
];

function AdminPage() {
  const token = useStored(adminToken);
  const [wasRefused, setWasRefused] = useState(false);
  const refuse = () => {
    setWasRefused(true);
    adminToken.set("");
  };
  return token
    ? html`<${Dashboard} onRefused=${refuse} />`
    : html`<${SignIn} wasRefused=${wasRefused} />`;
}

/** @param {{wasRefused: boolean}} props */
function SignIn({ wasRefused }) {
  const [token, setToken] = useState("");
  const page = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => page.current?.querySelector("input")?.focus(), []);
  const hint =
    "Follow the dashboard link that the server printed, or copy the token from the file admin-token in its data folder.";
  return html`
    <${TopBar} account=${null} />
    <main id="page" ref=${page}>
      <${Form} class="card sign-in gate" action=${() => adminToken.set(token.trim())}>
        <h1>Dashboard</h1>
        <div class="row">
          <${Field} label="Admin token">
            <${Input} type="password" required value=${token} onEdit=${setToken} />
          <//>
          <button class="primary">Open</button>
        </div>
        <p class="muted">${hint}</p>
        <p class="error" role="alert">${wasRefused && "That is not this server's token."}</p>
      <//>
    </main>`;
}

/** @param {{onRefused: () => void}} props */
function Dashboard({ onRefused }) {
  const { data: overview, error } = usePolling(() => api("GET api/admin/overview"), REFRESH_MS);
  const [tabError, setTabError] = useState(/** @type {unknown} */ (undefined));
  const tab = useShownTab();
  useLayoutEffect(() => {
    if (isUnauthorized(error)) onRefused();
  }, [error]);
  // A wall in this browser follows a change of code this way, and so never needs the token.
  useLayoutEffect(() => {
    if (overview?.lab.code) labCode.set(overview.lab.code);
  }, [overview?.lab.code]);

  const signOut = () => {
    adminToken.set("");
    location.reload();
  };
  const account = html`<strong>Instructor</strong><${Button} class="small" action=${signOut}>Sign out<//>`;
  const failure = error ?? tabError;
  return html`
    <${TopBar} account=${account}>${overview && html`<${ClassMenu} classes=${overview.classes} />`}<//>
    <main id="page">
      <p class="alert bad" role="alert" hidden=${!failure}>
        ${failure && `${sentence(errorMessage(failure))} What you see may be out of date. Trying again…`}
      </p>
      ${
        overview &&
        html`
          <${Controls} overview=${overview} />
          <${TabBar} overview=${overview} shown=${tab} />
          <${TabErrorContext.Provider} value=${setTabError}>
            <section key=${tab.id}><${tab.Panel} overview=${overview} /></section>
          <//>`
      }
    </main>`;
}

/** @param {{overview: Overview, shown: Tab}} props */
function TabBar({ overview, shown }) {
  const links = TABS.map((tab) => {
    const count = tab.count?.(overview) ?? 0;
    return html`
      <a key=${tab.id} href="admin#tab=${tab.id}" aria-current=${tab === shown}>
        ${tab.title}${count > 0 && html`<${Badge}>${count}<//>`}
      </a>`;
  });
  return html`<nav class="tabs" aria-label="Sections">${links}</nav>`;
}

/** @returns {Tab} The tab that the address names. */
function useShownTab() {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  const id = new URLSearchParams(hash.slice(1)).get("tab");
  return TABS.find((tab) => tab.id === id) ?? TABS[0];
}

// A student who is signed in on this tab would come before the token.
if (personalCode.get()) forgetStudent();
render(html`<${AdminPage} />`, document.body);
