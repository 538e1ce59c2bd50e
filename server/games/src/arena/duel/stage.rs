//! Lays out the screen. Above the arena is the clock, with one seat's HUD on each side.

use labcade_shared::{
    Seat,
    movement::arena::{BLOCK, KEY_NAMES},
    scene::{Align, Rect, Rgb, Stage, Whose, Widget, WidgetStyle},
};

use super::{
    SEATS,
    gun::MAGAZINE,
    player::{Character, FULL_HEALTH},
};
use crate::arena::map::{SPAWN, SPOT, TRAP};

const WIDTH: i32 = 960;
const HEIGHT: i32 = 540;
const HUD_HEIGHT: i32 = 76;
const INK: Rgb = [0x14, 0x12, 0x1f];
const SLATE: Rgb = [0x3d, 0x3b, 0x54];
const WHITE: Rgb = [0xf6, 0xf7, 0xfb];
const SILVER: Rgb = [0xbc, 0xc4, 0xd4];
const GOLD: Rgb = [0xff, 0xc2, 0x33];
const RED: Rgb = [0xe8, 0x48, 0x3f];
const AQUA: Rgb = [0x2b, 0xb5, 0xad];
const SEAT_COLOURS: [Rgb; 2] = [[0x3f, 0x8f, 0xe8], [0xf5, 0x8a, 0x24]];

/// The look of an arena's blocks and sky.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Theme(usize);

impl Theme {
    pub const NAMES: [&str; 3] = ["foundry", "jungle", "orbit"];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(Self)
    }
}

/// Makes a stage for showing a map with no match on it.
pub fn scenery(theme: Theme) -> Stage {
    stage(theme, [Character::Engineer, Character::Wrangler])
}

pub fn stage(theme: Theme, characters: [Character; 2]) -> Stage {
    let themed = |part: &str| format!("{}.{part}", Theme::NAMES[theme.0]).into();
    let centred = |style, value, place, colour| Widget {
        align: Align::Centre,
        colour,
        ..Widget::new(style, value, place)
    };
    let panel = |place, colour| centred(WidgetStyle::Panel { opacity: 255 }, "", place, colour);
    let mut widgets = vec![
        panel(Rect::new(0, 0, WIDTH, HUD_HEIGHT), SLATE),
        panel(Rect::new(0, 0, WIDTH, HUD_HEIGHT - 2), INK),
        centred(WidgetStyle::Clock, "time", Rect::new(432, 8, 96, 16), WHITE),
        centred(WidgetStyle::Plain, "sudden_death", Rect::new(320, HUD_HEIGHT + 12, 320, 24), RED)
            .marked("", "SUDDEN DEATH"),
        Widget::goal_note("Score the most kills before the clock runs out."),
        Widget::key_note("up", "aim up", ""),
        Widget::key_note("down", "aim down", ""),
        Widget::key_note("shoot", "shoot", "bullets"),
        Widget::key_note("reload", "reload", "magazines"),
        Widget::key_note("dash", "dash", "dash_charge"),
    ];
    widgets.extend(SEATS.into_iter().zip(characters).flat_map(seat_widgets));
    Stage {
        width: WIDTH as u16,
        height: HEIGHT as u16,
        background: INK,
        field: Rect::new(0, HUD_HEIGHT, WIDTH, HEIGHT - HUD_HEIGHT),
        // The sky does not scroll, since it would jump where the map wraps.
        backdrops: vec![(themed("sky"), 0)],
        tiles: vec![
            (BLOCK.into(), themed("block")),
            (TRAP.into(), "trap".into()),
            (SPAWN.into(), "spawn".into()),
            (SPOT.into(), "spot".into()),
        ],
        solid_tiles: char::from(BLOCK).to_string().into(),
        wraps: true,
        widgets,
        keys: KEY_NAMES.map(Into::into).into(),
        ..Stage::default()
    }
}

/// Makes one seat's HUD. The positions are written for seat 0, and mirrored for seat 1.
fn seat_widgets((seat, character): (Seat, Character)) -> Vec<Widget> {
    use WidgetStyle::{Bar, Icons, Percent, Plain, PlayerName};
    let own = SEAT_COLOURS[usize::from(seat)];
    let (outer, inner) =
        if seat == 0 { (Align::Left, Align::Right) } else { (Align::Right, Align::Left) };
    let widget = |style, value, [x, y, w, h]: [i32; 4], align, colour| Widget {
        whose: Whose::Seat(seat),
        align,
        colour,
        ..Widget::new(style, value, Rect::new(if seat == 0 { x } else { WIDTH - x - w }, y, w, h))
    };
    let gauge = |value, x, name: &str, colour| {
        widget(Bar { max: 100 }, value, [x, 52, 68, 16], Align::Left, colour)
            .marked(&format!("icon.{name}"), name)
    };
    let [pop, wizz] = character.abilities().map(|ability| ability.name());
    let note = |key, action, meter| Widget {
        whose: Whose::Seat(seat),
        ..Widget::key_note(key, action, meter)
    };
    vec![
        note("pop", pop, "pop_charge"),
        note("wizz", wizz, "wizz_charge"),
        widget(PlayerName, "", [12, 8, 256, 16], outer, own),
        widget(Plain, "deaths", [272, 8, 64, 16], inner, SILVER).marked("icon.skull", "deaths"),
        widget(Percent, "health", [340, 8, 72, 16], inner, WHITE),
        widget(Bar { max: FULL_HEALTH as u32 }, "health", [12, 30, 400, 16], outer, own),
        widget(Bar { max: MAGAZINE.into() }, "bullets", [12, 52, 104, 16], Align::Left, GOLD)
            .marked("icon.bullet", "bullets"),
        widget(Plain, "magazines", [124, 52, 56, 16], outer, GOLD).marked("icon.magazine", "mags"),
        gauge("pop_charge", 192, pop, AQUA),
        gauge("wizz_charge", 268, wizz, AQUA),
        gauge("dash_charge", 344, "dash", SILVER),
        widget(Plain, "kills", [420, 40, 56, 24], Align::Centre, own),
        widget(Icons, "effects", [12, HUD_HEIGHT + 8, 200, 32], outer, WHITE).marked("effect", ""),
        widget(Plain, "reloading", [220, HUD_HEIGHT + 8, 96, 8], outer, GOLD)
            .marked("", "RELOADING"),
    ]
}
