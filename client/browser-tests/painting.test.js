// The editor's picture: a level of each game is made by mouse alone, and then played in place.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileText, onScreen, pixels, selectText, stroke, textBecomes } from "./editing.js";
import { CORRIDOR, PLAY_CORRIDOR, playing, repeat, shows } from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";

/** The middle of a cell that is 32 pixels wide, and of one that is 64. */
const cell = (col, row) => [col * 32 + 16, row * 32 + 16];
const bigCell = (col, row) => [col * 64 + 32, row * 64 + 32];
const click = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function openTemplate(game) {
  const server = await startServer();
  const [{ code }] = await server.api("api/admin/roster", {
    method: "PUT",
    body: "Name\nStudent A",
  });
  const viewport = { width: 1280, height: 760 };
  const page = await openPage(`${server.url}/editor?game=${game}#player=${code}`, { viewport });
  page.expectedFaults = /422/;
  await page.locator(".overlay").waitFor();
  return { server, page };
}

/** Waits for the level to be played in the picture's place, and gives its frame. */
async function trial(page) {
  const frame = await (await page.locator("iframe.trial").elementHandle()).contentFrame();
  await shows(frame, (now) => now.phase);
  return frame;
}

function pressUntilWon(page, frame, key) {
  return repeat(
    frame,
    () => page.keyboard.press(key),
    (now) => now.phase === "won",
  );
}

test("a maze is painted, solved, and won in place without being saved", async () => {
  const { server, page } = await openTemplate("demolition");
  await click(page, "Box");
  await stroke(page, "Erase", cell(1, 1), cell(13, 11));
  await page.getByText("there is no goal").first().waitFor();
  await click(page, "Box");
  await stroke(page, "Solid wall", cell(1, 2), cell(5, 2), cell(5, 1));
  await stroke(page, "Start", cell(1, 1));
  await stroke(page, "Goal", cell(8, 1));
  const map = await textBecomes(page, (text) => text.includes("G"));
  assert.deepEqual(map.split("\n").slice(1, 4), [
    "WP   W  G     W",
    "WWWWWW        W",
    "W             W",
  ]);
  await click(page, "Solve");
  await page.locator(".overlay .stuck").waitFor();

  await stroke(page, "Move", cell(8, 1), cell(4, 1));
  await textBecomes(page, (text) => text.includes("WP  GW  "));
  await click(page, "Solve");
  assert.equal(await page.locator(".overlay .trail").getAttribute("d"), "M48,48L144,48");
  await page.keyboard.press("F5");
  await pressUntilWon(page, await trial(page), "ArrowRight");
  await page.keyboard.press("F5");
  await page.locator(".overlay").waitFor();
  assert.deepEqual(await server.api("api/admin/packs"), []);
  await until("the room has closed", async () => (await server.api("api/rooms")).length === 0);
});

test("typing and painting share one undo, and the picture follows both", async () => {
  const { page } = await openTemplate("demolition");
  const steps = [[await fileText(page), await pixels(page)]];
  const note = async () => {
    await page.mouse.move(0, 0);
    await page.locator(".overlay .pointer").waitFor({ state: "detached" });
    const [text, picture] = steps.at(-1);
    await textBecomes(page, (now) => now !== text);
    await until("the picture changes", async () => (await pixels(page)) !== picture);
    steps.push([await fileText(page), await pixels(page)]);
  };
  await selectText(page, 18, 19);
  await page.keyboard.type("b");
  await note();
  await stroke(page, "Brick wall", cell(1, 5), cell(6, 5));
  await textBecomes(page, (text) => text.includes("WBBBBBB       W"));
  await note();
  assert.ok(steps[2][0].includes("WPb "), "painting keeps what was typed");

  for (const [key, step] of [
    ["z", 1],
    ["z", 0],
    ["y", 1],
    ["Shift+z", 2],
  ]) {
    await page.keyboard.press(`ControlOrMeta+${key}`);
    await textBecomes(page, (text) => text === steps[step][0]);
    await until("the picture is back", async () => (await pixels(page)) === steps[step][1]);
  }
});

test("a board's lanes, traffic and homes are painted, and it is won in place", async () => {
  const { page } = await openTemplate("frogger");
  await stroke(page, "Grass", bigCell(5, 1), bigCell(5, 5));
  await stroke(page, "Erase", bigCell(0, 3));
  await stroke(page, "Erase", bigCell(8, 0));
  await stroke(page, "Road", bigCell(5, 4));
  await stroke(page, "Log", bigCell(5, 4));
  await page.getByText("That goes in a water lane.").waitFor();
  await stroke(page, "Truck", bigCell(9, 4));
  await stroke(page, "Move", bigCell(2, 0), bigCell(5, 0));
  await textBecomes(page, (text) => text.includes('"exit", "position": 5'));
  await stroke(page, "Move", bigCell(2, 4));
  await page.getByRole("button", { name: "Speed: less" }).dblclick();
  const { lanes } = JSON.parse(await textBecomes(page, (text) => !text.includes('"speed": 64')));
  assert.deepEqual(lanes[2], {
    type: "road",
    speed: 0,
    objects: [{ type: "truck1", position: 9 }],
  });
  assert.equal(lanes.flatMap(({ objects = [] }) => objects).length, 2);
  await click(page, "Try it");
  await pressUntilWon(page, await trial(page), "ArrowUp");
});

test("a run's ground and things are painted, and it is won in place", async () => {
  const { page } = await openTemplate("runner");
  await page.getByRole("button", { name: "Length: less" }).click({ clickCount: 7 });
  await textBecomes(page, (text) => text.includes('"width": 756'));
  await stroke(page, "Pit", [272, 300], [560, 300]);
  await textBecomes(page, (text) => text.includes('{"width": 320, "height": 0}'));
  await click(page, "Solve");
  await page.locator(".overlay .stuck").waitFor();
  await stroke(page, "Ground", [272, 312], [560, 312]);
  await stroke(page, "Gem", [412, 276]);
  const { blocks, things } = JSON.parse(await textBecomes(page, (text) => text.includes("gem")));
  assert.deepEqual(blocks, [{ width: 756, height: 64 }]);
  assert.deepEqual(things[0], { kind: "gem", x: 400, lift: 8 });
  await click(page, "Try it");
  await pressUntilWon(page, await trial(page), "ArrowRight");
});

test("an arena is painted, given a theme, and fought in against a bot", async () => {
  const { server, page } = await openTemplate("arena");
  const rows = (await fileText(page)).trimEnd().split("\n");
  const [right, bottom] = [rows[0].length - 1, rows.length - 1];
  await click(page, "Box");
  await stroke(page, "Erase", cell(0, 0), cell(right, bottom));
  await stroke(page, "Block", cell(0, bottom), cell(right, bottom));
  await stroke(page, "Sideways platform", cell(10, 8), cell(12, 8));
  for (const col of [5, 20]) await stroke(page, "Spawn point", cell(col, bottom - 1));
  const map = await textBecomes(page, (text) => text.split("S").length === 3);
  assert.equal(map.replace(/[\s.]/g, ""), `---SS${"#".repeat(right + 1)}`);
  await page.getByLabel("Theme").selectOption("jungle");
  await textBecomes(page, (text) => text.includes('"theme": "jungle"'));
  await click(page, "Try it");
  const frame = await trial(page);
  await repeat(
    frame,
    () => page.keyboard.press("Space"),
    (now) => Number(now.tick) > 30,
  );
  const [{ pack, players }] = await server.api("api/rooms");
  assert.deepEqual([pack, players], ["(draft)", ["Student A", "easy bot"]]);
});

test("a world gains a shape and a page on its map, and is won in place", async () => {
  const { page } = await openTemplate("adventure");
  await stroke(page, "Move", [290, 170], [90, 70]);
  await textBecomes(page, (text) =>
    /^(Keyhole|Doorway 3 n hide) at (79|80|81),(59|60|61)$/m.test(text),
  );
  await stroke(page, "Thing to carry", [400, 200]);
  await page.getByRole("button", { name: "shapes/thing-1.txt" }).waitFor();
  await click(page, "Add a page to the west");
  await textBecomes(page, (text) => text.endsWith("#East\nPorch\n"));
  await page.locator(".level-map [aria-current=true]", { hasText: "Page 1" }).waitFor();
  await page.getByLabel("End").selectOption("Page 1");
  await textBecomes(page, (text) => text.includes("#End\nPage 1"));
  await click(page, "Solve");
  assert.equal(await page.locator(".steps").innerText(), "west");
  await screenshot(page, "editor-world");
  await click(page, "Try it");
  const frame = await trial(page);
  await playing(frame);
  await page.keyboard.type("west\n");
  await shows(frame, (now) => now.phase === "won");
});

test("a broken file keeps its last picture, and a level can be painted by keyboard", async () => {
  const { page } = await openTemplate("frogger");
  const board = await fileText(page);
  await selectText(page, 0, 0);
  await page.keyboard.type("x");
  await page.locator(".outdated .picture").waitFor();
  await page.mouse.click(...(await onScreen(page, bigCell(5, 6))), { button: "right" });
  await page.keyboard.press("ControlOrMeta+z");
  await page.locator(".outdated").waitFor({ state: "detached" });
  assert.equal(await fileText(page), board);

  await page.mouse.move(0, 0);
  await page.getByRole("button", { name: "Start", exact: true }).press("Enter");
  for (const key of ["ArrowLeft", "Space"]) await page.getByRole("application").press(key);
  await textBecomes(page, (text) => text.includes('"start": [4, 3]'));
});

test("players and spectators download nothing of the editor", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const requested = [];
  const prepare = (page) => page.on("request", (request) => requested.push(request.url()));
  const page = await openPage(server.url, { prepare });
  await page.locator("[data-game=demolition]").waitFor();
  await page.goto(`${server.url}/${PLAY_CORRIDOR}`);
  await playing(page);
  await page.goto(`${server.url}/wall`);
  await shows(page, (now) => now.tiles);
  const ofEditor = () => requested.filter((url) => /static\/(editor|codemirror)/.test(url));
  assert.deepEqual(ofEditor(), []);
  await page.goto(`${server.url}/editor`);
  await until("the editor's files are told apart", () => ofEditor().length > 10);
});
