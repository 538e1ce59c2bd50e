//! Describes a board, and where everything on it is at any time. Nothing here depends on a frog.

use labcade_shared::{
    TICKS_PER_SECOND, Tick,
    scene::{SUBPIXELS, Span},
};

/// A cell's side in world pixels.
pub const CELL_PIXELS: i32 = 64;
/// A cell's side in sub-pixels, which are the unit of every length here.
pub const CELL: i32 = CELL_PIXELS * SUBPIXELS;
/// The ticks in one turn.
pub const TURN: Tick = TICKS_PER_SECOND;
/// A speed of one cell a turn, in sub-pixels a tick. Snakes patrol at this speed.
pub const CELL_PER_TURN: i32 = CELL / TURN as i32;

#[derive(Clone, Debug)]
pub struct Board {
    pub file: String,
    pub cols: i32,
    /// The column and lane where frogs start.
    pub start: (i32, i32),
    /// How far past each side an object's centre goes before it wraps.
    pub offscreen: i32,
    /// The only difficulty at which the board is played, if it names one.
    pub difficulty: Option<&'static str>,
    /// How many lanes a jump covers, if the board overrides the difficulty's number.
    pub jump: Option<i32>,
    /// The lives that each player has when the board starts, if it sets them.
    pub lives: Option<u8>,
    /// The ticks that each frog has in the mode `arcade`, if the board overrides the difficulty's.
    pub own_clock: Option<Tick>,
    /// The ticks that each frog has. Only a board made by [`Board::for_arcade`] has a clock, and it
    /// also allows each frog only one leap.
    pub clock: Option<Tick>,
    /// The lanes, from the bottom up.
    pub lanes: Vec<Lane>,
}

#[derive(Clone, Debug)]
pub struct Lane {
    pub ground: Ground,
    /// The lane's velocity, in sub-pixels a tick.
    pub velocity: i32,
    pub objects: Vec<Object>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    Grass,
    Road,
    Water,
    Hedge,
    Boulevard { limit: Tick },
}

#[derive(Clone, Debug)]
pub struct Object {
    /// The object's index among all of the board's objects.
    pub index: usize,
    /// The object's type, as the file names it.
    pub kind: &'static str,
    pub role: Role,
    /// The object's centre at time 0.
    pub centre: i32,
    pub width: i32,
    /// When turtles dive, an alligator's mouth opens, or a visitor occupies a home.
    pub cycle: Option<Cycle>,
    /// How far to the right a snake crawls before it turns back.
    pub patrol: i32,
    /// Whether the girl frog rides on the object's middle.
    pub girl: bool,
    /// Whether the object is an alligator that kills wherever and whenever it is stood on.
    pub deadly: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Vehicle,
    Log,
    Turtles,
    Alligator,
    Snake,
    Home,
    Gap,
}

/// A danger that lasts for the final `lasts` turns of each `every` turns, after one turn's warning.
#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    pub every: u32,
    pub lasts: u32,
    /// How many turns of the cycle have passed at time 0.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CyclePhase {
    Safe,
    Warning,
    Danger,
}

impl Role {
    pub fn floats(self) -> bool {
        matches!(self, Self::Log | Self::Turtles | Self::Alligator)
    }
}

impl Object {
    pub fn cycle_phase(&self, time: Tick) -> CyclePhase {
        if self.deadly {
            return CyclePhase::Danger;
        }
        let Some(Cycle { every, lasts, offset }) = self.cycle else { return CyclePhase::Safe };
        match every - (time / TURN + offset) % every {
            left if left <= lasts => CyclePhase::Danger,
            left if left == lasts + 1 => CyclePhase::Warning,
            _ => CyclePhase::Safe,
        }
    }

    /// Returns how far a snake has crawled from its place, and its velocity from this tick to the
    /// next.
    pub fn crawl(&self, time: Tick) -> (i32, i32) {
        let Some(since) = time.checked_rem(self.patrol_ticks()) else { return (0, 0) };
        match since as i32 * CELL_PER_TURN {
            gone if gone < self.patrol => (gone, CELL_PER_TURN),
            gone => (2 * self.patrol - gone, -CELL_PER_TURN),
        }
    }

    fn patrol_ticks(&self) -> Tick {
        (2 * self.patrol / CELL_PER_TURN).unsigned_abs()
    }
}

impl Board {
    /// Returns the board with positions and speeds rounded to whole cells, as the mode `turns`
    /// plays it.
    pub fn in_whole_cells(&self) -> Self {
        let round = |value: i32, unit: i32| (value + value.signum() * unit / 2) / unit * unit;
        let mut board = Self { offscreen: round(self.offscreen, CELL), ..self.clone() };
        for lane in &mut board.lanes {
            let speed = round(lane.velocity.abs(), CELL_PER_TURN).max(CELL_PER_TURN);
            lane.velocity = lane.velocity.signum() * speed;
            for object in &mut lane.objects {
                object.centre = round(object.centre - CELL / 2, CELL) + CELL / 2;
            }
            if let Ground::Boulevard { limit } = &mut lane.ground {
                *limit = limit.next_multiple_of(TURN);
            }
        }
        board
    }

    /// Returns the board as the mode `arcade` plays it, at a percentage of its own speeds.
    pub fn for_arcade(&self, percent: i32, usual_clock: Tick) -> Self {
        let mut board = Self { clock: self.own_clock.or(Some(usual_clock)), ..self.clone() };
        for lane in &mut board.lanes {
            // Anything faster than a cell a tick could pass through a frog.
            lane.velocity = (lane.velocity * percent / 100).clamp(-CELL, CELL);
        }
        board
    }

    pub fn lane(&self, lane: i32) -> Option<&Lane> {
        self.lanes.get(usize::try_from(lane).ok()?)
    }

    /// Lists every object in order of index, with its lane and that lane's number.
    pub fn objects(&self) -> impl Iterator<Item = (&Object, &Lane, i32)> {
        let lanes = self.lanes.iter().zip(0..);
        lanes.flat_map(|(lane, number)| lane.objects.iter().map(move |it| (it, lane, number)))
    }

    /// Lists the homes. An `exit` counts as a home only in a hedge.
    pub fn homes(&self) -> impl Iterator<Item = (&Object, &Lane, i32)> {
        self.objects().filter(|(it, lane, _)| it.role == Role::Home && lane.ground == Ground::Hedge)
    }

    /// Returns the range that centres wrap within.
    pub fn span(&self) -> Span {
        Span { start: -self.offscreen, length: self.cols * CELL + 2 * self.offscreen }
    }

    pub fn centre(&self, lane: &Lane, object: &Object, time: Tick) -> i32 {
        let at = object.centre + object.crawl(time).0;
        if lane.velocity == 0 {
            return at;
        }
        let span = self.span();
        let travelled = i64::from(lane.velocity) * i64::from(time) % i64::from(span.length);
        span.wrap(at + travelled as i32)
    }

    /// Returns the ticks after which everything repeats, as a whole number of turns. Returns `None`
    /// if that overflows.
    pub fn period(&self) -> Option<Tick> {
        let length = self.span().length.unsigned_abs();
        let mut periods = self.objects().flat_map(|(object, lane, _)| {
            let lap = length / gcd(length, lane.velocity.unsigned_abs());
            [lap, object.patrol_ticks().max(1), object.cycle.map_or(1, |it| it.every * TURN)]
        });
        periods.try_fold(TURN, |all, one| all.checked_mul(one / gcd(all, one)))
    }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}
