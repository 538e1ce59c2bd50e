//! Tests connections that stall, and more connections than there are descriptors.

use std::{
    fs,
    io::Write,
    net::TcpStream,
    time::{Duration, Instant},
};

use labcade_harness::{
    JSON, ShortTimeouts, eventually,
    raw::{frame, read_answer, request_head},
    text,
};
use serde_json::json;

use crate::{
    control::ServerWithControl,
    packs::{filled_pack, put_pack},
    size,
};

#[test]
fn the_server_lets_go_of_every_kind_of_stalled_connection() {
    let timeouts = ShortTimeouts(30);
    let limit = |seconds| format!("limit of {} seconds", timeouts.scale(seconds).as_secs());
    let server = ServerWithControl::start_under("true", timeouts, &[]);
    put_pack(&server, "demolition/large", &filled_pack(20, 8 << 20)).ok();
    let download =
        request_head(&format!("GET /api/replays/{}", text(&server.win_corridor("large"))), "");
    eventually(|| server.metric("connections") == 1);
    let (idle, began) = (server.descriptors(), Instant::now());
    let many = |bytes: &str| Vec::from_iter((0..size(5, 200)).map(|_| server.raw_stream(bytes)));

    let health = request_head("GET /healthz", "");
    let mut held = Vec::from_iter(["", "GET /ws HTTP/1.1\r\nHo", &health].map(many));
    held.push(vec![
        server.raw_stream(&download),
        server.raw_stream(request_head("GET /api/games", "").repeat(2_000)),
    ]);
    let mut dribbling = many("GET / HTTP/1.1\r\nHost: localhost\r\nCookie: ");
    if size(false, true) {
        dribbling.extend(many(&request_head("POST /api/me", "Content-Length: 60000\r\n")));
        let headers = server.authorization_line() + "Content-Length: 60000\r\n";
        dribbling.extend(many(&request_head("PUT /api/admin/packs/demolition/slow", &headers)));
    }
    let mut unjoined = server.raw_socket(&json!({"type": "ping"}));
    let watch = json!({"type": "watch", "room": server.welcome["room"]});
    let [mut silent, mut pinging] = [(); 2].map(|()| server.raw_socket(&watch));
    assert_eq!(read_answer(&mut silent)["type"], "welcome");
    server.win_corridor("corridor");

    // Only the spectator who pings should remain.
    while server.descriptors() > idle + 1 {
        assert!(began.elapsed() < Duration::from_secs(size(100, 200)), "some are held for ever");
        dribbling.retain_mut(|socket| socket.write_all(b" ").is_ok());
        pinging.write_all(&frame(&json!({"type": "ping"}))).unwrap();
        server.assert_ticks_on(30);
    }
    println!("the last was let go after {:.0?}", began.elapsed());
    assert!(read_answer(&mut unjoined)["message"].to_string().contains(&limit(10)));
    assert!(read_answer(&mut silent)["message"].to_string().contains(&limit(30)));
    assert_eq!(server.metric("spectators"), 1);
    server.assert_control_match_survives();
}

#[test]
fn with_no_descriptor_left_for_sockets_matches_are_still_recorded() {
    let server = ServerWithControl::start_under("ulimit -n 256", ShortTimeouts::NONE, &[]);
    // An unfinished body keeps each of these open for two minutes.
    let request = request_head("POST /api/me", "Content-Length: 100\r\n");
    let mut late = server.socket(JSON);
    let flood: Vec<TcpStream> = (0..400).map(|_| server.raw_stream(&request)).collect();
    eventually(|| server.descriptors() > 200);
    late.send(json!({"type": "join", "game": "runner"}));
    late.message("welcome");
    // These ticks are enough for a segment of the replay to be written.
    server.assert_ticks_on(330);
    server.end_match();
    let journal = fs::read_to_string(server.folder.path("data/journal/rooms.log")).unwrap();
    assert!(journal.contains("finished") && journal.contains("runner"), "{journal}");
    drop(flood);
    server.assert_control_match_survives();
}

#[test]
fn websockets_stop_short_of_the_limit_on_descriptors_and_say_so() {
    let server = ServerWithControl::start_under("ulimit -n 256", ShortTimeouts::NONE, &[]);
    let watch = json!({"type": "watch", "room": server.welcome["room"]});
    let mut sockets = Vec::from_iter((1..128).map(|_| server.raw_socket(&watch)));
    assert!(sockets.iter_mut().all(|socket| read_answer(socket)["type"] == "welcome"));
    let refusal = read_answer(&mut server.raw_socket(&watch));
    assert!(refusal["message"].to_string().contains("limit of 128 connections"), "{refusal}");
    server.assert_control_match_survives();
}

#[test]
fn thousands_of_long_unfinished_headers_stay_under_the_memory_cap() {
    let server = ServerWithControl::start(&[]);
    let header = format!("GET / HTTP/1.1\r\nHost: localhost\r\nCookie: {}", "x".repeat(60_000));
    let flood: Vec<_> = (0..size(300, 6_000)).map(|_| server.raw_stream(&header)).collect();
    server.assert_ticks_on(size(30, 300));
    // The health check is answered while the flood's connections are still open.
    assert_eq!(server.fetch("/healthz", &[]).status, 200);
    drop(flood);
    server.assert_control_match_survives();
}
