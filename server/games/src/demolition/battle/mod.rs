//! The mode `battle`: rounds of free walking, solid bombs, chain reactions and items.

mod bomber;
mod bot;
mod draw;
mod field;

use std::sync::Arc;

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Event, Scene, Stage},
};

use self::{bomber::Bomber, bot::Bot, field::Field};
use super::{
    board::event_at,
    cause::Cause,
    closing::Closing,
    map::Map,
    rounds::{Rounds, seat_bots},
};
use crate::{
    game::Match,
    play::{Action, Input, Rng, Setup, SetupError},
};

/// A round starts with everyone standing still for this long, to find themselves.
pub const READY_TICKS: Tick = 90;
/// The age at which the last closing wall lands.
pub const ROUND_TICKS: Tick = 90 * TICKS_PER_SECOND;
/// The pause after a round, which is long enough to see how it ended and read who won.
pub const BREAK_TICKS: Tick = 150;

/// The maps that are played if a pack has none of its own.
pub const MAPS: [(&str, &str); 5] = [
    ("1-yard.txt", include_str!("maps/1-yard.txt")),
    ("2-crossfire.txt", include_str!("maps/2-crossfire.txt")),
    ("3-courtyard.txt", include_str!("maps/3-courtyard.txt")),
    ("4-bunkers.txt", include_str!("maps/4-bunkers.txt")),
    ("5-diamond.txt", include_str!("maps/5-diamond.txt")),
];

pub struct Battle {
    /// The maps, which are played in turn. There is at least one.
    maps: Vec<Arc<Map>>,
    stage: Arc<Stage>,
    rng: Rng,
    /// Each seat's bot, or `None` if a person plays it.
    bots: Vec<Option<Bot>>,
    bombers: Vec<Bomber>,
    rounds: Rounds,
    field: Field,
    closing: Closing,
}

impl Battle {
    pub fn new(mut maps: Vec<Arc<Map>>, setup: &Setup) -> Result<Self, SetupError> {
        // The seed picks the first map, or a short match would never reach the last ones.
        let first = setup.seed.checked_rem(maps.len() as u64);
        let first = first.ok_or_else(|| SetupError("there is no battle map".into()))?;
        maps.rotate_left(first as usize);
        let seats = setup.seat_count();
        let mut battle = Self {
            stage: draw::stage(seats),
            rng: setup.rng(),
            bots: seat_bots(setup, |seat, name| Bot::new(seat, name, setup.seed))?,
            bombers: (0..seats).map(Bomber::new).collect(),
            rounds: Rounds::new(seats),
            field: Field::new(maps[0].grid.clone()),
            closing: Closing::default(),
            maps,
        };
        battle.start_round(0);
        Ok(battle)
    }

    fn start_round(&mut self, tick: Tick) {
        let map = &self.maps[usize::from(self.rounds.number) % self.maps.len()];
        self.field = Field::new(map.grid.clone());
        self.closing = Closing::new(&map.grid, ROUND_TICKS);
        for (bomber, start) in self.bombers.iter_mut().zip(&map.starts) {
            bomber.enter(*start, tick + READY_TICKS);
        }
    }

    /// Gives each walker its seat's keys, and returns the seats that asked for a bomb.
    fn press_keys(&mut self, tick: Tick, inputs: &[Input]) -> Vec<Seat> {
        let mut bombing = Vec::new();
        for (index, bot) in self.bots.iter_mut().enumerate() {
            let seat = self.bombers[index].seat;
            let own =
                bot.as_mut().map(|bot| bot.play(&self.field, &self.bombers, &self.closing, tick));
            let inputs = own.as_deref().unwrap_or(inputs).iter().filter(|input| input.seat == seat);
            let edges = inputs.filter_map(|input| match &input.action {
                Action::Key { key, down } => Some((key.as_str(), *down)),
                _ => None,
            });
            bombing.extend(edges.clone().any(|edge| edge == ("bomb", true)).then_some(seat));
            self.bombers[index].walker.press(edges);
        }
        bombing
    }

    /// Makes riders of the dead. A rider whose bomb has killed someone takes their place.
    fn knock_out_dead(&mut self, tick: Tick, events: &mut Vec<Event>) {
        let dead =
            self.bombers.iter().filter_map(|it| Some((*it, it.death_cause(&self.field, tick)?)));
        let dead: Vec<_> = dead.collect();
        for (victim, cause) in &dead {
            cause.report(victim.seat, victim.walker.centre(), events);
            if let Cause::Fire(owner) = *cause
                && let killer = &mut self.bombers[usize::from(owner)]
                && killer.has_thrown
            {
                killer.revive(victim.cell(), tick);
                events.push(event_at("revive", victim.cell()).to(owner));
            }
        }
        for (victim, _) in dead {
            self.bombers[usize::from(victim.seat)].knock_out(&self.field.grid, tick);
        }
    }

    fn decide_round(&mut self, events: &mut Vec<Event>) {
        let mut living = self.bombers.iter().filter(|it| it.is_alive()).map(|it| it.seat);
        if let (winner, None) = (living.next(), living.next()) {
            self.rounds.decide(self.field.age, winner, events);
            self.field.bombs.clear();
            self.field.lobs.clear();
            self.closing.walls.clear();
        }
    }
}

impl Match for Battle {
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        self.field.begin_tick();
        let bombing = self.press_keys(tick, inputs);
        let decided = self.rounds.decided.map(|(age, _)| age);
        // Bombs are lit before anyone moves, on the cells where their owners were last seen.
        for seat in bombing.into_iter().filter(|_| decided.is_none()) {
            self.bombers[usize::from(seat)].bomb(&mut self.field, tick, events);
        }
        self.bombers.iter_mut().for_each(|bomber| bomber.walk(&self.field, tick));
        if let Some(decided) = decided {
            if self.field.age == decided + BREAK_TICKS {
                self.rounds.start_next();
                self.start_round(tick);
            }
            return;
        }
        events.extend((self.field.age == READY_TICKS).then(|| Event::new("go")));
        // The seats take turns to be first at an item.
        for turn in 0..self.bombers.len() {
            let index = (turn + tick as usize) % self.bombers.len();
            self.bombers[index].collect(&mut self.field, tick, events);
        }
        self.field.finish_tick(&mut self.rng, events);
        for cell in self.closing.step(self.field.age, &mut self.field.grid, events) {
            self.field.clear(cell);
        }
        self.knock_out_dead(tick, events);
        self.decide_round(events);
    }

    fn draw(&self, scene: &mut Scene) {
        draw::battle(self, scene);
    }

    fn score(&self, seat: Seat) -> i64 {
        self.rounds.score(seat)
    }

    fn call_time(&mut self) {
        self.rounds.over = true;
    }
}
