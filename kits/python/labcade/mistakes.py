"""Explains an author's mistakes, and finds the line of theirs that is at fault."""

from __future__ import annotations

import os
import sys
import sysconfig
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import NamedTuple

from ._stdio import Message

_NOT_THE_AUTHORS = (
    os.path.dirname(__file__) + os.sep,
    sysconfig.get_path("stdlib") + os.sep,
    "<",
)
_NAMED_KEYS = ("up", "down", "left", "right", "space", "enter", "shift", "tab", "backspace")
_warned: set[str] = set()


class Place(NamedTuple):
    """A line of the author's source."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}"


class Mistake(Exception):
    """A use of the kit that cannot work. The message says what to change."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.place = place


def is_authors(file: str) -> bool:
    return not file.startswith(_NOT_THE_AUTHORS) and "site-packages" not in file


def here() -> Place | None:
    """Returns the author's line that is running."""
    return place_in(sys._getframe())


def place_in(stack: FrameType) -> Place | None:
    """Returns the author's innermost line in a stack."""
    for frame, line in traceback.walk_stack(stack):
        if is_authors(frame.f_code.co_filename):
            return Place(frame.f_code.co_filename, line)
    return None


def place_of(function: object) -> Place | None:
    """Returns the first line of a function or a method."""
    code = getattr(function, "__code__", None)
    return Place(code.co_filename, code.co_firstlineno) if code else None


def warn(message: str, place: Place | None = None) -> None:
    """Tells the author of something that the program can run in spite of, once."""
    if message not in _warned:
        _warned.add(message)
        place = place or here()
        print(f"{place or 'labcade'}: warning: {message}", file=sys.stderr)


def forget_warnings() -> None:
    _warned.clear()


def report(error: BaseException) -> Message:
    """Prints an exception without the kit's own lines, and returns its `error` line."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if is_authors(frame.filename)]
    places = [Place(frame.filename, frame.lineno or 0) for frame in trace.stack]
    place = places[-1] if places else None
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        place = Place(error.filename, error.lineno or 0)
        message = f"{type(error).__name__}: {error.msg}"
    if isinstance(error, Mistake):
        place, message = error.place or place, str(error)
        if trace.stack:
            sys.stderr.write("".join(trace.stack.format()))
    else:
        sys.stderr.write("".join(trace.format()))
    print(f"{place or 'labcade'}: {message}", file=sys.stderr)
    line: Message = {"type": "error", "message": message[:500]}
    if place:
        line.update(file=os.path.basename(place.file), line=place.line)
    return line


def closest(word: str, choices: Iterable[str]) -> str | None:
    """Returns the choice that `word` is most likely a misspelling of."""
    plain = _plain(word)
    ranked = ((_distance(plain, _plain(choice)), choice) for choice in choices)
    distance, choice = min(ranked, default=(0, None))
    return choice if distance <= max(1, min(3, len(plain) // 3)) else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Returns a sentence to add to a message, or nothing."""
    choice = closest(word, choices)
    return f' Did you mean "{choice}"?' if choice else ""


def check_key(key: str, keys: list[str], is_own_game: bool = True) -> None:
    if key in keys:
        return
    word = str(key).lower()
    is_real = word in _NAMED_KEYS or len(word) == 1
    # A key of the keyboard is no misspelling of another, however near their names are.
    hint = did_you_mean(word, [it for it in keys if not is_real or it.lower() == word])
    listed = ", ".join(keys) or "none"
    if not hint and is_own_game:
        raise Mistake(f'This game has no key "{key}". Add it to "keys", which has {listed}.')
    raise Mistake(f'There is no key "{key}".{hint} The keys are {listed}.')


def _plain(word: str) -> str:
    return word.lower().replace("_", "")


def _distance(first: str, second: str) -> int:
    """Returns the edit distance, in which swapping two neighbours is one edit."""
    rows = [list(range(len(second) + 1))]
    for i, letter in enumerate(first):
        row = [i + 1]
        for j, other in enumerate(second):
            cost = min(rows[-1][j + 1] + 1, row[j] + 1, rows[-1][j] + (letter != other))
            if i and j and letter == second[j - 1] and first[i - 1] == other:
                cost = min(cost, rows[-2][j - 1] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]
