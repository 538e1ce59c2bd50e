// The pages poll the server. New data must never undo what the user is in the middle of.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileText, selectText, textAndSelection } from "./editing.js";
import { ADMIN_TOKEN, openPage, startServer, until } from "./harness.js";
import { MAP, play, press } from "./lab.js";

const viewport = { width: 1280, height: 800 };

const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
const typing = (field) =>
  field.evaluate(({ value, selectionStart, selectionEnd }) => [
    value,
    selectionStart,
    selectionEnd,
  ]);

/** Types into a field, and leaves its last two characters selected. */
async function typeAndSelect(field, text) {
  await field.pressSequentially(text);
  for (const key of ["Shift+ArrowLeft", "Shift+ArrowLeft"]) await field.press(key);
  return [text, text.length - 2, text.length];
}

test("the lobby keeps its choices, half-typed text and focus as rooms and packs arrive", async () => {
  const server = await startServer();
  const page = await openPage(server.url, { viewport });
  const card = page.locator("[data-game=demolition]");
  await card.locator("summary").click();
  await card.getByLabel("Mode").selectOption("versus");
  const name = page.getByLabel("Your name");
  const typed = await typeAndSelect(name, "Ada L ");

  await server.api("api/admin/packs/demolition/fresh", { method: "PUT", body: MAP });
  await play(server, { name: "Bo" });
  await card.locator("option[value=fresh]").waitFor({ state: "attached" });
  await page.locator("#live").getByText("Bo").waitFor();
  assert.deepEqual(await typing(name), typed);
  assert.ok(await hasFocus(name));
  assert.ok(await card.getByLabel("Mode").isVisible());
  assert.equal(await card.getByLabel("Mode").inputValue(), "versus");
});

test("the dashboard keeps the focus on a person who moves in the list, and an open dialog", async () => {
  const server = await startServer();
  const roster = { method: "PUT", body: "Name\nAda\nBo\nCy\nDee" };
  const students = await server.api("api/admin/roster", roster);
  const rename = ({ id }, name) =>
    server.api(`api/admin/players/${id}/name`, { method: "PUT", body: JSON.stringify({ name }) });
  const page = await openPage(`${server.url}/admin#token=${ADMIN_TOKEN}`, { viewport });
  const tile = (name) => page.locator(".person", { hasText: name });

  await tile("Ada").focus();
  await rename(students[0], "Zed");
  await tile("Zed").waitFor();
  assert.deepEqual(await page.locator(".person b").allInnerTexts(), ["Bo", "Cy", "Dee", "Zed"]);
  assert.ok(await hasFocus(tile("Zed")));

  await tile("Bo").click();
  await press(page, "Rename");
  const field = page.getByRole("dialog").getByRole("textbox");
  const typed = await typeAndSelect(field, "Robert");
  await rename(students[2], "Abe");
  await tile("Abe").waitFor();
  assert.deepEqual(await typing(field), typed);
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.ok(await hasFocus(tile("Bo")));

  await page.getByRole("searchbox").fill("ze");
  for (const tab of ["Rooms", "People"]) {
    await page.locator(".tabs").getByRole("link", { name: tab }).click();
    await page.locator(".tabs [aria-current=true]", { hasText: tab }).waitFor();
  }
  assert.deepEqual(await page.locator(".person b").allInnerTexts(), ["Zed"]);
});

test("a switch that the server refuses springs back", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/admin#token=${ADMIN_TOKEN}`, { viewport });
  page.expectedFaults = /ERR_CONNECTION|ERR_EMPTY_RESPONSE/;
  const guests = page.getByLabel("Allow guests");
  await guests.waitFor();
  await server.kill();
  await guests.click();
  await page.getByRole("dialog", { name: "That did not work" }).waitFor();
  await until("the switch is on again", () => guests.isChecked());
});

test("the editor keeps the selection in a file with Windows line ends as a check arrives", async () => {
  const server = await startServer();
  const body = MAP.replaceAll("\n", "\r\n");
  await server.api("api/admin/packs/demolition/windows", { method: "PUT", body });
  const page = await openPage(`${server.url}/editor#token=${ADMIN_TOKEN}`, { viewport });
  await page.getByRole("navigation", { name: "Your work" }).getByText("windows").click();
  const file = page.getByRole("textbox", { name: "File" });
  await until("the pack is open", async () => (await fileText(page)) === MAP);
  await selectText(page, 7, 9);
  await file.press("ControlOrMeta+s");
  await page.getByText("Saved as version").waitFor();
  assert.deepEqual(await textAndSelection(page), [MAP, 7, 9]);
  assert.ok(await hasFocus(page.locator(".text-editor")));
});

test("the lobby offers its games while the leaderboard does not answer", async () => {
  const server = await startServer();
  const page = await openPage(server.url, { viewport });
  await page.route("**/api/leaderboard", () => {});
  await Promise.all([page.waitForRequest("**/api/leaderboard"), page.reload()]);
  await page.locator("[data-game=demolition]").getByText("Play").first().waitFor();
});
