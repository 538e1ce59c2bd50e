// What the tests of playing and watching share.

import { once } from "node:events";
import net from "node:net";
import { onCleanUp, until } from "./harness.js";

/** Two levels, each won by three steps to the right. */
export const CORRIDOR = {
  "demolition/corridor/config.json": JSON.stringify({
    levels: [1, 2].map(() => ({ path: "map.txt", time: 900 })),
    lives: 3,
  }),
  "demolition/corridor/map.txt": "WWWWWW\nWP  GW\nWWWWWW\n",
};
export const PLAY_CORRIDOR = "play?game=demolition&pack=corridor";
/** Room for several players to step in any direction. */
export const HALL = {
  "demolition/hall/hall.txt":
    "WWWWWWWWW\nW       W\nW       W\nW   P   W\nW       W\nW       W\nW      GW\nWWWWWWWWW\n",
};

/** What the client says that it is showing. */
export function state(page) {
  return page.locator("#glcanvas").evaluate((canvas) => ({ ...canvas.dataset }));
}

/** Waits until the client's state passes a check, and gives that state. */
export function shows(page, check) {
  return until(`the page shows ${check}`, async () => {
    const now = await state(page);
    return check(now) && now;
  });
}

/** Waits until the match takes keys, and gives the room's code. */
export async function playing(page) {
  await shows(page, (now) => now.phase === "playing" || now.hold === "start");
  return new URL(page.url()).searchParams.get("room");
}

export async function press(page, key, times = 1) {
  for (let done = 0; done < times; done++) await page.keyboard.press(key);
}

/** Does something again and again, until the client's state passes a check. Gives that state. */
export function repeat(page, action, check) {
  return until(`the page shows ${check}`, async () => {
    const now = await state(page);
    if (check(now)) return now;
    await action();
  });
}

/** Walks a corridor's last level. The steps that are pressed during a hold do not count. */
export function walkToWin(page) {
  return repeat(
    page,
    () => press(page, "ArrowRight"),
    (now) => now.phase === "won",
  );
}

/** Waits for a button that the client has drawn, and gives its box. */
export function drawnButton(page, name) {
  return page.locator("#described").getByRole("button", { name }).boundingBox();
}

/** Puts a finger on a button that the client has drawn. The canvas gets the touch. */
export async function tapDrawn(page, name) {
  const { x, y, width, height } = await drawnButton(page, name);
  await page.touchscreen.tap(x + width / 2, y + height / 2);
}

/** Waits until the client has drawn some words over the match. */
export function says(page, text) {
  return page.locator("#described").getByText(text).first().waitFor({ state: "attached" });
}

/** A client of the JSON protocol, whose socket lives in a page of the server's origin. */
export async function jsonClient(page, hello) {
  const client = await page.evaluateHandle((hello) => {
    const socket = new WebSocket(new URL("ws", document.baseURI).href.replace("http", "ws"));
    const client = { socket, last: {} };
    socket.onopen = () => socket.send(JSON.stringify(hello));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      client.last[message.type] = message;
    };
    return client;
  }, hello);
  const last = (type) => client.evaluate((client, type) => client.last[type], type);
  return {
    welcome: await until("the JSON client is welcomed", () => last("welcome")),
    send: (message) =>
      client.evaluate(({ socket }, text) => socket.send(text), JSON.stringify(message)),
    /** In lockstep, plays on as fast as the server goes. */
    stepTo: (tick) =>
      client.evaluate(async (client, tick) => {
        for (let now = client.last.scene?.tick ?? 0; now < tick; now++) {
          client.socket.send('{"type":"step"}');
          while (!(client.last.scene?.tick > now)) {
            await new Promise((go) =>
              client.socket.addEventListener("message", go, { once: true }),
            );
          }
        }
      }, tick),
    sees: (check) =>
      until(`the scene has ${check}`, async () => {
        const scene = await last("scene");
        return scene && check(scene) && scene;
      }),
  };
}

/** A seat's entity in a JSON scene. */
export function avatar(scene, seat = 0) {
  return scene.entities.find((entity) => entity.kind === "player" && entity.seat === seat);
}

/** A cable to the server that can be pulled. */
export async function cable(server) {
  const sockets = new Set();
  const line = { plugged: true, received: 0 };
  const listener = net.createServer((near) => {
    if (!line.plugged) return near.destroy();
    const far = net.connect(server.port, "127.0.0.1");
    far.on("data", (bytes) => {
      line.received += bytes.length;
    });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on("error", () => to.destroy()).pipe(to);
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  line.port = listener.address().port;
  line.url = `http://127.0.0.1:${line.port}`;
  line.pull = () => {
    line.plugged = false;
    for (const socket of sockets) socket.destroy();
  };
  onCleanUp(() => {
    line.pull();
    listener.close();
  });
  return line;
}
