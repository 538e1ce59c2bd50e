//! What the lab attaches to a match, and who may therefore see it.

use serde::{Deserialize, Serialize};

use super::identity::INSTRUCTOR;
use crate::{
    authority::Viewer,
    store::{
        Directory,
        contests::{Rules, Ticket},
    },
};

/// Kept as JSON in journals, replays' indexes and results.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Tag {
    /// A hash of the pack's files, so that an edited pack gets a leaderboard of its own.
    pub edition: String,
    /// The versions of the students' packs and fighters that the match uses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uploads: Vec<String>,
    /// What the match counts for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contest: Option<Ticket>,
}

impl Tag {
    /// Reads a match's tag.
    pub fn parse(text: Option<&str>) -> Self {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// The text for [`Plan::tag`](crate::authority::Plan::tag).
    pub fn text(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// Whether a viewer who took no part in the match may see it.
    pub fn shows_to(&self, viewer: &Viewer, directory: &Directory) -> bool {
        if let Some(ticket) = &self.contest {
            let rules = directory.contest(&ticket.id).map(|contest| &contest.rules);
            let is_released = matches!(rules, Some(Rules::Assignment { released: true, .. }));
            return is_instructor(viewer) || !ticket.graded || is_released;
        }
        is_instructor(viewer)
            || self.uploads.iter().all(|version| {
                directory.version(version).is_some_and(|(pack, version)| {
                    Some(version.number) <= pack.approved || is(viewer, pack.owner.as_deref())
                })
            })
    }
}

pub fn is_instructor(viewer: &Viewer) -> bool {
    *viewer == Viewer::Instructor || is(viewer, Some(INSTRUCTOR))
}

/// Whether the viewer is this player.
pub fn is(viewer: &Viewer, player: Option<&str>) -> bool {
    matches!(viewer, Viewer::Player(id) if Some(id.as_str()) == player)
}
