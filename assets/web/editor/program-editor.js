// The open program: running it on a worker, or else saying how to run it at home.

import { api } from "../lib/api.js";
import { toast } from "../lib/dialogs.js";
import { sentence } from "../lib/format.js";
import { Button, Select } from "../lib/forms.js";
import { usePolling } from "../lib/polling.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../lib/preact.js";
import { labCode } from "../lib/storage.js";
import { DraftBar, downloadDraft, useShortcuts } from "./draft-bar.js";
import { Workspace } from "./workspace.js";

/** @import { ProgramStarter, Run } from "../lib/answers.js" */
/** @import { Autosave } from "./autosave.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Library } from "./library.js" */

const STARTING_POLL_MS = 400;
const PLAYING_POLL_MS = 1500;
const SEATS = [
  ["", "Fewest players"],
  ...[2, 3, 4, 5, 6, 7, 8].map((it) => [String(it), `${it} players`]),
];

/**
 * Edits one draft. The parent gives each draft that it opens a new key.
 * @param {{library: Library, autosave: Autosave, starter: ProgramStarter, onDeleted: () => Promise<void>}} props
 */
export function ProgramEditor({ library, autosave, starter, onDeleted }) {
  const { draft } = autosave;
  const [started, setStarted] = useState(/** @type {{run: Run, draft: Draft} | null} */ (null));
  const run = useRun(started);
  const obstacle = library.list.cannot_run;
  const [seats, setSeats] = useState("");
  const isBot = starter.id.endsWith("-bot");
  const hasSeats = !isBot && draft.files.some(({ text }) => /max_?seats/i.test(text ?? ""));
  const output = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    if (started) output.current?.scrollIntoView({ block: "nearest" });
  }, [started]);

  const start = async () => {
    if (obstacle) throw new Error(obstacle);
    const id = await autosave.keep();
    const json = isBot
      ? { bot_for: gameOfBot(autosave.draft, library) }
      : { seats: (hasSeats && Number(seats)) || null };
    const sent = autosave.draft;
    const run = await api("POST api/drafts/{id}/run", { params: { id }, json });
    setStarted(run && { run, draft: sent });
  };
  const stop = async () => {
    await api("DELETE api/drafts/{id}/run", { params: { id: started?.draft.id ?? "" } });
    setStarted(null);
  };
  const save = async () => {
    await api("POST api/drafts/{id}/points", { params: { id: await autosave.keep() } });
    toast("Saved in the history");
  };
  useShortcuts({ s: save, Enter: start });

  // An error's line means nothing once its file has been edited.
  const textOf = (/** @type {Draft | undefined} */ it, /** @type {string} */ file) =>
    it?.files.find(({ path }) => path === file)?.text;
  const errors = (run?.errors ?? []).filter(
    ({ file }) => textOf(draft, file) === textOf(started?.draft, file),
  );
  const findings = useMemo(
    () => errors.map((error) => ({ ...error, severity: /** @type {const} */ ("error") })),
    [JSON.stringify(errors)],
  );
  // The caret goes to an error only if the game never opened, since a player's keys would be typed.
  const opened = useRef("");
  if (run?.path && !run.ended) opened.current = run.id;
  const error = useMemo(() => run?.errors[0] ?? null, [run?.id, run?.ended]);
  const revealed = opened.current === run?.id ? null : error;
  useLayoutEffect(() => {
    if (error?.file) autosave.show(error.file);
  }, [error]);
  const edit = (/** @type {Partial<Draft>} */ changes) =>
    autosave.edit({ ...changes, unsaved: true });
  return html`
    <section class="pack-editor workbench">
      <${DraftBar} autosave=${autosave} onDeleted=${onDeleted}>
        ${!obstacle && html`<${Button} class="primary" title="Ctrl-Enter" action=${start}>Run<//>`}
        ${hasSeats && !obstacle && html`<${Select} aria-label="Players" choices=${SEATS} value=${seats} onChoose=${setSeats} />`}
        ${run && !run.ended && html`<${Button} action=${stop}>Stop<//>`}
        <${Button} title="Ctrl-S" action=${save}>Save<//>
      <//>
      <div class="program">
        <div class="sources">
          <${Workspace} game="" files=${draft.files} shown=${draft.shown} checks=${{ findings }}
            revealed=${revealed} onChange=${edit} onShow=${(/** @type {string} */ path) => autosave.show(path)} />
        </div>
        <section ref=${output} class="run" aria-label="The running program">
          ${
            obstacle && !run
              ? html`<${RunAtHome} obstacle=${obstacle} autosave=${autosave} starter=${starter} />`
              : html`<${RunView} run=${run} onLeave=${stop} />`
          }
        </section>
      </div>
    </section>`;
}

/**
 * Follows a run until it ends.
 * @param {{run: Run, draft: Draft} | null} started
 * @returns {Run | null} Null once another run of the author's has replaced it.
 */
function useRun(started) {
  const latest = useMemo(() => ({ run: started?.run ?? null }), [started]);
  const load = async () => {
    if (!started || !latest.run || latest.run.ended) return;
    const run = await api("GET api/drafts/{id}/run", { params: { id: started.draft.id } });
    latest.run = run?.id === started.run.id ? run : null;
  };
  const pauseMs = latest.run?.path ? PLAYING_POLL_MS : STARTING_POLL_MS;
  usePolling(load, pauseMs, [latest, pauseMs]);
  return latest.run;
}

/**
 * @param {Draft} draft
 * @param {Library} library
 * @returns {string} The game that a bot's source names, or else the first, as in the kits.
 */
function gameOfBot({ files }, { games }) {
  const named = files.map(({ text }) =>
    text?.match(/^\s*(?:this\.|self\.)?game\b[^=\n]*=\s*["']([^"']+)/m),
  );
  return named.find(Boolean)?.[1] ?? games[0].id;
}

/** @param {{run: Run | null, onLeave: () => void}} props */
function RunView({ run, onLeave }) {
  if (!run) {
    return html`
      <div class="card idle">
        <p>Press <b>Run</b> to play it here.</p>
        <p class="muted">Or download it, with its <a href="kits">kit</a>, for your own computer.</p>
      </div>`;
  }
  const { id, path, ended, waiting, outcome, score, log } = run;
  // The game's own menu leads to the lobby, which has no place in this frame.
  const onLoad = (/** @type {{currentTarget: HTMLIFrameElement}} */ { currentTarget: frame }) => {
    if (frame.contentWindow?.location.pathname === new URL(document.baseURI).pathname) onLeave();
    else if (!ended) frame.focus();
  };
  const result =
    outcome && `Your bot ${outcome === "won" ? "won" : "did not win"}. Its score is ${score}.`;
  const state = ended ? "The room has closed." : waiting ? "Waiting for a worker…" : "Starting…";
  return html`
    ${result && html`<p role="status">${result}</p>`}
    ${path && html`<iframe key=${id} title="Your program" src=${path} onLoad=${onLoad}></iframe>`}
    ${log && html`<div class="card log"><h3>It stopped</h3><pre tabindex="0">${log}</pre></div>`}
    ${!path && !log && !result && html`<div class="card idle" role="status"><p>${state}</p></div>`}`;
}

/** @param {{obstacle: string, autosave: Autosave, starter: ProgramStarter}} props */
function RunAtHome({ obstacle, autosave, starter }) {
  const code = labCode.get();
  const link = document.baseURI + (code ? `#${new URLSearchParams({ code })}` : "");
  const hasSource = autosave.draft.files.some(({ path }) => path === starter.file.path);
  return html`
    <div class="card at-home">
      <h3>Run it on your computer</h3>
      <p class="muted">${sentence(obstacle)}</p>
      <ol>
        <li><${Button} class="primary" action=${() => downloadDraft(autosave)}>Download it with the kit<//></li>
        <li>
          Unzip it, and run it from your IDE, or from a terminal in its folder${hasSource ? ":" : ", in the manner of:"}
          <pre>${starter.command.replace(" && ", "\n")}</pre>
        </li>
        <li>It asks for your lab's link. Paste this: <pre>${link}</pre></li>
      </ol>
    </div>`;
}
