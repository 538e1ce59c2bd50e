//! Rosters as learning platforms and spreadsheets save them.

mod headings;
mod table;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, VecDeque},
    fmt,
};

use headings::normalize_heading;
use table::{Line, Table};

use labcade_storage::store::{Player, Student, new_id};

use super::{secrets::new_personal_code, text::normalize_text};

/// The largest roster file. It leaves room for a gradebook with all its marks.
pub const MAX_ROSTER_BYTES: usize = 8 << 20;
const MAX_STUDENTS: usize = 10_000;
/// No name or id is this long, so a longer cell means that the columns were misread.
const MAX_CELL_CHARS: usize = 200;
/// A row whose first cell is one of these words sums the table up, and is not a student.
const SUMMARIES: &[&str] = &["total", "totals", "grandtotal", "average", "pointspossible"];

/// One student's row in a roster file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RosterRow {
    /// The student's name.
    pub name: String,
    /// The school's id for the student, or empty.
    pub student_id: String,
}

/// Why a roster cannot be read.
#[derive(Debug, PartialEq, Eq)]
pub struct RosterError {
    /// The number of the line at fault, from 1, unless the whole file is.
    pub line: Option<u32>,
    message: String,
}

impl RosterError {
    fn in_file(message: &str) -> Self {
        Self { line: None, message: message.into() }
    }

    fn at_line(line: u32, message: String) -> Self {
        Self { line: Some(line), message }
    }
}

impl std::error::Error for RosterError {}

impl fmt::Display for RosterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line} of the roster: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// Reads a roster. A student who is listed twice, as for two sections, counts once.
pub fn read(bytes: &[u8]) -> Result<Vec<RosterRow>, RosterError> {
    let table = Table::read(bytes)?;
    let above_footer = above_footer(&table).iter();
    let lines: Vec<_> = above_footer.filter(|line| !is_non_student_row(&table, line)).collect();
    let is_filled = |column: &usize| lines.iter().any(|line| !cell(line, *column).is_empty());
    let id_column = table.columns.ids.iter().copied().find(is_filled);
    let mut rows = Vec::new();
    let mut seen = BTreeMap::new();
    for line in lines {
        let row = read_row(&table, line, id_column)
            .map_err(|cause| RosterError::at_line(line.number, cause))?;
        if !row.student_id.is_empty()
            && let Some((number, name)) =
                seen.insert(fold_case(&row.student_id), (line.number, row.name.clone()))
        {
            if fold_case(&name) == fold_case(&row.name) {
                continue;
            }
            let RosterRow { name: other, student_id: id } = row;
            let cause = format!("{other} has the id {id}, but so has {name} on line {number}");
            return Err(RosterError::at_line(line.number, cause));
        }
        rows.push(row);
    }
    match rows.len() {
        0 => Err(RosterError::at_line(
            table.header.number,
            "no student comes after this header".into(),
        )),
        1..=MAX_STUDENTS => Ok(rows),
        _ => Err(RosterError::in_file("the roster is over the limit of 10,000 students")),
    }
}

fn cell(line: &Line, column: usize) -> &str {
    line.cells.get(column).map_or("", String::as_str)
}

fn fold_case(text: &str) -> String {
    text.to_lowercase()
}

/// Returns the rows above the footer. A footer, such as the date of export, follows a blank line.
/// Each of its rows has one cell, with a digit or a colon in it.
fn above_footer(table: &Table) -> &[Line] {
    let is_remark = |line: &Line| match &line.cells[..] {
        [only] => {
            table.header.cells.len() > 1 && only.contains(|c: char| c.is_ascii_digit() || c == ':')
        }
        _ => false,
    };
    let remarks = table.rows.iter().rev().take_while(|line| is_remark(line)).count();
    let (above, below) = table.rows.split_at(table.rows.len() - remarks);
    let has_gap =
        above.last().zip(below.first()).is_some_and(|(last, next)| next.number > last.number + 1);
    if has_gap { above } else { &table.rows }
}

/// Returns true for a repeated header, a total, a comment, a ruled line or Canvas's test student.
fn is_non_student_row(table: &Table, line: &Line) -> bool {
    let Table { header, columns, .. } = table;
    let first = line.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str);
    let has_no = |columns: &[usize]| columns.iter().all(|column| cell(line, *column).is_empty());
    let name_is = |name: &str| {
        columns.names.iter().any(|column| normalize_heading(cell(line, *column)) == name)
    };
    let repeats = |column: &usize| {
        normalize_heading(cell(line, *column)) == normalize_heading(cell(header, *column))
    };
    columns.names.iter().all(repeats)
        || (has_no(&columns.names) && has_no(&columns.ids))
        || SUMMARIES.contains(&normalize_heading(first).as_str())
        || first.starts_with("# ")
        || line.cells.iter().all(|cell| cell.chars().all(|c| "-=_+:` ".contains(c)))
        || (columns.canvas && (name_is("studenttest") || name_is("teststudent")))
}

fn read_row(table: &Table, line: &Line, id_column: Option<usize>) -> Result<RosterRow, String> {
    let (found, headed) = (line.cells.len(), table.header.cells.len());
    let separator = table.separator;
    if line
        .cells
        .iter()
        .any(|cell| cell.contains('\n') && cell.contains(separator) && cell.lines().count() > 1)
        && found < headed
    {
        return Err("a quotation mark opens here and is not closed".into());
    }
    if found > headed && separator != '\t' {
        return Err(format!(
            "there are {found} cells under {headed} headings; put a name that holds \"{separator}\" in quotation marks"
        ));
    }
    let parts: Vec<_> = table.columns.names.iter().map(|column| cell(line, *column)).collect();
    if parts.iter().any(|part| part.contains('\n') && part.contains(separator)) {
        return Err("a quotation mark opens here and is not closed".into());
    }
    let name = normalize_text(&parts.join(" "));
    // Spreadsheets mark text with an apostrophe, and Brightspace its ids with a hash.
    let student_id =
        normalize_text(id_column.map_or("", |id| cell(line, id)).trim_start_matches(['\'', '#']));
    if name.is_empty() {
        return Err(format!("the student with the id \"{student_id:.40}\" has no name"));
    }
    if name.chars().count().max(student_id.chars().count()) > MAX_CELL_CHARS {
        return Err(format!("a name or an id is over the limit of {MAX_CELL_CHARS} characters"));
    }
    if student_id.contains("E+") && student_id.replace(',', ".").parse::<f64>().is_ok() {
        return Err(format!(
            "a spreadsheet has shortened the id to {student_id}; format that column as text and save again"
        ));
    }
    Ok(RosterRow { name, student_id })
}

/// Computes a key that a new row and a known student share if they are the same person. `is_known`
/// says which of the two is being asked about.
type MatchKey = fn(name: &str, student_id: &str, is_known: bool) -> Option<String>;

/// Turns rows into students. A row that matches a known student keeps that student's id and
/// personal code, and any other row gets new ones.
pub fn merge(rows: Vec<RosterRow>, known: &[Player]) -> Vec<Student> {
    /// The surest key comes first. A spreadsheet may have dropped an id's leading zeros, and either
    /// roster may have no ids.
    const MATCH_KEYS: [MatchKey; 4] = [
        |_, id, _| (!id.is_empty()).then(|| fold_case(id)),
        |name, id, _| Some(fold_case(&format!("{name}\n{}", id.trim_start_matches('0')))),
        |name, id, is_known| (!is_known || id.is_empty()).then(|| fold_case(name)),
        |name, id, is_known| (is_known || id.is_empty()).then(|| fold_case(name)),
    ];
    let mut unmatched: Vec<_> =
        known.iter().filter(|player| player.code.is_some()).map(Some).collect();
    let mut matched = vec![None; rows.len()];
    for key_of in MATCH_KEYS {
        let mut by_key = BTreeMap::<_, VecDeque<_>>::new();
        for slot in &mut unmatched {
            if let Some(key) =
                slot.and_then(|player| key_of(&player.name, &player.student_id, true))
            {
                by_key.entry(key).or_default().push_back(slot);
            }
        }
        for (row, player) in rows.iter().zip(&mut matched).filter(|(_, player)| player.is_none()) {
            let key = key_of(&row.name, &row.student_id, false);
            *player = key.and_then(|key| by_key.get_mut(&key)?.pop_front()?.take());
        }
    }
    let student = |(RosterRow { name, student_id }, known): (RosterRow, Option<&Player>)| Student {
        id: known.map_or_else(new_id, |known| known.id.clone()),
        code: known.and_then(|known| known.code.clone()).unwrap_or_else(new_personal_code),
        name,
        student_id,
    };
    rows.into_iter().zip(matched).map(student).collect()
}
