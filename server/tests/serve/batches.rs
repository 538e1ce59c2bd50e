//! Spectators get several ticks in a write, and miss none.

use labcade_harness::{BINARY, JSON, Server};
use labcade_shared::codec::Decoder;
use serde_json::json;
use tungstenite::Message;

#[test]
fn each_batch_tells_of_all_its_ticks_however_quiet() {
    for (flags, batch) in [(&[][..], 6), (&["--spectator-batch=1"], 1)] {
        let server = Server::start(flags);
        let ada = server.play("corridor", &json!({}));
        let mut spectator = server.watch(BINARY, &ada.welcome);
        let (mut decoder, mut ticks) = (Decoder::default(), Vec::new());
        while ticks.len() < 10 {
            if let Message::Binary(records) = spectator.raw.read().unwrap() {
                decoder.decode(&records, |_| {}).unwrap();
                ticks.push(decoder.scene().unwrap().tick);
            }
        }
        // The keyframe comes at once, and the first batch may be short.
        assert!(ticks[1..].windows(2).all(|pair| pair[1] - pair[0] == batch), "{ticks:?}");
    }
}

#[test]
fn json_spectators_get_each_scene_that_a_player_does_from_whenever_they_join() {
    let server = Server::start(&[]);
    // The corridor's scenes are few and small, so the unread ones never make a slow reader.
    let mut ada = server.play("corridor", &json!({}));
    let (mut scenes, mut spectators) = (Vec::new(), Vec::new());
    // There are more spectators than batches, so some join a batch that has begun.
    for seq in 1..=14 {
        spectators.push(server.watch(JSON, &ada.welcome));
        ada.send(json!({"type": "key", "key": "up", "down": seq % 2 == 1, "seq": seq}));
        scenes.extend(ada.read_through(|scene| scene["acks"][0]["seq"] == seq));
    }
    for spectator in &mut spectators {
        let seen = spectator.read_through(|scene| Some(scene) == scenes.last());
        assert!(scenes.ends_with(&seen[1..]) && seen.len() > 1, "{} scenes", seen.len());
        assert!(seen[0]["tick"].as_u64() < seen[1]["tick"].as_u64());
        assert!(scenes[scenes.len() - seen.len()]["tick"].as_u64() <= seen[0]["tick"].as_u64());
    }
}
