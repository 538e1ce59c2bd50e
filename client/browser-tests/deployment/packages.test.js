// By default this packs the debug programs, which is quick. `make test-dist` names the real
// packages in LABCADE_DIST.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { SERVER, SOURCES, scratchFolder, startServer } from "../harness.js";
import { run } from "../natives.js";
import { hostBrowserMatch, hostNativeMatch, PROGRAMS } from "./hosting.js";

const real = process.env.LABCADE_DIST;
const packages = real ?? fs.mkdtempSync(path.join(os.tmpdir(), "labcade-packages-"));

function pack(programs, out) {
  const env = { ...process.env, DPKG_DEB_COMPRESSOR_TYPE: "gzip", DPKG_DEB_COMPRESSOR_LEVEL: "1" };
  return run("deploy/dist/build.sh", [programs, out], { cwd: SOURCES, env });
}

function packageOf(kind) {
  const name = fs.readdirSync(packages).find((name) => name.endsWith(kind));
  return path.join(packages, name);
}

const read = (...steps) => fs.readFileSync(path.join(...steps), "utf8");

describe("the packages", { skip: !fs.existsSync("/etc/debian_version") }, () => {
  before(() => real ?? pack(path.dirname(SERVER), packages));
  after(() => real ?? fs.rmSync(packages, { recursive: true }));

  test("the tarball hosts matches, and has its help, manual and licences", async () => {
    const prefix = scratchFolder();
    await run("tar", ["-xf", packageOf(".tar.gz"), "--strip-components=1", "-C", prefix]);
    await hostBrowserMatch(await hostNativeMatch(path.join(prefix, "bin")));

    const share = path.join(prefix, "share");
    for (const [page, flag] of [
      ["labcade-server", "--public-url"],
      ["labcade-server-simulate", "--ticks"],
      ["labcade", "--fps"],
      ["labcade-term", "--watch"],
    ]) {
      assert.ok(read(share, `man/man1/${page}.1`).replaceAll("\\-", "-").includes(flag), page);
    }
    for (const program of PROGRAMS) {
      assert.match(read(share, `zsh/site-functions/_${program}`), /--write-help/);
      assert.match(read(share, `fish/vendor_completions.d/${program}.fish`), /-l write-help/);
    }
    const complete = `. bash-completion/completions/labcade-server
      COMP_WORDS=(labcade-server check --js) COMP_CWORD=2
      "$(complete -p labcade-server | grep -o '_labcade[^ ]*')" labcade-server --js check
      echo "$COMPREPLY"`;
    assert.equal((await run("bash", ["-c", complete], { cwd: share })).stdout, "--json\n");

    const doc = path.join(share, "doc/labcade");
    const licences = read(doc, "THIRD-PARTY.txt");
    for (const part of [
      "SIL OPEN FONT LICENSE",
      "SQLite",
      "\nhtm ",
      "\nPreact ",
      "\nCodeMirror ",
      "\nminiquad ",
      "\nquad-snd ",
      "\nring ",
    ]) {
      assert.ok(licences.includes(part), part);
    }
    const named = read(doc, "docs/hosting.md").match(/(?<=\]\()\.\.\/deploy[^)]+/g);
    for (const file of named) assert.ok(fs.existsSync(path.join(doc, "docs", file)), file);
  });

  test("the .deb hosts matches, enables nothing, and keeps settings and data", async () => {
    const root = scratchFolder();
    const flags = ["--force-depends", "--force-not-root", "--force-script-chrootless"];
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
    const dpkg = (...job) =>
      run("dpkg", [`--root=${root}`, `--log=${root}/log`, ...flags, ...job], { env });
    fs.mkdirSync(path.join(root, "var/lib/dpkg"), { recursive: true });
    await dpkg("--install", packageOf(".deb"));
    assert.deepEqual(fs.readdirSync(path.join(root, "etc")), ["default"]);
    await hostBrowserMatch(await hostNativeMatch(path.join(root, "usr/bin")));

    const settings = path.join(root, "etc/default/labcade");
    const data = path.join(root, "var/lib/private/labcade");
    fs.writeFileSync(settings, "LABCADE_MAX_ROOMS=9\n");
    fs.mkdirSync(data, { recursive: true });
    await dpkg("--install", packageOf(".deb"));
    assert.equal(read(settings), "LABCADE_MAX_ROOMS=9\n");
    assert.match((await dpkg("--purge", "labcade")).stdout, /data is kept/);
    assert.deepEqual([settings, data].map(fs.existsSync), [false, true]);
  });

  test("the .deb needs no graphics libraries, and passes lintian", async () => {
    const { stdout } = await run("dpkg-deb", ["--field", packageOf(".deb"), "Depends"]);
    assert.match(stdout, /libc6 \(>= /);
    assert.doesNotMatch(stdout, /libgl|libx/);
    await run("lintian", ["--fail-on", "error,warning", packageOf(".deb")]).catch((error) =>
      assert.fail(error.stdout + error.stderr),
    );
  });

  test("systemd accepts the unit, and rates it well confined", async () => {
    const unit = path.join(scratchFolder(), "labcade.service");
    const text = read(SOURCES, "deploy/systemd/labcade.service");
    fs.writeFileSync(unit, text.replace("ExecStart=labcade-server", `ExecStart=${SERVER}`));
    const { stderr } = await run("systemd-analyze", ["verify", "--man=no", unit]);
    assert.doesNotMatch(stderr, /labcade/);
    await run("systemd-analyze", ["security", "--offline=true", "--threshold=15", unit]);
  });

  test("systemd accepts the worker's unit", async () => {
    const unit = path.join(scratchFolder(), "labcade-worker.service");
    const text = read(SOURCES, "deploy/systemd/labcade-worker.service");
    fs.writeFileSync(unit, text.replace("ExecStart=labcade-server", `ExecStart=${SERVER}`));
    const { stderr } = await run("systemd-analyze", ["verify", "--man=no", unit]);
    assert.doesNotMatch(stderr, /labcade/);
  });

  test("a server without the browser client is not packed", async () => {
    const programs = scratchFolder();
    // Any program that prints the address of a server that lacks the file will do.
    const { url } = await startServer();
    const script = `#!/bin/sh\necho listening on ${url}/bare\n[ $1 = --version ] || exec sleep 60\n`;
    fs.writeFileSync(path.join(programs, "labcade-server"), script, { mode: 0o755 });
    await assert.rejects(pack(programs, programs), /does not serve target\/web\/labcade.wasm/);
    assert.deepEqual(fs.readdirSync(programs), ["labcade-server"]);
  });
});
