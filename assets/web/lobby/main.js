// The lobby.

import { api, explain } from "../lib/api.js";
import { byId, el, poll, refill } from "../lib/dom.js";
import { guestName, personalCode } from "../lib/secrets.js";
import { apiWithLabCode, askPersonalCode, showTopBar, showWho } from "../lib/who.js";
import { showContests } from "./contests.js";
import { showGames } from "./games.js";
import { showBoards, showReplays, showRooms } from "./lists.js";

const REFRESH_MS = 2000;
/** Packs, replays and scores change slowly, and cost the server more. */
const SLOW_EVERY = 3;

const nameInput = /** @type {HTMLInputElement} */ (byId("name"));
/** @type {import("./lists.js").Context} */
const context = { games: [], address: "" };
/** @type {import("../lib/listings.js").Room[]} */
let rooms = [];
let refreshes = 0;

async function refresh() {
  try {
    const lab = await apiWithLabCode("api/lab");
    context.address = lab.address;
    if (refreshes % SLOW_EVERY === 0) {
      context.games = await api("api/games");
      showGames(context.games);
      showReplays(await api("api/replays?limit=20"), context);
      showBoards(await api("api/leaderboard"), context);
    }
    showContests(await api("api/contests"));
    rooms = await api("api/rooms");
    showRooms(rooms, context);
    const mustSignIn = !lab.guests && !personalCode.get();
    byId("name-field").hidden = !lab.guests || Boolean(personalCode.get());
    const signIn = el("button", { className: "small", onclick: askPersonalCode }, "Sign in");
    refill(
      byId("notices"),
      lab.announcement && el("p", { className: "notice" }, lab.announcement),
      mustSignIn &&
        el("p", { className: "notice" }, "To play, use the code on your slip. ", signIn),
    );
    refreshes += 1;
  } catch (error) {
    refill(
      byId("notices"),
      el("p", { className: "notice error" }, explain(error), " Trying again…"),
    );
  }
}

showTopBar(el("a", { href: "editor" }, "Make a level"), el("a", { href: "wall" }, "Wall"));
nameInput.value = guestName.get();
nameInput.oninput = () => {
  guestName.set(nameInput.value.trim());
  showWho();
};
byId("find").oninput = () => showRooms(rooms, context);
poll(refresh, REFRESH_MS);
