//! Recognises known students in a new roster, by any of their identifying cells.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use labcade_storage::store::{Player, Student, new_id};

use super::{
    Cells, RosterError, RosterRow,
    headings::Field,
    identity::{Identity, NUMBERS},
    stored::has_lost_zeros,
};
use crate::secrets::new_personal_code;

/// The kinds of id that name one person wherever they are found, the surest first.
const SURE_IDS: [Field; 5] =
    [Field::SchoolId, Field::CanvasId, Field::Email, Field::Login, Field::Github];
/// A row is compared with this many known students for each key, however many share the key.
const MAX_CANDIDATES: usize = 32;

/// One way of pairing rows with known students.
#[derive(Clone, Copy)]
enum Pass {
    Unchanged,
    /// They share the id at this place in [`SURE_IDS`].
    SureId(usize),
    StudentId,
    /// They share an id under different headings, or but for leading zeros or a mail domain.
    AnyId,
    Name,
    /// Their names have the same words, as `Zoé Müller` and `MULLER, ZOE` do.
    NameWords,
    /// Their names differ only in middle names.
    OuterNames,
}

impl Pass {
    /// Lists the keys of which a row and a known student must share one.
    fn keys(self, person: &Identity) -> Vec<String> {
        let Identity { name, words, student_id, ids } = person;
        let mut keys = match self {
            Self::Unchanged if student_id.is_empty() => Vec::new(),
            Self::Unchanged => vec![format!("{name}\n{student_id}")],
            Self::SureId(at) => person.ids_in(&[SURE_IDS[at]]).map(String::from).collect(),
            Self::StudentId => vec![student_id.clone()],
            Self::AnyId => {
                let core =
                    |id: &str| id.split('@').next().map(|it| it.trim_start_matches('0').into());
                ids.iter().filter_map(|(_, id)| core(id)).collect()
            }
            Self::Name => vec![name.clone()],
            Self::NameWords => vec![person.sorted_words()],
            Self::OuterNames => match &words[..] {
                [first, .., last] => vec![format!("{first} {last}")],
                _ => Vec::new(),
            },
        };
        keys.retain(|key| !key.is_empty());
        keys
    }

    /// Decides on two who share a key. Siblings may share an address, a number under one heading may
    /// be another person's under the next, and namesakes have ids of their own.
    fn accepts(self, row: &Identity, known: &Identity) -> bool {
        let is_namesake =
            || row.differs_in(known, &NUMBERS) || row.differs_in_any(known, &SURE_IDS);
        let shares_a_word = || {
            let mut shared = row.ids.iter().filter(|it| known.ids.iter().any(|own| own.1 == it.1));
            shared.any(|(_, id)| id.contains(char::is_alphabetic) || id.len() > 5)
        };
        match self {
            Self::Unchanged => true,
            Self::SureId(at) => {
                row.is_named_like(known) || !row.differs_in_any(known, &SURE_IDS[..at])
            }
            Self::StudentId => row.is_named_like(known) || !row.differs_in_any(known, &SURE_IDS),
            Self::AnyId => {
                row.is_named_like(known)
                    || (shares_a_word() && !row.differs_in_any(known, &SURE_IDS))
            }
            Self::Name | Self::NameWords => !is_namesake(),
            Self::OuterNames => row.is_named_like(known) && !is_namesake(),
        }
    }
}

/// Lists the places of these people under each of their keys.
fn by_key<'a>(
    people: impl Iterator<Item = (usize, &'a Identity)>,
    keys: impl Fn(&Identity) -> Vec<String>,
) -> BTreeMap<String, VecDeque<usize>> {
    let mut places = BTreeMap::<_, VecDeque<_>>::new();
    for (at, person) in people {
        for key in keys(person) {
            places.entry(key).or_default().push_back(at);
        }
    }
    places
}

/// Forgets the numbers that have passed from one person to another, as those of a list do when a row
/// is inserted. Unlike a new name, that leaves one of the two names beside some other number.
fn forget_moved_numbers(rows: &mut [Identity], known: &mut [Identity]) {
    let holders = by_key(known.iter().enumerate(), Identity::numbers);
    let (mut row_stays, mut known_stays) = (vec![false; rows.len()], vec![false; known.len()]);
    let mut clashes = Vec::new();
    for (place, row) in rows.iter().enumerate() {
        for number in row.numbers() {
            for &at in holders.get(&number).into_iter().flatten().take(MAX_CANDIDATES) {
                if row.name == known[at].name || row.is_named_like(&known[at]) {
                    (row_stays[place], known_stays[at]) = (true, true);
                } else {
                    clashes.push((place, at));
                }
            }
        }
    }
    clashes.retain(|&(place, at)| !row_stays[place] || !known_stays[at]);
    let others = |people: &[Identity], stays: &[bool]| -> BTreeSet<_> {
        people.iter().zip(stays).filter(|it| !it.1).map(|it| it.0.sorted_words()).collect()
    };
    let elsewhere = &others(rows, &row_stays) & &others(known, &known_stays);
    let names = clashes.iter().flat_map(|&(place, at)| [&rows[place], &known[at]]);
    let moved: BTreeSet<_> =
        names.map(Identity::sorted_words).filter(|name| elsewhere.contains(name)).collect();
    if moved.is_empty() {
        return;
    }
    // In a renumbered list, a wholly new name beside a number is a new student.
    for (place, at) in clashes {
        if !row_stays[place] && !rows[place].words.iter().any(|it| known[at].words.contains(it)) {
            rows[place].forget_numbers();
        }
    }
    for person in rows.iter_mut().chain(known).filter(|it| moved.contains(&it.sorted_words())) {
        person.forget_numbers();
    }
}

/// Finds the known student, if any, that each row is. `cells` has the known students' cells, by id.
///
/// # Errors
/// Fails if namesakes have ids, but none by which the two rosters can be compared.
pub fn recognise<'a>(
    rows: &[RosterRow],
    known: &'a [Player],
    cells: &BTreeMap<String, Cells>,
) -> Result<Vec<Option<&'a Player>>, RosterError> {
    let mut known: Vec<_> = known.iter().filter(|player| player.code.is_some()).collect();
    known.sort_by_key(|player| player.position.is_none());
    let mut old: Vec<_> =
        known.iter().map(|it| Identity::new(&it.name, &it.student_id, cells.get(&it.id))).collect();
    let mut new: Vec<_> =
        rows.iter().map(|it| Identity::new(&it.name, &it.student_id, Some(&it.cells))).collect();
    forget_moved_numbers(&mut new, &mut old);
    let (mut matched, mut is_taken) = (vec![None; rows.len()], vec![false; known.len()]);
    let sure = (0..SURE_IDS.len()).map(Pass::SureId);
    let rest = [Pass::StudentId, Pass::AnyId, Pass::Name, Pass::NameWords, Pass::OuterNames];
    for pass in [Pass::Unchanged].into_iter().chain(sure).chain(rest) {
        let is_by_name = matches!(pass, Pass::Name | Pass::NameWords | Pass::OuterNames);
        let keys = |person: &Identity| pass.keys(person);
        let mut free = by_key(old.iter().enumerate().filter(|it| !is_taken[it.0]), keys);
        let unmatched = new.iter().enumerate().filter(|it| is_by_name && matched[it.0].is_none());
        let namesakes = by_key(unmatched, keys);
        for (place, row) in new.iter().enumerate() {
            if matched[place].is_some() {
                continue;
            }
            let fits = |at: &usize| !is_taken[*at] && pass.accepts(row, &old[*at]);
            let found = pass.keys(row).into_iter().find_map(|key| {
                let candidates = free.get_mut(&key)?;
                let first = candidates.iter().take(MAX_CANDIDATES).position(fits)?;
                Some((candidates.remove(first)?, key))
            });
            let Some((at, key)) = found else { continue };
            // Where either roster has no ids, the order of the rows is all that there is to go by.
            if is_by_name && !row.ids.is_empty() && !old[at].ids.is_empty() {
                let is_listed = |at: usize| known[at].position.is_some();
                let mut students = free.get(&key).into_iter().flatten().take(MAX_CANDIDATES);
                let mut others = namesakes.get(&key).into_iter().flatten().take(MAX_CANDIDATES);
                if students.any(|it| fits(it) && is_listed(*it) == is_listed(at))
                    || others.any(|&it| {
                        it != place && matched[it].is_none() && pass.accepts(&new[it], &old[at])
                    })
                {
                    let RosterRow { line, name, .. } = &rows[place];
                    let cause = format!(
                        "more than one student is called {name}, and this file has no id that the earlier roster had; import a file that also has one of those ids"
                    );
                    return Err(RosterError::at_line(*line, cause));
                }
            }
            (matched[place], is_taken[at]) = (Some(known[at]), true);
        }
    }
    Ok(matched)
}

impl RosterRow {
    /// Makes the student of this row. A known student keeps their id and personal code.
    pub fn to_student(&self, known: Option<&Player>) -> Student {
        // Neither an identifier that stands in for a name, nor a profile's name, replaces a real one.
        let is_stand_in = |name: &str, id: &str| name == id && !name.contains(' ');
        let named = known.filter(|known| {
            is_stand_in(&self.name, &self.student_id)
                || (self.has_profile_name && !is_stand_in(&known.name, &known.student_id))
        });
        let padded = known.filter(|known| has_lost_zeros(&self.student_id, &known.student_id));
        Student {
            id: known.map_or_else(new_id, |known| known.id.clone()),
            code: known.and_then(|known| known.code.clone()).unwrap_or_else(new_personal_code),
            name: named.map_or(&self.name, |known| &known.name).clone(),
            student_id: padded.map_or(&self.student_id, |known| &known.student_id).clone(),
        }
    }

    /// Makes the cells to store for the student of this row, who had these before.
    pub(crate) fn into_cells(mut self, student: &Student, earlier: &Cells) -> Cells {
        let keeps_name = self.has_profile_name || student.name != self.name;
        for (_, cell) in self.cells.0.iter_mut().filter(|it| keeps_name && it.0 == Field::Name) {
            cell.clone_from(&student.name);
        }
        self.cells.with_earlier(earlier, keeps_name)
    }
}
