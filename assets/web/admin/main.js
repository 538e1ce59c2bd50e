// The dashboard: signing in, the tabs, and keeping the overview fresh.

import { api, errorMessage, isUnauthorized } from "../lib/api.js";
import { sentence } from "../lib/format.js";
import { Button, Field, Form, Input } from "../lib/forms.js";
import { usePolling } from "../lib/polling.js";
import { html, render, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import {
  adminToken,
  assistantName,
  forgetStudent,
  labCode,
  personalCode,
  useStored,
} from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";
import { usePlace } from "./address.js";
import { ClassesTab, ClassMenu } from "./classes.js";
import { ContestsTab } from "./contests.js";
import { Controls } from "./controls.js";
import { MarkingScreen } from "./coursework/marking.js";
import { CourseworkTab } from "./coursework/tab.js";
import { GamesTab } from "./games.js";
import { PacksTab } from "./packs.js";
import { PeopleTab } from "./people.js";
import { ResultsTab } from "./results.js";
import { isAssistant, rememberRole } from "./role.js";
import { RoomsTab } from "./rooms.js";
import { StaffTab } from "./staff.js";
import { REFRESH_MS, TabErrorContext } from "./state.js";
import { Badge } from "./widgets.js";

/** @import { Overview, StaffList } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */

/**
 * @typedef {object} Tab
 * @property {string} id What follows `#tab=` in the address.
 * @property {string} title
 * @property {(props: {overview: Overview, staff?: StaffList}) => Children} Panel
 * @property {(overview: Overview) => number} [count] A number to show beside the title, unless 0.
 * @property {boolean} [isForInstructor] Whether an assistant has nothing to do there.
 * @property {(staff?: StaffList) => boolean} [isListed] Whether the bar has it while another is shown.
 */

/** Nothing tells the server that a worker has gone, so it cannot push that. */
const STAFF_REFRESH_MS = 3000;

/** @type {Tab[]} */
const TABS = [
  { id: "people", title: "People", Panel: PeopleTab },
  { id: "rooms", title: "Rooms", Panel: RoomsTab, count: ({ rooms }) => rooms.length },
  { id: "contests", title: "Contests", Panel: ContestsTab },
  { id: "coursework", title: "Coursework", Panel: CourseworkTab },
  { id: "results", title: "Results", Panel: ResultsTab },
  { id: "packs", title: "Packs", Panel: PacksTab, count: ({ unapproved }) => unapproved },
  { id: "games", title: "Games on offer", Panel: GamesTab, isForInstructor: true },
  { id: "class", title: "Roster and classes", Panel: ClassesTab, isForInstructor: true },
  {
    id: "staff",
    title: "Staff",
    Panel: StaffTab,
    isForInstructor: true,
    isListed: (staff) => Boolean(staff?.members.length),
  },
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
        <p class="error" role="alert">${wasRefused && "That is not this server's token, or it has been revoked."}</p>
      <//>
    </main>`;
}

async function loadStaff() {
  const staff = await api("GET api/admin/staff");
  rememberRole(staff);
  return staff;
}

/** @param {{onRefused: () => void}} props */
function Dashboard({ onRefused }) {
  const { data: overview, error } = usePolling(() => api("GET api/admin/overview"), REFRESH_MS);
  const [tabError, setTabError] = useState(/** @type {unknown} */ (undefined));
  // This waits for the overview, so that a wrong token is not sent twice.
  const isKnown = Boolean(overview);
  const loadOnceKnown = async () => (isKnown ? loadStaff() : undefined);
  const { data: staff, error: staffError } = usePolling(loadOnceKnown, STAFF_REFRESH_MS, [isKnown]);
  const isReady = overview && (staff || staffError);
  const place = usePlace();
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
  const account = html`
    ${isReady && html`<strong>${assistantName.get() || "Instructor"}</strong>`}
    ${isReady && isAssistant() && html`<${Badge}>assistant<//>`}
    <${Button} class="small" action=${signOut}>Sign out<//>`;
  const failure = error ?? tabError;
  return html`
    <${TopBar} account=${account}>${isReady && html`<${ClassMenu} classes=${overview.classes} />`}<//>
    <main id="page">
      <p class="alert bad" role="alert" hidden=${!failure}>
        ${failure && `${sentence(errorMessage(failure))} What you see may be out of date. Trying again…`}
      </p>
      <${TabErrorContext.Provider} value=${setTabError}>
        ${isReady && html`<${Contents} overview=${overview} staff=${staff} place=${place} />`}
      <//>
    </main>`;
}

/** @param {{overview: Overview, staff?: StaffList, place: URLSearchParams}} props */
function Contents({ overview, staff, place }) {
  const [handIn, student] = [place.get("hand-in"), place.get("student")];
  if (handIn && student)
    return html`<${MarkingScreen} key=${handIn} id=${handIn} player=${student} />`;
  const allowed = TABS.filter((tab) => !tab.isForInstructor || !isAssistant());
  const shown = allowed.find(({ id }) => id === place.get("tab")) ?? allowed[0];
  const listed = allowed.filter((tab) => tab === shown || (tab.isListed?.(staff) ?? true));
  return html`
    <${Controls} overview=${overview} />
    <${TabBar} overview=${overview} tabs=${listed} shown=${shown} />
    <section key=${shown.id}><${shown.Panel} overview=${overview} staff=${staff} /></section>`;
}

/** @param {{overview: Overview, tabs: Tab[], shown: Tab}} props */
function TabBar({ overview, tabs, shown }) {
  const links = tabs.map((tab) => {
    const count = tab.count?.(overview) ?? 0;
    return html`
      <a key=${tab.id} href="admin#tab=${tab.id}" aria-current=${tab === shown}>
        ${tab.title}${count > 0 && html`<${Badge}>${count}<//>`}
      </a>`;
  });
  return html`<nav class="tabs" aria-label="Sections">${links}</nav>`;
}

// A student who is signed in on this tab would come before the token.
if (personalCode.get()) forgetStudent();
render(html`<${AdminPage} />`, document.body);
