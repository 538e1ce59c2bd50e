"""Reads a lab's link, and asks the author for one if they gave none."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_plus, urlencode, urlsplit

from .mistakes import Mistake

DEFAULT_PORT = 7878
THIS_COMPUTER = f"http://127.0.0.1:{DEFAULT_PORT}"
LINK_FILE = "labcade-link.txt"

_PAGE = re.compile(r"/(ws|play|wall|admin|editor|kits|(watch|replay)/[^/]+)$")
# The system would take a number such as 2 or 1.5 for an address.
_NUMBER = re.compile(r"(?!(\d+\.){3}\d+$)([\d.]+|0x[0-9a-f.x]+)")
_SCHEMES = {"http": False, "ws": False, "https": True, "wss": True}


class Link:
    """The address of any of a server's pages, with the parameters after it."""

    def __init__(self, text: str) -> None:
        root, *parameters = re.split("[?#&]", text.strip().strip("\"'<>"))
        has_scheme = "://" in root
        try:
            url = urlsplit(root if has_scheme else f"http://{root}")
            self.is_secure = _SCHEMES[url.scheme]
            self.port = url.port or (
                (443 if self.is_secure else 80) if has_scheme else DEFAULT_PORT
            )
            self.host = url.hostname or ""
            if not self.host or _NUMBER.fullmatch(self.host) or re.search(r"[^!-~]", root):
                raise ValueError(root)
        except (KeyError, ValueError):
            raise _no_link(text) from None
        self.authority = url.netloc.rpartition("@")[2]
        if not has_scheme and not url.port:
            self.authority += f":{DEFAULT_PORT}"
        self.path = _PAGE.sub("", url.path.rstrip("/"))
        pairs = (parameter.partition("=") for parameter in reversed(parameters))
        self.parameters = {name: unquote_plus(value) for name, _, value in pairs}
        if watched := re.search("/watch/([^/]+)/?$", url.path):
            self.parameters.setdefault("room", watched[1])

    def __str__(self) -> str:
        return f"{'https' if self.is_secure else 'http'}://{self.authority}{self.path}/"

    def with_code(self, url: str, player: str | None = None) -> str:
        """Adds the lab code and any player's secret to a link, so that it opens with one click."""
        secrets = {"code": self.parameters.get("code"), "player": player}
        fragment = urlencode({name: value for name, value in secrets.items() if value})
        return f"{url}#{fragment}" if fragment and "#" not in url else url

    def replay(self, match: str, player: str | None = None) -> str:
        return self.with_code(f"{self}replay/{match}", player)

    def remember(self, folder: Path) -> None:
        """Saves the address and the lab code, but not a personal code or a room."""
        with suppress(OSError):
            (folder / LINK_FILE).write_text(self.with_code(str(self)) + "\n", "utf-8")


def _no_link(text: str) -> Mistake:
    return Mistake(f'"{text}" is not a link. One looks like http://lab-pc:7878/#code=KXQT7M.')


def ask(question: str) -> str:
    """Returns the author's answer, which is empty if there is no one to ask."""
    try:
        return input(question).strip()
    except (EOFError, OSError, RuntimeError):
        print()
        return ""


def given_link(argument: str | None) -> Link | None:
    text = argument or os.environ.get("LABCADE_LINK")
    return Link(text) if text else None


def ask_for_link(folder: Path) -> Link:
    """Asks for a link, offering the last one that worked."""
    usual = Link(THIS_COMPUTER)
    with suppress(OSError, ValueError, Mistake):
        usual = Link((folder / LINK_FILE).read_text("utf-8-sig"))
    while answer := ask(f"Paste your lab's link, or press Enter for {usual} : "):
        try:
            # A lone word, such as "yes" or a lab code, answers some other question.
            if not re.search(r"[.:/]\w|localhost", answer):
                raise _no_link(answer)
            return Link(answer)
        except Mistake as mistake:
            print(mistake)
    return usual
