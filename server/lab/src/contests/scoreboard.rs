//! How each player stands in an assignment or a heat.

use std::{cmp::Reverse, collections::BTreeSet};

use labcade_game_api::play::Controller;
use labcade_shared::{Tick, message::Outcome, scene::Phase};
use labcade_storage::store::contests::Contest;

use super::{
    ContestState, LiveRoom,
    allowance::{Allowance, was_interrupted},
    answers::{PlayerStatus, ScoreRow},
    bracket::rank,
};
use crate::{accounts::INSTRUCTOR_ID, visibility::student};

/// Applies the rules of an assignment or a heat to its state. Each player is named by id.
pub struct Scoreboard<'a> {
    state: &'a ContestState<'a>,
}

/// Returns the seat that the player takes in an assignment or a heat. Bots have any other seats.
pub fn player_seat(contest: &Contest) -> usize {
    contest.setup.seats.iter().position(|seat| *seat == Controller::Person).unwrap_or(0)
}

/// Returns a key that sorts the best result first: the higher score, then a win, then the quicker win.
fn best_first(score: Option<i64>, outcome: Option<Outcome>, ticks: Option<Tick>) -> impl Ord {
    let time_to_win = ticks.filter(|_| outcome == Some(Outcome::Won));
    (Reverse(score), time_to_win.unwrap_or(Tick::MAX))
}

impl<'a> Scoreboard<'a> {
    pub fn new(state: &'a ContestState<'a>) -> Self {
        Self { state }
    }

    /// Checks that the contest is meant for this player, and otherwise says why not.
    pub fn check_eligible(&self, player: &str) -> Result<(), &'static str> {
        let ContestState { contest, snapshot, results, .. } = self.state;
        // A guest can always come back as someone new, and so would never run out of attempts.

        let needs_personal_code =
            self.state.is_assignment() && results.players.values().any(|it| it.position.is_some());
        match student(player, snapshot) {
            _ if !snapshot.is_active(&contest.class) => Err("this contest's class has ended"),
            Some(student) if student.class != contest.class => {
                Err("this contest is for another class")
            }
            None if player == INSTRUCTOR_ID => Ok(()),
            None if contest.class != snapshot.settings.class
                && self.current_room(player).is_none() =>
            {
                Err("this contest is for another class")
            }
            None if needs_personal_code => {
                Err("sign in with your personal code to play this assignment")
            }
            _ => Ok(()),
        }
    }

    /// Finds the room of the attempt that a player is in the middle of.
    pub fn current_room(&self, player: &str) -> Option<&'a LiveRoom> {
        let allowance = Allowance::new(self.state, player);
        self.state.rooms_of(player).find(|room| {
            room.is_running()
                && allowance.may_continue(room)
                && !self.state.is_stored(&room.attempt)
        })
    }

    /// Returns a player's row, without a rank. An assignment counts the player's best attempt. A
    /// heat counts the last attempt, and shows the score so far while that is being played.
    pub fn row(&self, player: &str) -> ScoreRow {
        let (seat, finished) = (player_seat(self.state.contest), self.state.results.of(player));
        let counting = || finished.iter().filter(|result| !was_interrupted(result));
        let scored = || counting().filter_map(|result| Some((result, *result.seats.get(seat)?)));
        let allowance = Allowance::new(self.state, player);
        let is_heat = self.state.is_heat();
        let is_unstored =
            |room: &&LiveRoom| finished.last().is_none_or(|it| it.turn < room.attempt.turn);
        let latest_room =
            self.state.rooms_of(player).filter(is_unstored).max_by_key(|it| it.attempt.turn);
        let live_room = latest_room.filter(|room| is_heat && room.phase != Phase::Waiting);
        let counted = match live_room {
            Some(_) => None,
            None if is_heat => scored().next_back(),
            None => scored().min_by_key(|(result, seat)| {
                best_first(Some(seat.score), Some(seat.outcome), Some(result.ticks))
            }),
        };
        let (result, seat_score) = counted.unzip();
        let live_score = live_room.and_then(|room| room.standings.get(seat)).map(|it| it.score);
        let person = self.state.results.players.get(player);
        let name_in_room = || Some(latest_room?.standings.get(seat)?.name.as_str());
        ScoreRow {
            player_id: player.into(),
            name: person.map(|it| it.shown_name()).or_else(name_in_room).unwrap_or_default().into(),
            student_id: person.map(|it| it.student_id.clone()).unwrap_or_default(),
            enrolled: person.is_some_and(|it| it.position.is_some()),
            status: match latest_room.map(|room| room.phase) {
                Some(Phase::Waiting) => PlayerStatus::Ready,
                Some(_) => PlayerStatus::Playing,
                None if result.is_none() => PlayerStatus::Absent,
                None => PlayerStatus::Done,
            },
            rank: None,
            score: live_score.or(seat_score.map(|seat| seat.score)),
            outcome: seat_score.map(|seat| seat.outcome),
            ticks: result.map(|result| result.ticks),
            attempts: allowance.used(),
            attempts_left: allowance.left(),
            room: self.current_room(player).map(|room| room.code.clone()),
            replay: result.map(|result| result.id.clone()),
            finished_at: result.map(|result| result.finished_at),
            used_json: seat_score.is_some_and(|seat| seat.used_json),
            json_attempts: scored().filter(|(_, seat)| seat.used_json).count(),
            late: result.and_then(|it| self.state.notes.get(&it.id)).is_some_and(|note| note.late),
            extra_attempt: allowance.has_unused_grant(),
            interrupted: allowance.interrupted(),
        }
    }

    /// Returns a ranked row for everyone on the roster and anyone else who has entered. The best
    /// comes first, and ties are in the roster's order.
    pub fn rows(&self) -> Vec<ScoreRow> {
        let ContestState { snapshot, results, rooms, .. } = self.state;
        // An erased player's room may still be open.
        let in_rooms = rooms.iter().map(|room| &room.attempt.slot);
        let in_rooms = in_rooms.filter(|id| !snapshot.erasures.contains_key(*id));
        let ids: BTreeSet<_> = results.players.keys().chain(in_rooms).collect();
        let listed = ids.into_iter().filter(|id| *id != INSTRUCTOR_ID);
        let mut rows: Vec<_> = listed.map(|id| self.row(id)).collect();
        self.sort_by_roster(&mut rows);
        let key = |row: &ScoreRow| best_first(row.score, row.outcome, row.ticks);
        let ranks = rank(&mut rows, |one, other| key(one).cmp(&key(other)));
        for (row, rank) in rows.iter_mut().zip(ranks) {
            row.rank = row.score.and(Some(rank));
        }
        rows
    }

    /// Puts rows in the roster's order. Players who are not on the roster come last, by name.
    pub fn sort_by_roster(&self, rows: &mut [ScoreRow]) {
        rows.sort_by_cached_key(|row| {
            let position =
                self.state.results.players.get(&row.player_id).and_then(|it| it.position);
            (position.unwrap_or(u32::MAX), row.name.clone())
        });
    }
}
