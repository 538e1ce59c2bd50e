// Everyone at a glance: who is playing, who has come, and who has not.

import { api } from "../lib/api.js";
import { showDialog } from "../lib/dialogs.js";
import { joinFacts, plural } from "../lib/format.js";
import { Button } from "../lib/forms.js";
import { html } from "../lib/preact.js";
import { namesakeTags, withTag } from "./namesakes.js";
import { PersonDialog, SpectatorsDialog } from "./people-dialogs.js";
import { useTabData, useTabState } from "./state.js";
import { MoreToFind, useSearch } from "./widgets.js";

/** @import { ClassSummary, ConnectionInfo, Overview, PlayerSummary, RoomOverview } from "../lib/answers.js" */
/** @import { Children } from "../lib/preact.js" */

/**
 * A person with their connections, and the room and round trip of the one that holds a seat.
 * @typedef {PlayerSummary & {connections: ConnectionInfo[], room?: RoomOverview, delayMs: number | null}} Attendee
 */

/** From this round trip on, the fast games feel late. */
const SLOW_MS = 150;
/** More tiles would slow the page. A search finds the rest. */
const MAX_SHOWN = 600;
/** A search reads the results too, so it is repeated less often than the overview. */
const SEARCH_REFRESH_MS = 5000;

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

/**
 * Shows the class being taught or, at the instructor's wish, any other.
 * @param {{overview: Overview}} props
 */
export function PeopleTab({ overview }) {
  const search = useSearch("Find a name, id or room");
  const [classId, setClassId] = usePeopleClass();
  const other = overview.classes.find(({ id, current }) => id === classId && !current);
  const wanted = search.text.trim();
  const load = async () => {
    const query = { class: other?.id, q: wanted || undefined };
    const people = other || wanted ? await api("GET api/admin/players", { query }) : [];
    return { query, people };
  };
  const answer = useTabData(load, [other?.id, wanted], SEARCH_REFRESH_MS);
  const isFresh = answer?.query.class === other?.id && (answer?.query.q ?? "") === wanted;
  const listed = isFresh ? answer?.people : undefined;
  return html`
    <div class="row filters">
      ${search.box}
      ${
        other
          ? html`<${OtherClass} overview=${overview} shown=${other} listed=${listed} onLeave=${() => setClassId("")} />`
          : html`<${TaughtClass} overview=${overview} search=${search} listed=${listed} />`
      }
    </div>`;
}

/** @returns {[string, (id: string) => void]} The id of the class to show, or "" for the one taught. */
export function usePeopleClass() {
  return useTabState("people's class", "");
}

/** @param {{overview: Overview, shown: ClassSummary, listed?: PlayerSummary[], onLeave: () => void}} props */
function OtherClass({ overview, shown, listed, onLeave }) {
  const people = attendeesOf({ ...overview, people: listed ?? [] });
  return html`
    <div class="alert warn">
      These are the people of <b>${shown.name}</b>${shown.archived && ", which is archived"}.
      ${" "}<${Button} class="small" action=${onLeave}>Back to the class being taught<//>
    </div>
    <${Tiles} people=${people} tags=${namesakeTags(people)} classId=${shown.id} empty=${listed && "No one is found."} />`;
}

/**
 * `listed` is whom the server found for the search. It knows earlier guests and earlier names too.
 * @param {{overview: Overview, search: ReturnType<typeof useSearch>, listed?: PlayerSummary[]}} props
 */
function TaughtClass({ overview, search, listed = [] }) {
  const [filter, setFilter] = useTabState("people filter", "All");
  const everyone = new Map([...listed, ...overview.people].map((person) => [person.id, person]));
  const people = attendeesOf({ ...overview, people: [...everyone.values()] });
  const listedIds = new Set(listed.map(({ id }) => id));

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
      (listedIds.has(person.id) ||
        search.matches(person.name, person.own_name, person.student_id, person.room?.room)),
  );
  const tags = namesakeTags([...new Set([...people.filter(FILTERS.All), ...found])]);
  const empty =
    people.length > 0 || search.text
      ? "No one matches."
      : html`No one has come yet. To see who is missing, <a href="admin#tab=class">import your roster</a>.`;
  return html`
    <div class="row chips">
      ${chips}
      ${
        spectators.length > 0 &&
        html`<${Button} class="small" action=${showSpectators}>${plural(spectators.length, "spectator")}<//>`
      }
    </div>
    <${Tiles} people=${found} tags=${tags} empty=${empty} />`;
}

/** @param {{people: Attendee[], tags: Map<string, string>, classId?: string, empty: Children}} props */
function Tiles({ people, tags, classId, empty }) {
  const tiles = people
    .slice(0, MAX_SHOWN)
    .map(
      (person) =>
        html`<${PersonTile} key=${person.id} person=${person} tag=${tags.get(person.id)} classId=${classId} />`,
    );
  return html`
    <div class="tiles">
      <div class="people">${tiles}</div>
      ${people.length === 0 && html`<p class="empty">${empty}</p>`}
      <${MoreToFind} found=${people.length} shown=${MAX_SHOWN} />
    </div>`;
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

/** @param {{person: Attendee, tag?: string, classId?: string}} props */
function PersonTile({ person, tag, classId }) {
  const [className, status] =
    classId && !person.barred && !person.room
      ? ["came", plural(person.matches, "result")]
      : statusOf(person);
  const open = () =>
    showDialog(
      html`<${PersonDialog} person=${person} tag=${tag} classId=${classId} connections=${person.connections} />`,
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
function statusOf({ barred, room, came, enrolled, matches }) {
  if (barred) return ["barred", "barred"];
  if (room)
    return ["playing", room.phase === "playing" ? room.game : `${room.game}, ${room.phase}`];
  if (came) return ["came", matches > 0 ? `${matches} played` : "signed in"];
  return ["absent", enrolled ? "not come" : "came earlier"];
}
