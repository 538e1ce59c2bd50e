//! Loads the atlas, and provides a [`Painter`] that draws from it at any place and scale.

mod art;
mod atlas;
mod batch;
pub mod colour;
mod painter;
mod perspective;
mod shapes;
mod system_font;
mod text;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use labcade_art::Library;
use macroquad::{miniquad::window, prelude::*};

pub use art::{Art, Scaling};
use batch::{Batch, Region};
pub use painter::{Painter, centred, contain, fit_scale, inset};
pub use perspective::PerspectiveCamera;
pub use system_font::Rasteriser;
use system_font::SystemFont;
pub use text::{CAP_HEIGHT, cap_width, columns, width_of, wrap};

use crate::platform;

/// The graphics that every screen shares.
pub struct Gfx {
    sprites: Library<Art>,
    glyphs: BTreeMap<char, Region>,
    system_font: Option<SystemFont>,
    white: Region,
    batch: RefCell<Batch>,
    /// Whether to leave out shaking, flashing and idle motion. It starts as the system asks.
    pub reduces_motion: Cell<bool>,
}

impl Gfx {
    /// Loads the atlas. The window must be open.
    pub fn new() -> Self {
        let atlas = atlas::Atlas::pack();
        let whole = Region::upload(atlas::WIDTH, atlas.rgba.as_flattened());
        let region = |[x, y]: atlas::Corner, size| whole.part(vec2(x.into(), y.into()), size);
        let mut sprites = Library::default();
        for (sheet, sprite, corners) in atlas.sprites {
            let size = uvec2(sprite.width, sprite.height).as_vec2();
            let frames = corners.into_iter().map(|corner| region(corner, size)).collect();
            sprites.insert(&sheet, &sprite.name, Art::new(frames, size, sprite.style));
        }
        let square = Vec2::splat(atlas::GLYPH_SIDE as f32);
        let glyphs =
            atlas.glyphs.into_iter().map(|(glyph, corner)| (glyph, region(corner, square)));
        let white = region(atlas.white, Vec2::ONE);
        Self {
            sprites,
            glyphs: glyphs.collect(),
            system_font: platform::RASTERISER.map(SystemFont::new),
            white,
            batch: RefCell::new(Batch::new()),
            reduces_motion: platform::prefers_reduced_motion().into(),
        }
    }

    /// Clears the window and draws one frame, with a painter whose units are device pixels.
    pub fn frame(&self, draw: impl FnOnce(Painter)) {
        clear_background(colour::INK);
        draw(Painter::new(self, window::screen_size().into()));
        self.batch.borrow_mut().flush();
    }
}
