//! What importing a roster would do.

use std::collections::{BTreeMap, BTreeSet};

use labcade_storage::store::{Player, Student};
use serde::Serialize;

use super::{
    Cells, Corrections, Platform, Roster, RosterError, SkippedRow, recognise, table::Table,
};
use crate::text::normalize_text;

/// What importing a file would do. Columns count from 1.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RosterPreview {
    /// The platform whose export this is.
    pub platform: Platform,
    /// The file's columns.
    pub columns: Vec<PreviewColumn>,
    /// The columns that make up a name.
    pub name: Vec<usize>,
    /// The column of student ids.
    pub id: Option<usize>,
    /// Whether the names are first names or last names alone.
    pub half_names: bool,
    /// The students, in the file's order.
    pub students: Vec<PreviewStudent>,
    /// The students of the present roster whom the file leaves out.
    pub dropped: Vec<RosterName>,
    /// The rows that are not taken as students.
    pub skipped: Vec<SkippedRow>,
    /// The first 20 sheets of a workbook that are not read, though they are not empty.
    pub unread_sheets: Vec<String>,
    /// Why the file cannot be imported as it is read now. The lists are then empty.
    pub problem: Option<String>,
    /// The line of a student's row that has that problem.
    pub problem_line: Option<u32>,
}

/// A column of a roster file.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewColumn {
    /// The column's heading.
    pub heading: String,
    /// One of its cells.
    pub example: String,
}

/// A student's name and id on some roster.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RosterName {
    /// The student's name.
    pub name: String,
    /// The student's id, or empty.
    pub student_id: String,
}

/// A student in a roster file.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PreviewStudent {
    /// The number of the student's line.
    pub line: u32,
    /// The name that the student will have.
    pub name: String,
    /// The id that the student will have, or empty.
    pub student_id: String,
    /// Who the student is now, unless they are new.
    pub known_as: Option<RosterName>,
}

impl RosterName {
    fn of(player: &Player) -> Self {
        Self { name: player.name.clone(), student_id: player.student_id.clone() }
    }
}

impl RosterPreview {
    /// Fails only if the file holds no table. Any other fault may be mended by a correction.
    pub(crate) fn new(
        file: &[u8],
        corrections: &Corrections,
        known: &[Player],
        cells: &BTreeMap<String, Cells>,
    ) -> Result<Self, RosterError> {
        let table = Table::read(file, corrections)?;
        let roster = Roster::from_table(&table, corrections);
        let first = roster.as_ref().ok().and_then(|it| it.rows.first()).map_or(0, |row| row.line);
        let rows = || table.rows.iter().filter(|row| row.number >= first).take(20);
        let columns = table.header.cells.iter().enumerate().map(|(at, heading)| {
            let example = rows().map(|row| row.cell(at)).find(|cell| !cell.is_empty());
            let short = |text| format!("{:.40}", normalize_text(text));
            PreviewColumn { heading: short(heading), example: short(example.unwrap_or_default()) }
        });
        let mut preview = Self {
            platform: table.columns.platform,
            columns: columns.collect(),
            name: table.columns.names.iter().map(|at| at + 1).collect(),
            id: table.columns.id.map(|at| at + 1),
            half_names: table.columns.has_half_names(),
            students: Vec::new(),
            dropped: Vec::new(),
            skipped: Vec::new(),
            unread_sheets: table.unread_sheets.iter().take(20).cloned().collect(),
            problem: None,
            problem_line: None,
        };
        if let Err(error) = roster.and_then(|roster| preview.compare(roster, known, cells)) {
            preview.problem_line = error.line.filter(|line| *line > table.header.number);
            preview.problem = Some(table.locate(error).to_string());
        }
        Ok(preview)
    }

    fn compare(
        &mut self,
        roster: Roster,
        known: &[Player],
        cells: &BTreeMap<String, Cells>,
    ) -> Result<(), RosterError> {
        let matched = recognise(&roster.rows, known, cells)?;
        for (row, player) in roster.rows.iter().zip(&matched) {
            let Student { name, student_id, .. } = row.to_student(*player);
            let known_as = player.map(RosterName::of);
            self.students.push(PreviewStudent { line: row.line, name, student_id, known_as });
        }
        let staying: BTreeSet<_> = matched.iter().flatten().map(|player| &player.id).collect();
        let dropped = known.iter().filter(|it| it.position.is_some() && !staying.contains(&it.id));
        self.dropped = dropped.map(RosterName::of).collect();
        self.skipped = roster.skipped;
        Ok(())
    }
}
