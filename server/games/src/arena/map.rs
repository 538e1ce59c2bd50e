//! An arena's map, whichever format it was read from.

use std::sync::{Arc, OnceLock};

use labcade_shared::{
    movement::arena::{BLOCK, CELL, Hull, PLATFORM_SPEED, PLAYER_SIZE, PlatformSchedule, Terrain},
    scene::{Grid, SUBPIXELS},
};

use super::routes::Routes;
use crate::pack::{Finding, Report};

pub const AIR: u8 = b' ';
pub const TRAP: u8 = b'^';
pub const SPAWN: u8 = b'S';
pub const SPOT: u8 = b'?';
const MAX_COLS: usize = 256;
const MAX_ROWS: usize = 128;
pub const MAX_CELLS: usize = MAX_COLS * MAX_ROWS;
/// The most platforms, and the most pickup spots. Each runs an automaton on every tick.
const MAX_FIXTURES: usize = 256;
/// How far a platform travels each way from its place on the map, if no block is nearer.
const TRACK_CELLS: i32 = 3;
const PLATFORM_HEIGHT: i32 = 12 * SUBPIXELS;

/// Spikes fill the lower half of their cell. A player may overlap their sides by the margin
/// unharmed.
const SPIKE_HEIGHT: i32 = CELL / 2;
const SPIKE_MARGIN: i32 = 5 * SUBPIXELS;

/// A column and a row.
pub type Cell = (i32, i32);

/// Where a map places a platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlatformPlacement {
    pub cell: Cell,
    pub cells_wide: i32,
    pub vertical: bool,
}

pub struct Map {
    pub grid: Grid,
    /// The spawn points, in reading order. There are at least two.
    pub spawns: Vec<Cell>,
    pub spots: Vec<Cell>,
    /// Each platform's box at the start, and its track.
    pub platforms: Vec<(Hull, PlatformSchedule)>,
    /// The ways across the map, which all its matches share once one has needed them.
    pub routes: Arc<OnceLock<Routes>>,
}

/// Makes a grid of air, if the size is within the limit.
pub fn blank(file: &str, cols: usize, rows: usize) -> Result<Grid, Finding> {
    if cols > MAX_COLS || rows > MAX_ROWS {
        let message =
            format!("the map is {cols} by {rows} cells; the limit is {MAX_COLS} by {MAX_ROWS}");
        return Err(Finding::new("too-large", file, None, message));
    }
    Ok(Grid::new((CELL / SUBPIXELS) as u16, cols as u16, vec![AIR; cols * rows]))
}

/// Lists every cell in reading order.
pub fn cells(grid: &Grid) -> impl Iterator<Item = Cell> + use<> {
    let cols = grid.cols();
    (0..grid.rows()).flat_map(move |row| (0..cols).map(move |col| (col, row)))
}

/// Lists the cells that hold this tile, in reading order.
pub fn cells_of(grid: &Grid, tile: u8) -> Vec<Cell> {
    cells(grid).filter(|&(col, row)| grid.get(col, row) == Some(tile)).collect()
}

/// Returns the box of a player who stands in the middle of a cell.
pub fn standing_in((col, row): Cell) -> Hull {
    let (w, h) = PLAYER_SIZE;
    Hull { x: col * CELL + (CELL - w) / 2, y: (row + 1) * CELL - h, w, h }
}

pub fn touches_spikes(terrain: Terrain<'_>, hull: Hull) -> bool {
    // Shortening the player's box, instead of the spikes, lets this test whole cells.
    let (x, w) = (hull.x + SPIKE_MARGIN, hull.w - 2 * SPIKE_MARGIN);
    terrain.covers(Hull { x, w, y: hull.y, h: hull.h - (CELL - SPIKE_HEIGHT) }, TRAP)
}

impl Map {
    /// Makes the checks that all formats share, and writes the summary.
    pub fn new(
        file: &str,
        grid: Grid,
        placements: &[PlatformPlacement],
        report: &mut Report,
    ) -> Option<Self> {
        let (spawns, spots) = (cells_of(&grid, SPAWN), cells_of(&grid, SPOT));
        report.summarise("cols", grid.cols());
        report.summarise("rows", grid.rows());
        report.summarise("blocks", cells_of(&grid, BLOCK).len());
        report.summarise("spawns", spawns.len());
        if spawns.len() < 2 {
            let message = format!("a map needs two spawn points, and this has {}", spawns.len());
            report.error("no-spawn", file, None, message);
        }
        for (what, count) in [("platforms", placements.len()), ("pickup spots", spots.len())] {
            if count > MAX_FIXTURES {
                let message = format!("the map has {count} {what}; the limit is {MAX_FIXTURES}");
                report.error("too-large", file, None, message);
            }
        }
        report.is_ok().then(|| {
            let platforms =
                placements.iter().map(|&placement| lay_track(&grid, placement)).collect();
            Self { grid, spawns, spots, platforms, routes: Arc::default() }
        })
    }
}

fn lay_track(
    grid: &Grid,
    PlatformPlacement { cell: (col, row), cells_wide, vertical }: PlatformPlacement,
) -> (Hull, PlatformSchedule) {
    let terrain = Terrain { grid, decks: &[] };
    let hull = Hull { x: col * CELL, y: row * CELL, w: cells_wide * CELL, h: PLATFORM_HEIGHT };
    let way = if vertical { (0, -1) } else { (1, 0) };
    let steps = |sign: i32| {
        let clear = |&cells: &i32| {
            let there = hull.shifted(way.0 * sign * cells * CELL, way.1 * sign * cells * CELL);
            // A platform that moves vertically leaves its rider one cell of headroom.
            let head = if vertical { there.shifted(0, -CELL) } else { there };
            head.y >= 0
                && there.y < terrain.height()
                && !terrain.blocks(there)
                && !terrain.blocks(head)
        };
        (1..=TRACK_CELLS).take_while(clear).count() as i32 * CELL / PLATFORM_SPEED
    };
    (hull, PlatformSchedule { start: (hull.x, hull.y), way, ahead: steps(1), behind: steps(-1) })
}
