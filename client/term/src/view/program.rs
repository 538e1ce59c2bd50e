//! Draws the world of a program's game: its shapes and pictures as pixels, and its sprites as glyphs.

use labcade_art::{Fit, Style};
use labcade_client_core::{
    Area, Frame, Point,
    program::{Appearance, Figure, ink_on, listed},
};
use labcade_shared::{
    program::{Colour, Shape, Tile, built_in_name},
    scene::{Entity, Rgb},
};
use ratatui::{buffer::Buffer, layout::Rect, text::Span};

use super::{
    Sprites, Thumbnails,
    field::{Brush, paint_glyph, tiles_in_view},
    half_blocks::{Pixels, halves},
    projection::Projection,
};
use crate::{capabilities::HALF_BLOCK, colour::rgb};

/// An ellipse of fewer pixels than this each way is drawn as its box.
const LEAST_ROUND: f32 = 3.0;

struct Canvas<'a> {
    buffer: &'a mut Buffer,
    projection: &'a Projection,
    match_frame: &'a Frame,
    sprites: &'a Sprites,
    thumbnails: &'a Thumbnails,
}

pub fn draw(
    buffer: &mut Buffer,
    projection: &Projection,
    match_frame: &Frame,
    sprites: &Sprites,
    thumbnails: &Thumbnails,
) {
    let background = rgb(match_frame.scene.stage.background);
    buffer.set_style(projection.screen, ratatui::style::Style::new().bg(background));
    let mut canvas = Canvas { buffer, projection, match_frame, sprites, thumbnails };
    for (name, edge, place) in tiles_in_view(&match_frame.scene, projection) {
        canvas.draw_tile(name, edge, place);
    }
    listed(match_frame).into_iter().for_each(|(entity, at)| canvas.draw_entity(entity, at));
}

impl<'a> Canvas<'a> {
    fn draw_tile(&mut self, name: &str, edge: &str, place: Area) {
        let pixels = Pixels::of_tile(self.projection, place);
        match Tile::named(name) {
            Tile::Flat(colour) | Tile::Block(colour) => self.fill(&pixels, colour),
            Tile::Sprite(name) => match self.style(name, edge, "").and_then(|it| it.glyph.as_ref())
            {
                Some(glyph) => {
                    let brush = Brush { glyph, repeat: Some(Fit::Tile), faint: false };
                    paint_glyph(self.buffer, self.projection, brush, self.projection.tile(place));
                }
                None => _ = self.draw_picture(name, &pixels, false, None),
            },
        }
    }

    fn draw_entity(&mut self, entity: &Entity, at: Point) {
        let look = Appearance::of(&self.match_frame.scene, entity, at);
        // A program may build its ground of entities, which must then meet as tiles do.
        let is_still = entity.x.velocity == 0 && entity.y.velocity == 0;
        let pixels =
            if is_still { Pixels::of_tile } else { Pixels::of }(self.projection, look.place);
        let mut label = "";
        match look.figure {
            Figure::Shape(shape) => self.draw_shape(shape, &look, &pixels),
            Figure::Sprite(name) => {
                let style = self.style(name, &entity.state, entity.facing.name());
                if let Some((glyph, fit)) = style.and_then(|it| Some((it.glyph.as_ref()?, it.fit)))
                {
                    let repeat = Some(fit).filter(|fit| !matches!(fit, Fit::Feet | Fit::Centre));
                    let cells = self.projection.cells(look.place);
                    paint_glyph(
                        self.buffer,
                        self.projection,
                        Brush { glyph, repeat, faint: false },
                        cells,
                    );
                } else if !self.draw_picture(name, &pixels, look.flip, look.tint) {
                    look.fill.into_iter().for_each(|fill| self.fill(&pixels, fill));
                    label = if entity.name.is_empty() { &entity.kind } else { &entity.name };
                }
            }
            _ => {}
        }
        if !entity.text.is_empty() {
            self.write(&entity.text, &look, (look.figure == Figure::Text).then(|| look.ink.rgb()));
        } else if !label.is_empty() {
            let fits = Span::raw(label).width() as f32 <= pixels.size().x;
            let shown: String = label.chars().take(if fits { usize::MAX } else { 1 }).collect();
            self.write(&shown.to_uppercase(), &look, None);
        }
    }

    /// Returns the style of the program's own text sprite, or else of a built-in one.
    fn style(&self, name: &str, state: &str, facing: &str) -> Option<&'a Style> {
        if let Some(own) = self.thumbnails.find(&self.match_frame.scene, name) {
            return own.style.as_ref();
        }
        let (sheet, name) = built_in_name(name)?;
        Some(&self.sprites.find(sheet, name, state, facing)?.style)
    }

    /// Draws the program's own picture, and returns false if it has none of this name.
    fn draw_picture(
        &mut self,
        name: &str,
        pixels: &Pixels,
        flip: bool,
        tint: Option<Colour>,
    ) -> bool {
        let Some(picture) = self.thumbnails.find(&self.match_frame.scene, name) else {
            return false;
        };
        let tint = tint.map_or([u8::MAX; 4], |tint| tint.rgba);
        pixels.paint(self.buffer, self.projection, |at| {
            let at = Point { x: if flip { 1.0 - at.x } else { at.x }, ..at };
            let colour = picture.colour_at(at, pixels.size());
            Some([0, 1, 2, 3].map(|at| (u16::from(colour[at]) * u16::from(tint[at]) / 255) as u8))
        });
        true
    }

    fn fill(&mut self, pixels: &Pixels, colour: Colour) {
        pixels.paint(self.buffer, self.projection, |_| Some(colour.rgba));
    }

    /// An edge is a whole pixel wide here, so it is drawn only for a shape that has no fill.
    fn draw_shape(&mut self, shape: Shape, look: &Appearance<'_>, of_box: &Pixels) {
        let Some(colour) = look.fill.or(look.outline) else { return };
        let Area { x, y, w, h } = look.place;
        let corners = match shape {
            Shape::Line => vec![Point { x, y }, Point { x: x + w, y: y + h }],
            Shape::Polygon => look.points.clone(),
            Shape::Rect | Shape::Ellipse => Vec::new(),
        };
        let bounds = if corners.is_empty() { look.place } else { bounds_of(&corners) };
        let of_corners = Pixels::of(self.projection, bounds);
        let pixels = if corners.is_empty() { of_box } else { &of_corners };
        let size = pixels.size();
        let in_pixels = |corner: &Point| Point {
            x: (corner.x - bounds.x) / bounds.w.max(f32::EPSILON) * (size.x - 1.0) + 0.5,
            y: (corner.y - bounds.y) / bounds.h.max(f32::EPSILON) * (size.y - 1.0) + 0.5,
        };
        let corners: Vec<_> = corners.iter().map(in_pixels).collect();
        let edges = || corners.iter().zip(corners.iter().cycle().skip(1));
        // This says whether a pixel is in the box or the ellipse, with a margin taken off.
        let is_within = |at: Point, margin: f32| {
            let share =
                |at: f32, side: f32| (at - side / 2.0).abs() / (side / 2.0 - margin).max(0.01);
            let reach = Point { x: share(at.x, size.x), y: share(at.y, size.y) };
            let is_round = shape == Shape::Ellipse && size.x.min(size.y) >= LEAST_ROUND;
            (if is_round { reach.length() } else { reach.x.max(reach.y) }) <= 1.0
        };
        let is_filled = look.fill.is_some();
        pixels.paint(self.buffer, self.projection, |share| {
            let at = Point { x: share.x * size.x, y: share.y * size.y };
            let is_covered = if corners.is_empty() {
                is_within(at, 0.0) && (is_filled || !is_within(at, 1.0))
            } else {
                edges().any(|(&from, &to)| distance(at, from, to) <= 0.5)
                    || is_filled
                        && edges().filter(|(from, to)| is_left_of(at, from, to)).count() % 2 == 1
            };
            is_covered.then_some(colour.rgba)
        });
    }

    /// Writes a line on the middle row of a box. With no `ink`, it takes a colour that can be read.
    fn write(&mut self, text: &str, look: &Appearance<'_>, ink: Option<Rgb>) {
        let Area { x, y, w, h } = look.place;
        let (screen, length) = (self.projection.screen, Span::raw(text).width() as f32);
        let from = self.projection.pixel(Point { x, y: y + h / 2.0 });
        let to = self.projection.pixel(Point { x: x + w, y });
        let (width, row) = (f32::from(screen.width), (from.y / 2.0).floor());
        if to.x < 0.0 || from.x >= width || !(0.0..screen.height.into()).contains(&row) {
            return;
        }
        // Letters are often wider here than in the world, so text moves to stay in sight.
        let left =
            (from.x + look.indent(to.x - from.x - length)).round().min(width - length).max(0.0);
        let place = Rect::new(screen.x + left as u16, screen.y + row as u16, length as u16, 1);
        let place = place.intersection(screen);
        for position in place.positions() {
            let cell = &mut self.buffer[position];
            let [upper, lower] = halves(cell);
            let is_lower = cell.symbol() != HALF_BLOCK || from.y.rem_euclid(2.0) >= 1.0;
            let paper = if is_lower { lower } else { upper };
            cell.set_bg(rgb(paper)).set_fg(rgb(ink.unwrap_or_else(|| ink_on(paper))));
        }
        self.buffer.set_stringn(
            place.x,
            place.y,
            text,
            place.width.into(),
            ratatui::style::Style::new(),
        );
    }
}

fn bounds_of(corners: &[Point]) -> Area {
    let range = |axis: fn(&Point) -> f32| {
        let places = corners.iter().map(axis);
        (places.clone().fold(f32::INFINITY, f32::min), places.fold(f32::NEG_INFINITY, f32::max))
    };
    let ((x, right), (y, bottom)) = (range(|it| it.x), range(|it| it.y));
    Area { x, y, w: right - x, h: bottom - y }
}

/// Returns the distance from a point to a line between two others.
fn distance(at: Point, from: Point, to: Point) -> f32 {
    let (way, offset) = (to.plus(from, -1.0), at.plus(from, -1.0));
    let along = (offset.x * way.x + offset.y * way.y) / way.length().powi(2).max(f32::EPSILON);
    offset.plus(way, -along.clamp(0.0, 1.0)).length()
}

/// Returns whether a ray to the right of a point crosses an edge.
fn is_left_of(at: Point, from: &Point, to: &Point) -> bool {
    (from.y > at.y) != (to.y > at.y)
        && at.x < from.x + (to.x - from.x) * (at.y - from.y) / (to.y - from.y)
}
