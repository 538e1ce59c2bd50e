//! Tests every game's level editor through the trait that the server uses.

use labcade_game_api::editor::{Edit, FieldValue, LevelEditor, LevelView};
use labcade_shared::{codec::assert_round_trip, scene::Rect};
use rand::{Rng as _, SeedableRng, seq::IndexedRandom};

use crate::{
    GAMES, find_game,
    pack::{Pack, PackFiles, json, shipped},
    play::{Rng, Run, Setup},
    testing::{pack, setup},
};

/// A level that is open in its game's editor.
struct Open {
    editor: &'static dyn LevelEditor,
    files: PackFiles,
    level: String,
}

impl Open {
    fn new(game: &str, files: PackFiles) -> Self {
        let editor = find_game(game).unwrap().editor().unwrap();
        Self { editor, level: editor.opening_level(&files).unwrap(), files }
    }

    fn file(game: &str, name: &str, text: &str) -> Self {
        Self::new(game, PackFiles::folder([(name, text)]))
    }

    fn template(game: &str) -> Self {
        Self::new(game, PackFiles::folder(find_game(game).unwrap().template().iter().copied()))
    }

    fn view(&self) -> LevelView {
        self.editor.view(&self.files, &self.level).unwrap_or_else(|| panic!("{}", self.text()))
    }

    fn text(&self) -> &str {
        super::typed(&self.files, &self.level).unwrap()
    }

    fn edit(&mut self, edit: &Edit) -> Result<&str, String> {
        edit.check(&self.view())?;
        for (path, text) in self.editor.apply(&self.files, &self.level, edit)?.texts {
            self.files.insert(&path, text.as_bytes());
        }
        Ok(self.text())
    }

    fn paint(&mut self, tool: &str, x: i32, y: i32) -> Result<&str, String> {
        let (w, h) = self.view().tools.iter().find(|it| it.id == tool).unwrap().size;
        self.edit(&Edit::Paint { tool: tool.into(), areas: vec![Rect::new(x, y, w, h)] })
    }

    fn drag(&mut self, label: &str, x: i32, y: i32) -> &str {
        let item = self.view().items.into_iter().find(|it| it.label == label).unwrap().id;
        self.edit(&Edit::Move { item, x, y }).unwrap()
    }

    fn set(&mut self, item: Option<&str>, field: &str, value: &str) -> &str {
        let item = item.map(String::from);
        self.edit(&Edit::Set { item, field: field.into(), value: value.into() }).unwrap()
    }
}

#[test]
fn every_shipped_level_is_drawn_and_can_be_tried() {
    for &game in GAMES {
        for (name, files) in shipped(game.info().id) {
            let mut open = Open::new(game.info().id, files);
            for level in open.editor.levels(&open.files) {
                open.level = level;
                assert_round_trip([open.view().scene]);
                let trial = open.editor.trial(&open.files, &open.level);
                let pack = Pack::load(game, trial.files.clone()).0;
                let pack = pack.unwrap_or_else(|| panic!("{name}/{}", open.level));
                Run::start(&pack, &Setup::new(&pack, trial.request()).unwrap()).unwrap();
            }
        }
    }
}

#[test]
fn painting_a_map_keeps_its_case_line_ends_and_short_rows() {
    let mut map =
        Open::file("demolition", "a.txt", "\u{feff}wwwww\r\nwp\r\nw  gw\r\nwwwww\r\n\r\n");
    assert_eq!(map.paint("W", 0, 0).unwrap(), "\u{feff}wwwww\r\nwp\r\nw  gw\r\nwwwww\r\n\r\n");
    assert_eq!(
        map.paint("W", 128, 32).unwrap(),
        "\u{feff}wwwww\r\nwp  W\r\nw  gw\r\nwwwww\r\n\r\n"
    );
    assert_eq!(map.paint("P", 32, 64).unwrap(), "\u{feff}wwwww\r\nw   W\r\nwP gw\r\nwwwww\r\n\r\n");

    let mut titled = Open::file("demolition", "a.txt", "First maze\n\nWWWWW\nWP GW\nWWWWW");
    assert_eq!(titled.paint("B", 64, 32).unwrap(), "First maze\n\nWWWWW\nWPBGW\nWWWWW");
    assert_eq!(titled.view().items[0].line, 4);

    let mut map = Open::file("arena", "a.txt", "#...#\n#S.S#\n#####");
    assert_eq!(map.drag("Spawn point", 60, 5), "#.S.#\n#..S#\n#####");
    assert_eq!(map.set(None, "columns", "6"), "#.S..#\n#..S.#\n######");
    assert_eq!(map.set(None, "rows", "4"), "#.S..#\n#..S.#\n#....#\n######");
}

#[test]
fn spare_spaces_give_a_picture_the_width_that_a_match_has() {
    let wide = format!("WWWWW{}\nWP GW\nWWWWW", " ".repeat(80));
    for (game, text) in
        [("demolition", &*wide), ("arena", "S..S  \n####"), ("arena", "S  S  \n####")]
    {
        let open = Open::file(game, "a.txt", text);
        let pack = pack(game, open.files.clone());
        let run = Run::start(&pack, &setup(&pack, 1, None, &[])).unwrap();
        assert_eq!(open.view().bounds, run.scene().grid.bounds(), "{text}");
    }
}

#[test]
fn painting_a_run_rewrites_only_what_it_touches() {
    let level = |blocks: &str, things: &str| {
        format!(
            "{{ \"Blocks\":[ {{\"height\":64,\"WIDTH\":5e2}} ,\n\t{blocks} ],\u{a0}\"by\": \"me\"{things} }}"
        )
    };
    let mut run = Open::file("runner", "a.json", &level(r#"{"height":80,"width":"300"}"#, ""));
    let blocks = concat!(
        "{\"height\":80,\"width\":140} ,\n\t",
        "{\"width\": 32, \"height\": 0} ,\n\t{\"width\": 128, \"height\": 80}"
    );
    assert_eq!(run.paint("pit", 640, 0).unwrap(), level(blocks, ""));
    let things = |gem: &str| format!(", \"things\": [\n\t  {{\"kind\": \"gem\", {gem}}}\n\t]");
    assert_eq!(
        run.paint("gem", 96, 240).unwrap(),
        level(blocks, &things(r#""x": 96, "lift": 32"#))
    );
    assert_eq!(run.drag("Gem", 520, 256), level(blocks, &things(r#""x": 520, "lift": 0"#)));
}

#[test]
fn a_board_keeps_each_object_on_its_ground_and_its_size_in_step() {
    let mut board = Open::template("frogger");
    let before = board.text().to_owned();
    assert_eq!(board.paint("log", 0, 320).unwrap_err(), "That goes in a water lane.");
    let expected = before.replace(r#""exit", "position": 2"#, r#""exit", "position": 4"#);
    assert_eq!(board.drag("Home", 250, 10), expected);
    let expected = expected
        .replace("[11, 7]", "[11, 8]")
        .replace("{\"type\": \"hedge\"", "{\"type\": \"grass\"},\n    {\"type\": \"hedge\"");
    assert_eq!(board.set(None, "lanes", "8"), expected);
    let river = board.paint("water", 0, 384).unwrap();
    assert!(river.contains(r#"{"type": "water", "speed": -64, "objects": []},"#), "{river}");
}

#[test]
fn a_shape_is_moved_within_its_own_line_and_a_new_page_leads_back() {
    let page = |shapes: &str| {
        format!("#PageName\r\nHall\r\n#shapes\r\n{shapes}\r\n# A comment.\r\n#Text\r\nat 1,2")
    };
    let files = [
        ("world.txt", "#Start\nHall\n#End\nHall".into()),
        ("pages/hall.txt", page("  \"Cat at 3,4\"  AT 5 , 6  hide\r\nMat")),
    ];
    let mut world = Open::new("adventure", PackFiles::folder(files));
    assert_eq!(world.drag("Cat at 3,4", 70, 80), page("  \"Cat at 3,4\"  AT 70,80  hide\r\nMat"));
    world.set(Some("Cat at 3,4"), "hidden", "false");
    assert_eq!(world.drag("Mat", -9, 999), page("  \"Cat at 3,4\"  AT 70,80\r\nMat at 0,336"));
    assert!(world.set(None, "West", "(a new page)").ends_with("at 1,2\r\n#West\r\nPage 1\r\n"));
    let map: Vec<_> = world.view().map.into_iter().map(|it| (it.cell, it.links)).collect();
    assert_eq!(map, [((0, 0), vec![(1, true)]), ((-1, 0), vec![(0, true)])]);
}

#[test]
fn the_solver_shows_its_way_or_where_it_is_stuck() {
    let solve = |open: &Open| open.editor.solve(&open.files, &open.level);
    let way = solve(&Open::file("demolition", "a.txt", "WWWWWW\nWP  GW\nWWWWWW"));
    assert_eq!((way.wins, way.trails), (true, vec![vec![(48, 48), (144, 48)]]));
    let shut = solve(&Open::file("demolition", "a.txt", "WWWWWW\nWPBWGW\nWWWWWW"));
    assert_eq!((shut.wins, shut.stuck), (false, vec![Rect::new(64, 32, 32, 32)]));

    let mut run = Open::template("runner");
    assert!(solve(&run).trails[0].last().unwrap().0 > 2_990);
    run.set(Some("block 1"), "width", "900");
    assert!((900..1_300).contains(&solve(&run).stuck[0].x));

    let mut board = Open::template("frogger");
    let ends = solve(&board).trails.into_iter().map(|trail| trail.last().unwrap().1);
    assert_eq!(ends.collect::<Vec<_>>(), [32, 32]);
    for y in [64, 128, 192, 256] {
        board.paint("grass", 0, y).unwrap();
        board.paint("water", 0, y).unwrap();
    }
    assert_eq!(solve(&board).stuck, [Rect::new(0, 256, 704, 64)]);

    let mut world = Open::template("adventure");
    assert_eq!(
        solve(&world).steps[..2].iter().map(|it| &*it.1).collect::<Vec<_>>(),
        ["pages/porch.txt", "pages/yard.txt"]
    );
    world.set(None, "East", "(nowhere)");
    assert_eq!(solve(&world).unreached, ["pages/indoors.txt", "pages/yard.txt"]);
}

fn random_edit(view: &LevelView, rng: &mut Rng) -> Edit {
    let (x, y) =
        (rng.random_range(-200..view.bounds.w + 200), rng.random_range(-200..view.bounds.h + 200));
    let (tool, item) = (view.tools.choose(rng).unwrap(), view.items.choose(rng));
    match (rng.random_range(0..8), item) {
        (0, _) => Edit::Erase { areas: vec![Rect::new(x, y, 100, 100)] },
        (1, Some(item)) => Edit::Remove { item: item.id.clone() },
        (2, Some(item)) => Edit::Move { item: item.id.clone(), x, y },
        (3 | 4, _) => {
            let item = item.filter(|it| !it.fields.is_empty() && rng.random());
            let field = item.map_or(&view.fields, |it| &it.fields).choose(rng).unwrap();
            let value = match &field.value {
                FieldValue::Number { number, min, max, step } => {
                    (number + step * rng.random_range(-3..4)).clamp(*min, *max).to_string()
                }
                FieldValue::Flag { on } => (!on).to_string(),
                FieldValue::Choice { choices, .. } => choices.choose(rng).unwrap().clone(),
            };
            Edit::Set { item: item.map(|it| it.id.clone()), field: field.id.into(), value }
        }
        _ => Edit::Paint {
            tool: tool.id.clone(),
            areas: vec![Rect::new(x, y, tool.size.0, tool.size.1)],
        },
    }
}

#[test]
fn no_run_of_edits_breaks_a_file() {
    for game in GAMES.iter().map(|game| game.info().id) {
        let (mut open, mut rng, mut changes) = (Open::template(game), Rng::seed_from_u64(1), 0);
        for _ in 0..120 {
            let (before, edit) = (open.files.clone(), random_edit(&open.view(), &mut rng));
            let _ = open.edit(&edit);
            if open.level.ends_with(".json") {
                json::parse("", open.text()).unwrap_or_else(|fault| panic!("{edit:?}: {fault}"));
            }
            // A world's rules may name the scenery that an edit removes.
            if open.editor.view(&open.files, &open.level).is_none() {
                assert!(
                    game == "adventure" && matches!(edit, Edit::Remove { .. } | Edit::Erase { .. }),
                    "{edit:?}"
                );
                open.files = before.clone();
            }
            changes += usize::from(open.files != before);
        }
        assert!(changes > 35, "{game}: {changes}");
    }
}
