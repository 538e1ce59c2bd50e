//! Draws any part of one scene's world, with no HUD, and single sprites from its sheet.

use labcade_client_core::Frame;
use labcade_shared::{
    Name,
    scene::{self, Entity, Scene},
};
use macroquad::prelude::Rect;

use super::{Effects, Pictures, World, rect};
use crate::gfx::{Painter, colour};

/// Backdrops are repeated only so many times, so in a wider world they start at the part in view.
const MAX_BACKDROP_WIDTH: f32 = 8_192.0;
const FAINT_OPACITY: f32 = 0.7;

/// A scene that stands still, with its pack's pictures.
#[derive(Default)]
pub struct Excerpt {
    frame: Frame,
    pictures: Pictures,
}

impl Excerpt {
    pub fn set_scene(&mut self, scene: Scene) {
        self.frame = Frame::exact(scene, 0);
    }

    pub fn add_picture(&mut self, hash: Name, bytes: Vec<u8>) {
        self.pictures.add(&self.frame.scene, vec![(hash, bytes)]);
    }

    /// Draws the part of the world that is in a painter's bounds. The stage's field is taken as
    /// the part of the world that the backdrops cover.
    pub fn draw(&mut self, painter: &Painter) {
        let scene = &self.frame.scene;
        self.pictures.prepare(painter.sprites(), scene);
        let field = rect(scene.stage.field);
        painter.fill(field, colour::rgb(scene.stage.background));
        let world = World {
            frame: &self.frame,
            sheet: self.pictures.sheet(painter.sprites(), scene),
            effects: &Effects::default(),
            dragged: None,
            art_cache: Default::default(),
        };
        let is_wide = field.w > MAX_BACKDROP_WIDTH;
        let skipped =
            if is_wide { (painter.bounds().x - field.x).clamp(0.0, field.w) } else { 0.0 };
        let rest = Rect { x: field.x + skipped, w: field.w - skipped, ..field };
        world.draw_backdrops(painter, rest, 0.0);
        world.draw(painter);
    }

    /// Draws a sprite as large as fits in a box, or else faintly, as an entity with that box.
    pub fn draw_sprite(&mut self, painter: &Painter, name: &str, place: Rect, as_icon: bool) {
        let scene = &self.frame.scene;
        if name.starts_with('#') {
            let entities = vec![Entity::new(1, name, scene::Rect::default())];
            self.pictures.prepare(painter.sprites(), &Scene { entities, ..scene.clone() });
        }
        match self.pictures.sheet(painter.sprites(), scene).get(name) {
            Some(art) if as_icon => art.draw_inside(painter, place, 0.0, colour::UNTINTED),
            Some(art) => art.draw(painter, place, 0, colour::UNTINTED.with_alpha(FAINT_OPACITY)),
            None => {}
        }
    }
}
