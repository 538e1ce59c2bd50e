//! Paints a program's shapes and pictures, with two pixels to a character.

use std::ops::Range;

use labcade_client_core::{Area, Point};
use labcade_shared::scene::Rgb;
use ratatui::{
    buffer::{Buffer, Cell},
    style::Color,
};

use super::projection::Projection;
use crate::{capabilities::HALF_BLOCK, colour::rgb};

/// A pixel that is at least this opaque covers any glyph in its character.
const COVERS_GLYPH: u8 = 128;

/// A box of pixels. Its rows count half characters from the top of the screen.
pub struct Pixels {
    columns: Range<i32>,
    rows: Range<i32>,
}

impl Pixels {
    /// Returns the pixels of a box in the world. There is at least one, and their number does not
    /// flicker as the box moves.
    pub fn of(projection: &Projection, place: Area) -> Self {
        let (corner, size) = (Point { x: place.x, y: place.y }, Point { x: place.w, y: place.h });
        let (corner, size) = (projection.pixel(corner), projection.pixel_size(size));
        let span = |from: f32, length: f32| whole(from)..whole(from) + whole(length).max(1);
        Self { columns: span(corner.x, size.x), rows: span(corner.y, size.y) }
    }

    /// Does what [`Pixels::of`] does for a tile, which must meet its neighbours.
    pub fn of_tile(projection: &Projection, place: Area) -> Self {
        let Self { columns, rows } = Self::of(projection, place);
        let next =
            Self::of(projection, Area { x: place.x + place.w, y: place.y + place.h, ..place });
        let until = |from: i32, end: i32| from..end.max(from + 1);
        Self {
            columns: until(columns.start, next.columns.start),
            rows: until(rows.start, next.rows.start),
        }
    }

    /// Returns the box's width and height.
    pub fn size(&self) -> Point {
        Point { x: self.columns.len() as f32, y: self.rows.len() as f32 }
    }

    /// Paints each pixel that is on the screen. `colour_at` is given the pixel's middle, as shares of
    /// the box's width and height, and returns its red, green, blue and opacity.
    pub fn paint(
        &self,
        buffer: &mut Buffer,
        projection: &Projection,
        colour_at: impl Fn(Point) -> Option<[u8; 4]>,
    ) {
        let (screen, size) = (projection.screen, self.size());
        let clip = |pixels: &Range<i32>, most: i32| pixels.start.max(0)..pixels.end.min(most);
        for row in clip(&self.rows, 2 * i32::from(screen.height)) {
            for column in clip(&self.columns, screen.width.into()) {
                let x = ((column - self.columns.start) as f32 + 0.5) / size.x;
                let y = ((row - self.rows.start) as f32 + 0.5) / size.y;
                if let Some(colour) = colour_at(Point { x, y }) {
                    let cell = &mut buffer[(screen.x + column as u16, screen.y + (row / 2) as u16)];
                    blend(cell, row as usize % 2, colour);
                }
            }
        }
    }
}

fn whole(pixels: f32) -> i32 {
    (pixels + 0.5).floor().clamp(-1e8, 1e8) as i32
}

/// Returns the colours of a character's upper and lower halves.
pub fn halves(cell: &Cell) -> [Rgb; 2] {
    let upper = if cell.symbol() == HALF_BLOCK { cell.fg } else { cell.bg };
    [upper, cell.bg].map(|colour| match colour {
        Color::Rgb(red, green, blue) => [red, green, blue],
        _ => [0; 3],
    })
}

fn blend(cell: &mut Cell, half: usize, [colour @ .., opacity]: [u8; 4]) {
    let has_glyph = ![" ", HALF_BLOCK].contains(&cell.symbol());
    if opacity == 0 || has_glyph && opacity < COVERS_GLYPH {
        return;
    }
    let mut halves = halves(cell);
    for (under, over) in halves[half].iter_mut().zip(colour) {
        let change = (i32::from(over) - i32::from(*under)) * i32::from(opacity) / 255;
        *under = (i32::from(*under) + change) as u8;
    }
    cell.set_symbol(HALF_BLOCK).set_fg(rgb(halves[0])).set_bg(rgb(halves[1]));
}
