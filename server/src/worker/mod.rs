//! A worker, which takes jobs from a server and runs students' programs in the sandbox.
//! `docs/workers.md` is its manual.

mod checklist;
mod client;
mod jobs;
mod local;

use std::{
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

pub use checklist::UploadedChecklist;
use client::{Client, Fault};
use jobs::Runner;
use labcade_lab::coursework::jobs::messages::{Capacity, Lease, Order};
use labcade_play::host;
use labcade_programs::Sandbox;
use labcade_shared::address::Address;
use labcade_support::lock;
pub use local::LocalWorker;

/// A worker that cannot reach its server tries again after this long.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// What a worker is told on its command line.
pub struct WorkerSettings {
    pub server: Address,
    pub token: String,
    /// How many jobs it marks or plays at once.
    pub jobs: usize,
    /// How many games it hosts at once.
    pub games: usize,
    pub classpath: Vec<PathBuf>,
}

struct Worker {
    client: Client,
    runner: Runner,
}

/// Takes jobs for as long as the server accepts the token, and then returns the server's reason.
/// A server that cannot be reached is waited for.
pub fn run(settings: WorkerSettings, sandbox: Sandbox) -> String {
    let WorkerSettings { server, token, jobs, games, classpath } = settings;
    let runner = Runner::new(server.clone(), sandbox, classpath);
    let worker = Arc::new(Worker { client: Client::new(server, &token), runner });
    let (refused, refusal) = mpsc::channel();
    for _ in 0..jobs {
        let (worker, refused) = (worker.clone(), refused.clone());
        thread::spawn(move || refused.send(worker.take_batch_jobs()));
    }
    if games > 0 {
        thread::spawn(move || refused.send(worker.take_games(games)));
    }
    refusal.recv().unwrap_or_default()
}

impl Worker {
    fn take_batch_jobs(&self) -> String {
        loop {
            match self.lease(Capacity { batch: true, game: false }) {
                Ok(lease) => self.work_on(&lease),
                Err(refusal) => return refusal,
            }
        }
    }

    /// A game mostly waits for its players, so each has a thread beside the batch jobs'.
    fn take_games(self: Arc<Self>, most: usize) -> String {
        let running = Arc::new(AtomicUsize::new(0));
        loop {
            while running.load(Ordering::Relaxed) >= most {
                thread::sleep(RETRY_PAUSE);
            }
            let lease = match self.lease(Capacity { batch: false, game: true }) {
                Ok(lease) => lease,
                Err(refusal) => return refusal,
            };
            let (worker, running) = (self.clone(), running.clone());
            running.fetch_add(1, Ordering::Relaxed);
            thread::spawn(move || {
                worker.work_on(&lease);
                running.fetch_sub(1, Ordering::Relaxed);
            });
        }
    }

    fn lease(&self, capacity: Capacity) -> Result<Lease, String> {
        loop {
            match self.client.lease(capacity) {
                Ok(Some(lease)) => return Ok(lease),
                Ok(None) => {}
                Err(Fault::Refused(cause)) => return Err(cause),
                Err(Fault::Unreachable) => thread::sleep(RETRY_PAUSE),
            }
        }
    }

    /// Does a job, and renews its lease until the server has its result.
    fn work_on(&self, lease: &Lease) {
        let (to_room, orders) = mpsc::channel();
        let (renew_now, wake_ups) = mpsc::channel();
        let room = Mutex::new(None);
        thread::scope(|scope| {
            let (room, close) = (&room, to_room.clone());
            scope.spawn(move || {
                let period = Duration::from_millis(lease.renew_ms);
                while wake_ups.recv_timeout(period) != Err(RecvTimeoutError::Disconnected) {
                    let room = lock(room).clone();
                    if let Err(Fault::Refused(_)) = self.client.renew(&lease.id, room) {
                        let _ = close.send(host::Order::Close);
                    }
                }
            });
            let on_open = move |code| {
                *lock(room) = Some(code);
                let _ = renew_now.send(());
            };
            let (report, replays) =
                self.runner.run(&self.client, lease, (&to_room, &orders), &on_open);
            let kind = match lease.order {
                Order::Mark { .. } => "marking",
                Order::Bout { .. } => "bout",
                Order::Host { .. } => "game",
                Order::Try { .. } => "try",
            };
            match self.client.finish(&lease.id, &report, &replays) {
                Ok(()) => tracing::info!("{kind} {} has ended", lease.id),
                Err(cause) => tracing::info!("{kind} {} was not taken: {cause}", lease.id),
            }
        });
    }
}
