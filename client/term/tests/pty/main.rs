//! Tests the real program in a pseudo-terminal, against the real server.
#![allow(clippy::unwrap_used, reason = "a panic fails the test")]

mod harness;
mod lab;
mod plain;
mod programs;

use std::fs;

use harness::Term;
use labcade_harness::{Folder, Server, until};

const UP: &str = "\x1b[A";
const RIGHT: &str = "\x1b[C";
const ESCAPE: &str = "\x1b";
const FROG: &str = r#"\(")/"#;

/// A road with a parked car on the frog's way, and one home a cell to the right.
const LANE: &str = r#"{"size":[11,4],"start":[5,0],"offscreen":2,"lanes":[
  {"type":"grass"},{"type":"road","objects":[{"type":"car1","position":4}]},{"type":"grass"},
  {"type":"hedge","objects":[{"type":"exit","position":6}]}]}"#;

/// Returns the largest board there can be.
fn largest_board() -> String {
    let grass = r#"{"type":"grass"},"#.repeat(21);
    let hedge = r#"{"type":"hedge","objects":[{"type":"exit","position":79}]}"#;
    format!(r#"{{"size":[80,22],"start":[0,0],"offscreen":2,"lanes":[{grass}{hedge}]}}"#)
}

fn server_with_levels(files: &[(&str, &str)]) -> Server {
    let folder = Folder::new();
    for (name, text) in files {
        folder.write(&format!("levels/{name}"), text);
    }
    Server::start_in(folder, &[])
}

fn server() -> Server {
    server_with_levels(&[("frogger/lane/1.json", LANE), ("frogger/vast/1.json", &largest_board())])
}

fn frogger(server: &Server, pack: &str) -> Term {
    let flags = ["--name", "Ada", "--game", "frogger", "--pack", pack, "--option", "mode=turns"];
    Term::start(server, &flags)
}

#[test]
fn frogger_is_played_watched_and_replayed() {
    let server = server();
    let mut player = frogger(&server, "lane");
    let (row, column) = player.find(FROG);
    player.find("LIVES 3");
    assert!(player.text().is_ascii());

    let mut spectator = Term::start(&server, &["--follow", "ada"]);
    spectator.find("LIVE ");
    player.press(RIGHT);
    // Eleven cells in eighty columns are seven characters each.
    player.wait("the frog to hop", |term| term.place(FROG) == Some((row, column + 7)));
    spectator.wait("the hop to be seen", |term| term.place(FROG) == Some((row, column + 7)));

    player.press("?");
    player.find("LEGEND");
    spectator.find("PAUSED");
    player.press(" ");
    spectator.wait("play to go on", |term| term.place("PAUSED").is_none());
    player.press(&format!("f{UP}f"));
    player.find("YOU WIN");
    spectator.find("YOU WIN");
    spectator.press(" \x1b[H");
    spectator.wait("the start again", |term| term.place(FROG) == Some((row, column)));
    player.press("q");
    assert_eq!(player.finish(), 0);

    let mut later = Term::start(&server, &[]);
    later.find("Replays (1)");
    later.press("\t\t\r");
    later.find("YOU WIN");
    later.press("q");
    later.find("[ Replays (1) ]");
}

#[test]
fn the_largest_board_fits_and_any_resize_is_survived() {
    let server = server();
    let mut term = frogger(&server, "vast");
    assert_eq!(term.find("\""), (22, 0));
    assert_eq!(term.find(&"#".repeat(79)), (1, 0));
    for (rows, columns) in [(1, 1), (3, 200), (50, 2), (10, 40)] {
        term.resize(rows, columns);
    }
    term.wait("the board to scroll to the frog", |term| term.place("\"") == Some((8, 0)));
}

#[test]
fn the_lobby_asks_for_the_lab_code_and_starts_a_match() {
    let server = Server::start(&["--lab-code", "KXQT7M"]);
    let mut term = Term::start(&server, &[]);
    term.find("Lab code:");
    term.press("KXQT7M\r");
    term.find("< Demolition Man >");
    term.press("nZoë\r\r");
    term.find("LIVES 3");
    term.find("Zoë");
    term.find("Space: bomb");
    term.press(UP);
    term.find("Esc pause");
    term.press(ESCAPE);
    term.find("PAUSED");
    term.press("\x03");
    assert_eq!(term.finish(), 0);
}

#[test]
fn an_adventure_takes_typed_lines_with_completion() {
    let world = [
        ("adventure/tiny/world.txt", "#Title\nTiny\n#Start\n1\n#End\n2\n"),
        (
            "adventure/tiny/pages/1.txt",
            "#PageNumber\n1\n#PageName\nIn\n#Shapes\nGizmo\n#North\n2\n",
        ),
        ("adventure/tiny/pages/2.txt", "#PageNumber\n2\n#PageName\nOut\n"),
        ("adventure/tiny/shapes/gizmo.txt", "#ShapeName\nGizmo\n#Takeable\nyes\n"),
    ];
    let server = server_with_levels(&world);
    let mut term = Term::start(&server, &["--game", "adventure", "--pack", "tiny"]);
    term.find("Held: nothing");
    term.press("take giz\t\r");
    term.find("Held: [Gizmo]");
}

#[test]
fn a_match_goes_on_after_the_server_is_killed_and_started_again() {
    let mut server = server();
    let mut term = frogger(&server, "lane");
    term.find(FROG);
    until("the match could be recovered", || {
        let mut journals = fs::read_dir(server.data().join("journal")).ok()?;
        journals.any(|file| file.unwrap().metadata().unwrap().len() > 0).then_some(())
    });
    server.kill();
    term.find("Reconnecting");
    server.start_again_at_same_address();
    term.wait("the match", |term| {
        term.place("Reconnecting").is_none() && term.place(FROG).is_some()
    });
}

#[test]
fn the_terminal_is_restored_after_a_signal_or_a_refusal() {
    let server = server();
    for signal in ["TERM", "HUP", "INT"] {
        let mut term = frogger(&server, "lane");
        term.find(FROG);
        assert!(!term.is_restored());
        term.signal(signal);
        term.finish();
    }
    let mut term = Term::start(&server, &["--watch", "\x1b]0;owned\x07"]);
    assert_eq!((term.finish(), term.title()), (1, String::new()));
    term.find("labcade-term: ");
}

#[test]
fn a_file_that_is_no_replay_is_refused_by_name() {
    let server = server();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("marks.csv");
    fs::write(&path, "name,score\nAda,10\n").unwrap();
    let mut term = Term::start(&server, &["--replay", path.to_str().unwrap()]);
    assert_eq!(term.finish(), 1);
    assert!(term.text().replace('\n', "").contains("marks.csv: this is not a Labcade replay"));
}
