//! Shows maps in the editor, and paints those that are text.

use labcade_game_api::editor::{Edit, Edited, Field, LevelEditor, LevelView, Trial};
use labcade_shared::scene::{Entity, Facing, Rect, SUBPIXELS};

use super::{
    Arena,
    duel::{self, Theme},
    files::text_map::{SYMBOLS as SYMBOL_MARKS, title_lines},
    map::standing_in,
};
use crate::{
    editing::{
        self,
        character_map::{
            CELL, CharacterMap, Format, Symbol,
            SymbolKind::{Figure, Terrain},
            place,
        },
        json_text::{JsonText, Step},
    },
    pack::{
        PackFiles, has_extension,
        json::{self, Node},
    },
    play::Run,
};

const FORMAT: Format = Format {
    wall: '#',
    blanks: &['.', ' '],
    usual_size: (30, 16),
    max_size: (256, 128),
    title_lines,
    width,
};
const SYMBOLS: [Symbol; 6] = [
    Symbol::new('#', "Block", "Ground", "", Terrain),
    Symbol::new('^', "Spikes", "Ground", "trap", Terrain),
    Symbol {
        badge: "↔",
        ..Symbol::new('-', "Sideways platform", "Platforms", "platform", Terrain)
    },
    Symbol {
        badge: "↕", ..Symbol::new('|', "Rising platform", "Platforms", "platform", Terrain)
    },
    Symbol::new('S', "Spawn point", "Spots", "engineer0.idle", Figure),
    Symbol::new('?', "Pickup spot", "Spots", "pickup.speed", Figure),
];
const PLATFORM_HEIGHT: i32 = 12;

pub struct Editor;

/// Returns the path of `arena.json` and its content.
fn config(files: &PackFiles) -> Option<(&str, Node)> {
    let path = files.topmost("arena.json")?;
    Some((path, json::parse(path, &files.text(path).ok()?).ok()?))
}

fn configured_map(files: &PackFiles) -> Option<&str> {
    let (path, root) = config(files)?;
    files.find(path, root.get("map")?.text()?)
}

/// Spaces at the end of a row are air, unless the widest row draws its air in dots.
fn width(map: &str) -> usize {
    let drawn = |row: &str| row.trim_end().chars().count();
    let widest = map.lines().map(drawn).max().unwrap_or(0);
    if map.lines().any(|row| drawn(row) == widest && row.contains('.')) {
        return widest;
    }
    map.lines().map(|row| row.chars().count()).max().unwrap_or(0)
}

fn is_tiled(text: &str) -> bool {
    text.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}')
        .starts_with(['<', '{'])
}

impl LevelEditor for Editor {
    fn levels(&self, files: &PackFiles) -> Vec<String> {
        let is_drawn = |text: &str| {
            let rows = || text.lines().skip(title_lines(text));
            let marks = || rows().flat_map(str::chars).filter(|mark| !mark.is_whitespace());
            marks().filter(|mark| SYMBOL_MARKS.contains(*mark)).count() * 2 >= marks().count()
        };
        let is_map = |path: &&str| {
            has_extension(path, "tmx")
                || has_extension(path, "tmj")
                || has_extension(path, "txt") && editing::typed(files, path).is_some_and(is_drawn)
        };
        let others = files.files().map(|(path, _)| path).filter(is_map);
        configured_map(files).into_iter().chain(others).map(String::from).collect()
    }

    fn view(&self, files: &PackFiles, level: &str) -> Option<LevelView> {
        let text = editing::typed(files, level)?;
        if is_tiled(text) {
            return view_tiled(files, self.trial(files, level));
        }
        let map = CharacterMap::read(text, &FORMAT)?;
        let config = config(files);
        let named = config.as_ref().and_then(|(_, root)| root.get("theme")?.text());
        let theme = Theme::NAMES
            .into_iter()
            .find(|it| named.is_some_and(|name| name.eq_ignore_ascii_case(it)));
        let theme = theme.unwrap_or(Theme::NAMES[0]);

        let (mut view, mut entities) = (map.view(&SYMBOLS), Vec::new());
        for (col, row) in map.cells() {
            let character = map.get((col, row));
            if matches!(character, '-' | '|') && map.get((col - 1, row)) != character {
                let run = (col..).take_while(|&col| map.get((col, row)) == character).count();
                let deck = Rect { w: run as i32 * CELL, h: PLATFORM_HEIGHT, ..place((col, row)) };
                entities.push(Entity::new(0, "platform", deck));
            }
        }
        let spawns = map.cells().filter(|&cell| map.get(cell) == 'S');
        for (cell, sprite) in spawns.zip(["engineer0", "wrangler1"]) {
            let hull = standing_in(cell);
            let [x, y, w, h] = [hull.x, hull.y, hull.w, hull.h].map(|it| it / SUBPIXELS);
            let player = Entity::new(0, sprite, Rect::new(x, y, w, h));
            entities.push(Entity { state: "idle".into(), facing: Facing::Right, ..player });
        }
        let stage = duel::scenery(Theme::named(theme)?);
        view.scene =
            editing::scene(&Arena, files, &stage, map.bounds(), map.grid("#^S?"), entities);
        view.tools.first_mut()?.sprite = format!("{theme}.block.top").into();
        view.fields.extend(config.map(|_| Field::choice("theme", "Theme", theme, &Theme::NAMES)));
        Some(view)
    }

    fn apply(&self, files: &PackFiles, level: &str, edit: &Edit) -> Result<Edited, String> {
        let edited = || match edit {
            Edit::Set { field, value, .. } if field == "theme" => {
                let (path, _) = config(files)?;
                let mut json = JsonText(editing::typed(files, path)?.into());
                json.set(&[Step::Field("theme")], format!("\"{value}\""))?;
                Some(Edited::file(path, json.0, None))
            }
            _ => CharacterMap::read(editing::typed(files, level)?, &FORMAT)?
                .apply(level, &SYMBOLS, edit),
        };
        edited().ok_or_else(|| "That cannot be done to this map.".into())
    }

    fn trial(&self, files: &PackFiles, level: &str) -> Trial {
        let mut files = files.clone();
        files.entry = (configured_map(&files) != Some(level)).then(|| level.into());
        Trial { files, options: [("bot1".into(), "easy".into())].into() }
    }
}

/// A Tiled map is shown as a match starts on it.
fn view_tiled(files: &PackFiles, trial: Trial) -> Option<LevelView> {
    let (pack, setup) = editing::load(&Arena, trial).ok()?;
    let scene = Run::start(&pack, &setup).ok()?.scene().clone();
    let bounds = scene.grid.bounds();
    Some(LevelView {
        scene: editing::scene(&Arena, files, &scene.stage, bounds, scene.grid, scene.entities),
        bounds,
        cell: CELL,
        note: "This is a Tiled map, so paint it in Tiled. Here it can be seen and played.".into(),
        ..LevelView::default()
    })
}
