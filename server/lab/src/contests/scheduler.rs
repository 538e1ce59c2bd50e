//! The task that opens, starts and closes rooms so that they match the contests' states.
//!
//! Each pass lists the contests' rooms, compares them with what is stored, and acts on the
//! difference. No decision is remembered between passes, so one that was lost is made again.

use std::{
    collections::{HashMap, HashSet},
    num::NonZero,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use labcade_engine::{AllRooms, Command};
use labcade_match::Plan;
use labcade_shared::{Seat, scene::Phase};
use labcade_storage::{
    headless,
    store::contests::{AttemptId, Contest, Rules},
};
use labcade_support::lock;
use tokio::{
    sync::Notify,
    task::spawn_blocking,
    time::{sleep, timeout},
};

use super::{
    ContestState, LiveRoom, allowance::Allowance, answers::DecidedBy, bracket::seat_of_side,
    programs, state::last_heartbeat, tournament::TournamentState,
};
use crate::{Lab, LabError};

/// The time between passes while a contest has a match. Live scores are this fresh.
const ACTIVE_INTERVAL: Duration = Duration::from_millis(250);
/// The time between idle passes in a cluster, where another node may open a contest's room without
/// waking this one.
const CLUSTER_INTERVAL: Duration = Duration::from_secs(1);
/// The least time between passes, so that a class that enters at once causes only a few.
const MIN_INTERVAL: Duration = Duration::from_millis(5);
/// No more than this of the time between two passes counts as waiting, so a stall costs no one a bout.
const MAX_WAIT_PER_PASS: Duration = Duration::from_secs(1);
/// The most bouts that are simulated at once, however many cores there are.
const MAX_SIMULATED_BOUTS: usize = 8;

/// What one pass decided to do. Rooms are named by their codes.
#[derive(Default)]
struct Actions {
    start: Vec<String>,
    call_time: Vec<String>,
    /// Each room comes with the reason that the people in it are told.
    close: Vec<(String, &'static str)>,
    /// Each room comes with the seat that has won.
    walkovers: Vec<(String, Option<Seat>)>,
    open: Vec<Plan>,
    /// Whether another pass is due soon, even if nothing wakes the scheduler.
    is_active: bool,
}

#[derive(Default)]
struct Scheduler {
    /// How long each bout's room has waited for a person. A restart begins the wait afresh.
    waited: HashMap<String, Duration>,
    last_pass: Option<Instant>,
    /// The bouts that are being simulated. Each one's thread holds the plan until it has finished.
    simulations: HashMap<AttemptId, Weak<Plan>>,
    actions: Actions,
}

/// Starts the scheduler on the current runtime. It runs for as long as the lab exists.
pub fn start_scheduler(lab: &Arc<Lab>) {
    tokio::spawn(run(Arc::downgrade(lab), lab.contests.scheduler_wakeup.clone()));
    let contests = Arc::downgrade(&lab.contests);
    let on_records = move |may_have_erased| {
        let Some(contests) = contests.upgrade() else { return };
        if may_have_erased {
            contests.unload_packs();
            contests.planner.offers.unload_deleted();
        }
        if !contests.store.snapshot().contests.is_empty() {
            contests.wake_scheduler();
        }
    };
    if let Some(log) = lab.store.log() {
        log.on_records(Box::new(on_records));
    }
}

async fn run(lab: Weak<Lab>, wakeup: Arc<Notify>) {
    let mut scheduler = Scheduler::default();
    while let Some(lab) = lab.upgrade() {
        let rooms = lab.rooms.clone();
        let live_rooms = rooms.contest_rooms().await.map(LiveRoom::from_rooms);
        // An engine that has stopped lists no rooms, which does not mean that its matches ended.
        if !rooms.local().is_running().await {
            return;
        }
        let Some(live_rooms) = live_rooms else {
            // Part of the cluster is out of reach, so players cannot come and the waits restart.
            scheduler.waited.clear();
            sleep(ACTIVE_INTERVAL).await;
            continue;
        };
        let must_poll = rooms.peers().is_some() && !lab.store.snapshot().contests.is_empty();
        let pass = spawn_blocking(move || {
            scheduler.decide(&lab, Arc::new(live_rooms));
            scheduler
        });
        scheduler = pass.await.unwrap_or_default();
        let actions = std::mem::take(&mut scheduler.actions);
        let is_active = actions.is_active;
        actions.apply(&rooms).await;
        sleep(MIN_INTERVAL).await;
        if is_active {
            let _ = timeout(ACTIVE_INTERVAL, wakeup.notified()).await;
        } else if must_poll {
            let _ = timeout(CLUSTER_INTERVAL, wakeup.notified()).await;
        } else {
            wakeup.notified().await;
        }
    }
}

impl Actions {
    async fn apply(self, rooms: &AllRooms) {
        if !self.start.is_empty() {
            rooms.run(Command::Start(self.start)).await;
        }
        for room in self.call_time {
            rooms.run(Command::call_time(&room)).await;
        }
        for (room, reason) in self.close {
            rooms.run(Command::close(&room, reason)).await;
        }
        for (room, winner) in self.walkovers {
            rooms.run(Command::Walkover { room, winner }).await;
        }
        for plan in self.open {
            if let Err(refusal) = rooms.local().open(plan).await {
                tracing::warn!("cannot open a tournament's room yet: {refusal}");
            }
        }
    }
}

impl Scheduler {
    /// Compares the rooms with the contests, and fills `self.actions`.
    fn decide(&mut self, lab: &Arc<Lab>, rooms: Arc<Vec<LiveRoom>>) {
        let contests = &lab.contests;
        *lock(&contests.live_rooms) = rooms.clone();
        self.simulations.retain(|_, plan| plan.strong_count() > 0);
        let waiting = rooms.iter().filter(|room| is_waiting(room)).map(|room| &room.code);
        let waiting: HashSet<_> = waiting.collect();
        self.waited.retain(|code, _| waiting.contains(code));
        let passed =
            self.last_pass.replace(Instant::now()).map_or(Duration::ZERO, |it| it.elapsed());
        self.waited.values_mut().for_each(|waited| *waited += passed.min(MAX_WAIT_PER_PASS));
        contests
            .claims
            .renew(rooms.iter().map(|room| &room.attempt).chain(self.simulations.keys()));
        self.actions.is_active = !contests.claims.is_empty();
        // In a cluster, every node keeps its list of rooms fresh, but only the leader acts.
        if lab.store.log().is_some_and(|log| !log.is_leader()) {
            return;
        }
        let snapshot = lab.store.snapshot();
        for room in rooms.iter().filter(|room| snapshot.contest(&room.attempt.id).is_none()) {
            self.close(room, "the instructor has deleted this contest");
        }
        for contest in &snapshot.contests {
            let has_rooms = rooms.iter().any(|room| room.attempt.id == contest.id);
            if !has_rooms
                && !is_running_tournament(contest)
                && last_heartbeat(contest, &snapshot).is_none()
            {
                continue;
            }
            self.actions.is_active = true;
            let state = contests.state(&snapshot, contest, &rooms).map_err(LabError::from);
            if let Err(error) = state.and_then(|state| self.update_contest(lab, &state)) {
                tracing::error!("the contest {} is held up: {error}", contest.id);
            }
        }
    }

    fn update_contest(&mut self, lab: &Arc<Lab>, state: &ContestState<'_>) -> Result<(), LabError> {
        if let Some(tournament) = TournamentState::of(state) {
            self.update_bout_rooms(lab, &tournament)?;
            return self.advance_tournament(lab, &tournament);
        }

        let heat_has_started = state.is_heat() && state.contest.started_at.is_some();
        for room in state.running_rooms() {
            if !Allowance::new(state, &room.attempt.slot).may_continue(room) {
                self.actions.call_time.push(room.code.clone());
            } else if heat_has_started && room.phase == Phase::Waiting {
                self.actions.start.push(room.code.clone());
            }
        }
        // On a full disk this fails, and the heat stays open for as long as its results must wait.
        if last_heartbeat(state.contest, state.snapshot).is_some_and(|then| then < state.now) {
            let _ = lab.contest_editor.heartbeat(&state.contest.id);
        }
        Ok(())
    }

    /// Starts the bouts whose players have come, and closes the rooms that are not needed.
    fn update_bout_rooms(
        &mut self,
        lab: &Lab,
        tournament: &TournamentState<'_>,
    ) -> Result<(), LabError> {
        let state = tournament.state;
        // A room whose result is stored has just ended, and the list of rooms is behind.
        for room in state.running_rooms().filter(|room| !state.is_stored(&room.attempt)) {
            let bout =
                room.attempt.slot.parse().ok().and_then(|it: usize| tournament.bouts.get(it));
            let is_needed =
                bout.and_then(|it| tournament.room_of(it)).is_some_and(|it| it.code == room.code);
            let decision = bout.and_then(|bout| bout.decision.as_ref());
            if let Some(bout) = bout.filter(|_| is_needed && is_running_tournament(state.contest)) {
                if self.has_waited_in_vain(room, tournament.rules.wait) {
                    let seat = room.standings.iter().position(|seat| seat.showed_up);
                    let side = seat.map(|seat| seat_of_side(seat, room.attempt.turn));
                    lab.contest_editor.record_no_show(&state.contest.id, bout.number, side)?;
                }
            } else if let Some(decision) = decision.filter(|it| it.how == DecidedBy::Walkover) {
                let seat =
                    decision.winner.map(|side| seat_of_side(side, room.attempt.turn) as Seat);
                self.actions.walkovers.push((room.code.clone(), seat));
            } else {
                self.close(room, "this match is not needed any more; the lobby has your next");
            }
        }
        Ok(())
    }

    /// Starts a bout once its players have come. Returns true if they have not after `wait_seconds`.
    fn has_waited_in_vain(&mut self, room: &LiveRoom, wait_seconds: u32) -> bool {
        if !is_waiting(room) {
            return false;
        }
        if room.standings.iter().all(|seat| seat.showed_up) {
            self.actions.start.push(room.code.clone());
            return false;
        }
        self.waited.entry(room.code.clone()).or_default().as_secs() >= wait_seconds.into()
    }

    /// Ends a tournament that is decided, records walkovers, or begins the bouts that can be played.
    fn advance_tournament(
        &mut self,
        lab: &Arc<Lab>,
        tournament: &TournamentState<'_>,
    ) -> Result<(), LabError> {
        let contest = tournament.state.contest;
        if !is_running_tournament(contest) {
            return Ok(());
        }
        if tournament.bouts.iter().all(|bout| bout.decision.is_some()) {
            return lab.contest_editor.finish(&contest.id);
        }
        if !tournament.pending_walkovers().is_empty() {
            return lab.contest_editor.record_walkovers(&contest.id);
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        programs::enqueue(&lab.store, tournament)?;
        let playable = tournament.playable_bouts().into_iter();
        for (bout, pair) in playable.filter(|(_, pair)| !tournament.needs_worker(*pair)) {
            let is_simulated = tournament.is_simulated(pair);
            if is_simulated && self.simulations.len() >= cores.min(MAX_SIMULATED_BOUTS) {
                continue;
            }
            let attempt = tournament.next_attempt(bout);
            if !lab.contests.claims.try_claim(&attempt) {
                continue;
            }
            let plan = lab.contests.planner.plan_bout(tournament, bout)?;
            if is_simulated {
                let (lab, plan) = (lab.clone(), Arc::new(plan));
                self.simulations.insert(attempt, Arc::downgrade(&plan));
                spawn_blocking(move || simulate_bout(&lab, plan));
            } else {
                self.actions.open.push(plan);
            }
        }
        Ok(())
    }

    fn close(&mut self, room: &LiveRoom, reason: &'static str) {
        self.actions.close.push((room.code.clone(), reason));
    }
}

/// Returns true if a room is waiting to start. Time in the instructor's pause is not waiting.
fn is_waiting(room: &LiveRoom) -> bool {
    room.phase == Phase::Waiting && !room.frozen
}

fn is_running_tournament(contest: &Contest) -> bool {
    let is_running = contest.started_at.is_some() && contest.ended_at.is_none();
    is_running && matches!(contest.rules, Rules::Tournament(_))
}

/// Plays a bout at full speed and stores its result. A bout that fails here, or is cut short by a
/// crash, is played again from the same seed.
fn simulate_bout(lab: &Lab, plan: Arc<Plan>) {
    let finished = headless::play(&plan, &lab.replays, |_| false).map_err(LabError::from);
    if let Err(cause) = finished.and_then(|finished| Ok(lab.results.record(&finished)?)) {
        tracing::error!("a tournament's match is to be played again: {cause}");
    }
    drop(plan);
    lab.contests.wake_scheduler();
}
