// What a player is told and hears, from before the first press to the end screen.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CORRIDOR,
  jsonClient,
  PLAY_CORRIDOR,
  playing,
  press,
  says,
  shows,
  state,
  walkToWin,
} from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";

const THIRTY_SECONDS = 30 * 60;

test("an untouched runner sees its keys, and has all its lives after 30 s", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/play?game=runner&name=Ada`, {
    viewport: { width: 480, height: 320 },
  });
  const watcher = await jsonClient(page, { type: "watch", room: await playing(page) });
  await says(page, "Space: jump");
  // Another room's ticks measure the time.
  const clock = await jsonClient(page, { type: "join", game: "adventure" });
  await clock.sees((scene) => scene.tick >= THIRTY_SECONDS);
  const { tick, hud } = await watcher.sees(() => true);
  assert.deepEqual([tick, hud.lives], [0, 3]);
  await press(page, "Space");
  await shows(page, (now) => now.phase === "playing");
});

test("a death says its cause, a level its tally, and the end a rank and the score to beat", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const page = await openPage(`${server.url}/${PLAY_CORRIDOR}&name=Ada`);
  await playing(page);
  await press(page, "ArrowRight", 3);
  await says(page, /LEVEL 1/);
  await screenshot(page, "tally");
  await walkToWin(page);
  await says(page, "No one is ahead of you");

  await page.goto(`${server.url}/${PLAY_CORRIDOR}&name=Bo`);
  await playing(page);
  await press(page, "Space");
  await says(page, /own bomb/i);
  await shows(page, (now) => now.hold === "rest");
  await screenshot(page, "death");
  await walkToWin(page);
  await says(page, "Rank 2 of 2");
  await says(page, /To beat: \d+, Ada/);
  await screenshot(page, "end");
});

test("a game's tune loops at a volume of its own", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/play?game=frogger&name=Ada`);
  await playing(page);
  const plays = (volume) =>
    page.waitForFunction(
      (volume) =>
        playbacks.some(
          (it) => it.sound_key && it.source.loop && it.gain_node.gain.value === volume,
        ),
      volume,
    );
  await plays(0.5);
  for (const key of ["Escape", ...Array(4).fill("ArrowDown"), "ArrowLeft"]) await press(page, key);
  await plays(0.25);
  await press(page, "F2");
  await page.waitForFunction(() => !playbacks.some((it) => it.sound_key && it.source.loop));
});

test("a gamepad starts, plays and opens the menu", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const page = await openPage(`${server.url}/${PLAY_CORRIDOR}&name=Ada`);
  const watcher = await jsonClient(page, { type: "watch", room: await playing(page) });
  const hold = (axes, ...pressed) =>
    page.evaluate(
      ([axes, pressed]) => {
        const buttons = Array.from({ length: 16 }, (_, it) => ({ pressed: pressed.includes(it) }));
        navigator.getGamepads = () => [null, { axes, buttons }];
        dispatchEvent(new Event("gamepadconnected"));
      },
      [axes, pressed],
    );
  await hold([0.9, 0.2], 0);
  await watcher.sees((scene) => scene.players[0].keys.join() === "right,bomb");
  await hold([0, 0], 9);
  await watcher.sees((scene) => scene.phase === "paused" && !scene.hud.hold);
  await says(page, "PAUSED");
});

test("a picture that waits stands still if the system asks for reduced motion", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const options = { viewport: { width: 300, height: 520 }, hasTouch: true, isMobile: true };
  const page = await openPage(`${server.url}/${PLAY_CORRIDOR}&name=Ada`, options);
  await says(page, "Press a button to start");
  const countPictures = async () => {
    const pictures = new Set();
    for (let count = 0; count < 6; count++)
      pictures.add((await page.screenshot()).toString("base64"));
    return pictures.size;
  };
  await until("the picture moves", async () => (await countPictures()) > 2);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await until("it stands still", async () => (await countPictures()) === 1);
  assert.equal((await state(page)).hold, "start");
});

test("a client that cannot be downloaded says so", async () => {
  const server = await startServer();
  const prepare = (page) => page.route("**/labcade.wasm", (route) => route.abort());
  const page = await openPage(`${server.url}/play?game=runner`, { prepare });
  page.expectedFaults = /ERR_FAILED/;
  assert.equal(await page.textContent("#cover h1"), "The client did not load");
});
