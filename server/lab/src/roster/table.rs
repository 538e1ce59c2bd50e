//! Splits a roster file into a header and rows of cells.

use std::cmp::Reverse;

use labcade_game_api::pack::decode_text;

use super::{RosterError, headings::Columns};

/// The tab comes first and so wins a tie. No name holds a tab, so a single column stays whole.
const SEPARATORS: [u8; 4] = *b"\t;,|";
/// The header must be within this many rows of the top.
const MAX_ROWS_ABOVE_HEADER: usize = 50;

pub struct Line {
    /// The line's number, from 1.
    pub number: u32,
    /// The trimmed cells, up to the last one that is not empty.
    pub cells: Vec<String>,
}

pub struct Table {
    pub separator: char,
    pub header: Line,
    pub columns: Columns,
    /// The rows under the header that are not empty.
    pub rows: Vec<Line>,
}

impl Table {
    pub fn read(bytes: &[u8]) -> Result<Self, RosterError> {
        let text = decode(bytes)?;
        let headers = SEPARATORS.into_iter().flat_map(|separator| {
            let top = lines(&text, separator).take(MAX_ROWS_ABOVE_HEADER);
            top.filter_map(move |line| Some((separator, Columns::of(&line.cells)?, line)))
        });
        let best = headers.min_by_key(|(_, columns, line)| {
            (Reverse(columns.confidence()), Reverse(line.cells.len()), line.number)
        });
        let Some((separator, columns, header)) = best else {
            let first = text.lines().zip(1..).find(|(line, _)| !line.trim().is_empty());
            let (first, number) = first.ok_or_else(|| RosterError::in_file("the file is empty"))?;
            return Err(RosterError::at_line(
                number,
                format!(
                    "no column is headed \"Name\", or \"First name\" and \"Last name\"; this line reads \"{first:.80}\""
                ),
            ));
        };
        let rows = lines(&text, separator).filter(|line| line.number > header.number).collect();
        Ok(Self { separator: separator.into(), header, columns, rows })
    }
}

fn decode(bytes: &[u8]) -> Result<String, RosterError> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(RosterError::in_file(
            "this is a workbook; save it as CSV, or copy its cells and paste them",
        ));
    }
    let text = decode_text(bytes);
    // Old programs end a file with Ctrl-Z.
    let text = text.trim_end_matches(['\0', '\x1a']);
    if text.contains('\0') {
        return Err(RosterError::in_file(
            "this is not a text file; save the roster as CSV in UTF-8",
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
        let blank = text.bytes().skip(position.byte() as usize).take_while(|c| *c == b'\n').count();
        let mut cells: Vec<_> =
            record.iter().map(|cell| unquoted(cell.trim()).to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Line { number: (position.line() as usize + blank) as u32, cells })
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
