//! Tests joining, playing, watching and leaving.

use labcade_harness::{BINARY, JSON, Server, eventually, lockstep, player_column};
use serde_json::{Value, json};
use tungstenite::Message;

#[test]
fn a_match_is_won_seen_on_both_protocols_and_played_again() {
    let server = Server::start(&[]);
    let mut ada = server.play("corridor", &json!({}));
    assert_eq!((&ada.welcome["seat"], &ada.welcome["keys"][4]), (&json!(0), &json!("bomb")));
    let mut sockets = [JSON, BINARY].map(|protocol| server.watch(protocol, &ada.welcome));
    for secret in ["seat", "token", "player"] {
        assert_eq!(sockets[0].welcome.get(secret), Some(&Value::Null));
    }
    ada.tap_times("right", 3);
    let end = ada.scene(|scene| scene["phase"] == "won");
    let result = ada.message("result");
    assert_eq!((&result["match"], &result["seats"][0]["name"]), (&end["match"], &json!("Ada")));
    ada.tap("restart");
    let again = ada.scene(|scene| scene["match"] != end["match"]);
    assert_eq!(
        (&again["tick"], &again["phase"], player_column(&again)),
        (&json!(0), &json!("playing"), 1)
    );
    for spectator in &mut sockets {
        assert!(spectator.read_through(|message| *message == result).contains(&end));
        assert_eq!(spectator.scene(|scene| scene["match"] != end["match"]), again);
    }
}

#[test]
fn a_bad_message_gets_its_code_and_disturbs_no_one() {
    let server = Server::start(&[]);
    let mut ada = server.play("corridor", &json!({}));
    let room = &ada.welcome["room"];
    let join = |more: &str| format!(r#"{{"type":"join","game":"demolition",{more}}}"#);
    let cases = [
        ("{".into(), "bad-message"),
        (r#"["leave"]"#.into(), "bad-message"),
        (r#"{"type":"dance"}"#.into(), "bad-message"),
        (r#"{"type":"key","key":"up"}"#.into(), "bad-message"),
        (r#"{"type":"join"}"#.into(), "bad-message"),
        (format!(r#"{{"type":"ping","id":{}}}"#, "[".repeat(2_000)), "bad-message"),
        (join(r#""seats":-1"#), "bad-message"),
        (join(r#""seats":9"#), "bad-option"),
        (join(r#""options":{"mode":"golf"}"#), "bad-option"),
        (join(r#""options":{"clock":"cuckoo"}"#), "bad-option"),
        (join(r#""pack":"../../data""#), "no-such-pack"),
        (r#"{"type":"join","game":"chess"}"#.into(), "no-such-game"),
        (r#"{"type":"join","room":"AAAA"}"#.into(), "no-such-room"),
        (r#"{"type":"watch","room":""}"#.into(), "no-such-room"),
        (format!(r#"{{"type":"join","room":{room}}}"#), "room-full"),
        (format!(r#"{{"type":"resume","token":{room}}}"#), "bad-token"),
        (r#"{"type":"key","key":"up","down":true}"#.into(), "not-a-player"),
    ];
    let mut socket = server.socket(JSON);
    let texts = cases.into_iter().map(|(text, code): (String, _)| (Message::text(text), code));
    for (message, code) in texts.chain([(Message::binary(vec![1]), "bad-message")]) {
        socket.raw.send(message.clone()).unwrap();
        assert_eq!(socket.read().unwrap()["code"], code, "{message}");
    }
    assert_eq!(socket.ping(), 0);
    for message in [json!({"type": "key", "key": "fly", "down": true}), json!({"type": "step"})] {
        ada.send(&message);
        assert_eq!(ada.message("error")["code"], "bad-message");
    }
    ada.tap_times("right", 3);
    ada.message("result");
}

#[test]
fn offering_only_unknown_subprotocols_gets_bad_version() {
    let server = Server::start(&[]);
    server.socket("labcade.v9.json").assert_closed_with("bad-version", JSON);
}

#[test]
fn a_spectator_cannot_play() {
    let server = Server::start(&[]);
    let mut ada = server.play("corridor", &lockstep());
    let mut spectator = server.watch(JSON, &ada.welcome);
    for message in [
        json!({"type": "key", "key": "right", "down": true}),
        json!({"type": "command", "text": "go"}),
        json!({"type": "pointer", "x": 1, "y": 1, "down": true}),
        json!({"type": "step"}),
    ] {
        spectator.send(&message);
        assert_eq!(spectator.message("error")["code"], "not-a-player");
    }
    assert_eq!((spectator.ping(), player_column(&ada.step(0, 1))), (json!(0), 1));
}

#[test]
fn a_seat_is_resumed_over_an_open_socket_and_after_a_lost_one_but_not_after_leaving() {
    let server = Server::start(&[]);
    let mut first = server.play("corridor", &json!({}));
    let second = server.resume(&first.welcome);
    assert_eq!(second.welcome, first.welcome);
    first.assert_closed_with("kicked", "resumed");
    let mut spectator = server.watch(JSON, &first.welcome);
    drop(second);
    spectator.scene(|scene| scene["phase"] == "paused");
    let mut third = server.resume(&first.welcome);
    spectator.scene(|scene| scene["phase"] == "playing" && scene["tick"] != 0);
    third.send(json!({"type": "leave"}));
    third.send(json!({"type": "resume", "token": first.welcome["token"]}));
    assert_eq!(third.message("error")["code"], "bad-token");
    assert_eq!(spectator.message("error")["code"], "no-such-room");
    assert_eq!(spectator.message("result")["seats"][0]["outcome"], "abandoned");
    assert_eq!(server.get("/api/rooms"), json!([]));
}

#[test]
fn a_room_fills_by_its_code_in_any_case_and_is_listed() {
    let server = Server::start(&[]);
    let mut ada = server.play("corridor", &json!({"mode": "coop"}));
    ada.scene(|scene| scene["phase"] == "waiting");
    let code = ada.welcome["room"].as_str().unwrap().to_lowercase();
    let bo =
        server.enter(BINARY, &json!({"type": "join", "room": code, "name": " B\u{7}o \n Li "}));
    assert_eq!(bo.welcome["seat"], 1);
    ada.scene(|scene| scene["phase"] == "countdown");
    let spectator = server.watch(BINARY, &ada.welcome);
    let row = server.get("/api/rooms")[0].take();
    assert_eq!((&row["players"], &row["spectators"]), (&json!(["Ada", "Bo Li"]), &json!(1)));
    drop(spectator);
    eventually(|| server.get("/api/rooms")[0]["spectators"] == 0);
}

#[test]
fn keys_sent_straight_after_a_join_are_not_lost() {
    let server = Server::start(&[]);
    let mut ada = server.socket(JSON);
    ada.send(json!({"type": "join", "game": "demolition", "pack": "corridor"}));
    ada.tap_times("right", 3);
    assert_eq!(ada.message("result")["seats"][0]["outcome"], "won");
}

#[test]
fn a_still_scene_is_repeated_just_as_it_was() {
    let server = Server::start(&[]);
    let mut ada = server.play("corridor", &json!({}));
    ada.tap_times("right", 3);
    let end = ada.scene(|scene| scene["phase"] == "won");
    assert_ne!(end["events"], json!([]));
    assert_eq!(ada.message("scene"), end);
}

#[test]
fn in_lockstep_every_tick_is_sent_and_a_bot_may_run_far_past_the_rate_limit() {
    let server = Server::start(&[]);
    let mut bot = server.play("corridor", &lockstep());
    let room = &bot.welcome["room"];
    let mut sparse = server.enter(JSON, &json!({"type": "watch", "room": room, "every": 100}));
    for tick in 0..600 {
        bot.tap("up");
        bot.step(tick, tick + 1);
    }
    let scenes = sparse.read_through(|scene| scene["tick"].as_u64() > Some(500));
    assert!(scenes.len() < 30, "{}", scenes.len());
}

/// Each scene of this pack is over 4 KB.
fn add_big_pack(server: &Server) {
    let row = |inside: &str| format!("W{inside:62}W\n");
    let wall = "W".repeat(64) + "\n";
    let map = [wall.clone(), row("PG"), row("").repeat(61), wall].concat();
    server.folder.write("levels/demolition/big/map.txt", map);
}

#[test]
fn steps_sent_ahead_wait_for_a_player_who_reads_but_not_for_one_who_never_does() {
    const TICKS: u64 = 1_000;
    let server = Server::start(&[]);
    add_big_pack(&server);
    let mut ada = server.play("big", &lockstep());
    let mut spectator = server.watch(BINARY, &ada.welcome);
    (0..TICKS).for_each(|_| ada.send(json!({"type": "step"})));
    let mut seen = ada.read_through(|scene| scene["tick"] == TICKS);
    seen.dedup_by_key(|scene| scene["tick"].clone());
    assert_eq!(seen.len() as u64, TICKS + 1);
    (0..2 * TICKS).for_each(|_| ada.send(json!({"type": "step"})));
    spectator.scene(|scene| scene["tick"] == 3 * TICKS);
}

#[test]
fn a_reader_that_stops_delays_no_one_and_then_gets_the_present_and_every_message() {
    let server = Server::start(&[]);
    // These ticks' scenes are far more than any buffer between the two ends holds.
    const TICKS: u64 = 3_000;
    add_big_pack(&server);
    let join = json!({"type": "join", "game": "demolition", "pack": "big", "options": lockstep()});
    let mut ada = server.enter(BINARY, &join);
    let mut stalled = server.watch(JSON, &ada.welcome);
    ada.step(0, TICKS);
    stalled.send(json!({"type": "ping"}));
    ada.tap("right");
    let end = ada.step(TICKS, TICKS + 1);
    ada.message("result");

    let seen = stalled.read_through_result();
    assert!(seen.len() < TICKS as usize, "nothing was dropped");
    assert!(seen.contains(&end) && seen.iter().any(|message| message["type"] == "pong"));
}

#[test]
fn binary_spectators_follow_from_whenever_they_join_and_a_stalled_one_catches_up() {
    // Each line comes back in the scene, so together they overfill every buffer on the way.
    const TICKS: u64 = 1_200;
    let server = Server::start(&[]);
    let mut ada =
        server.enter(BINARY, &json!({"type": "join", "game": "adventure", "options": lockstep()}));
    let mut say = |tick: u64| {
        ada.send(json!({"type": "command", "text": format!("{tick}{}", "😀".repeat(250))}));
        ada.step(tick, tick + 1)
    };
    let room = server.get("/api/rooms")[0]["room"].take();
    let (mut spectators, mut scenes) = (Vec::new(), Vec::new());
    for tick in 0..12 {
        spectators.push(server.enter(BINARY, &json!({"type": "watch", "room": room})));
        scenes.push(say(tick));
    }
    for (joined, spectator) in spectators.iter_mut().enumerate() {
        let mut seen = spectator.read_through(|scene| scene["tick"] == 12);
        seen.dedup_by_key(|scene| scene["tick"].clone());
        assert!(seen[1..] == scenes[joined..]);
    }
    let mut stalled = spectators.remove(0);
    drop(spectators);
    let mut last = Value::Null;
    for tick in 12..TICKS {
        last = say(tick);
        // The pings keep the stalled spectator from being dropped for silence on a slow machine.
        if tick % 100 == 0 {
            stalled.send(json!({"type": "ping"}));
        }
    }
    let is_scene = |message: &Value| message["type"] == "scene";
    let mut seen = stalled.read_through(|it| is_scene(it) && it["tick"] == TICKS);
    assert_eq!(seen.last().unwrap()["log"], last["log"]);
    seen.dedup_by_key(|scene| scene["tick"].clone());
    assert!(seen.len() < TICKS as usize - 100, "nothing was dropped");
}
