//! Rosters as learning platforms and spreadsheets save them.

mod headings;
mod table;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, VecDeque},
    fmt,
};

use headings::folded;
use table::{Line, Table};

use super::{identity::tidy_text, secrets::new_personal_code};
use crate::store::{Player, Student, new_id};

/// Room for a gradebook with all its marks.
pub const MAX_ROSTER_BYTES: usize = 8 << 20;
const MAX_STUDENTS: usize = 10_000;
/// Longer than any name or id; a longer cell means that the columns were misread.
const MAX_CELL_CHARS: usize = 200;
/// First cells of the rows that sum a table up.
const SUMMARIES: &[&str] = &["total", "totals", "grandtotal", "average", "pointspossible"];

/// A student as a file gives them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub name: String,
    pub student_id: String,
}

/// Why a roster cannot be read.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: Option<u32>,
    message: String,
}

impl Fault {
    fn whole(message: &str) -> Self {
        Self { line: None, message: message.into() }
    }

    fn at(line: u32, message: String) -> Self {
        Self { line: Some(line), message }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line} of the roster: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// Reads a roster. A student who is listed twice, as for two sections, counts once.
pub fn read(bytes: &[u8]) -> Result<Vec<Row>, Fault> {
    let table = Table::read(bytes)?;
    let above_footer = above_footer(&table).iter();
    let lines: Vec<_> = above_footer.filter(|line| !is_furniture(&table, line)).collect();
    let is_filled = |column: &usize| lines.iter().any(|line| !cell(line, *column).is_empty());
    let id_column = table.columns.ids.iter().copied().find(is_filled);
    let mut rows = Vec::new();
    let mut seen = BTreeMap::new();
    for line in lines {
        let row =
            read_row(&table, line, id_column).map_err(|cause| Fault::at(line.number, cause))?;
        if !row.student_id.is_empty()
            && let Some((number, name)) =
                seen.insert(key(&row.student_id), (line.number, row.name.clone()))
        {
            if key(&name) == key(&row.name) {
                continue;
            }
            let Row { name: other, student_id: id } = row;
            let cause = format!("{other} has the id {id}, but so has {name} on line {number}");
            return Err(Fault::at(line.number, cause));
        }
        rows.push(row);
    }
    match rows.len() {
        0 => Err(Fault::at(table.header.number, "no student comes after this header".into())),
        1..=MAX_STUDENTS => Ok(rows),
        _ => Err(Fault::whole("the roster is over the limit of 10,000 students")),
    }
}

fn cell(line: &Line, column: usize) -> &str {
    line.cells.get(column).map_or("", String::as_str)
}

fn key(text: &str) -> String {
    text.to_lowercase()
}

/// A footer, such as the date of export, follows a gap, fills one cell a row, and reads as no name.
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

/// Whether a row is no student's: a header said again, a sum, a comment or a rule.
fn is_furniture(table: &Table, line: &Line) -> bool {
    let Table { header, columns, .. } = table;
    let first = line.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str);
    let has_no = |columns: &[usize]| columns.iter().all(|column| cell(line, *column).is_empty());
    let name_is =
        |name: &str| columns.names.iter().any(|column| folded(cell(line, *column)) == name);
    let repeats = |column: &usize| folded(cell(line, *column)) == folded(cell(header, *column));
    columns.names.iter().all(repeats)
        || (has_no(&columns.names) && has_no(&columns.ids))
        || SUMMARIES.contains(&folded(first).as_str())
        || first.starts_with("# ")
        || line.cells.iter().all(|cell| cell.chars().all(|c| "-=_+:` ".contains(c)))
        || (columns.canvas && (name_is("studenttest") || name_is("teststudent")))
}

fn read_row(table: &Table, line: &Line, id_column: Option<usize>) -> Result<Row, String> {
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
    let name = tidy_text(&parts.join(" "));
    // Spreadsheets mark text with an apostrophe, and Brightspace its ids with a hash.
    let student_id =
        tidy_text(id_column.map_or("", |id| cell(line, id)).trim_start_matches(['\'', '#']));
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
    Ok(Row { name, student_id })
}

/// What a row and a known student share if they are one person.
type Sign = fn(name: &str, student_id: &str, is_known: bool) -> Option<String>;

/// Gives each row the id and code of the known student that it is, or else new ones.
pub fn merge(rows: Vec<Row>, known: &[Player]) -> Vec<Student> {
    /// The surest sign first. A spreadsheet may have dropped an id's leading zeros, and either
    /// roster may have no ids.
    const SIGNS: [Sign; 4] = [
        |_, id, _| (!id.is_empty()).then(|| key(id)),
        |name, id, _| Some(key(&format!("{name}\n{}", id.trim_start_matches('0')))),
        |name, id, is_known| (!is_known || id.is_empty()).then(|| key(name)),
        |name, id, is_known| (is_known || id.is_empty()).then(|| key(name)),
    ];
    let mut free: Vec<_> = known.iter().filter(|player| player.code.is_some()).map(Some).collect();
    let mut matched = vec![None; rows.len()];
    for sign in SIGNS {
        let mut by_sign = BTreeMap::<_, VecDeque<_>>::new();
        for slot in &mut free {
            if let Some(sign) = slot.and_then(|player| sign(&player.name, &player.student_id, true))
            {
                by_sign.entry(sign).or_default().push_back(slot);
            }
        }
        for (row, player) in rows.iter().zip(&mut matched).filter(|(_, player)| player.is_none()) {
            let sign = sign(&row.name, &row.student_id, false);
            *player = sign.and_then(|sign| by_sign.get_mut(&sign)?.pop_front()?.take());
        }
    }
    let student = |(Row { name, student_id }, known): (Row, Option<&Player>)| Student {
        id: known.map_or_else(new_id, |known| known.id.clone()),
        code: known.and_then(|known| known.code.clone()).unwrap_or_else(new_personal_code),
        name,
        student_id,
    };
    rows.into_iter().zip(matched).map(student).collect()
}
