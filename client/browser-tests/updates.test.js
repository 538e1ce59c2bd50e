// The server pushes changes to open pages, which then make no requests.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, screenshot, startServer, until } from "./harness.js";
import { connect, LAPTOP, MAP, openDashboard, play } from "./lab.js";

const levels = { "demolition/short/map.txt": MAP };

/** Collects a page's requests, and the ids of the answers that it is pushed. */
function record(traffic) {
  return (page) => {
    page.on("request", (request) => traffic.requests.push(request.url()));
    page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => traffic.pushed.add(JSON.parse(payload).id)),
    );
  };
}

test("an open lobby shows rooms, replays and scores without asking, also after a restart", async () => {
  const server = await startServer({ levels });
  const traffic = { requests: [], pushed: new Set() };
  const page = await openPage(server.url, { ...LAPTOP, prepare: record(traffic) });
  await until("all seven lists are pushed", () => traffic.pushed.size >= 7);
  traffic.requests.length = 0;

  const bo = await play(server, { name: "Bo", pack: "short" });
  await page.locator("#live").getByText("Bo").waitFor();
  await bo.win();
  await page.locator("#replays").getByText("Bo").waitFor();
  assert.deepEqual(
    traffic.requests.filter((url) => url.includes("/api/")),
    [],
  );

  page.expectedFaults = /ERR_CONNECTION|ERR_EMPTY_RESPONSE|WebSocket/;
  await server.kill();
  await page.getByText("Trying again").waitFor();
  await server.start();
  await play(server, { name: "Cy", pack: "short" });
  await page.locator("#live").getByText("Cy").waitFor();
});

test("the dashboard says who is being limited", async () => {
  const server = await startServer({ args: ["--max-rooms", "12"] });
  const page = await openDashboard(server, "rooms");
  const { latest } = await play(server, { name: "<b>Loop</b>", options: { clock: "lockstep" } });
  const join = { type: "join", game: "frogger", player: latest.welcome.player };
  const others = Array.from({ length: 11 }, () => connect(server, join).latest);
  await until("every room is taken", () => others.every(({ welcome }) => welcome));

  assert.ok((await play(server, { name: "Ada" })).latest.welcome);
  await page.getByText(/<b>Loop<.b>: rooms closed so that others could play/).waitFor();
  await screenshot(page, "dashboard-limits");
});
