//! A tournament's entrants and bouts as things stand.

use std::collections::BTreeSet;

use labcade_games::play::{Controller, Setup};
use labcade_shared::{Seat, message::ErrorCode};

use super::{
    LiveRoom, Picture,
    bracket::{self, Bout, Decision, How},
    owner,
};
use crate::{
    authority::{Identity, Plan, Refusal, Terms},
    lab::{Lab, identity::short_name},
    store::contests::{Entrant, GONE, Ticket, Tournament},
};

/// Keeps the seeds of a bout's replays apart from those of the next bout.
const SEEDS_PER_BOUT: u64 = 100;

impl Picture<'_> {
    pub(super) fn bouts(&self, tournament: &Tournament) -> Vec<Bout> {
        bracket::draw(tournament.format, tournament.entrants.len(), |number, pair| match tournament
            .walkovers
            .get(&number)
        {
            Some(&winner) => Some(Decision::unplayed(How::Walkover, winner)),
            None => bracket::judge(tournament.format, pair, self.ledger.of(&number.to_string())),
        })
    }

    /// The ticket of an undecided bout's next match.
    pub(super) fn next_ticket(&self, bout: &Bout) -> Ticket {
        let last = self.ledger.of(&bout.number.to_string()).last();
        self.ticket(bout.number, last.map_or(0, |play| play.turn + 1))
    }

    /// The first undecided bout that an entrant is known to be in.
    pub(super) fn next_bout<'a>(&self, bouts: &'a [Bout], place: usize) -> Option<&'a Bout> {
        let is_next = |bout: &&Bout| {
            bout.decision.is_none() && bout.corners.contains(&bracket::Corner::Entrant(place))
        };
        bouts.iter().find(is_next).filter(|_| !self.is_closed())
    }

    /// Where an undecided bout is being played, or waits.
    pub(super) fn room_of(&self, bout: &Bout) -> Option<&LiveRoom> {
        let Ticket { slot, turn, .. } = bout.decision.is_none().then(|| self.next_ticket(bout))?;
        self.room(&slot, turn).filter(|room| room.is_running())
    }

    /// The undecided bouts of entrants who are out, each with the corner that is left.
    pub(super) fn walkovers_owed(
        &self,
        tournament: &Tournament,
        bouts: &[Bout],
    ) -> Vec<(usize, Option<usize>)> {
        let owed = |bout: &Bout| {
            let out = bout.pair()?.map(|place| self.is_out(tournament, place));
            out.contains(&true).then(|| (bout.number, out.iter().position(|is_out| !is_out)))
        };
        bouts.iter().filter(|bout| bout.decision.is_none()).filter_map(owed).collect()
    }

    pub(super) fn name_of(&self, entrant: &Entrant) -> String {
        let name = match entrant {
            Entrant::Player(_) => self.person_behind(entrant),
            Entrant::Bot(name) => Some(format!("{name} bot")),
            Entrant::Fighter(version) => {
                self.directory.version(version).map(|(pack, _)| short_name(&pack.name))
            }
        };
        name.unwrap_or_else(|| GONE.into())
    }

    /// The name of the person who is this entrant, or wrote it.
    pub(super) fn person_behind(&self, entrant: &Entrant) -> Option<String> {
        let player = self.ledger.players.get(owner(self.directory, entrant)?)?;
        Some(short_name(player.shown_name()))
    }

    /// Whether an entrant has withdrawn, or can no longer play.
    pub(super) fn is_out(&self, tournament: &Tournament, place: usize) -> bool {
        let is_gone = tournament.entrants.get(place).is_none_or(|entrant| match entrant {
            Entrant::Player(id) => self.ledger.players.get(id).is_none_or(|it| it.barred),
            Entrant::Bot(_) => false,
            Entrant::Fighter(version) => self.directory.version(version).is_none(),
        });
        is_gone || tournament.withdrawn.contains(&place)
    }
}

/// Whether a bout between these is played flat out.
pub(super) fn is_fast(tournament: &Tournament, pair: [usize; 2]) -> bool {
    tournament.fast && !pair.into_iter().any(|place| is_person(tournament, place))
}

fn is_person(tournament: &Tournament, place: usize) -> bool {
    matches!(tournament.entrants.get(place), Some(Entrant::Player(_)))
}

/// The bouts that can be played now. Whoever plays in rooms plays their bouts one by one, in order.
pub(super) fn due<'a>(tournament: &Tournament, bouts: &'a [Bout]) -> Vec<(&'a Bout, [usize; 2])> {
    let mut engaged = BTreeSet::new();
    let undecided = bouts.iter().filter(|bout| bout.decision.is_none());
    let mut due: Vec<_> = undecided.filter_map(|bout| Some((bout, bout.pair()?))).collect();
    due.retain(|(_, pair)| {
        let in_rooms = pair.iter().filter(|&&it| !tournament.fast || is_person(tournament, it));
        in_rooms.filter(|&&place| !engaged.insert(place)).count() == 0
    });
    due
}

impl Lab {
    /// A bout's match, whose seed follows from the tournament's and the ticket alone.
    pub(super) fn bout_plan(
        &self,
        picture: &Picture<'_>,
        tournament: &Tournament,
        bout: &Bout,
    ) -> Result<Plan, Refusal> {
        let ticket = picture.next_ticket(bout);
        let (mut seats, mut reserved, mut fighters) = (Vec::new(), Vec::new(), Vec::new());
        for seat in 0..2 {
            let place = bout.corners[bracket::side(seat, ticket.turn)].entrant();
            let entrant = place.and_then(|place| tournament.entrants.get(place));
            let entrant =
                entrant.ok_or_else(|| Refusal::new(ErrorCode::BadOption, "a corner is empty"))?;
            let name = picture.name_of(entrant);
            seats.push(match entrant {
                Entrant::Player(id) => {
                    reserved.push((seat as Seat, Identity { id: id.clone(), name }));
                    Controller::Person
                }
                Entrant::Bot(name) => Controller::Bot(name.clone()),
                Entrant::Fighter(version) => {
                    fighters.push(version.clone());
                    self.fighter(&name, version)?
                }
            });
        }
        let Setup { seed, options, .. } = picture.contest.setup.clone();
        let seed = seed.wrapping_add(bout.number as u64 * SEEDS_PER_BOUT + u64::from(ticket.turn));
        let terms = Terms {
            no_pause: true,
            no_restart: true,
            shared_start: true,
            reserved,
            ..Terms::default()
        };
        self.contest_plan(picture.contest, ticket, Setup { seed, options, seats }, terms, fighters)
    }
}
