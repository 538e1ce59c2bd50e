"""A map of square tiles, each one character."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple


class Tile(NamedTuple):
    """The top left corner of a tile, in pixels."""

    x: int
    y: int


class Tiles:
    def __init__(self, rows: Iterable[str] = (), cell: int = 0) -> None:
        rows = list(rows)
        self.columns = max(map(len, rows), default=0)
        self.rows = [row.ljust(self.columns) for row in rows]
        self.cell = cell

    def _index(self, x: float, y: float) -> tuple[int, int] | None:
        if self.cell:
            column, row = int(x // self.cell), int(y // self.cell)
            if 0 <= column < self.columns and 0 <= row < len(self.rows):
                return column, row
        return None

    def at(self, x: float, y: float) -> str:
        index = self._index(x, y)
        return self.rows[index[1]][index[0]] if index else " "

    def set(self, x: float, y: float, tile: str) -> None:
        if index := self._index(x, y):
            column, row = index
            self.rows[row] = self.rows[row][:column] + tile + self.rows[row][column + 1 :]

    def find(self, tile: str) -> list[Tile]:
        return [
            Tile(column * self.cell, row * self.cell)
            for row, line in enumerate(self.rows)
            for column, character in enumerate(line)
            if character == tile
        ]

    def under(self, x: float, y: float, w: float, h: float) -> str:
        """Returns the tiles that a box overlaps."""
        if not self.cell:
            return ""

        def span(start: float, length: float) -> slice:
            first, last = start / self.cell, (start + length) / self.cell
            return slice(max(0, math.floor(first)), max(0, math.ceil(last)))

        return "".join(row[span(x, w)] for row in self.rows[span(y, h)])
