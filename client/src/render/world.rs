//! The world: backdrops, tiles, entities and effects.

use std::cell::RefCell;

use labcade_client_core::Frame;
use labcade_shared::scene::{Align, Audience, Entity, EntityId, Scene};
use macroquad::prelude::{Color, Rect, Vec2, vec2};

use super::{Effects, Sheet};
use crate::gfx::{Art, Pen, centred, colour, columns, inset, width_of, wrap};

/// How far a sprite may reach outside its entity's box, in world pixels.
const OVERHANG: f32 = 128.0;
/// The most copies of a wrapping world, or of a backdrop, that are drawn side by side.
const MAX_COPIES: usize = 64;
/// The most tiles drawn each way; more would be smaller than a pixel or two.
const MAX_TILES: usize = 512;
const GHOST_OPACITY: f32 = 0.4;
/// Half of a blink: slow enough to be safe for eyes that flashes harm.
const BLINK_TICKS: u32 = 10;
/// A crowd is of few kinds, and finding one among this many is quicker than by its name.
const REMEMBERED_ARTS: usize = 16;

/// All that is needed to draw one frame's world.
pub struct World<'a> {
    pub frame: &'a Frame,
    pub sheet: Sheet<'a>,
    pub effects: &'a Effects,
    pub carried: Option<(EntityId, Vec2)>,
    /// The art last found, each with an entity that has it.
    pub found: RefCell<Vec<(&'a Entity, Option<&'a Art>)>>,
}

/// An entity where it is drawn. One near the seam of a wrapping world is two things.
pub struct Thing<'a> {
    pub entity: &'a Entity,
    pub place: Rect,
}

/// The entities that this frame's seat can see in or near a part of the world, in drawing order.
pub fn things(frame: &Frame, seen: Rect) -> Vec<Thing<'_>> {
    let near = inset(seen, -OVERHANG, -OVERHANG);
    let mut things = Vec::new();
    for (entity, at) in frame.entities() {
        if entity.look.audience != Audience::Owner || entity.seat == Some(frame.seat) {
            let place = Rect::new(at.x, at.y, entity.w as f32, entity.h as f32);
            things.extend(copies(&frame.scene, place, near).map(|place| Thing { entity, place }));
        }
    }
    things.sort_by(|a, b| {
        let by_layer = a.entity.look.layer.cmp(&b.entity.look.layer);
        by_layer.then(a.place.bottom().total_cmp(&b.place.bottom()))
    });
    things
}

/// Each place at which a box shows within `seen`.
pub fn copies(scene: &Scene, place: Rect, seen: Rect) -> impl Iterator<Item = Rect> {
    let lap = scene.grid.bounds().w as f32;
    let (first, count) = if scene.stage.wraps && lap > 0.0 {
        (((seen.x - place.right()) / lap).ceil(), MAX_COPIES)
    } else {
        (0.0, 1)
    };
    let moved = (0..count).map(move |copy| place.offset(vec2((first + copy as f32) * lap, 0.0)));
    moved.take_while(move |place| place.overlaps(&seen))
}

impl<'a> World<'a> {
    /// Draws the backdrops over the field, for a camera that has gone `travel` stage pixels.
    pub fn draw_backdrops(&self, pen: &Pen, field: Rect, travel: f32) {
        let pen = pen.clipped(field);
        for (name, percent) in &self.frame.scene.stage.backdrops {
            let Some(art) = self.sheet.get(name) else { continue };
            let frame = art.frame_at(self.frame.time);
            if name.starts_with('#') {
                // A pack's picture is of any shape, so it covers the field once.
                let size = art.size() * (field.size() / art.size()).max_element();
                art.stretch(&pen, centred(field, size), frame, colour::UNTINTED);
                continue;
            }
            let width = (art.size().x * field.h / art.size().y).max(1.0);
            let start = field.x - (travel * f32::from(*percent) / 100.0).rem_euclid(width);
            let lefts = (0..MAX_COPIES).map(|copy| start + copy as f32 * width);
            for x in lefts.take_while(|&x| x < field.right()) {
                art.stretch(&pen, Rect { x, w: width, ..field }, frame, colour::UNTINTED);
            }
        }
    }

    /// Draws the part of the world that is in a pen's bounds.
    pub fn draw(&self, pen: &Pen) {
        for (art, place) in self.tiles(pen.bounds()) {
            self.draw_tile(pen, art, place, colour::UNTINTED);
        }
        for thing in things(self.frame, pen.bounds()) {
            let is_carried = self.carried.is_some_and(|(id, _)| id == thing.entity.id);
            let opacity = if is_carried { GHOST_OPACITY } else { 1.0 };
            self.draw_thing(pen, &thing, colour::UNTINTED.with_alpha(opacity));
        }
        self.draw_effects(pen);
    }

    /// The tiles in a part of the world, each with its art if the sheet has any.
    pub fn tiles(&self, seen: Rect) -> Vec<(Option<&'a Art>, Rect)> {
        let (grid, stage) = (&self.frame.scene.grid, &self.frame.scene.stage);
        let mut arts = [None; 128];
        for (tile, name) in stage.tiles.iter().filter(|(tile, _)| tile.is_ascii()) {
            arts[*tile as usize] = Some([self.sheet.get(name), self.sheet.find(name, "top", "")]);
        }
        let cell = grid.cell().max(1) as f32;
        let span = |from: f32, to: f32| {
            ((from / cell).floor() as i32..(to / cell).ceil() as i32).take(MAX_TILES)
        };
        let mut tiles = Vec::new();
        for row in span(seen.y.max(0.0), seen.bottom()) {
            for shown in span(seen.x, seen.right()) {
                let col = if stage.wraps { shown.rem_euclid(grid.cols().max(1)) } else { shown };
                let Some(tile) = grid.get(col, row) else { continue };
                if let Some(&Some(arts)) = arts.get(usize::from(tile)) {
                    let is_top = grid.get(col, row - 1) != Some(tile);
                    let place = Rect::new(shown as f32 * cell, row as f32 * cell, cell, cell);
                    tiles.push((arts[usize::from(is_top)], place));
                }
            }
        }
        tiles
    }

    pub fn draw_tile(&self, pen: &Pen, art: Option<&Art>, place: Rect, tint: Color) {
        match art {
            Some(art) => art.stretch(pen, place, art.frame_at(self.frame.time), tint),
            None => draw_stand_in(pen, place, "", tint),
        }
    }

    pub fn art_of(&self, entity: &'a Entity) -> Option<&'a Art> {
        let looks = |it: &'a Entity| (it.facing, it.sprite(), &it.state);
        let mut found = self.found.borrow_mut();
        if let Some((_, art)) = found.iter().rfind(|(other, _)| looks(other) == looks(entity)) {
            return *art;
        }
        if found.len() == REMEMBERED_ARTS {
            found.clear();
        }
        let art = self.sheet.find(entity.sprite(), &entity.state, entity.facing.name());
        found.push((entity, art));
        art
    }

    pub fn draw_thing(&self, pen: &Pen, &Thing { entity, place }: &Thing<'a>, mut tint: Color) {
        let tick = self.frame.scene.tick;
        let is_ghost =
            entity.look.audience == Audience::GhostToOthers && entity.seat != Some(self.frame.seat);
        if is_ghost || entity.look.blinking && tick / BLINK_TICKS % 2 == 1 {
            tint.a *= GHOST_OPACITY;
        }
        let is_picture = entity.sprite().starts_with('#');
        match self.art_of(entity) {
            Some(art) if is_picture && entity.animation.frames == 0 => {
                art.draw(pen, place, art.frame_at(self.frame.time), tint);
            }
            Some(art) => art.draw(pen, place, entity.animation.frame(tick).into(), tint),
            None if !entity.text.is_empty() => draw_stand_in(pen, place, "", tint),
            None if is_picture || !entity.name.is_empty() => {
                draw_stand_in(pen, place, &entity.name, tint)
            }
            None => draw_stand_in(pen, place, entity.sprite(), tint),
        }
        if !entity.text.is_empty() {
            draw_words(pen, place, &entity.text, colour::WHITE.with_alpha(tint.a));
        }
    }

    pub fn draw_effects(&self, pen: &Pen) {
        for (art, at, age) in self.effects.showing(self.sheet) {
            let place = centred(Rect::new(at.x, at.y, 0.0, 0.0), art.size());
            for place in copies(&self.frame.scene, place, pen.bounds()) {
                art.stretch(pen, place, art.frame_at(age), colour::UNTINTED);
            }
        }
    }

    /// Draws the entity that is being dragged, under the pointer.
    pub fn draw_carried(&self, pen: &Pen, pointer: Vec2) {
        let Some((id, grip)) = self.carried else { return };
        if let Some(entity) = self.frame.scene.entity(id) {
            let place =
                Rect::new(pointer.x, pointer.y, entity.w as f32, entity.h as f32).offset(-grip);
            self.draw_thing(pen, &Thing { entity, place }, colour::UNTINTED);
        }
    }
}

/// A labelled box, for what has no sprite.
fn draw_stand_in(pen: &Pen, place: Rect, label: &str, tint: Color) {
    pen.fill(place, colour::SLATE.with_alpha(tint.a));
    pen.outline(place, 1.0, colour::STEEL.with_alpha(tint.a));
    pen.label(label, place, Align::Centre, 8.0, colour::WHITE.with_alpha(tint.a));
}

/// Words in the middle of a box: large if the box is roomy, and wrapped if they must be.
fn draw_words(pen: &Pen, place: Rect, words: &str, colour: Color) {
    let is_roomy = place.h >= 96.0 && width_of(words, 16.0) + 32.0 <= place.w;
    let size = if is_roomy { 16.0 } else { 8.0 };
    let longest_word = words.split(' ').map(|word| word.chars().count()).max().unwrap_or(0);
    let lines = wrap(words, columns(place.w, size).max(longest_word));
    let line_height = size * 1.25;
    let top = place.center().y - (lines.len() as f32 * line_height - size * 0.25) / 2.0;
    for (row, line) in lines.iter().enumerate() {
        let left = place.center().x - width_of(line, size) / 2.0;
        pen.outlined(line, vec2(left, top + row as f32 * line_height).floor(), size, colour);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use labcade_shared::scene::{self, Grid, Look, Stage};

    use super::*;

    fn drawn(wraps: bool, entities: Vec<Entity>, seen_from: f32) -> Vec<(EntityId, f32)> {
        let stage = Arc::new(Stage { wraps, ..Stage::default() });
        let scene =
            Scene { stage, grid: Grid::from_rows(500, &["  "]), entities, ..Scene::default() };
        let frame = Frame::exact(scene, 0);
        let things = things(&frame, Rect::new(seen_from, 0.0, 400.0, 400.0));
        things.iter().map(|thing| (thing.entity.id, thing.place.x)).collect()
    }

    fn at(id: EntityId, x: i32, y: i32, look: Look) -> Entity {
        Entity { look, ..Entity::new(id, "thing", scene::Rect::new(x, y, 10, 10)) }
    }

    #[test]
    fn higher_layers_and_then_lower_things_are_drawn_later() {
        let high = Look { layer: 1, ..Look::default() };
        let entities =
            vec![at(1, 0, 0, high), at(2, 0, 50, Look::default()), at(3, 0, 20, Look::default())];
        assert_eq!(drawn(false, entities, 0.0), [(3, 0.0), (2, 0.0), (1, 0.0)]);
    }

    #[test]
    fn a_view_across_the_seam_shows_the_other_side() {
        let entities = vec![at(1, 20, 0, Look::default())];
        assert_eq!(drawn(true, entities.clone(), 800.0), [(1, 1020.0)]);
        assert_eq!(drawn(false, entities, 800.0), []);
    }

    #[test]
    fn what_is_only_for_its_owner_is_hidden_from_other_seats() {
        let look = Look { audience: Audience::Owner, ..Look::default() };
        let own = |id, seat| Entity { seat: Some(seat), ..at(id, 0, 0, look.clone()) };
        assert_eq!(drawn(false, vec![own(1, 0), own(2, 1)], 0.0), [(1, 0.0)]);
    }
}
