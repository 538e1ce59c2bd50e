//! Turrets and raptors. Their health is the time that they have left, so wear costs no bytes.

use labcade_shared::{
    Seat, Tick,
    movement::arena::{GRAVITY, Hull, Mass, PLAYER_SIZE, TOP_SPEED, Vector},
    scene::{EntityId, Event, Facing, SUBPIXELS},
};

use super::{
    Duel,
    sight::{Viewer, within},
    world::{LETHAL, Target, World, event_at},
};
use crate::arena::{
    cast::Role,
    gal::{Compass, Direction, Mind, Terms, Verb},
};

/// As wide as its owner, so that it always fits where they stand.
const SIZE: Vector = (PLAYER_SIZE.0, 24 * SUBPIXELS);
/// An automaton has this long to act on its health running out; then the unit goes anyway.
const GRACE_TICKS: Tick = 3;

pub const TURRET_ZONE: i32 = 384 * SUBPIXELS;
const TURRET_OFFSET: i32 = 28 * SUBPIXELS;
const TURRET_SHOT_TICKS: Tick = 40;
const TURRET_DAMAGE: i32 = 6;

const RAPTOR_SPEED: i32 = 5 * SUBPIXELS;
/// Clears one cell.
const RAPTOR_JUMP_SPEED: i32 = 8 * SUBPIXELS;
/// Less than a cell, so that a wall shelters.
const BLAST_REACH: i32 = 24 * SUBPIXELS;

/// A unit's full health, and the ticks in which time takes one point of it.
fn stamina(role: Role) -> (Tick, Tick) {
    if role == Role::Turret { (60, 10) } else { (30, 10) }
}

#[derive(Clone, Copy)]
pub struct Unit {
    pub id: EntityId,
    pub role: Role,
    pub seat: Seat,
    pub mass: Mass,
    pub moved: Vector,
    pub heading: Compass,
    pub facing: Facing,
    pub mind: Mind,
    expires: Tick,
    pub next_shot: Tick,
    pub gone: bool,
}

impl Unit {
    pub fn health(&self, tick: Tick) -> Tick {
        self.expires.saturating_sub(tick).div_ceil(stamina(self.role).1)
    }

    /// Whether a third or less of its health is left.
    pub fn is_failing(&self, tick: Tick) -> bool {
        self.health(tick) * 3 <= stamina(self.role).0
    }

    pub fn wear(&mut self, damage: i32) {
        self.expires = self.expires.saturating_sub(damage.unsigned_abs() * stamina(self.role).1);
    }

    fn turn(&mut self, heading: Option<Compass>) {
        self.heading = heading.unwrap_or(self.heading);
        match self.heading.step().0 {
            0 => {}
            1 => self.facing = Facing::Right,
            _ => self.facing = Facing::Left,
        }
    }
}

impl World {
    /// Puts a unit at its owner's feet, facing `side`; a turret goes beside them if there is room.
    pub fn deploy(&mut self, role: Role, seat: Seat, owner: Hull, side: i32) {
        let (w, h) = SIZE;
        let at_feet = Hull { x: owner.x, y: owner.bottom() - h, w, h };
        let beside = at_feet.shifted(side * TURRET_OFFSET, 0);
        let has_room = role == Role::Turret && !self.ground.terrain().blocks(beside);
        let (health, ticks_per_point) = stamina(role);
        let mut unit = Unit {
            id: self.new_id(),
            role,
            seat,
            mass: Mass { hull: if has_room { beside } else { at_feet }, ..Mass::default() },
            moved: (0, 0),
            heading: Compass::E,
            facing: Facing::Right,
            mind: Mind::born(self.tick),
            expires: self.tick + health * ticks_per_point,
            next_shot: 0,
            gone: false,
        };
        unit.turn(Compass::towards((side, 0)));
        self.units.push(unit);
    }

    /// Each enemy in a turret's zone, with the way to it.
    fn in_zone(&self, turret: Unit) -> impl Iterator<Item = (Target, Vector)> {
        let offset = move |foe: Target| self.ground.terrain().offset(turret.mass.hull, foe.hull);
        let foes = self.foes(Some(turret.seat)).map(move |foe| (foe, offset(foe)));
        foes.filter(|&(_, offset)| within(offset, TURRET_ZONE))
    }

    /// Fires at every enemy in the zone; given a direction, at those that lie that way, or else
    /// straight that way.
    fn volley(&mut self, turret: &mut Unit, terms: Terms) {
        let explicit = terms.direction.filter(|&direction| direction != Direction::AHEAD);
        let way = explicit.and_then(|direction| direction.resolve(turret.heading));
        let chosen = self.in_zone(*turret).filter(|&(foe, offset)| {
            foe.victim.is(terms.category)
                && way.is_none_or(|way| Compass::towards(offset) == Some(way))
        });
        let ahead = turret.heading.step();
        let mut courses: Vec<_> =
            chosen.map(|(_, offset)| if offset == (0, 0) { ahead } else { offset }).collect();
        if courses.is_empty() && terms.category.is_none() {
            courses.push(way.map_or(ahead, Compass::step));
        }
        if !courses.is_empty() {
            turret.next_shot = self.tick + TURRET_SHOT_TICKS;
            self.events.push(Event::new("zap"));
        }
        for course in courses {
            self.fire_bullet(turret.seat, turret.mass.hull, course, TURRET_DAMAGE);
        }
    }

    fn explode(&mut self, raptor: &mut Unit, terms: Terms) {
        let (terrain, blast) = (self.ground.terrain(), raptor.mass.hull.grown(BLAST_REACH));
        let caught = self.foes(Some(raptor.seat)).filter(|foe| terrain.overlap(blast, foe.hull));
        let victims = caught.map(|foe| foe.victim).filter(|victim| victim.is(terms.category));
        for victim in victims.collect::<Vec<_>>() {
            self.hurt(victim, raptor.seat, LETHAL, "raptor");
        }
        raptor.gone = true;
        self.events.push(event_at("explosion", raptor.mass.hull));
    }
}

impl Duel {
    pub(super) fn step_units(&mut self) {
        for index in 0..self.world.units.len() {
            let (mut unit, tick) = (self.world.units[index], self.world.tick);
            if unit.role == Role::Turret {
                let offsets = self.world.in_zone(unit).map(|(_, offset)| offset);
                let nearest = offsets.min_by_key(|&(x, y)| x.abs().max(y.abs()));
                unit.turn(nearest.and_then(Compass::towards));
            }
            let before = unit.mass;
            let me = Viewer::new(unit.role, Some(unit.seat), unit.id, before.hull, unit.heading);
            let (mind, firing) = self.think(Viewer { index, ..me }, unit.mind);
            unit.mind = mind;
            unit.mass.velocity = (0, (before.velocity.1 + GRAVITY).min(TOP_SPEED));
            let mut dropping = false;
            for (verb, terms) in firing.orders {
                match (unit.role, verb) {
                    (Role::Turret, Verb::Pop | Verb::Wizz) if tick >= unit.next_shot => {
                        self.world.volley(&mut unit, terms);
                    }
                    (Role::Raptor, Verb::Move | Verb::Jump) => {
                        let (x, y) = terms.way(unit.heading).map_or((0, 0), Compass::step);
                        unit.turn(Compass::towards((x, 0)));
                        (unit.mass.velocity.0, dropping) = (x * RAPTOR_SPEED, y > 0);
                        if before.grounded && (y < 0 || verb == Verb::Jump) {
                            unit.mass.velocity.1 = -RAPTOR_JUMP_SPEED;
                        }
                    }
                    (Role::Raptor, Verb::Turn) => {
                        unit.turn(
                            terms.direction.unwrap_or(Direction::RIGHT).resolve(unit.heading),
                        );
                    }
                    (Role::Raptor, Verb::Hit | Verb::Explode | Verb::Wizz) if !unit.gone => {
                        self.world.explode(&mut unit, terms);
                    }
                    _ => {}
                }
            }
            let world = &mut self.world;
            world.ground.terrain().travel(&mut unit.mass, dropping);
            unit.moved =
                world.displacement(before.hull, unit.mass.hull, before.warp != unit.mass.warp);
            if !unit.gone && (firing.ends || tick >= unit.expires + GRACE_TICKS) {
                unit.gone = true;
                world.events.push(event_at("wreck", unit.mass.hull));
            }
            world.units[index] = unit;
        }
        self.world.units.retain(|unit| !unit.gone);
    }
}
