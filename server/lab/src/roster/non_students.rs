//! Finds the rows of a roster that are not students.

use serde::Serialize;

use super::{
    Platform,
    headings::{Field, is_among, normalize_heading},
    stored::bare_id,
    table::{Line, Table},
};

/// A row whose first cell is one of these words sums the table up.
const SUMMARIES: &str = "total|totals|grandtotal|average|pointspossible";
/// These head a gradebook's own rows. Some are also names, so only a row with no id is meant.
const LABELS: &str = "date|duedate|points|maxpoints|maximum|outof|classaverage|overallaverage|\
    mean|median|count|moyenne|fecha|puntos|media|promedio|datum|punkte|durchschnitt|summe";
const STUDENT_ROLES: &str = "student|students|learner|pupil|etudiant|etudiante|eleve|estudiante|\
    alumno|alumna|aluno|estudante|studente|teilnehmerin|teilnehmer|studentin|studierender|leerling";
/// A role that has one of these words is staff's.
const STAFF_ROLES: &str = "instructor|teacher|coteacher|lecturer|professor|faculty|staff|ta|gta|\
    assistant|tutor|demonstrator|grader|marker|reader|designer|builder|facilitator|observer|owner|\
    admin|administrator|manager|coordinator|enseignant|enseignante|tuteur|gestionnaire|profesor|\
    profesora|docente|gestor|trainer|trainerin|dozent|dozentin|tutorin|lehrer|lehrerin|docent|leraar";
const DROPPED: &str = "dropped|withdrawn|withdrew|deleted|unenrolled";

/// Why a row is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    /// It is a heading, a total, a remark, or a gradebook's row of dates or points.
    NotAPerson,
    /// It is the account through which an instructor sees a course as a student.
    TestStudent,
    /// Its role is an instructor's or an assistant's.
    Staff,
    /// Its status says that the student has left the course.
    Withdrawn,
    /// An earlier row has the same student.
    Repeated,
    /// The instructor left it out.
    Chosen,
}

/// Returns, for each of the table's rows, why it is not a student.
pub fn skip_reasons(table: &Table) -> Vec<Option<SkipReason>> {
    let Table { columns, rows, .. } = table;
    let ids = columns.ids();
    let has_id = |row: &Line| ids.iter().any(|at| !bare_id(row.cell(*at)).is_empty());
    let first_with_id = rows.iter().position(has_id).unwrap_or(0);
    let footer = footer_start(table);
    // Where no one is called a student, the roles are those of a team, such as "Designer".
    let has_roles = rows.iter().any(|row| has_role(table, row, STUDENT_ROLES));
    let reason = |(place, row): (usize, &Line)| {
        let status = normalize_heading(columns.cell(row, Field::Status));
        if place >= footer
            || is_remark(table, row)
            || (!has_id(row) && is_label(table, row, place < first_with_id))
        {
            Some(SkipReason::NotAPerson)
        } else if is_test_student(table, row) {
            Some(SkipReason::TestStudent)
        } else if has_roles && is_staff(table, row) {
            Some(SkipReason::Staff)
        } else {
            is_among(&status, DROPPED).then_some(SkipReason::Withdrawn)
        }
    };
    rows.iter().enumerate().map(reason).collect()
}

/// A footer, such as the date of export, follows a blank line. Each of its rows has one cell, with a
/// digit or a colon in it.
fn footer_start(table: &Table) -> usize {
    let is_note = |line: &&Line| match &line.cells[..] {
        [only] => {
            table.header.cells.len() > 1 && only.contains(|c: char| c.is_ascii_digit() || c == ':')
        }
        _ => false,
    };
    let start = table.rows.len() - table.rows.iter().rev().take_while(is_note).count();
    let (above, below) = table.rows.split_at(start);
    let has_gap =
        above.last().zip(below.first()).is_some_and(|(last, next)| next.number - 1 > last.number);
    if has_gap { start } else { table.rows.len() }
}

fn first_cell(row: &Line) -> &str {
    row.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str)
}

/// Returns true for a repeated header, a total, a comment or a ruled line.
fn is_remark(Table { header, columns, .. }: &Table, row: &Line) -> bool {
    let repeats = |at: &usize| {
        !header.cell(*at).is_empty()
            && normalize_heading(row.cell(*at)) == normalize_heading(header.cell(*at))
    };
    columns.names.iter().all(repeats)
        || is_among(&normalize_heading(first_cell(row)), SUMMARIES)
        || first_cell(row).starts_with("# ")
        || row.cells.iter().all(|cell| cell.chars().all(|c| "-=_+:` ".contains(c)))
}

/// Returns true if a row with no id is about the columns. In any language, Canvas and Google
/// Classroom put such rows above the students, with a label in place of a name.
fn is_label(Table { columns, .. }: &Table, row: &Line, is_above_students: bool) -> bool {
    let parts = columns.names.iter().filter(|at| !row.cell(**at).is_empty()).count();
    let has_figures = || {
        let last = columns.identifying().last().map_or(0, |(at, _)| at);
        row.cells.iter().skip(last + 1).any(|cell| cell.contains(|c: char| c.is_ascii_digit()))
    };
    let is_gradebooks =
        || columns.platform == Platform::Canvas || (columns.names.len() > 1 && has_figures());
    match parts {
        0 => true,
        1 => {
            is_among(&normalize_heading(first_cell(row)), LABELS)
                || (is_above_students && is_gradebooks())
        }
        _ => false,
    }
}

fn is_test_student(Table { columns, .. }: &Table, row: &Line) -> bool {
    let name: String = columns.names.iter().map(|at| normalize_heading(row.cell(*at))).collect();
    let names = match columns.platform {
        Platform::Canvas => {
            "teststudent|studenttest|estudiantedeprueba|pruebaestudiantede|etudianttest|testetudiant"
        }
        Platform::Brightspace => "demostudent|studentdemo|zzdemozzstudent|zzstudentzzdemo",
        _ => "",
    };
    (!name.is_empty() && is_among(&name, names))
        || columns.cell(row, Field::Login).to_lowercase().ends_with("_previewuser")
}

/// Lists a row's roles. Moodle separates them with commas, and Canvas writes `TaEnrollment`.
fn roles<'a>(table: &Table, row: &'a Line) -> impl Iterator<Item = &'a str> + use<'a> {
    let roles = table.columns.cell(row, Field::Role).split([',', ';']);
    roles.map(|role| role.trim().trim_end_matches("Enrollment"))
}

fn has_role(table: &Table, row: &Line, list: &str) -> bool {
    roles(table, row).any(|role| is_among(&normalize_heading(role), list))
}

fn is_staff(table: &Table, row: &Line) -> bool {
    let mut words = roles(table, row).flat_map(|role| role.split([' ', '-', '_', '/']));
    words.any(|word| is_among(&normalize_heading(word), STAFF_ROLES))
        && !has_role(table, row, STUDENT_ROLES)
}
