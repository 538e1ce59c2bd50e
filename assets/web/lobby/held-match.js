// The match that this tab left without giving up its seat.

import { joinFacts } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { heldSeat } from "../lib/storage.js";
import { GamePicture } from "./games.js";

/** @import { ContestSummary, GameEntry, ListedRoom } from "../lib/answers.js" */

/** A seat that cannot be given up in this time is freed by the server later. */
const LEAVE_TIMEOUT_MS = 2000;

/**
 * A contest's room is left out, since ending it would spend an attempt. Its own row leads back.
 * @param {string} seat The value of `heldSeat`.
 * @param {ListedRoom[]} rooms
 * @param {ContestSummary[]} contests
 * @returns {ListedRoom | undefined}
 */
export function findHeldRoom(seat, rooms, contests) {
  const [code] = seat.split(" ");
  if (contests.some(({ you }) => you?.room === code)) return undefined;
  return rooms.find(({ room }) => room === code);
}

/** Gives up this tab's seats, which closes their room if no one else is in it. */
export async function leaveHeldRoom() {
  const [, ...tokens] = heldSeat.get().split(" ");
  await Promise.all(tokens.map(leaveSeat));
  heldSeat.set("");
}

/**
 * @param {string} token
 * @returns {Promise<void>}
 */
async function leaveSeat(token) {
  const socket = new WebSocket(new URL("ws", document.baseURI).href.replace("http", "ws"));
  const send = (/** @type {object} */ message) => socket.send(JSON.stringify(message));
  await new Promise((done) => {
    setTimeout(done, LEAVE_TIMEOUT_MS);
    socket.onclose = done;
    socket.onopen = () => send({ type: "resume", token });
    socket.onmessage = ({ data }) => {
      const { type } = JSON.parse(data);
      // The pong shows that the server has acted on the message before it.
      if (type === "welcome") [{ type: "leave" }, { type: "ping", id: 1 }].forEach(send);
      if (type === "pong" || type === "error") done(undefined);
    };
  });
  socket.close();
}

/** @param {{room?: ListedRoom, games: GameEntry[]}} props */
export function HeldMatch({ room, games }) {
  if (!room || ["won", "lost", "ended"].includes(room.phase)) return null;
  const title = games.find(({ id }) => id === room.game)?.title ?? room.game;
  const end = async () => {
    await leaveHeldRoom();
    document.querySelector("h1")?.focus();
  };
  return html`
    <section id="held">
      <h2>Your match</h2>
      <ul class="matches">
        <li>
          <${GamePicture} gameId=${room.game} />
          <div class="about">
            <strong>${joinFacts(title, room.pack)}</strong>
            <div class="muted">Your seat is held for two minutes, or until you start another match.</div>
          </div>
          <a class="button primary" href="play?room=${room.room}">Resume</a>
          <${Button} action=${end}>End<//>
        </li>
      </ul>
    </section>`;
}
