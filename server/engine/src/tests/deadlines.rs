//! Time-outs, overload, and games whose rules fail.

use std::sync::Arc;

use labcade_game_api::{
    game::{LoadedPack, Match},
    play::{Input, Setup, SetupError, StepError},
};
use labcade_match::seconds;
use labcade_shared::{
    Seat, Tick,
    message::Join,
    scene::{Event, Scene},
};
use serde_json::{Value, json};

use super::{
    fixture::plan,
    server::{Server, join, send},
};
use crate::connection::Role;

#[test]
fn a_socket_has_ten_seconds_to_join_however_much_it_pings() {
    let mut server = Server::new();
    let mut client = server.connect(&json!({"type": "ping"}));
    server.next(&mut client, "pong");
    server.pass(seconds(5));
    send(&mut client, &json!({"type": "ping"}));
    let time =
        server.time_to_close(|it| if let Role::Idle { since } = it.role { since } else { 0 });
    assert!((seconds(10)..seconds(11)).contains(&time), "{time}");
    assert!(server.next(&mut client, "error")["message"].to_string().contains("10 seconds"));
}

#[test]
fn a_silent_player_is_dropped_after_thirty_seconds_and_the_room_goes_when_the_hold_ends() {
    let mut server = Server::new();
    let mut client = server.connect(&join());
    server.next(&mut client, "welcome");
    let time = server.time_to_close(|connection| connection.heard_at);
    assert!((seconds(30)..seconds(31)).contains(&time), "{time}");
    server.pass(seconds(60));
    assert_eq!(server.counts(), [1, 1, 0]);
    server.pass(seconds(61));
    assert_eq!(server.counts(), [0, 0, 0]);
}

#[test]
fn a_match_between_bots_closes_when_no_one_has_watched_for_a_while() {
    let mut server = Server::new();
    let options = json!({"mode": "versus", "bot0": "hunter", "bot1": "rookie"});
    let mut client =
        server.connect(&json!({"type": "join", "game": "demolition", "options": options}));
    assert_eq!(server.next(&mut client, "welcome")["seat"], Value::Null);
    server.pass(seconds(22));
    assert_eq!(server.counts()[0], 1);
    send(&mut client, &json!({"type": "leave"}));
    server.pass(seconds(22));
    assert_eq!(server.counts()[0], 0);
}

#[test]
fn under_overload_newcomers_are_refused_and_a_player_can_still_resume() {
    let mut server = Server::new();
    let mut player = server.connect(&join());
    let token = server.next(&mut player, "welcome")["token"].take();
    server.fixture.engine().shedder.pin_at_worst();
    let mut newcomer = server.connect(&join());
    assert_eq!(server.next(&mut newcomer, "error")["code"], "server-full");
    let mut resumed = server.connect(&json!({"type": "resume", "token": token}));
    server.next(&mut resumed, "welcome");
}

/// These rules go wrong on the tick of any input.
#[derive(Clone, Copy)]
enum Faulty {
    Panics,
    ReturnsError,
}

impl LoadedPack for Faulty {
    fn start(&self, _: &Setup) -> Result<Box<dyn Match>, SetupError> {
        Ok(Box::new(*self))
    }
}

impl Match for Faulty {
    fn step(&mut self, _: Tick, _: &[Input], _: &mut Vec<Event>) {}

    fn try_step(&mut self, _: Tick, inputs: &[Input], _: &mut Vec<Event>) -> Result<(), StepError> {
        match self {
            _ if inputs.is_empty() => Ok(()),
            Self::Panics => panic!("these rules are meant to panic"),
            Self::ReturnsError => Err(StepError("these rules are meant to fail".into())),
        }
    }

    fn draw(&self, _: &mut Scene) {}

    fn score(&self, _: Seat) -> i64 {
        0
    }

    fn call_time(&mut self) {}
}

#[test]
fn a_panic_or_a_failed_step_ends_its_own_room_only() {
    for rules in [Faulty::Panics, Faulty::ReturnsError] {
        let mut server = Server::new();
        let mut bystander = server.connect(&join());
        server.next(&mut bystander, "welcome");
        let mut faulty =
            plan(&Join { game: Some("demolition".into()), ..Join::default() }).unwrap();
        faulty.pack.levels = Arc::new(rules);
        let room = server.open(faulty);
        let mut victim = server.connect(&json!({"type": "join", "room": room}));
        let key = json!({"type": "key", "key": "right", "down": true, "seq": 1});
        send(&mut victim, &key);
        assert_eq!(server.next(&mut victim, "error")["code"], "no-such-room");
        assert_eq!(server.next(&mut victim, "result")["seats"][0]["outcome"], "interrupted");
        send(&mut bystander, &key);
        assert!((0..60).any(|_| server.next(&mut bystander, "scene")["acks"][0]["seq"] == 1));
    }
}
