//! The built-in player. It sees what a person sees, and presses keys at a person's pace.

use std::{cmp::Reverse, collections::BinaryHeap};

use labcade_shared::{Seat, Tick, scene::Grid};
use rand::{Rng as _, SeedableRng};

use super::{
    board::{Board, Bomb, FUSE_TICKS, Press, blast},
    forecast::Forecast,
    map::{BROKEN, Cell, SOLID, WAYS},
    versus::{CLOSING_TICKS, Fall, ROUND_TICKS},
};
use crate::play::Rng;

/// What breaking a wall is worth in steps, when choosing a route.
const STEPS_PER_WALL: u32 = 6;
/// It heads for the middle once a wall is to land within this many ticks.
const RETREAT_TICKS: Tick = 120;

/// While the walls close in, it misses one percent more of its moves after each such time.
const TICKS_PER_FLUSTER: Tick = 25;

/// How well a bot plays.
#[derive(Clone, Copy)]
pub struct Skill {
    /// Ticks between its moves.
    pub pace: Tick,
    /// How many ticks before a danger it likes to be clear of it.
    pub margin: Tick,
    /// The most bombs that it has lit at once.
    pub bombs: usize,
    /// The percentage of moves that it misses.
    pub lapses: u32,
    /// The percentage of rivals' bombs that it notices only at the last moment.
    pub oversights: u32,
    /// It bombs rivals and enemies within this many steps.
    pub range: i32,
}

impl Skill {
    const HUNTER: Self =
        Self { pace: 10, margin: 30, bombs: 3, lapses: 5, oversights: 20, range: 3 };
    const ROOKIE: Self =
        Self { pace: 20, margin: 40, bombs: 1, lapses: 12, oversights: 50, range: 2 };

    pub fn named(name: &str) -> Self {
        if name == "rookie" { Self::ROOKIE } else { Self::HUNTER }
    }
}

pub struct Bot {
    seat: Seat,
    skill: Skill,
    seed: u64,
    /// Its own, so that it never changes where enemies go.
    rng: Rng,
}

impl Bot {
    pub fn new(seat: Seat, skill: Skill, seed: u64) -> Self {
        let seed = seed.rotate_left(8) ^ (u64::from(seat) + 1);
        Self { seat, skill, seed, rng: Rng::seed_from_u64(seed) }
    }

    /// This tick's presses in `versus`: it hunts the nearest rival until the walls close in.
    pub fn fight(&mut self, board: &Board, falls: &[Fall]) -> Vec<Press> {
        // It gets flustered as the walls close in, or two good bots would always draw.
        let fluster = board.age.saturating_sub(ROUND_TICKS - CLOSING_TICKS) / TICKS_PER_FLUSTER;
        if !self.is_due(board, fluster) {
            return Vec::new();
        }
        let rivals = board.heroes.iter().filter(|hero| hero.seat != self.seat);
        let rivals: Vec<_> = rivals.map(|hero| hero.cell).collect();
        let closing = falls.last().is_some_and(|next| next.age <= board.age + RETREAT_TICKS);
        let last_to_fall = falls.chunk_by(|a, b| a.age == b.age).next().filter(|_| closing);
        let refuge = last_to_fall.map(|falls| falls.iter().map(|it| it.cell).collect::<Vec<_>>());
        let mut seen = board.clone();
        seen.bombs.retain(|bomb| self.notices(bomb, board.age));
        self.act(&seen, falls, refuge.as_ref().unwrap_or(&rivals), &rivals).unwrap_or_default()
    }

    /// This tick's presses on the way to a goal.
    pub fn travel(&mut self, board: &Board, goals: &[Cell]) -> Vec<Press> {
        if !self.is_due(board, 0) {
            return Vec::new();
        }
        let enemies: Vec<_> = board.enemies.iter().map(|enemy| enemy.cell).collect();
        self.act(board, &[], goals, &enemies).unwrap_or_default()
    }

    fn notices(&self, bomb: &Bomb, age: Tick) -> bool {
        let luck =
            Rng::seed_from_u64(self.seed ^ u64::from(bomb.id) << 32 ^ u64::from(bomb.lit) << 8)
                .random_range(0..100);
        bomb.owner == self.seat
            || luck >= self.skill.oversights
            || bomb.lit + FUSE_TICKS <= age + self.skill.pace
    }

    fn is_due(&mut self, board: &Board, fluster: u32) -> bool {
        board.age.is_multiple_of(self.skill.pace)
            && self.rng.random_range(0..100) >= self.skill.lapses + fluster
    }

    /// Takes the survivable move that ends nearest a target, with a bomb first if one would be of
    /// use and can be outrun.
    fn act(
        &mut self,
        board: &Board,
        falls: &[Fall],
        targets: &[Cell],
        foes: &[Cell],
    ) -> Option<Vec<Press>> {
        let Skill { pace, margin, .. } = self.skill;
        let here = board.heroes.iter().find(|hero| hero.seat == self.seat)?.cell;
        let mut moves = vec![here];
        moves.extend(WAYS.map(|way| here.towards(way)).into_iter().filter(|it| board.is_free(*it)));
        let route = Route::to(&board.grid, targets);
        let forecast = Forecast::new(board, falls, pace, margin);

        let mut presses = Vec::new();
        let mut safe = Vec::new();
        if self.wants_bomb(board, here, &route, foes) {
            safe = forecast.with_bomb(here, margin).survivable(&moves);
            presses.extend((!safe.is_empty()).then_some(Press::Bomb));
        }
        if safe.is_empty() {
            safe = forecast.survivable(&moves);
        }
        for margin in (0..margin).step_by(pace as usize).rev() {
            if safe.is_empty() {
                safe = Forecast::new(board, falls, pace, margin).survivable(&moves);
            }
        }
        let best = safe.into_iter().min_by_key(|it| (route.cost(*it), self.rng.random::<u8>()))?;
        presses.extend(WAYS.into_iter().find(|way| here.towards(*way) == best).map(Press::Step));
        Some(presses)
    }

    fn wants_bomb(&self, board: &Board, here: Cell, route: &Route, foes: &[Cell]) -> bool {
        let own = || board.bombs.iter().filter(|bomb| bomb.owner == self.seat);
        if own().count() >= self.skill.bombs || own().any(|bomb| bomb.cell == here) {
            return false;
        }
        let steps_to = |foe: &Cell| (foe.col - here.col).abs() + (foe.row - here.row).abs();
        let is_doomed = |wall: Cell| {
            own().any(|bomb| blast(&board.grid, bomb.cell).iter().any(|(cell, _)| *cell == wall))
        };
        let next = WAYS.map(|way| here.towards(way)).into_iter().min_by_key(|it| route.cost(*it));
        foes.iter().any(|foe| steps_to(foe) <= self.skill.range)
            || next.is_some_and(|next| board.tile(next) == BROKEN && !is_doomed(next))
    }
}

/// Each cell's cost of getting to the nearest target, through brick walls if need be.
pub struct Route {
    cols: i32,
    costs: Vec<u32>,
}

impl Route {
    pub const NONE: u32 = u32::MAX;

    pub fn to(grid: &Grid, targets: &[Cell]) -> Self {
        let cols = grid.cols();
        let mut costs = vec![Self::NONE; grid.tiles().len()];
        let mut queue = BinaryHeap::new();
        let mut reach = |cell: Cell, cost: u32, queue: &mut BinaryHeap<_>| {
            let toll = match grid.get(cell.col, cell.row) {
                None | Some(SOLID) => return,
                Some(BROKEN) => STEPS_PER_WALL,
                Some(_) => 1,
            };
            // Tolls are paid on cells, so the first visit to one is its cheapest.
            let known = &mut costs[(cell.row * cols + cell.col) as usize];
            if *known == Self::NONE {
                *known = cost + toll;
                queue.push(Reverse((*known, cell)));
            }
        };
        targets.iter().for_each(|target| reach(*target, 0, &mut queue));
        while let Some(Reverse((cost, cell))) = queue.pop() {
            WAYS.into_iter().for_each(|way| reach(cell.towards(way), cost, &mut queue));
        }
        Self { cols, costs }
    }

    pub fn cost(&self, cell: Cell) -> u32 {
        let index = usize::try_from(cell.row * self.cols + cell.col).ok();
        index.and_then(|index| self.costs.get(index)).copied().unwrap_or(Self::NONE)
    }
}
