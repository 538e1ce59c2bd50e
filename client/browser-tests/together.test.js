// Meeting others, sharing a keyboard, and following a player.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawnButton, jsonClient, playing, press, repeat, says, shows } from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";

const VERSUS = "play?game=demolition&option.mode=versus";
const ARABIC_NAME = "ليلى حسن";

/** A board whose first step up is into water. */
const BROOK = JSON.stringify({
  size: [11, 3],
  start: [5, 0],
  lanes: [
    { type: "grass" },
    { type: "water" },
    { type: "hedge", objects: [{ type: "exit", position: 5 }] },
  ],
});

const playersOf = async (server) => (await server.api("api/rooms")).map((room) => room.players);

test("a quick match offers a bot while it waits, even after a reload", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/${VERSUS}&quick=1&name=Ada`);
  await drawnButton(page, "Play a bot");
  await screenshot(page, "quick-waiting");
  await page.reload();
  await drawnButton(page, "Play a bot");
  await press(page, "Enter");
  await playing(page);
  await until("only the bot's room is open", async () =>
    /^Ada,[^,]*bot$/.test(String(await playersOf(server))),
  );
});

test("two quick players meet, see who beat whom, and learn of a rematch and a closed tab", async () => {
  const server = await startServer({ levels: { "frogger/brook/1.json": BROOK } });
  const link = `${server.url}/play?game=frogger&pack=brook&seats=2&quick=1`;
  const ada = await openPage(`${link}&name=Ada`);
  await shows(ada, (now) => now.phase === "waiting");
  const bo = await openPage(link);
  await bo.getByRole("textbox", { name: "Your name" }).fill("Bo");
  await bo.keyboard.press("Enter");
  await playing(ada);
  await press(ada, "ArrowUp");
  await says(bo, "Ada drowned");
  const hop = () => Promise.all([ada, bo].map((page) => press(page, "ArrowUp")));
  await repeat(ada, hop, (now) => now.phase === "ended");

  await drawnButton(bo, "Play again");
  await press(bo, "Enter");
  await says(ada, "Bo wants a rematch");
  await says(bo, "You asked for a rematch");
  await screenshot(ada, "rematch");
  await bo.close();
  await says(ada, "Bo has left");
});

test("a friend's link asks for a name, which is drawn in its own script", async () => {
  const server = await startServer();
  const lobby = await openPage(server.url);
  const host = await jsonClient(lobby, { type: "join", game: "arena", name: "Ada" });
  const prepare = (page) =>
    page.addInitScript(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        window.drawnText = text;
        fillText.call(this, text, ...place);
      };
    });
  const page = await openPage(`${server.url}/play?room=${host.welcome.room}`, { prepare });
  await page.getByRole("textbox", { name: "Your name" }).fill(ARABIC_NAME);
  await page.keyboard.press("Enter");
  await playing(page);
  assert.deepEqual(await playersOf(server), [["Ada", ARABIC_NAME]]);
  assert.equal(await page.evaluate(() => window.drawnText), ARABIC_NAME);
  await screenshot(page, "arabic-name");
  await page.keyboard.down("ArrowLeft");
  await host.sees((scene) => scene.players[1].keys.includes("left"));
});

test("a shared keyboard keeps both players over a reload, and its keys' places on AZERTY", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/${VERSUS}&share-keyboard&name=Ada`);
  await shows(page, (now) => now.phase === "countdown");
  await page.reload();
  const watcher = await jsonClient(page, { type: "watch", room: await playing(page) });
  await watcher.sees((scene) => scene.players.every((player) => player.present));
  await page.locator("#glcanvas").dispatchEvent("keydown", { key: "z", code: "KeyW" });
  await page.keyboard.down("ArrowLeft");
  await watcher.sees((scene) => scene.players.map((player) => player.keys).join() === "up,left");
});

test("a spectator follows a name without its accents, and still does after a reload", async () => {
  const server = await startServer();
  const page = await openPage(server.url);
  const others = await openPage(server.url);
  const zoe = await jsonClient(others, { type: "join", game: "frogger", name: "Zoë" });
  await page.goto(`${server.url}/watch/${zoe.welcome.room}?follow=zoe`);
  await shows(page, (now) => now.following === "Zoë" && now.phase === "playing");
  await page.reload();
  await shows(page, (now) => now.following === "Zoë" && now.phase === "playing");
});
