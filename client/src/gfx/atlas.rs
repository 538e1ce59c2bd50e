//! Packs the sprites and the font into one picture. This is done when the client starts, because
//! their text is half the download that the picture would be.

use std::cmp::Reverse;

use labcade_art::{Library, Sprite, palette};

const SPRITES: &str = include_str!(concat!(env!("OUT_DIR"), "/sprites.txt"));
/// Each character of the font, followed by its pixels. It is empty in a build without the font.
const GLYPHS: &str = include_str!(concat!(env!("OUT_DIR"), "/glyphs.txt"));

/// The atlas's width in pixels.
pub const WIDTH: usize = 2048;
/// A character's width and height in the font's own pixels.
pub const GLYPH_SIDE: usize = 8;
/// This character stands for pure white, which takes any tint and is not in the palette.
const PURE_WHITE: u8 = b'#';

/// The top left corner of something in the atlas.
pub type Corner = [u16; 2];

pub struct Atlas {
    pub rgba: Vec<[u8; 4]>,
    /// Each sprite with its sheet and the corners of its frames.
    pub sprites: Vec<(String, Sprite, Vec<Corner>)>,
    pub glyphs: Vec<(char, Corner)>,
    /// One white pixel, for plain fills.
    pub white: Corner,
}

impl Atlas {
    pub fn pack() -> Self {
        let mut shelves = Shelves::default();
        let white = shelves.add(1, &[PURE_WHITE]);
        let (mut glyphs, mut rest) = (Vec::new(), GLYPHS.chars());
        while let Some(character) = rest.next() {
            let (pixels, after) = rest.as_str().split_at(GLYPH_SIDE * GLYPH_SIDE);
            glyphs.push((character, shelves.add(GLYPH_SIDE, pixels.as_bytes())));
            rest = after.chars();
        }
        let library = Library::sprites(SPRITES).expect("the build checked the sprites");
        let mut sprites: Vec<_> = library.iter().collect();
        sprites.sort_unstable_by_key(|(_, _, sprite)| Reverse(sprite.height));
        let sprites = sprites.into_iter().map(|(sheet, _, sprite)| {
            let frames = sprite.frames.iter().map(|it| shelves.add(sprite.width as usize, it));
            (sheet.into(), sprite.clone(), frames.collect())
        });
        let sprites = sprites.collect();
        let mut colours: [[u8; 4]; 256] = std::array::from_fn(|character| {
            palette::colour((character as u8).into()).map_or([0; 4], |[r, g, b]| [r, g, b, 255])
        });
        colours[usize::from(PURE_WHITE)] = [255; 4];
        let rgba = shelves.pixels.iter().map(|&pixel| colours[pixel as usize]).collect();
        Self { rgba, sprites, glyphs, white }
    }
}

/// Packs frames side by side, in rows that are as tall as their tallest frame.
#[derive(Default)]
struct Shelves {
    pixels: Vec<u8>,
    left: usize,
    top: usize,
}

impl Shelves {
    /// Adds a frame with its edges repeated once all round, so that no neighbour bleeds into it.
    fn add(&mut self, width: usize, frame: &[u8]) -> Corner {
        let height = frame.len() / width;
        if self.left + width + 2 > WIDTH {
            (self.left, self.top) = (0, self.pixels.len() / WIDTH);
        }
        self.pixels.resize(self.pixels.len().max((self.top + height + 2) * WIDTH), b'.');
        for y in 0..height + 2 {
            let row = &frame[(y.clamp(1, height) - 1) * width..][..width];
            let place = &mut self.pixels[(self.top + y) * WIDTH + self.left..][..width + 2];
            place[1..=width].copy_from_slice(row);
            (place[0], place[width + 1]) = (row[0], row[width - 1]);
        }
        let corner = [self.left as u16 + 1, self.top as u16 + 1];
        self.left += width + 2;
        corner
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_atlas_fits_the_tallest_texture_that_every_graphics_card_holds() {
        assert!(Atlas::pack().rgba.len() <= WIDTH * 4096);
    }
}
