//! Reads the cells of an `.xlsx` or `.ods` workbook as text.

use std::{
    collections::BTreeMap,
    io::{BufReader, Cursor, Read},
    iter, mem,
};

use xml::{
    ParserConfig,
    attribute::OwnedAttribute,
    reader::XmlEvent::{Characters, EndElement, StartElement},
};
use zip::ZipArchive;

use super::{
    RosterError,
    table::{Line, MAX_COLUMNS, MAX_ROWS},
};

/// Both a workbook's XML and the cells that are made from it must fit in this.
const MAX_UNPACKED_BYTES: usize = 32 << 20;
/// A spreadsheet keeps no more than 15 digits of a number.
const MAX_EXACT_NUMBER: f64 = 1e15;

/// Returns the name of each visible sheet, and those of its rows that are not empty.
pub fn sheets(bytes: &[u8]) -> Result<Vec<(String, Vec<Line>)>, RosterError> {
    let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut parts = Parts { zip, bytes_left: MAX_UNPACKED_BYTES };
    let mut grid = Grid { bytes_left: MAX_UNPACKED_BYTES, ..Grid::default() };
    if parts.has("xl/workbook.xml") {
        read_xlsx(&mut parts, &mut grid)?;
    } else if parts.has("content.xml") {
        read_ods(&mut parts, &mut grid)?;
    } else {
        return Err(RosterError::in_file(
            "this is not an .xlsx or .ods workbook; save the roster as one of those, or as CSV",
        ));
    }
    Ok(grid.sheets)
}

fn damaged(cause: impl ToString) -> RosterError {
    let cause = cause.to_string();
    RosterError::in_file(&format!("this workbook is damaged ({cause:.80}); save it again"))
}

fn spend(bytes_left: &mut usize, bytes: usize) -> Result<(), RosterError> {
    let too_large = || RosterError::in_file("the workbook is over the limit of 32 MiB unpacked");
    *bytes_left = bytes_left.checked_sub(bytes).ok_or_else(too_large)?;
    Ok(())
}

/// What is found in XML. Names have no namespace.
enum Node<'a> {
    Start(&'a str, Attributes<'a>),
    Text(&'a str),
    End(&'a str),
}

#[derive(Clone, Copy)]
struct Attributes<'a>(&'a [OwnedAttribute]);

impl<'a> Attributes<'a> {
    fn get(self, name: &str) -> &'a str {
        self.0.iter().find(|it| it.name.local_name == name).map_or("", |it| &it.value)
    }
}

/// The XML files in a workbook's zip.
struct Parts<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    bytes_left: usize,
}

impl Parts<'_> {
    fn has(&self, path: &str) -> bool {
        self.zip.index_for_name(path).is_some()
    }

    /// Visits each node of a part. A part that is missing has none.
    fn walk(
        &mut self,
        path: &str,
        mut visit: impl FnMut(Node<'_>) -> Result<(), RosterError>,
    ) -> Result<(), RosterError> {
        if !self.has(path) {
            return Ok(());
        }
        let part = self.zip.by_name(path).map_err(damaged)?;
        let size = part.size();
        spend(&mut self.bytes_left, size.try_into().unwrap_or(usize::MAX))?;
        let config = ParserConfig::new().whitespace_to_characters(true).cdata_to_characters(true);
        for event in config.create_reader(BufReader::new(part.take(size))) {
            match event.map_err(damaged)? {
                StartElement { name, attributes, .. } => {
                    visit(Node::Start(&name.local_name, Attributes(&attributes)))?;
                }
                Characters(text) => visit(Node::Text(&text))?,
                EndElement { name } => visit(Node::End(&name.local_name))?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// The sheets so far, and the row that is being read.
#[derive(Default)]
struct Grid {
    sheets: Vec<(String, Vec<Line>)>,
    row: Vec<String>,
    bytes_left: usize,
}

impl Grid {
    fn set(&mut self, column: usize, text: &str) -> Result<(), RosterError> {
        if !text.is_empty() && column < MAX_COLUMNS {
            spend(&mut self.bytes_left, text.len())?;
            self.row.resize(self.row.len().max(column + 1), String::new());
            self.row[column] = text.into();
        }
        Ok(())
    }

    /// Ends a row, which stands for `count` equal rows from `number` on.
    fn end_row(&mut self, number: u32, count: u32) -> Result<(), RosterError> {
        let row = mem::take(&mut self.row);
        let (Some(line), Some((_, sheet))) =
            (Line::new(number, row.iter().map(String::as_str)), self.sheets.last_mut())
        else {
            return Ok(());
        };
        for number in number..number.saturating_add(count) {
            let bytes = line.cells.iter().map(|cell| size_of::<String>() + cell.len()).sum();
            spend(&mut self.bytes_left, bytes)?;
            if sheet.len() > MAX_ROWS {
                return Err(RosterError::too_long());
            }
            sheet.push(Line { number, ..line.clone() });
        }
        Ok(())
    }
}

/// Gathers the text of a cell or of a shared string, without its formula or its reading aid.
#[derive(Default)]
struct CellText {
    text: String,
    is_in_value: bool,
    is_in_reading_aid: bool,
}

impl CellText {
    fn visit(&mut self, node: &Node<'_>) {
        match node {
            Node::Start("t" | "v", _) => self.is_in_value = !self.is_in_reading_aid,
            Node::End("t" | "v") => self.is_in_value = false,
            Node::Start("rPh", _) => self.is_in_reading_aid = true,
            Node::End("rPh") => self.is_in_reading_aid = false,
            Node::Text(text) if self.is_in_value => self.text += text,
            _ => {}
        }
    }

    fn take(&mut self) -> String {
        mem::take(&mut self.text).replace("_x000D_", "")
    }
}

fn read_xlsx(parts: &mut Parts<'_>, grid: &mut Grid) -> Result<(), RosterError> {
    let (mut strings, mut text) = (Vec::new(), CellText::default());
    parts.walk("xl/sharedStrings.xml", |node| {
        match node {
            Node::End("si") => strings.push(text.take()),
            node => text.visit(&node),
        }
        Ok(())
    })?;
    let widths = padded_widths(parts)?;
    for (name, path) in sheet_paths(parts)? {
        grid.sheets.push((name, Vec::new()));
        let (mut row, mut column, mut kind, mut width) = (0_u32, 0_usize, String::new(), 0);
        parts.walk(&path, |node| {
            match node {
                Node::Start("row", it) => {
                    (row, column) = (it.get("r").parse().unwrap_or(row.saturating_add(1)), 0);
                }
                Node::Start("c", it) => {
                    let letters = it.get("r").bytes().take_while(u8::is_ascii_uppercase).take(4);
                    let named = letters.fold(0, |sum, c| sum * 26 + usize::from(c - b'A') + 1);
                    column = named.checked_sub(1).unwrap_or(column);
                    kind = it.get("t").into();
                    let style = it.get("s").parse().ok().and_then(|at: usize| widths.get(at));
                    width = style.copied().unwrap_or(0);
                }
                Node::End("c") => {
                    let value = text.take();
                    match kind.as_str() {
                        "s" => {
                            let shared =
                                value.trim().parse().ok().and_then(|at: usize| strings.get(at));
                            grid.set(column, shared.map_or("", String::as_str))?;
                        }
                        "" | "n" => grid.set(column, &shown_number(value, width))?,
                        "e" => {}
                        _ => grid.set(column, &value)?,
                    }
                    column += 1;
                }
                Node::End("row") => grid.end_row(row, 1)?,
                node => text.visit(&node),
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Lists the visible sheets' names and parts, in the order of their tabs.
fn sheet_paths(parts: &mut Parts<'_>) -> Result<Vec<(String, String)>, RosterError> {
    let (mut targets, mut paths) = (BTreeMap::new(), Vec::new());
    parts.walk("xl/_rels/workbook.xml.rels", |node| {
        if let Node::Start("Relationship", it) = node {
            let target = it.get("Target");
            let path = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), Into::into);
            targets.insert(it.get("Id").to_owned(), path);
        }
        Ok(())
    })?;
    parts.walk("xl/workbook.xml", |node| {
        if let Node::Start("sheet", it) = node
            && matches!(it.get("state"), "" | "visible")
        {
            paths.extend(targets.remove(it.get("id")).map(|path| (it.get("name").into(), path)));
        }
        Ok(())
    })?;
    Ok(paths)
}

/// Returns the digits that each style pads a number to. A format such as `00000` is how a
/// spreadsheet shows an id's leading zeros.
fn padded_widths(parts: &mut Parts<'_>) -> Result<Vec<usize>, RosterError> {
    let (mut formats, mut widths, mut is_in_styles) = (BTreeMap::new(), Vec::new(), false);
    parts.walk("xl/styles.xml", |node| {
        match node {
            Node::Start("numFmt", it) if it.get("formatCode").bytes().all(|c| c == b'0') => {
                formats.insert(it.get("numFmtId").to_owned(), it.get("formatCode").len().min(32));
            }
            Node::Start("cellXfs", _) => is_in_styles = true,
            Node::End("cellXfs") => is_in_styles = false,
            Node::Start("xf", it) if is_in_styles => {
                widths.push(formats.get(it.get("numFmtId")).copied().unwrap_or(0));
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(widths)
}

/// Writes a stored number, such as `1.01E2`, as a spreadsheet shows it.
fn shown_number(stored: String, width: usize) -> String {
    match stored.trim().parse::<f64>() {
        Ok(number) if number.abs() < MAX_EXACT_NUMBER => format!("{number:0width$}"),
        _ => stored,
    }
}

fn read_ods(parts: &mut Parts<'_>, grid: &mut Grid) -> Result<(), RosterError> {
    let (mut row, mut rows, mut column, mut columns) = (1_u32, 1, 0_usize, 1);
    let (mut text, mut is_in_comment) = (String::new(), false);
    parts.walk("content.xml", |node| {
        match node {
            Node::Start("table", it) => {
                grid.sheets.push((it.get("name").into(), Vec::new()));
                row = 1;
            }
            Node::Start("table-row", it) => {
                (rows, column) = (it.get("number-rows-repeated").parse().unwrap_or(1), 0);
            }
            Node::Start("table-cell" | "covered-table-cell", it) => {
                columns = it.get("number-columns-repeated").parse().unwrap_or(1).min(MAX_COLUMNS);
                text.clear();
            }
            Node::Start("annotation", _) => is_in_comment = true,
            Node::End("annotation") => is_in_comment = false,
            Node::Text(part) if !is_in_comment => text += part,
            Node::End("p" | "s" | "tab" | "line-break") => text.push(' '),
            Node::End("table-cell" | "covered-table-cell") => {
                let repeated = iter::repeat_n(text.trim(), columns).take_while(|it| !it.is_empty());
                (column..).zip(repeated).try_for_each(|(at, text)| grid.set(at, text))?;
                column += columns;
            }
            Node::End("table-row") => {
                grid.end_row(row, rows)?;
                row = row.saturating_add(rows);
            }
            _ => {}
        }
        Ok(())
    })
}
