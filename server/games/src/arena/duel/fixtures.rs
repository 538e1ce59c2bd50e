//! What the map puts in play: platforms and pickup spots.

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::arena::{CELL, Deck, Hull, PLATFORM_SPEED, Shuttle},
    scene::{EntityId, SUBPIXELS},
};
use rand::Rng as _;

use super::{
    Duel,
    effects::Pickup,
    sight::Viewer,
    world::{World, event_at},
};
use crate::arena::{
    cast::Role,
    gal::{Compass, Direction, Mind, Verb},
    map::Cell,
};

const PICKUP_SIZE: i32 = 24 * SUBPIXELS;
/// From one pickup being taken to its spot having the power for the next.
const REFILL_TICKS: Tick = 5 * TICKS_PER_SECOND;

#[derive(Clone, Copy)]
pub struct Platform {
    pub id: EntityId,
    pub deck: Deck,
    pub shuttle: Shuttle,
    heading: Compass,
    /// The moves to the end of its track.
    pub travel: i32,
    pub mind: Mind,
    gone: bool,
}

impl Platform {
    pub fn new(id: EntityId, hull: Hull, shuttle: Shuttle) -> Self {
        Self {
            id,
            deck: Deck { hull, moved: (0, 0) },
            shuttle,
            heading: Compass::towards(shuttle.way).unwrap_or(Compass::E),
            travel: shuttle.ahead,
            mind: Mind::default(),
            gone: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub hull: Hull,
    pub pickup: Option<(EntityId, Pickup)>,
    refilled: Tick,
    pub mind: Mind,
    /// Whether its automaton has ended. Its last pickup can still be taken.
    spent: bool,
}

impl Spot {
    pub fn new((col, row): Cell) -> Self {
        let centre = (col * CELL + CELL / 2, row * CELL + CELL / 2);
        let hull = Hull::around(centre, (PICKUP_SIZE, PICKUP_SIZE));
        Self { hull, pickup: None, refilled: 0, mind: Mind::default(), spent: false }
    }

    pub fn is_ready(&self, tick: Tick) -> bool {
        self.pickup.is_none() && tick >= self.refilled
    }
}

impl World {
    /// Gives a seat every pickup that a box touches, and says whether there was one.
    pub fn collect(&mut self, seat: Seat, reach: Hull) -> bool {
        let mut found = false;
        for index in 0..self.spots.len() {
            let (spot, terrain) = (&mut self.spots[index], self.ground.terrain());
            let hull = spot.hull;
            if let Some((_, pickup)) = spot.pickup.take_if(|_| terrain.overlap(reach, hull)) {
                (spot.refilled, found) = (self.tick + REFILL_TICKS, true);
                self.apply(pickup, seat);
                self.events.push(event_at("pickup", hull).to(seat).coded(pickup.name()));
            }
        }
        found
    }
}

impl Duel {
    pub(super) fn step_platforms(&mut self) {
        for index in 0..self.world.platforms.len() {
            let mut platform = self.world.platforms[index];
            let hull = platform.deck.hull;
            let me = Viewer::new(Role::Platform, None, platform.id, hull, platform.heading);
            let (mind, firing) = self.think(Viewer { index, ..me }, platform.mind);
            (platform.mind, platform.gone) = (mind, firing.ends);
            let mut step = None;
            for (verb, terms) in firing.orders {
                match verb {
                    Verb::Move => step = terms.way(platform.heading).map(Compass::step),
                    Verb::Turn => {
                        let turn = terms.direction.unwrap_or(Direction::BEHIND);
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
                    (self.world.ground.terrain(), (x * PLATFORM_SPEED, y * PLATFORM_SPEED));
                let there = hull.shifted(moved.0, moved.1);
                if !terrain.blocks(there) && (0..terrain.height()).contains(&there.y) {
                    platform.deck =
                        Deck { hull: Hull { x: terrain.span().wrap(there.x), ..there }, moved };
                }
                platform.travel = (platform.travel - 1).max(0);
            }
            self.world.platforms[index] = platform;
        }
        let World { platforms, ground, .. } = &mut self.world;
        platforms.retain(|platform| !platform.gone);
        ground.decks.clear();
        ground.decks.extend(platforms.iter().map(|platform| platform.deck));
    }

    pub(super) fn step_spots(&mut self) {
        for index in 0..self.world.spots.len() {
            let mut spot = self.world.spots[index];
            if spot.spent {
                continue;
            }
            let id = spot.pickup.map_or(0, |(id, _)| id);
            let me = Viewer::new(Role::Spot, None, id, spot.hull, Compass::N);
            let (mind, firing) = self.think(Viewer { index, ..me }, spot.mind);
            if spot.pickup.is_none() && firing.orders.iter().any(|(verb, _)| *verb == Verb::Egg) {
                let automaton = self.cast.get(Role::Spot, None);
                let named = Pickup::laid_by(&automaton.name, spot.mind.state_name(automaton));
                let pickup = named.unwrap_or_else(|| {
                    Pickup::ALL[self.rng.random_range(0..Pickup::ALL.len() as u32) as usize]
                });
                spot.pickup = Some((self.world.new_id(), pickup));
            }
            self.world.spots[index] = Spot { mind, spent: firing.ends, ..spot };
        }
    }
}
