//! Brings the rooms into line with the contests: starts, ends and opens what should be.

use std::{
    collections::{HashMap, HashSet},
    num::NonZero,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use labcade_shared::scene::Phase;
use tokio::{
    sync::Notify,
    task::spawn_blocking,
    time::{sleep, timeout},
};

use super::{GRACE, LiveRoom, Picture, tournament};
use crate::{
    authority::{Authority, Plan},
    lab::{Lab, Problem, lock},
    store::{
        contests::{Contest, Rules, Ticket, Tournament},
        now,
    },
};

/// How often it looks while a contest has a match, which is also how fresh live scores are.
const BEAT: Duration = Duration::from_millis(250);
/// How often it looks in a cluster, where a contest's room may open on another node unheard.
const CLUSTER_BEAT: Duration = Duration::from_secs(1);
/// A class that enters at once is dealt with in a few looks, not one each.
const LEAST_PAUSE: Duration = Duration::from_millis(5);
/// The most bouts that are played flat out at once, however many cores there are.
const MAX_FAST_BOUTS: usize = 8;

/// What one look found to do.
#[derive(Default)]
struct Orders {
    start: Vec<String>,
    call_time: Vec<String>,
    /// Each with what those in it are told.
    close: Vec<(String, &'static str)>,
    open: Vec<Plan>,
    /// Whether to look again after a beat, even if nothing is heard.
    look_again: bool,
}

#[derive(Default)]
struct Conductor {
    /// Since when each room has waited for a person. A restart begins the wait afresh.
    waiting_since: HashMap<String, Instant>,
    /// The bouts that are being played flat out, each until its thread lets go.
    fast: HashMap<Ticket, Weak<Plan>>,
    orders: Orders,
}

/// Conducts the lab's contests for as long as it exists.
pub fn conduct(lab: &Arc<Lab>) {
    lab.runtime.spawn(keep_looking(Arc::downgrade(lab), lab.contests.wake.clone()));
    let weak = Arc::downgrade(lab);
    let on_records = move |may_have_erased| {
        let Some(lab) = weak.upgrade() else { return };
        if may_have_erased {
            lab.contests.unload_packs();
        }
        if !lab.store.directory().contests.is_empty() {
            lab.contests.wake();
        }
    };
    lab.rooms.node().inspect(|node| node.on_records(on_records));
}

async fn keep_looking(lab: Weak<Lab>, wake: Arc<Notify>) {
    let mut conductor = Conductor::default();
    while let Some(lab) = lab.upgrade() {
        let rooms = lab.rooms.clone();
        let live = rooms.contest_rooms().await.map(LiveRoom::all);
        // An engine that has stopped lists nothing, which must not be taken for the truth.
        if !rooms.own().is_running().await {
            return;
        }
        let Some(live) = live else {
            // No one could come meanwhile.
            conductor.waiting_since.clear();
            sleep(BEAT).await;
            continue;
        };
        let must_poll = rooms.node().is_some() && !lab.store.directory().contests.is_empty();
        let looked = spawn_blocking(move || {
            conductor.look(&lab, Arc::new(live));
            conductor
        });
        conductor = looked.await.unwrap_or_default();
        let orders = std::mem::take(&mut conductor.orders);
        rooms.start(orders.start).await;
        for room in orders.call_time {
            rooms.call_time(&room).await;
        }
        for (room, reason) in orders.close {
            rooms.close_because(&room, reason).await;
        }
        for plan in orders.open {
            if let Err(refusal) = rooms.open(plan).await {
                tracing::warn!("cannot open a tournament's room yet: {refusal}");
            }
        }
        sleep(LEAST_PAUSE).await;
        if orders.look_again {
            let _ = timeout(BEAT, wake.notified()).await;
        } else if must_poll {
            let _ = timeout(CLUSTER_BEAT, wake.notified()).await;
        } else {
            wake.notified().await;
        }
    }
}

impl Conductor {
    fn look(&mut self, lab: &Arc<Lab>, rooms: Arc<Vec<LiveRoom>>) {
        *lock(&lab.contests.rooms) = rooms.clone();
        self.fast.retain(|_, work| work.strong_count() > 0);
        let waits: HashSet<_> = rooms
            .iter()
            .filter(|it| it.phase == Phase::Waiting && !it.frozen)
            .map(|it| &it.code)
            .collect();
        self.waiting_since.retain(|code, _| waits.contains(code));
        {
            let mut claims = lock(&lab.contests.claims);
            let out = rooms.iter().map(|room| &room.ticket).chain(self.fast.keys());
            claims.extend(out.map(|ticket| (ticket.clone(), Instant::now())));
            claims.retain(|_, heard| heard.elapsed() < GRACE);
            self.orders.look_again = !claims.is_empty();
        }
        if lab.rooms.node().is_some_and(|node| !node.leads()) {
            return;
        }
        let directory = lab.store.directory();
        let orphans = rooms.iter().filter(|room| directory.contest(&room.ticket.id).is_none());
        self.orders.close.extend(
            orphans.map(|room| (room.code.clone(), "the instructor has deleted this contest")),
        );
        for contest in &directory.contests {
            let has_rooms = rooms.iter().any(|room| room.ticket.id == contest.id);
            if !has_rooms && !has_bouts_to_play(contest) {
                continue;
            }
            self.orders.look_again = true;
            let picture = lab.picture(&directory, contest, &rooms).map_err(Problem::from);
            let done = picture.and_then(|picture| {
                let Rules::Tournament(tournament) = &contest.rules else {
                    self.tend_players(&picture);
                    return Ok(());
                };
                self.tend_bouts(lab, &picture, tournament)
            });
            if let Err(problem) = done {
                tracing::error!("the contest {} is held up: {}", contest.id, problem.message);
            }
        }
    }

    fn tend_players(&mut self, picture: &Picture<'_>) {
        let is_heat = matches!(picture.contest.rules, Rules::Heat { .. });
        for room in picture.rooms.iter().filter(|room| room.is_running()) {
            let has_begun = picture.contest.started_at.is_some();
            if !picture.may_go_on(room) {
                self.orders.call_time.push(room.code.clone());
            } else if is_heat && has_begun && room.phase == Phase::Waiting {
                self.orders.start.push(room.code.clone());
            }
        }
    }

    fn tend_bouts(
        &mut self,
        lab: &Arc<Lab>,
        picture: &Picture<'_>,
        tournament: &Tournament,
    ) -> Result<(), Problem> {
        let (id, bouts) = (&picture.contest.id, picture.bouts(tournament));
        let is_on = has_bouts_to_play(picture.contest);
        let wanted: HashSet<_> =
            bouts.iter().filter_map(|it| Some(&picture.room_of(it)?.code)).collect();
        for room in picture.rooms.iter().filter(|room| room.is_running()) {
            let Ticket { slot, turn, .. } = &room.ticket;
            let has_just_ended = picture.ledger.of(slot).iter().any(|play| play.turn == *turn);
            if is_on && wanted.contains(&room.code) {
                self.tend_room(room, tournament);
            } else if !has_just_ended {
                self.orders.close.push((
                    room.code.clone(),
                    "this match is not needed any more; the lobby has your next",
                ));
            }
        }
        if !is_on {
            return Ok(());
        }
        if bouts.iter().all(|bout| bout.decision.is_some()) {
            return lab.change_contest(id, |_, contest| {
                contest.ended_at.get_or_insert_with(now);
                Ok(())
            });
        }
        if !picture.walkovers_owed(tournament, &bouts).is_empty() {
            // They are stored, so that a later withdrawal cannot rewrite them.
            return lab.change_tournament(id, |picture, tournament| {
                let owed = picture.walkovers_owed(tournament, &picture.bouts(tournament));
                tournament.walkovers.extend(owed);
                Ok(())
            });
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        for (bout, pair) in tournament::due(tournament, &bouts) {
            let is_fast = tournament::is_fast(tournament, pair);
            if is_fast && self.fast.len() >= cores.min(MAX_FAST_BOUTS) {
                continue;
            }
            let ticket = picture.next_ticket(bout);
            if !lab.claim(&ticket) {
                continue;
            }
            let plan = lab.bout_plan(picture, tournament, bout)?;
            if is_fast {
                let (owned, plan) = (lab.clone(), Arc::new(plan));
                self.fast.insert(ticket, Arc::downgrade(&plan));
                lab.runtime.spawn_blocking(move || play_out(&owned, plan));
            } else {
                self.orders.open.push(plan);
            }
        }
        Ok(())
    }

    /// Starts a bout once its people have come. Closing its room gives it to whoever did.
    fn tend_room(&mut self, room: &LiveRoom, tournament: &Tournament) {
        if room.phase != Phase::Waiting || room.frozen {
            return;
        }
        let since = self.waiting_since.entry(room.code.clone()).or_insert_with(Instant::now);
        if room.standings.iter().all(|seat| seat.showed_up) {
            self.orders.start.push(room.code.clone());
        } else if since.elapsed().as_secs() >= tournament.wait.into() {
            self.orders
                .close
                .push((room.code.clone(), "the wait is over: whoever came wins by a walkover"));
        }
    }
}

fn has_bouts_to_play(contest: &Contest) -> bool {
    let is_on = contest.started_at.is_some() && contest.ended_at.is_none();
    is_on && matches!(contest.rules, Rules::Tournament(_))
}

/// A bout that fails here, or is cut short by a crash, is played again from the same seed.
fn play_out(lab: &Lab, plan: Arc<Plan>) {
    let finished = lab.replays.play_out(&plan, |_| false).map_err(|refusal| refusal.message);
    if let Err(cause) = finished.and_then(|finished| lab.record(&finished)) {
        tracing::error!("a tournament's match is to be played again: {cause}");
    }
    drop(plan);
    lab.contests.wake();
}
