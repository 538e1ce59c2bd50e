"""Runs programs in both languages, and a real server for them to talk to."""

import atexit
import functools
import json
import os
import queue
import re
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import urllib.request
from contextlib import suppress
from pathlib import Path

KITS = Path(__file__).resolve().parents[1]
ROOT = KITS.parent
sys.path.insert(0, str(KITS / "python"))

from labcade._link import Link  # noqa: E402
from labcade._websocket import WebSocket  # noqa: E402

SERVER = os.environ.get("LABCADE_SERVER_PROGRAM", str(ROOT / "target/debug/labcade-server"))
# A test fails after waiting this long for anything. It is generous, for busy machines.
PATIENCE = 90
LAB_CODE = "KXQT7M"


def scratch():
    """Returns a new folder, which lasts until the tests end."""
    folder = Path(tempfile.mkdtemp(prefix="labcade-kits-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


# Programs keep their guests' secrets in a home folder, which must not be the developer's.
HOME = scratch()


def built(ending):
    """Returns what `make kits` built. Its name has the version of the server."""
    version = re.search('^version = "(.*)"', (ROOT / "Cargo.toml").read_text(), re.M)[1]
    return str(ROOT / f"target/kits/labcade-{version}{ending}")


def java_tool(name):
    home = os.environ.get("JAVA_HOME")
    return f"{home}/bin/{name}" if home else name


def environment(**more):
    names = ("LABCADE_LINK", "PYTHONPATH", "CLASSPATH")
    usual = {name: value for name, value in os.environ.items() if name not in names}
    return {**usual, "PYTHONDONTWRITEBYTECODE": "1", "HOME": str(HOME), **more}


class Python:
    name, ending = "python", ".py"
    program = [os.environ.get("PYTHON", sys.executable)]

    @classmethod
    def prepare(cls, sources):
        """Returns the command that runs each source, by its name in lower case."""
        wheel = f"PYTHONPATH={built('-py3-none-any.whl')}"
        return {it.stem.lower(): ["env", wheel, *cls.program, str(it)] for it in sources}


class Java:
    name, ending = "java", ".java"
    # The -XX flags only save CPU.
    program = [
        java_tool("java"),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        f"-Duser.home={HOME}",
    ]
    compiler = [java_tool("javac"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g"]

    @classmethod
    def prepare(cls, sources):
        classes = sources[0].parent / "out"
        subprocess.run([*cls.compiler, "-cp", built(".jar"), "-d", classes, *sources], check=True)
        path = os.pathsep.join([str(classes), built(".jar")])
        return {it.stem.lower(): [*cls.program, "-ea", "-cp", path, it.stem] for it in sources}


LANGUAGES = (Python, Java)


@functools.cache
def programs_folder():
    """Returns a copy of the examples and of the tests' own programs, in both languages."""
    folder = scratch()
    for origin in (*KITS.glob("examples/*"), KITS / "tests/programs"):
        shutil.copytree(origin, folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "assets/web/pictures/frogger.png", folder / "Poster.PNG")
    return folder


@functools.cache
def programs(language):
    """Returns their commands."""
    return language.prepare(sorted(programs_folder().glob("*" + language.ending)))


def talk(command, messages):
    """Runs a program as Labcade does, and returns its lines, its log and its exit status."""
    ran = subprocess.run(
        command,
        input="".join(json.dumps(message) + "\n" for message in messages),
        env=environment(LABCADE_PROGRAM="stdio"),
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )
    return [json.loads(line) for line in ran.stdout.splitlines()], ran.stderr, ran.returncode


def match(ticks, inputs=(), **start):
    """Returns a start and its ticks. Each input is a tick and a message."""
    tick = [{"type": "tick", "tick": at, "inputs": []} for at in range(1, ticks + 1)]
    for at, message in inputs:
        tick[at - 1]["inputs"].append({"seat": 0, **message})
    return [{"type": "start", "seed": 1, "seats": 1, "options": {}, "files": {}, **start}, *tick]


def tap(at, key, seat=0):
    edge = {"type": "key", "key": key, "seat": seat}
    return [(at, {**edge, "down": True}), (at, {**edge, "down": False})]


def labcade(*arguments, cwd=None):
    """Runs a command of the server, which must succeed, and returns what it printed."""
    ran = subprocess.run(
        [SERVER, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, timeout=PATIENCE
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


class Process:
    """A program that a person started. It is stopped when its test ends."""

    def __init__(self, clean_up, command, typed="", cwd=None, **variables):
        self.child = subprocess.Popen(
            command,
            cwd=cwd,
            env=environment(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        clean_up(self.child.wait)
        clean_up(self.child.kill)
        with self.child.stdin as keyboard:
            keyboard.write(typed)
        self.output = ""
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.child.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)

    def says(self, pattern):
        """Reads up to a line that matches, and returns the match."""
        with suppress(queue.Empty):
            while line := self._lines.get(timeout=PATIENCE):
                self.output += line
                if found := re.search(pattern, line):
                    return found
        raise AssertionError(f"it never said {pattern!r}, but:\n{self.output}")


class Client:
    """A person's socket."""

    def __init__(self, clean_up, url, **first):
        self._socket = WebSocket(Link(url))
        clean_up(self._socket.close)
        self._socket.send([{"code": LAB_CODE, **first}])
        self.welcome = self.gets("welcome")

    def tap(self, key):
        self._socket.send([{"type": "key", "key": key, "down": down} for down in (True, False)])

    def command(self, text):
        self._socket.send([{"type": "command", "text": text}])

    def gets(self, kind, passes=lambda message: True):
        deadline, message = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            message = self._socket.receive(PATIENCE)
            assert message["type"] != "error", message
            if message["type"] == kind and passes(message):
                return message
        raise AssertionError(f"no such {kind} came; the last message was {message}")

    def sees(self, passes):
        return self.gets("scene", passes)


class Cable:
    """A way to the server that can be cut. Given a TLS context, it is an HTTPS proxy."""

    def __init__(self, clean_up, port, tls=None):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._ends = []
        self.port = self._listener.getsockname()[1]
        clean_up(self._listener.close)
        clean_up(self.cut)
        threading.Thread(target=self._accept, args=(port, tls), daemon=True).start()

    def _accept(self, port, tls):
        while self._listener.fileno() >= 0:
            with suppress(OSError):
                near = self._listener.accept()[0]
                near = tls.wrap_socket(near, server_side=True) if tls else near
                far = socket.create_connection(("127.0.0.1", port))
                self._ends += [near, far]
                threading.Thread(target=self._carry, args=(near, far), daemon=True).start()

    @staticmethod
    def _carry(near, far):
        with near, far, suppress(OSError, ValueError):
            while True:
                for end in select.select([near, far], [], [])[0]:
                    data = end.recv(1 << 16)
                    if not data:
                        return
                    (far if end is near else near).sendall(data)

    def cut(self):
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


@functools.cache
def server():
    """Starts the lab that all tests share, and returns its address."""
    flags = ["--bind", "127.0.0.1:0", "--data", "data", "--lab-code", LAB_CODE]
    process = Process(atexit.register, [SERVER, *flags], cwd=scratch())
    return process.says(r"^listening on (\S+)")[1]


def lab_without_guests(clean_up):
    """Starts a lab of its own with one student, and returns its address and their personal code."""
    flags = ["--bind", "127.0.0.1:0", "--data", "data", "--admin-token", "token-of-the-kits-tests"]
    address = Process(clean_up, [SERVER, *flags], cwd=scratch()).says(r"^listening on (\S+)")[1]

    def put(route, body):
        headers = {"Authorization": f"Bearer {flags[-1]}"}
        request = urllib.request.Request(
            f"{address}/api/admin/{route}", body, headers, method="PUT"
        )
        return json.loads(fetch(request))

    put("settings", b'{"guests":false}')
    return address, put("roster", b"Name,ID\nStudent A,1\n")[0]["code"]


def download(path, **headers):
    return fetch(urllib.request.Request(f"{server()}/{path}", headers=headers))


def fetch(request):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return answer.read()


class LabTest(unittest.TestCase):
    """Tests that a subclass runs for one language."""

    @property
    def link(self):
        return f"{server()}/#code={LAB_CODE}"

    def start(self, command, *arguments, **more):
        return Process(self.addCleanup, [*command, *arguments], **more)

    def join(self, room, name="Ada"):
        return Client(self.addCleanup, server(), type="join", room=room, name=name)

    def watch(self, room):
        return Client(self.addCleanup, server(), type="watch", room=room)


def for_each_language(tests):
    """Makes a test case of a class's tests for each language, such as `HostingInJava`."""
    for language in LANGUAGES:
        name = f"{tests.__name__}In{language.__name__}"
        members = {"language": language, "__module__": tests.__module__}
        setattr(sys.modules[tests.__module__], name, type(name, (tests, LabTest), members))
    return tests
