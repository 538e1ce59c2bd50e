// The half of the working area that shows the level: its tools, picture, settings and solver.

import { api } from "../lib/api.js";
import { sentence } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html, useLayoutEffect, useState } from "../lib/preact.js";
import { whyClientCannotRun } from "../lib/screen.js";
import { contains } from "./camera.js";
import { Inspector, Palette } from "./controls.js";
import { startDrawing } from "./drawing.js";
import { ERASER, eraserOf } from "./gestures.js";
import { LevelMap } from "./level-map.js";
import { Picture } from "./picture.js";
import { PLAY_KEY, TrialFrame, useTrial } from "./trial.js";

/** @import { Area, Item, LevelView, PackFile, Solution } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */
/** @import { Point } from "./camera.js" */
/** @import { RatedFinding } from "./checks.js" */
/** @import { LevelSession } from "./level-session.js" */
/** @import { Position } from "./text-editor.js" */

const POINTER = "(pointer)";

/**
 * @param {object} props
 * @param {LevelSession} props.session
 * @param {RatedFinding[]} props.findings
 * @param {Position | null} props.caret Where the user put the caret, if that is in the level's file.
 * @param {(path: string, position?: Position) => void} props.onShow
 * @param {() => void} props.onPlay Is called when the level starts to be played.
 */
export function LevelPane({ session, findings, caret, onShow, onPlay }) {
  const { view, level } = session;
  const cover = useClient();
  const trial = useTrial(session);
  useLayoutEffect(() => {
    if (trial.link) onPlay();
  }, [trial.link]);
  const { solution, isSolving, toggleSolution } = useSolution(session);
  const [chosen, choose] = useState(POINTER);
  const [fillsBox, setFillsBox] = useState(false);
  const brush = view?.tools.find(({ id }) => id === chosen) ?? eraserIfChosen(view, chosen);
  const canPaint = Boolean(view?.tools.length) && !trial.link;

  const take = (/** @type {string} */ id) => {
    choose(id);
    session.select(null);
  };
  const pick = (/** @type {Item | undefined} */ item, /** @type {Point} */ point) => {
    if (!view || !level) return;
    if (view.cells_are_characters && contains(view.bounds, point)) {
      const [column, line] = [point.x, point.y].map((at) => Math.floor(at / view.cell) + 1);
      onShow(level, { line: line + view.title_lines, column });
    } else if (item) onShow(level, { line: item.line, column: 1 });
  };
  const marks = [
    ...findings.filter(({ file }) => file === level).map((it) => ({ kind: it.severity, ...it })),
    ...(caret ? [{ kind: "caret", ...caret }] : []),
  ].flatMap(({ kind, line, column }) => {
    const place = view && placeOf(view, line, column);
    return place ? [{ kind, place }] : [];
  });
  const message = session.problem || session.refusal || solution?.message || view?.note;
  const tone = session.problem || session.refusal || solution?.wins === false ? "trouble" : "";
  const modeButton = (/** @type {string} */ id, /** @type {string} */ label) => html`
    <button type="button" class="small" disabled=${!canPaint} aria-pressed=${(brush?.id ?? POINTER) === id}
      onClick=${() => take(id)}>${label}</button>`;

  const workArea =
    view &&
    html`
    <${Palette} tools=${view.tools} chosen=${chosen} onChoose=${take} />
    <${Picture} key=${level} session=${session} view=${view} brush=${brush} fillsBox=${fillsBox}
      marks=${marks} solution=${solution} onPick=${pick} />
    ${view.map.length > 0 && html`<${LevelMap} session=${session} places=${view.map} solution=${solution} onShow=${onShow} />`}`;
  const details =
    Boolean(view?.tools.length) &&
    html`
    <section class="level-details" aria-label="The level's details">
      <${Inspector} session=${session} view=${view} />
    </section>`;
  return html`
    <section class="level-pane" aria-label="Picture">
      <div class="tools">
        ${modeButton(POINTER, "Move")}
        ${modeButton(ERASER, "Erase")}
        ${
          view?.cells_are_characters &&
          html`<button type="button" class="small" disabled=${!canPaint} aria-pressed=${fillsBox}
            title="A drag fills a box, as it does with Shift held" onClick=${() => setFillsBox(!fillsBox)}>Box</button>`
        }
        <span class="spacer" />
        ${
          view?.can_solve &&
          html`<${Button} class="small" disabled=${Boolean(trial.link)} aria-pressed=${Boolean(solution)}
            action=${toggleSolution}>${isSolving ? "Solving…" : "Solve"}<//>`
        }
        <button type="button" class="small try" aria-keyshortcuts=${PLAY_KEY} onClick=${trial.toggle}>
          ${trial.link ? "Stop" : "Try it"}<kbd aria-hidden="true">${PLAY_KEY}</kbd>
        </button>
      </div>
      <div class="work-area ${session.problem ? "outdated" : ""}" hidden=${Boolean(trial.link)}>
        ${cover ? html`<div class="blank">${cover}</div>` : workArea || html`<div class="blank" />`}
      </div>
      ${trial.link && html`<${TrialFrame} link=${trial.link} onStop=${trial.toggle} />`}
      <p class="remark ${tone}" role="status" hidden=${Boolean(trial.link)}>
        ${message ? sentence(message) : advice(view, Boolean(brush))}
      </p>
      ${!trial.link && solution?.steps.length ? html`<${Steps} solution=${solution} level=${level} onShow=${onShow} />` : null}
    </section>
    ${details}`;
}

/** @type {(view: LevelView | null, chosen: string) => ReturnType<typeof eraserOf> | undefined} */
const eraserIfChosen = (view, chosen) => (view && chosen === ERASER ? eraserOf(view) : undefined);

/** @param {{solution: Solution, level: string | null, onShow: (path: string) => void}} props */
function Steps({ solution, level, onShow }) {
  const steps = solution.steps.map(
    ([command, file]) => html`
      <li><button type="button" aria-current=${file === level} onClick=${() => onShow(file)}>${command}</button></li>`,
  );
  return html`<ol class="steps" aria-label="The solver's commands">${steps}</ol>`;
}

/** @returns {Children} What to show in the picture's place, or null once the client can draw. */
function useClient() {
  const [cover, setCover] = useState(/** @type {Children} */ ("Loading…"));
  useLayoutEffect(() => {
    const obstacle = whyClientCannotRun();
    if (obstacle) return setCover(obstacle);
    startDrawing().then(
      () => setCover(null),
      () => setCover("The picture did not load. Check the connection and reload this page."),
    );
  }, []);
  return cover;
}

/**
 * Runs the solver on request. Its answer goes at the next edit, which may have made it untrue.
 * @param {LevelSession} session
 */
function useSolution(session) {
  const [solved, setSolved] = useState(
    /** @type {{files: PackFile[], level: string | null, answer?: Solution} | null} */ (null),
  );
  const { files } = session.source;
  // The levels on a map have one solution between them.
  const level = session.view?.map.length ? null : session.level;
  const current = solved?.files === files && solved.level === level ? solved : null;
  const toggleSolution = async () => {
    if (current) return setSolved(null);
    setSolved({ files, level });
    session.select(null);
    try {
      const answer = await api("POST api/packs/{game}/solution", session.call());
      setSolved({ files, level, answer });
    } catch (error) {
      setSolved(null);
      throw error;
    }
  };
  return {
    solution: current?.answer ?? null,
    isSolving: current && !current.answer,
    toggleSolution,
  };
}

/**
 * Finds what a place in the text stands for in the picture.
 * @param {LevelView} view
 * @param {number | null} line
 * @param {number} [column]
 * @returns {Area | undefined}
 */
function placeOf({ cells_are_characters, title_lines, cell, bounds, items }, line, column) {
  if (!line) return undefined;
  if (!cells_are_characters) return items.find((item) => item.line === line)?.place;
  const place = {
    x: ((column ?? 0) - 1) * cell,
    y: (line - title_lines - 1) * cell,
    w: cell,
    h: cell,
  };
  return contains(bounds, place) ? place : undefined;
}

/**
 * @param {LevelView | null} view
 * @param {boolean} hasBrush
 * @returns {string}
 */
function advice(view, hasBrush) {
  if (!view?.tools.length) return "";
  return hasBrush
    ? "Click or drag on the picture. The right button erases."
    : "Choose something to paint with, or drag what is already there.";
}
