// `make animation` writes the README's animation. Each game is played on a real server. The browser
// client then plays that replay on a clock that this script advances, one frame at a time.

import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import gifenc from "gifenc";
import { state } from "./games.js";
import { openPage, SERVER, SOURCES, startServer, until } from "./harness.js";
import { connect } from "./lab.js";
import { run } from "./natives.js";

const OUTPUT = path.join(SOURCES, "docs/games.gif");
const FRAME_MS = 80;
const FRAMES = 65;
/** A clip starts once its match is under way. */
const FIRST_TICK = 120;
const LAST_TICK = FIRST_TICK + (FRAMES * FRAME_MS * 60) / 1000 + 30;
/** A solver types a line on every tick, which no one could follow. */
const TICKS_PER_TYPED_LINE = 60;
const HINT_MS = 20_000;
const SEED = 1;
/** The picture's size in the client. The bar with a replay's controls is below it, and is cut off. */
const SCREEN = { width: 640, height: 480, bar: 60 };
const TILE = { width: 320, height: 240, gap: 6, columns: 3 };
/** A GIF has 256 colours, and the last one marks a pixel that has not changed. */
const UNCHANGED = 255;

/** Lets the game's bots fight, and returns a scene once the match is long enough. */
async function playByBots(server, game) {
  const [mode] = game.bot_modes;
  const seats = game.seats[mode][1];
  const options = mode ? { mode } : {};
  for (let seat = 0; seat < seats; seat++) {
    options[`bot${seat}`] = game.bots[seat % game.bots.length];
  }
  const host = connect(server, { type: "join", game: game.id, seed: SEED, seats, options });
  return host.sees((scene) => scene.tick >= LAST_TICK);
}

/** Plays the solver's moves in lockstep, and returns the last scene. */
async function playBySolver(server, game) {
  const pack = path.join(SOURCES, "levels", game.id, game.packs[0]);
  const { stdout } = await run(SERVER, ["solve", pack, `--seed=${SEED}`]);
  const inputs = stdout.trim().split("\n").map(JSON.parse);
  const tickOf = (input, place) =>
    input.type === "command" ? (place + 1) * TICKS_PER_TYPED_LINE : input.tick;
  const join = { type: "join", game: game.id, name: "Ada", seed: SEED };
  const player = connect(server, { ...join, options: { clock: "lockstep" } });
  await player.sees((scene) => scene.phase === "playing");
  for (let now = 1; now <= LAST_TICK; now++) {
    const due = inputs.filter((input, place) => tickOf(input, place) === now);
    for (const message of [...due, { type: "step" }]) {
      player.socket.send(JSON.stringify({ ...message, tick: undefined }));
    }
  }
  return player.sees((scene) => scene.tick === LAST_TICK);
}

/** Runs in the page. It stops the clock, and adds `drawFrame`, which advances it and draws. */
function takeOverClock() {
  const [date, start] = [Date.now(), performance.now()];
  let elapsed = 0;
  let nextFrame;
  Date.now = () => date + elapsed;
  performance.now = () => start + elapsed;
  window.requestAnimationFrame = (callback) => {
    nextFrame = callback;
  };
  window.drawFrame = (ms) => {
    elapsed += ms;
    nextFrame?.(performance.now());
  };
}

/** Runs in the page. It draws the next frame, and returns it as a tile's pixels in base64. */
function captureTile({ ms, screen, tile }) {
  window.drawFrame(ms);
  const context = new OffscreenCanvas(tile.width, tile.height).getContext("2d");
  const canvas = document.getElementById("glcanvas");
  context.drawImage(canvas, 0, 0, screen.width, screen.height, 0, 0, tile.width, tile.height);
  return new Uint8Array(context.getImageData(0, 0, tile.width, tile.height).data.buffer).toBase64();
}

/** Plays a replay in the browser client, and returns each frame's pixels. */
async function film(server, match) {
  const prepare = (page) => page.addInitScript(takeOverClock);
  const page = await openPage(`${server.url}/replay/${match}`, { prepare, fullSpeed: true });
  const drawFrame = (ms) => page.evaluate((ms) => window.drawFrame(ms), ms);
  const { width, height } = await page.locator("#glcanvas").boundingBox();
  const viewport = page.viewportSize();
  await page.setViewportSize({
    width: Math.round(viewport.width + SCREEN.width - width),
    height: Math.round(viewport.height + SCREEN.height + SCREEN.bar - height),
  });
  await until("the replay starts", async () => {
    await drawFrame(FRAME_MS);
    return Number((await state(page)).tick) > 0;
  });
  // The replay is paused while the client's first hint about keys fades.
  await page.keyboard.press("Space");
  for (const ms of [FRAME_MS, HINT_MS]) await drawFrame(ms);
  await page.keyboard.press("Space");
  await until("the replay reaches the clip's start", async () => {
    await drawFrame(FRAME_MS);
    return Number((await state(page)).tick) >= FIRST_TICK;
  });
  const frames = [];
  while (frames.length < FRAMES) {
    const pixels = await page.evaluate(captureTile, { ms: FRAME_MS, screen: SCREEN, tile: TILE });
    frames.push(Buffer.from(pixels, "base64"));
  }
  await page.close();
  return frames;
}

/** Lays one frame of each clip out in centred rows. The rest of the picture is transparent. */
function layOut(tiles) {
  const [across, down] = [TILE.width + TILE.gap, TILE.height + TILE.gap];
  const width = TILE.columns * across - TILE.gap;
  const height = Math.ceil(tiles.length / TILE.columns) * down - TILE.gap;
  const pixels = new Uint8Array(width * height * 4);
  for (const [place, tile] of tiles.entries()) {
    const row = Math.floor(place / TILE.columns);
    const inRow = Math.min(TILE.columns, tiles.length - row * TILE.columns);
    const left = ((place % TILE.columns) + (TILE.columns - inRow) / 2) * across;
    for (let y = 0; y < TILE.height; y++) {
      const line = tile.subarray(y * TILE.width * 4, (y + 1) * TILE.width * 4);
      pixels.set(line, ((row * down + y) * width + left) * 4);
    }
  }
  return { width, height, pixels };
}

function encodeGif(pictures) {
  const samples = pictures.filter((_, frame) => frame % 10 === 0).map(({ pixels }) => pixels);
  const palette = gifenc.quantize(new Uint8Array(Buffer.concat(samples)), UNCHANGED);
  const fullPalette = Array.from({ length: 256 }, (_, index) => palette[index] ?? [0, 0, 0]);
  const gif = gifenc.GIFEncoder();
  let previous;
  for (const { width, height, pixels } of pictures) {
    const colours = gifenc.applyPalette(pixels, palette);
    const changes = colours.map((colour, at) =>
      colour === previous?.[at] || pixels[4 * at + 3] === 0 ? UNCHANGED : colour,
    );
    gif.writeFrame(changes, width, height, {
      palette: previous ? undefined : fullPalette,
      delay: FRAME_MS,
      transparent: true,
      transparentIndex: UNCHANGED,
      // Each frame is drawn over the one before.
      dispose: 1,
    });
    previous = colours;
  }
  gif.finish();
  return gif.bytes();
}

test("the README's animation is written", async () => {
  const server = await startServer();
  const games = await server.api("api/games");
  const play = (game) => (game.bots.length > 0 ? playByBots : playBySolver)(server, game);
  const clips = [];
  for (const { match } of await Promise.all(games.map(play))) clips.push(await film(server, match));
  const pictures = clips[0].map((_, frame) => layOut(clips.map((clip) => clip[frame])));
  fs.writeFileSync(OUTPUT, encodeGif(pictures));
});
