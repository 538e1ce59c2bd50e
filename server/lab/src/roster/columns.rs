//! Works out what each column of a roster holds, and which platform wrote it.

use std::collections::BTreeSet;

use super::{
    Corrections, Platform, RosterError,
    headings::{
        Field, MOODLE_IDS, field_of, is_among, mentions, normalize_heading, title_of_grade_column,
    },
    stored::bare_id,
    table::Line,
};
use crate::text::search_key;

/// Beside a column of first names, these hold last names, and the other way round.
const EITHER_NAME: &str = "Name|Nom|Nom de l'étudiant|Nom étudiant|Nom de l'élève|Nom élève|\
    Nombre|Nombre del alumno|Nombre del estudiante|Nome|Naam|Navn|Namn|Jméno|Tên|이름";
/// The ids of these things are not a student's.
const NOT_PEOPLE: &str = "course|class|section|group|team|term|submission|assignment|program|\
    room|seat|row|advisor|instructor|teacher|parent|guardian|tutor|supervisor|partner";

/// A roster's columns, whose indexes count from 0.
#[derive(Debug)]
pub struct Columns {
    /// What each column holds, if it is of any use.
    fields: Vec<Option<Field>>,
    /// The columns that make up a name, in the name's order.
    pub names: Vec<usize>,
    /// The column of student ids.
    pub id: Option<usize>,
    pub platform: Platform,
}

impl Columns {
    /// Reads a header. The rows under it settle what its headings leave open.
    pub fn of(header: &Line, rows: &[Line]) -> Self {
        let headings: Vec<_> = header.cells.iter().map(|cell| normalize_heading(cell)).collect();
        let mut known: Vec<_> = header.cells.iter().map(|cell| field_of(cell)).collect();
        let is_canvas = is_canvas(&headings, rows);
        for (heading, known) in headings.iter().zip(&mut known).filter(|_| is_canvas) {
            let has = |other: &str| headings.iter().any(|it| it == other);
            match (heading.as_str(), known) {
                ("id", Some((field, _))) => *field = Field::CanvasId,
                ("studentid", Some((field, _))) if has("studentsisid") => *field = Field::CanvasId,
                ("userid", Some((field, _))) if has("canvasuserid") => *field = Field::SchoolId,
                _ => {}
            }
        }
        let fields = vec![None; headings.len()];
        let mut columns = Self { fields, names: Vec::new(), id: None, platform: Platform::Plain };
        let mut ranked: Vec<_> =
            known.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))).collect();
        ranked.sort_by_cached_key(|(at, (_, rank))| (filled(rows, *at).next().is_none(), *rank));
        for (at, (field, _)) in ranked {
            columns.claim(at, field);
        }
        for at in (0..known.len()).filter(|at| known[*at].is_none()) {
            if let Some(field) = field_by_content(&header.cells[at], rows, at) {
                columns.claim(at, field);
            }
        }
        // Moodle's grading sheets have an "Identifier" such as "Participant 12".
        if let Some(at) = columns.find(Field::Id)
            && columns.find(Field::Email).is_some()
            && filled(rows, at).next().is_some_and(|id| id.starts_with("Participant "))
        {
            columns.fields[at] = None;
        }
        columns.find_names(&headings, rows);
        columns.id = columns.ids().into_iter().find(|at| filled(rows, *at).next().is_some());
        columns.platform =
            if is_canvas { Platform::Canvas } else { columns.platform(header, &headings) };
        columns
    }

    /// Gives a column its field, unless a better column has it.
    fn claim(&mut self, at: usize, field: Field) {
        let is_free = self.find(field).is_none();
        self.fields[at] =
            if is_free { Some(field) } else { field.is_id().then_some(Field::OtherId) };
    }

    fn find_names(&mut self, headings: &[String], rows: &[Line]) {
        let [full, first, last] =
            [Field::Name, Field::FirstName, Field::LastName].map(|field| self.find(field));
        let either: Vec<_> = EITHER_NAME.split('|').map(normalize_heading).collect();
        let is_either = |at: &usize| either.contains(&headings[*at]);
        let missing = if first.is_some() { Field::LastName } else { Field::FirstName };
        let is_mentioned =
            |at: &usize| self.fields[*at].is_none() && mentions(&headings[*at], missing);
        if let (Some(half), None) | (None, Some(half)) = (first, last)
            && let Some(other) =
                (0..headings.len()).find(is_either).or((0..headings.len()).find(is_mentioned))
        {
            // A "Name" that repeats each first name already is the whole name.
            let repeats = |row: &Line| {
                let [whole, part] = [other, half].map(|at| search_key(row.cell(at)));
                whole.len() > part.len() && whole.contains(&part)
            };
            let mut named = rows.iter().filter(|row| !row.cell(half).is_empty()).peekable();
            if rows.is_empty() || (named.peek().is_some() && !named.all(repeats)) {
                self.fields[other] = Some(missing);
            }
        }
        let parts =
            [Field::FirstName, Field::LastNamePrefix, Field::LastName, Field::SecondLastName];
        let is_paired = [parts[0], parts[2]].iter().all(|field| self.find(*field).is_some());
        self.names = match full {
            Some(full) if !is_paired => vec![full],
            _ => parts.into_iter().filter_map(|field| self.find(field)).collect(),
        };
        // A Vietnamese name ends with the given name.
        if self.names.first().is_some_and(|at| headings[*at] == "ten") {
            self.names.rotate_left(1);
        }
    }

    fn platform(&self, header: &Line, headings: &[String]) -> Platform {
        let has = |list: &str| headings.iter().any(|heading| is_among(heading, list));
        let has_column_ids =
            header.cells.iter().any(|it| it.contains('|') && title_of_grade_column(it).is_some());
        let starts_as_blackboard =
            [Field::LastName, Field::FirstName, Field::Login, Field::SchoolId].map(Some);
        let has_moodle_id = || MOODLE_IDS.split('|').any(|it| has(&normalize_heading(it)));
        if has("orgdefinedid|endoflineindicator") {
            Platform::Brightspace
        } else if self.find(Field::Login).is_some()
            && (has_column_ids
                || has("availability")
                || self.fields.starts_with(&starts_as_blackboard))
        {
            Platform::Blackboard
        } else if self.find(Field::Email).is_some()
            && self.find(Field::LastName).is_some()
            && (has("groups|groupes|gruppen|grupos|gruppi|groepen") || has_moodle_id())
        {
            Platform::Moodle
        } else {
            Platform::Plain
        }
    }

    /// Uses the columns that the instructor chose in place of those that were found.
    pub fn correct(&mut self, corrections: &Corrections) -> Result<(), RosterError> {
        let width = self.fields.len();
        let index = |number: u32| match (number as usize).checked_sub(1) {
            Some(at) if at < width => Ok(at),
            _ => Err(RosterError::in_file(&format!(
                "there is no column {number}; the columns count from 1 to {width}"
            ))),
        };
        let names: Vec<_> =
            corrections.name.iter().map(|it| index(*it)).collect::<Result<_, _>>()?;
        if !names.is_empty() && names != self.names {
            let parts = match names.len() {
                1 => &[Field::Name][..],
                _ => &[Field::FirstName, Field::LastName, Field::SecondLastName],
            };
            for field in self.fields.iter_mut().filter(|it| it.is_some_and(Field::is_name)) {
                *field = None;
            }
            for (at, field) in names.iter().zip(parts) {
                self.fields[*at].get_or_insert(*field);
            }
            self.names = names;
        }
        let id = match corrections.id {
            None => return Ok(()),
            Some(0) => None,
            Some(number) => Some(index(number)?),
        };
        // A platform's headings are sure, but elsewhere the rejected column may be any number.
        if let Some(rejected) = self.id.filter(|_| id != self.id)
            && self.platform == Platform::Plain
            && matches!(self.fields[rejected], Some(Field::SchoolId | Field::Id))
        {
            self.fields[rejected] = Some(Field::OtherId);
        }
        if let Some(at) = id.filter(|at| matches!(self.fields[*at], None | Some(Field::OtherId))) {
            self.claim(at, Field::SchoolId);
        }
        self.id = id;
        Ok(())
    }

    pub fn find(&self, field: Field) -> Option<usize> {
        self.fields.iter().position(|it| *it == Some(field))
    }

    /// Returns a row's cell for a field, which is empty if no column holds that field.
    pub fn cell<'a>(&self, row: &'a Line, field: Field) -> &'a str {
        self.find(field).map_or("", |at| row.cell(at))
    }

    /// Lists the columns that say who a student is, in the file's order.
    pub fn identifying(&self) -> impl Iterator<Item = (usize, Field)> {
        let fields = self.fields.iter().enumerate().filter_map(|(at, field)| Some((at, (*field)?)));
        fields.filter(|(_, field)| *field <= Field::Section)
    }

    /// Lists the columns of ids, the best first.
    pub fn ids(&self) -> Vec<usize> {
        let mut ids: Vec<_> =
            self.identifying().filter(|it| it.1.is_id()).map(|(at, _)| at).collect();
        ids.sort_by_key(|at| self.fields[*at]);
        ids
    }

    /// Returns true if the names are GitHub Classroom's, which stand beside its own identifier.
    pub fn is_github_classroom(&self, header: &Line) -> bool {
        let is_identifier =
            |cell: &String| is_among(&normalize_heading(cell), "identifier|rosteridentifier");
        self.find(Field::Github).is_some()
            && header.cells.iter().any(is_identifier)
            && matches!(self.names[..], [at] if normalize_heading(header.cell(at)) == "name")
    }

    /// Returns true if the names come from a column of first names or of last names alone.
    pub fn has_half_names(&self) -> bool {
        let is_half =
            |at: usize| matches!(self.fields[at], Some(Field::FirstName | Field::LastName));
        matches!(self.names[..], [only] if is_half(only))
    }
}

fn is_canvas(headings: &[String], rows: &[Line]) -> bool {
    const OWN: &str = "sisloginid|sisuserid|studentsisid|sectionsisid|canvasuserid";
    let has = |list: &str| headings.iter().any(|heading| is_among(heading, list));
    // Without the right to see the school's ids, a gradebook has only Student, ID and Section.
    let is_points = |row: &Line| normalize_heading(row.cell(0)) == "pointspossible";
    has(OWN)
        || (has("sisid") && has("loginid"))
        || (has("id") && has("section") && rows.iter().take(3).any(is_points))
}

fn filled(rows: &[Line], at: usize) -> impl Iterator<Item = &str> {
    rows.iter().map(move |row| bare_id(row.cell(at))).filter(|cell| !cell.is_empty())
}

/// Finds e-mail addresses under a heading in any language, and a school's own kind of id, such as
/// "Andrew ID". Either differs from row to row.
fn field_by_content(heading: &str, rows: &[Line], at: usize) -> Option<Field> {
    filled(rows, at).next()?;
    let is_email = |cell: &str| {
        !cell.contains(' ') && cell.split_once('@').is_some_and(|(_, host)| host.contains('.'))
    };
    let words = search_key(heading);
    let field = if filled(rows, at).all(is_email) {
        Field::Email
    } else if words.ends_with(" id") || words.ends_with("_id") || heading.ends_with("ID") {
        Field::OtherId
    } else {
        return None;
    };
    let mut seen = BTreeSet::new();
    let is_own = !NOT_PEOPLE.split('|').any(|thing| words.contains(thing));
    (is_own && filled(rows, at).all(|cell| seen.insert(cell))).then_some(field)
}
