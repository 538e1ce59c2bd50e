//! Hosts a room on one node, and plays, watches and resumes it through the others.

use labcade_harness::{BINARY, Host, column, text};
use serde_json::json;

use super::Nats;

#[test]
fn a_hosted_room_is_played_watched_listed_and_resumed_on_other_nodes() {
    let nats = Nats::start();
    let [a, b, c] = &nats.three();
    let mut host = Host::start(a, json!({}));
    let (mut ada, mut spectator) = (host.seat(b, "Ada"), c.watch(BINARY, &host.hosting));
    host.play_to(10);
    ada.send(json!({"type": "note", "text": "relayed"}));
    ada.tap("left");
    let tick = host.play_until(|request| request["inputs"][0]["key"] == "left")["tick"].take();
    spectator.scene(|scene| scene["entities"][0]["x"] == tick);

    assert_eq!(c.get("/api/rooms"), json!([]));
    b.admin(&format!("POST rooms/{}/list", text(&host.hosting["room"])), "").ok();
    assert_eq!(column(&c.get("/api/rooms"), "pack"), ["Dot"]);

    host.resume(c);
    host.answer(json!({"phase": "won", "scores": [4]}));
    let result = ada.message("result");
    assert_eq!(result["seats"], json!([{"name": "Ada", "score": 4, "outcome": "won"}]));
    let replay = c.replay_as(text(&ada.welcome["player"]), text(&result["replay"])).replay();
    assert_eq!(replay.notes()[0].text, "relayed");

    host.socket.send(Host::game("Dash", &["fire"]));
    let start = host.socket.message("start");
    host.reply(&start, json!({}));
    assert_eq!(spectator.message("welcome")["keys"], json!(["fire"]));
    assert_eq!(ada.message("welcome")["token"], ada.welcome["token"]);
    ada.tap("fire");
    host.play_until(|request| request["inputs"][0]["key"] == "fire");
}

#[test]
fn a_hosted_match_is_interrupted_and_keeps_its_replay_when_its_node_stops() {
    let nats = Nats::start();
    let [mut a, b, _c] = nats.three();
    let mut host = Host::start(&a, json!({}));
    let mut ada = host.seat(&b, "Ada");
    host.play_to(10);
    let id = ada.scene(|scene| scene["tick"] == 10)["match"].take();
    a.terminate();
    let rows = labcade_harness::until("the result is stored", || {
        Some(b.export("")).filter(|it| !it.is_empty())
    });
    assert_eq!(rows[0]["outcome"], "interrupted");
    assert_eq!(b.replay_scenes(&id).last().unwrap()["tick"], 10);
}
