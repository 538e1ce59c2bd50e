//! Plans a contest's matches, on the contest's own copy of its pack.

use std::sync::Arc;

use labcade_engine::Viewer;
use labcade_game_api::play::{Controller, Setup};
use labcade_match::{Identity, Plan, Refusal, RoomOptions, Speed};
use labcade_shared::{Seat, message::ErrorCode};
use labcade_storage::store::{
    LateEntry, MatchTag, Store,
    contests::{AttemptId, Contest, Entrant, Rules},
};

use super::{
    bracket::{Bout, seat_of_side},
    scoreboard::player_seat,
    tournament::TournamentState,
};
use crate::{names::Names, packs::Offers, visibility::student};

/// Each bout has this many seeds, so that a bout that is played again never gets the next one's.
const SEEDS_PER_BOUT: u64 = 100;

pub struct MatchPlanner {
    store: Arc<Store>,
    pub offers: Arc<Offers>,
}

impl MatchPlanner {
    pub fn new(store: &Arc<Store>, offers: &Arc<Offers>) -> Self {
        Self { store: store.clone(), offers: offers.clone() }
    }

    /// Plans a player's attempt at an assignment or a heat.
    pub fn plan_attempt(
        &self,
        contest: &Contest,
        attempt: &AttemptId,
        late: Option<LateEntry>,
        player: &Identity,
    ) -> Result<Plan, Refusal> {
        let terms = match contest.rules {
            Rules::Heat { .. } => competitive(vec![(player_seat(contest) as Seat, player.clone())]),
            _ => RoomOptions::default(),
        };
        let guest = student(&player.id, &self.store.snapshot()).is_none();
        let tag = MatchTag { late, guest, ..tag_of(contest, attempt.clone()) };
        let mut setup = contest.setup.clone();
        let viewer = Viewer::Player(player.id.clone());
        let names = self.names(&viewer, tag.fighters.values());
        for (&seat, version) in &tag.fighters {
            if let Some(Controller::Fighter { name, .. }) = setup.seats.get_mut(usize::from(seat)) {
                *name = names.fighter_label(name, version);
            }
        }
        let mut plan = self.plan(contest, &tag, setup, terms)?;
        // The time limit is already in ticks, so a slower player gets as much of the game.
        if let Some(speed) = self.own_speed(contest, &player.id) {
            Speed::take_option(&plan.pack, &mut plan.setup.options).map_err(refuse)?;
            speed.write_to(&mut plan.setup).map_err(refuse)?;
        }
        // Saves are kept under the pack's name. A name for each attempt keeps a player from
        // restoring a save that was made in practice or in an earlier attempt.
        if plan.pack.game.capabilities().saves {
            plan.pack_name = format!("{} #{}-{}", contest.pack, contest.id, attempt.turn + 1);
        }
        Ok(plan)
    }

    /// Returns the speed that staff have given one player in a contest.
    pub fn own_speed(&self, contest: &Contest, player: &str) -> Option<Speed> {
        Speed::from_percent(self.store.snapshot().course.accommodation(&contest.id, player).speed?)
    }

    /// Plans a bout's next match. Its seed depends only on the tournament's seed and the attempt.
    pub fn plan_bout(
        &self,
        tournament: &TournamentState<'_>,
        bout: &Bout,
    ) -> Result<Plan, Refusal> {
        let (contest, attempt) = (tournament.state.contest, tournament.next_attempt(bout));
        let mut tag = tag_of(contest, attempt.clone());
        let (mut seats, mut reserved) = (Vec::new(), Vec::new());
        for seat in 0..2 {
            let index = bout.sides[seat_of_side(seat, attempt.turn)].entrant();
            let entrant = index.and_then(|index| tournament.rules.entrants.get(index));
            let entrant = entrant.ok_or_else(|| refuse("a side is empty".into()))?;
            seats.push(match entrant {
                Entrant::Player(id) => {
                    let name = tournament.name_of(entrant, &Viewer::Anyone);
                    reserved.push((seat as Seat, Identity { id: id.clone(), name }));
                    Controller::Person
                }
                Entrant::Bot(name) => Controller::Bot(name.clone()),
                Entrant::Fighter(version) => {
                    tag.uploads.push(version.clone());
                    tag.fighters.insert(seat as Seat, version.clone());
                    if tournament.is_program(entrant) {
                        Controller::Person
                    } else {
                        self.offers.fighter(&tournament.label_of(entrant), version)?
                    }
                }
            });
        }
        let Setup { seed, options, .. } = contest.setup.clone();
        let seed = seed.wrapping_add(bout.number as u64 * SEEDS_PER_BOUT + u64::from(attempt.turn));
        self.plan(contest, &tag, Setup { seed, options, seats }, competitive(reserved))
    }

    fn names<'a>(
        &self,
        viewer: &'a Viewer,
        versions: impl Iterator<Item = &'a String>,
    ) -> Names<'a> {
        let names = Names::load(&self.store, viewer, [], versions);
        names.unwrap_or_else(|_| Names::without_guests(viewer, self.store.snapshot()))
    }

    /// Plans a match with the contest's pack and time limit.
    fn plan(
        &self,
        contest: &Contest,
        tag: &MatchTag,
        mut setup: Setup,
        terms: RoomOptions,
    ) -> Result<Plan, Refusal> {
        let pack = self.offers.contest_pack(contest)?;
        let added = pack.game.capabilities().contest_options;
        setup.options.extend(added.iter().map(|&(name, value)| (name.into(), value.into())));
        let ticks_per_second = Speed::of(&pack, &setup).ticks_per_second();
        let time_limit = contest.time_limit.map(|seconds| seconds * ticks_per_second);
        Ok(Plan {
            pack_name: contest.pack.clone(),
            pack,
            setup,
            terms: RoomOptions { time_limit, ..terms },
            tag: Some(tag.text()),
        })
    }
}

fn refuse(message: String) -> Refusal {
    Refusal::new(ErrorCode::BadOption, message)
}

fn tag_of(contest: &Contest, attempt: AttemptId) -> MatchTag {
    let class = Some(contest.class.clone());
    MatchTag { contest: Some(attempt), class, ..MatchTag::parse(contest.tag.as_deref()) }
}

/// Returns the options of a room that the scheduler starts, and that no one can pause or restart.
fn competitive(reserved: Vec<(Seat, Identity)>) -> RoomOptions {
    RoomOptions {
        no_pause: true,
        no_restart: true,
        shared_start: true,
        reserved,
        ..RoomOptions::default()
    }
}
