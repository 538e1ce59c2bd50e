//! Plays, watches and controls a room through nodes that do not own it.

use std::thread::{self, JoinHandle};

use labcade_games::pack::content_hash;
use labcade_harness::{BINARY, JSON, SHORT, Server, column, player_cell, text, until, zipped};
use serde_json::{Value, json};

use super::{Nats, pair};

/// Starts a thread that returns every scene that a binary spectator decodes before the result.
fn watch_in_binary(node: &Server, welcome: &Value) -> JoinHandle<Vec<Value>> {
    let mut spectator = node.watch(BINARY, welcome);
    thread::spawn(move || {
        let mut scenes = spectator.read_through(|message| message["type"] != "scene");
        scenes.pop();
        scenes
    })
}

#[test]
fn a_match_is_played_on_two_nodes_and_watched_on_a_third() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    assert!(a.code == b.code && b.code == c.code && a.token == b.token && b.token == c.token);
    let [(mut ada, welcome), (mut bo, bos_welcome)] = pair(a, b, json!({}));
    assert_eq!((&bos_welcome["room"], &bos_welcome["seat"]), (&welcome["room"], &json!(1)));
    let binary = [a, c].map(|node| watch_in_binary(node, &welcome));
    let mut spectator = c.watch(JSON, &welcome);
    for node in [a, b, c] {
        until("every spectator is counted", || {
            let rooms = node.get("/api/rooms");
            assert_eq!(column(&rooms, "players"), [&json!(["Ada", "Bo"])]);
            (rooms[0]["spectators"] == 3).then_some(())
        });
    }
    let start = player_cell(&bo.phase("playing"), 1).unwrap();
    bo.tap("down");
    spectator.wait_for(|scene| player_cell(scene, 1) == Some((start.0, 2)));
    bo.send(json!({"type": "ping", "id": 7}));
    assert!(bo.message("pong")["tick"].as_u64() > Some(0));
    assert!(c.replay_file(&c.get("/api/rooms")[0]["match"]).len() > 100, "rewind needs this");
    ada.tap_times("right", 2);

    let [ada, bo, json] = [&mut ada, &mut bo, &mut spectator].map(|it| it.read_through_result());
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
fn quick_joins_on_different_nodes_meet() {
    let nats = Nats::start();
    let nodes = nats.three();
    let join = json!({
        "type": "join", "game": "demolition", "pack": "pair", "quick": true,
        "options": {"mode": "coop"},
    });
    let mut sockets = thread::scope(|scope| {
        let enter = |n: usize| {
            let (node, join) = (&nodes[n], &join);
            scope.spawn(move || node.enter(JSON, join))
        };
        [0, 1, 2, 0, 1, 2].map(enter).map(|it| it.join().unwrap())
    });
    sockets.iter_mut().for_each(|socket| drop(socket.phase("playing")));
    assert_eq!(nodes.iter().map(|node| node.metric("rooms")).sum::<u64>(), 3);
}

#[test]
fn a_node_takes_a_stream_once_however_many_watch() {
    let nats = Nats::start();
    let [a, b, _] = &nats.three();
    let lockstep = json!({"type": "join", "game": "demolition", "options": {"clock": "lockstep"}});
    let (mut ada, welcome) = a.enter(JSON, &lockstep).with_welcome();
    let mut crowd: Vec<_> = (0..20).map(|_| b.watch(JSON, &welcome)).collect();
    assert_eq!(nats.listeners("labcade.room."), 1);
    for tick in 1..=30 {
        ada.send(json!({"type": "step"}));
        ada.wait_for(|scene| scene["tick"] == tick);
    }
    for spectator in &mut crowd {
        (1..=30).for_each(|tick| drop(spectator.wait_for(|scene| scene["tick"] == tick)));
    }
    assert_eq!([a.metric("connections"), b.metric("spectators")], [1, 20]);
    drop(crowd);
    until("the stream is let go", || (nats.listeners("labcade.room.") == 0).then_some(()));
}

#[test]
fn a_seat_is_resumed_and_stepped_through_any_node() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    let lockstep = json!({"type": "join", "game": "demolition", "options": {"clock": "lockstep"}});
    let (mut seat, welcome) = a.enter(JSON, &lockstep).with_welcome();
    for node in [b, c, a, b] {
        let mut older = std::mem::replace(&mut seat, node.resume(&welcome));
        assert_eq!(older.message("error")["code"], "kicked");
    }
    // These are more steps than the limit on a burst of messages.
    (0..600).for_each(|_| seat.send(json!({"type": "step"})));
    seat.wait_for(|scene| scene["tick"] == 600);
    seat.send(json!({"type": "key", "key": "sideways", "down": true}));
    assert_eq!(seat.message("error")["code"], "bad-message");
    seat.send(json!({"type": "leave"}));
    until("the room closes", || (c.get("/api/rooms") == json!([])).then_some(()));
    seat.send(json!({"type": "join", "game": "frogger", "code": b.code}));
    assert_eq!(seat.message("welcome")["game"], "frogger");
}

#[test]
fn refusals_are_the_same_through_another_node() {
    let nats = Nats::start();
    let [a, b, _] = &nats.three();
    let (_ada, welcome) =
        a.enter(JSON, &json!({"type": "join", "game": "demolition"})).with_welcome();
    let (room, [author]) = (text(&welcome["room"]), a.enrol(["Cy"]));
    b.as_player(&author, "POST /api/packs/demolition?name=mine", SHORT).ok();
    let own = json!({"type": "join", "game": "demolition", "pack": "mine", "player": author});
    let (_cy, private) = a.enter(JSON, &own).with_welcome();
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
        assert_eq!(
            [a, b].map(|it| it.connect(first.clone()).answer_code()),
            [verdict; 2],
            "{first}"
        );
    }
    let mut spectator = b.watch(JSON, &welcome);
    spectator.tap("left");
    assert_eq!(spectator.message("error")["code"], "not-a-player");
}

#[test]
fn the_instructor_controls_every_room_from_any_node() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    let [(ada, welcome), (bo, _)] = pair(a, b, json!({}));
    let mut everyone = [ada, bo, b.watch(JSON, &welcome)];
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
        assert_eq!(socket.message("notice")["text"], "Five minutes");
        socket.send(json!({"type": "ping", "id": 1}));
        assert_eq!(socket.wait_for(|it| it["type"] != "scene")["type"], "pong", "it is said once");
    }
    let late = until("a late node knows both", || {
        let late = nats.add("d");
        (late.overview()["load"]["all_paused"] == true).then_some(late)
    });
    assert_eq!(late.get("/api/lab")["announcement"], "Five minutes");

    let [ada, bo, spectator] = &mut everyone;
    c.admin(&format!("POST players/{}/remove", text(&c.person("Bo")["id"])), "").ok();
    assert_eq!(bo.message("error")["code"], "kicked");
    c.admin(&format!("{room}/close"), "").ok();
    assert_eq!(spectator.message("error")["code"], "no-such-room");
    assert_eq!(spectator.message("result")["seats"][0]["outcome"], "abandoned");
    assert_eq!(ada.message("error")["code"], "kicked");
    assert_eq!(c.admin(&format!("{room}/close"), "").status, 404);
}

#[test]
fn a_rematch_and_a_packs_pictures_reach_other_nodes() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    let [(mut ada, welcome), (mut bo, _)] = pair(a, b, json!({}));
    let mut spectator = c.watch(JSON, &welcome);
    ada.phase("playing");
    ada.tap_times("right", 2);
    let first = bo.message("result")["match"].take();
    assert_eq!(c.watch(JSON, &welcome).message("result")["match"], first);
    ada.tap("restart");
    bo.tap("restart");
    for socket in [&mut bo, &mut spectator] {
        socket.wait_for(|scene| scene["phase"] == "playing" && scene["match"] != first);
    }

    let art = include_str!("../../../../assets/sprites/adventure/icon.sprite");
    c.admin("PUT packs/demolition/drawn", zipped(&[("map.txt", SHORT), ("own.sprite", art)])).ok();
    let _cy = a
        .enter(JSON, &json!({"type": "join", "game": "demolition", "pack": "drawn"}))
        .with_welcome();
    let picture = b.admin(&format!("GET /api/assets/{}", content_hash(art.as_bytes())), "");
    assert_eq!(picture.ok().body, art.as_bytes());
}
