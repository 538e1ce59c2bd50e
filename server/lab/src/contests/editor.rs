//! Stores what the instructor decides about a contest. The scheduler then updates its rooms.

use std::sync::Arc;

use labcade_storage::store::{
    Change, Record, Store,
    contests::{Contest, Rules, Tournament},
    coursework::{CourseChange, Points, Scale},
};
use serde::{Deserialize, Deserializer};

use super::{
    ContestState, Contests,
    allowance::Allowance,
    create::{ATTEMPTS, Timestamp, check_range, normalize_title},
    no_such_contest,
    scoreboard::Scoreboard,
    tournament::TournamentState,
};
use crate::{EditLock, LabError, players::Players};

/// Creates, changes and deletes contests. A contest is named by its id, and an entrant by its index
/// in the seeding.
pub struct ContestEditor {
    pub(super) store: Arc<Store>,
    pub(super) edit_lock: Arc<EditLock>,
    pub(super) contests: Arc<Contests>,
    pub(super) players: Arc<Players>,
}

/// The body of `PUT /api/admin/contests/ID`. A field that is left out stays as it is.
#[derive(Deserialize)]
pub struct ContestUpdate {
    #[serde(default)]
    title: String,
    on_wall: Option<bool>,
    attempts: Option<u32>,
    released: Option<bool>,
    /// Null removes the deadline.
    #[serde(default, deserialize_with = "present")]
    deadline: Option<Option<Timestamp>>,
    /// Null takes the contest out of the gradebook.
    #[serde(default, deserialize_with = "present")]
    points: Option<Option<Points>>,
    #[serde(default, deserialize_with = "present")]
    target: Option<Option<u32>>,
}

/// Tells a field that is null from one that is left out.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}

impl ContestEditor {
    pub(crate) fn new(
        contests: &Arc<Contests>,
        edit_lock: &Arc<EditLock>,
        players: &Arc<Players>,
    ) -> Self {
        let (store, edit_lock) = (contests.store.clone(), edit_lock.clone());
        Self { store, edit_lock, contests: contests.clone(), players: players.clone() }
    }

    /// Changes a contest's title or place on the wall, or an assignment's settings.
    pub fn update(&self, id: &str, update: &ContestUpdate) -> Result<(), LabError> {
        self.modify(id, |state, contest| {
            // More attempts for everyone must not renew an extra attempt that has been used.
            if state.is_assignment() {
                for player in &state.contest.excused {
                    Allowance::new(state, player).remove_spent_pass(contest);
                }
            }
            if let Some(title) = normalize_title(&update.title)? {
                contest.title = title;
            }
            if let Rules::Assignment { attempts, deadline, released } = &mut contest.rules {
                *attempts =
                    check_range("attempts", update.attempts.unwrap_or(*attempts), ATTEMPTS)?;
                *released = update.released.unwrap_or(*released);
                if let Some(time) = &update.deadline {
                    *deadline = time.as_ref().map(Timestamp::seconds).transpose()?;
                    // A new deadline also reopens an assignment that the instructor has ended.
                    contest.ended_at = None;
                    contest.excused.clear();
                }
            } else if update.attempts.is_some()
                || update.released.is_some()
                || update.deadline.is_some()
            {
                let message = "only an assignment has attempts, a deadline and a release";
                return Err(LabError::invalid(message));
            }
            Ok(())
        })?;
        self.set_scale(id, update.points, update.target)?;
        match update.on_wall {
            Some(on_wall) => self.set_on_wall(id, on_wall),
            None => Ok(()),
        }
    }

    /// Starts a contest, and shows it on the wall.
    pub fn start(&self, id: &str) -> Result<(), LabError> {
        self.modify(id, |state, contest| {
            contest.started_at.get_or_insert(state.now);
            check_open(state)
        })?;
        self.set_on_wall(id, true)
    }

    /// Ends a contest, also for the players who were given extra time.
    pub fn end(&self, id: &str) -> Result<(), LabError> {
        self.modify(id, |state, contest| {
            contest.ended_at.get_or_insert(state.now);
            contest.excused.clear();
            Ok(())
        })
    }

    /// Deletes a contest with its standings. Its matches stay among the results.
    pub fn remove(&self, id: &str) -> Result<(), LabError> {
        let _guard = self.edit_lock.acquire()?;
        let id = self.store.snapshot().contest(id).ok_or_else(no_such_contest)?.id.clone();
        self.store.commit(Change::RemoveContest { id: id.clone() })?;
        self.contests.forget(&id);
        self.contests.wake_scheduler();
        Ok(())
    }

    /// Gives a player one more attempt at an assignment, or a rerun of a heat, even after its end.
    pub fn grant_attempt(&self, id: &str, player: &str) -> Result<(), LabError> {
        self.modify_allowance(id, player, |allowance, contest| {
            allowance.grant(contest);
            Ok(())
        })
    }

    /// Takes back an extra attempt or a rerun that the player has not begun.
    pub fn take_back_attempt(&self, id: &str, player: &str) -> Result<(), LabError> {
        self.modify_allowance(id, player, |allowance, contest| {
            let is_opening =
                allowance.next_id().is_some_and(|it| self.contests.claims.is_claimed(&it));
            if is_opening || !allowance.has_unused_grant() {
                return Err(LabError::conflict("this player has no unused extra attempt"));
            }
            allowance.take_back(contest);
            Ok(())
        })
    }

    /// Withdraws an entrant from a tournament, so that the entrant loses every remaining bout.
    pub fn withdraw_entrant(&self, id: &str, entrant: usize) -> Result<(), LabError> {
        self.modify_tournament(id, Record::from, |_, rules| {
            if entrant >= rules.entrants.len() {
                return Err(LabError::not_found("no-such-entrant", "entrant"));
            }
            rules.withdrawn.insert(entrant);
            Ok(())
        })
    }

    /// Awards an undecided bout to one of its entrants.
    pub fn award_bout(&self, id: &str, number: usize, winner: usize) -> Result<(), LabError> {
        self.modify_tournament(id, Record::from, |tournament, rules| {
            let bout = tournament.bouts.get(number);
            let bout = bout.ok_or_else(|| LabError::not_found("no-such-bout", "bout"))?;
            let pair = bout.pair().filter(|_| bout.decision.is_none()).ok_or_else(|| {
                LabError::conflict("only an undecided bout with two entrants can be awarded")
            })?;
            let side = pair.iter().position(|&entrant| entrant == winner);
            let side = side.ok_or_else(|| LabError::invalid("that entrant is not in this bout"))?;
            rules.walkovers.insert(number, Some(side));
            Ok(())
        })
    }

    /// Stores the walkovers of entrants who are out, so that a later withdrawal cannot change them.
    pub(super) fn record_walkovers(&self, id: &str) -> Result<(), LabError> {
        self.modify_tournament(id, Record::automatic, |tournament, rules| {
            for (number, winner) in tournament.pending_walkovers() {
                rules.walkovers.insert(number, winner);
                let pair = tournament.bouts.get(number).and_then(|bout| bout.pair());
                rules
                    .withdrawn
                    .extend(pair.into_iter().flatten().filter(|&it| tournament.is_out(it)));
            }
            Ok(())
        })
    }

    /// Gives an undecided bout to the side that came, or to neither.
    pub(super) fn record_no_show(
        &self,
        id: &str,
        number: usize,
        side: Option<usize>,
    ) -> Result<(), LabError> {
        self.modify_tournament(id, Record::automatic, |tournament, rules| {
            if tournament.bouts.get(number).is_some_and(|bout| bout.decision.is_none()) {
                rules.walkovers.insert(number, side);
            }
            Ok(())
        })
    }

    /// Ends a tournament whose bouts are all decided.
    pub(super) fn finish(&self, id: &str) -> Result<(), LabError> {
        self.modify_as(id, Record::automatic, |state, contest| {
            contest.ended_at.get_or_insert(state.now);
            Ok(())
        })
    }

    /// Stores a running heat unchanged, as a sign that the server is running.
    pub(super) fn heartbeat(&self, id: &str) -> Result<(), LabError> {
        self.modify_as(id, Record::automatic, |_, _| Ok(()))
    }

    /// Changes what a contest is worth. A field that is `None` stays as it is.
    pub(super) fn set_scale(
        &self,
        id: &str,
        points: Option<Option<Points>>,
        target: Option<Option<u32>>,
    ) -> Result<(), LabError> {
        let snapshot = self.store.snapshot();
        let contest = snapshot.contest(id).ok_or_else(no_such_contest)?.id.clone();
        let old = snapshot.course.scales.get(&contest).copied();
        let target = target.unwrap_or(old.and_then(|old| old.target)).filter(|it| *it > 0);
        let scale =
            points.unwrap_or(old.map(|old| old.points)).map(|points| Scale { points, target });
        if scale != old {
            self.store.commit_course(CourseChange::Scale { contest, scale })?;
        }
        Ok(())
    }

    fn set_on_wall(&self, id: &str, on_wall: bool) -> Result<(), LabError> {
        let snapshot = self.store.snapshot();
        let id = &snapshot.contest(id).ok_or_else(no_such_contest)?.id;
        if on_wall != (snapshot.settings.wall_contest.as_ref() == Some(id)) {
            self.store.commit(Change::setting("wall_contest", on_wall.then_some(id)))?;
        }
        Ok(())
    }

    /// Makes a change that the instructor asked for.
    fn modify(
        &self,
        id: &str,
        change: impl FnOnce(&ContestState<'_>, &mut Contest) -> Result<(), LabError>,
    ) -> Result<(), LabError> {
        self.modify_as(id, Record::from, change)
    }

    /// Lets `change` edit a copy of a contest, and stores the copy if `change` succeeds. `record`
    /// decides whether the ledger shows the change.
    fn modify_as(
        &self,
        id: &str,
        record: fn(Change) -> Record,
        change: impl FnOnce(&ContestState<'_>, &mut Contest) -> Result<(), LabError>,
    ) -> Result<(), LabError> {
        let _guard = self.edit_lock.acquire()?;
        self.contests.with_state(id, |state| {
            let mut contest = state.contest.clone();
            contest.started_at = contest.started_at.map(|at| at + state.lost_seconds());
            change(state, &mut contest)?;
            let record = Record { at: state.now, ..record(Change::Contest(Box::new(contest))) };
            Ok(self.store.commit(record)?)
        })?;
        self.contests.wake_scheduler();
        Ok(())
    }

    /// Modifies one player's attempts. `player` is an id, a student id or a name.
    fn modify_allowance(
        &self,
        id: &str,
        player: &str,
        change: impl FnOnce(&Allowance<'_>, &mut Contest) -> Result<(), LabError>,
    ) -> Result<(), LabError> {
        self.modify(id, |state, contest| {
            let is_listed = Scoreboard::new(state).rows().iter().any(|row| row.player_id == player);
            let player = if is_listed {
                player.into()
            } else {
                self.players.resolve(&contest.class, player)?
            };
            if matches!(contest.rules, Rules::Tournament(_)) {
                return Err(LabError::invalid("a tournament has no reruns"));
            }
            if contest.started_at.is_none() {
                return Err(LabError::conflict("this heat has not started"));
            }
            change(&Allowance::new(state, &player), contest)
        })
    }

    /// Modifies a contest that must be a tournament, and must not be over.
    fn modify_tournament(
        &self,
        id: &str,
        record: fn(Change) -> Record,
        change: impl FnOnce(&TournamentState<'_>, &mut Tournament) -> Result<(), LabError>,
    ) -> Result<(), LabError> {
        self.modify_as(id, record, |state, contest| {
            match (TournamentState::of(state), &mut contest.rules) {
                (Some(tournament), Rules::Tournament(rules)) => {
                    check_open(state)?;
                    change(&tournament, rules)
                }
                _ => Err(LabError::invalid("this contest is not a tournament")),
            }
        })
    }
}

fn check_open(state: &ContestState<'_>) -> Result<(), LabError> {
    if state.is_closed() { Err(LabError::conflict("this contest is over")) } else { Ok(()) }
}
