// Gives up the seats that this tab holds, from a page that has no client.

import { heldSeat } from "./storage.js";

/** A seat that cannot be given up in this time is freed by the server later. */
const LEAVE_TIMEOUT_MS = 2000;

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
