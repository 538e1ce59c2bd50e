//! The load test, which plays and watches on a server with many simulated users.
//!
//! Each user is a task with its own socket. All the tasks run on one thread, so they share their
//! [`Stats`] without locks. A test lets the users in, measures for a set time, and then has them
//! leave.

mod histogram;
mod input;
mod report;
mod stats;
mod stream_checker;
mod target;
mod user;

use std::{
    cell::RefCell,
    rc::Rc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream::iter};
use labcade_shared::message::{ClientMessage, ErrorCode, Join, Watch};
use tokio::{
    sync::watch,
    task::{JoinSet, LocalSet},
    time::{sleep, timeout},
};

use report::{LoadReport, ServerMetrics};
use stats::{Measurements, Stats};
use stream_checker::RoomHistory;
pub use target::TargetServer;
use user::{SimulatedUser, UserError};

/// This many users connect at a time, as when a class arrives together.
const CONCURRENT_JOINS: usize = 32;
/// About this many spectators decode and check their streams. The rest only count bytes.
const SAMPLED_SPECTATORS: u32 = 48;
/// Before measuring, this pause lets the server finish the joins, and lets each room's history
/// learn when its ticks are due.
const WARM_UP: Duration = Duration::from_millis(500);
/// The longest wait for a welcome, for the matches to begin, or for an HTTP response.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(15);
/// The longest wait for the users to leave at the end.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(10);
/// A shorter test proves nothing, because a quiet room may have sent no scene yet.
const MIN_DURATION: Duration = Duration::from_secs(1);
/// How often the test checks its progress, and how late its own timers are.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The settings of a load test.
pub struct LoadTest {
    pub server: TargetServer,
    /// The message that opens each room.
    pub join: Join,
    pub rooms: u32,
    pub spectators: u32,
    /// How long to measure, once everyone is in.
    pub duration: Duration,
}

impl LoadTest {
    /// Runs the test, and calls `on_start` when everyone is in. Ctrl-C ends the test early.
    ///
    /// # Errors
    /// Fails if the first room cannot be opened, or if Ctrl-C came before enough was measured.
    pub fn run(&self, on_start: impl FnOnce()) -> Result<LoadReport, String> {
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let generator = LoadGenerator {
            test: self,
            stats: Rc::default(),
            users: RefCell::default(),
            stop: watch::Sender::new(false),
        };
        LocalSet::new().block_on(&runtime.map_err(|error| error.to_string())?, async {
            let report = generator.run(on_start).await;
            generator.stop.send_replace(true);
            let leaving = timeout(LEAVE_TIMEOUT, generator.users.take().join_all());
            let _ = interruptible(leaving).await;
            report
        })
    }
}

/// Ctrl-C was pressed before some work ended.
struct Interrupted;

impl From<Interrupted> for String {
    fn from(_: Interrupted) -> Self {
        "the trial was interrupted too soon to judge the server".into()
    }
}

async fn interruptible<T>(work: impl Future<Output = T>) -> Result<T, Interrupted> {
    tokio::select! {
        outcome = work => Ok(outcome),
        Ok(()) = tokio::signal::ctrl_c() => Err(Interrupted),
    }
}

/// The users of a running test.
struct LoadGenerator<'a> {
    test: &'a LoadTest,
    stats: Rc<RefCell<Stats>>,
    users: RefCell<JoinSet<()>>,
    /// The signal that tells every user to leave.
    stop: watch::Sender<bool>,
}

/// A room that the test has opened.
struct Room {
    code: String,
    history: Rc<RefCell<RoomHistory>>,
}

impl LoadGenerator<'_> {
    async fn run(&self, on_start: impl FnOnce()) -> Result<LoadReport, String> {
        let server = &self.test.server;
        let connected = interruptible(self.connect_users()).await?;
        connected.map_err(|cause| format!("cannot play on {server}: {cause}"))?;
        let before = interruptible(server.metrics()).await?;
        on_start();

        self.stats.borrow_mut().measured = Measurements::default();
        let began = Instant::now();
        if interruptible(self.measure(began)).await.is_err() && began.elapsed() < MIN_DURATION {
            return Err(Interrupted.into());
        }
        let (stats, duration) = (self.stats.take(), began.elapsed());

        let metrics = match (before, interruptible(server.metrics()).await) {
            (Some(before), Ok(Some(after))) => ServerMetrics::Read { before, after },
            (Some(_), Ok(None)) => ServerMetrics::StoppedAnswering,
            (None, _) | (_, Err(Interrupted)) => ServerMetrics::Unknown,
        };
        Ok(LoadReport::new(stats, duration, metrics))
    }

    /// Opens the rooms, adds the spectators, and waits for every match to begin. Only a failure of
    /// the first room is returned, since that usually means a wrong flag. Others are counted.
    async fn connect_users(&self) -> Result<(), String> {
        let mut rooms = match self.open_room(0).await {
            Ok(first) => vec![first],
            Err(error) => return Err(self.explain(error).await),
        };
        let other_rooms = (1..self.test.rooms).map(|index| self.open_room(index));
        rooms.extend(self.run_joins(other_rooms).await);
        let spectators = rooms.iter().cycle().zip(0..self.test.spectators);
        self.run_joins(spectators.map(|(room, index)| self.add_spectator(room, index))).await;
        let all_begun = async {
            while !rooms.iter().all(|room| room.history.borrow().has_begun) {
                sleep(POLL_INTERVAL).await;
            }
        };
        if timeout(RESPONSE_TIMEOUT, all_begun).await.is_err() {
            self.stats.borrow_mut().count_error("a match never began".into());
        }
        sleep(WARM_UP).await;
        Ok(())
    }

    /// Returns an error's message, with the packs that the server has if the pack was wrong.
    async fn explain(&self, error: UserError) -> String {
        let LoadTest { server, join, .. } = self.test;
        if error.code == Some(ErrorCode::NoSuchPack)
            && let Some(game) = &join.game
            && let Some(packs) = server.packs(game, join.code.as_deref()).await
        {
            return format!("{}; the packs are {}", error.message, packs.join(", "));
        }
        error.message
    }

    /// Runs joins a few at a time. Returns the results of those that succeed, and counts the errors
    /// of the others.
    async fn run_joins<T>(
        &self,
        joins: impl Iterator<Item = impl Future<Output = Result<T, UserError>>>,
    ) -> Vec<T> {
        let mut outcomes = iter(joins).buffer_unordered(CONCURRENT_JOINS);
        let mut joined = Vec::new();
        while let Some(outcome) = outcomes.next().await {
            match outcome {
                Ok(result) => joined.push(result),
                Err(error) => self.stats.borrow_mut().count_error(error.message),
            }
        }
        joined
    }

    /// Opens a room, and puts a player in each of its free seats.
    async fn open_room(&self, index: u32) -> Result<Room, UserError> {
        let name = Some(format!("Load test {}", index + 1));
        let join = Join { name: name.clone(), ..self.test.join.clone() };
        let history = Rc::default();
        let host = self.connect(ClientMessage::Join(join), Some(&history)).await?;
        let (code, free_seats) = (host.room_code.clone(), host.free_seats());
        self.spawn(host);
        let (room, lab_code) = (Some(code.clone()), self.test.join.code.clone());
        let join = Join { room, name, code: lab_code, ..Join::default() };
        for _ in 0..free_seats {
            self.spawn(self.connect(ClientMessage::Join(join.clone()), Some(&history)).await?);
        }
        Ok(Room { code, history })
    }

    async fn add_spectator(&self, room: &Room, index: u32) -> Result<(), UserError> {
        let total = self.test.spectators;
        let is_sampled = index == 0 || rand::random_ratio(SAMPLED_SPECTATORS.min(total), total);
        room.history.borrow_mut().is_sampled |= is_sampled;
        let code = self.test.join.code.clone();
        let watch = Watch { room: room.code.clone(), code, ..Watch::default() };
        let history = is_sampled.then_some(&room.history);
        self.spawn(self.connect(ClientMessage::Watch(watch), history).await?);
        Ok(())
    }

    async fn connect(
        &self,
        request: ClientMessage,
        history: Option<&Rc<RefCell<RoomHistory>>>,
    ) -> Result<SimulatedUser, UserError> {
        let (server, stats) = (&self.test.server, self.stats.clone());
        let user = SimulatedUser::connect(server, request, history.cloned(), stats);
        let timed_out = |_| format!("no welcome came in {} seconds", RESPONSE_TIMEOUT.as_secs());
        timeout(RESPONSE_TIMEOUT, user).await.map_err(timed_out)?
    }

    fn spawn(&self, user: SimulatedUser) {
        self.users.borrow_mut().spawn_local(user.run(self.stop.subscribe()));
    }

    /// Waits until the time is up or no user is left, and records how late each timer fires.
    async fn measure(&self, began: Instant) {
        while began.elapsed() < self.test.duration && self.has_users() {
            let due = Instant::now() + POLL_INTERVAL;
            sleep(POLL_INTERVAL).await;
            self.stats.borrow_mut().measured.own_delay.add(due.elapsed());
        }
    }

    fn has_users(&self) -> bool {
        let mut users = self.users.borrow_mut();
        while users.try_join_next().is_some() {}
        !users.is_empty()
    }
}
