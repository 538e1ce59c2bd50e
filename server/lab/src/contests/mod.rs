//! Assignments, heats and tournaments. `docs/contests.md` is their manual.
//!
//! Only the instructor's decisions and the finished attempts are stored. Standings, brackets and
//! the rooms that should be running are computed from those, so a restart needs no recovery here.
//!
//! - [`ContestEditor`] stores what the instructor decides.
//! - [`Contests`] reads how each contest stands, as a `ContestState`.
//! - `ContestEntry` finds the room for a student who enters.
//! - The scheduler opens, starts and closes rooms to match the contests' states.

mod allowance;
pub mod answers;
mod bracket;
mod claims;
mod create;
mod editor;
mod entry;
mod export;
mod marks;
mod planner;
mod programs;
mod scheduler;
mod scoreboard;
mod state;
#[cfg(test)]
mod tests;
mod tournament;
mod view;

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex},
};

use answers::{ContestDetails, ContestStatus, ContestSummary};
use claims::Claims;
pub use create::{NewContest, Timestamp};
pub(crate) use create::{check_range, normalize_title};
pub(crate) use editor::present;
pub use editor::{ContestEditor, ContestUpdate};
pub(crate) use entry::ContestEntry;
use planner::MatchPlanner;
pub(crate) use programs::ProgramBout;
pub(crate) use scheduler::start_scheduler;
use state::{ContestState, LiveRoom};
use tokio::sync::Notify;
use view::ContestView;

use labcade_engine::Viewer;
use labcade_match::MatchFacts;
use labcade_storage::store::{
    Store, StoreError, StoreSnapshot,
    contests::{AttemptId, AttemptNotes, Contest, ContestResults, Rules},
    coursework::{Points, Scale},
    now,
};
use labcade_support::lock;

use super::{
    LabError,
    classes::Classes,
    packs::Offers,
    results::ReplayColumns,
    visibility::{class_of, is_instructor, may_see_contest},
};

/// The lobby lists a heat or a tournament that has ended for this long after it began.
const LISTED_SECONDS: u64 = 12 * 60 * 60;

type StoredResults = (Arc<ContestResults>, Arc<AttemptNotes>);

/// Reads how each contest stands. Everything that it keeps in memory can be rebuilt.
pub struct Contests {
    store: Arc<Store>,
    classes: Arc<Classes>,
    planner: MatchPlanner,
    claims: Claims,
    /// The contests' rooms, as the scheduler last saw them.
    live_rooms: Mutex<Arc<Vec<LiveRoom>>>,
    /// Each contest's results, with the generation of the store at which they were read.
    cached_results: Mutex<HashMap<String, (u64, StoredResults)>>,
    scheduler_wakeup: Arc<Notify>,
}

impl Contests {
    pub(crate) fn new(store: &Arc<Store>, classes: &Arc<Classes>, offers: &Arc<Offers>) -> Self {
        Self {
            store: store.clone(),
            classes: classes.clone(),
            planner: MatchPlanner::new(store, offers),
            claims: Claims::new(store),
            live_rooms: Mutex::default(),
            cached_results: Mutex::default(),
            scheduler_wakeup: Arc::default(),
        }
    }

    /// Lists a class's contests, newest first. With no class, it lists those of the viewer's class.
    pub fn list(
        &self,
        viewer: &Viewer,
        class: Option<&str>,
    ) -> Result<Vec<ContestSummary>, LabError> {
        let snapshot = self.store.snapshot();
        let class = self.classes.find(class.or(Some(class_of(viewer, &snapshot))))?.id;
        let rooms = lock(&self.live_rooms).clone();
        let mut listed = Vec::new();
        for contest in snapshot.contests.iter().rev().filter(|contest| contest.class == class) {
            let state = self.state(&snapshot, contest, &rooms)?;
            if is_instructor(viewer)
                || state.is_assignment()
                || state.status() != ContestStatus::Ended
                || now() < contest.started_at.unwrap_or(contest.created_at) + LISTED_SECONDS
                || state.is_on_wall()
            {
                listed.push(ContestView::new(&state, viewer).summary());
            }
        }
        Ok(listed)
    }

    /// Returns a contest with its standings. A student sees only their own class's contests.
    pub fn details(&self, viewer: &Viewer, id: &str) -> Result<ContestDetails, LabError> {
        self.with_state(id, |state| {
            if !may_see_contest(viewer, state.contest, state.snapshot) {
                return Err(no_such_contest());
            }
            Ok(ContestView::new(state, viewer).details())
        })
    }

    /// Returns the contest that the wall shows, if there is one and it is for the viewer's class.
    pub fn on_wall(&self, viewer: &Viewer) -> Option<ContestDetails> {
        let snapshot = self.store.snapshot();
        let contest = snapshot.contest(snapshot.settings.wall_contest.as_ref()?)?;
        let shown = self.details(&Viewer::Anyone, &contest.id).ok();
        shown.filter(|_| may_see_contest(viewer, contest, &snapshot))
    }

    /// Returns a number that changes whenever a contest may look different, although nothing has
    /// been stored. This never blocks.
    pub fn revision(&self) -> u64 {
        let (snapshot, now) = (self.store.snapshot(), now());
        let open = snapshot.contests.iter().filter(|contest| contest.ended_at.is_none());
        let is_overdue = |it: &&Contest| matches!(it.rules, Rules::Assignment { deadline: Some(end), .. } if end <= now);
        let has_clock = |it: &Contest| {
            matches!(it.rules, Rules::Heat { .. })
                && it.started_at.is_some_and(|start| now < start + LISTED_SECONDS)
        };
        if open.clone().any(has_clock) || !lock(&self.live_rooms).is_empty() {
            return now;
        }
        let own_deadlines = snapshot.course.accommodations.values().map(|it| it.deadline);
        let deadlines = snapshot.course.hand_ins.iter().map(|it| it.deadline).chain(own_deadlines);
        (open.filter(is_overdue).count() + deadlines.flatten().filter(|it| *it < now).count())
            as u64
    }

    /// Returns a contest's standings as CSV.
    pub(crate) fn csv(&self, id: &str, replays: &ReplayColumns<'_>) -> Result<Vec<u8>, LabError> {
        self.with_state(id, |state| export::csv(state, replays))
    }

    /// Works out what each player has earned of a contest's points, by their id.
    pub(crate) fn earned(
        &self,
        id: &str,
        scale: Scale,
    ) -> Result<BTreeMap<String, Points>, LabError> {
        self.with_state(id, |state| Ok(marks::earned(state, scale)))
    }

    /// Returns true once students may see their marks for a contest.
    pub(crate) fn shows_marks(&self, id: &str) -> bool {
        !self.has_secrets(id)
    }

    /// Plans a match that a worker is to play. Returns `None` if it is not needed any more.
    pub(crate) fn program_bout(
        &self,
        attempt: &AttemptId,
    ) -> Result<Option<ProgramBout>, LabError> {
        self.with_state(&attempt.id, |state| programs::plan(&self.planner, state, attempt))
    }

    /// Returns true while someone could gain from a contest's seed, its inputs or its pack's files.
    pub(crate) fn has_secrets(&self, id: &str) -> bool {
        let is_secret = self.with_state(id, |state| {
            Ok(match state.contest.rules {
                Rules::Assignment { released, .. } => !released,
                _ => state.status() != ContestStatus::Ended,
            })
        });
        is_secret.unwrap_or_else(|_| self.store.snapshot().contest(id).is_some())
    }

    /// Returns true if a match is an attempt at an assignment that still exists.
    pub(crate) fn is_graded(&self, facts: &MatchFacts) -> bool {
        let attempt = AttemptId::of(facts.tag.as_deref());
        attempt.is_some_and(|it| it.graded && self.store.snapshot().contest(&it.id).is_some())
    }

    /// Makes the scheduler run a pass soon.
    pub(crate) fn wake_scheduler(&self) {
        self.scheduler_wakeup.notify_one();
    }

    /// Drops the contests' loaded packs, since erasing a player may have removed their files.
    pub(crate) fn unload_packs(&self) {
        self.planner.offers.unload_contests();
    }

    /// Frees what is cached about a contest that was deleted.
    fn forget(&self, id: &str) {
        self.planner.offers.unload_deleted();
        lock(&self.cached_results).remove(id);
    }

    /// Calls `read` with a contest's state, using the rooms as the scheduler last saw them.
    fn with_state<T>(
        &self,
        id: &str,
        read: impl FnOnce(&ContestState<'_>) -> Result<T, LabError>,
    ) -> Result<T, LabError> {
        let (snapshot, rooms) = (self.store.snapshot(), lock(&self.live_rooms).clone());
        let contest = snapshot.contest(id).ok_or_else(no_such_contest)?;
        read(&self.state(&snapshot, contest, &rooms)?)
    }

    fn state<'a>(
        &self,
        snapshot: &'a StoreSnapshot,
        contest: &'a Contest,
        rooms: &'a [LiveRoom],
    ) -> Result<ContestState<'a>, StoreError> {
        let rooms = rooms.iter().filter(|room| room.attempt.id == contest.id).collect();
        let (results, notes) = self.results(snapshot, contest)?;
        Ok(ContestState { contest, snapshot, results, notes, rooms, now: now() })
    }

    /// Every lobby asks for the contests, so the database is read only after a change.
    fn results(
        &self,
        snapshot: &StoreSnapshot,
        contest: &Contest,
    ) -> Result<StoredResults, StoreError> {
        let generation = self.store.generations().attempts;
        if let Some((read_at, results)) = lock(&self.cached_results).get(&contest.id)
            && *read_at == generation
        {
            return Ok(results.clone());
        }
        let entrants = match &contest.rules {
            Rules::Tournament(tournament) => &tournament.entrants[..],
            _ => &[],
        };
        let people: Vec<_> =
            entrants.iter().filter_map(|it| tournament::owner(snapshot, it)).collect();
        let results = Arc::new(self.store.contest_results(contest, &people)?);
        let results = (results, Arc::new(self.store.attempt_notes(contest)?));
        lock(&self.cached_results).insert(contest.id.clone(), (generation, results.clone()));
        Ok(results)
    }
}

pub(crate) fn no_such_contest() -> LabError {
    LabError::not_found("no-such-contest", "contest")
}
