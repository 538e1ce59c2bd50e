use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;
use crate::{game::Game, pack::guess_game, runner::Runner};

fn faults(text: &str) -> Vec<String> {
    check(text).errors.iter().map(ToString::to_string).collect()
}

#[test]
fn the_template_and_the_shipped_packs_pass_check_without_a_warning() {
    let shipped = crate::pack::shipped("runner").map(|(_, files)| files);
    for source in shipped.chain([PackFiles::folder(Runner.template().iter().copied())]) {
        let report = Pack::check(&Runner, source).1;
        assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    }
}

#[test]
fn the_summary_gives_the_length_and_the_things() {
    let report =
        check(&file(&[(800, 64), (96, 0), (900, 96)], &[("coin", 400, 48), ("gem", 9, 0)]));
    assert_eq!([&report.summary["length"], &report.summary["things"]], [1796, 2]);
    let counts = ["themes", "treasure", "enemies", "pits"].map(|name| &report.summary[name]);
    assert_eq!(counts, [1, 2, 0, 1]);
}

#[test]
fn a_file_reads_the_same_however_it_was_typed() {
    let typed = "\u{feff}{\"Name\":\"level\",\"THEME\":\" Day \",\r\n\"Blocks\":[{\"width\":\"900\",\
                 \"height\":64.0}],\"things\":[{\"kind\":\"Double Jump\",\"x\":400,\"lift\":null}]}";
    let typed = TestMatch::new(&pack("runner", PackFiles::single("level.json", typed)));
    assert_eq!(
        typed.scene(),
        TestMatch::new(&level(&[(900, 64)], &[("double-jump", 400, 0)])).scene()
    );
}

#[test]
fn a_name_is_one_short_line_and_defaults_to_the_files() {
    for (name, shown) in [
        (" ", "dunes"),
        ("Pre\u{301}", "Pré"),
        ("Up\nand over the hills and far away", "Up and over the hills an"),
    ] {
        let text = json!({"name": name, "blocks": [{"width": 900, "height": 64}]}).to_string();
        let play = TestMatch::new(&pack("runner", PackFiles::single("dunes.json", text)));
        assert_eq!(play.scene().hud.shared.get("name"), Some(&shown.into()));
    }
}

#[test]
fn every_fault_is_reported_at_once_with_its_line() {
    let text = r#"{"theme":"nite","blocks":[
        {"width":0,"height":64},
        {"width":900}],"things":[
        {"kind":"spike","x":1.5,"lift":-1}, 7]}"#;
    let report = check(text);
    let lines: Vec<_> = report.errors.iter().map(|it| (it.code, it.line.unwrap())).collect();
    assert_eq!(lines, [1, 2, 3, 4, 4, 4, 4].map(|line| ("bad-value", line)));
    assert!(report.errors[3].message.ends_with("did you mean \"spikes\"?"));
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let crowd = |count| file(&[(900, 64)], &vec![("coin", 500, 200); count]);
    assert_eq!(faults(&crowd(500)), [""; 0]);
    for (text, cause) in [
        (crowd(501), "limit of 500"),
        (file(&[(1_000_000, 64), (1, 64)], &[]), "limit of 1000000"),
        (file(&[(192, 64)], &[]), "starts at 192"),
        (file(&[], &[]), "starts at 192"),
        (file(&[(900, 1001)], &[]), "from 0 to 1000"),
        (file(&[(900, 64)], &[("coin", 901, 0)]), "from 0 to 900"),
        (r#"{"blocks":{}}"#.into(), "blocks is a list"),
        (r#"{"blocks":["#.into(), "[json]"),
    ] {
        assert!(faults(&text)[0].contains(cause), "{:?}", faults(&text));
    }
    assert_eq!(Pack::load(&Runner, PackFiles::default()).1.errors[0].code, "json");
}

#[test]
fn a_misspelt_field_is_a_warning() {
    let report = check(r#"{"blocks":[{"width":900,"height":64}],"thngs":[],"author":"me"}"#);
    let [warning] = &report.warnings[..] else { panic!("{report:?}") };
    assert!(report.is_ok() && warning.message.contains("\"things\""));
}

#[test]
fn faulty_levels_are_still_told_to_be_the_runners() {
    let guess = |text| guess_game(&PackFiles::single("level.json", text)).map(|it| it.info().id);
    assert_eq!(guess(r#"{"blocks":[{"width":8"#), Some("runner"));
    assert_eq!(guess(r#"{"name":"A","theme":"day"}"#), Some("runner"));
    assert_eq!(guess(r#"{"block":[{"width":800,"height":64}]}"#), Some("runner"));
    assert_ne!(guess(r#"{"levels":[],"lives":3}"#), Some("runner"));
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_file_never_panics(at in 0..450_usize, cut in 0..4_usize, junk in "[-0-9e.\"{}\\[\\],:é]{0,5}") {
        let mut text = Runner.template()[0].1.to_owned();
        text.replace_range(at..at + cut, &junk);
        let (pack, report) = Pack::load(&Runner, PackFiles::single("level.json", text));
        prop_assert_eq!(pack.is_some(), report.is_ok());
    }

    /// This also shows that a search never finds a route that the rules do not allow.
    #[test]
    fn any_solution_of_any_level_wins_without_losing_a_life(
        blocks in prop::collection::vec((1..160, prop_oneof![Just(0), 1..150]), 1..6),
        things in prop::collection::vec((0..8_usize, 250..600, 0..60), 0..5),
    ) {
        let kinds = crate::runner::thing::Kind::ALL;
        let things: Vec<_> = things.iter().map(|&(kind, x, lift)| (kinds[kind].name(), x, lift)).collect();
        let course = level(&[&[(600, 64)], &blocks[..]].concat(), &things);
        let setup = setup(&course, 0, None, &[("difficulty", "hard")]);
        if let Ok(script) = course.levels.solve(&setup) {
            let end = scenes(Run::start(&course, &setup).unwrap(), &script, 2_000).pop().unwrap();
            prop_assert!(end.phase.is_over());
            prop_assert_eq!(end.hud.shared.number("lives"), Some(3));
        }
    }
}
