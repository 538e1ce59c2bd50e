// The part of the dashboard that is always in view: how to join, how it goes, and what is urgent.

import { download } from "../lib/api.js";
import { askText, button, form } from "../lib/dialogs.js";
import { copyLink, el, refill, toast } from "../lib/dom.js";
import { change, fileName, toggle } from "./parts.js";

/** @typedef {import("./shapes.js").Overview} Overview */

/** Past this share of each tick, the server has little left for a rush. */
const BUSY_PERCENT = 70;

const alerts = el("div", { className: "alerts" });
const joining = el("div", { className: "card joining" });
const figures = el("dl", { className: "card figures" });
const actions = el("div", { className: "row actions" });
const switches = el("div", { className: "row" });
const announcement = el("input", {
  placeholder: "Tell everyone…",
  "aria-label": "Announcement",
  maxLength: 500,
  required: true,
});
const announcer = form(announce, announcement, el("button", {}, "Announce"));
announcer.className = "announcer";

export const controls = el(
  "div",
  { className: "controls" },
  el("div", { className: "strip" }, joining, figures),
  el("div", { className: "row toolbar" }, actions, announcer, switches),
  alerts,
);

async function announce() {
  await change("POST", "announce", { text: announcement.value });
  announcement.value = "";
  toast("Announced");
}

async function changeCode() {
  const code = await askText(
    "Change the lab code",
    "Leave this empty for a random code. Whoever is playing stays; old links and slips need the new code.",
  );
  if (code !== null) await change("POST", "lab-code", { code });
}

/** @param {Overview} overview */
export function updateControls(overview) {
  const { lab, load } = overview;
  // The wall gets the lab code and not the token, so it shows only what the class may see.
  const wall = el(
    "a",
    {
      className: "button small",
      href: `wall${new URL(lab.link).hash}`,
      target: "_blank",
      rel: "noopener",
    },
    "Open the wall",
  );
  refill(
    joining,
    el(
      "div",
      {},
      el("span", { className: "muted" }, "Students go to"),
      el("strong", { id: "address" }, lab.address.replace(/^http:\/\//, "")),
    ),
    lab.code &&
      el(
        "div",
        {},
        el("span", { className: "muted" }, "Lab code"),
        el("strong", { id: "lab-code" }, lab.code),
      ),
    el(
      "div",
      { className: "row" },
      wall,
      button("Copy link", () => copyLink(lab.link), "small", lab.link),
      overview.code_can_change && button("Change code", changeCode, "small"),
    ),
  );
  refill(figures, figuresOf(overview));
  refill(
    actions,
    load.all_paused
      ? button("Resume all", () => change("POST", "resume"), "primary")
      : button("Pause all", () => change("POST", "pause")),
    button(
      "Export results",
      () => download("api/admin/results.csv", fileName(lab.class, "results", "csv")),
      "",
      lab.class,
    ),
  );
  refill(
    switches,
    toggle("Allow guests", lab.guests, (guests) => change("PUT", "settings", { guests })),
    toggle("Hide names on the wall", lab.hide_names, (hide) =>
      change("PUT", "settings", { hide_names: hide }),
    ),
  );
  refill(alerts, alertsOf(overview));
}

/**
 * @param {Overview} overview
 * @returns {HTMLElement[]}
 */
function figuresOf({ people, connections, rooms, load, nodes }) {
  const roster = people.filter((person) => person.enrolled);
  const seated = connections.filter((connection) => connection.seat !== null);
  const delays = seated
    .flatMap((connection) => connection.round_trip_ms ?? [])
    .sort((a, b) => a - b);
  const come = `${roster.filter((student) => student.came).length}/${roster.length}`;
  /** @type {[string, string | number, boolean?][]} */
  const shown = [
    roster.length > 0
      ? ["have come", come]
      : ["have come", people.filter((guest) => guest.came).length],
    ["playing", seated.length],
    ["watching", load.spectators],
    ["rooms", rooms.length],
    ["median delay", delays.length > 0 ? `${delays[delays.length >> 1]} ms` : "–"],
    ["server load", `${load.busy_percent}%`, load.busy_percent > BUSY_PERCENT],
  ];
  if (nodes.length > 0) shown.push(["nodes", nodes.length]);
  return shown.map(([label, value, bad]) =>
    el("div", { className: bad ? "error" : "" }, el("dt", {}, label), el("dd", {}, value)),
  );
}

/**
 * @param {Overview} overview
 * @returns {import("../lib/dom.js").Child[]}
 */
function alertsOf(overview) {
  const { load, lab } = overview;
  /** @type {(tone: string, ...children: import("../lib/dom.js").Child[]) => HTMLElement} */
  const alert = (tone, ...children) =>
    el("div", { className: `alert ${tone}`, role: "status" }, children);
  return [
    ...load.faults.map((fault) =>
      alert(
        "bad",
        el("strong", {}, `${fault[0].toUpperCase()}${fault.slice(1)}.`),
        overview.nodes.length > 0
          ? " Look at NATS, and at the nodes' logs and disks."
          : " Play goes on. Free some disk space, and keep the server running.",
      ),
    ),
    load.refusing && alert("bad", "The server is at its limit, and is turning newcomers away."),
    load.all_paused && alert("warn", el("strong", {}, "Every room is paused.")),
    lab.announcement &&
      alert(
        "",
        "On show: ",
        el("strong", {}, lab.announcement),
        " ",
        button("Take down", () => change("DELETE", "announce"), "small"),
      ),
    !overview.remote_seen && alert("warn", ...unreachable(overview)),
  ];
}

/**
 * @param {Overview} overview
 * @returns {import("../lib/dom.js").Child[]}
 */
function unreachable({ loopback_only, addresses }) {
  if (loopback_only)
    return [
      "Only this machine can connect. To let a class in, start the server with --lab, and with no loopback address for --bind.",
    ];
  const others = addresses.slice(1).join(", ");
  const causes = [
    [
      "Firewall",
      `Let labcade-server take incoming connections on TCP port ${new URL(addresses[0]).port || 80}.`,
    ],
    [
      "Wi-Fi isolation",
      "Campus and guest Wi-Fi often keep devices apart. Use a cable, a lab machine or a hotspot.",
    ],
    ["VPN", "Turn it off, here and on the students' machines."],
    ...(others ? [["Another network", `This machine is also at ${others}.`]] : []),
  ];
  return [
    el("strong", {}, "No other machine has connected yet."),
    " If students cannot open the address, the usual causes are:",
    el(
      "ul",
      {},
      causes.map(([cause, cure]) => el("li", {}, el("strong", {}, `${cause}. `), cure)),
    ),
  ];
}
