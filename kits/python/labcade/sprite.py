"""The things in a game."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from . import _limits
from ._colours import colour
from ._stdio import Message
from .mistakes import Mistake, did_you_mean, here

if TYPE_CHECKING:
    from ._world import World

_ALIGNS = ("left", "centre", "center", "right")


class Sprite:
    """A picture, a shape or some text. `Game.add_sprite` and its like make one.

    Change its attributes, and the players see the change.
    """

    x: float
    """Its left edge, in pixels from the left."""
    y: float
    """Its top edge, in pixels from the top."""
    w: float
    """Its width."""
    h: float
    """Its height."""
    vx: float = 0
    """How far it moves to the right by itself on each tick."""
    vy: float = 0
    """How far it moves down by itself on each tick."""
    kind: str
    """What it is, to `Game.find_all`, to bots and to checklists."""
    seat: int | None = None
    """The player that it belongs to."""
    facing: str = ""
    """The way that it faces, for bots and checklists: "up", "down", "left" or "right"."""
    state: str = ""
    """What it is doing, such as "walk", for bots and checklists."""
    picture: str | None = None
    """The name of its picture."""
    colour: str | None = None
    """The colour of a shape or of text, or a tint for a picture."""
    text: object = None
    """The words or the number that a text shows."""
    align: str = "left"
    """Whether `x` is a text's "left", "centre" or "right"."""
    frame: int | None = None
    """The frame of its picture to show. With None, the picture animates by itself."""
    flip: bool = False
    """Whether its picture is mirrored."""
    visible: bool = True
    """Whether it is shown. It can be touched either way."""

    def __init__(self, world: World, kind: str, x: float, y: float, w: float, h: float) -> None:
        self.kind, self.x, self.y, self.w, self.h = kind, x, y, w, h
        self._world = world
        self._shape = "rect"
        self._place = here()
        self._id = world.add(self)

    def touches(self, other: Sprite) -> bool:
        """Says whether the two sprites' boxes overlap. Sharing an edge is not enough."""
        if not isinstance(other, Sprite):
            raise Mistake(f"touches needs one sprite, and was given {other!r}.")
        return (
            self is not other
            and self.x < other.x + other.w
            and other.x < self.x + self.w
            and self.y < other.y + other.h
            and other.y < self.y + self.h
            and self._id in self._world.sprites
            and other._id in self._world.sprites
        )

    def touches_tile(self, tile: str) -> bool:
        """Says whether it overlaps a tile with this character."""
        return tile in self._world.tiles.under(self.x, self.y, self.w, self.h)

    def remove(self) -> None:
        """Takes it out of the game. It then touches no sprite."""
        self._world.sprites.pop(self._id, None)

    def __repr__(self) -> str:
        return f"<{self.kind} at ({self.x}, {self.y})>"

    @property
    def color(self) -> str | None:
        """Another spelling of `colour`."""
        return self.colour

    @color.setter
    def color(self, value: str | None) -> None:
        self.colour = value

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            known = [known for known in dir(self) if not known.startswith("_")]
            hint = did_you_mean({"width": "w", "height": "h"}.get(name, name), known)
            raise AttributeError(f'A sprite has no "{name}".{hint}')

    def _number(self, name: str) -> float:
        value = getattr(self, name)
        if isinstance(value, (int, float)) and math.isfinite(value):
            return value + 0  # This turns True into 1.
        message = f"The {name} of the {self.kind} made here is {value!r}, not a number."
        raise Mistake(message, self._place)

    def _pixels(self, name: str) -> float:
        value = self._number(name)
        if abs(value) > _limits.PIXELS:
            raise Mistake(
                f"The {name} of the {self.kind} made here has passed two billion pixels. "
                "Does its speed or its size keep growing?",
                self._place,
            )
        return value

    def _check_words(self, entity: Message) -> None:
        for name, most in (("kind", _limits.WORD), ("state", _limits.WORD), ("text", _limits.LINE)):
            if name in entity:
                what = f"The {name} of the sprite made here"
                _limits.check_length(what, str(entity[name]), most, self._place)
        if entity.get("align", "left") not in _ALIGNS:
            choices = 'Write "left", "centre" or "right".'
            raise Mistake(
                f'The align of the text made here is "{self.align}". {choices}', self._place
            )

    def _move(self) -> None:
        if self.vx or self.vy:
            self.x = self._number("x") + self._number("vx")
            self.y = self._number("y") + self._number("vy")

    def _entity(self) -> Message:
        if self.text is not None:
            self.w = self._number("h") * len(str(self.text))
        entity: Message = {"id": self._id, "kind": self.kind}
        for name in "xywh":
            entity[name] = self._pixels(name)
        if self.seat is not None:
            entity["seat"] = self.seat
        if self.frame is not None:
            entity["frame"] = int(self._number("frame"))
        words = {"facing": self.facing, "state": self.state}
        entity.update((field, str(word)) for field, word in words.items() if word)
        paint = self.colour and colour(self.colour, self._place)
        if self.text is not None:
            entity.update(text=str(self.text), colour=paint or "white", align=self.align)
        elif self.picture is None:
            entity.update(shape=self._shape, colour=paint or "white")
        elif name_in_frames := self._world.art.picture(self.picture, self._place).name:
            looks = {"tint": paint, "flip": bool(self.flip)}
            entity["sprite"] = name_in_frames
            entity.update((field, value) for field, value in looks.items() if value)
        self._check_words(entity)
        return entity
