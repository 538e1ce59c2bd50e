// The dashboard in a hurried hand, with awkward names, and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { shows } from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";
import {
  answer,
  chooseFile,
  enrol,
  goTo,
  MAP,
  openDashboard,
  PHONE,
  play,
  press,
  send,
  upload,
} from "./lab.js";

const levels = { "demolition/short/map.txt": MAP };
const ARABIC = "ليلى حسن";
const LONG = "Wolfeschlegelsteinhausenbergerdorff".repeat(2);

test("a wall opened from the dashboard follows a new lab code, and another says so", async () => {
  const server = await startServer({ args: ["--lab"] });
  const { code } = await server.api("api/lab");
  const [ada] = await enrol(server, ["Ada"]);
  const { id } = await send(server, "POST", "contests", { kind: "assignment", game: "frogger" });
  await play(server, { code, player: ada.code, options: { contest: id } });
  const page = await openDashboard(server);
  const opening = page.context().waitForEvent("page");
  await page.getByRole("link", { name: "Open the wall" }).click();
  const wall = await opening;
  const distant = await openPage(`${server.url}/wall#code=${code}`);
  distant.expectedFaults = /401/;
  for (const shown of [wall, distant]) await shown.getByText(code).waitFor();

  await press(page, "Change code");
  await page.getByRole("dialog").getByRole("textbox").fill("HERON");
  await page.keyboard.press("Enter");
  await wall.locator("#join").getByText("HERON").waitFor();
  assert.equal(await wall.locator("#code-request, dialog").count(), 0);
  await play(server, { code: "HERON", name: "Bo" });
  // The assignment's room, which only the token would show, is not among the tiles.
  await shows(wall, (now) => now.tiles === "1");
  assert.equal(await wall.evaluate(() => sessionStorage.length), 0);
  await wall.close();

  await distant.getByText("The lab code has changed").waitFor();
  assert.equal(await distant.getByText(code).count(), 0);
  await screenshot(distant, "wall-locked");
  await distant.getByLabel("Lab code").fill("heron");
  await distant.keyboard.press("Enter");
  await distant.locator("#join").getByText("HERON").waitFor();
  await shows(distant, (now) => now.tiles === "1");
});

test("a double click acts once, and Resume all is offered while any room is paused", async () => {
  const server = await startServer();
  const ada = await play(server, { name: "Ada" });
  await send(server, "POST", "contests", { kind: "heat", game: "frogger" });
  const page = await openDashboard(server, "rooms");
  const posts = [];
  page.on("request", (request) => {
    if (request.method() !== "GET") posts.push(request.url().split("/").at(-1));
  });
  /** The second click comes after the page has shown the first one's effect. */
  const slowDoubleClick = async (control, effect) => {
    await control.click();
    await effect.waitFor();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
  const button = (name) => page.getByRole("button", { name, exact: true });

  await slowDoubleClick(button("Pause all"), page.getByText("Every room is paused"));
  await slowDoubleClick(button("Resume all"), page.getByRole("cell", { name: "playing" }));
  await slowDoubleClick(button("Pause"), page.getByText("1 room is paused"));
  await press(page, "Resume all");
  await until("play goes on", () => ada.latest.scene.phase === "playing");
  await page.getByLabel("Allow guests").dblclick();
  await goTo(page, "Contests");
  await slowDoubleClick(button("Run again"), page.locator(".contest-list button").nth(1));
  await press(page, "Pause all");
  await page.getByText("Every room is paused").waitFor();
  assert.deepEqual(posts, ["pause", "resume", "pause", "resume", "settings", "copy", "pause"]);
});

test("nothing that cannot be undone happens before a question is answered", async () => {
  const server = await startServer({ levels });
  const [ada, bo, cy] = await enrol(server, ["Ada", "Bo", "Cy"]);
  await upload(server, ada, "demolition", "maze", MAP);
  const [pack] = await server.api("api/admin/packs");
  await send(server, "PUT", `uploads/${pack.id}/approval`, {});
  const entrants = [{ player: bo.id }, { player: cy.id }];
  for (const contest of [
    { kind: "heat", title: "Sprint", time_limit: 900 },
    { kind: "tournament", title: "Cup", entrants, wait: 900 },
  ]) {
    const { id } = await send(server, "POST", "contests", { game: "demolition", ...contest });
    await send(server, "POST", `contests/${id}/start`);
  }
  await play(server, { player: ada.code });
  const page = await openDashboard(server);
  const changes = [];
  // A roster's preview sends the file, and changes nothing.
  const isChange = (request) =>
    request.method() !== "GET" && !request.url().includes("/roster/preview?");
  page.on("request", (request) => isChange(request) && changes.push(request.url()));
  const button = (name) => page.getByRole("button", { name }).first();
  const asks = async (name, question) => {
    await button(name).click();
    await answer(page, question, "Cancel");
  };

  for (const verb of ["Remove", "Bar", "Erase"]) {
    await page.locator(".person.playing", { hasText: "Ada" }).click();
    await page.getByRole("dialog").getByRole("button", { name: verb }).click();
    await answer(page, `${verb} Ada?`, "Cancel");
  }
  await goTo(page, "Rooms");
  await asks("Close", "Close room");
  await goTo(page, "Contests");
  await button("Cup").click();
  await asks("Award to Bo", "Award the match to Bo?");
  await asks("Withdraw", "Withdraw Bo?");
  await asks("End now", "End Cup?");
  await asks("Delete", "Delete Cup?");
  await button("Sprint").click();
  await asks("Rerun", "A rerun for Ada?");
  await goTo(page, "Packs");
  await asks("Withdraw", "Withdraw maze (Ada)?");
  await press(page, "Files");
  await asks("Delete", "Delete maze?");
  await press(page, "Close");
  await goTo(page, "Games on offer");
  await chooseFile(page, button("Add a pack"), "short.txt", MAP);
  await answer(page, "Replace short?", "Cancel");
  await goTo(page, "Roster");
  await asks("Archive", "Archive My class?");
  await chooseFile(page, button("Import a roster"), "other.csv", "Name\nDee");
  await answer(page, "Replace the roster of My class?", "Cancel");
  assert.deepEqual(changes, []);
});

test("two people of one name can be told apart, and two classes cannot share one", async () => {
  const server = await startServer();
  await enrol(server, ["Alex Kim", "Alex Kim", "Bo"]);
  for (const name of ["Sam", "Sam"]) await play(server, { name });
  const page = await openDashboard(server);
  await page.locator(".person.playing").nth(1).waitFor();
  const tiles = await page.locator(".person .who").allTextContents();
  assert.deepEqual(tiles.slice(0, 3).sort(), ["Alex Kim1", "Alex Kim2", "Bo"]);
  assert.equal(new Set(tiles).size, 5);
  await screenshot(page, "dashboard-namesakes");

  await goTo(page, "Contests");
  await press(page, "New tournament");
  for (const id of [1, 2]) await page.getByLabel(`Alex Kim (${id})`).check();
  await page.getByLabel("Title").press("Enter");
  await press(page, "Start");
  const awards = page.getByRole("button", { name: "Award to Alex Kim" });
  await awards.first().waitFor();
  const labels = (await awards.allInnerTexts()).sort();
  assert.deepEqual(labels, ["Award to Alex Kim (1)", "Award to Alex Kim (2)"]);

  await goTo(page, "Roster");
  const name = async (text) => {
    await page.getByRole("dialog").getByRole("textbox").fill(text);
    await page.keyboard.press("Enter");
  };
  await press(page, "New class…");
  await name("my  CLASS");
  await page.getByText("There is already a class named My class").waitFor();
  await name("Tuesday");
  await press(page.getByRole("row", { name: "Tuesday" }), "Rename");
  await name("My class");
  await page.getByText("There is already a class named My class").waitFor();
  const classes = await server.api("api/admin/classes");
  assert.deepEqual(classes.map((it) => it.name).sort(), ["My class", "Tuesday"]);
});

test("an Arabic name stays before its score, and an empty seat has no score", async () => {
  const server = await startServer();
  const join = { seats: 3, options: { mode: "coop" } };
  const { latest } = await play(server, { name: ARABIC, ...join });
  await play(server, { name: "עדי", room: latest.welcome.room, game: undefined });
  const leftOf = async (locator, text) =>
    locator.evaluate((element, text) => {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (texts.nextNode() && !texts.currentNode.data.includes(text));
      const range = new Range();
      const start = texts.currentNode.data.indexOf(text);
      range.setStart(texts.currentNode, start);
      range.setEnd(texts.currentNode, start + text.length);
      return range.getBoundingClientRect().left;
    }, text);

  const page = await openDashboard(server, "rooms");
  const seats = page.locator(".standing");
  assert.ok((await leftOf(seats.first(), ARABIC)) < (await leftOf(seats.first(), "0")));
  assert.equal(await seats.last().innerText(), "empty seat");
  await screenshot(page, "dashboard-arabic");
  const players = (await openPage(server.url)).locator("#live strong");
  assert.ok((await leftOf(players, ARABIC)) < (await leftOf(players, "עדי")));
});

test("the browser's Back button leaves the slips", async () => {
  const server = await startServer();
  await enrol(server, ["Ada"]);
  const prepare = (page) => page.addInitScript("print = () => {}");
  const page = await openDashboard(server, "class", { prepare });
  for (const leave of [() => page.goBack(), () => press(page, "Back to the dashboard")]) {
    await press(page, "Print slips");
    await page.locator(".slip").waitFor();
    await leave();
    await page.getByRole("cell", { name: "teaching now" }).waitFor();
    assert.equal(await page.locator(".slip").count(), 0);
  }
});

test("long names leave every button in view and every heading whole, on a phone too", async () => {
  const server = await startServer({ levels });
  const [long, other] = await enrol(server, [LONG, `${LONG}son`, ARABIC]);
  const [{ id: classId }] = await server.api("api/admin/classes");
  await send(server, "PUT", `classes/${classId}`, { name: LONG.slice(0, 60) });
  await upload(server, long, "demolition", LONG.slice(0, 60), MAP);
  await (await play(server, { player: long.code, pack: "short" })).win();
  const entrants = [{ player: long.id }, { player: other.id }];
  const contest = { game: "demolition", title: LONG };
  await send(server, "POST", "contests", { ...contest, kind: "assignment" });
  const cup = await send(server, "POST", "contests", { ...contest, kind: "tournament", entrants });
  await send(server, "POST", `contests/${cup.id}/start`);

  const tablet = { viewport: { width: 800, height: 1000 } };
  for (const [size, options] of Object.entries({ phone: PHONE, tablet, laptop: {} })) {
    const page = await openDashboard(server, "people", options);
    const { width } = page.viewportSize();
    const check = async (name, shown) => {
      await page.getByText(shown).first().waitFor();
      await screenshot(page, `long-${size}-${name}`, { fullPage: true });
      const faults = await page.evaluate((width) => {
        const all = (selector) => [...document.querySelectorAll(selector)];
        const hidden = all("button, .button").filter(
          (it) => it.getBoundingClientRect().right > width,
        );
        const broken = all("th").filter((heading) => {
          const range = new Range();
          range.selectNodeContents(heading);
          return range.getClientRects().length > heading.textContent.split(" ").length;
        });
        return [...hidden, ...broken].map((element) => element.textContent);
      }, width);
      assert.deepEqual(faults, [], `${name} on a ${size}`);
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, name);
    };
    for (const [tab, shown] of Object.entries({
      People: "not come",
      Rooms: "waiting for",
      Results: "won",
      Packs: "author and you",
      Games: "Only this game",
      Roster: "teaching now",
      Contests: "Award to",
    })) {
      await goTo(page, tab);
      await check(tab, shown);
    }
    await page.locator(".contest-list button", { hasText: "Assignment" }).click();
    await check("assignment", "Extra attempt");
  }
});

test("a student of an archived class is found and erased without restoring it", async () => {
  const server = await startServer({ levels });
  const [ada] = await enrol(server, ["Ada", "Bo"]);
  await (await play(server, { player: ada.code, pack: "short" })).win();
  const [first] = await server.api("api/admin/classes");
  const next = await send(server, "POST", "classes", { name: "Next term" });
  await send(server, "POST", `classes/${next.id}/teach`);
  await send(server, "POST", `classes/${first.id}/archive`);
  await enrol(server, ["Cy"]);

  const page = await openDashboard(server, "class");
  await press(page.getByRole("row", { name: "archived" }), "People");
  const tile = page.locator(".person", { hasText: "Ada" });
  await tile.getByText("1 result").waitFor();
  await screenshot(page, "dashboard-archived");
  await tile.click();
  await press(page, "Erase…");
  await answer(page, "Erase Ada?", "Erase");
  await tile.waitFor({ state: "detached" });
  assert.deepEqual(await page.locator(".person b").allInnerTexts(), ["Bo"]);
  assert.doesNotMatch(await server.api("api/admin/results.csv?class=all"), /Ada/);
  await press(page, "Back to the class being taught");
  await page.locator(".person", { hasText: "Cy" }).waitFor();
});

test("any name on a leaderboard leads to its person", async () => {
  const server = await startServer({ levels });
  const first = await play(server, { name: "Rude", pack: "short" });
  await first.win();
  await play(server, { name: "Meek", player: first.latest.welcome.player });
  const [{ rows }] = await server.api("api/leaderboard");
  const page = await openDashboard(server);
  await page.getByRole("searchbox").fill(rows[0].name);
  await page.locator(".person.playing", { hasText: "Meek" }).waitFor();
});

test("an instructor who is teaching the wrong class is told so, and changes it", async () => {
  const server = await startServer();
  const [ada] = await enrol(server, ["Ada", "Bo", "Cy"]);
  const next = await send(server, "POST", "classes", { name: "Thursday" });
  await send(server, "POST", `classes/${next.id}/teach`);
  await enrol(server, ["Dee", "Eve"]);
  await (await openPage(server.url)).getByText("Have a slip?").waitFor();
  await play(server, { player: ada.code });

  const page = await openDashboard(server);
  const warning = page.getByText("1 student of another class is here");
  await warning.waitFor();
  await page.getByText("0/2").waitFor();
  await screenshot(page, "dashboard-wrong-class");
  await page.getByLabel("Teaching").selectOption({ label: "My class" });
  await page.getByText("1/3").waitFor();
  assert.equal(await warning.count(), 0);
});
