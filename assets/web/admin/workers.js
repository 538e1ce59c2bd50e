// How the workers stand, and what one would add.

import { joinFacts, plural } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { isAssistant } from "./role.js";

/** @import { StaffList } from "../lib/answers.js" */

/** @param {{staff: StaffList}} props */
export function WorkersSummary({ staff: { members, workers } }) {
  const { online, waiting, running } = workers;
  const known = members.filter(({ role }) => role === "worker");
  const count = known.filter(({ id }) => online.includes(id)).length;
  const facts = joinFacts(
    count > 0 ? `${plural(count, "worker")} online` : "No worker is online",
    running > 0 && `${plural(running, "job")} running`,
    waiting > 0 && `${plural(waiting, "job")} waiting`,
  );
  return (
    known.length > 0 && html`<span class="badge ${count > 0 ? "good" : "warn"}">${facts}</span>`
  );
}

/** @param {{isOnStaffTab?: boolean}} props */
export function WhatWorkersAdd({ isOnStaffTab }) {
  const add = "add one on another machine";
  return html`
    <p>
      The server never runs a student's code. A worker does, in a sandbox: it marks each version
      against the checklist within moments, hosts handed-in games for you and the lobby, and plays
      handed-in bots against each other.
    </p>
    <p class="muted" hidden=${isAssistant()}>
      ${"To have one, start the server with "}<code>--workers 2</code>${", or "}
      ${isOnStaffTab ? add : html`<a href="admin#tab=staff">${add}</a>`}.
    </p>`;
}

/**
 * Says what a worker would add, if there is none. It is folded unless work is waiting for one.
 * @param {{staff: StaffList}} props
 */
export function NoWorkers({ staff: { members, workers } }) {
  if (members.some(({ role }) => role === "worker")) return null;
  const isWanted = workers.waiting > 0;
  return html`
    <details class="alert no-workers ${isWanted ? "warn" : ""}" open=${isWanted}>
      <summary>
        ${isWanted ? `There is no worker for ${plural(workers.waiting, "waiting job")}.` : "There is no worker, so you mark by hand. What would one add?"}
      </summary>
      <${WhatWorkersAdd} />
    </details>`;
}
