// The window client under Xvfb and the terminal client under tmux, each with an empty home folder.

import { execFile } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { promisify } from "node:util";
import { launch, onCleanUp, SERVER, scratchFolder, until } from "./harness.js";

export const run = promisify(execFile);

function surroundings(more) {
  const home = scratchFolder();
  return { cwd: home, env: { HOME: home, PATH: process.env.PATH, ...more } };
}

/** `programs` is the folder that the client is in, and `env` is added to its environment. */
export async function openWindow(flags, { programs = path.dirname(SERVER), env } = {}) {
  const screen = ["-screen", "0", "800x600x24"];
  const display = launch("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", ...screen]);
  const [number] = await once(display.stdout, "data");
  const options = surroundings({ DISPLAY: `:${String(number).trim()}`, ...env });
  launch(path.join(programs, "labcade"), flags, { ...options, stdio: "ignore" });
  const focus = ["search", "--sync", "--name", "^Labcade", "windowfocus", "--sync"];
  return {
    async press(key) {
      await run("xdotool", focus, options);
      await run("xdotool", ["key", key], options);
    },
  };
}

/** Takes what `openWindow` takes. */
export async function openTerminal(flags, { programs = path.dirname(SERVER), env } = {}) {
  const options = surroundings(env);
  const own = ["-S", path.join(options.cwd, "tmux"), "-f", "/dev/null"];
  const tmux = (...command) => run("tmux", [...own, ...command], options);
  const client = [path.join(programs, "labcade-term"), ...flags];
  const keepLastWords = ["set", "-g", "remain-on-exit", "on", ";"];
  await tmux(...keepLastWords, "new-session", "-d", "-x", "80", "-y", "24", ...client);
  onCleanUp(() => tmux("kill-server"));
  return {
    press: (key) => tmux("send-keys", key),
    shows: (pattern) =>
      until(`the terminal shows ${pattern}`, async () =>
        pattern.test((await tmux("capture-pane", "-p", "-S", "-")).stdout),
      ),
  };
}
