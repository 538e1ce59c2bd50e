//! What differs when the world moves by itself, and races.

use labcade_shared::scene::Phase;
use serde_json::json;

use super::{Pond, at, board, grass, lane, pack};
use crate::play::Input;

#[test]
fn centres_move_at_the_lanes_speed_and_wrap_keeping_the_overshoot() {
    let mut pond =
        Pond::real_time(&[lane("road", -90, json!([{"type": "car1", "position": 0.5}]))]);
    let mut centre = |ticks| pond.idle(ticks).first("car1").rect().x + 114 / 2;
    assert_eq!([0, 60, 60, 60].map(&mut centre), [64, -26, -116, -206 + 15 * 64]);
    assert_eq!((pond.hud("turn"), pond.first("car1").rect().y), (Some(3), 64));
}

/// A cell a second closes a gap of one cell in 60 ticks.
#[test]
fn a_vehicle_kills_on_touching_and_the_frog_lies_there_for_a_second() {
    let mut pond = Pond::real_time(&[lane("road", 64, json!([at("vehicle", 3)]))]);
    assert_eq!(pond.tap("up").idle(59).fate(), "alive");
    assert_eq!(pond.idle(1).fate(), "run-over");
    assert_eq!(pond.tap("up").idle(58).fate(), "run-over");
    assert_eq!((pond.idle(1).place(), pond.fate(), pond.hud("lives")), ((5, 0), "alive", Some(2)));
}

#[test]
fn each_hop_within_a_tick_is_judged() {
    let mut pond = Pond::real_time(&[lane("water", 0, json!([])), grass()]);
    pond.0.step(&[Input::tap(0, "up"), Input::tap(0, "up")].concat());
    assert_eq!((pond.place(), pond.fate()), ((5, 1), "drowned"));
}

#[test]
fn the_frogs_middle_must_be_on_the_log_which_carries_it_off_the_board() {
    let river = [lane("water", 64, json!([at("log1", 4)]))];
    assert_eq!(Pond::real_time(&river).idle(29).tap("up").fate(), "drowned");
    let mut pond = Pond::real_time(&river);
    assert_eq!(pond.idle(31).tap("up").idle(59).first("player").rect().x, 6 * 64);
    assert_eq!(pond.idle(269).fate(), "alive");
    assert_eq!(pond.idle(1).fate(), "swept-away");
}

#[test]
fn the_boulevard_is_safe_for_exactly_its_limit() {
    let mut pond = Pond::real_time(&[json!({"type": "boulevard", "limit": 2})]);
    assert_eq!(pond.tap("up").hud("boulevard"), Some(2));
    assert_eq!((pond.idle(119).hud("boulevard"), pond.fate()), (Some(1), "alive"));
    assert_eq!((pond.idle(1).hud("boulevard"), pond.fate()), (None, "overstayed"));
}

#[test]
fn racers_share_the_homes_and_the_highest_score_wins() {
    let mut pond = Pond::start(&pack(&[board(&[])]), 2, &[]);
    pond.tap_as(1, "up").tap("up");
    assert_eq!((pond.fate(), pond.hud("winner")), ("crashed", None));
    assert_eq!(pond.scene().hud.seats[0].number("lives"), Some(2));
    assert_eq!(pond.tap_as(1, "right up").scene().phase, Phase::Ended);
    assert_eq!(pond.hud("winner"), Some(1));
}

#[test]
fn a_race_goes_on_until_every_seat_is_out_and_equal_scores_draw() {
    let mut pond = Pond::start(&pack(&[board(&[])]), 2, &[]);
    for seat in [0, 1] {
        assert_eq!(pond.scene().all("player").count(), usize::from(2 - seat));
        for _ in 0..3 {
            pond.tap_as(seat, "left up").idle(60);
        }
    }
    assert_eq!((pond.scene().phase, pond.hud("winner")), (Phase::Ended, None));
}

#[test]
fn calling_time_ends_a_race_by_its_standing() {
    let mut pond = Pond::start(&pack(&[board(&[grass()])]), 4, &[]);
    pond.tap_as(2, "up").0.call_time();
    assert_eq!((pond.scene().phase, pond.hud("winner")), (Phase::Ended, Some(2)));
}
