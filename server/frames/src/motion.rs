//! Works out a coordinate's velocity from its places, so that steady motion costs no bytes.
//!
//! A scene's velocities are whole sub-pixels, and a program's need not be. While motion is steady,
//! the scene's place may therefore drift by less than a pixel from the program's. Motion in whole
//! sub-pixels, and anything at rest, is exact.

use labcade_shared::scene::{Axis, SUBPIXELS};

/// The parts of a sub-pixel in which a program's places are kept.
pub const FINE: i64 = 256;
const PIXEL: i64 = SUBPIXELS as i64 * FINE;

/// Steps that differ by no more than this are equal. It covers places rounded to two decimals.
const NOISE: i64 = 3 * FINE;
const MAX_DRIFT: i64 = PIXEL * 7 / 8;
/// A first step of more than this is taken for a hop from cell to cell, and not for a speed.
const MAX_FIRST_STEP: i64 = 7 * PIXEL;
/// A step that is this far from the expected one is a jump.
const JUMP: i64 = 32 * PIXEL;

/// One coordinate as the program gives it, and as the scene shows it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Track {
    pub axis: Axis,
    at: i64,
    /// The last tick's change of place.
    step: i64,
    /// The last tick's change of step.
    step_change: i64,
    /// Where the steady motion began, and how many ticks ago.
    start: i64,
    ticks: i64,
    /// Whether the last motion lasted for a single tick.
    hops: bool,
}

impl Track {
    /// Starts at a place, with a guess of the velocity in sub-pixels.
    pub fn new(at: i64, velocity: i32) -> Self {
        Self { axis: Axis::moving(subpixels(at), velocity), at, start: at, ..Self::default() }
    }

    /// Returns the place that the program last gave.
    pub fn at(&self) -> i64 {
        self.at
    }

    pub fn is_still(&self) -> bool {
        self.axis.velocity == 0 && self.axis.acceleration == 0 && self.step == 0
    }

    /// Returns the last tick's change of place in sub-pixels.
    pub fn step(&self) -> i32 {
        subpixels(self.step)
    }

    /// Moves on by a tick, and returns true if that was a jump.
    pub fn update(&mut self, at: i64) -> bool {
        let step = at - self.at;
        let step_change = step - self.step;
        let was_moving = self.step != 0;
        self.axis.advance();
        let velocity = i64::from(self.axis.velocity) * FINE;
        let is_steady = (step - velocity).abs() <= NOISE;
        let is_jump = [step, step_change, step - velocity].iter().all(|it| it.abs() > JUMP);
        let is_bounce = (step + velocity).abs() <= NOISE;
        let is_resting = step == 0 && self.axis.acceleration == 0;
        let drift = (at - i64::from(self.axis.at) * FINE).abs();
        if step == 0 && was_moving {
            self.hops = self.step == self.step_change;
        }
        self.ticks += 1;

        if is_resting {
            self.restart(at, 0, 0);
        } else if is_jump {
            // Something that wraps round the screen goes on as before.
            self.restart(at, velocity, 0);
        } else if is_steady && drift <= MAX_DRIFT {
            // The scene is right as it is.
        } else if is_steady && self.axis.acceleration == 0 {
            self.restart(at, (at - self.start) / self.ticks, 0);
        } else if !was_moving && (self.hops || step.abs() > MAX_FIRST_STEP) {
            self.restart(at, 0, 0);
        } else if step_change.abs() > NOISE && (step_change - self.step_change).abs() <= FINE {
            self.restart(at, step, step_change);
        } else if is_bounce {
            // The speed is known better than one step can tell it, and the drift now unwinds.
            let bounced = self.axis.at.wrapping_sub(self.axis.velocity.wrapping_mul(2));
            self.restart(at, -velocity, 0);
            if (at - i64::from(bounced) * FINE).abs() <= MAX_DRIFT {
                self.axis.at = bounced;
            }
        } else {
            self.restart(at, step, 0);
        }
        (self.at, self.step, self.step_change) = (at, step, step_change);
        is_jump
    }

    fn restart(&mut self, at: i64, velocity: i64, acceleration: i64) {
        let [at_subpixels, velocity, acceleration] = [at, velocity, acceleration].map(subpixels);
        self.axis = Axis { at: at_subpixels, velocity, acceleration, wrap: None };
        (self.start, self.ticks) = (at, 0);
    }
}

fn subpixels(fine: i64) -> i32 {
    (fine + FINE / 2).div_euclid(FINE) as i32
}
