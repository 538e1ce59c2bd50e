//! Writes players and platforms into entities, and reads them back. An entity may come from a
//! damaged replay, so every number is clamped.

use super::{
    Avatar, Hull, Intent, Keys, PLAYER_SIZE, PhysicsBody, PlatformBody, TOP_SPEED, Terrain, Vector,
};
use crate::{
    Name, Tick,
    scene::{Animation, Axis, Body, Entity, SUBPIXELS},
};

/// A platform's speed, in sub-pixels a tick.
pub const PLATFORM_SPEED: i32 = SUBPIXELS;

pub(super) const PLAYER_MODEL: &str = "arena";
const PLATFORM_MODEL: &str = "arena.shuttle";
/// This position is beyond any map, and far from overflow.
const MAX_POSITION: i32 = 1 << 24;

fn clamp_position(place: i32) -> i32 {
    place.clamp(-MAX_POSITION, MAX_POSITION)
}

fn clamp_speed(speed: i32) -> i32 {
    speed.clamp(-TOP_SPEED, TOP_SPEED)
}

impl PhysicsBody {
    /// Sets an entity's box and motion from this body, given the body's next change of velocity.
    pub fn draw(&self, entity: &mut Entity, terrain: Terrain<'_>, acceleration: Vector) {
        let (hull, wrap) = (self.hull, Some(terrain.span()));
        let velocity = (self.velocity.0 + self.carry.0, self.velocity.1 + self.carry.1);
        entity.x = Axis { at: hull.x, velocity: velocity.0, acceleration: acceleration.0, wrap };
        entity.y = Axis { acceleration: acceleration.1, ..Axis::moving(hull.y, velocity.1) };
        (entity.w, entity.h, entity.warp) = (hull.w / SUBPIXELS, hull.h / SUBPIXELS, self.warp);
    }
}

impl Avatar {
    /// Gives an entity its box, motion and pose after `tick`.
    pub fn draw(&self, entity: &mut Entity, terrain: Terrain<'_>, tick: Tick) {
        self.mass.draw(entity, terrain, self.acceleration(tick));
        let pose = match self.mass {
            _ if self.is_dashing(tick) => "dash",
            PhysicsBody { grounded: false, velocity: (_, ..0), .. } => "jump",
            PhysicsBody { grounded: false, .. } => "fall",
            _ if self.intent.run != 0 => "run",
            _ => "idle",
        };
        // Poses share one animation where they can, since a change costs bytes.
        entity.animation = Animation::looping(0, 4, if pose == "idle" { 24 } else { 5 });
        (entity.state, entity.facing) = (Name::new_static(pose), self.facing);
    }

    /// Returns the state that the entity's box and motion leave out, for a client to predict from.
    pub fn body(&self) -> Body {
        let flags = [self.intent.jump, self.intent.drop, self.mass.grounded, self.leapt];
        let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | i32::from(flag));
        let (carry_x, carry_y) = self.mass.carry;
        let numbers = [self.held.0.into(), flags | (self.intent.run + 1) << 4, carry_x, carry_y];
        let ticks = [
            self.footing_since,
            self.jump_wanted_until,
            self.dash_ready,
            self.fast_until,
            self.slow_until,
        ];
        let ticks = ticks.into_iter().chain(self.ability_ready).chain(self.ability_cooldown);
        let state = numbers.into_iter().chain(ticks.map(Tick::cast_signed)).collect();
        Body { model: Name::new_static(PLAYER_MODEL), state }
    }

    pub(super) fn read(entity: &Entity) -> Option<Self> {
        let (&[held, flags, carry_x, carry_y], ticks) =
            entity.body.as_ref()?.state.split_first_chunk()?;
        let ticks: [Tick; 9] = ticks.first_chunk()?.map(i32::cast_unsigned);
        let [footing_since, jump_wanted_until, dash_ready, fast_until, slow_until, abilities @ ..] =
            ticks;
        let flag = |bit: u8| flags >> bit & 1 == 1;
        let run = (flags >> 4).clamp(0, 2) - 1;
        let own = |axis: Axis, carry: i32| clamp_speed(axis.velocity.saturating_sub(carry));
        let (w, h) = PLAYER_SIZE;
        Some(Self {
            mass: PhysicsBody {
                hull: Hull { x: clamp_position(entity.x.at), y: clamp_position(entity.y.at), w, h },
                velocity: (own(entity.x, carry_x), own(entity.y, carry_y)),
                carry: (clamp_speed(carry_x), clamp_speed(carry_y)),
                grounded: flag(2),
                warp: entity.warp,
            },
            facing: entity.facing,
            held: Keys(held as u16),
            intent: Intent { run, jump: flag(0), drop: flag(1), dash: None },
            footing_since,
            leapt: flag(3),
            jump_wanted_until,
            dash_ready,
            fast_until,
            slow_until,
            ability_ready: [abilities[0], abilities[1]],
            ability_cooldown: [abilities[2], abilities[3]],
        })
    }
}

/// The schedule of a platform that runs the shipped automaton: it goes to one end of its track,
/// takes a tick to turn, and comes back. A client uses the schedule to predict the turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlatformSchedule {
    /// The platform's top left corner on tick 0.
    pub start: Vector,
    /// The direction that the platform sets out in. Each component is -1, 0 or 1.
    pub way: Vector,
    /// The steps from the start to the end that the platform reaches first.
    pub ahead: i32,
    /// The steps from the start to the other end.
    pub behind: i32,
}

impl PlatformSchedule {
    /// Returns the schedule in the form that an entity carries.
    pub fn body(self) -> Body {
        let Self { start, way, ahead, behind } = self;
        let state = vec![start.0, start.1, way.0, way.1, ahead, behind];
        Body { model: Name::new_static(PLATFORM_MODEL), state }
    }

    fn read(body: &Body) -> Option<Self> {
        let &[x, y, way_x, way_y, ahead, behind] = body.state.first_chunk()?;
        let steps = |steps: i32| steps.clamp(0, MAX_POSITION / PLATFORM_SPEED);
        (body.model == PLATFORM_MODEL).then(|| Self {
            start: (clamp_position(x), clamp_position(y)),
            way: (way_x.signum(), way_y.signum()),
            ahead: steps(ahead),
            behind: steps(behind),
        })
    }

    fn place(self, tick: Tick) -> Vector {
        let track = self.ahead + self.behind;
        let period = 2 * (track + 1);
        let phase = ((tick % period.unsigned_abs()) as i32 + self.behind) % period;
        let along = (phase.min(period - 1 - phase) - self.behind) * PLATFORM_SPEED;
        (self.start.0 + self.way.0 * along, self.start.1 + self.way.1 * along)
    }
}

impl PlatformBody {
    /// Reads a solid entity's place on `tick`, from its schedule if it has one, or else from its
    /// velocity.
    pub(super) fn read(entity: &Entity, tick: Tick) -> Self {
        let ((x, y), moved) = match entity.body.as_ref().and_then(PlatformSchedule::read) {
            Some(schedule) => {
                let (now, before) = (schedule.place(tick), schedule.place(tick.saturating_sub(1)));
                (now, (now.0 - before.0, now.1 - before.1))
            }
            None => (
                (clamp_position(entity.x.at), clamp_position(entity.y.at)),
                (clamp_speed(entity.x.velocity), clamp_speed(entity.y.velocity)),
            ),
        };
        let size = |pixels: i32| clamp_position(pixels.saturating_mul(SUBPIXELS));
        Self { hull: Hull { x, y, w: size(entity.w), h: size(entity.h) }, moved }
    }
}
