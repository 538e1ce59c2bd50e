//! Checks other people's real files, from the folder that `LABCADE_CORPUS` names.

use std::{collections::BTreeMap, path::PathBuf};

use labcade_harness::Folder;
use serde_json::{Value, json};

type Row = BTreeMap<String, String>;

/// Pairs each row of a folder's `EXPECTED.tsv` with what `check --json` says of the row's file.
fn checked(name: &str) -> Vec<(Row, Value)> {
    let corpus = std::env::var_os("LABCADE_CORPUS").unwrap();
    let root = PathBuf::from(corpus).join(name).canonicalize().unwrap();
    let table = csv::ReaderBuilder::new().delimiter(b'\t').from_path(root.join("EXPECTED.tsv"));
    let rows: Vec<Row> = table.unwrap().deserialize().map(Result::unwrap).collect();
    let paths: Vec<_> = rows.iter().map(|row| root.join(&row["file"])).collect();
    let paths = paths.iter().map(|path| path.to_str().unwrap());
    let verdicts =
        Folder::new().run_with(["check", "--json"].into_iter().chain(paths), b"").lines();
    assert!(verdicts.len() == rows.len() && !rows.is_empty());
    rows.into_iter().zip(verdicts).collect()
}

fn has_error(verdict: &Value, suits: impl Fn(&Value) -> bool) -> bool {
    verdict["errors"].as_array().unwrap().iter().any(suits)
}

/// Compares a verdict with a row that has a verdict, a cause and the summary's own columns.
fn assert_as_expected(game: &str, row: &Row, verdict: &Value) {
    assert_eq!(
        (&verdict["game"], &verdict["ok"]),
        (&json!(game), &json!(row["verdict"] == "ok")),
        "{verdict}"
    );
    let map_codes =
        ["empty", "char", "no-player", "many-players", "no-goal", "open-border", "too-large"];
    let is_cause = |error: &Value| match &*row["cause"] {
        "bad-map" => map_codes.iter().any(|code| error["code"] == *code),
        cause => error["code"] == cause,
    };
    assert!(row["cause"] == "-" || has_error(verdict, is_cause), "{verdict}");
    for (column, value) in row {
        if let Ok(number) = value.parse::<i64>() {
            assert_eq!(verdict["summary"][column], number, "{column} of {verdict}");
        }
    }
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn demolition_files_get_their_verdicts_and_each_valid_config_plays() {
    let folder = Folder::new();
    for (row, verdict) in checked("demolition") {
        assert_as_expected("demolition", &row, &verdict);
        if row["kind"] == "config" && row["verdict"] == "ok" {
            let ran = folder
                .run_with(["simulate", verdict["path"].as_str().unwrap(), "--ticks", "130"], b"");
            let last = ran.lines().pop().unwrap();
            assert!(last["tick"] == 130 || last["phase"] == "lost", "{verdict}");
        }
    }
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn a_folder_of_repositories_gets_the_verdict_of_each() {
    let root = PathBuf::from(std::env::var_os("LABCADE_CORPUS").unwrap()).join("demolition");
    let root = root.canonicalize().unwrap();
    let check = |path: &PathBuf| {
        Folder::new().run_with(["check", "--json", path.to_str().unwrap()], b"").lines().remove(0)
    };
    let packs = check(&root)["packs"].as_array().unwrap().clone();
    let entries = root.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let alone: Vec<_> = entries.filter(|path| path.is_dir()).map(|path| check(&path)).collect();
    assert_eq!(packs.len(), alone.len());
    assert!(alone.iter().all(|verdict| packs.contains(verdict)));
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn frogger_boards_get_their_verdicts() {
    checked("frogger")
        .iter()
        .for_each(|(row, verdict)| assert_as_expected("frogger", row, verdict));
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn automata_get_their_verdicts() {
    for (row, verdict) in checked("gal") {
        assert_eq!(verdict["ok"], row["verdict"] == "ok", "{verdict}");
        if let Ok(line) = row["error_line"].parse::<u32>() {
            assert!(has_error(&verdict, |error| error["line"] == line), "{verdict}");
            continue;
        }
        let names = verdict["summary"]["automata"].as_array().unwrap().iter();
        assert_eq!(
            names.map(|name| name.as_str().unwrap()).collect::<Vec<_>>().join(","),
            row["names"]
        );
        assert_eq!(verdict["summary"]["transitions"].to_string(), row["transitions"], "{verdict}");
    }
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn tiled_maps_load_with_their_sizes() {
    for (row, verdict) in checked("tiled") {
        let seen = ["cols", "rows", "blocks"].map(|fact| verdict["summary"][fact].to_string());
        let expected = ["width", "height", "non_empty_tiles_first_layer"].map(|it| row[it].clone());
        assert_eq!((&verdict["ok"], seen), (&json!(true), expected), "{verdict}");
    }
}
