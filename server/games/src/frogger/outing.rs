//! A match: boards, lives, homes and scores, for one frog or a race.

use std::sync::Arc;

use labcade_shared::{
    Seat, Tick,
    scene::{Event, Phase, SUBPIXELS, Scene},
};

use super::{
    board::{Board, CELL, CELL_PIXELS, TURN},
    draw,
    frog::{Cause, Fate, Frog, Key, World},
    stage::Scenery,
};
use crate::{
    game::Match,
    play::{Action, Input},
};

const LIVES: u8 = 3;
const POINTS_PER_LANE: i64 = 10;
const POINTS_PER_HOME: i64 = 50;
const POINTS_FOR_GIRL: i64 = 200;
const POINTS_PER_BOARD: i64 = 1_000;
/// The bonus for time is paid for each turn by which a board beats this many for each home.
const PAR_TURNS_PER_HOME: i64 = 30;
const POINTS_PER_SPARE_TURN: i64 = 10;

/// How a match is played.
#[derive(Clone, Copy)]
pub struct Style {
    pub by_turns: bool,
    pub difficulty: &'static str,
    pub seats: Seat,
}

/// One seat.
pub struct Racer {
    pub frog: Frog,
    pub lives: u8,
    pub score: i64,
    /// How it died, and on which tick.
    pub death: Option<(Cause, Tick)>,
    /// The tick of its last hop.
    pub hopped: Tick,
    /// Counts its frogs.
    pub warp: u8,
    furthest_lane: i32,
}

pub struct Outing {
    /// There is at least one.
    boards: Vec<Arc<Board>>,
    pub style: Style,
    pub index: usize,
    pub scenery: Scenery,
    /// Ticks of the world on this board.
    pub time: Tick,
    /// Ticks of the world on all boards.
    pub elapsed: Tick,
    pub claims: Vec<Option<Seat>>,
    pub racers: Vec<Racer>,
    pub phase: Phase,
    tick: Tick,
}

impl Outing {
    /// There is no match without a board.
    pub fn new(boards: Vec<Arc<Board>>, style: Style) -> Option<Self> {
        let first = boards.first()?;
        let racer = |_| Racer {
            frog: Frog::at_start(first),
            lives: LIVES,
            score: 0,
            death: None,
            hopped: 0,
            warp: 0,
            furthest_lane: first.start.1,
        };
        Some(Self {
            style,
            index: 0,
            scenery: Scenery::new(first, style),
            time: 0,
            elapsed: 0,
            claims: vec![None; first.things().count()],
            racers: (0..style.seats).map(racer).collect(),
            phase: Phase::Playing,
            tick: 0,
            boards,
        })
    }

    pub fn board(&self) -> &Board {
        &self.boards[self.index]
    }

    pub fn world(&self) -> World<'_> {
        let usual_jump = match self.style.difficulty {
            "easy" => 4,
            "hard" => 2,
            _ => 3,
        };
        let board = self.board();
        World { board, jump: board.jump.unwrap_or(usual_jump), claims: &self.claims }
    }

    /// Who holds each home of this board.
    pub fn holders(&self) -> impl Iterator<Item = Option<Seat>> {
        self.board().homes().map(|(home, ..)| self.claims[home.index])
    }

    pub fn homes_of(&self, seat: Seat) -> usize {
        self.holders().filter(|holder| *holder == Some(seat)).count()
    }

    /// The seat with the highest score, unless that is shared.
    pub fn leader(&self) -> Option<Seat> {
        let best = self.racers.iter().map(|racer| racer.score).max()?;
        let mut leaders = self.racers.iter().zip(0..).filter(|(racer, _)| racer.score == best);
        leaders.next().filter(|_| leaders.next().is_none()).map(|(_, seat)| seat)
    }

    fn racer(&mut self, seat: Seat) -> &mut Racer {
        &mut self.racers[usize::from(seat)]
    }

    fn next_frog(&mut self, seat: Seat) {
        let frog = Frog::at_start(self.board());
        let racer = self.racer(seat);
        if racer.lives > 0 {
            let warp = racer.warp.wrapping_add(1);
            *racer =
                Racer { frog, death: None, hopped: 0, warp, furthest_lane: frog.lane, ..*racer };
        }
    }

    fn pass(&mut self, ticks: Tick) {
        self.time += ticks;
        self.elapsed += ticks;
    }

    fn press(&mut self, seat: Seat, key: Key, events: &mut Vec<Event>) {
        let Racer { frog: before, death, .. } = *self.racer(seat);
        if death.is_some() {
            if self.style.by_turns {
                self.next_frog(seat);
            }
            return;
        }
        let mut frog = before;
        let fate = if self.style.by_turns {
            let fate = self.world().turn(&mut frog, key, self.time);
            self.pass(TURN);
            fate
        } else {
            self.world().hop(&mut frog, key, self.time)
        };
        if key != Key::Wait {
            self.racer(seat).hopped = self.tick;
            let leapt = (frog.lane - before.lane).abs() > 1;
            events.push(Event::new(if leapt { "jump" } else { "hop" }));
        }
        self.settle(seat, frog, fate, events);
    }

    /// Moves every living frog with the world, by one tick.
    fn flow(&mut self, events: &mut Vec<Event>) {
        let (board, time) = (self.index, self.time);
        self.pass(1);
        for seat in 0..self.style.seats {
            let Racer { mut frog, death, .. } = *self.racer(seat);
            if death.is_none() && self.is_on(board) {
                let fate = self.world().tick(&mut frog, time);
                self.settle(seat, frog, fate, events);
            }
        }
    }

    fn is_on(&self, board: usize) -> bool {
        self.index == board && self.phase == Phase::Playing
    }

    fn settle(&mut self, seat: Seat, mut frog: Frog, fate: Fate, events: &mut Vec<Event>) {
        let (tick, board) = (self.tick, self.board());
        let row = board.lanes.len() as i32 - 1 - frog.lane;
        if matches!(fate, Fate::Dead(_)) {
            frog.middle = frog.middle.clamp(CELL / 2, board.cols * CELL - CELL / 2);
        }
        let place = (frog.middle / SUBPIXELS, row * CELL_PIXELS + CELL_PIXELS / 2);
        let event = |kind: &str| Event::new(kind).to(seat).at(place.0, place.1);
        let girl = self.world().girl_met(frog, self.time);
        let racer = self.racer(seat);
        racer.frog = frog;
        if let Fate::Dead(cause) = fate {
            racer.death = Some((cause, tick));
            racer.lives -= 1;
            events.push(event(Event::DEATH).coded(draw::cause_code(cause)));
            if self.racers.iter().all(|racer| racer.lives == 0) {
                self.end(Phase::Lost, events);
            }
            return;
        }
        racer.score += POINTS_PER_LANE * i64::from((frog.lane - racer.furthest_lane).max(0));
        racer.furthest_lane = racer.furthest_lane.max(frog.lane);
        if let Some(log) = girl {
            racer.score += POINTS_FOR_GIRL;
            self.claims[log] = Some(seat);
            events.push(event("girl"));
        }
        if let Fate::Home(home) = fate {
            self.racer(seat).score += POINTS_PER_HOME;
            self.claims[home] = Some(seat);
            events.push(event("home"));
            if self.holders().all(|holder| holder.is_some()) {
                self.complete_board(events);
            } else {
                self.next_frog(seat);
            }
        }
    }

    /// In a race the board's points go to whoever filled the most homes, so waiting to take the
    /// last one gains nothing.
    fn complete_board(&mut self, events: &mut Vec<Event>) {
        let par = PAR_TURNS_PER_HOME * self.holders().count() as i64;
        let bonus = POINTS_PER_SPARE_TURN * (par - i64::from(self.time / TURN)).max(0);
        let most = (0..self.style.seats).map(|seat| self.homes_of(seat)).max();
        for seat in 0..self.style.seats {
            if Some(self.homes_of(seat)) == most {
                self.racer(seat).score += POINTS_PER_BOARD + bonus;
            }
        }
        events.push(Event::new(Event::LEVEL));
        if self.index + 1 == self.boards.len() {
            return self.end(Phase::Won, events);
        }
        self.index += 1;
        self.time = 0;
        self.claims = vec![None; self.board().things().count()];
        self.scenery = Scenery::new(self.board(), self.style);
        (0..self.style.seats).for_each(|seat| self.next_frog(seat));
    }

    fn end(&mut self, alone: Phase, events: &mut Vec<Event>) {
        self.phase = if self.style.seats > 1 { Phase::Ended } else { alone };
        events.push(Event::new(if self.phase == Phase::Lost { "lose" } else { "win" }));
    }
}

impl Match for Outing {
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        self.tick = tick;
        let (board, by_turns) = (self.index, self.style.by_turns);
        for seat in 0..self.style.seats {
            if !by_turns && self.racer(seat).death.is_some_and(|(_, died)| tick == died + TURN) {
                self.next_frog(seat);
            }
        }
        for input in inputs {
            let Action::Key { key, down: true } = &input.action else { continue };
            let key = Key::ALL.into_iter().find(|known| known.name() == key);
            if let Some(key) = key.filter(|_| self.phase == Phase::Playing) {
                self.press(input.seat, key, events);
            }
        }
        if !by_turns && self.is_on(board) {
            self.flow(events);
        }
    }

    fn draw(&self, scene: &mut Scene) {
        draw::outing(self, scene);
    }

    fn score(&self, seat: Seat) -> i64 {
        self.racers.get(usize::from(seat)).map_or(0, |racer| racer.score)
    }

    fn call_time(&mut self) {
        self.end(Phase::Lost, &mut Vec::new());
    }
}
