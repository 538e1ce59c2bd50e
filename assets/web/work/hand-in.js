// One hand-in, with the student's mark and versions.

import { Checks, MarkingBadge } from "../lib/coursework/checks.js";
import { Files } from "../lib/coursework/files.js";
import { DownloadButton, PlayButton } from "../lib/coursework/versions.js";
import {
  describeTerms,
  formatBytes,
  formatMoment,
  formatSpan,
  outOf,
  SECONDS_PER_DAY,
} from "../lib/coursework/words.js";
import { capitalize, formatTime, isolate, joinFacts } from "../lib/format.js";
import { html, useState } from "../lib/preact.js";
import { Team } from "./team.js";
import { Upload } from "./upload.js";

/** @import { HandInWork, MarkRow, VersionRow } from "../lib/answers.js" */

/** Older versions than these are listed on request, apart from the one that counts. */
const LISTED_VERSIONS = 5;

/** @param {{handIn: HandInWork, now: number, startsOpen: boolean, mayHandIn: boolean, hasWorkers: boolean}} props */
export function HandInCard({ handIn, now, startsOpen, mayHandIn, hasWorkers }) {
  const { id, title, instructions, points, team_size, work } = handIn;
  const [isOpen, setIsOpen] = useState(startsOpen);
  const [standing, tone] = describeStanding(handIn, now);
  const hasMark = work.mark && (work.mark.mark !== null || work.mark.comment);
  const terms = joinFacts(...describeTerms(handIn));
  const body = () => html`
    <div class="body">
      ${hasMark && html`<${MarkBox} mark=${work.mark} points=${points} />`}
      ${instructions && html`<p class="typed" dir="auto">${withLinks(instructions)}</p>`}
      ${terms && html`<p class="muted">${capitalize(terms)}</p>`}
      ${mayHandIn && (team_size > 1 || work.teammates.length > 0) && html`<${Team} handIn=${handIn} now=${now} />`}
      ${mayHandIn && html`<${Upload} key="upload" handIn=${handIn} now=${now} />`}
      ${work.versions.length > 0 && html`<${Versions} key=${work.versions[0].id} handIn=${handIn} hasWorkers=${hasWorkers} />`}
    </div>`;
  return html`
    <article class="card hand-in" data-hand-in=${id}>
      <h2>
        <button type="button" class="disclosure" aria-expanded=${isOpen} onClick=${() => setIsOpen(!isOpen)}>
          <span class="about"><b>${title}</b><span class="muted">${describeDue(handIn, now)}</span></span>
          ${mayHandIn && html`<span class="badge ${tone}">${standing}</span>`}
        </button>
      </h2>
      ${isOpen && body()}
    </article>`;
}

/**
 * @param {string} text
 * @returns {unknown[]} The text, with its web addresses as links.
 */
function withLinks(text) {
  return text
    .split(/(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)'])/)
    .map((part, at) =>
      at % 2 ? html`<a href=${part} target="_blank" rel="noreferrer">${part}</a>` : part,
    );
}

/**
 * @param {HandInWork} handIn
 * @param {number} now
 * @returns {string}
 */
function describeDue({ closed, work: { deadline, extended } }, now) {
  if (deadline === null) return closed ? "Closed" : "No deadline";
  const isDue = deadline >= now && !closed;
  return joinFacts(
    closed && "Closed",
    `${isDue ? "Due" : "Was due"} ${formatMoment(deadline)}`,
    isDue && `${formatSpan(deadline - now)} left`,
    extended && "your own deadline",
  );
}

/**
 * @param {HandInWork} handIn
 * @param {number} now
 * @returns {[text: string, tone: string]}
 */
function describeStanding({ points, closed, work: { mark, versions, deadline } }, now) {
  const counting = versions.find(({ counts }) => counts);
  if (mark && mark.mark !== null) return [`mark ${outOf(mark.mark, points)}`, "good"];
  if (counting) return counting.late ? ["handed in late", "warn"] : ["handed in", "good"];
  const left = closed ? -1 : (deadline ?? Number.POSITIVE_INFINITY) - now;
  return ["not handed in", left < 0 ? "bad" : left < SECONDS_PER_DAY ? "warn" : ""];
}

/** @param {{mark: MarkRow, points: number | null}} props */
export function MarkBox({ mark: { mark, given, computed, penalty, comment, by }, points }) {
  return html`
    <div class="alert good mark">
      ${
        mark !== null &&
        html`
          <p>
            <span class="for-readers">Your mark: </span><b>${outOf(mark, points)}</b>
            ${penalty !== null && html` <span class="muted">${given ?? computed}, less ${penalty} for lateness</span>`}
          </p>`
      }
      ${comment && html`<p class="typed" dir="auto">${comment}</p>`}
      ${by && html`<p class="muted">Marked by ${isolate(by)}</p>`}
    </div>`;
}

/** @param {{handIn: HandInWork, hasWorkers: boolean}} props */
function Versions({ handIn: { work, released }, hasWorkers }) {
  const { versions, teammates } = work;
  const first = (released && versions.find(({ counts }) => counts)) || versions[0];
  const [openId, setOpenId] = useState(first.id);
  const [showsAll, setShowsAll] = useState(false);
  const items = versions.flatMap((version, at) => {
    const { id, name, received_at, by, late, counts, marking } = version;
    if (at >= LISTED_VERSIONS && !counts && !showsAll) return [];
    const isOpen = id === openId;
    return html`
      <li key=${id}>
        <button type="button" class="disclosure" aria-expanded=${isOpen} onClick=${() => setOpenId(isOpen ? "" : id)}>
          <span class="about">
            <b>Version ${versions.length - at}</b>
            <span class="muted">${joinFacts(name, formatTime(received_at), teammates.length > 0 && `by ${isolate(by)}`)}</span>
          </span>
          <span class="badges">
            ${counts && html`<span class="badge good">counts</span>`}
            ${late && html`<span class="badge warn">late</span>`}
            <${MarkingBadge} marking=${marking} />
          </span>
        </button>
        ${isOpen && html`<${Version} version=${version} hasWorkers=${hasWorkers} />`}
      </li>`;
  });
  return html`
    <section>
      <h3>${teammates.length > 0 ? "Your team's versions" : "Your versions"}</h3>
      <ul class="versions">${items}</ul>
      ${
        items.length < versions.length &&
        html`<button type="button" class="small" onClick=${() => setShowsAll(true)}>Show all ${versions.length}</button>`
      }
    </section>`;
}

/** @param {{version: VersionRow, hasWorkers: boolean}} props */
function Version({ version, hasWorkers }) {
  const { id, bytes, sha256, received_at, marking, offered_as } = version;
  const [showsFiles, setShowsFiles] = useState(false);
  const isWaiting = marking?.status === "waiting" || marking?.status === "running";
  const waiting = hasWorkers
    ? "The checks will show here by themselves."
    : "It is handed in. Its checks will run once the staff turn them on.";
  return html`
    <div class="version">
      <p class="row">
        <${PlayButton} version=${version} />
        <${DownloadButton} version=${version} />
        <button type="button" class="small" aria-expanded=${showsFiles} onClick=${() => setShowsFiles(!showsFiles)}>
          ${showsFiles ? "Hide files" : "Files"}
        </button>
      </p>
      ${showsFiles && html`<${Files} id=${id} />`}
      ${offered_as && html`<p class="alert good">Everyone can play this in the lobby, as ${isolate(offered_as)}.</p>`}
      ${isWaiting && html`<p class="muted">${waiting}</p>`}
      ${marking && html`<${Checks} key="checks" marking=${marking} showsFirst />`}
      <p class="muted receipt">
        Received ${formatMoment(received_at, "second")} · ${formatBytes(bytes)} · Receipt <code>${id}</code> · SHA-256 <code>${sha256}</code>
      </p>
    </div>`;
}
