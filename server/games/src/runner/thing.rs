//! Treasure, hazards and power-ups.
//!
//! An enemy's place follows from the runner's scroll alone. So it is met the same way on every
//! try, with or without `fast`, each racer has his own, and a search need not track it.

use labcade_shared::{
    movement::runner::{Column, DOUBLE_JUMP, Mover, PLACE, VIEW_HEIGHT, VIEW_WIDTH, WIDTH},
    scene::{Axis, Rect, SUBPIXELS},
};

/// Pixels that a chaser may run to the left of its home, and so the most that any thing does.
pub const REACH_LEFT: i32 = 130;
/// Pixels to the right of its home that any part of a thing may get.
pub const REACH_RIGHT: i32 = FOLLOW + 32;
/// Pixels past its home at which a chaser gives up. It has left the view by then.
const FOLLOW: i32 = 200;
/// Pixels by which the runner's place has passed a chaser when it turns round.
const OVERSHOOT: i32 = 72;

/// A hop is timed in beats: two to a tick, or three under `fast`.
const HOP_BEATS: i32 = 96;
const CROUCH_BEATS: i32 = 36;
/// Sub-pixels a beat squared, for a hop of 86 px: ample room to run under.
const HOP_CURVE: i32 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Coin,
    Gem,
    Spikes,
    Walker,
    Hopper,
    Chaser,
    DoubleJump,
    Invincible,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Coin,
        Self::Gem,
        Self::Spikes,
        Self::Walker,
        Self::Hopper,
        Self::Chaser,
        Self::DoubleJump,
        Self::Invincible,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Coin => "coin",
            Self::Gem => "gem",
            Self::Spikes => "spikes",
            Self::Walker => "walker",
            Self::Hopper => "hopper",
            Self::Chaser => "chaser",
            Self::DoubleJump => DOUBLE_JUMP,
            Self::Invincible => "invincible",
        }
    }

    /// The width and height of its box. A hazard's is a little smaller than its picture.
    pub fn size(self) -> (i32, i32) {
        match self {
            Self::Coin | Self::Gem => (24, 24),
            Self::Spikes => (28, 18),
            Self::Walker | Self::Hopper | Self::Chaser => (26, 26),
            Self::DoubleJump | Self::Invincible => (32, 32),
        }
    }

    pub fn is_hazard(self) -> bool {
        matches!(self, Self::Spikes | Self::Walker | Self::Hopper | Self::Chaser)
    }

    pub fn is_power_up(self) -> bool {
        matches!(self, Self::DoubleJump | Self::Invincible)
    }

    /// What it adds to the treasure.
    pub fn worth(self) -> u32 {
        match self {
            Self::Coin => 1,
            Self::Gem => 5,
            _ => 0,
        }
    }
}

/// A thing as a file gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub kind: Kind,
    pub x: i32,
    pub lift: i32,
    /// Whether a hopper is at the top of its hop as the runner arrives, rather than crouching.
    pub airborne: bool,
}

/// A thing in its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thing {
    pub kind: Kind,
    /// Its box before it moves.
    pub home: Rect,
    airborne: bool,
    /// The least and greatest x to which a chaser runs: it keeps to its block.
    range: (i32, i32),
}

impl Thing {
    pub fn new(placement: Placement, ground: Option<Column>) -> Self {
        let Placement { kind, x, lift, airborne } = placement;
        let (w, h) = kind.size();
        let floor = ground.map_or(VIEW_HEIGHT, |column| column.top / SUBPIXELS);
        let range = ground.map_or((x, x), |column| {
            let (left, right) = (column.left / SUBPIXELS, column.right / SUBPIXELS - w);
            (left.max(x - REACH_LEFT), right.clamp(x, x + FOLLOW))
        });
        Self { kind, home: Rect::new(x, floor - lift - h, w, h), airborne, range }
    }

    /// Its box as this runner meets it.
    pub fn rect(&self, mover: &Mover) -> Rect {
        let (x, y) = self.position(mover.scroll, mover.speed);
        Rect { x: x.div_euclid(SUBPIXELS), y: y.div_euclid(SUBPIXELS), ..self.home }
    }

    /// Its place, with the motion that leads to where it is on this runner's next two ticks.
    pub fn axes(&self, mover: &Mover) -> (Axis, Axis) {
        let [now, next, after] =
            [0, 1, 2].map(|ticks| self.position(mover.scroll + ticks * mover.pace(), mover.speed));
        let acceleration = after.1 - 2 * next.1 + now.1;
        let y = Axis { acceleration, ..Axis::moving(now.1, next.1 - now.1 - acceleration) };
        (Axis::moving(now.0, next.0 - now.0), y)
    }

    /// Its top left corner at a scroll; all in sub-pixels.
    fn position(&self, scroll: i32, speed: i32) -> (i32, i32) {
        let (x, y) = (self.home.x * SUBPIXELS, self.home.y * SUBPIXELS);
        match self.kind {
            Kind::Hopper => (x, y - self.hop(scroll, speed)),
            Kind::Chaser => (self.chase(scroll), y),
            _ => (x, y),
        }
    }

    fn hop(&self, scroll: i32, speed: i32) -> i32 {
        let beat = speed / 2;
        let meeting = (self.home.x + (self.home.w - WIDTH) / 2 - PLACE) * SUBPIXELS;
        let at_meeting = if self.airborne { HOP_BEATS / 2 } else { HOP_BEATS + CROUCH_BEATS / 2 };
        let phase =
            (scroll / beat - meeting / beat + at_meeting).rem_euclid(HOP_BEATS + CROUCH_BEATS);
        HOP_CURVE * phase * (HOP_BEATS - phase).max(0)
    }

    /// It charges at a third of the scroll's pace once in view, and follows at two thirds.
    fn chase(&self, scroll: i32) -> i32 {
        let [home, left, right] = [self.home.x, self.range.0, self.range.1].map(|x| x * SUBPIXELS);
        let wakes = (home - VIEW_WIDTH * SUBPIXELS).max(0);
        let charge = |scroll: i32| (home - (scroll - wakes).max(0) / 3).max(left);
        // The scroll at which it is passed: while still charging, or waiting at its block's edge.
        let passed = (OVERSHOOT - PLACE) * SUBPIXELS;
        let turns = (wakes + (home + passed - wakes) / 4 * 3).max(left + passed).max(wakes);
        if scroll < turns {
            charge(scroll)
        } else {
            (charge(turns) + (scroll - turns) / 3 * 2).min(right)
        }
    }
}
