"""Finds sprites by their kind, or by the name of their picture."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from .mistakes import closest, warn

if TYPE_CHECKING:
    from .sprite import Sprite

_ENDING = re.compile(r"\.(png|jpe?g|sprite)$", re.IGNORECASE)


def kind_of(picture: str) -> str:
    """Returns the kind that a picture's sprites start with."""
    return _without_folder(picture).partition(".")[0]


def bare(picture: str) -> str:
    """Returns a name without any folder or picture's ending."""
    return _ENDING.sub("", _without_folder(picture))


class Kinds:
    """The searches of one match."""

    def __init__(self) -> None:
        self._found: set[str] = set()
        self._compared: set[tuple[str, str]] = set()

    def find(self, kind: str, sprites: Collection[Sprite]) -> list[Sprite]:
        if isinstance(kind, str) and kind != kind_of(kind):
            found = [it for it in sprites if it.kind == kind or _is_same(it.picture or "", kind)]
        else:
            found = [it for it in sprites if it.kind == kind]
        if found:
            self._found.add(kind)
        elif kind not in self._found:
            for other in sorted({str(it.kind) for it in sprites}):
                self._compare(str(kind), other)
        return found

    def _compare(self, kind: str, other: str) -> None:
        if (kind, other) not in self._compared:
            self._compared.add((kind, other))
            if _is_slip(bare(kind).lower(), other.lower()):
                warn(f'No sprite has the kind "{kind}". Did you mean "{other}"?')


def _without_folder(picture: str) -> str:
    return picture.replace("\\", "/").rpartition("/")[2]


def _is_same(picture: str, other: str) -> bool:
    return _ENDING.sub("", picture).lower() == _ENDING.sub("", other).lower()


def _is_slip(word: str, other: str) -> bool:
    """A changed letter is no slip, since a game may well have a "wall" and no "ball" yet."""
    is_changed = len(word) == len(other) and sorted(word) != sorted(other)
    return not is_changed and closest(word, [other]) is not None
