// Hosts matches with installed programs, wherever they were installed from.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { CORRIDOR, PLAY_CORRIDOR, playing, press, shows, walkToWin } from "../games.js";
import { openPage, scratchFolder, startServer, until } from "../harness.js";
import { connect } from "../lab.js";
import { openTerminal, openWindow } from "../natives.js";

export const PROGRAMS = ["labcade-server", "labcade", "labcade-term"];

/** Serves from an empty home folder, while the window plays and the terminal watches. */
export async function hostNativeMatch(programs) {
  const home = scratchFolder();
  const program = path.join(programs, "labcade-server");
  const server = await startServer({ program, home, levels: CORRIDOR });
  assert.ok(fs.existsSync(path.join(home, ".local/share/labcade/labcade.sqlite")));
  const match = ["--name", "Bo", "--game", "demolition", "--pack", "corridor"];
  const window = await openWindow(["--server", server.url, ...match], { programs });
  const { room } = await until("a room opens", async () => (await server.api("api/rooms"))[0]);
  const terminal = await openTerminal(["--server", server.url, "--watch", room], { programs });
  await terminal.shows(/LIVES 3/);
  const watcher = connect(server, { type: "watch", room });
  await until("the window has walked both levels", async () => {
    await window.press("Right");
    return watcher.latest.scene?.phase === "won";
  });
  await terminal.shows(/\bw[io]n\b/i);
  return server;
}

export async function hostBrowserMatch(server) {
  const player = await openPage(`${server.url}/${PLAY_CORRIDOR}&name=Ada`);
  const spectator = await openPage(`${server.url}/watch/${await playing(player)}`);
  await press(player, "ArrowRight", 3);
  await shows(spectator, (now) => now.level === "1");
  await walkToWin(player);
  await shows(spectator, (now) => now.phase === "won");
  await Promise.all([player.close(), spectator.close()]);
}
