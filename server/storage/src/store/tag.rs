//! What the lab attaches to each match that it plans.

use std::collections::BTreeMap;

use labcade_shared::Seat;
use serde::{Deserialize, Serialize};

use super::contests::AttemptId;

/// The lab's facts about a match. The engine carries the tag as opaque JSON text, and it is stored
/// with the match's journal, replay and result. It names people and uploads by their ids alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct MatchTag {
    /// A hash of the pack's files, so that an edited pack gets a leaderboard of its own.
    pub edition: String,
    /// The ids of the versions of students' packs and fighters that the match uses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uploads: Vec<String>,
    /// The contest attempt that the match is, if it counts for a contest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contest: Option<AttemptId>,
    /// The id of the class that the match was opened in. Older tags have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The id of the version of each uploaded fighter, by its seat.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fighters: BTreeMap<Seat, String>,
    /// Whether the instructor opened the match on a game or pack that was not on offer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
    /// Why the attempt could begin although its contest had closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late: Option<LateEntry>,
    /// Whether the attempt is a guest's. A script can make any number of those.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guest: bool,
    /// The program that ruled the match from its author's machine, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<HostedProgram>,
}

/// One run of a program that hosts a room.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HostedProgram {
    /// The id of the player who hosts it.
    pub host: String,
    /// A random id. The instructor lists a run, so the listing lapses when the program restarts.
    pub run: String,
    /// Whether a worker runs the program. `run` is then the id of its submission.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub handed_in: bool,
}

/// Why an attempt could begin although its contest had closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LateEntry {
    /// The instructor granted it, and it is marked as late.
    Granted,
    /// It stands in for an attempt that the server lost.
    AfterInterruption,
}

impl MatchTag {
    /// Reads a match's tag. A missing or unreadable tag reads as an empty one.
    pub fn parse(text: Option<&str>) -> Self {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// Returns the text for [`Plan::tag`](labcade_match::Plan::tag).
    pub fn text(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
