//! Draws the scripts that the pixel font lacks, with the platform's own fonts.

use std::{cell::RefCell, collections::BTreeMap};

use macroquad::prelude::{Color, Rect, UVec2, Vec2};

use super::{Painter, Region};

/// The most characters that are drawn as one picture. A whole name fits, so its letters join.
pub const MAX_RUN: usize = 32;
/// The most pictures that are kept. This is several times what a full wall shows.
const MAX_KEPT: usize = 256;
/// The largest character that is drawn, in device pixels. Larger ones are enlarged from it.
const MAX_SIDE: f32 = 64.0;
/// Other scripts reach above and below the pixel font's square.
const HEIGHT: f32 = 1.5;

/// Returns white text in the middle of a picture of some size, with premultiplied alpha.
pub type Rasteriser = fn(&str, UVec2) -> Vec<u8>;

pub struct SystemFont {
    rasterise: Rasteriser,
    /// The pictures, by a character's side and then by their text.
    pictures: RefCell<BTreeMap<(u32, String), Region>>,
}

impl SystemFont {
    pub fn new(rasterise: Rasteriser) -> Self {
        Self { rasterise, pictures: RefCell::default() }
    }

    /// Draws a run of text over the squares that the pixel font would have used.
    pub fn draw(&self, painter: &Painter, run: &str, at: Vec2, size: Vec2, colour: Color) {
        let side = ((size.y * painter.scale()).clamp(2.0, MAX_SIDE) / 2.0).round() * 2.0;
        let shape = Vec2::new(run.chars().count() as f32, HEIGHT);
        let mut pictures = self.pictures.borrow_mut();
        if pictures.len() > MAX_KEPT {
            pictures.clear();
        }
        let picture = pictures.entry((side as u32, run.into())).or_insert_with(|| {
            let pixels = (shape * side).as_uvec2();
            Region::upload(pixels.x as usize, &(self.rasterise)(run, pixels))
        });
        let top = at.y - size.y * (HEIGHT - 1.0) / 2.0;
        let place = Rect::new(at.x, top, shape.x * size.x, shape.y * size.y);
        painter.blit(picture, picture.texels, place, colour);
    }
}
