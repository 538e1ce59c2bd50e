//! Bullets and missiles. A shot's move stops at the first thing that it meets, and on the next
//! tick its automaton senses that thing as `Here`, wherever it has gone since.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::arena::{Hull, Vector},
    scene::{EntityId, SUBPIXELS},
};

use super::{
    Duel,
    sight::Viewer,
    world::{LETHAL, Victim, World, event_at},
};
use crate::arena::{
    cast::Role,
    gal::{Compass, Direction, Mind, Terms, Verb},
};

pub const BULLET_SIZE: i32 = 6 * SUBPIXELS;
const MISSILE_SIZE: i32 = 12 * SUBPIXELS;
/// In pixels a tick.
const BULLET_SPEED: i32 = 14;
const MISSILE_SPEED: i32 = 7;
const MAX_SPEED: i32 = 256;
/// On a map that wraps, a shot that met nothing would otherwise fly for ever.
const BULLET_TICKS: Tick = 3 * TICKS_PER_SECOND / 2;
const MISSILE_TICKS: Tick = 4 * TICKS_PER_SECOND;
/// A sweep advances by less than the smallest shot, so it cannot step over anything.
const SWEEP_STEP: i32 = 4 * SUBPIXELS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    Wall,
    Foe(Victim),
}

#[derive(Clone, Copy)]
pub struct Shot {
    pub id: EntityId,
    pub role: Role,
    pub seat: Seat,
    pub hull: Hull,
    /// The way it flies, at any length.
    course: Vector,
    /// Its speed on this tick.
    pub velocity: Vector,
    pub mind: Mind,
    pub expires: Tick,
    pub contact: Option<Contact>,
    damage: i32,
    gone: bool,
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

    fn velocity_for(&self, terms: Terms) -> Vector {
        let usual = if self.role == Role::Missile { MISSILE_SPEED } else { BULLET_SPEED };
        let speed = i64::from(terms.number.unwrap_or(usual).clamp(0, MAX_SPEED) * SUBPIXELS);
        // Scaled up, so that the root of a one-step diagonal is not rounded down to 1.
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
            // Inside whoever fires it, so never inside a wall or past one.
            hull: Hull::around(from.centre(), (BULLET_SIZE, BULLET_SIZE)),
            course,
            velocity: (0, 0),
            mind: Mind::born(self.tick),
            expires: self.tick + BULLET_TICKS,
            contact: None,
            damage,
            gone: false,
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

    /// Moves a shot and its targets through this tick together, up to the first contact.
    fn sweep(&self, shot: &mut Shot) {
        let (terrain, start) = (self.ground.terrain(), shot.hull);
        let size = |(x, y): Vector| x.abs().max(y.abs());
        let near = |hull: Hull, moved| {
            size(terrain.offset(start, hull))
                <= size(shot.velocity) + size(moved) + hull.h + start.h
        };
        let foes: Vec<_> =
            self.foes(Some(shot.seat)).filter(|foe| near(foe.hull, foe.moved)).collect();
        let fastest = foes.iter().map(|foe| size(foe.moved)).max().unwrap_or(0);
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
            let mut foes = foes.iter();
            let met =
                foes.find(|foe| terrain.overlap(there, along(foe.hull, foe.moved, step - steps)));
            met.map(|foe| Contact::Foe(foe.victim))
        });
        shot.hull.x = terrain.span().wrap(shot.hull.x);
        if shot.contact.is_some() {
            shot.velocity = (0, 0);
        }
    }

    fn strike(&mut self, shot: &Shot, terms: Terms) {
        let terrain = self.ground.terrain();
        let touched = self.foes(Some(shot.seat)).filter(|foe| {
            shot.contact == Some(Contact::Foe(foe.victim)) || terrain.overlap(shot.hull, foe.hull)
        });
        let victim = touched.map(|foe| foe.victim).find(|victim| victim.is(terms.category));
        if let Some(victim) = victim {
            self.hurt(victim, shot.seat, shot.damage, shot.role.kind());
        }
    }
}

impl Duel {
    pub(super) fn step_shots(&mut self) {
        for index in 0..self.world.shots.len() {
            let mut shot = self.world.shots[index];
            let me = Viewer::new(shot.role, Some(shot.seat), shot.id, shot.hull, shot.heading());
            let (mind, firing) = self.think(Viewer { index, ..me }, shot.mind);
            (shot.mind, shot.velocity, shot.gone) = (mind, (0, 0), firing.ends);
            for (verb, terms) in firing.orders {
                match verb {
                    Verb::Move if terms.direction != Some(Direction::Here) => {
                        shot.steer(terms.direction.unwrap_or(Direction::AHEAD));
                        shot.velocity = shot.velocity_for(terms);
                    }
                    Verb::Turn => shot.steer(terms.direction.unwrap_or(Direction::RIGHT)),
                    Verb::Hit | Verb::Explode => {
                        self.world.strike(&shot, terms);
                        shot.gone |= verb == Verb::Explode;
                    }
                    _ => {}
                }
            }
            let world = &mut self.world;
            if !shot.gone {
                world.sweep(&mut shot);
            }
            // A player can jump well above the map, and can shoot and be shot there.
            let sky =
                world.players.iter().map(|player| player.avatar.mass.hull.y).fold(0, i32::min);
            let left_the_map =
                shot.hull.bottom() < sky || shot.hull.y >= world.ground.terrain().height();
            shot.gone |= world.tick >= shot.expires;
            if shot.gone && shot.role == Role::Missile {
                world.events.push(event_at("explosion", shot.hull));
            }
            shot.gone |= left_the_map;
            world.shots[index] = shot;
        }
        self.world.shots.retain(|shot| !shot.gone);
    }
}
