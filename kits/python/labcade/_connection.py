"""A connection to a server that comes back by itself, to the same room or seat."""

from __future__ import annotations

import argparse
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ._guest import Guest
from ._link import Link, ask, ask_for_link, given_link
from ._stdio import Message
from ._websocket import WebSocket
from .mistakes import Mistake

# The server pings far more often than this, so such a silence means a dead network.
_SILENCE_SECONDS = 45
# The server keeps a room for as long.
_RETRY_SECONDS = 600
# A room that is closing sends its last result within this time.
_CLOSING_SECONDS = 2
_ACCEPTED = ("hosting", "welcome")


def options(description: str) -> argparse.ArgumentParser:
    """Returns the command line that games and bots share."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("link", nargs="*", help="the link of a lab, or of a room")
    parser.add_argument("--code", help="the lab code, if the link lacks it")
    parser.add_argument("--player", help="your personal code")
    parser.add_argument("--name", help="the name that others see, if you have no personal code")
    parser.add_argument("--seats", type=int, help="the number of players")
    return parser


def tell(text: object) -> None:
    """Prints text, which may be someone else's, without its control characters."""
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text)), flush=True)


def is_final(message: Message) -> bool:
    """Says whether a message ends the program's time in the room."""
    return message["type"] == "error" and message["code"] in ("kicked", "too-fast", "bad-option")


class Connection:
    def __init__(self, given: argparse.Namespace, folder: Path, bot: str = "") -> None:
        """Each bot in a folder is a guest of its own, and the games there are one."""
        link = given_link(given.link[-1] if given.link else None)
        self.was_asked_for = link is None
        self.link: Link = link or ask_for_link(folder)
        for name in ("code", "player"):
            if value := getattr(given, name):
                self.link.parameters[name] = value
        self._folder = folder
        self._bot = bot
        self._socket: WebSocket | None = None
        self._token = ""
        self._is_hosting = False

    def open(self, request: Message, *following: Message) -> Message:
        """Sends `host` or `join`, and returns the server's acceptance."""
        guest = Guest(self.link, self._folder, self._bot)
        while True:
            is_guest = not self.link.parameters.get("player")
            codes = {k: v for k, v in self.link.parameters.items() if k in ("code", "player")}
            if is_guest and (secret := guest.load()):
                codes["player"] = secret
            try:
                answer = self._request([{**request, **codes}, *following])
            except OSError as error:
                raise Mistake(
                    f"Cannot reach Labcade at {self.link} ({error}). "
                    "Check the link, and that the server is running."
                ) from None
            if answer["type"] in _ACCEPTED:
                self._token = answer["token"]
                self._is_hosting = answer["type"] == "hosting"
                if is_guest:
                    guest.save(answer.get("player") or "")
                if self.was_asked_for:
                    self.link.remember(self._folder)
                return answer
            wants_code = answer.get("code") == "bad-code" and is_guest
            is_personal = "personal code" in answer.get("message", "")
            question = "Type your personal code: " if is_personal else "Type the lab code: "
            if not (wants_code and (code := ask(question))):
                raise Mistake(f"The server refused: {answer.get('message')}")
            self.link.parameters["player" if is_personal else "code"] = code

    def send(self, messages: list[Message]) -> None:
        """Sends messages if it can. `receive` notices a failure, and recovers."""
        if self._socket:
            try:
                self._socket.send(messages)
            except OSError:
                self._drop()

    def receive(self, seconds: float) -> Message | None:
        """Returns the next message. After a break, that is a new `hosting` or `welcome`."""
        if self._socket and self._socket.quiet_seconds < _SILENCE_SECONDS:
            with suppress(OSError):
                return self._next(self._socket, seconds)
        return self._resume()

    def _next(self, socket: WebSocket, seconds: float) -> Message | None:
        """Tells a host of each replay here, since the last one comes while it is leaving."""
        message = socket.receive(seconds)
        if message and message["type"] == "result" and self._is_hosting:
            tell(f"The replay of that match: {self.link.replay(message['replay'])}")
        return message

    def _resume(self) -> Message:
        tell("The connection was lost. Trying to get back...")
        resume = {"type": "resume", "token": self._token, "breakpoints": True}
        for attempt in range(_RETRY_SECONDS):
            time.sleep(min(attempt, 1))
            with suppress(OSError):
                answer = self._request([resume])
                if answer["type"] in _ACCEPTED:
                    self._token = answer["token"]
                    tell("Connected again.")
                    return answer
                if answer.get("code") != "server-full":
                    raise Mistake("The room has closed. Run the program again for a new one.")
        raise Mistake(f"Cannot reach Labcade at {self.link} any more.")

    def _request(self, messages: list[Message]) -> Message:
        self._drop()
        self._socket = WebSocket(self.link)
        self._socket.send(messages)
        while answer := self._socket.receive(_SILENCE_SECONDS):
            if answer["type"] in (*_ACCEPTED, "error"):
                return answer
        raise TimeoutError("it did not answer")

    def _drop(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    @contextmanager
    def leaving_at_exit(self) -> Iterator[None]:
        """Gives up the room or seat at Ctrl+C, or at an IDE's stop button."""
        # Only the main thread may handle signals.
        with suppress(ValueError):
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            with suppress(KeyboardInterrupt):
                yield
        finally:
            self.send([{"type": "leave"}])
            # Closing with messages unread would reset the connection, and lose the `leave`.
            seconds = _CLOSING_SECONDS if self._is_hosting else 0.1
            with suppress(OSError, KeyboardInterrupt):
                for _ in range(1000):
                    if not (self._socket and self._next(self._socket, seconds)):
                        break
            self._drop()
