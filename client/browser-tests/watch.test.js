import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CORRIDOR,
  jsonClient,
  PLAY_CORRIDOR,
  playing,
  press,
  shows,
  state,
  walkToWin,
} from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";

test("a spectator joins late, rewinds, returns to live, and later seeks in the replay", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const player = await openPage(`${server.url}/${PLAY_CORRIDOR}&name=Ada`);
  await playing(player);
  await press(player, "ArrowLeft");
  await shows(player, (now) => Number(now.tick) > 60);
  await press(player, "ArrowRight", 3);
  await shows(player, (now) => now.level === "1");

  const page = await openPage(server.url);
  await page.getByRole("link", { name: "Watch" }).click();
  await shows(page, (now) => now.level === "1" && now.live === "true");
  await page.keyboard.press("Space");
  await shows(page, (now) => now.paused === "true");
  await page.keyboard.press("Home");
  await shows(page, (now) => now.tick === "0" && now.level === "0" && now.live === "false");
  await screenshot(page, "rewind");
  await page.keyboard.press("l");
  await shows(page, (now) => now.level === "1" && now.live === "true");
  await walkToWin(player);
  const end = await shows(page, (now) => now.phase === "won");

  await page.goto(server.url);
  const link = await page.getByRole("link", { name: "Replay" }).getAttribute("href");
  await page.goto(`${server.url}/${link}#t=${end.tick}`);
  await shows(page, (now) => now.tick === end.tick && now.phase === "won");
  await page.keyboard.press(",");
  await shows(page, (now) => Number(now.tick) === end.tick - 1 && now.phase === "playing");
  await page.keyboard.press("Home");
  await shows(page, (now) => now.tick === "0");
  await page.keyboard.press(".");
  await shows(page, (now) => now.tick === "1" && now.paused === "true");
  await page.evaluate(() => location.replace(`${location.pathname}#t=40`));
  await shows(page, (now) => now.tick === "40");
});

test("every game plays in the browser", async () => {
  const server = await startServer();
  const page = await openPage(server.url, { viewport: { width: 960, height: 640 } });
  const games = {
    demolition: "Space",
    frogger: "ArrowUp",
    runner: "Space",
    "arena&option.bots=1": "ArrowRight",
  };
  for (const [game, key] of Object.entries(games)) {
    await page.goto(`${server.url}/play?name=Ada&game=${game}`);
    const watcher = await jsonClient(page, { type: "watch", room: await playing(page) });
    await page.keyboard.down(key);
    await watcher.sees((scene) => scene.players[0].keys.length === 1);
    await screenshot(page, game.split("&")[0]);
    await page.keyboard.up(key);
  }
});

test("the wall shows sixteen matches at once, enlarges one, and says how to join", async () => {
  const server = await startServer({ args: ["--lab-code", "ABC123"] });
  const page = await openPage(`${server.url}/wall#code=ABC123`, {
    viewport: { width: 1280, height: 720 },
  });
  await shows(page, (now) => now.tiles === "0");
  assert.equal(await page.textContent("#join .code"), "ABC123");
  assert.match(await page.textContent("#join"), new RegExp(`127.0.0.1:${server.port}`));
  await until("the QR code is drawn", () => page.$eval("#join img", (image) => image.naturalWidth));
  await screenshot(page, "wall-empty");

  const kinds = [
    { game: "demolition" },
    { game: "frogger" },
    { game: "adventure" },
    { game: "demolition", options: { mode: "versus", bots: "1" } },
    { game: "arena", options: { bots: "1" } },
    { game: "runner" },
  ];
  const rooms = [];
  for (let count = 0; count < 18; count++) {
    const hello = {
      type: "join",
      name: `Student ${count}`,
      code: "ABC123",
      ...kinds[count % kinds.length],
    };
    rooms.push((await jsonClient(page, hello)).welcome.room);
  }
  await shows(page, (now) => now.tiles === "16" && now.featured !== "null");
  assert.ok(rooms.includes((await state(page)).featured));
  await screenshot(page, "wall");

  await server.api("api/admin/announce", { method: "POST", body: '{"text":"Eyes up"}' });
  await page.getByText("Eyes up").waitFor();
  const [matches, news] = await Promise.all(
    ["#glcanvas", "#announcement"].map((selector) => page.locator(selector).boundingBox()),
  );
  assert.ok(matches.y + matches.height <= news.y + 1, "the announcement covers no match");
  await screenshot(page, "wall-announcement");
});
