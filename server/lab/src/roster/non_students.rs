//! Finds the rows of a roster that are not students.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::{
    Platform,
    headings::{Field, is_among, normalize_heading},
    stored::bare_id,
    table::{Line, Table},
};
use crate::text::search_key;

/// A row whose first cell is one of these words sums the table up.
const SUMMARIES: &str = "total|totals|grandtotal|average|pointspossible";
/// These head a gradebook's own rows. Some are also names, so only a row with no id is meant.
const LABELS: &str = "date|duedate|points|maxpoints|maximum|outof|classaverage|overallaverage|\
    mean|median|count|moyenne|fecha|puntos|media|promedio|datum|punkte|durchschnitt|summe";
const STUDENT_ROLES: &str = "student|students|learner|pupil|etudiant|etudiante|eleve|estudiante|\
    alumno|alumna|aluno|estudante|studente|teilnehmerin|teilnehmer|studentin|studierender|leerling|\
    kursmitglied|gruppenmitglied|autor";
/// A role that has one of these words is staff's.
const STAFF_ROLES: &str = "instructor|teacher|coteacher|lecturer|professor|faculty|staff|ta|gta|\
    demonstrator|grader|marker|enseignant|enseignante|profesor|profesora|docente|trainer|trainerin|\
    dozent|dozentin|lehrer|lehrerin|docent|leraar|kursadministrator|kursadministratorin|\
    gruppenadministrator|kurstutor|kurstutorin|kursleiter|kursleiterin|lehrende|lehrender";
/// These are staff's too, unless no one is called a student. They may then be roles in a team.
const DOUBTFUL_ROLES: &str = "assistant|tutor|reader|designer|builder|facilitator|observer|owner|\
    admin|administrator|manager|coordinator|tuteur|gestionnaire|gestor|tutorin";
/// A word of a status that starts with one of these says that the student has left.
const WITHDRAWN: &str = "drop|withdr|deleted|unenrol|disenrol|deregist|cancel|tranca|desist|baja|\
    retirad|ritirat|abandon|desinscri|abgemeldet|exmatrikul|storniert|uitgeschreven|отчислен";
/// After one of these, such a word does not say so.
const NOT_WITHDRAWN: &str = "not|no|non|never|nicht|nao|add|pending|may|can|after|reinstated";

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
    let has_students = rows.iter().any(|row| is_student(table, row));
    let is_staff = |row: &Line| {
        !is_student(table, row)
            && (has_role(table, row, STAFF_ROLES)
                || (has_students && has_role(table, row, DOUBTFUL_ROLES)))
    };
    // A class may be made up of assistants.
    let is_all_staff = rows.iter().all(is_staff);
    let reason = |row: &Line, is_about_table: bool| {
        if is_about_table || is_remark(table, row) {
            Some(SkipReason::NotAPerson)
        } else if is_test_student(table, row) {
            Some(SkipReason::TestStudent)
        } else if is_staff(row) && !is_all_staff {
            Some(SkipReason::Staff)
        } else {
            says_withdrawn(status_or_role(table, row, Field::Status))
                .then_some(SkipReason::Withdrawn)
        }
    };
    let mut reasons = Vec::new();
    for rows in rows.chunk_by(|a, b| table.sheet_of(a.number) == table.sheet_of(b.number)) {
        let first_with_id = rows.iter().position(has_id).unwrap_or(0);
        let with_ids = first_with_id..=rows.iter().rposition(has_id).unwrap_or(rows.len());
        let footer = footer_start(table, rows);
        reasons.extend(rows.iter().enumerate().map(|(place, row)| {
            reason(row, place >= footer || (!has_id(row) && is_label(table, row, place, &with_ids)))
        }));
    }
    reasons
}

/// Returns a row's status or its role. A file with only one of those columns may use it for both.
fn status_or_role<'a>(Table { columns, .. }: &Table, row: &'a Line, field: Field) -> &'a str {
    let column = [field, Field::Status, Field::Role].into_iter().find_map(|it| columns.find(it));
    column.map_or("", |at| row.cell(at))
}

fn says_withdrawn(status: &str) -> bool {
    // A column headed "Estado" may hold the states of Mexico.
    let status = search_key(status).replace("baja california", "");
    let words = status.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.take_while(|word| !is_among(word, NOT_WITHDRAWN)).take(6).collect();
    // The words are joined again for the sake of "Un-enrolled".
    let mut endings = (0..words.len()).map(|at| words[at..].concat());
    endings.any(|ending| WITHDRAWN.split('|').any(|start| ending.starts_with(start)))
}

/// Returns true if a sheet's name says that it lists staff, or students who have left.
pub fn is_sheet_of_others(name: &str) -> bool {
    let key = normalize_heading(name);
    says_withdrawn(name) || is_among(key.strip_suffix('s').unwrap_or(&key), STAFF_ROLES)
}

/// A footer, such as the date of export, follows a blank line. Each of its rows has one cell, with a
/// digit or a colon in it.
fn footer_start(table: &Table, rows: &[Line]) -> usize {
    let is_note = |line: &&Line| match &line.cells[..] {
        [only] => {
            table.header.cells.len() > 1 && only.contains(|c: char| c.is_ascii_digit() || c == ':')
        }
        _ => false,
    };
    let start = rows.len() - rows.iter().rev().take_while(is_note).count();
    let (above, below) = rows.split_at(start);
    let has_gap =
        above.last().zip(below.first()).is_some_and(|(last, next)| next.number - 1 > last.number);
    if has_gap { start } else { rows.len() }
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

/// Returns true if a row with no id is about the columns. In any language, a gradebook has such rows
/// above or below those with ids, with a label in place of a name.
fn is_label(table: &Table, row: &Line, place: usize, with_ids: &RangeInclusive<usize>) -> bool {
    let columns = &table.columns;
    let parts = columns.names.iter().filter(|at| !row.cell(**at).is_empty()).count();
    let has_figures = || {
        let last = columns.identifying().last().map_or(0, |(at, _)| at);
        row.cells.iter().skip(last + 1).any(|cell| cell.contains(|c: char| c.is_ascii_digit()))
    };
    match parts {
        0 => true,
        1 => {
            is_among(&normalize_heading(first_cell(row)), LABELS)
                || (columns.platform == Platform::Canvas && place < *with_ids.start())
                || (columns.names.len() > 1 && !with_ids.contains(&place) && has_figures())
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
    let roles = status_or_role(table, row, Field::Role).split([',', ';']);
    roles.map(|role| role.trim().trim_end_matches("Enrollment"))
}

fn is_student(table: &Table, row: &Line) -> bool {
    roles(table, row).any(is_student_role)
}

pub fn is_student_role(role: &str) -> bool {
    is_among(&normalize_heading(role), STUDENT_ROLES)
}

/// Returns true if one of a row's roles has one of these words.
fn has_role(table: &Table, row: &Line, list: &str) -> bool {
    let mut words = roles(table, row).flat_map(|role| role.split([' ', '-', '_', '/']));
    words.any(|word| is_among(&normalize_heading(word), list))
}
