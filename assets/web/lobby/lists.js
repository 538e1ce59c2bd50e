// Open seats, live matches and high scores.

import { joinFacts, plural, searchKey, withAuthor } from "../lib/format.js";
import { Field, Input } from "../lib/forms.js";
import { copyLink, shareableLink } from "../lib/links.js";
import { createContext, html, useContext, useState } from "../lib/preact.js";
import { boardKey, describeBoard } from "../lib/standings.js";
import { GamePicture } from "./games.js";

/** @import { GameEntry, Leaderboard, ListedReplay, ListedRoom } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */

/** The game of a room that a student's program rules. Its pack is the program's title. */
export const HOSTED_GAME = "program";
const MAX_ROOMS = 100;
const MAX_BOARDS = 10;
const BOARD_ROWS = 5;

/** What every list needs: the games, for their titles, and the address that copied links use. */
export const LobbyContext = createContext(
  /** @type {{games: GameEntry[], joinAddress?: string}} */ ({ games: [] }),
);

/** @param {{rooms: ListedRoom[]}} props */
export function OpenSeats({ rooms }) {
  const open = rooms.filter((room) => room.free_seats > 0);
  const rows = open.slice(0, MAX_ROOMS).map((room) => {
    const link = `play?room=${room.room}`;
    const code = room.game !== HOSTED_GAME && room.room;
    const detail = joinFacts(code, `${plural(room.free_seats, "seat")} free`);
    return html`<${MatchRow} key=${room.room} match=${room} detail=${detail} link=${link} verb="Join" primary />`;
  });
  return html`
    <section id="open" hidden=${open.length === 0}>
      <h2>Open seats</h2>
      <ul id="open-seats" class="matches">${rows}</ul>
    </section>`;
}

/** @param {{rooms?: ListedRoom[]}} props */
export function LiveMatches({ rooms }) {
  const [search, setSearch] = useState("");
  const wanted = searchKey(search.trim());
  const wantedPlayer = (/** @type {ListedRoom} */ room) =>
    wanted && room.players.find((name) => searchKey(name).includes(wanted));
  const found = rooms?.filter((room) => !wanted || wantedPlayer(room));
  const rows = found?.slice(0, MAX_ROOMS).map((room) => {
    const link = `watch/${room.room}`;
    const player = wantedPlayer(room);
    const href = player ? `${link}?follow=${encodeURIComponent(player)}` : link;
    const detail = joinFacts(room.phase, room.spectators > 0 && `${room.spectators} watching`);
    return html`
      <${MatchRow} key=${room.room} match=${room} detail=${detail} link=${link} href=${href}
        verb=${player ? "Follow" : "Watch"} />`;
  });
  const empty = wanted ? "No one of that name is playing." : "No one is playing yet. Be the first!";
  return html`
    <section>
      <h2>Live now</h2>
      <${Field} id="find-field" label="Find a player" hidden=${(rooms ?? []).length < 2 && !wanted}>
        <${Input} id="find" type="search" value=${search} onEdit=${setSearch} />
      <//>
      <p class="for-readers" role="status">${wanted && found && `${found.length} found`}</p>
      <${MatchList} id="live" rows=${rows} empty=${empty} />
    </section>`;
}

/** @param {{boards: Leaderboard[]}} props */
export function HighScores({ boards }) {
  const cards = boards
    .slice(0, MAX_BOARDS)
    .map((board) => html`<${BoardCard} key=${boardKey(board)} board=${board} />`);
  return html`
    <section id="scores" hidden=${boards.length === 0}>
      <h2>High scores</h2>
      <div id="boards" class="games">${cards}</div>
    </section>`;
}

/** @param {{board: Leaderboard}} props */
function BoardCard({ board }) {
  const rows = board.rows.slice(0, BOARD_ROWS).map(
    ({ name, score, replay }) => html`
      <tr key="${replay} ${name}">
        <td>${name}</td>
        <td><a href="replay/${replay}" aria-label="${score}, as ${name} played it">${score}</a></td>
      </tr>`,
  );
  return html`
    <div class="card">
      <h3>${useGameTitle(board.game)}</h3>
      <p class="muted">${describeBoard(board)}</p>
      <table>${rows}</table>
    </div>`;
}

/**
 * The list is blank until its rows have loaded.
 * @param {{id: string, rows?: Children[], empty: string}} props
 */
export function MatchList({ id, rows, empty }) {
  return html`
    <ul id=${id} class="matches">
      ${rows}${rows?.length === 0 && html`<li class="muted">${empty}</li>`}
    </ul>`;
}

/**
 * `link` is what the row's last button copies, and where its first leads unless there is an `href`.
 * @param {{match: ListedRoom | ListedReplay, detail: string, link: string, verb: string, href?: string, primary?: boolean}} props
 */
export function MatchRow({ match, detail, link, verb, href = link, primary }) {
  const { game, pack, author, players } = match;
  const authors = "fighter_authors" in match ? match.fighter_authors : [];
  const names = players.map((name, seat) => withAuthor(name, authors[seat]));
  const { joinAddress } = useContext(LobbyContext);
  // Every row's buttons have the same words, so a screen reader adds whose they are.
  const id = `about-${link}`;
  const copy = () => copyLink(shareableLink(link, joinAddress));
  const [title, made] = [useGameTitle(game), withAuthor(pack, author)];
  const who = names.filter(Boolean).join(", ");
  const facts = game === HOSTED_GAME ? [who && made] : [title, made];
  return html`
    <li>
      <${GamePicture} gameId=${game} />
      <div class="about" id=${id}>
        <strong>${who || made}</strong>
        <div class="muted">${joinFacts(...facts, detail)}</div>
      </div>
      <a class="button small ${primary ? "primary" : ""}" href=${href} aria-describedby=${id}>${verb}</a>
      <button class="small" aria-describedby=${id} onClick=${copy}>Copy link</button>
    </li>`;
}

/**
 * @param {string} gameId
 * @returns {string}
 */
function useGameTitle(gameId) {
  return useContext(LobbyContext).games.find(({ id }) => id === gameId)?.title ?? gameId;
}
