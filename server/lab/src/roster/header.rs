//! Weighs the lines at the top of a roster as its header.

use std::collections::BTreeSet;

use super::{
    columns::Columns,
    headings::{Field, field_of},
    non_students::is_student_role,
    table::Line,
};

/// Returns each line that may be the header, with a score that is 0 if it heads no names.
pub fn candidates(top: Vec<Line>) -> Vec<(usize, Line)> {
    let (mut scored, mut widest) = (Vec::<(usize, Line)>::new(), 0);
    for line in top {
        let joined = scored.last().and_then(|(_, upper)| join(upper, &line));
        if joined.is_some() {
            scored.pop();
        }
        let line = joined.unwrap_or(line);
        let score = confidence(&line, widest);
        widest = widest.max(line.cells.len());
        scored.push((score, line));
    }
    // Labels with their values, as in "Name | A | ID | CS101", give way to a row of headings below.
    let mut has_header_below = false;
    for (score, line) in scored.iter_mut().rev().filter(|it| it.0 > 0) {
        let filled = line.cells.iter().filter(|cell| !cell.is_empty());
        let fields: Vec<_> = filled.map(|cell| field(cell)).collect();
        let has_neighbours = fields.windows(2).any(|pair| pair.iter().all(Option::is_some));
        if has_neighbours || 2 * fields.iter().flatten().count() > fields.len() {
            has_header_below |= BTreeSet::from_iter(fields.iter().flatten()).len() > 1;
        } else if has_header_below {
            *score = 0;
        }
    }
    scored
}

fn field(heading: &str) -> Option<Field> {
    field_of(heading).map(|(field, _)| field)
}

/// Makes one line of a header of two rows, in which "Name" spans "Last" and "First".
fn join(upper: &Line, lower: &Line) -> Option<Line> {
    let is_name = |cell: &str| field(cell) == Some(Field::Name);
    if !upper.cells.iter().any(|cell| is_name(cell)) {
        return None;
    }
    let parts = Columns::of(lower, &[]).names;
    let above: Vec<_> =
        parts.iter().map(|at| upper.cell(*at)).filter(|it| !it.is_empty()).collect();
    if parts.len() < 2 || above.is_empty() || !above.into_iter().all(is_name) {
        return None;
    }
    let cells = (0..upper.cells.len().max(lower.cells.len())).map(|at| {
        let (high, low) = (upper.cell(at), lower.cell(at));
        let is_high =
            low.is_empty() || (field(low).is_none() && field(high).is_some_and(Field::is_id));
        if is_high { high } else { low }
    });
    Line::new(lower.number, cells)
}

/// Scores how likely a line is to be the header, rather than a title with the word "name". `widest`
/// is the most cells that a line above it has.
fn confidence(line: &Line, widest: usize) -> usize {
    let columns = Columns::of(line, &[]);
    let has_ids = !columns.ids().is_empty();
    let is_id = |cell: &String| {
        cell.contains('@') || (cell.len() > 2 && cell.bytes().all(|c| c.is_ascii_digit()))
    };
    // In a student's row, "Student" is a role or part of a name, and no heading.
    if let [at] = columns.names[..]
        && !has_ids
        && is_student_role(line.cell(at))
        && (line.cells.iter().any(is_id) || (at > 0 && widest >= line.cells.len()))
    {
        return 0;
    }
    [0, 2, 3][columns.names.len().min(2)] + usize::from(has_ids)
}
