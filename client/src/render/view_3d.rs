//! Draws the 3-D view. Each sprite is stacked up to its height in thin slices. Slices are drawn
//! from the ground up, which is also from far to near for a camera above.

use macroquad::prelude::{Color, Rect, Vec2};

use super::{
    area,
    world::{PlacedEntity, World, placed_entities},
};
use crate::gfx::{Painter, PerspectiveCamera, colour, inset};

/// The device pixels between slices.
const SLICE_PIXELS: f32 = 1.5;
const MAX_SLICES: f32 = 64.0;
/// Slices thicken so that all entities together have about this many, which bounds a frame's work.
const MAX_STACKED: f32 = 2_500.0;
/// With more entities than this, a shadow and the slice on the ground are too small to see.
const CROWD: usize = 500;
const STRIPS: usize = 64;
/// How thick the board is, and how much room is kept above it, in cells.
const BOARD_CELLS: f32 = 0.4;
const HEADROOM_CELLS: f32 = 1.0;
/// How far the camera turns as the player goes from the middle to an edge, in radians.
const SWAY: f32 = 0.08;
const SKY_BANDS: u8 = 12;

pub fn draw(world: &World<'_>, painter: &Painter) {
    let frame = world.frame;
    let ground = area(frame.view);
    let cell = frame.scene.grid.cell() as f32;
    let entities = placed_entities(frame, ground);
    let avatar = frame.scene.avatar(frame.seat).map(|avatar| avatar.id);
    let player = entities.iter().find(|placed| Some(placed.entity.id) == avatar);
    let player = player.filter(|_| !painter.reduces_motion());
    let aside = player.map_or(0.0, |it| (it.place.center().x - ground.center().x) / ground.w);
    let (floor, ceiling) = (-BOARD_CELLS * cell, HEADROOM_CELLS * cell);
    let screen = painter.screen_rect(inset(painter.bounds(), 4.0, 4.0));
    let camera = PerspectiveCamera::new(
        ground,
        [floor, ceiling],
        2.0 * SWAY * aside.clamp(-0.5, 0.5),
        screen,
    );
    draw_sky(painter);

    let mut tiles = Vec::new();
    world.for_each_tile(ground, |_, art, place| {
        tiles.push((art, place, art.map_or(0.0, |(art, _)| f32::from(art.style.height))));
    });
    let spans = spans(world, &entities, tiles.iter().map(|&(_, place, top)| (place, top)));
    let tops = spans.iter().map(|span| span.1).chain(tiles.iter().map(|tile| tile.2));
    let highest = tops.fold(0.0, f32::max);
    let step = (SLICE_PIXELS * ground.w / screen.w).max((highest - floor) / MAX_SLICES).max(0.5);
    let stacked: f32 = spans.iter().map(|(base, top)| top - base).sum();
    let step = step.max(stacked / MAX_STACKED);
    let lowest = (floor / step).round() as i32;
    let slice = |height: f32| (height / step + 0.5) as i32;

    let tile_levels: Vec<_> = tiles.iter().map(|tile| slice(tile.2)).collect();
    let levels: Vec<_> = spans.iter().map(|&(base, top)| (slice(base), slice(top))).collect();
    let is_crowded = entities.len() > CROWD;
    for level in lowest..=slice(highest) {
        let painter = painter.at_height(&camera, level as f32 * step);
        for (&(art, place, _), &top) in tiles.iter().zip(&tile_levels) {
            // Under the ground, only the board's rim can be seen.
            if level <= top && (level >= 0 || place.bottom() >= ground.bottom()) {
                world.draw_tile(&painter, art, place, light(level, lowest, top));
            }
        }
        for (placed, &(base, top)) in entities.iter().zip(&levels) {
            let is_foot = level == base && top > base;
            if is_foot && !is_crowded {
                let shadow =
                    PlacedEntity { place: placed.place.offset([cell / 10.0; 2].into()), ..*placed };
                world.draw_entity(&painter, &shadow, Color::new(0.0, 0.0, 0.0, 0.3));
            }
            if (base..=top).contains(&level) && !(is_foot && is_crowded) {
                world.draw_entity(&painter, placed, light(level, base, top));
            }
        }
    }
    world.draw_effects(&painter.at_height(&camera, cell / 4.0));
}

/// Returns each entity's bottom and top height. An entity stands on its tile, or on an entity of a
/// lower layer.
fn spans<'a>(
    world: &World<'a>,
    entities: &[PlacedEntity<'a>],
    tile_tops: impl Iterator<Item = (Rect, f32)>,
) -> Vec<(f32, f32)> {
    let ground = area(world.frame.view);
    let mut supports = Supports::new(ground);
    tile_tops.for_each(|(place, top)| supports.add(place, top));
    let mut spans: Vec<(f32, f32)> = Vec::with_capacity(entities.len());
    let mut layers =
        entities.chunk_by(|a, b| a.entity.look.layer == b.entity.look.layer).peekable();
    while let Some(layer) = layers.next() {
        let first = spans.len();
        for placed in layer {
            // The middle is clamped so that a long entity keeps one height as it leaves the board.
            let mut middle = placed.place.center();
            middle.x = middle.x.min(ground.right() - 1.0).max(ground.x);
            let base = supports.height_at(middle);
            let height = world.art_of(placed.entity).map_or(0, |art| art.style.height);
            spans.push((base, base + f32::from(height)));
        }
        if layers.peek().is_some() {
            layer.iter().zip(&spans[first..]).for_each(|(it, span)| supports.add(it.place, span.1));
        }
    }
    spans
}

/// The surfaces that an entity may stand on, sorted into vertical strips of the board for quick
/// lookup.
struct Supports {
    ground: Rect,
    strips: Vec<Vec<(Rect, f32)>>,
}

impl Supports {
    fn new(ground: Rect) -> Self {
        Self { ground, strips: vec![Vec::new(); STRIPS] }
    }

    fn strip(&self, x: f32) -> usize {
        (((x - self.ground.x) / self.ground.w * STRIPS as f32) as usize).min(STRIPS - 1)
    }

    fn add(&mut self, place: Rect, top: f32) {
        if top > 0.0 {
            for strip in self.strip(place.x)..=self.strip(place.right()) {
                self.strips[strip].push((place, top));
            }
        }
    }

    fn height_at(&self, point: Vec2) -> f32 {
        let under = self.strips[self.strip(point.x)].iter().filter(|it| it.0.contains(point));
        under.map(|it| it.1).fold(0.0, f32::max)
    }
}

/// Returns a slice's tint. A top is fully lit, and sides darken towards the ground.
fn light(level: i32, base: i32, top: i32) -> Color {
    let rise = (level - base) as f32 / (top - base).max(1) as f32;
    colour::shaded(colour::UNTINTED, if level == top { 1.0 } else { 0.5 + 0.3 * rise })
}

fn draw_sky(painter: &Painter) {
    let field = painter.bounds();
    let height = field.h / f32::from(SKY_BANDS);
    for band in (0..SKY_BANDS).map(f32::from) {
        let mix = colour::PLUM.to_vec().lerp(colour::INK.to_vec(), band / f32::from(SKY_BANDS));
        painter.fill(Rect { y: field.y + band * height, h: height, ..field }, Color::from_vec(mix));
    }
}
