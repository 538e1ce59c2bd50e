// The marking screen, which steps through the class.

import { api } from "../../lib/api.js";
import { toast } from "../../lib/dialogs.js";
import { joinFacts } from "../../lib/format.js";
import { Button, Field, Select } from "../../lib/forms.js";
import { html, useLayoutEffect, useRef } from "../../lib/preact.js";
import { handInLink } from "../address.js";
import { withTag } from "../namesakes.js";
import { useTabData, useTabState } from "../state.js";
import { Badge } from "../widgets.js";
import { FILTERS, tagsOf } from "./class-table.js";
import { MarkForm } from "./mark-form.js";
import { StudentTerms } from "./student-terms.js";
import { WorkView } from "./work-view.js";

/** @import { HandInDetails, StudentWork } from "../../lib/answers.js" */

/** Each letter presses or focuses the control that names it in `aria-keyshortcuts`. */
const KEYS = [
  ["J K", "next and previous student"],
  ["M C", "mark and comment"],
  ["Enter", "in the mark: save and go on"],
  ["Ctrl+Enter", "the same in the comment"],
  ["A", "accept the computed mark"],
  ["P F", "play, and choose a file"],
  ["Esc", "leave a field"],
];

/** @param {{id: string, player: string}} props */
export function MarkingScreen({ id, player }) {
  const handIn = useTabData(() => api("GET api/admin/contests/{id}", { params: { id } }), [id]);
  const work = handIn?.kind === "hand-in" && handIn.rows.find((row) => row.player_id === player);
  if (work) return html`<${Marking} handIn=${handIn} work=${work} />`;
  return html`
    <p><a href=${handInLink(id)}>Back to the hand-in</a></p>
    ${handIn && html`<p class="empty">That student is not in this hand-in.</p>`}`;
}

/** @param {{handIn: HandInDetails, work: StudentWork}} props */
function Marking({ handIn, work }) {
  const { id, title, rows, released } = handIn;
  const [filter, setFilter] = useTabState("students to step through", "Handed in");
  const screen = useRef(/** @type {HTMLElement | null} */ (null));
  /** Saves what has been typed, and tells whether it is safe to leave. */
  const save = useRef(async () => true);
  const wasTyping = useRef(false);
  const tags = tagsOf(rows);
  const nameOf = (/** @type {StudentWork} */ row) => withTag(row.name, tags.get(row.player_id));
  const listed = rows.filter((row) => row === work || FILTERS[filter](row));
  const place = listed.indexOf(work);

  const show = async (/** @type {string | undefined} */ player) => {
    wasTyping.current = Boolean(document.activeElement?.closest(".mark-form :is(input, textarea)"));
    if (!(await save.current())) return;
    if (player) location.replace(handInLink(id, player));
    else toast("There is no one further in this list.");
  };
  const step = (/** @type {number} */ by) => show(listed[place + by]?.player_id);
  const leave = async () => (await save.current()) && location.assign(handInLink(id));
  const focusHeading = () => screen.current?.querySelector("h1")?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (wasTyping.current) pressKey("M");
    else if (document.activeElement === document.body) focusHeading();
  }, [work.player_id]);
  useLayoutEffect(() => {
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const { key, ctrlKey, metaKey, altKey, repeat, target } = event;
      if (ctrlKey || metaKey || altKey || repeat || document.querySelector("dialog[open]")) return;
      const isTyping =
        target instanceof Element && target.matches("input[inputmode], textarea, .steps select");
      if (key === "Escape") focusHeading();
      else if (!isTyping && pressKey(key.toUpperCase())) event.preventDefault();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const left = rows.filter(FILTERS["To mark"]).length;
  const keys = KEYS.map(
    ([names, effect]) =>
      html`<dt>${names.split(" ").map((name) => html`<kbd>${name}</kbd> `)}</dt><dd>${effect}</dd>`,
  );
  return html`
    <div class="marking" ref=${screen}>
      <nav class="row toolbar" aria-label="Students">
        <${Button} class="back" action=${leave}>← <bdi>${title}</bdi><//>
        <${Badge} tone=${left === 0 ? "good" : ""}>${left === 0 ? "all marked" : `${left} to mark`}<//>
        ${released && html`<${Badge} tone="warn">released: students see each change<//>`}
        <div class="row toolbar stepper">
          <${Field} label="Step through">
            <${Select} choices=${Object.keys(FILTERS)} value=${filter} onChoose=${setFilter} />
          <//>
          <div class="steps">
            <${Button} aria-label="Previous student" aria-keyshortcuts="K" action=${() => step(-1)}>‹<//>
            <${Select} aria-label="Student" choices=${listed.map((row) => [row.player_id, nameOf(row)])}
              value=${work.player_id} onChoose=${show} />
            <${Button} aria-label="Next student" aria-keyshortcuts="J" action=${() => step(1)}>›<//>
          </div>
        </div>
      </nav>
      <div aria-live="polite" aria-atomic="true">
        <h1 tabindex="-1">
          <bdi>${work.name}</bdi>
          ${" "}<span class="muted">${joinFacts(work.student_id ? `id ${work.student_id}` : tags.get(work.player_id), `${place + 1} of ${listed.length}`)}</span>
        </h1>
      </div>
      <div class="columns" key=${work.player_id}>
        <${WorkView} id=${id} player=${work.player_id} />
        <aside aria-label="Mark">
          <${MarkForm} handIn=${handIn} work=${work} saveRef=${save} onNext=${() => step(1)} />
          <${StudentTerms} handIn=${handIn} work=${work} nameOf=${nameOf} />
          <dl class="keys muted">${keys}</dl>
        </aside>
      </div>
    </div>`;
}

/**
 * @param {string} key
 * @returns {boolean} Whether a control has that key.
 */
function pressKey(key) {
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (control instanceof HTMLButtonElement) control.click();
  else if (control instanceof HTMLElement) control.focus();
  if (control instanceof HTMLInputElement) control.select();
  return control !== null;
}
