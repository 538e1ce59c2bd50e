import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonClient, playing, shows } from "./games.js";
import { openPage, screenshot, startServer } from "./harness.js";

/** A string is typed; a list is a click, or a drag, in the stage's pixels. */
// biome-ignore format: a step a line would bury the story
const WIN = [
  [150, 248], [162, 322, 320, 592], [498, 210], "n", "w", "nibble ivy", [100, 224], [310, 172],
  "e", "n", "thump", [32, 592, 428, 316], "s", "e", "s", "s", [322, 218], "n", "n", "e",
  [126, 592, 250, 290], "give bun to duck", "e", "abracabbage", [134, 236], [330, 198], "n", "w",
  "drop bowl", "wear bowl", "w", "w", "use can on carrot", "pull carrot", "e", "n",
  "use fizz on rocket", "shake rocket", "nibble stage",
];
const STAGE = { width: 640, height: 624 };

async function start(options) {
  const server = await startServer();
  const page = await openPage(`${server.url}/play?game=adventure&pack=bunnies&name=Ada`, options);
  const watcher = await jsonClient(page, { type: "watch", room: await playing(page) });
  return { page, watcher };
}

test("the bunny world is won with typing, clicks and drags", async () => {
  const { page, watcher } = await start();
  const { y: top } = await page.locator("#glcanvas").boundingBox();
  await page.setViewportSize({ width: STAGE.width, height: STAGE.height + top });
  let scene = await watcher.sees(() => true);
  for (const [index, step] of WIN.entries()) {
    if (typeof step === "string") {
      await page.keyboard.type(`${step}\n`);
    } else {
      await page.mouse.move(step[0], step[1] + top);
      await page.mouse.down();
      if (step.length > 2) await page.mouse.move(step[2], step[3] + top, { steps: 3 });
      await page.mouse.up();
    }
    const before = JSON.stringify(scene.log);
    scene = await watcher.sees(({ log }) => JSON.stringify(log) !== before);
    await shows(page, (now) => Number(now.tick) >= scene.tick);
    if (index === 7) await screenshot(page, "adventure");
  }
  await shows(page, (now) => now.phase === "won");
});

test("the command line takes accents, composed text and a paste", async () => {
  const { page, watcher } = await start({ permissions: ["clipboard-read", "clipboard-write"] });
  await page.keyboard.type("a slip");
  await page.keyboard.press("Control+u");
  await page.keyboard.type("take é");
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "^", selectionStart: 1, selectionEnd: 1 });
  await input.send("Input.insertText", { text: "ê" });
  await page.evaluate(() => navigator.clipboard.writeText("ñux"));
  await page.keyboard.press("ControlOrMeta+v");
  await page.keyboard.press("Backspace");
  await shows(page, (now) => now.line === "take éêñu");
  await page.keyboard.press("Enter");
  await watcher.sees(({ log }) => log.some((line) => line.includes("take éêñu")));
});

test("a phone types into a real field", async () => {
  const { page, watcher } = await start({
    viewport: { width: 375, height: 667 },
    hasTouch: true,
    isMobile: true,
  });
  await page.getByRole("textbox", { name: "Command" }).fill("look café");
  await page.getByRole("button", { name: "Send" }).tap();
  await watcher.sees(({ log }) => log.some((line) => line.includes("look café")));
  await page.getByRole("log").getByText("look café").waitFor();
  assert.equal(await page.inputValue("form.command input"), "");
  assert.equal(await page.locator("#said .heading").first().textContent(), "Your Snug Burrow");
  await screenshot(page, "phone-adventure");
});
