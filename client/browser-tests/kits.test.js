// A student downloads the Java kit and runs its Snake, which classmates play by a link.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { jsonClient, press, says, shows } from "./games.js";
import { launch, openPage, scratchFolder, screenshot, startServer, until } from "./harness.js";

const run = promisify(execFile);
/** This flag only saves CPU. */
const QUICK_JVM = "-XX:TieredStopAtLevel=1";

/** Follows the lobby's link to the Java kit, and gives the kit's folder and the lab's link. */
async function downloadKit(page) {
  await page.getByRole("link", { name: "Write a game" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download the Java kit" }).click(),
  ]);
  await screenshot(page, "kits", { fullPage: true });
  const folder = scratchFolder();
  await run("python3", ["-m", "zipfile", "--extract", await download.path(), folder]);
  return { cwd: path.join(folder, "labcade-java"), link: await page.textContent("#lab-link") };
}

test("two people play the Java Snake by a link while a third watches, and its replay plays", async () => {
  const server = await startServer({ args: ["--lab-code", "ABC123"] });
  const cy = await openPage(`${server.url}/#code=ABC123`);
  const { cwd, link } = await downloadKit(cy);
  await run("javac", [`-J${QUICK_JVM}`, "Snake.java"], { cwd });
  const snake = launch("java", [QUICK_JVM, `-Duser.home=${scratchFolder()}`, "Snake"], { cwd });
  let printed = "";
  snake.stdout.on("data", (text) => {
    printed += text;
  });
  snake.stdin.end(`${link}\n2\n`);
  const [invitation, room] = await until("Snake prints its link", () =>
    printed.match(/^http\S+room=(\w+)\S*\n/m),
  );

  const accept = async (name) => {
    const page = await openPage(invitation.trim());
    await page.getByRole("textbox", { name: "Your name" }).fill(name);
    return page;
  };
  const [ada, bo] = await Promise.all([accept("Ada"), accept("Bo")]);
  await ada.keyboard.press("Enter");
  await shows(ada, (now) => now.phase === "waiting");
  await cy.goto(`${server.url}/watch/${room}`);
  await shows(cy, (now) => now.phase === "waiting");
  const witness = await jsonClient(cy, { type: "watch", room, code: "ABC123" });
  await bo.keyboard.press("Enter");

  // A key that is held through the countdown is down on the first tick, however slow the pages are.
  // Ada turns into the near wall, and Bo towards the far one.
  await Promise.all([ada, bo].map((page) => shows(page, (now) => now.phase === "countdown")));
  await Promise.all([ada.keyboard.down("ArrowUp"), bo.keyboard.down("ArrowDown")]);
  await screenshot(ada, "snake-countdown");
  const end = await witness.sees((scene) => scene.phase === "ended");
  const heads = end.entities.filter((entity) => entity.kind === "head");
  assert.equal(end.hud.winner, 1);
  assert.equal(heads[0].y, 0, "Ada steered up");
  assert.ok(heads[1].y > 6 * 32, "Bo steered down");
  await Promise.all([ada, bo, cy].map((page) => shows(page, (now) => now.phase === "ended")));
  await says(cy, "Bo wins");
  await screenshot(cy, "snake-result");

  // The players' own link shows the room to someone who finds no seat.
  await cy.goto(`${server.url}/play?room=${room}&name=Cy`);
  await says(cy, "Bo wins");
  await says(cy, "you are watching");

  await cy.goto(`${server.url}/replay/${end.match}#t=${end.tick}`);
  await shows(cy, (now) => Number(now.tick) === end.tick && now.phase === "ended");
  await press(cy, "Home");
  await press(cy, ".");
  await shows(cy, (now) => now.tick === "1" && now.paused === "true");
  await screenshot(cy, "snake-replay");
  await press(cy, "Space");
  await shows(cy, (now) => Number(now.tick) === end.tick && now.phase === "ended");
});
