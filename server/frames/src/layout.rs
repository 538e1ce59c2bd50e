//! Lays out a program's stage: a bar of HUD values, the world, and any log and command line.

use std::collections::BTreeMap;

use labcade_shared::{
    Name, Seat,
    program::{Colour, Tile, score_name},
    scene::{Align, Grid, Hud, Rect, Rgb, Stage, Values, Whose, Widget, WidgetStyle},
};
use serde::Deserialize;

use crate::fields::{Paint, Whole, Word};

/// The size of a world that has neither a size nor a grid, and of the field for a camera.
const DEFAULT_SIZE: [i32; 2] = [640, 480];
/// A larger world is scaled down to this, so that the HUD's text stays legible.
const MAX_FIELD: [i32; 2] = [800, 640];
/// The size of the log in a game that has nothing but text.
const STORY_SIZE: [i32; 2] = [480, 360];
/// The narrowest and lowest stage on which the clients' cards fit.
const MIN_STAGE: [i32; 2] = [400, 240];
const MARGIN: i32 = 8;
const ROW_HEIGHT: i32 = 24;
const LOG_HEIGHT: i32 = 72;
/// The most values that the bar shows for the match, and for each seat.
const SHOWN_VALUES: usize = 8;
/// The least width of one value.
const VALUE_WIDTH: i32 = 128;

const BACKGROUND: Rgb = [0x26, 0x23, 0x3a];
const BAR: Rgb = [0x14, 0x12, 0x1f];
const GOLD: Rgb = [0xff, 0xc2, 0x33];
const WHITE: Rgb = [0xf6, 0xf7, 0xfb];
/// The first four are the colours that clients give the seats of any game.
const SEAT_COLOURS: [Rgb; 8] = [
    [0x92, 0xcc, 0xff],
    [0xf5, 0x8a, 0x24],
    [0x2b, 0xb5, 0xad],
    [0xff, 0xa8, 0xc8],
    [0xa4, 0xde, 0x5c],
    [0xff, 0xf0, 0x8a],
    [0xd4, 0x5f, 0xb0],
    [0xbc, 0xc4, 0xd4],
];
/// The colours of tiles that the program has not described. `#` gets the first.
const BLOCK_COLOURS: [Rgb; 7] = [
    [0x5d, 0x5f, 0x7a],
    [0x24, 0x50, 0xa8],
    [0x23, 0x70, 0x3f],
    [0xa3, 0x66, 0x3a],
    [0x80, 0x48, 0xc4],
    [0x11, 0x63, 0x6e],
    [0xa8, 0x2a, 0x35],
];

/// A world's width and height.
pub type Size = [Whole<1, 1_000_000>; 2];

/// The name in the stage for each grid character.
#[derive(Deserialize)]
#[serde(try_from = "BTreeMap<Name, Word>")]
pub struct Tiles(BTreeMap<char, Name>);

impl TryFrom<BTreeMap<Name, Word>> for Tiles {
    type Error = String;

    fn try_from(written: BTreeMap<Name, Word>) -> Result<Self, String> {
        let tile = |(key, look): (Name, Word)| {
            let &[character @ b' '..=b'~'] = key.as_bytes() else {
                return Err(format!("{key:?} is not one ASCII character"));
            };
            let is_colour = look.0.starts_with('#') || Colour::parse(&look.0).is_some();
            let name =
                if is_colour { Tile::Flat(Paint::try_from(look.0)?.0).name() } else { look.0 };
            Ok((character.into(), name))
        };
        written.into_iter().map(tile).collect::<Result<_, _>>().map(Self)
    }
}

/// What both a `game` line and a frame may say about the world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct World {
    size: Option<[i32; 2]>,
    background: Option<Rgb>,
    tiles: Option<BTreeMap<char, Name>>,
}

impl World {
    pub fn new(size: Option<Size>, background: Option<Paint>, tiles: Option<Tiles>) -> Self {
        Self {
            size: size.map(|size| size.map(|side| side.0 as i32)),
            background: background.map(|paint| paint.0.rgb()),
            tiles: tiles.map(|tiles| tiles.0),
        }
    }

    /// Replaces what a frame has given, and returns true if it gave anything.
    pub fn update(&mut self, given: Self) -> bool {
        let is_given = given != Self::default();
        self.size = given.size.or(self.size);
        self.background = given.background.or(self.background);
        self.tiles = given.tiles.or(self.tiles.take());
        is_given
    }

    /// Lists the sprites that tiles name.
    pub fn tile_sprites(&self) -> impl Iterator<Item = Name> {
        let names = self.tiles.iter().flat_map(BTreeMap::values);
        names
            .filter(|name| !name.is_empty() && matches!(Tile::named(name), Tile::Sprite(_)))
            .cloned()
    }

    /// Returns the whole world, in its own pixels.
    pub fn bounds(&self, grid: &Grid) -> Rect {
        let of_grid = Some([grid.bounds().w, grid.bounds().h]).filter(|size| !size.contains(&0));
        let [w, h] = self.size.or(of_grid).unwrap_or(DEFAULT_SIZE);
        Rect::new(0, 0, w, h)
    }

    fn stage_tiles(&self, grid: &Grid) -> Vec<(char, Name)> {
        let mut is_used = [false; 256];
        grid.tiles().iter().for_each(|&tile| is_used[usize::from(tile)] = true);
        let mut tiles = self.tiles.clone().unwrap_or_default();
        for tile in (b'!'..=b'~').filter(|&tile| tile != b'.' && is_used[usize::from(tile)]) {
            let colour = BLOCK_COLOURS[usize::from(tile) % BLOCK_COLOURS.len()];
            tiles.entry(tile.into()).or_insert_with(|| Tile::Block(Colour::opaque(colour)).name());
        }
        tiles.into_iter().filter(|(_, name)| !name.is_empty()).collect()
    }
}

/// All that decides a stage.
pub struct Layout<'a> {
    pub world: &'a World,
    pub grid: &'a Grid,
    /// The size of the first camera that the program gave.
    pub view: Option<[i32; 2]>,
    pub hud: &'a Hud,
    /// Whether the bar shows `scores`, because the HUD has no score of its own.
    pub shows_scores: bool,
    pub seats: Seat,
    /// Whether the program has ever listed an entity.
    pub has_entities: bool,
    pub has_log: bool,
    pub has_prompt: bool,
    pub keys: &'a [Name],
}

impl Layout<'_> {
    pub fn stage(&self) -> Stage {
        let has_world = self.has_entities || self.grid.cols() > 0 || self.world.size.is_some();
        let is_story = self.has_log && !has_world;
        let [field_width, field_height] = if is_story { STORY_SIZE } else { self.field_size() };
        let width = field_width.max(MIN_STAGE[0]);
        let mut widgets = self.bar(width);
        let top = widgets.first().map_or(0, |panel| panel.place.h);
        let field = Rect::new(0, top, width, field_height.max(MIN_STAGE[1]));
        // A story's log covers the empty field.
        let (mut bottom, log_height) =
            if is_story { (top, field.h) } else { (top + field.h, LOG_HEIGHT) };
        let console = [
            (self.has_log, WidgetStyle::Log, log_height),
            (self.has_prompt, WidgetStyle::Prompt, ROW_HEIGHT),
        ];
        for (_, style, height) in console.into_iter().filter(|(is_wanted, ..)| *is_wanted) {
            widgets.push(panel(Rect::new(0, bottom, width, height)));
            let place = Rect::new(MARGIN, bottom + 6, width - 2 * MARGIN, height - 12);
            widgets.push(Widget::new(style, "", place));
            bottom += height;
        }
        Stage {
            width: width as u16,
            height: bottom as u16,
            background: self.world.background.unwrap_or(BACKGROUND),
            field,
            tiles: self.world.stage_tiles(self.grid),
            widgets,
            keys: self.keys.to_vec(),
            ..Stage::default()
        }
    }

    /// A small world is scaled up by a whole number, which keeps its pixels square. A camera's
    /// field depends only on its shape, so zooming leaves the stage alone.
    fn field_size(&self) -> [i32; 2] {
        let Rect { w, h, .. } = self.world.bounds(self.grid);
        match self.view {
            Some(view) => fit(view, DEFAULT_SIZE).map(|side| (side + 4) / 8 * 8),
            None if w > MAX_FIELD[0] || h > MAX_FIELD[1] => fit([w, h], MAX_FIELD),
            None => [w, h].map(|side| side * (DEFAULT_SIZE[0] / w).min(DEFAULT_SIZE[1] / h).max(1)),
        }
    }

    /// Returns a panel and the widgets on it, or nothing if there is nothing to show.
    fn bar(&self, width: i32) -> Vec<Widget> {
        let mut shared = value_widgets(&self.hud.shared, Whose::Viewed, WHITE);
        let mut seats: Vec<_> = (0..self.seats).map(|seat| self.seat_widgets(seat)).collect();
        if let [only] = &mut seats[..] {
            shared.extend(only.drain(1..).map(|it| Widget { whose: Whose::Viewed, ..it }));
        }
        if seats.iter().all(|widgets| widgets.len() == 1) {
            seats.clear();
        }
        if let Some(first) = shared.first_mut() {
            first.colour = GOLD;
        }
        let mut placed = vec![panel(Rect::default())];
        let mut top = 0;
        for groups in [shared.into_iter().map(|widget| vec![widget]).collect(), seats] {
            top = place_groups(groups, width, top, &mut placed);
        }
        placed[0].place = Rect::new(0, 0, width, top + 4);
        if top == 0 { Vec::new() } else { placed }
    }

    /// Returns a seat's name, and then its values.
    fn seat_widgets(&self, seat: Seat) -> Vec<Widget> {
        let (whose, index) = (Whose::Seat(seat), usize::from(seat));
        let colour = SEAT_COLOURS[index % SEAT_COLOURS.len()];
        let name = Widget::new(WidgetStyle::PlayerName, "", Rect::default());
        let mut widgets = vec![Widget { whose, colour, ..name }];
        if self.shows_scores {
            let score = Widget::new(WidgetStyle::Plain, &score_name(index), Rect::default());
            widgets.push(Widget { whose, colour: WHITE, ..score.marked("", "SCORE") });
        }
        let own = self.hud.seats.get(index).map(|values| value_widgets(values, whose, WHITE));
        widgets.extend(own.into_iter().flatten());
        widgets
    }
}

fn value_widgets(values: &Values, whose: Whose, colour: Rgb) -> Vec<Widget> {
    let names = values.0.iter().map(|(name, _)| name).filter(|name| *name != "winner");
    let widget = |name: &Name| {
        let widget = Widget::new(WidgetStyle::Plain, name, Rect::default());
        Widget { whose, colour, ..widget.marked("", &name.replace('_', " ").to_uppercase()) }
    };
    names.take(SHOWN_VALUES).map(widget).collect()
}

/// Sets groups of widgets side by side, in as many rows as they need, and returns the next free y.
/// A group of several is a seat's, and has its name above its values.
fn place_groups(
    groups: Vec<Vec<Widget>>,
    width: i32,
    mut top: i32,
    placed: &mut Vec<Widget>,
) -> i32 {
    let room = width - MARGIN;
    let most = (room / VALUE_WIDTH).max(4) as usize;
    let columns = groups.len().div_ceil(groups.len().div_ceil(most).max(1)).max(1);
    let column_width = room / columns as i32;
    for row in groups.chunks(columns) {
        let mut bottom = top;
        for (group, column) in row.iter().zip(0..) {
            let align = match column {
                0 => Align::Left,
                _ if column + 1 == columns as i32 => Align::Right,
                _ => Align::Centre,
            };
            let mut y = top + 6;
            for (index, widget) in group.iter().enumerate() {
                let is_large = index == usize::from(widget.whose != Whose::Viewed);
                let height = if is_large { 16 } else { 8 };
                let place =
                    Rect::new(MARGIN + column * column_width, y, column_width - MARGIN, height);
                placed.push(Widget { place, align, ..widget.clone() });
                y += height + 4;
            }
            bottom = bottom.max(y - 2);
        }
        top = bottom;
    }
    top
}

fn panel(place: Rect) -> Widget {
    Widget { colour: BAR, ..Widget::new(WidgetStyle::Panel { opacity: u8::MAX }, "", place) }
}

/// Scales a size to fit a box, keeping its shape.
fn fit(size: [i32; 2], within: [i32; 2]) -> [i32; 2] {
    let ([w, h], [across, down]) = (size.map(|side| i64::from(side.max(1))), within.map(i64::from));
    [across.min(down * w / h), down.min(across * h / w)].map(|side| side.max(1) as i32)
}
