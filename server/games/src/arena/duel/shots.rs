//! Bullets and missiles. A shot's move stops at the first thing that it meets. On the next tick its
//! automaton senses that thing as `Here`, even if the thing has moved.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::arena::{Hull, Vector},
    scene::{EntityId, SUBPIXELS},
};

use super::{
    AutomatonRunner,
    sensors::Observer,
    world::{LETHAL, Victim, World, event_at},
};
use crate::arena::{
    gal::{BoundArguments, Compass, Direction, Interpreter, Verb},
    roles::Role,
};

pub const BULLET_SIZE: i32 = 6 * SUBPIXELS;
const MISSILE_SIZE: i32 = 12 * SUBPIXELS;
/// These speeds are in pixels a tick.
const BULLET_SPEED: i32 = 14;
const MISSILE_SPEED: i32 = 7;
const MAX_SPEED: i32 = 256;
/// Shots have lifetimes because the map wraps, so one that met nothing would fly for ever.
const BULLET_TICKS: Tick = 3 * TICKS_PER_SECOND / 2;
const MISSILE_TICKS: Tick = 4 * TICKS_PER_SECOND;
/// A sweep advances by less than the smallest shot, so it cannot step over anything.
const SWEEP_STEP: i32 = 4 * SUBPIXELS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    Wall,
    Enemy(Victim),
}

#[derive(Clone, Copy)]
pub struct Shot {
    pub id: EntityId,
    pub role: Role,
    pub seat: Seat,
    pub hull: Hull,
    /// The direction of flight, as a vector of any length.
    course: Vector,
    /// The shot's velocity on this tick.
    pub velocity: Vector,
    pub interpreter: Interpreter,
    pub expires: Tick,
    pub contact: Option<Contact>,
    damage: i32,
    removed: bool,
}

impl Shot {
    pub fn heading(&self) -> Compass {
        Compass::towards(self.course).unwrap_or(Compass::E)
    }

    fn steer(&mut self, direction: Direction) {
        // Going ahead keeps a turret's exact aim, which lies between the eight directions.
        if let Some(way) =
            direction.resolve(self.heading()).filter(|_| direction != Direction::AHEAD)
        {
            self.course = way.step();
        }
    }

    fn velocity_for(&self, args: BoundArguments) -> Vector {
        let usual = if self.role == Role::Missile { MISSILE_SPEED } else { BULLET_SPEED };
        let speed = i64::from(args.number.unwrap_or(usual).clamp(0, MAX_SPEED) * SUBPIXELS);
        // The vector is scaled up so that the length of a one-step diagonal is not rounded down to
        // 1.
        let (x, y) = (i64::from(self.course.0) << 8, i64::from(self.course.1) << 8);
        let length = (x * x + y * y).isqrt().max(1);
        ((x * speed / length) as i32, (y * speed / length) as i32)
    }
}

impl World {
    pub fn fire_bullet(&mut self, seat: Seat, from: Hull, course: Vector, damage: i32) {
        let shot = Shot {
            id: self.new_id(),
            role: Role::Bullet,
            seat,
            // A shot starts inside whoever fires it, so it never starts inside a wall or past one.
            hull: Hull::around(from.centre(), (BULLET_SIZE, BULLET_SIZE)),
            course,
            velocity: (0, 0),
            interpreter: Interpreter::starting_at(self.tick),
            expires: self.tick + BULLET_TICKS,
            contact: None,
            damage,
            removed: false,
        };
        self.shots.push(shot);
    }

    pub fn launch_missile(&mut self, seat: Seat, from: Hull, way: Compass) {
        self.fire_bullet(seat, from, way.step(), LETHAL);
        if let Some(shot) = self.shots.last_mut() {
            let hull = Hull::around(from.centre(), (MISSILE_SIZE, MISSILE_SIZE));
            *shot = Shot { role: Role::Missile, hull, expires: self.tick + MISSILE_TICKS, ..*shot };
        }
    }

    /// Moves a shot through this tick, allowing for its targets' movement, and stops at the first
    /// contact.
    fn sweep(&self, shot: &mut Shot) {
        let (terrain, start) = (self.ground.terrain(), shot.hull);
        let size = |(x, y): Vector| x.abs().max(y.abs());
        let near = |hull: Hull, moved| {
            size(terrain.offset(start, hull))
                <= size(shot.velocity) + size(moved) + hull.h + start.h
        };
        let enemies: Vec<_> =
            self.enemies(Some(shot.seat)).filter(|enemy| near(enemy.hull, enemy.moved)).collect();
        let fastest = enemies.iter().map(|enemy| size(enemy.moved)).max().unwrap_or(0);
        let steps = (size(shot.velocity) + fastest) / SWEEP_STEP + 1;
        let along = |hull: Hull, (x, y): Vector, step: i32| {
            hull.shifted(x * step / steps, y * step / steps)
        };
        shot.contact = (0..=steps).find_map(|step| {
            let there = along(start, shot.velocity, step);
            if terrain.blocks(there) {
                return Some(Contact::Wall);
            }
            shot.hull = there;
            let mut enemies = enemies.iter();
            let met = enemies
                .find(|enemy| terrain.overlap(there, along(enemy.hull, enemy.moved, step - steps)));
            met.map(|enemy| Contact::Enemy(enemy.victim))
        });
        shot.hull.x = terrain.span().wrap(shot.hull.x);
        if shot.contact.is_some() {
            shot.velocity = (0, 0);
        }
    }

    fn strike(&mut self, shot: &Shot, args: BoundArguments) {
        let terrain = self.ground.terrain();
        let touched = self.enemies(Some(shot.seat)).filter(|enemy| {
            shot.contact == Some(Contact::Enemy(enemy.victim))
                || terrain.overlap(shot.hull, enemy.hull)
        });
        let victim = touched.map(|enemy| enemy.victim).find(|victim| victim.is(args.category));
        if let Some(victim) = victim {
            self.hurt(victim, shot.seat, shot.damage, shot.role.kind());
        }
    }

    pub fn step_shots(&mut self, runner: &mut AutomatonRunner) {
        for index in 0..self.shots.len() {
            let mut shot = self.shots[index];
            let me = Observer::new(shot.role, Some(shot.seat), shot.id, shot.hull, shot.heading());
            let (interpreter, decision) =
                runner.step(self, Observer { index, ..me }, shot.interpreter);
            (shot.interpreter, shot.velocity, shot.removed) = (interpreter, (0, 0), decision.ends);
            for (verb, args) in decision.actions {
                match verb {
                    Verb::Move if args.direction != Some(Direction::Here) => {
                        shot.steer(args.direction.unwrap_or(Direction::AHEAD));
                        shot.velocity = shot.velocity_for(args);
                    }
                    Verb::Turn => shot.steer(args.direction.unwrap_or(Direction::RIGHT)),
                    Verb::Hit | Verb::Explode => {
                        self.strike(&shot, args);
                        shot.removed |= verb == Verb::Explode;
                    }
                    _ => {}
                }
            }
            if !shot.removed {
                self.sweep(&mut shot);
            }
            // A player can jump well above the map, and can shoot and be shot there.
            let sky = self.players.iter().map(|player| player.avatar.mass.hull.y).fold(0, i32::min);
            let left_the_map =
                shot.hull.bottom() < sky || shot.hull.y >= self.ground.terrain().height();
            shot.removed |= self.tick >= shot.expires;
            if shot.removed && shot.role == Role::Missile {
                self.events.push(event_at("explosion", shot.hull));
            }
            shot.removed |= left_the_map;
            self.shots[index] = shot;
        }
        self.shots.retain(|shot| !shot.removed);
    }
}
