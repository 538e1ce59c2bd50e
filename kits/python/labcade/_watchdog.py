"""Tells the author where a tick is stuck, since a loop that never ends is otherwise silent."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .mistakes import place_in, warn

_SECONDS = 4
_ADVICE = (
    "One tick has been running for seconds. Unless that is a breakpoint, a loop here never "
    "ends, and you must stop the program. Labcade calls update again and again for you."
)


class Watchdog:
    """Watches the thread that made it."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self._request: object = None
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def timing(self) -> Iterator[None]:
        self._request = object()
        try:
            yield
        finally:
            self._request = None

    def _watch(self) -> None:
        # Sleeps are counted, and not the clock, so a debugger that stops every thread is no hang.
        seconds = 0
        while True:
            request = self._request
            time.sleep(1)
            seconds = seconds + 1 if request and request is self._request else 0
            if seconds == _SECONDS:
                warn(_ADVICE, place_in(sys._current_frames()[self._thread]))
