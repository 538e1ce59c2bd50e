"""Finds the author's source files, notices when they are saved, and loads them again."""

from __future__ import annotations

import importlib
import linecache
import os
import runpy
import sys
from collections.abc import Iterable
from pathlib import Path

from .mistakes import is_authors


def folder_of(cls: type) -> Path:
    """Returns the folder of the file that defines a class."""
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return Path(os.path.abspath(file)).parent if file else Path.cwd()


class Sources:
    """The main file, and the modules in its folder that it has imported."""

    def __init__(self, cls: type) -> None:
        self._main: str | None = getattr(sys.modules["__main__"], "__file__", None)
        self.folder = folder_of(cls)
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._is_changing = False
        self._module_count = 0
        self._watch_modules()

    def _modules(self) -> dict[str, Path]:
        files = {
            name: Path(os.path.abspath(file))
            for name, module in list(sys.modules.items())
            if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
            and is_authors(file)
        }
        return {name: file for name, file in files.items() if self.folder in file.parents}

    def notice_imports(self) -> None:
        """Watches any module that the game has imported as it played."""
        if len(sys.modules) != self._module_count:
            self._watch_modules()

    def _watch_modules(self) -> None:
        self._module_count = len(sys.modules)
        self.watch(self._modules().values())
        self.watch([Path(self._main)] if self._main else [])

    def watch(self, files: Iterable[Path]) -> None:
        for file in files:
            if file not in self._stamps:
                self._stamps[file] = _stamp(file)

    def were_saved(self) -> bool:
        """Says whether a file has changed, and has stayed the same since the last call.

        The wait lets an editor finish writing.
        """
        stamps = {file: _stamp(file) for file in self._stamps}
        was_changing, self._is_changing = self._is_changing, stamps != self._stamps
        self._stamps = stamps
        return was_changing and not self._is_changing

    def run_again(self) -> None:
        """Runs the main file afresh, in this process, so that a debugger stays attached."""
        for name in self._modules().keys() - {"__main__"}:
            del sys.modules[name]
        importlib.invalidate_caches()
        linecache.clearcache()
        for file in self._stamps:
            # A cached copy is told from its source only by whole seconds and by size.
            for cached in file.parent.glob(f"__pycache__/{file.stem}.*.pyc"):
                cached.unlink(missing_ok=True)
        try:
            if self._main:
                runpy.run_path(self._main, run_name="__main__")
        finally:
            self._watch_modules()


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
