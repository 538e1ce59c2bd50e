// What the address asks to play, watch or replay.

import { gameOptionsIn } from "../lib/links.js";
import { heldSeat } from "../lib/storage.js";

/**
 * Turns this page's address into the client's target. Returns null if the address names nothing.
 * @returns {({kind: string} & Record<string, unknown>) | null}
 */
export function targetOfAddress() {
  const [page, id] = location.pathname.slice(new URL(document.baseURI).pathname.length).split("/");
  const query = new URLSearchParams(location.search);
  if (page === "replay") {
    return { kind: "replay", id, tick: new URLSearchParams(location.hash.slice(1)).get("t") };
  }
  if (page === "watch") return { kind: "watch", room: id, follow: query.get("follow") };

  const room = query.get("room")?.toUpperCase();
  const [heldRoom, token] = heldSeat.get().split(" ");
  if (room) return room === heldRoom ? { kind: "resume", token } : { kind: "join", room };
  if (!query.get("game")) return null;
  return {
    kind: "play",
    game: query.get("game"),
    pack: query.get("pack") || null,
    seats: query.get("seats"),
    seed: query.get("seed"),
    options: gameOptionsIn(query),
    shared_keyboard: query.has("share-keyboard"),
  };
}
