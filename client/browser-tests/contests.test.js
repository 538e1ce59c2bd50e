import assert from "node:assert/strict";
import { test } from "node:test";
import { playing, shows } from "./games.js";
import { ADMIN_TOKEN, openPage, screenshot, startServer, until } from "./harness.js";
import { downloaded, MAP, play, press } from "./lab.js";

const levels = { "demolition/short/map.txt": MAP };
const laptop = { viewport: { width: 1280, height: 800 } };
const projector = { viewport: { width: 1280, height: 720 } };

const send = (server, method, route, json) =>
  server.api(`api/admin/${route}`, { method, body: JSON.stringify(json) });
const openDashboard = (server) =>
  openPage(`${server.url}/admin#token=${ADMIN_TOKEN}&tab=contests`, laptop);

function enrol(server, names) {
  const rows = names.map((name, place) => `${name},${place + 1}`);
  return server.api("api/admin/roster", { method: "PUT", body: `Name,ID\n${rows.join("\n")}` });
}

const numbered = (count) => Array.from({ length: count }, (_, place) => `Student ${place + 1}`);

test("an assignment is made, played until its attempts run out, and exported", async () => {
  const server = await startServer({ levels });
  const [ada] = await enrol(server, ["<b>Ada</b>", "Bo"]);
  const dashboard = await openDashboard(server);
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
  const dashboard = await openDashboard(server);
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
