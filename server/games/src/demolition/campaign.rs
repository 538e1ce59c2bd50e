//! The modes `solo` and `coop`, which play a series of levels with shared lives, clock and score.

use std::sync::Arc;

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    scene::{Banner, Counter, Event, Phase, Scene, Tally, Value},
};

use super::{
    board::{Board, Press, event_at},
    cause::Cause,
    draw,
    load::{DemolitionPack, Level},
    map::{Cell, GOAL},
};
use crate::{
    game::Match,
    play::{Input, Rng, Setup, SetupError},
};

const POINTS_PER_SECOND: i64 = 10;
const POINTS_PER_ENEMY: i64 = 100;
const POINTS_PER_LIFE: i64 = 500;
/// The cells of two whole blasts.
const MAX_FLAMES_SHOWN: usize = 18;

#[derive(Clone)]
pub struct Campaign {
    levels: Arc<[Level]>,
    seats: Seat,
    rng: Rng,
    /// How many times a level has started or been reset.
    cut: u8,
    score: i64,
    /// Until the board reaches this age, only a press can change it.
    rests_until: Tick,
    at_rest: bool,
    pub index: usize,
    pub lives: u32,
    pub phase: Phase,
    pub board: Board,
}

impl Campaign {
    pub fn new(maps: &DemolitionPack, setup: &Setup) -> Result<Self, SetupError> {
        let only_versus =
            || SetupError("this pack has only versus maps; use mode=versus or mode=battle".into());
        let first = maps.levels.first().ok_or_else(only_versus)?;
        Ok(Self {
            levels: maps.levels.clone(),
            seats: setup.seat_count(),
            rng: setup.rng(),
            cut: 0,
            score: 0,
            rests_until: 0,
            at_rest: false,
            index: 0,
            lives: maps.lives,
            phase: Phase::Playing,
            board: Board::new(&first.map, setup.seat_count()),
        })
    }

    fn level(&self) -> &Level {
        &self.levels[self.index]
    }

    fn ticks_left(&self) -> i64 {
        i64::from(self.level().seconds) * i64::from(TICKS_PER_SECOND) - i64::from(self.board.age)
    }

    fn seconds_left(&self) -> i64 {
        i64::from(self.level().seconds) - i64::from(self.board.age / TICKS_PER_SECOND)
    }

    fn start_level(&mut self) {
        self.board = Board::new(&self.level().map, self.seats);
        self.cut = self.cut.wrapping_add(1);
    }

    /// Takes a life and returns true, if this cell is deadly.
    fn lose_life_if_deadly(&mut self, seat: Seat, cell: Cell, events: &mut Vec<Event>) -> bool {
        let Some(cause) = self.board.death_cause(cell) else { return false };
        cause.report(seat, cell.centre(), events);
        self.lives -= 1;
        if self.lives == 0 {
            self.phase = Phase::Lost;
            events.push(Event::new("lose"));
        } else {
            self.show_cause(cause, cell, events);
            self.start_level();
        }
        true
    }

    /// Has clients draw what took a life, since the level is reset before any scene shows it.
    fn show_cause(&self, cause: Cause, cell: Cell, events: &mut Vec<Event>) {
        let note = |sprite, cell| event_at(Event::NOTE, cell).coded(sprite);
        if let Cause::Enemy(kind) = cause {
            return events.push(note(kind.name(), cell));
        }
        let mut cells: Vec<_> = self.board.flames.iter().map(|flame| flame.cell).collect();
        cells.sort_by_key(|it| (it.steps_to(cell), *it));
        cells.dedup();
        events.extend(cells.into_iter().take(MAX_FLAMES_SHOWN).map(|cell| note("fire", cell)));
    }

    fn complete(&mut self, seat: Seat, events: &mut Vec<Event>) {
        let removed = self.level().map.enemies.len() - self.board.enemies.len();
        let (seconds, is_last) = (self.seconds_left(), self.index + 1 == self.levels.len());
        let mut rows = vec![
            (format!("Time left: {seconds} s").into(), POINTS_PER_SECOND * seconds),
            (format!("Enemies: {removed}").into(), POINTS_PER_ENEMY * removed as i64),
        ];
        let lives = self.lives;
        rows.extend(
            is_last.then(|| (format!("Lives: {lives}").into(), POINTS_PER_LIFE * i64::from(lives))),
        );
        self.score += rows.iter().map(|(_, points)| points).sum::<i64>();
        events.push(Event::new(Event::LEVEL).to(seat));
        events.extend(
            Tally { title: format!("LEVEL {} CLEAR", self.index + 1).into(), rows }.notes(),
        );
        if is_last {
            self.phase = Phase::Won;
            events.push(Event::new("win"));
        } else {
            self.index += 1;
            self.start_level();
        }
    }

    fn banner(&self) -> Option<Banner> {
        let title = match self.phase {
            Phase::Won => "YOU WIN",
            Phase::Lost => "GAME OVER",
            _ => return None,
        };
        let mut lines = vec![format!("Score {}", self.score).into()];
        if self.phase == Phase::Lost && self.lives > 0 {
            lines.insert(0, "Out of time".into());
        }
        Some(Banner { title: title.into(), lines })
    }
}

impl Match for Campaign {
    fn step(&mut self, _tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        self.at_rest = self.board.age + 1 < self.rests_until
            && inputs.iter().all(|input| Press::of(input).is_none());
        if self.at_rest {
            self.board.age += 1;
            return;
        }
        self.rests_until = 0;
        self.board.begin_tick();
        for input in inputs {
            let stepped = Press::of(input).and_then(|it| self.board.press(input.seat, it, events));
            let Some(cell) = stepped else { continue };
            if self.lose_life_if_deadly(input.seat, cell, events) {
                return;
            }
            if self.board.tile(cell) == GOAL {
                return self.complete(input.seat, events);
            }
        }
        self.board.finish_tick(&mut self.rng, events);
        for index in 0..self.board.players.len() {
            let player = &self.board.players[index];
            if self.lose_life_if_deadly(player.seat, player.cell, events) {
                return;
            }
        }
        if self.ticks_left() == 0 {
            self.phase = Phase::Lost;
            events.push(Event::new("lose").coded("time"));
        }
        if let Ok(left) = i32::try_from(self.ticks_left()) {
            self.rests_until = self.board.next_change().min(self.board.age + left.unsigned_abs());
        }
    }

    fn is_at_rest(&self) -> bool {
        self.at_rest
    }

    fn draw(&self, scene: &mut Scene) {
        draw::board(&self.board, draw::campaign_stage(), scene);
        scene.level = self.index as u32;
        scene.cut = self.cut;
        // A counter holds only about a year of ticks, so a longer time is sent as a plain number.
        let time = match i32::try_from(self.ticks_left()) {
            Ok(ticks) => Counter::seconds_left(ticks.unsigned_abs()).into(),
            Err(_) => Value::Number(self.seconds_left()),
        };
        let hud = &mut scene.hud.shared;
        hud.set("lives", self.lives).set("time", time).set("score", self.score);
        hud.set("stage", scene.level + 1);
        scene.banner = self.banner();
        if self.phase.is_over() {
            scene.phase = self.phase;
        }
    }

    fn score(&self, _seat: Seat) -> i64 {
        self.score
    }

    fn call_time(&mut self) {
        self.phase = Phase::Lost;
    }
}
