//! Reads what a Demolition Man sketch draws as that game's tiles, kinds and HUD.
//!
//! The adapter shows a sketch as the pictures and texts that are visible in its window. A picture's
//! kind is its folder and name, which the course supplies, so it tells what the picture is of.

mod picture;
#[cfg(test)]
mod tests;
mod words;

use std::sync::Arc;

use labcade_game_api::pack::PackFiles;
use labcade_shared::{
    Name, Tick,
    program::{Drawing, Shape, listed_entities},
    scene::{Animation, Entity, Grid, Phase, Rect, Scene, Stage},
};

use self::picture::{Picture, Walker};

const CELL: i32 = 32;
const COLUMNS: i32 = 15;
const ROWS: i32 = 13;
/// Where the handout puts the map.
const FIELD: Rect = Rect { x: 0, y: 64, w: COLUMNS * CELL, h: ROWS * CELL };
/// How far above its cell's top a walker's picture may begin. Walkers are taller than a cell, and
/// the handout does not say where they stand.
const RAISES: std::ops::RangeInclusive<i32> = -8..=40;
/// A number that is missing for no longer than this counts as shown.
const FLICKER_TICKS: Tick = 2;

/// Reads the scenes of one run of a sketch.
pub struct Reading {
    /// The rows of the first level.
    first_map: Vec<Vec<u8>>,
    /// Where the sketch has put the map, once it has shown one.
    field: Option<Rect>,
    /// Each kind of walker's raise, once one has been seen.
    raises: [Option<i32>; 3],
    /// The texts that were shown with the first map, which therefore announce no end.
    captions: Vec<Name>,
    /// Each of the HUD's numbers as it was last shown, and when.
    numbers: [Option<(i64, Tick)>; 2],
    /// The last drawing and its reading, since most ticks change nothing.
    drawn: Scene,
    read: Scene,
}

impl Reading {
    /// Begins a run that was given these files.
    pub fn new(files: &PackFiles) -> Self {
        Self {
            first_map: first_map(files).unwrap_or_default(),
            field: None,
            raises: [None; 3],
            captions: Vec::new(),
            numbers: [None; 2],
            drawn: Scene::default(),
            read: Scene::default(),
        }
    }

    /// Returns the key that a sketch takes for one of the game's.
    pub fn key(name: &str) -> &str {
        if name == "bomb" { "space" } else { name }
    }

    /// Returns the scene of the built-in game that a sketch's scene stands for.
    pub fn read(&mut self, drawn: &Scene) -> Scene {
        let last = &self.drawn;
        if (&last.entities, &last.stage, last.phase) != (&drawn.entities, &drawn.stage, drawn.phase)
        {
            self.read = self.interpret(drawn);
            self.drawn.clone_from(drawn);
        }
        let mut scene = Scene { tick: drawn.tick, ..self.read.clone() };
        self.steady_hud(&mut scene);
        scene
    }

    /// A sketch may wipe a number in one frame and draw it in the next, which no player notices.
    fn steady_hud(&mut self, scene: &mut Scene) {
        let hud = &mut scene.hud.shared;
        for (name, last) in words::NAMES.into_iter().zip(&mut self.numbers) {
            match (hud.number(name), *last) {
                (Some(number), _) => *last = Some((number, scene.tick)),
                (None, Some((number, tick))) if scene.tick <= tick + FLICKER_TICKS => {
                    hud.set(name, number);
                }
                (None, _) => {}
            }
        }
    }

    fn interpret(&mut self, drawn: &Scene) -> Scene {
        let listed = listed_entities(drawn);
        let texts: Vec<_> = listed.iter().copied().filter(|it| !it.text.is_empty()).collect();
        let pictures: Vec<_> =
            listed.iter().filter_map(|it| Some((Picture::named(&it.kind)?, it.rect()))).collect();
        let tiles = pictures.iter().filter_map(|&(picture, place)| Some((picture.tile()?, place)));
        let tiles: Vec<_> = tiles.collect();
        if self.field.is_none() && !tiles.is_empty() {
            self.field = Some(find_field(&tiles));
            self.captions = texts.iter().map(|it| it.text.clone()).collect();
        }
        let field = self.field.unwrap_or(FIELD);
        let is_over_map = |place: Rect| centre(place).1 >= field.y;

        let window = drawn.view(0);
        let stage = Stage {
            width: window.w.try_into().unwrap_or(0),
            height: window.h.try_into().unwrap_or(0),
            background: band_colour(&listed, window).unwrap_or(drawn.stage.background),
            field,
            ..Stage::default()
        };
        let mut scene =
            Scene { game: "demolition".into(), stage: Arc::new(stage), ..Scene::default() };
        scene.grid = grid(&tiles, field);

        let (mut things, icons): (Vec<_>, Vec<_>) =
            pictures.into_iter().partition(|&(it, place)| !it.is_icon() && is_over_map(place));
        // Bomb Guy comes first, as the enemies' raises are judged by his.
        things.sort_by_key(|(it, _)| !matches!(it, Picture::Walker(Walker::Player, ..)));
        for (picture, place) in things {
            let raise = self.raise(picture, place, field);
            let place = raise.map_or(place, |raise| Rect { y: place.y + raise, h: CELL, ..place });
            let (column, row) = cell(place, field);
            if let Some(entity) = entity(picture, Rect::new(column * CELL, row * CELL, CELL, CELL))
            {
                add(entity, &mut scene.entities);
            }
        }

        let (notices, band): (Vec<_>, Vec<_>) =
            texts.into_iter().partition(|it| is_over_map(it.rect()));
        scene.hud.shared = words::hud(&band, &icons);
        let notices = notices.iter().map(|it| &it.text).filter(|it| !self.captions.contains(it));
        let notices: Vec<_> = notices.map(Name::as_str).collect();
        let is_own_picture =
            |it: &&Entity| !it.look.sprite.is_empty() && Picture::named(&it.kind).is_none();
        let has_other_screen =
            tiles.is_empty() && (!notices.is_empty() || listed.iter().any(is_own_picture));
        scene.phase = match words::outcome(&notices).filter(|_| self.field.is_some()) {
            Some(phase) => phase,
            None if has_other_screen && self.field.is_some() => Phase::Ended,
            None => drawn.phase,
        };
        scene
    }

    /// Returns how far above its cell a walker's picture begins. Its first place gives that but for
    /// a whole cell, which is settled by where the level says that it starts.
    fn raise(&mut self, picture: Picture, place: Rect, field: Rect) -> Option<i32> {
        let players = self.raises[Walker::Player as usize];
        let Picture::Walker(walker, ..) = picture else {
            // A bomb and its fire may be drawn from Bomb Guy's own coordinates.
            let is_on_row = |y: i32| (y - field.y) % CELL == 0;
            return players.filter(|raise| !is_on_row(place.y) && is_on_row(place.y + raise));
        };
        let is_on_start = |raise: i32| {
            let (column, row) = cell(Rect { y: place.y + raise, h: CELL, ..place }, field);
            let row = usize::try_from(row).ok().and_then(|row| self.first_map.get(row));
            row.zip(usize::try_from(column).ok()).and_then(|(row, column)| row.get(column))
                == Some(&walker.letter())
        };
        let raise = self.raises[walker as usize].or_else(|| {
            let least = (field.y - place.y).rem_euclid(CELL);
            let raises = [least - CELL, least, least + CELL].into_iter();
            raises.filter(|raise| RAISES.contains(raise)).max_by_key(|&raise| {
                (
                    Some(raise) == players,
                    is_on_start(raise),
                    -(place.h - CELL - raise).abs(),
                    -raise,
                )
            })
        });
        self.raises[walker as usize] = raise;
        raise
    }
}

fn first_map(files: &PackFiles) -> Option<Vec<Vec<u8>>> {
    let config = files.topmost("config.json")?;
    let settings: serde_json::Value = serde_json::from_str(&files.text(config).ok()?).ok()?;
    let map = files.text(files.find(config, settings["levels"][0]["path"].as_str()?)?).ok()?;
    Some(map.lines().map(|row| row.to_ascii_uppercase().into_bytes()).collect())
}

/// A whole map that is drawn a little off its place is read where it is, so that one slip does not
/// fail every check.
fn find_field(tiles: &[(u8, Rect)]) -> Rect {
    let span = |edge: fn(&Rect) -> i32| {
        let edges = tiles.iter().map(|(_, place)| edge(place));
        let least = edges.clone().min().unwrap_or(0);
        (least, edges.max().unwrap_or(0) - least + CELL)
    };
    let ((x, w), (y, h)) = (span(|place| place.x), span(|place| place.y));
    if (w, h) == (FIELD.w, FIELD.h) { Rect { x, y, w, h } } else { FIELD }
}

fn centre(place: Rect) -> (i32, i32) {
    (place.x + place.w / 2, place.y + place.h / 2)
}

fn cell(place: Rect, field: Rect) -> (i32, i32) {
    let (x, y) = centre(place);
    ((x - field.x).div_euclid(CELL), (y - field.y).div_euclid(CELL))
}

fn grid(tiles: &[(u8, Rect)], field: Rect) -> Grid {
    let rows = if tiles.is_empty() { 0 } else { ROWS };
    let mut grid = vec![b' '; (COLUMNS * rows) as usize];
    for &(tile, place) in tiles {
        let (column, row) = cell(place, field);
        if (0..COLUMNS).contains(&column) && (0..ROWS).contains(&row) {
            grid[(row * COLUMNS + column) as usize] = tile;
        }
    }
    Grid::new(CELL as u16, COLUMNS as u16, grid)
}

/// Some sketches paint the band above the map with a rectangle, and never set a background.
fn band_colour(listed: &[&Entity], window: Rect) -> Option<[u8; 3]> {
    let spans_band = |entity: &&&Entity| {
        let Rect { x, y, w, h } = entity.rect();
        x <= 1 && x + w >= window.w - 1 && y <= 1 && y + h >= FIELD.y - 1
    };
    let drawings = listed.iter().rev().filter(spans_band).map(|entity| Drawing::of(entity));
    drawings.filter(|it| it.shape == Some(Shape::Rect)).find_map(|it| Some(it.colour?.rgb()))
}

fn entity(picture: Picture, place: Rect) -> Option<Entity> {
    let of = |kind: &'static str| Entity::new(0, Name::new_static(kind), place);
    Some(match picture {
        Picture::Walker(walker, facing, frame) => Entity {
            seat: (walker == Walker::Player).then_some(0),
            facing,
            state: Name::new_static("walk"),
            animation: Animation::still(frame),
            ..of(walker.kind())
        },
        Picture::Bomb(frame) => Entity { animation: Animation::still(frame), ..of("bomb") },
        Picture::Fire(state) => Entity { state: Name::new_static(state), ..of("fire") },
        Picture::Tile(_) | Picture::LivesIcon | Picture::ClockIcon => return None,
    })
}

/// Of two pictures of one kind on a cell, a player sees the later, or else a blast's centre.
fn add(entity: Entity, entities: &mut Vec<Entity>) {
    let id = entities.len() as u32 + 1;
    match entities.iter_mut().find(|it| it.kind == entity.kind && it.rect() == entity.rect()) {
        Some(under) if under.state == "centre" => {}
        Some(under) => *under = Entity { id: under.id, ..entity },
        None => entities.push(Entity { id, ..entity }),
    }
}
