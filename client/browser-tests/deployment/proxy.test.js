import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { wsServer as WebSocketServer } from "playwright-core/lib/utilsBundle";
import { avatar, CORRIDOR, HALL, PLAY_CORRIDOR, playing, press, shows } from "../games.js";
import {
  ADMIN_TOKEN,
  freePorts,
  launch,
  onCleanUp,
  openPage,
  SERVER,
  SOURCES,
  scratchFolder,
  screenshot,
  startServer,
  until,
} from "../harness.js";
import { chooseFile, connect, MAP, play } from "../lab.js";
import { openTerminal, openWindow } from "../natives.js";
import { SITES, shipped, startCaddy, startProxy, startSite } from "./proxy.js";

const skip = process.platform !== "linux";
/** Chromium cannot be given one more certificate to trust; the other clients check it. */
const ignoreHTTPSErrors = true;

for (const site of SITES) {
  test(`${site.file}: a browser plays, watches and uses the dashboard`, { skip }, async () => {
    const { proxy } = await startSite(site, { levels: CORRIDOR, args: ["--lab-code", "OWL"] });
    const strays = [];
    const note = (url) => url.replace(/^wss/, "https").startsWith(proxy.url) || strays.push(url);
    const prepare = (page) => {
      page.on("request", (request) => note(request.url()));
      page.on("websocket", (socket) => note(socket.url()));
    };
    const open = (route, options) =>
      openPage(proxy.url + route, { ignoreHTTPSErrors, prepare, ...options });

    const player = await open(`/${PLAY_CORRIDOR}&name=Ada#code=OWL`);
    const room = await playing(player);
    const spectator = await open("#code=OWL");
    await spectator.getByRole("link", { name: "Watch" }).click();
    await press(player, "ArrowRight", 3);
    await shows(player, (now) => now.level === "1");
    await spectator.reload();
    await shows(spectator, (now) => now.level === "1" && now.live === "true");
    assert.equal(spectator.url(), `${proxy.url}/watch/${room}`);
    await screenshot(spectator, site.file.replace(/\W/g, "-"));
    await press(player, "ArrowRight", 3);
    await shows(spectator, (now) => now.phase === "won");
    await Promise.all([player.close(), spectator.close()]);

    const viewport = { width: 1440, height: 900 };
    const dashboard = await open(`/admin#token=${ADMIN_TOKEN}`, { viewport });
    await dashboard.locator(".tabs").getByRole("link", { name: "Games on offer" }).click();
    const add = dashboard.getByRole("button", { name: "Add a pack" }).first();
    await chooseFile(dashboard, add, "Café 1.txt", MAP);
    await dashboard.getByText("Café 1 is on offer").waitFor();
    assert.deepEqual(strays, []);

    const headers = { Authorization: `Bearer ${ADMIN_TOKEN}` };
    const results = await proxy.ask("/api/admin/results.csv", { headers });
    assert.ok(results.text.includes(`${proxy.url}/replay/`), results.text);
  });

  test(`${site.file}: the largest upload passes; metrics and other sites do not`, {
    skip,
  }, async () => {
    const { proxy, server } = await startSite(site);
    const headers = { Authorization: `Bearer ${ADMIN_TOKEN}` };
    const body = Buffer.alloc(33 << 20, "W");
    const route = "/api/admin/packs/demolition/large";
    const upload = await proxy.ask(route, { method: "PUT", headers, body });
    assert.equal(upload.status, 422);
    assert.equal(JSON.parse(upload.text).errors[0].code, "too-large");

    assert.match(await server.api("metrics"), /labcade_rooms/);
    for (const spelling of ["/metrics", "/metrics?x", "//metrics", "/%6detrics", "/x/../metrics"]) {
      assert.equal((await proxy.ask(spelling)).status, 404, spelling);
    }
    const from = async (Origin) => (await proxy.ask("/api/games", { headers: { Origin } })).status;
    assert.equal(await from(new URL(proxy.url).origin), 200);
    assert.equal(await from("https://other.test"), 403);
    if (site.prefix) {
      const { status, headers } = await proxy.ask("");
      assert.deepEqual([status, headers.location], [308, `${site.prefix}/`]);
    }
  });
}

for (const site of SITES.filter(({ prefix }) => prefix)) {
  test(`${site.file}: all three clients play over TLS, and resume after a restart`, {
    skip,
  }, async () => {
    const { proxy, server } = await startSite(site, { host: "localhost", levels: HALL });
    const link = `${proxy.url}/play?game=demolition&pack=hall&seats=3&option.mode=coop`;
    const page = await openPage(link, { ignoreHTTPSErrors });
    page.expectedFaults = /WebSocket|502/;
    await shows(page, (now) => now.phase === "waiting");
    const room = new URL(page.url()).searchParams.get("room");
    const flags = ["--server", proxy.url.replace("https", "wss"), "--room", room];
    await (await openTerminal(flags)).shows(/certificate/);

    let watcher = connect(proxy, { type: "watch", room });
    const present = (scene) => scene.players.filter((player) => player.present).length;
    const env = { SSL_CERT_FILE: proxy.certificate };
    const window = await openWindow([...flags, "--name", "Window"], { env });
    await watcher.sees((scene) => present(scene) === 2);
    const terminal = await openTerminal([...flags, "--name", "Terminal"], { env });

    const eachTakesAStep = async () => {
      const before = await watcher.sees((it) => it.phase === "playing" && present(it) === 3);
      await playing(page);
      await page.keyboard.press("ArrowLeft");
      await window.press("Up");
      await terminal.press("Down");
      const moved = (scene, seat, axis) => avatar(scene, seat)[axis] - avatar(before, seat)[axis];
      await watcher.sees(
        (it) => moved(it, 0, "x") === -32 && moved(it, 1, "y") === -32 && moved(it, 2, "y") === 32,
      );
      return before.match;
    };
    const match = await eachTakesAStep();

    await server.kill("SIGTERM");
    assert.equal((await proxy.ask("/healthz")).status, 502);
    await terminal.shows(/reconnecting/i);
    await until("the page meets a 502", () => page.faults.some((fault) => fault.includes("502")));
    await server.start();
    watcher = connect(proxy, { type: "watch", room });
    assert.equal(await eachTakesAStep(), match);
  });
}

for (const site of SITES.filter(({ prefix }) => prefix)) {
  test(`${site.file}: host opens a room over TLS, if it trusts the certificate`, {
    skip,
  }, async () => {
    const { proxy } = await startSite(site, { host: "localhost", args: ["--lab-code", "OWL"] });
    const host = (trust) => {
      const args = ["host", `${proxy.url}/#code=OWL`, `${SOURCES}/kits/examples/python/first.py`];
      const child = launch(SERVER, args, { env: { ...process.env, ...trust } });
      let printed = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (it) => (printed += it));
      return (pattern) => until(`host prints ${pattern}`, () => printed.match(pattern));
    };
    await host({})(/certificate/);

    const prints = host({ SSL_CERT_FILE: proxy.certificate });
    const [, room, link] = await prints(/hosting room (\w+)\n(.+)\n/);
    assert.equal(link, `${proxy.url}/play?room=${room}#code=OWL`);
    await connect(proxy, { type: "join", room, code: "OWL" }).sees((scene) => scene.tick > 30);
  });
}

test("a paused match outlasts each proxy's timeout, which cuts a silent socket", {
  skip,
}, async () => {
  const silent = http.createServer();
  new WebSocketServer({ server: silent });
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => silent.close());

  const matches = [];
  for (const site of SITES) {
    const { proxy } = await startSite(site, { levels: CORRIDOR });
    const player = connect(proxy, { type: "join", game: "demolition", pack: "corridor" });
    const tap = (key) => {
      for (const down of [true, false]) {
        player.socket.send(JSON.stringify({ type: "key", key, down }));
      }
    };
    await player.sees((scene) => scene.phase === "playing");
    tap("pause");
    const { room } = player.latest.welcome;
    const spectator = connect(proxy, { type: "watch", room });
    await spectator.sees((scene) => scene.phase === "paused");
    matches.push({ proxy, room, tap, clients: [player, spectator] });
  }
  const [first] = matches;
  let sockets = 0;
  const prepare = (page) => page.on("websocket", () => sockets++);
  const link = `${first.proxy.url}/watch/${first.room}`;
  const page = await openPage(link, { ignoreHTTPSErrors, prepare });
  await shows(page, (now) => now.phase === "paused");

  // These begin last, so when they are cut the matches have been idle for longer.
  const cuts = [];
  for (const site of SITES) {
    const [port, plainPort] = await freePorts(2);
    const proxy = await startProxy(site, { port, plainPort, behind: silent.address().port });
    const began = performance.now();
    const { socket } = connect(proxy, {});
    await once(socket, "open");
    socket.on("close", () => cuts.push(performance.now() - began));
  }
  await until("the silent sockets are cut", () => cuts.length === SITES.length);
  assert.ok(Math.min(...cuts) > 29_000, `something other than the timeout cut them: ${cuts}`);

  for (const { tap, clients } of matches) {
    for (const { socket } of clients) assert.equal(socket.readyState, socket.OPEN);
    for (const key of ["pause", "right", "right", "right"]) tap(key);
    for (const client of clients) await client.sees((scene) => scene.level === 1);
  }
  await shows(page, (now) => now.level === "1");
  assert.equal(sockets, 1);
});

test("the containers' balancer takes servers in turn, and passes over one that is down", {
  skip,
}, async () => {
  const servers = [await startServer(), await startServer(), await startServer()];
  const [port] = await freePorts(1);
  const site = shipped("docker/balancer.Caddyfile")
    .replaceAll(/node(\d):7878/g, (_, number) => `127.0.0.1:${servers[number - 1].port}`)
    .replace(/^:7878/m, `:${port}`);
  await startCaddy(site, scratchFolder(), port);
  const balancer = { url: `http://127.0.0.1:${port}` };
  const roomsAfter = async (joins) => {
    for (let done = 0; done < joins; done++) assert.ok((await play(balancer)).latest.welcome);
    return Promise.all(servers.map(async (server) => (await server.api("api/rooms")).length));
  };
  assert.deepEqual(await roomsAfter(3), [1, 1, 1]);
  await servers.pop().kill();
  const [one, other] = await roomsAfter(4);
  assert.equal(one + other, 6);
});
