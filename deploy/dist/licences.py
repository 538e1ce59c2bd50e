#!/usr/bin/env python3
"""Prints the licences of what is in the programs. Run it at the top of the sources."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Crate = dict[str, Any]

BUILDS = [
    ["-p", "labcade-server", "-p", "labcade", "-p", "labcade-term"],
    ["-p", "labcade", "--target", "wasm32-unknown-unknown"],
]
NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice|unlicense", re.IGNORECASE)
NOT_COMPILED = {"tests", "examples", "benches", "sqlcipher"}
HEADING = """\
The licences of what is compiled into Labcade's programs
========================================================

Each crate is unchanged, and its sources are published under the name and version given here.
The browser client's gl.js is part of miniquad, and its audio.js is part of quad-snd.
The pages' preact.js is the file preact/standalone.module.js of htm, which has Preact inside it.
The modules in codemirror/ are those of its packages, with only the paths of their imports changed.
"""


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def linked_crates() -> list[Crate]:
    """Other people's crates, without those that only run during the build."""
    listing = ["--edges", "normal,no-proc-macro", "--prefix", "none"]
    lines = [
        line
        for build in BUILDS
        for line in cargo("tree", *build, *listing).splitlines()
    ]
    linked = {tuple(line.split()[:2]) for line in lines}
    crates = json.loads(cargo("metadata", "--format-version", "1"))["packages"]
    return [
        it
        for it in crates
        if it["source"] and (it["name"], f"v{it['version']}") in linked
    ]


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip("\n")


def folder_of(crate: Crate) -> Path:
    return Path(crate["manifest_path"]).parent


def own_texts(crate: Crate) -> list[str]:
    """Its licence files, with those of code that it has taken in."""
    folder = folder_of(crate)
    return [
        read(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and NOTICE.match(path.name)
        and path.suffix != ".rs"
        and NOT_COMPILED.isdisjoint(path.relative_to(folder).parts)
    ]


def mit(holder: str) -> str:
    return re.sub(
        r"Copyright \(c\) .*",
        lambda _: f"Copyright (c) {holder}",
        read(Path("LICENSE")),
    )


def standard_text(crate: Crate, by_name: dict[str, Crate]) -> str:
    """For a crate that names its licence and ships no copy of it."""
    choices = re.split(r" OR |/", crate["license"] or "")
    if "MIT" in choices:
        return mit(", ".join(crate["authors"]) or f"the authors of {crate['name']}")
    if "Apache-2.0" in choices:
        return read(folder_of(by_name["serde"]) / "LICENSE-APACHE")
    sys.exit(
        f"{crate['name']} has no licence file, and no text is known for {crate['license']}"
    )


def notices() -> Iterator[tuple[str, str]]:
    """Each part, with a text that applies to it."""
    crates = linked_crates()
    by_name = {crate["name"]: crate for crate in crates}
    yield "Press Start 2P, the font (OFL-1.1)", read(Path("target/font/OFL.txt"))
    yield "htm 3.1.1 (Apache-2.0)", read(Path("target/web/htm-licence.txt"))
    yield "Preact 10 (MIT)", read(Path("target/web/preact-licence.txt"))
    yield "CodeMirror 6 (MIT)", read(Path("target/web/codemirror-licences.txt"))
    yield "ProggyClean, macroquad's font (MIT)", mit("2004, 2005 Tristan Grimmer")
    header = read(folder_of(by_name["libsqlite3-sys"]) / "sqlite3/sqlite3.h")
    yield (
        "SQLite (public domain)",
        header[: header.index("\n*****")].removeprefix("/*\n"),
    )
    yield (
        "Rust's standard library (MIT OR Apache-2.0)",
        mit("The Rust Project Contributors"),
    )
    for crate in crates:
        for text in own_texts(crate) or [standard_text(crate, by_name)]:
            yield f"{crate['name']} {crate['version']} ({crate['license']})", text


def main() -> None:
    parts_by_text: defaultdict[str, list[str]] = defaultdict(list)
    for part, text in notices():
        parts_by_text[text].append(part)
    rule = "-" * 80
    sections = [
        "\n".join(["", rule, *parts, rule, "", text, ""])
        for text, parts in parts_by_text.items()
    ]
    sys.stdout.buffer.write("".join([HEADING, *sections]).encode())


if __name__ == "__main__":
    main()
