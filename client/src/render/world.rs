//! Draws the world: backdrops, tiles, entities and effects.

use std::cell::RefCell;

use labcade_client_core::Frame;
use labcade_shared::{
    program::{Drawing, Tile, is_program},
    scene::{Align, Audience, Entity, EntityId, Scene},
};
use macroquad::prelude::{Color, Rect, Vec2, vec2};

use super::{Effects, Sheet, program};
use crate::gfx::{Art, Painter, centred, colour, columns, inset, width_of, wrap};

/// How far a sprite may reach outside its entity's box, in world pixels.
const OVERHANG: f32 = 128.0;
const EVERYWHERE: Rect = Rect { x: -1e8, y: -1e8, w: 2e8, h: 2e8 };
/// The most copies of a wrapping world, or of a backdrop, that are drawn side by side.
const MAX_COPIES: usize = 64;
/// The most tiles that are drawn along each axis. More would be smaller than a pixel or two.
const MAX_TILES: usize = 512;
const GHOST_OPACITY: f32 = 0.4;
/// With reduced motion, effects are this faint, so that they flash less.
const CALM_OPACITY: f32 = 0.6;
/// The length of half a blink. It is slow enough to be safe for people who are sensitive to
/// flashing.
const BLINK_TICKS: u32 = 10;
/// A crowd has few kinds of entity, and searching a cache this small is quicker than a lookup by
/// name.
const ART_CACHE_SIZE: usize = 16;
/// The bits of [`drawing_order`] that hold the index.
const INDEX_MASK: u64 = (1 << 24) - 1;

/// A sprite and the frame of it to show.
pub type ArtFrame<'a> = (&'a Art, usize);

/// All that is needed to draw one frame's world.
pub struct World<'a> {
    pub frame: &'a Frame,
    pub sheet: Sheet<'a>,
    pub effects: &'a Effects,
    pub dragged: Option<(EntityId, Vec2)>,
    /// The art that was found most recently, each with an entity that uses it.
    pub art_cache: RefCell<Vec<(&'a Entity, Option<&'a Art>)>>,
}

/// An entity at the place where it is drawn. An entity near the seam of a wrapping world is placed
/// twice.
#[derive(Clone, Copy)]
pub struct PlacedEntity<'a> {
    pub entity: &'a Entity,
    pub place: Rect,
}

/// Returns the entities that this frame's seat can see in or near a part of the world, in drawing
/// order.
pub fn placed_entities(frame: &Frame, seen: Rect) -> Vec<PlacedEntity<'_>> {
    placed_where(frame, seen, |_| true)
}

/// Does what [`placed_entities`] does, for only some of the entities.
pub fn placed_where(
    frame: &Frame,
    seen: Rect,
    is_wanted: impl Fn(&Entity) -> bool,
) -> Vec<PlacedEntity<'_>> {
    let near = inset(seen, -OVERHANG, -OVERHANG);
    let (mut entities, mut order) = (Vec::new(), Vec::new());
    for (entity, at) in frame.entities().filter(|(entity, _)| is_wanted(entity)) {
        if entity.look.audience != Audience::Owner || entity.seat == Some(frame.seat) {
            let place = Rect::new(at.x, at.y, entity.w as f32, entity.h as f32);
            for place in copies(&frame.scene, place, near) {
                order.push(drawing_order(entity.look.layer, place.bottom(), entities.len()));
                entities.push(PlacedEntity { entity, place });
            }
        }
    }
    if is_program(&frame.scene) {
        entities.sort_by_key(|placed| Drawing::rank_of(placed.entity));
        return entities;
    }
    order.sort_unstable();
    order.into_iter().map(|key| entities[(key & INDEX_MASK) as usize]).collect()
}

/// Packs a layer, a bottom edge and an index into one number, since numbers sort several times as
/// fast as entities do.
fn drawing_order(layer: i8, bottom: f32, index: usize) -> u64 {
    let layer = u64::from(layer.abs_diff(i8::MIN));
    let eighths = u64::from(((bottom * 8.0) as i32).abs_diff(i32::MIN));
    layer << 56 | eighths << 24 | index as u64 & INDEX_MASK
}

/// Returns each place at which a box shows within `seen`.
pub fn copies(scene: &Scene, place: Rect, seen: Rect) -> impl Iterator<Item = Rect> {
    let world_width = if scene.stage.wraps { scene.grid.bounds().w as f32 } else { 0.0 };
    let (first, count) = if world_width > 0.0 {
        (((seen.x - place.right()) / world_width).ceil(), MAX_COPIES)
    } else {
        (0.0, 1)
    };
    let moved =
        (0..count).map(move |copy| place.offset(vec2((first + copy as f32) * world_width, 0.0)));
    moved.take_while(move |place| place.overlaps(&seen))
}

impl<'a> World<'a> {
    /// Draws the backdrops over the field, for a camera that has gone `travel` stage pixels.
    pub fn draw_backdrops(&self, painter: &Painter, field: Rect, travel: f32) {
        let painter = painter.clipped(field);
        for (name, percent) in &self.frame.scene.stage.backdrops {
            let Some(art) = self.sheet.get(name) else { continue };
            let frame = art.frame_at(self.frame.time);
            if name.starts_with('#') {
                // A pack's picture is of any shape, so it covers the field once.
                let size = art.size() * (field.size() / art.size()).max_element();
                art.stretch(&painter, centred(field, size), frame, colour::UNTINTED);
                continue;
            }
            let width = (art.size().x * field.h / art.size().y).max(1.0);
            let start = field.x - (travel * f32::from(*percent) / 100.0).rem_euclid(width);
            let lefts = (0..MAX_COPIES).map(|copy| start + copy as f32 * width);
            for x in lefts.take_while(|&x| x < field.right()) {
                art.stretch(&painter, Rect { x, w: width, ..field }, frame, colour::UNTINTED);
            }
        }
    }

    /// Draws the part of the world that is in a painter's bounds.
    pub fn draw(&self, painter: &Painter) {
        let is_program = is_program(&self.frame.scene);
        let tiles = self.frame.scene.stage.tiles.iter().filter(|_| is_program);
        let tiles: Vec<_> = tiles.map(|(tile, name)| (*tile, Tile::named(name))).collect();
        self.for_each_tile(painter.bounds(), |tile, art, place| {
            match tiles.iter().find(|(known, _)| *known == char::from(tile)) {
                Some((_, Tile::Flat(flat))) => painter.fill(place, colour::chosen(*flat)),
                Some((_, Tile::Block(block))) => {
                    program::draw_block(painter, place, colour::chosen(*block));
                }
                _ => self.draw_tile(painter, art, place, colour::UNTINTED),
            }
        });
        // A program's line, polygon or text may reach far from its box.
        let near = if is_program { EVERYWHERE } else { painter.bounds() };
        for placed in placed_entities(self.frame, near) {
            let is_dragged = self.dragged.is_some_and(|(id, _)| id == placed.entity.id);
            let opacity = if is_dragged { GHOST_OPACITY } else { 1.0 };
            self.draw_entity(painter, &placed, colour::UNTINTED.with_alpha(opacity));
        }
        self.draw_effects(painter);
    }

    /// Visits the tiles in a part of the world, each with its character, and its art and frame if
    /// the sheet has any.
    pub fn for_each_tile(&self, seen: Rect, mut visit: impl FnMut(u8, Option<ArtFrame<'a>>, Rect)) {
        let (grid, stage) = (&self.frame.scene.grid, &self.frame.scene.stage);
        // An empty grid has cells of one pixel, so the loops below would visit every pixel.
        if grid.cols() == 0 {
            return;
        }
        let mut arts = [None; 128];
        for (tile, name) in stage.tiles.iter().filter(|(tile, _)| tile.is_ascii()) {
            let art =
                |edge| self.sheet.find(name, edge, "").map(|it| (it, it.frame_at(self.frame.time)));
            arts[*tile as usize] = Some([art(""), art("top")]);
        }
        let cell = grid.cell().max(1) as f32;
        let span = |from: f32, to: f32| {
            ((from / cell).floor() as i32..(to / cell).ceil() as i32).take(MAX_TILES)
        };
        let columns = span(seen.x, seen.right());
        for row in span(seen.y.max(0.0), seen.bottom()) {
            for shown in columns.clone() {
                let col = if stage.wraps { shown.rem_euclid(grid.cols().max(1)) } else { shown };
                let Some(tile) = grid.get(col, row) else { continue };
                if let Some(Some(arts)) = arts.get(usize::from(tile)) {
                    let is_top = grid.get(col, row - 1) != Some(tile);
                    let place = Rect::new(shown as f32 * cell, row as f32 * cell, cell, cell);
                    visit(tile, arts[usize::from(is_top)], place);
                }
            }
        }
    }

    pub fn draw_tile(&self, painter: &Painter, art: Option<ArtFrame>, place: Rect, tint: Color) {
        match art {
            Some((art, frame)) => art.stretch(painter, place, frame, tint),
            None => draw_placeholder(painter, place, "", tint),
        }
    }

    pub fn art_of(&self, entity: &'a Entity) -> Option<&'a Art> {
        let looks = |it: &'a Entity| (it.facing, it.sprite(), &it.state);
        let mut art_cache = self.art_cache.borrow_mut();
        if let Some((_, art)) = art_cache.iter().rfind(|(other, _)| looks(other) == looks(entity)) {
            return *art;
        }
        if art_cache.len() == ART_CACHE_SIZE {
            art_cache.clear();
        }
        let art = self.sheet.find(entity.sprite(), &entity.state, entity.facing.name());
        art_cache.push((entity, art));
        art
    }

    pub fn draw_entity(
        &self,
        painter: &Painter,
        &PlacedEntity { entity, place }: &PlacedEntity<'a>,
        mut tint: Color,
    ) {
        if is_program(&self.frame.scene) {
            return program::draw_entity(self, painter, entity, place.point(), tint.a);
        }
        let tick = self.frame.scene.tick;
        let is_ghost =
            entity.look.audience == Audience::GhostToOthers && entity.seat != Some(self.frame.seat);
        let is_faint = || painter.reduces_motion() || tick / BLINK_TICKS % 2 == 1;
        if is_ghost || entity.look.blinking && is_faint() {
            tint.a *= GHOST_OPACITY;
        }
        let is_picture = entity.sprite().starts_with('#');
        match self.art_of(entity) {
            Some(art) if is_picture && entity.animation.frames == 0 => {
                art.draw(painter, place, art.frame_at(self.frame.time), tint);
            }
            Some(art) => art.draw(painter, place, entity.animation.frame(tick).into(), tint),
            None if !entity.text.is_empty() => draw_placeholder(painter, place, "", tint),
            None if is_picture || !entity.name.is_empty() => {
                draw_placeholder(painter, place, &entity.name, tint)
            }
            None => draw_placeholder(painter, place, entity.sprite(), tint),
        }
        if !entity.text.is_empty() {
            draw_text(painter, place, &entity.text, colour::WHITE.with_alpha(tint.a));
        }
    }

    pub fn draw_effects(&self, painter: &Painter) {
        let tint =
            colour::UNTINTED.with_alpha(if painter.reduces_motion() { CALM_OPACITY } else { 1.0 });
        for (art, at, age) in self.effects.showing(self.sheet) {
            let place = centred(Rect::new(at.x, at.y, 0.0, 0.0), art.size());
            for place in copies(&self.frame.scene, place, painter.bounds()) {
                art.stretch(painter, place, art.frame_at(age), tint);
            }
        }
    }

    /// Draws the entity that is being dragged, under the pointer.
    pub fn draw_dragged(&self, painter: &Painter, pointer: Vec2) {
        let Some((id, grab)) = self.dragged else { return };
        if let Some(entity) = self.frame.scene.entity(id) {
            let place =
                Rect::new(pointer.x, pointer.y, entity.w as f32, entity.h as f32).offset(-grab);
            self.draw_entity(painter, &PlacedEntity { entity, place }, colour::UNTINTED);
        }
    }
}

/// Draws a labelled box for something that has no sprite.
fn draw_placeholder(painter: &Painter, place: Rect, label: &str, tint: Color) {
    painter.fill(place, colour::SLATE.with_alpha(tint.a));
    painter.outline(place, 1.0, colour::STEEL.with_alpha(tint.a));
    painter.label(label, place, Align::Centre, 8.0, colour::WHITE.with_alpha(tint.a));
}

/// Draws text in the middle of a box. The text is large if there is room, and wraps if it must.
fn draw_text(painter: &Painter, place: Rect, text: &str, colour: Color) {
    let is_roomy = place.h >= 96.0 && width_of(text, 16.0) + 32.0 <= place.w;
    let size = if is_roomy { 16.0 } else { 8.0 };
    let longest_word = text.split(' ').map(|word| word.chars().count()).max().unwrap_or(0);
    let lines = wrap(text, columns(place.w, size).max(longest_word));
    let line_height = size * 1.25;
    let top = place.center().y - (lines.len() as f32 * line_height - size * 0.25) / 2.0;
    for (row, line) in lines.iter().enumerate() {
        let left = place.center().x - width_of(line, size) / 2.0;
        painter.outlined(line, vec2(left, top + row as f32 * line_height).floor(), size, colour);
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
        let entities = placed_entities(&frame, Rect::new(seen_from, 0.0, 400.0, 400.0));
        entities.iter().map(|placed| (placed.entity.id, placed.place.x)).collect()
    }

    fn at(id: EntityId, x: i32, y: i32, look: Look) -> Entity {
        Entity { look, ..Entity::new(id, "thing", scene::Rect::new(x, y, 10, 10)) }
    }

    #[test]
    fn higher_layers_and_then_lower_entities_are_drawn_later() {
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
