// Coursework from setting a hand-in to the gradebook, as its instructor, students and assistant see it.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { handIn, marking, marksOf, openWork, SNAKE, setHandIn } from "./coursework.js";
import {
  launch,
  openPage,
  SERVER,
  scratchFolder,
  screenshot,
  startServer,
  until,
} from "./harness.js";
import {
  answer,
  chooseFile,
  downloaded,
  enrol,
  findings,
  goTo,
  LAPTOP,
  MAP,
  openDashboard,
  PHONE,
  play,
  press,
  send,
  upload,
} from "./lab.js";

const CHECKLIST = `version = 1
title = "Food"
kinds = ["head", "food"]

[[check]]
id = "food"
name = "There is one food"
steps = 'expect food.count == 1 else "there are {food.count}"'
`;
const STATUE = "Player(Secret){*(Secret) True ? Wait :(Secret)}";
const WHOLE = { fullPage: true };

const chooseWork = (page, name, content) =>
  chooseFile(
    page,
    page.getByRole("button", { name: /^Hand in a (file|new version)/ }),
    name,
    content,
  );

test("three students hand in and see feedback, an assistant marks, and the marks are exported", async () => {
  const server = await startServer({ args: ["--workers", "1"] });
  const [ada, bo, cy] = await enrol(server, ["Ada", "Bo", "Cy", "Di"]);
  const dashboard = await openDashboard(server, "coursework");
  await press(dashboard, "New hand-in");
  await dashboard.getByLabel("Title").fill("Snake");
  await dashboard
    .getByLabel("Instructions")
    .fill("Write <b>Snake</b>.\nSee https://example.edu/snake.");
  await dashboard.getByLabel("Deadline").fill("2099-05-01T17:00");
  await dashboard.getByLabel("Late work").selectOption("penalty");
  await dashboard.getByLabel("Per cent lost each day").fill("20");
  await dashboard.getByLabel("Checklist").selectOption("snake");
  await screenshot(dashboard, "coursework-form");
  await press(dashboard, "Set");
  await dashboard.getByText("10 points · late work loses 20% a day · checklist snake").waitFor();
  const [{ id }] = await server.api("api/admin/contests");

  const adas = await openWork(server, ada);
  await adas.getByText("Write <b>Snake</b>.").waitFor();
  await chooseWork(adas, "snake.py", SNAKE);
  await adas.getByText("The server has kept snake.py").waitFor();
  const cys = await openWork(server, cy, PHONE);
  await chooseWork(cys, "snake.py", "print(");
  await cys.getByText("SyntaxError").waitFor();
  await screenshot(cys, "work-broken-phone", WHOLE);

  const deadline = (await server.api("api/admin/overview")).now;
  await send(server, "PUT", `contests/${id}`, { deadline });
  await until("the deadline has passed", () => Date.now() / 1000 > deadline + 1);
  const bos = await openWork(server, bo);
  await chooseWork(bos, "snake.py", SNAKE.replace("8 * CELL, 3 * CELL", "9 * CELL, 3 * CELL"));
  assert.match(await answer(bos, "Hand in late?", "Hand in late"), /loses 20% of the 10 points/);
  await bos.locator("[data-check=start]").getByText("the food starts at").waitFor();
  await bos.getByText("the first difference").waitFor();
  await bos.getByText("Loading…").waitFor({ state: "detached" });
  await screenshot(bos, "work-feedback", WHOLE);
  await adas.locator(".versions .badge.good", { hasText: "checks" }).waitFor();
  await screenshot(dashboard, "coursework-table", WHOLE);
  await adas.close();

  await dashboard.getByRole("link", { name: "Staff" }).first().click();
  await press(dashboard, "Add an assistant…");
  await dashboard.getByLabel("Their name").fill("Tam");
  await press(dashboard, "OK");
  const link = await dashboard.locator("#assistants code").innerText();
  await screenshot(dashboard, "staff", WHOLE);
  const tam = await openPage(link, LAPTOP);
  await tam.getByRole("link", { name: "Mark", exact: true }).click();
  await marking(tam, "Ada");
  await tam.locator(".source").getByText("8 * CELL, 3 * CELL").waitFor();
  await tam.keyboard.press("a");
  await marking(tam, "Bo");
  await tam.getByText("the first difference").waitFor();
  await tam.locator("[data-check=start]").getByRole("button", { name: /^Pass/ }).click();
  await tam.getByText("passed by staff").waitFor();
  assert.deepEqual(await findings(tam, "marking"), []);
  await tam.keyboard.press("m");
  await tam.keyboard.type("8,5");
  await tam.keyboard.press("Escape");
  await tam.keyboard.press("c");
  await tam.keyboard.type("Just the food's place.");
  await screenshot(tam, "marking");
  await tam.keyboard.press("Control+Enter");
  await marking(tam, "Cy");
  await tam.getByText("SyntaxError").waitFor();
  await tam.keyboard.type("1\n");
  await tam.getByText("all marked").waitFor();
  assert.equal(await bos.getByText("Just the food's place.").count(), 0);

  await goTo(dashboard, "Coursework");
  await press(dashboard, "Release");
  await answer(dashboard, "Release Snake?", "Release");
  await bos.getByText("Just the food's place.").waitFor();
  assert.match(
    await bos.locator(".mark").innerText(),
    /6\.5 \/ 10\s+8\.5, less 2 for lateness.*Marked by Tam/s,
  );
  await cys.getByText("mark 1 / 10").waitFor();
  await screenshot(cys, "work-released-phone", WHOLE);
  await bos.close();
  const zip = await downloaded(dashboard, () => press(dashboard, "Download all"));
  assert.ok(zip.bytes.includes("manifest.csv"));
  await press(dashboard, "Gradebook");
  const { bytes } = await downloaded(dashboard, () => press(dashboard, "Export the gradebook"));
  assert.match(String(bytes), /Snake.*\s+Ada,.*,10\s+Bo,.*,6\.5\s+Cy,.*,1\s+Di,.*,\s*$/);
  await screenshot(dashboard, "coursework-gradebook", WHOLE);
  await goTo(dashboard, "Results");
  assert.match(
    await dashboard.locator(".ledger li", { hasText: "Gave Bo the mark 8.5" }).innerText(),
    /Tam/,
  );

  await tam.getByLabel("Student", { exact: true }).selectOption({ label: "Ada" });
  await marking(tam, "Ada");
  const [game] = await Promise.all([
    tam.waitForEvent("popup"),
    press(tam.locator(".version"), "Play"),
  ]);
  await game.waitForURL(/room=/);
  await until("Tam is seated", async () => (await server.api("api/admin/overview")).load.players);
  await game.close();
  const asCy = { headers: { "X-Player": cy.code } };
  assert.deepEqual(await (await fetch(`${server.url}/api/rooms`, asCy)).json(), []);
  await dashboard.goto(tam.url());
  await press(dashboard, "Put in the lobby…");
  await dashboard.getByLabel("Its title").fill("Slither");
  await press(dashboard, "OK");
  await cys.getByRole("link", { name: "Lobby" }).click();
  await cys.locator("#student-games").getByText("by Ada").waitFor();
  await screenshot(cys, "lobby-student-games", WHOLE);
  await press(cys, "Play Slither");
  await cys.waitForURL(/room=/);
  const { rooms } = await server.api("api/admin/overview");
  assert.equal(rooms.find(({ room }) => cys.url().includes(room))?.hosted.host, "Ada");
  await cys.close();

  tam.expectedFaults = /401/;
  await dashboard.goto(`${server.url}/admin#tab=staff`);
  await press(dashboard.locator("#assistants"), "Revoke");
  await answer(dashboard, "Revoke Tam?", "Revoke");
  await tam.getByText("it has been revoked").waitFor();
});

test("marks survive a slip, a second marker and the Back button", async () => {
  const server = await startServer();
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  const id = await setHandIn(server, { points: 10 });
  for (const text of ["first try", "second try"]) await handIn(server, id, ada, "a.py", text);
  await handIn(server, id, bo, "b.py", "only try");
  const page = await openDashboard(server, "coursework");
  page.expectedFaults = /409/;
  await page.getByRole("link", { name: "Ada" }).click();
  const field = page.getByLabel("Mark out of 10");
  await field.fill("7/10");
  await field.press("Enter");
  await page.getByText("“7/10” is not a mark").waitFor();
  await field.fill("75");
  await field.press("Enter");
  await answer(page, "Give 75 out of 10?", "Cancel");
  await field.fill("7.5");
  await send(server, "PUT", `contests/${id}/players/Ada/mark`, { mark: 4, comment: "Theirs" });
  await page.getByText("changed this while you typed").waitFor();
  await screenshot(page, "marking-conflict");
  await Promise.all([page.waitForResponse(/\/mark$/), press(page, "Next student")]);
  assert.deepEqual((await marksOf(server, id))[0], [4, "Theirs"]);
  await press(page, "Keep mine");
  await press(page, "Save");
  await page.getByText("The student gets 7.5 / 10").waitFor();

  await page.getByRole("combobox", { name: "Version" }).selectOption({ index: 1 });
  await page.getByText("first try").waitFor();
  await press(page, "Make it count");
  await page.getByText("chosen by staff").waitFor();
  await press(page, "Extend…");
  await page.getByLabel("Their own deadline").fill("2099-05-01T17:00");
  await press(page.getByRole("dialog"), "Save");
  await page.getByText(/Own deadline: .*2099/).waitFor();
  await page.keyboard.press("j");
  await marking(page, "Bo");
  await field.fill("3");
  await page.goBack();
  await page.getByRole("row", { name: "Bo" }).getByText("3 / 10").waitFor();
  assert.deepEqual(await marksOf(server, id), [
    [7.5, "Theirs"],
    [3, ""],
  ]);
});

test("a member who is marked apart stays so, until staff give the team one mark", async () => {
  const server = await startServer();
  const [ada] = await enrol(server, ["Ada", "Bo"]);
  const id = await setHandIn(server, { points: 10, team_size: 2 });
  await send(server, "PUT", `contests/${id}/players/Bo/team`, { with: "Ada" });
  await handIn(server, id, ada, "a.py", "together");
  const page = await openDashboard(server, "coursework");
  await page.getByRole("link", { name: "Ada" }).click();
  await page.getByLabel("Mark out of 10").fill("8");
  await send(server, "PUT", `contests/${id}/players/Bo/mark`, { mark: 3, alone: true });
  await page.getByText(/Bo.* has the mark 3/).waitFor();
  await press(page, "Save");
  await page.getByText("The student gets 8 / 10").waitFor();
  const marks = async () => (await marksOf(server, id)).map(([mark]) => mark);
  assert.deepEqual(await marks(), [8, 3]);
  await screenshot(page, "marking-apart");
  await press(page, "Give the team the same");
  await page.getByText("has the mark 3").waitFor({ state: "detached" });
  assert.deepEqual(await marks(), [8, 8]);
});

test("a team hands in a pack, and its hand-in is changed, closed, copied and deleted", async () => {
  const server = await startServer();
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  await upload(server, bo, "demolition", "maze", MAP);
  let loaded;
  const prepare = (page) => {
    loaded = page.waitForResponse(/student-games/);
  };
  const lobby = await openPage(`${server.url}/#player=${ada.code}`, { ...PHONE, prepare });
  await (await loaded).finished();
  await lobby.evaluate(() => new Promise(requestAnimationFrame));
  assert.equal(await lobby.getByRole("link", { name: "Coursework" }).count(), 0);
  const page = await openDashboard(server, "coursework");
  page.expectedFaults = /422/;
  await page.getByText("There is no worker, so you mark by hand").waitFor();
  await screenshot(page, "coursework-empty");
  await press(page, "New hand-in");
  await page.getByLabel("Title").fill("Maze");
  await page.getByLabel("Instructions").fill("Make it hard.");
  await page.getByLabel("Students in a team").fill("2");
  await page.getByLabel("Checklist").selectOption("upload your own…");
  for (const text of [CHECKLIST.replace("expect", "expct"), CHECKLIST]) {
    const file = { name: "mine.toml", mimeType: "text/plain", buffer: Buffer.from(text) };
    await page.getByLabel("The checklist's file").setInputFiles(file);
    await press(page, "Set");
    await page
      .getByText(text === CHECKLIST ? "checklist mine.toml" : /not the checklist: .*mine.toml:8/)
      .waitFor();
  }
  assert.equal((await server.api("api/admin/contests")).length, 1);

  await lobby.getByRole("link", { name: "Coursework" }).click();
  await press(lobby, "Make a team");
  const code = await lobby.locator(".team code").innerText();
  const bos = await openWork(server, bo);
  await press(bos, "Join a team…");
  await bos.getByLabel("The team's code").fill(code.toLowerCase());
  await press(bos, "OK");
  await press(bos, "Hand in a pack…");
  await press(bos, "Hand in maze");
  await lobby.getByText(/maze.* by Bo/).waitFor();
  await screenshot(lobby, "work-team-phone", WHOLE);
  await page.getByText("There is no worker for 1 waiting job").waitFor();
  await screenshot(page, "coursework-no-worker", WHOLE);

  await press(page, "Close");
  await answer(page, "Close Maze?", "Close it");
  await lobby.getByText("This hand-in has closed").waitFor();
  await press(page, "Edit");
  await page.getByLabel("Points in the gradebook").fill("5");
  await press(page, "Save");
  await page.getByText(/^5 points.*checklist mine.toml/).waitFor();
  await press(page, "Reopen");
  await lobby.getByRole("button", { name: "Hand in a new version…" }).waitFor();
  await lobby.getByText("Make it hard.").waitFor();
  await chooseWork(lobby, "maze.txt", "");
  await lobby.getByText("maze.txt is empty, so nothing was handed in").waitFor();
  lobby.expectedFaults = /ERR_FAILED/;
  await lobby.route(/submissions\?/, (route) => route.abort());
  await chooseWork(lobby, "maze.txt", MAP);
  await lobby.getByText("No receipt came").waitFor();
  await press(page, "Copy");
  await page.getByLabel("Title").fill("Maze 2");
  await press(page, "Save");
  await page.getByRole("heading", { name: "Maze 2" }).waitFor();
  await page.getByText("with Bo").waitFor();
  await press(page, "Delete");
  await answer(page, "Delete Maze 2?", "Delete");
  await page.getByText("Handed in 2").waitFor();
  await goTo(page, "Contests");
  await page.getByText("A heat starts everyone").waitFor();
});

test("handed-in fighters meet the staff's in one click, and the tournament gives marks", async () => {
  const server = await startServer();
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  const id = await setHandIn(server, { title: "Fighters" });
  await handIn(server, id, ada, "statue.gal", STATUE);
  await handIn(server, id, bo, "broken.gal", "Player(");
  const page = await openDashboard(server, "coursework");
  await page.getByText("The staff's files").click();
  await chooseFile(page, page.getByRole("button", { name: "Add a file…" }), "weak.gal", "Player(");
  await page.getByText("If these are 3 bots").waitFor();
  await screenshot(page, "coursework-bots", WHOLE);
  await press(page, "Round robin");
  await page.getByRole("heading", { name: /Round robin: Fighters.*over/ }).waitFor();
  await page.getByRole("row", { name: /weak.*mark to beat/ }).waitFor();
  await press(page, "Edit");
  await page.getByLabel("Points in the gradebook").fill("4");
  await press(page, "Save");
  await page.getByRole("row", { name: "Ada 4 / 4 computed" }).waitFor();
  await screenshot(page, "tournament-marks", WHOLE);
  await page.goto(`${server.url}/work#player=${ada.code}`);
  await page.locator(".mark").getByText("4 / 4").waitFor();
});

test("an assistant marks and extends a played contest, and is offered no more", async () => {
  const server = await startServer({ levels: { "demolition/short/map.txt": MAP } });
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  const terms = { kind: "assignment", game: "demolition", pack: "short", points: 5 };
  const { id } = await send(server, "POST", "contests", terms);
  await setHandIn(server, {});
  await upload(server, bo, "demolition", "mine", MAP);
  await (await play(server, { player: ada.code, options: { contest: id } })).win();
  await play(server, { game: "adventure", player: bo.code });
  const { token } = await send(server, "POST", "staff", { name: "Tam", role: "assistant" });
  const page = await openPage(`${server.url}/admin#token=${token}&tab=contests`, LAPTOP);
  await page.getByRole("row", { name: /Ada.*5 \/ 5 computed/ }).waitFor();
  await press(page.getByRole("row", { name: "Bo" }), "Mark…");
  await page.getByLabel("Mark out of 5").fill("2");
  await page.getByLabel("Their own deadline").fill("2099-05-01T17:00");
  await page.getByLabel("Their own speed").selectOption("50");
  await screenshot(page, "contest-mark-dialog");
  await press(page, "Save");
  await page.getByRole("row", { name: /Bo.*2099.*50% speed.* 2 \/ 5 Tam/ }).waitFor();
  await screenshot(page, "assistant-contest");

  const offered = new Set();
  const collect = async (scope) => {
    for (const text of await scope
      .locator("button:not(.person, [aria-pressed]), .toggle")
      .allInnerTexts())
      offered.add(text.trim());
  };
  const tabs = {
    Rooms: "adventure",
    Contests: "5 points",
    Coursework: "no checklist",
    Results: "Gave Bo the mark",
    Packs: "mine",
    People: "Ada",
  };
  assert.equal(await page.locator(".tabs a").count(), Object.keys(tabs).length);
  for (const [tab, text] of Object.entries(tabs)) {
    await goTo(page, tab);
    await page.locator("main > section").getByText(text).first().waitFor();
    await collect(page.locator("main"));
  }
  await page.getByRole("button", { name: "Bo" }).click();
  await page.getByRole("dialog").waitFor();
  await collect(page.getByRole("dialog"));
  assert.deepEqual([...offered].sort(), [
    "Close",
    "Copy link",
    "Download all",
    "Download everyone's",
    "Export",
    "Export results",
    "Extra attempt",
    "Files",
    "Gradebook",
    "Mark…",
    "…with every version",
  ]);
});

test("a worker that is started as the dashboard says plays bots, and a forfeit is explained", async () => {
  const server = await startServer();
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  const id = await setHandIn(server, { title: "Bots" });
  await handIn(server, id, ada, "bot.py", "raise ValueError('words of Ada')");
  await handIn(server, id, bo, "bot.py", "raise ValueError('words of Bo')");
  const page = await openDashboard(server, "coursework");
  await press(page, "Round robin");
  await page.getByText("There is no worker for 1 waiting job").waitFor();
  await page.getByRole("link", { name: "add one on another machine" }).click();
  await press(page, "Add a worker…");
  await page.getByLabel("A name for its machine").fill("Lab 3");
  await press(page, "OK");
  const { name, bytes } = await downloaded(page, () => press(page, "Save the file"));
  const cwd = scratchFolder();
  fs.writeFileSync(path.join(cwd, name), bytes);
  const [, ...args] = (await page.locator("#workers code").last().innerText()).split(" ");
  await screenshot(page, "staff-worker", WHOLE);
  launch(SERVER, args, { cwd, stdio: "ignore" });
  await page.getByText("1 worker online").waitFor();

  await goTo(page, "Contests");
  await page.locator(".forfeits li").nth(1).waitFor();
  await screenshot(page, "tournament-forfeits", WHOLE);
  await page.goto(`${server.url}/work#player=${ada.code}`);
  const told = await page.locator(".forfeits").textContent();
  assert.deepEqual([told.includes("words of Ada"), told.includes("words of Bo")], [true, false]);
  await screenshot(page, "work-forfeit", WHOLE);
});
