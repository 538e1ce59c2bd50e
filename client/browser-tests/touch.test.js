// Menus, help, end screens and the spectator's bar, by touch alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CORRIDOR,
  drawnButton,
  PLAY_CORRIDOR,
  playing,
  repeat,
  says,
  shows,
  tapDrawn,
} from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";

const phone = (width, height) => ({ viewport: { width, height }, hasTouch: true, isMobile: true });
const tapButton = (page, name) =>
  page.locator("header, #controls").getByRole("button", { name }).tap();

/** Checks that every button, drawn or not, is large enough for a finger and is on the screen. */
async function checkTargets(page) {
  const boxes = await page.locator("button:visible").evaluateAll((buttons) =>
    buttons.map((it) => ({
      name: it.ariaLabel ?? it.textContent,
      box: it.getBoundingClientRect(),
    })),
  );
  const { width, height } = page.viewportSize();
  const isBad = ({ box }) =>
    Math.min(box.width, box.height) < 44 ||
    box.left < 0 ||
    box.right > width ||
    box.bottom > height;
  assert.deepEqual(boxes.filter(isBad), []);
}

/** Drags a finger up or down the middle of the page. */
async function swipe(page, from, to) {
  const session = await page.context().newCDPSession(page);
  const x = page.viewportSize().width / 2;
  const touch = (type, touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", [{ x, y: from }]);
  for (const y of [(from + to) / 2, to]) await touch("touchMove", [{ x, y }]);
  await touch("touchEnd", []);
}

test("a phone taps Help, Sound, Play again, and pause in a replay", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const page = await openPage(`${server.url}/${PLAY_CORRIDOR}&name=Ada`, phone(390, 720));
  await says(page, "Press a button to start");
  await tapButton(page, "Menu");
  await tapDrawn(page, "Sound on");
  await drawnButton(page, "Sound off");
  await checkTargets(page);
  await screenshot(page, "phone-menu");
  await tapDrawn(page, "Help");
  await says(page, "Use the buttons under the picture");
  await screenshot(page, "phone-help");
  await swipe(page, 600, 200);
  await screenshot(page, "phone-help-scrolled");
  await tapDrawn(page, "Close");
  await says(page, "Press a button to start");

  await repeat(
    page,
    () => tapButton(page, "left"),
    (now) => Number(now.tick) > 240,
  );
  await repeat(
    page,
    () => tapButton(page, "right"),
    (now) => now.phase === "won",
  );
  await drawnButton(page, "Play again");
  await checkTargets(page);
  await screenshot(page, "phone-end");
  await tapDrawn(page, "Play again");
  await shows(page, (now) => now.hold === "start" && now.level === "0");

  const { id } = await until("the replay is listed", async () =>
    (await server.api("api/replays")).find((replay) => replay.ticks > 0),
  );
  await page.goto(`${server.url}/replay/${id}`);
  await shows(page, (now) => now.phase === "won" && now.paused === "true");
  await checkTargets(page);
  for (const _ of [1, 2]) await tapDrawn(page, "Slower");
  await tapDrawn(page, "Play");
  await tapDrawn(page, "Pause");
  await shows(page, (now) => now.phase === "playing" && now.paused === "true");
  await screenshot(page, "phone-replay");
});

test("on its side, a phone scrolls the menu with a finger, and pauses a live match", async () => {
  const server = await startServer({ levels: CORRIDOR });
  const player = await openPage(`${server.url}/${PLAY_CORRIDOR}&name=Ada`, phone(720, 360));
  const room = await playing(player);
  await repeat(
    player,
    () => tapButton(player, "left"),
    (now) => Number(now.tick) > 60,
  );

  const spectator = await openPage(`${server.url}/watch/${room}`, phone(360, 640));
  await tapDrawn(spectator, "Pause");
  await shows(spectator, (now) => now.paused === "true");
  await checkTargets(spectator);
  await screenshot(spectator, "phone-watch");
  await tapDrawn(spectator, "Live");
  await shows(spectator, (now) => now.live === "true");

  await tapButton(player, "Menu");
  await shows(player, (now) => now.phase === "paused");
  await drawnButton(player, "Carry on");
  await screenshot(player, "phone-sideways-menu");
  await swipe(player, 330, 10);
  await tapDrawn(player, "Leave for the lobby");
  await player.waitForURL(`${server.url}/`);
});
