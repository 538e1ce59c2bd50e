// How the browser shows a game that a program rules, and a bot's notes. The program is a mock.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PNG, ws as WebSocket } from "playwright-core/lib/utilsBundle";
import { drawnButton, jsonClient, says, shows } from "./games.js";
import { onCleanUp, openPage, SOURCES, screenshot, startServer, until } from "./harness.js";
import { PHONE } from "./lab.js";

const MARKUP = "<img src=x onerror=alert(1)>";
/** A tenth of a second of silence. */
const SILENCE = Buffer.concat([
  Buffer.from("UklGRkQDAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YSADAAA=", "base64"),
  Buffer.alloc(800, 128),
]);
const GAME = {
  title: `Gallery ${MARKUP}`,
  keys: ["left", "right", "m", "constructor"],
  help: ["Look at everything.", MARKUP],
  pointer: true,
  background: "#123456",
  tiles: { W: "demolition/wall", "~": "#0000ff" },
};
const GRID = ["WWWWWWWWWWWWWWW", ...Array(9).fill("#"), "~~~~~xxxxxooooo"];
const STAR = [
  [24, 0],
  [31, 17],
  [48, 18],
  [35, 29],
  [39, 46],
  [24, 37],
  [9, 46],
  [13, 29],
  [0, 18],
  [17, 17],
];
const ENTITIES = [
  // Its id is higher than the next one's, and it is still drawn first.
  { id: 9, kind: "under", x: 64, y: 48, w: 48, h: 48, colour: "#ff00ff" },
  { id: 1, kind: "over", x: 64, y: 48, w: 48, h: 48, colour: "#00ff00", outline: "white" },
  { kind: "ball", x: 136, y: 48, w: 48, h: 48, shape: "ellipse", colour: "#ffff00" },
  { kind: "ring", x: 208, y: 48, w: 64, h: 48, shape: "ellipse", outline: "#00ffff", stroke: 4 },
  { kind: "star", x: 296, y: 48, points: STAR, colour: "#ff8000", outline: "black" },
  { kind: "ray", x: 368, y: 96, w: 200, h: -48, shape: "line", colour: "#ff0080", stroke: 4 },
  { kind: "player", seat: 0, x: 64, y: 136, w: 32, h: 32, sprite: "demolition/player" },
  { kind: "foe", x: 112, y: 120, sprite: "demolition/red", facing: "left", tint: "#ffffff80" },
  { kind: "coin", x: 160, y: 136, sprite: "runner/coin" },
  { kind: "flag", x: 208, y: 128, w: 48, h: 32 },
  { kind: "flag", x: 264, y: 128, w: 48, h: 32, flip: true },
  { kind: "photo", x: 336, y: 112, w: 96, sprite: "Photo.PNG" },
  { kind: "crate", x: 64, y: 208, w: 56, h: 32 },
  { kind: "food", x: 136, y: 216, w: 16, h: 16 },
  { kind: "ghost", x: 168, y: 208, w: 48, h: 32, sprite: "missing" },
  { kind: "button", x: 232, y: 208, w: 96, h: 32, shape: "rect", colour: "gold", text: "Start" },
  { kind: "sign", x: 240, y: 264, text: "Centred 王", align: "centre" },
  { kind: "sign", x: 64, y: 292, w: 260, h: 14, text: MARKUP, colour: "pink" },
];

/** A picture whose left pixel is pure red, and whose right one is clear. */
function flag() {
  const picture = new PNG({ width: 2, height: 1 });
  picture.data.set([255, 0, 0, 255, 0, 0, 0, 0]);
  return PNG.sync.write(picture);
}

/** Hosts the gallery. `next` goes into the next frame, and no tick is answered while `isSilent`. */
async function hostGallery(server, seats = 1) {
  const socket = new WebSocket(`${server.url.replace("http", "ws")}/ws`);
  onCleanUp(() => socket.terminate());
  const send = (message) => socket.send(JSON.stringify(message));
  const photo = fs.readFileSync(path.join(SOURCES, "assets/web/pictures/frogger.png"));
  const assets = { "flag.png": flag(), "photo.png": photo, "beep.wav": SILENCE };
  const host = { inputs: [], next: {}, send };
  host.introduce = (game) => {
    send({ type: "game", seats: [seats, seats], ...game });
    for (const [name, bytes] of Object.entries(assets))
      send({ type: "asset", name, data: bytes.toString("base64") });
  };
  socket.on("open", () => {
    send({ type: "host" });
    host.introduce(GAME);
  });
  socket.on("message", (text) => {
    const { type, seq, room, inputs = [] } = JSON.parse(text);
    host.room ??= room;
    host.inputs.push(...inputs);
    const first = { cell: 32, grid: GRID, entities: ENTITIES, hud: { fuel: 2.5, note: "<b>" } };
    if (type === "start") send({ type: "frame", seq, ...first, scores: [7, 3].slice(0, seats) });
    if (type !== "tick" || host.isSilent) return;
    send({ type: "frame", seq, ...host.next });
    host.next = {};
  });
  await until("the room is hosted", () => host.room);
  host.gets = (check) => until(`the host gets ${check}`, () => host.inputs.find(check));
  return host;
}

/** Gives the box around the page's pixels of one colour, or null if there are none. */
async function boxOf(page, hex) {
  const { data, width } = PNG.sync.read(await page.screenshot());
  const [xs, ys] = [new Set(), new Set()];
  for (let at = 0; at < data.length / 4; at++) {
    if (data.readUIntBE(4 * at, 3) !== hex) continue;
    xs.add(at % width);
    ys.add(Math.floor(at / width));
  }
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return xs.size ? { x, y, w: Math.max(...xs) + 1 - x, h: Math.max(...ys) + 1 - y } : null;
}

/** Runs in the page, and counts the sounds of a tenth of a second that it starts. */
function countBeeps() {
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (...when) {
    if (Math.abs(this.buffer?.duration - 0.1) < 0.001) window.hasBeeped = true;
    return start.apply(this, when);
  };
}

async function join(server, host, options) {
  const page = await openPage(`${server.url}/play?room=${host.room}&name=Ada`, options);
  await shows(page, (now) => now.phase);
  return page;
}

test("a program's shapes, pictures, sounds, keys and pointer work, and its stop is clear", async () => {
  const server = await startServer();
  const host = await hostGallery(server);
  const prepare = (page) => page.addInitScript(countBeeps);
  const page = await join(server, host, { prepare, viewport: { width: 900, height: 820 } });
  await screenshot(page, "program-start");
  await until("the key arrives", async () => {
    await page.keyboard.press("m");
    return host.inputs.some(({ key }) => key === "m");
  });
  await until("the flags are drawn", () => boxOf(page, 0xff0000));
  await screenshot(page, "program-playing");
  assert.equal(await page.textContent("#room"), `${GAME.title} · Room ${host.room}`);

  const sea = await boxOf(page, 0x0000ff);
  const scale = sea.w / 160;
  const inWorld = async (colour) => {
    const { x, y, w, h } = await boxOf(page, colour);
    return [x - sea.x, y - sea.y + 320 * scale, w, h].map((it) => Math.round(it / scale / 4) * 4);
  };
  assert.equal(await boxOf(page, 0xff00ff), null);
  assert.deepEqual(await inWorld(0xffff00), [136, 48, 48, 48]);
  assert.deepEqual(await inWorld(0xff0000), [208, 128, 104, 32]);
  const ray = await boxOf(page, 0xff0080);
  assert.ok(Math.abs(ray.x + ray.w - sea.x - 480 * scale) <= 1, "the line ends with the world");

  await page.mouse.click(sea.x + 100.5 * scale, sea.y + 10.5 * scale);
  const click = await host.gets(({ type }) => type === "pointer");
  assert.deepEqual([click.x, click.y], [100, 330]);
  await until("the sound plays", () => {
    host.next = { events: [{ kind: "beep" }] };
    return page.evaluate(() => window.hasBeeped);
  });
  await page.keyboard.press("F1");
  await says(page, MARKUP);
  await screenshot(page, "program-help");
  await page.keyboard.press("Escape");

  host.isSilent = true;
  await says(page, "Waiting for the game's program");
  await screenshot(page, "program-away");
  host.send({ type: "error", message: "for the author only" });
  await says(page, "THE GAME STOPPED");
  await drawnButton(page, "Lobby");
  await shows(page, (now) => now.again === "false");
  await screenshot(page, "program-stopped");
  host.isSilent = false;
  host.introduce({ title: "Mended", keys: ["fire"] });
  await page.locator("#room").getByText("Mended").waitFor();
  await until("the new key arrives", async () => {
    await page.keyboard.press("Space");
    return host.inputs.some(({ key }) => key === "fire");
  });
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("a phone plays a program's game, which the wall shows and a replay keeps", async () => {
  const server = await startServer();
  const host = await hostGallery(server, 2);
  const phone = await join(server, host, PHONE);
  await says(phone, "Waiting for 1 player");
  await screenshot(phone, "program-phone-waiting");
  const rival = await jsonClient(phone, { type: "join", room: host.room, name: "Bo" });
  await shows(phone, (now) => now.phase === "playing");
  await phone.getByRole("button", { name: "constructor" }).tap();
  await host.gets(({ key }) => key === "constructor");
  await screenshot(phone, "program-phone");

  await server.api(`api/admin/rooms/${host.room}/list`, { method: "POST" });
  const wall = await openPage(`${server.url}/wall`, { viewport: { width: 1280, height: 720 } });
  await wall.locator("#captions .headline").getByText(GAME.title).waitFor();
  assert.deepEqual(await wall.locator("#captions .score").allTextContents(), ["7", "3"]);
  await until("the wall has the pictures", () => boxOf(wall, 0xff0000));
  await screenshot(wall, "program-wall");

  host.next = { phase: "ended" };
  await says(phone, "Ada WINS");
  await screenshot(phone, "program-phone-end");
  const { match } = await rival.sees((scene) => scene.phase === "ended");
  await until("the replay is stored", async () => (await server.api("api/replays")).length);
  host.send({ type: "leave" });
  await wall.goto(`${server.url}/replay/${match}`);
  await wall.locator("#glcanvas[data-phase=ended]").waitFor();
  await wall.keyboard.press("Home");
  await until("the replay has the pictures", () => boxOf(wall, 0xff0000));
});

test("the inspector shows a bot's note and mark at their tick, to its author", async () => {
  const server = await startServer();
  const page = await openPage(server.url);
  const options = { clock: "lockstep" };
  const bot = await jsonClient(page, { type: "join", game: "demolition", name: "Bot", options });
  await bot.stepTo(5);
  const marks = [
    { x: 96, y: 96, w: 64, h: 32, colour: "#ff00ff" },
    { x: 32, y: 64, w: 32, h: 32 },
  ];
  await bot.send({ type: "note", text: `heading for the goal ${MARKUP}`, marks });
  await bot.stepTo(9);
  const { match } = await bot.sees(() => true);
  await bot.send({ type: "leave" });
  await until("the replay is stored", async () => (await server.api("api/replays")).length);

  await page.evaluate(
    (secret) => localStorage.setItem("labcade/guest", secret),
    bot.welcome.player,
  );
  await page.goto(`${server.url}/replay/${match}`);
  await shows(page, (now) => now.paused === "true");
  await page.keyboard.press("i");
  await says(page, `tick 5: heading for the goal ${MARKUP}`);
  const mark = await boxOf(page, 0xff00ff);
  assert.equal(Math.round(mark.w / mark.h), 2);
  await screenshot(page, "bot-note");
  await page.keyboard.press("Home");
  await says(page, "No note at tick 0");
  assert.equal(await boxOf(page, 0xff00ff), null);
});
