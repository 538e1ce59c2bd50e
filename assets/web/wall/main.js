// The projector's page. The client draws the matches, and the page shows how to join beside them.

import { acceptLabCode } from "../lib/account.js";
import { api, errorMessage, fetchFile, isUnauthorized } from "../lib/api.js";
import { BUILD, sendToClient } from "../lib/client.js";
import { formatAddress, sentence } from "../lib/format.js";
import { Form, Input } from "../lib/forms.js";
import { refreshAll, usePolling } from "../lib/polling.js";
import { html, render, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { Screen, useCanvasResize } from "../lib/screen.js";
import { describeBoard } from "../lib/standings.js";
import { labCode } from "../lib/storage.js";
import { Captions } from "./captions.js";
import { WallContest } from "./contest.js";
import { paceFrames } from "./pacing.js";
import { ProjectorControls } from "./projector.js";

/** @import { LabInfo, Leaderboard } from "../lib/answers.js" */
/** @import { ClientMessage } from "../lib/client.js" */
/** @import { Caption } from "./captions.js" */

const REFRESH_MS = 2000;
const BOARD_TURN_MS = 12_000;
const BOARD_ROWS = 8;

/** The lab code that the server last refused. Sending it again would count as guessing. */
let refusedCode = /** @type {string | undefined} */ (undefined);

/** The wall runs unattended, so it shows no errors. The client says when the server is away. */
function Wall() {
  const { data: lab, error } = usePolling(loadLab, REFRESH_MS);
  const { data: boards } = usePolling(async () => lab && loadBoards(), REFRESH_MS, [
    lab?.hide_names,
  ]);
  const isLocked = lab === null;
  const mayShow = !isLocked && Boolean(lab || error);
  const launch = { wall: true, code: labCode.get(), hide_names: lab?.hide_names ?? true };
  useLayoutEffect(() => {
    if (lab === undefined) return;
    const code = lab ? labCode.get() : "";
    sendToClient({ type: "wall", hide_names: launch.hide_names, code });
  }, [lab]);
  useCanvasResize(lab?.announcement);
  return html`
    <${LiveMatches} launch=${mayShow && launch} />
    <section id="contest">${mayShow && html`<${WallContest} />`}</section>
    <aside>
      <a class="logo" href="./">LABCADE</a>
      <div id="join">${lab && html`<${Invitation} lab=${lab} />`}</div>
      <div id="board">
        ${lab && html`<${HighScores} boards=${boards ?? []} hideNames=${lab.hide_names} />`}
      </div>
      <${ProjectorControls} />
    </aside>
    <p id="announcement" role="status" dir="auto" hidden=${!lab?.announcement}>${lab?.announcement}</p>
    ${isLocked && html`<${CodeRequest} />`}`;
}

/** @param {{launch?: Record<string, unknown>}} props */
function LiveMatches({ launch }) {
  const [captions, setCaptions] = useState(/** @type {Caption[]} */ ([]));
  const isPaced = useRef(false);
  const onMessage = (/** @type {ClientMessage} */ message) => {
    if (!isPaced.current) paceFrames();
    isPaced.current = true;
    if (message.type === "captions") setCaptions(message.captions);
    else reloadIfOutdated(message);
  };
  return html`
    <main>
      <h1 class="for-readers">The wall</h1>
      <${Screen} launch=${launch} onMessage=${onMessage} role="img" aria-label="Live matches" />
      <${Captions} captions=${captions} />
    </main>`;
}

/**
 * A dashboard in the same browser stores each new lab code, which the wall then finds here.
 * @returns {Promise<LabInfo | null>} Null while the wall lacks the lab code.
 */
async function loadLab() {
  const code = labCode.get();
  if (code === refusedCode) return null;
  try {
    const lab = await api("GET api/lab");
    refusedCode = undefined;
    if (lab.code) labCode.set(lab.code);
    return lab;
  } catch (error) {
    if (!isUnauthorized(error)) throw error;
    refusedCode = code;
    return labCode.get() === code ? null : loadLab();
  }
}

/** Covers the wall, so that no one copies a code that has stopped working. */
function CodeRequest() {
  const [failure, setFailure] = useState("");
  const form = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => form.current?.querySelector("input")?.focus(), []);
  const submit = async (/** @type {FormData} */ fields) => {
    try {
      await acceptLabCode(String(fields.get("code")).trim());
      refusedCode = undefined;
      await refreshAll();
    } catch (error) {
      setFailure(sentence(errorMessage(error)));
    }
  };
  return html`
    <div id="code-request" class="cover" ref=${form}>
      <h1>${refusedCode ? "The lab code has changed" : "The wall needs the lab code"}</h1>
      <p>Type the code that the dashboard shows, or press “Open the wall” there.</p>
      <${Form} class="row" action=${submit}>
        <${Input} name="code" aria-label="Lab code" required autocapitalize="characters" />
        <button class="primary">Go</button>
      <//>
      <p class="error" role="alert">${failure}</p>
    </div>`;
}

/** @returns {Promise<Leaderboard[]>} */
function loadBoards() {
  // A wall opened from the dashboard holds the token, but must not show unreleased assignments.
  const headers = { Authorization: "", "X-Player": "" };
  return api("GET api/leaderboard", { headers });
}

/** @param {{lab: LabInfo}} props */
function Invitation({ lab: { address, code } }) {
  const fetched = useRef({ invitation: "", url: "" });
  // Polling tries a failed fetch again. The picture itself changes only with the address or code.
  const loadQrCode = async () => {
    const invitation = `${address} ${code}`;
    if (fetched.current.invitation !== invitation) {
      const url = await fetchFile("api/qr.svg");
      URL.revokeObjectURL(fetched.current.url);
      fetched.current = { invitation, url };
    }
    return fetched.current.url;
  };
  const { data: qrCode } = usePolling(loadQrCode, REFRESH_MS, [address, code]);
  return html`
    ${qrCode && html`<img src=${qrCode} alt="QR code of the address" />`}
    <p>Join at<${Address} address=${address} /></p>
    ${code && html`<p>Lab code<strong class="code">${code}</strong></p>`}`;
}

/**
 * A line may break only before a slash, and the longest part decides the size.
 * @param {{address: string}} props
 */
function Address({ address }) {
  const parts = formatAddress(address).split(/(?<=[^:/])(?=\/)/);
  const style = { "--letters": String(Math.max(...parts.map((part) => part.length))) };
  return html`<strong class="address" style=${style}>${parts.map((part) => html`<span>${part}</span>`)}</strong>`;
}

/**
 * Shows each leaderboard in turn.
 * @param {{boards: Leaderboard[], hideNames: boolean}} props
 */
function HighScores({ boards, hideNames }) {
  const board = boards[Math.floor(Date.now() / BOARD_TURN_MS) % boards.length];
  if (!board) return null;
  const rows = board.rows
    .slice(0, BOARD_ROWS)
    .map(
      ({ name, score }, place) =>
        html`<li><span>${hideNames ? `#${place + 1}` : name}</span><b>${score}</b></li>`,
    );
  const shown = hideNames ? { ...board, author: null, fighter_authors: [] } : board;
  return html`<h2>${board.game}</h2><p>${describeBoard(shown)}</p><ol>${rows}</ol>`;
}

/** @param {ClientMessage} message */
function reloadIfOutdated(message) {
  const build = message.type === "state" && message.state.build;
  if (build && build !== BUILD) location.reload();
}

labCode.onChangeElsewhere(refreshAll);
render(html`<${Wall} />`, document.body);
