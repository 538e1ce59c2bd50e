"""Turns what a bot chooses into messages."""

from __future__ import annotations

from ._stdio import Message, encode
from .mistakes import check_key, warn

# A client's message has at most 4 KiB.
_NOTE_BYTES = 4000
_NOTE_CHARACTERS = 256
_MARKS = 64


class Controls:
    def __init__(self) -> None:
        self.keys: list[str] | None = None
        """The game's keys. A unit test has no game, and may press any."""
        self.inputs: list[Message] = []
        self.notes: list[str] = []
        self.marks: list[Message] = []
        self.has_noted = False
        self._held: list[str] = []
        self._pressed: list[str] = []

    def begin_choice(self) -> None:
        """Lets go of what the last choice pressed."""
        for key in self._pressed:
            self._edge(key, False)
        self._pressed = []

    def press(self, key: str) -> None:
        self._check(key)
        if key not in self._held and key not in self._pressed:
            self._pressed.append(key)
            self._edge(key, True)

    def hold(self, key: str) -> None:
        self.press(key)
        if key in self._pressed:
            self._pressed.remove(key)
            self._held.append(key)

    def release(self, key: str) -> None:
        self._check(key)
        if key in self._held:
            self._held.remove(key)
            self._edge(key, False)

    def hold_again(self) -> None:
        """Presses the held keys, which the server let go of when the connection broke."""
        for key in self._held:
            self._edge(key, True)

    def take(self) -> list[Message]:
        """Returns any note, and then the inputs."""
        inputs, self.inputs = self.inputs, []
        return self._take_note() + inputs

    def _take_note(self) -> list[Message]:
        text, marks, self.notes, self.marks = "\n".join(self.notes), self.marks, [], []
        if not text and not marks:
            return []
        self.has_noted = True
        kept = marks[:_MARKS]
        note: Message = {"type": "note", "text": text[:_NOTE_CHARACTERS], "marks": kept}
        while len(encode(note)) > _NOTE_BYTES:
            kept.pop()
        if len(text) > _NOTE_CHARACTERS or len(kept) < len(marks):
            warn("A tick's notes and marks were too many, and only the first are kept.")
        return [note]

    def _check(self, key: str) -> None:
        if self.keys is not None:
            check_key(key, self.keys, is_own_game=False)

    def _edge(self, key: str, down: bool) -> None:
        self.inputs.append({"type": "key", "key": key, "down": down})
