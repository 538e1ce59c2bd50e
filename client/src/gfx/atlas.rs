//! The atlas as the build script writes it: a palette character for each pixel, and this index.

use std::collections::BTreeMap;

use labcade_art::{Library, Style};
use serde::{Deserialize, Serialize};

/// The atlas's width in pixels.
pub const WIDTH: usize = 2048;
/// A character's width and height in the font's own pixels.
pub const GLYPH_SIDE: usize = 8;
/// Stands for the white that takes any tint, which is not in the palette.
pub const PURE_WHITE: u8 = b'#';

/// The top left corner of something in the atlas.
pub type Corner = [u16; 2];

/// Where everything is.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub sprites: Library<Packed>,
    /// Empty in a build without the font.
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
