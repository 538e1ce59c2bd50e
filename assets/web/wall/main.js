// The projector's page. The client draws the matches; this draws how to join beside them.

import { api, request } from "../lib/api.js";
import { BUILD, startClient, tell } from "../lib/client.js";
import { byId, el, fill, poll, refill } from "../lib/dom.js";
import { labCode } from "../lib/secrets.js";
import { apiWithLabCode } from "../lib/who.js";
import { showContest } from "./contest.js";

const REFRESH_MS = 2000;
/** A heat's clock shows every second. */
const CONTEST_REFRESH_MS = 500;
const BOARD_TURN_MS = 12_000;
const BOARD_ROWS = 8;

let shownInvitation = "";
let qrPicture = "";

/**
 * @param {{address: string, code: string | null}} lab
 * @returns {Promise<void>}
 */
async function showInvitation({ address, code }) {
  const invitation = `${address} ${code}`;
  if (invitation === shownInvitation) return;
  const picture = await (await request("api/qr.svg")).blob();
  URL.revokeObjectURL(qrPicture);
  qrPicture = URL.createObjectURL(picture);
  fill(
    byId("join"),
    el("img", { src: qrPicture, alt: "QR code of the address" }),
    el("p", {}, "Join at", el("strong", {}, address.replace(/^http:\/\/|\/$/g, ""))),
    code && el("p", {}, "Lab code", el("strong", { className: "code" }, code)),
  );
  shownInvitation = invitation;
}

/**
 * Shows each leaderboard in turn.
 * @param {boolean} hideNames
 * @returns {Promise<void>}
 */
async function showBoard(hideNames) {
  // A wall opened from the dashboard holds the token, but must not show unreleased assignments.
  const headers = { Authorization: "", "X-Player": "" };
  /** @type {import("../lib/listings.js").Board[]} */
  const boards = await api("api/leaderboard", { headers });
  const board = boards[Math.floor(Date.now() / BOARD_TURN_MS) % boards.length];
  const rows = board?.rows
    .slice(0, BOARD_ROWS)
    .map(({ name, score }, place) =>
      el("tr", {}, el("td", {}, hideNames ? `#${place + 1}` : name), el("td", {}, score)),
    );
  refill(
    byId("board"),
    board && [el("h2", {}, `${board.game}: ${board.pack}`), el("table", {}, rows)],
  );
}

/** A wall runs unattended, so it sits out a server that is away. */
async function refresh() {
  try {
    const lab = await apiWithLabCode("api/lab");
    if (lab.code) labCode.set(lab.code);
    tell({ type: "wall", hide_names: lab.hide_names, code: labCode.get() });
    byId("announcement").hidden = !lab.announcement;
    refill(byId("announcement"), lab.announcement);
    await showInvitation(lab);
    await showBoard(lab.hide_names);
  } catch {
    // The client says so on the canvas.
  }
}

function stayAwake() {
  navigator.wakeLock?.request().catch(() => {});
}

/** @param {any} message */
function onMessage(message) {
  if (message.type !== "state") return;
  Object.assign(byId("glcanvas").dataset, message.state);
  if (message.state.build && message.state.build !== BUILD) location.reload();
}

stayAwake();
document.addEventListener("visibilitychange", stayAwake);
addEventListener("dblclick", () => document.documentElement.requestFullscreen());
const lab = await apiWithLabCode("api/lab").catch(() => null);
startClient({ wall: true, code: labCode.get(), hide_names: lab?.hide_names ?? true }, onMessage);
poll(refresh, REFRESH_MS);
poll(showContest, CONTEST_REFRESH_MS);
