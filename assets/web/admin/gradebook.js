// Exports the marks of the class being taught, in the shape that its learning platform imports.

import { api } from "../lib/api.js";
import { isolate, plural, sentence } from "../lib/format.js";
import { Button, Field, Select } from "../lib/forms.js";
import { html, useState } from "../lib/preact.js";
import { ForInstructor } from "./role.js";
import { downloadExport, useTabData } from "./state.js";

/** @import { GradebookSummary, Platform } from "../lib/answers.js" */

/** Describing the gradebook reads every mark, so it is repeated less often than the overview. */
const REFRESH_MS = 15_000;

/** @type {Record<Platform, string>} */
export const PLATFORM_NAMES = {
  canvas: "Canvas",
  moodle: "Moodle",
  brightspace: "Brightspace",
  blackboard: "Blackboard",
  plain: "Plain CSV",
};

/** @type {Record<Platform, (summary: GradebookSummary) => string>} */
const NEXT_STEPS = {
  canvas: () => "In Canvas, open Grades and press Import.",
  moodle: ({ match_by }) =>
    match_by
      ? `In Moodle, open Grades, then Import, and map from “${isolate(match_by)}”.`
      : "No column has a cell for every student, which Moodle needs. Import Moodle's own export as the roster.",
  brightspace: () => "In Brightspace, open Grades, then Enter Grades, and press Import.",
  blackboard: () => "In Blackboard, open the gradebook and press Upload.",
  plain: () => "",
};

/** A card with the gradebook's format, what it holds, and a button that saves it. */
export function GradebookExport() {
  const [format, setFormat] = useState(/** @type {string | undefined} */ (undefined));
  const query = { format };
  const summary = useTabData(() => api("GET api/admin/gradebook", { query }), [format], REFRESH_MS);
  if (!summary) return null;
  const { problem, students, contests, left_out } = summary;
  const save = () =>
    downloadExport(summary.class, "gradebook", "api/admin/gradebook.csv", { query });
  const contents =
    contests.length > 0
      ? `${plural(students, "student")}, with marks for ${contests.map(isolate).join(", ")}, released or not. ${NEXT_STEPS[summary.format](summary)}`
      : "Nothing has points yet, so the file has no marks.";
  return html`
    <article class="card gradebook">
      <h3>Gradebook</h3>
      <div class="row">
        <${Field} label="Format">
          <${Select} choices=${Object.entries(PLATFORM_NAMES)} value=${format ?? summary.format} onChoose=${setFormat} />
        <//>
        <${Button} action=${save} disabled=${Boolean(problem)}>Export the gradebook<//>
      </div>
      <div role="status">
        ${
          problem
            ? html`<p class="alert warn">${sentence(problem)} <${ForInstructor}><a href="admin#tab=class">Import a roster</a><//></p>`
            : html`<p class="muted">${contents}</p>`
        }
        ${
          left_out.length > 0 &&
          html`<p class="alert warn">Left out, for lack of an id that this platform knows: ${left_out.map(isolate).join("; ")}.</p>`
        }
      </div>
    </article>`;
}
