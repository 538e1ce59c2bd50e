//! Describes the atlas that the build script writes: a palette character for each pixel, and an
//! index.

use std::collections::BTreeMap;

use labcade_art::{Library, Style};
use serde::{Deserialize, Serialize};

/// The atlas's width in pixels.
pub const WIDTH: usize = 2048;
/// A character's width and height in the font's own pixels.
pub const GLYPH_SIDE: usize = 8;
/// This character stands for pure white, which takes any tint and is not in the palette.
pub const PURE_WHITE: u8 = b'#';

/// The top left corner of something in the atlas.
pub type Corner = [u16; 2];

/// The position of everything in the atlas.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub sprites: Library<Packed>,
    /// The font's characters. The map is empty in a build without the font.
    pub glyphs: BTreeMap<char, Corner>,
    /// One white pixel, for plain fills.
    pub white: Corner,
}

/// A sprite in the atlas.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    pub size: [u32; 2],
    pub frames: Vec<Corner>,
    pub style: Style,
}
