//! A roster's identifying columns as the store keeps them. Their JSON is a stored format.

use std::collections::BTreeMap;

use labcade_storage::store::Store;
use serde::{Deserialize, Serialize};

use super::{
    headings::{Field, is_among},
    identity::NUMBERS,
};
use crate::LabError;

/// The learning platform that wrote a roster, or that is to read a gradebook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are the platforms' names")]
pub enum Platform {
    Canvas,
    Moodle,
    Brightspace,
    Blackboard,
    /// A spreadsheet, or any other platform.
    Plain,
}

/// What a class's latest roster looked like.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub platform: Platform,
    /// The identifying columns with their headings, in the file's order.
    pub columns: Vec<(Field, String)>,
    /// The headings of the platform's own columns of marks, which carry their ids.
    pub grade_headings: Vec<String>,
    /// The same for each platform whose latest such headings came with an earlier roster.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_grade_headings: Vec<(Platform, Vec<String>)>,
}

/// One student's identifying cells: one for each column of the layout that last listed them, and
/// then those that only earlier rosters had.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells(pub(crate) Vec<(Field, String)>);

impl Layout {
    /// Reads a class's layout. A roster that an older server imported has none.
    pub fn load(store: &Store, class: &str) -> Result<Option<Self>, LabError> {
        let json = store.course().roster_layout(class)?;
        json.map(|json| serde_json::from_str(&json).map_err(LabError::internal)).transpose()
    }

    /// Keeps each platform's headings of marks until that platform gives others.
    pub fn with_earlier(mut self, earlier: Option<Self>) -> Self {
        if let Some(earlier) = earlier {
            let mut kept = earlier.earlier_grade_headings;
            kept.push((earlier.platform, earlier.grade_headings));
            kept.retain(|(platform, headings)| {
                !headings.is_empty() && self.grade_headings_of(*platform).is_empty()
            });
            self.earlier_grade_headings = kept;
        }
        self
    }

    /// Returns the latest headings of a platform's own columns of marks.
    pub fn grade_headings_of(&self, platform: Platform) -> &[String] {
        match self.earlier_grade_headings.iter().find(|it| it.0 == platform) {
            Some((_, headings)) => headings,
            None if platform == self.platform => &self.grade_headings,
            None => &[],
        }
    }

    /// Returns true if these cells start with this layout's columns.
    pub fn fits(&self, cells: &Cells) -> bool {
        let fields = cells.0.iter().take(self.columns.len()).map(|(field, _)| field);
        fields.eq(self.columns.iter().map(|(field, _)| field))
    }
}

impl Cells {
    /// Reads the cells of everyone who was ever on a class's roster, by their id.
    pub(crate) fn load(store: &Store, class: &str) -> Result<BTreeMap<String, Self>, LabError> {
        let parse = |json: &str| serde_json::from_str(json).map_err(LabError::internal);
        let stored = store.course().roster_cells(class)?.into_iter();
        stored.map(|(player, json)| Ok((player, parse(&json)?))).collect()
    }

    /// Returns the latest cell of a field that was filled in, or nothing.
    pub(crate) fn get(&self, field: Field) -> &str {
        self.0.iter().find(|it| it.0 == field && is_filled(it)).map_or("", |(_, cell)| cell)
    }

    /// Lists the ids that are filled in, each as [`bare_id`] gives it.
    pub(crate) fn ids(&self) -> impl Iterator<Item = (Field, &str)> {
        let cells = self.0.iter().map(|(field, cell)| (*field, bare_id(cell)));
        cells.filter(|(field, id)| field.is_id() && !id.is_empty())
    }

    /// Adds what only an earlier roster had: other kinds of id, an id's leading zeros, and the parts
    /// of a name that is kept.
    pub(crate) fn with_earlier(mut self, earlier: &Self, keeps_name: bool) -> Self {
        for (_, cell) in self.0.iter_mut().filter(|it| NUMBERS.contains(&it.0)) {
            let id = bare_id(cell);
            let mut numbers = earlier.ids().filter(|it| NUMBERS.contains(&it.0));
            if let Some((_, padded)) = numbers.find(|it| has_lost_zeros(id, it.1)) {
                *cell = cell.replacen(id, padded, 1);
            }
        }
        let is_kept = |it: &&(Field, String)| {
            (keeps_name || !it.0.is_name()) && is_filled(it) && self.get(it.0).is_empty()
        };
        let kept: Vec<_> = earlier.0.iter().filter(is_kept).cloned().collect();
        self.0.extend(kept);
        self
    }
}

fn is_filled((field, cell): &(Field, String)) -> bool {
    if field.is_id() { !bare_id(cell).is_empty() } else { !cell.is_empty() }
}

/// Returns true if `id` is what a spreadsheet makes of `padded`.
pub(super) fn has_lost_zeros(id: &str, padded: &str) -> bool {
    !id.is_empty() && id != padded && id == padded.trim_start_matches('0')
}

/// Returns an id without the apostrophe that spreadsheets, or the hash that Brightspace, puts before
/// it. A placeholder such as `n/a` is no id.
pub(crate) fn bare_id(cell: &str) -> &str {
    let id = cell.trim_start_matches(['\'', '#']);
    let is_placeholder = id.len() <= 4 && is_among(&id.to_lowercase(), "-|--|–|—|?|n/a|none|null");
    if is_placeholder { "" } else { id }
}
