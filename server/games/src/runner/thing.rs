//! Treasure, hazards and power-ups.
//!
//! An enemy's position depends only on the runner's scroll. It is therefore met in the same way on
//! every attempt, with or without `fast`. Each racer meets their own copy, and a search need not
//! track it.

use labcade_shared::{
    movement::runner::{Column, DOUBLE_JUMP, PLACE, RunnerState, VIEW_HEIGHT, VIEW_WIDTH, WIDTH},
    scene::{Axis, Rect, SUBPIXELS},
};

/// How many pixels a chaser may run to the left of its home. No other thing goes further.
pub const REACH_LEFT: i32 = 130;
/// How many pixels to the right of its home any part of a thing may get.
pub const REACH_RIGHT: i32 = FOLLOW + 32;
/// How many pixels past its home a chaser gives up. It has left the view by then.
const FOLLOW: i32 = 200;
/// A chaser turns round once the runner's usual place is this many pixels past it.
const OVERSHOOT: i32 = 72;

/// A hop is timed in beats. A tick has two beats, or three while `fast` is held.
const HOP_BEATS: i32 = 96;
const CROUCH_BEATS: i32 = 36;
/// A hop's curve, in sub-pixels a beat squared. This makes it 86 pixels high, with ample room to
/// run under.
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

    /// Returns the width and height of the kind's box. A hazard's is a little smaller than its
    /// picture.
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

    pub fn is_enemy(self) -> bool {
        self.is_hazard() && self != Self::Spikes
    }

    pub fn is_power_up(self) -> bool {
        matches!(self, Self::DoubleJump | Self::Invincible)
    }

    /// Returns how much the kind adds to a racer's treasure.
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

/// A thing, placed in its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thing {
    pub kind: Kind,
    /// The thing's box before it moves.
    pub home: Rect,
    airborne: bool,
    /// The least and greatest x that a chaser runs to, which keep it on its block.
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

    /// Returns the thing's box as this runner meets it.
    pub fn rect(&self, mover: &RunnerState) -> Rect {
        let (x, y) = self.position(mover.scroll, mover.speed);
        Rect { x: x.div_euclid(SUBPIXELS), y: y.div_euclid(SUBPIXELS), ..self.home }
    }

    /// Returns the thing's position, with the motion that takes it to where it will be on this
    /// runner's next two ticks.
    pub fn axes(&self, mover: &RunnerState) -> (Axis, Axis) {
        let [now, next, after] =
            [0, 1, 2].map(|ticks| self.position(mover.scroll + ticks * mover.pace(), mover.speed));
        let acceleration = after.1 - 2 * next.1 + now.1;
        let y = Axis { acceleration, ..Axis::moving(now.1, next.1 - now.1 - acceleration) };
        (Axis::moving(now.0, next.0 - now.0), y)
    }

    /// Returns the thing's top left corner at a given scroll. All values are in sub-pixels.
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

    /// Returns a chaser's x. It charges at a third of the scroll's speed once in view, and then
    /// follows at two thirds.
    fn chase(&self, scroll: i32) -> i32 {
        let [home, left, right] = [self.home.x, self.range.0, self.range.1].map(|x| x * SUBPIXELS);
        let wakes = (home - VIEW_WIDTH * SUBPIXELS).max(0);
        let charge = |scroll: i32| (home - (scroll - wakes).max(0) / 3).max(left);
        // A chaser turns at the scroll where it is passed, either while still charging or while
        // waiting at its block's edge.
        let passed = (OVERSHOOT - PLACE) * SUBPIXELS;
        let turns = (wakes + (home + passed - wakes) / 4 * 3).max(left + passed).max(wakes);
        if scroll < turns {
            charge(scroll)
        } else {
            (charge(turns) + (scroll - turns) / 3 * 2).min(right)
        }
    }
}
