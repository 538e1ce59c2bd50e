//! Shows and paints maps in the editor.

use std::collections::BTreeSet;

use labcade_game_api::editor::{Edit, Edited, LevelEditor, LevelView, Solution, Trial};
use labcade_shared::scene::{Entity, Rect};
use serde_json::json;

use super::{
    Demolition, draw,
    map::{MAX_SIDE, Purpose, title_lines},
};
use crate::{
    editing::{
        self,
        character_map::{
            CharacterMap, Format, Symbol,
            SymbolKind::{Figure, Terrain, Unique},
            place,
        },
    },
    pack::{
        PackFiles, has_extension,
        json::{self, Node},
        natural_order,
    },
};

const CONFIG: &str = "config.json";
const FORMAT: Format = Format {
    wall: 'W',
    blanks: &[' '],
    usual_size: (15, 13),
    max_size: (MAX_SIDE as i32, MAX_SIDE as i32),
    title_lines,
    width,
};
const GROUND: [Symbol; 3] = [
    Symbol::new('W', "Solid wall", "Ground", "wall", Terrain),
    Symbol::new('B', "Brick wall", "Ground", "broken", Terrain),
    Symbol::new(' ', "Floor", "Ground", "floor", Terrain),
];
const CAMPAIGN: [Symbol; 2] = [
    Symbol::new('P', "Start", "Start and goal", "player", Unique),
    Symbol::new('G', "Goal", "Start and goal", "goal", Figure),
];
const SEATS: [Symbol; 4] = [
    Symbol::new('1', "Start 1", "Starts", "player", Unique),
    Symbol::new('2', "Start 2", "Starts", "player2", Unique),
    Symbol::new('3', "Start 3", "Starts", "player3", Unique),
    Symbol::new('4', "Start 4", "Starts", "player4", Unique),
];
const ENEMIES: [Symbol; 2] = [
    Symbol::new('R', "Red enemy", "Enemies", "red", Figure),
    Symbol::new('Y', "Yellow enemy", "Enemies", "yellow", Figure),
];

pub struct Editor;

fn width(map: &str) -> usize {
    let usual = FORMAT.usual_size.0 as usize;
    let of_row = |row: &str| row.trim_end().chars().count().max(row.chars().count().min(usual));
    map.lines().map(of_row).max().unwrap_or(0)
}

/// How a pack plays one of its maps.
struct Listing {
    mode: &'static str,
    seconds: Option<i64>,
    lives: Option<i64>,
}

/// Lists the maps that the config names, in its order.
fn listings(files: &PackFiles) -> Vec<(&str, Listing)> {
    let Some(config) = files.topmost(CONFIG) else { return Vec::new() };
    let root = files.text(config).and_then(|text| json::parse(config, &text));
    let Ok(root) = root else { return Vec::new() };
    let mut listings = Vec::new();
    for (list, mode) in [("levels", "solo"), ("versus", "versus"), ("battle", "battle")] {
        for entry in root.get(list).and_then(Node::items).unwrap_or_default() {
            let path = entry.get("path").unwrap_or(entry).text();
            let [seconds, lives] = [entry.get("time"), root.get("lives")].map(|it| it?.integer());
            let file = path.and_then(|path| files.find(config, path));
            listings.extend(file.map(|file| (file, Listing { mode, seconds, lives })));
        }
    }
    listings
}

fn listing(files: &PackFiles, level: &str) -> Listing {
    let listed = listings(files).into_iter().find(|(file, _)| *file == level);
    listed.map(|(_, listing)| listing).unwrap_or_else(|| {
        let purpose = Purpose::of(&files.text(level).unwrap_or_default());
        let mode = if purpose == Purpose::Versus { "versus" } else { "solo" };
        Listing { mode, seconds: None, lives: None }
    })
}

fn symbols(mode: &str) -> Vec<Symbol> {
    let starts: &[Symbol] = if mode == "solo" { &CAMPAIGN } else { &SEATS };
    [&GROUND[..], starts, &ENEMIES[..]].concat()
}

fn read<'a>(files: &'a PackFiles, level: &str) -> Option<CharacterMap<'a>> {
    CharacterMap::read(editing::typed(files, level)?, &FORMAT)
}

impl LevelEditor for Editor {
    fn levels(&self, files: &PackFiles) -> Vec<String> {
        let is_map = |path: &&str| {
            let text = editing::typed(files, path).filter(|_| has_extension(path, "txt"));
            text.is_some_and(|text| {
                let rows = || text.lines().skip(title_lines(text));
                let marks = || rows().flat_map(str::chars).filter(|mark| !mark.is_whitespace());
                let tiles = marks().filter(|it| "WBGPRY1234".contains(it.to_ascii_uppercase()));
                tiles.count() * 2 >= marks().count()
            })
        };
        let mut others: Vec<_> = files.files().map(|(path, _)| path).filter(is_map).collect();
        others.sort_by(|a, b| natural_order(a, b));
        listings(files).into_iter().map(|(file, _)| file).chain(others).map(String::from).collect()
    }

    fn view(&self, files: &PackFiles, level: &str) -> Option<LevelView> {
        let (map, mode) = (read(files, level)?, listing(files, level).mode);
        let symbols = symbols(mode);
        let figure = |cell| {
            let symbol = symbols.iter().find(|it| it.character == map.get(cell))?;
            let is_tile = symbol.kind == Terrain || symbol.character == 'G';
            (!is_tile).then(|| Entity::new(0, symbol.sprite, place(cell)))
        };
        let entities = map.cells().filter_map(figure).collect();
        let (stage, grid) = (draw::campaign_stage(), map.grid("WBG"));
        let listings = listings(files);
        let is_left_out = !listings.is_empty() && listings.iter().all(|(file, _)| *file != level);
        let note = "config.json does not list this map yet, so the saved pack leaves it out.";
        Some(LevelView {
            scene: editing::scene(&Demolition, files, stage, map.bounds(), grid, entities),
            can_solve: mode == "solo",
            note: if is_left_out { note.into() } else { String::new() },
            ..map.view(&symbols)
        })
    }

    fn apply(&self, files: &PackFiles, level: &str, edit: &Edit) -> Result<Edited, String> {
        let symbols = symbols(listing(files, level).mode);
        let edited = read(files, level).and_then(|map| map.apply(level, &symbols, edit));
        edited.ok_or_else(|| "That cannot be done to this map.".into())
    }

    /// A config of one map keeps the time, lives and mode that the pack gives it.
    fn trial(&self, files: &PackFiles, level: &str) -> Trial {
        let Listing { mode, seconds, lives } = listing(files, level);
        let mut options = vec![("mode", mode)];
        let config = if mode == "solo" {
            let levels = json!([{"path": level, "time": seconds.unwrap_or(180)}]);
            json!({"levels": levels, "lives": lives.unwrap_or(3)})
        } else {
            options.push(("bots", "1"));
            json!({mode: [level]})
        };
        let mut files = files.clone();
        files.insert(CONFIG, config.to_string().as_bytes());
        files.entry = Some(CONFIG.into());
        let options = options.into_iter().map(|(name, value)| (name.into(), value.into()));
        Trial { files, options: options.collect() }
    }

    fn solve(&self, files: &PackFiles, level: &str) -> Solution {
        let (pack, setup) = match editing::load(&Demolition, self.trial(files, level)) {
            Ok(loaded) => loaded,
            Err(refusal) => return *refusal,
        };
        if let Ok(inputs) = pack.levels.solve(&setup) {
            return editing::follow(&pack, &setup, &inputs);
        }
        match read(files, level).and_then(|map| dead_end(&map)) {
            Some(cell) => Solution {
                stuck: vec![cell],
                ..Solution::unknown(
                    "Solid walls shut off every goal. The mark is as near as one gets.",
                )
            },
            None => Solution::unknown(
                "The way to a goal is open, but the solver died or ran out of time on every try.",
            ),
        }
    }
}

/// Finds the cell nearest to a goal that bombs can open a way to, unless that is a goal itself.
fn dead_end(map: &CharacterMap) -> Option<Rect> {
    let all = |wanted: char| map.cells().filter(move |&cell| map.get(cell) == wanted);
    let mut queue: Vec<_> = all('P').collect();
    let mut reached: BTreeSet<_> = queue.iter().copied().collect();
    while let Some((col, row)) = queue.pop() {
        for next in [(col + 1, row), (col - 1, row), (col, row + 1), (col, row - 1)] {
            let is_inside = editing::overlaps(place(next), map.bounds());
            if is_inside && map.get(next) != 'W' && reached.insert(next) {
                queue.push(next);
            }
        }
    }
    let goals: Vec<_> = all('G').collect();
    let distance = |(col, row): (i32, i32)| {
        goals.iter().map(|goal| goal.0.abs_diff(col) + goal.1.abs_diff(row)).min()
    };
    let nearest = reached.into_iter().min_by_key(|&cell| distance(cell))?;
    (map.get(nearest) != 'G').then(|| place(nearest))
}
