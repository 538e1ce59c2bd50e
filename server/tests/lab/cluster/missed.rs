//! Tests commands and steps that are sent while a room is out of reach.

use labcade_harness::{Server, column, text};
use serde_json::{Value, json};

use super::{Nats, pair};

#[test]
fn pause_all_reaches_the_rooms_of_a_dead_node_and_a_node_that_starts_later() {
    let nats = Nats::start();
    let [mut a, b, c] = nats.three();
    let [(_ada, welcome), (mut bo, _)] = pair(&a, &b, json!({}));
    bo.phase("playing");
    a.kill();
    b.admin("POST pause", "").ok();
    let is_paused = |node: &Server| node.overview()["load"]["all_paused"] == true;
    let d = nats.add("d");
    assert!([&b, &c, &d].into_iter().all(is_paused));
    let mut ada = c.resume(&welcome);
    // A room that went on would count down at once. A paused scene repeats about once a second.
    (0..3).for_each(|_| assert_eq!(ada.message("scene")["phase"], "paused"));
    d.admin("POST resume", "").ok();
    ada.phase("playing");
}

#[test]
fn erasing_and_renaming_reach_a_room_whose_node_has_just_died() {
    let nats = Nats::start();
    let [mut a, b, c] = nats.three();
    let [(_ada, adas), (_bo, bos)] = pair(&a, &b, json!({}));
    let [ada, bo] = ["Ada", "Bo"].map(|name| text(&b.person(name)["id"]).to_owned());
    a.kill();
    b.admin(&format!("DELETE players/{ada}"), "").ok();
    c.admin(&format!("PUT players/{bo}/name"), r#"{"name":"Polite"}"#).ok();
    let names = |scene: &Value| column(&scene["players"], "name") == ["", "Polite"];
    c.resume(&bos).wait_for(|message| message["type"] == "scene" && names(message));
    assert_eq!(
        c.connect(json!({"type": "resume", "token": adas["token"]})).answer_code(),
        "bad-token"
    );
}

#[test]
fn a_relayed_bots_step_outlives_nats_and_a_handover() {
    let mut nats = Nats::start();
    let [mut a, b, _c] = nats.three();
    let [(mut ada, _), (mut bot, _)] = pair(&a, &b, json!({"clock": "lockstep"}));
    let tick = bot.phase("playing")["tick"].as_u64().unwrap();
    let step = json!({"type": "step"});
    nats.kill();
    bot.phase("paused");
    [&mut ada, &mut bot].into_iter().for_each(|it| it.send(step.clone()));
    nats.start_again();
    bot.wait_for(|scene| scene["tick"] == tick + 1);

    // This step waits for Ada's step, and is played once she is gone.
    bot.send(step);
    a.terminate();
    bot.wait_for(|scene| scene["tick"] == tick + 2);
}
