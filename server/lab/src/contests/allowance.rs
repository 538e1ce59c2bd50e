//! Which attempt at an assignment or a heat a player may begin.
//!
//! Attempts are numbered by *turns* from 0, and no turn is played twice. Each extra attempt, and
//! each attempt that the server lost, adds a turn. An attempt that is granted in a heat, or after an
//! assignment has closed, is a *pass*: it can be played once, whatever the time.

use labcade_shared::message::Outcome;
use labcade_storage::store::{
    LateEntry,
    contests::{AttemptId, AttemptResult, Contest, Rules},
};

use super::{ContestState, LiveRoom};
use crate::accounts::INSTRUCTOR_ID;

/// For this long after the server has lost an attempt, it can be played again even if the contest
/// has closed.
const RETRY_SECONDS: u64 = 10 * 60;
/// Beside a player's id, [`Contest::excused`] holds `ID#TURN`, with the first turn of their pass.
const TURN_MARK: char = '#';

/// One player's attempts at one contest.
pub struct Allowance<'a> {
    state: &'a ContestState<'a>,
    player: &'a str,
    finished: &'a [AttemptResult],
}

/// An attempt that may begin now.
pub struct NextAttempt {
    pub turn: u32,
    pub late: Option<LateEntry>,
}

/// Returns true if the server could not carry an attempt on. Such an attempt does not count.
pub fn was_interrupted(attempt: &AttemptResult) -> bool {
    attempt.seats.iter().any(|seat| seat.outcome == Outcome::Interrupted)
}

impl<'a> Allowance<'a> {
    pub fn new(state: &'a ContestState<'a>, player: &'a str) -> Self {
        Self { state, player, finished: state.results.of(player) }
    }

    /// Returns the attempt that the player may begin now, or says why there is none.
    pub fn next(&self) -> Result<NextAttempt, String> {
        let (contest, is_closed) = (self.state.contest, self.is_closed());
        let is_excepted = self.has_pass() || self.may_retry();
        match contest.rules {
            Rules::Assignment { .. } if is_closed && self.left() == 0 => {
                Err("this assignment has closed".into())
            }
            Rules::Assignment { .. } if self.left() == 0 && self.player != INSTRUCTOR_ID => {
                Err(format!("no attempts are left: you have used {}", self.used()))
            }
            Rules::Heat { .. } if self.left() == 0 => Err("you have played this heat".into()),
            Rules::Heat { .. } if is_closed && !is_excepted => Err("this heat is over".into()),
            Rules::Heat { late_entry: false } if contest.started_at.is_some() && !is_excepted => {
                Err("this heat has started, and takes no late entries".into())
            }
            _ => {
                let turn =
                    if self.state.is_heat() { self.last_turn() } else { self.first_unused_turn() };
                let cause =
                    if self.has_pass() { LateEntry::Granted } else { LateEntry::AfterInterruption };
                Ok(NextAttempt { turn, late: is_closed.then_some(cause) })
            }
        }
    }

    /// Returns the id of the attempt that the player may begin now.
    pub fn next_id(&self) -> Option<AttemptId> {
        Some(self.state.attempt_id(self.player, self.next().ok()?.turn))
    }

    /// Returns true if a room's match may go on. In a heat, a rerun ends the player's earlier match.
    pub fn may_continue(&self, room: &LiveRoom) -> bool {
        let was_not_ended = self.state.contest.ended_at.is_none();
        if self.state.is_heat() {
            room.attempt.turn >= self.last_turn() && (self.is_excused() || was_not_ended)
        } else {
            !self.is_closed() || self.is_excused() || (room.late.is_some() && was_not_ended)
        }
    }

    /// Counts the attempts that the player has begun, apart from those that the server lost.
    pub fn used(&self) -> u32 {
        let mut unstored: Vec<_> =
            self.rooms().filter(|it| !self.state.is_stored(&it.attempt)).collect();
        unstored.sort_by_key(|room| room.attempt.turn);
        unstored.dedup_by_key(|room| room.attempt.turn);
        self.finished.len() as u32 - self.interrupted() + unstored.len() as u32
    }

    /// Counts the attempts that the player may still begin.
    pub fn left(&self) -> u32 {
        match self.state.contest.rules {
            Rules::Assignment { .. } if self.is_closed() => {
                u32::from(self.has_pass() || self.may_retry())
            }
            Rules::Assignment { attempts, .. } => {
                (attempts + self.granted()).saturating_sub(self.used())
            }
            _ => u32::from(self.first_unused_turn() <= self.last_turn()),
        }
    }

    /// Counts the attempts that the server lost.
    pub fn interrupted(&self) -> u32 {
        self.finished.iter().filter(|attempt| was_interrupted(attempt)).count() as u32
    }

    /// Returns true if the player has an extra attempt that they have not begun.
    pub fn has_unused_grant(&self) -> bool {
        self.granted() > 0 && if self.grants_a_pass() { self.has_pass() } else { self.left() > 0 }
    }

    /// Gives the player one more attempt. A player has at most one pass at a time.
    pub fn grant(&self, contest: &mut Contest) {
        if self.grants_a_pass() {
            if self.has_pass() {
                return;
            }
            self.remove_pass(contest);
            let first_turn = format!("{}{TURN_MARK}{}", self.player, self.first_unused_turn());
            contest.excused.extend([self.player.into(), first_turn]);
        }
        contest.grants.insert(self.player.into(), self.granted() + 1);
    }

    /// Takes back an extra attempt. The caller must know that the player has an unused one.
    pub fn take_back(&self, contest: &mut Contest) {
        contest.grants.insert(self.player.into(), self.granted().saturating_sub(1));
        self.remove_pass(contest);
    }

    /// Removes a pass that the player has played to its end.
    pub fn remove_spent_pass(&self, contest: &mut Contest) {
        if self.is_excused() && !self.has_pass() && !self.rooms().any(LiveRoom::is_running) {
            self.remove_pass(contest);
        }
    }

    /// A player's own deadline takes the place of the assignment's.
    fn is_closed(&self) -> bool {
        let ContestState { contest, snapshot, now, .. } = self.state;
        let own = snapshot.course.accommodation(&contest.id, self.player);
        match contest.rules {
            Rules::Assignment { deadline, .. } if own.deadline.is_some() => {
                let has_passed = own.deadline_beside(deadline).is_some_and(|it| *now >= it);
                contest.ended_at.is_some() || has_passed
            }
            _ => self.state.is_closed(),
        }
    }

    fn remove_pass(&self, contest: &mut Contest) {
        contest.excused.retain(|entry| entry.split(TURN_MARK).next() != Some(self.player));
    }

    fn grants_a_pass(&self) -> bool {
        self.state.is_heat() || self.is_closed()
    }

    /// Returns true if the player has a pass that they have not begun, or that the server lost.
    fn has_pass(&self) -> bool {
        let counted = self.finished.iter().filter(|it| !was_interrupted(it)).map(|it| it.turn);
        let unstored = self.rooms().filter(|room| !self.state.is_stored(&room.attempt));
        let latest = counted.chain(unstored.map(|room| room.attempt.turn)).max();
        self.is_excused() && latest < Some(self.first_turn_of_pass())
    }

    /// An older server noted no turn, and its pass was for the last one.
    fn first_turn_of_pass(&self) -> u32 {
        let turn =
            |entry: &String| entry.strip_prefix(self.player)?.strip_prefix(TURN_MARK)?.parse().ok();
        let noted = self.state.contest.excused.iter().find_map(turn);
        noted.unwrap_or_else(|| self.last_turn() - self.interrupted())
    }

    fn may_retry(&self) -> bool {
        let lost = self.finished.last().filter(|last| was_interrupted(last));
        let lost = lost.filter(|last| last.turn + 1 == self.first_unused_turn());
        let note = lost.and_then(|last| self.state.notes.get(&last.id));
        self.state.contest.ended_at.is_none()
            && note.is_some_and(|note| self.state.now < note.stored_at + RETRY_SECONDS)
    }

    fn is_excused(&self) -> bool {
        self.state.contest.excused.contains(self.player)
    }

    fn granted(&self) -> u32 {
        self.state.contest.grants.get(self.player).copied().unwrap_or(0)
    }

    fn first_unused_turn(&self) -> u32 {
        let stored = self.finished.iter().map(|result| result.turn);
        stored.chain(self.rooms().map(|room| room.attempt.turn)).max().map_or(0, |last| last + 1)
    }

    fn last_turn(&self) -> u32 {
        let usual = match self.state.contest.rules {
            Rules::Assignment { attempts, .. } => attempts,
            _ => 1,
        };
        usual.saturating_sub(1) + self.granted() + self.interrupted()
    }

    fn rooms(&self) -> impl Iterator<Item = &'a LiveRoom> {
        self.state.rooms_of(self.player)
    }
}
