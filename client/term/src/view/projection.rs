//! Maps world pixels to the terminal's columns and rows.

use std::ops::Range;

use labcade_client_core::{Area, Frame, Point};
use labcade_shared::program::is_program;
use ratatui::layout::{Position, Rect};

use crate::widgets::centred;

/// A character is about twice as high as it is wide.
const CHARACTER_ASPECT: f32 = 2.0;

pub struct Projection {
    /// The part of the screen that shows the world.
    pub screen: Rect,
    /// The point of the world that is at the top left corner of `screen`.
    origin: Point,
    /// The columns and rows for each world pixel.
    scale: Point,
}

/// Returns the number of rows if the view is a whole board, which is drawn cell by cell.
pub fn board_rows(match_frame: &Frame) -> Option<u16> {
    let grid = &match_frame.scene.grid;
    let whole = match_frame.view == Area::from(grid.bounds()) && grid.cell() > 0;
    u16::try_from(grid.rows()).ok().filter(|&rows| whole && rows > 0)
}

impl Projection {
    /// Fits the view into an area. A board gets whole characters for each cell, as many as fit, up
    /// to `widest_cell` for each row. A board that is too large scrolls with the player. Any other
    /// view keeps its shape.
    pub fn new(area: Rect, match_frame: &Frame, widest_cell: u16) -> Self {
        let (view, grid) = (match_frame.view, &match_frame.scene.grid);
        let (columns, rows) = (f32::from(area.width), f32::from(area.height));
        // A program's board is scaled down rather than scrolled, since it may have no player.
        let fits = grid.cols() <= i32::from(area.width / 2) && grid.rows() <= area.height.into();
        let is_board =
            board_rows(match_frame).is_some() && (fits || !is_program(&match_frame.scene));
        let scale = if is_board {
            let across = (columns / grid.cols() as f32).floor().max(1.0);
            let down = (rows / grid.rows() as f32).min(across / CHARACTER_ASPECT).floor().max(1.0);
            let across = across.min(f32::from(widest_cell) * down);
            Point { x: across / grid.cell() as f32, y: down / grid.cell() as f32 }
        } else {
            let x = (columns / view.w.max(1.0)).min(rows * CHARACTER_ASPECT / view.h.max(1.0));
            Point { x, y: x / CHARACTER_ASPECT }
        };
        let size = |pixels: f32, scale: f32| (pixels * scale).round() as u16;
        let screen = centred(area, size(view.w, scale.x), size(view.h, scale.y));

        let player = match_frame.scene.avatar(match_frame.seat).map(Point::of).unwrap_or_default();
        let scroll = |start: f32, length: f32, at: f32, scale: f32, shown: u16| {
            let hidden = f32::from(size(length, scale).saturating_sub(shown));
            let wanted = ((at - start) * scale - f32::from(shown / 2)).round();
            start + wanted.max(0.0).min(hidden) / scale.max(f32::MIN_POSITIVE)
        };
        let origin = Point {
            x: scroll(view.x, view.w, player.x, scale.x, screen.width),
            y: scroll(view.y, view.h, player.y, scale.y, screen.height),
        };
        Self { screen, origin, scale }
    }

    /// Returns the columns and rows of a box, counted from the screen's corner. It has at least one
    /// of each, and its size does not flicker as it moves.
    pub fn cells(&self, place: Area) -> (Range<i32>, Range<i32>) {
        // The limit keeps a hostile replay's sizes from overflowing.
        let whole = |cells: f32| (cells + 0.5).floor().clamp(-1e8, 1e8) as i32;
        let left = whole((place.x - self.origin.x) * self.scale.x);
        let bottom = whole((place.y + place.h - self.origin.y) * self.scale.y);
        let (width, height) = (whole(place.w * self.scale.x), whole(place.h * self.scale.y));
        (left..left + width.max(1), bottom - height.max(1)..bottom)
    }

    /// Does what [`Self::cells`] does for a tile, which must meet its neighbours.
    pub fn tile(&self, place: Area) -> (Range<i32>, Range<i32>) {
        let (columns, rows) = self.cells(place);
        let (next_column, row_above) =
            self.cells(Area { x: place.x + place.w, y: place.y - place.h, ..place });
        let (right, top) = (next_column.start, row_above.end);
        (columns.start..right.max(columns.start + 1), top.min(rows.end - 1)..rows.end)
    }

    /// Returns where a point of the world is, in columns and half rows from the screen's corner.
    pub fn pixel(&self, point: Point) -> Point {
        self.pixel_size(point.plus(self.origin, -1.0))
    }

    /// Converts a size in the world to columns and half rows.
    pub fn pixel_size(&self, size: Point) -> Point {
        Point { x: size.x * self.scale.x, y: size.y * self.scale.y * CHARACTER_ASPECT }
    }

    /// Returns the point of the world in the middle of a character, if that shows the world.
    pub fn world_at(&self, position: Position) -> Option<Point> {
        let along = |at: u16, start: u16, scale: f32| (f32::from(at - start) + 0.5) / scale;
        self.screen.contains(position).then(|| Point {
            x: self.origin.x + along(position.x, self.screen.x, self.scale.x),
            y: self.origin.y + along(position.y, self.screen.y, self.scale.y),
        })
    }

    /// Returns the part of the world that shows.
    pub fn visible(&self) -> Area {
        let (w, h) = (f32::from(self.screen.width), f32::from(self.screen.height));
        Area { x: self.origin.x, y: self.origin.y, w: w / self.scale.x, h: h / self.scale.y }
    }
}
