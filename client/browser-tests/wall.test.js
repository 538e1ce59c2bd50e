import assert from "node:assert/strict";
import { test } from "node:test";
import { shows, state } from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";
import { connect, MAP, play, send } from "./lab.js";

const PROJECTOR = { viewport: { width: 1920, height: 1080 } };
const NAMES = ["Ada Lovelace", "王小明", "ليلى حسن", "Zoë Müller", "Grace Hopper", "Аня"];
const KINDS = [
  { game: "arena", options: { bots: "1" } },
  { game: "demolition", options: { mode: "versus", bots: "3" } },
  { game: "frogger" },
  { game: "demolition" },
  { game: "adventure" },
  { game: "runner" },
];

/** Opens matches of every game, and gives their codes. Their players ask for few scenes. */
function openMatches(server, count) {
  const open = async (_, number) => {
    const hello = { name: NAMES[number % NAMES.length], ...KINDS[number % KINDS.length] };
    const { latest, socket } = connect(server, { type: "join", ...hello });
    const { room } = await until("the player is welcomed", () => latest.welcome);
    socket.onmessage = null;
    return room;
  };
  return Promise.all(Array.from({ length: count }, open));
}

/** Runs in the page. Gives each caption's box, and the size of each name and score in it. */
function measureCaptions() {
  return [...document.querySelectorAll("#captions li")].map((caption) => {
    const box = caption.getBoundingClientRect();
    const texts = [...caption.querySelectorAll(".name span, .score:not(:empty)")].map((text) => ({
      text: text.textContent,
      size: Number.parseFloat(getComputedStyle(text).fontSize),
      isCut:
        text.scrollWidth > text.clientWidth ||
        text.getBoundingClientRect().right > text.parentElement.getBoundingClientRect().right + 2 ||
        text.getBoundingClientRect().bottom > box.bottom + 1,
    }));
    return { room: caption.dataset.room, bottom: box.bottom, texts };
  });
}

/** Waits until the tiles have glided to their places, with every name whole and large enough. */
async function readableCaptions(page, count) {
  let captions;
  await until(`${count} captions can be read`, async () => {
    captions = await page.evaluate(measureCaptions);
    const { featured } = await state(page);
    const isReadable = ({ room, texts }) =>
      texts.length > 0 &&
      texts.every(({ size, isCut }) => !isCut && size >= (room === featured ? 40 : 24));
    const hasFeatured = captions.some(({ room }) => room === featured);
    return captions.length === count && hasFeatured && captions.every(isReadable);
  })
    .catch((error) => assert.fail(`${error.message}: ${JSON.stringify(captions)}`))
    .finally(() => screenshot(page, `wall-of-${count}`));
  return captions;
}

test("at 1080p, names in any script and their scores read from the back of the room", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/wall`, PROJECTOR);
  await openMatches(server, 4);
  await readableCaptions(page, 4);
  await openMatches(server, 12);
  const captions = await readableCaptions(page, 16);
  const written = captions.flatMap(({ texts }) => texts.map(({ text }) => text));
  for (const name of NAMES) assert.ok(written.includes(name), name);
  assert.ok(written.filter((text) => /^\d+$/.test(text)).length >= 16);

  await screenshot(page, "wall-quiet");
  await send(server, "POST", "announce", { text: "Five minutes are left. ".repeat(4) });
  const news = await page.locator("#announcement:visible").boundingBox();
  await until("the announcement covers no name", async () =>
    (await readableCaptions(page, 16)).every(({ bottom }) => bottom <= news.y),
  );

  await send(server, "PUT", "settings", { hide_names: true });
  await until("the names are hidden", async () =>
    (await page.locator("#captions .name").allTextContents()).every((name) =>
      /^Player \d$/.test(name),
    ),
  );
});

test("a wall of sixteen on a slow machine loses no tile", async () => {
  const server = await startServer();
  const rooms = await openMatches(server, 16);
  const sockets = [];
  const prepare = async (page) => {
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => payload.includes('"watch"') && sockets.push(socket)),
    );
    const session = await page.context().newCDPSession(page);
    await session.send("Emulation.setCPUThrottlingRate", { rate: 20 });
  };
  const page = await openPage(`${server.url}/wall`, { ...PROJECTOR, prepare });
  for (const count of [1, 6, 11, 16]) await shows(page, (now) => Number(now.tiles) >= count);
  // A socket is given up after 10 s without a welcome, or 4 s without a pong.
  const watcher = connect(server, { type: "watch", room: rooms[0], every: 30 });
  const { tick } = await watcher.sees(() => true);
  await watcher.sees((scene) => scene.tick > tick + 11 * 60);
  assert.equal((await state(page)).tiles, "16");
  assert.deepEqual(
    sockets.map((socket) => socket.isClosed()),
    rooms.map(() => false),
  );
});

test("the side of the wall cuts no address or row, and warns of sleep on plain HTTP", async () => {
  // With its path, this is longer than any address on a lab's network.
  const address = "lab.test:17878/the-arcade-of-the-lab";
  const server = await startServer({
    args: ["--public-url", `http://${address}`],
    levels: { "demolition/short/map.txt": MAP },
  });
  const win = async (name) => (await play(server, { pack: "short", name })).win();
  await Promise.all([...NAMES, "Bo", "Cy"].map(win));
  const viewport = { width: 1920, height: 800 };
  const page = await openPage(`http://lab.test:${server.port}/wall`, { viewport });
  await page.getByText("cannot keep the screen awake over plain HTTP").waitFor();
  await page.locator("#board li").nth(7).waitFor();
  await page.locator("#join img").waitFor();
  assert.equal(await page.textContent("#board p"), "short · solo");
  const { side, lines, list, rows } = await page.evaluate(() => {
    const boxes = (selector) =>
      [...document.querySelectorAll(selector)].map((it) => it.getBoundingClientRect().toJSON());
    const [[side], lines, [list]] = ["aside", ".address span", "#board ol"].map(boxes);
    return { side, lines, list, rows: boxes("#board li") };
  });
  assert.deepEqual(await page.locator(".address span").allTextContents(), address.split(/(?=\/)/));
  assert.ok(lines.every((it) => it.left >= side.left && it.right <= side.right && it.height < 60));
  const shown = rows.filter(({ left }) => left < list.right - 1);
  assert.ok(
    shown.length > 0 && shown.length < 8 && shown.every((row) => row.bottom <= list.bottom),
  );
  await screenshot(page, "wall-side");
});
