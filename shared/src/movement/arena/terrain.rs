//! Collides boxes with the arena's blocks and platforms, on a map that wraps from right to left.

use crate::scene::{Grid, SUBPIXELS, Span};

/// A cell's side in sub-pixels.
pub const CELL: i32 = 32 * SUBPIXELS;
/// The tile that stops bodies and shots.
pub const BLOCK: u8 = b'#';
/// No map has this many cells in either direction. The limit keeps a damaged replay's sums in
/// range.
const MAX_CELLS: i32 = 1024;

/// A distance or velocity in sub-pixels, as (x, y) with y downward.
pub type Vector = (i32, i32);

/// A box in sub-pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hull {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub w: i32,
    /// The height.
    pub h: i32,
}

impl Hull {
    /// Returns a box of this size around a point.
    pub fn around((x, y): Vector, (w, h): Vector) -> Self {
        Self { x: x - w / 2, y: y - h / 2, w, h }
    }

    /// Returns the box's centre.
    pub fn centre(self) -> Vector {
        (self.x + self.w / 2, self.y + self.h / 2)
    }

    /// Returns the box's bottom edge.
    pub fn bottom(self) -> i32 {
        self.y + self.h
    }

    /// Returns the box moved by an offset.
    #[must_use]
    pub fn shifted(self, dx: i32, dy: i32) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }

    /// Returns the box enlarged by `by` on every side.
    #[must_use]
    pub fn grown(self, by: i32) -> Self {
        Self { x: self.x - by, y: self.y - by, w: self.w + 2 * by, h: self.h + 2 * by }
    }
}

/// A platform, which holds up whatever lands on it and lets everything else through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlatformBody {
    /// The platform's box after this tick's move.
    pub hull: Hull,
    /// How far the platform moved on this tick.
    pub moved: Vector,
}

/// A body that falls and collides with the terrain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PhysicsBody {
    /// The body's box.
    pub hull: Hull,
    /// The body's own velocity, which is under a cell a tick.
    pub velocity: Vector,
    /// The velocity of the platform that the body stands on.
    pub carry: Vector,
    /// Whether the body stands on something.
    pub grounded: bool,
    /// How many times the body has been teleported, wrapping at 256.
    pub warp: u8,
}

/// The tiles and platforms that bodies collide with.
#[derive(Clone, Copy, Debug)]
pub struct Terrain<'a> {
    /// The tiles. Above and below them is air.
    pub grid: &'a Grid,
    /// The platforms.
    pub decks: &'a [PlatformBody],
}

impl Terrain<'_> {
    /// Returns the range that x wraps within.
    pub fn span(self) -> Span {
        Span { start: 0, length: self.cols() * CELL }
    }

    /// Returns the map's height in sub-pixels.
    pub fn height(self) -> i32 {
        self.grid.rows().min(MAX_CELLS) * CELL
    }

    fn cols(self) -> i32 {
        self.grid.cols().clamp(1, MAX_CELLS)
    }

    /// Returns the tile in a cell. The column wraps around the map.
    pub fn tile(self, col: i32, row: i32) -> u8 {
        // Automata ask this all the time, and seldom across the seam, so the usual case avoids a
        // division.
        let col = if (0..self.cols()).contains(&col) { col } else { col.rem_euclid(self.cols()) };
        self.grid.get(col, row).unwrap_or(b' ')
    }

    /// Returns whether a box covers any part of a tile of this kind.
    pub fn covers(self, hull: Hull, tile: u8) -> bool {
        let cells =
            |from: i32, size: i32| from.div_euclid(CELL)..(from + size - 1).div_euclid(CELL) + 1;
        cells(hull.y, hull.h)
            .any(|row| cells(hull.x, hull.w).any(|col| self.tile(col, row) == tile))
    }

    /// Returns whether a box is partly in a block.
    pub fn blocks(self, hull: Hull) -> bool {
        self.covers(hull, BLOCK)
    }

    /// Returns the offset from the centre of one box to that of another, by the shorter way round.
    pub fn offset(self, from: Hull, to: Hull) -> Vector {
        let (from, to) = (from.centre(), to.centre());
        let (span, direct) = (self.span(), to.0 - from.0);
        let is_shorter = direct.abs() < span.length / 2;
        (if is_shorter { direct } else { span.shorter_way(from.0, to.0) }, to.1 - from.1)
    }

    /// Returns whether two boxes overlap.
    pub fn overlap(self, a: Hull, b: Hull) -> bool {
        a.y < b.bottom() && b.y < a.bottom() && self.share_columns(a, b)
    }

    fn share_columns(self, a: Hull, b: Hull) -> bool {
        2 * self.offset(a, b).0.abs() < a.w + b.w
    }

    /// Moves a body by one tick. If `dropping` is true, platforms do not hold it.
    pub fn travel(self, mass: &mut PhysicsBody, dropping: bool) {
        let decks = if dropping { &[] } else { self.decks };
        let start = mass.hull;
        let ridden = decks.iter().find(|platform| {
            let before = platform.hull.shifted(-platform.moved.0, -platform.moved.1);
            before.y == start.bottom() && self.share_columns(before, start)
        });
        let ridden = ridden.filter(|_| mass.velocity.1 >= 0 && !self.blocks(start.shifted(0, 1)));
        let carry = ridden.map_or((0, 0), |platform| platform.moved);

        if self.slide(&mut mass.hull, (mass.velocity.0 + carry.0, 0)) {
            mass.velocity.0 = 0;
        }
        if self.slide(&mut mass.hull, (0, mass.velocity.1 + carry.1.max(0))) {
            mass.velocity.1 = 0;
        }
        let on = |platform: &PlatformBody| Hull { y: platform.hull.y - start.h, ..mass.hull };
        // A platform that would press its rider into a ceiling goes on without them.
        let caught = decks.iter().filter(|platform| {
            start.bottom() <= platform.hull.y - platform.moved.1
                && mass.hull.bottom() >= platform.hull.y
                && self.share_columns(platform.hull, mass.hull)
                && !self.blocks(on(platform))
        });
        let caught = caught
            .min_by_key(|platform| platform.hull.y)
            .map(|platform| (on(platform), platform.moved));
        if let Some((hull, _)) = caught {
            (mass.hull, mass.velocity.1) = (hull, 0);
        }
        let on_block = mass.velocity.1 >= 0 && self.blocks(mass.hull.shifted(0, 1));
        mass.grounded = on_block || caught.is_some();
        mass.carry = caught.filter(|_| !on_block).map_or((0, 0), |(_, moved)| moved);
        mass.hull.x = self.span().wrap(mass.hull.x);
        if mass.hull.y >= self.height() {
            self.return_at_top(mass);
        }
    }

    /// Moves a box along one axis as far as blocks allow. Returns true if a block was in the way.
    fn slide(self, hull: &mut Hull, (dx, dy): Vector) -> bool {
        let wanted = hull.shifted(dx, dy);
        let blocked = self.blocks(wanted);
        let flush = |at: i32, size: i32, step: i32| match step.signum() {
            1 => at - (at + size).rem_euclid(CELL),
            -1 => at + (-at).rem_euclid(CELL),
            _ => at,
        };
        *hull = wanted;
        if blocked {
            (hull.x, hull.y) = (flush(hull.x, hull.w, dx), flush(hull.y, hull.h, dy));
        }
        blocked
    }

    /// Puts a body that fell off the bottom back at the top, in the first row that is free.
    fn return_at_top(self, mass: &mut PhysicsBody) {
        let mut places = (0..self.height() / CELL).map(|row| Hull { y: row * CELL, ..mass.hull });
        let above = Hull { y: -mass.hull.h, ..mass.hull };
        mass.hull = places.find(|&place| !self.blocks(place)).unwrap_or(above);
        mass.warp = mass.warp.wrapping_add(1);
    }
}
