//! Tests `solve`, and the warnings that `check` takes from it.

use std::fs;

use labcade_shared::scene::Phase;
use serde_json::{Value, json};

use super::{at, board, classic, grass, lane, pack, with};
use crate::{
    frogger::{
        fields::Parser,
        gameplay::{FroggerMatch, MatchSettings},
        solve,
    },
    pack::{Pack, PackFiles, Report, json},
    play::Run,
    testing,
};

const MODES: [&str; 2] = ["realtime", "turns"];

/// Feeds the solver's inputs to a fresh match, which must be won without losing a life.
fn solve(pack: &Pack, mode: &str, difficulty: &str) -> Result<(), String> {
    let setup = testing::setup(pack, 0, None, &[("mode", mode), ("difficulty", difficulty)]);
    let mut run = Run::start(pack, &setup).unwrap();
    testing::play(&mut run, &pack.levels.solve(&setup)?, 0);
    assert_eq!((run.scene().phase, run.scene().hud.shared.number("lives")), (Phase::Won, Some(3)));
    Ok(())
}

fn assert_always_won(pack: &Pack) {
    for mode in MODES {
        for difficulty in ["easy", "normal", "hard"] {
            assert_eq!(solve(pack, mode, difficulty), Ok(()), "{mode} {difficulty}");
        }
    }
}

fn empty_water() -> Value {
    lane("water", 0, json!([]))
}

#[test]
fn every_shipped_board_is_won_in_both_modes() {
    assert_always_won(&classic());
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn every_valid_real_board_is_won_in_both_modes() {
    for (path, _) in testing::corpus("frogger").iter().filter(|(_, row)| row["verdict"] == "ok") {
        let source = PackFiles::single("board.json", fs::read(path).unwrap());
        assert_always_won(&testing::pack("frogger", source));
    }
}

#[test]
fn a_pack_of_several_boards_is_won_to_its_end() {
    assert_always_won(&pack(&[board(&[]), board(&[grass()])]));
}

#[test]
fn a_river_that_is_wider_than_the_jump_cannot_be_won() {
    let pack = pack(&[board(&[grass(), empty_water(), empty_water()])]);
    for mode in MODES {
        assert_eq!(solve(&pack, mode, "normal"), Ok(()));
        let message = solve(&pack, mode, "hard").unwrap_err();
        assert!(message.contains("cannot be won") && message.contains("lane 1"), "{message}");
    }
    let mut report = Report::default();
    pack.levels.examine(&mut report);
    assert_eq!(report.warnings.iter().map(|it| it.code).collect::<Vec<_>>(), ["unwinnable"; 2]);
}

/// Only the full search can tell that this traffic never leaves a gap.
#[test]
fn solid_traffic_is_proved_unwinnable() {
    let jam = lane("road", 64, json!([with(at("vehicle", 0), json!({"length": 40}))]));
    let pack = pack(&[board(&[jam.clone(), jam])]);
    for mode in MODES {
        assert!(solve(&pack, mode, "hard").unwrap_err().ends_with("[unwinnable]"));
    }
}

/// These logs carry a frog past the homes before a paced search presses again.
#[test]
fn a_board_that_needs_several_presses_on_one_tick_is_won() {
    let rapids = lane("water", 3840, json!([at("log1", 0)]));
    assert_eq!(solve(&pack(&[board(&vec![rapids; 5])]), "realtime", "hard"), Ok(()));
}

#[test]
fn running_out_of_budget_is_no_verdict() {
    let jam = lane("road", 61, json!([with(at("vehicle", 0), json!({"length": 40}))]));
    let river = lane("water", 67, json!([at("log5", 5)]));
    let hard = with(board(&[river, jam.clone(), jam]), json!({"difficulty": "hard"}));
    let mut report = Report::default();
    pack(&[hard]).levels.examine(&mut report);
    let codes: Vec<_> = report.warnings.iter().map(|it| it.code).collect();
    assert_eq!(codes, ["unwinnable", "search-limit"]);
}

/// The same river uses more of the budget when it is made of more logs, since each must be tested.
#[test]
fn a_crowded_lane_uses_up_the_budget_sooner() {
    let spent = |logs: usize| {
        let river = lane("water", 0, json!(vec![at("log5", 5); logs]));
        let text = board(&[river]).to_string();
        let root = json::parse("board.json", &text).unwrap();
        let board = Parser::new("board.json", &mut Report::default()).board(&root);
        let settings = MatchSettings { by_turns: false, difficulty: "normal", seats: 1 };
        let mut budget = 1_000_000;
        assert!(
            solve::solve(FroggerMatch::new(vec![board.into()], settings).unwrap(), &mut budget)
                .is_ok()
        );
        1_000_000 - budget
    };
    assert!(spent(1_900) > 100 * spent(1));
}
