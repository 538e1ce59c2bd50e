//! Gives jobs to workers, and takes in what they found.

mod forfeits;
pub mod messages;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use labcade_match::FinishedMatch;
use labcade_storage::{
    headless::{self, Transcript},
    replays::Replays,
    store::{
        Store, StoreError,
        contests::AttemptId,
        coursework::{CourseChange, Job, JobCounts, Outcome, Role, Task},
        now,
    },
};
use labcade_support::{lock, timeout};
use messages::{Capacity, ChecklistRef, FileRef, Lease, Order, PACK_FILE, Played, Report};
use serde::Serialize;

use super::{
    answers::{ForfeitRow, Marking},
    games::ticket,
};
use crate::{
    LabError, accounts::Accounts, contests::Contests, packs::ZipBuilder, results::Results,
};

/// A job whose worker has been silent for this long is given to another.
const LEASE: Duration = Duration::from_secs(30);
const RENEWALS_PER_LEASE: u32 = 4;
/// A job that has outlived this many workers may be what kills them.
const MAX_TRIES: u32 = 5;
/// A worker that keeps asking is stored as seen this often.
const SEEN_SECONDS: u64 = 60;
/// No one is still waiting for a game after this long.
const GAME_WAIT_SECONDS: u64 = 120;
/// A bot's notes can make its replay large, and any guest can try a bot.
const MAX_TRY_REPLAY_BYTES: usize = 2 << 20;

/// The queue of jobs, as workers use it. A worker is named by its id.
pub struct Jobs {
    store: Arc<Store>,
    accounts: Arc<Accounts>,
    contests: Arc<Contests>,
    replays: Replays,
    /// When each worker was last stored as seen. The lock also lets workers choose one at a time.
    seen: Mutex<HashMap<String, u64>>,
}

/// How the workers stand.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct WorkerStatus {
    /// The ids of the workers that have been heard from in the last two minutes.
    pub online: Vec<String>,
    /// The jobs that have not ended.
    #[serde(flatten)]
    pub jobs: JobCounts,
}

/// The bytes of a job's file, or where they are.
pub enum JobFile {
    /// The file is at this path.
    Stored(std::path::PathBuf),
    /// The file has been made for this request.
    Made(Vec<u8>),
}

fn lost_job() -> LabError {
    LabError::conflict("this job has ended, or another worker has it")
}

fn no_such_file() -> LabError {
    LabError::not_found("not-found", "file in this job")
}

impl Jobs {
    pub(crate) fn new(
        store: &Arc<Store>,
        accounts: &Arc<Accounts>,
        contests: &Arc<Contests>,
        replays: &Replays,
    ) -> Self {
        let (store, accounts, contests) = (store.clone(), accounts.clone(), contests.clone());
        Self { store, accounts, contests, replays: replays.clone(), seen: Mutex::default() }
    }

    /// Says which workers are there, and how much they have to do.
    pub fn status(&self) -> Result<WorkerStatus, LabError> {
        let (course, now) = (self.store.course(), now());
        let online =
            course.workers_seen()?.into_iter().filter(|(_, at)| at + 2 * SEEN_SECONDS > now);
        Ok(WorkerStatus {
            online: online.map(|(id, _)| id).collect(),
            jobs: course.job_counts(now)?,
        })
    }

    /// Returns true if any worker's token is in force. This never blocks.
    pub fn has_workers(&self) -> bool {
        self.store
            .snapshot()
            .course
            .staff
            .iter()
            .any(|it| it.role == Role::Worker && it.revoked_at.is_none())
    }

    /// Lists the forfeits in a class's tournaments that a viewer may know of, latest first.
    pub fn forfeits(
        &self,
        viewer: &labcade_engine::Viewer,
        contest: Option<&str>,
    ) -> Result<Vec<ForfeitRow>, LabError> {
        forfeits::list(&self.store, viewer, contest)
    }

    /// Gives a worker the job that is next in turn, if one is waiting.
    pub fn lease(&self, worker: &str, capacity: Capacity) -> Result<Option<Lease>, LabError> {
        let kinds = [
            (&["mark", "bout", "try_bot"][..], capacity.batch),
            (&["host", "host_draft"][..], capacity.game),
        ];
        let kinds: Vec<_> =
            kinds.into_iter().filter(|it| it.1).flat_map(|it| it.0).copied().collect();
        let mut seen = lock(&self.seen);
        self.note_seen(&mut seen, worker)?;
        while let Some(job) = self.store.course().next_job(kinds.clone(), now())? {
            let order = match job.task {
                _ if job.tries >= MAX_TRIES => {
                    Err(LabError::conflict("five workers took this job, and none finished it"))
                }
                Task::Host { .. } | Task::HostDraft { .. }
                    if job.tries > 0 || job.created_at + GAME_WAIT_SECONDS < now() =>
                {
                    Ok(None)
                }
                _ => self.order(&job),
            };
            match order {
                Ok(Some(order)) => {
                    self.extend(&job, worker, job.tries + 1, None)?;
                    // On another node, another worker may have been quicker.
                    if self.held(worker, &job.id).is_ok() {
                        let renew_ms = (timeout(LEASE) / RENEWALS_PER_LEASE).as_millis() as u64;
                        return Ok(Some(Lease { id: job.id, renew_ms, order }));
                    }
                }
                Ok(None) => {
                    self.end(&job, Outcome::Failed("it is not needed any more".into()), &[])?
                }
                Err(LabError::Store(error)) => return Err(error.into()),
                Err(error) => self.end(&job, Outcome::Failed(error.to_string()), &[])?,
            }
        }
        Ok(None)
    }

    /// Leaves a job with its worker for longer.
    ///
    /// # Errors
    /// Fails with a conflict if the worker should stop.
    pub fn renew(&self, worker: &str, id: &str, room: Option<String>) -> Result<(), LabError> {
        let job = self.held(worker, id)?;
        self.note_seen(&mut lock(&self.seen), worker)?;
        if let Task::Host { submission, is_public: true, .. } = &job.task
            && !self.store.snapshot().course.is_offered(submission)
        {
            self.end(&job, Outcome::Failed("the instructor has withdrawn it".into()), &[])?;
            return Err(lost_job());
        }
        self.extend(&job, worker, job.tries, room.or_else(|| job.room.clone()))
    }

    /// Finds a job that a worker holds. It holds one whose lease has run out until another takes it.
    pub fn held(&self, worker: &str, id: &str) -> Result<Job, LabError> {
        let job = self.store.course().job(id)?;
        job.filter(|job| job.outcome.is_none() && job.worker.as_deref() == Some(worker))
            .ok_or_else(lost_job)
    }

    /// Finds a file that a worker's job names.
    pub fn file(&self, worker: &str, id: &str, file: &str) -> Result<JobFile, LabError> {
        let job = self.held(worker, id)?;
        if let (Task::Bout { attempt }, PACK_FILE) = (&job.task, file) {
            let bout = self.contests.program_bout(attempt)?.ok_or_else(lost_job)?;
            let bytes = ZipBuilder::of(&bout.plan.pack.source);
            return Ok(JobFile::Made(bytes.map_err(LabError::internal)?));
        }
        if let Task::HostDraft { point, .. } | Task::TryBot { point, .. } = &job.task {
            let found = self.store.drafts().with_files(point)?.filter(|_| point == file);
            let (_, files) = found.ok_or_else(no_such_file)?;
            return Ok(JobFile::Made(ZipBuilder::of(&files).map_err(LabError::internal)?));
        }
        let files = match self.order(&job)?.ok_or_else(lost_job)? {
            Order::Mark { work, checklist: ChecklistRef::File(checklist) } => vec![work, checklist],
            Order::Mark { work, .. } | Order::Host { work, .. } | Order::Try { work, .. } => {
                vec![work]
            }
            Order::Bout { programs, .. } => programs.into_iter().map(|it| it.1).collect(),
        };
        let found = files.iter().find(|it| it.id == file).ok_or_else(no_such_file)?;
        Ok(JobFile::Stored(self.store.course_files().path(&found.id)))
    }

    /// Ends a job with its worker's report. `replays` is the zip that a marking's checks name.
    pub fn finish(
        &self,
        results: &Results,
        worker: &str,
        id: &str,
        report: Report,
        replays: &[u8],
    ) -> Result<(), LabError> {
        let job = self.held(worker, id)?;
        let replay_of_try = if replays.len() <= MAX_TRY_REPLAY_BYTES { replays } else { &[] };
        match (report, &job.task) {
            (Report::Failed(cause), Task::TryBot { .. }) => {
                self.end(&job, Outcome::Failed(format!("{cause:.4000}")), replay_of_try)
            }
            (Report::Tried(seat), Task::TryBot { .. }) => {
                self.end(&job, Outcome::Done(serde_json::json!(seat).to_string()), replay_of_try)
            }
            (Report::Failed(cause), _) => {
                self.end(&job, Outcome::Failed(format!("{cause:.4000}")), &[])
            }
            (Report::Hosted, Task::Host { .. } | Task::HostDraft { .. }) => {
                self.end(&job, Outcome::Done("null".into()), &[])
            }
            (Report::Marked(line), Task::Mark { .. }) => {
                let marking: Marking =
                    serde_json::from_value(line).map_err(|it| LabError::invalid(it.to_string()))?;
                self.end(&job, Outcome::Done(serde_json::json!(marking).to_string()), replays)
            }
            (Report::Played(played), Task::Bout { attempt }) => {
                let (finished, forfeits) = self.play_again(attempt, played)?.unzip();
                finished.iter().try_for_each(|finished| results.record(finished))?;
                self.end(&job, Outcome::Done(forfeits.unwrap_or_else(|| "[]".into())), &[])
            }
            _ => Err(LabError::invalid("that report is for another kind of job")),
        }
    }

    /// Returns a bout's result and the JSON of its forfeits, unless it is not needed any more.
    fn play_again(
        &self,
        attempt: &AttemptId,
        played: Played,
    ) -> Result<Option<(FinishedMatch, String)>, LabError> {
        let Some(bout) = self.contests.program_bout(attempt)? else { return Ok(None) };
        let Played { inputs, notes, forfeits } = played;
        let stored = forfeits::to_json(&forfeits, &bout.programs);
        let forfeit =
            forfeits.first().map(|first| (first.tick, forfeits.iter().map(|it| it.seat).collect()));
        let programs = bout.programs.into_iter().map(|(seat, _, name)| (seat, name)).collect();
        let transcript = Transcript { programs, inputs, notes, forfeit };
        Ok(Some((headless::play_transcript(&bout.plan, &self.replays, transcript)?, stored)))
    }

    /// Says what a job is now. Returns `None` if it is not needed any more.
    fn order(&self, job: &Job) -> Result<Option<Order>, LabError> {
        let file = |id: &str| {
            let submission =
                self.store.course().submission(id)?.ok_or_else(super::no_such_submission)?;
            Ok::<_, LabError>(FileRef { id: submission.id, name: submission.name })
        };
        let draft = |point: &str| FileRef { id: point.into(), name: "draft.zip".into() };
        Ok(Some(match &job.task {
            Task::HostDraft { point, seats } => Order::Host {
                work: draft(point),
                seats: *seats,
                ticket: ticket(&self.accounts, &job.id),
            },
            Task::TryBot { point, game } => Order::Try { work: draft(point), game: game.clone() },
            Task::Mark { submission } => {
                let snapshot = self.store.snapshot();
                let Some(source) =
                    snapshot.course.hand_in(&job.contest).and_then(|it| it.checklist.clone())
                else {
                    return Ok(None);
                };
                let checklist = match source.file {
                    Some(id) => ChecklistRef::File(FileRef { id, name: source.name }),
                    None => ChecklistRef::Shipped(source.name),
                };
                Order::Mark { work: file(submission)?, checklist }
            }
            Task::Host { submission, seats, .. } => Order::Host {
                work: file(submission)?,
                seats: *seats,
                ticket: ticket(&self.accounts, &job.id),
            },
            Task::Bout { attempt } => {
                let Some(bout) = self.contests.program_bout(attempt)? else { return Ok(None) };
                let programs = bout.programs.iter().map(|(seat, id, _)| Ok((*seat, file(id)?)));
                Order::Bout {
                    programs: programs.collect::<Result<_, LabError>>()?,
                    game: bout.plan.pack.game.info().id.into(),
                    entry: bout.plan.pack.source.entry.clone(),
                    ticks: bout.plan.terms.time_limit.unwrap_or_default(),
                    setup: bout.plan.setup,
                }
            }
        }))
    }

    fn extend(
        &self,
        job: &Job,
        worker: &str,
        tries: u32,
        room: Option<String>,
    ) -> Result<(), LabError> {
        let (job, worker, until) =
            (job.id.clone(), worker.into(), now() + timeout(LEASE).as_secs() + 1);
        Ok(self.store.commit_course(CourseChange::Lease { job, worker, tries, until, room })?)
    }

    fn end(&self, job: &Job, outcome: Outcome, replays: &[u8]) -> Result<(), LabError> {
        let file = (!replays.is_empty()).then(|| self.store.course_files().create_with(replays));
        let file = file.transpose().map_err(StoreError::from)?;
        let (job, replays_file) = (job.id.clone(), file.as_ref().map(|file| file.id().into()));
        Ok(self
            .store
            .commit_with_file(CourseChange::EndJob { job, outcome, replays_file }, file)?)
    }

    fn note_seen(&self, seen: &mut HashMap<String, u64>, worker: &str) -> Result<(), LabError> {
        if seen.get(worker).is_none_or(|at| at + SEEN_SECONDS <= now()) {
            self.store.commit_course(CourseChange::WorkerSeen { id: worker.into() })?;
            seen.insert(worker.into(), now());
        }
        Ok(())
    }
}
