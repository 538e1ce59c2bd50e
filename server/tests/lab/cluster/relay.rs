//! Playing, watching and controlling a room through nodes that do not own it.

use std::net::TcpStream;

use labcade_games::pack::content_hash;
use labcade_shared::{codec::Decoder, message::BINARY_PROTOCOL};
use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Message};

use super::{Nats, cell, pair};
use crate::harness::{Lab, MAP, column, text, until, zipped};

/// A thread that gives every scene that a binary spectator decodes before the result.
fn watch_in_binary(node: &Lab, room: &Value) -> std::thread::JoinHandle<Vec<Value>> {
    let request = ClientRequestBuilder::new(format!("ws://{}/ws", node.address).parse().unwrap());
    let stream = TcpStream::connect(&node.address).unwrap();
    let mut socket =
        tungstenite::client(request.with_sub_protocol(BINARY_PROTOCOL), stream).unwrap().0;
    let watch = json!({"type": "watch", "room": room, "code": node.code});
    socket.send(Message::text(watch.to_string())).unwrap();
    assert!(socket.read().unwrap().to_string().contains("welcome"));
    std::thread::spawn(move || {
        let (mut decoder, mut scenes) = (Decoder::default(), Vec::new());
        loop {
            match socket.read().unwrap() {
                Message::Binary(bytes) => {
                    decoder
                        .decode(&bytes, |it| scenes.push(it.to_json().parse().unwrap()))
                        .unwrap();
                }
                Message::Text(_) => return scenes,
                _ => {}
            }
        }
    })
}

#[test]
fn a_match_is_played_on_two_nodes_and_watched_on_a_third() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    assert!(a.code == b.code && b.code == c.code && a.token == b.token && b.token == c.token);
    let [(mut ada, welcome), (mut bo, bos_welcome)] = pair(a, b, json!({}));
    assert_eq!((&bos_welcome["room"], &bos_welcome["seat"]), (&welcome["room"], &json!(1)));
    let binary = [a, c].map(|node| watch_in_binary(node, &welcome["room"]));
    let mut spectator = c.watch(&welcome);
    for node in [a, b, c] {
        until("every spectator is counted", || {
            let rooms = node.get("", "/api/rooms");
            assert_eq!(column(&rooms, "players"), [&json!(["Ada", "Bo"])]);
            (rooms[0]["spectators"] == 3).then_some(())
        });
    }
    let start = cell(&bo.phase("playing"), 1).unwrap();
    bo.tap("down");
    spectator.first(|scene| cell(scene, 1) == Some((start.0, 2)));
    bo.send(json!({"type": "ping", "id": 7}));
    assert!(bo.next("pong")["tick"].as_u64() > Some(0));
    assert!(c.replay(&c.get("", "/api/rooms")[0]["match"]).len() > 100, "rewind needs this");
    ada.tap("right");
    ada.tap("right");

    let [ada, bo, json] = [&mut ada, &mut bo, &mut spectator].map(|it| it.until_result());
    let ending = |messages: &[Value]| messages[messages.len() - 2..].to_vec();
    assert_eq!(ending(&ada)[0]["phase"], "won");
    assert!(ending(&ada) == ending(&bo) && ending(&bo) == ending(&json));
    let [direct, relayed] = binary.map(|thread| {
        let mut scenes = thread.join().unwrap();
        scenes.retain(|scene| scene["tick"] != 0);
        scenes
    });
    assert_eq!(relayed.last(), Some(&ending(&ada)[0]));
    assert_eq!(relayed, direct);
}

#[test]
fn a_node_takes_a_stream_once_however_many_watch() {
    let nats = Nats::start();
    let [a, b, _] = &nats.three();
    let lockstep = json!({"type": "join", "game": "demolition", "options": {"clock": "lockstep"}});
    let (mut ada, welcome) = a.enter(lockstep);
    let mut crowd: Vec<_> = (0..20).map(|_| b.watch(&welcome)).collect();
    assert_eq!(nats.listeners("labcade.room."), 1);
    for tick in 1..=30 {
        ada.send(json!({"type": "step"}));
        ada.first(|scene| scene["tick"] == tick);
    }
    for spectator in &mut crowd {
        (1..=30).for_each(|tick| drop(spectator.first(|scene| scene["tick"] == tick)));
    }
    assert_eq!([a.gauge("connections"), b.gauge("spectators")], [1, 20]);
    drop(crowd);
    until("the stream is let go", || (nats.listeners("labcade.room.") == 0).then_some(()));
}

#[test]
fn a_seat_is_resumed_and_stepped_through_any_node() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    let lockstep = json!({"type": "join", "game": "demolition", "options": {"clock": "lockstep"}});
    let (mut seat, welcome) = a.enter(lockstep);
    for node in [b, c, a, b] {
        let mut older = std::mem::replace(&mut seat, node.resume(&welcome));
        assert_eq!(older.next("error")["code"], "kicked");
    }
    // More than the limit on a burst of messages.
    (0..600).for_each(|_| seat.send(json!({"type": "step"})));
    seat.first(|scene| scene["tick"] == 600);
    seat.send(json!({"type": "key", "key": "sideways", "down": true}));
    assert_eq!(seat.next("error")["code"], "bad-message");
    seat.send(json!({"type": "leave"}));
    until("the room closes", || (c.get("", "/api/rooms") == json!([])).then_some(()));
    seat.send(json!({"type": "join", "game": "frogger", "code": b.code}));
    assert_eq!(seat.next("welcome")["game"], "frogger");
}

#[test]
fn refusals_are_the_same_through_another_node() {
    let nats = Nats::start();
    let [a, b, _] = &nats.three();
    let (_ada, welcome) = a.enter(json!({"type": "join", "game": "demolition"}));
    let (room, [author]) = (text(&welcome["room"]), a.enrol(["Cy"]));
    b.as_player(&author, "POST /api/packs/demolition?name=mine", MAP).ok();
    let own = json!({"type": "join", "game": "demolition", "pack": "mine", "player": author});
    let (_cy, private) = a.enter(own);
    for (first, verdict) in [
        (json!({"type": "join", "room": room}), "room-full"),
        (json!({"type": "join", "room": room, "code": "WRONG"}), "bad-code"),
        (json!({"type": "watch", "room": room.to_lowercase()}), "welcome"),
        (json!({"type": "watch", "room": private["room"]}), "no-such-room"),
        (json!({"type": "watch", "room": private["room"], "player": author}), "welcome"),
        (json!({"type": "watch", "room": "BBBBB"}), "no-such-room"),
        (json!({"type": "join", "room": "BBBBB"}), "no-such-room"),
        (json!({"type": "watch", "room": "*"}), "no-such-room"),
        (json!({"type": "resume", "token": format!("{room}-wrong")}), "bad-token"),
        (json!({"type": "resume", "token": "BBBBB-wrong"}), "bad-token"),
    ] {
        assert_eq!([a, b].map(|it| it.connect(first.clone()).verdict()), [verdict; 2], "{first}");
    }
    let mut spectator = b.watch(&welcome);
    spectator.tap("left");
    assert_eq!(spectator.next("error")["code"], "not-a-player");
}

#[test]
fn the_instructor_controls_every_room_from_any_node() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    let [(ada, welcome), (bo, _)] = pair(a, b, json!({}));
    let mut everyone = [ada, bo, b.watch(&welcome)];
    let room = format!("POST rooms/{}", text(&welcome["room"]));
    everyone.iter_mut().for_each(|it| drop(it.phase("playing")));
    for (request, phase) in [("pause", "paused"), ("resume", "playing")] {
        c.admin(&format!("{room}/{request}"), "").ok();
        everyone.iter_mut().for_each(|it| drop(it.phase(phase)));
    }
    let overview = c.overview();
    assert_eq!(column(&overview["nodes"], "name"), ["a", "b", "c"]);
    assert_eq!(column(&overview["connections"], "room"), [&welcome["room"]; 3]);
    assert_eq!(["connections", "players", "spectators"].map(|it| &overview["load"][it]), [3, 2, 1]);

    c.admin("POST announce", r#"{"text": "Five minutes"}"#).ok();
    c.admin("POST pause", "").ok();
    for socket in &mut everyone {
        assert_eq!(socket.next("notice")["text"], "Five minutes");
        socket.send(json!({"type": "ping", "id": 1}));
        assert_eq!(socket.first(|it| it["type"] != "scene")["type"], "pong", "it is said once");
    }
    let late = until("a late node knows both", || {
        let late = nats.add("d");
        (late.overview()["load"]["all_paused"] == true).then_some(late)
    });
    assert_eq!(late.get("", "/api/lab")["announcement"], "Five minutes");

    let [ada, bo, spectator] = &mut everyone;
    c.admin(&format!("POST players/{}/remove", text(&c.person("Bo")["id"])), "").ok();
    assert_eq!(bo.next("error")["code"], "kicked");
    c.admin(&format!("{room}/close"), "").ok();
    assert_eq!(spectator.next("error")["code"], "no-such-room");
    assert_eq!(spectator.next("result")["seats"][0]["outcome"], "abandoned");
    assert_eq!(ada.next("error")["code"], "kicked");
    assert_eq!(c.admin(&format!("{room}/close"), "").status, 404);
}

#[test]
fn a_rematch_and_a_packs_pictures_reach_other_nodes() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    let [(mut ada, welcome), (mut bo, _)] = pair(a, b, json!({}));
    let mut spectator = c.watch(&welcome);
    ada.phase("playing");
    ada.tap("right");
    ada.tap("right");
    let first = bo.next("result")["match"].take();
    assert_eq!(c.watch(&welcome).next("result")["match"], first);
    ada.tap("restart");
    bo.tap("restart");
    for socket in [&mut bo, &mut spectator] {
        socket.first(|scene| scene["phase"] == "playing" && scene["match"] != first);
    }

    let art = include_str!("../../../../assets/sprites/adventure/icon.sprite");
    c.admin("PUT packs/demolition/drawn", zipped(&[("map.txt", MAP), ("own.sprite", art)])).ok();
    let _cy = a.enter(json!({"type": "join", "game": "demolition", "pack": "drawn"}));
    let picture = b.admin(&format!("GET /api/assets/{}", content_hash(art.as_bytes())), "");
    assert_eq!(picture.ok().bytes, art.as_bytes());
}
