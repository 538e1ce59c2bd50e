"""What games and bots share: checking the author's class, and starting it."""

from __future__ import annotations

import inspect
import sys
from types import FrameType
from typing import TYPE_CHECKING, Any, ClassVar

from .mistakes import Mistake, Place, closest, did_you_mean, place_of, warn

# These are what other libraries, and other people, call the kit's hooks and settings.
_OTHER_NAMES = {
    "setup": "start",
    "init": "start",
    "draw": "update",
    "loop": "update",
    "tick": "update",
    "on_tick": "update",
    "key_pressed": "on_key",
    "on_key_down": "on_key",
    "on_key_press": "on_key",
    "mouse_pressed": "on_click",
    "on_mouse_down": "on_click",
    "min_players": "min_seats",
    "max_players": "max_seats",
}


class Program:
    """The base of `Game` and `Bot`."""

    _hooks: ClassVar[tuple[str, ...]]
    _settings: ClassVar[tuple[str, ...]]

    # Type checkers would take these two methods to allow any attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            known = [known for known in dir(self) if not known.startswith("_")]
            hint = did_you_mean(name, known)
            raise AttributeError(f'{type(self).__name__} has no "{name}".{hint}')

        def __setattr__(self, name, value):
            call = getattr(_kit_class(type(self)), name, None)
            if callable(call) and not callable(value):
                raise Mistake(
                    f'"{name}" is one of the kit\'s calls. Give your variable another name.'
                )
            if isinstance(call, property):
                advice = "Give your variable another name."
                if name == "scores":
                    advice = "Change one seat's score: self.scores[seat] = 10"
                raise Mistake(f'The kit keeps "{name}", so you cannot assign to it. {advice}')
            super().__setattr__(name, value)


def _kit_class(cls: type) -> type[Program]:
    return next(base for base in cls.__mro__ if Program in base.__bases__)


def own_members(cls: type) -> dict[str, Any]:
    """Returns the public methods and settings that the author wrote."""
    return {
        name: value
        for base in reversed(cls.__mro__[: cls.__mro__.index(_kit_class(cls))])
        for name, value in vars(base).items()
        if not name.startswith("_")
    }


def check_class(cls: type) -> None:
    """Looks for hooks and settings that are misspelt, or have the wrong parameters."""
    kit, own = _kit_class(cls), own_members(cls)
    functions = [value for value in own.values() if inspect.isfunction(value)]
    used = {name for function in functions for name in function.__code__.co_names}
    for name, value in own.items():
        place = place_of(value)
        if name in kit._hooks:
            _check_parameters(name, value, getattr(kit, name), place)
        elif place and name == cls.__name__:
            advice = "Put settings at the top of the class."
            warn(f'Labcade never uses "{name}", which is no constructor in Python. {advice}', place)
        elif name not in used and (name in _OTHER_NAMES or not hasattr(kit, name)):
            names = kit._hooks if place else kit._settings
            missing = [known for known in names if known not in own]
            others = [other for other in _OTHER_NAMES if _OTHER_NAMES[other] in missing]
            meant = closest(name, missing + others)
            if meant:
                meant = _OTHER_NAMES.get(meant, meant)
                warn(f'Labcade never uses "{name}". Did you mean "{meant}"?', place)


def _check_parameters(name: str, own: Any, hook: Any, place: Place | None) -> None:
    if inspect.isfunction(own):
        wanted = list(inspect.signature(hook).parameters)
        try:
            inspect.signature(own).bind(*wanted)
        except TypeError:
            message = f'Write "{name}" as: def {name}({", ".join(wanted)}):'
            raise Mistake(message, place) from None


def is_being_imported(caller: FrameType) -> bool:
    """Says whether `run` was called by a module that another, such as a test, imports."""
    return caller.f_code.co_name == "<module>" and caller.f_globals["__name__"] != "__main__"


def arguments(given: tuple[str, ...]) -> list[str]:
    return [*given, *sys.argv[1:]]
