// Assignments, heats and tournaments: the list, and the chosen one's controls.

import { api, download } from "../lib/api.js";
import { clock, entryLink, progress } from "../lib/contests.js";
import { button, confirmed } from "../lib/dialogs.js";
import { copyLink, el, refill } from "../lib/dom.js";
import { askForContest, editContest } from "./contest-form.js";
import { scoresOf, tournamentOf } from "./contest-tables.js";
import { badge, change, fileName, plural, searchBox, toggle } from "./parts.js";

/** @import { Contest, Summary } from "../lib/contests.js" */
/** @import { Overview } from "./shapes.js" */

const INTRODUCTION = [
  "An assignment gives each student so many attempts at the same level, and you a sheet to grade.",
  "A heat starts everyone from one countdown, with a live leaderboard on the wall.",
  "A tournament sets people, bots and fighters against each other, two at a time.",
];

const search = searchBox("Find a name or id", () => drawDetails());
const list = el("nav", { className: "contest-list", "aria-label": "Contests" });
const heading = el("div");
const filters = el("p", { className: "row filters" }, search.input);
const tables = el("div");
/** @type {Overview} */
let latest;
let chosen = "";
/** @type {Contest | null} */
let shown = null;

const makers = /** @type {const} */ (["assignment", "heat", "tournament"]).map((kind) =>
  button(`New ${kind}`, () => askForContest(kind, latest, choose)),
);

/** @type {import("./shapes.js").Tab} */
export const contestsTab = {
  id: "contests",
  title: "Contests",
  panel: el(
    "div",
    {},
    el("p", { className: "row filters" }, makers),
    el("div", { className: "contests" }, list, el("div", {}, heading, filters, tables)),
  ),
  update(overview) {
    latest = overview;
    return refresh();
  },
};

/**
 * @param {string} id
 * @returns {Promise<void>}
 */
function choose(id) {
  chosen = id;
  return refresh();
}

async function refresh() {
  const wanted = chosen;
  /** @type {Summary[]} */
  const contests = await api("api/admin/contests");
  const id = (contests.find((contest) => contest.id === wanted) ?? contests[0])?.id;
  const contest = id ? await api(`api/admin/contests/${id}`) : null;
  if (wanted !== chosen) return;
  shown = contest;
  refill(list, contests.map(listed));
  drawDetails();
}

/**
 * @param {Summary} contest
 * @returns {HTMLElement}
 */
function listed(contest) {
  const item = button(contest.title, () => choose(contest.id), "", contest.id);
  item.setAttribute("aria-pressed", String(contest.id === shown?.id));
  item.append(el("span", { className: "muted" }, progress(contest)));
  return item;
}

function drawDetails() {
  filters.hidden = !shown || shown.kind === "tournament";
  if (!shown) {
    refill(
      heading,
      INTRODUCTION.map((line) => el("p", { className: "muted" }, line)),
    );
    return refill(tables);
  }
  const { title, state, game, pack, options, opponents, seed, time_limit, attempts } = shown;
  const terms = [
    `${game} · ${pack}`,
    ...Object.entries(options).map(([name, value]) => `${name} ${value}`),
    ...opponents.map((name) => `against ${name}`),
    `seed ${seed}`,
    time_limit && `time limit ${clock(time_limit)}`,
    attempts && plural(attempts, "attempt"),
    `id ${shown.id}`,
  ];
  refill(
    heading,
    el("h3", {}, title, " ", badge(progress(shown), state === "running" ? "good" : "")),
    el("p", { className: "muted" }, terms.filter(Boolean).join(" · ")),
    el("p", { className: "row toolbar" }, controls(shown)),
  );
  refill(tables, shown.kind === "tournament" ? tournamentOf(shown) : scoresOf(shown, search.finds));
}

/**
 * @param {Contest} contest
 * @returns {import("../lib/dom.js").Child[]}
 */
function controls(contest) {
  const { id, kind, state, title } = contest;
  const route = `contests/${id}`;
  const end = async () => {
    const consequence =
      kind === "tournament"
        ? "Matches that are not decided yet never will be."
        : "Matches that are being played end with the score that they have.";
    if (await confirmed(`End ${title}?`, consequence, "End now"))
      await change("POST", `${route}/end`);
  };
  const remove = async () => {
    const consequence = "Its standings are lost. Its matches stay among the results.";
    if (await confirmed(`Delete ${title}?`, consequence, "Delete")) await change("DELETE", route);
  };
  const copy = async () => choose((await change("POST", `${route}/copy`)).id);
  const save = () =>
    download(`api/admin/${route}/results.csv`, fileName(latest.lab.class, title, "csv"));
  const link = () =>
    copyLink(`${latest.lab.address}/${entryLink(contest)}${new URL(latest.lab.link).hash}`);
  /** @type {(label: string, name: "on_wall" | "released") => HTMLElement} */
  const flag = (label, name) =>
    toggle(label, Boolean(contest[name]), (on) => change("PUT", route, { [name]: on }), name + id);
  return [
    state === "waiting" && button("Start", () => change("POST", `${route}/start`), "primary", id),
    state === "running" && button("End now", end, "danger", id),
    button("Export", save, "", id),
    button("Copy link", link, "", id),
    button("Edit", () => editContest(id), "", id),
    button("Run again", copy, "", id),
    button("Delete", remove, "", id),
    flag("On the wall", "on_wall"),
    kind === "assignment" && flag("Released to students", "released"),
  ];
}
