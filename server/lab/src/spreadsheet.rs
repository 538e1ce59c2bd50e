//! CSV that is safe to open in a spreadsheet.

use labcade_storage::formula::escape_formula;

use super::LabError;

/// Writes CSV that is marked as UTF-8, and in which no cell would run as a formula.
pub(crate) fn spreadsheet<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<Vec<u8>, LabError> {
    add_rows(Vec::from("\u{feff}"), [headings.map(String::from)].into_iter().chain(rows))
}

/// Adds rows to part of a [`spreadsheet`].
pub(crate) fn add_rows<const N: usize>(
    part: Vec<u8>,
    rows: impl Iterator<Item = [String; N]>,
) -> Result<Vec<u8>, LabError> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(part);
    for row in rows {
        let cells = row.iter().map(|cell| escape_formula(cell).into_owned());
        writer.write_record(cells).map_err(LabError::internal)?;
    }
    writer.into_inner().map_err(LabError::internal)
}

/// Returns the cell for an optional value, which is empty if there is no value.
pub(crate) fn optional_cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Returns the cell that names the protocol that a player used.
pub(crate) fn protocol_cell(used_json: bool) -> &'static str {
    if used_json { "json" } else { "bincode" }
}
