// The dialog that sets or changes a hand-in.

import { api, errorMessage } from "../../lib/api.js";
import { confirmed, showDialog } from "../../lib/dialogs.js";
import { isolate } from "../../lib/format.js";
import { Field, Input } from "../../lib/forms.js";
import { html, useState } from "../../lib/preact.js";
import {
  changedDeadline,
  FormDialog,
  InputField,
  isPast,
  PointsField,
  SelectField,
  TextField,
  toLocalTime,
  toNumber,
  valuesOf,
} from "../form-dialog.js";
import { change } from "../state.js";

/** @import { HandInSummary } from "../../lib/answers.js" */

/** This choice of checklist can be no checklist's name. */
const OWN_FILE = "/";
const LATE_RULES = Object.entries({
  accept: "is taken, and shown as late",
  penalty: "loses points each day",
  refuse: "is refused",
});

/**
 * Asks for a hand-in's terms, and saves them.
 * @param {HandInSummary} [handIn] Without one, a new hand-in is set.
 * @returns {Promise<string | undefined>} The hand-in's id, unless the instructor cancels.
 */
export async function editHandIn(handIn) {
  const shipped = await api("GET api/admin/checklists");
  // A checklist is uploaded to a hand-in that exists, so a second try must not set another.
  let saved = handIn;
  const send = async (/** @type {FormData} */ form) => {
    const json = termsIn(form, saved);
    if (isPast(json.deadline)) {
      if (!saved) throw new Error("That deadline has passed.");
      const consequence = "All work that came after it is late, and so is any that is to come.";
      if (!(await confirmed("Set a deadline in the past?", consequence, "Set it"))) return;
    }
    const answer = saved
      ? await change("PUT api/admin/contests/{id}", { params: { id: saved.id }, json })
      : await change("POST api/admin/contests", { json: { kind: "hand-in", ...json } });
    if (answer.kind === "hand-in") saved = answer;
    const body = form.get("file");
    if (body instanceof File) {
      const call = { params: { id: answer.id }, query: { name: body.name }, body };
      await change("PUT api/admin/contests/{id}/checklist", call).catch((error) => {
        throw new Error(`The rest is saved, but not the checklist: ${errorMessage(error)}`);
      });
    }
    return answer.id;
  };
  const [title, verb] = handIn ? [`Edit ${isolate(handIn.title)}`, "Save"] : ["New hand-in", "Set"];
  await showDialog(html`
    <${FormDialog} title=${title} verb=${verb} send=${send}>
      <${HandInFields} handIn=${handIn} shipped=${shipped} />
    <//>`);
  return saved?.id;
}

/**
 * @param {FormData} form
 * @param {HandInSummary} [before]
 */
function termsIn(form, before) {
  const { title, instructions, deadline, points, team_size, late, percent, checklist } =
    valuesOf(form);
  const keepsChecklist = checklist === OWN_FILE || checklist === (before?.checklist ?? "");
  return {
    title,
    instructions,
    deadline: changedDeadline(deadline, before?.deadline ?? null),
    points: toNumber(points) ?? null,
    team_size: toNumber(team_size),
    late: late === "penalty" ? { "percent-per-day": Number(percent) } : late,
    checklist: keepsChecklist ? undefined : checklist || null,
  };
}

/** @param {{handIn?: HandInSummary, shipped: string[]}} props */
function HandInFields({ handIn, shipped }) {
  const rule = handIn?.late ?? "accept";
  const percent = typeof rule === "object" ? rule["percent-per-day"] : 10;
  const [late, setLate] = useState(typeof rule === "object" ? "penalty" : rule);
  const [checklist, setChecklist] = useState(handIn?.checklist ?? "");
  const names = new Set([handIn?.checklist ?? [], shipped].flat());
  const checklists = [["", "none: mark by hand"], ...names, [OWN_FILE, "upload your own…"]];
  return html`
    <${Field} class="whole" label="Title">
      <${Input} name="title" maxlength="80" required defaultValue=${handIn?.title ?? ""} />
    <//>
    <${TextField} label="Instructions" name="instructions" defaultValue=${handIn?.instructions ?? ""} />
    <${InputField} label="Deadline (optional)" name="deadline" type="datetime-local"
      defaultValue=${toLocalTime(handIn?.deadline ?? null)} />
    <${PointsField} points=${handIn ? handIn.points : 10} />
    <${SelectField} label="Late work" name="late" choices=${LATE_RULES} value=${late} onChoose=${setLate} />
    <div class="contest-form">
      ${
        late === "penalty" &&
        html`<${InputField} label="Per cent lost each day" name="percent" type="number" min="0" max="100" required defaultValue=${percent} />`
      }
    </div>
    <${InputField} label="Students in a team" name="team_size" type="number" min="1" max="20" required
      defaultValue=${handIn?.team_size ?? 1} />
    <${SelectField} label="Checklist" name="checklist" choices=${checklists} value=${checklist} onChoose=${setChecklist} />
    ${
      checklist === OWN_FILE &&
      html`
        <${Field} class="whole" label="The checklist's file, or a zip of it with its model">
          <input type="file" name="file" required />
        <//>`
    }
    ${
      handIn &&
      checklist &&
      checklist !== handIn.checklist &&
      html`<p class="whole muted">Everyone's work is marked again. The marks that staff typed stay.</p>`
    }`;
}
