//! Builds the parts of a board's scene that never change: its tiles and the layout of the HUD.

use std::sync::Arc;

use labcade_shared::{
    Tick,
    scene::{Align, Grid, Rect, Rgb, Stage, Whose, Widget, WidgetStyle},
};

use super::{
    INFO,
    board::{Board, CELL, CELL_PIXELS, Ground, Role, TURN},
    gameplay::MatchSettings,
};

const BAND_HEIGHT: i32 = 64;
const FIELD_HEIGHT: i32 = 416;
/// The narrowest and widest stage. A wide board widens the stage, until the HUD would become too
/// small to read.
const WIDTHS: (i32, i32) = (480, 960);
const INK: Rgb = [0x14, 0x12, 0x1f];
const GOLD: Rgb = [0xff, 0xc2, 0x33];
const STEEL: Rgb = [0x8a, 0x90, 0xa8];

/// Each seat's sprite and its colour: lime, gold, ice and violet.
pub const FROGS: [(&str, Rgb); 4] = [
    ("player", [0xa4, 0xde, 0x5c]),
    ("player2", GOLD),
    ("player3", [0xa8, 0xf0, 0xec]),
    ("player4", [0xd4, 0x5f, 0xb0]),
];

const TILES: [(char, &str); 6] = [
    ('.', "grass"),
    ('=', "road"),
    ('~', "water"),
    ('#', "hedge"),
    ('-', "boulevard"),
    ('_', "bank"),
];

pub struct Scenery {
    pub stage: Arc<Stage>,
    pub grid: Grid,
}

impl Scenery {
    pub fn new(board: &Board, settings: MatchSettings) -> Self {
        let grid = grid(board);
        let width = (FIELD_HEIGHT * grid.cols() / grid.rows().max(1)).clamp(WIDTHS.0, WIDTHS.1);
        let mut widgets = match (settings.seats, board.clock) {
            (1, None) => solo_hud(width, settings),
            (1, Some(clock)) => arcade_hud(width, clock),
            (_, clock) => race_hud(width, settings, clock),
        };
        widgets.extend(notes(settings, board.clock.is_some()));
        let stage = Stage {
            width: width as u16,
            height: (BAND_HEIGHT + FIELD_HEIGHT) as u16,
            background: INK,
            field: Rect::new(0, BAND_HEIGHT, width, FIELD_HEIGHT),
            tiles: TILES.map(|(tile, sprite)| (tile, sprite.into())).into(),
            has_depth: true,
            widgets,
            keys: INFO.keys.iter().map(|&key| key.into()).collect(),
            ..Stage::default()
        };
        Self { stage: Arc::new(stage), grid }
    }
}

fn notes(settings: MatchSettings, has_clock: bool) -> [Widget; 3] {
    let goal = match settings {
        MatchSettings { by_turns: true, .. } => "Fill every home. The world moves when you do.",
        MatchSettings { seats: 1, .. } if has_clock => {
            "Fill every home. Each frog has a clock, and one leap."
        }
        MatchSettings { seats: 1, .. } => "Cross the road and the river, and fill every home.",
        _ => "Race for the homes. The highest score wins.",
    };
    let wait = if settings.by_turns { "wait" } else { "" };
    [
        Widget::goal_note(goal),
        Widget::key_note("jump", "leap", "leaps"),
        Widget::key_note("wait", wait, ""),
    ]
}

fn grid(board: &Board) -> Grid {
    let rows = board.lanes.iter().rev().map(|lane| {
        let tile = match lane.ground {
            Ground::Grass => b'.',
            Ground::Road => b'=',
            Ground::Water => b'~',
            Ground::Hedge => b'#',
            Ground::Boulevard { .. } => b'-',
        };
        // A hedge stands tall in the 3-D view, so it is cut away at each opening that does not
        // move.
        let is_cut = |col: i32| {
            let mut openings =
                lane.objects.iter().filter(|it| matches!(it.role, Role::Home | Role::Gap));
            tile == b'#'
                && lane.velocity == 0
                && openings.any(|it| it.centre == col * CELL + CELL / 2)
        };
        (0..board.cols).map(|col| if is_cut(col) { b'_' } else { tile }).collect::<Vec<_>>()
    });
    Grid::from_rows(CELL_PIXELS as u16, &rows.collect::<Vec<_>>())
}

fn plain(value: &str, place: Rect) -> Widget {
    Widget::new(WidgetStyle::Plain, value, place)
}

fn solo_hud(width: i32, settings: MatchSettings) -> Vec<Widget> {
    let right = |widget| Widget { align: Align::Right, ..widget };
    let dim = |widget| Widget { colour: STEEL, ..widget };
    let clock = if settings.by_turns { "TURN" } else { "TIME" };
    vec![
        Widget::new(WidgetStyle::Pips, "lives", Rect::new(12, 12, 96, 24))
            .marked("icon.player", "Lives"),
        dim(plain("homes", Rect::new(12, 46, 120, 8)).marked("", "HOMES")),
        Widget {
            align: Align::Centre,
            colour: GOLD,
            ..plain("boulevard", Rect::new(width / 2 - 64, 20, 128, 24))
                .marked("icon.hourglass", "Boulevard")
        },
        right(plain("score", Rect::new(width - 172, 16, 160, 16)).marked("icon.star", "Score")),
        dim(right(plain("turn", Rect::new(width - 132, 46, 120, 8)).marked("", clock))),
    ]
}

fn clock_bar(clock: Tick, place: Rect) -> Widget {
    Widget::new(WidgetStyle::Bar { max: clock.div_ceil(TURN) }, "clock", place)
}

fn arcade_hud(width: i32, clock: Tick) -> Vec<Widget> {
    let right = |widget| Widget { align: Align::Right, ..widget };
    let dim = |widget| Widget { colour: STEEL, ..widget };
    let gold = |widget| Widget { colour: GOLD, ..widget };
    vec![
        Widget::new(WidgetStyle::Pips, "lives", Rect::new(12, 8, 112, 16))
            .marked("icon.player", "Lives"),
        plain("leaps", Rect::new(12, 30, 88, 16)).marked("icon.leap", "Leaps"),
        plain("clock", Rect::new(width / 2 - 92, 16, 80, 24)).marked("icon.clock", "Clock"),
        gold(
            plain("boulevard", Rect::new(width / 2 + 4, 16, 80, 24))
                .marked("icon.hourglass", "Boulevard"),
        ),
        right(plain("score", Rect::new(width - 152, 8, 140, 16)).marked("icon.star", "Score")),
        dim(right(plain("board", Rect::new(width - 148, 34, 80, 8)).marked("", "BOARD"))),
        dim(right(plain("lap", Rect::new(width - 60, 34, 48, 8)).marked("", "LAP"))),
        Widget { colour: FROGS[0].1, ..clock_bar(clock, Rect::new(12, 52, width - 24, 7)) },
    ]
}

/// Lays out a race's HUD, with a column for each seat.
fn race_hud(width: i32, settings: MatchSettings, clock: Option<Tick>) -> Vec<Widget> {
    let pitch = width / i32::from(settings.seats);
    let column = |(seat, (sprite, colour)): (u8, (&str, Rgb))| {
        let x = i32::from(seat) * pitch + 8;
        let mut widgets = vec![
            Widget::new(WidgetStyle::PlayerName, "", Rect::new(x, 6, pitch - 16, 8)),
            plain("score", Rect::new(x, 20, pitch - 16, 16)).marked("icon.star", "Score"),
            Widget::new(WidgetStyle::Pips, "lives", Rect::new(x, 42, 56, 16))
                .marked(&format!("icon.{sprite}"), "Lives"),
            plain("boulevard", Rect::new(x + 58, 42, 54, 16)).marked("icon.hourglass", "Boulevard"),
        ];
        if let Some(clock) = clock {
            widgets[0].place.w -= 16;
            let leap =
                Widget::new(WidgetStyle::Pips, "leaps", Rect::new(x + pitch - 30, 2, 16, 16));
            widgets.push(leap.marked("icon.leap", "Leaps"));
            widgets.push(clock_bar(clock, Rect::new(x, 59, pitch - 16, 4)));
        }
        widgets.into_iter().map(move |widget| Widget { whose: Whose::Seat(seat), colour, ..widget })
    };
    (0..settings.seats).zip(FROGS).flat_map(column).collect()
}
