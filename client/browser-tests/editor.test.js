import assert from "node:assert/strict";
import { test } from "node:test";
import { fileText, replaceText } from "./editing.js";
import { openPage, screenshot, startServer, until } from "./harness.js";
import { chooseFile, downloaded, MAP, press } from "./lab.js";

const viewport = { width: 1100, height: 700 };

async function openEditor(server) {
  const [{ code }] = await server.api("api/admin/roster", { method: "PUT", body: "Name\nAda" });
  const page = await openPage(`${server.url}/editor?game=demolition#player=${code}`, { viewport });
  page.expectedFaults = /422/;
  await page.getByText("No errors").waitFor();
  return page;
}

test("a student edits a template, sees a fault on its line, and plays with one click", async () => {
  const server = await startServer();
  const page = await openEditor(server);
  const file = page.getByRole("textbox", { name: "File" });
  const template = await fileText(page);
  const lines = template.split("\n");
  await file.fill(lines.with(2, lines[2].replace(" ", "?")).join("\n"));
  await page.locator(".cm-line:nth-child(3).has-error[data-message]").waitFor();
  assert.equal(await page.locator(".cm-line mark").textContent(), "?");
  await screenshot(page, "editor-fault");
  await press(page, "Save");
  await page.getByText("fix the errors first").waitFor();
  assert.deepEqual(await server.api("api/admin/packs"), []);

  await page.reload();
  assert.ok((await fileText(page)).includes("?"), "a reload keeps the draft");
  await file.fill(MAP);
  await press(page, "Save and play");
  const room = await until("it is played", async () => (await server.api("api/rooms"))[0]);
  assert.deepEqual([room.pack, room.players], ["my-demolition", ["Ada"]]);
  assert.deepEqual(await (await fetch(`${server.url}/api/rooms`)).json(), []);

  await page.goBack();
  await page.getByText("No errors").waitFor();
  assert.equal(await fileText(page), MAP);
  await file.fill(template);
  await press(page, "Save");
  await page.getByText("Saved as version 2").waitFor();
  await press(page, "History…");
  await press(page, "Restore the earlier");
  await until("version 1 is open", async () => (await fileText(page)) === MAP);
});

test("a zip is uploaded, and a faulty file opens to be fixed", async () => {
  const server = await startServer();
  const page = await openEditor(server);
  const upload = page.getByRole("button", { name: "Upload" });
  await press(page, "Save");
  await page.getByText("Saved as version 1").waitFor();
  const zip = await downloaded(page, () => press(page, "Download"));
  await chooseFile(page, upload, "from home.zip", zip.bytes);
  await page.getByRole("button", { name: /from home.*v1/ }).waitFor();
  await chooseFile(page, upload, "cut.zip", zip.bytes.subarray(0, 60));
  await page.getByText("this zip cannot be read").waitFor();
  await press(page, "Close");

  await chooseFile(page, upload, "lone.txt", MAP.replace("G", " "));
  await page.locator(".finding.has-error").waitFor();
  await replaceText(page, MAP);
  await press(page, "Save");
  await page.getByRole("button", { name: /lone.*v1/ }).waitFor();
  const names = (await server.api("api/admin/packs")).map(
    ({ name, author }) => `${author}: ${name}`,
  );
  assert.deepEqual(names, ["Ada: my-demolition", "Ada: from home", "Ada: lone"]);
});

test("a faulty file opens in the encoding that it was saved in", async () => {
  const page = await openEditor(await startServer());
  const upload = page.getByRole("button", { name: "Upload" });
  for (const [text, bytes] of [
    ["caf\u00e9", Buffer.from("caf\u00e9", "latin1")],
    ["Zo\u00eb", Buffer.from("\ufeffZo\u00eb", "utf16le")],
  ]) {
    await chooseFile(page, upload, "map.txt", bytes);
    await until(`${text} is open`, async () => (await fileText(page)) === text);
  }
});

test("after a sign-out, the next student at the machine sees none of it", async () => {
  const server = await startServer();
  const page = await openEditor(server);
  await replaceText(page, MAP);
  await press(page, "Save");
  await page.getByText("Saved as version 1").waitFor();
  await press(page, "Sign out");
  await page.waitForURL(`${server.url}/`);
  await page.goto(`${server.url}/editor`);
  await page.getByLabel("Your name").fill("Bo");
  await screenshot(page, "editor-gate");
  await press(page, "Go on as a guest");
  await page.getByText("No errors").waitFor();
  await page.getByText("None saved yet").waitFor();
  assert.notEqual(await fileText(page), MAP);
  assert.equal(await page.locator("#player-name").innerText(), "Bo");

  await page.getByLabel("Game").selectOption("adventure");
  await press(page, "New from template");
  await page.getByRole("button", { name: "world.txt" }).waitFor();
  await screenshot(page, "editor-adventure");
});

test("a fighter is started from its template and sent into the arena", async () => {
  const server = await startServer();
  const page = await openEditor(server);
  await page.getByLabel("Game").selectOption("arena/fighter");
  await press(page, "New from template");
  await page.getByRole("button", { name: "fighter.gal" }).waitFor();
  await press(page, "Save and play");
  const room = await until("it fights", async () => (await server.api("api/rooms"))[0]);
  assert.deepEqual(room.players, ["my-fighter", "easy bot"]);
});
