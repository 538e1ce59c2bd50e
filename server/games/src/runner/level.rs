//! A level that is ready to play. Lengths are in pixels unless a name or type says otherwise.

use std::ops::Range;

use labcade_shared::{
    Name, Tick,
    movement::runner::{Column, HEIGHT, Jump, PLACE, RunnerState, VIEW_HEIGHT, VIEW_WIDTH, WIDTH},
    scene::SUBPIXELS,
};

use super::thing::{self, Kind, Placement, Thing};

/// The looks that a level may have, the default first.
pub const THEMES: [&str; 3] = ["day", "night", "winter"];
/// The ground's usual height.
pub const USUAL_HEIGHT: i32 = 64;
/// The length of the ground past the finish, which is more than any view shows.
const RUN_OUT: i32 = 2 * VIEW_WIDTH;
/// A distance further than the runner's front can get, in one tick, from where its left edge was.
const STRIDE: i32 = WIDTH + 16;

/// How fast the world scrolls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difficulty {
    pub name: &'static str,
    /// The speed, in pixels a tick.
    pub speed: i32,
}

impl Difficulty {
    const NORMAL: Self = Self { name: "normal", speed: 4 };
    pub const ALL: [Self; 3] =
        [Self { name: "easy", speed: 3 }, Self::NORMAL, Self { name: "hard", speed: 6 }];

    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|it| it.name == name).unwrap_or(Self::NORMAL)
    }
}

/// A block as a file gives it. A height of 0 makes a pit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub width: i32,
    pub height: i32,
}

/// What cost a life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Death {
    Pit,
    Wall,
    Hazard(Kind),
}

impl Death {
    pub fn code(self) -> &'static str {
        match self {
            Self::Pit => "pit",
            Self::Wall => "wall",
            Self::Hazard(kind) => kind.name(),
        }
    }

    /// Returns a few words for the victim, and a line for a feed.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Pit => ("Fell into a pit", "{victim} fell into a pit"),
            Self::Wall => ("Left behind at a wall", "{victim} was left behind"),
            Self::Hazard(Kind::Spikes) => ("Spiked", "{victim} hit the spikes"),
            Self::Hazard(_) => ("Caught by a beast", "A beast caught {victim}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    /// The level's file, or empty if it was generated.
    pub file: String,
    pub name: Name,
    pub theme: &'static str,
    pub length: i32,
    /// The blocks that are not pits, from left to right, then the ground past the finish.
    pub ground: Vec<Column>,
    /// The things, from left to right.
    pub things: Vec<Thing>,
}

impl Level {
    pub fn new(name: Name, theme: &'static str, blocks: &[Block], things: &[Placement]) -> Self {
        let column = |left: i32, block: Block| Column {
            left: left * SUBPIXELS,
            right: (left + block.width) * SUBPIXELS,
            top: (VIEW_HEIGHT - block.height) * SUBPIXELS,
        };
        let (mut ground, mut length, mut height) = (Vec::new(), 0, USUAL_HEIGHT);
        for &block in blocks {
            if block.height > 0 {
                ground.push(column(length, block));
                height = block.height;
            }
            length += block.width;
        }
        ground.push(column(length, Block { width: RUN_OUT, height }));
        let mut level =
            Self { file: String::new(), name, theme, length, ground, things: Vec::new() };
        let settle = |it: &Placement| Thing::new(*it, level.columns(it.x..it.x + 1).next());
        level.things = things.iter().map(settle).collect();
        level.things.sort_by_key(|thing| thing.home.x);
        level
    }

    /// Counts the gaps in the ground.
    pub fn pits(&self) -> usize {
        let ends = std::iter::once(0).chain(self.ground.iter().map(|column| column.right));
        ends.zip(&self.ground).filter(|(end, next)| *end < next.left).count()
    }

    /// Returns a runner on the starting line.
    pub fn start(&self, difficulty: Difficulty) -> RunnerState {
        let floor = self.columns(PLACE..PLACE + WIDTH).map(|column| column.top).min();
        let speed = difficulty.speed * SUBPIXELS;
        RunnerState {
            x: PLACE * SUBPIXELS,
            y: floor.unwrap_or((VIEW_HEIGHT - USUAL_HEIGHT) * SUBPIXELS) - HEIGHT * SUBPIXELS,
            dx: speed,
            speed,
            finish: self.length * SUBPIXELS,
            grounded: floor.is_some(),
            ..RunnerState::default()
        }
    }

    /// Moves a runner through one tick.
    pub fn step(&self, mover: &mut RunnerState, tick: Tick) -> Option<Jump> {
        let x = mover.rect().x;
        mover.step(tick, self.columns(x..x + STRIDE))
    }

    /// Returns what kills a runner at its current position, if anything.
    pub fn death(&self, mover: &RunnerState, invincible: bool) -> Option<Death> {
        if mover.rect().y >= VIEW_HEIGHT {
            Some(Death::Pit)
        } else if mover.lag() >= (PLACE + WIDTH) * SUBPIXELS {
            Some(Death::Wall)
        } else {
            let hazard = self.touched(mover).find(|(_, kind)| kind.is_hazard() && !invincible);
            hazard.map(|(_, kind)| Death::Hazard(kind))
        }
    }

    pub fn is_finished_by(&self, mover: &RunnerState) -> bool {
        mover.rect().x >= self.length
    }

    /// Lists the index and kind of each thing that a runner touches.
    pub fn touched(&self, mover: &RunnerState) -> impl Iterator<Item = (usize, Kind)> {
        let x = mover.rect().x;
        let near = self.things_near(x..x + WIDTH);
        near.filter(|(_, it)| mover.touches(it.rect(mover))).map(|(index, it)| (index, it.kind))
    }

    /// Lists each thing that can ever be within a range of x, with its index.
    pub fn things_near(&self, span: Range<i32>) -> impl Iterator<Item = (usize, &Thing)> {
        let first = self.things.partition_point(|it| it.home.x < span.start - thing::REACH_RIGHT);
        let rest = self.things.iter().enumerate().skip(first);
        rest.take_while(move |(_, it)| it.home.x < span.end + thing::REACH_LEFT)
    }

    /// Returns the indices of the columns that overlap a range of x.
    pub fn column_indices(&self, span: Range<i32>) -> Range<usize> {
        self.ground.partition_point(|column| column.right <= span.start * SUBPIXELS)
            ..self.ground.partition_point(|column| column.left < span.end * SUBPIXELS)
    }

    fn columns(&self, span: Range<i32>) -> impl Iterator<Item = Column> + Clone + use<'_> {
        self.ground.get(self.column_indices(span)).unwrap_or_default().iter().copied()
    }
}
