"""The line protocol on standard input and output, for a program that Labcade starts."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

Message = dict[str, Any]

_pipe: Pipe | None = None


def encode(message: Message) -> str:
    return json.dumps(message, separators=(",", ":"), allow_nan=False)


class Pipe:
    """The program's original standard input and output."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader = reader
        self._writer = writer

    def __iter__(self) -> Iterator[Message]:
        return (json.loads(line) for line in self._reader if line.strip())

    def send(self, messages: Iterable[Message]) -> None:
        data = "".join(encode(message) + "\n" for message in messages).encode()
        try:
            self._writer.write(data)
            self._writer.flush()
        except BrokenPipeError:
            # Labcade has finished with the program. Python's own exit would flush again.
            os._exit(0)


def claim_streams() -> None:
    """Keeps the streams for the protocol, if Labcade started this program.

    The descriptors are swapped, and not only `sys.stdout`, since libraries and child
    processes write to them directly.
    """
    global _pipe
    if os.environ.get("LABCADE_PROGRAM") != "stdio" or _pipe:
        return
    _pipe = Pipe(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr


def pipe() -> Pipe | None:
    """Returns the pipe to Labcade, or None if a person started this program."""
    return _pipe
