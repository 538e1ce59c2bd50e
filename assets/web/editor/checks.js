// Has the server check a draft as it is edited, and shows what the server found.

import { errorMessage } from "../lib/api.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../lib/preact.js";
import { describeFinding } from "../lib/uploads.js";
import { sendDraft } from "./draft.js";

/** @import { Finding, UploadReport } from "../lib/answers.js" */
/** @import { Draft } from "./draft.js" */
/** @typedef {Finding & {severity: "error" | "warning"}} RatedFinding */
/** @typedef {{text: string, isError: boolean}} Notice */

/**
 * @typedef {object} Checks
 * @property {UploadReport | undefined} verdict The latest verdict.
 * @property {RatedFinding[]} findings The latest verdict's findings, errors first.
 * @property {Notice | undefined} notice A message that is shown in place of the verdict.
 * @property {() => Promise<UploadReport>} save Runs the slow checks too, and saves a valid draft.
 */

/** The files are checked once typing has paused for this long. */
const CHECK_AFTER_MS = 600;

/**
 * Checks a draft when it is opened, and after each edit.
 * @param {Draft} draft
 * @param {UploadReport} [firstVerdict] The verdict on a draft that was checked as it was uploaded.
 * @returns {Checks}
 */
export function useChecks(draft, firstVerdict) {
  const [verdict, setVerdict] = useState(firstVerdict);
  const [notice, setNotice] = useState(/** @type {Notice | undefined} */ (undefined));
  const cancelCheck = useRef(/** @type {(() => void) | null} */ (null));
  const show = (/** @type {UploadReport} */ answer) => {
    setVerdict(answer);
    setNotice(undefined);
  };

  useLayoutEffect(() => {
    const isEdit = cancelCheck.current !== null;
    let isWanted = isEdit || !firstVerdict;
    const check = async () => {
      try {
        const answer = isWanted && (await sendDraft(draft, { save: false }));
        if (answer && isWanted) show(answer);
      } catch (error) {
        if (isWanted) setNotice({ text: errorMessage(error), isError: true });
      }
    };
    setTimeout(check, isEdit ? CHECK_AFTER_MS : 0);
    // A late answer must not be shown for newer text, or in place of a save's fuller verdict.
    cancelCheck.current = () => {
      isWanted = false;
    };
    return cancelCheck.current;
  }, [draft.files, draft.name]);

  const save = async () => {
    cancelCheck.current?.();
    setNotice({ text: "Checking…", isError: false });
    try {
      const answer = await sendDraft(draft, { save: true });
      show(answer);
      return answer;
    } catch (error) {
      setNotice({ text: "Not saved.", isError: true });
      throw error;
    }
  };
  const findings = useMemo(() => (verdict ? findingsOf(verdict) : []), [verdict]);
  return { verdict, findings, notice, save };
}

/** @param {{checks: Pick<Checks, "verdict" | "findings" | "notice">, onReveal: (finding: Finding) => void}} props */
export function Findings({ checks: { verdict, findings, notice }, onReveal }) {
  if (notice) return html`<p class=${notice.isError ? "error" : "muted"}>${notice.text}</p>`;
  const counts = Object.entries(verdict?.summary ?? {})
    .filter(([, value]) => typeof value === "number")
    .map(([name, value]) => `${name} ${value}`);
  const buttons = findings.map(
    (finding) => html`
      <button class="finding has-${finding.severity}" onClick=${() => onReveal(finding)}>
        <b>${finding.severity}</b>${describeFinding(finding)}
      </button>`,
  );
  return html`
    ${verdict?.ok && html`<p class="no-errors sound">No errors. <span class="muted">${counts.join(" · ")}</span></p>`}
    ${buttons}`;
}

/**
 * @param {UploadReport} verdict
 * @returns {RatedFinding[]}
 */
function findingsOf({ errors, warnings }) {
  return [
    ...errors.map((finding) => ({ ...finding, severity: /** @type {const} */ ("error") })),
    ...warnings.map((finding) => ({ ...finding, severity: /** @type {const} */ ("warning") })),
  ];
}
