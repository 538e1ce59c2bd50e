"""Work that is put off, or repeated."""

from __future__ import annotations

from typing import Callable


class Timer:
    """What `Game.after` and `Game.every` return."""

    def __init__(self, due: int, period: int, action: Callable[[], object]) -> None:
        self._due: int | None = due
        self._period = period
        self._action = action

    def cancel(self) -> None:
        """Stops the timer, so that its action does not happen again."""
        self._due = None

    def _fire(self, tick: int) -> None:
        if self._due is not None and self._due <= tick:
            self._due = tick + self._period if self._period else None
            self._action()
