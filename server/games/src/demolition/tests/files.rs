//! Tests the reading of valid and faulty maps and configs.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::json;

use super::TestMatch;
use crate::{
    demolition::Demolition,
    game::Game,
    pack::{Finding, Pack, PackFiles, Report, guess_game, shipped_files},
    testing,
};

const GOAL_NEXT_TO_START: &str = "WWWW\nWPGW\nWWWW\n";

fn check(source: PackFiles) -> Report {
    assert_eq!(guess_game(&source).map(|game| game.info().id), Some("demolition"), "{source:?}");
    Pack::check(&Demolition, source).1
}

fn check_map(rows: &str) -> Report {
    check(PackFiles::single("map.txt", rows.replace('/', "\n")))
}

fn check_config(config: &str) -> Report {
    check(PackFiles::folder([
        ("config.json", config),
        ("a.txt", GOAL_NEXT_TO_START),
        ("bad.txt", "P"),
    ]))
}

fn codes(findings: &[Finding]) -> BTreeSet<&str> {
    findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn our_own_packs_have_no_finding() {
    let shipped = shipped_files("demolition", "campaign").unwrap();
    for source in [shipped, PackFiles::folder(Demolition.template().iter().copied())] {
        let report = check(source);
        assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    }
}

#[test]
fn a_map_gets_every_code_that_applies() {
    let wide = format!("{}/WPGW/WWWW", "W".repeat(65));
    let wall = "W".repeat(64);
    let crowded = format!("{wall}/WPGW/{wall}/{}", format!("{}/", "R".repeat(64)).repeat(32));
    let cases: [(&str, &[&str]); 10] = [
        ("", &["empty", "no-player", "no-goal"]),
        ("WWWWW/WPXGW/WWWWW", &["char"]),
        ("WWWWWW/WP12GW/WWWWWW", &["char"]),
        ("WWW/WGW/WWW", &["no-player"]),
        ("WWWWW/WPPGW/WWWWW", &["many-players"]),
        ("P", &["no-goal", "open-border"]),
        ("WWWW/WPGB/WWWW", &["open-border"]),
        ("WWWWWW/W124WW/WWWWWW", &["no-player"]),
        (&wide, &["too-large"]),
        (&crowded, &["too-large"]),
    ];
    for (rows, expected) in cases {
        assert_eq!(codes(&check_map(rows).errors), expected.iter().copied().collect(), "{rows}");
    }
}

#[test]
fn a_fault_points_at_its_cell() {
    let fault = &check_map("WWWWW/WPéGW/WWWWW").errors[0];
    assert_eq!((fault.line, fault.column), (Some(2), Some(3)));
}

#[test]
fn an_odd_size_and_a_shut_goal_are_warnings() {
    let report = check_map("WWWWW/WPWGW/WWWWW");
    assert!(report.is_ok());
    assert_eq!(codes(&report.warnings), ["size", "unreachable"].into());
}

/// Only wholly empty lines at the end are dropped, and spaces widen a map only up to 15.
#[test]
fn blank_rows_count_and_short_rows_are_padded() {
    let report = check_map(&format!("/wwwwwww{}/wpbrygw/wwwwwww/ ///", " ".repeat(90)));
    assert!(report.is_ok());
    let summary = json!({"rows": 5, "cols": 15, "red": 1, "yellow": 1, "broken": 1});
    assert_eq!(json!(report.summary), summary);
}

#[test]
fn a_config_gets_every_code_that_applies_and_its_maps_codes() {
    let cases: [(&str, &[&str]); 6] = [
        (r#"{"levels":[{"path":".\\maps\\A.TXT","time":"9"}],"lives":"2"}"#, &[]),
        (r#"{"levels":[],"lives":3,}"#, &["json"]),
        ("[]", &["no-levels", "bad-lives"]),
        (r#"{"levels":[{"path":"b.txt","time":0}],"lives":3}"#, &["missing-file", "bad-time"]),
        (r#"{"levels":[{"time":1.5}],"lives":-1}"#, &["missing-file", "bad-time", "bad-lives"]),
        (r#"{"levels":[{"path":"bad.txt","time":9}],"lives":3}"#, &["no-goal", "open-border"]),
    ];
    for (config, expected) in cases {
        let report = check_config(config);
        assert_eq!(codes(&report.errors), expected.iter().copied().collect(), "{config}");
    }
}

#[test]
fn a_folder_with_no_config_plays_its_maps_in_name_order() {
    let files = [
        ("l10.txt", GOAL_NEXT_TO_START),
        ("l2.txt", "WWWW\nWGPW\nWWWW"),
        ("notes.txt", "Have fun!"),
    ];
    let mut game = TestMatch::start(&testing::pack("demolition", PackFiles::folder(files)), 0, &[]);
    assert_eq!((game.hud("time"), game.hud("lives")), (180, 3));
    assert_eq!(game.tap("left").row(1), "W GW");
    let empty = Pack::load(&Demolition, PackFiles::default()).1;
    assert_eq!(codes(&empty.errors), ["no-levels"].into());
}

fn add_folder(root: &Path, folder: &Path, source: &mut PackFiles) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            add_folder(root, &path, source);
        } else {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap();
            source.insert(name, fs::read(&path).unwrap());
        }
    }
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn real_files_get_their_expected_verdicts_and_play() {
    for (path, row) in testing::corpus("demolition") {
        let (_, entry) = row["file"].split_once('/').unwrap();
        let author = path.ancestors().nth(entry.split('/').count()).unwrap();
        let mut source = PackFiles::default();
        add_folder(author, author, &mut source);
        source.entry = Some(entry.into());
        let report = check(source.clone());
        assert_eq!(report.is_ok(), row["verdict"] == "ok", "{path:?}: {report:?}");
        for name in ["rows", "cols", "red", "yellow", "broken", "levels", "lives"] {
            let found = report.summary.get(name).map_or("-".into(), ToString::to_string);
            assert_eq!(found, row[name], "{path:?}: {name}");
        }
        match row["cause"].as_str() {
            "-" => {
                let mut game = TestMatch::start(&testing::pack("demolition", source), 0, &[]);
                assert!(game.tap("bomb right down").until(200).scene().tick > 0);
            }
            "bad-map" => assert!(report.errors.iter().all(|it| it.file != entry), "{path:?}"),
            cause => assert!(codes(&report.errors).contains(cause), "{path:?}: {report:?}"),
        }
    }
}
