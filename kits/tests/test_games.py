"""Games on standard input and output. Each runs in both languages, which must agree."""

import base64
import json
import re
import shutil
import struct
import sys
import unittest
from pathlib import Path

from support import KITS, LANGUAGES, ROOT, labcade, match, programs, programs_folder, talk, tap

sys.path.insert(0, str(KITS))

import list_built_in  # noqa: E402


def line_of(command, text):
    """Returns the file and line, as messages give them, of the first text that is in a source."""
    name = Path(command[-1]).name
    source = KITS / "tests/programs" / (name if name.endswith(".py") else f"{name}.java")
    lines = source.read_text().splitlines()
    return f"{source.name}:{1 + next(i for i, it in enumerate(lines) if re.search(text, it))}"


def states(lines):
    """Returns the whole state after each frame."""
    found = [{}]
    for frame in (line for line in lines if line["type"] == "frame"):
        found.append({**found[-1], "events": [], **frame})
    return found[1:]


def kinds(state, kind):
    return [entity for entity in state["entities"] if entity["kind"] == kind]


class Games(unittest.TestCase):
    maxDiff = None

    def play(self, name, messages):
        """Returns the lines of a game, which are the same in both languages."""
        runs = [talk(programs(language)[name], messages) for language in LANGUAGES]
        for _, log, status in runs:
            self.assertEqual(status, 0, log)
        for python, java in zip(runs[0][0], runs[1][0]):
            self.assertEqual(python, java)
        self.logs = [log for _, log, _ in runs]
        self.assertEqual([len(states(lines)) for lines, _, _ in runs], [len(messages)] * 2)
        return runs[0][0]

    def test_the_first_game_moves_its_sprite(self):
        left = (2, {"type": "key", "key": "left", "down": True})
        seen = states(self.play("first", match(3, [*tap(1, "right"), left])))
        self.assertEqual([state["entities"][0]["x"] for state in seen], [300, 304, 300, 296])

    def test_the_examples_and_the_starters_are_short(self):
        limits = {"python/first.py": 15, "java/First.java": 25, "python/snake.py": 60}
        files = {KITS / "examples" / name: most for name, most in limits.items()}
        files.update({it: 15 if it.suffix == ".py" else 25 for it in KITS.glob("starters/*.*")})
        for file, most in files.items():
            self.assertLessEqual(len(file.read_text().splitlines()), most, file)

    def test_a_snake_eats_grows_and_crashes_and_the_last_of_four_wins(self):
        alone = match(170, tap(1, "left"))
        turns = [*tap(1, "up", 0), *tap(1, "down", 3), *tap(25, "down", 2)]
        seen = states(self.play("snake", alone + match(100, turns, seats=4)))
        self.assertEqual((len(kinds(seen[45], "body")), seen[45]["scores"]), (2, [0]))
        self.assertEqual((len(kinds(seen[85], "body")), seen[85]["scores"]), (3, [10]))
        self.assertNotEqual(kinds(seen[85], "food"), kinds(seen[0], "food"))
        self.assertEqual([state["phase"] for state in seen[169:171]], ["playing", "lost"])
        self.assertEqual(len(kinds(seen[171], "head")), 4)
        self.assertEqual((seen[-1]["phase"], seen[-1]["hud"]["winner"]), ("ended", 1))

    def test_pong_is_played_to_five(self):
        up = (1, {"type": "key", "key": "up", "down": True, "seat": 1})
        seen = states(self.play("pong", match(1500, [up], seats=2, seed=3)))
        self.assertEqual((seen[-1]["phase"], max(seen[-1]["scores"])), ("ended", 5))
        self.assertIn([{"kind": "frogger/hop"}], [state["events"] for state in seen])
        self.assertEqual([paddle["y"] for paddle in kinds(seen[-1], "paddle")], [200, 0])

    def test_every_call(self):
        left = (1, {"type": "key", "key": "left", "down": True})
        click = (2, {"type": "pointer", "x": 9, "y": 8, "down": True})
        end = (9, {"type": "command", "text": "end"})
        inputs = [left, click, *tap(3, "fire", 1), end]
        lines = self.play("tour", match(10, inputs, seats=2, seed=2**64 - 1))
        game, assets, seen = lines[0], lines[1:3], states(lines)
        self.assertEqual((game["title"], game["seats"]), ('A "tour" \u2603', [1, 2]))
        self.assertEqual([asset["name"] for asset in assets], ["dot.sprite", "poster.png"])
        poster = (ROOT / "assets/web/pictures/frogger.png").read_bytes()
        self.assertEqual(base64.b64decode(assets[1]["data"]), poster)
        self.assertEqual(
            [(it["w"], it["h"]) for it in kinds(seen[0], "poster") + kinds(seen[0], "dot")],
            [struct.unpack_from(">II", poster, 16), (6, 9)],
        )
        self.assertEqual((seen[0]["grid"][1], seen[0]["size"]), ("#..#", [64, 48]))
        self.assertEqual([state["hud"]["wall"] for state in seen[4:6]], [False, True])
        self.assertEqual([len(kinds(state, "ball")) for state in seen[5:7]], [1, 0])
        self.assertEqual([len(state["events"]) for state in seen[1:4]], [0, 1, 0])
        texts = [kinds(state, "text")[0]["text"] for state in seen]
        self.assertEqual([at for at in range(1, 11) if texts[at] != texts[at - 1]], [2, 4, 6])
        self.assertEqual(seen[3]["log"], ["left by 0", "\u00e9", "fire by 1", "\u00e9"])
        self.assertEqual((seen[9]["scores"], seen[9]["hud"]["winner"]), ([0, 10], 1))
        self.assertEqual(lines[-1], {"type": "frame"})
        for log in self.logs:
            self.assertIn("printed before the game began\ntick 1\n", log)

    def test_a_new_start_begins_afresh_with_its_own_seed_and_files(self):
        win = match(3, [(3, {"type": "command", "text": "win"})])
        other = match(2, seed=2, files={"map.txt": "\nP#\n"})
        seen = states(self.play("tour", win + win + other))
        self.assertEqual((seen[3]["phase"], seen[3]["banner"]), ("won", "Well done"))
        self.assertEqual(seen[2]["entities"], seen[6]["entities"])
        self.assertNotEqual(kinds(seen[2], "text"), kinds(seen[10], "text"))
        self.assertEqual(seen[10]["grid"], [".#"])

    def test_a_map_is_the_same_however_it_was_saved(self):
        saved = {
            "windows": "\ufeff#P #\r\n####\r\n\r\n".encode(),
            "wide": "#P #\r\n####".encode("utf-16"),
            "pasted": "\n#P\xa0#  \r####\t\r   \r".encode(),
        }
        for name, data in saved.items():
            (programs_folder() / f"{name.upper()}.TXT").write_bytes(data)
        starts = [match(0, options={"map": f"{name}.txt"})[0] for name in saved]
        grids = [state["grid"] for state in states(self.play("tour", starts))]
        self.assertEqual(grids, [["#. #", "####"]] * len(saved))

    def test_a_jpeg_is_measured_and_music_is_sent_unasked(self):
        folder = programs_folder() / "assets"
        folder.mkdir()
        self.addCleanup(shutil.rmtree, folder)
        header = "ffd8 ffe00004abcd ffc40003ab ffffc2000b08 0030 0140"
        (folder / "Photo.JPG").write_bytes(bytes.fromhex(header))
        (folder / "music.wav").write_bytes(b"RIFF")
        lines = self.play("tour", match(0, options={"picture": "photo"}))
        (photo,) = kinds(lines[-1], "photo")
        self.assertEqual((photo["sprite"], photo["w"], photo["h"]), ("photo.jpg", 320, 48))
        self.assertEqual(lines[1], {"type": "asset", "name": "music.wav", "data": "UklGRg=="})

    def test_the_server_takes_every_call_and_both_languages_give_the_same_scenes(self):
        runs = []
        for source in (programs_folder() / name for name in ("tour.py", "Tour.java")):
            scenes = labcade("simulate", "--ticks", 6, "--seed", 3, "--program", source)
            runs.append([json.loads(line) for line in scenes.splitlines()])
        self.assertEqual(runs[0], runs[1])
        self.assertEqual(kinds(runs[0][-1], "player")[0]["x"], 32)
        (label,) = kinds(runs[0][-1], "text")
        self.assertEqual((label["facing"], label["state"], label["frame"]), ("up", "lit", 2))

    def test_sprites_are_found_by_their_picture_and_a_slip_in_a_kind_is_a_warning(self):
        seen = states(self.play("tour", match(2, options={"mistake": "kinds"})))
        self.assertEqual(seen[1]["log"], ["1", "0", "2", "1", "0", "0"])
        for log in self.logs:
            self.assertEqual(
                re.findall(r':\d+: warning: No sprite has the kind "(.*)". .* "(.*)"', log),
                [("frogger/player", "player"), ("balls", "ball")],
            )

    def test_more_sounds_than_a_frame_holds_are_left_out(self):
        seen = states(self.play("tour", match(1, options={"mistake": "noise"})))
        self.assertEqual(len(seen[1]["events"]), 256)

    def test_the_lists_of_built_in_art_are_up_to_date(self):
        for path, text in list_built_in.sources().items():
            self.assertEqual(path.read_text(), text, "run kits/list_built_in.py")


class Mistakes(unittest.TestCase):
    def test_a_fatal_one_names_its_line_and_what_was_meant(self):
        mistakes = [
            ("exception", "tick - ", "zero"),
            ("key", "lfet", 'no key "lfet". Did you mean "left"?'),
            ("colour", "gren", 'Did you mean "green"?'),
            ("file", "mpa", 'Did you mean "map.txt"?'),
            ("seat", ", 5", "There is no seat 5."),
            ("number", "(?i)nan", "The x of the box made here is"),
            ("unlisted", r'\("up"', 'no key "up". Add it to "keys", which has left, fire.'),
            ("crowd", '"blue"', 'There are 2,005 sprites, and 2,000 of them are "box".'),
            ("heavy", "runner/gem", 'There are 1,985 sprites, and 1,980 of them are "gem".'),
            ("runaway", "3e9", "The x of the circle made here has passed two billion pixels."),
            ("text", '"t"', "made here has 1,001 characters, and the most is 1,000."),
            ("line", '"s"', "This line has 1,001 characters"),
            ("value", '"v"', "This value has 257 characters"),
            ("values", '"score ', 'can show 30 values, and "score 27" is one more.'),
            ("align", "middle", 'Write "left", "centre" or "right".'),
        ]
        for command in (programs(language)["tour"] for language in LANGUAGES):
            for mistake, source, words in mistakes:
                with self.subTest(command[-1], mistake=mistake):
                    lines, log, status = talk(command, match(2, options={"mistake": mistake}))
                    error, place = lines[-1], line_of(command, source)
                    self.assertEqual((status, f"{error['file']}:{error['line']}"), (1, place))
                    self.assertIn(words, error["message"])
                    self.assertIn(f"{place}: {error['message']}", log)
                    self.assertNotRegex(log, r"labcade[./](_|[A-Z])")

    def test_misspelt_art_is_a_warning_given_once(self):
        for command in (programs(language)["tour"] for language in LANGUAGES):
            lines, log, status = talk(command, match(3, options={"mistake": "art"}))
            self.assertEqual((status, len(kinds(states(lines)[-1], "con"))), (0, 3))
            self.assertEqual(
                re.findall(r'(\S+): warning: .* Did you mean "(.*)"', log),
                [
                    (line_of(command, 'runner/con"'), "runner/coin"),
                    (line_of(command, "postre"), "poster"),
                    (line_of(command, "crumble"), "demolition/crumble"),
                ],
            )

    def test_misspelt_hooks_and_misplaced_settings_are_warnings(self):
        for command in (programs(language)["misspelt"] for language in LANGUAGES):
            _, log, status = talk(command, match(1))
            is_java = not command[-1].endswith(".py")
            self.assertEqual((status, log.count("warning")), (0, 5 + is_java), log)
            self.assertNotRegex(log, "(?i)click")
            for name in ("Misspelt", "Main")[: 1 + is_java]:
                self.assertRegex(log, line_of(command, rf"(def|void) {name}") + ": .*constructor")
            self.assertRegex(log, line_of(command, r"updat\(") + ': .*Did you mean "update"')
            self.assertRegex(log, line_of(command, "(?i)pressed") + '.*mean "(on_key|onKey)"')
            self.assertRegex(log, 'Did you mean "max_seats"|"maxSeats" hides')
            self.assertIn(line_of(command, "start") + ": warning: start is too late", log)

    def test_a_hook_with_the_wrong_parameters_is_shown_the_right_ones(self):
        for command in (programs(language)["seatless"] for language in LANGUAGES):
            _, log, status = talk(command, match(1))
            self.assertEqual(status, 1)
            self.assertRegex(log, line_of(command, "(?i)key") + r": Write .* key, (int )?seat\)")
