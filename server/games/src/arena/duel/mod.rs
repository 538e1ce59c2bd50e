//! Plays a duel. On each tick the platforms move first, then the players and their guns, then
//! turrets and raptors, then shots, and last the pickup spots.

mod draw;
mod effects;
mod fixtures;
mod gun;
mod player;
mod seek;
mod sensors;
mod shots;
mod stage;
mod units;
mod world;

use std::sync::Arc;

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Event, Scene, Stage},
};

pub use stage::{Theme, scenery};

use super::{
    gal::{Decision, Interpreter},
    map::Map,
    roles::{AutomataByRole, Role},
};
use crate::{
    game::Match,
    play::{Action, Controller, Input, Rng, Setup},
};
use player::Character;
use sensors::{Observer, Sensors};
use world::World;

const SEATS: [Seat; 2] = [0, 1];
/// With more platforms and spots than this, every step's effort is cut in proportion. There are
/// then more steps in a tick, and each condition has more entities to test.
const FULL_EFFORT_FIXTURES: u32 = 32;

/// Runs entities' automata against the world.
pub struct AutomatonRunner {
    by_role: AutomataByRole,
    rng: Rng,
}

impl AutomatonRunner {
    /// Steps one entity's automaton, and returns its new state with what it decided.
    fn step(
        &mut self,
        world: &World,
        me: Observer,
        mut interpreter: Interpreter,
    ) -> (Interpreter, Decision) {
        let sensors = Sensors { world, by_role: &self.by_role, me };
        let fixtures = (world.platforms.len() + world.spots.len()) as u32;
        let limits = (
            world.tick,
            me.role.effort() * FULL_EFFORT_FIXTURES / fixtures.max(FULL_EFFORT_FIXTURES),
        );
        let decision =
            interpreter.step(self.by_role.get(me.role, me.seat), &sensors, &mut self.rng, limits);
        (interpreter, decision)
    }
}

pub struct Duel {
    world: World,
    runner: AutomatonRunner,
    stage: Arc<Stage>,
    /// The last tick of normal time.
    full_time: Tick,
    over: bool,
    /// Whether each seat's client can predict its player.
    predictable: [bool; 2],
    /// Whether platforms run the shipped automaton, so that clients can predict them.
    platforms_predictable: bool,
}

impl Duel {
    pub fn new(map: &Map, theme: Theme, by_role: AutomataByRole, setup: &Setup) -> Self {
        let characters =
            ["character0", "character1"].map(|name| Character::named(setup.option(name)));
        let seconds: Tick = setup.option("duration").parse().unwrap_or_default();
        let is_person =
            |seat: Seat| setup.seats.get(usize::from(seat)) == Some(&Controller::Person);
        Self {
            world: World::new(map, characters),
            stage: Arc::new(stage::stage(theme, characters)),
            full_time: seconds.saturating_mul(TICKS_PER_SECOND),
            over: false,
            predictable: SEATS
                .map(|seat| is_person(seat) && by_role.is_as_shipped(Role::Player, Some(seat))),
            platforms_predictable: by_role.is_as_shipped(Role::Platform, None),
            runner: AutomatonRunner { by_role, rng: setup.rng() },
        }
    }

    /// Returns the seat with more kills, which is the one with fewer deaths.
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
        let (world, runner) = (&mut self.world, &mut self.runner);
        world.step_platforms(runner);
        // The seat that moves second sees the other's move, so the seats take turns to go first.
        let order = if tick.is_multiple_of(2) { [0, 1] } else { [1, 0] };
        for seat in order {
            world.step_player(seat, runner);
        }
        for seat in order {
            world.step_gun(seat, runner);
        }
        world.step_units(runner);
        world.step_shots(runner);
        world.step_spots(runner);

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
