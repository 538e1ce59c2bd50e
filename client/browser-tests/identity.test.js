// A lab's machines are shared. Each page must name whoever it acts as, and act as no one else.

import assert from "node:assert/strict";
import { test } from "node:test";
import { playing } from "./games.js";
import { openPage, screenshot, startServer, until } from "./harness.js";
import { answer, enrol, openDashboard, PHONE, press, send } from "./lab.js";

const named = (page, name) => page.locator("#player-name", { hasText: name }).waitFor();

/** Waits for the page's match, and gives the standing of its player. */
async function playerOf(server, page) {
  const code = await playing(page);
  const { rooms } = await server.api("api/admin/overview");
  return rooms.find(({ room }) => room === code).standings[0];
}

async function playFromLobby(server, page) {
  await press(page, "Play Demolition Man");
  const player = await playerOf(server, page);
  await page.goto(server.url);
  return player;
}

test("a second slip's link in the same tab signs the second student in", async () => {
  const server = await startServer();
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  const page = await openPage(`${server.url}/#player=${ada.code}`);
  await named(page, "Ada");
  await page.goto(`${server.url}/#player=${bo.code}`);
  await named(page, "Bo");
  await press(page, "Play Demolition Man");
  assert.equal((await playerOf(server, page)).player_id, bo.id);

  // The seat that the tab holds stays with its student.
  await page.goto(`${page.url()}#player=${ada.code}`);
  await named(page, "Ada");
  await page.locator("#glcanvas[data-refusal=room-full]").waitFor();
});

test("the instructor's tab is the instructor's until a slip is opened in it", async () => {
  const server = await startServer();
  const [ada] = await enrol(server, ["Ada"]);
  const page = await openDashboard(server);
  await page.getByRole("link", { name: "LABCADE" }).click();
  await named(page, "Instructor");
  await page.goto(`${server.url}/editor#player=${ada.code}`);
  await named(page, "Ada");
  await press(page, "Save");
  await page.getByText("Saved as version 1").waitFor();
  const [{ author, approved }] = await server.api("api/admin/packs");
  assert.deepEqual([author, approved], ["Ada", null]);
  await page.goto(`${server.url}/admin`);
  await page.locator(".person", { hasText: "Ada" }).waitFor();
});

test("a slip that no longer works says why, and plays as no one", async () => {
  const server = await startServer({ args: ["--lab-code", "OWL"] });
  const [ada, bo, cy] = await enrol(server, ["Ada", "Bo", "Cy"]);
  const slip = (page, { code }) => `${server.url}/${page}#code=OWL&player=${code}`;
  await send(server, "DELETE", `players/${ada.id}`);
  await send(server, "POST", `players/${bo.id}/bar`);
  const prepare = (page) => Object.assign(page, { expectedFaults: /40[13]/ });
  const page = await openPage(slip("play?game=demolition", ada), { ...PHONE, prepare });
  await page.getByText(/You are not signed in.*not a personal code of this lab/).waitFor();
  await screenshot(page, "slip-refused");
  await press(page, "Cancel");
  await page.waitForURL(`${server.url}/`);
  assert.deepEqual(await server.api("api/rooms"), []);
  await page.goto(slip("editor", bo));
  await page.getByText("The instructor has barred you.").waitFor();
  await page.getByRole("textbox", { name: "Personal code" }).fill(cy.code);
  await page.keyboard.press("Enter");
  await page.getByText("No errors").waitFor();
  await named(page, "Cy");

  const [first] = await server.api("api/admin/classes");
  await send(server, "POST", "classes", { name: "Next term" });
  await send(server, "POST", `classes/${first.id}/archive`);
  await page.goto(server.url);
  await page.getByText(/You are not signed in.*class has ended/).waitFor();
  assert.equal(await page.locator("#player-name").count(), 0);
});

test("a slip with an old lab code asks for the new one, and then signs its student in", async () => {
  const server = await startServer({ args: ["--lab-code", "OWL"] });
  const [ada] = await enrol(server, ["Ada"]);
  const prepare = (page) => Object.assign(page, { expectedFaults: /401/ });
  const page = await openPage(`${server.url}/#code=OLD&player=${ada.code}`, { prepare });
  await page.getByRole("textbox", { name: "Lab code" }).fill("owl");
  await page.keyboard.press("Enter");
  await named(page, "Ada");
});

test("a new name in the lobby is a new person, unless they say that they are the same", async () => {
  const server = await startServer();
  const page = await openPage(server.url, PHONE);
  const playAs = async (name) => {
    await page.getByLabel("Your name").fill(name);
    return (await playFromLobby(server, page)).player_id;
  };
  const ada = await playAs("Ada");
  const bo = await playAs("Bo");
  assert.notEqual(bo, ada);
  assert.equal(await playAs("ada"), ada);

  await page.getByLabel("Your name").pressSequentially("L");
  await page.getByText("without the saves and packs of ada").waitFor();
  await screenshot(page, "lobby-new-guest");
  await press(page, "They are mine: keep them");
  assert.equal(await playAs("Ada Lovelace"), ada);

  await press(page, "Sign out");
  await answer(page, "Sign Ada Lovelace out?", "Sign out");
  await page.locator("#player-name").waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Play Demolition Man" }).waitFor();
  assert.notEqual(await playAs("Bo"), bo);
});

test("a link's name joins with no click as that person, and other tabs follow", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/play?game=demolition&name=Ada`);
  const ada = await playerOf(server, page);
  const editor = await page.context().newPage();
  await editor.goto(`${server.url}/editor`);
  await press(editor, "Save");
  await editor.getByText("Saved as version 1").waitFor();

  await page.goto(`${server.url}/play?game=demolition&name=Bo`);
  const bo = await playerOf(server, page);
  assert.equal(bo.name, "Bo");
  assert.notEqual(bo.player_id, ada.player_id);
  await named(editor, "Bo");
  await editor.getByText("None saved yet").waitFor();
});

test("a name given to the editor does not inherit a nameless guest's results", async () => {
  const server = await startServer();
  const page = await openPage(`${server.url}/play?game=demolition`);
  const nameless = await playerOf(server, page);
  await page.goto(`${server.url}/editor`);
  await page.getByLabel("Your name").fill("Bo");
  await press(page, "Go on as a guest");
  await press(page, "Save");
  const pack = await until("it is saved", async () => (await server.api("api/admin/packs"))[0]);
  assert.equal(pack.author, "Bo");
  assert.notEqual(pack.owner, nameless.player_id);
});
