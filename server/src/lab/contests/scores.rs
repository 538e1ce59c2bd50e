//! How each player stands in an assignment or a heat.

use std::{cmp::Reverse, collections::BTreeSet};

use labcade_games::play::Controller;
use labcade_shared::{Tick, message::Outcome, scene::Phase};
use serde::Serialize;

use super::{LiveRoom, Picture, bracket::rank};
use crate::{
    lab::identity::INSTRUCTOR,
    store::contests::{Mark, Play, Rules},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Absent,
    /// In their room, before the start.
    Ready,
    Playing,
    Done,
}

/// One player's line.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub player_id: String,
    pub name: String,
    pub student_id: String,
    /// Whether they are on the roster.
    pub enrolled: bool,
    pub status: Status,
    /// From 1, once they have a score.
    pub rank: Option<usize>,
    pub score: Option<i64>,
    pub outcome: Option<Outcome>,
    pub ticks: Option<Tick>,
    pub attempts: u32,
    pub attempts_left: u32,
    /// The room that they are in.
    pub room: Option<String>,
    /// The match whose score this is.
    pub replay: Option<String>,
    pub finished_at: Option<u64>,
    /// Whether that match was played over the JSON protocol.
    pub used_json: bool,
    /// How many of their matches were.
    pub json_attempts: usize,
}

/// The least is the best: the higher score, then a win, then the quicker win.
fn merit(score: Option<i64>, outcome: Option<Outcome>, ticks: Option<Tick>) -> impl Ord {
    let time_to_win = ticks.filter(|_| outcome == Some(Outcome::Won));
    (Reverse(score), time_to_win.unwrap_or(Tick::MAX))
}

impl Picture<'_> {
    /// The seat that the player takes; bots have any others.
    pub(super) fn own_seat(&self) -> usize {
        self.contest.setup.seats.iter().position(|it| *it == Controller::Person).unwrap_or(0)
    }

    fn grants(&self, player: &str) -> u32 {
        self.contest.grants.get(player).copied().unwrap_or(0)
    }

    fn rooms_of<'a>(&'a self, player: &'a str) -> impl Iterator<Item = &'a LiveRoom> {
        self.rooms.iter().copied().filter(move |room| room.ticket.slot == player)
    }

    /// How many turns a player has begun.
    fn turns_begun(&self, player: &str) -> u32 {
        let stored = self.ledger.of(player).iter().map(|play| play.turn);
        let turns = stored.chain(self.rooms_of(player).map(|room| room.ticket.turn));
        turns.max().map_or(0, |last| last + 1)
    }

    /// Whether a match may go on. A rerun replaces a heat's earlier one.
    pub(super) fn may_go_on(&self, room: &LiveRoom) -> bool {
        let player = &room.ticket.slot;
        let is_excused = self.contest.excused.contains(player);
        match self.contest.rules {
            Rules::Heat { .. } if room.ticket.turn < self.grants(player) => false,
            Rules::Heat { .. } => is_excused || self.contest.ended_at.is_none(),
            _ => is_excused || !self.is_closed(),
        }
    }

    /// The match that a player is in the middle of.
    pub(super) fn running_room<'a>(&'a self, player: &'a str) -> Option<&'a LiveRoom> {
        let is_stored = |turn| self.ledger.of(player).iter().any(|play| play.turn == turn);
        self.rooms_of(player)
            .find(|room| room.is_running() && self.may_go_on(room) && !is_stored(room.ticket.turn))
    }

    fn attempts_left(&self, player: &str) -> u32 {
        let allowed = match self.contest.rules {
            Rules::Assignment { attempts, .. } => attempts + self.grants(player),
            _ => return u32::from(self.turns_begun(player) <= self.grants(player)),
        };
        allowed.saturating_sub(self.turns_begun(player))
    }

    /// The turn that a player may begin now, or why there is none.
    pub(super) fn next_turn(&self, player: &str) -> Result<u32, String> {
        let is_excused = self.contest.excused.contains(player);
        let is_late = self.is_closed() && !is_excused;
        let is_spent = self.attempts_left(player) == 0;
        Err(match self.contest.rules {
            Rules::Assignment { .. } if is_late => "this assignment has closed".into(),
            Rules::Assignment { .. } if is_spent && player != INSTRUCTOR => {
                format!("no attempts are left: you have used {}", self.turns_begun(player))
            }
            Rules::Assignment { .. } => return Ok(self.turns_begun(player)),
            _ if is_spent => "you have played this heat".into(),
            _ if is_late => "this heat is over".into(),
            Rules::Heat { late_entry: false }
                if self.contest.started_at.is_some() && !is_excused =>
            {
                "this heat has started, and takes no late entries".into()
            }
            _ => return Ok(self.grants(player)),
        })
    }

    /// An assignment counts a player's best match. A heat counts their last, and while one is
    /// being played, its score so far.
    pub(super) fn row(&self, player: &str) -> Row {
        let (seat, plays) = (self.own_seat(), self.ledger.of(player));
        let marked = || plays.iter().filter_map(|play| Some((play, *play.seats.get(seat)?)));
        let is_heat = matches!(self.contest.rules, Rules::Heat { .. });
        let room = self.running_room(player);
        let unstored = |room: &&LiveRoom| plays.last().is_none_or(|it| it.turn < room.ticket.turn);
        let latest = self.rooms_of(player).filter(unstored).max_by_key(|room| room.ticket.turn);
        let live = latest.filter(|room| is_heat && room.phase != Phase::Waiting);
        let counted: Option<(&Play, Mark)> = match live {
            Some(_) => None,
            None if is_heat => marked().next_back(),
            None => marked().min_by_key(|(play, mark)| {
                merit(Some(mark.score), Some(mark.outcome), Some(play.ticks))
            }),
        };
        let live_score = live.and_then(|room| room.standings.get(seat)).map(|it| it.score);
        let person = self.ledger.players.get(player);
        let seated = || latest.and_then(|room| room.standings.get(seat)).map(|it| &*it.name);
        Row {
            player_id: player.into(),
            name: person.map(|it| it.shown_name()).or_else(seated).unwrap_or_default().into(),
            student_id: person.map(|it| it.student_id.clone()).unwrap_or_default(),
            enrolled: person.is_some_and(|it| it.position.is_some()),
            status: match latest.map(|room| room.phase) {
                Some(Phase::Waiting) => Status::Ready,
                Some(_) => Status::Playing,
                None if plays.is_empty() => Status::Absent,
                None => Status::Done,
            },
            rank: None,
            score: live_score.or(counted.map(|(_, mark)| mark.score)),
            outcome: counted.map(|(_, mark)| mark.outcome),
            ticks: counted.map(|(play, _)| play.ticks),
            attempts: plays.len() as u32 + u32::from(latest.is_some()),
            attempts_left: self.attempts_left(player),
            room: room.map(|room| room.code.clone()),
            replay: counted.map(|(play, _)| play.id.clone()),
            finished_at: counted.map(|(play, _)| play.finished_at),
            used_json: counted.is_some_and(|(_, mark)| mark.used_json),
            json_attempts: marked().filter(|(_, mark)| mark.used_json).count(),
        }
    }

    /// The whole roster and anyone else who has entered, best first, then in the roster's order.
    pub(super) fn rows(&self) -> Vec<Row> {
        let known = self.ledger.players.keys();
        // An erased player's room may outlast them.
        let seated = self.rooms.iter().map(|room| &room.ticket.slot);
        let seated = seated.filter(|id| !self.directory.erasures.contains_key(*id));
        let ids: BTreeSet<_> = known.chain(seated).collect();
        let is_graded = matches!(self.contest.rules, Rules::Assignment { .. });
        let listed = ids.into_iter().filter(|id| !is_graded || *id != INSTRUCTOR);
        let mut rows: Vec<_> = listed.map(|id| self.row(id)).collect();
        rows.sort_by_cached_key(|row| self.place_on_roster(row));
        let merit = |row: &Row| merit(row.score, row.outcome, row.ticks);
        let ranks = rank(&mut rows, |one, other| merit(one).cmp(&merit(other)));
        let ranked = |(row, rank): (Row, _)| Row { rank: row.score.and(Some(rank)), ..row };
        rows.into_iter().zip(ranks).map(ranked).collect()
    }

    /// Those who are not on it come last, by name.
    pub(super) fn place_on_roster(&self, row: &Row) -> (u32, String) {
        let position = self.ledger.players.get(&row.player_id).and_then(|it| it.position);
        (position.unwrap_or(u32::MAX), row.name.clone())
    }
}
