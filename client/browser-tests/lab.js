// Students who play over the JSON protocol, for the tests of the dashboard and the editor.

import axe from "axe-core";
// Node has a WebSocket of its own only from version 22.
import { ws as WebSocket } from "playwright-core/lib/utilsBundle";
import { ADMIN_TOKEN, onCleanUp, openPage, until } from "./harness.js";

/** Two steps to the right win it. */
export const MAP = "WWWWW\nWP GW\nWWWWW\n";
export const LAPTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };

/** Sends JSON to a route under `/api/admin/`. */
export function send(server, method, route, json) {
  return server.api(`api/admin/${route}`, { method, body: JSON.stringify(json) });
}

/** Imports a roster whose ids count from 1, and gives its students. */
export function enrol(server, names) {
  const rows = names.map((name, place) => `${name},${place + 1}`);
  return server.api("api/admin/roster", { method: "PUT", body: `Name,ID\n${rows.join("\n")}` });
}

/** Uploads a pack or a fighter as a student, and gives the server's verdict. */
export async function upload(server, { code }, game, name, body) {
  const request = { method: "POST", headers: { "X-Player": code }, body };
  return (await fetch(`${server.url}/api/packs/${game}?name=${name}`, request)).json();
}

/** Opens the dashboard. The test fails if the server warns of a field in one of its requests. */
export async function openDashboard(server, tab = "people", options = {}) {
  const url = `${server.url}/admin#token=${ADMIN_TOKEN}&tab=${tab}`;
  const page = await openPage(url, { ...LAPTOP, ...options });
  page.on("response", async (response) => {
    if (response.request().method() === "GET") return;
    const { warnings = [] } = await response.json().catch(() => ({}));
    // An upload's warnings are findings in its files, which are objects.
    page.faults.push(...warnings.filter((warning) => typeof warning === "string"));
  });
  return page;
}

/** Keeps the server from pushing answers, as an old proxy might. The page then polls for them. */
export function blockUpdates(page) {
  return page.routeWebSocket(/\/ws$/, (socket) => socket.close());
}

export function goTo(dashboard, tab) {
  return dashboard.locator(".tabs").getByRole("link", { name: tab }).click();
}

/** Opens a socket to a server or a proxy, and keeps the latest message of each type. */
export function connect({ url, tls }, hello) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/ws`, tls);
  const latest = {};
  socket.onopen = () => socket.send(JSON.stringify(hello));
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    latest[message.type] = message;
  };
  socket.onerror = () => {};
  onCleanUp(() => socket.close());
  return {
    socket,
    latest,
    sees: (check) =>
      until(`the scene has ${check}`, () => latest.scene && check(latest.scene) && latest.scene),
  };
}

/** Joins a match, Demolition Man unless `join` says otherwise, and waits for the answer. */
export async function play(server, join) {
  const { socket, latest } = connect(server, { type: "join", game: "demolition", ...join });
  await until("the join is answered", () => latest.welcome ?? latest.error);
  return {
    latest,
    async win() {
      for (const down of [true, false, true, false]) {
        socket.send(JSON.stringify({ type: "key", key: "right", down }));
      }
      await until("the result is stored", () => latest.result);
      socket.close();
    },
  };
}

/** Does something that saves a file, and gives its name and bytes. */
export async function downloaded(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  const chunks = await (await download.createReadStream()).toArray();
  return { name: download.suggestedFilename(), bytes: Buffer.concat(chunks) };
}

/** Presses a button that asks for a file, and gives it one. */
export async function chooseFile(page, button, name, content) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button.click()]);
  await chooser.setFiles({
    name,
    mimeType: "application/octet-stream",
    buffer: Buffer.from(content),
  });
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

/** Waits for a question, presses one of its buttons, and gives the question's text. */
export async function answer(page, title, button) {
  const question = page.getByRole("dialog", { name: title });
  const text = await question.innerText();
  await press(question, button);
  return text;
}

/** Lists the serious and critical findings of axe-core on a page as it is now. */
export async function findings(page, name) {
  await page.evaluate(axe.source);
  // Preloading copies the style sheets into the page, which its content policy forbids.
  const options = { resultTypes: ["violations"], preload: false };
  const { violations } = await page.evaluate((options) => axe.run(options), options);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}: ${id}: ${html.slice(0, 160)}`));
}
