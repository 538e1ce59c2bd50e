//! The thread that compresses and writes the replays of running matches.

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread::JoinHandle,
};

use labcade_shared::replay::Segment;
use tokio::sync::oneshot;

use super::{Clerk, Ending, Kit, Reel, Replays, writer::ReplayWriter};
use crate::sync::spawn;

/// Twenty seconds of the most rooms' reels. Past it the disk is not keeping up.
const MAX_WAITING_REELS: usize = 16_000;

/// The way to that thread, which ends when every clone is dropped.
#[derive(Clone)]
pub struct Reels {
    jobs: mpsc::Sender<Job>,
    waiting: Arc<AtomicUsize>,
}

enum Job {
    Adopt(String, Box<ReplayWriter>),
    Append(Arc<Kit>, Reel),
    Skip(Arc<Kit>),
    Abandon(Arc<Kit>),
    SoFar(Arc<Kit>, Segment, oneshot::Sender<Vec<u8>>),
    Finish(Box<Ending>),
}

impl Reels {
    pub fn start(replays: Replays, clerk: Clerk) -> io::Result<(Self, JoinHandle<()>)> {
        let (jobs, queue) = mpsc::channel();
        let waiting = Arc::<AtomicUsize>::default();
        let reels = Self { jobs, waiting: waiting.clone() };
        Ok((reels, spawn("replays", move || work(&queue, &waiting, &replays, &clerk))?))
    }

    /// Carries on a replay that recovery has rebuilt.
    pub(super) fn adopt(&self, id: &str, writer: ReplayWriter) {
        self.send(Job::Adopt(id.into(), Box::new(writer)));
    }

    pub fn append(&self, kit: &Arc<Kit>, reel: Reel) {
        let has_room = self.waiting.load(Ordering::Relaxed) < MAX_WAITING_REELS;
        self.send(if has_room { Job::Append(kit.clone(), reel) } else { Job::Skip(kit.clone()) });
    }

    /// Deletes what there is of a match that goes on elsewhere.
    pub fn abandon(&self, kit: &Arc<Kit>) {
        self.send(Job::Abandon(kit.clone()));
    }

    /// The replay of a running match, up to and including `tail`.
    pub fn so_far(&self, kit: &Arc<Kit>, tail: Segment) -> oneshot::Receiver<Vec<u8>> {
        let (reply, answer) = oneshot::channel();
        self.send(Job::SoFar(kit.clone(), tail, reply));
        answer
    }

    /// Finishes a replay, then has the result stored.
    pub fn finish(&self, ending: Ending) {
        self.send(Job::Finish(Box::new(ending)));
    }

    fn send(&self, job: Job) {
        self.waiting.fetch_add(1, Ordering::Relaxed);
        let _ = self.jobs.send(job);
    }
}

fn work(queue: &mpsc::Receiver<Job>, waiting: &AtomicUsize, replays: &Replays, clerk: &Clerk) {
    let mut writers = HashMap::new();
    let new_writer = |kit: &Arc<Kit>| ReplayWriter::new(replays, kit.clone());
    for job in queue {
        waiting.fetch_sub(1, Ordering::Relaxed);
        match job {
            Job::Adopt(id, writer) => drop(writers.insert(id, *writer)),
            Job::Append(kit, reel) => {
                writers
                    .entry(kit.opening.id.clone())
                    .or_insert_with(|| new_writer(&kit))
                    .append(&reel);
            }
            Job::Skip(kit) => {
                let writer =
                    writers.entry(kit.opening.id.clone()).or_insert_with(|| new_writer(&kit));
                writer.stop("the disk is not keeping up");
            }
            Job::Abandon(kit) => {
                let id = &kit.opening.id;
                if writers.remove(id).is_some() && !replays.exists(id) {
                    replays.discard(id);
                }
            }
            Job::SoFar(kit, tail, reply) => {
                let unstarted = new_writer(&kit);
                let _ =
                    reply.send(writers.get(&kit.opening.id).unwrap_or(&unstarted).so_far(&tail));
            }
            Job::Finish(ending) => {
                let Ending { kit, last_reel, finished } = *ending;
                let writer = writers.remove(&kit.opening.id).unwrap_or_else(|| new_writer(&kit));
                writer.finish(&last_reel, &finished);
                clerk.record(finished);
            }
        }
    }
}
