"""The limits of a frame. The kit checks them first, since only it knows the author's lines."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ._stdio import Message, encode
from .mistakes import Mistake, Place

if TYPE_CHECKING:
    from .sprite import Sprite

PIXELS = 2**31 - 1
SOUNDS = 256
LINE = 1000
WORD = 128
VALUE = 256
VALUE_NAME = 64
# The score and the winner take the other two places.
VALUES = 30

_SPRITES = 2000
_FRAME_BYTES = 256 << 10
# Measuring a frame takes time, and one with so few sprites is hardly ever too big.
_FEW_SPRITES = 1000


def check_length(what: str, text: str, most: int, place: Place | None = None) -> str:
    if len(text) > most:
        raise Mistake(f"{what} has {len(text):,} characters, and the most is {most:,}.", place)
    return text


def check_crowd(frame: Message, sprites: Iterable[Sprite]) -> None:
    count = len(frame.get("entities", ()))
    if count > _SPRITES or (count > _FEW_SPRITES and len(encode(frame)) > _FRAME_BYTES):
        shown = [sprite for sprite in sprites if sprite.visible]
        ((kind, many),) = Counter(sprite.kind for sprite in shown).most_common(1)
        newest = next(sprite for sprite in reversed(shown) if sprite.kind == kind)
        raise Mistake(
            f'There are {count:,} sprites, and {many:,} of them are "{kind}". That is more than '
            "Labcade can show. Remove those that you no longer need.",
            newest._place,
        )
