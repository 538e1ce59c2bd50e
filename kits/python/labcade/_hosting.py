"""Runs a game for Labcade: on standard input and output, or as the host of a room."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

from ._connection import Connection, is_final, options, tell
from ._link import ask
from ._runner import Runner
from ._sources import Sources
from ._stdio import Message, Pipe, pipe
from ._watchdog import Watchdog
from .mistakes import Mistake, forget_warnings, report

if TYPE_CHECKING:
    from .game import Game

# The server has at most eight ticks and one start in flight.
_KEPT_FRAMES = 9
_POLL_SECONDS = 0.2
_FIX_IT = "The game has stopped. Fix it and save, and it starts again in the same room."

_is_reloading = False


class _Reloaded(BaseException):
    """Carries the new game out of the main file, when that is run again after a save."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner


def run(cls: type[Game], arguments: list[str]) -> None:
    if _is_reloading:
        raise _Reloaded(Runner(cls))
    labcade = pipe()
    try:
        if labcade:
            _serve(Runner(cls), labcade)
        else:
            _host(cls, arguments)
    except Exception as error:
        line = report(error)
        if labcade:
            labcade.send([line])
        sys.exit(1)


def _serve(runner: Runner, labcade: Pipe) -> None:
    labcade.send([runner.game_line])
    for message in labcade:
        if message["type"] in ("start", "tick"):
            labcade.send(runner.answer(message))


def _host(cls: type[Game], arguments: list[str]) -> None:
    given = options("Opens a room for this game.").parse_args(arguments)
    runner, sources = Runner(cls), Sources(cls)
    connection = Connection(given, sources.folder)
    fewest, most = runner.game_line["seats"]
    seats = given.seats
    has_choice = not seats and fewest < most
    if has_choice and connection.was_asked_for:
        answer = ask(f"How many players, from {fewest} to {most}? Press Enter for {fewest}: ")
        seats = int(answer) if answer.isdecimal() else None
    request: Message = {"type": "host", "seats": seats} if seats else {"type": "host"}
    if given.name:
        request["name"] = given.name
    with connection.leaving_at_exit():
        hosting = connection.open(request, runner.game_line)
        tell(f"hosting room {hosting['room']}\n{connection.link.with_code(hosting['link'])}")
        tell("Open that link to play, and share it. Saving your source restarts the game.")
        if has_choice and not connection.was_asked_for:
            tell(f"For more players than {fewest}, add --seats {most}.")
        _Host(connection, runner, sources).serve()


class _Host:
    def __init__(self, connection: Connection, runner: Runner, sources: Sources) -> None:
        self._connection = connection
        self._runner = runner
        self._sources = sources
        self._kept: dict[int, list[Message]] = {}
        self._watchdog = Watchdog()
        self._has_started = False
        self._is_stopped = False

    def serve(self) -> None:
        next_look = 0.0
        while True:
            if message := self._connection.receive(_POLL_SECONDS):
                self._handle(message)
            if time.monotonic() >= next_look:
                next_look = time.monotonic() + _POLL_SECONDS
                self._sources.watch(self._runner.art.files)
                if self._sources.were_saved():
                    self._reload()

    def _handle(self, message: Message) -> None:
        kind = message["type"]
        if kind == "start" or (kind == "tick" and self._has_started):
            self._has_started = True
            self._answer(message)
        elif kind == "hosting" and not self._has_started:
            # The `game` line may have been lost with the connection.
            self._connection.send([self._runner.game_line])
        elif kind == "notice":
            tell(message.get("text"))
        elif is_final(message):
            raise Mistake(f"The room has closed: {message.get('message')}")
        elif kind == "error" and not self._is_stopped:
            # Each frame that was on its way gets the same error, so only the first is told.
            self._is_stopped = True
            tell(f"{message.get('message')}\n{_FIX_IT}")

    def _answer(self, message: Message) -> None:
        seq = message["seq"]
        if seq not in self._kept:
            if self._is_stopped:
                return
            try:
                with self._watchdog.timing():
                    self._kept[seq] = self._runner.answer(message)
                self._kept[seq][-1]["seq"] = seq
            except Exception as error:
                self._kept[seq] = [report(error)]
                self._is_stopped = True
                tell(_FIX_IT)
            self._sources.notice_imports()
            if len(self._kept) > _KEPT_FRAMES:
                del self._kept[min(self._kept)]
        self._connection.send(self._kept[seq])

    def _reload(self) -> None:
        global _is_reloading
        forget_warnings()
        _is_reloading = True
        try:
            self._sources.run_again()
            tell("The file no longer calls run(), so the room still has the last version.")
        except _Reloaded as reloaded:
            self._runner, self._kept = reloaded.runner, {}
            self._has_started = self._is_stopped = False
            self._connection.send([self._runner.game_line])
            tell("Restarted.")
        except Exception as error:
            report(error)
            tell("The room still has the last version. Fix this and save again.")
        finally:
            _is_reloading = False
