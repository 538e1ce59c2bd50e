// Open seats, live matches, replays and high scores.

import { byId, copyLink, el, refill } from "../lib/dom.js";
import { shareable } from "../lib/links.js";
import { duration } from "../lib/listings.js";
import { picture } from "./games.js";

/** @import { Board, Game, Replay, Room } from "../lib/listings.js" */
/** @typedef {{games: Game[], address: string}} Context */

const MOST_ROOMS = 100;
const MOST_REPLAYS = 20;
const MOST_BOARDS = 10;
const BOARD_ROWS = 5;

/**
 * @param {Room[]} rooms
 * @param {Context} context
 */
export function showRooms(rooms, context) {
  const open = rooms.filter((room) => room.free_seats > 0);
  byId("open").hidden = open.length === 0;
  refill(
    byId("open-seats"),
    open.slice(0, MOST_ROOMS).map((room) => {
      const link = `play?room=${room.room}`;
      const free = room.free_seats === 1 ? "1 seat free" : `${room.free_seats} seats free`;
      return row(
        room,
        context,
        `${room.room} · ${free}`,
        action("Join", link, "primary"),
        share(link, context),
      );
    }),
  );

  const wanted = /** @type {HTMLInputElement} */ (byId("find")).value.trim().toLowerCase();
  byId("find-field").hidden = rooms.length < 2 && !wanted;
  const sought = (/** @type {Room} */ room) =>
    room.players.find((name) => name.toLowerCase().includes(wanted));
  const live = rooms.filter((room) => !wanted || sought(room));
  const rows = live.slice(0, MOST_ROOMS).map((room) => {
    const link = `watch/${room.room}`;
    const follow =
      wanted && action("Follow", `${link}?follow=${encodeURIComponent(sought(room) ?? "")}`);
    const watching = room.spectators > 0 ? ` · ${room.spectators} watching` : "";
    return row(
      room,
      context,
      `${room.phase}${watching}`,
      follow || action("Watch", link),
      share(link, context),
    );
  });
  showList(
    "live",
    rows,
    wanted ? "No one of that name is playing." : "No one is playing yet. Be the first!",
  );
}

/**
 * @param {Replay[]} replays
 * @param {Context} context
 */
export function showReplays(replays, context) {
  const rows = replays.slice(0, MOST_REPLAYS).map((replay) => {
    const link = `replay/${replay.id}`;
    const when = new Date(replay.started_at * 1000).toLocaleString([], {
      weekday: "short",
      hour: "numeric",
      minute: "2-digit",
    });
    return row(
      replay,
      context,
      `${duration(replay.ticks)} · ${when}`,
      action("Replay", link),
      share(link, context),
    );
  });
  showList("replays", rows, "Every match is recorded, and will be listed here.");
}

/**
 * @param {Board[]} boards
 * @param {Context} context
 */
export function showBoards(boards, context) {
  byId("scores").hidden = boards.length === 0;
  const cards = boards.slice(0, MOST_BOARDS).map((board) => {
    const rows = board.rows
      .slice(0, BOARD_ROWS)
      .map(({ name, score, replay }) =>
        el(
          "tr",
          {},
          el("td", {}, name),
          el("td", {}, el("a", { href: `replay/${replay}`, "data-key": replay }, score)),
        ),
      );
    const terms = [board.pack, ...Object.values(board.options)].join(" · ");
    return el(
      "div",
      { className: "card" },
      el("h3", {}, title(board.game, context)),
      el("p", { className: "muted" }, terms),
      el("table", {}, rows),
    );
  });
  refill(byId("boards"), cards);
}

/**
 * @param {string} id
 * @param {HTMLElement[]} rows
 * @param {string} whenEmpty
 */
function showList(id, rows, whenEmpty) {
  refill(byId(id), rows.length > 0 ? rows : el("li", { className: "muted" }, whenEmpty));
}

/**
 * @param {string} game
 * @param {Context} context
 * @returns {string}
 */
function title(game, { games }) {
  return games.find(({ id }) => id === game)?.title ?? game;
}

/**
 * @param {Room | Replay} match
 * @param {Context} context
 * @param {string} detail
 * @param {HTMLElement[]} actions
 * @returns {HTMLElement}
 */
function row({ game, pack, players }, context, detail, ...actions) {
  const names = el("strong", {}, players.join(", "));
  const facts = el("div", { className: "muted" }, `${title(game, context)} · ${pack} · ${detail}`);
  return el("li", {}, picture(game), el("div", { className: "about" }, names, facts), actions);
}

/**
 * @param {string} label
 * @param {string} href
 * @param {string} [look]
 * @returns {HTMLElement}
 */
function action(label, href, look = "") {
  return el("a", { href, className: `button small ${look}`, "data-key": href }, label);
}

/**
 * @param {string} link
 * @param {Context} context
 * @returns {HTMLElement}
 */
function share(link, context) {
  const onclick = () => copyLink(shareable(link, context.address));
  return el("button", { className: "small", onclick, "data-key": `share ${link}` }, "Copy link");
}
