import assert from "node:assert/strict";
import { test } from "node:test";
import { ADMIN_TOKEN, openPage, screenshot, startServer, until } from "./harness.js";
import {
  answer,
  blockUpdates,
  chooseFile,
  downloaded,
  goTo,
  MAP,
  openDashboard,
  play,
  press,
} from "./lab.js";

const levels = { "demolition/short/map.txt": MAP };

test("the dashboard asks for its token, keeps it out of the address, and forgets it", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/admin#token=wrong`);
  page.expectedFaults = /401|ERR_CONNECTION/;
  await page.getByText("That is not this server's token").waitFor();
  await page.getByLabel("Admin token").fill(ADMIN_TOKEN);
  await press(page, "Open");
  await page.getByText("Only this machine can connect").waitFor();
  assert.equal(page.url(), `${server.url}/admin`);
  await screenshot(page, "dashboard-narrow");

  await server.kill();
  await page.getByText("may be out of date").waitFor();
  await server.start();
  await page.getByText("may be out of date").waitFor({ state: "hidden" });
  await press(page, "Sign out");
  await page.getByLabel("Admin token").waitFor();
});

test("the dashboard says why no one may be coming, and what is not being saved", async () => {
  const server = await startServer({ args: ["--lab"] });
  // These tests keep to loopback and to a sound disk, so the overview is altered on its way.
  const prepare = async (page) => {
    await blockUpdates(page);
    await page.route("**/api/admin/overview", async (route) => {
      const json = { ...(await server.api("api/admin/overview")), loopback_only: false };
      json.load.faults = [
        "results are not being saved: the server's disk is full",
        "the database data/lab.db is damaged: page 7 is unused. Go on from a backup",
      ];
      await route.fulfill({ json });
    });
  };
  const page = await openDashboard(server, "people", { prepare });
  await page.getByText("Results are not being saved").waitFor();
  const [full, damaged] = await page.locator(".faults .alert").allInnerTexts();
  assert.match(full, /Free some disk space/);
  assert.match(damaged, /^The database data\/lab.db is damaged.\s+Page 7.*from a backup.$/);
  assert.match(await page.locator(".alert.warn").innerText(), /Firewall.*isolation.*VPN/s);
  await screenshot(page, "dashboard-trouble");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a roster is imported, and its slips carry codes that work", async () => {
  const args = ["--lab-code", "OWL"];
  const server = await startServer({ args });
  const prepare = (page) => page.addInitScript("print = () => { document.title = 'printed' }");
  const page = await openDashboard(server, "class", { prepare });
  const importer = page.getByRole("button", { name: "Import a roster" });
  await chooseFile(page, importer, "class.csv", "Name,ID\nAda,1\nBo,1\n");
  await page.getByText("line 3 of the roster").waitFor();
  await press(page, "Cancel");
  await chooseFile(page, importer, "class.csv", "Name;ID\nZoé;007\n<b>Bo</b>;008\n");
  await press(page, "Import 2 students");
  await page.getByText("Imported 2 students").waitFor();

  await press(page, "Print slips");
  await until("the slips are printed", async () => (await page.title()) === "printed");
  const slip = page.locator(".slip", { hasText: "<b>Bo</b>" });
  assert.match(await slip.innerText(), /008.*Lab code OWL/s);
  const player = await slip.locator("code").innerText();
  await play(server, { code: "OWL", player });
  await press(page, "Back to the dashboard");
  await goTo(page, "People");
  await page.locator(".person.playing", { hasText: "<b>Bo</b>" }).waitFor();
  await press(page, "Not come 1");
  assert.deepEqual(await page.locator(".person b").allInnerTexts(), ["Zoé"]);
});

test("the instructor pauses, announces, renames, bars and closes", async () => {
  const server = await startServer();
  const [rude, ada] = [await play(server, { name: "Rude" }), await play(server, { name: "Ada" })];
  const page = await openDashboard(server);
  await press(page, "Pause all");
  await until("both are paused", () =>
    [rude, ada].every((it) => it.latest.scene.phase === "paused"),
  );
  await press(page, "Resume all");
  await until("play goes on", () => ada.latest.scene.phase === "playing");
  await page.getByLabel("Announcement").fill("Five minutes left");
  await press(page, "Announce");
  await until("it is announced", () => ada.latest.notice?.text === "Five minutes left");
  await page.getByLabel("Hide names on the wall").check();
  await until("names are hidden", async () => (await server.api("api/lab")).hide_names);

  await page.locator(".person", { hasText: "Rude" }).click();
  await screenshot(page, "dashboard-person");
  await press(page, "Rename");
  await page.getByRole("dialog").getByRole("textbox").fill("Polite");
  await page.keyboard.press("Enter");
  await page.locator(".person", { hasText: "Polite" }).click();
  await press(page, "Bar");
  await answer(page, "Bar Polite?", "Bar");
  await until("they are out", () => rude.latest.error?.code === "kicked");
  await page.locator(".person.barred").waitFor();

  await goTo(page, "Rooms");
  const row = page.getByRole("row", { name: "Ada" });
  assert.equal(
    await row.getByRole("link").getAttribute("href"),
    `watch/${ada.latest.welcome.room}`,
  );
  await press(row, "Pause");
  await until("it is paused", () => ada.latest.scene.phase === "paused");
  await press(row, "Close");
  await press(page, "Close the room");
  await until("it is closed", () => ada.latest.error?.code === "kicked");
});

test("the instructor chooses what is on offer, and approves a student's pack", async () => {
  const server = await startServer();
  const { player } = await server.api("api/me", { method: "POST", body: '{"name": "Ada"}' });
  const headers = { "X-Player": player };
  await fetch(`${server.url}/api/packs/demolition?name=maze`, {
    method: "POST",
    headers,
    body: MAP,
  });
  const offered = async () => (await fetch(`${server.url}/api/games`)).json();

  const page = await openDashboard(server, "packs");
  await press(page, "Files");
  await page.getByText("WP GW").waitFor();
  await press(page, "Close");
  await screenshot(page, "dashboard-packs");
  const opening = page.waitForEvent("popup");
  await page.getByRole("link", { name: "Play" }).click();
  const room = await until("it is tried", async () => (await server.api("api/rooms"))[0]);
  assert.deepEqual([room.pack, room.players], ["maze", ["Instructor"]]);
  await (await opening).close();
  await press(page, "Approve");
  await until("all can play it", async () => (await offered())[0].packs.includes("maze"));
  const zip = await downloaded(page, () => press(page, "Download everyone's"));
  assert.ok(zip.bytes.includes("/demolition/maze/maze.txt"));

  await goTo(page, "Games on offer");
  const card = page.locator(".offer").first();
  await chooseFile(page, card.getByRole("button", { name: "Add a pack" }), "Week 1.txt", MAP);
  await page.getByText("Week 1 is on offer, with warnings").waitFor();
  await press(page, "Close");
  await card.getByLabel("maze").uncheck();
  await press(card, "Only this game");
  await until("one game is left", async () => (await offered()).length === 1);
  const [{ packs }] = await offered();
  assert.deepEqual([packs.includes("Week 1"), packs.includes("maze")], [true, false]);
  await screenshot(page, "dashboard-games");
});

test("a class of 200 is shown, searched and exported", async () => {
  const server = await startServer({ args: ["--lab"], levels });
  const first = "Alex Béa Chidi Dana Emre Farah Goran Hana Iñigo Jun".split(" ");
  const names = Array.from({ length: 200 }, (_, place) => `${first[place % 10]} Example-${place}`);
  const body = `Name,Student ID\n${names.map((name, place) => `${name},00${place}`).join("\n")}`;
  const roster = await server.api("api/admin/roster", { method: "PUT", body });
  const { code } = await server.api("api/lab");
  const joining = roster
    .slice(0, 180)
    .map((student) => play(server, { code, player: student.code, pack: "short" }));
  const students = await Promise.all([...joining, play(server, { code, name: "A visitor" })]);
  await Promise.all(students.filter((_, place) => place % 6 === 1).map((student) => student.win()));

  const prepare = (page) => page.addInitScript("print = () => {}");
  const page = await openDashboard(server, "people", { prepare });
  await page.getByText("180/200").waitFor();
  await page.getByRole("button", { name: "Playing 151" }).waitFor();
  assert.equal(await page.locator(".person").count(), 201);
  await screenshot(page, "dashboard-200");
  await page.getByRole("searchbox").fill("inigo example-19");
  assert.deepEqual(await page.locator(".person.absent b").allInnerTexts(), ["Iñigo Example-198"]);

  for (const [tab, rows] of [
    ["Rooms", "playing"],
    ["Results", "won"],
    ["Roster", "teaching now"],
  ]) {
    await goTo(page, tab);
    await page.getByRole("cell", { name: rows }).first().waitFor();
    await screenshot(page, `dashboard-${tab.toLowerCase()}`);
  }
  const file = await downloaded(page, () => press(page, "Export results"));
  assert.match(file.name, /^My class results [\d-]+\.csv$/);
  assert.equal(String(file.bytes).match(/Example-\d+,00\d+,\d+,won/g).length, 30);
  await press(page, "Print slips");
  await page.locator(".slip").nth(199).waitFor();
  await screenshot(page, "dashboard-slips");
});
