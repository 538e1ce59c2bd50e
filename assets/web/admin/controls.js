// The part of the dashboard that is always in view: how to join, live figures, and alerts.

import { askText, toast } from "../lib/dialogs.js";
import { formatAddress, plural, sentence } from "../lib/format.js";
import { Button, Form, Input } from "../lib/forms.js";
import { copyLink } from "../lib/links.js";
import { html, useState } from "../lib/preact.js";
import { ForInstructor, isAssistant } from "./role.js";
import { change, downloadExport } from "./state.js";
import { Toggle } from "./widgets.js";

/** @import { Overview } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */
/** @import { Tone } from "./widgets.js" */

/** A server that is busy for more of each tick than this has little left for a rush. */
const BUSY_PERCENT = 70;

/** @param {{overview: Overview}} props */
export function Controls({ overview }) {
  const { lab, load, rooms } = overview;
  const mayPause = !load.all_paused || rooms.some(({ frozen }) => !frozen);
  const mayResume = load.all_paused || rooms.some(({ frozen }) => frozen);
  const exportResults = () => downloadExport(lab.class ?? "", "results", "api/admin/results.csv");
  const setting = (/** @type {string} */ name) => (/** @type {boolean} */ value) =>
    change("PUT api/admin/settings", { json: { [name]: value } });
  return html`
    <${Faults} overview=${overview} />
    <div class="controls">
      <div class="strip"><${JoinCard} overview=${overview} /><${Figures} overview=${overview} /></div>
      <div class="row toolbar">
        <div class="row actions">
          <${ForInstructor}>
            <${Button} disabled=${!mayPause} action=${() => change("POST api/admin/pause")}>Pause all<//>
            <${Button} disabled=${!mayResume} class=${mayResume ? "primary" : ""}
              action=${() => change("POST api/admin/resume")}>Resume all<//>
          <//>
          <${Button} action=${exportResults}>Export results<//>
        </div>
        <${ForInstructor}>
          <${AnnouncementForm} />
          <div class="row">
            <${Toggle} label="Allow guests" checked=${lab.guests} action=${setting("guests")} />
            <${Toggle} label="Hide names on the wall" checked=${lab.hide_names} action=${setting("hide_names")} />
          </div>
        <//>
      </div>
      <${Alerts} overview=${overview} />
    </div>`;
}

/** @param {{overview: Overview}} props */
function JoinCard({ overview: { lab, code_can_change } }) {
  const changeCode = async () => {
    const code = await askText(
      "Change the lab code",
      "Leave this empty for a random code. Whoever is playing stays; old links and slips need the new code.",
    );
    if (code !== undefined) await change("POST api/admin/lab-code", { json: { code } });
  };
  // The wall gets the lab code and not the token, so it shows only what the class may see.
  const wall = `wall${new URL(lab.link).hash}`;
  return html`
    <div class="card joining">
      <div>
        <span class="muted">Students go to</span>
        <strong id="address">${formatAddress(lab.address)}</strong>
      </div>
      ${lab.code && html`<div><span class="muted">Lab code</span><strong id="lab-code">${lab.code}</strong></div>`}
      <div class="row">
        <a class="button small" href=${wall} target="_blank" rel="noopener">Open the wall</a>
        <${Button} class="small" action=${() => copyLink(lab.link)}>Copy link<//>
        ${code_can_change && !isAssistant() && html`<${Button} class="small" action=${changeCode}>Change code<//>`}
      </div>
    </div>`;
}

/**
 * @param {Overview} overview
 * @returns {number} How many of the people who are here are on another class's roster.
 */
function countVisitors({ people, classes }) {
  const enrolled = people.filter((person) => person.enrolled).length;
  return Math.max(0, enrolled - (classes.find(({ current }) => current)?.students ?? enrolled));
}

/** @param {{overview: Overview}} props */
function Figures({ overview }) {
  const { people, connections, rooms, load, nodes } = overview;
  const roster = people.filter((person) => person.enrolled);
  const visitors = countVisitors(overview);
  const size = roster.length - visitors;
  const came = (size > 0 ? roster : people).filter((person) => person.came).length;
  const seated = connections.filter((connection) => connection.seat !== null);
  const delays = seated.flatMap(({ round_trip_ms }) => round_trip_ms ?? []).sort((a, b) => a - b);
  return html`
    <dl class="card figures">
      <${Figure} label="have come" value=${size > 0 ? `${came - visitors}/${size}` : came} />
      <${Figure} label="playing" value=${seated.length} />
      <${Figure} label="watching" value=${load.spectators} />
      <${Figure} label="rooms" value=${rooms.length} />
      <${Figure} label="median delay" value=${delays.length > 0 ? `${delays[delays.length >> 1]} ms` : "–"} />
      <${Figure} label="server load" value="${load.busy_percent}%" isBad=${load.busy_percent > BUSY_PERCENT} />
      ${nodes.length > 0 && html`<${Figure} label="nodes" value=${nodes.length} />`}
    </dl>`;
}

/** @param {{label: string, value: string | number, isBad?: boolean}} props */
function Figure({ label, value, isBad }) {
  return html`<div class=${isBad ? "error" : ""}><dt>${label}</dt><dd>${value}</dd></div>`;
}

function AnnouncementForm() {
  const [text, setText] = useState("");
  const announce = async () => {
    await change("POST api/admin/announce", { json: { text } });
    setText("");
    toast("Announced");
  };
  return html`
    <${Form} class="announcer" action=${announce}>
      <${Input} aria-label="Announcement" placeholder="Tell everyone…" maxlength="500" required
        value=${text} onEdit=${setText} />
      <button>Announce</button>
    <//>`;
}

/**
 * Says what puts the lab's data at risk, above everything else.
 * @param {{overview: Overview}} props
 */
function Faults({ overview: { load, nodes } }) {
  const remedy =
    nodes.length > 0
      ? "Look at NATS, and at the nodes' logs and disks."
      : "Play goes on. Free some disk space, and keep the server running.";
  const alerts = load.faults.map((fault) => {
    const [headline, ...rest] = fault.split(": ");
    // A fault of several sentences says for itself what to do.
    const hasOwnRemedy = fault.includes(". ");
    return html`
      <div key=${headline} class="alert bad" role="alert">
        <strong>${sentence(headline)}</strong>
        <p>${rest.length > 0 && sentence(rest.join(": "))} ${!hasOwnRemedy && remedy}</p>
      </div>`;
  });
  return html`<div class="alerts faults">${alerts}</div>`;
}

/** @param {{overview: Overview}} props */
function Alerts({ overview }) {
  const { load, lab, limits, rooms, remote_seen } = overview;
  const paused = rooms.filter(({ frozen }) => frozen).length;
  const pausedRooms =
    load.all_paused && paused === rooms.length
      ? "Every room is paused."
      : paused > 0 && `${plural(paused, "room")} ${paused === 1 ? "is" : "are"} paused.`;
  const visitors = countVisitors(overview);
  const wrongClass = `${plural(visitors, "student")} of another class ${visitors === 1 ? "is" : "are"} here. If theirs is the class in the room, choose it under “Teaching”.`;
  const takeDown =
    !isAssistant() &&
    html`<${Button} class="small" action=${() => change("DELETE api/admin/announce")}>Take down<//>`;
  return html`
    <div class="alerts">
      ${load.refusing && html`<${Alert} tone="bad">The server is at its limit, and is turning newcomers away.<//>`}
      ${limits.length > 0 && html`<${Alert} tone="warn"><${Limits} limits=${limits} /><//>`}
      ${pausedRooms && html`<${Alert} tone="warn"><strong>${pausedRooms}</strong><//>`}
      ${visitors > 0 && html`<${Alert} tone="warn">${wrongClass}<//>`}
      ${lab.announcement && html`<${Alert}>On show: <strong>${lab.announcement}</strong> ${takeDown}<//>`}
      ${!remote_seen && !isAssistant() && html`<${Alert} tone="warn"><${ConnectionHelp} overview=${overview} /><//>`}
    </div>`;
}

/** @param {{limits: Overview["limits"]}} props */
function Limits({ limits }) {
  const items = limits.map(
    ({ who, what, count }) => html`<li><bdi>${who}</bdi>: ${what} (${count.toLocaleString()})</li>`,
  );
  return html`<strong>Whoever uses most is giving way to the rest of the class.</strong><ul>${items}</ul>`;
}

/** @param {{tone?: Tone, children: Children}} props */
function Alert({ tone = "", children }) {
  return html`<div class="alert ${tone}" role="status">${children}</div>`;
}

/**
 * Explains why no other machine may have reached the server.
 * @param {{overview: Overview}} props
 */
function ConnectionHelp({ overview: { loopback_only, addresses } }) {
  if (loopback_only) {
    return "Only this machine can connect. To let a class in, start the server with --lab, and with no loopback address for --bind.";
  }
  const port = new URL(addresses[0]).port || 80;
  const others = addresses.slice(1).join(", ");
  const isolation =
    "Campus and guest Wi-Fi often keep devices apart. Use a cable, a lab machine or a hotspot.";
  return html`
    <strong>No other machine has connected yet.</strong>
    ${" If students cannot open the address, the usual causes are:"}
    <ul>
      <li><strong>Firewall. </strong>Let labcade-server take incoming connections on TCP port ${port}.</li>
      <li><strong>Wi-Fi isolation. </strong>${isolation}</li>
      <li><strong>VPN. </strong>Turn it off, here and on the students' machines.</li>
      ${others && html`<li><strong>Another network. </strong>This machine is also at ${others}.</li>`}
    </ul>`;
}
