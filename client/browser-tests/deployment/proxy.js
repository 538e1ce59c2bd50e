// Real nginx and Caddy on loopback, with the files in deploy/. Only the host's name, the ports and
// the certificate's paths are changed.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { freePorts, launch, SOURCES, scratchFolder, startServer, until } from "../harness.js";
import { run } from "../natives.js";

/** Chromium is told that this is loopback. Unlike `localhost`, a server refuses it by default. */
const HOST = "lab.test";

export const SITES = [
  { file: "nginx/sub-path.conf", prefix: "/arcade" },
  { file: "nginx/root.conf", prefix: "" },
  { file: "caddy/sub-path.Caddyfile", prefix: "/arcade" },
  { file: "caddy/root.Caddyfile", prefix: "" },
];

export function shipped(file) {
  return fs.readFileSync(path.join(SOURCES, "deploy", file), "utf8");
}

async function makeCertificate(folder) {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
  const files = "-keyout privkey.pem -out fullchain.pem";
  const names = `-subj /CN=${HOST} -addext subjectAltName=DNS:${HOST},DNS:localhost`;
  const notAnAuthority = "-addext basicConstraints=critical,CA:FALSE";
  await run("openssl", `${request} ${files} ${names} ${notAnAuthority}`.split(" "), {
    cwd: folder,
  });
  return path.join(folder, "fullchain.pem");
}

function accepts(port) {
  const socket = net.connect(port, "127.0.0.1");
  const answer = once(socket, "connect").then(Boolean, () => false);
  return answer.finally(() => socket.destroy());
}

async function startDaemon(program, args, folder, port) {
  const env = { HOME: folder, PATH: `${process.env.PATH}:/usr/sbin` };
  const child = launch(program, args, { cwd: folder, env, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  await until(`${program} listens`, () => {
    assert.equal(child.exitCode, null, log);
    return accepts(port);
  });
}

function startNginx(site, folder, port) {
  for (const [line] of site.matchAll(/^\s*listen .*/gm)) assert.match(line, /127\.0\.0\.1:/);
  const kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  const temporary = kinds.map((kind) => `${kind}_temp_path ${folder}/${kind};`).join("\n");
  const main = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}";
  const text = `${main}\nhttp {\naccess_log off;\n${temporary}\n${site}}\n`;
  fs.writeFileSync(path.join(folder, "nginx.conf"), text);
  return startDaemon("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder, port);
}

/** It asks no one for a certificate, touches no trust store, and opens no port but the site's. */
export function startCaddy(site, folder, port) {
  const options = ["admin off", "auto_https off", "skip_install_trust", "ocsp_stapling off"];
  options.push("default_bind 127.0.0.1", "grace_period 1s", "servers {", "protocols h1 h2", "}");
  fs.writeFileSync(path.join(folder, "Caddyfile"), `{\n${options.join("\n")}\n}\n${site}`);
  return startDaemon("caddy", ["run", "--config", "Caddyfile"], folder, port);
}

/** Starts a site's proxy on `port`, in front of the port `behind`. */
export async function startProxy({ file, prefix }, { host = HOST, port, plainPort, behind }) {
  const folder = scratchFolder();
  const certificate = await makeCertificate(folder);
  const site = shipped(file)
    .replaceAll("127.0.0.1:7878", `127.0.0.1:${behind}`)
    .replaceAll("/etc/ssl/labcade", folder)
    .replace("# tls ", "tls ")
    .replace(/^labcade\.example\.edu \{/m, `https://${host}:${port} {`)
    .replaceAll("labcade.example.edu", host)
    .replaceAll(/^ *listen \[::\].*\n/gm, "")
    .replace("listen 80", `listen 127.0.0.1:${plainPort}`)
    .replace("listen 443", `listen 127.0.0.1:${port}`);
  await (file.startsWith("nginx") ? startNginx : startCaddy)(site, folder, port);

  const url = `https://${host}:${port}${prefix}`;
  const lookup = (_name, _options, found) => found(null, [{ address: "127.0.0.1", family: 4 }]);
  const tls = { ca: fs.readFileSync(certificate), lookup, autoSelectFamily: true };
  /** `route` goes as it is written, after the sub-path. */
  const ask = async (route, { body, ...options } = {}) => {
    const request = https.request(url, { ...tls, agent: false, path: prefix + route, ...options });
    const [response] = await once(request.end(body), "response");
    const text = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode, headers: response.headers, text };
  };
  return { url, tls, certificate, ask };
}

/** A server, and a site's proxy in front of it. `options` go to `startServer`. */
export async function startSite(site, { host = HOST, args = [], ...options } = {}) {
  const [port, plainPort, behind] = await freePorts(3);
  const proxy = await startProxy(site, { host, port, plainPort, behind });
  const flags = ["--public-url", proxy.url, ...args];
  return { proxy, server: await startServer({ port: behind, args: flags, ...options }) };
}
