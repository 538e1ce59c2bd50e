// How long the editor's picture takes to follow an edit, on each game's largest shipped level. It
// prints a Markdown table; `client/examples/frames/run.sh` runs it.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileText, onScreen, pixels, selectText } from "./editing.js";
import { ADMIN_TOKEN, openPage, SOURCES, startServer } from "./harness.js";

const EDITS = 20;
const TARGET_MS = 200;
/**
 * Each game's largest level, in its whole pack. The keys replace the first character that `typeAt`
 * matches, by turns. The tool is used at two points of the level by turns.
 */
const LEVELS = [
  {
    pack: "demolition/campaign",
    file: "6-the-vault.txt",
    typeAt: / /,
    keys: "B ",
    tool: "Start",
    points: [
      [80, 48],
      [48, 48],
    ],
  },
  {
    pack: "frogger/classic",
    file: "hard.json",
    typeAt: /(?<="start": \[)\d/,
    keys: "12",
    tool: "Start",
    points: [
      [32, 32],
      [96, 32],
    ],
  },
  {
    pack: "runner/trail",
    file: "3-pass.json",
    typeAt: /(?<="height": )\d/,
    keys: "23",
    tool: "Ground",
    points: [
      [80, 200],
      [80, 100],
    ],
  },
  {
    pack: "arena/canopy",
    file: "map.txt",
    typeAt: /[ .]/,
    keys: "^?",
    tool: "Block",
    points: [[400, 48]],
    erases: true,
  },
  {
    pack: "adventure/bunnies",
    file: "pages/01-your-snug-burrow.txt",
    typeAt: /(?<= at )\d(?=\d+,)/,
    keys: "45",
    tool: "Scenery",
    points: Array.from({ length: EDITS }, (_, count) => [40 + 28 * count, 20 + 14 * count]),
  },
];

function filesOf(pack) {
  const folder = path.join(SOURCES, "levels", pack);
  const paths = fs.readdirSync(folder, { recursive: true }).filter((name) => path.extname(name));
  return Object.fromEntries(
    paths.map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]),
  );
}

/**
 * Runs in the page. It times each key or press, from the event's own time stamp until the browser
 * has shown a picture that was drawn after the server's answer.
 */
function timeEdits() {
  let [began, isAnswered] = [0, false];
  for (const type of ["keydown", "pointerdown"]) {
    addEventListener(type, ({ timeStamp }) => ([began, isAnswered] = [timeStamp, false]), true);
  }
  const { json } = Response.prototype;
  Response.prototype.json = async function () {
    const answer = await json.call(this);
    isAnswered ||= this.url.endsWith("/preview");
    return answer;
  };
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...values) {
    drawImage.apply(this, values);
    if (!isAnswered || !this.canvas.matches(".picture canvas")) return;
    isAnswered = false;
    requestAnimationFrame(() => setTimeout(() => window.onFollowed?.(performance.now() - began)));
  };
}

async function measure(page, makeEdit) {
  const times = [];
  for (let count = 0; count < EDITS; count++) {
    const act = await makeEdit(count);
    const before = await pixels(page);
    const followed = await page.evaluateHandle(() => ({
      time: new Promise((done) => (window.onFollowed = done)),
    }));
    await act();
    times.push(await followed.evaluate(({ time }) => time));
    assert.notEqual(await pixels(page), before, "the edit changes the picture");
  }
  times.sort((a, b) => a - b);
  return [times[EDITS / 2], times.at(-1)];
}

test("the picture follows an edit", async () => {
  const server = await startServer();
  const rows = [
    `| Level | Pack | Typed, median | longest | Painted, median | longest | Within ${TARGET_MS} ms |`,
  ];
  rows.push("| --- | --- | --- | --- | --- | --- | --- |");
  for (const { pack, file, typeAt, keys, tool, points, erases } of LEVELS) {
    const [game, name] = [pack.split("/")[0], `copy of ${path.basename(pack)}`];
    const body = JSON.stringify({ files: filesOf(pack), save: true });
    await server.api(`api/packs/${game}/draft?name=${name}`, { method: "POST", body });
    const page = await openPage(`${server.url}/editor?game=${game}#token=${ADMIN_TOKEN}`, {
      viewport: { width: 1280, height: 800 },
      fullSpeed: true,
      prepare: (page) => page.addInitScript(timeEdits),
    });
    page.expectedFaults = /422/;
    await page.getByRole("button", { name }).click();
    await page.getByRole("button", { name: file, exact: true }).click();
    await page.waitForLoadState("networkidle");
    await page.getByText("No errors").waitFor();
    await page.locator(".overlay").waitFor();

    const at = (await fileText(page)).search(typeAt);
    const typed = await measure(page, async (count) => {
      await selectText(page, at, at + 1);
      return () => page.keyboard.press(keys[count % 2]);
    });
    await page.getByRole("button", { name: tool, exact: true }).click();
    const painted = await measure(page, async (count) => {
      await page.mouse.move(...(await onScreen(page, points[count % points.length])));
      const button = erases && count % 2 ? "right" : "left";
      return () => page.mouse.down({ button }).then(() => page.mouse.up({ button }));
    });
    const times = [...typed, ...painted];
    const cells = [`${pack}/${path.basename(file)}`, `${Math.round(body.length / 1024)} KiB`];
    cells.push(...times.map((time) => `${Math.round(time)} ms`));
    rows.push(`| ${cells.join(" | ")} | ${Math.max(...times) <= TARGET_MS ? "yes" : "**no**"} |`);
    await page.close();
  }
  console.log(`\n${rows.join("\n")}`);
});
