//! The checklist `snake`, on the kits' examples.

use super::*;

pub const SNAKE: &str = include_str!("../../../../kits/examples/python/snake.py");

#[test]
fn the_examples_in_both_languages_get_full_marks() {
    let checklist = Checklist::open("snake").unwrap();
    let java = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../kits/examples/java/Snake.java");
    for marked in [mark_python(&checklist, SNAKE), mark(&checklist, &java, &sandboxed()).unwrap()] {
        assert_eq!((lost(&marked).as_str(), marked.score), ("", checklist.max_score()));
    }
}

#[test]
fn each_bug_fails_its_own_check() {
    let new_food = r#"self.random_choice(self.find_tiles("."))"#;
    let wall = r##"head.touches_tile("#")"##;
    let cases = [
        ("start", ("8 * CELL, 3 * CELL", "9 * CELL, 3 * CELL")),
        ("speed", ("PERIOD = 10", "PERIOD = 12")),
        ("turn", (r#""left": (-1, 0)"#, r#""left": (0, 1)"#)),
        ("no-reverse", ("key != OPPOSITE[self.going[seat]]", "key")),
        ("score", ("+= 10", "+= 15")),
        ("grow", ("(2 + self.scores[seat] // 10)", "2")),
        ("new-food", (new_food, "(0, 0)")),
        ("new-food", (new_food, "self.food.x, self.food.y")),
        ("wall far-wall?", (wall, "False")),
        ("far-wall", (wall, "head.y <= 0")),
    ];
    let checklist = Checklist::open("snake").unwrap();
    for (ids, edit) in cases {
        assert_eq!(lost(&mark_python(&checklist, &edited(SNAKE, &[edit]))), ids, "{edit:?}");
    }
}

#[test]
fn the_manual_quotes_the_checklist_as_it_is() {
    let manual = include_str!("../../../../docs/checklists.md");
    let tutorial = manual.split("\n## ").find(|part| part.starts_with("Your first")).unwrap();
    let blocks: Vec<_> =
        tutorial.split("```toml\n").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert!(blocks.len() > 3);
    for block in blocks {
        assert!(Checklist::shipped_text("snake").unwrap().contains(block), "{block}");
    }
}
