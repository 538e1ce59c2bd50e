//! Reads maps that are drawn in characters.

use labcade_shared::movement::arena::BLOCK;

use crate::{
    arena::map::{self, Map, PlatformPlacement, SPAWN, SPOT, TRAP},
    game::Likeness,
    level_files,
    pack::{Finding, Report},
};

pub const SYMBOLS: &str = "#^Ss?-|.";

pub fn title_lines(text: &str) -> usize {
    level_files::title_lines(text, |mark| SYMBOLS.contains(mark))
}

/// Judges how much a text looks like a map, allowing for a few wrong characters.
pub fn likeness(text: &str) -> Likeness {
    let rows = || text.lines().skip(title_lines(text));
    let marks = || rows().flat_map(str::chars).filter(|mark| !mark.is_whitespace());
    let known = marks().filter(|mark| SYMBOLS.contains(*mark)).count();
    match marks().count() {
        0 => Likeness::None,
        all if known == all && title_lines(text) == 0 => Likeness::Certain,
        all if known * 2 > all && text.contains(['#', 'S']) => Likeness::Likely,
        _ => Likeness::None,
    }
}

pub fn read(file: &str, text: &str, report: &mut Report) -> Option<Map> {
    let title = title_lines(text);
    level_files::warn_of_title(file, title, report);
    let line_number = |row: usize| Some((title + row) as u32 + 1);
    let mut lines: Vec<_> = text.lines().skip(title).collect();
    // An author who draws the widest row's air in dots does not mean the spaces after it.
    let widest = lines.iter().map(|line| line.trim_end().len()).max().unwrap_or(0);
    if lines.iter().any(|line| line.trim_end().len() == widest && line.contains('.')) {
        lines.iter_mut().for_each(|line| {
            *line = if line.trim().is_empty() {
                line.get(..widest).unwrap_or(line)
            } else {
                line.trim_end()
            }
        });
    }
    let width = |line: &&str| line.chars().count();
    let cols = lines.iter().map(width).max().unwrap_or(0);
    // A last row of spaces is air if it is as wide as the map, and otherwise a stray line.
    while lines.pop_if(|last| last.trim().is_empty() && width(last) < cols.max(1)).is_some() {}
    let mut grid = report.ok_or_report(map::blank(file, cols, lines.len()))?;
    let mut placements = Vec::<PlatformPlacement>::new();
    for (line, row) in lines.iter().zip(0..) {
        let mut previous = ' ';
        for (symbol, col) in line.chars().zip(0..) {
            match (symbol, placements.last_mut()) {
                (' ' | '.', _) => {}
                ('#', _) => grid.set(col, row, BLOCK),
                ('^', _) => grid.set(col, row, TRAP),
                ('S' | 's', _) => grid.set(col, row, SPAWN),
                ('?', _) => grid.set(col, row, SPOT),
                ('-' | '|', Some(placement)) if symbol == previous => placement.cells_wide += 1,
                ('-' | '|', _) => {
                    placements.push(PlatformPlacement {
                        cell: (col, row),
                        cells_wide: 1,
                        vertical: symbol == '|',
                    });
                }
                _ => {
                    let message = format!(
                        "{symbol:?} is not part of a map, which has # ^ S ? - | . and space"
                    );
                    let fault = Finding::new("char", file, line_number(row as usize), message);
                    report.add_error(fault.at_column(col as u32 + 1));
                }
            }
            previous = symbol;
        }
    }
    let drawn = lines.iter().map(|line| width(&line.trim_end())).max().unwrap_or(0);
    if let Some(line) = lines.iter().position(|line| width(line) == cols).filter(|_| drawn < cols) {
        let message = format!(
            "spaces at the end of this line widen the map from {drawn} to {cols} columns; remove \
             them, or write . for air that is meant"
        );
        report.warn("trailing-space", file, line_number(line), message);
    }
    Map::new(file, grid, &placements, report)
}
