"""Runs a bot for Labcade: on standard input and output, or in a seat of a room."""

from __future__ import annotations

import argparse
import sys
import time
from typing import TYPE_CHECKING

from ._connection import Connection, is_final, options, tell
from ._program import check_class, own_members
from ._sources import folder_of
from ._stdio import Message, Pipe, pipe
from .mistakes import Mistake, place_of, report, warn
from .scene import Scene

if TYPE_CHECKING:
    from .bot import Bot

_STEP: Message = {"type": "step"}
# The server allows 240, and closes the connection of a client that sends more.
_MESSAGES_A_SECOND = 200
# A press that the server never acknowledges must not stall the bot.
_ACK_TICKS = 60
_NO_ME = (
    "scene.me is None now. It is while your player is dead, and in a game that gives no sprite "
    "a seat. Begin choose with: if not scene.me: return None"
)


def run(cls: type[Bot], arguments: list[str]) -> None:
    labcade = pipe()
    try:
        check_class(cls)
        if "choose" not in own_members(cls):
            raise Mistake(f"{cls.__name__} needs a method: def choose(self, scene):")
        if labcade:
            _serve(_Player(cls()), labcade)
        else:
            _join(_Player(cls()), arguments)
    except Exception as error:
        line = report(error)
        if labcade:
            labcade.send([line])
        sys.exit(1)


class _Player:
    """Decides when a bot chooses. It does no I/O."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.seat = 0
        self._match = None
        self._next_tick = 0

    def welcome(self, welcome: Message) -> None:
        self.seat = welcome.get("seat") or 0
        self.bot._controls.keys = welcome["keys"]
        self.bot._controls.hold_again()

    def answer(self, scene: Message) -> list[Message]:
        """Returns any note, and then the inputs."""
        if scene.get("match") != self._match:
            self._match, self._next_tick = scene.get("match"), 0
        if scene["phase"] != "playing" or scene["tick"] < self._next_tick:
            return []
        controls = self.bot._controls
        controls.begin_choice()
        key = self._choose(Scene(scene, self.seat))
        self._next_tick = scene["tick"] + max(1, self.bot.pace)
        try:
            if key and not isinstance(key, str):
                raise Mistake(
                    f"choose returns one key's name or None, so not {key!r}. "
                    "To press more keys, call self.press for each."
                )
            if key:
                controls.press(key)
        except Mistake as mistake:
            mistake.place = place_of(self.bot.choose)
            raise
        return controls.take()

    def _choose(self, scene: Scene) -> str | None:
        try:
            return self.bot.choose(scene)
        except AttributeError as error:
            if scene.me is None and "NoneType" in str(error):
                warn(_NO_ME, place_of(self.bot.choose))
            raise


def _serve(player: _Player, labcade: Pipe) -> None:
    for message in labcade:
        if message["type"] == "welcome":
            player.welcome(message)
        elif message["type"] == "scene":
            labcade.send([*player.answer(message), _STEP])
        elif message["type"] == "result":
            return


def _join(player: _Player, arguments: list[str]) -> None:
    parser = options("Plays one match.")
    for name in ("room", "game", "pack"):
        parser.add_argument(f"--{name}")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--lockstep", action="store_true", help="the match waits for the bot")
    given = parser.parse_args(arguments)
    connection = Connection(given, folder_of(type(player.bot)), type(player.bot).__name__)
    link = connection.link
    with connection.leaving_at_exit():
        welcome = connection.open(_request(player.bot, given, link.parameters))
        tell(f"playing in room {welcome['room']}")
        tell(link.with_code(f"{link}watch/{welcome['room']}"))
        seat = _Seat(connection, player, welcome)
        try:
            mine = seat.play()["seats"][player.seat]
            tell(f"{mine['outcome']} with a score of {mine['score']}")
        except Exception as error:
            report(error)
            sys.exit(1)
        finally:
            seat.tell_replay()


def _request(bot: Bot, given: argparse.Namespace, in_link: dict[str, str]) -> Message:
    join: Message = {"type": "join", "name": given.name or bot.name or type(bot).__name__}
    join["breakpoints"] = True
    if room := given.room or in_link.get("room"):
        return {**join, "room": room}
    chosen = dict(option.partition("=")[::2] for option in given.option)
    join.update(
        game=given.game or in_link.get("game") or bot.game,
        pack=given.pack or in_link.get("pack"),
        seats=given.seats,
        seed=given.seed,
        options={**chosen, "clock": "lockstep"} if given.lockstep else chosen,
    )
    return {field: value for field, value in join.items() if value is not None}


class _Seat:
    def __init__(self, connection: Connection, player: _Player, welcome: Message) -> None:
        self._connection = connection
        self._player = player
        self._seq = 0
        self._ready_at = 0.0
        self._secret = welcome["player"]
        self._replay: str | None = None
        self._welcome(welcome)

    def _welcome(self, welcome: Message) -> None:
        self._player.welcome(welcome)
        self._is_lockstep = welcome.get("clock") == "lockstep"
        self._stepped: object = None
        self._pressed_at: int | None = None

    def tell_replay(self) -> None:
        """Prints the link of the replay, however the bot's part in the match ended."""
        if not self._replay:
            return
        # Only the bot's own player may read its notes, so that link signs a tab in as them.
        secret = self._secret if self._player.bot._controls.has_noted else None
        tell(f"The replay: {self._connection.link.replay(self._replay, secret)}")
        if secret:
            tell("Press i there to read your notes. That link signs you in, so do not share it.")

    def play(self) -> Message:
        """Returns the match's result."""
        scene = None
        while True:
            # Scenes that came while the bot was thinking are old, so it reads to the last.
            message = self._connection.receive(0 if scene else 1)
            if not message:
                if scene and scene["phase"] == "playing":
                    (self._step if self._is_lockstep else self._act)(scene)
                scene = None
            elif message["type"] == "scene":
                scene = message
                if scene["tick"] > 0:
                    self._replay = scene["match"]
            elif message["type"] == "welcome":
                self._welcome(message)
                scene = None
            elif message["type"] == "result":
                self._replay = message["replay"]
                return message
            elif is_final(message):
                raise Mistake(f"The server ended the match: {message['message']}")
            elif message["type"] in ("error", "notice"):
                tell(message.get("message") or message.get("text"))

    def _step(self, scene: Message) -> None:
        moment = scene.get("match"), scene["tick"]
        if moment != self._stepped:
            self._stepped = moment
            self._connection.send([*self._player.answer(scene), _STEP])

    def _act(self, scene: Message) -> None:
        """Chooses once the scene shows the last press, or the bot would press twice."""
        if self._pressed_at is not None and 0 <= scene["tick"] - self._pressed_at < _ACK_TICKS:
            ack = scene["acks"][self._player.seat]
            if not ack or ack["seq"] != self._seq:
                return
        now = time.monotonic()
        if now < self._ready_at:
            return
        messages = self._player.answer(scene)
        self._pressed_at = None
        if messages and messages[-1]["type"] != "note":
            self._seq += 1
            messages[-1]["seq"], self._pressed_at = self._seq, scene["tick"]
        self._ready_at = max(self._ready_at, now - 0.5) + len(messages) / _MESSAGES_A_SECOND
        self._connection.send(messages)
