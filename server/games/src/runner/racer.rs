//! One seat's run: lives, treasure, power-ups and score.

use std::collections::BTreeSet;

use labcade_shared::{
    Seat, TICKS_PER_SECOND, Tick,
    movement::runner::{HEIGHT, Jump, PLACE, POWER_TICKS, RunnerState, WIDTH},
    scene::{self, Event, SUBPIXELS},
};

use super::{
    level::{Death, Difficulty, Level},
    thing::Kind,
};

pub const LIVES: u8 = 3;
const POINTS_PER_TREASURE: i64 = 50;
const POINTS_PER_LIFE: i64 = 500;
/// A level's par is one tick for this many pixels, and each tick under par earns a point. Par is
/// slower than the slowest scroll, so a finish always earns some.
const PAR_SPEED: i32 = 2;
/// How long the cause of a lost life is shown.
const NOTICE_TICKS: Tick = 2 * TICKS_PER_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// The racer has passed this level's finish.
    Finished(Points),
    /// The racer is out of lives.
    Out,
}

/// What finishing a level earned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Points {
    pub time: i64,
    pub treasure: i64,
    pub lives: i64,
}

/// The progress that starts again after a lost life, or on a new level.
#[derive(Clone, Debug, Default)]
pub struct Attempt {
    pub ticks: Tick,
    pub treasure: u32,
    /// The indices of the things that have been picked up.
    pub taken: BTreeSet<usize>,
}

pub struct Racer {
    pub seat: Seat,
    pub mover: RunnerState,
    pub status: Status,
    pub lives: u8,
    pub attempt: Attempt,
    pub invincible_until: Tick,
    /// The cause of the last lost life, and the tick until which it is shown.
    pub last_death: Option<(Death, Tick)>,
    pub levels_finished: u32,
    /// The greatest x reached in any attempt at the level that is not yet finished.
    pub furthest: i32,
    /// The ticks spent on finished levels, failed attempts included.
    pub race_ticks: Tick,
    level_ticks: Tick,
    banked_treasure: u32,
    banked_points: i64,
}

impl Racer {
    pub fn new(seat: Seat, mover: RunnerState) -> Self {
        Self {
            seat,
            mover,
            status: Status::Running,
            lives: LIVES,
            attempt: Attempt::default(),
            invincible_until: 0,
            last_death: None,
            levels_finished: 0,
            furthest: 0,
            race_ticks: 0,
            level_ticks: 0,
            banked_treasure: 0,
            banked_points: 0,
        }
    }

    pub fn treasure(&self) -> u32 {
        self.banked_treasure.saturating_add(self.attempt.treasure)
    }

    pub fn score(&self) -> i64 {
        self.banked_points + i64::from(self.treasure()) * POINTS_PER_TREASURE
    }

    /// Adds points that are not for a finish.
    pub fn award(&mut self, points: i64) {
        self.banked_points += points;
    }

    pub fn step(
        &mut self,
        level: &Level,
        difficulty: Difficulty,
        tick: Tick,
        events: &mut Vec<Event>,
    ) {
        if self.status == Status::Out {
            return;
        }
        match level.step(&mut self.mover, tick) {
            Some(Jump::Ground) => events.push(Event::new("jump").to(self.seat)),
            Some(Jump::Air) => events.push(self.event("air-jump")),
            None => {}
        }
        if self.status != Status::Running {
            return;
        }
        self.attempt.ticks += 1;
        self.level_ticks += 1;
        self.furthest = self.furthest.max(self.mover.rect().x);
        self.pick_up(level, tick, events);
        if let Some(death) = level.death(&self.mover, tick < self.invincible_until) {
            events.push(self.event(Event::DEATH).coded(death.code()));
            let (cause, line) = death.words();
            events.extend(scene::Death::notes(self.seat, None, cause, line));
            self.last_death = Some((death, tick + NOTICE_TICKS));
            self.lives -= 1;
            if self.lives == 0 {
                self.status = Status::Out;
            } else {
                self.reset_to(level.start(difficulty));
                events.push(self.event("respawn"));
            }
        } else if level.is_finished_by(&self.mover) {
            self.finish(level);
            events.push(self.event(Event::LEVEL));
        }
    }

    /// Starts the next level from `start`. With `None`, the racer keeps running and keeps any
    /// power-ups.
    pub fn start_next_level(&mut self, start: Option<RunnerState>) {
        self.banked_treasure = self.treasure();
        self.status = Status::Running;
        match start {
            Some(start) => self.reset_to(start),
            None => {
                (self.mover.x, self.mover.scroll) = (PLACE * SUBPIXELS, 0);
                self.attempt = Attempt::default();
            }
        }
    }

    fn reset_to(&mut self, start: RunnerState) {
        let RunnerState { fast_held, jump_held, .. } = self.mover;
        self.mover = RunnerState { fast_held, jump_held, ..start };
        self.attempt = Attempt::default();
        self.invincible_until = 0;
    }

    fn pick_up(&mut self, level: &Level, tick: Tick, events: &mut Vec<Event>) {
        let mover = self.mover;
        for (index, kind) in level.touched(&mover) {
            if kind.is_hazard() || !self.attempt.taken.insert(index) {
                continue;
            }
            match kind {
                Kind::DoubleJump => self.mover.double_until = tick + POWER_TICKS,
                Kind::Invincible => self.invincible_until = tick + POWER_TICKS,
                _ => self.attempt.treasure += kind.worth(),
            }
            events.push(self.event(kind.name()));
        }
    }

    fn finish(&mut self, level: &Level) {
        let points = Points {
            time: (i64::from(level.length / PAR_SPEED) - i64::from(self.attempt.ticks)).max(0),
            treasure: i64::from(self.attempt.treasure) * POINTS_PER_TREASURE,
            lives: i64::from(self.lives) * POINTS_PER_LIFE,
        };
        self.award(points.time + points.lives);
        self.status = Status::Finished(points);
        self.levels_finished += 1;
        self.race_ticks += std::mem::take(&mut self.level_ticks);
        self.furthest = 0;
    }

    fn event(&self, kind: &'static str) -> Event {
        let rect = self.mover.rect();
        Event::new(kind).to(self.seat).at(rect.x + WIDTH / 2, rect.y + HEIGHT / 2)
    }
}
