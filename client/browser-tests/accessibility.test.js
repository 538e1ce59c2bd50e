import assert from "node:assert/strict";
import { test } from "node:test";
import { handIn, marking, setHandIn } from "./coursework.js";
import { shows } from "./games.js";
import { openPage, startServer } from "./harness.js";
import {
  enrol,
  findings,
  LAPTOP,
  MAP,
  openDashboard,
  PHONE,
  play,
  press,
  send,
  upload,
} from "./lab.js";

/** Starts a lab in which every list has something in it. */
async function startBusyLab() {
  const server = await startServer({ levels: { "demolition/short/map.txt": MAP } });
  const [ada, bo] = await enrol(server, ["Ada", "Bo", "Cy"]);
  await (await play(server, { pack: "short", player: ada.code })).win();
  await upload(server, bo, "demolition", "mine", MAP);
  const { latest } = await play(server, { game: "adventure", player: bo.code });
  await play(server, { name: "Di", options: { mode: "coop" } });
  for (const kind of ["assignment", "heat"]) {
    await send(server, "POST", "contests", { kind, game: "demolition", pack: "short" });
  }
  const id = await setHandIn(server, { points: 10, team_size: 2, instructions: "Write a game." });
  for (const student of [ada, bo]) await handIn(server, id, student, "game.py", "pass");
  await send(server, "PUT", `contests/${id}/players/Ada/mark`, { mark: 7, comment: "Good" });
  await send(server, "PUT", `contests/${id}`, { released: true });
  for (const role of ["assistant", "worker"])
    await send(server, "POST", "staff", { name: "Tam", role });
  await send(server, "POST", "announce", { text: "Five minutes" });
  return { server, ada, room: latest.welcome.room };
}

/** Presses Tab until an element has the focus, which must then be visible. */
async function tabTo(page, element) {
  await element.waitFor();
  for (let presses = 0; !(await element.evaluate((it) => it.matches(":focus"))); presses++) {
    assert.ok(presses < 80, `Tab never reaches ${element}`);
    await page.keyboard.press("Tab");
  }
  const isOutlined = (it) =>
    [it, it.getRootNode().host ?? it].some(
      (shown) => getComputedStyle(shown).outlineStyle !== "none",
    );
  assert.ok(await element.evaluate(isOutlined), `${element} shows no focus`);
}

test("axe-core finds nothing serious on a student's pages or the wall", async () => {
  const { server, ada, room } = await startBusyLab();
  const found = [];
  const page = await openPage(`${server.url}/#player=${ada.code}`, LAPTOP);
  for (const list of ["#boards td", "#replays strong", "#open-seats li"]) {
    await page.locator(list).first().waitFor();
  }
  for (const summary of await page.locator("summary").all()) await summary.click();
  found.push(...(await findings(page, "lobby")));
  await press(page, "Standings");
  await page.getByRole("dialog").waitFor();
  found.push(...(await findings(page, "standings")));

  await page.goto(`${server.url}/editor?game=demolition`);
  await page.getByText("No errors").waitFor();
  await page.locator(".overlay").waitFor();
  found.push(...(await findings(page, "editor")));
  await page.goto(`${server.url}/work`);
  await press(page, "Files");
  await page.locator(".source").waitFor();
  found.push(...(await findings(page, "work")));
  await page.goto(`${server.url}/kits`);
  await page.locator("#lab-link").waitFor();
  found.push(...(await findings(page, "kits")));
  await page.goto(`${server.url}/watch/${room}`);
  await shows(page, (now) => now.status === "live");
  found.push(...(await findings(page, "watch")));
  await page.goto(`${server.url}/wall`);
  await page.locator("#captions .name").first().waitFor();
  found.push(...(await findings(page, "wall")));

  const phone = await openPage(server.url, PHONE);
  for (const game of ["demolition", "adventure"]) {
    await phone.goto(`${server.url}/play?game=${game}&name=Eve`);
    await phone.locator("#controls > *").first().waitFor();
    found.push(...(await findings(phone, game)));
  }
  assert.deepEqual(found, []);
});

test("each tab of the dashboard is reached by keyboard, and has no serious finding", async () => {
  const { server } = await startBusyLab();
  const page = await openDashboard(server);
  const found = [];
  await page.getByText("Ada").first().waitFor();
  for (const tab of await page.locator(".tabs a").all()) {
    await tabTo(page, tab);
    await page.keyboard.press("Enter");
    await tab.and(page.locator("[aria-current=true]")).waitFor();
    await page
      .locator("main > section", { hasText: /Bo|short|heat|Frogger|[Rr]oster|Tam/ })
      .last()
      .waitFor();
    found.push(...(await findings(page, await tab.innerText())));
  }
  await page.locator(".tabs").getByRole("link", { name: "Contests" }).click();
  for (const form of ["New assignment", "New heat", "New tournament"]) {
    const button = page.getByRole("button", { name: form });
    await tabTo(page, button);
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor();
    found.push(...(await findings(page, form)));
    await page.keyboard.press("Escape");
    await button.and(page.locator(":focus")).waitFor();
  }
  await page.locator(".tabs").getByRole("link", { name: "Coursework" }).click();
  await press(page, "New hand-in");
  await page.getByRole("dialog").waitFor();
  found.push(...(await findings(page, "New hand-in")));
  await page.keyboard.press("Escape");
  await tabTo(page, page.getByRole("link", { name: "Mark", exact: true }));
  await page.keyboard.press("Enter");
  await marking(page, "Bo");
  await page.locator(".source").waitFor();
  found.push(...(await findings(page, "marking")));
  await tabTo(page, page.getByRole("button", { name: "Extend…" }));
  assert.deepEqual(found, []);
});

test("a match is chosen, started and left by keyboard alone, and the editor is no trap", async () => {
  const server = await startServer({ levels: { "demolition/short/map.txt": MAP } });
  const page = await openPage(server.url, LAPTOP);
  const card = page.locator("[data-game=demolition]");
  await tabTo(page, page.getByLabel("Your name"));
  await page.keyboard.type("Ada");
  await tabTo(page, card.locator("summary"));
  await page.keyboard.press("Enter");
  await tabTo(page, card.locator("[name=pack]"));
  await page.keyboard.press("ArrowDown");
  await tabTo(page, page.getByRole("button", { name: "Play Demolition Man" }));
  await page.keyboard.press("Enter");
  await shows(page, (now) => now.status === "live");
  const [{ pack, players }] = await server.api("api/rooms");
  assert.deepEqual([pack, players], ["short", ["Ada"]]);
  await tabTo(page, page.getByRole("link", { name: "LABCADE" }));
  await page.keyboard.press("Enter");

  await tabTo(page, page.getByRole("link", { name: "Make a level" }));
  await page.keyboard.press("Enter");
  await tabTo(page, page.getByRole("textbox", { name: "File" }));
  await tabTo(page, page.getByRole("button", { name: "Save and play" }));
});
