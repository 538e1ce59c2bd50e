"""The class that every bot extends."""

from __future__ import annotations

import sys
from typing import Any

from . import _colours, _playing
from ._controls import Controls
from ._program import Program, arguments, is_being_imported
from .scene import Scene


class Bot(Program):
    """A player. Extend it, write `choose`, and end the file with `YourBot.run()`."""

    name: str = ""
    """The name that others see. It is the class's name unless you set it."""
    game: str = "demolition"
    """The game to open a room for, when the link is not a room's."""
    pace: int = 1
    """The fewest ticks from one choice to the next."""

    _hooks = ("choose",)
    _settings = ("name", "game", "pace")
    _controls: Controls

    def __new__(cls, *_arguments: Any, **_named: Any) -> Any:
        bot = super().__new__(cls)
        bot._controls = Controls()
        return bot

    @classmethod
    def run(cls, *link: str) -> None:
        """Plays one match, in the room or on the server of a link if one is given.

        It does nothing in a file that is being imported, so a test can import the bot.
        """
        if not is_being_imported(sys._getframe(1)):
            _playing.run(cls, arguments(link))

    def choose(self, scene: Scene) -> str | None:
        """Returns the key to press, or None. It is a new press, and lasts until the next choice."""
        return None

    def press(self, key: str) -> None:
        """Presses a key as well as the one that `choose` returns."""
        self._controls.press(key)

    def hold(self, key: str) -> None:
        """Puts a key down until `release`, for games in which a long press differs."""
        self._controls.hold(key)

    def release(self, key: str) -> None:
        """Lets go of a key."""
        self._controls.release(key)

    def click(self, x: int, y: int) -> None:
        """Clicks on a pixel."""
        for down in (True, False):
            self._controls.inputs.append({"type": "pointer", "x": x, "y": y, "down": down})

    def command(self, text: str) -> None:
        """Types a line."""
        self._controls.inputs.append({"type": "command", "text": text})

    def note(self, text: object) -> None:
        """Writes down a thought, which the replay's inspector shows at this tick."""
        self._controls.notes.append(str(text))

    def mark(self, x: float, y: float, w: float, h: float, colour: str = "red") -> None:
        """Outlines a box, which the replay's inspector shows at this tick."""
        box = {"x": round(x), "y": round(y), "w": round(w), "h": round(h)}
        self._controls.marks.append({**box, "colour": _colours.colour(colour)})
