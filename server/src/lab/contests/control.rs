//! What the instructor does to a contest. The conductor then sees to its rooms.

use serde::{Deserialize, Deserializer};

use super::{
    Picture,
    create::{ATTEMPTS, Moment, tidy_title, within},
    no_such_contest,
};
use crate::{
    lab::{Lab, Problem, lock},
    store::{
        Change,
        contests::{Contest, Rules, Tournament},
    },
};

/// The body of `PUT /api/admin/contests/ID`. What it leaves out stays as it is.
#[derive(Deserialize)]
pub struct Amendment {
    #[serde(default)]
    title: String,
    on_wall: Option<bool>,
    attempts: Option<u32>,
    released: Option<bool>,
    /// Null takes the deadline away.
    #[serde(default, deserialize_with = "given")]
    deadline: Option<Option<Moment>>,
}

fn given<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<Moment>>, D::Error> {
    Option::deserialize(field).map(Some)
}

impl Lab {
    pub(super) fn change_contest(
        &self,
        id: &str,
        change: impl FnOnce(&Picture<'_>, &mut Contest) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let _editing = self.edit()?;
        self.look_at(id, |picture| {
            let mut contest = picture.contest.clone();
            change(picture, &mut contest)?;
            Ok(self.store.commit(Change::Contest(Box::new(contest)))?)
        })?;
        self.contests.wake();
        Ok(())
    }

    pub(super) fn change_tournament(
        &self,
        id: &str,
        change: impl FnOnce(&Picture<'_>, &mut Tournament) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.change_contest(id, |picture, contest| match &mut contest.rules {
            Rules::Tournament(_) if picture.is_closed() => Err(is_over()),
            Rules::Tournament(tournament) => change(picture, tournament),
            _ => Err(Problem::invalid("this contest is not a tournament")),
        })
    }

    pub(in crate::lab) fn amend_contest(&self, id: &str, new: &Amendment) -> Result<(), Problem> {
        self.change_contest(id, |_, contest| {
            contest.title = tidy_title(&new.title)?.unwrap_or_else(|| contest.title.clone());
            if let Rules::Assignment { attempts, deadline, released } = &mut contest.rules {
                *attempts = within("attempts", new.attempts.unwrap_or(*attempts), ATTEMPTS)?;
                *released = new.released.unwrap_or(*released);
                if let Some(moment) = &new.deadline {
                    *deadline = moment.as_ref().map(Moment::seconds).transpose()?;
                    // A new deadline also opens an assignment that was ended by hand.
                    contest.ended_at = None;
                    contest.excused.clear();
                }
            } else if new.attempts.is_some() || new.released.is_some() || new.deadline.is_some() {
                return Err(Problem::invalid(
                    "only an assignment has attempts, a deadline and a release",
                ));
            }
            Ok(())
        })?;
        new.on_wall.map_or(Ok(()), |on_wall| self.put_on_wall(id, on_wall))
    }

    fn put_on_wall(&self, id: &str, on_wall: bool) -> Result<(), Problem> {
        let directory = self.store.directory();
        let id = &directory.contest(id).ok_or_else(no_such_contest)?.id;
        if on_wall != (directory.settings.wall_contest.as_ref() == Some(id)) {
            self.set("wall_contest", on_wall.then_some(id))?;
        }
        Ok(())
    }

    pub(in crate::lab) fn start_contest(&self, id: &str) -> Result<(), Problem> {
        self.change_contest(id, |picture, contest| {
            contest.started_at.get_or_insert(picture.now);
            if picture.is_closed() { Err(is_over()) } else { Ok(()) }
        })?;
        self.put_on_wall(id, true)
    }

    pub(in crate::lab) fn end_contest(&self, id: &str) -> Result<(), Problem> {
        self.change_contest(id, |picture, contest| {
            contest.ended_at.get_or_insert(picture.now);
            contest.excused.clear();
            Ok(())
        })
    }

    /// Removes a contest with its standings. Its matches stay among the results.
    pub(in crate::lab) fn remove_contest(&self, id: &str) -> Result<(), Problem> {
        let _editing = self.edit()?;
        let id = self.store.directory().contest(id).ok_or_else(no_such_contest)?.id.clone();
        self.store.commit(Change::RemoveContest { id: id.clone() })?;
        lock(&self.contests.packs).remove(&id);
        lock(&self.contests.ledgers).remove(&id);
        self.contests.wake();
        Ok(())
    }

    /// Gives a player one more attempt at an assignment, or a rerun of a heat, even after its end.
    pub(in crate::lab) fn grant_rerun(&self, id: &str, player: &str) -> Result<(), Problem> {
        self.change_contest(id, |picture, contest| {
            let is_in = picture.rows().iter().any(|row| row.player_id == player);
            let player =
                if is_in { player.into() } else { self.find_player(&contest.class, player)? };
            match contest.rules {
                Rules::Tournament(_) => return Err(Problem::invalid("a tournament has no reruns")),
                _ if contest.started_at.is_none() => {
                    return Err(Problem::conflict("this heat has not started"));
                }
                Rules::Assignment { .. } if !picture.is_closed() => {}
                _ => drop(contest.excused.insert(player.clone())),
            }
            *contest.grants.entry(player).or_default() += 1;
            Ok(())
        })
    }

    /// An entrant, by place in the seeding, gives up every bout that is left.
    pub(in crate::lab) fn withdraw_entrant(&self, id: &str, place: usize) -> Result<(), Problem> {
        self.change_tournament(id, |_, tournament| {
            let missing = || Problem::not_found("no-such-entrant", "entrant");
            tournament.entrants.get(place).ok_or_else(missing)?;
            tournament.withdrawn.insert(place);
            Ok(())
        })
    }

    /// Gives an undecided bout to one of its entrants.
    pub(in crate::lab) fn award_bout(
        &self,
        id: &str,
        number: usize,
        winner: usize,
    ) -> Result<(), Problem> {
        self.change_tournament(id, |picture, tournament| {
            let bouts = picture.bouts(tournament);
            let bout =
                bouts.get(number).ok_or_else(|| Problem::not_found("no-such-bout", "bout"))?;
            let pair = bout.pair().filter(|_| bout.decision.is_none()).ok_or_else(|| {
                Problem::conflict("only an undecided bout with two entrants can be awarded")
            })?;
            let corner = pair.iter().position(|&place| place == winner);
            let corner =
                corner.ok_or_else(|| Problem::invalid("that entrant is not in this bout"))?;
            tournament.walkovers.insert(number, Some(corner));
            Ok(())
        })
    }
}

fn is_over() -> Problem {
    Problem::conflict("this contest is over")
}
