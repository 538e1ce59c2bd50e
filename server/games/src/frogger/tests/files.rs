//! Tests the reading of valid and faulty boards.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};

use super::{TestMatch, at, board, grass, lane, pack, with};
use crate::{
    frogger::Frogger,
    game::Game,
    pack::{Pack, PackFiles, Report, guess_game, shipped_files},
    play::Run,
    testing,
};

fn check(source: PackFiles) -> Report {
    assert_eq!(guess_game(&source).map(|game| game.info().id), Some("frogger"), "{source:?}");
    Pack::check(&Frogger, source).1
}

fn check_board(board: &Value) -> Report {
    check(PackFiles::single("board.json", board.to_string()))
}

#[test]
fn our_own_packs_have_no_finding() {
    let shipped = shipped_files("frogger", "classic").unwrap();
    for source in [shipped, PackFiles::folder(Frogger.template().iter().copied())] {
        let report = check(source);
        assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    }
}

#[test]
fn each_fault_has_its_code() {
    let changed = |fields| with(board(&[]), fields);
    let holding = |object| board(&[lane("water", 64, json!([object]))]);
    let cases = [
        (changed(json!({"start": null})), "no-start"),
        (changed(json!({"start": [11, 0]})), "bad-value"),
        (changed(json!({"size": [81, 2]})), "bad-size"),
        (changed(json!({"size": [11, 3]})), "bad-size"),
        (changed(json!({"lanes": [grass(), grass()]})), "no-home"),
        (changed(json!({"jump": 6})), "bad-value"),
        (changed(json!({"offscreen": -1})), "bad-value"),
        (changed(json!({"difficulty": "brutal"})), "bad-value"),
        (board(&[json!({"type": "lava"})]), "unknown-type"),
        (board(&[json!({"type": "road", "speed": "fast"})]), "bad-value"),
        (board(&[json!({"type": "road", "objects": 3})]), "bad-value"),
        (board(&[json!({"type": "boulevard", "limit": 0})]), "bad-value"),
        (holding(json!({"position": 1})), "unknown-type"),
        (holding(json!({"type": "log1"})), "bad-value"),
        (holding(json!({"type": "log", "position": 1})), "bad-value"),
        (holding(with(at("turtles", 1), json!({"dive": {"every": 3, "for": 3}}))), "bad-value"),
        (holding(with(at("log", 1), json!({"girl": "yes"}))), "bad-value"),
        (board(&[lane("road", 0, json!(vec![at("car1", 0); 2_000]))]), "bad-value"),
        (json!([board(&[])]), "json"),
    ];
    for (board, code) in cases {
        let codes: Vec<_> = check_board(&board).errors.iter().map(|it| it.code).collect();
        assert_eq!(codes, [code], "{board}");
    }
}

#[test]
fn all_faults_come_at_once_with_the_nearest_names() {
    let lanes = [json!({"type": "raod", "sped": 9, "objects": [at("turtle", 1)]})];
    let report = check_board(&with(board(&lanes), json!({"start": null, "star": [5, 0]})));
    let said: Vec<_> = report.errors.iter().chain(&report.warnings).map(|it| &it.message).collect();
    for name in ["road", "turtles", "start", "speed"] {
        assert!(said.iter().any(|it| it.contains(&format!("did you mean \"{name}\""))), "{said:?}");
    }
    assert_eq!(json!(report.summary), json!({"width": 11, "height": 3, "lanes": 3, "objects": 3}));
}

#[test]
fn an_object_that_does_nothing_where_it_is_gets_a_warning() {
    let report = check_board(&board(&[lane("Road", 0, json!([at(" LOG2 ", 1)]))]));
    assert_eq!((report.errors.len(), report.warnings[0].code), (0, "misplaced"));
}

#[test]
fn a_board_with_a_difficulty_is_played_only_at_that_one() {
    let hard = with(board(&[grass()]), json!({"difficulty": "hard"}));
    let both = pack(&[hard.clone(), board(&[])]);
    let rows = |pack, options| TestMatch::start(pack, 1, options).scene().grid.rows();
    assert_eq!((rows(&both, &[("difficulty", "hard")]), rows(&both, &[])), (3, 2));
    let only_hard = pack(&[hard]);
    assert_eq!(rows(&only_hard, &[]), 3);
    let easy = testing::setup(&only_hard, 0, None, &[("difficulty", "easy")]);
    assert!(Run::start(&only_hard, &easy).is_err());
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn real_files_get_their_expected_verdicts() {
    for (path, row) in testing::corpus("frogger") {
        let report = check(PackFiles::single(&row["file"], fs::read(&path).unwrap()));
        let codes: BTreeSet<_> = report.errors.iter().map(|it| it.code).collect();
        assert_eq!(report.is_ok(), row["verdict"] == "ok", "{path:?}: {report:?}");
        assert!(report.is_ok() || codes.contains(row["cause"].as_str()), "{path:?}: {report:?}");
        for name in ["width", "height", "lanes", "objects"] {
            let found = report.summary.get(name).map_or("-".into(), ToString::to_string);
            assert_eq!(found, row[name], "{path:?}: {name}");
        }
    }
}
