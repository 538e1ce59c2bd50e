// Everyone at a glance: who is playing, who has come, and who has not.

import { showDialog } from "../lib/dialogs.js";
import { joinFacts, plural } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { namesakeTags, withTag } from "./namesakes.js";
import { PersonDialog, SpectatorsDialog } from "./people-dialogs.js";
import { useTabState } from "./state.js";
import { MoreToFind, useSearch } from "./widgets.js";

/** @import { ConnectionInfo, Overview, PlayerSummary, RoomOverview } from "../lib/answers.js" */

/**
 * A person with their connections, and the room and round trip of the one that holds a seat.
 * @typedef {PlayerSummary & {connections: ConnectionInfo[], room?: RoomOverview, delayMs: number | null}} Attendee
 */

/** From this round trip on, the fast games feel late. */
const SLOW_MS = 150;
/** More tiles would slow the page. A search finds the rest. */
const MAX_SHOWN = 600;

/** @type {Record<string, (person: Attendee) => boolean>} */
const FILTERS = {
  All: (person) => person.enrolled || person.came || person.barred || person.connections.length > 0,
  Playing: (person) => Boolean(person.room),
  "Not in a match": (person) => person.came && !person.room && !person.barred,
  "Not come": (person) => person.enrolled && !person.came && !person.room,
  Slow: (person) => (person.delayMs ?? 0) >= SLOW_MS,
  Guests: (person) => person.guest && (person.came || person.connections.length > 0),
  Barred: (person) => person.barred,
  Earlier: (person) => !FILTERS.All(person),
};

const byName = new Intl.Collator(undefined, { numeric: true });

/** @param {{overview: Overview}} props */
export function PeopleTab({ overview }) {
  const search = useSearch("Find a name, id or room");
  const [filter, setFilter] = useTabState("people filter", "All");
  const people = attendeesOf(overview);

  const chips = Object.entries(FILTERS).map(([name, passes]) => {
    const count = people.filter(passes).length;
    if (count === 0 && name !== filter) return null;
    return html`
      <button key=${name} class="small" aria-pressed=${name === filter} onClick=${() => setFilter(name)}>
        ${name} <b>${count}</b>
      </button>`;
  });
  const spectators = overview.connections.filter(({ player, room }) => !player && room);
  const showSpectators = () =>
    showDialog(html`<${SpectatorsDialog} connections=${spectators.slice(0, MAX_SHOWN)} />`);

  // A search under All also finds those who came only to earlier labs.
  const passes = filter === "All" && search.text ? () => true : FILTERS[filter];
  const found = people.filter(
    (person) =>
      passes(person) &&
      search.matches(person.name, person.own_name, person.student_id, person.room?.room),
  );
  const tags = namesakeTags([...new Set([...people.filter(FILTERS.All), ...found])]);
  const empty =
    people.length > 0
      ? "No one matches."
      : html`No one has come yet. To see who is missing, <a href="admin#tab=class">import your roster</a>.`;
  return html`
    <div class="row filters">
      ${search.box}
      <div class="row chips">
        ${chips}
        ${
          spectators.length > 0 &&
          html`<${Button} class="small" action=${showSpectators}>${plural(spectators.length, "spectator")}<//>`
        }
      </div>
    </div>
    <div class="people">
      ${found.slice(0, MAX_SHOWN).map((person) => html`<${PersonTile} key=${person.id} person=${person} tag=${tags.get(person.id)} />`)}
    </div>
    ${found.length === 0 && html`<p class="empty">${empty}</p>`}
    <${MoreToFind} found=${found.length} shown=${MAX_SHOWN} />`;
}

/**
 * @param {Overview} overview
 * @returns {Attendee[]} Everyone, in the order of their names.
 */
function attendeesOf({ people, connections, rooms }) {
  const connectionsById = new Map(
    people.map(({ id }) => [id, /** @type {ConnectionInfo[]} */ ([])]),
  );
  for (const connection of connections) {
    if (connection.player) connectionsById.get(connection.player.id)?.push(connection);
  }
  const roomsByCode = new Map(rooms.map((room) => [room.room, room]));
  const attendees = people.map((person) => {
    const own = connectionsById.get(person.id) ?? [];
    const seated = own.find(({ seat }) => seat !== null);
    const room = roomsByCode.get(seated?.room ?? "");
    return { ...person, connections: own, room, delayMs: seated?.round_trip_ms ?? null };
  });
  return attendees.sort((a, b) => byName.compare(a.name, b.name));
}

/** @param {{person: Attendee, tag?: string}} props */
function PersonTile({ person, tag }) {
  const [className, status] = statusOf(person);
  const open = () =>
    showDialog(
      html`<${PersonDialog} person=${person} tag=${tag} connections=${person.connections} />`,
    );
  return html`
    <button class="person ${className}" title=${withTag(person.name, tag)} onClick=${open}>
      <span class="who"><b>${person.name}</b>${tag && html`<small>${tag}</small>`}</span>
      <span>${joinFacts(person.guest && "guest", status)}</span>
      ${
        person.delayMs !== null &&
        html`<span class=${FILTERS.Slow(person) ? "delay slow" : "delay"}>${person.delayMs} ms</span>`
      }
    </button>`;
}

/**
 * @param {Attendee} person
 * @returns {[className: string, text: string]}
 */
function statusOf({ barred, room, came, matches }) {
  if (barred) return ["barred", "barred"];
  if (room)
    return ["playing", room.phase === "playing" ? room.game : `${room.game}, ${room.phase}`];
  if (came) return ["came", matches > 0 ? `${matches} played` : "signed in"];
  return ["absent", "not come"];
}
