//! Tests packs that lie among other files, and maps that have titles.

use crate::{
    GAMES, find_game,
    pack::{Pack, PackFiles, Report, guess_game},
};

fn load(game: &str, files: &[(&str, &str)]) -> Report {
    let source = PackFiles::folder(files.iter().copied());
    assert_eq!(guess_game(&source).map(|game| game.info().id), Some(game));
    Pack::load(find_game(game).unwrap(), source).1
}

fn skipped(report: &Report) -> Vec<&str> {
    let skipped = report.warnings.iter().filter(|warning| warning.code == "skipped");
    let mut files: Vec<_> = skipped.map(|warning| warning.file.as_str()).collect();
    files.dedup();
    files
}

#[test]
fn every_game_is_told_and_loaded_below_other_programs_files() {
    let others = [
        ("README.txt", "Notes\n-----\nRun it with make."),
        ("package.json", r#"{"name": "work", "scripts": {"start": "node ."}}"#),
        ("tsconfig.json", "{ // Not even JSON.\n}"),
        ("art/sheet.json", r#"{"size": {"width": 64, "height": 64}}"#),
    ];
    for game in GAMES {
        let own = game.template().iter().map(|(path, text)| (format!("src/res/{path}"), *text));
        let own: Vec<_> = own.collect();
        let files = own.iter().map(|(path, text)| (path.as_str(), *text)).chain(others);
        assert_eq!(load(game.info().id, &Vec::from_iter(files)).errors, []);
    }
}

#[test]
fn a_broken_level_that_nothing_names_is_a_warning_unless_none_is_left() {
    let template = |game| find_game(game).unwrap().template()[0].1;
    let games = [
        ("frogger", "json", template("frogger"), template("frogger").replacen(':', "", 1)),
        ("runner", "json", template("runner"), template("runner").replacen(':', "", 1)),
        ("demolition", "txt", "WWWW\nWPGW\nWWWW", "WWWW\nWPxW\nWWWW".into()),
        ("arena", "txt", "S..S\n####", "S..x\n####".into()),
    ];
    for (game, extension, good, broken) in games {
        let [first, second] = ["a", "b"].map(|name| format!("{name}.{extension}"));
        let report = load(game, &[(&first, &broken), (&second, good)]);
        assert_eq!((report.errors.len(), skipped(&report)), (0, vec![&*first]), "{game}");
        assert!(report.warnings.iter().any(|it| it.file == first && it.line.is_some()), "{game}");
        assert_eq!(load(game, &[(&first, &broken)]).errors[0].file, first);
    }
}

#[test]
fn a_table_of_hitboxes_is_no_board_and_boards_in_other_folders_are_named() {
    let board = find_game("frogger").unwrap().template()[0].1;
    let table = r#"{"images": {"exit": {"size": [64, 64], "hitbox": [1, 1, 1, 1]}, "road": {}}}"#;
    let files = [
        ("JSON/a.json", board),
        ("JSON/b.json", board),
        ("JSON/objects.json", table),
        ("JSON/old/a.json", board),
    ];
    let report = load("frogger", &files);
    assert!(report.is_ok() && report.summary["boards"] == 2);
    assert_eq!(skipped(&report), ["JSON/objects.json", "JSON/old/a.json"]);
    assert!(report.warnings[0].message.contains("not a board"));
}

#[test]
fn a_games_config_is_preferred_to_another_programs_and_its_misspelt_field_is_named() {
    let config = r#"{"levels": [{"path": "a.txt", "time": 9}], "lives": 7, "versos": []}"#;
    let map = "WWWW\nWPGW\nWWWW";
    for (other, own) in [("config.json", "res/config.json"), ("package.json", "res/game.json")] {
        let report = load("demolition", &[(other, "{}"), (own, config), ("res/a.txt", map)]);
        assert_eq!(report.summary["lives"], 7);
        assert!(report.warnings[0].message.contains("did you mean \"versus\""), "{report:?}");
    }
}

#[test]
fn a_title_above_a_map_changes_only_the_line_numbers() {
    for (game, map) in [("demolition", "WWWW\nWPGW\nWWWW"), ("arena", "S..S\n####")] {
        let with_title = |map: &str| load(game, &[("a.txt", &format!("Level 12\n\n{map}"))]);
        let report = with_title(map);
        assert!(report.is_ok() && report.warnings[0].code == "title", "{report:?}");
        assert_eq!(report.summary, load(game, &[("a.txt", map)]).summary);
        assert_eq!(with_title(&format!("x{}", &map[1..])).errors[0].line, Some(3));
    }
}

#[test]
fn the_packs_of_tests_and_builds_come_last_and_every_other_pack_is_named() {
    let copies = ["bin/test", "Build", "out", "target/classes", "src/test"];
    let cases = copies.map(|copy| ("src/main/resources", copy));
    for game in GAMES {
        for (used, other) in cases.into_iter().chain([("a", "b"), ("test/a", "test/bin")]) {
            let under = |folder: &str| {
                let files = game.template().iter();
                Vec::from_iter(files.map(|(path, text)| (format!("{folder}/{path}"), *text)))
            };
            let files = [under(used), under(other)].concat();
            let files = Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), *text)));
            let report = load(game.info().id, &files);
            let is_other = |file: &&str| file.starts_with(&format!("{other}/"));
            assert!(report.is_ok(), "{report:?}");
            assert!(matches!(&skipped(&report)[..], [file] if is_other(file)), "{report:?}");
        }
    }
    let report = load("arena", &[("a/map.txt", "S..S\n####"), ("b/map.txt", "S..S\n####")]);
    assert_eq!(skipped(&report), ["b/map.txt"]);
}

#[test]
fn a_field_that_is_given_twice_is_named_in_every_game() {
    for id in ["demolition", "frogger", "runner", "arena"] {
        let doubled = |&(path, text): &(&'static str, &str)| match path.ends_with(".json") {
            true => (path, text.replacen('{', "{\"name\": \"A\",\n\"Name\": \"B\",", 1)),
            false => (path, text.to_owned()),
        };
        let files = Vec::from_iter(find_game(id).unwrap().template().iter().map(doubled));
        let report = load(id, &Vec::from_iter(files.iter().map(|(path, text)| (*path, &**text))));
        let warning = report.warnings.iter().find(|it| it.code == "duplicate").expect(id);
        assert!(warning.line == Some(2) && warning.message.contains("line 1"), "{warning}");
    }
}
