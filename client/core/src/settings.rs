//! What a client remembers between runs.

use std::collections::BTreeMap;

use labcade_shared::Name;
use serde::{Deserialize, Serialize};

/// The version of the saved settings' format. Fields may be added without raising it.
const VERSION: u32 = 1;

/// Each of a game's keys, with the buttons that press it.
pub type Bindings = BTreeMap<Name, Vec<Name>>;

/// A user's choices, and the secrets that servers have given them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    /// The name to play under.
    pub name: String,
    /// Whether sound is off.
    pub muted: bool,
    /// A front end's own choices.
    pub preferences: BTreeMap<String, String>,
    /// For each game, the keys that differ from its defaults.
    pub(crate) bindings: BTreeMap<String, Bindings>,
    /// The secrets for each server, by address, so that no server is sent another's secrets.
    pub(crate) servers: BTreeMap<String, Secrets>,
    /// The text of the announcement that the user has dismissed, for as long as it stands.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) dismissed_announcement: String,
    /// The ids of the user's latest contest matches, each with its contest's id.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) contest_matches: Vec<(String, String)>,
    /// The fields that a later release saved. They are written back unchanged.
    #[serde(flatten)]
    unknown: BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Secrets {
    pub player: Option<String>,
    pub lab_code: Option<String>,
    #[serde(skip)]
    pub personal_code: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            name: String::new(),
            muted: false,
            preferences: BTreeMap::new(),
            bindings: BTreeMap::new(),
            servers: BTreeMap::new(),
            dismissed_announcement: String::new(),
            contest_matches: Vec::new(),
            unknown: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub(crate) fn from_json(text: &str) -> Option<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}
