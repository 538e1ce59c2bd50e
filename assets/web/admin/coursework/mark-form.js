// A student's mark and comment. They are saved on request, and on leaving the student.

import { errorMessage } from "../../lib/api.js";
import { outOf } from "../../lib/coursework/words.js";
import { reportFailure } from "../../lib/dialogs.js";
import { formatTime, isolate, sentence } from "../../lib/format.js";
import { Button, Checkbox, Field, Form, Input } from "../../lib/forms.js";
import { html, useLayoutEffect, useRef, useState } from "../../lib/preact.js";
import { confirmedMark, parseMark } from "../marks.js";
import { change } from "../state.js";
import { useDraft } from "./drafts.js";

/** @import { HandInDetails, MarkRow, StudentWork } from "../../lib/answers.js" */
/** @import { FieldEvent } from "../../lib/forms.js" */

/**
 * `saveRef` is given the function that saves, and tells whether that worked.
 * @param {{handIn: HandInDetails, work: StudentWork & {mark: MarkRow}, saveRef: {current: () => Promise<boolean>}, onNext: () => Promise<void>}} props
 */
export function MarkForm({ handIn: { id, points, rows }, work, saveRef, onNext }) {
  const { player_id: player, team, teammates, mark: stored } = work;
  const mark = useDraft(`${id} ${player} mark`, String(stored.given ?? ""));
  const comment = useDraft(`${id} ${player} comment`, stored.comment);
  // A team whose members were marked apart stays so, unless staff say otherwise.
  const differs = (/** @type {StudentWork} */ other) =>
    other.mark?.given !== stored.given || other.mark?.comment !== stored.comment;
  const apart = rows.filter((it) => team && it.team === team && differs(it));
  const [chosenAlone, setAlone] = useState(/** @type {boolean | undefined} */ (undefined));
  const alone = chosenAlone ?? apart.length > 0;
  const [isSaving, setIsSaving] = useState(false);
  const [failure, setFailure] = useState("");
  const put = (/** @type {object} */ json) =>
    change("PUT api/admin/contests/{id}/players/{player}/mark", {
      params: { id, player },
      json: { alone, ...json },
    });

  const send = async () => {
    const [typed, written] = [mark.get(), comment.get()];
    if (!typed && !written) return true;
    const given = typed && parseMark(typed.text);
    if (!(await confirmedMark(given, points))) return false;
    const replaces = { mark: typed && parseMark(typed.seen), comment: written?.seen };
    await put({ mark: given, comment: written?.text, replaces });
    mark.drop();
    comment.drop();
    return true;
  };
  // Leaving while a save is under way waits for that one, and does not send it again.
  const sending = useRef(/** @type {Promise<boolean> | undefined} */ (undefined));
  const sendOnce = useRef(send);
  sendOnce.current = () => {
    sending.current ??= send().finally(() => {
      sending.current = undefined;
    });
    return sending.current;
  };
  const save = async () => {
    setFailure("");
    setIsSaving(true);
    const fail = (/** @type {unknown} */ error) => {
      setFailure(`Not saved. ${sentence(errorMessage(error))}`);
      return false;
    };
    return sendOnce
      .current()
      .catch(fail)
      .finally(() => setIsSaving(false));
  };
  saveRef.current = save;
  // The browser's Back button leaves without asking.
  useLayoutEffect(() => {
    const explain = (/** @type {unknown} */ error) => {
      const cause = sentence(errorMessage(error));
      throw new Error(`What you typed for ${isolate(work.name)} is not saved. ${cause}`);
    };
    return () => reportFailure(() => sendOnce.current().catch(explain));
  }, []);

  const accept = () => {
    mark.edit(String(stored.computed));
    return onNext();
  };
  const giveToTeam = () => put({ mark: stored.given, comment: stored.comment, alone: false });
  const settle = (/** @type {"keep" | "drop"} */ how) => () => {
    for (const draft of [mark, comment]) if (draft.isOvertaken) draft[how]();
    setFailure("");
  };
  const submitOnCtrlEnter = (/** @type {KeyboardEvent & FieldEvent} */ event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
      event.currentTarget.form?.requestSubmit();
  };
  const conflict =
    !isSaving &&
    (mark.isOvertaken || comment.isOvertaken) &&
    html`
      <div class="alert warn">
        <p>${isolate(stored.by ?? "")} changed this while you typed.</p>
        ${mark.isOvertaken && html`<p>Their mark: <b>${stored.given ?? "none"}</b></p>`}
        ${comment.isOvertaken && html`<p class="typed" dir="auto">Their comment: ${stored.comment || "none"}</p>`}
        <p class="row">
          <${Button} class="small" action=${settle("keep")}>Keep mine<//>
          <${Button} class="small" action=${settle("drop")}>Take theirs<//>
        </p>
      </div>`;
  const isChanged = Boolean(mark.get() ?? comment.get());
  const canShare = !isChanged && stored.given !== null;
  const teamNote =
    apart.length > 0 &&
    html`
      <div class="alert">
        ${apart.map((it) => html`<p>${describeDifference(it, stored)}</p>`)}
        ${canShare && html`<p><${Button} class="small" action=${giveToTeam}>Give the team the same<//></p>`}
      </div>`;
  const history = stored.by && `Saved by ${isolate(stored.by)}, ${formatTime(stored.at ?? 0)}`;
  return html`
    <${Form} class="card mark-form" action=${onNext}>
      <div>
        ${
          stored.outdated &&
          html`
            <div class="alert warn">
              <p>Another version has come to count since this was marked.</p>
              <p><${Button} class="small" action=${() => put({ mark: stored.given })}>The mark stands<//></p>
            </div>`
        }
      </div>
      <div class="row given">
        <${Field} label=${points === null ? "Mark" : `Mark out of ${points}`}>
          <${Input} name="mark" inputmode="decimal" aria-keyshortcuts="M" readOnly=${isSaving}
            placeholder=${stored.computed ?? ""} value=${mark.text} onEdit=${mark.edit} />
        <//>
        ${
          stored.computed !== null &&
          mark.text === "" &&
          html`<${Button} aria-keyshortcuts="A" title="Give the checklist's mark, and go on" action=${accept}>Accept ${stored.computed}<//>`
        }
      </div>
      <p class="muted">${mark.get() ? describePenalty(stored) : describeOutcome(stored, points)}</p>
      <${Field} label="Comment to the student">
        <textarea name="comment" rows="6" maxlength="10000" dir="auto" aria-keyshortcuts="C" readOnly=${isSaving}
          value=${comment.text} onKeyDown=${submitOnCtrlEnter}
          onInput=${(/** @type {FieldEvent} */ event) => comment.edit(event.currentTarget.value)} />
      <//>
      <div>
        ${teammates.length > 0 && html`<${Checkbox} label="For this member alone" checked=${alone} onToggle=${setAlone} />`}
        ${teamNote}
      </div>
      <div role="alert">${conflict || (failure && html`<p class="alert bad">${failure}</p>`)}</div>
      <div class="row">
        <button class="primary">Save and next</button>
        <${Button} action=${save}>Save<//>
      </div>
      <p class="muted" role="status">${isChanged ? "Not saved yet" : history}</p>
    <//>`;
}

/**
 * @param {StudentWork} teammate
 * @param {MarkRow} stored
 * @returns {string}
 */
function describeDifference({ name, mark }, stored) {
  const given = mark?.given ?? null;
  if (given === stored.given) return `${isolate(name)} has another comment.`;
  return `${isolate(name)} has ${given === null ? "no typed mark" : `the mark ${given}`}.`;
}

/**
 * @param {MarkRow} stored
 * @param {number | null} points
 * @returns {string} What the student gets, and why.
 */
function describeOutcome(stored, points) {
  const { mark, given, penalty } = stored;
  if (mark === null) return `There is no mark yet. ${describePenalty(stored)}`;
  const late = penalty === null ? "" : `, after ${penalty} off for lateness`;
  return `${given === null ? "With no mark typed, the" : "The"} student gets ${outOf(mark, points)}${late}.`;
}

/**
 * @param {MarkRow} stored
 * @returns {string}
 */
function describePenalty({ penalty }) {
  return penalty === null ? "" : `Lateness takes ${penalty} off the mark that you type.`;
}
