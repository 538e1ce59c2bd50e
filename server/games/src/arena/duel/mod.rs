//! A match in play. On each tick the platforms move, then the players and their guns, then
//! turrets and raptors, then shots, and last the pickup spots.

mod draw;
mod effects;
mod fixtures;
mod gun;
mod player;
mod shots;
mod sight;
mod stage;
mod units;
mod world;

use std::sync::Arc;

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Event, Scene, Stage},
};

pub use stage::Theme;

use super::{
    cast::{Cast, Role},
    gal::{Firing, Mind},
    map::{Cell, Map},
};
use crate::{
    game::Match,
    play::{Action, Controller, Input, Rng, Setup},
};
use player::Character;
use sight::{Sight, Viewer};
use world::World;

const SEATS: [Seat; 2] = [0, 1];
/// With more platforms and spots than this, there are more steps and each look has more to go
/// through, so every step's effort is cut in proportion.
const UNCROWDED: u32 = 32;

pub struct Duel {
    world: World,
    cast: Cast,
    rng: Rng,
    spawns: Vec<Cell>,
    stage: Arc<Stage>,
    /// The last tick of normal time.
    full_time: Tick,
    over: bool,
    /// Whether each seat's client can predict its player.
    predictable: [bool; 2],
    /// Whether platforms keep to their timetables.
    punctual: bool,
}

impl Duel {
    pub fn new(map: &Map, theme: Theme, cast: Cast, setup: &Setup) -> Self {
        let characters =
            ["character0", "character1"].map(|name| Character::named(setup.option(name)));
        let seconds: Tick = setup.option("duration").parse().unwrap_or_default();
        let is_person =
            |seat: Seat| setup.seats.get(usize::from(seat)) == Some(&Controller::Person);
        Self {
            world: World::new(map, characters),
            rng: setup.rng(),
            spawns: map.spawns.clone(),
            stage: Arc::new(stage::stage(theme, characters)),
            full_time: seconds.saturating_mul(TICKS_PER_SECOND),
            over: false,
            predictable: SEATS
                .map(|seat| is_person(seat) && cast.is_as_shipped(Role::Player, Some(seat))),
            punctual: cast.is_as_shipped(Role::Platform, None),
            cast,
        }
    }

    /// Steps the automaton of one entity.
    fn think(&mut self, me: Viewer, mut mind: Mind) -> (Mind, Firing) {
        let sight = Sight { world: &self.world, cast: &self.cast, me };
        let crowd = (self.world.platforms.len() + self.world.spots.len()) as u32;
        let limits = (self.world.tick, me.role.effort() * UNCROWDED / crowd.max(UNCROWDED));
        let firing = mind.step(self.cast.get(me.role, me.seat), &sight, &mut self.rng, limits);
        (mind, firing)
    }

    /// The seat with more kills, which is the one with fewer deaths.
    fn leader(&self) -> Option<Seat> {
        let deaths = |seat: Seat| self.world.player(seat).deaths;
        SEATS.into_iter().find(|&seat| deaths(seat) < deaths(1 - seat))
    }

    fn is_sudden_death(&self) -> bool {
        self.world.tick > self.full_time || (self.world.tick == self.full_time && !self.over)
    }
}

impl Match for Duel {
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        self.world.tick = tick;
        for (player, seat) in self.world.players.iter_mut().zip(SEATS) {
            let edges = inputs.iter().filter_map(|input| match &input.action {
                Action::Key { key, down } if input.seat == seat => Some((key.as_str(), *down)),
                _ => None,
            });
            player.keys = player.avatar.held.apply(edges);
        }
        self.step_platforms();
        // The seat that moves second sees the other's move, so they take turns at that.
        let order = if tick.is_multiple_of(2) { [0, 1] } else { [1, 0] };
        order.into_iter().for_each(|seat| self.step_player(seat));
        order.into_iter().for_each(|seat| self.step_gun(seat));
        self.step_units();
        self.step_shots();
        self.step_spots();

        self.over = tick >= self.full_time && self.leader().is_some();
        events.append(&mut self.world.events);
        if self.over {
            events.push(Event::new(Event::LEVEL));
        } else if tick == self.full_time {
            events.push(Event::new("sudden_death"));
        }
    }

    fn draw(&self, scene: &mut Scene) {
        self.draw_scene(scene);
    }

    fn score(&self, seat: Seat) -> i64 {
        self.world.player(Seat::from(seat == 0)).deaths.into()
    }

    fn call_time(&mut self) {
        self.over = true;
    }
}
