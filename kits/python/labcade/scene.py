"""What a bot sees."""

from __future__ import annotations

from typing import Any

from ._kinds import bare
from ._tiles import Tile, Tiles
from .mistakes import Mistake, did_you_mean


class Entity:
    """One thing in a scene. `x` and `y` are its top left corner, in pixels."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.id: int = fields.get("id", 0)
        self.kind: str = fields["kind"]
        self.x: int = round(fields["x"])
        self.y: int = round(fields["y"])
        self.w: int = round(fields.get("w", 0))
        self.h: int = round(fields.get("h", 0))
        self.seat: int | None = fields.get("seat")
        self.facing: str = fields.get("facing") or ""
        self.state: str = fields.get("state") or ""
        self.frame: int = fields.get("frame") or 0
        self.name: str = fields.get("name") or ""
        self.text: str = fields.get("text") or ""

    def __repr__(self) -> str:
        return f"<{self.kind} at ({self.x}, {self.y})>"


class Scene:
    """A whole match at one tick, as one seat sees it."""

    def __init__(self, message: dict[str, Any], seat: int = 0) -> None:
        """Takes a `scene` message, such as a parsed line of `labcade-server simulate`."""
        self.seat = seat
        self.tick: int = message.get("tick", 0)
        self.phase: str = message.get("phase", "playing")
        self.level: int = message.get("level", 0)
        self.cell: int = message.get("cell", 0)
        self.grid: list[str] = message.get("grid", [])
        self.hud: dict[str, Any] = message.get("hud", {})
        self.log: list[str] = message.get("log", [])
        self.events: list[str] = [event["kind"] for event in message.get("events", [])]
        self.entities = [Entity(fields) for fields in message.get("entities", [])]
        self._tiles = Tiles(self.grid, self.cell)

    @property
    def me(self) -> Entity | None:
        """This seat's `player`, or else the first entity that is this seat's.

        It is None while the player is dead, and in a game that gives no sprite a `seat`.
        """
        mine = [entity for entity in self.entities if entity.seat == self.seat]
        players = [e for e in self.find_all("player") if e.seat in (self.seat, None)]
        return next(iter(players + mine), None)

    def find(self, kind: str) -> Entity | None:
        """Returns the first entity of a kind."""
        return next(iter(self.find_all(kind)), None)

    def find_all(self, kind: str) -> list[Entity]:
        """Returns the entities of a kind. A picture's name, like "runner/coin", will do."""
        names = kind, bare(kind)
        return [entity for entity in self.entities if entity.kind in names]

    def tile_at(self, x: float, y: float) -> str:
        """Returns the character of the tile at a pixel. Off the map, it is a space."""
        return self._tiles.at(x, y)

    def find_tiles(self, tile: str) -> list[Tile]:
        """Returns the top left corner of each tile with this character, row by row."""
        return self._tiles.find(tile)

    def number(self, name: str) -> int:
        """Returns a number in the HUD, such as "lives": this seat's own, or else everyone's."""
        own = self.hud.get("seats", [])[self.seat : self.seat + 1]
        values = {**self.hud, **(own[0] if own else {})}
        numbers = {key: value for key, value in values.items() if type(value) in (int, float)}
        if name not in numbers:
            raise Mistake(f'The HUD has no number "{name}".{did_you_mean(name, numbers)}')
        return int(round(numbers[name]))
