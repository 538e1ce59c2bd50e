//! Parses a map's text, and finds every fault in it.

use std::collections::BTreeSet;

use labcade_shared::scene::{Facing, Grid, MAX_ENTITIES};

use crate::{
    level_files,
    pack::{Finding, Report},
};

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

/// The four directions, clockwise on the screen.
pub const DIRECTIONS: [Facing; 4] = [Facing::Up, Facing::Right, Facing::Down, Facing::Left];

/// A place on the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub row: i32,
    pub col: i32,
}

impl From<(i32, i32)> for Cell {
    fn from((col, row): (i32, i32)) -> Self {
        Self { row, col }
    }
}

impl From<Cell> for (i32, i32) {
    fn from(cell: Cell) -> Self {
        (cell.col, cell.row)
    }
}

impl Cell {
    pub fn towards(self, direction: Facing) -> Self {
        let (across, down) = direction.step();
        Self { row: self.row + down, col: self.col + across }
    }

    /// Returns the steps to another cell, if nothing is in the way.
    pub fn steps_to(self, other: Self) -> i32 {
        (self.col - other.col).abs() + (self.row - other.row).abs()
    }

    /// Returns the cell's middle in world pixels.
    pub fn centre(self) -> (i32, i32) {
        let side = i32::from(CELL_PIXELS);
        (self.col * side + side / 2, self.row * side + side / 2)
    }
}

/// A kind of enemy. The kinds differ in how they turn at a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnemyKind {
    /// Red enemies turn at random.
    Red,
    /// Yellow enemies turn clockwise.
    Yellow,
}

impl EnemyKind {
    pub fn name(self) -> &'static str {
        if self == Self::Red { "red" } else { "yellow" }
    }
}

/// What a map is for, which decides how its starts are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// A campaign map has one `P` and a goal.
    Campaign,
    /// A versus or battle map has starts `1` to `4`, and needs no goal.
    Versus,
}

impl Purpose {
    /// Tells the purpose of a map that no config lists.
    pub fn of(text: &str) -> Self {
        let has =
            |marks: &[char]| text.lines().skip(title_lines(text)).any(|it| it.contains(marks));
        if has(&['1']) && has(&['2']) && !has(&['P', 'p']) { Self::Versus } else { Self::Campaign }
    }

    fn starts(self) -> &'static str {
        match self {
            Self::Campaign => "P",
            Self::Versus => "1234",
        }
    }
}

/// Counts the lines of a title above a map.
pub fn title_lines(text: &str) -> usize {
    level_files::title_lines(text, |tile| "WBGPRY".contains(tile.to_ascii_uppercase()))
}

/// A valid map.
#[derive(Debug)]
pub struct Map {
    pub grid: Grid,
    /// The players' starts. There is either one, or one for each seat.
    pub starts: Vec<Cell>,
    pub enemies: Vec<(EnemyKind, Cell)>,
}

/// An unchecked map's characters, in upper case. Rows are not padded, so a huge faulty file stays
/// cheap.
pub struct RawMap<'a> {
    file: &'a str,
    rows: Vec<Vec<char>>,
    cols: usize,
    /// How many lines of the file lie above the first row.
    title: usize,
}

impl<'a> RawMap<'a> {
    pub fn new(file: &'a str, text: &str) -> Self {
        let row = |line: &str| {
            let width = line.trim_end_matches(' ').chars().count().max(USUAL_SIZE.0);
            line.chars().take(width).map(|tile| tile.to_ascii_uppercase()).collect()
        };
        let title = title_lines(text);
        let rows: Vec<Vec<char>> =
            text.trim_end_matches('\n').lines().skip(title).map(row).collect();
        Self { file, cols: rows.iter().map(Vec::len).max().unwrap_or(0), rows, title }
    }

    pub fn summarise(&self, report: &mut Report) {
        report.summarise("rows", self.rows.len());
        report.summarise("cols", self.cols);
        for (name, tile) in [("red", 'R'), ("yellow", 'Y'), ("broken", 'B')] {
            report.summarise(name, self.find(tile).count());
        }
    }

    /// Reports every fault, and returns the map if there is none.
    pub fn check(&self, purpose: Purpose, report: &mut Report) -> Option<Map> {
        level_files::warn_of_title(self.file, self.title, report);
        let mut faults = self.unknown_characters(purpose);
        faults.extend(self.size_faults());
        let starts = self.starts(purpose, &mut faults);
        if purpose == Purpose::Campaign && self.find('G').next().is_none() {
            faults.push(self.file_finding("no-goal", "there is no goal; put a G on the map"));
        }
        let inside = self.reachable_cells(&starts).map_err(|gap| {
            let message = "the player could leave the map here; close the border with W";
            faults.push(self.cell_finding("open-border", gap, message));
        });
        let is_valid = faults.is_empty();
        for fault in faults {
            report.add_error(fault);
        }
        let inside = inside.ok().filter(|_| is_valid)?;

        if (self.cols, self.rows.len()) != USUAL_SIZE {
            let (cols, rows) = (self.cols, self.rows.len());
            let message = format!("the map is {cols} x {rows}, not 15 x 13; it is scaled to fit");
            report.add_warning(self.file_finding("size", message));
        }
        if let Some(goal) = self.find('G').find(|goal| !inside.contains(goal)) {
            report.add_warning(self.cell_finding(
                "unreachable",
                goal,
                "solid walls shut this goal off",
            ));
        }
        Some(self.build(starts))
    }

    fn build(&self, starts: Vec<Cell>) -> Map {
        let ground = |tile: &char| if "WBG".contains(*tile) { *tile as u8 } else { EMPTY };
        let rows: Vec<Vec<u8>> =
            self.rows.iter().map(|row| row.iter().map(ground).collect()).collect();
        let enemies = self.cells().filter_map(|(cell, tile)| match tile {
            'R' => Some((EnemyKind::Red, cell)),
            'Y' => Some((EnemyKind::Yellow, cell)),
            _ => None,
        });
        Map { grid: Grid::from_rows(CELL_PIXELS, &rows), starts, enemies: enemies.collect() }
    }

    fn unknown_characters(&self, purpose: Purpose) -> Vec<Finding> {
        let starts = if purpose == Purpose::Versus { "1 to 4" } else { "P" };
        let unknown = self
            .cells()
            .filter(|(_, tile)| !"WBGRY ".contains(*tile) && !purpose.starts().contains(*tile));
        let fault = |(cell, tile): (Cell, char)| {
            let message = format!("{tile:?} is not a tile; use W, B, G, R, Y, {starts} or a space");
            self.cell_finding("char", cell, message)
        };
        unknown.take(MAX_SIDE).map(fault).collect()
    }

    fn size_faults(&self) -> Vec<Finding> {
        let mut faults = Vec::new();
        let (cols, rows) = (self.cols, self.rows.len());
        if self.cells().all(|(_, tile)| tile == ' ') {
            faults.push(self.file_finding("empty", "the map is empty"));
        }
        if cols.max(rows) > MAX_SIDE {
            let message = format!("the map is {cols} x {rows}, past the limit of 64 x 64");
            faults.push(self.file_finding("too-large", message));
        }
        let enemies = self.find('R').chain(self.find('Y')).count();
        if enemies >= MAX_ENTITIES {
            let message = format!("{enemies} enemies are past the limit of 2,000 things in a room");
            faults.push(self.file_finding("too-large", message));
        }
        faults
    }

    /// Finds every start, in order of seat. A versus map needs `1` and `2`, and needs `3` if it has
    /// `4`.
    fn starts(&self, purpose: Purpose, faults: &mut Vec<Finding>) -> Vec<Cell> {
        let marks = purpose.starts();
        let last_used = marks.rfind(|mark| self.find(mark).next().is_some()).unwrap_or(0);
        let mut starts = Vec::new();
        for mark in marks.chars().take((last_used + 1).max(2)) {
            let found: Vec<_> = self.find(mark).collect();
            match found[..] {
                [] => faults.push(self.file_finding(
                    "no-player",
                    format!("there is no start; put a {mark} on the map"),
                )),
                [_] => {}
                [first, second, ..] => {
                    let message =
                        format!("a second {mark}; the first is on line {}", self.line_of(first));
                    faults.push(self.cell_finding("many-players", second, message));
                }
            }
            starts.extend(found);
        }
        starts
    }

    /// Finds the cells that can be reached from the starts through anything but solid walls. The
    /// error is the nearest cell from which a player could leave the map. The end of a short row
    /// counts as an edge, since its padding always leads out.
    fn reachable_cells(&self, starts: &[Cell]) -> Result<BTreeSet<Cell>, Cell> {
        let mut seen: BTreeSet<_> = starts.iter().copied().collect();
        let mut queue: std::collections::VecDeque<_> = starts.iter().copied().collect();
        while let Some(cell) = queue.pop_front() {
            for next in DIRECTIONS.map(|direction| cell.towards(direction)) {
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

    fn line_of(&self, cell: Cell) -> u32 {
        self.title as u32 + cell.row.unsigned_abs() + 1
    }

    fn file_finding(&self, code: &'static str, message: impl Into<String>) -> Finding {
        Finding::new(code, self.file, None, message)
    }

    fn cell_finding(&self, code: &'static str, cell: Cell, message: impl Into<String>) -> Finding {
        Finding::new(code, self.file, Some(self.line_of(cell)), message)
            .at_column(cell.col.unsigned_abs() + 1)
    }
}
