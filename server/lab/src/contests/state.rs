//! One contest at one moment: what is stored about it, and the rooms that are playing it.

use std::sync::Arc;

use labcade_engine::RoomInfo;
use labcade_match::Standing;
use labcade_shared::{Tick, scene::Phase};
use labcade_storage::store::{
    LateEntry, MatchTag, StoreSnapshot,
    contests::{AttemptId, AttemptNotes, Contest, ContestResults, Rules},
};

use super::answers::ContestStatus;

/// The length of a room's countdown, after which a heat's time limit begins.
const COUNTDOWN_SECONDS: u64 = 3;
/// A running heat is stored every second, so in a longer gap than this the server was not running.
const MAX_HEARTBEAT_GAP_SECONDS: u64 = 2;

/// A room whose match counts for a contest.
#[derive(Clone, Debug)]
pub struct LiveRoom {
    pub attempt: AttemptId,
    pub late: Option<LateEntry>,
    pub code: String,
    pub phase: Phase,
    pub tick: Tick,
    /// Whether the instructor has paused the room.
    pub frozen: bool,
    pub standings: Vec<Standing>,
}

impl LiveRoom {
    /// Keeps the rooms that count for a contest.
    pub fn from_rooms(rooms: Vec<RoomInfo>) -> Vec<Self> {
        let live = |RoomInfo { listing, facts, tick, frozen, standings, .. }| {
            let MatchTag { contest, late, .. } = MatchTag::parse(facts.tag.as_deref());
            let (code, phase) = (listing.room, listing.phase);
            Some(Self { attempt: contest?, late, code, phase, tick, frozen, standings })
        };
        rooms.into_iter().filter_map(live).collect()
    }

    /// Returns true until the match ends, even if it has not started.
    pub fn is_running(&self) -> bool {
        !self.phase.is_over()
    }
}

/// One contest at one moment. A [`Scoreboard`](super::scoreboard::Scoreboard) or a
/// [`TournamentState`](super::tournament::TournamentState) computes the standings from it.
pub struct ContestState<'a> {
    pub contest: &'a Contest,
    pub snapshot: &'a StoreSnapshot,
    pub results: Arc<ContestResults>,
    pub notes: Arc<AttemptNotes>,
    pub rooms: Vec<&'a LiveRoom>,
    /// The moment, in seconds since 1970.
    pub now: u64,
}

impl<'a> ContestState<'a> {
    pub fn is_assignment(&self) -> bool {
        matches!(self.contest.rules, Rules::Assignment { .. })
    }

    pub fn is_heat(&self) -> bool {
        matches!(self.contest.rules, Rules::Heat { .. })
    }

    pub fn is_on_wall(&self) -> bool {
        self.snapshot.settings.wall_contest.as_ref() == Some(&self.contest.id)
    }

    /// Returns the time at which an assignment or a heat stops taking entries by itself.
    pub fn closes_at(&self) -> Option<u64> {
        match self.contest.rules {
            Rules::Assignment { deadline, .. } => deadline,
            _ => Some(heat_end(self.contest)? + self.lost_seconds()),
        }
    }

    /// Returns the seconds that a heat has lost since it was last stored, because the server was
    /// down or stalled, or because the instructor had paused every room.
    pub fn lost_seconds(&self) -> u64 {
        let gap = last_heartbeat(self.contest, self.snapshot)
            .map_or(0, |then| self.now.saturating_sub(then));
        if self.snapshot.all_paused || gap > MAX_HEARTBEAT_GAP_SECONDS { gap } else { 0 }
    }

    /// Returns true if the contest takes no more entries.
    pub fn is_closed(&self) -> bool {
        self.contest.ended_at.is_some() || self.closes_at().is_some_and(|end| self.now >= end)
    }

    /// Returns the status that users see. A closed heat is still running until its last match ends.
    pub fn status(&self) -> ContestStatus {
        let is_still_played = self.is_heat() && self.running_rooms().next().is_some();
        match self.contest.started_at {
            _ if self.is_closed() && !is_still_played => ContestStatus::Ended,
            None => ContestStatus::Waiting,
            Some(_) => ContestStatus::Running,
        }
    }

    pub fn running_rooms(&self) -> impl Iterator<Item = &'a LiveRoom> {
        self.rooms.iter().copied().filter(|room| room.is_running())
    }

    /// Lists the rooms of one player, or of one bout.
    pub fn rooms_of<'b>(&'b self, slot: &'b str) -> impl Iterator<Item = &'a LiveRoom> + 'b {
        self.rooms.iter().copied().filter(move |room| room.attempt.slot == slot)
    }

    pub fn attempt_id(&self, slot: impl ToString, turn: u32) -> AttemptId {
        let id = self.contest.id.clone();
        AttemptId { id, slot: slot.to_string(), turn, graded: self.is_assignment() }
    }

    /// Returns true if an attempt's result is in the store.
    pub fn is_stored(&self, attempt: &AttemptId) -> bool {
        self.results.of(&attempt.slot).iter().any(|result| result.turn == attempt.turn)
    }
}

/// Returns when a heat was last stored, if it was then still taking entries.
pub fn last_heartbeat(contest: &Contest, snapshot: &StoreSnapshot) -> Option<u64> {
    let saved_at = *snapshot.contests_saved_at.get(&contest.id)?;
    (contest.ended_at.is_none() && saved_at < heat_end(contest)?).then_some(saved_at)
}

fn heat_end(contest: &Contest) -> Option<u64> {
    let Contest { rules: Rules::Heat { .. }, started_at, time_limit, .. } = contest else {
        return None;
    };
    Some((*started_at)? + COUNTDOWN_SECONDS + u64::from((*time_limit)?))
}
