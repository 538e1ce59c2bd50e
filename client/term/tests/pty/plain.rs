//! Tests `--plain` through pipes.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use labcade_harness::Server;

use crate::{harness::TERM, server};

/// Returns the exit status, and all that the program printed.
fn play(server: &Server, flags: &str, input: &str) -> (Option<i32>, String) {
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(TERM);
    command.args(["--plain", "--name", "Ada", "--server", &server.address]).args(flags.split(' '));
    command.env("HOME", home.path()).env("XDG_CONFIG_HOME", home.path());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn frogger_is_described_turn_by_turn_and_won() {
    let flags = "--game frogger --pack lane --option mode=turns";
    let (status, text) = play(&server(), flags, "board\nfly\nright u\nup up\n");
    for line in [
        "You are in column 6 of 11, row 1 of 4.",
        "Up 1, road: car 5.",
        "Up 3, hedge: exit 7.",
        "You are in column 7 of 11, row 3 of 4.",
        "YOU WIN",
    ] {
        assert!(text.lines().any(|it| it == line), "{line} in:\n{text}");
    }
    assert_eq!((status, text.matches("Type up, down").count()), (Some(0), 2), "{text}");
}

#[test]
fn an_adventure_prints_each_line_once_with_no_marks() {
    let (status, text) = play(&server(), "--game adventure --pack bunnies", "inventory\nlook\n");
    // The name is read from the world, since no story may be in the source.
    let page = include_str!("../../../../levels/adventure/bunnies/pages/01-your-snug-burrow.txt");
    let name = page.lines().skip_while(|line| *line != "#PageName").nth(1).unwrap();
    assert_eq!((status, text.matches(&format!("{name}\n")).count()), (Some(0), 2), "{text}");
    assert!(text.contains("> inventory") && !text.contains(['\u{1b}', '=', '*']), "{text}");
}

#[test]
fn a_game_in_real_time_is_refused() {
    let (status, text) = play(&server(), "--game frogger", "");
    assert!(status == Some(1) && text.contains("mode=turns"), "{text}");
}
