//! Assignments, heats and tournaments. `docs/contests.md` is their manual.
//!
//! Only what the instructor decided and what was played is stored. Standings, brackets and what
//! should be running are worked out from that, so a restart needs no recovery of its own.

mod bracket;
mod conductor;
mod control;
mod create;
mod entry;
mod export;
mod scores;
#[cfg(test)]
mod tests;
mod tournament;
mod view;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

pub use conductor::conduct;
pub use control::Amendment;
pub use create::Proposal;
use labcade_games::{find_game, pack::Pack, play::Setup};
use labcade_shared::{TICKS_PER_SECOND, Tick, message::ErrorCode, scene::Phase};
use serde::Serialize;
use tokio::sync::Notify;

use super::{Lab, Problem, Tag, lock};
use crate::{
    authority::{Plan, Refusal, Standing, Terms},
    engine::RoomInfo,
    store::{
        Directory, StoreError,
        contests::{Contest, Entrant, Ledger, Rules, Ticket},
    },
};

/// A match is in no list while its room is opening, and again until its result is stored. For this
/// long after it was last heard of, its ticket is not given out again.
const GRACE: Duration = Duration::from_secs(5);
/// How many contests' packs are kept loaded.
const MAX_LOADED_PACKS: usize = 16;
/// A room's countdown, which a heat's time limit follows.
const COUNTDOWN_SECONDS: u64 = 3;

/// What is kept in memory about contests. None of it need outlive the process.
#[derive(Default)]
pub struct Contests {
    wake: Arc<Notify>,
    /// The contests' rooms as the conductor last saw them.
    rooms: Mutex<Arc<Vec<LiveRoom>>>,
    /// When each ticket that is out was last heard of.
    claims: Mutex<HashMap<Ticket, Instant>>,
    packs: Mutex<HashMap<String, Pack>>,
    /// Each as of a generation of the store.
    ledgers: Mutex<HashMap<String, (u64, Arc<Ledger>)>>,
}

impl Contests {
    /// Has the conductor look again.
    pub fn wake(&self) {
        self.wake.notify_one();
    }

    /// Has each contest's pack read afresh, since an erasure may have taken it.
    pub fn unload_packs(&self) {
        lock(&self.packs).clear();
    }

    /// Takes a ticket, unless it is out.
    fn claim(&self, ticket: &Ticket) -> bool {
        let mut claims = lock(&self.claims);
        let is_free = claims.get(ticket).is_none_or(|heard| heard.elapsed() >= GRACE);
        if is_free {
            claims.insert(ticket.clone(), Instant::now());
        }
        is_free
    }
}

/// A room whose match counts for a contest.
#[derive(Clone, Debug)]
struct LiveRoom {
    ticket: Ticket,
    code: String,
    phase: Phase,
    tick: Tick,
    frozen: bool,
    standings: Vec<Standing>,
}

impl LiveRoom {
    fn all(rooms: Vec<RoomInfo>) -> Vec<Self> {
        let live = |RoomInfo { listing, facts, tick, frozen, standings, .. }| {
            let (ticket, code) = (Ticket::of(facts.tag.as_deref())?, listing.room);
            Some(Self { ticket, code, phase: listing.phase, tick, frozen, standings })
        };
        rooms.into_iter().filter_map(live).collect()
    }

    fn is_running(&self) -> bool {
        !self.phase.is_over()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Waiting,
    Running,
    Ended,
}

/// One contest at one moment.
struct Picture<'a> {
    contest: &'a Contest,
    directory: &'a Directory,
    ledger: Arc<Ledger>,
    rooms: Vec<&'a LiveRoom>,
    now: u64,
}

impl Picture<'_> {
    /// When an assignment or a heat stops taking entries by itself.
    fn closes_at(&self) -> Option<u64> {
        let Contest { rules, started_at, time_limit, .. } = self.contest;
        match rules {
            Rules::Assignment { deadline, .. } => *deadline,
            Rules::Heat { .. } => {
                Some((*started_at)? + COUNTDOWN_SECONDS + u64::from((*time_limit)?))
            }
            Rules::Tournament(_) => None,
        }
    }

    fn is_closed(&self) -> bool {
        self.contest.ended_at.is_some() || self.closes_at().is_some_and(|end| self.now >= end)
    }

    fn state(&self) -> State {
        let is_heat = matches!(self.contest.rules, Rules::Heat { .. });
        let plays_on = is_heat && self.rooms.iter().any(|room| room.is_running());
        match self.contest.started_at {
            _ if self.is_closed() && !plays_on => State::Ended,
            None => State::Waiting,
            Some(_) => State::Running,
        }
    }

    fn ticket(&self, slot: impl ToString, turn: u32) -> Ticket {
        let graded = matches!(self.contest.rules, Rules::Assignment { .. });
        Ticket { id: self.contest.id.clone(), slot: slot.to_string(), turn, graded }
    }

    fn room(&self, slot: &str, turn: u32) -> Option<&LiveRoom> {
        self.rooms.iter().copied().find(|room| room.ticket.slot == slot && room.ticket.turn == turn)
    }
}

impl Lab {
    /// Takes a ticket, unless it is out on any node.
    fn claim(&self, ticket: &Ticket) -> bool {
        let Ticket { id, slot, turn, .. } = ticket;
        self.contests.claim(ticket)
            && self
                .rooms
                .node()
                .is_none_or(|node| node.claim_ticket(&format!("{id} {slot} {turn}")))
    }

    fn picture<'a>(
        &self,
        directory: &'a Directory,
        contest: &'a Contest,
        rooms: &'a [LiveRoom],
    ) -> Result<Picture<'a>, StoreError> {
        let rooms = rooms.iter().filter(|room| room.ticket.id == contest.id).collect();
        let ledger = self.ledger(directory, contest)?;
        Ok(Picture { contest, directory, ledger, rooms, now: crate::store::now() })
    }

    /// Looks at a contest, with its rooms as the conductor last saw them.
    fn look_at<T>(
        &self,
        id: &str,
        look: impl FnOnce(&Picture<'_>) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let (directory, rooms) = (self.store.directory(), lock(&self.contests.rooms).clone());
        let contest = directory.contest(id).ok_or_else(no_such_contest)?;
        look(&self.picture(&directory, contest, &rooms)?)
    }

    /// Every lobby asks for these, so the database is read only after a change.
    fn ledger(&self, directory: &Directory, contest: &Contest) -> Result<Arc<Ledger>, StoreError> {
        let generation = self.store.generation();
        let cached = lock(&self.contests.ledgers).get(&contest.id).cloned();
        if let Some((_, ledger)) = cached.filter(|(as_of, _)| *as_of == generation) {
            return Ok(ledger);
        }
        let entrants = match &contest.rules {
            Rules::Tournament(tournament) => &tournament.entrants[..],
            _ => &[],
        };
        let people: Vec<_> = entrants.iter().filter_map(|it| owner(directory, it)).collect();
        let ledger = Arc::new(self.store.ledger(contest, &people)?);
        lock(&self.contests.ledgers).insert(contest.id.clone(), (generation, ledger.clone()));
        Ok(ledger)
    }

    fn contest_pack(&self, contest: &Contest) -> Result<Pack, Refusal> {
        // Held while loading, so that a class that enters at once loads the pack once.
        let mut packs = lock(&self.contests.packs);
        if let Some(pack) = packs.get(&contest.id) {
            return Ok(pack.clone());
        }
        let refuse = |cause: String| Refusal::new(ErrorCode::NoSuchPack, cause);
        let source = self.store.contest_files(contest).map_err(|it| refuse(it.to_string()))?;
        let pack = find_game(&contest.game).and_then(|game| Pack::load(game, source).0);
        let pack = pack.ok_or_else(|| refuse("this contest's pack no longer loads".into()))?;
        if packs.len() >= MAX_LOADED_PACKS {
            packs.clear();
        }
        packs.insert(contest.id.clone(), pack.clone());
        Ok(pack)
    }

    /// A match on a contest's pack and time limit. `fighters` are the versions in its seats.
    fn contest_plan(
        &self,
        contest: &Contest,
        ticket: Ticket,
        setup: Setup,
        terms: Terms,
        fighters: Vec<String>,
    ) -> Result<Plan, Refusal> {
        let mut tag = Tag { contest: Some(ticket), ..Tag::parse(contest.tag.as_deref()) };
        tag.uploads.extend(fighters);
        let time_limit = contest.time_limit.map(|seconds| seconds * TICKS_PER_SECOND);
        Ok(Plan {
            pack_name: contest.pack.clone(),
            pack: self.contest_pack(contest)?,
            setup,
            terms: Terms { time_limit, ..terms },
            tag: Some(tag.text()),
        })
    }
}

/// The id of the person who is this entrant, or wrote it.
fn owner<'a>(directory: &'a Directory, entrant: &'a Entrant) -> Option<&'a str> {
    match entrant {
        Entrant::Player(id) => Some(id),
        Entrant::Bot(_) => None,
        Entrant::Fighter(version) => directory.version(version)?.0.owner.as_deref(),
    }
}

fn no_such_contest() -> Problem {
    Problem::not_found("no-such-contest", "contest")
}
