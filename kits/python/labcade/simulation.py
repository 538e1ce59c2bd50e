"""Plays a game in a unit test, with no server and no clock."""

from __future__ import annotations

from typing import Generic, TypeVar, cast

from ._runner import Runner
from ._stdio import Message
from .game import Game
from .mistakes import check_key
from .scene import Scene

G = TypeVar("G", bound=Game)


class Simulation(Generic[G]):
    """One match, which has started. Inputs apply on the next tick that `step` plays."""

    def __init__(
        self,
        game: type[G],
        seats: int | None = None,
        seed: int = 0,
        options: dict[str, str] | None = None,
    ) -> None:
        self._runner = Runner(game)
        self._inputs: list[Message] = []
        self._state: Message = {}
        seats = seats or self._runner.game.min_seats
        self._play({"type": "start", "seats": seats, "seed": seed, "options": options})

    @property
    def game(self) -> G:
        """The game's object, with all of its variables."""
        return cast(G, self._runner.game)

    def scene(self, seat: int = 0) -> Scene:
        """Returns what a bot in this seat would see now."""
        return Scene({**self._state, "tick": self.game.tick}, seat)

    def step(self, ticks: int = 1) -> None:
        """Plays some ticks. Nothing changes once the match has ended."""
        for _ in range(ticks):
            inputs, self._inputs = self._inputs, []
            self._play({"type": "tick", "inputs": inputs})

    def press(self, key: str, seat: int = 0) -> None:
        """Taps a key."""
        self.hold(key, seat)
        self.release(key, seat)

    def hold(self, key: str, seat: int = 0) -> None:
        """Puts a key down until `release`."""
        check_key(key, list(self.game.keys))
        self._input(seat, type="key", key=key, down=True)

    def release(self, key: str, seat: int = 0) -> None:
        """Lets go of a key."""
        check_key(key, list(self.game.keys))
        self._input(seat, type="key", key=key, down=False)

    def click(self, x: int, y: int, seat: int = 0) -> None:
        """Clicks on a pixel."""
        self._input(seat, type="pointer", x=x, y=y, down=True)

    def command(self, text: str, seat: int = 0) -> None:
        """Types a line."""
        self._input(seat, type="command", text=text)

    def _input(self, seat: int, **fields: object) -> None:
        self._inputs.append({"seat": self.game._world.check_seat(seat), **fields})

    def _play(self, message: Message) -> None:
        self._state.update({"events": [], **self._runner.answer(message)[-1]})
