"""Bots in both languages, which must choose alike."""

import json
import re
import signal
import unittest

from support import (
    HOME,
    LAB_CODE,
    LANGUAGES,
    PATIENCE,
    Cable,
    download,
    for_each_language,
    labcade,
    programs,
    programs_folder,
    scratch,
    server,
    talk,
)

GAMES = ("demolition", "frogger", "runner", "arena", "adventure")


def first_scenes(game):
    folder = scratch()
    labcade("new", game, folder)
    scenes = labcade("simulate", folder, "--ticks", 5).splitlines()
    return [{**json.loads(scene), "match": game} for scene in scenes]


def summary(message):
    if message["type"] == "key":
        return ("+" if message["down"] else "-") + message["key"]
    return message["type"]


class Choices(unittest.TestCase):
    WELCOME = {"type": "welcome", "seat": 0, "keys": ["right", "jump", "fast"]}

    def test_a_bot_reads_each_of_the_five_games_and_answers_every_scene(self):
        scenes = {game: first_scenes(game) for game in GAMES}
        messages = [self.WELCOME, *(scene for game in GAMES for scene in scenes[game])]
        (python, log, status), java = (talk(programs(it)["probe"], messages) for it in LANGUAGES)
        self.assertEqual(status, 0, log)
        self.assertEqual(python, java[0], java[1])
        answers = " ".join(map(summary, python)).split("step")
        self.assertEqual(len(answers), len(messages))
        chosen = [answer.strip() for answer in answers if answer.strip()]
        self.assertEqual(chosen[:2], ["note +right", "note -right +right"])
        self.assertEqual(
            chosen[6:9], ["note -right +jump +fast", "note -fast +fast", "note -fast -jump +fast"]
        )
        self.assertEqual(chosen[-1], "note command pointer pointer")
        self.assertRegex(python[0]["text"], r"^32 among \d kinds\n3$")
        self.assertEqual(python[0]["marks"], [{"x": 1, "y": 2, "w": 3, "h": 4, "colour": "red"}])

    def test_a_misspelt_key_gets_did_you_mean(self):
        scene = {"type": "scene", "tick": 0, "phase": "playing", "hud": {"typo": 1}}
        for language in LANGUAGES:
            _, log, status = talk(programs(language)["probe"], [self.WELCOME, scene])
            self.assertEqual(status, 1)
            self.assertRegex(log, r'robe\.\w+:\d+: There is no key "rihgt". Did you mean "right"')

    def test_a_real_key_that_the_game_lacks_is_taken_for_no_misspelling(self):
        scene = {"type": "scene", "tick": 0, "phase": "playing", "hud": {"lives": 1}}
        for language in LANGUAGES:
            messages = [{**self.WELCOME, "keys": ["fight"]}, scene]
            _, log, _ = talk(programs(language)["probe"], messages)
            self.assertIn('There is no key "right". The keys are fight.', log)

    def test_a_crash_on_a_missing_player_says_when_there_is_none(self):
        coin = {"kind": "coin", "x": 7, "y": 0}
        scene = {"type": "scene", "tick": 0, "phase": "playing", "entities": [coin]}
        for language in LANGUAGES:
            _, log, status = talk(programs(language)["careless"], [self.WELCOME, scene])
            self.assertEqual(status, 1)
            self.assertIn("1 coins", log)
            self.assertRegex(log, r"areless.\w+:\d+: warning: scene.me is (None|null) now")


@for_each_language
class Seats:
    def test_a_breakpoint_and_a_cut_cable_keep_the_seat(self):
        cable = Cable(self.addCleanup, int(server().rpartition(":")[2]))
        link = f"http://127.0.0.1:{cable.port}/play?game=frogger#code={LAB_CODE}"
        bot = self.start(programs(self.language)["probe"], link)
        watcher = self.watch(bot.says(r"playing in room (\w+)")[1])
        bot.child.send_signal(signal.SIGSTOP)
        stopped = watcher.sees(lambda scene: True)["tick"]
        watcher.sees(lambda scene: scene["tick"] > stopped + 30)
        bot.child.send_signal(signal.SIGCONT)
        cable.cut()
        bot.says("Connected again")
        bot.says("thinking")
        scene = watcher.sees(lambda scene: scene["tick"] > stopped + 60 and scene["acks"][0])
        self.assertEqual(scene["players"][0]["name"], "Probe")

    def test_a_crash_is_followed_by_the_link_of_the_replay(self):
        versus = ["--option", "mode=versus", "--option", "bot1=hunter"]
        bot = self.start(programs(self.language)["careless"], self.link, "--lockstep", *versus)
        bot.says(r"areless.\w+:\d+: (AttributeError|NullPointerException)")
        replay = bot.says(rf"^The replay: {server()}/replay/(\w+)#code={LAB_CODE}$")[1]
        self.assertEqual(bot.child.wait(PATIENCE), 1)
        self.assertTrue(download(f"api/replays/{replay}", **{"X-Lab-Code": LAB_CODE}))

    def test_two_runs_are_one_guest_and_can_meet_and_a_stop_prints_the_replay(self):
        command = programs(self.language)["probe"]
        files = set(programs_folder().rglob("*"))
        first = self.start(command, self.link, "--seats", "2", "--option", "mode=coop")
        room = first.says(r"playing in room (\w+)")[1]
        second = self.start(command, self.link, "--room", room, "--name", "Twin")
        secrets = []
        for bot in (first, second):
            for _ in range(3):
                bot.says("thinking")
        for bot in (first, second):
            bot.child.terminate()
            secrets.append(bot.says(r"^The replay: .*&player=(\S+)")[1])
        self.assertEqual(secrets[0], secrets[1])
        (kept,) = (it for it in HOME.glob(".labcade/guests/*") if secrets[0] in it.read_text())
        self.assertEqual(kept.parent.stat().st_mode & 0o77, 0)
        self.assertEqual(set(programs_folder().rglob("*")), files)

        # Another address is another server, which must not learn the secret.
        cable = Cable(self.addCleanup, int(server().rpartition(":")[2]))
        link = f"http://127.0.0.1:{cable.port}/#code={LAB_CODE}"
        elsewhere = self.start(command, link, "--game", "runner", "--lockstep")
        self.assertNotEqual(elsewhere.says(r"&player=(\S+)")[1], secrets[0])

    def test_only_the_link_that_it_prints_has_its_notes(self):
        command = programs(self.language)["probe"]
        bot = self.start(command, self.link, "--game", "runner", "--lockstep")
        bot.says("lost with a score of")
        replay, secret = bot.says(r"replay/(\w+)#code=\w+&player=(\S+)").groups()
        self.assertEqual(bot.child.wait(PATIENCE), 0)
        self.assertEqual(len(re.findall("playing in room", bot.output)), 1)
        headers = {"X-Lab-Code": LAB_CODE}
        public = download(f"api/replays/{replay}", **headers)
        own = download(f"api/replays/{replay}", **headers, **{"X-Player": secret})
        self.assertGreater(len(own), len(public) + 100)
