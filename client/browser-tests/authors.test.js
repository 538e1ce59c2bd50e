import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { playing, shows } from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";
import { enrol, LAPTOP, MAP, press, send, upload } from "./lab.js";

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

test("two packs of one name can both be chosen, and show their authors", async () => {
  const server = await startServer();
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  for (const author of [ada, bo]) await upload(server, author, "demolition", "my-demolition", MAP);
  const [adas] = await server.api("api/admin/packs");
  await send(server, "PUT", `uploads/${adas.id}/approval`, {});

  const page = await openPage(`${server.url}/#player=${bo.code}`, LAPTOP);
  const card = page.locator("[data-game=demolition]");
  await card.locator("summary").click();
  const packs = card.locator("[name=pack] option", { hasText: "my-demolition" });
  assert.deepEqual((await packs.allInnerTexts()).sort(), [
    "my-demolition (Ada)",
    "my-demolition (Bo)",
  ]);
  for (const author of ["Ada", "Bo"]) {
    await card.locator("[name=pack]").selectOption({ label: `my-demolition (${author})` });
    await press(page, "Play Demolition Man");
    await playing(page);
    for (const key of ["ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
    await shows(page, (now) => now.phase === "won");
    await page.goto(server.url);
    for (const list of ["#replays", "#boards"]) {
      await page.locator(list).getByText(`my-demolition (${author}) ·`).waitFor();
    }
    await card.locator("summary").click();
  }
  await screenshot(page, "lobby-authors", { fullPage: true });
});
