//! Tests the HTTP routes.

use std::io::read_to_string;

use labcade_harness::{Folder, JSON, Server};
use labcade_server::Settings;
use serde_json::json;

#[test]
fn health_metrics_and_games_are_served() {
    let server = Server::start(&[]);
    let _ada = server.play("corridor", &json!({}));
    assert_eq!(server.fetch("/healthz", &[]).status, 200);
    let metrics = server.fetch("/metrics", &[]).text();
    for line in [
        "labcade_rooms 1",
        "labcade_connections 1",
        "# TYPE labcade_slipped_ticks_total counter",
        "# TYPE labcade_tick_lateness_seconds histogram",
    ] {
        assert!(metrics.lines().any(|it| it == line), "{metrics}");
    }
    let games = server.get("/api/games");
    assert_eq!(games[0]["packs"], json!(["campaign", "corridor"]));
    assert_eq!(games[0]["options"]["mode"][0], "solo");
}

#[test]
fn only_the_health_check_may_name_no_host() {
    let server = Server::start(&[]);
    for (request, status) in [
        ("GET /healthz HTTP/1.0", "200"),
        ("OPTIONS /healthz HTTP/1.0", "200"),
        ("GET /healthz HTTP/1.0\r\nHost: other.example", "403"),
        ("GET /api/rooms HTTP/1.0", "403"),
    ] {
        let answer = read_to_string(server.raw_stream(format!("{request}\r\n\r\n"))).unwrap();
        assert_eq!(answer.split(' ').nth(1), Some(status), "{request}");
    }
}

#[test]
fn an_unknown_address_is_not_found() {
    let server = Server::start(&[]);
    for path in ["/favicon.ico", "/nowhere", "/api/nothing"] {
        assert_eq!(server.fetch(path, &[]).status, 404, "{path}");
    }
}

#[test]
fn every_shipped_pack_plays() {
    let server = Server::start(&[]);
    for game in server.get("/api/games").as_array().unwrap() {
        for pack in game["packs"].as_array().unwrap() {
            let join = json!({"type": "join", "game": game["id"], "pack": pack});
            assert_eq!(server.enter(JSON, &join).message("scene")["game"], game["id"]);
        }
    }
}

#[test]
fn a_lab_code_guards_the_lists_and_the_socket_and_not_the_pages() {
    let server = Server::start(&["--lab-code", "SESAME"]);
    for path in ["/api/games", "/api/rooms", "/api/replays", "/api/replays/m1", "/api/assets/0"] {
        assert_eq!(server.fetch(path, &[]).status, 401, "{path}");
        assert_ne!(server.fetch(path, &[("X-Lab-Code", "SESAME")]).status, 401, "{path}");
    }
    assert_eq!(["/", "/healthz"].map(|path| server.fetch(path, &[]).status), [200, 200]);
    let ada = server.enter(JSON, &json!({"type": "join", "game": "demolition", "code": "SESAME"}));
    let mut socket = server.socket(JSON);
    for kind in ["join", "watch"] {
        socket.send(json!({"type": kind, "room": ada.welcome["room"]}));
        assert_eq!(socket.message("error")["code"], "bad-code");
    }
}

#[test]
fn a_given_lab_code_is_shown_on_a_terminal_and_kept_out_of_a_log() {
    let folder = Folder::new();
    let settings =
        Settings { lab_code: Some("SESAME".into()), ..Settings::local(folder.path("d")) };
    let server = labcade_server::Server::start(settings).unwrap();
    let shows = |on_terminal| server.lab().links.banner(on_terminal).contains("SESAME");
    assert_eq!([shows(true), shows(false)], [true, false]);
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let server = Server::start(&["--public-url", "https://school.example/arcade/"]);
    let status = |header| server.fetch("/api/rooms", &[header]).status;
    for own in [("Host", "school.example"), ("Origin", "https://school.example")] {
        assert_eq!(status(own), 200);
    }
    for foreign in [("Host", "other.example"), ("Origin", "https://other.example")] {
        assert_eq!(status(foreign), 403);
    }
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let (server, folder) = (Server::start(&[]), Folder::new());
    folder.run(&format!("--data d --bind {}", server.address)).assert_fails(1, "cannot listen");
    folder.run("serve --data d --bind 127.0.0.1:0 --levels none").assert_fails(1, "not a folder");
    folder.run("--bind 7878").assert_fails(2, "HOST:PORT");
}
