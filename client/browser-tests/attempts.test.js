// What the browser client tells a student during a lab.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawnButton, playing, press, repeat, shows, tapDrawn } from "./games.js";
import { openPage, screenshot, startServer } from "./harness.js";
import { MAP } from "./lab.js";

const levels = { "demolition/short/map.txt": MAP };
const PLAY = "play?game=demolition&pack=short";
const laptop = { viewport: { width: 1280, height: 720 } };
const phone = {
  viewport: { width: 375, height: 667 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};

const send = (server, method, route, json) =>
  server.api(`api/admin/${route}`, { method, body: JSON.stringify(json) });

/** Opens the first attempt at a new assignment of two attempts. */
async function beginAssignment(device) {
  const server = await startServer({ levels });
  const [ada] = await server.api("api/admin/roster", { method: "PUT", body: "Name,ID\nAda,1" });
  const assignment = { kind: "assignment", title: "Week 1", game: "demolition", pack: "short" };
  const { id } = await send(server, "POST", "contests", { ...assignment, attempts: 2 });
  const link = `${server.url}/play?game=demolition&option.contest=${id}#player=${ada.code}`;
  const page = await openPage(link, device);
  await page.getByRole("button", { name: "Start an attempt" }).click();
  await shows(page, (now) => now.contest === "Assignment - Attempt 1 of 2 - Week 1");
  const begun = async () => (await server.api(`api/admin/contests/${id}`)).rows[0].attempts;
  return { page, begun };
}

test("a mashed Enter spends no attempt, even after a reload, and the last offers no other", async () => {
  const { page, begun } = await beginAssignment(laptop);
  await screenshot(page, "attempt-playing");
  await press(page, "ArrowRight", 2);
  await shows(page, (now) => now.contest.includes("1 attempt left"));
  await screenshot(page, "attempt-over");
  await page.reload();
  await shows(page, (now) => now.phase === "won");
  const isAsking = (now) => now.question.includes("your last attempt");
  await repeat(page, () => press(page, "Enter"), isAsking);
  for (let count = 0; count < 20; count++) await page.keyboard.press("Enter", { delay: 50 });
  await screenshot(page, "attempt-question");
  await page.keyboard.type("use key", { delay: 50 });
  await shows(page, (now) => !isAsking(now));
  assert.equal(await begun(), 1);

  await repeat(page, () => press(page, "Enter"), isAsking);
  const isSecond = (now) => now.contest.includes("Attempt 2 of 2");
  await repeat(page, () => press(page, "y"), isSecond);
  await press(page, "ArrowRight", 2);
  const last = await shows(page, (now) => now.contest.includes("No attempts left"));
  assert.deepEqual([last.again, await begun()], ["false", 2]);
  await screenshot(page, "attempt-none-left");
});

test("on a phone, another attempt begins with a tap on Start", async () => {
  const { page } = await beginAssignment(phone);
  for (let step = 0; step < 2; step++) await page.getByRole("button", { name: "right" }).tap();
  await shows(page, (now) => now.contest.includes("1 attempt left"));
  await screenshot(page, "phone-attempt-over");
  await tapDrawn(page, "Play again");
  await shows(page, (now) => now.question.includes("your last attempt"));
  await screenshot(page, "phone-attempt-question");
  const { x, y } = await drawnButton(page, "Start");
  const tapStart = () => page.touchscreen.tap(x + 9, y + 9);
  await repeat(page, tapStart, (now) => now.contest.includes("Attempt 2 of 2"));
});

for (const [name, device] of Object.entries({ laptop, phone })) {
  test(`on a ${name}, a latecomer sees the announcement, and it stays hidden once dismissed`, async () => {
    const server = await startServer({ levels });
    const text = "Please save your work and hand in your levels before four. ".repeat(8).trim();
    await send(server, "POST", "announce", { text });
    const page = await openPage(`${server.url}/${PLAY}&name=Ada`, device);
    await shows(page, (now) => now.announcement === text);
    await screenshot(page, `${name}-announcement-long`);
    const { x, y, width } = await page.locator("#glcanvas").boundingBox();
    await (device.hasTouch ? page.touchscreen.tap(x + width - 9, y + 9) : press(page, "Delete"));
    await shows(page, (now) => now.announcement === "null");

    await page.goto(`${server.url}/${PLAY}`);
    await playing(page);
    await send(server, "POST", "pause");
    const paused = await shows(page, (now) => now.phase === "paused" && now.hold === "null");
    assert.equal(paused.announcement, "null");
    await send(server, "POST", "announce", { text: "Eyes to the front, please." });
    await shows(page, (now) => now.announcement.startsWith("Eyes"));
    await screenshot(page, `${name}-announcement-paused`);
    await send(server, "DELETE", "announce");
    await shows(page, (now) => now.announcement === "null");
  });
}

test("a menu that is opened during the instructor's pause does not outlast it", async () => {
  const server = await startServer({ levels });
  const page = await openPage(`${server.url}/${PLAY}&name=Ada`, phone);
  await playing(page);
  await press(page, "ArrowLeft");
  await shows(page, (now) => now.phase === "playing");
  await send(server, "POST", "pause");
  await shows(page, (now) => now.phase === "paused");
  await press(page, "Escape", 2);
  await send(server, "POST", "resume");
  await repeat(
    page,
    () => press(page, "ArrowRight"),
    (now) => now.phase === "won",
  );

  await send(server, "PUT", "settings", { guests: false });
  await repeat(
    page,
    () => press(page, "Enter"),
    (now) => now.notice.startsWith("Guests cannot"),
  );
  await screenshot(page, "phone-restart-refused");
});

test("a walkover's winner is told so", async () => {
  const server = await startServer();
  const roster = { method: "PUT", body: "Name,ID\nAda,1\nBo,2" };
  const [ada] = await server.api("api/admin/roster", roster);
  const { people } = await server.api("api/admin/overview");
  const entrants = ["Ada", "Bo"].map((name) => ({
    player: people.find((it) => it.name === name).id,
  }));
  const tournament = { kind: "tournament", game: "demolition", entrants, wait: 900 };
  const { id } = await send(server, "POST", "contests", tournament);
  await send(server, "POST", `contests/${id}/start`);
  const link = `${server.url}/play?game=demolition&option.contest=${id}#player=${ada.code}`;
  const page = await openPage(link, phone);
  await shows(page, (now) => now.contest?.startsWith("Tournament"));
  await send(server, "POST", `contests/${id}/entrants/1/withdraw`);
  assert.equal((await shows(page, (now) => now.status.includes("walkover"))).again, "false");
  await screenshot(page, "phone-walkover");
});
