//! Works out where a player can stand in the next few seconds and still get away.
//!
//! A row of cells is stored as the bits of one word, so a whole forecast takes a few hundred
//! operations.

use labcade_shared::{Tick, scene::Grid};

use super::{
    board::{Board, ENEMY_STEP_TICKS, FIRE_TICKS, FUSE_TICKS, blast},
    closing::ClosingWall,
    map::{BROKEN, Cell, EMPTY, MAX_SIDE, SOLID},
};

/// How far a forecast looks ahead. By then every bomb that is lit has burnt out.
const HORIZON_TICKS: Tick = FUSE_TICKS + FIRE_TICKS;

const _: () = assert!(MAX_SIDE <= u64::BITS as usize, "a row must fit in a word");

/// For each coming move, the cells that are safe to stand on until the move after it.
#[derive(Clone)]
pub struct Forecast {
    /// The level's age at the end of the tick of move 0.
    now: Tick,
    /// The ticks between moves.
    pace: Tick,
    rows: usize,
    /// One word of safe cells for each row, for each move in turn.
    safe: Vec<u64>,
    /// The walls as they will be once every lit bomb has exploded.
    walls: Grid,
}

impl Forecast {
    /// Makes a forecast with no dangers, whose first move ends at the age `now`.
    pub fn calm(grid: &Grid, now: Tick, pace: Tick) -> Self {
        let bits = |line: &str| {
            let tiles = line.bytes().rev();
            tiles.fold(0, |bits, tile| bits << 1 | u64::from(!matches!(tile, SOLID | BROKEN)))
        };
        let free: Vec<u64> = grid.lines().map(bits).collect();
        let safe = free.repeat((HORIZON_TICKS / pace + 1) as usize);
        Self { now, pace, rows: free.len(), safe, walls: grid.clone() }
    }

    /// Makes a forecast that treats each danger as starting `margin` ticks early.
    pub fn new(board: &Board, closing_walls: &[ClosingWall], pace: Tick, margin: Tick) -> Self {
        let mut forecast = Self::calm(&board.grid, board.age + 1, pace);
        for flame in &board.flames {
            forecast.forbid(flame.cell, 0, flame.exploded_at + FIRE_TICKS - 1);
        }
        for bomb in &board.bombs {
            forecast.forbid_blast(bomb.cell, bomb.lit_at, margin);
        }
        forecast.forbid_walls(closing_walls, margin);
        forecast.forbid_enemies(board, margin);
        if !board.enemies.is_empty() && forecast.walls != board.grid {
            let mut opened = board.clone();
            opened.grid = forecast.walls.clone();
            forecast.forbid_enemies(&opened, margin);
        }
        forecast
    }

    /// Returns the forecast as it would be with one more bomb, placed on this tick.
    pub fn with_bomb(&self, centre: Cell, margin: Tick) -> Self {
        let mut forecast = self.clone();
        forecast.forbid_blast(centre, self.now, margin);
        forecast
    }

    /// Returns those of these cells from which some series of moves survives every danger.
    pub fn survivable(&self, cells: &[Cell]) -> Vec<Cell> {
        let mut later = [u64::MAX; MAX_SIDE + 2];
        for safe in self.safe.chunks(self.rows).rev() {
            let mut above = 0;
            for (row, safe) in safe.iter().enumerate() {
                let here = later[row];
                later[row] = safe & (here | here << 1 | here >> 1 | above | later[row + 1]);
                above = here;
            }
            later[self.rows] = 0;
        }
        cells.iter().copied().filter(|it| later[it.row as usize] >> it.col & 1 == 1).collect()
    }

    /// Rules out the cells of a bomb's fire. Call this in the order that bombs explode, since one
    /// may open the way for the next.
    fn forbid_blast(&mut self, centre: Cell, lit_at: Tick, margin: Tick) {
        let exploded_at = lit_at + FUSE_TICKS;
        for (cell, _) in blast(&self.walls, centre) {
            self.forbid(cell, exploded_at.saturating_sub(margin), exploded_at + FIRE_TICKS - 1);
            if self.walls.get(cell.col, cell.row) == Some(BROKEN) {
                self.walls.set(cell.col, cell.row, EMPTY);
            }
        }
    }

    /// Rules out every cell that an enemy may be on. An enemy's old cell is still deadly on the
    /// tick of its step, since presses are applied first.
    fn forbid_enemies(&mut self, board: &Board, margin: Tick) {
        let mut places: Vec<_> =
            board.enemies.iter().map(|it| (it.kind, it.cell, it.facing)).collect();
        let mut since = board.age - board.age % ENEMY_STEP_TICKS;
        while since <= self.now + HORIZON_TICKS && !places.is_empty() {
            let mut next = Vec::new();
            for (kind, cell, facing) in places {
                self.forbid(cell, since.saturating_sub(margin), since + ENEMY_STEP_TICKS);
                let directions = board.choices(kind, cell, facing);
                if directions.is_empty() {
                    next.push((kind, cell, facing));
                }
                next.extend(
                    directions
                        .into_iter()
                        .map(|direction| (kind, cell.towards(direction), direction)),
                );
            }
            places = next;
            since += ENEMY_STEP_TICKS;
        }
    }

    /// Rules out the cells that are about to be walled up.
    pub fn forbid_walls(&mut self, closing_walls: &[ClosingWall], margin: Tick) {
        let horizon = self.now + HORIZON_TICKS;
        for wall in closing_walls.iter().rev().take_while(|wall| wall.age < horizon) {
            self.forbid(wall.cell, wall.age.saturating_sub(margin), Tick::MAX);
        }
    }

    /// Rules out a cell from one age to another, both included.
    pub fn forbid(&mut self, cell: Cell, from: Tick, to: Tick) {
        let Some(last) = to.checked_sub(self.now) else { return };
        let first = from.saturating_sub(self.now);
        let moves = self.safe.chunks_mut(self.rows).take((last / self.pace) as usize + 1);
        for safe in moves.skip((first / self.pace) as usize) {
            safe[cell.row as usize] &= !(1 << cell.col);
        }
    }
}
