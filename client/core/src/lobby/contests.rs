//! Describes a contest in the lobby.

use serde::Deserialize;

use crate::{NewMatch, Target, session::sentence};

/// A row of `/api/contests`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct ContestListing {
    /// The contest's id.
    pub id: String,
    /// The contest's title.
    pub title: String,
    /// `assignment`, `heat` or `tournament`.
    pub kind: String,
    game: String,
    state: String,
    you: Option<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
struct Entry {
    may_enter: bool,
    attempts_left: Option<u32>,
    refusal: Option<String>,
}

impl ContestListing {
    /// Returns the target that enters the contest, if the user may.
    pub fn target(&self) -> Option<Target> {
        self.you.as_ref().filter(|you| you.may_enter)?;
        let options = [("contest".into(), self.id.clone())].into();
        Some(Target::Play(NewMatch { game: self.game.clone(), options, ..NewMatch::default() }))
    }

    /// Says whether the user can enter, or why not.
    pub fn outlook(&self) -> String {
        match &self.you {
            Some(Entry { may_enter: true, attempts_left: Some(left), .. })
                if self.kind == "assignment" =>
            {
                format!("{left} attempt{} left", if *left == 1 { "" } else { "s" })
            }
            Some(Entry { may_enter: true, .. }) => "Open to you".into(),
            Some(Entry { refusal: Some(why), .. }) => sentence(why),
            _ => sentence(&self.state),
        }
    }
}
