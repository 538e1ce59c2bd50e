//! The names and ids by which two rosters are compared.

use std::collections::BTreeSet;

use super::{Cells, headings::Field};
use crate::text::search_key;

/// The kinds of id that a school gives, or that may only number the rows of a list.
pub const NUMBERS: [Field; 2] = [Field::SchoolId, Field::Id];

/// What a row, or a known student, can be recognised by. Letter case is gone from all of it.
pub struct Identity {
    pub name: String,
    /// The name's words without their accents, with the first name first.
    pub words: Vec<String>,
    pub student_id: String,
    pub ids: Vec<(Field, String)>,
}

impl Identity {
    pub fn new(name: &str, student_id: &str, cells: Option<&Cells>) -> Self {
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

    pub fn ids_in<'a>(&'a self, fields: &'a [Field]) -> impl Iterator<Item = &'a str> {
        self.ids.iter().filter(|it| fields.contains(&it.0)).map(|(_, id)| id.as_str())
    }

    /// Returns true if both have ids of these kinds, and share none.
    pub fn differs_in(&self, other: &Self, fields: &[Field]) -> bool {
        let [own, others] = [self, other].map(|it| BTreeSet::from_iter(it.ids_in(fields)));
        !own.is_empty() && !others.is_empty() && own.is_disjoint(&others)
    }

    pub fn differs_in_any(&self, other: &Self, fields: &[Field]) -> bool {
        fields.iter().any(|field| self.differs_in(other, &[*field]))
    }

    /// Returns true if one name has every word of the other.
    pub fn is_named_like(&self, other: &Self) -> bool {
        let covers = |long: &Self, short: &Self| {
            !short.words.is_empty() && short.words.iter().all(|word| long.words.contains(word))
        };
        covers(self, other) || covers(other, self)
    }

    /// Spells the name so that the order of its words makes no difference.
    pub fn sorted_words(&self) -> String {
        let mut words = self.words.clone();
        words.sort();
        words.join(" ")
    }

    /// Lists the ids that are [`NUMBERS`], without their leading zeros.
    pub fn numbers(&self) -> Vec<String> {
        self.ids_in(&NUMBERS).map(|id| id.trim_start_matches('0').into()).collect()
    }

    pub fn forget_numbers(&mut self) {
        if self.numbers().iter().any(|it| it == self.student_id.trim_start_matches('0')) {
            self.student_id.clear();
        }
        self.ids.retain(|(field, _)| !NUMBERS.contains(field));
    }
}
