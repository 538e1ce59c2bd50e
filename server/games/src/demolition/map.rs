//! A map's text, and every fault that it can have.

use std::collections::BTreeSet;

use labcade_shared::scene::{Facing, Grid, MAX_ENTITIES};

use crate::pack::{Finding, Report};

/// A cell's side in world pixels.
pub const CELL_PIXELS: u16 = 32;
/// The most rows, and the most columns.
pub const MAX_SIDE: usize = 64;
/// The size that fills the view, as columns and rows.
const USUAL_SIZE: (usize, usize) = (15, 13);

pub const SOLID: u8 = b'W';
pub const BROKEN: u8 = b'B';
pub const GOAL: u8 = b'G';
pub const EMPTY: u8 = b' ';

/// The four ways, clockwise on the screen.
pub const WAYS: [Facing; 4] = [Facing::Up, Facing::Right, Facing::Down, Facing::Left];

/// A place on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub row: i32,
    pub col: i32,
}

impl Cell {
    pub fn towards(self, way: Facing) -> Self {
        let (across, down) = way.step();
        Self { row: self.row + down, col: self.col + across }
    }

    /// Its middle in world pixels.
    pub fn centre(self) -> (i32, i32) {
        let side = i32::from(CELL_PIXELS);
        (self.col * side + side / 2, self.row * side + side / 2)
    }
}

/// How an enemy turns at a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breed {
    /// At random.
    Red,
    /// Clockwise.
    Yellow,
}

/// What a map is for, which decides how its starts are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// One `P` and a goal.
    Campaign,
    /// Starts `1` to `4`, and no goal needed.
    Versus,
}

impl Purpose {
    /// The purpose of a map that no config lists.
    pub fn of(text: &str) -> Self {
        let numbered = text.contains('1') && text.contains('2');
        if numbered && !text.contains(['P', 'p']) { Self::Versus } else { Self::Campaign }
    }

    fn starts(self) -> &'static str {
        match self {
            Self::Campaign => "P",
            Self::Versus => "1234",
        }
    }
}

/// A valid map.
#[derive(Debug)]
pub struct Map {
    pub grid: Grid,
    /// One start, or one for each seat.
    pub starts: Vec<Cell>,
    pub enemies: Vec<(Breed, Cell)>,
}

/// A map's characters in upper case. Rows are not padded, so a huge faulty file stays cheap.
pub struct Sketch<'a> {
    file: &'a str,
    rows: Vec<Vec<char>>,
    cols: usize,
}

impl<'a> Sketch<'a> {
    pub fn new(file: &'a str, text: &str) -> Self {
        let row = |line: &str| {
            let width = line.trim_end_matches(' ').chars().count().max(USUAL_SIZE.0);
            line.chars().take(width).map(|tile| tile.to_ascii_uppercase()).collect()
        };
        let rows: Vec<Vec<char>> = text.trim_end_matches('\n').lines().map(row).collect();
        Self { file, cols: rows.iter().map(Vec::len).max().unwrap_or(0), rows }
    }

    pub fn summarise(&self, report: &mut Report) {
        report.summarise("rows", self.rows.len());
        report.summarise("cols", self.cols);
        for (name, tile) in [("red", 'R'), ("yellow", 'Y'), ("broken", 'B')] {
            report.summarise(name, self.find(tile).count());
        }
    }

    /// Reports every fault, and gives the map if there is none.
    pub fn check(&self, purpose: Purpose, report: &mut Report) -> Option<Map> {
        let mut faults = self.strange_characters(purpose);
        faults.extend(self.size_faults());
        let starts = self.starts(purpose, &mut faults);
        if purpose == Purpose::Campaign && self.find('G').next().is_none() {
            faults.push(self.whole("no-goal", "there is no goal; put a G on the map"));
        }
        let inside = self.spread(&starts).map_err(|gap| {
            let message = "the player could leave the map here; close the border with W";
            faults.push(self.at("open-border", gap, message));
        });
        let sound = faults.is_empty();
        faults.into_iter().for_each(|fault| report.add_error(fault));
        let inside = inside.ok().filter(|_| sound)?;

        if (self.cols, self.rows.len()) != USUAL_SIZE {
            let (cols, rows) = (self.cols, self.rows.len());
            let message = format!("the map is {cols} x {rows}, not 15 x 13; it is scaled to fit");
            report.add_warning(self.whole("size", message));
        }
        if let Some(goal) = self.find('G').find(|goal| !inside.contains(goal)) {
            report.add_warning(self.at("unreachable", goal, "solid walls shut this goal off"));
        }
        Some(self.build(starts))
    }

    fn build(&self, starts: Vec<Cell>) -> Map {
        let ground = |tile: &char| if "WBG".contains(*tile) { *tile as u8 } else { EMPTY };
        let rows: Vec<Vec<u8>> =
            self.rows.iter().map(|row| row.iter().map(ground).collect()).collect();
        let enemies = self.cells().filter_map(|(cell, tile)| match tile {
            'R' => Some((Breed::Red, cell)),
            'Y' => Some((Breed::Yellow, cell)),
            _ => None,
        });
        Map { grid: Grid::from_rows(CELL_PIXELS, &rows), starts, enemies: enemies.collect() }
    }

    fn strange_characters(&self, purpose: Purpose) -> Vec<Finding> {
        let starts = if purpose == Purpose::Versus { "1 to 4" } else { "P" };
        let strange = self
            .cells()
            .filter(|(_, tile)| !"WBGRY ".contains(*tile) && !purpose.starts().contains(*tile));
        let fault = |(cell, tile): (Cell, char)| {
            let message = format!("{tile:?} is not a tile; use W, B, G, R, Y, {starts} or a space");
            self.at("char", cell, message)
        };
        strange.take(MAX_SIDE).map(fault).collect()
    }

    fn size_faults(&self) -> Vec<Finding> {
        let mut faults = Vec::new();
        let (cols, rows) = (self.cols, self.rows.len());
        if self.cells().all(|(_, tile)| tile == ' ') {
            faults.push(self.whole("empty", "the map is empty"));
        }
        if cols.max(rows) > MAX_SIDE {
            let message = format!("the map is {cols} x {rows}, past the limit of 64 x 64");
            faults.push(self.whole("too-large", message));
        }
        let enemies = self.find('R').chain(self.find('Y')).count();
        if enemies >= MAX_ENTITIES {
            let message = format!("{enemies} enemies are past the limit of 2,000 things in a room");
            faults.push(self.whole("too-large", message));
        }
        faults
    }

    /// Every start in order of seat. Versus needs `1` and `2`, and `3` before `4`.
    fn starts(&self, purpose: Purpose, faults: &mut Vec<Finding>) -> Vec<Cell> {
        let marks = purpose.starts();
        let last_used = marks.rfind(|mark| self.find(mark).next().is_some()).unwrap_or(0);
        let mut starts = Vec::new();
        for mark in marks.chars().take((last_used + 1).max(2)) {
            let found: Vec<_> = self.find(mark).collect();
            match found[..] {
                [] => faults.push(
                    self.whole("no-player", format!("there is no start; put a {mark} on the map")),
                ),
                [_] => {}
                [first, second, ..] => {
                    let message =
                        format!("a second {mark}; the first is on line {}", first.row + 1);
                    faults.push(self.at("many-players", second, message));
                }
            }
            starts.extend(found);
        }
        starts
    }

    /// The cells that the starts lead to through all but solid walls, or else the nearest cell
    /// from which one can leave. Padding always leads out, so the end of a row is an edge.
    fn spread(&self, starts: &[Cell]) -> Result<BTreeSet<Cell>, Cell> {
        let mut seen: BTreeSet<_> = starts.iter().copied().collect();
        let mut queue: std::collections::VecDeque<_> = starts.iter().copied().collect();
        while let Some(cell) = queue.pop_front() {
            for next in WAYS.map(|way| cell.towards(way)) {
                if self.tile(next).ok_or(cell)? != 'W' && seen.insert(next) {
                    queue.push_back(next);
                }
            }
        }
        Ok(seen)
    }

    fn tile(&self, cell: Cell) -> Option<char> {
        let row = self.rows.get(usize::try_from(cell.row).ok()?)?;
        row.get(usize::try_from(cell.col).ok()?).copied()
    }

    fn cells(&self) -> impl Iterator<Item = (Cell, char)> {
        self.rows.iter().zip(0..).flat_map(|(tiles, row)| {
            tiles.iter().zip(0..).map(move |(tile, col)| (Cell { row, col }, *tile))
        })
    }

    fn find(&self, wanted: char) -> impl Iterator<Item = Cell> {
        self.cells().filter(move |(_, tile)| *tile == wanted).map(|(cell, _)| cell)
    }

    fn whole(&self, code: &'static str, message: impl Into<String>) -> Finding {
        Finding::new(code, self.file, None, message)
    }

    fn at(&self, code: &'static str, cell: Cell, message: impl Into<String>) -> Finding {
        Finding::new(code, self.file, Some(cell.row.unsigned_abs() + 1), message)
            .at_column(cell.col.unsigned_abs() + 1)
    }
}
