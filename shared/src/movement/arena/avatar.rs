//! How a player runs, jumps and dashes. Speeds are in sub-pixels a tick.

use super::{Keys, Mass, Terrain, Vector};
use crate::{
    Tick,
    scene::{Facing, SUBPIXELS},
};

/// A player's box: it fits a gap of one cell.
pub const PLAYER_SIZE: Vector = (20 * SUBPIXELS, 30 * SUBPIXELS);
/// Added to a fall each tick.
pub const GRAVITY: i32 = 150;
/// No body is faster along either axis, so none can skip a cell.
pub const TOP_SPEED: i32 = 12 * SUBPIXELS;
/// From one dash to the next.
pub const DASH_COOLDOWN: Tick = 60;

/// How long double or half speed lasts.
const PACE_TICKS: Tick = 480;
/// It begins this long after its pickup, which is longer than a round trip that is fit to play
/// over: a client then hears of it before it has predicted that far.
const PACE_WARNING: Tick = 18;

/// 4.5 pixels a tick.
const RUN_SPEED: i32 = 1080;
/// A run starts at a whole pixel a tick, so that a key shows on the very next frame.
const RUN_START: i32 = 240;
/// Reaches full speed in an eighth of a second.
const RUN_GAIN: i32 = 120;
/// Running the other way stops within three ticks.
const TURN_BRAKE: i32 = 360;
/// Letting go stops within seven pixels on the ground.
const GROUND_BRAKE: i32 = 270;
/// In the air, a little of the run carries on.
const AIR_BRAKE: i32 = 120;
/// With `HELD_GRAVITY`, clears three cells.
const JUMP_SPEED: i32 = 2520;
const HELD_GRAVITY: i32 = 120;
/// Cuts a tapped jump down to a little over one cell.
const RELEASED_GRAVITY: i32 = 360;
/// A jump still works this long after running off a ledge.
const COYOTE_TICKS: Tick = 6;
/// A jump that is asked for this long before landing is kept.
const JUMP_BUFFER_TICKS: Tick = 6;
/// A jump that is still held from before repeats only after standing this long.
const REPEAT_JUMP_TICKS: Tick = 15;
/// At `TOP_SPEED`, a dash is nearly four cells long.
const DASH_TICKS: Tick = 10;
/// What is left of an upward dash when it ends.
const DASH_LIFT: i32 = 720;
/// A corner that is clipped by no more pixels than this is slipped round.
const CORNER_PIXELS: i32 = 6;

/// What a player's automaton asks of the legs on one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Intent {
    /// -1 for left, 1 for right, or 0.
    pub run: i32,
    /// Starts a jump, or keeps it rising.
    pub jump: bool,
    /// Falls through platforms.
    pub drop: bool,
    /// Dashes that way; each part is -1, 0 or 1.
    pub dash: Option<Vector>,
}

/// All that decides a player's movement. Deadlines are the first tick on which they are past.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Avatar {
    /// Its box and speed.
    pub mass: Mass,
    /// Left or right.
    pub facing: Facing,
    /// The keys that its seat holds.
    pub held: Keys,
    /// The last tick's intent, without its dash.
    pub intent: Intent,
    /// When it last landed or left the ground.
    pub footing_since: Tick,
    /// Whether it left the ground by a jump or a dash.
    pub leapt: bool,
    /// The end of a jump that waits for the ground.
    pub jump_wanted_until: Tick,
    /// When it can dash again.
    pub dash_ready: Tick,
    /// The end of double speed.
    pub fast_until: Tick,
    /// The end of half speed.
    pub slow_until: Tick,
    /// When each of its two abilities can be used again.
    pub ability_ready: [Tick; 2],
    /// The ticks from one use of each ability to the next.
    pub ability_cooldown: [Tick; 2],
}

/// A step in one of eight directions, scaled so that diagonals are no faster.
pub fn at_speed((x, y): Vector, speed: i32) -> Vector {
    // 181 / 256 is the square root of a half.
    let speed = if x != 0 && y != 0 { speed * 181 / 256 } else { speed };
    (x * speed, y * speed)
}

/// The new end of double or half speed after a pickup on `tick`. One in force goes on unbroken.
pub fn renew_pace(until: Tick, tick: Tick) -> Tick {
    tick + PACE_TICKS + if is_paced(until, tick) { 0 } else { PACE_WARNING }
}

fn is_paced(until: Tick, tick: Tick) -> bool {
    (1..=PACE_TICKS).contains(&until.saturating_sub(tick))
}

impl Avatar {
    /// Starts an ability's cooldown, and says whether it was ready.
    pub fn use_ability(&mut self, which: usize, tick: Tick) -> bool {
        let ready = tick >= self.ability_ready[which];
        if ready {
            self.ability_ready[which] = tick.saturating_add(self.ability_cooldown[which]);
        }
        ready
    }

    /// Whether a dash carries it on this tick.
    pub fn is_dashing(&self, tick: Tick) -> bool {
        tick.saturating_add(DASH_COOLDOWN - DASH_TICKS) < self.dash_ready
    }

    /// Plays one tick, and says whether a jump began.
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
        self.slip_round_corners(terrain);
        terrain.travel(&mut self.mass, intent.drop);
        if self.mass.grounded != was_grounded {
            self.footing_since = tick;
        }
        self.leapt &= !self.mass.grounded;
        jumped
    }

    /// Faces the way of a step, unless it is 0.
    pub fn face(&mut self, step: i32) {
        if step != 0 {
            self.facing = if step < 0 { Facing::Left } else { Facing::Right };
        }
    }

    /// How its velocity will change on the tick after `tick`, if nothing else does.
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
        let paced = |speed: i32| {
            speed << u32::from(is_paced(self.fast_until, tick))
                >> u32::from(is_paced(self.slow_until, tick))
        };
        let (mut x, mut y) = self.mass.velocity;
        x = x.clamp(-paced(RUN_SPEED), paced(RUN_SPEED));
        if self.is_dashing(tick.saturating_sub(1)) {
            y = y.max(-DASH_LIFT);
        }
        let brake = |by: i32| x - x.clamp(-paced(by), paced(by));
        let run = self.intent.run;
        x = match run {
            0 => brake(if self.mass.grounded { GROUND_BRAKE } else { AIR_BRAKE }),
            _ if x * run < 0 => brake(TURN_BRAKE),
            _ => run * (x * run + paced(RUN_GAIN)).clamp(paced(RUN_START), paced(RUN_SPEED)),
        };
        let gravity = match (y < 0, self.intent.jump) {
            (false, _) => GRAVITY,
            (true, true) => HELD_GRAVITY,
            (true, false) => RELEASED_GRAVITY,
        };
        (x, (y + gravity).min(TOP_SPEED))
    }

    /// Steps aside from a ceiling's corner, or up on to a ledge that a jump all but reached.
    fn slip_round_corners(&mut self, terrain: Terrain<'_>) {
        let Mass { hull, velocity: (x, y), grounded, .. } = self.mass;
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
