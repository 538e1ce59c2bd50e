// A real server and a real headless Chromium, for one test file.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { after, afterEach } from "node:test";
import { chromium } from "playwright-core";

export const SOURCES = path.join(import.meta.dirname, "../..");
export const SERVER =
  process.env.LABCADE_SERVER_PROGRAM ?? path.join(SOURCES, "target/debug/labcade-server");
/** Generous, because software WebGL on a busy machine is slow. */
const PATIENCE_MS = 60_000;
/** Software WebGL would take a whole core for each page, so a page rests between its frames. */
const FRAME_PAUSE_MS = 25;
export const ADMIN_TOKEN = "token-for-the-browser-tests";

const cleanUps = [];
const opened = [];
let browser;

afterEach(async () => {
  const pages = opened.splice(0);
  const faults = pages.flatMap((page) =>
    page.faults.filter((fault) => !page.expectedFaults?.test(fault)),
  );
  await Promise.all(pages.map((page) => page.context().close()));
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  assert.deepEqual(faults, [], "the console shows errors");
});
after(async () => (await browser)?.close());

/** Runs when the current test ends. */
export function onCleanUp(cleanUp) {
  cleanUps.push(cleanUp);
}

/** An empty folder, for the current test. */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "labcade-browser-"));
  onCleanUp(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Loopback ports that are free now, for programs that must be told theirs. */
export async function freePorts(count) {
  const listeners = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), "close")));
  return ports;
}

/** Starts a program, which is stopped when the current test ends. */
export function launch(program, args, options) {
  const child = spawn(program, args, options);
  onCleanUp(async () => child.kill() && (await once(child, "exit")));
  return child;
}

/**
 * Starts a server for the current test. `levels` maps `game/pack/file` to its content. Given a
 * `home`, it has no other environment, and finds its data folder by itself.
 */
export async function startServer({ args = [], levels = {}, port = 0, program, home } = {}) {
  const folder = scratchFolder();
  fs.mkdirSync(path.join(folder, "levels"));
  for (const [name, content] of Object.entries(levels)) {
    fs.mkdirSync(path.dirname(path.join(folder, "levels", name)), { recursive: true });
    fs.writeFileSync(path.join(folder, "levels", name), content);
  }
  let child;
  const server = {
    folder,
    port,
    async start() {
      const flags = ["--levels", "levels", "--admin-token", ADMIN_TOKEN, ...args];
      flags.push("--bind", `127.0.0.1:${server.port}`, ...(home ? [] : ["--data", "data"]));
      child = spawn(program ?? SERVER, flags, { cwd: folder, env: home && { HOME: home } });
      server.log = "";
      child.stderr.on("data", (text) => {
        server.log += text;
      });
      for await (const line of readline.createInterface(child.stdout)) {
        server.url = line.match(/^listening on (\S+)/)?.[1];
        if (server.url) break;
      }
      assert.ok(server.url, `the server did not start: ${server.log}`);
      child.stdout.resume();
      server.port = Number(new URL(server.url).port);
    },
    async kill(signal = "SIGKILL") {
      if (child.kill(signal)) await once(child, "exit");
    },
    /** Calls a route as the instructor. */
    async api(route, options = {}) {
      const headers = { Authorization: `Bearer ${ADMIN_TOKEN}`, ...options.headers };
      const response = await fetch(`${server.url}/${route}`, { ...options, headers });
      assert.ok(response.ok, `${route} gave ${response.status}`);
      return response.headers.get("Content-Type")?.includes("json")
        ? response.json()
        : response.text();
    },
  };
  onCleanUp(() => server.kill());
  await server.start();
  return server;
}

function findChromium() {
  const name = process.env.CHROMIUM ?? "chromium";
  const places = [
    name,
    ...process.env.PATH.split(path.delimiter).map((dir) => path.join(dir, name)),
  ];
  return places.find((place) => fs.existsSync(place)) ?? assert.fail(`${name} is not on the PATH`);
}

/** Runs in the page. It makes the page draw seldom and without antialiasing, to save CPU. */
function drawCheaply(pauseMs) {
  const request = window.requestAnimationFrame.bind(window);
  window.requestAnimationFrame = (callback) => setTimeout(() => request(callback), pauseMs);
  window.cancelAnimationFrame = (timer) => clearTimeout(timer);
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, antialias: false });
  };
}

/**
 * Opens a page as a new visitor, for the current test. An error on its console fails the test,
 * unless it matches `page.expectedFaults`. `prepare` runs before the page loads. With
 * `fullSpeed`, the page draws as it would for a user.
 */
export async function openPage(url, { prepare, fullSpeed = false, ...options } = {}) {
  browser ??= chromium.launch({
    executablePath: findChromium(),
    args: [
      "--use-gl=angle",
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      ...(fullSpeed ? [] : ["--disable-gpu-compositing"]),
      "--disable-quic",
      "--host-resolver-rules=MAP lab.test 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  const context = await (await browser).newContext({
    viewport: { width: 640, height: 560 },
    ...options,
  });
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.faults = [];
  page.on("console", (message) => message.type() === "error" && page.faults.push(message.text()));
  page.on("pageerror", (error) => page.faults.push(String(error)));
  opened.push(page);
  if (!fullSpeed) await page.addInitScript(drawCheaply, FRAME_PAUSE_MS);
  await prepare?.(page);
  await page.goto(url);
  return page;
}

/** Asks again until `probe` gives something truthy, and gives that. */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const answer = await probe();
    if (answer) return answer;
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** Saves a screenshot if `LABCADE_SCREENSHOTS` names a folder. */
export async function screenshot(page, name, options = {}) {
  const folder = process.env.LABCADE_SCREENSHOTS;
  if (folder) await page.screenshot({ path: path.join(folder, `${name}.png`), ...options });
}
