// What the address asks to play, watch or replay.

import { gameOptionsIn } from "../lib/links.js";
import { heldSeat } from "../lib/storage.js";

/** @returns {string | undefined} The id of the contest that the address names. */
export function contestOfAddress() {
  const options = Object.entries(gameOptionsIn(new URLSearchParams(location.search)));
  // The server takes an option's name in any case.
  return options.findLast(([name]) => name.trim().toLowerCase() === "contest")?.[1].trim();
}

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
    quick: query.has("quick"),
  };
}

/**
 * The address may name the room of an attempt that is over, so the contest's own room comes first.
 * @param {import("../lib/answers.js").ContestSummary} contest
 * @returns {ReturnType<typeof targetOfAddress>}
 */
export function targetOfContest({ id, kind, game, you }) {
  if (kind === "tournament") return targetOfAddress();
  const [heldRoom, token] = heldSeat.get().split(" ");
  if (you?.room === heldRoom) return { kind: "resume", token };
  // A room's code cannot begin another attempt if this one has just ended.
  if (you?.room) return { kind: "join", room: you.room };
  const unset = { pack: null, seats: null, seed: null, shared_keyboard: false };
  return { kind: "play", game, options: { contest: id }, ...unset };
}
