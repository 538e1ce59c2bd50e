// The question before an attempt at a contest. Once play begins, the client names the contest.

import { askPersonalCode } from "../lib/account.js";
import { api, errorMessage } from "../lib/api.js";
import { asPlayed, describeProgress } from "../lib/contests.js";
import { formatSeconds, joinFacts, plural, sentence } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { usePolling } from "../lib/polling.js";
import { html, useLayoutEffect, useRef } from "../lib/preact.js";
import { personalCode } from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";

/** @import { ContestSummary } from "../lib/answers.js" */
/** @typedef {ContestSummary & {kind: "assignment" | "heat"}} Scored */

const REFRESH_MS = 2000;

/**
 * Asks before an attempt is spent, or says why there is none. It asks nothing if entering is free.
 * @param {{id: string, hasRoster: boolean, onEnter: (contest: ContestSummary) => void}} props
 */
export function ContestGate({ id, hasRoster, onEnter }) {
  const load = () => api("GET api/contests/{id}", { params: { id } }).then(asPlayed);
  const { data: contest, error } = usePolling(load, REFRESH_MS);
  // Only the first answer lets the player in: a room that opens later belongs to another tab.
  const isFree = useRef(/** @type {boolean | undefined} */ (undefined));
  isFree.current ??= contest && isFreeToEnter(contest);
  useLayoutEffect(() => {
    if (contest && isFree.current) onEnter(contest);
  }, [isFree.current]);

  const asks = contest && !isFree.current && !error;
  return html`
    <${TopBar} />
    <main class="contest-gate">
      ${asks && html`<${Question} contest=${contest} hasRoster=${hasRoster} onEnter=${() => onEnter(contest)} />`}
      ${
        error &&
        html`
          <section class="card">
            <p class="error" role="alert">${sentence(errorMessage(error))}</p>
            <a class="button" href="./">Back to the lobby</a>
          </section>`
      }
    </main>`;
}

/**
 * A tournament's bout, a running attempt and the wait for a heat's start cost nothing.
 * @param {ContestSummary} contest
 * @returns {boolean}
 */
function isFreeToEnter(contest) {
  if (contest.kind === "tournament" || contest.you.room) return true;
  return contest.kind === "heat" && contest.state === "waiting" && contest.you.may_enter;
}

/** @param {{contest: Scored, hasRoster: boolean, onEnter: () => void}} props */
function Question({ contest, hasRoster, onEnter }) {
  const { kind, title, time_limit, you } = contest;
  const heading = useRef(/** @type {HTMLElement | null} */ (null));
  // The button does not get the focus, or the Enter that followed the link would press it too.
  useLayoutEffect(() => heading.current?.focus(), []);
  const facts = joinFacts(
    describeProgress(contest),
    time_limit && `time limit ${formatSeconds(time_limit)}`,
  );
  const [stake, rule, verb] =
    kind === "heat"
      ? ["You get one go.", "The countdown begins at once, and the match never pauses.", "Start"]
      : [
          `You have ${plural(you.attempts_left, "attempt")} left.`,
          "An attempt counts once it has begun, even if you leave. Your best score stands.",
          you.attempts_left === 1 ? "Start my last attempt" : "Start an attempt",
        ];
  const maySignIn = hasRoster && !personalCode.get();
  return html`
    <section class="card">
      <h1 ref=${heading} tabindex="-1">${title}</h1>
      <p class="muted">${facts}</p>
      <p class="stake">${you.refusal ? sentence(you.refusal) : stake}</p>
      ${you.score !== null && html`<p>${kind === "heat" ? "Your score" : "Your best"}: <b>${you.score}</b></p>`}
      ${you.may_enter && html`<p>${rule}</p>`}
      ${you.may_enter && you.late && html`<p class="error">The ${kind} has closed, so this will be marked late.</p>`}
      <div class="row">
        ${you.may_enter && html`<${Button} class="primary" action=${onEnter}>${you.room ? "Continue" : verb}<//>`}
        ${maySignIn && html`<${Button} class=${you.may_enter ? "" : "primary"} action=${askPersonalCode}>Sign in with my code<//>`}
        <a class="button" href="./">Back to the lobby</a>
      </div>
    </section>`;
}
