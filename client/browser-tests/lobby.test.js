import assert from "node:assert/strict";
import { test } from "node:test";
import { shows } from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";
import { enrol, LAPTOP, MAP, PHONE, play, press } from "./lab.js";

const SHORT = { "demolition/short/map.txt": MAP };

/** Opens the lobby as a guest who has typed their name. */
async function openLobby(server, name, options = LAPTOP) {
  const page = await openPage(server.url, options);
  await page.getByLabel("Your name").fill(name);
  return page;
}

/** Sets menus of a game's card. */
async function choose(page, game, choices) {
  const card = page.locator(`[data-game=${game}]`);
  await card.getByText("Packs and options").click();
  for (const [name, value] of Object.entries(choices)) {
    await card.locator(`select[name="${name}"]`).selectOption(value);
  }
}

/** Waits until the page has a seat, and gives its room's code. */
async function seated(page) {
  await page.waitForURL(/play\?room=/);
  return new URL(page.url()).searchParams.get("room");
}

const roomCodes = async (server) => (await server.api("api/rooms")).map(({ room }) => room);

test("Play leaves to the pack whatever the player has not chosen", async () => {
  const levels = { "demolition/duel/map.txt": "WWWWWWW\nW1   2W\nW     W\nWWWWWWW\n" };
  const server = await startServer({ levels });
  const page = await openLobby(server, "Ada");
  await choose(page, "demolition", { pack: "duel" });
  await screenshot(page, "lobby-options");
  await press(page, "Play Demolition Man");
  await seated(page);
  const [{ pack, free_seats }] = await server.api("api/rooms");
  assert.deepEqual([pack, free_seats], ["duel", 1]);
});

test("a match that was left by the logo can be resumed or ended, and Play replaces it", async () => {
  const server = await startServer();
  const page = await openLobby(server, "Ada", PHONE);
  const leave = async () => {
    await page.getByRole("link", { name: "LABCADE" }).click();
    await page.getByRole("heading", { name: "Your match" }).waitFor();
  };
  await press(page, "Play Demolition Man");
  const first = await seated(page);
  await leave();
  await screenshot(page, "lobby-held-phone");
  await page.getByRole("link", { name: "Resume" }).click();
  await shows(page, (now) => now.status === "live");
  assert.equal(await seated(page), first);

  await leave();
  await press(page, "Play Frogger");
  const second = await seated(page);
  assert.deepEqual(await roomCodes(server), [second]);
  await leave();
  await press(page, "End");
  await page.locator("#held").waitFor({ state: "detached" });
  assert.deepEqual(await roomCodes(server), []);
});

test("two students meet by Quick match", async () => {
  const server = await startServer();
  const rooms = [];
  for (const name of ["Ada", "Bo"]) {
    const page = await openLobby(server, name);
    await press(page, "Quick match of Demolition Man");
    rooms.push(await seated(page));
  }
  assert.equal(rooms[0], rooms[1]);
  assert.deepEqual((await server.api("api/rooms"))[0].players, ["Ada", "Bo"]);
});

test("a slowed match is played from the lobby, and has its own high scores", async () => {
  const server = await startServer({ levels: SHORT });
  await (await play(server, { pack: "short", name: "Bo" })).win();
  const page = await openLobby(server, "Ada");
  await choose(page, "demolition", { pack: "short", "option.speed": "50" });
  await press(page, "Play Demolition Man");
  await shows(page, (now) => now.status === "live");
  for (const _ of [1, 2]) await page.keyboard.press("ArrowRight");
  await shows(page, (now) => now.phase === "won");
  await page.goto(server.url);
  const slowed = page.locator("#boards .card", { hasText: "50 % speed" });
  assert.deepEqual(await slowed.locator("td:first-child").first().textContent(), "Ada");
  assert.equal(await page.locator("#boards .card").count(), 2);
});

test("a live player is found without their accents", async () => {
  const server = await startServer();
  for (const name of ["Zoë", "Łukasz", "Bo"]) await play(server, { game: "adventure", name });
  const page = await openPage(server.url, LAPTOP);
  for (const [typed, name] of Object.entries({ ZOE: "Zoë", luk: "Łukasz" })) {
    await page.getByLabel("Find a player").fill(typed);
    const names = page.locator("#live strong");
    await until(`${name} is found`, async () => String(await names.allTextContents()) === name);
  }
});

test("an old replay is found by a name, as one's own, and by going back", async () => {
  const server = await startServer({ levels: SHORT });
  const names = Array.from({ length: 22 }, (_, number) => `Student ${number}`);
  const [zoe, ...others] = await enrol(server, ["Zoë", ...names]);
  const win = async (who) => (await play(server, { pack: "short", ...who })).win();
  await win({ player: zoe.code });
  await Promise.all(others.map(({ code }) => win({ player: code })));
  const page = await openPage(`${server.url}/#player=${zoe.code}`, LAPTOP);
  const listed = (check) =>
    until(`the list has ${check}`, async () =>
      check(await page.locator("#replays strong").allTextContents()),
    );
  const hasNewest = (names) => names.length === 20 && !names.includes("Zoë");
  await listed(hasNewest);
  await press(page, "More replays");
  await listed((names) => names.length === 23 && names.at(-1) === "Zoë");
  assert.equal(await page.getByRole("button", { name: "More replays" }).count(), 0);
  await screenshot(page, "lobby", { fullPage: true });

  await page.getByLabel("Search the replays").fill("zoe");
  await listed((names) => String(names) === "Zoë");
  await page.getByLabel("Search the replays").fill("");
  await listed(hasNewest);
  await page.getByLabel("Only mine").check();
  await listed((names) => String(names) === "Zoë");
});
