//! Who may see which room, replay and upload.
//!
//! The routes ask [`Visibility::replay_access`] before they send a replay. Lists of rooms and
//! replays, and the engine before it lets someone watch, ask [`Visibility::may_see_match`].

use std::sync::Arc;

use labcade_engine::Viewer;
use labcade_match::MatchFacts;
use labcade_storage::store::{
    Player, Store, StoreSnapshot, StoredPack,
    contests::{AttemptId, Rules},
};

use super::{Tag, accounts::INSTRUCTOR_ID, contests::Contests};

/// Decides who may see a match, whether it is running or finished.
pub struct Visibility {
    store: Arc<Store>,
    contests: Arc<Contests>,
}

/// How much of a replay a viewer may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplayAccess {
    /// The viewer is told that there is no such replay.
    Denied,
    /// The viewer may watch the replay, but gets neither its seed nor its inputs.
    WithoutSeed,
    /// The viewer may have the whole file.
    Full,
}

impl Visibility {
    pub(crate) fn new(store: &Arc<Store>, contests: &Arc<Contests>) -> Self {
        Self { store: store.clone(), contests: contests.clone() }
    }

    /// Decides how much of a replay a viewer may download.
    pub fn replay_access(&self, viewer: &Viewer, facts: Option<&MatchFacts>) -> ReplayAccess {
        if !self.may_see_replay(viewer, facts) {
            ReplayAccess::Denied
        } else if facts.is_some_and(|facts| self.hides_seed(viewer, facts)) {
            ReplayAccess::WithoutSeed
        } else {
            ReplayAccess::Full
        }
    }

    /// Returns true if a viewer may watch a replay. Only the instructor may watch one whose facts
    /// were lost. This never blocks.
    pub fn may_see_replay(&self, viewer: &Viewer, facts: Option<&MatchFacts>) -> bool {
        facts.map_or(*viewer == Viewer::Instructor, |facts| self.may_see_match(viewer, facts))
    }

    /// Returns true if a viewer may see a match. Its own players always may. This never blocks.
    pub fn may_see_match(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        facts.player_ids.iter().any(|player| is_player(viewer, Some(player)))
            || Tag::parse(facts.tag.as_deref()).shows_to(viewer, &self.store.snapshot())
    }

    /// Returns true if the match belongs to a contest whose seed students must not learn yet.
    pub(crate) fn hides_seed(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        let attempt = AttemptId::of(facts.tag.as_deref());
        !is_instructor(viewer) && attempt.is_some_and(|it| self.contests.is_seed_secret(&it.id))
    }
}

impl Tag {
    /// Returns true if a viewer who took no part in the match may see it.
    ///
    /// An assignment's matches are hidden until it is released. Outside contests, a match is hidden
    /// if it uses another student's upload that the instructor has not approved.
    pub fn shows_to(&self, viewer: &Viewer, snapshot: &StoreSnapshot) -> bool {
        if is_instructor(viewer) {
            return true;
        }
        if let Some(attempt) = &self.contest {
            let rules = snapshot.contest(&attempt.id).map(|contest| &contest.rules);
            let is_released = matches!(rules, Some(Rules::Assignment { released: true, .. }));
            return !attempt.graded || is_released;
        }
        self.uploads.iter().all(|version| {
            snapshot.version(version).is_some_and(|(pack, version)| {
                Some(version.number) <= pack.approved || is_player(viewer, pack.owner.as_deref())
            })
        })
    }
}

/// Returns true if a viewer may read, play and delete any version of an upload.
pub(crate) fn may_open_upload(viewer: &Viewer, pack: &StoredPack) -> bool {
    is_instructor(viewer) || is_player(viewer, pack.owner.as_deref())
}

/// Returns true if other players' names must be left out of what this viewer is shown.
pub(crate) fn hides_names(viewer: &Viewer, snapshot: &StoreSnapshot) -> bool {
    snapshot.settings.hide_names && !is_instructor(viewer)
}

/// Returns the id of the class whose contests and leaderboards a viewer sees. That is a student's
/// own class, and for anyone else the class that is being taught.
pub(crate) fn class_of<'a>(viewer: &Viewer, snapshot: &'a StoreSnapshot) -> &'a str {
    let student = player_id(viewer).and_then(|id| student(id, snapshot));
    student.map_or(&snapshot.settings.class, |student| &student.class)
}

/// Finds the player with this id, unless that player is a guest.
pub(crate) fn student<'a>(id: &str, snapshot: &'a StoreSnapshot) -> Option<&'a Player> {
    snapshot.players.get(id).filter(|player| player.code.is_some())
}

/// Returns true if the viewer has the admin token, or is playing under it.
pub(crate) fn is_instructor(viewer: &Viewer) -> bool {
    *viewer == Viewer::Instructor || is_player(viewer, Some(INSTRUCTOR_ID))
}

/// Returns true if the viewer is the player with this id.
pub(crate) fn is_player(viewer: &Viewer, id: Option<&str>) -> bool {
    id.is_some() && player_id(viewer) == id
}

/// Returns the viewer's player id, if the viewer has signed in as a player.
pub(crate) fn player_id(viewer: &Viewer) -> Option<&str> {
    match viewer {
        Viewer::Player(id) => Some(id),
        Viewer::Anyone | Viewer::Instructor => None,
    }
}
