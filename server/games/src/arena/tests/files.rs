use std::{fs, io::Write};

use base64::Engine;
use serde_json::json;

use super::*;
use crate::{
    arena::Arena,
    game::Game,
    pack::{Finding, Report, guess_game, shipped},
};

fn check(files: &[(&str, &str)]) -> Report {
    let mut source = PackFiles::folder(files.iter().copied());
    source.entry = Some(files[0].0.into());
    assert_eq!(guess_game(&source).map(|game| game.info().id), Some("arena"), "{files:?}");
    Pack::check(&Arena, source).1
}

fn codes(findings: &[Finding]) -> Vec<&'static str> {
    findings.iter().map(|finding| finding.code).collect()
}

fn with_config(config: &str) -> Report {
    let gal = "Bullet(S){*(S) True ? Store :(S)}";
    check(&[("arena.json", config), ("m.txt", "SS\n##"), ("a.gal", gal)])
}

/// Makes a Tiled map of 4 by 3 tiles of 16 pixels.
fn tmx(data: &str, objects: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<map version="1.10" orientation="orthogonal" width="4" height="3" tilewidth="16" tileheight="16">
<tileset firstgid="1" tilecount="4000000000"><tile id="1" type="spawn"/></tileset>
<group><layer name="blocks" width="4" height="3">{data}</layer></group>
<objectgroup>{objects}</objectgroup></map>"#
    )
}

const CSV: &str = r#"<data encoding="csv">0,0,0,0,0,0,0,0,1,1,2147483649,1</data>"#;

fn packed(compression: &str, bytes: &[u8]) -> String {
    let level = flate2::Compression::fast();
    let mut out = Vec::new();
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut out, level).write_all(bytes).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut out, level).write_all(bytes).unwrap(),
        _ => {
            ruzstd::encoding::compress(bytes, &mut out, ruzstd::encoding::CompressionLevel::Fastest)
        }
    }
    let text = base64::engine::general_purpose::STANDARD.encode(out);
    format!(r#"<data encoding="base64" compression="{compression}">{text}</data>"#)
}

#[test]
fn a_config_of_any_name_is_told_by_its_fields_in_any_case() {
    assert!(check(&[("pit.json", r#"{"Map":"m.txt"}"#), ("m.txt", "SS\n##")]).is_ok());
    let mapless = check(&[("pit.json", r#"{"theme":"orbit","keys":{"left":"FL"}}"#)]);
    assert_eq!(codes(&mapless.errors), ["json"]);
}

#[test]
fn all_that_is_shipped_checks_without_a_warning() {
    let sources = shipped("arena").map(|(_, source)| source);
    let sources: Vec<_> =
        sources.chain([PackFiles::folder(Arena.template().iter().copied())]).collect();
    assert_eq!(sources.len(), 4);
    for source in sources {
        let report = Pack::check(&Arena, source).1;
        assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    }
    for bot in [crate::arena::roles::EASY_GAL, crate::arena::roles::HARD_GAL] {
        let mut report = Report::default();
        Arena.check_fighter(&PackFiles::single("bot.gal", bot), &mut report);
        assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    }
}

#[test]
fn a_text_map_is_summarised_or_refused() {
    let report = check(&[("m.txt", "\u{feff}S.s\r\n--|\r\n####\r\n\r\n \r\n")]);
    assert_eq!(json!(report.summary), json!({"cols": 4, "rows": 3, "blocks": 4, "spawns": 2}));
    let errors = check(&[("m.txt", "S..\n#X#")]).errors;
    assert_eq!(
        (codes(&errors), errors[0].line, errors[0].column),
        (vec!["char", "no-spawn"], Some(2), Some(2))
    );
    assert_eq!(codes(&check(&[("m.txt", "SS \n##")]).warnings), ["trailing-space"]);
    let dotted = check(&[("m.txt", "S..S \n#### \t\n")]);
    assert!(dotted.warnings.is_empty() && dotted.summary["cols"] == 4);
    let sized = |cols: usize, rows: usize| {
        format!("SS{}\n{}", ".".repeat(cols - 2), "#\n".repeat(rows - 1))
    };
    assert!(check(&[("m.txt", &sized(256, 128))]).is_ok());
    for too_large in [sized(257, 2), sized(2, 129), format!("SS\n{}", "???\n".repeat(100))] {
        assert_eq!(codes(&check(&[("m.txt", &too_large)]).errors), ["too-large"]);
    }
}

#[test]
fn a_faulty_config_gets_its_code() {
    let cases = [
        (r#"{"map":"#, "json"),
        ("[]", "json"),
        ("{}", "json"),
        (r#"{"map":3}"#, "json"),
        (r#"{"map":"m.txt","keys":{"left":"Shift"}}"#, "json"),
        (r#"{"map":"m.txt","keys":[{}]}"#, "json"),
        (r#"{"map":"gone.txt"}"#, "missing-file"),
        (r#"{"map":"m.txt","automata":"gone.gal"}"#, "missing-file"),
        (r#"{"map":"m.txt","automata":"m.txt"}"#, "syntax"),
        (r#"{"map":"m.txt","behaviour":{"gun1":"Gnu"}}"#, "no-such-automaton"),
    ];
    for (config, code) in cases {
        assert_eq!(codes(&with_config(config).errors), [code], "{config}");
    }
}

#[test]
fn a_config_is_warned_of_what_will_have_no_effect() {
    let warnings = |fields| codes(&with_config(&format!(r#"{{"map":"m.txt",{fields}}}"#)).warnings);
    assert_eq!(warnings(r#""automata":"a.gal""#), ["unused"]);
    assert_eq!(warnings(r#""automata":"a.gal","behavior":{"Bullet":"Bullet"}"#), ["no-effect"]);
    assert_eq!(warnings(r#""behaviour":{"palyer":"Player"}"#), ["unknown-field"]);
    assert_eq!(warnings(r#""theme":"lava""#), ["unknown-field"]);
}

#[test]
fn a_single_gal_file_is_summarised_and_plays() {
    let gal = "Walker(S){*(S) True ? Move(W) :(S)}\nOther(S){*(S)}";
    let summary = check(&[("upload", gal)]).summary;
    assert_eq!(json!(summary), json!({"automata": ["Walker", "Other"], "transitions": 1}));
    let mut duel = TestDuel::of(&testing::pack("arena", PackFiles::single("a.gal", gal)), 0, &[]);
    assert_eq!(duel.wait(3).player(0).state, "run");
    let empty = check(&[("empty.gal", "")]);
    assert!(empty.is_ok() && codes(&empty.warnings) == ["empty"]);
}

#[test]
fn a_fighter_needs_a_player_and_is_warned_of_the_rest() {
    let found = |gal: &str| {
        let mut report = Report::default();
        Arena.check_fighter(&PackFiles::single("mine.gal", gal), &mut report);
        [codes(&report.errors), codes(&report.warnings)].concat()
    };
    assert_eq!(found("Player1(S){*(S)} Gun(S){*(S)}"), ["no-such-automaton", "unused"]);
    assert_eq!(
        found("Player(S){*(S) Cell(d,c) & Cell(e) ? Egg :(S)}"),
        ["no-effect", "step-limit", "no-gun"]
    );
}

#[test]
fn tiled_objects_become_spawns_traps_spots_and_platforms() {
    let objects = r#"<object id="1" class="Spawn" x="8" y="32"><point/></object>
        <object id="2" gid="2" x="48" y="32" width="16" height="16"/>
        <object id="3" type="trap" x="15.2" y="24" width="33" height="8"/>
        <object id="4" template="spot.tx" x="0" y="0"/>
        <object id="5" type="platform" x="16" y="0" width="32" height="8"/>
        <object id="6" type="spawn" x="1e30" y="NaN"/>"#;
    let template = r#"<template><object type="pickup" template="spot.tx"/></template>"#;
    let source = PackFiles::folder([("m.tmx", tmx(CSV, objects)), ("spot.tx", template.into())]);
    assert_eq!(codes(&Pack::check(&Arena, source.clone()).1.warnings), ["misplaced"]);
    let duel = TestDuel::of(&testing::pack("arena", source), 0, &[]);
    assert_eq!(duel.scene().grid.lines().collect::<Vec<_>>(), ["?   ", "S^^S", "####"]);
    assert_eq!(duel.first("platform").w, 64);
}

#[test]
fn every_tiled_encoding_gives_the_same_blocks_and_free_floor_stands_in_for_spawns() {
    let tiles: Vec<u8> = (0..12).flat_map(|cell| u32::from(cell >= 8).to_le_bytes()).collect();
    let elements =
        format!("<data>{}{}</data>", "<tile/>".repeat(8), r#"<tile gid="1"/>"#.repeat(4));
    let chunk =
        r#"<data encoding="csv"><chunk x="0" y="2" width="4" height="1">1,1,1,1</chunk></data>"#;
    let infinite = tmx(chunk, "").replace("<map ", r#"<map infinite="1" "#);
    let layers = ["zlib", "gzip", "zstd"].map(|how| packed(how, &tiles));
    for map in layers.iter().chain([&elements]).map(|data| tmx(data, "")).chain([infinite]) {
        let report = check(&[("m.tmx", &map)]);
        assert_eq!(json!(report.summary), json!({"cols": 4, "rows": 3, "blocks": 4, "spawns": 4}));
        assert_eq!(codes(&report.warnings), ["no-spawn"]);
    }
}

#[test]
fn a_hostile_or_broken_tiled_map_is_refused_with_its_cause() {
    let valid = tmx(CSV, "");
    let cases = [
        (tmx(&packed("zlib", &vec![0; 1 << 20]), ""), "syntax", "holds more"),
        (tmx(r#"<data encoding="csv">1,1</data>"#, ""), "syntax", "holds fewer"),
        (tmx(r#"<data encoding="base64">!</data>"#, ""), "syntax", "unpack"),
        (tmx(CSV, &"<group>".repeat(10_000)), "syntax", "64"),
        (valid.replace("<map ", "<!DOCTYPE map [<!ENTITY a \"b\">]><map "), "syntax", "entities"),
        (valid.replace("</map>", ""), "syntax", "XML"),
        (valid.replace(r#"orientation="orthogonal""#, ""), "syntax", "orientation"),
        (valid.replace(r#"width="4""#, r#"width="4000000000""#), "too-large", "256"),
        (valid.replace("tilecount", r#"source="gone.tsx" n"#), "missing-file", "gone.tsx"),
    ];
    for (map, code, cause) in cases {
        let errors = check(&[("m.tmx", &map)]).errors;
        assert!(
            codes(&errors) == [code] && errors[0].message.contains(cause),
            "{cause}: {errors:?}"
        );
    }
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "LABCADE_CORPUS is not set")]
fn the_corpus_reads_as_expected() {
    for (path, row) in testing::corpus("gal") {
        let report = Pack::check(&Arena, PackFiles::single("a.gal", fs::read(&path).unwrap())).1;
        if row["verdict"] == "ok" {
            let names: Vec<_> = row["names"].split(',').collect();
            assert_eq!(report.summary["automata"], json!(names), "{path:?}");
            assert_eq!(report.summary["transitions"].to_string(), row["transitions"], "{path:?}");
        } else {
            assert_eq!(report.errors[0].line.unwrap().to_string(), row["error_line"], "{path:?}");
        }
    }
    for (path, row) in testing::corpus("tiled") {
        let mut source = PackFiles::single("m.tmx", fs::read(&path).unwrap());
        source.insert("tilesheet.tsx", fs::read(path.with_file_name("tilesheet.tsx")).unwrap());
        let report = Pack::check(&Arena, source).1;
        assert_eq!(report.errors, []);
        let found = ["cols", "rows", "blocks"].map(|name| report.summary[name].to_string());
        assert_eq!(
            found,
            ["width", "height", "non_empty_tiles_first_layer"].map(|name| &*row[name])
        );
    }
}
