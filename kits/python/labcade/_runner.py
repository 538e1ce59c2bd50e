"""Turns `start` and `tick` messages into calls of a game's hooks, and its state into frames."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING

from ._art import Art
from ._colours import colour
from ._limits import check_crowd
from ._program import check_class, own_members
from ._sources import folder_of
from ._stdio import Message
from ._world import World
from .mistakes import Mistake, place_of, warn

if TYPE_CHECKING:
    from .game import Game


class Runner:
    """Runs the matches that follow one `game` line. It does no I/O but to read art."""

    def __init__(self, cls: type[Game]) -> None:
        check_class(cls)
        self._class = cls
        self.art = Art(folder_of(cls))
        self.art.supply_music()
        self.game = self._new_game({})
        self.game_line = self._describe()
        self._sent: Message = {}

    def answer(self, message: Message) -> list[Message]:
        """Returns any new assets, and then the frame."""
        if message["type"] == "start":
            self._start(message)
        elif self.game._world.phase == "playing":
            self._tick(message)
        frame = self._frame()
        return [*self.art.take_assets(), frame]

    def _new_game(self, start: Message) -> Game:
        game: Game = self._class.__new__(self._class)
        game._world = World(self.art, start)
        self._class.__init__(game)
        return game

    def _describe(self) -> Message:
        game = self.game
        if isinstance(game.keys, str) or not all(isinstance(k, str) for k in game.keys):
            raise Mistake('"keys" is a list of the keys\' names, like ["left", "right"].')
        own = own_members(self._class)
        line: Message = {
            "type": "game",
            "title": game.title or self._class.__name__,
            "keys": list(game.keys),
            "seats": [game.min_seats, max(game.min_seats, game.max_seats)],
            "size": [game.width, game.height],
            "pointer": "on_click" in own,
            "typing": "on_command" in own,
        }
        if game.help:
            line["help"] = game.help
        return line

    def _start(self, start: Message) -> None:
        # Authors who use Python's own random numbers get the same match from a seed too.
        random.seed(start.get("seed", 0))
        self._sent = {}
        self.game = self._new_game(start)
        settings = self._fixed_settings()
        self.game.start()
        if settings != self._fixed_settings():
            late = "start is too late to set the title, help, keys or seats."
            warn(f"{late} Set them at the top of the class.", place_of(self.game.start))

    def _fixed_settings(self) -> tuple[object, ...]:
        """Returns the settings that the room has been told already."""
        game = self.game
        return game.title, game.help, game.keys, game.min_seats, game.max_seats

    def _tick(self, message: Message) -> None:
        game, world = self.game, self.game._world
        world.tick += 1
        world.pressed.clear()
        for event in message.get("inputs", []):
            self._input(event)
        for sprite in world.sprites.values():
            sprite._move()
        for timer in list(world.timers):
            if world.phase == "playing":
                timer._fire(world.tick)
        world.timers = [timer for timer in world.timers if timer._due is not None]
        if world.phase == "playing":
            game.update()

    def _input(self, event: Message) -> None:
        game, world, seat = self.game, self.game._world, event.get("seat", 0)
        if world.phase != "playing":
            return
        if event["type"] == "key":
            held = (seat, event["key"])
            if not event["down"]:
                world.down.discard(held)
            elif held not in world.down:
                world.down.add(held)
                world.pressed.add(held)
                game.on_key(event["key"], seat)
        elif event["type"] == "pointer" and event["down"]:
            game.on_click(event["x"], event["y"], seat)
        elif event["type"] == "command":
            game.on_command(event["text"], seat)

    def _frame(self) -> Message:
        game, world = self.game, self.game._world
        state = world.state()
        state["size"] = [int(game.width), int(game.height)]
        state["background"] = colour(game.background)
        frame: Message = {"type": "frame"}
        frame.update((k, v) for k, v in state.items() if self._sent.get(k) != v)
        self._sent = state
        if world.events:
            frame["events"], world.events = world.events, []
        check_crowd(frame, world.sprites.values())
        return frame
