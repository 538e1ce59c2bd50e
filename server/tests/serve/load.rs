//! Runs `load` against a real server. No test depends on how fast the machine is.

use labcade_harness::{Server, eventually};
use serde_json::{Value, json};

fn load(server: &Server, flags: &str) -> Value {
    let ran = server.folder.run(&format!("load {} --seconds 1 --json {flags}", server.address));
    let report = ran.lines().pop().unwrap_or_else(|| panic!("{}", ran.err));
    assert_eq!(ran.status, i32::from(report["holds"] != true));
    report
}

#[test]
fn players_are_answered_spectators_see_what_they_see_and_no_room_is_left() {
    let server = Server::start(&["--lab-code", "OPEN"]);
    for game in ["demolition", "adventure"] {
        eventually(|| {
            let flags = format!("--game {game} --rooms 3 --spectators 5 --code OPEN");
            let report = load(&server, &flags);
            assert_eq!((&report["players"], &report["spectators"]), (&json!(3), &json!(5)));
            assert_eq!(report["wrong_scenes"], 0);
            let has_measured = report["inputs"] != 0 && report["key_delay_ms"]["count"] != 0;
            has_measured && report["compared_scenes"] != 0 && report["troubles"] == json!({})
        });
    }
    eventually(|| server.fetch("/api/rooms", &[("X-Lab-Code", "OPEN")]).body == b"[]");
}

#[test]
fn a_room_of_two_seats_gets_two_players() {
    let report = load(&Server::start(&[]), "--game arena --rooms 1 --spectators 0");
    assert_eq!(report["players"], 2);
}

#[test]
fn a_server_that_turns_users_away_does_not_hold_the_class() {
    let server = Server::start(&["--max-connections", "3"]);
    let line = format!("load http://{}/ --rooms 2 --spectators 3 --seconds 1", server.address);
    let ran = server.folder.run(&line);
    assert_eq!(ran.status, 1);
    assert!(ran.out.contains("does not hold"), "{}", ran.out);
    assert!(ran.out.contains("2 users: the server is at its limit of 3"), "{}", ran.out);
}

#[test]
fn a_trial_that_cannot_begin_says_why() {
    let server = Server::start(&["--lab-code", "OPEN"]);
    let run = |flags: &str| server.folder.run(&format!("load {} {flags}", server.address));
    run("--rooms 2").assert_fails(1, "--code");
    run("--code OPEN --pack nowhere").assert_fails(1, "nowhere");
    let by_link = format!("load http://{}/#code=OPEN --pack nowhere", server.address);
    server.folder.run(&by_link).assert_fails(1, "nowhere");
    run("--rooms 0").assert_fails(2, "--rooms");
    run("--game chess").assert_fails(2, "demolition");
    server.folder.run(&format!("load https://{}", server.address)).assert_fails(2, "http://");
}
