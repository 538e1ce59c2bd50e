"""Keeps a guest's secret, so that a program is the same guest on each run."""

from __future__ import annotations

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from ._link import Link

_SECRET = re.compile("guest-[0-9A-Z]{26}")


class Guest:
    """One program's identity on one server.

    Its file is in the home folder, since the program's own folder gets shared and handed in.
    """

    def __init__(self, link: Link, folder: Path, name: str) -> None:
        self._name = hashlib.sha256(ascii((str(link), str(folder), name)).encode()).hexdigest()

    def load(self) -> str | None:
        with suppress(OSError, RuntimeError, ValueError):
            if _SECRET.fullmatch(secret := self._file().read_text("ascii").strip()):
                return secret
        return None

    def save(self, secret: str) -> None:
        with suppress(OSError, RuntimeError):
            if _SECRET.fullmatch(secret) and secret != self.load():
                self._file().parent.mkdir(0o700, parents=True, exist_ok=True)
                self._file().write_text(secret + "\n", "ascii")

    def _file(self) -> Path:
        return Path.home() / ".labcade" / "guests" / self._name
