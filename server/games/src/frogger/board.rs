//! A board, and where everything on it is at any time. Nothing here depends on a frog.

use labcade_shared::{
    TICKS_PER_SECOND, Tick,
    scene::{SUBPIXELS, Span},
};

/// A cell's side in world pixels.
pub const CELL_PIXELS: i32 = 64;
/// A cell's side in sub-pixels, the unit of every length here.
pub const CELL: i32 = CELL_PIXELS * SUBPIXELS;
/// One turn of the world.
pub const TURN: Tick = TICKS_PER_SECOND;
/// One cell a turn, as sub-pixels a tick. Snakes patrol at this speed.
pub const CELL_A_TURN: i32 = CELL / TURN as i32;

#[derive(Clone, Debug)]
pub struct Board {
    pub file: String,
    pub cols: i32,
    /// Column and lane.
    pub start: (i32, i32),
    /// How far past each side the centres of things go before they wrap.
    pub offscreen: i32,
    /// The only difficulty at which it is played.
    pub difficulty: Option<&'static str>,
    /// Lanes in a jump, in place of the difficulty's.
    pub jump: Option<i32>,
    /// Bottom first.
    pub lanes: Vec<Lane>,
}

#[derive(Clone, Debug)]
pub struct Lane {
    pub ground: Ground,
    /// Sub-pixels a tick.
    pub velocity: i32,
    pub things: Vec<Thing>,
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
pub struct Thing {
    /// Its place among all of the board's things.
    pub index: usize,
    /// Its type in the file.
    pub kind: &'static str,
    pub role: Role,
    /// At time 0.
    pub centre: i32,
    pub width: i32,
    /// When turtles dive, a mouth opens or a home is visited.
    pub cycle: Option<Cycle>,
    /// How far to the right a snake crawls before it turns back.
    pub patrol: i32,
    /// Whether the girl frog rides on its middle.
    pub girl: bool,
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

/// A danger that comes at the end of every so many turns, after a turn's warning.
#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    pub every: u32,
    pub lasts: u32,
    /// How many turns of it have passed at time 0.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Calm,
    Warning,
    Danger,
}

impl Role {
    pub fn floats(self) -> bool {
        matches!(self, Self::Log | Self::Turtles | Self::Alligator)
    }
}

impl Thing {
    pub fn mood(&self, time: Tick) -> Mood {
        let Some(Cycle { every, lasts, offset }) = self.cycle else { return Mood::Calm };
        match every - (time / TURN + offset) % every {
            left if left <= lasts => Mood::Danger,
            left if left == lasts + 1 => Mood::Warning,
            _ => Mood::Calm,
        }
    }

    /// How far it has crawled from its place, and its velocity from this tick to the next.
    pub fn crawl(&self, time: Tick) -> (i32, i32) {
        let Some(since) = time.checked_rem(self.patrol_ticks()) else { return (0, 0) };
        match since as i32 * CELL_A_TURN {
            gone if gone < self.patrol => (gone, CELL_A_TURN),
            gone => (2 * self.patrol - gone, -CELL_A_TURN),
        }
    }

    fn patrol_ticks(&self) -> Tick {
        (2 * self.patrol / CELL_A_TURN).unsigned_abs()
    }
}

impl Board {
    /// The board as `turns` plays it.
    pub fn in_whole_cells(&self) -> Self {
        let round = |value: i32, unit: i32| (value + value.signum() * unit / 2) / unit * unit;
        let mut board = Self { offscreen: round(self.offscreen, CELL), ..self.clone() };
        for lane in &mut board.lanes {
            let speed = round(lane.velocity.abs(), CELL_A_TURN).max(CELL_A_TURN);
            lane.velocity = lane.velocity.signum() * speed;
            for thing in &mut lane.things {
                thing.centre = round(thing.centre - CELL / 2, CELL) + CELL / 2;
            }
            if let Ground::Boulevard { limit } = &mut lane.ground {
                *limit = limit.next_multiple_of(TURN);
            }
        }
        board
    }

    pub fn lane(&self, lane: i32) -> Option<&Lane> {
        self.lanes.get(usize::try_from(lane).ok()?)
    }

    /// Every thing in order of index, with its lane and that lane's number.
    pub fn things(&self) -> impl Iterator<Item = (&Thing, &Lane, i32)> {
        let lanes = self.lanes.iter().zip(0..);
        lanes.flat_map(|(lane, number)| lane.things.iter().map(move |it| (it, lane, number)))
    }

    /// An exit is a home only in a hedge.
    pub fn homes(&self) -> impl Iterator<Item = (&Thing, &Lane, i32)> {
        self.things().filter(|(it, lane, _)| it.role == Role::Home && lane.ground == Ground::Hedge)
    }

    /// The range that centres wrap within.
    pub fn span(&self) -> Span {
        Span { start: -self.offscreen, length: self.cols * CELL + 2 * self.offscreen }
    }

    pub fn centre(&self, lane: &Lane, thing: &Thing, time: Tick) -> i32 {
        let at = thing.centre + thing.crawl(time).0;
        if lane.velocity == 0 {
            return at;
        }
        let span = self.span();
        let travelled = i64::from(lane.velocity) * i64::from(time) % i64::from(span.length);
        span.wrap(at + travelled as i32)
    }

    /// The ticks, in whole turns, after which everything repeats, if a tick count can hold them.
    pub fn period(&self) -> Option<Tick> {
        let length = self.span().length.unsigned_abs();
        let mut periods = self.things().flat_map(|(thing, lane, _)| {
            let lap = length / greatest_divisor(length, lane.velocity.unsigned_abs());
            [lap, thing.patrol_ticks().max(1), thing.cycle.map_or(1, |it| it.every * TURN)]
        });
        periods.try_fold(TURN, |all, one| all.checked_mul(one / greatest_divisor(all, one)))
    }
}

fn greatest_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_divisor(b, a % b) }
}
