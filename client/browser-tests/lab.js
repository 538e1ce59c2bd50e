// Students who play over the JSON protocol, for the tests of the dashboard and the editor.

// Node has a WebSocket of its own only from version 22.
import { ws as WebSocket } from "playwright-core/lib/utilsBundle";
import { onCleanUp, until } from "./harness.js";

/** Two steps to the right win it. */
export const MAP = "WWWWW\nWP GW\nWWWWW\n";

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
