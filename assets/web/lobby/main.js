// The lobby.

import { apiWithLabCode, askPersonalCode } from "../lib/account.js";
import { api, errorMessage } from "../lib/api.js";
import { sentence } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { reloadWithGuest } from "../lib/guests.js";
import { usePolling } from "../lib/polling.js";
import { html, render } from "../lib/preact.js";
import { leaveHeldRoom } from "../lib/seats.js";
import { adminToken, heldSeat, personalCode, useStored } from "../lib/storage.js";
import { TopBar } from "../lib/top-bar.js";
import { Contests } from "./contests.js";
import { GameCard } from "./games.js";
import { GuestNameField } from "./guest-name.js";
import { findHeldRoom, HeldMatch } from "./held-match.js";
import { HighScores, LiveMatches, LobbyContext, OpenSeats } from "./lists.js";
import { Replays } from "./replays.js";
import { StudentGames } from "./student-games.js";

/** @import { LabInfo } from "../lib/answers.js" */

const LIVE_REFRESH_MS = 2000;
/** Packs and scores change slowly, and cost the server more. */
const LIBRARY_REFRESH_MS = 6000;

// Each loader's first call waits for the lab code, so that a wrong code is not sent again and again.

async function loadLive() {
  const lab = await apiWithLabCode("GET api/lab");
  const contests = await api("GET api/contests");
  return { lab, contests, rooms: await api("GET api/rooms", { query: { fair: true } }) };
}

const loadGames = () => apiWithLabCode("GET api/games");

const isSignedIn = () => Boolean(personalCode.get() || adminToken.get());

function Lobby() {
  const { data: live, error: liveError } = usePolling(loadLive, LIVE_REFRESH_MS);
  const { data: loadedGames, error: gamesError } = usePolling(loadGames, LIBRARY_REFRESH_MS);
  // Each list loads by itself once the lab code is known, so a slow one keeps no one from playing.
  const hasGames = Boolean(loadedGames);
  const loadBoards = async () => (hasGames ? api("GET api/leaderboard") : undefined);
  const { data: boards, error: boardsError } = usePolling(loadBoards, LIBRARY_REFRESH_MS, [
    hasGames,
  ]);
  const loadCoursework = async () => (hasGames ? api("GET api/student-games") : undefined);
  const { data: coursework } = usePolling(loadCoursework, LIBRARY_REFRESH_MS, [hasGames]);
  const error = liveError ?? gamesError ?? boardsError;
  const games = loadedGames ?? [];
  // Rooms wait for the games, whose titles they show.
  const rooms = loadedGames && live?.rooms;
  const heldRoom = findHeldRoom(useStored(heldSeat), rooms ?? [], live?.contests ?? []);
  const start = async (/** @type {string} */ link) => {
    if (heldRoom) await leaveHeldRoom();
    location.assign(link);
  };
  return html`
    <${TopBar}>
      <a href="editor">Make a level</a><a href="kits">Write a game</a><a href="wall">Wall</a>
      ${coursework?.has_coursework && html`<a class="button small" href="work">Coursework</a>`}
    <//>
    <${LobbyContext.Provider} value=${{ games, joinAddress: live?.lab.address }}>
      <main>
        <div id="notices" role="status">
          <${Notices} lab=${live?.lab} error=${error} />
        </div>
        <${Contests} contests=${live?.contests ?? []} />
        <${HeldMatch} room=${heldRoom} games=${games} />
        <div class="welcome">
          <h1 tabindex="-1">Pick a game</h1>
          <${GuestNameField} hidden=${live?.lab.guests === false || isSignedIn()} />
        </div>
        <${OpenSeats} rooms=${rooms ?? []} />
        <div id="games" class="games">
          ${games.map((game) => html`<${GameCard} key=${game.id} game=${game} start=${start} />`)}
        </div>
        <${StudentGames} games=${coursework?.games ?? []} start=${start} />
        <div class="columns">
          <${LiveMatches} rooms=${rooms} />
          <${Replays} mayLoad=${hasGames} />
        </div>
        <${HighScores} boards=${boards ?? []} />
      </main>
    <//>`;
}

/** @param {{lab?: LabInfo, error: unknown}} props */
function Notices({ lab, error }) {
  if (error)
    return html`<p class="notice error">${sentence(errorMessage(error))} Trying again…</p>`;
  if (!lab) return null;
  const signIn = html`<${Button} class="small" action=${askPersonalCode}>Sign in<//>`;
  const invitation = lab.guests
    ? lab.roster && "Have a slip? Use its code, so that your results count as yours."
    : "To play, use the code on your slip.";
  return html`
    ${lab.announcement && html`<p class="notice" dir="auto">${lab.announcement}</p>`}
    ${invitation && !isSignedIn() && html`<p class="notice">${invitation} ${signIn}</p>`}`;
}

reloadWithGuest();
render(html`<${Lobby} />`, document.body);
