//! A tournament's entrants and bouts as they stand.

use std::collections::BTreeSet;

use labcade_engine::Viewer;
use labcade_games::pack::is_fighter_file;
use labcade_storage::store::{
    Player, StoreSnapshot,
    contests::{AttemptId, Entrant, REMOVED_NAME, Rules, Tournament},
};

use super::{
    ContestState, LiveRoom,
    answers::{DecidedBy, TableRow},
    bracket::{self, Bout, Decision, Side},
};
use crate::{
    names::short_label,
    text::{same_name, short_name},
    visibility::{hides_names, is_masked, name_for},
};

/// A tournament with its bouts worked out. An entrant is named by its index in the seeding.
pub struct TournamentState<'a> {
    pub state: &'a ContestState<'a>,
    pub rules: &'a Tournament,
    /// Every bout, in order of play.
    pub bouts: Vec<Bout>,
}

/// Returns the id of the person who is this entrant, or who wrote it.
pub fn owner<'a>(snapshot: &'a StoreSnapshot, entrant: &'a Entrant) -> Option<&'a str> {
    match entrant {
        Entrant::Player(id) => Some(id),
        Entrant::Bot(_) => None,
        Entrant::Fighter(version) => snapshot.credit(version)?.owner,
    }
}

impl<'a> TournamentState<'a> {
    /// Works out a contest's bouts. Returns `None` if the contest is not a tournament.
    pub fn of(state: &'a ContestState<'a>) -> Option<Self> {
        let Rules::Tournament(rules) = &state.contest.rules else { return None };
        Some(Self::new(state, rules))
    }

    pub fn new(state: &'a ContestState<'a>, rules: &'a Tournament) -> Self {
        let decide = |number: usize, pair| match rules.walkovers.get(&number) {
            Some(&winner) => Some(Decision::unplayed(DecidedBy::Walkover, winner)),
            None => bracket::decide(rules.format, pair, state.results.of(&number.to_string())),
        };
        Self { state, rules, bouts: bracket::schedule(rules.format, rules.entrants.len(), decide) }
    }

    /// Returns the entrants' standings, best first.
    pub fn table(&self) -> Vec<TableRow> {
        bracket::table(self.rules.format, self.rules.entrants.len(), &self.bouts)
    }

    /// Lists the bouts that can be played now, each with its two entrants. An entrant who plays in
    /// rooms has only their first undecided bout listed, since they can be in one room at a time.
    pub fn playable_bouts(&self) -> Vec<(&Bout, [usize; 2])> {
        let mut busy = BTreeSet::new();
        let mut playable = Vec::new();
        for (bout, pair) in self.undecided_pairs() {
            let mut are_free = true;
            for entrant in pair.into_iter().filter(|&it| !self.rules.fast || self.is_person(it)) {
                are_free &= busy.insert(entrant);
            }
            if are_free {
                playable.push((bout, pair));
            }
        }
        playable
    }

    /// Returns true if a bout between these entrants is simulated at full speed, without a room.
    pub fn is_simulated(&self, pair: [usize; 2]) -> bool {
        self.rules.fast && !pair.into_iter().any(|entrant| self.is_person(entrant))
    }

    /// Returns true if a bout between these entrants has a program in it.
    pub fn needs_worker(&self, pair: [usize; 2]) -> bool {
        pair.into_iter().filter_map(|it| self.rules.entrants.get(it)).any(|it| self.is_program(it))
    }

    /// Returns true if an entrant was handed in, and is no fighter's file.
    pub fn is_program(&self, entrant: &Entrant) -> bool {
        let Entrant::Fighter(id) = entrant else { return false };
        self.state.snapshot.course.handed_in.get(id).is_some_and(|it| !is_fighter_file(&it.name))
    }

    /// Returns true if an entrant is a built-in bot, or a fighter or a program of the staff's.
    pub fn is_staffs(&self, index: usize) -> bool {
        self.rules.entrants.get(index).is_some_and(|entrant| match entrant {
            Entrant::Player(_) => false,
            Entrant::Bot(_) => true,
            Entrant::Fighter(id) => {
                self.state.snapshot.credit(id).is_some_and(|it| it.owner.is_none())
            }
        })
    }

    /// Returns the id of an undecided bout's next match.
    pub fn next_attempt(&self, bout: &Bout) -> AttemptId {
        let last = self.state.results.of(&bout.number.to_string()).last();
        self.state.attempt_id(bout.number, last.map_or(0, |result| result.turn + 1))
    }

    /// Finds the first undecided bout that an entrant is known to be in.
    pub fn next_bout(&self, entrant: usize) -> Option<&Bout> {
        let is_next =
            |bout: &&Bout| bout.decision.is_none() && bout.sides.contains(&Side::Entrant(entrant));
        self.bouts.iter().find(is_next).filter(|_| !self.state.is_closed())
    }

    /// Finds the room in which an undecided bout is being played, or waits for its players.
    pub fn room_of(&self, bout: &Bout) -> Option<&'a LiveRoom> {
        let attempt = bout.decision.is_none().then(|| self.next_attempt(bout))?;
        let room = self.state.rooms.iter().copied().find(|room| room.attempt == attempt);
        room.filter(|room| room.is_running())
    }

    /// Lists the undecided bouts that have an entrant who is out. Each bout's number comes with the
    /// side that is left, if one is.
    pub fn pending_walkovers(&self) -> Vec<(usize, Option<usize>)> {
        let walkover = |(bout, pair): (&Bout, [usize; 2])| {
            let are_out = pair.map(|entrant| self.is_out(entrant));
            are_out.contains(&true).then(|| (bout.number, are_out.iter().position(|out| !out)))
        };
        self.undecided_pairs().filter_map(walkover).collect()
    }

    /// Returns true if an entrant has withdrawn, or can no longer play. Once the tournament is over,
    /// barring a person or deleting a fighter no longer changes this.
    pub fn is_out(&self, index: usize) -> bool {
        let is_gone = self.rules.entrants.get(index).is_none_or(|entrant| match entrant {
            Entrant::Player(id) => self.state.results.players.get(id).is_none_or(|it| it.barred),
            Entrant::Bot(_) => false,
            Entrant::Fighter(id) => {
                let snapshot = self.state.snapshot;
                snapshot.version(id).is_none() && !snapshot.course.handed_in.contains_key(id)
            }
        });
        (is_gone && !self.state.is_closed()) || self.rules.withdrawn.contains(&index)
    }

    pub fn name_of(&self, entrant: &Entrant, viewer: &Viewer) -> String {
        let person = self.person(entrant);
        let name = match entrant {
            Entrant::Player(_) => person.map(|person| name_for(viewer, person)),
            Entrant::Bot(name) => Some(format!("{name} bot")),
            Entrant::Fighter(_) if person.is_some_and(|author| is_masked(viewer, author)) => None,
            Entrant::Fighter(version) => {
                self.state.snapshot.credit(version).map(|it| short_name(it.name))
            }
        };
        name.unwrap_or_else(|| REMOVED_NAME.into())
    }

    /// Returns the name that a fighter plays under. It includes the author's if another entrant has
    /// the same name.
    pub fn label_of(&self, fighter: &Entrant) -> String {
        let (viewer, snapshot) = (&Viewer::Anyone, self.state.snapshot);
        let name = self.name_of(fighter, viewer);
        let mut others = self.rules.entrants.iter().filter(|other| *other != fighter);
        let has_namesake = others.any(|other| same_name(&self.name_of(other, viewer), &name));
        let author = self.person(fighter).filter(|it| !is_masked(viewer, it));
        match author.filter(|_| has_namesake && !hides_names(viewer, snapshot)) {
            Some(author) => short_label(&name, author.shown_name()),
            None => name,
        }
    }

    /// Finds the person who is this entrant, or who wrote it.
    pub fn person(&self, entrant: &Entrant) -> Option<&Player> {
        self.state.results.players.get(owner(self.state.snapshot, entrant)?)
    }

    fn is_person(&self, index: usize) -> bool {
        matches!(self.rules.entrants.get(index), Some(Entrant::Player(_)))
    }

    /// Lists the undecided bouts whose entrants are both known.
    fn undecided_pairs(&self) -> impl Iterator<Item = (&Bout, [usize; 2])> {
        let undecided = self.bouts.iter().filter(|bout| bout.decision.is_none());
        undecided.filter_map(|bout| Some((bout, bout.pair()?)))
    }
}
