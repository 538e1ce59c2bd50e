"""A game hosts a room on a real server, as it does from an IDE."""

import functools
import io
import re
import signal
import ssl
import subprocess
import zipfile

from support import (
    HOME,
    LAB_CODE,
    PATIENCE,
    Cable,
    Java,
    Python,
    download,
    for_each_language,
    java_tool,
    lab_without_guests,
    programs,
    scratch,
    server,
)

ROOM = r"hosting room (\w+)"


def hero(scene):
    return scene["entities"][0]


def port():
    return int(server().rpartition(":")[2])


@functools.cache
def certificate():
    """Returns a folder with a certificate for localhost, its key, and a Java store that trusts it."""
    folder = scratch()
    commands = [
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key "
        "-out cert -subj /CN=localhost -addext subjectAltName=DNS:localhost",
        f"{java_tool('keytool')} -J-XX:TieredStopAtLevel=1 -importcert -noprompt -file cert "
        "-keystore store -storepass secret",
    ]
    for command in commands:
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@for_each_language
class Hosting:
    def test_the_download_runs_and_saving_restarts_it_in_the_same_room(self):
        folder, name = scratch(), f"labcade-{self.language.name}"
        zipfile.ZipFile(io.BytesIO(download(f"kits/{name}.zip"))).extractall(folder)
        folder /= name
        source, command = folder / "main.py", [*Python.program, "main.py"]
        if self.language is Java:
            source, command = folder / "Main.java", [*Java.program, "Main"]
            subprocess.run([*Java.compiler, source.name], cwd=folder, check=True)
        text = source.read_text()

        game = self.start(command, cwd=folder, typed=f"not a link\n{server()}/kits\n{LAB_CODE}\n")
        game.says("is not a link")
        room = game.says(ROOM)[1]
        game.says(f"^{server()}/play\\?room={room}#code={LAB_CODE}$")
        self.assertEqual((folder / "labcade-link.txt").read_text(), self.link + "\n")
        ada = self.join(room)
        ada.sees(lambda scene: scene["phase"] == "playing")
        ada.tap("right")
        ada.sees(lambda scene: hero(scene)["x"] > 300)

        source.write_text(text.replace("300, 400)", "300, 400"))
        game.says(r"(main.py|Main.java):\d+: ")
        game.says("The room still has the last version")

        source.write_text(text.replace('"left"', '"lfet"'))
        line = 1 + text[: text.index('"left"')].count("\n")
        game.says(f'^{source.name}:{line}: There is no key "lfet"')
        ada.sees(lambda scene: (scene.get("banner") or {}).get("title") == "THE GAME STOPPED")

        # This is how Notepad may save it.
        saved = text.replace("400", "123").replace("MyGame", "Mended").replace("\n", "\r\n")
        source.write_bytes(saved.encode("utf-8-sig"))
        self.assertEqual(ada.gets("welcome")["pack"], "Mended")
        ada.sees(lambda scene: scene["phase"] == "playing" and hero(scene)["y"] == 123)

        helper, code, use = folder / "floor.py", "Y = %d", '__import__("floor").Y'
        if self.language is Java:
            helper, code, use = (
                folder / "Floor.java",
                "class Floor { static int Y = %d; }",
                "Floor.Y",
            )
        helper.write_text(code % 55)
        source.write_text(text.replace("400", use))
        ada.sees(lambda scene: hero(scene)["y"] == 55)
        helper.write_text(code % 66)
        ada.sees(lambda scene: hero(scene)["y"] == 66)

        game.child.terminate()
        with self.assertRaisesRegex(AssertionError, "kicked"):
            ada.sees(lambda scene: False)

    def test_a_breakpoint_and_a_cut_cable_keep_the_room_and_play_no_tick_twice(self):
        cable = Cable(self.addCleanup, port())
        command = programs(self.language)["tour"]
        game = self.start(command, f"127.0.0.1:{cable.port}", "--code", LAB_CODE)
        ada = self.join(game.says(ROOM)[1])
        ada.sees(lambda scene: scene["tick"] > 5)
        game.child.send_signal(signal.SIGSTOP)
        paused = ada.sees(lambda scene: scene["phase"] == "paused")
        game.child.send_signal(signal.SIGCONT)
        later = ada.sees(lambda scene: scene["tick"] > paused["tick"] + 10)
        cable.cut()
        game.says("Connected again")
        last = ada.sees(lambda scene: scene["tick"] > later["tick"] + 30)
        self.assertEqual((last["match"], last["hud"]["half"]), (paused["match"], last["tick"] / 2))

    def test_https_works_with_a_certificate_that_is_trusted(self):
        folder = certificate()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "cert", folder / "key")
        link = f"https://localhost:{Cable(self.addCleanup, port(), tls).port}/#code={LAB_CODE}"
        command = programs(self.language)["first"]
        refused = self.start(command, link)
        refused.says("Cannot reach Labcade at https://.*certifica")
        self.assertEqual(refused.child.wait(PATIENCE), 1)

        store = (
            f"-Djavax.net.ssl.trustStore={folder}/store -Djavax.net.ssl.trustStorePassword=secret"
        )
        trust = {"SSL_CERT_FILE": str(folder / "cert"), "JDK_JAVA_OPTIONS": store}
        game = self.start(command, LABCADE_LINK=link, **trust)
        self.join(game.says(ROOM)[1]).sees(lambda scene: scene["tick"] > 5)

    def test_a_bot_of_the_other_language_plays_a_classmates_snake(self):
        game = self.start(programs(self.language)["snake"], self.link)
        link = game.says("^http.*")[0]
        other = Java if self.language is Python else Python
        watcher = self.watch(link.partition("=")[2].partition("#")[0])
        self.start(programs(other)["seeker"], link)
        watcher.sees(lambda scene: scene["hud"].get("score") == 20)

    def test_each_match_ends_with_its_replay_and_a_fault_is_told_once(self):
        game = self.start(programs(self.language)["tour"], self.link)
        player = self.join(game.says(ROOM)[1])
        link = rf"^The replay of that match: {server()}/replay/(\w+)#code={LAB_CODE}$"
        first = player.sees(lambda scene: scene["tick"] > 5)["match"]
        player.command("win")
        self.assertEqual(game.says(link)[1], first)
        self.assertTrue(download(f"api/replays/{first}", **{"X-Lab-Code": LAB_CODE}))

        player.tap("restart")
        second = player.sees(lambda scene: scene["match"] != first and scene["tick"] > 5)["match"]
        # The game falls behind, so that several frames with the fault are on their way at once.
        game.child.send_signal(signal.SIGSTOP)
        player.command("fault")
        player.sees(lambda scene: scene["phase"] == "paused")
        game.child.send_signal(signal.SIGCONT)
        self.assertEqual(game.says(link)[1], second)
        self.assertEqual(game.output.count("The game has stopped"), 1, game.output)

    def test_stopping_the_game_prints_the_last_replay_and_the_next_run_is_the_same_guest(self):
        cable = Cable(self.addCleanup, port())
        link = f"http://127.0.0.1:{cable.port}/#code={LAB_CODE}"
        others = set(HOME.glob(".labcade/guests/*"))
        secrets = []
        for _ in range(2):
            game = self.start(programs(self.language)["first"], link)
            scene = self.join(game.says(ROOM)[1]).sees(lambda scene: scene["tick"] > 5)
            game.child.terminate()
            game.says(f"^The replay of that match: .*/replay/{scene['match']}#")
            (file,) = set(HOME.glob(".labcade/guests/*")) - others
            secrets.append(file.read_text())
        self.assertEqual(secrets[0], secrets[1])

    def test_an_answer_that_is_no_link_is_asked_for_again_before_any_connection(self):
        wrong = ["2", "7878", "1.5", "2:7878", "http://2", "0x7f.1", "y", "Yes.", LAB_CODE]
        typed = "".join(f"{answer}\n" for answer in [*wrong, "lab-pc:7878/kits"])
        asker = self.start(programs(self.language)["asker"], typed=typed, cwd=scratch())
        self.assertEqual(asker.says("chose (.*)")[1], "http://lab-pc:7878/")
        self.assertEqual(re.findall('"(.*)" is not a link', asker.output), wrong)

    def test_a_lab_without_guests_asks_for_a_personal_code(self):
        address, code = lab_without_guests(self.addCleanup)
        game = self.start(programs(self.language)["first"], address, typed=f"{code}\n")
        game.says(ROOM)
        self.assertIn("Type your personal code", game.output)

    def test_a_loop_that_never_ends_is_pointed_out(self):
        game = self.start(programs(self.language)["endless"], self.link)
        game.says(r"ndless\.\w+:[6-9]: warning: One tick has been running")

    def test_a_refusal_says_why(self):
        game = self.start(programs(self.language)["snake"], self.link, "--seats=5")
        game.says("The server refused: .*seats")
        self.assertEqual(game.child.wait(PATIENCE), 1)
