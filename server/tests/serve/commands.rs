//! Tests the commands `check`, `simulate`, `solve` and `new`.

use labcade_harness::{CORRIDOR, Folder, column, player_column, text};
use serde_json::json;

fn key(tick: u32, down: bool) -> String {
    json!({"type": "key", "key": "right", "down": down, "tick": tick}).to_string()
}

#[test]
fn check_gives_a_line_for_each_path_and_fails_if_any_does() {
    let folder = Folder::new();
    folder.write("good.txt", CORRIDOR);
    folder.write("bad.txt", CORRIDOR.replace('G', " "));
    folder.write("odd.bin", [0, 1, 2]);
    let ran = folder.run("check good.txt bad.txt absent odd.bin --json");
    let seen =
        ran.lines().into_iter().map(|it| json!([it["path"], it["ok"], it["errors"][0]["code"]]));
    let expected = json!([
        ["good.txt", true, null],
        ["bad.txt", false, "no-goal"],
        ["absent", false, "missing-file"],
        ["odd.bin", false, "unknown-game"],
    ]);
    assert_eq!((ran.status, seen.collect()), (1, expected));
    assert_eq!(folder.run("check good.txt").status, 0);
    assert_eq!(folder.run("check good.txt --json --game frogger").lines()[0]["game"], "frogger");
    folder.run("check good.txt --game chess").assert_fails(2, "the games are demolition");
}

/// Returns the path of each pack that `check` finds in a folder, with `!` after those that fail.
fn packs_in(folder: &Folder, path: &str) -> Vec<String> {
    let [line] = &folder.run(&format!("check --json {path}")).lines()[..] else { panic!() };
    let packs = line["packs"].as_array().into_iter().flatten();
    packs
        .map(|it| format!("{}{}", text(&it["path"]), if it["ok"] == true { "" } else { "!" }))
        .collect()
}

fn write_config(folder: &Folder, place: &str, map: &str) {
    let config = json!({"levels": [{"path": "one.txt", "time": 9}], "lives": 1});
    folder.write(&format!("{place}/config.json"), config.to_string());
    folder.write(&format!("{place}/one.txt"), map);
}

#[test]
fn check_gives_a_verdict_for_each_student_and_names_the_files_at_fault() {
    let folder = Folder::new();
    let no_goal = CORRIDOR.replace('G', " ");
    write_config(&folder, "class/ada", CORRIDOR);
    write_config(&folder, "class/ada/src/test/resources", &no_goal);
    write_config(&folder, "class/bo/game/src/main/resources", &no_goal);
    write_config(&folder, "class/bo/game/src/test/resources/more", CORRIDOR);
    folder.write("class/cy/essay.pdf", "%PDF");
    folder.run("new frogger class/di");
    folder.write("class/README.txt", "Marks are due on Friday.");
    folder.write("class/docs/brief.pdf", "%PDF");
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("class"), folder.path("class/again")).unwrap();
    assert_eq!(
        packs_in(&folder, "class"),
        ["class/ada", "class/bo/game!", "class/cy!", "class/di"]
    );

    let ran = folder.run("check --json class class/di");
    let [class, di] = &ran.lines()[..] else { panic!("{}", ran.out) };
    assert_eq!((ran.status, &class["ok"], &class["game"]), (1, &json!(false), &json!(null)));
    assert_eq!(column(&class["errors"], "file"), ["bo/game/src/main/resources/one.txt", "cy"]);
    assert_eq!((&class["packs"][3], &class["summary"]), (di, &json!({"packs": 4, "failed": 2})));

    let ran = folder.run("check class");
    ran.assert_fails(1, "class: 2 of 4 packs are ok");
    let verdicts: Vec<_> = ran.out.lines().map(|line| line.split(" (").next().unwrap()).collect();
    assert_eq!(verdicts.len(), 4);
    assert!(verdicts[0].starts_with("class/ada: ok") && verdicts[2] == "class/cy: 1 error");
}

#[test]
fn check_finds_the_packs_in_a_download_and_in_a_levels_folder() {
    let folder = Folder::new();
    let fighter = labcade_games::find_game("arena").unwrap().fighter_template().unwrap();
    let packs = [
        "zip/Ada/adventure/cave/v1",
        "zip/Ada/adventure/cave/v2",
        "zip/Ada/runner/maps/v1",
        "zip/Bo/demolition/old",
        "zip/Bo/demolition/test",
    ];
    for pack in packs {
        assert_eq!(
            folder.run(&format!("new {} {pack}", pack.split('/').nth(2).unwrap())).status,
            0
        );
    }
    folder.write("zip/Bo/fighters/rex/rex.gal", fighter);
    assert_eq!(packs_in(&folder, "zip"), [&packs[..], &["zip/Bo/fighters/rex"]].concat());
    assert_eq!(folder.run("check zip").status, 0);

    folder.write("levels/demolition/single.txt", CORRIDOR);
    folder.write("levels/demolition/maze/1.txt", CORRIDOR);
    folder.run("new frogger levels/frogger/pond");
    folder.write("levels/frogger/torn/1.json", "{");
    std::fs::create_dir(folder.path("levels/runner")).unwrap();
    let expected = ["demolition/maze", "demolition/single.txt", "frogger/pond", "frogger/torn!"];
    assert_eq!(packs_in(&folder, "levels"), expected.map(|pack| format!("levels/{pack}")));
}

#[test]
fn a_class_may_be_larger_than_one_pack_may() {
    let folder = Folder::new();
    for student in 0..3 {
        write_config(&folder, &format!("class/{student}"), CORRIDOR);
        folder.write(&format!("class/{student}/game.jar"), vec![0; 12 << 20]);
        (0..700).for_each(|file| folder.write(&format!("class/{student}/{file}.java"), ""));
    }
    assert_eq!(packs_in(&folder, "class"), ["class/0", "class/1", "class/2"]);
}

#[test]
fn one_pack_or_repository_with_subfolders_gets_one_verdict() {
    let folder = Folder::new();
    for place in ["pack", "pack/easy", "pack/hard", "repo/src/main/resources", "repo/a", "repo/b"] {
        write_config(&folder, place, CORRIDOR);
    }
    for place in ["maps", "maps/old", "maps/spare", "parts/levels", "parts/test", "deep/er/still"] {
        folder.write(&format!("{place}/1.txt"), CORRIDOR);
    }
    for path in ["pack", "repo", "maps", "parts", "deep"] {
        let line = folder.run(&format!("check --json {path}")).lines().remove(0);
        assert_eq!((&line["ok"], line.get("packs")), (&json!(true), None), "{path}");
    }
}

#[test]
fn check_points_into_the_file_and_keeps_its_text_harmless() {
    let folder = Folder::new();
    folder.write("maps/one.txt", "WWWWWW\nWP\u{1b}[GW\nWWWWWW\n");
    let ran = folder.run("check maps/one.txt");
    ran.assert_fails(1, "maps/one.txt:2:3");
    assert!(ran.err.contains("2 │ WP\u{fffd}[GW") && !ran.err.contains('\u{1b}'), "{}", ran.err);
}

#[test]
fn a_named_map_is_found_beside_or_up_to_six_folders_above_or_by_its_bare_name() {
    let deep = "1/2/3/4/5/6/7";
    let places =
        [(deep, true), ("1", true), (".", false)].map(|(at, ok)| (format!("{at}/maps"), ok));
    for (place, ok) in places.into_iter().chain([(deep.into(), true)]) {
        let folder = Folder::new();
        let config = json!({"levels": [{"path": r"Maps\ONE.txt", "time": 9}], "lives": 1});
        folder.write(&format!("{deep}/config.json"), config.to_string());
        folder.write(&format!("{place}/one.txt"), CORRIDOR);
        for path in [format!("{deep}/config.json"), deep.into()] {
            assert_eq!(folder.run(&format!("check --json {path}")).lines()[0]["ok"], ok, "{place}");
        }
    }
}

#[test]
fn simulate_takes_inputs_in_any_order_and_encoding_and_stops_at_the_end() {
    let folder = Folder::new();
    folder.write("map.txt", CORRIDOR);
    let lines =
        [key(5, true), key(2, true), key(2, false), String::new(), key(3, true), key(4, false)];
    let text = format!("\u{feff}{}", lines.join("\r\n"));
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let scenes =
            folder.run_with("simulate map.txt --ticks 99 --inputs -".split(' '), bytes).lines();
        assert_eq!(scenes[..5].iter().map(player_column).collect::<Vec<_>>(), [1, 1, 2, 3, 3]);
        assert_eq!((scenes.len(), &scenes[5]["phase"]), (6, &json!("won")));
    }
}

#[test]
fn a_faulty_input_line_is_named_with_its_cause() {
    let folder = Folder::new();
    folder.write("map.txt", CORRIDOR);
    for (line, cause) in [
        (r#"{"type":"key","key":"up","down":true}"#, "missing field `tick`"),
        (r#"{"type":"key","key":"up","down":true,"tick":0}"#, "ticks count from 1"),
        (r#"{"type":"key","key":"up","down":true,"tick":1,"seat":1}"#, "no seat 1"),
        (r#"{"type":"key","key":"fly","down":true,"tick":1}"#, "no key \"fly\""),
        ("up", "not a key, command or pointer"),
    ] {
        folder.write("in", format!("{}\n\n{line}\n", key(1, true)));
        let ran = folder.run("simulate map.txt --ticks 9 --inputs in");
        ran.assert_fails(1, "in:3: ");
        assert!(ran.err.contains(cause) && ran.out.is_empty(), "{}", ran.err);
    }
    folder.run("simulate map.txt --ticks 9 --option mode=golf").assert_fails(2, "one of solo");
    folder.run("simulate map.txt").assert_fails(2, "--ticks");
    folder.run("simulate absent --ticks 9").assert_fails(1, "no such file");
}

#[test]
fn a_reader_that_closes_the_pipe_is_no_failure() {
    let folder = Folder::new();
    folder.write("map.txt", CORRIDOR);
    let arguments = ["simulate", "map.txt", "--ticks", "9999"];
    let mut child = folder.command().args(arguments).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn new_writes_a_valid_pack_of_each_game_and_never_overwrites() {
    let folder = Folder::new();
    for game in labcade_games::GAMES.iter().map(|game| game.info().id) {
        assert_eq!(folder.run(&format!("new {game} {game}")).status, 0);
        folder.run(&format!("new {game} {game}")).assert_fails(1, "exists");
        let verdict = folder.run(&format!("check --json {game}")).lines().remove(0);
        assert_eq!((&verdict["ok"], &verdict["game"]), (&json!(true), &json!(game)));
    }
    assert_eq!(folder.run("check adventure/world.txt").status, 0);
}

#[test]
fn new_writes_a_checklist_that_grade_takes() {
    let folder = Folder::new();
    assert_eq!(folder.run("new snake-checklist week3").status, 0);
    let graded = folder.run("grade week3/snake.toml week3/snake.py --json --no-sandbox");
    assert_eq!(graded.lines()[0]["score"], 10);
    folder.run("new snak-checklist week4").assert_fails(2, "snake-checklist");
}

#[test]
fn what_solve_prints_wins_under_simulate() {
    let folder = Folder::new();
    for game in ["frogger", "runner", "adventure"] {
        folder.run(&format!("new {game} {game}"));
        folder.write("inputs", folder.run(&format!("solve {game} --seed 3")).out);
        let scenes = folder.run(&format!("simulate {game} --seed 3 --ticks 99999 --inputs inputs"));
        assert!(scenes.out.lines().last().unwrap().contains(r#""phase":"won""#), "{game}");
    }
}

#[test]
fn a_fighter_plays_a_seat_once_it_is_valid() {
    let folder = Folder::new();
    folder.run("new arena arena");
    let template = labcade_games::find_game("arena").unwrap().fighter_template().unwrap();
    folder.write("Rex.gal", template);
    let line = "simulate arena --ticks 1 --fighter 1=Rex.gal";
    assert_eq!(folder.run(line).lines()[1]["players"][1]["name"], "Rex");
    folder.write("Rex.gal", "Player(Init){\n* (Init) ???");
    folder.run(line).assert_fails(1, "Rex.gal:2");
}
