// One student's work as staff see it: a version, with its checks and its files.

import { api } from "../../lib/api.js";
import { Checks, MarkingBadge } from "../../lib/coursework/checks.js";
import { Files } from "../../lib/coursework/files.js";
import { DownloadButton, PlayButton } from "../../lib/coursework/versions.js";
import { formatBytes, formatMoment, formatSpan } from "../../lib/coursework/words.js";
import { formatTime, isolate, joinFacts } from "../../lib/format.js";
import { Button, Select } from "../../lib/forms.js";
import { html, useState } from "../../lib/preact.js";
import { change, useTabData, useTabState } from "../state.js";
import { Badge } from "../widgets.js";
import { ApprovalButton } from "./approval.js";

/** @import { CheckRow } from "../../lib/answers.js" */

/** @param {{id: string, player: string}} props */
export function WorkView({ id, player }) {
  const params = { id, player };
  const standing = useTabData(() =>
    api("GET api/admin/contests/{id}/players/{player}", { params }),
  );
  const [chosenId, choose] = useState("");
  // Whoever reads one student's main file wants the same file of the next.
  const [preferredFile, setPreferredFile] = useTabState(`file of ${id}`, "");
  if (!standing || !("work" in standing)) return html`<div class="work"></div>`;
  const { versions, mark, deadline, teammates } = standing.work;
  const version =
    versions.find((it) => it.id === chosenId) ?? versions.find(({ counts }) => counts);
  if (!version)
    return html`<div class="work"><p class="card empty">Nothing has been handed in.</p></div>`;

  const { name, bytes, by, received_at, late, counts, marking, offered_as } = version;
  const decide = (/** @type {object} */ json) =>
    change("PUT api/admin/contests/{id}/players/{player}/mark", { params, json });
  const override = (/** @type {CheckRow} */ check) => {
    const [verb, verdict] = check.overridden
      ? ["Restore", null]
      : [check.passed ? "Fail" : "Pass", !check.passed];
    return html`
      <${Button} class="small" aria-label="${verb}: ${check.name}" action=${() => decide({ overrides: { [check.id]: verdict } })}>
        ${verb}
      <//>`;
  };
  const choices = versions.map((it, at) => [
    it.id,
    joinFacts(
      `Version ${versions.length - at} of ${versions.length}`,
      formatTime(it.received_at),
      it.late && "late",
      it.counts && "counts",
    ),
  ]);
  const facts = joinFacts(
    name,
    formatBytes(bytes),
    `received ${formatMoment(received_at, "second")}`,
    teammates.length > 0 && `from ${isolate(by)}`,
  );
  const [countLabel, toCount] = counts
    ? ["Leave it to the late rule", null]
    : ["Make it count", version.id];
  return html`
    <div class="work">
      <section class="card version" aria-label="Version">
        <div class="row toolbar">
          ${versions.length > 1 && html`<${Select} class="small" aria-label="Version" choices=${choices} value=${version.id} onChoose=${choose} />`}
          <${PlayButton} version=${version} inNewTab aria-keyshortcuts="P" />
          <${DownloadButton} version=${version} />
          ${(!counts || mark?.chosen) && html`<${Button} class="small" action=${() => decide({ version: toCount })}>${countLabel}<//>`}
          <${ApprovalButton} version=${version} />
        </div>
        <p class="row toolbar">
          <span class="muted">${facts}</span>
          ${late && html`<${Badge} tone="warn">late by ${formatSpan(received_at - (deadline ?? 0))}<//>`}
          ${!counts && html`<${Badge} tone="warn">does not count<//>`}
          ${counts && mark?.chosen && html`<${Badge}>chosen by staff<//>`}
          ${counts && version !== versions[0] && html`<${Badge} tone="warn">there is a newer version<//>`}
          ${offered_as && html`<${Badge} tone="good">in the lobby as ${isolate(offered_as)}<//>`}
        </p>
      </section>
      ${
        marking &&
        html`
          <section class="card" key="checks of ${version.id}">
            <h2>Checklist <${MarkingBadge} marking=${marking} /></h2>
            <${Checks} marking=${marking} actions=${counts ? override : undefined} showsFirst />
          </section>`
      }
      <section class="card" key="files of ${version.id}">
        <h2>Files</h2>
        <${Files} id=${version.id} preferred=${preferredFile} onChoose=${setPreferredFile} shortcut="F" />
      </section>
    </div>`;
}
