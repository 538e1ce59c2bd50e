//! Tests races, and the rules that differ when the world moves by itself.

use labcade_shared::scene::Phase;
use serde_json::json;

use super::{TestMatch, at, board, grass, lane, pack};
use crate::play::Input;

#[test]
fn centres_move_at_the_lanes_speed_and_wrap_keeping_the_overshoot() {
    let mut game =
        TestMatch::real_time(&[lane("road", -90, json!([{"type": "car1", "position": 0.5}]))]);
    let mut centre = |ticks| game.idle(ticks).first("car1").rect().x + 114 / 2;
    assert_eq!([0, 60, 60, 60].map(&mut centre), [64, -26, -116, -206 + 15 * 64]);
    assert_eq!((game.hud("turn"), game.first("car1").rect().y), (Some(3), 64));
}

/// At one cell a second, the vehicle closes a gap of one cell in 60 ticks.
#[test]
fn a_vehicle_kills_on_touching_and_the_frog_lies_there_for_a_second() {
    let mut game = TestMatch::real_time(&[lane("road", 64, json!([at("vehicle", 3)]))]);
    assert_eq!(game.tap("up").idle(59).fate(), "alive");
    assert_eq!(game.idle(1).fate(), "run-over");
    assert_eq!(game.tap("up").idle(58).fate(), "run-over");
    assert_eq!((game.idle(1).place(), game.fate(), game.hud("lives")), ((5, 0), "alive", Some(2)));
}

#[test]
fn each_hop_within_a_tick_is_judged() {
    let mut game = TestMatch::real_time(&[lane("water", 0, json!([])), grass()]);
    game.0.step(&[Input::tap(0, "up"), Input::tap(0, "up")].concat());
    assert_eq!((game.place(), game.fate()), ((5, 1), "drowned"));
}

#[test]
fn the_frogs_middle_must_be_on_the_log_which_carries_it_off_the_board() {
    let river = [lane("water", 64, json!([at("log1", 4)]))];
    assert_eq!(TestMatch::real_time(&river).idle(29).tap("up").fate(), "drowned");
    let mut game = TestMatch::real_time(&river);
    assert_eq!(game.idle(31).tap("up").idle(59).first("player").rect().x, 6 * 64);
    assert_eq!(game.idle(269).fate(), "alive");
    assert_eq!(game.idle(1).fate(), "swept-away");
}

#[test]
fn the_boulevard_is_safe_for_exactly_its_limit() {
    let mut game = TestMatch::real_time(&[json!({"type": "boulevard", "limit": 2})]);
    assert_eq!(game.tap("up").hud("boulevard"), Some(2));
    assert_eq!((game.idle(119).hud("boulevard"), game.fate()), (Some(1), "alive"));
    assert_eq!((game.idle(1).hud("boulevard"), game.fate()), (None, "overstayed"));
}

#[test]
fn racers_share_the_homes_and_the_highest_score_wins() {
    let mut game = TestMatch::start(&pack(&[board(&[])]), 2, &[]);
    game.tap_as(1, "up").tap("up");
    assert_eq!((game.fate(), game.hud("winner")), ("crashed", None));
    assert_eq!(game.scene().hud.seats[0].number("lives"), Some(2));
    assert_eq!(game.tap_as(1, "right up").scene().phase, Phase::Ended);
    assert_eq!(game.hud("winner"), Some(1));
}

#[test]
fn a_race_goes_on_until_every_seat_is_out_and_equal_scores_draw() {
    let mut game = TestMatch::start(&pack(&[board(&[])]), 2, &[]);
    for seat in [0, 1] {
        assert_eq!(game.scene().all("player").count(), usize::from(2 - seat));
        for _ in 0..3 {
            game.tap_as(seat, "left up").idle(60);
        }
    }
    assert_eq!((game.scene().phase, game.hud("winner")), (Phase::Ended, None));
}

#[test]
fn calling_time_ends_a_race_by_its_standing() {
    let mut game = TestMatch::start(&pack(&[board(&[grass()])]), 4, &[]);
    game.tap_as(2, "up").0.call_time();
    assert_eq!((game.scene().phase, game.hud("winner")), (Phase::Ended, Some(2)));
}
