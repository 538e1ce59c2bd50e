"""The class that every game extends."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Callable, TypeVar

from . import _colours, _hosting, _limits
from ._art import Art
from ._kinds import kind_of
from ._program import Program, arguments, is_being_imported
from ._sources import folder_of
from ._tiles import Tile, Tiles
from ._world import World
from .mistakes import Mistake, check_key
from .sprite import Sprite
from .timer import Timer

T = TypeVar("T")


class Game(Program):
    """A game. Extend it, write `start` and `update`, and end the file with `YourGame.run()`.

    Each match gets a new object. Places are in pixels from the top left corner, and times
    are in ticks, 60 to the second.
    """

    title: str = ""
    """The game's name. It is the class's name unless you set it."""
    help: str = ""
    """The rules, for the players' help screen."""
    keys: Sequence[str] = ("up", "down", "left", "right", "space")
    """The keys that players can press. A letter is a key too."""
    min_seats: int = 1
    """The fewest players."""
    max_seats: int = 1
    """The most players."""
    width: int = 640
    """The world's width."""
    height: int = 480
    """The world's height."""
    background: str = "#181c2c"
    """The colour behind everything."""

    _hooks = ("start", "update", "on_key", "on_click", "on_command")
    _settings = (
        *("title", "help", "keys", "min_seats", "max_seats"),
        *("width", "height", "background"),
    )
    _world: World

    def __new__(cls, *_arguments: Any, **_named: Any) -> Any:
        game = super().__new__(cls)
        game._world = World(Art(folder_of(cls)), {})
        return game

    @classmethod
    def run(cls, *link: str) -> None:
        """Opens a room for the game, on the server of a link if one is given.

        It does nothing in a file that is being imported, so a test can import the game.
        """
        if not is_being_imported(sys._getframe(1)):
            _hosting.run(cls, arguments(link))

    # Hooks, which a game writes and Labcade calls.

    def start(self) -> None:
        """Sets a match up."""

    def update(self) -> None:
        """Plays one tick."""

    def on_key(self, key: str, seat: int) -> None:
        """Is called when a player presses a key."""

    def on_click(self, x: int, y: int, seat: int) -> None:
        """Is called when a player clicks or taps."""

    def on_command(self, text: str, seat: int) -> None:
        """Is called when a player types a line."""

    # The match.

    @property
    def tick(self) -> int:
        """How many ticks have been played."""
        return self._world.tick

    @property
    def seats(self) -> int:
        """How many players this match has. Their seats count from 0."""
        return self._world.seats

    @property
    def scores(self) -> list[int]:
        """Each seat's score, which players see. Add to it: `self.scores[seat] += 10`."""
        return self._world.scores

    @property
    def options(self) -> dict[str, str]:
        """The match's options, as `--option NAME=VALUE` gives them."""
        return self._world.options

    # Sprites. Those that are added later are drawn on top.

    def add_sprite(
        self,
        picture: str,
        x: float,
        y: float,
        w: float | None = None,
        h: float | None = None,
        *,
        kind: str = "",
    ) -> Sprite:
        """Adds a picture: a file beside your source, or a built-in one like "runner/coin"."""
        if not isinstance(picture, str):
            raise Mistake("add_sprite takes the picture's name first, and then x and y.")
        _, own_w, own_h = self._world.art.picture(picture)
        kind = kind or kind_of(picture)
        w, h = own_w if w is None else w, own_h if h is None else h
        sprite = Sprite(self._world, kind, x, y, w, h)
        sprite.picture = picture
        return sprite

    def add_box(
        self, colour: str, x: float, y: float, w: float, h: float, *, kind: str = "box"
    ) -> Sprite:
        """Adds a rectangle. A colour is a name like "red", or is like "#ff8800"."""
        sprite = Sprite(self._world, kind, x, y, w, h)
        sprite.colour = _colours.colour(colour)
        return sprite

    def add_circle(
        self, colour: str, x: float, y: float, size: float, *, kind: str = "circle"
    ) -> Sprite:
        """Adds a circle that is `size` across, in a box whose top left corner is (x, y)."""
        sprite = self.add_box(colour, x, y, size, size, kind=kind)
        sprite._shape = "ellipse"
        return sprite

    def add_text(
        self, text: object, x: float, y: float, size: float = 16, *, kind: str = "text"
    ) -> Sprite:
        """Adds white text that is `size` high."""
        sprite = self.add_box("white", x, y, size * len(str(text)), size, kind=kind)
        sprite.text = str(text)
        return sprite

    def find_all(self, kind: str) -> list[Sprite]:
        """Returns the sprites of a kind, or of a picture like "star.png", oldest first."""
        return self._world.kinds.find(kind, self._world.sprites.values())

    # Tiles.

    def set_tiles(self, rows: Sequence[str], cell: int, looks: Mapping[str, str]) -> None:
        """Lays a map of tiles that are `cell` pixels square, and makes the world its size.

        `looks` gives a picture or a colour for each character.
        """
        if isinstance(rows, str):
            rows = [row.rstrip() for row in rows.lstrip("\r\n").rstrip().splitlines()]
        if not any(rows):
            raise Mistake("The map has no tiles.")
        if cell < 1:
            raise Mistake(f"A tile is at least 1 pixel across, so not {cell}.")
        world = self._world
        world.tiles, world.looks = Tiles(rows, cell), {}
        for tile, look in sorted(looks.items()):
            is_colour = _colours.is_colour(look) or look.startswith("#")
            name = _colours.colour(look) if is_colour else world.art.picture(look).name
            if name:
                world.looks[tile] = name
        self.width, self.height = world.tiles.columns * cell, len(rows) * cell

    def tile_at(self, x: float, y: float) -> str:
        """Returns the character of the tile at a pixel. Off the map, it is a space."""
        return self._world.tiles.at(x, y)

    def set_tile(self, x: float, y: float, tile: str) -> None:
        """Changes the tile at a pixel."""
        if len(tile) != 1:
            raise Mistake(f'A tile is one character, so not "{tile}".')
        self._world.tiles.set(x, y, tile)

    def find_tiles(self, tile: str) -> list[Tile]:
        """Returns the top left corner of each tile with this character, row by row."""
        return self._world.tiles.find(tile)

    def read_file(self, name: str) -> str:
        """Returns a text file of the match's pack, or else one beside your source."""
        return self._world.art.text(name, self._world.files)

    # Keys.

    def is_down(self, key: str, seat: int = 0) -> bool:
        """Says whether a player is holding a key. Even the shortest tap counts for a tick."""
        return self.was_pressed(key, seat) or (seat, key) in self._world.down

    def was_pressed(self, key: str, seat: int = 0) -> bool:
        """Says whether a player pressed a key on this very tick."""
        check_key(key, list(self.keys))
        return (self._world.check_seat(seat), key) in self._world.pressed

    # Time and chance.

    def after(self, ticks: int, action: Callable[[], object]) -> Timer:
        """Calls a function once, after some ticks."""
        return self._world.add_timer(ticks, False, action)

    def every(self, ticks: int, action: Callable[[], object]) -> Timer:
        """Calls a function again and again, this many ticks apart."""
        return self._world.add_timer(ticks, True, action)

    def random_int(self, low: int, high: int) -> int:
        """Returns a whole number from `low` to `high`, including both."""
        if high < low:
            raise Mistake(f"There is no number from {low} up to {high}.")
        return int(low) + self._world.random.below(int(high) - int(low) + 1)

    def random_choice(self, choices: Collection[T]) -> T:
        """Returns one item of a list."""
        if len(choices) == 0:
            raise Mistake("There is nothing to choose from, since the list is empty.")
        return list(choices)[self.random_int(0, len(choices) - 1)]

    # Telling the players.

    def play_sound(self, sound: str) -> None:
        """Plays a WAV file beside your source, or a built-in sound like "runner/coin"."""
        name = self._world.art.sound(sound)
        if name and len(self._world.events) < _limits.SOUNDS:
            self._world.events.append({"kind": name})

    def show(self, name: str, value: object, seat: int | None = None) -> None:
        """Shows a value beside the score, such as the lives left, or one seat's own."""
        self._world.show(name, value, seat)

    def say(self, text: object) -> None:
        """Adds a line to the text that the players read."""
        self._world.say(str(text))

    def win(self, message: str | None = None) -> None:
        """Ends the match as a win for everyone."""
        self._world.finish("won", message)

    def lose(self, message: str | None = None) -> None:
        """Ends the match as a loss for everyone."""
        self._world.finish("lost", message)

    def end(self, winner: int | None = None) -> None:
        """Ends a match between players. Unless you name a seat, the highest score wins."""
        if winner is not None and self._world.phase == "playing":
            self._world.hud["winner"] = self._world.check_seat(winner)
        self._world.finish("ended", None)
