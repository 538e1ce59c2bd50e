//! Defines fixed-point positions that carry their own velocity.

use serde::{Deserialize, Serialize};

/// The sub-pixels in a world pixel. This is a multiple of 60, so a speed in whole pixels a second
/// is exact on every tick.
pub const SUBPIXELS: i32 = 240;

/// One coordinate and how it is changing, in sub-pixels and ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Axis {
    /// The position.
    pub at: i32,
    /// The amount added to the position each tick.
    pub velocity: i32,
    /// The amount added to the velocity each tick, before the position moves.
    pub acceleration: i32,
    /// The range that the position wraps within, keeping any overshoot.
    pub wrap: Option<Span>,
}

/// A half-open range of sub-pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The first position inside.
    pub start: i32,
    /// How many positions are inside.
    pub length: i32,
}

impl Span {
    /// Brings a position into the range.
    pub fn wrap(self, at: i32) -> i32 {
        let offset = i64::from(at) - i64::from(self.start);
        // Most positions are already inside, and a division costs more than all else in a tick.
        if (0..self.length.into()).contains(&offset) {
            return at;
        }
        let inside = offset.rem_euclid(self.length.max(1).into());
        self.start.wrapping_add(inside as i32)
    }

    /// Returns the signed distance between two positions, by the shorter way round.
    pub fn shorter_way(self, from: i32, to: i32) -> i32 {
        let centred = Self { start: -(self.length / 2), length: self.length };
        centred.wrap(to.wrapping_sub(from))
    }
}

impl Axis {
    /// Creates an axis at rest on a whole pixel.
    pub fn pixels(pixels: i32) -> Self {
        Self::moving(pixels.saturating_mul(SUBPIXELS), 0)
    }

    /// Creates an axis in steady motion, from values in sub-pixels.
    pub fn moving(at: i32, velocity: i32) -> Self {
        Self { at, velocity, acceleration: 0, wrap: None }
    }

    /// Returns the position in whole pixels, rounded down.
    pub fn pixel(self) -> i32 {
        self.at.div_euclid(SUBPIXELS)
    }

    /// Returns the signed sub-pixels from here to `to`, by the shorter way if the axis wraps.
    pub fn distance_to(self, to: i32) -> i32 {
        self.wrap.map_or(to.wrapping_sub(self.at), |span| span.shorter_way(self.at, to))
    }

    /// Moves on by one tick. Overflow wraps, since the values may come from an untrusted file.
    pub fn advance(&mut self) {
        self.velocity = self.velocity.wrapping_add(self.acceleration);
        self.at = self.at.wrapping_add(self.velocity);
        if let Some(span) = self.wrap {
            self.at = span.wrap(self.at);
        }
    }
}

/// A rectangle in whole pixels, y downward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub w: i32,
    /// The height.
    pub h: i32,
}

impl Rect {
    /// Creates a rectangle from its top left corner and size.
    pub const fn new(x: i32, y: i32, w: i32, h: i32) -> Self {
        Self { x, y, w, h }
    }

    /// Returns whether a point is inside.
    pub fn contains(self, x: i32, y: i32) -> bool {
        (self.x..self.x.saturating_add(self.w)).contains(&x)
            && (self.y..self.y.saturating_add(self.h)).contains(&y)
    }
}
