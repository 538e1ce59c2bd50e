// The browser client's own work for a frame, and its memory over an hour's ticks. It prints
// Markdown tables; `client/examples/frames/run.sh` runs it beside those of the window client.

import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { jsonClient, playing, shows } from "./games.js";
import { openPage, startServer } from "./harness.js";

const SECONDS = 10;
const HOUR_TICKS = 216_000;
const WARM_UP_TICKS = 18_000;

/** The largest map, with a walled-in player and nearly 2,000 enemies. */
function horde() {
  const cell = (x, y) => {
    if (x === y && (x === 1 || x === 62)) return x === 1 ? "P" : "G";
    if (x % 63 === 0 || y % 63 === 0 || Math.max(x, y) <= 2) return "W";
    return (x + y) % 2 ? " " : "R";
  };
  const side = [...Array(64).keys()];
  return side.map((y) => side.map((x) => cell(x, y)).join("")).join("\n");
}

const SCENES = [
  ["Demolition Man, four seats", "demolition&option.mode=versus&option.bots=3"],
  ["Frogger, hard, in 3-D", "frogger&option.difficulty=hard", { key: "v" }],
  ["runner, eight seats", "runner&seats=8", { rivals: 7 }],
  ["arena", "arena&option.bot1=hard"],
  ["Demolition Man, 64 × 64, full", "demolition&pack=horde"],
];

/** Gives a function that reads the page's counters, with times in its thread's CPU time. */
async function meter(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.evaluate(() => {
    const ask = requestAnimationFrame;
    window.framesAsked = 0;
    window.requestAnimationFrame = (draw) => ++window.framesAsked && ask(draw);
  });
  return async ({ collect = false } = {}) => {
    if (collect) await session.send("HeapProfiler.collectGarbage");
    const { metrics } = await session.send("Performance.getMetrics");
    const own = await page.evaluate(() => ({
      frames: window.framesAsked,
      wasmBytes: wasm_memory.buffer.byteLength,
    }));
    return { ...own, ...Object.fromEntries(metrics.map(({ name, value }) => [name, value])) };
  };
}

test("a frame's work", async () => {
  const server = await startServer({ levels: { "demolition/horde/map.txt": horde() } });
  const others = await openPage(server.url, { fullSpeed: true });
  const page = await openPage(server.url, { fullSpeed: true });
  const rows = ["| Scene, in Chromium | Script time a frame, mean | Frames a second |"];
  rows.push("| --- | --- | --- |");
  for (const [name, query, { key, rivals = 0 } = {}] of SCENES) {
    await page.goto(`${server.url}/play?name=Ada&seed=1&game=${query}`);
    await page.waitForURL(/room=/);
    const room = new URL(page.url()).searchParams.get("room");
    for (let seat = 0; seat < rivals; seat++) await jsonClient(others, { type: "join", room });
    await playing(page);
    await page.keyboard.press("ArrowUp");
    if (key) await page.keyboard.press(key);
    const read = await meter(page);
    const before = await read();
    await sleep(SECONDS * 1000);
    const after = await read();
    const frames = after.frames - before.frames;
    const each = ((after.ScriptDuration - before.ScriptDuration) * 1000) / frames;
    rows.push(`| ${name} | ${each.toFixed(2)} ms | ${Math.round(frames / SECONDS)} |`);
  }
  console.log(`\n${rows.join("\n")}`);
});

test("an hour's ticks", async () => {
  const server = await startServer();
  const others = await openPage(server.url, { fullSpeed: true });
  const options = { clock: "lockstep", duration: "3600", bot1: "hard" };
  const stepper = await jsonClient(others, { type: "join", game: "arena", seed: 1, options });
  const viewport = { width: 320, height: 280 };
  const page = await openPage(`${server.url}/watch/${stepper.welcome.room}`, {
    viewport,
    fullSpeed: true,
  });
  await shows(page, (now) => now.status === "live");
  const read = await meter(page);
  const rows = ["| A duel watched in Chromium | JavaScript heap | wasm memory | DOM nodes |"];
  rows.push("| --- | --- | --- | --- |");
  for (const tick of [WARM_UP_TICKS, HOUR_TICKS]) {
    await stepper.stepTo(tick);
    await shows(page, (now) => Number(now.tick) >= tick);
    const { JSHeapUsedSize, wasmBytes, Nodes } = await read({ collect: true });
    const [heap, wasm] = [JSHeapUsedSize, wasmBytes].map((bytes) => Math.round(bytes / 1024));
    rows.push(`| at tick ${tick} | ${heap} KiB | ${wasm} KiB | ${Nodes} |`);
  }
  console.log(`\n${rows.join("\n")}`);
});
