// Everyone at a glance: who is playing, who has come, and who has not.

import { api } from "../lib/api.js";
import { askText, attempt, button, confirmed, showDialog } from "../lib/dialogs.js";
import { el, refill, toast } from "../lib/dom.js";
import { when } from "../lib/uploads.js";
import { badge, change, ownLink, plural, searchBox, table } from "./parts.js";

/** @typedef {import("./shapes.js").Overview} Overview */
/** @typedef {import("./shapes.js").Connection} Connection */
/**
 * @typedef {import("./shapes.js").Person & {
 *   links: Connection[], room?: import("./shapes.js").Room, delay: number | null}} Entry
 */

/** From this round trip on, the fast games feel late. */
const SLOW_MS = 150;
/** More would slow the page; a search finds the rest. */
const MOST_SHOWN = 600;

/** @type {Record<string, (entry: Entry) => boolean>} */
const FILTERS = {
  All: (entry) => entry.enrolled || entry.came || entry.barred || entry.links.length > 0,
  Playing: (entry) => Boolean(entry.room),
  "Not in a match": (entry) => entry.came && !entry.room && !entry.barred,
  "Not come": (entry) => entry.enrolled && !entry.came && !entry.room,
  Slow: (entry) => (entry.delay ?? 0) >= SLOW_MS,
  Guests: (entry) => entry.guest && (entry.came || entry.links.length > 0),
  Barred: (entry) => entry.barred,
  Earlier: (entry) => !FILTERS.All(entry),
};

const byName = new Intl.Collator(undefined, { numeric: true });
const search = searchBox("Find a name, id or room", draw);
const chips = el("div", { className: "row chips" });
const list = el("div");
let filter = "All";
/** @type {Entry[]} */
let entries = [];
/** @type {Connection[]} */
let onlookers = [];

/** @type {import("./shapes.js").Tab} */
export const peopleTab = {
  id: "people",
  title: "People",
  panel: el("div", {}, el("div", { className: "row filters" }, search.input, chips), list),
  update({ people, connections, rooms }) {
    /** @type {Map<string | undefined, Connection[]>} */
    const links = new Map();
    for (const connection of connections) {
      const id = connection.player?.id;
      links.get(id)?.push(connection) ?? links.set(id, [connection]);
    }
    const roomsByCode = new Map(rooms.map((room) => [room.room, room]));
    entries = people.map((person) => {
      const theirs = links.get(person.id) ?? [];
      const seated = theirs.find((link) => link.seat !== null);
      return {
        ...person,
        links: theirs,
        room: roomsByCode.get(seated?.room ?? ""),
        delay: seated?.round_trip_ms ?? null,
      };
    });
    entries.sort((a, b) => byName.compare(a.name, b.name));
    onlookers = (links.get(undefined) ?? []).filter((link) => link.room);
    draw();
  },
};

function draw() {
  const choices = Object.entries(FILTERS).flatMap(([name, passes]) => {
    const count = entries.filter(passes).length;
    const pick = () => {
      filter = name;
      draw();
    };
    const properties = {
      className: "small",
      "aria-pressed": String(name === filter),
      "data-key": name,
      onclick: pick,
    };
    return count > 0 || name === filter
      ? [el("button", properties, `${name} `, el("b", {}, count))]
      : [];
  });
  refill(
    chips,
    choices,
    onlookers.length > 0 && button(plural(onlookers.length, "spectator"), showOnlookers, "small"),
  );
  // A search under All also finds those who came only to earlier labs.
  const passes = filter === "All" && search.input.value ? () => true : FILTERS[filter];
  const found = entries.filter(
    (entry) =>
      passes(entry) && search.finds(entry.name, entry.own_name, entry.student_id, entry.room?.room),
  );
  const noRoster = [
    "No one has come yet. To see who is missing, ",
    el("a", { href: "admin#tab=class" }, "import your roster"),
    ".",
  ];
  refill(
    list,
    el("div", { className: "people" }, found.slice(0, MOST_SHOWN).map(tile)),
    found.length === 0 &&
      el("p", { className: "empty" }, entries.length > 0 ? "No one matches." : noRoster),
    found.length > MOST_SHOWN &&
      el("p", { className: "empty" }, `Search to find the other ${found.length - MOST_SHOWN}.`),
  );
}

/**
 * @param {Entry} entry
 * @returns {[string, string]} A class name and the words for it.
 */
function status({ barred, room, came, matches }) {
  if (barred) return ["barred", "barred"];
  if (room)
    return ["playing", room.phase === "playing" ? room.game : `${room.game}, ${room.phase}`];
  if (came) return ["came", matches > 0 ? `${matches} played` : "signed in"];
  return ["absent", "not come"];
}

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function tile(entry) {
  const [state, words] = status(entry);
  const open = () => attempt(() => showPerson(entries.find(({ id }) => id === entry.id) ?? entry));
  return el(
    "button",
    { className: `person ${state}`, "data-key": entry.id, title: entry.name, onclick: open },
    el("b", {}, entry.name),
    el("span", {}, entry.guest ? `guest · ${words}` : words),
    entry.delay !== null &&
      el("span", { className: FILTERS.Slow(entry) ? "delay slow" : "delay" }, `${entry.delay} ms`),
  );
}

/**
 * @param {Connection[]} links
 * @param {(link: Connection) => import("../lib/dom.js").Child} [extra]
 * @returns {HTMLElement}
 */
function connectionTable(links, extra) {
  const rows = links.map((link) => [
    link.address.replace(/:\d+$/, ""),
    link.round_trip_ms === null ? "" : `${link.round_trip_ms} ms`,
    link.room,
    [link.room && ownLink("Watch", `watch/${link.room}`), extra?.(link)],
  ]);
  return table(["Machine", "Delay", "Room", ""], rows, "Not in a room now.");
}

function showOnlookers() {
  /** @param {Connection} link */
  const remove = (link) =>
    button(
      "Disconnect",
      () => change("DELETE", `connections/${link.id}`).then(() => dialog.close()),
      "small",
    );
  const dialog = showDialog("Spectators", connectionTable(onlookers.slice(0, MOST_SHOWN), remove));
}

/** @param {Entry} entry */
function showPerson(entry) {
  const { id, name } = entry;
  /** @type {(label: string, action: () => Promise<unknown>, className?: string) => HTMLElement} */
  const act = (label, action, className) =>
    button(
      label,
      () => {
        dialog.close();
        return action();
      },
      className,
    );
  const rename = async () => {
    const typed = await askText(
      `Rename ${name}`,
      `The name that everyone sees. Leave it empty for “${entry.own_name}”.`,
      name,
    );
    if (typed !== null) await change("PUT", `players/${id}/name`, { name: typed });
  };
  const erase = async () => {
    const loses =
      "Their code, results, saves and packs are deleted, with every replay that shows them. This cannot be undone.";
    if (!(await confirmed(`Erase ${name}?`, loses, "Erase"))) return;
    await change("DELETE", `players/${id}`);
    toast(`${name} is erased`);
  };
  const code = el("p");
  const showCode = async () => {
    /** @type {{id: string, code: string}[]} */
    const roster = await api("api/admin/roster");
    refill(
      code,
      "Personal code: ",
      el("code", {}, roster.find((student) => student.id === id)?.code ?? "not in this class"),
    );
  };
  refill(code, entry.enrolled && button("Show personal code", showCode, "small"));
  const facts = [
    entry.guest ? badge("guest") : entry.student_id && badge(entry.student_id),
    !entry.guest && !entry.enrolled && badge("not on the latest roster", "warn"),
    entry.barred && badge("barred", "bad"),
    badge(plural(entry.matches, "result")),
    badge(entry.seen_at ? `last seen ${when(entry.seen_at)}` : "never seen"),
  ];
  const dialog = showDialog(
    name,
    [el("p", { className: "row" }, facts), connectionTable(entry.links), code],
    [
      act("Rename", rename),
      entry.links.length > 0 && act("Remove", () => change("POST", `players/${id}/remove`)),
      act(entry.barred ? "Lift the bar" : "Bar", () =>
        change("POST", `players/${id}/${entry.barred ? "unbar" : "bar"}`),
      ),
      act("Erase…", erase, "danger"),
    ],
  );
}
