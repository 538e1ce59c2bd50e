//! The `host` command keeps a program and its room together.

use std::{
    fs::{self, File},
    io,
    net::{Shutdown, TcpListener, TcpStream},
    process::Child,
    sync::{Arc, Mutex},
    thread,
};

use labcade_harness::{Folder, JSON, Server, Socket, eventually, signal, text, until};
use serde_json::json;

/// Returns a game whose dot is at the number of ticks that it has played. A press crashes it.
fn game(title: &str) -> String {
    format!(
        r#"import json, sys
def say(**line): print(json.dumps(line), flush=True)
say(type="game", title="{title}", keys=["crash"])
for line in sys.stdin:
    message = json.loads(line)
    x = 0 if message["type"] == "start" else x + 1
    if message.get("inputs"):
        say(type="error", message="no such thing", file="dot.py", line=8)
        sys.exit(1)
    say(type="frame", entities=[dict(kind="dot", x=x, y=0)], hud=dict(title="{title}"))
"#
    )
}

struct Hosting {
    folder: Folder,
    process: Child,
}

impl Hosting {
    fn start(url: &str) -> Self {
        let folder = Folder::new();
        folder.write("dot.py", game("First"));
        let [out, err] = ["out", "err"].map(|name| File::create(folder.path(name)).unwrap());
        let mut command = folder.command();
        // A host that is killed cannot remove its temporary folder.
        command.env("TMPDIR", folder.path(""));
        command.args(["host", url, "--program", "dot.py"]).stdout(out).stderr(err);
        Self { process: command.spawn().unwrap(), folder }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path(name)).unwrap()
    }

    /// Waits for a room, counted from 0, and takes its seat.
    fn seat(&self, server: &Server, index: usize) -> Socket {
        let room = until("the room opens", || {
            let out = self.read("out");
            let mut lines = out.lines().skip(2 * index);
            let (room, link) = (lines.next()?.strip_prefix("hosting room ")?, lines.next()?);
            link.contains(&format!("/play?room={room}")).then(|| room.to_owned())
        });
        server.enter(JSON, &json!({"type": "join", "room": room, "code": "KXQT7M"}))
    }

    #[track_caller]
    fn says(&self, words: &str) {
        eventually(|| self.read("err").contains(words));
    }
}

impl Drop for Hosting {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn a_save_restarts_the_game_in_its_room_also_after_a_crash_and_ctrl_c_closes_it() {
    let server = Server::start(&["--lab-code", "KXQT7M"]);
    let mut host = Hosting::start(&format!("http://{}/wall#code=KXQT7M", server.address));
    let mut ada = host.seat(&server, 0);
    let plays = |ada: &mut Socket, title: &str| {
        ada.scene(|scene| scene["hud"]["title"] == title && scene["tick"].as_u64() > Some(2));
    };
    plays(&mut ada, "First");

    host.folder.write("dot.py", "def (");
    host.says("not restarted");
    host.says("SyntaxError");
    host.folder.write("dot.py", game("Second"));
    plays(&mut ada, "Second");

    ada.send(json!({"type": "key", "key": "crash", "down": true}));
    host.says("crashed at dot.py:8: no such thing");
    host.says(&format!("its replay: http://{}/replay/m", server.address));
    ada.scene(|scene| scene["banner"]["title"] == "THE GAME STOPPED");
    ada.send(json!({"type": "key", "key": "crash", "down": false}));
    ada.ping();
    host.folder.write("dot.py", game("Third"));
    plays(&mut ada, "Third");

    signal(&host.process, "INT");
    assert_eq!(ada.message("error")["code"], "kicked");
    assert!(host.process.wait().unwrap().success());
    assert_eq!(host.read("out").lines().count(), 2);
}

/// Starts a proxy. The function that it returns makes each open connection lose what the host sends
/// next, and then cuts it.
fn lossy_proxy(server: &Server) -> (String, impl Fn() + use<>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, target) = (listener.local_addr().unwrap(), server.address.to_string());
    let upstreams = Arc::new(Mutex::new(Vec::new()));
    let open = upstreams.clone();
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = TcpStream::connect(&target).unwrap();
            open.lock().unwrap().push(far.try_clone().unwrap());
            for [from, to] in [[&near, &far], [&far, &near]] {
                let [mut from, mut to] = [from, to].map(|it| it.try_clone().unwrap());
                thread::spawn(move || {
                    let _ = io::copy(&mut from, &mut to);
                    let _ = to.shutdown(Shutdown::Write);
                });
            }
        }
    });
    let cut = move || {
        upstreams.lock().unwrap().drain(..).for_each(|far| drop(far.shutdown(Shutdown::Write)))
    };
    (address.to_string(), cut)
}

#[test]
fn no_tick_is_lost_or_played_twice_when_the_connection_is_cut() {
    let server = Server::start(&[]);
    let (address, cut) = lossy_proxy(&server);
    let host = Hosting::start(&address);
    let mut ada = host.seat(&server, 0);
    let mut tick = 0;
    for count in 1..=4 {
        let scene = ada.scene(|scene| scene["tick"].as_u64() > Some(tick + 15));
        assert_eq!(scene["entities"][0]["x"], scene["tick"]);
        tick = scene["tick"].as_u64().unwrap();
        cut();
        eventually(|| host.read("err").matches("connected again").count() == count);
    }
    assert_eq!(host.read("out").lines().count(), 2);
}

#[test]
fn another_room_is_opened_when_the_server_has_restarted() {
    let mut server = Server::start(&[]);
    let host = Hosting::start(&server.address.to_string());
    let first = text(&host.seat(&server, 0).welcome["room"]).to_owned();
    server.kill();
    host.says("lost the connection");
    server.start_again_at_same_address();
    let mut ada = host.seat(&server, 1);
    assert_ne!(ada.welcome["room"], first);
    let scene = ada.scene(|scene| scene["tick"].as_u64() > Some(2));
    assert_eq!(scene["entities"][0]["x"], scene["tick"]);
}

#[test]
fn what_keeps_a_room_from_opening_is_explained() {
    let mut server = Server::start(&["--lab-code", "KXQT7M"]);
    let (folder, address) = (Folder::new(), server.address.to_string());
    folder.write("dot.py", game("Dot"));
    folder.write("broken.py", "import absent");
    let run = |rest| folder.run(&format!("host {address} {rest}"));
    run("dot.py").assert_fails(1, "--code");
    run("--code KXQT7M --seats 2 dot.py").assert_fails(1, "not 2");
    run("--code KXQT7M broken.py").assert_fails(1, "line 1");
    server.kill();
    run("dot.py").assert_fails(1, "no server is running there");
}
