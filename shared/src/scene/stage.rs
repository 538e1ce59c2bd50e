//! How a scene asks to be shown, so that no client needs to know its game.

use serde::{Deserialize, Serialize};

use super::Rect;
use crate::{Name, Seat};

/// Red, green and blue.
pub type Rgb = [u8; 3];

/// The layout of a scene. All places are in the stage's own pixels; clients scale the whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    /// The width of the whole picture.
    pub width: u16,
    /// The height of the whole picture.
    pub height: u16,
    /// Fills the picture first.
    pub background: Rgb,
    /// Where the world is drawn. The camera's rectangle is scaled to fit, and centred.
    pub field: Rect,
    /// Sprites behind the world, farthest first, each as high as the field and repeated across
    /// it, with the percentage of the camera's motion that it follows; 0 stands still.
    pub backdrops: Vec<(Name, u8)>,
    /// The sprite of each tile character. One that is not listed is not drawn.
    pub tiles: Vec<(char, Name)>,
    /// The tile characters that predicted bodies collide with.
    pub solid_tiles: Name,
    /// Whether the world repeats to the left and right, every width of the grid.
    pub wraps: bool,
    /// Whether it is seen from above with sprites that have heights, so a 3-D view makes sense.
    pub has_depth: bool,
    /// Whether a predicting client draws the whole world on its predicted tick, as it must when
    /// the camera travels with the player.
    pub world_follows_prediction: bool,
    /// The HUD, drawn in order over the world.
    pub widgets: Vec<Widget>,
    /// The game's keys, in the order of [`Player::keys`](super::Player::keys).
    pub keys: Vec<Name>,
}

/// One part of the HUD. It is hidden while its value is missing, null, false or an empty list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Widget {
    /// What it looks like.
    pub style: WidgetStyle,
    /// The name of the HUD value that it shows; empty for a style that needs none.
    pub value: Name,
    /// Where that value is looked up.
    pub whose: Whose,
    /// Its box. Text is as high as the box, in steps of 8 pixels.
    pub place: Rect,
    /// Where it sits in its box.
    pub align: Align,
    /// A sprite before the value; may be empty.
    pub icon: Name,
    /// A word for the value, shown where there is no icon or icons cannot be drawn.
    pub label: Name,
    /// The colour of its text or bar.
    pub colour: Rgb,
}

impl Widget {
    /// A white, left-aligned widget for the viewed seat's value.
    pub fn new(style: WidgetStyle, value: &str, place: Rect) -> Self {
        Self {
            style,
            value: value.into(),
            whose: Whose::Viewed,
            place,
            align: Align::Left,
            icon: Name::default(),
            label: Name::default(),
            colour: [255; 3],
        }
    }

    /// Gives it an icon and a label; either may be empty.
    #[must_use]
    pub fn marked(self, icon: &str, label: &str) -> Self {
        Self { icon: icon.into(), label: label.into(), ..self }
    }
}

/// What a widget looks like.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WidgetStyle {
    /// The value as it is; a list with commas; for a true flag, the label alone.
    Plain,
    /// A number of seconds, as `m:ss`.
    Clock,
    /// A number of tenths, as `12.3`.
    Tenths,
    /// A number and `%`.
    Percent,
    /// A bar that is full at `max`.
    Bar {
        /// The value that fills it.
        max: u32,
    },
    /// The icon, as many times as the value.
    Pips,
    /// For each name in a list, the sprite `ICON.NAME`.
    Icons,
    /// The seat's player's name.
    PlayerName,
    /// A filled box behind later widgets.
    Panel {
        /// From 0, clear, to 255.
        opacity: u8,
    },
    /// The scene's log, wrapped and scrollable.
    Log,
    /// The command line. Its value lists the words that it completes.
    Prompt,
    /// Another part of the world, drawn in this box; the pointer works there too.
    Inset {
        /// The part to draw, in world pixels.
        world: Rect,
    },
}

/// Whose value a widget shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Whose {
    /// That of the seat whose camera is in use, or else the shared one.
    Viewed,
    /// That of one seat, or else the shared one.
    Seat(Seat),
}

/// Where a widget sits in its box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Align {
    Left,
    Centre,
    Right,
}
