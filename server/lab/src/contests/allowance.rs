//! Which attempt at an assignment or a heat a player may begin.
//!
//! Attempts are numbered by *turns* from 0, and no turn is played twice. Each extra attempt, and
//! each attempt that the server lost, adds a turn. An attempt that is granted after an assignment
//! has closed takes the last turn, so the unused ones before it cannot be played.

use labcade_shared::message::Outcome;
use labcade_storage::store::{
    LateEntry,
    contests::{AttemptResult, Contest, Rules},
};

use super::{ContestState, LiveRoom};
use crate::accounts::INSTRUCTOR_ID;

/// For this long after the server has lost an attempt, it can be played again even if the contest
/// has closed.
const RETRY_SECONDS: u64 = 10 * 60;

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
        let (contest, is_closed) = (self.state.contest, self.state.is_closed());
        let is_excepted = self.is_excused() || self.may_retry();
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
                let is_granted = self.has_pass() && (is_closed || self.state.is_heat());
                let takes_last = is_granted || self.state.is_heat();
                let turn = if takes_last { self.last_turn() } else { self.first_unused_turn() };
                let cause =
                    if is_granted { LateEntry::Granted } else { LateEntry::AfterInterruption };
                Ok(NextAttempt { turn, late: is_closed.then_some(cause) })
            }
        }
    }

    /// Returns true if a room's match may go on. In a heat, a rerun ends the player's earlier match.
    pub fn may_continue(&self, room: &LiveRoom) -> bool {
        let was_not_ended = self.state.contest.ended_at.is_none();
        if self.state.is_heat() {
            room.attempt.turn >= self.last_turn() && (self.is_excused() || was_not_ended)
        } else {
            !self.state.is_closed() || self.is_excused() || (room.late.is_some() && was_not_ended)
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
            Rules::Assignment { .. } if self.state.is_closed() => {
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

    /// Gives the player one more attempt. Once an assignment has closed, and in a heat, a player
    /// has at most one at a time.
    pub fn grant(&self, contest: &mut Contest) {
        let mut granted = self.granted() + 1;
        if self.grants_a_pass() {
            if self.has_pass() {
                return;
            }
            granted += self.first_unused_turn().saturating_sub(self.last_turn() + 1);
            contest.excused.insert(self.player.into());
        }
        contest.grants.insert(self.player.into(), granted);
    }

    /// Takes back an extra attempt. The caller must know that the player has an unused one.
    pub fn take_back(&self, contest: &mut Contest) {
        contest.grants.insert(self.player.into(), self.granted().saturating_sub(1));
        contest.excused.remove(self.player);
    }

    /// Returns true if the player was excused, and has neither an attempt left nor one under way.
    pub fn has_spent_pass(&self) -> bool {
        !self.has_pass() && !self.rooms().any(LiveRoom::is_running)
    }

    fn grants_a_pass(&self) -> bool {
        self.state.is_heat() || self.state.is_closed()
    }

    /// Returns true if the instructor lets the player take the last turn whatever the time.
    fn has_pass(&self) -> bool {
        self.is_excused() && self.first_unused_turn() <= self.last_turn()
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
