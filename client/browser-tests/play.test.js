import assert from "node:assert/strict";
import { test } from "node:test";
import {
  avatar,
  CORRIDOR,
  cable,
  HALL,
  jsonClient,
  PLAY_CORRIDOR,
  playing,
  press,
  shows,
  walkToWin,
} from "./games.js";
import { freePorts, openPage, screenshot, startServer, until } from "./harness.js";
import { openWindow } from "./natives.js";

const HOSTILE_NAME = "<img src=x onerror=alert(1)>";

async function tabTo(page, selector) {
  await page.waitForSelector(selector, { state: "attached" });
  await until(`${selector} has the focus`, async () => {
    await page.keyboard.press("Tab");
    return page.evaluate((selector) => document.activeElement.matches(selector), selector);
  });
}

test("a player goes from the lobby to a win by keyboard alone, and their name stays text", async (t) => {
  const server = await startServer({ levels: CORRIDOR });
  const line = await cable(server);
  const page = await openPage(line.url);
  page.on("request", (request) => assert.ok(request.url().startsWith(line.url), request.url()));
  await tabTo(page, "#name");
  await page.keyboard.type(HOSTILE_NAME);
  await tabTo(page, "[data-game=demolition] summary");
  await page.keyboard.press("Enter");
  await tabTo(page, "select[name=pack]");
  await page.keyboard.type("cor");
  await press(page, "Shift+Tab", 3);
  await page.keyboard.press("Enter");
  await playing(page);
  t.diagnostic(`the first visit, lobby and game, downloaded ${line.received} bytes`);
  assert.ok(line.received < 1_000_000);

  const lobby = await openPage(server.url, { viewport: { width: 1280, height: 900 } });
  assert.equal(await lobby.textContent("#live strong"), HOSTILE_NAME);
  await press(page, "ArrowRight", 3);
  await shows(page, (now) => now.level === "1");
  await walkToWin(page);
  assert.equal(await page.textContent("#player-name"), HOSTILE_NAME);
  assert.equal(await lobby.textContent("#replays strong"), HOSTILE_NAME);
  assert.equal(await lobby.textContent("#boards td"), HOSTILE_NAME);
  await screenshot(lobby, "lobby", { fullPage: true });

  await page.goto(line.url);
  assert.equal(await page.inputValue("#name"), HOSTILE_NAME);
});

test("a cut connection, a reload and a restarted server each lead back to the same match", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const line = await cable(server);
  const page = await openPage(`${line.url}/${PLAY_CORRIDOR}`);
  page.expectedFaults = /WebSocket|ERR_/;
  const room = await playing(page);
  await press(page, "ArrowRight", 3);
  const { tick } = await shows(page, (now) => now.level === "1");

  line.pull();
  await shows(page, (now) => now.status !== "live");
  await screenshot(page, "reconnecting");
  line.plugged = true;
  await shows(page, (now) => now.status === "live" && now.phase === "playing");

  await page.reload();
  // A crash may lose the last second, so leave the first level well behind.
  await shows(page, (now) => Number(now.tick) > Number(tick) + 180);
  await server.kill();
  await shows(page, (now) => now.status !== "live");
  await server.start();
  await shows(page, (now) => now.phase === "countdown");
  assert.equal(await playing(page), room);
  await walkToWin(page);
});

test("a hidden tab lets go of its keys, keeps its seat and comes back live", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const page = await openPage(`${server.url}/${PLAY_CORRIDOR}`);
  const watcher = await jsonClient(page, { type: "watch", room: await playing(page) });
  await page.keyboard.down("ArrowRight");
  await watcher.sees((scene) => scene.players[0].keys.includes("right"));

  // A headless tab is always visible, so do to it what a browser does to a hidden one.
  await page.evaluate(() => {
    const frame = requestAnimationFrame;
    const setHidden = (value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    };
    window.requestAnimationFrame = (callback) => {
      window.show = () => {
        window.requestAnimationFrame = frame;
        setHidden(false);
        frame(callback);
      };
    };
    setHidden(true);
  });
  const released = await watcher.sees((scene) => scene.players[0].keys.length === 0);
  const later = await watcher.sees((scene) => scene.tick > released.tick + 180);
  assert.ok(later.players[0].present);

  await page.evaluate(() => window.show());
  await shows(page, (now) => Number(now.tick) >= later.tick);
  await page.keyboard.up("ArrowRight");
  await press(page, "ArrowRight", 2);
  await shows(page, (now) => now.level === "1");
});

test("on a lab's plain-HTTP address, the lab code is asked for and a copied link carries it", async () => {
  const [port] = await freePorts(1);
  const url = `http://lab.test:${port}`;
  await startServer({
    port,
    levels: CORRIDOR,
    args: ["--public-url", url, "--lab-code", "ABC123"],
  });
  const page = await openPage(`${url}/${PLAY_CORRIDOR}&name=Ada`);
  page.expectedFaults = /401/;
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await page.getByRole("textbox", { name: "Lab code" }).fill("ABC123");
  await page.keyboard.press("Enter");
  const room = await playing(page);
  await page.getByRole("button", { name: "Copy link" }).click();
  await page.getByText("Link copied").waitFor();
  await press(page, "ArrowRight", 3);
  await shows(page, (now) => now.level === "1");

  await page.evaluate(() => document.body.appendChild(document.createElement("textarea")).focus());
  await page.keyboard.press("ControlOrMeta+v");
  const link = await page.inputValue("textarea");
  assert.equal(link, `${url}/watch/${room}#code=ABC123`);
  await shows(await openPage(link), (now) => now.level === "1");
});

test("a phone plays with touch controls", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const phone = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };
  const page = await openPage(server.url, phone);
  await page.waitForSelector(".game");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 375));
  await screenshot(page, "phone-lobby");
  await page.goto(`${server.url}/${PLAY_CORRIDOR}&name=Ada`);
  await playing(page);
  for (let step = 0; step < 3; step++) await page.getByRole("button", { name: "right" }).tap();
  await shows(page, (now) => now.level === "1");
  await screenshot(page, "phone-play");
});

test("without WebGL the page says what is missing", async () => {
  const server = await startServer();
  const prepare = (page) =>
    page.addInitScript(() => {
      HTMLCanvasElement.prototype.getContext = () => null;
    });
  const page = await openPage(`${server.url}/play?game=demolition`, { prepare });
  assert.equal(await page.textContent("#cover h1"), "WebGL is missing");
});

test("a browser, a window and a JSON client play in one room", {
  skip: process.platform !== "linux",
}, async () => {
  const server = await startServer({ levels: HALL });
  const page = await openPage(
    `${server.url}/play?game=demolition&pack=hall&seats=3&option.mode=coop`,
  );
  await shows(page, (now) => now.phase === "waiting");
  const room = new URL(page.url()).searchParams.get("room");
  const bot = await jsonClient(page, { type: "join", room, name: "Bot" });

  const window = await openWindow(["--server", server.url, "--room", room, "--name", "Window"]);

  const before = await bot.sees((scene) => scene.phase === "playing");
  await playing(page);
  await page.keyboard.press("ArrowLeft");
  await bot.send({ type: "key", key: "down", down: true });
  await window.press("Up");
  const moved = (scene, seat, dx, dy) =>
    avatar(scene, seat).x === avatar(before, seat).x + dx &&
    avatar(scene, seat).y === avatar(before, seat).y + dy;
  await bot.sees(
    (scene) => moved(scene, 0, -32, 0) && moved(scene, 1, 0, 32) && moved(scene, 2, 0, -32),
  );
});

test("where guests are off, a link to play asks for the personal code and keeps it to the tab", async () => {
  const server = await startServer();
  const [{ code }] = await server.api("api/admin/roster", { method: "PUT", body: "Name\nAda" });
  const headers = { "Content-Type": "application/json" };
  await server.api("api/admin/settings", { method: "PUT", headers, body: '{"guests":false}' });
  const page = await openPage(`${server.url}/play?game=demolition`);
  await page.getByRole("textbox", { name: "Personal code" }).fill(code);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  await playing(page);
  assert.deepEqual((await server.api("api/rooms"))[0].players, ["Ada"]);
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(code));
});
