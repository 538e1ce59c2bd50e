//! Who may see what. Every list, download, socket and wall asks here.
//!
//! | To see | A viewer must |
//! | --- | --- |
//! | a match, as a room, a replay or a leaderboard's row | have taken part, or pass [`shows_to`] |
//! | a hosted match | know its room's code or its id; lists show it only once the instructor has listed it |
//! | a bot's notes in a replay | have played that seat, or have handed in its bot |
//! | a replay's seed and inputs | wait until its contest no longer needs them kept secret |
//! | the pack's files in a replay | be its author, unless the pack ships with Labcade |
//! | an upload's files | be its author |
//! | a draft, or the replay of its run | be its author, even if they are staff |
//! | a contest or a hand-in | be in its class |
//! | a submission and its visible checks | have handed it in, or be in that team |
//! | a person's name | get it from [`name_for`] or [`author_for`] |
//!
//! The instructor and assistants see everything else.

use std::sync::Arc;

use labcade_engine::Viewer;
use labcade_match::MatchFacts;
use labcade_storage::store::{
    HostedProgram, MatchTag, Player, Store, StoreSnapshot, StoredPack,
    contests::{Contest, REMOVED_NAME, Rules},
};

use super::{accounts::INSTRUCTOR_ID, contests::Contests, packs::is_shipped, text::short_name};

/// Decides who may see a match, whether it is running or finished.
pub struct Visibility {
    store: Arc<Store>,
    contests: Arc<Contests>,
}

/// What a viewer gets of a replay, beyond its scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReplayAccess {
    /// The viewer gets the seed and the inputs.
    pub seed: bool,
    /// The viewer gets the pack's files.
    pub pack: bool,
}

impl Visibility {
    pub(crate) fn new(store: &Arc<Store>, contests: &Arc<Contests>) -> Self {
        Self { store: store.clone(), contests: contests.clone() }
    }

    /// Decides how much of a replay a viewer may download. Returns `None` if the viewer must be
    /// told that there is no such replay.
    pub fn replay_access(
        &self,
        viewer: &Viewer,
        facts: Option<&MatchFacts>,
    ) -> Option<ReplayAccess> {
        let Some(facts) = facts.filter(|_| !is_instructor(viewer)) else {
            return is_instructor(viewer).then_some(ReplayAccess { seed: true, pack: true });
        };
        self.may_see_match(viewer, facts).then(|| ReplayAccess {
            seed: !self.hides_seed(viewer, facts),
            pack: self.may_have_pack(viewer, facts),
        })
    }

    /// Returns true if a viewer may watch a replay. Only the instructor may watch one that has no
    /// facts. This never blocks.
    pub fn may_see_replay(&self, viewer: &Viewer, facts: Option<&MatchFacts>) -> bool {
        facts.map_or(is_instructor(viewer), |facts| self.may_see_match(viewer, facts))
    }

    /// Returns true if a viewer may see a match. Its own players always may. This never blocks.
    pub fn may_see_match(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        Observer::new(viewer, &self.store.snapshot())
            .may_see(facts, &MatchTag::parse(facts.tag.as_deref()))
    }

    /// Returns true if the match belongs to a contest whose seed students must not learn yet.
    pub(crate) fn hides_seed(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        let attempt = MatchTag::parse(facts.tag.as_deref()).contest;
        !is_instructor(viewer) && attempt.is_some_and(|it| self.contests.has_secrets(&it.id))
    }

    /// A pack's files may hold its solution, so even a shipped pack's are kept back while any
    /// contest on it has secrets.
    fn may_have_pack(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        let (tag, snapshot) = (MatchTag::parse(facts.tag.as_deref()), self.store.snapshot());
        let mut uploads = tag.uploads.iter().filter_map(|version| snapshot.credit(version));
        let is_on_pack =
            |contest: &&Contest| MatchTag::parse(contest.tag.as_deref()).edition == tag.edition;
        tag.program.is_some()
            || uploads.any(|upload| !upload.fighter && is_player(viewer, upload.owner))
            || (is_shipped(&tag.edition)
                && !snapshot
                    .contests
                    .iter()
                    .filter(is_on_pack)
                    .any(|it| self.contests.has_secrets(&it.id)))
    }
}

/// One viewer at one moment. A list makes one for all its rows, which spares a look-up for each.
pub(crate) struct Observer<'a> {
    pub viewer: &'a Viewer,
    pub snapshot: &'a StoreSnapshot,
    /// The id of the viewer's class.
    pub class: &'a str,
}

impl<'a> Observer<'a> {
    pub fn new(viewer: &'a Viewer, snapshot: &'a StoreSnapshot) -> Self {
        Self { viewer, snapshot, class: class_of(viewer, snapshot) }
    }

    /// Does what [`Visibility::may_see_match`] does, with the tag already parsed.
    pub fn may_see(&self, facts: &MatchFacts, tag: &MatchTag) -> bool {
        tag.program.is_some() || self.took_part(facts) || self.is_shown(tag)
    }

    /// Returns true if the viewer's lists show a match. No list has a hosted match that is not
    /// listed, not even the instructor's, since the wall may be showing that list.
    pub fn may_list(&self, facts: &MatchFacts, tag: &MatchTag) -> bool {
        tag.program.as_ref().is_none_or(|program| is_listed(program, self.snapshot))
            && (self.took_part(facts) || self.is_shown(tag))
    }

    pub fn took_part(&self, facts: &MatchFacts) -> bool {
        facts.player_ids.iter().any(|player| is_player(self.viewer, Some(player)))
    }

    /// Applies the rule of [`shows_to`].
    pub fn is_shown(&self, tag: &MatchTag) -> bool {
        let Self { viewer, snapshot, class } = *self;
        if is_instructor(viewer) {
            return true;
        }
        if tag.class.as_ref().is_some_and(|its| its != class) {
            return false;
        }
        let is_open = |version: &String| {
            snapshot.is_approved(version)
                || snapshot.version(version).is_some_and(|(pack, _)| may_open_upload(viewer, pack))
        };
        match tag.contest.as_ref().map(|attempt| (attempt, snapshot.contest(&attempt.id))) {
            Some((_, Some(contest))) => {
                may_see_contest(viewer, contest, snapshot)
                    && !matches!(contest.rules, Rules::Assignment { released: false, .. })
            }
            Some((attempt, None)) if attempt.graded => false,
            _ => !tag.withheld && tag.uploads.iter().all(is_open),
        }
    }
}

/// Returns true if a viewer who took no part in a match may see it.
///
/// A class sees only its own matches. An assignment's are hidden until it is released, and those of
/// a heat or a tournament are shown for as long as it exists. Any other match is hidden if its pack
/// was not on offer, or if it uses a version of another student's upload that is not approved.
pub fn shows_to(tag: &MatchTag, viewer: &Viewer, snapshot: &StoreSnapshot) -> bool {
    Observer::new(viewer, snapshot).is_shown(tag)
}

/// Returns true if the instructor has listed a hosted program, or has approved a handed-in one.
pub(crate) fn is_listed(program: &HostedProgram, snapshot: &StoreSnapshot) -> bool {
    snapshot.hosting.listed_programs.contains(&program.run)
        || snapshot.course.is_offered(&program.run)
}

/// Returns true if a viewer may see a contest and its public standings.
pub(crate) fn may_see_contest(
    viewer: &Viewer,
    contest: &Contest,
    snapshot: &StoreSnapshot,
) -> bool {
    is_instructor(viewer) || contest.class == class_of(viewer, snapshot)
}

/// Returns true if a viewer may read, play and delete any version of an upload.
pub(crate) fn may_open_upload(viewer: &Viewer, pack: &StoredPack) -> bool {
    is_instructor(viewer) || is_player(viewer, pack.owner.as_deref())
}

/// Returns the name under which a viewer sees a person.
pub fn name_for(viewer: &Viewer, person: &Player) -> String {
    if is_masked(viewer, person) { REMOVED_NAME.into() } else { short_name(person.shown_name()) }
}

/// Returns true if a viewer is kept from the names that a person chose, because the person is barred.
pub(crate) fn is_masked(viewer: &Viewer, person: &Player) -> bool {
    person.barred && person.alias.is_none() && !is_instructor(viewer)
}

/// Returns the name of an upload's author, unless it is kept from this viewer. An approved upload
/// is on offer in every class, but only its own class is told who made it.
pub fn author_for(viewer: &Viewer, author: &Player, snapshot: &StoreSnapshot) -> Option<String> {
    let is_known = is_instructor(viewer)
        || is_player(viewer, Some(&author.id))
        || (author.class == class_of(viewer, snapshot) && !snapshot.settings.hide_names);
    (is_known && !is_masked(viewer, author)).then(|| short_name(author.shown_name()))
}

/// Returns true if other players' names must be left out of the standings that this viewer is shown.
pub(crate) fn hides_names(viewer: &Viewer, snapshot: &StoreSnapshot) -> bool {
    snapshot.settings.hide_names && !is_instructor(viewer)
}

/// Returns the id of the class that a viewer is in. That is a student's own class until it is
/// archived, and for anyone else the class that is being taught.
pub(crate) fn class_of<'a>(viewer: &Viewer, snapshot: &'a StoreSnapshot) -> &'a str {
    let student = player_id(viewer).and_then(|id| student(id, snapshot));
    let student = student.filter(|student| snapshot.is_active(&student.class));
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
