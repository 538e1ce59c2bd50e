"""Writes each kit's list of the built-in sprites, sounds and colours.

Run it after changing `assets/sprites`, `assets/sounds` or the colours' names. A test fails until you do.
"""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from pathlib import Path

KITS = Path(__file__).resolve().parent
ASSETS = KITS.parent / "assets"
NOTICE = "The built-in art, as lines of GAME WIDTH HEIGHT NAME... Written by list_built_in.py."
COLOURS = KITS.parent / "shared/src/program/colour.rs"

Size = tuple[int, int]


def sprite_sizes(folder: Path) -> dict[str, Size]:
    """Returns the size in world pixels of each of a game's sprites."""
    # Each value is the columns, the rows and the scale.
    sprites: dict[str, list[int]] = {}
    for file in sorted(folder.glob("*.sprite")):
        for word, *rest in filter(None, map(str.split, file.read_text().splitlines())):
            if word == "sprite":
                sprite = sprites[rest[0]] = [0, 0, 1]
            elif word == "scale":
                sprite[2] = int(rest[0])
            elif word in ("copy", "mirror", "flip", "turn"):
                w, h, scale = sprites[rest[0]]
                sprite[:] = [h, w, scale] if word == "turn" else [w, h, scale]
            elif word == "frame":
                sprite[1] = 0
            elif not rest and not word.startswith("#"):
                sprite[:2] = len(word), sprite[1] + 1
    return {name: (w * scale, h * scale) for name, (w, h, scale) in sprites.items()}


def table(games: dict[str, dict[str, Size]]) -> list[str]:
    lines = []
    for game, sizes in sorted(games.items()):
        groups = defaultdict(list)
        for name, size in sizes.items():
            groups[size].append(name)
        for (w, h), names in sorted(groups.items()):
            lines += wrap(" ".join(names), f"{game} {w} {h} ")
    return lines


def wrap(text: str, start: str = "") -> list[str]:
    return textwrap.wrap(
        text, 84, initial_indent=start, subsequent_indent=start, break_on_hyphens=False
    )


def sources() -> dict[Path, str]:
    """Returns what each generated file should hold."""
    sprites = {game.name: sprite_sizes(game) for game in ASSETS.glob("sprites/*")}
    sounds = {
        file.stem: {
            line.split()[1]: (0, 0)
            for line in file.read_text().splitlines()
            if line.startswith("sound ") and line != "sound music"
        }
        for file in ASSETS.glob("sounds/*.sound")
    }
    colours = " ".join(sorted(re.findall(r'\("([a-z]+)", 0', COLOURS.read_text())))
    tables = {"SPRITES": table(sprites), "SOUNDS": table(sounds), "COLOURS": wrap(colours)}
    python = f'"""{NOTICE}"""\n'
    java = f"package labcade;\n\n/** {NOTICE} */\nfinal class BuiltIn {{\n"
    for name, lines in tables.items():
        python += f'\n{name} = """\\\n' + "".join(f"{line}\n" for line in lines) + '"""\n'
        quoted = "".join(f'        "{line}",\n' for line in lines)
        java += f"    static final String[] {name} = {{\n{quoted}    }};\n\n"
    java += "    private BuiltIn() {}\n}\n"
    return {
        KITS / "python/labcade/_built_in.py": python,
        KITS / "java/labcade/BuiltIn.java": java,
    }


if __name__ == "__main__":
    for path, text in sources().items():
        path.write_text(text)
