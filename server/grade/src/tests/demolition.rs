//! The checklist `demolition`, on a program that is not a sketch.

use std::collections::BTreeSet;

use super::*;

const GAME: &str = include_str!("../../tests/demolition.py");

/// The checks that each copy loses, with the edits that make it.
#[rustfmt::skip]
const COPIES: &[(&str, &[Edit<'_>])] = &[
    ("config", &[(r#"self.config["lives"]"#, "3")]),
    ("config", &[(r#"self.config["lives"]"#, "5")]),
    ("config", &[(r#"level["path"]"#, r#"f"level{min(self.index, 1) + 1}.txt""#)]),
    ("timeout? config", &[(r#"level["time"]"#, "180")]),
    ("map", &[(r#""".join(row)"#, r#""".join(row).replace("G", " ")"#)]),
    ("placement", &[("in [self.player, *self.enemies]", "in [self.player, *self.enemies[:3]]")]),
    ("step", &[(r#"[each["key"] for"#, r#"[{"left": "right", "right": "left"}.get(each["key"], each["key"]) for"#)]),
    ("step", &[(r#"[each["key"] for"#, r#"[{"up": "down", "down": "up"}.get(each["key"], each["key"]) for"#)]),
    ("step", &[(r#"if each["down"]]"#, r#"if each["down"] or each["key"] != "bomb"]"#)]),
    ("step", &[(r#"if each["down"]]"#, r#"if each["down"] and each["key"] != "up"]"#)]),
    ("walls", &[(r#"not in "WB""#, r#"not in ("W" if walker.kind == "player" else "WB")"#)]),
    ("walls", &[("elif self.is_free(self.player, key):", "else:")]),
    ("player-animation", &[("frame=self.age // 12", r#"frame=self.age // (8 if walker.kind == "player" else 12)"#)]),
    ("player-animation", &[("beside(self.player.cell, key), key", r#"beside(self.player.cell, key), "down""#)]),
    ("enemy-walls", &[(r#"not in "WB""#, r#"not in ("WB" if walker.kind == "player" else "W")"#)]),
    ("enemy-walls yellow? red?", &[("if self.is_free(enemy, way)]", "if min(beside(enemy.cell, way)) >= 0]")]),
    ("enemy-period", &[("PERIOD = 60", "PERIOD = 30")]),
    ("enemy-period", &[("PERIOD = 60", "PERIOD = 120")]),
    ("enemy-animation", &[("12 % 4", r#"12 % (4 if walker.kind == "player" else 3)"#)]),
    ("enemy-animation", &[("facing=walker.facing", r#"facing="down" if walker.kind == "red" else walker.facing"#)]),
    ("yellow", &[("first + turns", "first - turns")]),
    ("yellow", &[(r#"enemy.kind == "red" and "#, "")]),
    ("yellow", &[("in range(4)", "in (0, 1, 3, 2)")]),
    ("red", &[("self.random.choice(free)", "free[-1]")]),
    ("red", &[("self.random.choice(free)", "min(free)")]),
    ("red", &[(" and free[0] != enemy.facing", "")]),
    ("enemy-killed", &[("if not self.is_burning(enemy.cell)", "")]),
    ("enemy-killed", &[("if not self.is_burning(enemy.cell)", "if not self.flames")]),
    ("bomb", &[("self.bombs.append((self.player.cell, self.age + 1))", "self.bombs = self.bombs or [(self.player.cell, self.age + 1)]")]),
    ("bomb bomb-animation?", &[("for cell, lit in self.bombs:", "for cell, lit in []:")]),
    ("bomb-animation", &[("(self.age - lit) // 15", "min(7, (self.age - lit) // 10)")]),
    ("bomb-animation", &[("(self.age - lit) // 15", "7 - (self.age - lit) // 15")]),
    ("fuse", &[("FUSE = 120", "FUSE = 127"), ("(self.age - lit) // 15", "min(7, (self.age - lit) // 15)")]),
    ("fuse", &[("FUSE = 120", "FUSE = 180"), ("// 15", "* 8 // FUSE")]),
    ("fuse", &[("FUSE = 120", "FUSE = 60")]),
    ("fire-reach", &[("REACH = 2", "REACH = 3")]),
    ("fire-reach", &[("REACH = 2", "REACH = 1")]),
    ("fire-sprites", &[(r#""vertical" if"#, r#""horizontal" if"#)]),
    ("fire-sprites", &[("BURN = 30", "BURN = 60")]),
    ("fire-bricks", &[("= \" \"\n                    break", "= \" \"")]),
    ("fire-bricks", &[(r#"self.tiles[cell[1]][cell[0]] = " ""#, "")]),
    ("fire-walls", &[("== \"W\":\n                    break", "== \"W\":\n                    continue")]),
    ("death-enemy", &[("is_caught or ", "")]),
    ("death-enemy lives-shown? game-over?", &[("self.lives -= 1", "self.lives -= not is_caught")]),
    ("death-fire", &[(" or self.is_burning(self.player.cell)", "")]),
    ("reset", &[("else:\n            self.load()", "else:\n            tiles = self.tiles\n            self.load()\n            self.tiles = tiles")]),
    ("reset", &[("else:\n            self.load()", "else:\n            left = self.enemies\n            self.load()\n            self.enemies = left")]),
    ("reset", &[("else:\n            self.load()", "else:\n            left = self.player\n            self.load()\n            self.player = left")]),
    ("reset", &[("else:\n            self.load()", "else:\n            pass")]),
    ("lives-shown", &[(r#""lives": self.lives"#, r#""lives": self.config["lives"]"#)]),
    ("lives-shown", &[(r#""lives": self.lives"#, r#""lives": self.lives + 1"#)]),
    ("game-over", &[("self.lives == 0", "self.lives < 0")]),
    ("game-over", &[("self.lives == 0", "self.lives == 1")]),
    ("timer", &[("self.time_left -= 1", "self.time_left -= 2")]),
    ("timer", &[("-(-self.time_left // SECOND)", r#"self.config["levels"][self.index]["time"]"#)]),
    ("timeout", &[("self.time_left == 0", "False")]),
    ("timeout", &[("self.time_left == 0", "self.time_left == 60")]),
    ("next-level", &[("self.index += 1", "pass")]),
    ("next-level", &[("self.index += 1", r#"self.index += 1; self.lives = self.config["lives"]"#)]),
    ("win", &[(r#"self.phase = "won""#, r#"self.phase = "lost""#)]),
    ("win", &[(r#"self.index + 1 == len(self.config["levels"])"#, "False")]),
    // These differ only where the handout is open.
    ("", &[(r#"kind, cell, "down""#, r#"kind, cell, "down" if kind == "player" else "up""#)]),
    ("", &[(r#"kind, cell, "down""#, r#"kind, cell, "down" if kind == "player" else random.Random(sum(cell)).choice(CLOCKWISE)"#)]),
    ("", &[("else:\n            self.load()", "else:\n            left = self.time_left\n            self.load()\n            self.time_left = left")]),
    ("", &[("self.flames.append((cell, ", "self.tile(cell) == \"B\" or self.flames.append((cell, ")]),
    ("", &[("        return False\n\n    def move", "        self.player.facing = key if key in WAYS else self.player.facing\n\n    def move")]),
    ("", &[("self.age % PERIOD == 0", "self.age % PERIOD == 1")]),
    ("", &[("self.random.choice(free)", "self.random.choice([way for way in free if way != ways[2]] or free)")]),
    ("", &[("FUSE = 120", "FUSE = 121"), ("PERIOD = 60", "PERIOD = 61"), ("// 15", "// 15 % 8 if self.age - lit < 120 else 7")]),
];

fn demolition() -> Checklist {
    Checklist::open("demolition").unwrap()
}

fn judge<'a>(copies: impl Iterator<Item = &'a (&'a str, &'a [Edit<'a>])>) {
    let checklist = demolition();
    let is_wrong = |(wanted, edits): &&(&str, &[Edit<'_>])| {
        println!("{wanted}: {edits:?}");
        lost(&mark_python(&checklist, &edited(GAME, edits))) != *wanted
    };
    let wrong: Vec<_> = copies.filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_correct_program_gets_full_marks_and_no_check_that_is_only_for_sketches() {
    let marked = mark_python(&demolition(), GAME);
    assert_eq!((lost(&marked).as_str(), marked.score, marked.max_score), ("", 28, 28));
    assert_eq!(marked.notes, [""; 0]);

    let planted = COPIES.iter().flat_map(|(lost, _)| lost.split_whitespace());
    let planted: BTreeSet<_> = planted.filter(|id| !id.ends_with('?')).collect();
    assert_eq!(planted, marked.checks.iter().map(|check| check.id.as_str()).collect());
    COPIES.iter().for_each(|(_, edits)| drop(edited(GAME, edits)));
}

#[test]
fn a_sample_of_the_copies_loses_only_the_checks_of_its_bugs() {
    judge(COPIES.iter().step_by(16));
}

#[test]
#[ignore = "make test-sketches runs it"]
fn every_copy_loses_only_the_checks_of_its_bug() {
    judge(COPIES.iter());
}

#[test]
fn a_failure_has_both_values_both_replays_and_the_tick_on_which_they_part() {
    let late = edited(GAME, &[("FUSE = 120", "FUSE = 127"), ("// 15", "* 8 // FUSE")]);
    let marked = mark_python(&demolition(), &late);
    assert_eq!(lost(&marked), "fuse");
    let fuse = check(&marked.for_student(), "fuse").clone();
    assert_eq!(fuse.message, "the bomb burst after 127 frames, not 120");
    assert_eq!(fuse.tick, Some(121));

    let replays = fuse.replays.unwrap();
    let has_fire = |file: &[u8], tick| {
        let replay = labcade_shared::replay::Replay::open(file.to_vec()).unwrap();
        let scene = replay.scenes_around(tick).unwrap().into_iter().find(|it| it.tick == tick);
        scene.unwrap().entities.iter().any(|entity| entity.kind == "fire")
    };
    let shown = |file: &[u8]| [120, 121, 128].map(|tick| has_fire(file, tick));
    assert_eq!(shown(&replays.submission), [false, false, true]);
    assert_eq!(shown(&replays.model.unwrap()), [false, true, true]);
}

#[test]
fn one_crash_fails_one_check_and_leaves_the_others_that_it_stops_untested() {
    let crashes =
        edited(GAME, &[(r#"self.tiles[cell[1]][cell[0]] = " ""#, "self.tiles[cell] = 0")]);
    let marked = mark_python(&demolition(), &crashes);
    assert_eq!(lost(&marked), "fire-bricks enemy-killed? reset?");
    assert!(check(&marked, "fire-bricks").message.starts_with("on tick 121, the program "));
    assert!(check(&marked, "fire-bricks").message.contains("TypeError"));
    assert!(check(&marked, "reset").message.starts_with("cannot be tested: as in `fire-bricks`"));
}

#[test]
fn a_program_that_needs_other_maps_is_given_them_and_its_marks_say_so() {
    let needs = [
        (
            "def tile(self, cell):",
            "    self.enemies[0]\n\n    def tile(self, cell):",
            "both kinds of enemy",
        ),
        (".splitlines()", r#".split("\r\n")"#, "Windows line ends"),
    ];
    for (old, new, variant) in needs {
        let marked = mark_python(&demolition(), &edited(GAME, &[(old, new)]));
        assert_eq!(lost(&marked), "");
        assert!(
            matches!(&marked.notes[..], [note] if note.contains(variant)),
            "{:?}",
            marked.notes
        );
    }
}

#[test]
fn what_cannot_be_tested_has_a_status_and_no_row_of_failures() {
    let own_map = r#""WWWW\nWPGW\nWWWW""#;
    let cases = [
        ((r#"self.files[level["path"]]"#, own_map), Status::CannotBeTested, "config.json names"),
        ((r#"start["seed"]"#, r#"start["sead"]"#), Status::DidNotStart, "KeyError: 'sead'"),
        (("import sys", "import sus"), Status::DidNotStart, "No module named 'sus'"),
        (("self.age += 1", "self.aeg += 1"), Status::CannotBeTested, "on tick 1, the program"),
    ];
    let checklist = demolition();
    for (edit, status, said) in cases {
        let marked = mark_python(&checklist, &edited(GAME, &[edit]));
        assert_eq!((marked.status, marked.checks.len(), marked.max_score), (status, 0, 28));
        assert!(marked.message.as_ref().unwrap().contains(said), "{:?}", marked.message);
    }
    let empty = mark(&checklist, folder(&[("notes.txt", "")]).path(), &sandboxed()).unwrap();
    assert_eq!(empty.status, Status::DidNotBuild);
}
