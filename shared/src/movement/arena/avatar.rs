//! Implements a player's running, jumping and dashing. Speeds are in sub-pixels a tick.

use super::{Keys, PhysicsBody, Terrain, Vector};
use crate::{
    Tick,
    scene::{Facing, SUBPIXELS},
};

/// The size of a player's box, which fits a gap of one cell.
pub const PLAYER_SIZE: Vector = (20 * SUBPIXELS, 30 * SUBPIXELS);
/// The speed that a falling body gains each tick.
pub const GRAVITY: i32 = 150;
/// No body is faster along either axis, so none can skip a cell.
pub const TOP_SPEED: i32 = 12 * SUBPIXELS;
/// The ticks from one dash to the next.
pub const DASH_COOLDOWN: Tick = 60;

/// How long double or half speed lasts.
const SPEED_EFFECT_TICKS: Tick = 480;
/// A speed effect begins this long after its pickup. That is longer than a playable round trip, so
/// a client hears of the effect before it has predicted that far.
const SPEED_EFFECT_DELAY: Tick = 18;

/// A full run is 4.5 pixels a tick.
const RUN_SPEED: i32 = 1080;
/// A run starts at a whole pixel a tick, so that a key shows on the very next frame.
const RUN_START: i32 = 240;
/// A run reaches full speed in an eighth of a second.
const RUN_GAIN: i32 = 120;
/// A player who runs the other way stops within three ticks.
const TURN_BRAKE: i32 = 360;
/// A player who lets go on the ground stops within seven pixels.
const GROUND_BRAKE: i32 = 270;
/// In the air, a little of the run carries on.
const AIR_BRAKE: i32 = 120;
/// With `HELD_GRAVITY`, a jump clears three cells.
const JUMP_SPEED: i32 = 2520;
const HELD_GRAVITY: i32 = 120;
/// This gravity cuts a tapped jump down to a little over one cell.
const RELEASED_GRAVITY: i32 = 360;
/// A jump still works this long after running off a ledge.
const COYOTE_TICKS: Tick = 6;
/// A jump that is asked for this long before landing is kept.
const JUMP_BUFFER_TICKS: Tick = 6;
/// A jump that is still held from before repeats only after standing this long.
const REPEAT_JUMP_TICKS: Tick = 15;
/// At `TOP_SPEED`, a dash is nearly four cells long.
const DASH_TICKS: Tick = 10;
/// The upward speed that remains when an upward dash ends.
const DASH_LIFT: i32 = 720;
/// A player who clips a corner by no more than this many pixels slides around it.
const CORNER_PIXELS: i32 = 6;

/// The movement that a player's automaton asks for on one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Intent {
    /// The direction to run: -1 for left, 1 for right, or 0.
    pub run: i32,
    /// Whether to start a jump, or keep one rising.
    pub jump: bool,
    /// Whether to fall through platforms.
    pub drop: bool,
    /// The direction to dash in. Each component is -1, 0 or 1.
    pub dash: Option<Vector>,
}

/// The state that decides a player's movement. A deadline is the first tick on which it has passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Avatar {
    /// The player's box and speed.
    pub mass: PhysicsBody,
    /// The way that the player faces, left or right.
    pub facing: Facing,
    /// The keys that the player's seat holds.
    pub held: Keys,
    /// The last tick's intent, without the dash.
    pub intent: Intent,
    /// When the player last landed or left the ground.
    pub footing_since: Tick,
    /// Whether the player left the ground by a jump or a dash.
    pub leapt: bool,
    /// The deadline of a jump that was asked for in the air.
    pub jump_wanted_until: Tick,
    /// When the player can dash again.
    pub dash_ready: Tick,
    /// The end of double speed.
    pub fast_until: Tick,
    /// The end of half speed.
    pub slow_until: Tick,
    /// When each of the two abilities can be used again.
    pub ability_ready: [Tick; 2],
    /// The ticks from one use of each ability to the next.
    pub ability_cooldown: [Tick; 2],
}

/// Returns a velocity in one of eight directions, scaled so that diagonals are no faster.
pub fn at_speed((x, y): Vector, speed: i32) -> Vector {
    // 181 / 256 is the square root of a half.
    let speed = if x != 0 && y != 0 { speed * 181 / 256 } else { speed };
    (x * speed, y * speed)
}

/// Returns the new end of double or half speed after a pickup on `tick`. An effect that is already
/// in force goes on without a break.
pub fn renew_speed_effect(until: Tick, tick: Tick) -> Tick {
    tick + SPEED_EFFECT_TICKS + if is_in_effect(until, tick) { 0 } else { SPEED_EFFECT_DELAY }
}

fn is_in_effect(until: Tick, tick: Tick) -> bool {
    (1..=SPEED_EFFECT_TICKS).contains(&until.saturating_sub(tick))
}

impl Avatar {
    /// Starts an ability's cooldown. Returns false, and does nothing, if the ability is not ready.
    pub fn use_ability(&mut self, which: usize, tick: Tick) -> bool {
        let ready = tick >= self.ability_ready[which];
        if ready {
            self.ability_ready[which] = tick.saturating_add(self.ability_cooldown[which]);
        }
        ready
    }

    /// Returns whether the player is in a dash on this tick.
    pub fn is_dashing(&self, tick: Tick) -> bool {
        tick.saturating_add(DASH_COOLDOWN - DASH_TICKS) < self.dash_ready
    }

    /// Plays one tick. Returns true if a jump began.
    pub fn step(&mut self, intent: Intent, terrain: Terrain<'_>, tick: Tick) -> bool {
        if intent.jump && !self.intent.jump {
            self.jump_wanted_until = tick.saturating_add(JUMP_BUFFER_TICKS + 1);
        }
        self.intent = Intent { dash: None, ..intent };
        let mut jumped = false;
        if let Some(way) = intent.dash.filter(|_| tick >= self.dash_ready) {
            self.dash_ready = tick.saturating_add(DASH_COOLDOWN);
            self.mass.velocity = at_speed(way, TOP_SPEED);
            self.leapt = true;
            self.face(way.0);
        } else if !self.is_dashing(tick) {
            self.face(intent.run);
            self.mass.velocity = self.next_velocity(tick);
            jumped = self.wants_jump(tick) && self.can_jump(tick);
            if jumped {
                (self.mass.velocity.1, self.leapt, self.jump_wanted_until) = (-JUMP_SPEED, true, 0);
            }
        }
        let was_grounded = self.mass.grounded;
        self.slide_around_corners(terrain);
        terrain.travel(&mut self.mass, intent.drop);
        if self.mass.grounded != was_grounded {
            self.footing_since = tick;
        }
        self.leapt &= !self.mass.grounded;
        jumped
    }

    /// Faces left for a negative step and right for a positive one.
    pub fn face(&mut self, step: i32) {
        if step != 0 {
            self.facing = if step < 0 { Facing::Left } else { Facing::Right };
        }
    }

    /// Returns how the velocity will change on the tick after `tick`, if nothing interferes.
    pub(super) fn acceleration(&self, tick: Tick) -> Vector {
        let next = tick.saturating_add(1);
        if self.is_dashing(next) {
            return (0, 0);
        }
        let ((x, y), now) = (self.next_velocity(next), self.mass.velocity);
        (x - now.0, if self.mass.grounded { 0 } else { y - now.1 })
    }

    fn wants_jump(&self, tick: Tick) -> bool {
        let rested = tick.saturating_sub(self.footing_since) >= REPEAT_JUMP_TICKS;
        tick < self.jump_wanted_until || (self.intent.jump && rested)
    }

    fn can_jump(&self, tick: Tick) -> bool {
        self.mass.grounded
            || (!self.leapt && tick.saturating_sub(self.footing_since) <= COYOTE_TICKS)
    }

    fn next_velocity(&self, tick: Tick) -> Vector {
        let scaled = |speed: i32| {
            speed << u32::from(is_in_effect(self.fast_until, tick))
                >> u32::from(is_in_effect(self.slow_until, tick))
        };
        let (mut x, mut y) = self.mass.velocity;
        x = x.clamp(-scaled(RUN_SPEED), scaled(RUN_SPEED));
        if self.is_dashing(tick.saturating_sub(1)) {
            y = y.max(-DASH_LIFT);
        }
        let brake = |by: i32| x - x.clamp(-scaled(by), scaled(by));
        let run = self.intent.run;
        x = match run {
            0 => brake(if self.mass.grounded { GROUND_BRAKE } else { AIR_BRAKE }),
            _ if x * run < 0 => brake(TURN_BRAKE),
            _ => run * (x * run + scaled(RUN_GAIN)).clamp(scaled(RUN_START), scaled(RUN_SPEED)),
        };
        let gravity = match (y < 0, self.intent.jump) {
            (false, _) => GRAVITY,
            (true, true) => HELD_GRAVITY,
            (true, false) => RELEASED_GRAVITY,
        };
        (x, (y + gravity).min(TOP_SPEED))
    }

    /// Moves the player aside from a ceiling's corner, or up onto a ledge that a jump nearly
    /// reached.
    fn slide_around_corners(&mut self, terrain: Terrain<'_>) {
        let PhysicsBody { hull, velocity: (x, y), grounded, .. } = self.mass;
        let nudges = (1..=CORNER_PIXELS).map(|pixels| pixels * SUBPIXELS);
        let clear = |place: &super::Hull, (x, y): Vector| {
            !terrain.blocks(*place) && !terrain.blocks(place.shifted(x, y))
        };
        let slipped = if y < 0 && terrain.blocks(hull.shifted(0, y)) {
            let sideways = nudges.flat_map(|by| [by, -by]).filter(|by| by * x.signum() >= 0);
            sideways.map(|by| hull.shifted(by, 0)).find(|place| clear(place, (0, y)))
        } else if !grounded && y >= 0 && terrain.blocks(hull.shifted(x, 0)) {
            nudges.map(|by| hull.shifted(0, -by)).find(|place| clear(place, (x, 0)))
        } else {
            None
        };
        self.mass.hull = slipped.unwrap_or(hull);
    }
}
