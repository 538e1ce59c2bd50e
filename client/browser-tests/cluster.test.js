// The cluster of `make cluster`, in a browser.

import path from "node:path";
import readline from "node:readline";
import { test } from "node:test";
import { jsonClient, playing, shows, state } from "./games.js";
import {
  ADMIN_TOKEN,
  launch,
  openPage,
  SERVER,
  SOURCES,
  scratchFolder,
  screenshot,
} from "./harness.js";

/** Gives the address and process of NATS and of the nodes `a`, `b` and `c`. */
async function startCluster() {
  const env = { ...process.env, PORT: "0", CLUSTER_DATA: scratchFolder(), LABCADE_SERVER: SERVER };
  const script = path.join(SOURCES, "deploy/cluster/local.sh");
  const { stdout } = launch(script, ["--admin-token", ADMIN_TOKEN], { env });
  const parts = {};
  for await (const line of readline.createInterface(stdout)) {
    const [, name, url, id] = line.match(/(\w+) +(\S+) \(process (\d+)\)/) ?? [];
    if (name) parts[name] = { url, id: Number(id) };
    if (parts.c) break;
  }
  stdout.resume();
  return parts;
}

test("a match is played and watched on other nodes, and outlives its own", async () => {
  const { a, b, c, NATS } = await startCluster();
  const opener = await openPage(a.url);
  opener.expectedFaults = /ERR_CONNECTION|ERR_EMPTY_RESPONSE/;
  const options = { duration: "600" };
  const join = { type: "join", game: "arena", name: "Ada", seats: 2, options };
  const { room } = (await jsonClient(opener, join)).welcome;
  const player = await openPage(`${b.url}/play?room=${room}&name=Bo`);
  await playing(player);
  const spectator = await openPage(`${c.url}/watch/${room}`);
  await shows(spectator, (now) => now.phase === "playing");

  process.kill(a.id, "SIGKILL");
  await shows(spectator, (now) => now.phase === "paused");
  await screenshot(spectator, "cluster-moving");
  const pausedAt = Number((await state(spectator)).tick);
  for (const page of [player, spectator]) {
    await shows(page, (now) => now.phase === "playing" && Number(now.tick) > pausedAt + 60);
  }

  const viewport = { width: 1280, height: 720 };
  const dashboard = await openPage(`${c.url}/admin#token=${ADMIN_TOKEN}`, { viewport });
  await dashboard.locator("dt:text-is('nodes') + dd:text-is('2')").waitFor();
  process.kill(NATS.id, "SIGSTOP");
  try {
    await dashboard.getByText("NATS cannot be reached").waitFor();
    await shows(player, (now) => now.phase === "paused");
    await screenshot(dashboard, "cluster-dashboard");
    await screenshot(player, "cluster-paused");
  } finally {
    process.kill(NATS.id, "SIGCONT");
  }
  await playing(player);
});
