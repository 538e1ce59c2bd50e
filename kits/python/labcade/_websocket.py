"""A WebSocket client for JSON messages, since Python's library has none."""

from __future__ import annotations

import json
import os
import socket
import ssl
import struct

from ._link import Link
from ._stdio import Message, encode

_TIMEOUT_SECONDS = 15
_TEXT, _CLOSE, _PING, _PONG = 0x1, 0x8, 0x9, 0xA
_FINAL = 0x80
_MASKED = 0x80


class WebSocket:
    """Every failure is an `OSError`."""

    def __init__(self, link: Link) -> None:
        self._socket = socket.create_connection((link.host, link.port), _TIMEOUT_SECONDS)
        self._buffer = bytearray()
        self._parts = bytearray()
        self.quiet_seconds = 0.0
        """How long we have waited in vain. Time spent at a breakpoint does not count."""
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if link.is_secure:
                context = ssl.create_default_context()
                self._socket = context.wrap_socket(self._socket, server_hostname=link.host)
            self._upgrade(link)
        except OSError:
            self.close()
            raise

    def _upgrade(self, link: Link) -> None:
        request = (
            f"GET {link.path}/ws HTTP/1.1\r\nHost: {link.authority}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {os.urandom(11).hex()[:21]}A==\r\n"
            "Sec-WebSocket-Protocol: labcade.v1.json\r\n\r\n"
        )
        self._socket.sendall(request.encode())
        while b"\r\n\r\n" not in self._buffer:
            if not self._read(_TIMEOUT_SECONDS):
                raise TimeoutError("it did not answer")
        head, _, self._buffer = self._buffer.partition(b"\r\n\r\n")
        status = head.partition(b"\r\n")[0].decode("latin-1").partition(" ")[2]
        if not status.startswith("101"):
            raise ConnectionError(f"it answered {status!r}")

    def send(self, messages: list[Message]) -> None:
        self._write(b"".join(_frame(_TEXT, encode(m).encode()) for m in messages))

    def receive(self, seconds: float) -> Message | None:
        """Returns the next message, or None if nothing arrives for this long."""
        while True:
            frame = self._take_frame()
            if not frame:
                if self._read(seconds):
                    continue
                return None
            first, payload = frame
            if first & 0xF == _CLOSE:
                raise ConnectionError("the server closed the connection")
            if first & 0xF == _PING:
                self._write(_frame(_PONG, payload))
            elif first & 0xF != _PONG:
                self._parts += payload
                if first & _FINAL:
                    text, self._parts = self._parts, bytearray()
                    message: Message = json.loads(text)
                    return message

    def close(self) -> None:
        self._socket.close()

    def _write(self, data: bytes) -> None:
        self._socket.settimeout(_TIMEOUT_SECONDS * 4)
        self._socket.sendall(data)

    def _read(self, seconds: float) -> bool:
        self._socket.settimeout(seconds)
        try:
            data = self._socket.recv(1 << 16)
        except (socket.timeout, BlockingIOError, ssl.SSLWantReadError):
            self.quiet_seconds += seconds
            return False
        if not data:
            raise ConnectionError("the connection was lost")
        self.quiet_seconds = 0
        self._buffer += data
        return True

    def _take_frame(self) -> tuple[int, bytes] | None:
        buffer = self._buffer
        if len(buffer) < 2:
            return None
        start = 2 + {126: 2, 127: 8}.get(buffer[1], 0)
        end = start + (int.from_bytes(buffer[2:start], "big") if start > 2 else buffer[1])
        if len(buffer) < end:
            return None
        frame = buffer[0], bytes(buffer[start:end])
        del buffer[:end]
        return frame


def _frame(opcode: int, payload: bytes) -> bytes:
    size = len(payload)
    if size < 126:
        head = struct.pack(">BB", _FINAL | opcode, _MASKED | size)
    elif size < 1 << 16:
        head = struct.pack(">BBH", _FINAL | opcode, _MASKED | 126, size)
    else:
        head = struct.pack(">BBQ", _FINAL | opcode, _MASKED | 127, size)
    mask = os.urandom(4)
    # One operation on big integers is far quicker than a loop over the bytes.
    masks = int.from_bytes((mask * (size // 4 + 1))[:size], "big")
    return head + mask + (int.from_bytes(payload, "big") ^ masks).to_bytes(size, "big")
