//! Runs `load` against a real server. No test depends on how fast the machine is.

use std::{
    io,
    net::{Shutdown, TcpListener, TcpStream},
    process::{Child, Command},
    thread,
};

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
    let by_link = format!("load http://{}/#code=OPEN --pack nowhere", server.address);
    server.folder.run(&by_link).assert_fails(1, "nowhere");
    run("--code OPEN --pack nowhere").assert_fails(1, "\"nowhere\"; the packs are campaign, ");
    run("--rooms 0").assert_fails(2, "--rooms");
    run("--game chess").assert_fails(2, "demolition");
    server.folder.run(&format!("load https://{}", server.address)).assert_fails(2, "http://");
}

/// Starts `load` through a proxy, and returns when it asks for `/metrics` at the end. The proxy
/// does not pass that request on, and returns its connection.
fn load_until_its_last_request(server: &Server) -> (Child, TcpStream) {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = proxy.local_addr().unwrap();
    let line = format!("load {address} --rooms 1 --spectators 0 --seconds 1 --json");
    let mut child = server.folder.command().args(line.split(' ')).spawn().unwrap();
    let mut metrics_requests = 0;
    proxy.set_nonblocking(true).unwrap();
    loop {
        let mut accepted = None;
        eventually(|| {
            assert_eq!(child.try_wait().unwrap(), None, "load ended too soon");
            accepted = proxy.accept().ok();
            accepted.is_some()
        });
        let (client, mut start) = (accepted.unwrap().0, [0; 12]);
        client.set_nonblocking(false).unwrap();
        eventually(|| client.peek(&mut start).unwrap() == start.len());
        metrics_requests += u32::from(&start == b"GET /metrics");
        if metrics_requests == 2 {
            return (child, client);
        }
        let upstream = TcpStream::connect(&server.address).unwrap();
        for ends in [[&client, &upstream], [&upstream, &client]] {
            let [mut from, mut to] = ends.map(|end| end.try_clone().unwrap());
            thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
        }
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_during_the_last_request_is_not_blamed_on_the_server_but_a_lost_answer_is() {
    let server = Server::start(&[]);
    let blames_the_server = |child: Child| {
        let report: Value =
            serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(report["busy_percent"], Value::Null);
        report["reasons"].to_string().contains("stopped answering")
    };

    let (child, _unanswered) = load_until_its_last_request(&server);
    let interrupt = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert!(!blames_the_server(child));

    let (child, unanswered) = load_until_its_last_request(&server);
    drop(unanswered);
    assert!(blames_the_server(child));
}
