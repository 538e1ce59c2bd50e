// Follows docs/first-lab.md from the first start to the end of term, with two classes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, screenshot, startServer, until } from "./harness.js";
import {
  answer,
  chooseFile,
  downloaded,
  goTo,
  MAP,
  openDashboard,
  PHONE,
  play,
  press,
} from "./lab.js";

const levels = { "demolition/short/map.txt": MAP };

async function typeName(page, name) {
  await page.getByRole("dialog").getByRole("textbox").fill(name);
  await page.keyboard.press("Enter");
}

/** Imports a roster for the class being taught, prints its slips, and gives the first code. */
async function importAndPrint(page, student) {
  const importer = page.getByRole("button", { name: "Import a roster" });
  await chooseFile(page, importer, "class.csv", `Name,ID\r\n${student},1\r\nAbsent,2\r\n`);
  await press(page, "Import 2 students");
  await page.getByText("Imported 2 students").waitFor();
  await press(page, "Print slips");
  const code = await page.locator(".slip", { hasText: student }).locator("code").innerText();
  await press(page, "Back to the dashboard");
  return code;
}

test("a new instructor teaches two classes, and neither sees the other's work", async () => {
  const server = await startServer({ args: ["--lab"], levels });
  const prepare = (page) => page.addInitScript("print = () => {}");
  const page = await openDashboard(server, "class", { prepare });
  const teach = async (label) => {
    await page.getByLabel("Teaching").selectOption({ label });
    await until(`${label} is taught`, async () => (await server.api("api/lab")).class === label);
  };

  await press(page.getByRole("row", { name: "My class" }), "Rename");
  await typeName(page, "Monday");
  const ada = await importAndPrint(page, "Ada");
  await press(page, "New class…");
  await typeName(page, "Thursday");
  await teach("Thursday");
  const bo = await importAndPrint(page, "Bo");
  const { code } = await server.api("api/lab");

  page.expectedFaults = /ERR_CONNECTION|ERR_EMPTY_RESPONSE|WebSocket/;
  await server.kill("SIGINT");
  await server.start();

  for (const [label, name, player, other] of [
    ["Monday", "Ada", ada, "Bo"],
    ["Thursday", "Bo", bo, "Ada"],
  ]) {
    await teach(label);
    const phone = await openPage(`${server.url}/#code=${code}&player=${player}`, PHONE);
    await phone.locator("#player-name", { hasText: name }).waitFor();
    const match = await play(server, { code, player, pack: "short" });
    await goTo(page, "People");
    await page.locator(".person.playing", { hasText: name }).waitFor();
    await page.getByRole("button", { name: "Not come 1" }).waitFor();
    await screenshot(page, `first-lab-${label}`);

    await match.win();
    for (const list of ["#replays", "#boards"]) await phone.locator(list).getByText(name).waitFor();
    assert.equal(await phone.getByText(other, { exact: true }).count(), 0);
    await screenshot(phone, `first-lab-${name}`, { fullPage: true });
    await phone.close();
    const results = String((await downloaded(page, () => press(page, "Export results"))).bytes);
    assert.match(results, new RegExp(`,short,${name},1,\\d+,won,`));
    assert.doesNotMatch(results, new RegExp(`,${other},`));
  }

  await goTo(page, "Roster");
  await press(page.getByRole("row", { name: "Monday" }), "Archive");
  await answer(page, /Archive .?Monday/, "Archive");
  await page.getByRole("row", { name: "archived" }).waitFor();
  assert.equal((await play(server, { code, player: ada })).latest.error.code, "bad-code");
});
