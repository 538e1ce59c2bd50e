// The page that plays, watches and replays.

import { apiWithLabCode, askPersonalCode, checkStudent, playerName } from "../lib/account.js";
import { BUILD, sendToClient } from "../lib/client.js";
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
import { focusGame, listenToKeyboard, TextSource, tap } from "./keyboard.js";
import { contestOfAddress, targetOfAddress, targetOfContest } from "./target.js";
import { CommandField, TouchButtons } from "./touch.js";

/** @import { Welcome } from "../lib/answers.js" */
/** @import { ClientMessage } from "../lib/client.js" */

const clientSettings = new StoredText("localStorage", "settings");
const contestId = contestOfAddress();

/** @param {{launch?: Record<string, unknown>, joinAddress?: string}} props */
function PlayPage({ launch, joinAddress }) {
  const [welcome, setWelcome] = useState(/** @type {Welcome | null} */ (null));
  const [log, setLog] = useState("");
  useLayoutEffect(focusGame, []);
  useCanvasResize(welcome);

  const onMessage = (/** @type {ClientMessage} */ message) => {
    switch (message.type) {
      case "welcome":
        rememberRoom(message.welcome, launch?.name);
        return message.welcome.build === BUILD ? setWelcome(message.welcome) : location.reload();
      case "state":
        return handleRefusal(message.state);
      case "log":
        return setLog(message.text);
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

  const isPlaying = welcome !== null && welcome.seat !== null;
  const byTouch = isPlaying && matchMedia("(pointer: coarse)").matches;
  const byTyping = isPlaying && welcome.controls.typing;
  return html`
    <${TopBar}>
      <span id="room" class="badge" hidden=${!welcome}>
        ${welcome && `${isPlaying ? "Room" : "Watching"} ${welcome.room}`}
      </span>
      <${BarButton} label="Copy link" action=${() => sendToClient({ type: "copy-link" })} />
      <${BarButton} label="Menu" action=${() => tap("Escape")} />
    <//>
    <${Screen} launch=${launch} onMessage=${onMessage} tabindex="0"
      aria-label="The game. Press ? for help." onFocus=${focusGame} onPointerDown=${capture}
      onContextMenu=${(/** @type {Event} */ event) => event.preventDefault()} />
    <div id="controls">
      ${byTouch && byTyping && html`<${CommandField} log=${log} />`}
      ${byTouch && !byTyping && html`<${TouchButtons} keys=${welcome.keys} />`}
    </div>
    ${byTyping && !byTouch && html`<${TextSource} />`}`;
}

/**
 * A button that gives the keyboard back to the game.
 * @param {{label: string, action: () => void}} props
 */
function BarButton({ label, action }) {
  const click = () => {
    action();
    focusGame();
  };
  return html`<button class="small" onClick=${click}>${label}</button>`;
}

/**
 * Stores the seat and changes the address, so that a reload comes back to the same room.
 * @param {Welcome} welcome
 * @param {unknown} name The name that the player joined under.
 */
function rememberRoom({ room, game, seat, token, player }, name) {
  const isPlaying = seat !== null;
  if (isPlaying) heldSeat.set(`${room} ${token}`);
  // In another tab, someone else may have become this browser's guest.
  const isGuest = !personalCode.get() && !adminToken.get() && name === guestName.get();
  if (player?.startsWith("guest-") && isGuest) guestSecret.set(player);
  const query = new URLSearchParams({ room, ...(contestId && { "option.contest": contestId }) });
  history.replaceState(null, "", isPlaying ? `play?${query}` : `watch/${room}`);
  document.title = `Labcade: ${game} ${room}`;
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
  listenToKeyboard();
  render(html`<${PlayPage} />`, document.body);
  const lab = await apiWithLabCode("GET api/lab").catch(() => null);
  await checkStudent();
  const launch = {
    target: await chooseTarget(lab?.roster ?? false),
    name: playerName(),
    code: labCode.get(),
    player: personalCode.get() || adminToken.get() || guestSecret.get(),
    settings: clientSettings.get(),
  };
  render(html`<${PlayPage} launch=${launch} joinAddress=${lab?.address} />`, document.body);
} else {
  location.replace("./");
}
