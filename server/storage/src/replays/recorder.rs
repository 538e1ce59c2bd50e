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
    time::{Duration, Instant},
};

use labcade_match::{FinishedMatch, MatchContext, MatchEnd, ReplaySegment, ReplaySink};
use labcade_shared::replay::Segment;
use labcade_support::spawn;

use super::{ReplayWriter, Replays};

/// This is twenty seconds of the most rooms' segments. Past it, the disk is not keeping up.
const MAX_QUEUED_JOBS: usize = 16_000;
/// Finished replays that met a full disk are tried again this often.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// A handle on the recorder's thread, which ends when every clone has been dropped.
#[derive(Clone)]
pub struct ReplayRecorder {
    jobs: mpsc::Sender<Job>,
    queued: Arc<AtomicUsize>,
}

enum Job {
    Resume(String, Box<ReplayWriter>),
    Append(Arc<MatchContext>, ReplaySegment),
    /// A segment was dropped, so the replay ends before it.
    Truncate(Arc<MatchContext>),
    Abandon(Arc<MatchContext>),
    ReadSoFar(Arc<MatchContext>, Segment, Box<dyn FnOnce(Vec<u8>) + Send>),
    Finish(Box<MatchEnd>),
}

impl ReplayRecorder {
    /// Starts the thread. It calls `store_result` for each match whose replay it has finished.
    ///
    /// # Errors
    /// If the system has no thread to give.
    pub fn start(
        replays: Replays,
        store_result: impl Fn(FinishedMatch) + Send + 'static,
    ) -> io::Result<(Self, JoinHandle<()>)> {
        let ((jobs, queue), queued) = (mpsc::channel(), Arc::<AtomicUsize>::default());
        let recorder = Self { jobs, queued: queued.clone() };
        let thread = spawn("replays", move || {
            let mut writers = Writers { replays, by_match: HashMap::new() };
            let mut retried_at = Instant::now();
            loop {
                match queue.recv_timeout(RETRY_PAUSE) {
                    Ok(job) => {
                        queued.fetch_sub(1, Ordering::Relaxed);
                        writers.run(job, &store_result);
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => break,
                }
                if retried_at.elapsed() >= RETRY_PAUSE {
                    writers.replays.write_waiting();
                    retried_at = Instant::now();
                }
            }
            writers.replays.write_waiting();
        });
        Ok((recorder, thread?))
    }

    /// Finishes a match's replay, and then has its result stored. The journal calls this once the
    /// match's end is safe.
    pub fn finish(&self, end: MatchEnd) {
        self.send(Job::Finish(Box::new(end)));
    }

    /// Goes on with a replay that recovery has rebuilt.
    pub(crate) fn resume(&self, id: &str, writer: ReplayWriter) {
        self.send(Job::Resume(id.into(), Box::new(writer)));
    }

    fn send(&self, job: Job) {
        self.queued.fetch_add(1, Ordering::Relaxed);
        let _ = self.jobs.send(job);
    }
}

impl ReplaySink for ReplayRecorder {
    fn append(&self, context: &Arc<MatchContext>, segment: ReplaySegment) {
        let (context, is_full) =
            (context.clone(), self.queued.load(Ordering::Relaxed) >= MAX_QUEUED_JOBS);
        self.send(if is_full { Job::Truncate(context) } else { Job::Append(context, segment) });
    }

    fn abandon(&self, context: &Arc<MatchContext>) {
        self.send(Job::Abandon(context.clone()));
    }

    fn read_so_far(
        &self,
        context: &Arc<MatchContext>,
        tail: Segment,
        reply: Box<dyn FnOnce(Vec<u8>) + Send>,
    ) {
        self.send(Job::ReadSoFar(context.clone(), tail, reply));
    }
}

/// The writers of the matches that have written a segment and have not ended.
struct Writers {
    replays: Replays,
    by_match: HashMap<String, ReplayWriter>,
}

impl Writers {
    fn run(&mut self, job: Job, store_result: impl Fn(FinishedMatch)) {
        match job {
            Job::Resume(id, writer) => drop(self.by_match.insert(id, *writer)),
            Job::Append(context, segment) => self.of(context).append(&segment),
            Job::Truncate(context) => self.of(context).stop("the disk is not keeping up"),
            Job::Abandon(context) => {
                let id = &context.header.id;
                if self.by_match.remove(id).is_some() && !self.replays.exists(id) {
                    self.replays.discard(id);
                }
            }
            Job::ReadSoFar(context, tail, reply) => match self.by_match.get(&context.header.id) {
                Some(writer) => reply(writer.read_so_far(&tail)),
                None => reply(ReplayWriter::new(&self.replays, context).read_so_far(&tail)),
            },
            Job::Finish(end) => {
                let MatchEnd { context, last_segment, finished } = *end;
                let writer = self.by_match.remove(&context.header.id);
                let writer = writer.unwrap_or_else(|| ReplayWriter::new(&self.replays, context));
                writer.finish(&last_segment, &finished);
                store_result(finished);
            }
        }
    }

    fn of(&mut self, context: Arc<MatchContext>) -> &mut ReplayWriter {
        let entry = self.by_match.entry(context.header.id.clone());
        entry.or_insert_with(|| ReplayWriter::new(&self.replays, context))
    }
}
