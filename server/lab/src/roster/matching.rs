//! Recognises known students in a new roster, by any of their identifying cells.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use labcade_storage::store::{Player, Student, new_id};

use super::{Cells, RosterRow, headings::Field};
use crate::{secrets::new_personal_code, text::search_key};

/// The kinds of id that name one person wherever they are found, the surest first.
const SURE_IDS: [Field; 5] =
    [Field::SchoolId, Field::CanvasId, Field::Email, Field::Login, Field::Github];
/// A row is compared with this many known students for each key, however many share the key.
const MAX_CANDIDATES: usize = 32;

/// What a row, or a known student, can be recognised by. Letter case is gone from all of it.
struct Identity {
    name: String,
    /// The name's words without their accents, with the first name first.
    words: Vec<String>,
    student_id: String,
    ids: Vec<(Field, String)>,
}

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

impl Identity {
    fn new(name: &str, student_id: &str, cells: Option<&Cells>) -> Self {
        // An older server kept only the student id, whose look must tell its kind.
        let is_number =
            2 * student_id.bytes().filter(u8::is_ascii_digit).count() > student_id.len();
        let guessed = (if is_number { Field::Id } else { Field::Login }, student_id);
        let mut ids: Vec<_> = cells.map_or_else(|| vec![guessed], |cells| cells.ids().collect());
        // GitHub Classroom's identifier is often the name on the school's roster.
        let is_name = |id: &str| id.contains(' ') && !id.contains(|c: char| c.is_ascii_digit());
        let spelled = if is_name(student_id) { student_id } else { name };
        ids.retain(|(_, id)| !id.is_empty() && !is_name(id));
        let ids = ids.into_iter().map(|(field, id)| {
            (if id.contains('@') && field != Field::SchoolId { Field::Email } else { field }, id)
        });
        let plain = search_key(spelled).replace(['\'', '’'], "");
        let words = plain.rsplit(',').flat_map(|part| part.split(|c: char| !c.is_alphanumeric()));
        Self {
            name: name.to_lowercase(),
            words: words.filter(|word| !word.is_empty()).map(String::from).collect(),
            student_id: student_id.to_lowercase(),
            ids: ids.map(|(field, id)| (field, id.to_lowercase())).collect(),
        }
    }

    fn ids_in<'a>(&'a self, fields: &'a [Field]) -> impl Iterator<Item = &'a str> {
        self.ids.iter().filter(|it| fields.contains(&it.0)).map(|(_, id)| id.as_str())
    }

    /// Returns true if both have ids of these kinds, and share none.
    fn differs_in(&self, other: &Self, fields: &[Field]) -> bool {
        let [own, others] = [self, other].map(|it| BTreeSet::from_iter(it.ids_in(fields)));
        !own.is_empty() && !others.is_empty() && own.is_disjoint(&others)
    }

    fn differs_in_any(&self, other: &Self, fields: &[Field]) -> bool {
        fields.iter().any(|field| self.differs_in(other, &[*field]))
    }

    /// Returns true if one name has every word of the other.
    fn is_named_like(&self, other: &Self) -> bool {
        let covers = |long: &Self, short: &Self| {
            !short.words.is_empty() && short.words.iter().all(|word| long.words.contains(word))
        };
        covers(self, other) || covers(other, self)
    }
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
            Self::NameWords => {
                let mut words = words.clone();
                words.sort();
                vec![words.join(" ")]
            }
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
        let is_namesake = || {
            row.differs_in(known, &[Field::SchoolId, Field::Id])
                || row.differs_in_any(known, &SURE_IDS)
        };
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

/// Finds the known student, if any, that each row is. `cells` has the known students' cells, by id.
pub fn recognise<'a>(
    rows: &[RosterRow],
    known: &'a [Player],
    cells: &BTreeMap<String, Cells>,
) -> Vec<Option<&'a Player>> {
    let mut known: Vec<_> = known.iter().filter(|player| player.code.is_some()).collect();
    known.sort_by_key(|player| player.position.is_none());
    let identities: Vec<_> =
        known.iter().map(|it| Identity::new(&it.name, &it.student_id, cells.get(&it.id))).collect();
    let rows: Vec<_> =
        rows.iter().map(|it| Identity::new(&it.name, &it.student_id, Some(&it.cells))).collect();
    let (mut matched, mut is_taken) = (vec![None; rows.len()], vec![false; known.len()]);
    let sure = (0..SURE_IDS.len()).map(Pass::SureId);
    let rest = [Pass::StudentId, Pass::AnyId, Pass::Name, Pass::NameWords, Pass::OuterNames];
    for pass in [Pass::Unchanged].into_iter().chain(sure).chain(rest) {
        let mut by_key = BTreeMap::<_, VecDeque<_>>::new();
        for (at, identity) in identities.iter().enumerate().filter(|(at, _)| !is_taken[*at]) {
            for key in pass.keys(identity) {
                by_key.entry(key).or_default().push_back(at);
            }
        }
        for (row, player) in rows.iter().zip(&mut matched).filter(|(_, player)| player.is_none()) {
            let found = pass.keys(row).iter().find_map(|key| {
                let candidates = by_key.get_mut(key)?;
                let fits = |at: &usize| !is_taken[*at] && pass.accepts(row, &identities[*at]);
                let place = candidates.iter().take(MAX_CANDIDATES).position(fits)?;
                candidates.remove(place)
            });
            if let Some(at) = found {
                (*player, is_taken[at]) = (Some(known[at]), true);
            }
        }
    }
    matched
}

impl RosterRow {
    /// Makes the student of this row. A known student keeps their id and personal code.
    pub fn to_student(&self, known: Option<&Player>) -> Student {
        // An identifier that only stands in for a name does not replace a real one.
        let named = known.filter(|_| self.name == self.student_id && !self.name.contains(' '));
        Student {
            id: known.map_or_else(new_id, |known| known.id.clone()),
            code: known.and_then(|known| known.code.clone()).unwrap_or_else(new_personal_code),
            name: named.map_or(&self.name, |known| &known.name).clone(),
            student_id: self.student_id.clone(),
        }
    }
}
