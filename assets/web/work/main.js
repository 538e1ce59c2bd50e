// A student's coursework: what is due, what they have handed in, and their marks.

import { apiWithLabCode, askPersonalCode } from "../lib/account.js";
import { api, errorMessage } from "../lib/api.js";
import { useServerTime } from "../lib/coursework/clock.js";
import { Forfeits } from "../lib/coursework/forfeits.js";
import { sentence } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { reloadWithGuest } from "../lib/guests.js";
import { usePolling } from "../lib/polling.js";
import { html, render } from "../lib/preact.js";
import { isInstructor, personalCode } from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";
import { HandInCard, MarkBox } from "./hand-in.js";

/** @import { ForfeitRow, HandInWork, OwnCoursework } from "../lib/answers.js" */

const REFRESH_MS = 3000;

async function load() {
  const lab = await apiWithLabCode("GET api/lab");
  return { lab, coursework: await api("GET api/coursework") };
}

function WorkPage() {
  const { data, error } = usePolling(load, REFRESH_MS);
  const needsSlip = data?.lab.roster && !personalCode.get() && !isInstructor();
  return html`
    <${TopBar}><a href="./">Lobby</a><//>
    <main>
      <h1>Coursework</h1>
      <div role="status">
        ${error && html`<p class="notice error">${sentence(errorMessage(error))} Trying again…</p>`}
        ${data?.lab.announcement && html`<p class="notice" dir="auto">${data.lab.announcement}</p>`}
      </div>
      ${
        isInstructor() &&
        html`<p class="notice">This is what students see. Staff hand in their own files on the <a href="admin#tab=coursework">dashboard</a>.</p>`
      }
      ${
        needsSlip &&
        html`
          <p class="notice">
            ${"To hand in and to see your marks, use the code on your slip. "}
            <${Button} class="small primary" action=${askPersonalCode}>Sign in<//>
          </p>`
      }
      ${data && html`<${Coursework} coursework=${data.coursework} mayHandIn=${!needsSlip && !isInstructor()} />`}
    </main>`;
}

/** @param {{coursework: OwnCoursework, mayHandIn: boolean}} props */
function Coursework({ coursework: { hand_ins, marks, forfeits, has_workers }, mayHandIn }) {
  const now = useServerTime();
  const cards = byUrgency(hand_ins, now).map(
    (handIn, place) => html`
      <${HandInCard} key=${handIn.id} handIn=${handIn} now=${now} startsOpen=${place === 0}
        mayHandIn=${mayHandIn} hasWorkers=${has_workers} />`,
  );
  const otherMarks = marks
    .filter(({ mark }) => mark.mark !== null || mark.comment)
    .map(
      ({ id, title, points, mark }) => html`
        <article key=${id} class="card"><h3>${title}</h3><${MarkBox} mark=${mark} points=${points} /></article>`,
    );
  return html`
    <div>${cards}</div>
    ${cards.length + otherMarks.length === 0 && html`<p class="muted">Nothing is due, and you have no marks yet.</p>`}
    ${otherMarks.length > 0 && html`<section><h2>Marks for contests</h2>${otherMarks}</section>`}
    ${
      forfeits.length > 0 &&
      html`
        <section>
          <h2>Matches that your bot forfeited</h2>
          <div class="card">
            <${Forfeits} forfeits=${forfeits} describe=${(/** @type {ForfeitRow} */ { title }) => title} />
          </div>
        </section>`
    }`;
}

/**
 * @param {HandInWork[]} handIns The newest comes first.
 * @param {number} now
 * @returns {HandInWork[]} Those that are still due, soonest first, and then the others.
 */
function byUrgency(handIns, now) {
  const dueAt = (/** @type {HandInWork} */ { work }) => work.deadline ?? Number.MAX_SAFE_INTEGER;
  const due = handIns.filter((it) => !it.closed && !it.released && dueAt(it) >= now);
  return [...due.sort((a, b) => dueAt(a) - dueAt(b)), ...handIns.filter((it) => !due.includes(it))];
}

// A file that is dropped beside a hand-in would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
reloadWithGuest();
render(html`<${WorkPage} />`, document.body);
