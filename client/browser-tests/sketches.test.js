// A student hosts an unchanged Processing sketch, which a classmate plays by a link.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { jsonClient, press, shows } from "./games.js";
import { launch, openPage, SERVER, SOURCES, screenshot, startServer, until } from "./harness.js";

const SKETCH = path.join(SOURCES, "server/grade/tests/demolition-sketch");
const CORE = path.join(SOURCES, "target/processing/core.jar");

test("a classmate walks and drops a bomb in a hosted sketch", async () => {
  const server = await startServer();
  const host = launch(SERVER, ["host", server.url, "--program", SKETCH, "--classpath", CORE]);
  let printed = "";
  host.stdout.on("data", (text) => {
    printed += text;
  });
  const [link, room] = await until("the host prints its link", () =>
    printed.match(/http\S+room=(\w+)\S*(?=\n)/),
  );

  const ada = await openPage(link);
  await ada.getByRole("textbox", { name: "Your name" }).fill("Ada");
  await ada.keyboard.press("Enter");
  await shows(ada, (now) => now.phase === "playing");
  const witness = await jsonClient(ada, { type: "watch", room });
  const drawn = (scene, kind) => scene.entities.find((entity) => entity.kind.startsWith(kind));

  await press(ada, "ArrowRight");
  const walked = await witness.sees((scene) => drawn(scene, "player/player_right"));
  assert.equal(drawn(walked, "player/").x, 64);
  await press(ada, "Space");
  const lit = await witness.sees((scene) => drawn(scene, "bomb/"));
  assert.deepEqual([drawn(lit, "bomb/").x, drawn(lit, "bomb/").y], [64, 96]);
  await screenshot(ada, "sketch");
});
