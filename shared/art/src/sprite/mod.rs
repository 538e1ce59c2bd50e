//! Pixel art written as text.

mod parse;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub(crate) use parse::parse_into;
pub use parse::parse_sprites;

use crate::palette::{self, Rgb};

/// A named animation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sprite {
    /// The name that scenes use for the sprite.
    pub name: String,
    /// The width of each frame, in the sprite's own pixels.
    pub width: u32,
    /// The height of each frame, in the sprite's own pixels.
    pub height: u32,
    /// The frames, of which there is at least one. Each has a palette character for every pixel, in
    /// reading order.
    pub frames: Vec<Vec<u8>>,
    /// How the sprite is shown.
    pub style: Style,
}

/// How a sprite is shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Style {
    /// How many world pixels each of the sprite's pixels covers, each way.
    pub scale: u16,
    /// How the sprite is fitted to its entity's box.
    pub fit: Fit,
    /// What a terminal shows.
    pub glyph: Option<Glyph>,
    /// How far the sprite stands above the ground in the 3-D view, in world pixels.
    pub height: u16,
    /// The ticks that each frame lasts, where nothing else chooses the frame. This is at least 1.
    pub rate: u16,
    /// How many pixels the view shakes by, when the sprite is shown as an effect.
    pub shake: u16,
}

impl Default for Style {
    fn default() -> Self {
        Self { scale: 1, fit: Fit::Feet, glyph: None, height: 0, rate: 8, shake: 0 }
    }
}

/// How a sprite is fitted to its entity's box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fit {
    /// The sprite keeps its size, and stands on the middle of the box's bottom edge.
    Feet,
    /// The sprite keeps its size, and is centred in the box.
    Centre,
    /// The sprite is stretched over the box.
    Stretch,
    /// The sprite is repeated from the box's top left corner.
    Tile,
    /// The left, top, right and bottom borders are kept, and the middle is repeated.
    Slice([u16; 4]),
}

/// A sprite as a terminal shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Glyph {
    /// The text, which is printable ASCII and is never empty.
    pub text: String,
    /// The text's colour.
    pub ink: Rgb,
    /// The colour behind the text, if the glyph hides what is under it.
    pub paper: Option<Rgb>,
}

impl Glyph {
    /// Returns the character for one column of an entity that is `columns` wide.
    pub fn character(&self, fit: Fit, column: usize, columns: usize) -> char {
        let text = self.text.as_bytes();
        let has_ends = matches!(fit, Fit::Slice(_)) && text.len() > 2 && columns > 1;
        let index = match column {
            0 => 0,
            _ if has_ends && column + 1 == columns => text.len() - 1,
            _ if has_ends => 1 + (column - 1) % (text.len() - 2),
            _ => column % text.len().max(1),
        };
        text.get(index).map_or(' ', |&byte| byte.into())
    }
}

impl Sprite {
    /// Lists every frame as red, green, blue and alpha bytes.
    pub fn rgba_frames(&self) -> impl Iterator<Item = Vec<u8>> {
        let rgba = |&pixel: &u8| palette::colour(pixel.into()).map_or([0; 4], opaque);
        self.frames.iter().map(move |frame| frame.iter().flat_map(rgba).collect())
    }
}

fn opaque([red, green, blue]: Rgb) -> [u8; 4] {
    [red, green, blue, u8::MAX]
}
