// The match that this tab left without giving up its seat.

import { joinFacts } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { leaveHeldRoom } from "../lib/seats.js";
import { GamePicture } from "./games.js";

/** @import { ContestSummary, GameEntry, ListedRoom } from "../lib/answers.js" */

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
