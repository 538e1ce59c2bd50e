//! A room in which nothing happens is seldom visited, and no client can tell.

use labcade_match::{Clock, SEAT_HOLD, seconds};
use serde_json::json;

use super::server::{Client, Server, join, send};

fn room_clock(server: &mut Server) -> Clock {
    server.fixture.engine().rooms.local().next().unwrap().1.state.clock()
}

/// Lets ten seconds pass. Returns how often the room was visited, and the longest wait for a scene.
fn watch(server: &mut Server, client: &mut Client) -> (usize, Clock) {
    let (mut visits, mut wait, mut longest) = (0, 0, 0);
    for _ in 0..seconds(10) {
        let before = room_clock(server);
        server.pass(1);
        visits += usize::from(room_clock(server) != before);
        wait += 1;
        while let Ok(message) = client.read() {
            if message.is_text() {
                longest = std::mem::take(&mut wait).max(longest);
            }
        }
    }
    (visits, longest.max(wait))
}

#[test]
fn a_room_that_waits_is_seldom_visited_and_still_sends_a_scene_each_second() {
    let joins = [
        (json!({"type": "join", "game": "runner", "options": {"clock": "lockstep"}}), 30),
        (json!({"type": "join", "game": "arena"}), 30),
        (json!({"type": "join", "game": "frogger", "holds": true}), 30),
        (json!({"type": "join", "game": "adventure"}), 60),
    ];
    for (join, most_visits) in joins {
        let mut server = Server::new();
        let mut client = server.connect(&join);
        server.pass(seconds(2));
        let (visits, longest_wait) = watch(&mut server, &mut client);
        assert!(
            visits <= most_visits && longest_wait < seconds(1),
            "{join}: {visits}, {longest_wait}"
        );
    }

    let mut server = Server::new();
    let mut client = server.connect(&join());
    server.pass(seconds(2));
    assert_eq!(watch(&mut server, &mut client).0, 600);
}

#[test]
fn a_line_typed_after_a_rest_applies_at_once_and_no_tick_is_lost() {
    let mut server = Server::new();
    let mut client = server.connect(&json!({"type": "join", "game": "adventure"}));
    server.next(&mut client, "welcome");
    let opened_at = server.fixture.engine().now - room_clock(&mut server);
    for (seq, rest) in [(1, 200), (2, 207), (3, 44)] {
        server.pass(rest);
        send(&mut client, &json!({"type": "command", "text": "look", "seq": seq}));
        let played = server.fixture.engine().now - opened_at;
        let mut scenes = std::iter::repeat_with(|| server.next(&mut client, "scene"));
        let ack = scenes.find(|scene| scene["acks"][0]["seq"] == seq).unwrap()["acks"][0].take();
        assert_eq!(ack["tick"], played + 1);
    }
}

#[test]
fn a_seat_in_a_room_at_rest_is_held_for_exactly_its_time() {
    let mut server = Server::new();
    let mut client = server.connect(&join());
    server.next(&mut client, "welcome");
    let engine = server.fixture.engine();
    let id = engine.connections.open().next().unwrap().id;
    engine.remove_connection(id);
    let is_held = |server: &mut Server| {
        server.fixture.engine().rooms.local().any(|(_, it)| it.state.holder(0).is_some())
    };
    server.pass(SEAT_HOLD - 1);
    assert!(is_held(&mut server));
    server.pass(1);
    assert!(!is_held(&mut server));
}
