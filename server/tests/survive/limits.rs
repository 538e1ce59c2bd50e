//! Tries each limit on messages, connections and rooms from both sides.

use std::{io::Write, net::TcpStream, time::Instant};

use labcade_harness::{
    JSON, eventually,
    raw::{frame, read_answer},
};
use serde_json::{Value, json};
use tungstenite::Message;

use crate::{control::ServerWithControl, size};

#[test]
fn a_message_is_at_most_4_kib() {
    let server = ServerWithControl::start(&[]);
    let mut socket = server.socket(JSON);
    let ping = |length: usize| Message::text(format!("{:length$}", r#"{"type":"ping"}"#));
    socket.raw.send(ping(4_096)).unwrap();
    socket.message("pong");
    socket.raw.send(ping(4_097)).unwrap();
    socket.assert_closed_with("bad-message", "4 KiB");
    server.assert_control_match_survives();
}

#[test]
fn a_burst_of_480_passes_and_a_flood_is_cut_off_with_its_seat_held() {
    let server = ServerWithControl::start(&[]);
    let mut socket = server.socket(JSON);
    (0..479).for_each(|_| socket.send(json!({"type": "leave"})));
    socket.ping();

    let mut ada = server.play("corridor", &json!({}));
    (0..4_000).for_each(|_| ada.raw.write(Message::text(r#"{"type":"ping"}"#)).unwrap());
    ada.raw.flush().unwrap();
    ada.assert_closed_with("too-fast", "240");
    server.resume(&ada.welcome);
    server.assert_control_match_survives();
}

#[test]
fn a_name_is_at_most_32_characters_and_a_typed_line_256() {
    let server = ServerWithControl::start(&[]);
    let join = |length| json!({"type": "join", "game": "demolition", "name": "é".repeat(length)});
    let mut socket = server.socket(JSON);
    socket.send(join(33));
    socket.assert_closed_with("bad-message", "32 characters");

    let mut socket = server.enter(JSON, &join(32));
    let command = |length| json!({"type": "command", "text": "é".repeat(length)});
    socket.send(command(256));
    socket.ping();
    socket.send(command(257));
    socket.assert_closed_with("bad-message", "256 characters");
    server.assert_control_match_survives();
}

#[test]
fn rooms_and_connections_stop_at_their_flags() {
    let server = ServerWithControl::start(&["--max-rooms", "3", "--max-connections", "4"]);
    let mut players = [(); 2].map(|()| server.play("corridor", &json!({})));
    let mut third = server.socket(JSON);
    third.ping();
    server.socket(JSON).assert_closed_with("server-full", "4 connections");
    third.send(json!({"type": "join", "game": "demolition"}));
    third.assert_closed_with("server-full", "3 rooms");

    players[0].send(json!({"type": "leave"}));
    players[0].send(json!({"type": "join", "game": "demolition"}));
    players[0].message("welcome");
    drop(third);
    eventually(|| {
        let mut socket = server.socket(JSON);
        socket.send(json!({"type": "ping"}));
        socket.read().unwrap()["type"] == "pong"
    });
    server.assert_control_match_survives();
}

#[test]
fn half_made_requests_and_broken_frames_hold_up_no_one() {
    let server = ServerWithControl::start(&[]);
    let idle = [(); 50].map(|()| TcpStream::connect(&server.address).unwrap());
    idle.iter().for_each(|mut it| it.write_all(b"GET /ws HTTP/1.1\r\nHo").unwrap());
    let mut garbled = server.socket(JSON);
    garbled.raw.get_mut().write_all(&[0xf3, 0x80, 0, 0, 0, 0]).unwrap();
    let mut enormous = server.socket(JSON);
    enormous.raw.get_mut().write_all(&[0x81, 0xff, 0x7f, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]).unwrap();
    enormous.assert_closed_with("bad-message", "4 KiB");
    let mut ada = server.play("corridor", &json!({}));
    ada.tap_times("right", 3);
    ada.message("result");
    server.assert_control_match_survives();
}

#[test]
fn the_dashboard_lists_the_latest_500_guests_and_whoever_is_connected() {
    let server = ServerWithControl::start(&[]);
    for number in 1..=510 {
        let join = json!({"type": "join", "game": "demolition", "name": format!("Bot {number}")});
        let mut socket = server.enter(JSON, &join);
        socket.send(json!({"type": "leave"}));
        socket.ping();
    }
    let people = server.overview()["people"].take();
    let names = Vec::from_iter(people.as_array().unwrap().iter().map(|it| &it["name"]));
    assert_eq!(
        json!([names[0], names[499], names[500..]]),
        json!(["Bot 11", "Bot 510", ["Guest"]])
    );
    server.assert_control_match_survives();
}

/// Sockets that show no other sign of life than a `ping` now and then.
struct IdleSockets<'a> {
    server: &'a ServerWithControl,
    sockets: Vec<TcpStream>,
    pinged_at: Instant,
}

impl IdleSockets<'_> {
    /// Returns the answer to a first message, and asks again while the server is overloaded.
    fn ask(&mut self, first: &Value) -> Value {
        let mut answer = Value::Null;
        eventually(|| {
            if self.pinged_at.elapsed().as_secs() >= 8 {
                self.pinged_at = Instant::now();
                let ping = frame(&json!({"type": "ping"}));
                self.sockets.iter_mut().for_each(|socket| socket.write_all(&ping).unwrap());
            }
            let mut socket = self.server.raw_socket(first);
            answer = read_answer(&mut socket);
            self.sockets.extend((answer["type"] == "welcome").then_some(socket));
            !answer["message"].to_string().contains("overloaded")
        });
        answer
    }

    fn assert_refused(&mut self, first: &Value, words: &str) {
        let began = Instant::now();
        let refusal = self.ask(first);
        let message = refusal["message"].to_string();
        assert!(refusal["code"] == "server-full" && message.contains(words), "{refusal}");
        println!("{message} after {:.1?}", began.elapsed());
    }
}

#[test]
fn every_room_and_connection_that_is_allowed_fits_under_the_memory_cap() {
    let (rooms, connections) = size((40, 160), (4_000, 16_000));
    let flags = size(&["--max-rooms", "40", "--max-connections", "160"][..], &[]);
    let server = ServerWithControl::start(flags);
    let mut idle = IdleSockets { server: &server, sockets: Vec::new(), pinged_at: Instant::now() };
    // Rooms in lockstep, and spectators who want few scenes, take their memory and little time.
    // So the limits are met before overload is.
    let join = |number: usize| {
        let game = ["demolition", "frogger", "runner", "arena", "adventure"][number % 5];
        json!({"type": "join", "game": game, "options": {"clock": "lockstep"}})
    };
    let mut watches = Vec::new();
    for number in 1..rooms {
        let welcome = idle.ask(&join(number));
        assert_eq!(welcome["type"], "welcome", "{welcome}");
        watches.push(json!({"type": "watch", "room": welcome["room"], "every": 1_000_000}));
    }
    idle.assert_refused(&join(0), &format!("limit of {rooms} rooms"));
    // The refused socket counts until it is closed.
    for watch in watches.iter().cycle().take(connections - rooms) {
        eventually(|| idle.ask(watch)["type"] == "welcome");
    }
    idle.assert_refused(&watches[0], &format!("limit of {connections} connections"));
    server.assert_ticks_on(60);
    assert_eq!(server.metrics(["rooms", "connections"]), [rooms, connections].map(|it| it as u64));
    drop(idle);
    eventually(|| server.metric("connections") == 1);
    server.assert_control_match_survives();
}
