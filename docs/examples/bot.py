"""A Demolition Man bot on Labcade's JSON protocol. docs/bots.md explains it."""

import argparse
import base64
import json
import os
import socket
import ssl
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

Message = dict[str, Any]
Cell = tuple[int, int]

MOVES = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
FIRE_REACH = 2
TICKS_PER_PRESS = 6  # Ten presses a second, so that a spectator can follow.


def neighbours(cell: Cell) -> dict[str, Cell]:
    return {key: (cell[0] + x, cell[1] + y) for key, (x, y) in MOVES.items()}


def first_move(
    start: Cell, can_enter: Callable[[Cell], bool], is_end: Callable[[Cell], bool]
) -> str | None:
    """The first key of a shortest way to an end, if there is a way."""
    queue: deque[tuple[Cell, str | None]] = deque([(start, None)])
    seen = {start}
    while queue:
        cell, first = queue.popleft()
        if is_end(cell):
            return first
        for key, beside in neighbours(cell).items():
            if beside not in seen and can_enter(beside):
                seen.add(beside)
                queue.append((beside, first or key))
    return None


def choose(scene: Message) -> str | None:
    """The key to press now, or None to wait."""

    def cells(*kinds: str) -> set[Cell]:
        found = (it for it in scene["entities"] if it["kind"] in kinds)
        return {(it["x"] // scene["cell"], it["y"] // scene["cell"]) for it in found}

    def tile(cell: Cell) -> str:
        return str(scene["grid"][cell[1]][cell[0]])

    (me,) = cells("player")
    enemies, fire, blast = cells("red", "yellow"), cells("fire"), cells("bomb")
    for column, row in cells("bomb"):
        for x, y in MOVES.values():
            for distance in range(1, FIRE_REACH + 1):
                cell = (column + x * distance, row + y * distance)
                if tile(cell) in "WB":
                    break
                blast.add(cell)
    deadly = enemies | fire
    danger = deadly | blast | {c for it in enemies for c in neighbours(it).values()}

    if me in danger:
        return first_move(
            me,
            lambda c: tile(c) not in "WB" and c not in deadly,
            lambda c: c not in danger,
        )
    if blast or fire:
        return None
    key = first_move(
        me, lambda c: tile(c) != "W" and c not in danger, lambda c: tile(c) == "G"
    )
    return "bomb" if key and tile(neighbours(me)[key]) == "B" else key


def play(server: "WebSocket", levels: int, lockstep: bool) -> bool:
    """Plays until it has completed that many levels, or the match is over."""
    presses, tick, began = 0, -1, time.monotonic()
    while True:
        message = server.receive()
        if message["type"] == "error":
            raise ConnectionError(f"{message['code']}: {message['message']}")
        if message["type"] == "welcome":
            print(f"playing in room {message['room']}", flush=True)
        if message["type"] != "scene":
            continue

        won = message["phase"] == "won" or message["level"] >= levels
        if won or message["phase"] == "lost":
            rate = message["tick"] / (time.monotonic() - began)
            outcome = "won" if won else "lost"
            print(f"{outcome} on tick {message['tick']}, at {rate:.0f} ticks a second")
            return bool(won)
        if message["phase"] != "playing" or message["tick"] == tick:
            continue
        tick = message["tick"]

        # Until the last press is acknowledged, the scene does not show its effect.
        acknowledged = (message["acks"][0] or {"seq": 0})["seq"]
        if acknowledged == presses and (key := choose(message)):
            presses += 1
            edge = {"type": "key", "key": key, "tick": tick + TICKS_PER_PRESS}
            server.send(edge | {"down": True})
            server.send(edge | {"down": False, "seq": presses})
        if lockstep:
            server.send({"type": "step"})


class WebSocket:
    """As much of RFC 6455 as Labcade needs. Any WebSocket library can replace it."""

    TEXT, CLOSE, PING, PONG = 1, 8, 9, 10

    def __init__(self, address: str) -> None:
        url = urlsplit(address if "://" in address else f"http://{address}")
        secure = url.scheme in ("https", "wss")
        port = url.port or (443 if secure else 80)
        self.socket = socket.create_connection((url.hostname, port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if secure:
            tls = ssl.create_default_context()
            self.socket = tls.wrap_socket(self.socket, server_hostname=url.hostname)
        self.socket.sendall(
            f"GET {url.path.rstrip('/').removesuffix('/ws')}/ws HTTP/1.1\r\n"
            f"Host: {url.netloc}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n"
            "Sec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        self.incoming = self.socket.makefile("rb")
        if b" 101 " not in (status := self.incoming.readline()):
            raise ConnectionError(f"the server answered {status.strip()!r}")
        while self.incoming.readline().strip():
            pass

    def send(self, message: Message) -> None:
        self._write(self.TEXT, json.dumps(message).encode())

    def receive(self) -> Message:
        while True:
            head, size = self._read(2)
            if size >= 126:
                size = int.from_bytes(self._read(2 if size == 126 else 8), "big")
            opcode, body = head & 15, self._read(size)
            if opcode == self.TEXT:
                return dict(json.loads(body))
            if opcode == self.PING:
                self._write(self.PONG, body)
            if opcode == self.CLOSE:
                raise ConnectionError("the server closed the connection")

    def _read(self, size: int) -> bytes:
        if len(data := self.incoming.read(size)) < size:
            raise ConnectionError("the connection was lost")
        return data

    def _write(self, opcode: int, body: bytes) -> None:
        size, mask = len(body), os.urandom(4)
        length = [128 | size] if size < 126 else [128 | 126, size >> 8, size & 255]
        masked = bytes(byte ^ mask[i % 4] for i, byte in enumerate(body))
        self.socket.sendall(bytes([128 | opcode, *length]) + mask + masked)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", nargs="?", default="127.0.0.1:7878")
    parser.add_argument("--name", default="Bot")
    parser.add_argument("--code", help="the lab code")
    parser.add_argument("--player", help="your personal code")
    parser.add_argument("--pack")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--levels", type=int, default=1, help="how many to win")
    parser.add_argument("--lockstep", action="store_true", help="set the pace")
    flags = parser.parse_args()

    join: Message = {"type": "join", "game": "demolition"}
    for field in ("name", "code", "player", "pack", "seed"):
        join[field] = getattr(flags, field)
    if flags.lockstep:
        join["options"] = {"clock": "lockstep"}
    try:
        server = WebSocket(flags.server)
        server.send(join)
        won = play(server, flags.levels, flags.lockstep)
        server.send({"type": "leave"})
    except (OSError, ValueError) as error:
        print(f"{flags.server}: {error}", file=sys.stderr)
        return 1
    return 0 if won else 1


if __name__ == "__main__":
    sys.exit(main())
