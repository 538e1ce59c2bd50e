//! What becomes of one frog. A match and the solver both move frogs only through these rules.

use labcade_shared::{Seat, Tick};

use super::board::{Board, CELL, CELL_A_TURN, Ground, Lane, Mood, Role, TURN, Thing};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Up,
    Down,
    Left,
    Right,
    Jump,
    Wait,
}

impl Key {
    pub const ALL: [Self; 6] =
        [Self::Up, Self::Down, Self::Left, Self::Right, Self::Jump, Self::Wait];

    pub fn name(self) -> &'static str {
        super::INFO.keys[self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frog {
    pub lane: i32,
    /// The frog is one cell wide.
    pub middle: i32,
    /// It faces only north or south; a hop sideways does not turn it.
    pub north: bool,
    /// Ticks that it may yet stay on the boulevard, while it is there.
    pub grace: Option<Tick>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Safe,
    /// In the home with this index.
    Home(usize),
    Dead(Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    RunOver,
    Drowned,
    Eaten,
    SweptAway,
    /// The hedge, or a home that is taken.
    Crashed,
    Overstayed,
}

/// The world that a frog moves in.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub board: &'a Board,
    /// Lanes in a jump.
    pub jump: i32,
    /// For each thing, who has taken it as a home or met the girl frog on it.
    pub claims: &'a [Option<Seat>],
}

impl Frog {
    pub fn at_start(board: &Board) -> Self {
        let (col, lane) = board.start;
        Self { lane, middle: col * CELL + CELL / 2, north: true, grace: limit(board, lane) }
    }

    /// Sub-pixels a tick that it is carried.
    pub fn drift(self, board: &Board) -> i32 {
        let water = board.lane(self.lane).filter(|lane| lane.ground == Ground::Water);
        water.map_or(0, |lane| lane.velocity)
    }

    fn spend_grace(&mut self, ticks: Tick) {
        self.grace = self.grace.map(|left| left.saturating_sub(ticks));
    }
}

impl World<'_> {
    /// In real time: a press, judged against the world as it stands at `time`.
    pub fn hop(self, frog: &mut Frog, key: Key, time: Tick) -> Fate {
        let had_grace = frog.grace.is_some();
        self.leap(frog, key);
        if !had_grace {
            // The tick on which it arrives is not counted against it.
            frog.grace = frog.grace.map(|limit| limit + 1);
        }
        self.judge(*frog, time)
    }

    /// In real time: the tick from `time` to the next.
    pub fn tick(self, frog: &mut Frog, time: Tick) -> Fate {
        frog.middle += frog.drift(self.board);
        frog.spend_grace(1);
        self.judge(*frog, time + 1)
    }

    /// In turns: a press, and with it the turn that starts at `time`.
    pub fn turn(self, frog: &mut Frog, key: Key, time: Tick) -> Fate {
        let before = *frog;
        self.leap(frog, key);
        if before.grace.is_some() {
            frog.spend_grace(TURN);
        }
        if frog.lane == before.lane {
            frog.middle += frog.drift(self.board) * TURN as i32;
            if let Some(cause) = self.passed_over(before, frog.middle, time) {
                return Fate::Dead(cause);
            }
        }
        self.judge(*frog, time + TURN)
    }

    /// The index of the thing whose girl frog it touches.
    pub fn girl_met(self, frog: Frog, time: Tick) -> Option<usize> {
        let lane = self.board.lane(frog.lane)?;
        let mut girls = lane.things.iter().filter(|it| it.girl && self.claims[it.index].is_none());
        let met = girls.find(|it| (self.board.centre(lane, it, time) - frog.middle).abs() < CELL);
        met.map(|thing| thing.index)
    }

    /// Moves the frog as a key asks, unless that leads off the board.
    fn leap(self, frog: &mut Frog, key: Key) {
        if matches!(key, Key::Up | Key::Down) {
            frog.north = key == Key::Up;
        }
        let ahead = if frog.north { 1 } else { -1 };
        let (lane, middle) = match key {
            Key::Up | Key::Down => (frog.lane + ahead, frog.middle),
            Key::Jump => (frog.lane + ahead * self.jump, frog.middle),
            Key::Left => (frog.lane, frog.middle - CELL),
            Key::Right => (frog.lane, frog.middle + CELL),
            Key::Wait => return,
        };
        if self.board.lane(lane).is_some() && self.is_on_board(middle) {
            let grace = limit(self.board, lane).map(|limit| frog.grace.unwrap_or(limit));
            *frog = Frog { lane, middle, grace, ..*frog };
        }
    }

    fn is_on_board(self, middle: i32) -> bool {
        (0..self.board.cols * CELL).contains(&middle)
    }

    fn judge(self, frog: Frog, time: Tick) -> Fate {
        let lane = self.board.lane(frog.lane).filter(|_| self.is_on_board(frog.middle));
        let Some(lane) = lane else { return Fate::Dead(Cause::SweptAway) };
        if let Some(cause) = self.struck(lane, frog.middle, time) {
            return Fate::Dead(cause);
        }
        let offset = |thing: &Thing| frog.middle - self.board.centre(lane, thing, time);
        let under = || lane.things.iter().filter(|it| offset(it).abs() <= it.width / 2);
        let is_dangerous = |thing: &Thing| thing.mood(time) == Mood::Danger;
        match lane.ground {
            Ground::Water => {
                let forward = if lane.velocity < 0 { -1 } else { 1 };
                let on_head = |thing: &Thing| offset(thing) * forward > thing.width / 2 - CELL;
                let is_under_water = |it: &Thing| it.role == Role::Turtles && is_dangerous(it);
                if under().any(|it| it.role == Role::Alligator && is_dangerous(it) && on_head(it)) {
                    Fate::Dead(Cause::Eaten)
                } else if under().any(|it| it.role.floats() && !is_under_water(it)) {
                    Fate::Safe
                } else {
                    Fate::Dead(Cause::Drowned)
                }
            }
            Ground::Hedge => {
                let openings = under().filter(|it| matches!(it.role, Role::Home | Role::Gap));
                match openings.min_by_key(|it| (offset(it).abs(), self.claims[it.index])) {
                    Some(gap) if gap.role == Role::Gap => Fate::Safe,
                    Some(home) if self.claims[home.index].is_some() => Fate::Dead(Cause::Crashed),
                    Some(home) if is_dangerous(home) => Fate::Dead(Cause::Eaten),
                    Some(home) => Fate::Home(home.index),
                    None => Fate::Dead(Cause::Crashed),
                }
            }
            _ if frog.grace == Some(0) => Fate::Dead(Cause::Overstayed),
            _ => Fate::Safe,
        }
    }

    /// What a vehicle or snake that touches a frog here does to it.
    fn struck(self, lane: &Lane, middle: i32, time: Tick) -> Option<Cause> {
        lane.things.iter().find_map(|thing| {
            let cause = match thing.role {
                Role::Vehicle => Cause::RunOver,
                Role::Snake => Cause::Eaten,
                _ => return None,
            };
            let apart = (self.board.centre(lane, thing, time) - middle).abs();
            (apart < (thing.width + CELL) / 2).then_some(cause)
        })
    }

    /// Follows a frog and its lane through a turn, in steps too short for anything to slip past.
    fn passed_over(self, from: Frog, to: i32, time: Tick) -> Option<Cause> {
        let lane = self.board.lane(from.lane)?;
        let steps = (lane.velocity / CELL_A_TURN).unsigned_abs() + 2;
        (1..steps).map(|step| TURN * step / steps).find_map(|ticks| {
            let middle = from.middle + (to - from.middle) * ticks as i32 / TURN as i32;
            self.struck(lane, middle, time + ticks)
        })
    }
}

fn limit(board: &Board, lane: i32) -> Option<Tick> {
    if let Ground::Boulevard { limit } = board.lane(lane)?.ground { Some(limit) } else { None }
}
