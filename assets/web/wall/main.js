// The projector's page. The client draws the matches, and the page shows how to join beside them.

import { apiWithLabCode } from "../lib/account.js";
import { api, fetchFile } from "../lib/api.js";
import { BUILD, sendToClient } from "../lib/client.js";
import { formatAddress } from "../lib/format.js";
import { usePolling } from "../lib/polling.js";
import { html, render, useLayoutEffect, useRef } from "../lib/preact.js";
import { Screen } from "../lib/screen.js";
import { labCode } from "../lib/storage.js";
import { WallContest } from "./contest.js";

/** @import { LabInfo, Leaderboard } from "../lib/answers.js" */
/** @import { ClientMessage } from "../lib/client.js" */

const REFRESH_MS = 2000;
const BOARD_TURN_MS = 12_000;
const BOARD_ROWS = 8;

/** The wall runs unattended, so it shows no errors. The client says when the server is away. */
function Wall() {
  const { data: lab, error } = usePolling(loadLab, REFRESH_MS);
  const { data: boards } = usePolling(async () => lab && loadBoards(), REFRESH_MS, [
    lab?.hide_names,
  ]);
  const hasAnswered = Boolean(lab || error);
  const launch = { wall: true, code: labCode.get(), hide_names: lab?.hide_names ?? true };
  useLayoutEffect(() => {
    if (lab) sendToClient({ type: "wall", hide_names: lab.hide_names, code: labCode.get() });
  }, [lab]);
  return html`
    <${Screen} launch=${hasAnswered && launch} onMessage=${reloadIfOutdated} aria-label="Live matches" />
    <section id="contest">${hasAnswered && html`<${WallContest} />`}</section>
    <aside>
      <a class="logo" href="./">LABCADE</a>
      <div id="join">${lab && html`<${Invitation} lab=${lab} />`}</div>
      <div id="board">
        ${lab && html`<${HighScores} boards=${boards ?? []} hideNames=${lab.hide_names} />`}
      </div>
    </aside>
    <p id="announcement" role="status" hidden=${!lab?.announcement}>${lab?.announcement}</p>`;
}

/** @returns {Promise<LabInfo>} */
async function loadLab() {
  const lab = await apiWithLabCode("GET api/lab");
  if (lab.code) labCode.set(lab.code);
  return lab;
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
    <p>Join at<strong>${formatAddress(address)}</strong></p>
    ${code && html`<p>Lab code<strong class="code">${code}</strong></p>`}`;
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
        html`<tr><td>${hideNames ? `#${place + 1}` : name}</td><td>${score}</td></tr>`,
    );
  return html`<h2>${board.game}: ${board.pack}</h2><table>${rows}</table>`;
}

/** @param {ClientMessage} message */
function reloadIfOutdated(message) {
  const build = message.type === "state" && message.state.build;
  if (build && build !== BUILD) location.reload();
}

function stayAwake() {
  navigator.wakeLock?.request().catch(() => {});
}

stayAwake();
document.addEventListener("visibilitychange", stayAwake);
addEventListener("dblclick", () => document.documentElement.requestFullscreen());
render(html`<${Wall} />`, document.body);
