//! A class's marks as a file that a learning platform imports. `docs/gradebook.md` is its manual.

mod shapes;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use labcade_storage::{formula::escape_formula, store::Player};
use serde::Serialize;
use shapes::Column;

use crate::{
    Lab, LabError,
    coursework::GradebookColumn,
    roster::{Cells, Field, Layout, Platform, bare_id},
    spreadsheet::optional_cell,
};

/// A class's roster and marks, which can be written in any platform's shape.
pub struct Gradebook {
    class: String,
    /// A roster that an older server imported has none.
    layout: Option<Layout>,
    /// The students of the latest roster, in its order.
    students: Vec<(Player, Cells)>,
    marks: Vec<GradebookColumn>,
}

/// What a gradebook's file would hold.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GradebookSummary {
    /// The class's name.
    pub class: String,
    /// The file's shape.
    pub format: Platform,
    /// How many students have a row.
    pub students: usize,
    /// The titles of the contests that have a column.
    pub contests: Vec<String>,
    /// The students who have no row, since the platform could not tell who they are.
    pub left_out: Vec<String>,
    /// The heading of a column by which the platform can find every student, if there is one.
    pub match_by: Option<String>,
    /// Why the file cannot be written in this shape.
    pub problem: Option<String>,
}

/// A gradebook in one shape.
struct Sheet<'a> {
    format: Platform,
    columns: Vec<Column>,
    /// Each student with their identifying cells.
    rows: Vec<(&'a Player, Vec<String>)>,
    left_out: Vec<&'a Player>,
}

impl Lab {
    /// Reads a class's gradebook, even if the class is archived. `None` is the class being taught.
    pub fn gradebook(&self, class: Option<&str>) -> Result<Gradebook, LabError> {
        let class = self.classes.find(class)?;
        Ok(Gradebook::new(
            class.name,
            Layout::load(&self.store, &class.id)?,
            self.store.players_of(&class.id)?,
            Cells::load(&self.store, &class.id)?,
            self.marks.columns(&class.id)?,
        ))
    }
}

impl Gradebook {
    fn new(
        class: String,
        layout: Option<Layout>,
        players: Vec<Player>,
        mut cells: BTreeMap<String, Cells>,
        marks: Vec<GradebookColumn>,
    ) -> Self {
        let enrolled = players.into_iter().filter(|player| player.position.is_some());
        let students = enrolled.map(|it| (cells.remove(&it.id).unwrap_or_default(), it));
        let students: Vec<_> = students.map(|(cells, player)| (player, cells)).collect();
        // The server may have stopped between storing a roster and storing its columns.
        let layout = layout.filter(|layout| students.iter().all(|(_, cells)| layout.fits(cells)));
        Self { class, layout, students, marks }
    }

    /// Describes the file that [`Gradebook::csv`] would write.
    pub fn summary(&self, format: Option<Platform>) -> GradebookSummary {
        let (sheet, problem) = match self.sheet(format) {
            Ok(sheet) => (Some(sheet), None),
            Err(error) => (None, Some(error.to_string())),
        };
        let left_out = sheet.iter().flat_map(|sheet| &sheet.left_out);
        GradebookSummary {
            class: self.class.clone(),
            format: format.unwrap_or(self.own_format()),
            students: sheet.as_ref().map_or(0, |sheet| sheet.rows.len()),
            contests: self.marks.iter().map(|column| column.title.clone()).collect(),
            left_out: left_out.map(|player| player.name.clone()).collect(),
            match_by: sheet.as_ref().and_then(Sheet::complete_key),
            problem,
        }
    }

    /// Writes the gradebook in a platform's shape, or without one in the roster's.
    ///
    /// # Errors
    /// Fails if the roster lacks the columns by which that platform finds its students.
    pub fn csv(&self, format: Option<Platform>) -> Result<Vec<u8>, LabError> {
        let Sheet { format, columns, rows, .. } = self.sheet(format)?;
        let mut header: Vec<_> = columns.iter().map(|column| column.heading.clone()).collect();
        header.extend(shapes::mark_headings(format, self.layout.as_ref(), &header, &self.marks));
        let mut lines =
            vec![Vec::from_iter(header.iter().map(|it| escape_formula(it).into_owned()))];
        if format == Platform::Canvas {
            let mut line = vec![String::new(); columns.len()];
            line[0] = "    Points Possible".into();
            line.extend(self.marks.iter().map(|column| column.points.to_string()));
            lines.push(line);
        }
        for (player, cells) in rows {
            let cells = cells.iter().zip(&columns).map(|(cell, column)| {
                let is_matched = format != Platform::Plain && column.is_key;
                if is_matched && is_harmless(cell) {
                    cell.clone()
                } else {
                    escape_formula(cell).into()
                }
            });
            let marks = self.marks.iter().map(|column| optional_cell(column.marks.get(&player.id)));
            lines.push(cells.chain(marks).collect());
        }
        if format == Platform::Brightspace {
            for (place, line) in lines.iter_mut().enumerate() {
                line.push(if place == 0 { "End-of-Line Indicator" } else { "#" }.into());
            }
        }
        let mut builder = csv::WriterBuilder::new();
        if format == Platform::Blackboard {
            builder.quote_style(csv::QuoteStyle::Always);
        }
        let mut writer =
            builder.terminator(csv::Terminator::CRLF).from_writer(Vec::from("\u{feff}"));
        lines.iter().try_for_each(|line| writer.write_record(line)).map_err(LabError::internal)?;
        writer.into_inner().map_err(LabError::internal)
    }

    fn own_format(&self) -> Platform {
        self.layout.as_ref().map_or(Platform::Plain, |layout| layout.platform)
    }

    fn sheet(&self, asked: Option<Platform>) -> Result<Sheet<'_>, LabError> {
        if self.students.is_empty() {
            return Err(LabError::conflict(
                "this class has no roster; import one from your learning platform first",
            ));
        }
        if self.layout.is_none() && asked != Some(Platform::Plain) {
            return Err(LabError::conflict(
                "this roster was imported without its identifying columns; import it again, and everyone keeps their code and marks. Until then, only the plain format can be exported",
            ));
        }
        let format = asked.unwrap_or(self.own_format());
        let columns = shapes::columns(format, self.layout.as_ref(), &self.students);
        let (mut rows, mut left_out) = (Vec::new(), Vec::new());
        for (player, cells) in &self.students {
            let cells: Vec<_> = columns.iter().map(|column| column.cell(player, cells)).collect();
            let has_key =
                |(column, cell): (&Column, &String)| column.is_key && !bare_id(cell).is_empty();
            // Canvas finds a student by name too, and asks about anyone that it cannot find.
            if matches!(format, Platform::Plain | Platform::Canvas)
                || columns.iter().zip(&cells).any(has_key)
            {
                rows.push((player, cells));
            } else {
                left_out.push(player);
            }
        }
        if rows.is_empty() {
            return Err(LabError::conflict(format!(
                "{format:?} finds its students by {}, which this roster lacks; import the roster that {format:?} exports",
                shapes::keys_in_words(format)
            )));
        }
        if format == Platform::Moodle {
            // Moodle gives the marks of a row whose chosen column is blank to the student above. If
            // such a row comes first, it refuses the file instead.
            let filled = |cells: &[String]| {
                let keys = columns.iter().zip(cells).filter(|(column, _)| column.is_key);
                keys.filter(|(_, cell)| !bare_id(cell).is_empty()).count()
            };
            rows.sort_by_key(|(_, cells)| filled(cells));
        }
        Ok(Sheet { format, columns, rows, left_out })
    }
}

impl Sheet<'_> {
    /// Returns the heading of a key that every row has. An address is the least likely to be
    /// another system's.
    fn complete_key(&self) -> Option<String> {
        let is_complete =
            |at: usize| self.rows.iter().all(|(_, row)| !bare_id(&row[at]).is_empty());
        let keys = self.columns.iter().enumerate().filter(|(at, it)| it.is_key && is_complete(*at));
        let best = keys.min_by_key(|(_, column)| column.field != Field::Email);
        best.map(|(_, column)| column.heading.clone())
    }
}

/// An apostrophe would spoil an id for its platform. One such as `-ab` or `+1@example.edu` needs
/// none, since a formula of these characters can call nothing.
fn is_harmless(id: &str) -> bool {
    id.chars().all(|c| c.is_alphanumeric() || "._-+@#".contains(c))
}
