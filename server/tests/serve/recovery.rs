//! Matches outlive the server.

use std::fs;

use labcade_harness::{Folder, JSON, Server, Socket, eventually, lockstep, player_column, signal};
use serde_json::{Value, json};

const JOURNAL: &str = "data/journal/rooms.log";

fn journal(folder: &Folder) -> String {
    String::from_utf8_lossy(&fs::read(folder.path(JOURNAL)).unwrap()).into_owned()
}

/// Has Ada take one step and play to tick 400, and waits until the journal has all of that.
fn play_to_tick_400(server: &Server) -> (Socket, Value) {
    let mut ada = server.play("corridor", &lockstep());
    ada.tap("right");
    let scene = ada.step(0, 400);
    eventually(|| journal(&server.folder).contains(",400],"));
    (ada, scene)
}

#[test]
fn after_a_kill_a_match_counts_down_and_goes_on_into_one_whole_replay() {
    let mut server = Server::start(&[]);
    let (ada, before) = play_to_tick_400(&server);
    server.restart_after(|folder| {
        for secret in ["token", "player"] {
            assert!(!journal(folder).contains(ada.welcome[secret].as_str().unwrap()));
        }
        fs::remove_dir_all(folder.path("levels/demolition")).unwrap();
    });
    server.restart();
    let welcome = ada.welcome.clone();
    let mut ada = server.resume(&ada.welcome);
    assert_eq!(ada.welcome, welcome);
    let scene = ada.message("scene");
    assert_eq!((&scene["phase"], &scene["tick"]), (&json!("countdown"), &json!(400)));
    assert_eq!((&scene["match"], &scene["entities"]), (&before["match"], &before["entities"]));
    ada.scene(|scene| scene["phase"] == "playing");
    ada.tap_times("right", 2);
    ada.step(400, 401);
    let result = ada.message("result");
    let replay = server.replay_scenes(&result["replay"]);
    assert_eq!((replay.len(), &replay[400]), (402, &before));

    server.restart();
    assert_eq!(server.resume(&ada.welcome).message("result"), result);
    assert_eq!(server.get("/api/replays").as_array().unwrap().len(), 1);
}

#[test]
fn a_match_in_real_time_is_journalled_twice_a_second_with_no_input() {
    let mut server = Server::start(&[]);
    let ada = server.play("corridor", &json!({}));
    eventually(|| journal(&server.folder).matches("\"check\"").count() >= 3);
    server.restart();
    let tick = server.resume(&ada.welcome).message("scene")["tick"].as_u64().unwrap();
    let journal = journal(&server.folder);
    let ticks = journal.split("{\"check\":[[").skip(1).map(|rest| rest.split(',').next().unwrap());
    let ticks: Vec<u64> = ticks.map(|tick| tick.parse().unwrap()).collect();
    assert_eq!([ticks[1] - ticks[0], ticks[2] - ticks[1]], [30, 30]);
    assert!(tick >= ticks[2]);
}

#[cfg(unix)]
#[test]
fn a_signal_stops_the_server_cleanly_and_its_matches_go_on_from_the_same_tick() {
    for name in ["TERM", "INT"] {
        let mut server = Server::start(&[]);
        let mut ada = server.play("corridor", &lockstep());
        ada.step(0, 7);
        signal(&server.child, name);
        while ada.read().is_some() {}
        assert_eq!(server.child.wait().unwrap().code(), Some(0));
        server.restart();
        assert_eq!(server.resume(&ada.welcome).message("scene")["tick"], 7);
    }
}

#[test]
fn a_match_that_no_longer_plays_the_same_is_interrupted_and_keeps_its_replay() {
    let mut server = Server::start(&[]);
    let (ada, before) = play_to_tick_400(&server);
    server.replay_scenes(&before["match"]);
    server.restart_after(|folder| {
        let lines = journal(folder);
        let kept = lines.split_inclusive('\n').filter(|line| !line.contains("\"input\""));
        folder.write(JOURNAL, kept.collect::<String>());
    });
    let mut socket = server.socket(JSON);
    socket.send(json!({"type": "resume", "token": ada.welcome["token"]}));
    assert_eq!(socket.message("error")["code"], "bad-token");
    assert_eq!(player_column(&server.replay_scenes(&before["match"])[300]), 2);
    eventually(|| server.export("").iter().any(|row| row["outcome"] == "interrupted"));
}

/// Copies a data folder of the first format. Ada has won a match, and is two steps into the next.
fn version_1() -> Folder {
    let folder = Folder::new();
    for part in ["journal", "replays"] {
        let fixtures = format!("{}/tests/fixtures/version-1/{part}", env!("CARGO_MANIFEST_DIR"));
        for file in fs::read_dir(fixtures).unwrap().map(Result::unwrap) {
            let name = format!("data/{part}/{}", file.file_name().display());
            folder.write(&name, fs::read(file.path()).unwrap());
        }
    }
    folder
}

const VERSION_1_TOKEN: &str = "TLXW-vn2zm67pxxx9fpbkbakdhktbkk";

#[test]
fn a_journal_and_replays_of_version_1_open() {
    let server = Server::start_in(version_1(), &[]);
    let mut ada = server.enter(JSON, &json!({"type": "resume", "token": VERSION_1_TOKEN}));
    assert_eq!(player_column(&ada.message("scene")), 3);
    let row = server.get("/api/replays")[0].take();
    assert_eq!(row["players"], json!(["Ada"]));
    assert_eq!(server.replay_scenes(&row["id"]).pop().unwrap()["phase"], "won");
}

#[test]
fn a_journal_cut_anywhere_recovers_as_far_as_it_goes() {
    let whole = journal(&version_1());
    let line_ends = whole.match_indices('\n').map(|(offset, _)| offset);
    let mut furthest = 0;
    for cut in [0, 5].into_iter().chain(line_ends).chain([whole.len()]) {
        let folder = version_1();
        folder.write(JOURNAL, &whole[..cut]);
        let server =
            labcade_server::Server::start(labcade_server::Settings::local(folder.path("data")))
                .unwrap();
        let rooms =
            server.block_on(server.rooms().run(labcade_engine::Command::Rooms)).unwrap().rooms();
        assert!(rooms.len() <= 1, "cut at {cut}");
        // A room that is cut off before anyone sits in it may already have closed.
        let lines = whole[..cut].rsplit_once('\n').map_or("", |(lines, _)| lines);
        let is_held = lines.rfind(r#"{"take""#) > lines.rfind(r#"{"open""#);
        assert!(!is_held || rooms.len() == 1, "cut at {cut}");
        furthest = rooms.first().map_or(0, |room| room.tick);
    }
    assert_eq!(furthest, 20);
}

#[test]
fn a_journal_from_a_later_release_is_left_alone() {
    let folder = Folder::new();
    folder.write(JOURNAL, "labcade journal 2\nmore");
    folder.run("--bind 127.0.0.1:0 --data data").assert_fails(1, "newer Labcade");
    assert_eq!(journal(&folder), "labcade journal 2\nmore");
}

#[test]
fn a_save_that_was_confirmed_survives_a_crash_at_that_moment() {
    let mut server = Server::start(&[]);
    let mut join = json!({"type": "join", "game": "adventure"});
    for name in ["a", "b", "c", "d", "e"] {
        for (verb, reply) in [("save", "Saved as"), ("restore", "Restored")] {
            let mut ada = server.enter(JSON, &join);
            join["player"] = ada.welcome["player"].clone();
            ada.send(json!({"type": "command", "text": format!("{verb} {name}")}));
            let scene = ada.scene(|scene| scene["log"].to_string().contains(&format!("> {verb}")));
            if verb == "save" {
                server.restart();
            }
            assert!(scene["log"].to_string().contains(reply), "{}", scene["log"]);
        }
    }
}
