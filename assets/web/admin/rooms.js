// Every room, with its scores so far.

import { button, confirmed } from "../lib/dialogs.js";
import { el, refill } from "../lib/dom.js";
import { duration } from "../lib/listings.js";
import { badge, change, ownLink, searchBox, table } from "./parts.js";

/** @typedef {import("./shapes.js").Room} Room */

/** More would slow the page; a search finds the rest. */
const MOST_SHOWN = 300;

const search = searchBox("Find a room, player or game", draw);
const list = el("div");
/** @type {Room[]} */
let rooms = [];

/** @type {import("./shapes.js").Tab} */
export const roomsTab = {
  id: "rooms",
  title: "Rooms",
  count: (overview) => overview.rooms.length,
  panel: el("div", {}, el("div", { className: "row filters" }, search.input), list),
  update(overview) {
    rooms = overview.rooms;
    draw();
  },
};

function draw() {
  const found = rooms.filter((room) =>
    search.finds(room.room, room.game, room.pack, ...room.players),
  );
  const headings = ["Room", "Players and scores", "Game", "State", "Time", "Watching", ""];
  refill(
    list,
    table(
      headings,
      found.slice(0, MOST_SHOWN).map(row),
      rooms.length > 0 ? "No room matches." : "No one is playing.",
    ),
    found.length > MOST_SHOWN &&
      el("p", { className: "empty" }, `Search to find the other ${found.length - MOST_SHOWN}.`),
  );
}

/** @param {Room} room */
function row({ room, standings, game, pack, frozen, phase, tick, spectators }) {
  const close = async () => {
    const ends = "Its match ends now, and is recorded as abandoned with the scores so far.";
    if (await confirmed(`Close room ${room}?`, ends, "Close the room"))
      await change("POST", `rooms/${room}/close`);
  };
  const pause = () => change("POST", `rooms/${room}/${frozen ? "resume" : "pause"}`);
  return [
    el("code", {}, room),
    standings.map(({ name, score }) =>
      el("span", { className: "standing" }, `${name} `, el("b", {}, score)),
    ),
    [`${game} `, el("span", { className: "muted" }, pack)],
    frozen ? badge("paused by you", "warn") : badge(phase, phase === "playing" ? "good" : ""),
    duration(tick),
    spectators || "",
    [
      ownLink("Watch", `watch/${room}`),
      button(frozen ? "Resume" : "Pause", pause, "small", room),
      button("Close", close, "small", room),
    ],
  ];
}
