//! The editor's drafts are kept, limited, claimed, erased and run.

use labcade_harness::{
    JSON, Response, SHORT, Server, Worker, column, eventually, text, until, zipped,
};
use serde_json::{Value, json};

const GAME: &str = include_str!("../../../kits/starters/main.py");
const BOT: &str = include_str!("../../../kits/starters/my_bot.py");
const JAVA_GAME: &str = include_str!("../../../kits/starters/Main.java");

/// One page's hold on a draft.
#[derive(Clone)]
pub struct Tab {
    player: String,
    path: String,
    writer: &'static str,
    number: u32,
    seen: Value,
}

impl Tab {
    pub fn new(player: &str, draft: u32) -> Self {
        let path = format!("/api/drafts/{draft:024x}");
        Self { player: player.into(), path, writer: "first", number: 0, seen: Value::Null }
    }

    /// Returns another page that has seen what this one has.
    pub fn second(&self) -> Self {
        Self { writer: "second", ..self.clone() }
    }

    pub fn send(&mut self, lab: &Server, files: Value) -> Response {
        self.number += 1;
        let revision = json!({"writer": self.writer, "number": self.number});
        let body = json!({"after": self.seen, "revision": revision, "name": "?", "files": files});
        let answer = self.call(lab, "PUT", body);
        if answer.status == 200 {
            self.seen = answer.json()["revision"].take();
        }
        answer
    }

    /// Sends a request such as `GET /run` to a route under the draft's.
    fn call(&self, lab: &Server, request: &str, body: Value) -> Response {
        let (method, rest) = request.split_once(' ').unwrap_or((request, ""));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        lab.as_player(&self.player, &format!("{method} {}{rest}", self.path), body)
    }

    pub fn texts(&self, lab: &Server) -> Value {
        json!(column(&lab.get_as(&self.player, &self.path)["files"], "text"))
    }

    /// Runs one file, and waits until there is something to see or the run is over.
    fn run(&mut self, lab: &Server, files: Value, request: Value) -> Value {
        self.send(lab, files).ok();
        self.call(lab, "POST /run", request).ok();
        self.run_when(lab, |run| run["ended"] == true || run["path"].is_string())
    }

    fn run_when(&self, lab: &Server, holds: impl Fn(&Value) -> bool) -> Value {
        until("the run gets on", || {
            Some(self.call(lab, "GET /run", Value::Null).ok().json()).filter(&holds)
        })
    }
}

#[test]
fn a_draft_outlasts_a_kill_and_a_backup_follows_its_guest_and_is_erased() {
    let mut lab = Server::start_lab();
    let ([ada], guest) = (lab.enrol(["Ada"]), lab.guest("Gus"));
    let mut tab = Tab::new(&guest, 1);
    tab.send(&lab, json!({"a.txt": "first words", "b.txt": "kept words", "c.txt": ""})).ok();
    tab.send(&lab, json!({"a.txt": "{ broken", "b.txt": null})).ok();
    lab.restart_after(|folder| {
        assert_eq!(folder.run("backup copy --data data").status, 0);
        std::fs::remove_dir_all(folder.path("data")).unwrap();
        std::fs::rename(folder.path("copy"), folder.path("data")).unwrap();
    });
    assert_eq!(tab.texts(&lab), json!(["{ broken", "kept words"]));

    lab.admin("PUT settings", r#"{"guests":false}"#).ok();
    let claim = |drafts: Value| {
        let body = json!({"guest": guest, "drafts": drafts}).to_string();
        lab.as_player(&ada, "POST /api/drafts/claim", body).ok().json()
    };
    assert_eq!(claim(json!(column(&claim(json!([])), "id"))), json!([]));
    tab.player.clone_from(&ada);
    tab.send(&lab, json!({"a.txt": "mended", "b.txt": null})).ok();
    let points = tab.call(&lab, "GET /points", Value::Null).ok().json();
    let first = lab.get_as(&ada, &format!("/api/drafts/{}", text(&points[0]["id"])));
    assert_eq!(first["files"][0]["text"], "first words");

    lab.manage("Ada", "DELETE players/ID", "");
    eventually(|| !lab.has_stored("kept words") && !lab.has_stored("first words"));
}

#[test]
fn no_writer_overwrites_another_and_a_lost_answer_is_no_conflict() {
    let lab = &Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let mut tab = Tab::new(&ada, 1);
    tab.send(lab, json!({"a": "1"})).ok();
    let (mut other, mut late) = (tab.second(), tab.clone());
    tab.send(lab, json!({"a": "2"})).ok();
    assert_eq!(other.send(lab, json!({"a": "theirs"})).status, 409);
    tab.seen = late.seen.clone();
    tab.send(lab, json!({"a": "3"})).ok();
    late.send(lab, json!({"a": "2"})).ok();
    assert_eq!(tab.texts(lab), json!(["3"]));

    other.seen = tab.seen.clone();
    other.send(lab, json!({"a": "theirs"})).ok();
    assert_eq!(tab.send(lab, json!({"a": "4"})).status, 409);
    tab.call(lab, "DELETE", Value::Null).ok();
    assert_eq!(other.send(lab, json!({"a": "again"})).status, 409);
}

#[test]
fn a_draft_past_a_limit_is_refused_and_nothing_else_is_lost() {
    let lab = &Server::start_lab();
    let guest = lab.guest("Gus");
    let mut tab = Tab::new(&guest, 0);
    for round in 0..25 {
        tab.send(lab, json!({format!("{round}.txt"): "words"})).ok();
    }
    let points = tab.call(lab, "GET /points", Value::Null).ok().json();
    assert_eq!(column(&points, "revision").last().unwrap()["number"], 5);
    let many = serde_json::Map::from_iter((0..2_001).map(|it| (it.to_string(), json!(""))));
    for (files, cause) in [
        (Value::from(many), "2,000 files"),
        (json!({"../a": ""}), "leads out"),
        (json!({"a": null}), "no file"),
    ] {
        assert!(tab.send(lab, files).text().contains(cause), "{cause}");
    }
    (1..100).for_each(|draft| drop(Tab::new(&guest, draft).send(lab, json!({})).ok()));
    assert!(Tab::new(&guest, 100).send(lab, json!({})).text().contains("100 drafts"));
    assert_eq!(tab.texts(lab), json!(["words"]));

    let (big, other) = ("x".repeat(22 << 20), lab.guest("Hal"));
    Tab::new(&other, 101).send(lab, json!({"a": big})).ok();
    let copy = |draft: u32| {
        let (revision, from) = (json!({"writer": "a", "number": 1}), format!("{:024x}", 101));
        let body = json!({"revision": revision, "from": from, "files": {"a": null}});
        Tab::new(&other, draft).call(lab, "PUT", body)
    };
    copy(102).ok();
    assert!(copy(103).text().contains("64 MiB"));
}

#[test]
fn an_upload_with_errors_opens_as_what_its_content_says_and_keeps_its_pictures() {
    let lab = &Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let import = |file: &str, bytes: &[u8]| {
        lab.as_player(&ada, &format!("POST /api/drafts?game=frogger&file={file}"), bytes)
    };
    let broken = SHORT.replacen(' ', "?", 1);
    let files = [
        ("a/map.txt", broken.as_bytes()),
        ("a/photo.png", &b"\x89PNG\0"[..]),
        ("a/x.py", &b""[..]),
    ];
    let pack = import("a.zip", &zipped(&files)).ok().json();
    assert_eq!(pack["kind"], "demolition");
    assert!(text(&pack["left_out"][0]).ends_with("left out: a/x.py"));
    assert_eq!(json!(column(&pack["files"], "text")), json!([broken, null]));
    let mended =
        json!({"base": pack["id"], "save": true, "files": {"map.txt": SHORT, "photo.png": null}});
    lab.as_player(&ada, "POST /api/packs/demolition/draft", mended.to_string()).ok();

    let program = zipped(&[("b/my_bot.py", BOT), ("b/labcade/game.py", "class A(Game)")]);
    let program = import("b.zip", &program).ok().json();
    assert_eq!(program["kind"], "python-bot");
    assert_eq!(column(&program["files"], "path"), ["my_bot.py"]);
    let request = format!("GET /api/drafts/{}/zip?kit=true", text(&program["id"]));
    assert!(lab.as_player(&ada, &request, "").ok().text().contains("labcade/bot.py"));
    assert_eq!(import("Main.java", JAVA_GAME.as_bytes()).ok().json()["kind"], "java-game");
    assert!(import("c.zip", b"PK\x03\x04").text().contains("cannot be read"));
}

fn line_of(source: &str, words: &str) -> usize {
    1 + source.lines().position(|line| line.contains(words)).unwrap()
}

#[test]
fn a_worker_runs_a_draft_and_an_error_comes_back_with_its_file_and_line() {
    let lab = &Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let mut tab = Tab::new(&ada, 1);
    tab.send(lab, json!({"main.py": GAME})).ok();
    assert!(tab.call(lab, "POST /run", json!({})).text().contains("no worker"));
    let _worker = Worker::start(lab, &[]);
    let place = |run: Value| json!([run["errors"][0]["file"], run["errors"][0]["line"]]);
    let files = json!({"main.py": format!("import maze\n{GAME}"), "maze.py": "\nprint("});
    assert_eq!(place(tab.run(lab, files, json!({}))), json!(["maze.py", 2]));
    let files = json!({"Main.java": format!("\n\n?{JAVA_GAME}")});
    assert_eq!(place(tab.run(lab, files, json!({}))), json!(["Main.java", 3]));

    let run = tab.run(lab, json!({"main.py": GAME.replace("-= 4", "-= 4 / 0")}), json!({}));
    let room = text(&run["path"]).strip_prefix("play?room=").unwrap();
    let mut socket = lab.enter(JSON, &json!({"type": "join", "room": room, "player": ada}));
    socket.phase("playing");
    socket.tap("left");
    assert_eq!(
        place(tab.run_when(lab, |run| run["ended"] == true)),
        json!(["main.py", line_of(GAME, "-= 4")])
    );

    let as_bot = json!({"bot_for": "demolition"});
    let run = tab.run(lab, json!({"my_bot.py": BOT, "helper.py": ""}), as_bot.clone());
    assert!(run["score"].is_i64(), "{run}");
    let replay = text(&run["path"]).strip_prefix("replay/").unwrap();
    assert_eq!(lab.replay_as(&ada, replay).ok().replay().header().game, "demolition");
    assert_eq!(lab.replay_as(&bo, replay).status, 404);
    let files = json!({"my_bot.py": BOT.replace("scene.me", "scene.you")});
    assert_eq!(
        place(tab.run(lab, files, as_bot.clone())),
        json!(["my_bot.py", line_of(BOT, "scene.me")])
    );
    assert_eq!(lab.replay_as(&ada, replay).status, 404);

    lab.admin("PUT settings", r#"{"hosting":false}"#).ok();
    assert!(tab.call(lab, "POST /run", as_bot).text().contains("hosting off"));
}
