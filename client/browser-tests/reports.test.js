// The pages that `grade` writes, opened from disk with no server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { openPage, SERVER, SOURCES, scratchFolder, screenshot, until } from "./harness.js";
import { downloaded, findings, LAPTOP, PHONE } from "./lab.js";

const SNAKE = fs.readFileSync(path.join(SOURCES, "kits/examples/python/snake.py"), "utf8");
/** The check `speed` times the gap between two moves, which for the model ends on this tick. */
const SECOND_MOVE = 20;
const SUBMISSIONS = {
  "Zoë #1": SNAKE.replace("PERIOD = 10", "PERIOD = 12").replace("+= 10", "+= 20"),
  broken: 'raise ValueError("<img src=x onerror=alert(1)>")',
};

/** Marks the submissions, and gives the address of the class's page. */
function grade() {
  const cwd = scratchFolder();
  for (const [name, source] of Object.entries(SUBMISSIONS)) {
    fs.mkdirSync(path.join(cwd, name));
    fs.writeFileSync(path.join(cwd, name, "main.py"), source);
  }
  const flags = ["--out", "marks", "--no-sandbox"];
  execFileSync(SERVER, ["grade", "snake", ...Object.keys(SUBMISSIONS), ...flags], {
    cwd,
    stdio: "pipe",
  });
  return pathToFileURL(path.join(cwd, "marks/index.html")).href;
}

/** Gives the column of the board that has the head of a snake going right, in each of a check's pictures. */
function headColumns(check) {
  return check.locator("canvas").evaluateAll((canvases) =>
    canvases.map((canvas) => {
      const cell = canvas.width / 21;
      const y = canvas.height - 11.5 * cell;
      const isSnake = (_, column) => {
        const { data } = canvas.getContext("2d").getImageData((column + 0.5) * cell, y, 1, 1);
        return String(data) === "146,204,255,255";
      };
      return Array(21).fill().findLastIndex(isSnake);
    }),
  );
}

const fitsItsWindow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth <= screen.width);

test("a student's page opens each failure beside the model's run, where they first differ", async () => {
  const page = await openPage(grade(), { ...LAPTOP, offline: true });
  await page.locator("#failures tr", { hasText: "speed" }).getByText("1 of 1").waitFor();
  await page.locator("#students").getByText("<img src=x").waitFor();
  assert.deepEqual(await findings(page, "the class"), []);
  await screenshot(page, "report-class", { fullPage: true });
  const classAddress = page.url();

  await page.getByRole("link", { name: "speed" }).click();
  const speed = page.locator("#check-speed");
  await speed.getByText(`Tick ${SECOND_MOVE}: the first difference`).waitFor();
  await page.locator(".replays output").last().waitFor();
  assert.deepEqual(await headColumns(speed), [4, 5]);
  assert.deepEqual(await findings(page, "the student"), []);
  await screenshot(page, "report-student", { fullPage: true });
  await speed.getByRole("button", { name: "−1 tick" }).click();
  await speed.getByText(`Tick ${SECOND_MOVE - 1} of`).waitFor();
  assert.deepEqual(await headColumns(speed), [4, 4]);
  await speed.getByRole("button", { name: "Play" }).click();
  await until("both replays have played", async () => Math.min(...(await headColumns(speed))) > 5);
  const { bytes } = await downloaded(page, () => speed.getByRole("link").first().click());
  assert.deepEqual(bytes, fs.readFileSync(new URL("speed.replay", page.url())));

  const phone = await openPage(page.url(), { ...PHONE, deviceScaleFactor: 2, colorScheme: "dark" });
  await phone.locator("#check-score output").waitFor();
  assert.deepEqual(await headColumns(phone.locator("#check-speed")), [4, 5]);
  assert.ok(await fitsItsWindow(phone));
  await screenshot(phone, "report-student-phone");
  await phone.goto(classAddress);
  assert.ok(await fitsItsWindow(phone));
  await screenshot(phone, "report-class-phone", { fullPage: true });
});
