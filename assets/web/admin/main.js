// The dashboard: signing in, the tabs, and keeping them fresh.

import { ApiError, api, explain } from "../lib/api.js";
import { button, form } from "../lib/dialogs.js";
import { byId, el, field, fill, poll, refill } from "../lib/dom.js";
import { adminToken } from "../lib/secrets.js";
import { classesTab } from "./classes.js";
import { contestsTab } from "./contests.js";
import { controls, updateControls } from "./controls.js";
import { gamesTab } from "./games.js";
import { packsTab } from "./packs.js";
import { changes } from "./parts.js";
import { peopleTab } from "./people.js";
import { resultsTab } from "./results.js";
import { roomsTab } from "./rooms.js";

/** @typedef {import("./shapes.js").Overview} Overview */

const TABS = [peopleTab, roomsTab, contestsTab, resultsTab, packsTab, gamesTab, classesTab];
const REFRESH_MS = 1000;

const page = byId("page");
const className = el("strong");
const who = el("div", { className: "who" });
const offline = el("p", { className: "alert bad", role: "alert", hidden: true });
const tabBar = el("nav", { className: "tabs", "aria-label": "Sections" });
const panel = el("section");

let latestAsked = 0;
/** A button that is replaced between press and release gets no click. */
let pointerIsDown = false;

function shownTab() {
  const id = new URLSearchParams(location.hash.slice(1)).get("tab");
  return TABS.find((tab) => tab.id === id) ?? TABS[0];
}

/** @param {Overview} overview */
async function draw(overview) {
  const shown = shownTab();
  const links = TABS.map((tab) => {
    const count = tab.count?.(overview);
    const properties = {
      href: `admin#tab=${tab.id}`,
      "aria-current": String(tab === shown),
      "data-key": tab.id,
    };
    return el(
      "a",
      properties,
      tab.title,
      Boolean(count) && el("span", { className: "badge" }, count),
    );
  });
  refill(className, overview.lab.class);
  refill(tabBar, links);
  updateControls(overview);
  if (panel.firstChild !== shown.panel) fill(panel, shown.panel);
  if (!panel.isConnected) fill(page, offline, controls, tabBar, panel);
  await shown.update(overview);
}

async function refresh() {
  if (!adminToken.get()) return;
  const asked = ++latestAsked;
  try {
    const overview = await api("api/admin/overview");
    if (asked === latestAsked && !pointerIsDown) await draw(overview);
    offline.hidden = true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 401)
      return askForToken("That is not this server's token.");
    refill(offline, `${explain(error)} What you see may be out of date. Trying again…`);
    offline.hidden = false;
    if (!offline.isConnected) page.prepend(offline);
  }
}

/** @param {string} fault */
function askForToken(fault) {
  adminToken.set("");
  const input = el("input", { type: "password", required: true, autocomplete: "off" });
  const signIn = () => {
    adminToken.set(input.value.trim());
    showWho();
    return refresh();
  };
  const row = el(
    "div",
    { className: "row" },
    field("Admin token", input),
    el("button", { className: "primary" }, "Open"),
  );
  const hint =
    "Follow the dashboard link that the server printed, or copy the token from the file admin-token in its data folder.";
  const card = form(
    signIn,
    el("h1", {}, "Dashboard"),
    row,
    el("p", { className: "muted" }, hint),
    el("p", { className: "error", role: "alert" }, fault),
  );
  card.className = "card gate";
  fill(page, card);
  showWho();
  input.focus();
}

function showWho() {
  const signOut = () => {
    adminToken.set("");
    location.reload();
  };
  fill(
    who,
    adminToken.get() ? [el("strong", {}, "Instructor"), button("Sign out", signOut, "small")] : [],
  );
}

document.body.prepend(
  el(
    "header",
    { className: "top" },
    el("a", { className: "logo", href: "./" }, "LABCADE"),
    className,
    who,
  ),
);
showWho();
if (!adminToken.get()) askForToken("");
for (const type of ["pointerdown", "pointerup", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(type, () => {
    pointerIsDown = type === "pointerdown";
  });
}
addEventListener("hashchange", refresh);
changes.addEventListener("change", refresh);
poll(refresh, REFRESH_MS);
