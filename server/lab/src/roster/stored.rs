//! A roster's identifying columns as the store keeps them. Their JSON is a stored format.

use std::collections::BTreeMap;

use labcade_storage::store::Store;
use serde::{Deserialize, Serialize};

use super::headings::{Field, is_among};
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

    /// Returns the cell of a field as it was imported, or nothing.
    pub(crate) fn get(&self, field: Field) -> &str {
        self.0.iter().find(|it| it.0 == field).map_or("", |(_, cell)| cell)
    }

    /// Lists the ids that are filled in, each as [`bare_id`] gives it.
    pub(crate) fn ids(&self) -> impl Iterator<Item = (Field, &str)> {
        let cells = self.0.iter().map(|(field, cell)| (*field, bare_id(cell)));
        cells.filter(|(field, id)| field.is_id() && !id.is_empty())
    }

    /// Adds the kinds of id that only an earlier roster had, so that they go on being recognised.
    pub(crate) fn with_earlier(mut self, earlier: &Self) -> Self {
        let is_missing = |it: &&(Field, String)| self.0.iter().all(|own| own.0 != it.0);
        let kept: Vec<_> =
            earlier.0.iter().filter(|it| !it.0.is_name()).filter(is_missing).cloned().collect();
        self.0.extend(kept);
        self
    }
}

/// Returns an id without the apostrophe that spreadsheets, or the hash that Brightspace, puts before
/// it. A placeholder such as `n/a` is no id.
pub(crate) fn bare_id(cell: &str) -> &str {
    let id = cell.trim_start_matches(['\'', '#']);
    let is_placeholder = id.len() <= 4 && is_among(&id.to_lowercase(), "-|--|–|—|?|n/a|none|null");
    if is_placeholder { "" } else { id }
}
