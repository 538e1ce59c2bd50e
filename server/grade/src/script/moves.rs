//! Describes each move of something that goes from cell to cell, so that a check can state a rule
//! about moves which are random.

use labcade_shared::scene::Grid;

use super::value::{Cell, Value};

/// The fields of a move.
pub const FIELDS: [&str; 10] =
    ["from", "to", "tick", "way", "heading", "turn", "ticks", "ahead", "on_left", "on_right"];

/// Lists the moves in a history of cells that starts on the tick `began`. Ticks on which there is
/// no cell are passed over.
pub fn list(history: &[Value], began: usize, grid: &Grid) -> Value {
    let mut stays: Vec<_> =
        history.iter().enumerate().filter_map(|(tick, it)| Some((tick, it.cell()?))).collect();
    stays.dedup_by_key(|(_, cell)| *cell);
    let describe = |index: usize| {
        let [(arrived, from), (left, to)] = [stays[index - 1], stays[index]];
        let step = unit_step(from, to);
        let heading = index.checked_sub(2).map(|before| unit_step(stays[before].1, from));
        let by_heading = |read: &dyn Fn(Cell) -> Value| heading.map(read).unwrap_or_default();
        let beside = |quarters| {
            by_heading(&|heading| {
                let Cell { col, row } = turned(heading, quarters);
                let (col, row) = (from.col.saturating_add(col), from.row.saturating_add(row));
                Cell { col, row }.tile(grid)
            })
        };
        let turn = by_heading(&|heading| {
            let mut turns = ["straight", "right", "back", "left"].into_iter().zip(0..);
            let taken = turns.find(|(_, quarters)| turned(heading, *quarters) == step);
            taken.map(|(name, _)| Value::text(name)).unwrap_or_default()
        });
        Value::record(FIELDS.into_iter().zip([
            Value::Cell(from),
            Value::Cell(to),
            Value::count(began + left),
            step.direction(),
            by_heading(&Cell::direction),
            turn,
            by_heading(&|_| Value::count(left - arrived)),
            beside(0),
            beside(3),
            beside(1),
        ]))
    };
    (1..stays.len()).map(describe).collect()
}

fn unit_step(from: Cell, to: Cell) -> Cell {
    Cell { col: to.col.cmp(&from.col) as i64, row: to.row.cmp(&from.row) as i64 }
}

/// Turns a step clockwise.
fn turned(step: Cell, quarters: u8) -> Cell {
    (0..quarters).fold(step, |Cell { col, row }, _| Cell { col: -row, row: col })
}
