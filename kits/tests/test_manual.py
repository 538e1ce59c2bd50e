"""Follows the tutorials as a reader does, in both languages, and plays the README's game."""

import json
import re
import shlex
import subprocess
import unittest

from support import LANGUAGES, ROOT, Java, Python, environment, labcade, match, scratch, talk


def blocks(page, language):
    return re.findall(f"```{language.name}\n(.*?)```", (ROOT / page).read_text(), re.S)


def members(text):
    """Returns a class's settings and methods, by their names."""
    parts = re.findall(r"^    \w.*\n(?:(?:     .*|    })\n)*", text, re.M)
    return {re.search(r"(\w+)(\(|:| =|;)", part)[1]: part for part in parts}


def apply(source, block):
    """Replaces the members that a block has again, and adds its others."""
    old = members(source)
    for name, member in members(block).items():
        opening = re.search(r"^(public )?class .*\n", source, re.M)[0]
        before, after = (old[name], member) if name in old else (opening, opening + member)
        source = source.replace(before, after, 1)
    return source


def follow(page, language, kind):
    """Returns a starter's file, its text after each step, and the tutorial's whole files."""
    folder = scratch()
    labcade("new", f"{language.name}-{kind}", folder)
    (file,) = folder.glob("*" + language.ending)
    steps, wholes = [file.read_text()], []
    for block in blocks(page, language):
        if block.startswith("    "):
            steps.append(apply(steps[-1], block))
        else:
            wholes.append(block)
    return file, steps, wholes


def prepare(language, name, steps, **others):
    """Returns the commands of each step. The last step keeps the starter's name."""
    folder = scratch()
    names = [f"{name}{number}" for number in range(len(steps) - 1)] + [name]
    files = {new: re.sub(rf"\b{name}\b", new, text) for new, text in zip(names, steps)}
    for stem, text in {**files, **others}.items():
        (folder / (stem + language.ending)).write_text(text)
    commands = language.prepare(sorted(folder.iterdir()))
    return [commands[stem.lower()] for stem in [*names, *others]]


class Manual(unittest.TestCase):
    def test_each_step_of_the_first_game(self):
        runs, printed = [], []
        for language in LANGUAGES:
            file, steps, (test,) = follow("docs/first-game.md", language, "game")
            name = "MainTest" if language is Java else "test_main"
            *commands, test = prepare(language, file.stem, steps, **{name: test})
            pacing = [
                (at, {"type": "key", "key": key, "down": (at // 90 % 2 == 0) == (key == "left")})
                for at in range(1, 3600, 90)
                for key in ("left", "right")
            ]
            lengths = (1, 200, 3600, 1800)
            messages = [match(ticks, [it for it in pacing if it[0] <= ticks]) for ticks in lengths]
            self.assertEqual(len(commands), len(messages))
            runs.append([talk(*step) for step in zip(commands, messages)])
            printed.append(subprocess.check_output(test, text=True, env=environment()))
        self.assertEqual(runs[0], runs[1])
        self.assertEqual({(log, status) for _, log, status in runs[0]}, {("", 0)})
        starter, rain, catching, duel = (lines for lines, _, _ in runs[0])
        self.assertEqual(starter[-1]["entities"][0]["x"], 296)
        self.assertEqual([it["kind"] for it in rain[-1]["entities"]].count("coin"), 5)
        self.assertIn("You are rich", [frame.get("banner") for frame in catching])
        self.assertEqual((duel[0]["title"], duel[-1]["phase"]), ("Coin Rain", "ended"))
        self.assertEqual(duel[-1]["hud"]["time"], 0)
        self.assertEqual(printed[0], printed[1])
        self.assertRegex(printed[0], "^It works")

    def test_each_step_of_the_first_bot(self):
        def play(command, ticks):
            script = scratch() / "run"
            script.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
            flags = ["--ticks", ticks, "--seed", 1, "--bot", f"0={script}"]
            scene = json.loads(labcade("simulate", "demolition/campaign", *flags).splitlines()[-1])
            me = next(it for it in scene["entities"] if it["kind"] == "player")
            return scene["level"], me["x"] // 32, me["y"] // 32

        # The last exercise has scenes in which the bot is dead.
        dead = [
            {"type": "welcome", "keys": ["down"]},
            {"type": "scene", "tick": 0, "phase": "playing"},
        ]
        ends = []
        for language in LANGUAGES:
            file, steps, _ = follow("docs/first-bot.md", language, "bot")
            commands = prepare(language, file.stem, steps)
            self.assertEqual([talk(it, dead)[1:] for it in commands], [("", 0)] * len(commands))
            ends.append([play(*step) for step in zip(commands, (150, 150, 1500))])
        self.assertEqual(ends[0], ends[1])
        self.assertEqual(ends[0][:2], [(0, 6, 6), (0, 6, 2)])
        self.assertEqual(ends[0][2][0], 1)

    def test_the_readmes_game(self):
        (command,) = prepare(Python, "main", blocks("README.md", Python))
        right = (1, {"type": "key", "key": "right", "down": True})
        lines, log, _ = talk(command, match(1800, [right]))
        self.assertEqual((log, lines[-1]["phase"]), ("", "lost"))
        self.assertIn([1], [frame.get("scores") for frame in lines])

    def test_a_game_and_a_bot_share_a_folder_and_nothing_is_overwritten(self):
        folder = scratch()
        labcade("new", "python-game", folder)
        self.assertIn("python3 my_bot.py", labcade("new", "Python-Bot", folder))
        with self.assertRaisesRegex(AssertionError, "main.py exists, so nothing was written"):
            labcade("new", "python-game", folder)
        with self.assertRaisesRegex(AssertionError, "programs are python-game, python-bot"):
            labcade("new", "python", folder)
