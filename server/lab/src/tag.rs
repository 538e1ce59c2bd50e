//! What the lab attaches to each match that it plans.

use labcade_storage::store::contests::AttemptId;
use serde::{Deserialize, Serialize};

/// The lab's facts about a match. The engine carries the tag as opaque JSON text, and it is stored
/// with the match's journal, replay and result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Tag {
    /// A hash of the pack's files, so that an edited pack gets a leaderboard of its own.
    pub edition: String,
    /// The ids of the versions of students' packs and fighters that the match uses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uploads: Vec<String>,
    /// The contest attempt that the match is, if it counts for a contest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contest: Option<AttemptId>,
}

impl Tag {
    /// Reads a match's tag. A missing or unreadable tag reads as an empty one.
    pub fn parse(text: Option<&str>) -> Self {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// Returns the text for [`Plan::tag`](labcade_match::Plan::tag).
    pub fn text(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
