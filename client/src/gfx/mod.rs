//! Loads the atlas, and provides a [`Painter`] that draws from it at any place and scale.

mod art;
mod atlas;
mod batch;
pub mod colour;
mod painter;
mod perspective;
mod text;

use std::{cell::RefCell, collections::BTreeMap};

use labcade_art::{Library, palette};
use macroquad::{miniquad::window, prelude::*};

pub use art::Art;
use batch::{Batch, Region};
pub use painter::{Painter, centred, contain, fit_scale, inset};
pub use perspective::PerspectiveCamera;
pub use text::{columns, width_of, wrap};

const PIXELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/atlas.pixels"));
const INDEX: &str = include_str!(concat!(env!("OUT_DIR"), "/atlas.json"));

/// The graphics that every screen shares.
pub struct Gfx {
    sprites: Library<Art>,
    glyphs: BTreeMap<char, Region>,
    white: Region,
    batch: RefCell<Batch>,
}

impl Gfx {
    /// Loads the atlas. The window must be open.
    pub fn new() -> Self {
        let index: atlas::Index = serde_json::from_str(INDEX).expect("the build wrote the index");
        let mut colours: [[u8; 4]; 256] = std::array::from_fn(|character| {
            palette::colour((character as u8).into()).map_or([0; 4], |[r, g, b]| [r, g, b, 255])
        });
        colours[usize::from(atlas::PURE_WHITE)] = [255; 4];
        let rgba: Vec<[u8; 4]> = PIXELS.iter().map(|&pixel| colours[pixel as usize]).collect();
        let whole = Region::upload(atlas::WIDTH, rgba.as_flattened());
        let region = |[x, y]: atlas::Corner, size| whole.part(vec2(x.into(), y.into()), size);
        let mut sprites = Library::default();
        for (sheet, name, packed) in index.sprites.iter() {
            let size = UVec2::from(packed.size).as_vec2();
            let frames = packed.frames.iter().map(|&corner| region(corner, size)).collect();
            sprites.insert(sheet, name, Art::new(frames, size, packed.style.clone()));
        }
        let square = Vec2::splat(atlas::GLYPH_SIDE as f32);
        let glyphs = index.glyphs.iter().map(|(&glyph, &corner)| (glyph, region(corner, square)));
        let white = region(index.white, Vec2::ONE);
        Self { sprites, glyphs: glyphs.collect(), white, batch: RefCell::new(Batch::new()) }
    }

    /// Clears the window and draws one frame, with a painter whose units are device pixels.
    pub fn frame(&self, draw: impl FnOnce(Painter)) {
        clear_background(colour::INK);
        draw(Painter::new(self, window::screen_size().into()));
        self.batch.borrow_mut().flush();
    }
}
