//! Turrets and raptors. A unit's health is stored as the time that it has left, so its steady loss
//! of health costs no bytes.

use labcade_shared::{
    Seat, Tick,
    movement::arena::{GRAVITY, Hull, PLAYER_SIZE, PhysicsBody, TOP_SPEED, Vector},
    scene::{EntityId, Event, Facing, SUBPIXELS},
};

use super::{
    AutomatonRunner,
    sensors::{Observer, within},
    world::{LETHAL, Target, World, event_at},
};
use crate::arena::{
    gal::{BoundArguments, Compass, Direction, Interpreter, Verb},
    roles::Role,
};

/// A unit is as wide as a player, so that it always fits where its owner stands.
const SIZE: Vector = (PLAYER_SIZE.0, 24 * SUBPIXELS);
/// An automaton has this long to react to its health running out. Then the unit is removed anyway.
const GRACE_TICKS: Tick = 3;

pub const TURRET_ZONE: i32 = 384 * SUBPIXELS;
const TURRET_OFFSET: i32 = 28 * SUBPIXELS;
const TURRET_SHOT_TICKS: Tick = 40;
const TURRET_DAMAGE: i32 = 6;

const RAPTOR_SPEED: i32 = 5 * SUBPIXELS;
/// This speed lets a raptor jump over one cell.
const RAPTOR_JUMP_SPEED: i32 = 8 * SUBPIXELS;
/// A blast reaches less than a cell, so that a wall gives shelter.
const BLAST_REACH: i32 = 24 * SUBPIXELS;

/// Returns a unit's full health, and the number of ticks in which it loses one point.
fn health_and_decay(role: Role) -> (Tick, Tick) {
    if role == Role::Turret { (60, 10) } else { (30, 10) }
}

#[derive(Clone, Copy)]
pub struct Unit {
    pub id: EntityId,
    pub role: Role,
    pub seat: Seat,
    pub mass: PhysicsBody,
    pub moved: Vector,
    pub heading: Compass,
    pub facing: Facing,
    pub interpreter: Interpreter,
    expires: Tick,
    pub next_shot: Tick,
    pub removed: bool,
}

impl Unit {
    pub fn health(&self, tick: Tick) -> Tick {
        self.expires.saturating_sub(tick).div_ceil(health_and_decay(self.role).1)
    }

    /// Returns true if a third or less of the unit's health is left.
    pub fn is_low_on_health(&self, tick: Tick) -> bool {
        self.health(tick) * 3 <= health_and_decay(self.role).0
    }

    pub fn take_damage(&mut self, damage: i32) {
        self.expires =
            self.expires.saturating_sub(damage.unsigned_abs() * health_and_decay(self.role).1);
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
    /// Puts a unit at its owner's feet, facing `side`. A turret goes beside the owner if there is
    /// room.
    pub fn deploy(&mut self, role: Role, seat: Seat, owner: Hull, side: i32) {
        let (w, h) = SIZE;
        let at_feet = Hull { x: owner.x, y: owner.bottom() - h, w, h };
        let beside = at_feet.shifted(side * TURRET_OFFSET, 0);
        let has_room = role == Role::Turret && !self.ground.terrain().blocks(beside);
        let (health, ticks_per_point) = health_and_decay(role);
        let mut unit = Unit {
            id: self.new_id(),
            role,
            seat,
            mass: PhysicsBody {
                hull: if has_room { beside } else { at_feet },
                ..PhysicsBody::default()
            },
            moved: (0, 0),
            heading: Compass::E,
            facing: Facing::Right,
            interpreter: Interpreter::starting_at(self.tick),
            expires: self.tick + health * ticks_per_point,
            next_shot: 0,
            removed: false,
        };
        unit.turn(Compass::towards((side, 0)));
        self.units.push(unit);
    }

    /// Lists each enemy in a turret's zone, with its offset from the turret.
    fn in_zone(&self, turret: Unit) -> impl Iterator<Item = (Target, Vector)> {
        let offset =
            move |enemy: Target| self.ground.terrain().offset(turret.mass.hull, enemy.hull);
        let enemies = self.enemies(Some(turret.seat)).map(move |enemy| (enemy, offset(enemy)));
        enemies.filter(|&(_, offset)| within(offset, TURRET_ZONE))
    }

    /// Fires at every enemy in the zone. Given a direction, it fires only at enemies that lie that
    /// way. With no target and no category, it fires one bullet straight.
    fn fire_turret(&mut self, turret: &mut Unit, args: BoundArguments) {
        let explicit = args.direction.filter(|&direction| direction != Direction::AHEAD);
        let way = explicit.and_then(|direction| direction.resolve(turret.heading));
        let chosen = self.in_zone(*turret).filter(|&(enemy, offset)| {
            enemy.victim.is(args.category)
                && way.is_none_or(|way| Compass::towards(offset) == Some(way))
        });
        let ahead = turret.heading.step();
        let mut courses: Vec<_> =
            chosen.map(|(_, offset)| if offset == (0, 0) { ahead } else { offset }).collect();
        if courses.is_empty() && args.category.is_none() {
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

    fn explode(&mut self, raptor: &mut Unit, args: BoundArguments) {
        let (terrain, blast) = (self.ground.terrain(), raptor.mass.hull.grown(BLAST_REACH));
        let caught =
            self.enemies(Some(raptor.seat)).filter(|enemy| terrain.overlap(blast, enemy.hull));
        let victims = caught.map(|enemy| enemy.victim).filter(|victim| victim.is(args.category));
        for victim in victims.collect::<Vec<_>>() {
            self.hurt(victim, raptor.seat, LETHAL, "raptor");
        }
        raptor.removed = true;
        self.events.push(event_at("explosion", raptor.mass.hull));
    }

    pub fn step_units(&mut self, runner: &mut AutomatonRunner) {
        for index in 0..self.units.len() {
            let (mut unit, tick) = (self.units[index], self.tick);
            if unit.role == Role::Turret {
                let offsets = self.in_zone(unit).map(|(_, offset)| offset);
                let nearest = offsets.min_by_key(|&(x, y)| x.abs().max(y.abs()));
                unit.turn(nearest.and_then(Compass::towards));
            }
            let before = unit.mass;
            let me = Observer::new(unit.role, Some(unit.seat), unit.id, before.hull, unit.heading);
            let (interpreter, decision) =
                runner.step(self, Observer { index, ..me }, unit.interpreter);
            unit.interpreter = interpreter;
            unit.mass.velocity = (0, (before.velocity.1 + GRAVITY).min(TOP_SPEED));
            let mut dropping = false;
            for (verb, args) in decision.actions {
                match (unit.role, verb) {
                    (Role::Turret, Verb::Pop | Verb::Wizz) if tick >= unit.next_shot => {
                        self.fire_turret(&mut unit, args);
                    }
                    (Role::Raptor, Verb::Move | Verb::Jump) => {
                        let (x, y) = args.way(unit.heading).map_or((0, 0), Compass::step);
                        unit.turn(Compass::towards((x, 0)));
                        (unit.mass.velocity.0, dropping) = (x * RAPTOR_SPEED, y > 0);
                        if before.grounded && (y < 0 || verb == Verb::Jump) {
                            unit.mass.velocity.1 = -RAPTOR_JUMP_SPEED;
                        }
                    }
                    (Role::Raptor, Verb::Turn) => {
                        unit.turn(args.direction.unwrap_or(Direction::RIGHT).resolve(unit.heading));
                    }
                    (Role::Raptor, Verb::Hit | Verb::Explode | Verb::Wizz) if !unit.removed => {
                        self.explode(&mut unit, args);
                    }
                    _ => {}
                }
            }
            self.ground.terrain().travel(&mut unit.mass, dropping);
            unit.moved =
                self.displacement(before.hull, unit.mass.hull, before.warp != unit.mass.warp);
            if !unit.removed && (decision.ends || tick >= unit.expires + GRACE_TICKS) {
                unit.removed = true;
                self.events.push(event_at("wreck", unit.mass.hull));
            }
            self.units[index] = unit;
        }
        self.units.retain(|unit| !unit.removed);
    }
}
