//! Describes a scene's layout, so that no client needs to know the game.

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
    /// The colour that fills the picture first.
    pub background: Rgb,
    /// Where the world is drawn. The camera's rectangle is scaled to fit, and centred.
    pub field: Rect,
    /// The sprites behind the world, farthest first. Each is as high as the field and repeats
    /// across it. The number is the percentage of the camera's motion that the sprite follows, so 0
    /// stands still.
    pub backdrops: Vec<(Name, u8)>,
    /// The sprite of each tile character. A tile that is not listed is not drawn.
    pub tiles: Vec<(char, Name)>,
    /// The tile characters that predicted bodies collide with.
    pub solid_tiles: Name,
    /// Whether the world repeats to the left and right, every width of the grid.
    pub wraps: bool,
    /// Whether the world is seen from above and its sprites have heights, so that a 3-D view makes
    /// sense.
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
    /// What the widget looks like.
    pub style: WidgetStyle,
    /// The name of the HUD value to show. This is empty for a style that needs no value.
    pub value: Name,
    /// Which seat's value to show.
    pub whose: Whose,
    /// The widget's box. Text is as high as the box, in steps of 8 pixels.
    pub place: Rect,
    /// Where the content sits in the box.
    pub align: Align,
    /// The sprite to draw before the value, or an empty name for none.
    pub icon: Name,
    /// A word for the value, shown where there is no icon or icons cannot be drawn.
    pub label: Name,
    /// The colour of the text or bar.
    pub colour: Rgb,
}

impl Widget {
    /// Creates a white, left-aligned widget for the viewed seat's value.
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

    /// Sets the icon and the label. Either may be empty.
    #[must_use]
    pub fn marked(self, icon: &str, label: &str) -> Self {
        Self { icon: icon.into(), label: label.into(), ..self }
    }
}

/// What a widget looks like.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WidgetStyle {
    /// Shows the value as it is. A list gets commas, and a true flag shows only the label.
    Plain,
    /// Shows a number of seconds as `m:ss`.
    Clock,
    /// Shows a number of tenths as `12.3`.
    Tenths,
    /// Shows a number followed by `%`.
    Percent,
    /// Shows a bar that is full at `max`.
    Bar {
        /// The value that fills the bar.
        max: u32,
    },
    /// Repeats the icon as many times as the value.
    Pips,
    /// Shows the sprite `ICON.NAME` for each name in a list.
    Icons,
    /// Shows the name of the seat's player.
    PlayerName,
    /// Draws a filled box behind later widgets.
    Panel {
        /// The box's opacity, from 0 (clear) to 255.
        opacity: u8,
    },
    /// Shows the scene's log, wrapped and scrollable.
    Log,
    /// Shows the command line. The widget's value lists the words that Tab completes.
    Prompt,
    /// Draws another part of the world in this box. The pointer works there too.
    Inset {
        /// The part to draw, in world pixels.
        world: Rect,
    },
}

/// Whose value a widget shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Whose {
    /// The widget shows the value of the seat whose camera is in use, or else the shared value.
    Viewed,
    /// The widget shows this seat's value, or else the shared value.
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
