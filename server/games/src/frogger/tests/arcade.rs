//! Tests the mode `arcade`, and the boards' fields that came with it.

use std::collections::BTreeSet;

use labcade_shared::scene::{Event, Phase};
use serde_json::json;

use super::{TURNS, TestMatch, at, board, classic, grass, lane, pack, with};
use crate::{
    frogger::Frogger,
    pack::{Pack, shipped_files},
    play::Run,
    tapping::{assert_art_is_complete, scenes},
    testing,
};

const ARCADE: (&str, &str) = ("mode", "arcade");

#[test]
fn the_default_pack_plays_eight_boards_three_times_and_solve_loses_no_life() {
    let pack = classic();
    for difficulty in ["easy", "normal", "hard"] {
        let setup = testing::setup(&pack, 0, None, &[ARCADE, ("difficulty", difficulty)]);
        let inputs = pack.levels.solve(&setup).unwrap();
        let (mut run, mut grids) = (Run::start(&pack, &setup).unwrap(), BTreeSet::new());
        for tick in inputs.chunk_by(|a, b| a.tick == b.tick) {
            testing::play(&mut run, tick, 0);
            grids.insert(run.scene().grid.tiles().to_vec());
        }
        let hud = ["lives", "board", "lap"].map(|name| run.scene().hud.shared.number(name));
        assert_eq!((run.scene().phase, hud), (Phase::Won, [Some(5), Some(24), Some(3)]));
        assert_eq!(grids.len(), 8);
        println!("{difficulty}: {} s", run.scene().tick / 60);
    }
}

#[test]
fn the_tour_can_be_won_in_the_other_modes_too() {
    let report = Pack::check(&Frogger, shipped_files("frogger", "tour").unwrap()).1;
    assert_eq!((report.errors, report.warnings), (vec![], vec![]));
}

#[test]
fn a_packs_own_boards_come_round_a_quarter_faster_on_each_lap() {
    let road = lane("road", 60, json!([at("vehicle", 8)]));
    let mut game = TestMatch::start(&pack(&[board(&[road])]), 1, &[ARCADE]);
    for speed in [240, 300, 360] {
        assert_eq!(game.first("vehicle").x.velocity, speed);
        game.tap("up up right up up");
    }
    assert_eq!(game.scene().phase, Phase::Won);
}

#[test]
fn each_frog_has_its_own_clock_and_scores_what_is_left_of_it() {
    let pack = pack(&[with(board(&[]), json!({"clock": 5}))]);
    let mut game = TestMatch::start(&pack, 1, &[ARCADE]);
    assert_eq!((game.idle(299).hud("clock"), game.fate()), (Some(1), "alive"));
    assert_eq!(game.idle(1).fate(), "timed-out");
    assert_art_is_complete(&pack, &[game.scene().clone()]);
    assert_eq!((game.idle(60).hud("clock"), game.hud("lives")), (Some(5), Some(2)));
    assert_eq!(game.tap("up").hud("score"), Some(10 + 50 + 4 * 10));
    assert_eq!(TestMatch::start(&pack, 1, &[]).idle(400).fate(), "alive");
}

#[test]
fn each_frog_has_one_leap() {
    let mut game = TestMatch::start(&pack(&[board(&vec![grass(); 6])]), 1, &[ARCADE]);
    assert_eq!(game.tap("down jump").hud("leaps"), Some(1), "a leap off the board is not spent");
    assert_eq!((game.tap("up jump").place(), game.hud("leaps")), ((5, 4), Some(0)));
    assert_eq!((game.tap("jump").place(), game.scene().events.len()), ((5, 4), 0));
    assert_eq!(game.tap("up up up").hud("leaps"), Some(1));
}

#[test]
fn a_board_sets_lives_in_every_mode_but_not_again_on_a_later_lap() {
    let boards = [7, 2].map(|lives| with(board(&[]), json!({"lives": lives})));
    for options in [&[][..], &[TURNS], &[ARCADE]] {
        let mut game = TestMatch::start(&pack(&boards), 1, options);
        assert_eq!(game.hud("lives"), Some(7));
        assert_eq!(game.tap("up right up").hud("lives"), Some(2));
        assert_eq!(game.tap("up right up").hud("lives"), Some(2));
    }
}

#[test]
fn a_deadly_alligator_kills_from_its_tail_too() {
    for (deadly, fate) in [(false, "alive"), (true, "eaten")] {
        let alligator = with(at("alligator", 6), json!({"length": 3, "deadly": deadly}));
        let river = [lane("water", 0, json!([alligator]))];
        assert_eq!(TestMatch::real_time(&river).tap("up").fate(), fate);
        assert_eq!(TestMatch::turns(&river).tap("up").fate(), fate);
    }
}

#[test]
fn a_lap_has_all_its_art_alone_and_in_a_race() {
    let pack = classic();
    for seats in [1, 4] {
        let setup = testing::setup(&pack, 0, Some(seats), &[ARCADE]);
        let played = scenes(&pack, &setup, &pack.levels.solve(&setup).unwrap(), 12_000);
        let cleared = played.iter().filter(|it| it.events.iter().any(|it| it.kind == Event::LEVEL));
        assert!(cleared.count() >= 8);
        assert_art_is_complete(&pack, &played.into_iter().step_by(10).collect::<Vec<_>>());
    }
}
