"""All that the kit keeps for one match, apart from the author's own variables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from . import _limits
from ._art import Art
from ._kinds import Kinds
from ._random import SplitMix64
from ._stdio import Message
from ._tiles import Tiles
from .mistakes import Mistake
from .timer import Timer

if TYPE_CHECKING:
    from .sprite import Sprite

LOG_LINES = 50


class World:
    def __init__(self, art: Art, start: Message) -> None:
        self.art = art
        self.seats: int = start.get("seats", 1)
        self.options: dict[str, str] = start.get("options") or {}
        self.files: dict[str, str] = start.get("files") or {}
        self.random = SplitMix64(start.get("seed", 0))
        self.tick = 0
        self.sprites: dict[int, Sprite] = {}
        self.kinds = Kinds()
        self.timers: list[Timer] = []
        self.tiles = Tiles()
        self.looks: dict[str, str] = {}
        self.down: set[tuple[int, str]] = set()
        self.pressed: set[tuple[int, str]] = set()
        self.scores = [0] * self.seats
        self.hud: Message = {}
        self.seat_huds: list[Message] = [{} for _ in range(self.seats)]
        self.events: list[Message] = []
        self.log: list[str] = []
        self.phase = "playing"
        self.banner: str | None = None
        self._last_id = 0

    def add(self, sprite: Sprite) -> int:
        self._last_id += 1
        self.sprites[self._last_id] = sprite
        return self._last_id

    def add_timer(self, ticks: int, repeats: bool, action: object) -> Timer:
        if not isinstance(ticks, int) or ticks < 1:
            raise Mistake(f"A timer counts whole ticks, 60 to the second, so not {ticks!r}.")
        if not callable(action):
            raise Mistake("Give a timer the function itself, with no brackets after its name.")
        self.timers.append(Timer(self.tick + ticks, ticks if repeats else 0, action))
        return self.timers[-1]

    def check_seat(self, seat: int) -> int:
        if seat not in range(self.seats):
            raise Mistake(
                f"There is no seat {seat!r}. Seats count from 0, and this match has {self.seats}."
            )
        return seat

    def show(self, name: str, value: object, seat: int | None) -> None:
        hud = self.hud if seat is None else self.seat_huds[self.check_seat(seat)]
        if name not in hud:
            _limits.check_length("This value's name", str(name), _limits.VALUE_NAME)
            # A lone player's values are shown together with the match's.
            count = len(self.hud) + len(self.seat_huds[0]) if self.seats == 1 else len(hud)
            if count >= _limits.VALUES:
                raise Mistake(
                    f'A game can show {_limits.VALUES} values, and "{name}" is one more. '
                    'Give a name that stays the same, and then the value: show("lives", 3)'
                )
        is_number = isinstance(value, (int, float)) and math.isfinite(value)
        hud[name] = (
            value if is_number else _limits.check_length("This value", str(value), _limits.VALUE)
        )

    def say(self, text: str) -> None:
        lines = [_limits.check_length("This line", line, _limits.LINE) for line in text.split("\n")]
        self.log = [*self.log, *lines][-LOG_LINES:]

    def finish(self, phase: str, banner: str | None) -> None:
        if self.phase == "playing":
            self.phase, self.banner = phase, banner and str(banner)

    def state(self) -> Message:
        """Returns every field of a frame that lasts until it is replaced."""
        scores = [int(score) for score in self.scores]
        huds = [{"score": score, **hud} for score, hud in zip(scores, self.seat_huds)]
        state: Message = {
            "entities": [s._entity() for s in self.sprites.values() if s.visible],
            "hud": {**huds[0], **self.hud} if self.seats == 1 else {**self.hud, "seats": huds},
            "scores": scores,
            "phase": self.phase,
        }
        if self.tiles.cell:
            state.update(cell=self.tiles.cell, grid=list(self.tiles.rows), tiles=self.looks)
        if self.log:
            state["log"] = self.log[-LOG_LINES:]
        if self.banner:
            state["banner"] = self.banner
        return state
