// The page that plays, watches and replays.

import { apiWithLabCode, askPersonalCode, checkStudent, playerName } from "../lib/account.js";
import { BUILD, sendToClient, TOUCH_SCREEN } from "../lib/client.js";
import { askText } from "../lib/dialogs.js";
import { isolate } from "../lib/format.js";
import { becomeGuest } from "../lib/guests.js";
import { copyLink, shareableLink } from "../lib/links.js";
import { html, render, useLayoutEffect, useState } from "../lib/preact.js";
import { Screen, useCanvasResize } from "../lib/screen.js";
import {
  adminToken,
  guestName,
  guestSecret,
  heldSeat,
  isInstructor,
  labCode,
  personalCode,
  StoredText,
} from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";
import { ContestGate } from "./contest.js";
import { CanvasDescription } from "./description.js";
import { listenToGamepads } from "./gamepad.js";
import { focusGame, listenToKeyboard, TextSource, tap } from "./keyboard.js";
import { contestOfAddress, targetOfAddress, targetOfContest } from "./target.js";
import { CommandField, Story, TouchButtons } from "./touch.js";

/** @import { Welcome } from "../lib/answers.js" */
/** @import { ClientMessage, Description, LogLine } from "../lib/client.js" */

const clientSettings = new StoredText("localStorage", "settings");
/** The target that opened this tab's last room, with which a reload can still offer a bot. */
const openedRoom = new StoredText("sessionStorage", "opened-room");
/** @type {Description} */
const NO_DESCRIPTION = { lines: [], buttons: [], keys: [], has_dialog: false };
const MAX_NAME_LENGTH = 32;
/** The `game` of a room that someone's own program rules. Its `pack` is the title. */
const PROGRAM = "program";
const contestId = contestOfAddress();

/** @param {{launch?: Record<string, unknown>, joinAddress?: string}} props */
function PlayPage({ launch, joinAddress }) {
  const [welcome, setWelcome] = useState(/** @type {Welcome | null} */ (null));
  const [log, setLog] = useState(/** @type {LogLine[]} */ ([]));
  const [description, setDescription] = useState(NO_DESCRIPTION);
  const isPlaying = welcome !== null && welcome.seat !== null;
  const byTouch = isPlaying && TOUCH_SCREEN.matches;
  // A dialog needs all the room that a phone has.
  const hasControls = byTouch && !description.has_dialog;
  const byTyping = isPlaying && welcome.controls.typing;
  useLayoutEffect(focusGame, []);
  useCanvasResize([hasControls, byTyping, description.keys].join());

  const onMessage = (/** @type {ClientMessage} */ message) => {
    switch (message.type) {
      case "welcome":
        rememberRoom(message.welcome, launch?.name);
        rememberOpening(message.welcome.room, launch?.target);
        return message.welcome.build === BUILD ? setWelcome(message.welcome) : location.reload();
      case "state":
        rememberFollowed(message.state.following);
        return handleRefusal(message.state);
      case "second-token":
        return heldSeat.set([...heldSeat.get().split(" ", 2), message.text].join(" "));
      case "description":
        return setDescription(message.description);
      case "log":
        return setLog(message.lines);
      case "copy":
        return copyLink(shareableLink(message.link, joinAddress));
      case "settings":
        return storeSettings(message.text);
      case "lobby":
        heldSeat.set("");
        return location.assign("./");
    }
  };
  // With capture, a mouse button that is let go outside the canvas is still seen.
  const capture = (/** @type {PointerEvent & {currentTarget: Element}} */ event) =>
    event.currentTarget.setPointerCapture(event.pointerId);

  return html`
    <${TopBar}>
      <span id="room" class="badge" hidden=${!welcome} title=${welcome && `Room ${welcome.room}`}>
        ${welcome && describeRoom(welcome)}
      </span>
      <${BarButton} id="copy-link" label="Copy link" action=${() => sendToClient({ type: "copy-link" })} />
      <${BarButton} label="Help" action=${() => tap("F1")} />
      <${BarButton} label="Menu" action=${() => tap("Escape")} />
    <//>
    <${Screen} launch=${launch} onMessage=${onMessage} tabindex="0"
      aria-label="The game. Press ? for help." onFocus=${focusGame} onPointerDown=${capture}
      onContextMenu=${(/** @type {Event} */ event) => event.preventDefault()}>
      <${CanvasDescription} description=${description} />
    <//>
    <div id="controls">
      ${hasControls && byTyping && html`<${CommandField} log=${log} />`}
      ${hasControls && !byTyping && description.keys.length > 0 && html`<${TouchButtons} actions=${new Map(description.keys)} />`}
    </div>
    ${byTyping && !byTouch && html`<${TextSource} /><${Story} log=${log} unseen />`}`;
}

/**
 * @param {Welcome} welcome
 * @returns {string} The room's code, after the title of a game that a program hosts.
 */
function describeRoom({ room, game, pack, seat }) {
  const where = `${seat === null ? "Watching" : "Room"} ${room}`;
  return game === PROGRAM ? `${isolate(pack)} · ${where}` : where;
}

/**
 * A button that gives the keyboard back to the game.
 * @param {{id?: string, label: string, action: () => void}} props
 */
function BarButton({ id, label, action }) {
  const click = () => {
    action();
    focusGame();
  };
  return html`<button id=${id} class="small" onClick=${click}>${label}</button>`;
}

/**
 * Stores the seat and changes the address, so that a reload comes back to the same room.
 * @param {Welcome} welcome
 * @param {unknown} name The name that the player joined under.
 */
function rememberRoom({ room, game, pack, seat, token, player }, name) {
  const isPlaying = seat !== null;
  const held = `${room} ${token}`;
  if (isPlaying && !heldSeat.get().startsWith(held)) heldSeat.set(held);
  // In another tab, someone else may have become this browser's guest.
  const isGuest = !personalCode.get() && !adminToken.get() && name === guestName.get();
  if (player?.startsWith("guest-") && isGuest) guestSecret.set(player);
  const query = new URLSearchParams({ room, ...(contestId && { "option.contest": contestId }) });
  const following = targetOfAddress()?.follow ? location.search : "";
  history.replaceState(null, "", isPlaying ? `play?${query}` : `watch/${room}${following}`);
  document.title = `Labcade: ${game === PROGRAM ? pack : `${game} ${room}`}`;
}

/**
 * @param {string} room
 * @param {unknown} target
 */
function rememberOpening(room, target) {
  if (JSON.parse(openedRoom.get() || "{}").room !== room)
    openedRoom.set(JSON.stringify({ room, target }));
}

/** @returns {Record<string, unknown>} What the client needs after a reload, beside its own seat. */
function keptOfHeldSeat() {
  const [room, , second_token] = heldSeat.get().split(" ");
  const opened = JSON.parse(openedRoom.get() || "{}");
  return { second_token, opened_as: opened.room === room ? opened.target : null };
}

/**
 * Puts the followed player in a spectator's address, so that a reload goes on following.
 * @param {unknown} name
 */
function rememberFollowed(name) {
  const query = name ? `?${new URLSearchParams({ follow: String(name) })}` : "";
  if (query !== location.search && targetOfAddress()?.kind === "watch") {
    history.replaceState(null, "", location.pathname + query);
  }
}

function seekToAddress() {
  const target = targetOfAddress();
  if (target?.kind === "replay") sendToClient({ type: "seek", tick: Number(target.tick) });
}

/** Asks for a name, so that the others know whom they are playing. */
async function askName() {
  const refuse = (/** @type {string} */ text) =>
    [...text].length > MAX_NAME_LENGTH ? `A name has ${MAX_NAME_LENGTH} characters at most.` : "";
  const name = await askText("Join the match", "Your name", { refuse });
  if (name) guestName.set(name);
  focusGame();
}

/**
 * Asks for a personal code or drops a stale seat, if the client was refused for that reason.
 * @param {Record<string, unknown>} state
 */
function handleRefusal(state) {
  if (state.signin && !document.querySelector("dialog")) askPersonalCode();
  if (state.refusal === "bad-token" && heldSeat.get()) {
    heldSeat.set("");
    location.reload();
  }
}

/** @param {string} text The client's settings, whose secrets must not outlive the tab. */
function storeSettings(text) {
  clientSettings.set(JSON.stringify({ ...JSON.parse(text), name: undefined, servers: undefined }));
}

/**
 * Works out what to play. If that would spend an attempt at a contest, the player is asked first.
 * @param {boolean} hasRoster
 * @returns {Promise<ReturnType<typeof targetOfAddress>>}
 */
async function chooseTarget(hasRoster) {
  const target = targetOfAddress();
  // Taking a seat back spends nothing, even once its match is over.
  if (!contestId || isInstructor() || target?.kind === "resume") return target;
  const contest = await new Promise((onEnter) => {
    const gate = html`<${ContestGate} id=${contestId} hasRoster=${hasRoster} onEnter=${onEnter} />`;
    render(gate, document.body);
  });
  return targetOfContest(contest);
}

if (targetOfAddress()) {
  const name = new URLSearchParams(location.search).get("name")?.trim();
  if (name && !personalCode.get()) becomeGuest(name);
  document.body.classList.toggle("framed", window !== top);
  listenToKeyboard();
  listenToGamepads();
  render(html`<${PlayPage} />`, document.body);
  const lab = await apiWithLabCode("GET api/lab").catch(() => null);
  await checkStudent();
  const target = await chooseTarget(lab?.roster ?? false);
  const meetsOthers = target?.kind === "join" || target?.quick;
  if (meetsOthers && lab?.guests && !playerName() && !isInstructor()) await askName();
  const launch = {
    target,
    kept: target?.kind === "resume" ? keptOfHeldSeat() : {},
    name: playerName(),
    code: labCode.get(),
    player: personalCode.get() || adminToken.get() || guestSecret.get(),
    settings: clientSettings.get(),
  };
  render(html`<${PlayPage} launch=${launch} joinAddress=${lab?.address} />`, document.body);
  addEventListener("hashchange", seekToAddress);
} else {
  location.replace("./");
}
