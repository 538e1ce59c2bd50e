//! Draws the world: tiles, then entities.

use std::ops::Range;

use labcade_art::{Fit, Glyph};
use labcade_client_core::{Area, Frame, Point};
use labcade_shared::{
    program::is_program,
    scene::{Audience, Entity, Scene},
};
use ratatui::{buffer::Buffer, layout::Rect};

use super::{Sprites, projection::Projection};
use crate::colour::{STEEL, rgb};

/// Glyphs this short were drawn for square cells, and look wrong in more than twice their width.
const SQUARE_GLYPH: usize = 2;
/// The ticks in each half of a blink.
const BLINK_TICKS: u32 = 8;
/// The most tiles that are drawn along each axis, which is more than any terminal can tell apart.
const MAX_TILES: usize = 1_024;

struct Canvas<'a> {
    buffer: &'a mut Buffer,
    projection: &'a Projection,
    match_frame: &'a Frame,
    sprites: &'a Sprites,
}

/// A glyph with the way that it fills its box.
#[derive(Clone, Copy)]
pub struct Brush<'a> {
    pub glyph: &'a Glyph,
    /// How the glyph repeats. With `None`, it is drawn once, in the middle.
    pub repeat: Option<Fit>,
    pub faint: bool,
}

/// Fits the world into an area, with cells that suit its glyphs.
pub fn project(area: Rect, match_frame: &Frame, sprites: &Sprites) -> Projection {
    let scene = &match_frame.scene;
    let tiles = scene.stage.tiles.iter().filter_map(|(_, name)| sprites.get(&scene.game, name));
    let longest = tiles.filter_map(|it| Some(it.style.glyph.as_ref()?.text.len())).max();
    let widest_cell = match longest {
        // A program's shapes keep their proportions.
        _ if is_program(scene) => SQUARE_GLYPH as u16,
        Some(SQUARE_GLYPH) => 2 * SQUARE_GLYPH as u16,
        _ => u16::MAX,
    };
    Projection::new(area, match_frame, widest_cell)
}

pub fn draw(buffer: &mut Buffer, projection: &Projection, match_frame: &Frame, sprites: &Sprites) {
    let mut canvas = Canvas { buffer, projection, match_frame, sprites };
    canvas.draw_tiles();
    let mut entities: Vec<_> = match_frame.entities().collect();
    // The viewed seat's character is drawn last in its layer, so that another never hides it.
    entities.sort_by_key(|(it, _)| (it.look.layer, it.seat == Some(match_frame.seat), it.y.at));
    entities.into_iter().for_each(|(entity, place)| canvas.draw_entity(entity, place));
}

impl<'a> Canvas<'a> {
    fn draw_tiles(&mut self) {
        let scene = &self.match_frame.scene;
        for (name, edge, place) in tiles_in_view(scene, self.projection) {
            let sprite = self.sprites.find(&scene.game, name, edge, "");
            let Some(glyph) = sprite.and_then(|it| it.style.glyph.as_ref()) else { continue };
            let brush = Brush { glyph, repeat: Some(Fit::Tile), faint: false };
            paint_glyph(self.buffer, self.projection, brush, self.projection.tile(place));
        }
    }

    fn draw_entity(&mut self, entity: &Entity, place: Point) {
        let Some(brush) = self.brush(entity) else { return };
        let scene = &self.match_frame.scene;
        let mut place = Area::at(place, entity.w, entity.h);
        let (width, visible) = (scene.grid.bounds().w as f32, self.projection.visible());
        let mut copies = 0..1;
        if scene.stage.wraps && width > 0.0 {
            place.x = visible.x + (place.x - visible.x).rem_euclid(width);
            copies = -1..(visible.w / width).ceil().min(4.0) as i32;
        }
        for copy in copies {
            let place = Area { x: place.x + copy as f32 * width, ..place };
            paint_glyph(self.buffer, self.projection, brush, self.projection.cells(place));
        }
    }

    /// Returns how to draw an entity, or `None` if it is hidden or has no glyph.
    fn brush(&self, entity: &Entity) -> Option<Brush<'a>> {
        let scene = &self.match_frame.scene;
        let foreign = entity.seat.is_some_and(|seat| seat != self.match_frame.seat);
        if foreign && entity.look.audience == Audience::Owner {
            return None;
        }
        let sprite =
            self.sprites.find(&scene.game, entity.sprite(), &entity.state, entity.facing.name());
        let style = &sprite?.style;
        // On a board, an entity that is longer than a cell must look as long as it is.
        let long = scene.views.is_empty() && entity.w > scene.grid.cell();
        let own_size = matches!(style.fit, Fit::Feet | Fit::Centre);
        Some(Brush {
            glyph: style.glyph.as_ref()?,
            repeat: match (own_size, long) {
                (true, false) => None,
                (true, true) => Some(Fit::Slice([0; 4])),
                (false, _) => Some(style.fit),
            },
            faint: foreign && entity.look.audience == Audience::GhostToOthers
                || entity.look.blinking && scene.tick / BLINK_TICKS % 2 == 1,
        })
    }
}

/// Lists the tiles that show, each with its name, `top` if it is a top edge, and its place.
pub fn tiles_in_view<'a>(
    Scene { grid, stage, .. }: &'a Scene,
    projection: &Projection,
) -> impl Iterator<Item = (&'a str, &'static str, Area)> + use<'a> {
    let (cell, visible) = (grid.cell().max(1) as f32, projection.visible());
    let span = move |start: f32, length: f32| {
        ((start / cell).floor() as i32..((start + length) / cell).ceil() as i32).take(MAX_TILES)
    };
    let rows = span(visible.y, visible.h).filter(move |row| (0..grid.rows()).contains(row));
    let places = rows.flat_map(move |row| span(visible.x, visible.w).map(move |it| (it, row)));
    places.filter_map(move |(column, row)| {
        let inside = if stage.wraps { column.rem_euclid(grid.cols()) } else { column };
        let tile = grid.get(inside, row)?;
        let (_, name) = stage.tiles.iter().find(|(character, _)| *character == char::from(tile))?;
        let edge = if grid.get(inside, row - 1) == Some(tile) { "" } else { "top" };
        let place = Area { x: column as f32 * cell, y: row as f32 * cell, w: cell, h: cell };
        Some((name.as_str(), edge, place))
    })
}

pub fn paint_glyph(
    buffer: &mut Buffer,
    projection: &Projection,
    brush: Brush<'_>,
    (mut columns, mut rows): (Range<i32>, Range<i32>),
) {
    let Brush { glyph, repeat, faint } = brush;
    let length = glyph.text.len() as i32;
    if repeat.is_none() && glyph.paper.is_none() {
        // A glyph with no background may overhang its box, and stands on the box's bottom edge.
        let left = columns.start + (columns.len() as i32 - length) / 2;
        (columns, rows) = (left..left + length, rows.end - 1..rows.end);
    }
    let width = columns.len();
    // A glyph that is cut keeps its middle, which is the part that identifies it.
    let indent = (width as i32 - length) / 2;
    let screen = projection.screen;
    let clip = |cells: &Range<i32>, size: u16| cells.start.max(0)..cells.end.min(size.into());
    for row in clip(&rows, screen.height) {
        for column in clip(&columns, screen.width) {
            let along = column - columns.start;
            let character = match repeat {
                Some(fit) => glyph.character(fit, along as usize, width),
                None => usize::try_from(along - indent)
                    .ok()
                    .and_then(|index| glyph.text.chars().nth(index))
                    .unwrap_or(' '),
            };
            let cell = &mut buffer[(screen.x + column as u16, screen.y + row as u16)];
            cell.set_char(character).set_fg(if faint { STEEL } else { rgb(glyph.ink) });
            if let Some(paper) = glyph.paper {
                cell.set_bg(rgb(paper));
            }
        }
    }
}
