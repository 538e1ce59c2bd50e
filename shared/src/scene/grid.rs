//! The scene's tiles.

use std::sync::Arc;

use super::Rect;

/// A rectangle of tiles, each an ASCII character. Clones share their tiles until one changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    cell: u16,
    cols: u16,
    tiles: Arc<Vec<u8>>,
}

impl Grid {
    /// Creates a grid from tiles in reading order. An unfinished last row is dropped, and a tile
    /// that is not printable ASCII becomes `?`.
    pub fn new(cell: u16, cols: u16, mut tiles: Vec<u8>) -> Self {
        let rows = tiles.len().checked_div(cols.into()).unwrap_or(0);
        tiles.truncate(rows * usize::from(cols));
        tiles.iter_mut().for_each(|tile| *tile = printable(*tile));
        Self { cell, cols, tiles: Arc::new(tiles) }
    }

    /// Creates a grid from rows of text, padding each with spaces to the longest.
    pub fn from_rows(cell: u16, rows: &[impl AsRef<[u8]>]) -> Self {
        let longest = rows.iter().map(|row| row.as_ref().len()).max().unwrap_or(0);
        let cols = u16::try_from(longest).unwrap_or(u16::MAX);
        let padded = rows.iter().flat_map(|row| {
            row.as_ref().iter().copied().chain(std::iter::repeat(b' ')).take(cols.into())
        });
        Self::new(cell, cols, padded.collect())
    }

    /// Returns a cell's side in world pixels.
    pub fn cell(&self) -> i32 {
        self.cell.into()
    }

    /// Returns the number of columns.
    pub fn cols(&self) -> i32 {
        self.cols.into()
    }

    /// Returns the number of rows.
    pub fn rows(&self) -> i32 {
        self.tiles.len().checked_div(self.cols.into()).unwrap_or(0) as i32
    }

    /// Returns the whole grid in world pixels.
    pub fn bounds(&self) -> Rect {
        let pixels = |cells: i32| cells.saturating_mul(self.cell());
        Rect::new(0, 0, pixels(self.cols()), pixels(self.rows()))
    }

    /// Returns every tile in reading order.
    pub fn tiles(&self) -> &[u8] {
        &self.tiles
    }

    /// Returns each row as text, top first.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let rows = self.tiles.chunks(usize::from(self.cols).max(1));
        rows.map(|row| str::from_utf8(row).unwrap_or_default())
    }

    /// Returns the tile in a cell, or `None` outside the grid.
    pub fn get(&self, col: i32, row: i32) -> Option<u8> {
        self.tiles.get(self.index(col, row)?).copied()
    }

    /// Changes a tile. A cell outside the grid is ignored.
    pub fn set(&mut self, col: i32, row: i32, tile: u8) {
        if let Some(index) = self.index(col, row).filter(|&index| index < self.tiles.len()) {
            Arc::make_mut(&mut self.tiles)[index] = printable(tile);
        }
    }

    fn index(&self, col: i32, row: i32) -> Option<usize> {
        let (col, row) = (usize::try_from(col).ok()?, usize::try_from(row).ok()?);
        let cols = usize::from(self.cols);
        row.checked_mul(cols)?.checked_add(col).filter(|_| col < cols)
    }
}

fn printable(tile: u8) -> u8 {
    if tile == b' ' || tile.is_ascii_graphic() { tile } else { b'?' }
}
