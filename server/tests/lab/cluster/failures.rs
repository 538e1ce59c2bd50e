//! Kills, freezes and stops nodes and NATS in the middle of a match.

use std::time::Instant;

use labcade_harness::{JSON, Server, Socket, column, player_cell, signal, until};
use labcade_shared::replay::Replay;
use serde_json::{Value, json};

use super::{Nats, TIMEOUTS, pair, results_csv};

/// Has Ada take one of her two steps, and waits until that would survive a crash.
fn go_halfway(ada: &mut Socket) -> Value {
    ada.phase("playing");
    ada.tap("right");
    let tick = ada.wait_for(|scene| player_cell(scene, 0) == Some((2, 1)))["tick"].as_u64();
    ada.wait_for(|scene| scene["tick"].as_u64() > tick.map(|tick| tick + 120))
}

/// Ada's last step wins, and each node then has the one result and the same whole replay.
fn finish(ada: &mut Socket, others: &mut [&mut Socket], nodes: &[&Server]) {
    assert_eq!(player_cell(&ada.phase("playing"), 0), Some((2, 1)));
    ada.tap("right");
    let result = ada.message("result");
    assert_eq!(column(&result["seats"], "outcome"), ["won", "won"]);
    for socket in others {
        let messages = socket.read_through_result();
        assert!(messages.iter().all(|it| it["type"] != "welcome"));
        assert_eq!(messages.last(), Some(&result));
    }
    let (export, replay) = (nodes[0].export(""), nodes[0].replay_file(&result["replay"]));
    assert_eq!(Vec::from_iter(export.iter().map(|row| &row["player"])), ["Ada", "Bo"]);
    assert_eq!(Replay::open(replay.clone()).unwrap().ticks().to_string(), export[0]["ticks"]);
    for node in nodes {
        assert_eq!(results_csv(node), results_csv(nodes[0]));
        assert_eq!(node.replay_file(&result["replay"]), replay);
    }
}

#[test]
fn a_match_outlives_its_node_and_only_that_nodes_clients_reconnect() {
    let nats = Nats::start();
    let [mut a, b, c] = nats.three();
    let [(mut ada, welcome), (mut bo, _)] = pair(&a, &b, json!({}));
    let mut spectators = [&b, &c].map(|node| node.watch(JSON, &welcome));
    go_halfway(&mut ada);
    bo.phase("playing");
    a.kill();
    let killed = Instant::now();
    bo.phase("paused");
    let mut ada = until("her seat is found", || {
        let mut socket = c.connect(json!({"type": "resume", "token": welcome["token"]}));
        (socket.read().unwrap()["type"] == "welcome").then_some(socket)
    });
    assert!(killed.elapsed() > TIMEOUTS.scale(5), "a takeover waits");
    assert_eq!(b.metric("rooms") + c.metric("rooms"), 1);
    let [first, second] = &mut spectators;
    finish(&mut ada, &mut [&mut bo, first, second], &[&b, &c]);

    a.start_again_by(&mut nats.node("a"));
    assert_eq!(results_csv(&a), results_csv(&b));
    assert_eq!(a.get("/api/replays"), b.get("/api/replays"));
    assert_eq!(a.metric("rooms"), 0);
}

#[test]
fn a_finished_room_that_moves_tells_no_one_its_result_again() {
    let nats = Nats::start();
    let [mut a, b, c] = nats.three();
    let [(mut ada, welcome), (bo, _)] = pair(&a, &b, json!({}));
    let mut stayers = [bo, b.watch(JSON, &welcome), c.watch(JSON, &welcome)];
    ada.phase("playing");
    ada.tap_times("right", 2);
    let results = stayers.each_mut().map(|socket| socket.message("result"));
    a.terminate();
    let mut ada = c.resume(&welcome);
    assert_eq!(ada.message("result"), results[0]);
    // Bo has his seat again once he is present.
    ada.tap("restart");
    for socket in &mut stayers {
        let messages = socket.read_through(|it| {
            it["hud"]["seats"][0]["rematch"] == true && it["players"][1]["present"] == true
        });
        assert!(messages.iter().all(|it| it["type"] != "result"));
    }
}

#[test]
fn a_room_can_be_rewound_while_it_moves() {
    let nats = Nats::start();
    let [mut a, b, c] = nats.three();
    let [(mut ada, _), (_bo, _)] = pair(&a, &b, json!({}));
    let scene = go_halfway(&mut ada);
    a.kill();
    let replay = Replay::open(c.replay_file(&scene["match"])).unwrap();
    assert!(replay.ticks() > 0);
    assert_eq!(c.admin("GET /api/replays/m0", "").status, 404);
}

#[test]
fn a_frozen_owner_plays_no_tick_of_a_room_that_has_moved() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    let [(mut ada, welcome), (mut bo, _)] = pair(a, b, json!({}));
    go_halfway(&mut ada);
    signal(&a.child, "STOP");
    until("it has moved", || (b.metric("rooms") + c.metric("rooms") == 1).then_some(()));
    // This step would win at once if the old owner played on.
    ada.tap("right");
    signal(&a.child, "CONT");
    let last = ada.read_until_closed().into_iter().rfind(|it| it["type"] == "scene").unwrap();
    assert_eq!((&last["phase"], player_cell(&last, 0)), (&json!("paused"), Some((2, 1))));
    assert_eq!(a.metric("rooms"), 0);
    finish(&mut a.resume(&welcome), &mut [&mut bo], &[a, b, c]);
}

#[test]
fn matches_pause_while_nats_is_away_and_nothing_is_lost() {
    let mut nats = Nats::start();
    let [a, b, c] = &nats.three();
    let [(mut ada, welcome), (mut bo, _)] = pair(a, b, json!({}));
    let mut spectator = c.watch(JSON, &welcome);
    let [cy] = c.enrol(["Cy"]);
    go_halfway(&mut ada);
    bo.phase("playing");
    spectator.phase("playing");
    nats.kill();
    let paused = [&mut ada, &mut bo, &mut spectator].map(|socket| {
        assert!(socket.message("notice")["text"].to_string().contains("paused"));
        socket.phase("paused")
    });
    // A paused scene repeats about once a second, so these outlast the wait for a takeover.
    (0..8).for_each(|_| assert_eq!(ada.message("scene"), paused[0]));
    assert_eq!(b.http("GET /healthz", &[], "").status, 503);
    assert_eq!(b.join(json!({})).answer_code(), "server-full");
    assert_eq!(b.admin("PUT roster", "Name\nDi\n").status, 503);
    assert_eq!(b.admin("POST pause", "").status, 503);
    assert!(b.overview()["load"]["faults"].to_string().contains("NATS"));

    nats.start_again();
    assert_eq!(ada.phase("countdown")["tick"], paused[0]["tick"]);
    assert_eq!([a, b, c].map(|node| node.metric("rooms")), [1, 0, 0]);
    let start = player_cell(&bo.phase("playing"), 1).unwrap();
    bo.tap("down");
    ada.wait_for(|scene| player_cell(scene, 1) == Some((start.0, 2)));
    finish(&mut ada, &mut [&mut bo, &mut spectator], &[a, b, c]);
    assert_eq!(nats.add("d").get_as(&cy, "/api/me")["name"], "Cy");
}

#[test]
fn a_match_that_ends_as_nats_goes_has_its_result_when_it_returns() {
    let mut nats = Nats::start();
    let [a, b, _] = &nats.three();
    let [(mut ada, _), (mut bo, _)] = pair(a, b, json!({"clock": "lockstep"}));
    bo.phase("playing");
    bo.send(json!({"type": "leave"}));
    ada.scene(|scene| scene["phase"] == "playing" && scene["players"][1]["name"] == "");
    ada.tap_times("right", 2);
    signal(&nats.child, "STOP");
    (0..60).for_each(|_| ada.send(json!({"type": "step"})));
    ada.phase("won");
    assert_eq!(ada.wait_for(|it| it["type"] != "scene")["type"], "notice", "no result yet");
    nats.kill();
    nats.start_again();
    assert_eq!(ada.message("result")["seats"][0]["outcome"], "won");
    until("the other node has it", || (b.export("").len() == 2).then_some(()));
}

#[test]
fn sigterm_hands_rooms_over_at_the_very_tick() {
    let nats = Nats::start();
    let [mut a, b, c] = nats.three();
    let lockstep = json!({"type": "join", "game": "frogger", "options": {"clock": "lockstep"}});
    let mut bots: Vec<_> = (1..=12).map(|_| a.enter(JSON, &lockstep).with_welcome()).collect();
    for ((bot, _), ticks) in bots.iter_mut().zip(1..) {
        (0..ticks).for_each(|_| bot.send(json!({"type": "step"})));
        bot.wait_for(|scene| scene["tick"] == ticks);
    }
    let [(mut ada, welcome), (mut bo, _)] = pair(&a, &b, json!({}));
    go_halfway(&mut ada);
    bo.phase("playing");
    a.terminate();
    assert_eq!(nats.released_rooms(), 0);
    finish(&mut b.resume(&welcome), &mut [&mut bo], &[&b, &c]);
    for ((_, welcome), ticks) in bots.iter().zip(1..) {
        assert_eq!(b.resume(welcome).message("scene")["tick"], ticks);
    }
}

#[test]
fn rooms_wait_in_nats_while_there_is_no_node() {
    let nats = Nats::start();
    let [mut a, mut b, mut c] = nats.three();
    let [(mut ada, welcome), (_bo, bos_welcome)] = pair(&a, &b, json!({}));
    go_halfway(&mut ada);
    [&mut a, &mut b, &mut c].into_iter().for_each(Server::terminate);
    let d = nats.add("d");
    let (mut ada, mut bo) = (d.resume(&welcome), d.resume(&bos_welcome));
    finish(&mut ada, &mut [&mut bo], &[&d]);
    [ada, bo].iter_mut().for_each(|socket| socket.send(json!({"type": "leave"})));
    until("its journal and packs are gone", || {
        let left = nats.messages().into_iter().map(|message| message.subject);
        (left.filter(|it| it.contains("journal") || it.contains("packs")).count() == 0)
            .then_some(())
    });
}

impl Nats {
    /// Counts the journals whose last entry says that the owner gave the room up.
    fn released_rooms(&self) -> usize {
        let mut tips = std::collections::HashMap::new();
        for message in self.messages().into_iter().filter(|it| it.subject.contains("journal")) {
            tips.insert(message.subject, message.headers.contains_key("Labcade-Released"));
        }
        assert!(!tips.is_empty());
        tips.into_values().filter(|&is_released| is_released).count()
    }
}
