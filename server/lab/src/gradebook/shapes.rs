//! The columns and headings that each platform's importer wants.

use std::collections::BTreeSet;

use labcade_storage::store::Player;

use crate::{
    coursework::GradebookColumn,
    roster::{Cells, Field, Layout, Platform, bare_id, title_of_grade_column},
    text::{normalize_text, same_name},
};

/// Canvas takes a column for one of its own totals if the heading has such a pair of words.
const CANVAS_TOTALS: ([&str; 3], [&str; 4]) =
    (["Current", "Final", "Override"], ["Score", "Points", "Grade", "Status"]);
/// Brightspace allows none of these in the name of a grade item.
const NOT_IN_BRIGHTSPACE: [char; 10] = ['/', '"', '*', '<', '>', '+', '=', '|', ',', '%'];

/// A column that says who a student is.
pub struct Column {
    pub heading: String,
    pub field: Field,
    /// Whether the platform can find a student by it.
    pub is_key: bool,
    /// The column's place in the roster's layout, if it is given back as it was imported.
    imported_at: Option<usize>,
}

impl Column {
    pub fn cell(&self, player: &Player, cells: &Cells) -> String {
        if let Some((_, cell)) = self.imported_at.and_then(|at| cells.0.get(at)) {
            return cell.clone();
        }
        let id = |field| Some(bare_id(cells.get(field))).filter(|id| !id.is_empty());
        match self.field {
            Field::Name => match [Field::LastName, Field::FirstName].map(|it| cells.get(it)) {
                // Only Canvas has an id of its own, and it lists a name this way round.
                [last, first] if id(Field::CanvasId).is_some() && ![last, first].contains(&"") => {
                    format!("{last}, {first}")
                }
                _ => player.name.clone(),
            },
            Field::SchoolId if cells.0.is_empty() => player.student_id.clone(),
            Field::SchoolId => id(Field::SchoolId).or(id(Field::Id)).unwrap_or_default().into(),
            field if field.is_id() => id(field).unwrap_or_default().into(),
            field => cells.get(field).into(),
        }
    }
}

/// Says by what a platform finds its students.
pub fn keys_in_words(format: Platform) -> &'static str {
    match format {
        Platform::Brightspace => "OrgDefinedId or username",
        Platform::Blackboard => "username",
        _ => "ID number, username or e-mail address",
    }
}

fn is_key(format: Platform, field: Field) -> bool {
    match format {
        Platform::Blackboard => field == Field::Login,
        Platform::Brightspace => matches!(field, Field::SchoolId | Field::Login),
        Platform::Moodle => {
            matches!(field, Field::SchoolId | Field::Id | Field::Login | Field::Email)
        }
        Platform::Canvas | Platform::Plain => field.is_id(),
    }
}

/// Lists the columns that come before the marks.
pub fn columns(
    format: Platform,
    layout: Option<&Layout>,
    students: &[(Player, Cells)],
) -> Vec<Column> {
    use Field::{CanvasId, Email, FirstName, LastName, Login, Name, SchoolId, Section};
    let column = |field, heading: &str, imported_at| Column {
        heading: heading.into(),
        field,
        is_key: is_key(format, field),
        imported_at,
    };
    let own = layout.filter(|layout| format == Platform::Plain || format == layout.platform);
    // Canvas and Brightspace take only their own headings, and no further columns.
    if let Some(layout) =
        own.filter(|_| !matches!(format, Platform::Canvas | Platform::Brightspace))
    {
        let imported = layout.columns.iter().enumerate().map(|(at, (field, heading))| {
            let unheaded = if field.is_name() { "Name" } else { "ID" };
            column(*field, if heading.is_empty() { unheaded } else { heading }, Some(at))
        });
        return imported.collect();
    }
    let wanted: &[_] = match format {
        Platform::Canvas => &[
            (Name, "Student"),
            (CanvasId, "ID"),
            (SchoolId, "SIS User ID"),
            (Login, "SIS Login ID"),
            (Section, "Section"),
        ],
        Platform::Moodle => &[
            (Name, "Full name"),
            (SchoolId, "ID number"),
            (Login, "Username"),
            (Email, "Email address"),
        ],
        Platform::Brightspace => &[(SchoolId, "OrgDefinedId"), (Login, "Username")],
        Platform::Blackboard => &[
            (LastName, "Last Name"),
            (FirstName, "First Name"),
            (Login, "Username"),
            (SchoolId, "Student ID"),
        ],
        Platform::Plain => &[(Name, "Name"), (SchoolId, "Student ID")],
    };
    let place = |field| own?.columns.iter().position(|it| it.0 == field);
    let is_used = |column: &Column| {
        format == Platform::Canvas
            || students
                .iter()
                .any(|(player, cells)| !bare_id(&column.cell(player, cells)).is_empty())
    };
    wanted
        .iter()
        .map(|(field, heading)| column(*field, heading, place(*field)))
        .filter(is_used)
        .collect()
}

/// Heads each contest's column. A column that the platform already had keeps its heading,
/// which holds its id. No two headings are alike, counting those in `taken`.
pub fn mark_headings(
    format: Platform,
    layout: Option<&Layout>,
    taken: &[String],
    marks: &[GradebookColumn],
) -> Vec<String> {
    let has_ids = matches!(format, Platform::Canvas | Platform::Blackboard);
    let own = layout.filter(|_| has_ids).map_or(&[][..], |it| it.grade_headings_of(format));
    let mut taken: BTreeSet<_> = taken.iter().map(|heading| heading.to_lowercase()).collect();
    let heading = |column: &GradebookColumn| {
        let is_same = |heading: &&String| {
            title_of_grade_column(heading).is_some_and(|title| same_name(title, &column.title))
        };
        let existing = own.iter().filter(is_same).cloned();
        let title = safe_title(format, &column.title);
        let numbered = (2..).map(|number| format!("{title} - {number}"));
        let mut choices = existing.chain([title.clone()]).chain(numbered);
        let heading = choices.find(|it| taken.insert(it.to_lowercase())).unwrap_or_default();
        if format == Platform::Brightspace { format!("{heading} Points Grade") } else { heading }
    };
    marks.iter().map(heading).collect()
}

/// Changes what a platform would refuse in a title, or would take for something else.
fn safe_title(format: Platform, title: &str) -> String {
    match format {
        Platform::Canvas => {
            // Canvas would read the number in `Lab (2)` as the id of an assignment.
            let mut title = match title_of_grade_column(title) {
                Some(_) => title.replace('(', "[").replace(')', "]"),
                None => title.into(),
            };
            for first in CANVAS_TOTALS.0 {
                for second in CANVAS_TOTALS.1 {
                    let harmless = format!("{first} {}", second.to_lowercase());
                    title = title.replace(&format!("{first} {second}"), &harmless);
                }
            }
            title
        }
        Platform::Brightspace => normalize_text(&title.replace(NOT_IN_BRIGHTSPACE, " ")),
        Platform::Blackboard => title.replace('|', "/"),
        Platform::Moodle | Platform::Plain => title.into(),
    }
}
