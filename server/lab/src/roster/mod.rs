//! Rosters as learning platforms and spreadsheets save them.

mod columns;
mod header;
mod headings;
mod identity;
mod matching;
mod non_students;
mod preview;
mod stored;
mod table;
#[cfg(test)]
mod tests;
mod workbook;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

pub(crate) use headings::{Field, title_of_grade_column};
pub use matching::recognise;
pub use non_students::SkipReason;
pub use preview::{PreviewColumn, PreviewStudent, RosterName, RosterPreview};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
pub use stored::{Cells, Platform};
pub(crate) use stored::{Layout, bare_id};
use table::{Line, Table};

use super::text::normalize_text;

/// The largest roster file. It leaves room for a gradebook with all its marks.
pub const MAX_ROSTER_BYTES: usize = 8 << 20;
const MAX_STUDENTS: usize = 10_000;
/// No name or id is this long, so a longer cell means that the columns were misread.
const MAX_CELL_CHARS: usize = 200;

/// What the instructor says about a file, in place of what would be worked out. In a query, a list
/// is separated by commas. Columns and lines count from 1.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Corrections {
    /// The columns that make up a name.
    #[serde(deserialize_with = "numbers")]
    name: Vec<u32>,
    /// The column of student ids, or 0 for none.
    id: Option<u32>,
    /// Whether the file has a row of headings.
    headings: bool,
    /// The lines that are students, whatever they look like.
    #[serde(deserialize_with = "numbers")]
    keep: BTreeSet<u32>,
    /// The lines that are not students.
    #[serde(deserialize_with = "numbers")]
    skip: BTreeSet<u32>,
}

impl Default for Corrections {
    fn default() -> Self {
        let (keep, skip) = Default::default();
        Self { name: Vec::new(), id: None, headings: true, keep, skip }
    }
}

fn numbers<'de, D: Deserializer<'de>, List: FromIterator<u32>>(from: D) -> Result<List, D::Error> {
    let list = String::deserialize(from)?;
    list.split_terminator(',').map(|it| it.trim().parse().map_err(D::Error::custom)).collect()
}

/// What a roster file holds.
#[derive(Debug)]
pub struct Roster {
    /// The students, in the file's order.
    pub rows: Vec<RosterRow>,
    /// The other rows under the header.
    pub skipped: Vec<SkippedRow>,
    pub(crate) layout: Layout,
}

/// One student's row in a roster file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RosterRow {
    /// The number of the row's line, from 1.
    pub line: u32,
    /// The student's name.
    pub name: String,
    /// The school's id for the student, or else another of their ids, or empty.
    pub student_id: String,
    /// The row's identifying cells.
    pub cells: Cells,
    /// Whether the name is from a profile on GitHub, where it may be any nickname.
    has_profile_name: bool,
}

/// A row that is not taken as a student.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SkippedRow {
    /// The number of the row's line, from 1.
    pub line: u32,
    /// The row's first cells.
    pub text: String,
    /// Why it is left out.
    pub reason: SkipReason,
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
        Self { line: (line > 0).then_some(line), message }
    }

    fn too_long() -> Self {
        Self::in_file("the roster is over the limit of 10,000 students")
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

impl Roster {
    /// Reads a roster. A student who is listed twice, as for two sections, counts once.
    pub fn read(file: &[u8], corrections: &Corrections) -> Result<Self, RosterError> {
        let table = Table::read(file, corrections)?;
        Self::from_table(&table, corrections).map_err(|error| table.locate(error))
    }

    fn from_table(table: &Table, corrections: &Corrections) -> Result<Self, RosterError> {
        let Table { header, columns, .. } = table;
        if columns.names.is_empty() {
            let text =
                normalize_text(&header.cells.join(&table.separator.unwrap_or(',').to_string()));
            let cause = format!(
                "no column is headed \"Name\", or \"First name\" and \"Last name\"; this line reads \"{text:.80}\""
            );
            return Err(RosterError::at_line(header.number, cause));
        }
        let (mut rows, mut skipped, mut seen) = (Vec::new(), Vec::new(), BTreeMap::new());
        let mut first_sheets = BTreeMap::new();
        let is_classroom = columns.is_github_classroom(header);
        for (line, reason) in table.rows.iter().zip(non_students::skip_reasons(table)) {
            let chosen = corrections.skip.contains(&line.number).then_some(SkipReason::Chosen);
            if let Some(reason) =
                chosen.or(reason.filter(|_| !corrections.keep.contains(&line.number)))
            {
                skipped.push(SkippedRow::new(line, reason));
                continue;
            }
            let row = read_row(table, line, is_classroom)
                .map_err(|cause| RosterError::at_line(line.number, cause))?;
            let RosterRow { name, student_id: id, .. } = &row;
            // With no id to go by, a name that an earlier sheet has is the same student.
            let sheet = table.sheet_of(line.number);
            if id.is_empty()
                && *first_sheets.entry(name.to_lowercase()).or_insert(sheet) != sheet
                && !corrections.keep.contains(&line.number)
            {
                skipped.push(SkippedRow::new(line, SkipReason::Repeated));
                continue;
            }
            match seen.insert(id.to_lowercase(), (line.number, name.clone())) {
                Some(_) if id.is_empty() => rows.push(row),
                None => rows.push(row),
                Some((_, other)) if other.to_lowercase() == name.to_lowercase() => {
                    skipped.push(SkippedRow::new(line, SkipReason::Repeated));
                }
                Some((number, other)) => {
                    let cause =
                        format!("{name} has the id {id}, but so has {other} on line {number}");
                    return Err(RosterError::at_line(line.number, cause));
                }
            }
            if rows.len() > MAX_STUDENTS {
                return Err(RosterError::too_long());
            }
        }
        if rows.is_empty() {
            return Err(RosterError::at_line(
                header.number,
                "no student comes after this header".into(),
            ));
        }
        let heading = |at| kept_text(header.cell(at));
        let is_grades = |heading: &String| title_of_grade_column(heading).is_some();
        let layout = Layout {
            platform: columns.platform,
            columns: columns.identifying().map(|(at, field)| (field, heading(at))).collect(),
            grade_headings: (0..header.cells.len()).map(heading).filter(is_grades).collect(),
            earlier_grade_headings: Vec::new(),
        };
        Ok(Self { rows, skipped, layout })
    }
}

impl SkippedRow {
    fn new(line: &Line, reason: SkipReason) -> Self {
        let cells = line.cells.iter().filter(|cell| !cell.is_empty()).map(String::as_str);
        let text = normalize_text(&Vec::from_iter(cells.take(5)).join(" · "));
        Self { line: line.number, text: format!("{text:.100}"), reason }
    }
}

/// Returns a cell as it is stored: on one line, and no longer than any platform's can be.
fn kept_text(cell: &str) -> String {
    format!("{:.300}", normalize_text(cell))
}

fn read_row(table: &Table, line: &Line, is_classroom: bool) -> Result<RosterRow, String> {
    let columns = &table.columns;
    if let Some(separator) = table.separator {
        check_cell_count(table, line, separator)?;
    }
    let student_id = normalize_text(student_id(table, line));
    let parts: Vec<_> = columns.names.iter().map(|column| line.cell(*column)).collect();
    let mut name = normalize_text(&parts.join(" "));
    if name.is_empty() {
        name = normalize_text(columns.cell(line, Field::Name));
    }
    // GitHub Classroom has a name only for a student who has linked an account that shows one.
    if name.is_empty() && columns.find(Field::Github).is_some() {
        name.clone_from(&student_id);
    }
    if name.is_empty() {
        return Err(format!("the student with the id \"{student_id:.40}\" has no name"));
    }
    if name.chars().count().max(student_id.chars().count()) > MAX_CELL_CHARS {
        return Err(format!("a name or an id is over the limit of {MAX_CELL_CHARS} characters"));
    }
    if is_shortened(&student_id) {
        return Err(format!(
            "a spreadsheet has shortened the id to {student_id}; format that column as text and save again"
        ));
    }
    let cells = columns.identifying().map(|(at, field)| match line.cell(at) {
        // Many students would share what is left of such an id.
        cell if field.is_id() && is_shortened(cell) => (field, String::new()),
        cell if field.is_id() => (field, kept_text(cell.trim_start_matches('\''))),
        cell => (field, kept_text(cell)),
    });
    let (cells, has_profile_name) = (Cells(cells.collect()), is_classroom && name != student_id);
    Ok(RosterRow { line: line.number, name, student_id, cells, has_profile_name })
}

/// Finds the signs of a quotation mark, or of a separator, that was not meant.
fn check_cell_count(table: &Table, line: &Line, separator: char) -> Result<(), String> {
    let (found, headed) = (line.cells.len(), table.header.cells.len());
    let holds_rows = |(at, cell): (usize, &String)| {
        cell.contains('\n')
            && cell.contains(separator)
            && (found < headed || table.columns.names.contains(&at))
    };
    if line.cells.iter().enumerate().any(holds_rows) {
        return Err("a quotation mark opens here and is not closed".into());
    }
    if found > headed && separator != '\t' {
        return Err(format!(
            "there are {found} cells under {headed} headings; put a name that holds \"{separator}\" in quotation marks"
        ));
    }
    Ok(())
}

/// Returns a row's cell in the column of ids or, where that is blank, its login, address or other id.
fn student_id<'a>(Table { columns, .. }: &Table, line: &'a Line) -> &'a str {
    let Some(id) = columns.id else { return "" };
    let stand_ins = [Field::Login, Field::Email].into_iter().filter_map(|it| columns.find(it));
    let mut cells = [id].into_iter().chain(stand_ins).chain(columns.ids());
    cells
        .find_map(|at| Some(bare_id(line.cell(at))).filter(|id| !id.is_empty()))
        .unwrap_or_default()
}

fn is_shortened(id: &str) -> bool {
    id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok()
}
