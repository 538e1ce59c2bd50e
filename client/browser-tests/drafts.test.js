// The editor loses no work: not to a closed tab, a sign-in, a killed server or another tab.

import assert from "node:assert/strict";
import { test } from "node:test";
import { diffLines } from "../../assets/web/editor/diff.js";
import { fileText, replaceText } from "./editing.js";
import { openPage, screenshot, startServer, until } from "./harness.js";
import {
  answer,
  chooseFile,
  downloaded,
  enrol,
  findings,
  LAPTOP,
  MAP,
  PHONE,
  press,
  send,
  upload,
} from "./lab.js";

const BROKEN = MAP.replace(" ", "?");
const LONGER = "WWWWWW\nWP  GW\nWWWWWW\n";
const expectRefusals = (page) => Object.assign(page, { expectedFaults: /4(04|09|22)|ERR_/ });

function openEditor(server, rest, options = LAPTOP) {
  return openPage(`${server.url}/editor${rest}`, { ...options, prepare: expectRefusals });
}

async function openAsGuest(server) {
  const page = await openEditor(server, "?game=demolition");
  await page.getByLabel("Your name").fill("Gus");
  await press(page, "Go on as a guest");
  return page;
}

async function anotherTab(page, url) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

const kept = (page) => page.locator("#saved", { hasText: "Draft kept" }).waitFor();
const uploadFile = (page, name, content) =>
  chooseFile(page, page.getByRole("button", { name: "Upload" }), name, content);

/** Waits until the file in view has a line. */
function shows(page, text) {
  return until(`the file has ${text}`, async () => (await fileText(page)).includes(text));
}

/** Reads the name and the files' texts of each of a student's drafts. */
async function stored(server, { code }) {
  const get = (path) => server.api(path, { headers: { Authorization: "", "X-Player": code } });
  const drafts = await Promise.all(
    (await get("api/drafts")).drafts.map(({ id }) => get(`api/drafts/${id}`)),
  );
  return Object.fromEntries(drafts.map(({ name, files }) => [name, files.map(({ text }) => text)]));
}

test("a guest's draft with an error survives a closed tab, a sign-in and a killed server", async () => {
  const server = await startServer();
  const [ada] = await enrol(server, ["Ada"]);
  const first = await openAsGuest(server);
  await replaceText(first, BROKEN);
  await first.close();
  const page = await anotherTab(first, `${server.url}/editor`);
  await shows(page, "WP?GW");
  const zip = await downloaded(page, () => press(page, "Download"));
  assert.equal(zip.name, "my-demolition.zip");

  await press(page, "Sign in");
  await page.getByRole("textbox", { name: "Personal code" }).fill(ada.code);
  await page.keyboard.press("Enter");
  await page.locator("#player-name", { hasText: "Ada" }).waitFor();
  await until("it is Ada's", async () =>
    (await stored(server, ada))["my-demolition"]?.includes(BROKEN),
  );
  await shows(page, "WP?GW");

  await server.kill();
  await replaceText(page, MAP);
  await page.getByText("will be sent as soon as it is back").waitFor();
  await screenshot(page, "drafts-server-down");
  await server.start();
  await kept(page);
  assert.ok((await stored(server, ada))["my-demolition"].includes(MAP));

  await server.kill();
  await replaceText(page, LONGER);
  await page.getByText("safe in this browser").waitFor();
  await page.close();
  await server.start();
  await shows(await anotherTab(page, `${server.url}/editor#player=${ada.code}`), "WP  GW");
  assert.deepEqual(Object.keys(await stored(server, ada)), ["my-demolition"]);
  await shows(await openEditor(server, `#player=${ada.code}`), "WP  GW");
});

test("a student in a new tab is asked before a guest's drafts become theirs", async () => {
  const server = await startServer();
  const [ada, bo] = await enrol(server, ["Ada", "Bo"]);
  const guest = await openAsGuest(server);
  await replaceText(guest, BROKEN);
  await kept(guest);
  const stranger = await anotherTab(guest, `${server.url}/editor#player=${bo.code}`);
  await stranger.getByText("Was that you?").waitFor();
  await screenshot(stranger, "drafts-offer");
  await press(stranger, "No");
  assert.deepEqual(await stored(server, bo), {});
  const own = await anotherTab(guest, `${server.url}/editor#player=${ada.code}`);
  await press(own, "Yes, make them mine");
  await shows(own, "WP?GW");
});

test("two devices follow each other, and edits that cross are both kept", async () => {
  const server = await startServer();
  const [ada] = await enrol(server, ["Ada"]);
  const laptop = await openEditor(server, `?game=demolition#player=${ada.code}`);
  await replaceText(laptop, MAP);
  await kept(laptop);
  const phone = await openEditor(server, `#player=${ada.code}`, PHONE);
  await shows(phone, "WP GW");
  await replaceText(phone, BROKEN);
  await kept(phone);
  await laptop.evaluate(() => dispatchEvent(new Event("focus")));
  await shows(laptop, "WP?GW");

  await phone.context().setOffline(true);
  await replaceText(phone, MAP);
  await replaceText(laptop, LONGER);
  await kept(laptop);
  await phone.context().setOffline(false);
  await phone.getByText("you are now in a copy").waitFor();
  await screenshot(phone, "drafts-conflict-phone", { fullPage: true });
  const drafts = await stored(server, ada);
  assert.ok(
    drafts["my-demolition"].includes(LONGER) && drafts["my-demolition (copy)"].includes(MAP),
  );
  await press(phone, "Compare them");
  await phone.locator(".comparison .removed", { hasText: "WP  GW" }).waitFor();
  await screenshot(phone, "drafts-history-phone");
});

test("versions are compared and restored, and a name that is taken is asked about", async () => {
  const server = await startServer();
  const [ada] = await enrol(server, ["Ada"]);
  for (const map of [MAP, MAP.replace("P G", "G P")])
    await upload(server, ada, "demolition", "old", map);
  const page = await openEditor(server, `?game=frogger#player=${ada.code}`);
  await page.locator(".shelf").getByText("old").click();
  await shows(page, "WG PW");
  await page.reload();
  await shows(page, "WG PW");

  await replaceText(page, LONGER);
  await press(page, "History…");
  await page.getByLabel("Earlier").selectOption({ index: 1 });
  await page.getByLabel("Compared with").selectOption({ index: 1 });
  await until(
    "the change is marked",
    async () => (await page.locator(".comparison mark").allInnerTexts()).join() === "P G,G P",
  );
  await screenshot(page, "drafts-history");
  assert.deepEqual(await findings(page, "history"), []);
  await press(page, "Restore the earlier");
  await shows(page, "WP GW");
  await press(page, "History…");
  await page.getByLabel("Earlier").selectOption({ index: 2 });
  await page.locator(".comparison .removed", { hasText: "WP  GW" }).waitFor();
  await press(page, "Close");

  await page.getByLabel("Game").selectOption("demolition");
  await press(page, "New from template");
  await page.getByText("Not edited yet").waitFor();
  await page.getByLabel("Name").fill("OLD");
  await press(page, "Save");
  await answer(page, "You already have old", "Save as OLD-2");
  await page.getByText("Saved as version 1").waitFor();
  const counts = async () => (await server.api("api/admin/packs")).map((it) => it.versions.length);
  assert.deepEqual(await counts(), [2, 1]);
  await uploadFile(page, "old.txt", LONGER);
  await answer(page, "You already have old", "Make it version 3");
  await page.getByText("Saved as version 3").waitFor();

  await press(page, "Delete…");
  await answer(page, "Delete old?", "Delete");
  await until("it has gone", async () => (await counts()).join() === "1");
});

test("a faulty zip opens as its own game, and an edit of 6 MB of text is kept and handed in", async () => {
  const server = await startServer();
  const [ada] = await enrol(server, ["Ada"]);
  const { id } = await send(server, "POST", "contests", { kind: "hand-in", title: "A world" });
  const page = await openEditor(server, `?game=adventure#player=${ada.code}`);
  await replaceText(page, "page ?");
  const world = await downloaded(page, () => press(page, "Download"));
  await page.getByLabel("Game").selectOption("demolition");
  await uploadFile(page, "world.zip", world.bytes);
  await page.getByRole("button", { name: /^world Adventure/ }).waitFor();
  await page.locator(".finding.has-error").first().waitFor();
  assert.doesNotMatch(await page.locator(".findings").innerText(), /is not a tile/);

  const notes = [1, 2, 3, 4, 5, 6].map((it) => [
    `notes${it}.md`,
    `${"x".repeat(99)}\n`.repeat(10_000),
  ]);
  const files = { "map.txt": MAP, ...Object.fromEntries(notes) };
  const body = JSON.stringify({ files, save: true });
  const headers = { Authorization: "", "X-Player": ada.code };
  const pack = await server.api("api/packs/demolition/draft?name=large", {
    method: "POST",
    headers,
    body,
  });
  await page.goto(`${server.url}/editor?pack=${pack.id}`);
  await shows(page, "WP GW");
  await page.route("**/api/drafts/*", (route) => route.abort());
  await replaceText(page, BROKEN);
  await page.getByText("safe in this browser").waitFor();
  page.on("dialog", (question) => question.accept());
  await page.goto("about:blank");
  await page.unrouteAll();
  await page.goBack();
  await shows(page, "WP?GW");

  await press(page, "Hand in…");
  await screenshot(page, "drafts-hand-in");
  await press(page, "Hand in");
  await page.getByText("was received for").waitFor();
  const [version] = (await server.api(`api/admin/contests/${id}/players/Ada`)).work.versions;
  const handedIn = await server.api(`api/submissions/${version.id}/files/0`);
  assert.deepEqual([version.name, handedIn.text], ["large.zip", BROKEN]);
});

test("without a worker, a program's page says how to run it, and its download has the kit", async () => {
  const server = await startServer();
  const [ada] = await enrol(server, ["Ada"]);
  const page = await openEditor(server, `?game=java-bot#player=${ada.code}`);
  await page.getByText("javac MyBot.java").waitFor();
  await screenshot(page, "program-no-worker");
  const { bytes } = await downloaded(page, () => press(page, "Download it with the kit"));
  assert.ok(bytes.includes("MyBot.java") && bytes.includes("labcade/Bot.java"));
  assert.deepEqual(await findings(page, "program"), []);
});

test("with a worker, a game and a bot run beside their source, and an error is shown on its line", async () => {
  const server = await startServer({ args: ["--workers", "1"] });
  const [ada] = await enrol(server, ["Ada"]);
  await until(
    "the worker is there",
    async () => (await server.api("api/drafts")).cannot_run === null,
  );
  const page = await openEditor(server, `?game=python-game#player=${ada.code}`);
  const [{ file }] = await server.api("api/starters");
  await replaceText(page, file.text.replace("-= 4", "-= speed"));
  await press(page, "Run");
  const room = async () => (await server.api("api/admin/overview")).rooms.at(-1);
  await until("Ada is playing", async () => (await room())?.players.includes("Ada"));
  await screenshot(page, "program-game");
  const line = file.text.split("\n").findIndex((text) => text.includes("-= 4")) + 1;
  const error = page.locator(".finding", { hasText: `main.py, line ${line}: NameError` });
  await until("the game crashes", async () => {
    await page.keyboard.press("ArrowLeft", { delay: 50 });
    return error.isVisible();
  });
  await screenshot(page, "program-error");

  await page.getByLabel("Game").selectOption("python-bot");
  await press(page, "New from template");
  await shows(page, "MyBot");
  await page.keyboard.press("ControlOrMeta+Enter");
  await page.getByText("Your bot did not win").waitFor();
  await page.frameLocator("iframe").getByRole("button", { name: /Pause/ }).first().waitFor();
  await screenshot(page, "program-bot");
  await page.setViewportSize(PHONE.viewport);
  await screenshot(page, "program-phone", { fullPage: true });
});

test("a comparison keeps every line of both texts, and changes as few as it can", () => {
  const signs = (a, b) =>
    diffLines(a, b)
      .map(({ kind, text }) => kind[0] + text)
      .join(" ");
  assert.equal(signs("a\nb\nc\nd\ne", "a\r\nx\r\nc\r\ne\r\nf"), "sa rb ax sc rd se af");
  assert.equal(signs("a\na", "a\na\na"), "sa sa aa");
  assert.equal(signs("x\nb", "b\nx\nb"), "ab sx sb");
  assert.equal(signs("", "a"), "aa");
});
