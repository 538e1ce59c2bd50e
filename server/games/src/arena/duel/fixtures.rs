//! Platforms and pickup spots, which are the entities that a map places.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::arena::{CELL, Hull, PLATFORM_SPEED, PlatformBody, PlatformSchedule},
    scene::{EntityId, SUBPIXELS},
};
use rand::Rng as _;

use super::{
    AutomatonRunner,
    effects::Pickup,
    sensors::Observer,
    world::{World, event_at},
};
use crate::arena::{
    gal::{Compass, Direction, Interpreter, Verb},
    map::Cell,
    roles::Role,
};

const PICKUP_SIZE: i32 = 24 * SUBPIXELS;
/// The ticks after a pickup is taken until `GotPower` holds for its spot again.
const REFILL_TICKS: Tick = 5 * TICKS_PER_SECOND;

#[derive(Clone, Copy)]
pub struct Platform {
    pub id: EntityId,
    pub deck: PlatformBody,
    pub shuttle: PlatformSchedule,
    heading: Compass,
    /// The number of moves left to the end of the track.
    pub travel: i32,
    pub interpreter: Interpreter,
    removed: bool,
}

impl Platform {
    pub fn new(id: EntityId, hull: Hull, shuttle: PlatformSchedule) -> Self {
        Self {
            id,
            deck: PlatformBody { hull, moved: (0, 0) },
            shuttle,
            heading: Compass::towards(shuttle.way).unwrap_or(Compass::E),
            travel: shuttle.ahead,
            interpreter: Interpreter::default(),
            removed: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct PickupSpot {
    pub hull: Hull,
    pub pickup: Option<(EntityId, Pickup)>,
    refills_at: Tick,
    pub interpreter: Interpreter,
    /// Whether the spot's automaton has ended. Its last pickup can still be taken.
    ended: bool,
}

impl PickupSpot {
    pub fn new((col, row): Cell) -> Self {
        let centre = (col * CELL + CELL / 2, row * CELL + CELL / 2);
        let hull = Hull::around(centre, (PICKUP_SIZE, PICKUP_SIZE));
        Self {
            hull,
            pickup: None,
            refills_at: 0,
            interpreter: Interpreter::default(),
            ended: false,
        }
    }

    pub fn is_ready(&self, tick: Tick) -> bool {
        self.pickup.is_none() && tick >= self.refills_at
    }
}

impl World {
    /// Gives a seat every pickup that a box touches. Returns true if there was any.
    pub fn collect(&mut self, seat: Seat, reach: Hull) -> bool {
        let mut found = false;
        for index in 0..self.spots.len() {
            let (spot, terrain) = (&mut self.spots[index], self.ground.terrain());
            let hull = spot.hull;
            if let Some((_, pickup)) = spot.pickup.take_if(|_| terrain.overlap(reach, hull)) {
                (spot.refills_at, found) = (self.tick + REFILL_TICKS, true);
                self.apply(pickup, seat);
                self.events.push(event_at("pickup", hull).to(seat).coded(pickup.name()));
            }
        }
        found
    }

    pub fn step_platforms(&mut self, runner: &mut AutomatonRunner) {
        for index in 0..self.platforms.len() {
            let mut platform = self.platforms[index];
            let hull = platform.deck.hull;
            let me = Observer::new(Role::Platform, None, platform.id, hull, platform.heading);
            let (interpreter, decision) =
                runner.step(self, Observer { index, ..me }, platform.interpreter);
            (platform.interpreter, platform.removed) = (interpreter, decision.ends);
            let mut step = None;
            for (verb, args) in decision.actions {
                match verb {
                    Verb::Move => step = args.way(platform.heading).map(Compass::step),
                    Verb::Turn => {
                        let turn = args.direction.unwrap_or(Direction::BEHIND);
                        platform.heading =
                            turn.resolve(platform.heading).unwrap_or(platform.heading);
                        platform.travel = platform.shuttle.ahead + platform.shuttle.behind;
                    }
                    _ => {}
                }
            }
            platform.deck.moved = (0, 0);
            if let Some((x, y)) = step {
                let (terrain, moved) =
                    (self.ground.terrain(), (x * PLATFORM_SPEED, y * PLATFORM_SPEED));
                let there = hull.shifted(moved.0, moved.1);
                if !terrain.blocks(there) && (0..terrain.height()).contains(&there.y) {
                    platform.deck = PlatformBody {
                        hull: Hull { x: terrain.span().wrap(there.x), ..there },
                        moved,
                    };
                }
                platform.travel = (platform.travel - 1).max(0);
            }
            self.platforms[index] = platform;
        }
        let World { platforms, ground, .. } = self;
        platforms.retain(|platform| !platform.removed);
        ground.decks.clear();
        ground.decks.extend(platforms.iter().map(|platform| platform.deck));
    }

    pub fn step_spots(&mut self, runner: &mut AutomatonRunner) {
        for index in 0..self.spots.len() {
            let mut spot = self.spots[index];
            if spot.ended {
                continue;
            }
            let id = spot.pickup.map_or(0, |(id, _)| id);
            let me = Observer::new(Role::PickupSpot, None, id, spot.hull, Compass::N);
            let (interpreter, decision) =
                runner.step(self, Observer { index, ..me }, spot.interpreter);
            if spot.pickup.is_none() && decision.actions.iter().any(|(verb, _)| *verb == Verb::Egg)
            {
                let automaton = runner.by_role.get(Role::PickupSpot, None);
                let named =
                    Pickup::from_state(&automaton.name, spot.interpreter.state_name(automaton));
                let pickup = named.unwrap_or_else(|| {
                    Pickup::ALL[runner.rng.random_range(0..Pickup::ALL.len() as u32) as usize]
                });
                spot.pickup = Some((self.new_id(), pickup));
            }
            self.spots[index] = PickupSpot { interpreter, ended: decision.ends, ..spot };
        }
    }
}
