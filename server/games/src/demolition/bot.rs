//! The built-in player. It sees what a person sees, and presses keys at a person's pace.

use std::{cmp::Reverse, collections::BinaryHeap};

use labcade_shared::{
    Seat, Tick,
    scene::{EntityId, Grid},
};
use rand::{Rng as _, SeedableRng};

use super::{
    board::{Board, Bomb, FUSE_TICKS, Press, blast},
    closing::{CLOSING_TICKS, Closing, ClosingWall},
    forecast::Forecast,
    map::{BROKEN, Cell, DIRECTIONS, SOLID},
    versus::ROUND_TICKS,
};
use crate::play::Rng;

/// How many steps a route counts for breaking one wall.
const STEPS_PER_WALL: u32 = 6;
/// A bot heads for the middle once a closing wall is due within this many ticks.
pub const RETREAT_TICKS: Tick = 120;

/// While the walls close in, a bot misses one percent more of its moves each time this many ticks
/// pass.
const TICKS_PER_EXTRA_MISS: Tick = 25;

/// By this age, a bot never notices the bombs that it began the round by noticing late. Their share
/// goes on growing, or good bots would dodge each other until the walls closed.
const TIRING_TICKS: Tick = 1_500;
/// Once every person is out, the bots are as tired as after this many more ticks, so that no one
/// waits long for the next round.
const HURRY_TICKS: Tick = 4_500;

/// Returns the seed of a seat's bot.
pub fn own_seed(seed: u64, seat: Seat) -> u64 {
    seed.rotate_left(8) ^ (u64::from(seat) + 1)
}

/// Returns a percentile that is always the same for one bot and one bomb.
pub fn bomb_roll(seed: u64, bomb: EntityId, lit_at: Tick) -> u32 {
    Rng::seed_from_u64(seed ^ u64::from(bomb) << 32 ^ u64::from(lit_at) << 8).random_range(0..100)
}

/// How well a bot plays.
#[derive(Clone, Copy)]
pub struct Skill {
    /// The ticks between the bot's moves.
    pub pace: Tick,
    /// How many ticks before a danger the bot tries to be clear of it.
    pub margin: Tick,
    /// The most bombs that the bot has lit at once.
    pub bombs: usize,
    /// The percentage of moves that the bot misses.
    pub miss_percent: u32,
    /// The percentage of rivals' bombs that the bot notices only at the last moment.
    pub overlook_percent: u32,
    /// The bot bombs rivals and enemies that are within this many steps.
    pub range: i32,
}

impl Skill {
    const HUNTER: Self =
        Self { pace: 10, margin: 30, bombs: 3, miss_percent: 5, overlook_percent: 20, range: 3 };
    const ROOKIE: Self =
        Self { pace: 20, margin: 40, bombs: 1, miss_percent: 12, overlook_percent: 50, range: 2 };

    pub fn named(name: &str) -> Self {
        if name == "rookie" { Self::ROOKIE } else { Self::HUNTER }
    }
}

pub struct Bot {
    seat: Seat,
    skill: Skill,
    seed: u64,
    /// A bot has its own generator, so that it never changes where enemies go.
    rng: Rng,
}

impl Bot {
    pub fn new(seat: Seat, skill: Skill, seed: u64) -> Self {
        let seed = own_seed(seed, seat);
        Self { seat, skill, seed, rng: Rng::seed_from_u64(seed) }
    }

    /// Chooses this tick's presses in `versus`. The bot hunts the nearest rival until the walls
    /// close in.
    pub fn fight(&mut self, board: &Board, closing: &Closing, hurries: bool) -> Vec<Press> {
        // A bot misses more moves as the walls close in, or two good bots would always draw.
        let extra_misses =
            board.age.saturating_sub(ROUND_TICKS - CLOSING_TICKS) / TICKS_PER_EXTRA_MISS;
        if !self.is_due(board, extra_misses) {
            return Vec::new();
        }
        let rivals = board.players.iter().filter(|player| player.seat != self.seat);
        let rivals: Vec<_> = rivals.map(|player| player.cell).collect();
        let refuge = closing.refuge(board.age + RETREAT_TICKS);
        let mut seen = board.clone();
        seen.bombs.retain(|bomb| self.notices(bomb, board.age, hurries));
        self.act(&seen, &closing.walls, refuge.as_ref().unwrap_or(&rivals), &rivals)
            .unwrap_or_default()
    }

    /// Chooses this tick's presses on the way to a goal.
    pub fn travel(&mut self, board: &Board, goals: &[Cell]) -> Vec<Press> {
        if !self.is_due(board, 0) {
            return Vec::new();
        }
        let enemies: Vec<_> = board.enemies.iter().map(|enemy| enemy.cell).collect();
        self.act(board, &[], goals, &enemies).unwrap_or_default()
    }

    fn notices(&self, bomb: &Bomb, age: Tick, hurries: bool) -> bool {
        let Skill { overlook_percent, pace, .. } = self.skill;
        let roll = bomb_roll(self.seed, bomb.id, bomb.lit_at);
        let tiredness = bomb.lit_at + if hurries { HURRY_TICKS } else { 0 };
        let is_in_time = roll >= overlook_percent || bomb.lit_at + FUSE_TICKS <= age + pace;
        bomb.owner == self.seat
            || (is_in_time && roll >= overlook_percent * tiredness / TIRING_TICKS)
    }

    fn is_due(&mut self, board: &Board, extra_misses: u32) -> bool {
        board.age.is_multiple_of(self.skill.pace)
            && self.rng.random_range(0..100) >= self.skill.miss_percent + extra_misses
    }

    /// Chooses the survivable move that ends nearest a target. A bomb is placed first if it would
    /// help and can be outrun.
    fn act(
        &mut self,
        board: &Board,
        closing_walls: &[ClosingWall],
        targets: &[Cell],
        opponents: &[Cell],
    ) -> Option<Vec<Press>> {
        let Skill { pace, margin, .. } = self.skill;
        let here = board.players.iter().find(|player| player.seat == self.seat)?.cell;
        let mut moves = vec![here];
        moves.extend(
            DIRECTIONS
                .map(|direction| here.towards(direction))
                .into_iter()
                .filter(|it| board.is_free(*it)),
        );
        let distances = DistanceMap::to(&board.grid, targets);
        let forecast = Forecast::new(board, closing_walls, pace, margin);

        let mut presses = Vec::new();
        let mut safe = Vec::new();
        if self.wants_bomb(board, here, &distances, opponents) {
            safe = forecast.with_bomb(here, margin).survivable(&moves);
            presses.extend((!safe.is_empty()).then_some(Press::Bomb));
        }
        if safe.is_empty() {
            safe = forecast.survivable(&moves);
        }
        for margin in (0..margin).step_by(pace as usize).rev() {
            if safe.is_empty() {
                safe = Forecast::new(board, closing_walls, pace, margin).survivable(&moves);
            }
        }
        // Two bots on one cell would light the same bombs, and so never catch each other.
        let rank =
            |it: &Cell| (opponents.contains(it), distances.cost(*it), self.rng.random::<u8>());
        let best = safe.into_iter().min_by_key(rank)?;
        presses.extend(
            DIRECTIONS
                .into_iter()
                .find(|direction| here.towards(*direction) == best)
                .map(Press::Step),
        );
        Some(presses)
    }

    fn wants_bomb(
        &self,
        board: &Board,
        here: Cell,
        distances: &DistanceMap,
        opponents: &[Cell],
    ) -> bool {
        let own = || board.bombs.iter().filter(|bomb| bomb.owner == self.seat);
        if own().count() >= self.skill.bombs || own().any(|bomb| bomb.cell == here) {
            return false;
        }
        let will_break = |wall: Cell| {
            own().any(|bomb| blast(&board.grid, bomb.cell).iter().any(|(cell, _)| *cell == wall))
        };
        let next = DIRECTIONS
            .map(|direction| here.towards(direction))
            .into_iter()
            .min_by_key(|it| distances.cost(*it));
        opponents.iter().any(|opponent| opponent.steps_to(here) <= self.skill.range)
            || next.is_some_and(|next| board.tile(next) == BROKEN && !will_break(next))
    }
}

/// The cost from each cell to the nearest target, going through brick walls if need be.
pub struct DistanceMap {
    cols: i32,
    costs: Vec<u32>,
}

impl DistanceMap {
    pub const NONE: u32 = u32::MAX;

    pub fn to(grid: &Grid, targets: &[Cell]) -> Self {
        let cols = grid.cols();
        let mut costs = vec![Self::NONE; grid.tiles().len()];
        let mut queue = BinaryHeap::new();
        let mut reach = |cell: Cell, cost: u32, queue: &mut BinaryHeap<_>| {
            let step_cost = match grid.get(cell.col, cell.row) {
                None | Some(SOLID) => return,
                Some(BROKEN) => STEPS_PER_WALL,
                Some(_) => 1,
            };
            // A step's cost depends only on the cell entered, so the first visit to a cell is the
            // cheapest.
            let known = &mut costs[(cell.row * cols + cell.col) as usize];
            if *known == Self::NONE {
                *known = cost + step_cost;
                queue.push(Reverse((*known, cell)));
            }
        };
        targets.iter().for_each(|target| reach(*target, 0, &mut queue));
        while let Some(Reverse((cost, cell))) = queue.pop() {
            DIRECTIONS
                .into_iter()
                .for_each(|direction| reach(cell.towards(direction), cost, &mut queue));
        }
        Self { cols, costs }
    }

    pub fn cost(&self, cell: Cell) -> u32 {
        let index = usize::try_from(cell.row * self.cols + cell.col).ok();
        index.and_then(|index| self.costs.get(index)).copied().unwrap_or(Self::NONE)
    }
}
