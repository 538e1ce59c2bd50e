//! Splits a roster file into a header and rows of cells.

use std::cmp::Reverse;

use labcade_game_api::pack::decode_text;

use super::{
    Corrections, RosterError,
    columns::Columns,
    header::candidates,
    headings::{field_of, normalize_heading},
    non_students::is_sheet_of_others,
    workbook,
};
use crate::text::normalize_text;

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
    /// The name of each sheet that was appended to the first, after the number of the line before it.
    /// Lines are numbered on through the sheets, so that a number names one row.
    appended: Vec<(u32, String)>,
    /// The names of a workbook's other sheets that are not empty.
    pub unread_sheets: Vec<String>,
}

/// One place where the table may be: a workbook's sheet, or a text split at one separator.
enum Sheet<'a> {
    Cells(String, Vec<Line>),
    Text(&'a str, u8),
}

impl Sheet<'_> {
    fn lines(&self) -> Box<dyn Iterator<Item = Line> + '_> {
        match self {
            Self::Cells(_, lines) => Box::new(lines.iter().cloned()),
            Self::Text(text, separator) => Box::new(lines(text, *separator)),
        }
    }

    /// Returns the lines that may be the header, each with its score.
    fn candidates(&self, has_headings: bool) -> Result<Vec<(usize, Line)>, RosterError> {
        let mut top = Vec::new();
        for line in self.lines().take(MAX_ROWS_ABOVE_HEADER) {
            if line.cells.len() > MAX_COLUMNS {
                let cause = "this is over the limit of 2,000 columns".into();
                return Err(RosterError::at_line(line.number, cause));
            }
            top.push(line);
        }
        Ok(if has_headings { candidates(top) } else { top.into_iter().map(|it| (0, it)).collect() })
    }
}

impl Table {
    /// Reads the table, even if none of its headings is known.
    pub fn read(bytes: &[u8], corrections: &Corrections) -> Result<Self, RosterError> {
        let text;
        let sheets: Vec<_> = if bytes.starts_with(b"PK\x03\x04") {
            let sheet = |(name, lines): (String, _)| {
                Sheet::Cells(format!("{:.40}", normalize_text(&name)), lines)
            };
            workbook::sheets(bytes)?.into_iter().map(sheet).collect()
        } else {
            text = decode(bytes)?;
            SEPARATORS.map(|separator| Sheet::Text(&text, separator)).into()
        };
        let tops = sheets.iter().map(|sheet| sheet.candidates(corrections.headings));
        let tops = tops.collect::<Result<Vec<_>, _>>()?;
        let headers =
            tops.iter().enumerate().flat_map(|(at, top)| top.iter().map(move |it| (at, it)));
        let best = headers.min_by_key(|(at, (confidence, line))| {
            // Of a workbook's sheets the first good one wins, however wide the others are.
            let place = match &sheets[*at] {
                Sheet::Cells(name, _) => (is_sheet_of_others(name), *at),
                Sheet::Text(..) => (false, 0),
            };
            (Reverse(*confidence), place, Reverse(line.cells.len()), line.number)
        });
        let (chosen, (confidence, header)) =
            best.ok_or_else(|| RosterError::in_file("the file is empty"))?;
        let (sheet, confidence, mut header) = (&sheets[chosen], *confidence, header.clone());
        if !corrections.headings {
            header = Line { number: 0, cells: vec![String::new(); header.cells.len()] };
        }
        let below = sheet.lines().filter(|line| line.number > header.number);
        let mut rows: Vec<_> = below.take(MAX_ROWS + 1).collect();
        let (mut appended, mut unread_sheets) = (Vec::new(), Vec::new());
        let known = header
            .cells
            .iter()
            .enumerate()
            .filter(|it| confidence == 0 || field_of(it.1).is_some());
        let known: Vec<_> = known.map(|(at, cell)| (at, normalize_heading(cell))).collect();
        let is_same = |line: &&Line| {
            corrections.headings
                && known.iter().all(|(at, it)| normalize_heading(line.cell(*at)) == *it)
        };
        for (at, top) in tops.iter().enumerate().filter(|it| it.0 != chosen && !it.1.is_empty()) {
            let Sheet::Cells(name, lines) = &sheets[at] else { continue };
            match top.iter().map(|it| &it.1).find(is_same).filter(|_| !is_sheet_of_others(name)) {
                Some(same) => {
                    let before = rows.last().unwrap_or(&header).number;
                    rows.extend(lines.iter().filter(|it| it.number > same.number).map(|line| {
                        Line {
                            number: before.saturating_add(line.number),
                            cells: line.cells.clone(),
                        }
                    }));
                    appended.push((before, name.clone()));
                }
                None => unread_sheets.push(name.clone()),
            }
        }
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
            Sheet::Cells(..) => None,
            Sheet::Text(_, separator) => Some(char::from(*separator)),
        };
        Ok(Self { separator, header, columns, rows, appended, unread_sheets })
    }

    /// Returns which of the sheets that were read has a line, from 0.
    pub fn sheet_of(&self, line: u32) -> usize {
        self.appended.partition_point(|(before, _)| *before < line)
    }

    /// Adds the sheet and the row to an error whose line is on an appended sheet.
    pub fn locate(&self, mut error: RosterError) -> RosterError {
        if let Some(line) = error.line
            && let Some((before, name)) = self.appended[..self.sheet_of(line)].last()
        {
            let row = line - before;
            error.message = format!("in row {row} of the sheet \"{name}\", {}", error.message);
        }
        error
    }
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
