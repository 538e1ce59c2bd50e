//! Draws the entities and plain tiles of a program's game.

use labcade_client_core::{
    Point,
    program::{Appearance, Figure, ink_on},
};
use labcade_shared::{
    program::{Colour, Shape},
    scene::Entity,
};
use macroquad::prelude::{Color, Rect, Vec2, vec2};

use super::{area, world::World};
use crate::gfx::{Painter, Scaling, centred, colour, inset};

/// Text is condensed to this share of its height, and is then made smaller.
const NARROWEST: f32 = 0.5;
/// The least and the greatest height of a box's label.
const LABEL_SIZES: [f32; 2] = [5.0, 16.0];
/// A picture that has yet to arrive is a box this faint.
const AWAITED_OPACITY: f32 = 0.25;

pub fn draw_entity<'a>(
    world: &World<'a>,
    painter: &Painter,
    entity: &'a Entity,
    at: Vec2,
    opacity: f32,
) {
    let look = Appearance::of(&world.frame.scene, entity, Point { x: at.x, y: at.y });
    let faded = |chosen: Colour| {
        let chosen = colour::chosen(chosen);
        chosen.with_alpha(chosen.a * opacity)
    };
    let (place, mut ink) = (area(look.place), faded(look.ink));
    let (fill, outline) = (look.fill.map(faded), look.outline.map(faded));
    match (look.figure, fill) {
        (Figure::Shape(shape), _) => draw_shape(painter, shape, &look, fill, outline),
        (Figure::Sprite(name), Some(fill)) => {
            if let Some(art) = world.art_of(entity) {
                let frame = match entity.animation.frames {
                    0 => art.frame_at(world.frame.time),
                    _ => entity.animation.frame(world.frame.scene.tick).into(),
                };
                let tint = look.tint.map_or(colour::UNTINTED.with_alpha(opacity), faded);
                let how = Scaling { keeps_shape: !world.sheet.is_own(name), flip: look.flip, tint };
                art.draw_scaled(painter, place, frame, how);
            } else if world.sheet.is_own(name) {
                painter.fill(place, colour::STEEL.with_alpha(AWAITED_OPACITY));
            } else {
                draw_block(painter, place, fill);
                ink = faded(Colour::opaque(ink_on(look.fill.map_or([0; 3], Colour::rgb))));
                let label = if entity.name.is_empty() { &entity.kind } else { &entity.name };
                if entity.text.is_empty() {
                    draw_label(painter, place, label, ink);
                }
            }
            if let Some(outline) = outline {
                painter.stroke_rect(place, look.stroke, outline);
            }
        }
        _ => {}
    }
    if !entity.text.is_empty() {
        draw_text(painter, &look, &entity.text, ink);
    }
}

fn draw_shape(
    painter: &Painter,
    shape: Shape,
    look: &Appearance,
    fill: Option<Color>,
    outline: Option<Color>,
) {
    let place = area(look.place);
    let corners: Vec<_> = look.points.iter().map(|corner| vec2(corner.x, corner.y)).collect();
    if let Some(fill) = fill {
        match shape {
            Shape::Rect => painter.fill(place, fill),
            Shape::Ellipse => painter.fill_ellipse(place, fill),
            Shape::Polygon => painter.fill_polygon(&corners, fill),
            Shape::Line => {
                painter.line(place.point(), place.point() + place.size(), look.stroke, fill);
            }
        }
    }
    if let Some(outline) = outline {
        match shape {
            Shape::Rect => painter.stroke_rect(place, look.stroke, outline),
            Shape::Ellipse => painter.stroke_ellipse(place, look.stroke, outline),
            Shape::Polygon => painter.stroke_polygon(&corners, look.stroke, outline),
            Shape::Line => {}
        }
    }
}

/// Draws a raised block, which stands for a tile or an entity that has no look of its own.
pub fn draw_block(painter: &Painter, place: Rect, fill: Color) {
    let edge = (place.size().min_element() / 16.0).clamp(1.0, 3.0).floor();
    if place.size().min_element() < 4.0 * edge {
        return painter.fill(place, fill);
    }
    let lit = Color::from_vec(fill.to_vec().lerp(colour::WHITE.with_alpha(fill.a).to_vec(), 0.25));
    painter.fill(place, colour::shaded(fill, 0.65));
    painter.fill(Rect { w: place.w - edge, h: place.h - edge, ..place }, lit);
    painter.fill(inset(place, edge, edge), fill);
}

/// Writes a name in a box, or only its initial if the box is too small.
fn draw_label(painter: &Painter, place: Rect, label: &str, ink: Color) {
    let ([least, greatest], room) = (LABEL_SIZES, place.size() - 4.0);
    let fitting = |letters: usize| (room.x / letters as f32).min(room.y).min(greatest);
    let whole = label.chars().count().max(1);
    let letters = if fitting(whole) >= least { whole } else { 1 };
    let size = whole_font_size(fitting(letters));
    let label: String = label.chars().take(letters).flat_map(char::to_uppercase).collect();
    let at = centred(place, vec2(size * letters as f32, size)).point();
    if size > 0.0 {
        painter.text(&label, at + size / 16.0, size, ink);
    }
}

/// Draws an entity's text as large as fits. Alone it fills its box, and on a figure it has a margin.
fn draw_text(painter: &Painter, look: &Appearance, text: &str, ink: Color) {
    let (mut place, letters) = (area(look.place), text.chars().count() as f32);
    let mut height = place.h;
    if look.figure != Figure::Text {
        place = inset(place, (place.w * 0.1).min(8.0), 0.0);
        height = whole_font_size((place.h * 0.6).min(place.w / letters * 1.5));
    }
    let width = height.min(place.w / letters);
    let size = vec2(width, height.min(width / NARROWEST));
    let left = place.x + look.indent(place.w - letters * width);
    let at = vec2(left, place.center().y - size.y / 2.0);
    if size.min_element() <= 0.0 {
        return;
    }
    if matches!(look.figure, Figure::Sprite(_)) && ink.r.max(ink.g).max(ink.b) > 0.5 {
        painter.condensed(text, at + size / 8.0, size, colour::INK.with_alpha(ink.a));
    }
    painter.condensed(text, at, size, ink);
}

/// Rounds a size down to one at which the font's pixels are even, unless it is smaller than any.
fn whole_font_size(size: f32) -> f32 {
    if size < 8.0 { size } else { (size / 8.0).floor() * 8.0 }
}
