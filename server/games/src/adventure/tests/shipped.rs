//! Tests the shipped worlds and the manual. The worlds' names and words are read from their files,
//! so that none is in the Rust source.

use std::{collections::BTreeMap, fs, path::Path};

use labcade_shared::{TICKS_PER_SECOND, codec};

use super::*;
use crate::{
    adventure::{load, world::World},
    pack::shipped,
};

const MANUAL: &str = include_str!("../../../../../docs/games/adventure.md");
const TUTORIAL: &str = include_str!("../../../../../docs/first-world.md");

/// Lists each `text` block in a page of the manual, with the prose that leads up to it.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let parts: Vec<_> = page.split("```").collect();
    (1..parts.len()).step_by(2).filter_map(move |index| {
        Some((parts[index - 1].trim_end(), parts[index].strip_prefix("text\n")?))
    })
}

/// Returns the name in backticks that some prose ends with, before its colon.
fn introduced(prose: &str) -> Option<&str> {
    prose.strip_suffix("`:")?.rsplit('`').next()
}

fn walkthrough(pack: &str) -> Vec<&'static str> {
    let (_, block) = blocks(MANUAL).find(|(prose, _)| introduced(prose) == Some(pack)).unwrap();
    block.trim().split([';', '\n']).collect()
}

fn worlds() -> impl Iterator<Item = World> {
    shipped("adventure").map(|(_, source)| load::world(&source, &mut Report::default()).unwrap())
}

#[test]
fn each_world_is_clean_and_is_won_by_solve_and_by_its_walkthrough_in_the_manual() {
    assert_eq!(shipped("adventure").count(), 2);
    for (name, source) in shipped("adventure") {
        let (pack, report) = Pack::check(&Adventure, source);
        assert_eq!((report.errors, report.warnings), (vec![], vec![]));
        let pack = pack.unwrap();
        assert_eq!(solve_and_play(&pack), Ok(true));
        let mut game = TestMatch::of(&pack, 1);
        game.play(&walkthrough(name).join(";"));
        assert!(game.is_won(), "{name}");
    }
}

#[test]
fn each_world_has_ten_pages_and_a_picture_for_every_page_and_every_shape_with_a_file() {
    for world in worlds() {
        assert!(world.pages.len() >= 10);
        assert!(world.pages.iter().all(|page| page.image.is_some()));
        let mut described = world.shapes.iter().filter(|shape| !shape.text.is_empty());
        assert!(described.all(|shape| shape.image_in(0).is_some()));
    }
}

/// What a spectator receives depends on how fast the player types, so the cost is counted for each
/// command. The manual gives these figures.
#[test]
fn a_command_costs_under_a_kilobyte_on_average_and_thinking_next_to_nothing() {
    let mut game = TestMatch::of(&testing::shipped_pack("adventure", "bunnies"), 1);
    let mut scenes = vec![game.0.scene().clone()];
    for _ in 0..TICKS_PER_SECOND {
        game.0.step(&[]);
        scenes.push(game.0.scene().clone());
    }
    let thinking = codec::stream_bytes(&scenes);
    let commands = walkthrough("bunnies");
    let count = commands.len();
    for command in commands {
        game.say(command);
        scenes.push(game.0.scene().clone());
    }
    let each = (codec::stream_bytes(&scenes) - thinking) / count;
    println!("{each} bytes a command, and {thinking} for a second of thought");
    assert!(each < 1_000 && thinking < 20);
    codec::assert_round_trip(&scenes);
}

fn gather_rust(folder: &Path, all: &mut String) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("target") && !path.ends_with("node_modules") {
            gather_rust(&path, all);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            *all += &fs::read_to_string(path).unwrap();
        }
    }
}

#[test]
fn no_name_or_line_of_a_shipped_world_is_in_the_rust_source() {
    let (root, mut rust) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), String::new());
    for folder in ["server", "client", "shared"] {
        gather_rust(&root.join(folder), &mut rust);
    }
    assert!(rust.contains("fn gather_rust"));
    for world in worlds() {
        let pages = world.pages.iter().map(|page| (&page.name, &page.text));
        let shapes = world.shapes.iter().map(|shape| (&shape.name, &shape.text));
        for (name, text) in pages.chain(shapes).chain([(&world.title, &world.premise)]) {
            for words in text.iter().map(|line| line.text.as_str()).chain([name.as_str()]) {
                assert!(!rust.contains(words), "{words}");
            }
        }
    }
}

#[test]
fn the_tutorial_makes_a_world_that_works_as_it_says() {
    let mut files = BTreeMap::new();
    let load = |files: &BTreeMap<&str, String>| Pack::check(&Adventure, PackFiles::folder(files));
    let mut commands = "";
    for (prose, block) in blocks(TUTORIAL) {
        if prose.contains("## 2.") {
            let mut game = TestMatch::of(&load(&files).0.unwrap(), 1);
            game.play("south");
            assert!(game.is_won());
        }
        match introduced(prose) {
            Some(path) => _ = files.insert(path, block.to_owned()),
            None => commands = block,
        }
    }
    let (pack, report) = load(&files);
    assert_eq!((report.errors, report.warnings), (vec![], vec![]));
    let mut game = TestMatch::of(&pack.unwrap(), 1);
    game.play(&commands.trim().replace('\n', ";"));
    assert!(game.is_won());

    files.values_mut().for_each(|text| *text = text.replace("\nshow Archway", ""));
    assert_eq!(load(&files).1.errors[0].code, "unwinnable");
}
