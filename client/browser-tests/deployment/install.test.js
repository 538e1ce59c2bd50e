// Installs the last commit with `cargo install --git`: first without npm and the wasm target, and
// then with them, as the warnings advise.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { PLAY_CORRIDOR } from "../games.js";
import { openPage, SOURCES, scratchFolder, screenshot, startServer } from "../harness.js";
import { run } from "../natives.js";
import { hostBrowserMatch, hostNativeMatch, PROGRAMS } from "./hosting.js";

const BUILDS = path.join(SOURCES, "target/installs");

/** Installs the programs in a new folder. Returns that, and what cargo printed. */
async function install(programs, env) {
  const root = scratchFolder();
  const flags = ["--locked", "--root", root, "--target-dir", BUILDS];
  const source = ["--git", pathToFileURL(SOURCES).href];
  const options = { cwd: root, env: { ...process.env, ...env } };
  const { stderr } = await run("cargo", ["install", ...flags, ...source, ...programs], options);
  return { bin: path.join(root, "bin"), messages: stderr };
}

function writeScript(name, line) {
  const script = path.join(scratchFolder(), name);
  fs.writeFileSync(script, `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  return script;
}

/** Returns the environment in which rustc says that it has no wasm target. */
function withoutWasmTarget() {
  const line = 'case "$*" in *target-libdir*wasm32*) echo /nowhere ;; *) exec rustc "$@" ;; esac';
  return { RUSTC: writeScript("rustc-without-wasm", line) };
}

test("without npm, the build, the server and every page say what to install", async () => {
  // An earlier run may have left the files that npm fetches.
  const scripts = path.join(BUILDS, "release/build");
  for (const name of fs.existsSync(scripts) ? fs.readdirSync(scripts) : []) {
    if (name.startsWith("labcade-server-")) {
      fs.rmSync(path.join(scripts, name), { recursive: true });
    }
  }
  const PATH = `${path.dirname(writeScript("npm", "exit 1"))}:${process.env.PATH}`;
  const { bin, messages } = await install(["labcade-server"], { PATH, ...withoutWasmTarget() });
  assert.match(messages, /warning: .*web pages will not work.*npm install/);

  const server = await startServer({ program: path.join(bin, "labcade-server") });
  for (const route of ["", "admin", "watch/ROOM"]) {
    const page = await openPage(`${server.url}/${route}`);
    assert.equal(await page.textContent(".notice code"), "sudo apt install npm");
    await screenshot(page, "no-npm");
  }
  assert.match(server.log, /built without npm/);
});

test("without the wasm target, the native clients play and browsers are told why not", async () => {
  const mend = /rustup target add wasm32-unknown-unknown/;
  const { bin, messages } = await install(PROGRAMS, withoutWasmTarget());
  assert.match(messages, mend);
  const server = await hostNativeMatch(bin);
  assert.match(server.log, /without the browser client/);
  assert.match(server.log, mend);

  const page = await openPage(server.url);
  assert.equal(await page.textContent("#replays strong"), "Bo");
  await page.goto(`${server.url}/${PLAY_CORRIDOR}`);
  assert.equal(await page.textContent("#cover code"), `labcade --server ${server.url}/`);
  assert.match(await page.textContent("#cover"), mend);
  await screenshot(page, "no-browser-client");
});

test("with both, cargo install gives the whole product", async () => {
  const wasm = ["--print", "target-libdir", "--target", "wasm32-unknown-unknown"];
  const hasWasm = fs.existsSync((await run("rustc", wasm)).stdout.trim());
  const fallback = hasWasm || (await run("deploy/setup/conda-rust.sh", [], { cwd: SOURCES }));
  const env = hasWasm ? {} : { PATH: `${fallback.stdout.trim()}:${process.env.PATH}` };
  const { bin, messages } = await install(PROGRAMS, env);
  assert.doesNotMatch(messages, /warning: labcade/);

  const server = await hostNativeMatch(bin);
  await hostBrowserMatch(server);
  assert.doesNotMatch(server.log, /built without/);
  const font = await fetch(`${server.url}/static/PressStart2P.ttf`);
  const fetchedByMake = fs.readFileSync(path.join(SOURCES, "target/font/PressStart2P.ttf"));
  assert.deepEqual(Buffer.from(await font.arrayBuffer()), fetchedByMake);
});
