//! Lays a Tiled map's tiles and objects on a grid. Each tile becomes one cell, whatever its size.

use labcade_shared::{movement::arena::BLOCK, scene::Grid};

use super::{
    document::Document,
    names::PLATFORM,
    outline::{Outline, Point, divide},
};
use crate::{
    arena::map::{self, AIR, Cell, PlatformPlacement, SPAWN, TRAP},
    pack::Finding,
};

/// How many spawn points are chosen for a map that has too few.
const CHOSEN_SPAWNS: usize = 8;
/// The most pairs of a cell and an edge that are compared. After that, an object covers its box.
const MAX_COMPARISONS: usize = 4_000_000;

pub struct MapBuilder {
    pub grid: Grid,
    pub placements: Vec<PlatformPlacement>,
    /// Where Tiled draws the grid's top left corner.
    origin: Point,
    tile_size: Point,
    comparisons: usize,
}

impl MapBuilder {
    /// Starts from the blocks of a layer with this offset. The grid grows to hold them all.
    pub fn new(
        file: &str,
        document: &Document,
        blocks: &[Cell],
        offset: Point,
    ) -> Result<Self, Finding> {
        let (w, h) = document.tile_size;
        let shift = (divide(offset.0, w), divide(offset.1, h));
        let blocks = blocks.iter().map(|it| (i64::from(it.0) + shift.0, i64::from(it.1) + shift.1));
        let start = blocks.clone().fold((0, 0), |min, it| (it.0.min(min.0), it.1.min(min.1)));
        let size: Point = (document.size.0.into(), document.size.1.into());
        let end = blocks.clone().fold(size, |max, it| (max.0.max(it.0 + 1), max.1.max(it.1 + 1)));
        let mut grid = map::blank(file, (end.0 - start.0) as usize, (end.1 - start.1) as usize)?;
        for (col, row) in blocks {
            grid.set((col - start.0) as i32, (row - start.1) as i32, BLOCK);
        }
        let origin = (offset.0 + (start.0 - shift.0) * w, offset.1 + (start.1 - shift.1) * h);
        Ok(Self { grid, placements: Vec::new(), origin, tile_size: (w, h), comparisons: 0 })
    }

    /// Returns a builder that has another's blocks as well as this one's.
    pub fn joined(&self, other: &Self, file: &str, document: &Document) -> Result<Self, Finding> {
        let (w, h) = self.tile_size;
        let (x, y) = (other.origin.0 - self.origin.0, other.origin.1 - self.origin.1);
        let shift = (divide(x, w) as i32, divide(y, h) as i32);
        let others = map::cells_of(&other.grid, BLOCK).into_iter();
        let mut blocks = map::cells_of(&self.grid, BLOCK);
        blocks.extend(others.map(|(col, row)| (col + shift.0, row + shift.1)));
        Self::new(file, document, &blocks, self.origin)
    }

    fn cell(&self, (x, y): Point) -> Cell {
        let along = |at: i64, size: i64| at.div_euclid(size).clamp(-1, i16::MAX.into()) as i32;
        (along(x - self.origin.0, self.tile_size.0), along(y - self.origin.1, self.tile_size.1))
    }

    fn is(&self, (col, row): Cell, symbol: u8) -> bool {
        self.grid.get(col, row) == Some(symbol)
    }

    /// Returns the cell at an outline's middle.
    fn middle(&self, outline: &Outline) -> Cell {
        let ((x, y), (w, h)) = outline.bounds();
        self.cell((x + w / 2, y + h / 2))
    }

    /// Returns the first and last cell of an outline's box. The box is shrunk by half a cell at each
    /// edge, so that one drawn a little off the grid still covers the right cells.
    fn span(&self, outline: &Outline) -> (Cell, Cell) {
        let ((x, y), (w, h)) = outline.bounds();
        let inset = (w.min(self.tile_size.0) / 2, h.min(self.tile_size.1) / 2);
        let first = self.cell((x + inset.0, y + inset.1));
        let last = self.cell((x + w - inset.0 - 1, y + h - inset.1 - 1));
        (first, (last.0.min(self.grid.cols() - 1).max(first.0), last.1.max(first.1)))
    }

    /// Fills the air that an outline covers. Returns `None` if there is none.
    pub fn fill(&mut self, outline: &Outline, symbol: u8) -> Option<()> {
        let (first, last) = self.span(outline);
        let rows = first.1..=last.1.min(self.grid.rows() - 1);
        let mut cells: Vec<_> =
            rows.flat_map(|row| (first.0..=last.0).map(move |col| (col, row))).collect();
        if !outline.fills_its_bounds() {
            self.comparisons += cells.len() * outline.points.len();
            if cells.len() > 1 && self.comparisons <= MAX_COMPARISONS {
                cells.retain(|&cell| self.is_covered(cell, outline));
            }
        }
        cells.retain(|&cell| self.is(cell, AIR));
        cells.first()?;
        cells.into_iter().for_each(|(col, row)| self.grid.set(col, row, symbol));
        Some(())
    }

    /// An outline that only grazes a cell's edge does not cover it.
    fn is_covered(&self, (col, row): Cell, outline: &Outline) -> bool {
        let (w, h) = self.tile_size;
        let (x, y) = (self.origin.0 + i64::from(col) * w, self.origin.1 + i64::from(row) * h);
        outline.meets((x + w / 8, y + h / 8), (x + w - w / 8, y + h - h / 8))
    }

    /// Places an object. Returns `None` if it is off the map or buried.
    pub fn place(&mut self, symbol: u8, outline: Outline, name: &str) -> Option<()> {
        let (w, h) = outline.bounds().1;
        match symbol {
            PLATFORM => {
                let (first, last) = self.span(&outline);
                self.grid.get(first.0, first.1).filter(|&tile| tile != BLOCK)?;
                self.placements.push(PlatformPlacement {
                    cell: first,
                    cells_wide: last.0 - first.0 + 1,
                    vertical: h > w || name.to_lowercase().contains("vertical"),
                });
            }
            // A line or a point that is snapped to the floor lies in the block, so it is lifted.
            TRAP if h == 0 || !outline.closed => {
                let lifted = outline.clone().moved((0, -self.tile_size.1 / 4));
                self.fill(&lifted, TRAP).or_else(|| self.fill(&outline, TRAP))?;
            }
            TRAP => self.fill(&outline, TRAP)?,
            _ => {
                let (col, bottom) = self.middle(&outline);
                self.grid.get(col, bottom - i32::from(bottom == self.grid.rows()))?;
                let row = (0..=bottom).rev().find(|&row| self.is((col, row), AIR))?;
                self.grid.set(col, row, symbol);
            }
        }
        Some(())
    }

    /// Places a tile of a layer with this offset. Returns `None` if it is off the map or buried.
    pub fn place_tile(&mut self, symbol: u8, (col, row): Cell, offset: Point) -> Option<()> {
        let (w, h) = self.tile_size;
        let corner = (offset.0 + i64::from(col) * w, offset.1 + i64::from(row) * h);
        let (col, row) = self.cell((corner.0 + w / 2, corner.1 + h / 2));
        self.is((col, row), AIR).then(|| self.grid.set(col, row, symbol))
    }

    /// Lists the cells in which a player can stand.
    pub fn floor(&self) -> Vec<Cell> {
        let is_floor =
            |&(col, row): &Cell| self.is((col, row), AIR) && self.is((col, row + 1), BLOCK);
        map::cells(&self.grid).filter(is_floor).collect()
    }

    fn spawn_cell(&self, spawn: &Outline) -> Cell {
        let (col, row) = self.middle(spawn);
        // A point that is snapped to the floor lies in the block.
        (col, row - i32::from(spawn.bounds().1.1 == 0 && self.is((col, row), BLOCK)))
    }

    pub fn buries(&self, spawn: &Outline) -> bool {
        self.is(self.spawn_cell(spawn), BLOCK)
    }

    /// Rates the blocks under a spawn point: 2 if it stands on one, 1 if it falls to one, or else 0.
    pub fn support(&self, spawn: &Outline) -> u32 {
        let (col, row) = self.spawn_cell(spawn);
        match (row..self.grid.rows()).position(|row| self.is((col, row), BLOCK)) {
            None | Some(0) => 0,
            Some(1) => 2,
            Some(_) => 1,
        }
    }

    /// Spreads spawn points over the floor, avoiding cramped places where there is a choice.
    pub fn choose_spawns(&mut self) {
        let floor = self.floor();
        let has_headroom = |&(col, row): &Cell| !self.is((col, row - 1), BLOCK);
        let roomy: Vec<_> = floor.iter().copied().filter(has_headroom).collect();
        let places = if roomy.len() >= 2 { roomy } else { floor };
        for (col, row) in places.iter().step_by(places.len().div_ceil(CHOSEN_SPAWNS).max(1)) {
            self.grid.set(*col, *row, SPAWN);
        }
    }
}
