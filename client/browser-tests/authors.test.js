import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { shows } from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";

test("a fighter sent in from the lobby meets ours, and a faulty one is shown its line", async () => {
  const server = await startServer();
  const page = await openPage(server.url, { viewport: { width: 960, height: 640 } });
  page.expectedFaults = /422/;
  const card = page.locator("[data-game=arena]");
  await card.locator("summary").click();
  await card.getByLabel("Against").selectOption("hard");
  const send = (text) =>
    card
      .locator("input[type=file]")
      .setInputFiles({ name: "My Hopper.gal", mimeType: "text/plain", buffer: Buffer.from(text) });

  await send("Player(S) {\n* (S)\n| True ? move(N) : (S)\n}");
  await card
    .getByRole("alert")
    .getByText(/Line 3: .*Move/)
    .waitFor();
  await screenshot(page, "fighter-fault", { fullPage: true });
  await send("Player(S) {\n* (S)\n| True ? Move(N) : (S)\n}");
  await shows(page, (now) => now.phase === "playing" && now.live === "true");
  const [{ players }] = await server.api("api/rooms");
  assert.deepEqual(players, ["my-hopper", "hard bot"]);
  await page.keyboard.press("i");
  await shows(page, (now) => Number(now.tick) > 90);
  await screenshot(page, "fighter");
});

test("a pack's faults show in the lobby until its file is mended", async () => {
  const map = "demolition/mine/map.txt";
  const server = await startServer({ levels: { [map]: "WWWW\nWP<W\nWGWW\nWWWW\n" } });
  const page = await openPage(server.url);
  const card = page.locator("[data-game=demolition]");
  await card.getByText(/mine\/map.txt:2: /).waitFor();

  fs.writeFileSync(path.join(server.folder, "levels", map), "WWWW\nWPGW\nWWWW\n");
  await until("the pack is on offer", () => card.locator("option[value=mine]").count());
  assert.equal(await card.locator("p.error").count(), 0);
});
