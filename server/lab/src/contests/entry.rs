//! Finds the room for a join that has the option `contest=ID`.

use std::{sync::Arc, time::Duration};

use labcade_engine::{AllRooms, Placement};
use labcade_match::{Identity, Refusal, Speed, take_lockstep_option};
use labcade_shared::message::{ErrorCode, Join};
use labcade_storage::store::contests::{Contest, Entrant};
use tokio::runtime::Handle;

use super::{
    Contests, LiveRoom, allowance::Allowance, scoreboard::Scoreboard, tournament::TournamentState,
};

/// A join is tried this many times while a room is opening or a result is being stored.
const MAX_TRIES: u32 = 20;
const RETRY_PAUSE: Duration = Duration::from_millis(50);

/// Lets players into contests.
pub struct ContestEntry {
    contests: Arc<Contests>,
    rooms: AllRooms,
    runtime: Handle,
}

fn refuse(message: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::BadOption, message)
}

impl ContestEntry {
    pub fn new(contests: &Arc<Contests>, rooms: &AllRooms) -> Self {
        Self { contests: contests.clone(), rooms: rooms.clone(), runtime: Handle::current() }
    }

    /// Decides where a join leads, or returns `None` if it names no contest. The match uses the
    /// contest's game, pack, seed and options, and ignores those in the join, except that it refuses
    /// a speed or a clock that it would not give.
    pub fn place(&self, player: &Identity, join: &Join) -> Result<Option<Placement>, Refusal> {
        let mut options = join.options.iter();
        let named = options.find(|(name, _)| name.trim().eq_ignore_ascii_case("contest"));
        let Some((_, id)) = named else { return Ok(None) };
        if take_lockstep_option(&mut join.options.clone()).map_err(refuse)? {
            return Err(refuse("a contest is played in real time, not in lockstep"));
        }
        for _ in 0..MAX_TRIES {
            let placement = self.try_place(player, id, join)?;
            self.contests.wake_scheduler();
            if placement.is_some() {
                return Ok(placement);
            }
            std::thread::sleep(RETRY_PAUSE);
        }
        Err(refuse("your match is not ready yet; try again in a few seconds"))
    }

    /// Returns `None` if the player's room is not ready, and the caller should try again shortly.
    fn try_place(
        &self,
        player: &Identity,
        id: &str,
        join: &Join,
    ) -> Result<Option<Placement>, Refusal> {
        // The rooms are read before the store. A match that has already left the rooms is then
        // either in the store or still claimed, so no attempt is missed.
        let Some(rooms) = self.runtime.block_on(self.rooms.contest_rooms()) else {
            return Ok(None);
        };
        let rooms = LiveRoom::from_rooms(rooms);
        let snapshot = self.contests.store.snapshot();
        let contest = snapshot.contest(id);
        let contest = contest.ok_or_else(|| refuse(format!("there is no contest \"{id:.32}\"")))?;
        self.check_speed(contest, player, join)?;
        let state = self.contests.state(&snapshot, contest, &rooms);
        let state = state.map_err(|error| refuse(error.to_string()))?;
        if let Some(tournament) = TournamentState::of(&state) {
            return Ok(bout_room(&tournament, &player.id)?.map(Placement::Enter));
        }
        let scoreboard = Scoreboard::new(&state);
        scoreboard.check_eligible(&player.id).map_err(refuse)?;
        if let Some(room) = scoreboard.current_room(&player.id) {
            return Ok(Some(Placement::Enter(room.code.clone())));
        }
        let next = Allowance::new(&state, &player.id).next().map_err(refuse)?;
        let attempt = state.attempt_id(&player.id, next.turn);
        let plan = self.contests.planner.plan_attempt(contest, &attempt, next.late, player)?;
        Ok(self.contests.claims.try_claim(&attempt).then(|| Placement::Open(Box::new(plan))))
    }

    fn check_speed(
        &self,
        contest: &Contest,
        player: &Identity,
        join: &Join,
    ) -> Result<(), Refusal> {
        let pack = self.contests.planner.offers.contest_pack(contest)?;
        let own = self.contests.planner.own_speed(contest, &player.id);
        let set = own.unwrap_or_else(|| Speed::of(&pack, &contest.setup));
        match Speed::take_option(&pack, &mut join.options.clone()).map_err(refuse)? {
            Some(asked) if asked != set => Err(refuse(format!(
                "{} this contest at the speed of {} per cent",
                if own.is_some() { "you play" } else { "everyone plays" },
                set.percent()
            ))),
            _ => Ok(()),
        }
    }
}

/// Returns the code of the room of a person's next bout, or `None` if that room is about to open.
fn bout_room(tournament: &TournamentState<'_>, player: &str) -> Result<Option<String>, Refusal> {
    let entrant = Entrant::Player(player.into());
    let index = tournament.rules.entrants.iter().position(|it| *it == entrant);
    let index = index.ok_or_else(|| refuse("you are not in this tournament"))?;
    if tournament.state.is_closed() {
        return Err(refuse("this tournament is over"));
    }
    if tournament.state.contest.started_at.is_none() {
        return Err(refuse("this tournament has not started"));
    }
    match tournament.playable_bouts().into_iter().find(|(_, pair)| pair.contains(&index)) {
        Some((bout, _)) => Ok(tournament.room_of(bout).map(|room| room.code.clone())),
        None if tournament.next_bout(index).is_some() => {
            Err(refuse("your next opponent is not ready yet"))
        }
        None => Err(refuse("you have no match left in this tournament")),
    }
}
