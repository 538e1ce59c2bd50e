//! Tests contests whose rooms are on several nodes.

use serde_json::json;

use super::Nats;
use crate::contests::{Contest, enrol_many, wait_for_play, win};

#[test]
fn a_heat_starts_on_every_node_and_no_one_gets_two_rooms() {
    let nats = Nats::start();
    let nodes = nats.three();
    let codes = enrol_many(&nodes[0], 6);
    let heat = Contest::create(&nodes[1], json!({"kind": "heat", "time_limit": 170}));
    // Each student joins on every node at once, and one of those sockets keeps the seat.
    let joins = codes.iter().flat_map(|code| nodes.iter().map(|node| node.join(heat.join(code))));
    let mut joins: Vec<_> = joins.collect();
    let rooms: Vec<_> = joins.iter_mut().map(|it| it.message("welcome")["room"].take()).collect();
    assert!(rooms.chunks(3).all(|own| own[0] == own[1] && own[1] == own[2]), "{rooms:?}");
    assert_eq!(nodes.iter().map(|node| node.metric("rooms")).sum::<u64>(), 6);
    let seats = codes.iter().zip(nodes.iter().cycle()).map(|(code, node)| heat.enter(node, code));
    let mut seats: Vec<_> = seats.collect();
    heat.once(&nodes[2], "all are ready", |it| it["counts"]["ready"] == 6);
    heat.post(&nodes[2], "start");
    for seat in &mut seats {
        wait_for_play(seat);
        win(seat);
    }
    heat.refuses(&nodes[1], &codes[0], "you have played");
    for node in &nodes {
        assert_eq!(heat.cells(node, &["attempts"]), ["1"; 6]);
    }
}

#[test]
fn a_tournament_is_played_once_and_goes_on_without_the_node_that_conducted_it() {
    let nats = Nats::start();
    let mut oldest = nats.add("eldest");
    let [a, b, c] = nats.three();
    let proposal = json!({
        "kind": "tournament", "game": "arena", "format": "round-robin", "options": {"duration": "10"},
        "entrants": [{"bot": "easy"}, {"bot": "hard"}, {"bot": "easy"}], "seed": 1,
    });
    let [first, second] = [(); 2].map(|()| Contest::create(&a, proposal.clone()));
    first.post(&b, "start");
    let table = first.ended(&c)["table"].take();
    assert_eq!(a.export("").len(), 6, "each bout was played once");
    oldest.kill();
    second.post(&b, "start");
    assert_eq!(second.ended(&c)["table"], table);
    assert_eq!(a.export("").len(), 12);
}
