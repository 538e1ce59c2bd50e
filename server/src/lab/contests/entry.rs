//! Where a join with the option `contest=ID` leads.

use std::time::Duration;

use labcade_shared::{
    Seat,
    message::{ErrorCode, Join},
};

use super::{LiveRoom, Picture, tournament};
use crate::{
    authority::{Identity, Placement, Refusal, Terms, take_clock},
    lab::{Lab, identity::INSTRUCTOR},
    store::contests::{Contest, Entrant, Rules, Tournament},
};

/// A room that is opening, or a result that is being stored, is waited for like this.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(50);
/// Saves belong to a pack's name, so in these games each match of a contest has a name of its own.
const GAMES_WITH_SAVES: [&str; 1] = ["adventure"];

fn refuse(message: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::BadOption, message)
}

impl Lab {
    /// None if the join names no contest. The contest's own game, pack, seed and options hold.
    pub(in crate::lab) fn enter_contest(
        &self,
        player: &Identity,
        join: &Join,
    ) -> Result<Option<Placement>, Refusal> {
        let mut options = join.options.iter();
        let named = options.find(|(name, _)| name.trim().eq_ignore_ascii_case("contest"));
        let Some((_, id)) = named else { return Ok(None) };
        if take_clock(&mut join.options.clone()).map_err(refuse)? {
            return Err(refuse("a contest is played in real time, not in lockstep"));
        }
        for _ in 0..TRIES {
            let placement = self.try_to_enter(player, id)?;
            self.contests.wake();
            if placement.is_some() {
                return Ok(placement);
            }
            std::thread::sleep(PAUSE);
        }
        Err(refuse("your match is not ready yet; try again in a few seconds"))
    }

    /// None if the answer is about to change.
    fn try_to_enter(&self, player: &Identity, id: &str) -> Result<Option<Placement>, Refusal> {
        // Rooms come first: a match that has left them by then is in the ledger, or claimed.
        let Some(rooms) = self.runtime.block_on(self.rooms.contest_rooms()) else {
            return Ok(None);
        };
        let rooms = LiveRoom::all(rooms);
        let directory = self.store.directory();
        let contest = directory.contest(id);
        let contest = contest.ok_or_else(|| refuse(format!("there is no contest \"{id:.32}\"")))?;
        let picture = self.picture(&directory, contest, &rooms);
        let picture = picture.map_err(|error| refuse(error.to_string()))?;
        if let Rules::Tournament(tournament) = &contest.rules {
            return Ok(picture.bout_room(tournament, &player.id)?.map(Placement::Enter));
        }
        picture.admits(&player.id).map_err(refuse)?;
        if let Some(room) = picture.running_room(&player.id) {
            return Ok(Some(Placement::Enter(room.code.clone())));
        }
        let turn = picture.next_turn(&player.id).map_err(refuse)?;
        let ticket = picture.ticket(&player.id, turn);
        let terms = match contest.rules {
            Rules::Heat { .. } => Terms {
                no_pause: true,
                no_restart: true,
                shared_start: true,
                reserved: vec![(picture.own_seat() as Seat, player.clone())],
                ..Terms::default()
            },
            _ => Terms::default(),
        };
        let setup = contest.setup.clone();
        let mut plan = self.contest_plan(contest, ticket.clone(), setup, terms, Vec::new())?;
        if GAMES_WITH_SAVES.contains(&contest.game.as_str()) {
            plan.pack_name = format!("{} #{}-{}", contest.pack, contest.id, turn + 1);
        }
        Ok(self.claim(&ticket).then(|| Placement::Open(Box::new(plan))))
    }
}

impl Picture<'_> {
    /// Whether an assignment or a heat is for this player, or why not.
    pub(super) fn admits(&self, player: &str) -> Result<(), &'static str> {
        let Contest { class, rules, .. } = self.contest;
        let student = self.directory.players.get(player).filter(|it| it.code.is_some());
        // A guest can always be someone new, and so would never run out of attempts.
        let needs_a_code = matches!(rules, Rules::Assignment { .. })
            && self.ledger.players.values().any(|it| it.position.is_some());
        match student {
            _ if !self.directory.is_active(class) => Err("this contest's class has ended"),
            Some(student) if student.class != *class => Err("this contest is for another class"),
            None if needs_a_code && player != INSTRUCTOR => {
                Err("sign in with your personal code to play this assignment")
            }
            _ => Ok(()),
        }
    }

    /// The room of a person's next bout; none if it is about to open.
    fn bout_room(&self, tournament: &Tournament, player: &str) -> Result<Option<String>, Refusal> {
        let entrant = Entrant::Player(player.into());
        let place = tournament.entrants.iter().position(|it| *it == entrant);
        let place = place.ok_or_else(|| refuse("you are not in this tournament"))?;
        let bouts = self.bouts(tournament);
        let due = tournament::due(tournament, &bouts);
        let own = due.into_iter().find(|(_, pair)| pair.contains(&place));
        let has_more = self.next_bout(&bouts, place).is_some();
        match own {
            _ if self.is_closed() => Err(refuse("this tournament is over")),
            _ if self.contest.started_at.is_none() => {
                Err(refuse("this tournament has not started"))
            }
            Some((bout, _)) => Ok(self.room_of(bout).map(|room| room.code.clone())),
            None if has_more => Err(refuse("your next opponent is not ready yet")),
            None => Err(refuse("you have no match left in this tournament")),
        }
    }
}
