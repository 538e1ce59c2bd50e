//! Splits a roster file into a header and rows of cells.

use std::cmp::Reverse;

use labcade_game_api::pack::decode_text;

use super::{Corrections, RosterError, columns::Columns, non_students::is_student_role, workbook};

/// The tab comes first and so wins a tie. No name holds a tab, so a single column stays whole.
const SEPARATORS: [u8; 4] = *b"\t;,|";
/// The header must be within this many rows of the top.
const MAX_ROWS_ABOVE_HEADER: usize = 50;
/// A file may have this many rows, counting those that are not students.
pub const MAX_ROWS: usize = 50_000;
pub const MAX_COLUMNS: usize = 2_000;

#[derive(Clone)]
pub struct Line {
    /// The number of the line, or of a workbook's row, from 1.
    pub number: u32,
    /// The trimmed cells, up to the last one that is not empty.
    pub cells: Vec<String>,
}

impl Line {
    /// Returns `None` if every cell is empty.
    pub fn new<'a>(number: u32, cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut cells: Vec<_> = cells.map(|cell| unquoted(cell.trim()).to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Self { number, cells })
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

pub struct Table {
    /// What stands between cells. A workbook has none.
    pub separator: Option<char>,
    /// In a file with no headings, this is line 0 and its cells are empty.
    pub header: Line,
    pub columns: Columns,
    /// The rows under the header that are not empty.
    pub rows: Vec<Line>,
}

/// One place where the table may be: a workbook's sheet, or a text split at one separator.
enum Sheet<'a> {
    Cells(Vec<Line>),
    Text(&'a str, u8),
}

impl Sheet<'_> {
    fn lines(&self) -> Box<dyn Iterator<Item = Line> + '_> {
        match self {
            Self::Cells(lines) => Box::new(lines.iter().cloned()),
            Self::Text(text, separator) => Box::new(lines(text, *separator)),
        }
    }
}

impl Table {
    /// Reads the table, even if none of its headings is known.
    pub fn read(bytes: &[u8], corrections: &Corrections) -> Result<Self, RosterError> {
        let text;
        let sheets: Vec<_> = if bytes.starts_with(b"PK\x03\x04") {
            workbook::sheets(bytes)?.into_iter().map(Sheet::Cells).collect()
        } else {
            text = decode(bytes)?;
            SEPARATORS.map(|separator| Sheet::Text(&text, separator)).into()
        };
        let mut headers = Vec::new();
        for (place, sheet) in sheets.iter().enumerate() {
            let mut widest = 0;
            for line in sheet.lines().take(MAX_ROWS_ABOVE_HEADER) {
                if line.cells.len() > MAX_COLUMNS {
                    let cause = "this is over the limit of 2,000 columns".into();
                    return Err(RosterError::at_line(line.number, cause));
                }
                let confidence = if corrections.headings { confidence(&line, widest) } else { 0 };
                widest = widest.max(line.cells.len());
                // Of a workbook's sheets the first good one wins, however wide the others are.
                let place = if matches!(sheet, Sheet::Cells(_)) { place } else { 0 };
                let order = (Reverse(confidence), place, Reverse(line.cells.len()), line.number);
                headers.push((order, sheet, line));
            }
        }
        let best = headers.into_iter().min_by_key(|(order, ..)| *order);
        let ((Reverse(confidence), ..), sheet, mut header) =
            best.ok_or_else(|| RosterError::in_file("the file is empty"))?;
        if !corrections.headings {
            header = Line { number: 0, cells: vec![String::new(); header.cells.len()] };
        }
        let below = sheet.lines().filter(|line| line.number > header.number);
        let rows: Vec<_> = below.take(MAX_ROWS + 1).collect();
        if rows.len() > MAX_ROWS {
            return Err(RosterError::too_long());
        }
        let mut columns = Columns::of(&header, &rows);
        if confidence == 0 {
            columns.names.clear();
        }
        if !corrections.headings && corrections.name.is_empty() {
            columns.correct(&Corrections { name: vec![1], ..Corrections::default() })?;
        }
        columns.correct(corrections)?;
        let separator = match sheet {
            Sheet::Cells(_) => None,
            Sheet::Text(_, separator) => Some(char::from(*separator)),
        };
        Ok(Self { separator, header, columns, rows })
    }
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

fn decode(bytes: &[u8]) -> Result<String, RosterError> {
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(RosterError::in_file(
            "this workbook is an old .xls, or has a password; save it as .xlsx or CSV with none",
        ));
    }
    let text = decode_text(bytes);
    // Old programs end a file with Ctrl-Z.
    let text = text.trim_end_matches(['\0', '\x1a']);
    if text.contains('\0') || text.starts_with("%PDF") {
        return Err(RosterError::in_file(
            "this is not a text file; save the roster as CSV in UTF-8",
        ));
    }
    if text.trim_start().starts_with('<') && (text.contains("</t") || text.contains("</T")) {
        return Err(RosterError::in_file(
            "this is a web page, whatever its name; open it in a spreadsheet, and save it as .xlsx or CSV",
        ));
    }
    Ok(text.into())
}

fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().flatten().filter_map(|record| {
        // A record's position is before any blank lines that precede it.
        let position = record.position()?;
        let rest = text.as_bytes().get(position.byte() as usize..)?;
        let blank = rest.iter().take_while(|c| **c == b'\n').count();
        Line::new((position.line() as usize + blank) as u32, record.iter())
    })
}

/// Removes the quotes that the CSV reader leaves: those after a space, and those in a spreadsheet's
/// `="007"`.
fn unquoted(cell: &str) -> &str {
    let inner = cell.strip_prefix("=\"").or_else(|| cell.strip_prefix('"'));
    inner
        .and_then(|inner| inner.strip_suffix('"'))
        .filter(|inner| !inner.contains('"'))
        .map_or(cell, str::trim)
}
