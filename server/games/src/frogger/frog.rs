//! The rules for one frog. A match and the solver both move frogs only through these.

use labcade_shared::{Seat, Tick};

use super::board::{Board, CELL, CELL_PER_TURN, CyclePhase, Ground, Lane, Object, Role, TURN};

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
    /// The position of the frog's middle. The frog is one cell wide.
    pub middle: i32,
    /// Whether the frog faces north rather than south. A hop sideways does not turn it.
    pub north: bool,
    /// While the frog is on the boulevard, the ticks that it may still stay there.
    pub boulevard_ticks: Option<Tick>,
    /// The ticks that the frog has left to get home, if it has a clock.
    pub clock: Option<Tick>,
    /// The leaps that the frog has left, if they are limited.
    pub leaps: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Safe,
    /// The frog has reached the home with this index.
    Home(usize),
    Dead(Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    RunOver,
    Drowned,
    Eaten,
    SweptAway,
    /// The frog hit the hedge, or a home that is taken.
    Crashed,
    Overstayed,
    TimedOut,
}

/// The world that a frog moves in.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub board: &'a Board,
    /// How many lanes a jump covers.
    pub jump: i32,
    /// For each object, the seat that has filled it as a home or has met the girl frog on it.
    pub claims: &'a [Option<Seat>],
}

impl Frog {
    pub fn at_start(board: &Board) -> Self {
        let (col, lane) = board.start;
        Self {
            lane,
            middle: col * CELL + CELL / 2,
            north: true,
            boulevard_ticks: limit(board, lane),
            clock: board.clock,
            leaps: board.clock.map(|_| 1),
        }
    }

    /// Returns false for a leap that the frog no longer has.
    pub fn obeys(self, key: Key) -> bool {
        key != Key::Jump || self.leaps != Some(0)
    }

    /// Returns how fast the water carries the frog, in sub-pixels a tick.
    pub fn drift(self, board: &Board) -> i32 {
        let water = board.lane(self.lane).filter(|lane| lane.ground == Ground::Water);
        water.map_or(0, |lane| lane.velocity)
    }

    fn spend_boulevard_time(&mut self, ticks: Tick) {
        self.boulevard_ticks = self.boulevard_ticks.map(|left| left.saturating_sub(ticks));
    }
}

impl World<'_> {
    /// Applies a press in real time, and judges it against the world as it is at `time`.
    pub fn hop(self, frog: &mut Frog, key: Key, time: Tick) -> Fate {
        let was_on_boulevard = frog.boulevard_ticks.is_some();
        self.move_frog(frog, key);
        if !was_on_boulevard {
            // The tick on which the frog arrives does not count against its time on the boulevard.
            frog.boulevard_ticks = frog.boulevard_ticks.map(|limit| limit + 1);
        }
        self.judge(*frog, time)
    }

    /// Plays the tick from `time` to the next, in real time.
    pub fn tick(self, frog: &mut Frog, time: Tick) -> Fate {
        frog.middle += frog.drift(self.board);
        frog.spend_boulevard_time(1);
        frog.clock = frog.clock.map(|left| left.saturating_sub(1));
        match self.judge(*frog, time + 1) {
            Fate::Safe if frog.clock == Some(0) => Fate::Dead(Cause::TimedOut),
            fate => fate,
        }
    }

    /// Applies a press in the mode `turns`, and plays the turn that starts at `time`.
    pub fn turn(self, frog: &mut Frog, key: Key, time: Tick) -> Fate {
        let before = *frog;
        self.move_frog(frog, key);
        if before.boulevard_ticks.is_some() {
            frog.spend_boulevard_time(TURN);
        }
        if frog.lane == before.lane {
            frog.middle += frog.drift(self.board) * TURN as i32;
            if let Some(cause) = self.collision_during_turn(before, frog.middle, time) {
                return Fate::Dead(cause);
            }
        }
        self.judge(*frog, time + TURN)
    }

    /// Returns the index of the object whose girl frog this frog touches.
    pub fn girl_met(self, frog: Frog, time: Tick) -> Option<usize> {
        let lane = self.board.lane(frog.lane)?;
        let mut girls = lane.objects.iter().filter(|it| it.girl && self.claims[it.index].is_none());
        let met = girls.find(|it| (self.board.centre(lane, it, time) - frog.middle).abs() < CELL);
        met.map(|object| object.index)
    }

    /// Moves the frog as a key asks, unless that leads off the board.
    fn move_frog(self, frog: &mut Frog, key: Key) {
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
        if self.board.lane(lane).is_some() && self.is_on_board(middle) && frog.obeys(key) {
            let boulevard_ticks =
                limit(self.board, lane).map(|limit| frog.boulevard_ticks.unwrap_or(limit));
            let leaps = frog.leaps.map(|left| left - u8::from(key == Key::Jump));
            *frog = Frog { lane, middle, boulevard_ticks, leaps, ..*frog };
        }
    }

    fn is_on_board(self, middle: i32) -> bool {
        (0..self.board.cols * CELL).contains(&middle)
    }

    fn judge(self, frog: Frog, time: Tick) -> Fate {
        let lane = self.board.lane(frog.lane).filter(|_| self.is_on_board(frog.middle));
        let Some(lane) = lane else { return Fate::Dead(Cause::SweptAway) };
        if let Some(cause) = self.collision(lane, frog.middle, time) {
            return Fate::Dead(cause);
        }
        let offset = |object: &Object| frog.middle - self.board.centre(lane, object, time);
        let under = || lane.objects.iter().filter(|it| offset(it).abs() <= it.width / 2);
        let is_dangerous = |object: &Object| object.cycle_phase(time) == CyclePhase::Danger;
        match lane.ground {
            Ground::Water => {
                let forward = if lane.velocity < 0 { -1 } else { 1 };
                let on_head = |object: &Object| offset(object) * forward > object.width / 2 - CELL;
                let is_under_water = |it: &Object| it.role == Role::Turtles && is_dangerous(it);
                let bites =
                    |it: &Object| it.role == Role::Alligator && is_dangerous(it) && on_head(it);
                if under().any(|it| it.deadly || bites(it)) {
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
            _ if frog.boulevard_ticks == Some(0) => Fate::Dead(Cause::Overstayed),
            _ => Fate::Safe,
        }
    }

    /// Returns the cause of death if a vehicle or snake touches a frog at this position.
    fn collision(self, lane: &Lane, middle: i32, time: Tick) -> Option<Cause> {
        lane.objects.iter().find_map(|object| {
            let cause = match object.role {
                Role::Vehicle => Cause::RunOver,
                Role::Snake => Cause::Eaten,
                _ => return None,
            };
            let apart = (self.board.centre(lane, object, time) - middle).abs();
            (apart < (object.width + CELL) / 2).then_some(cause)
        })
    }

    /// Follows a frog and its lane through a turn, in steps too short for anything to slip past.
    fn collision_during_turn(self, from: Frog, to: i32, time: Tick) -> Option<Cause> {
        let lane = self.board.lane(from.lane)?;
        let steps = (lane.velocity / CELL_PER_TURN).unsigned_abs() + 2;
        (1..steps).map(|step| TURN * step / steps).find_map(|ticks| {
            let middle = from.middle + (to - from.middle) * ticks as i32 / TURN as i32;
            self.collision(lane, middle, time + ticks)
        })
    }
}

fn limit(board: &Board, lane: i32) -> Option<Tick> {
    if let Ground::Boulevard { limit } = board.lane(lane)?.ground { Some(limit) } else { None }
}
