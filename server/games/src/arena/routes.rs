//! Finds ways across a map, by rehearsing runs and jumps with the players' own physics.
//!
//! A foothold is a cell on top of a block. Platforms are left out, and a player who follows a route
//! drops through them, so what was rehearsed is exactly what happens.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use labcade_shared::{
    Tick,
    movement::arena::{Avatar, BLOCK, CELL, Hull, Intent, PhysicsBody, Terrain},
    scene::{Grid, SUBPIXELS},
};

use super::map::{Cell, TRAP, cells, standing_in, touches_spikes};

/// The most footholds that are linked, since that is done between two ticks. On a larger map, only
/// the distance as the crow flies is known.
const MAX_FOOTHOLDS: usize = 400;
/// A manoeuvre lasts at least this long, which bounds how often a player rehearses.
pub const MIN_TICKS: Tick = 4;
/// A manoeuvre that gets nowhere ends after this long.
const IDLE_TICKS: Tick = 12;
/// A fall that lasts longer than this is not followed.
const MAX_TICKS: Tick = 100;
const FULL_JUMP_TICKS: Tick = 22;
const SHORT_JUMP_TICKS: Tick = 7;
/// A jump counts as this many more ticks, so that level ground is walked.
const JUMP_PENALTY: u32 = 12;
/// Ending a cell away from the goal counts as this many ticks, so any real way there is preferred.
const TICKS_PER_CELL_SHORT: u32 = 400;
/// A player must land this far from spikes, to have room to stop.
const BRAKING_ROOM: i32 = 8 * SUBPIXELS;

/// A way to hold the keys until the next foothold.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Manoeuvre {
    /// The direction of the run: -1, 0 or 1.
    run: i32,
    /// The first tick of the run, and the tick on which it stops.
    running: (Tick, Tick),
    jump_ticks: Tick,
}

/// Where a manoeuvre ends, and after how long.
#[derive(Clone, Copy)]
pub struct Landing {
    pub cell: Cell,
    pub ticks: Tick,
}

impl Manoeuvre {
    /// Lists every manoeuvre. The first is to keep still.
    pub fn all() -> impl Iterator<Item = Self> {
        let timings = [
            (0, (0, MAX_TICKS)),
            (0, (0, 11)),
            (SHORT_JUMP_TICKS, (0, MAX_TICKS)),
            (SHORT_JUMP_TICKS, (0, 12)),
            (FULL_JUMP_TICKS, (0, MAX_TICKS)),
            (FULL_JUMP_TICKS, (0, 28)),
            (FULL_JUMP_TICKS, (0, 18)),
            (FULL_JUMP_TICKS, (7, MAX_TICKS)),
            (FULL_JUMP_TICKS, (14, MAX_TICKS)),
        ];
        let each_way = timings
            .into_iter()
            .flat_map(|(jump_ticks, running)| [-1, 1].map(|run| Self { run, running, jump_ticks }));
        [Self::default(), Self { jump_ticks: FULL_JUMP_TICKS, ..Self::default() }]
            .into_iter()
            .chain(each_way)
    }

    pub fn is_full_jump(self) -> bool {
        self.jump_ticks == FULL_JUMP_TICKS
    }

    /// Returns the movement that the manoeuvre asks for, this many ticks after its start.
    pub fn intent(self, age: Tick) -> Intent {
        let run = if (self.running.0..self.running.1).contains(&age) { self.run } else { 0 };
        Intent { run, jump: age < self.jump_ticks, drop: true, dash: None }
    }

    /// Plays the manoeuvre from `tick`. Returns `None` if it meets spikes or never lands.
    pub fn rehearse(self, mut avatar: Avatar, grid: &Grid, tick: Tick) -> Option<Landing> {
        let terrain = Terrain { grid, decks: &[] };
        let (start, mut has_left) = (foothold(terrain, avatar.mass.hull), false);
        for ticks in 1..=MAX_TICKS {
            avatar.step(self.intent(ticks - 1), terrain, tick + ticks - 1);
            let PhysicsBody { hull, grounded, .. } = avatar.mass;
            if touches_spikes(terrain, hull) {
                return None;
            }
            let here = grounded.then(|| foothold(terrain, hull)).flatten();
            has_left |= here.is_none() || here != start;
            let is_over = ticks >= if has_left { MIN_TICKS } else { IDLE_TICKS };
            if let Some(cell) = here.filter(|_| is_over) {
                let ahead = hull.shifted(avatar.mass.velocity.0.signum() * BRAKING_ROOM, 0);
                return (!touches_spikes(terrain, ahead)).then_some(Landing { cell, ticks });
            }
        }
        None
    }

    pub fn cost(self, landing: Landing) -> u32 {
        landing.ticks + if self.jump_ticks > 0 { JUMP_PENALTY } else { 0 }
    }
}

/// Returns the foothold that a box stands on.
pub fn foothold(terrain: Terrain<'_>, hull: Hull) -> Option<Cell> {
    let below = hull.bottom().div_euclid(CELL);
    let cols =
        [hull.centre().0, hull.x, hull.x + hull.w - 1].map(|x| terrain.span().wrap(x) / CELL);
    let col = cols.into_iter().find(|&col| terrain.tile(col, below) == BLOCK)?;
    (hull.bottom() % CELL == 0).then_some((col, below - 1))
}

/// For each foothold, those that lead to it, with the cost of the way.
pub struct Routes(BTreeMap<Cell, Vec<(Cell, u32)>>);

/// The cost of getting to one goal, from anywhere.
pub struct Costs {
    pub goal: Cell,
    cols: i32,
    known: BTreeMap<Cell, u32>,
}

impl Routes {
    pub fn new(grid: &Grid) -> Self {
        let is_foothold = |&(col, row): &Cell| {
            grid.get(col, row + 1) == Some(BLOCK)
                && !matches!(grid.get(col, row), Some(BLOCK | TRAP))
        };
        let footholds: Vec<_> = cells(grid).filter(is_foothold).collect();
        let mut ways_in = BTreeMap::<_, Vec<_>>::new();
        for &from in footholds.iter().filter(|_| footholds.len() <= MAX_FOOTHOLDS) {
            let mass =
                PhysicsBody { hull: standing_in(from), grounded: true, ..Default::default() };
            for manoeuvre in Manoeuvre::all().filter(|it| it.run != 0) {
                if let Some(landing) =
                    manoeuvre.rehearse(Avatar { mass, ..Avatar::default() }, grid, 1)
                {
                    ways_in.entry(landing.cell).or_default().push((from, manoeuvre.cost(landing)));
                }
            }
        }
        Self(ways_in)
    }

    /// Works out the costs of getting to a cell, or as near to it as one can stand.
    pub fn costs_to(&self, goal: Cell, cols: i32) -> Costs {
        let mut costs = Costs { goal, cols, known: BTreeMap::new() };
        let mut queue: BinaryHeap<_> =
            self.0.keys().map(|&it| Reverse((costs.of(it), it))).collect();
        while let Some(Reverse((cost, cell))) = queue.pop() {
            for &(from, step) in
                self.0.get(&cell).filter(|_| cost == costs.of(cell)).into_iter().flatten()
            {
                if cost + step < costs.of(from) {
                    costs.known.insert(from, cost + step);
                    queue.push(Reverse((cost + step, from)));
                }
            }
        }
        costs
    }
}

impl Costs {
    pub fn of(&self, cell: Cell) -> u32 {
        self.known.get(&cell).copied().unwrap_or_else(|| {
            let across = cell.0.abs_diff(self.goal.0);
            let across = across.min(self.cols.unsigned_abs().saturating_sub(across));
            TICKS_PER_CELL_SHORT * (across + cell.1.abs_diff(self.goal.1))
        })
    }
}
