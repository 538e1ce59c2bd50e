// The page that plays, watches and replays.

import { BUILD, startClient, tell } from "../lib/client.js";
import { byId, copyLink, el, fill } from "../lib/dom.js";
import { shareable } from "../lib/links.js";
import * as secrets from "../lib/secrets.js";
import { apiWithLabCode, askPersonalCode, heldSeat, playerName, showTopBar } from "../lib/who.js";
import { acceptTypedText, focusGame, listenToKeyboard, tap } from "./keyboard.js";
import { targetOfAddress } from "./target.js";
import { commandField, touchButtons } from "./touch.js";

/**
 * @typedef {object} Welcome
 * @property {string} room
 * @property {string} game
 * @property {number | null} seat
 * @property {string | null} token
 * @property {string | null} player
 * @property {string[]} keys
 * @property {import("../lib/listings.js").Controls} controls
 * @property {string} build
 */

const settings = secrets.kept("localStorage", "settings");
const roomLabel = el("span", { id: "room", className: "badge", hidden: true });
const target = targetOfAddress();
let joinAddress = "";

/**
 * @param {string} label
 * @param {() => void} action
 * @returns {HTMLElement}
 */
function barButton(label, action) {
  const onclick = () => {
    action();
    focusGame();
  };
  return el("button", { className: "small", onclick }, label);
}

/** @param {Welcome} welcome */
function onWelcome(welcome) {
  const playing = welcome.seat !== null;
  if (playing) heldSeat.set(`${welcome.room} ${welcome.token}`);
  const isGuest = !secrets.personalCode.get() && !secrets.adminToken.get();
  if (welcome.player?.startsWith("guest-") && isGuest) secrets.guestSecret.set(welcome.player);
  history.replaceState(null, "", playing ? `play?room=${welcome.room}` : `watch/${welcome.room}`);
  if (welcome.build !== BUILD) return location.reload();

  document.title = `Labcade: ${welcome.game} ${welcome.room}`;
  roomLabel.hidden = false;
  fill(roomLabel, `${playing ? "Room" : "Watching"} ${welcome.room}`);
  const byTouch = playing && matchMedia("(pointer: coarse)").matches;
  const typing = playing && welcome.controls.typing;
  fill(byId("controls"), byTouch && (typing ? commandField() : touchButtons(welcome.keys)));
  if (typing && !byTouch) acceptTypedText();
  // gl.js measures the canvas only when the window changes size.
  dispatchEvent(new Event("resize"));
}

/** @param {Record<string, unknown>} state What the client is showing, for styles and tests. */
function onState(state) {
  Object.assign(byId("glcanvas").dataset, state);
  if (state.signin && !document.querySelector("dialog")) askPersonalCode();
  if (state.refusal === "bad-token" && heldSeat.get()) {
    heldSeat.set("");
    location.reload();
  }
}

/** @param {string} text The client's settings, whose secrets must not outlive the tab. */
function keepSettings(text) {
  settings.set(JSON.stringify({ ...JSON.parse(text), name: undefined, servers: undefined }));
}

/** @param {any} message */
function onMessage(message) {
  if (message.type === "welcome") onWelcome(message.welcome);
  else if (message.type === "state") onState(message.state);
  else if (message.type === "log") document.getElementById("said")?.replaceChildren(message.text);
  else if (message.type === "copy") copyLink(shareable(message.link, joinAddress));
  else if (message.type === "settings") keepSettings(message.text);
  else if (message.type === "lobby") {
    heldSeat.set("");
    location.assign("./");
  }
}

if (target) {
  const named = new URLSearchParams(location.search).get("name");
  // Another name is another person, who must not inherit the last one's saves and results.
  if (named && named !== secrets.guestName.get() && !secrets.personalCode.get()) {
    secrets.guestSecret.set("");
    secrets.guestName.set(named);
  }
  showTopBar(
    roomLabel,
    barButton("Copy link", () => tell({ type: "copy-link" })),
    barButton("Menu", () => tap("Escape")),
  );
  listenToKeyboard();
  const lab = await apiWithLabCode("api/lab").catch(() => null);
  joinAddress = lab?.address ?? "";
  const launch = {
    target,
    name: playerName(),
    code: secrets.labCode.get(),
    player: secrets.personalCode.get() || secrets.adminToken.get() || secrets.guestSecret.get(),
    settings: settings.get(),
  };
  await startClient(launch, onMessage);
} else {
  location.replace("./");
}
