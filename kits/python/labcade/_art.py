"""Finds pictures and sounds, among the built-in ones and beside the author's source."""

from __future__ import annotations

import base64
import os
import re
import struct
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ._built_in import SOUNDS, SPRITES
from ._stdio import Message
from .mistakes import Mistake, Place, closest, did_you_mean, warn

_FOLDERS = ("", "sprites", "pictures", "images", "sounds", "assets")
_PICTURES = (".png", ".jpg", ".jpeg", ".sprite")
_SOUNDS = (".wav",)
_UNKNOWN_SIZE = 32


class Picture(NamedTuple):
    """A picture's name in frames, which is None if there is no such picture, and its size."""

    name: str | None
    w: int
    h: int


def _read_table(table: str) -> dict[str, Picture]:
    pictures = {}
    for line in table.splitlines():
        game, w, h, *names = line.split()
        for name in names:
            pictures[f"{game}/{name}"] = Picture(f"{game}/{name}", int(w), int(h))
    return pictures


_BUILT_IN_PICTURES = _read_table(SPRITES)
_BUILT_IN_SOUNDS = _read_table(SOUNDS)


class Art:
    """The art that one `game` line's frames have used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: set[Path] = set()
        """The files that have been read. Saving one restarts a hosted game."""
        self._assets: dict[str, bytes] = {}
        self._pictures: dict[str, Picture] = {}
        self._sounds: dict[str, str | None] = {}
        self._unsent: list[Message] = []

    def picture(self, name: str, place: Place | None = None) -> Picture:
        if name not in self._pictures:
            found = _BUILT_IN_PICTURES.get(name)
            if asset := self._supply(name, _PICTURES):
                found = Picture(asset, *_size(asset, self._assets[asset]))
            elif not found:
                self._warn("picture", name, _PICTURES, _BUILT_IN_PICTURES, place)
            self._pictures[name] = found or Picture(None, _UNKNOWN_SIZE, _UNKNOWN_SIZE)
        return self._pictures[name]

    def sound(self, name: str) -> str | None:
        if name not in self._sounds:
            found = name if name in _BUILT_IN_SOUNDS else None
            if asset := self._supply(name, _SOUNDS):
                found = os.path.splitext(asset)[0]
            elif not found:
                self._warn("sound", name, _SOUNDS, _BUILT_IN_SOUNDS, None)
            self._sounds[name] = found
        return self._sounds[name]

    def supply_music(self) -> None:
        """Supplies the author's music.wav, if they have one, which clients play as the tune."""
        self._supply("music", _SOUNDS)

    def text(self, name: str, pack: Mapping[str, str]) -> str:
        """Returns a text file of the pack, or else one of the author's."""
        if name in pack:
            return pack[name]
        nearby = self._nearby(name)
        file = nearby.get(_last_part(name))
        if not file:
            hint = did_you_mean(_last_part(name), [*pack, *nearby])
            raise Mistake(f'There is no file "{name}" in {self.folder}.{hint}')
        self.files.add(file)
        return _decode(file.read_bytes())

    def take_assets(self) -> list[Message]:
        """Returns the `asset` lines that must come before the next frame."""
        assets, self._unsent = self._unsent, []
        return assets

    def _nearby(self, name: str) -> dict[str, Path]:
        """Returns the files that `name` might mean, by their names in lower case."""
        inside = name.replace("\\", "/").rpartition("/")[0]
        files: dict[str, Path] = {}
        for folder in _FOLDERS:
            for path in sorted((self.folder / folder / inside.lstrip("/")).glob("*")):
                if path.is_file():
                    files.setdefault(path.name.lower(), path)
        return files

    def _supply(self, name: str, endings: tuple[str, ...]) -> str | None:
        """Queues the author's file of this name for the server, and returns its name there."""
        files, last = self._nearby(name), _last_part(name)
        for ending in [""] if last.endswith(endings) else endings:
            if file := files.get(last + ending):
                asset = re.sub("^[./]*/", "", name.lower().replace("\\", "/")) + ending
                if asset not in self._assets:
                    self.files.add(file)
                    self._assets[asset] = file.read_bytes()
                    text = base64.b64encode(self._assets[asset]).decode()
                    self._unsent.append({"type": "asset", "name": asset, "data": text})
                return asset
        return None

    def _warn(
        self,
        what: str,
        name: str,
        endings: tuple[str, ...],
        built_in: Iterable[str],
        place: Place | None,
    ) -> None:
        last = _last_part(name)
        files = self._nearby(name)
        own = [os.path.splitext(file)[0] for file in files if file.endswith(endings)]
        if meant := closest(os.path.splitext(last)[0], own) or _closest_built_in(name, built_in):
            hint = f'Did you mean "{meant}"?'
        else:
            hint = f"Put a {' or '.join(endings[:2])} file of that name in {self.folder}."
        warn(f'There is no {what} "{name}". {hint}', place)


def _last_part(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2].lower()


def _closest_built_in(name: str, names: Iterable[str]) -> str | None:
    """Also forgives a name without its game, or without its facing."""
    spellings: dict[str, str] = {}
    for full in sorted(names):
        short = full.partition("/")[2]
        for spelling in (full, full.partition(".")[0], short, short.partition(".")[0]):
            if spelling not in spellings or len(full) < len(spellings[spelling]):
                spellings[spelling] = full
    meant = closest(name, spellings) or closest(_last_part(name), spellings)
    return spellings[meant] if meant else None


def _size(name: str, data: bytes) -> tuple[int, int]:
    try:
        if data.startswith(b"\x89PNG"):
            return struct.unpack_from(">II", data, 16)
        if data.startswith(b"\xff\xd8"):
            return _jpeg_size(data)
        if name.endswith(".sprite"):
            return _text_sprite_size(_decode(data).splitlines())
    except (struct.error, ValueError, IndexError):
        pass
    raise Mistake(f"{name} is damaged, or is not a PNG, a JPEG or a text sprite.")


def _jpeg_size(data: bytes) -> tuple[int, int]:
    offset = 2
    while True:
        marker, length, _, h, w = struct.unpack_from(">xBHBHH", data, offset)
        # These markers start a frame; the three among them that do not are tables.
        if 0xC0 <= marker <= 0xCF and marker not in (0xC4, 0xC8, 0xCC):
            return w, h
        offset += 1 if marker == 0xFF else 2 + length


def _text_sprite_size(lines: list[str]) -> tuple[int, int]:
    """Returns the size in world pixels of the first sprite in the lines of a text sprite."""
    words = [line.split() for line in lines if line.strip()[:1] not in ("", "#")]
    scale = next((int(line[1]) for line in words if line[0] == "scale"), 1)
    rows = []
    for line in words[words.index(["frame"]) + 1 :]:
        if len(line) > 1 or line == ["frame"]:
            break
        rows.append(line[0])
    return len(rows[0]) * scale, len(rows) * scale


def _decode(data: bytes) -> str:
    """Returns a text file's content, however an editor saved it."""
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
