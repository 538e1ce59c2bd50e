import assert from "node:assert/strict";
import { test } from "node:test";
import { playing, shows } from "./games.js";
import { ADMIN_TOKEN, openPage, screenshot, startServer, until } from "./harness.js";
import {
  answer,
  blockUpdates,
  downloaded,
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
const projector = { viewport: { width: 1280, height: 720 } };

const numbered = (count) => Array.from({ length: count }, (_, place) => `Student ${place + 1}`);

test("an assignment is made, played until its attempts run out, and exported", async () => {
  const server = await startServer({ levels });
  const [ada] = await enrol(server, ["<b>Ada</b>", "Bo"]);
  const dashboard = await openDashboard(server, "contests");
  await press(dashboard, "New assignment");
  await dashboard.getByLabel("Title").fill("Week <i>1</i>");
  await dashboard.locator("[name=pack]").selectOption("short");
  await dashboard.getByLabel("Attempts").fill("2");
  await dashboard.getByLabel("Deadline").fill("2999-05-01T17:00");
  await screenshot(dashboard, "contest-new-assignment");
  await press(dashboard, "Create");

  const student = await openPage(`${server.url}/#player=${ada.code}`);
  const listed = student.locator("[data-contest]", { hasText: "Week <i>1</i>" });
  for (const left of ["2 attempts left", "1 attempt left"]) {
    await listed.getByText(left).waitFor();
    await screenshot(student, "contest-lobby");
    await listed.getByRole("link", { name: "Play", exact: true }).click();
    await student.getByRole("button", { name: "Start" }).click();
    await playing(student);
    for (const key of ["ArrowRight", "ArrowRight"]) await student.keyboard.press(key);
    await shows(student, (now) => now.phase === "won");
    await student.goto(server.url);
  }
  await listed.getByText("No attempts are left").waitFor();
  assert.equal(await listed.getByRole("link", { name: "Play", exact: true }).count(), 0);

  await dashboard.getByText("2 used, 0 left").waitFor();
  await screenshot(dashboard, "contest-assignment");
  const { bytes } = await downloaded(dashboard, () => press(dashboard, "Export"));
  const [, played, absent] = bytes.toString().split("\r\n");
  assert.match(played, /^<b>Ada<\/b>,1,done,\d+,1,2,won,.*\/replay\/m\w+,bincode,0,/);
  assert.match(absent, /^Bo,2,absent,,,0,/);
  await press(dashboard.getByRole("row", { name: "Ada" }), "Extra attempt");
  await listed.getByText("1 attempt left").waitFor();
});

test("the wall shows a heat's leaderboard as it changes, without names if so asked", async () => {
  const server = await startServer({ levels });
  const students = await enrol(server, numbered(20));
  const heat = { kind: "heat", game: "demolition", pack: "short", time_limit: 900 };
  const { id } = await send(server, "POST", "contests", heat);
  const players = await Promise.all(
    students.map(({ code }) => play(server, { player: code, options: { contest: id } })),
  );
  // Opened from the dashboard, the wall holds the token, and must still hide names.
  const wall = await openPage(`${server.url}/wall#token=${ADMIN_TOKEN}`, projector);
  const panel = wall.locator("#contest");
  await panel.getByText("20 ready").waitFor();
  await screenshot(wall, "contest-wall-gathering");
  await send(server, "POST", `contests/${id}/start`);
  await until("the heat has begun", () => players[7].latest.scene?.phase === "playing");
  for (const place of [7, 3, 12]) await players[place].win();
  await panel.getByText("17 playing · 3 finished").waitFor();
  assert.equal(await panel.locator(".name").first().innerText(), "Student 8");
  await screenshot(wall, "contest-wall-heat");

  await send(server, "PUT", "settings", { hide_names: true });
  await send(server, "POST", `contests/${id}/end`);
  await panel.getByText("Final standings · 20 played").waitFor();
  assert.doesNotMatch(await panel.innerText(), /Student/);
  await screenshot(wall, "contest-wall-heat-over");
});

test("a tournament is made, its bracket is on the wall, and a student is called to play", async () => {
  const server = await startServer();
  const students = await enrol(server, numbered(11));
  const dashboard = await openDashboard(server, "contests");
  await press(dashboard, "New tournament");
  for (const group of ["has not come", "All bots"]) await dashboard.getByLabel(group).check();
  await dashboard.getByLabel("Seconds to wait").fill("900");
  await screenshot(dashboard, "contest-new-tournament");
  await press(dashboard, "Create");
  await press(dashboard, "Start");

  const wall = await openPage(`${server.url}/wall`, projector);
  await wall.getByText("Enter now:").waitFor();
  assert.equal(await wall.locator(".bout").count(), 15);
  await press(dashboard, "Award to Student 9");
  await press(dashboard, "Award");
  await wall.locator(".bout.walkover .won", { hasText: "Student 9" }).waitFor();
  await screenshot(wall, "contest-wall-bracket");

  const student = await openPage(`${server.url}/#player=${students[4].code}`);
  await student.getByText("Your match against hunter bot is ready").waitFor();
  await student.getByRole("link", { name: "Enter" }).click();
  await playing(student);
  await wall.locator(".bout.playing", { hasText: "Student 5" }).waitFor();
  // Beside the live matches, only two rounds leave room for names.
  assert.deepEqual(await wall.locator("h4").allInnerTexts(), ["Round 1", "Quarter-finals"]);
  await screenshot(wall, "contest-wall-bracket-live");
  await screenshot(dashboard, "contest-tournament");
});

test("an assignment's link asks before it spends an attempt, but not to return to one", async () => {
  const server = await startServer({ levels });
  const [ada] = await enrol(server, ["Ada"]);
  const assignment = { kind: "assignment", title: "Week 1", game: "demolition", pack: "short" };
  const { id } = await send(server, "POST", "contests", { ...assignment, attempts: 2 });
  const used = async () => (await server.api(`api/admin/contests/${id}`)).rows[0].attempts;
  const link = `${server.url}/play?game=demolition&option.contest=${id}`;

  const page = await openPage(link, PHONE);
  await page.getByText("Sign in with your personal code to play").waitFor();
  await press(page, "Sign in with my code");
  await page.getByRole("textbox", { name: "Personal code" }).fill(ada.code);
  await page.keyboard.press("Enter");
  await page.getByText("You have 2 attempts left").waitFor();
  await page.keyboard.press("Enter");
  await page.reload();
  await page.getByText("Assignment · no deadline").waitFor();
  await screenshot(page, "assignment-question");
  assert.equal(await used(), 0);

  await page.getByRole("button", { name: "Start an attempt" }).dblclick();
  const room = await playing(page);
  await shows(page, (now) => now.contest?.includes("Attempt 1 of 2"));
  await screenshot(page, "assignment-playing");
  for (const address of [page.url(), link]) {
    await page.goto(address);
    assert.equal(await playing(page), room);
  }
  // Without the seat's token, as on another machine, the attempt is still the same.
  await page.goto(server.url);
  await page.evaluate(() => sessionStorage.removeItem("labcade/seat"));
  await page.getByRole("link", { name: "Continue" }).click();
  assert.equal(await playing(page), room);
  for (const key of ["ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await until("it is stored", async () => (await server.api("api/admin/results")).length === 1);
  await page.reload();
  await shows(page, (now) => now.phase === "won");
  await page.goto(link);
  await page.getByRole("button", { name: "Start my last attempt" }).waitFor();
  await page.getByText("Your best:").waitFor();
  assert.equal(await used(), 1);
});

test("a heat that waits is entered at once, and one that has begun asks first", async () => {
  const server = await startServer({ levels });
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  const heat = {
    kind: "heat",
    title: "Sprint",
    game: "demolition",
    pack: "short",
    time_limit: 900,
  };
  const { id } = await send(server, "POST", "contests", heat);
  const link = `${server.url}/play?game=demolition&option.contest=${id}`;
  await shows(await openPage(`${link}#player=${ada.code}`), (now) => now.phase === "waiting");

  const dashboard = await openDashboard(server, "contests");
  await press(dashboard, "Start");
  assert.match(await answer(dashboard, "Start Sprint?", "Start now"), /1 ready, 1 absent/);
  await dashboard.getByRole("button", { name: "End now" }).waitFor();
  const late = await openPage(`${link}#player=${bo.code}`);
  await late.getByText("You get one go").waitFor();
  assert.equal((await server.api(`api/admin/contests/${id}`)).counts.absent, 1);
  await press(late, "Start");
  await playing(late);
});

test("a deadline in the past asks first, and says how many attempts it ends", async () => {
  const server = await startServer({ levels });
  const students = await enrol(server, numbered(3));
  const assignment = { kind: "assignment", title: "Week 1", game: "demolition", pack: "short" };
  const { id } = await send(server, "POST", "contests", assignment);
  for (const { code } of students.slice(1)) {
    await play(server, { player: code, options: { contest: id } });
  }
  const contest = () => server.api(`api/admin/contests/${id}`);
  const page = await openDashboard(server, "contests");
  await page.getByLabel("Released to students").click();
  await answer(page, "Release Week 1?", "Cancel");
  await press(page, "Edit");
  await page.getByLabel("Deadline").fill("2001-05-01T17:00");
  await page.getByLabel("Title").press("Enter");
  assert.match(await answer(page, "Close Week 1 now?", "Cancel"), /ends 2 running attempts/);
  const { state, released } = await contest();
  assert.deepEqual([state, released], ["running", false]);
  await press(page, "Save");
  await answer(page, "Close Week 1 now?", "Close it now");
  await until("both attempts have ended", async () => (await contest()).counts.done === 2);

  await press(page, "New assignment");
  await page.getByLabel("Deadline").fill("2001-05-01T17:00");
  await page.getByLabel("Title").press("Enter");
  await page.getByText("That deadline has passed").waitFor();
  assert.equal((await server.api("api/admin/contests")).length, 1);
});

test("fighters of one name show their authors, and a student finds each of their bouts", async () => {
  const server = await startServer();
  const [ada, bo] = await enrol(server, ["Ada Lovelace", "Bo"]);
  const source = "Player(S) {\n* (S)\n| True ? Move(N) : (S)\n}";
  const entrants = [];
  for (const [author, name] of [
    [ada, "my-fighter"],
    [bo, "my-fighter"],
    [ada, "spare"],
  ]) {
    entrants.push({ fighter: (await upload(server, author, "arena", name, source)).id });
  }
  const run = async (format) => {
    const settings = { kind: "tournament", game: "arena", time_limit: 1, title: format };
    const { id } = await send(server, "POST", "contests", { ...settings, format, entrants });
    await send(server, "POST", `contests/${id}/start`);
    const isOver = async () => (await server.api(`api/admin/contests/${id}`)).state === "ended";
    await until("it is over", isOver);
  };
  await run("round-robin");
  await run("knockout");

  const wall = await openPage(`${server.url}/wall`, projector);
  await wall.getByText(/Winner: .+ \((Ada Lovelace|Bo)\)/).waitFor();
  const names = await wall.locator("section:first-child .side .name").allTextContents();
  assert.deepEqual(names, ["my-fighterAda Lovelace", "bye", "my-fighterBo", "spareAda Lovelace"]);
  await screenshot(wall, "contest-wall-authors");

  const page = await openPage(`${server.url}/#player=${ada.code}`, PHONE);
  const listed = page.locator("[data-contest]", { hasText: "round-robin" });
  await listed.getByText(/my-fighter's place: \d of 3/).waitFor();
  await listed.getByText(/spare's place: \d of 3/).waitFor();
  await page.locator("#replays li", { hasText: "my-fighter (Bo)" }).first().waitFor();
  await screenshot(page, "contest-own-fighters");
  await press(listed, "Your matches");
  const replays = page.getByRole("dialog").getByRole("link", { name: "Replay" });
  await replays.first().waitFor();
  assert.equal(await replays.count(), 4);
  await screenshot(page, "contest-own-bouts");
  await page.getByRole("row", { name: "my-fighter (Bo)" }).last().getByRole("link").click();
  await shows(page, (now) => Number(now.tick) > 0);
});

test("an extra attempt after the deadline is one, can be taken back, and is marked late", async () => {
  const server = await startServer({ levels });
  const [ada] = await enrol(server, ["Ada", "Bo"]);
  const assignment = { kind: "assignment", title: "Week 1", game: "demolition", pack: "short" };
  const { id } = await send(server, "POST", "contests", assignment);
  await send(server, "POST", `contests/${id}/end`);
  const dashboard = await openDashboard(server, "contests");
  const row = dashboard.getByRole("row", { name: "Ada" });
  const link = `play?game=demolition&option.contest=${id}#player=${ada.code}`;
  const page = await openPage(`${server.url}/${link}`, PHONE);
  await page.getByText("This assignment has closed").waitFor();

  await row.getByRole("button", { name: "Extra attempt" }).dblclick();
  await page.getByText("You have 1 attempt left").waitFor();
  await press(row, "Take back");
  await page.getByText("This assignment has closed").waitFor();
  await press(row, "Extra attempt");
  await page.getByText("will be marked late").waitFor();
  await screenshot(page, "assignment-late");
  await press(page, "Start my last attempt");
  await playing(page);
  for (const key of ["ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await row.getByText("late", { exact: true }).waitFor();
  await press(dashboard.getByRole("row", { name: "Bo" }), "Extra attempt");
  await dashboard.getByText("has an unused extra attempt").waitFor();
  await screenshot(dashboard, "contest-late");

  await goTo(dashboard, "Results");
  const acts = dashboard.locator(".ledger li");
  await acts.first().getByText("Bo").waitFor();
  assert.equal(await acts.filter({ hasText: "Ada" }).count(), 3);
  await screenshot(dashboard, "dashboard-ledger");
});

test("an assignment is set on a game and a pack that are not on offer, and played", async () => {
  const server = await startServer({ levels });
  const [ada] = await enrol(server, ["Ada"]);
  for (const withheld of [{ pack: "short" }, {}]) {
    await send(server, "PUT", "offers", { game: "demolition", offered: false, ...withheld });
  }
  await send(server, "PUT", "offers", { game: "arena", offered: false });
  const dashboard = await openDashboard(server, "contests");
  await press(dashboard, "New assignment");
  const [game, pack] = ["game", "pack"].map((name) => dashboard.locator(`[name=${name}]`));
  await game.selectOption("arena");
  await dashboard.getByLabel("Against").selectOption("hard");
  await game.selectOption({ label: "Demolition Man (not on offer)" });
  await pack.selectOption({ label: "short (not on offer)" });
  await press(dashboard, "Create");

  const page = await openPage(`${server.url}/#player=${ada.code}`);
  await page.locator("[data-game=frogger]").waitFor();
  assert.equal(await page.locator("[data-game=demolition]").count(), 0);
  await page.getByRole("link", { name: "Play", exact: true }).click();
  await press(page, "Start an attempt");
  await playing(page);
  for (const key of ["ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await dashboard.getByRole("cell", { name: "won" }).waitFor();
});

test("a heat is made and renamed from the keyboard, and shows what the server lost", async () => {
  const server = await startServer();
  await enrol(server, ["Ada"]);
  const page = await openDashboard(server, "contests", { prepare: blockUpdates });
  await press(page, "New heat");
  await page.getByLabel("Late entry").selectOption("no");
  await page.getByLabel("Title").press("Enter");
  await press(page, "Edit");
  await page.getByLabel("Title").fill("Sprint");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Sprint" }).waitFor();
  const [{ id, late_entry }] = await server.api("api/admin/contests");
  assert.equal(late_entry, false);

  // The server's own tests lose an attempt for real. Here the answer is altered on its way.
  const json = await server.api(`api/admin/contests/${id}`);
  json.rows[0].interrupted = 1;
  await page.route(`**/api/admin/contests/${id}`, (route) => route.fulfill({ json }));
  await page.getByText("1 lost by the server, not counted").waitFor();
});
