//! The mode `versus`, in which the last player alive wins each round.

use std::sync::Arc;

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Event, Scene, Stage},
};

use super::{
    board::{Board, Press},
    bot::{Bot, Skill},
    closing::Closing,
    draw,
    map::Map,
    rounds::{Rounds, seat_bots},
};
use crate::{
    game::Match,
    play::{Input, Rng, Setup, SetupError},
};

pub const ROUND_TICKS: Tick = 75 * TICKS_PER_SECOND;
/// The pause between rounds, which is long enough to read who won.
pub const BREAK_TICKS: Tick = 75;

pub struct Versus {
    maps: Vec<Arc<Map>>,
    stage: Arc<Stage>,
    rng: Rng,
    /// Each seat's bot, or `None` if a person plays it.
    bots: Vec<Option<Bot>>,
    rounds: Rounds,
    board: Board,
    closing: Closing,
}

impl Versus {
    pub fn new(maps: Vec<Arc<Map>>, setup: &Setup) -> Result<Self, SetupError> {
        let seats = setup.seat_count();
        let first = maps.first().ok_or_else(|| SetupError("there is no versus map".into()))?;
        let board = Board::new(first, seats);
        Ok(Self {
            maps,
            stage: draw::versus_stage(seats),
            rng: setup.rng(),
            bots: seat_bots(setup, |seat, name| Bot::new(seat, Skill::named(name), setup.seed))?,
            rounds: Rounds::new(seats),
            closing: Closing::new(&board.grid, ROUND_TICKS),
            board,
        })
    }

    fn next_round(&mut self) {
        self.rounds.start_next();
        let map = &self.maps[usize::from(self.rounds.number) % self.maps.len()];
        self.board = Board::new(map, self.bots.len() as Seat);
        self.closing = Closing::new(&self.board.grid, ROUND_TICKS);
    }

    fn is_person(&self, seat: Seat) -> bool {
        matches!(self.bots.get(usize::from(seat)), Some(None))
    }

    fn press(&mut self, seat: Seat, press: Press, events: &mut Vec<Event>) {
        if self.board.press(seat, press, events).is_some() {
            self.remove_dead(events);
        }
    }

    fn remove_dead(&mut self, events: &mut Vec<Event>) {
        for index in (0..self.board.players.len()).rev() {
            if let Some(cause) = self.board.death_cause(self.board.players[index].cell) {
                let player = self.board.players.remove(index);
                cause.report(player.seat, player.cell.centre(), events);
            }
        }
    }
}

impl Match for Versus {
    fn step(&mut self, _tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        self.board.begin_tick();
        if let Some((decided, _)) = self.rounds.decided {
            self.board.age += 1;
            if self.board.age == decided + BREAK_TICKS {
                self.next_round();
            }
            return;
        }
        for input in inputs {
            if let Some(press) = Press::of(input).filter(|_| self.is_person(input.seat)) {
                self.press(input.seat, press, events);
            }
        }
        let are_people_out = self.bots.iter().any(Option::is_none)
            && !self.board.players.iter().any(|player| self.is_person(player.seat));
        for seat in 0..self.bots.len() {
            let bot = self.bots[seat].as_mut();
            let plan = bot.map(|bot| bot.fight(&self.board, &self.closing, are_people_out));
            for press in plan.into_iter().flatten() {
                self.press(seat as Seat, press, events);
            }
        }
        self.board.finish_tick(&mut self.rng, events);
        for cell in self.closing.step(self.board.age, &mut self.board.grid, events) {
            self.board.enemies.retain(|enemy| enemy.cell != cell);
            self.board.bombs.retain(|bomb| bomb.cell != cell);
        }
        self.remove_dead(events);
        if self.board.players.len() <= 1 {
            let winner = self.board.players.first().map(|player| player.seat);
            self.rounds.decide(self.board.age, winner, events);
            self.board.bombs.clear();
            self.closing.walls.clear();
        }
    }

    fn draw(&self, scene: &mut Scene) {
        draw::board(&self.board, &self.stage, scene);
        self.closing.draw(self.board.age, scene);
        let is_alive = |seat| self.board.players.iter().any(|player| player.seat == seat);
        self.rounds.draw(self.board.age, ROUND_TICKS, is_alive, scene);
    }

    fn score(&self, seat: Seat) -> i64 {
        self.rounds.score(seat)
    }

    fn call_time(&mut self) {
        self.rounds.over = true;
    }
}
