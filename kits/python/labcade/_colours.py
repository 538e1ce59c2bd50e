"""The ways to write a colour."""

from __future__ import annotations

import re

from ._built_in import COLOURS
from .mistakes import Mistake, Place, did_you_mean

_HEX = re.compile("#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_NAMES = frozenset(COLOURS.split())


def is_colour(text: object) -> bool:
    plain = text.lower() if isinstance(text, str) else ""
    return plain in _NAMES or _HEX.fullmatch(plain) is not None


def colour(text: str, place: Place | None = None) -> str:
    """Returns a colour as frames spell it."""
    if not is_colour(text):
        hint = did_you_mean(str(text), _NAMES) or ' Write one as "red" or "#ff8800".'
        raise Mistake(f'"{text}" is not a colour.{hint}', place)
    return text.lower()
