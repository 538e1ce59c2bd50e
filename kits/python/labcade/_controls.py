"""Turns what a bot chooses into messages."""

from __future__ import annotations

from ._stdio import Message, encode
from .mistakes import Mistake, check_key, warn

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
        self._held: list[str] = []
        self._chosen: list[str] = []

    def hold(self, key: str) -> None:
        if key in self._chosen:
            self._chosen.remove(key)
        if key not in self._held:
            self._edge(key, True)
            self._held.append(key)

    def release(self, key: str) -> None:
        self._check(key)
        if key in self._held:
            self._held.remove(key)
            self._edge(key, False)

    def press(self, choice: object) -> None:
        """Lets go of the last choice, and presses this one."""
        keys = [choice] if isinstance(choice, str) else [] if choice is None else choice
        if not isinstance(keys, (list, tuple)):
            raise Mistake(f"choose returns a key's name, a list or None, so not {choice!r}.")
        for key in self._chosen:
            self._edge(key, False)
        self._chosen = [key for key in keys if key and key not in self._held]
        for key in self._chosen:
            self._edge(key, True)

    def hold_again(self) -> None:
        """Presses the held keys, which the server let go of when the connection broke."""
        for key in self._held:
            self._edge(key, True)

    def take_inputs(self) -> list[Message]:
        inputs, self.inputs = self.inputs, []
        return inputs

    def take_note(self) -> list[Message]:
        text, marks, self.notes, self.marks = "\n".join(self.notes), self.marks, [], []
        if not text and not marks:
            return []
        kept = marks[:_MARKS]
        note: Message = {"type": "note", "text": text[:_NOTE_CHARACTERS], "marks": kept}
        while len(encode(note)) > _NOTE_BYTES:
            kept.pop()
        if len(text) > _NOTE_CHARACTERS or len(kept) < len(marks):
            warn("A tick's notes and marks were too many, and only the first are kept.")
        return [note]

    def _check(self, key: str) -> None:
        if self.keys is not None:
            check_key(key, self.keys)

    def _edge(self, key: str, down: bool) -> None:
        self._check(key)
        self.inputs.append({"type": "key", "key": key, "down": down})
