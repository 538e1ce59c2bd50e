//! The queue of jobs for workers.
//!
//! A worker holds a job on a lease, which it renews while it works. A job whose lease has run out
//! is waiting again, and only the first outcome of a job is kept.

use rusqlite::{Connection, Result, Row, params};
use serde::{Deserialize, Serialize};

use super::json;
use crate::store::{apply::run, contests::AttemptId, from_json, rows};

/// What a worker is to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each kind's line explains its fields")]
pub enum Task {
    /// Mark a submission against its hand-in's checklist.
    Mark { submission: String },
    /// Play a tournament's match in which a program has a seat.
    Bout { attempt: AttemptId },
    /// Host a room with a handed-in game. One that was started from the lobby is public.
    Host { submission: String, seats: Option<u8>, is_public: bool },
    /// Host a room with the game in a draft's restore point.
    HostDraft { point: String, seats: Option<u8> },
    /// Play one match of a game with the bot in a draft's restore point.
    TryBot { point: String, game: String },
}

/// A job that has yet to be stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewJob {
    /// The job's id.
    pub id: String,
    /// The id of the contest or hand-in that it belongs to.
    pub contest: String,
    /// Whose share of the workers it uses.
    pub owner: String,
    /// What is to be done.
    pub task: Task,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The job was done, and this is the JSON of what it found.
    Done(String),
    /// The job could not be done, for this reason.
    Failed(String),
}

/// A stored job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// The job's id.
    pub id: String,
    /// The id of the contest or hand-in that it belongs to.
    pub contest: String,
    /// Whose share of the workers it uses.
    pub owner: String,
    /// What is to be done.
    pub task: Task,
    /// When the job was added.
    pub created_at: u64,
    /// How many times a worker has taken the job.
    pub tries: u32,
    /// The id of the worker that took it last.
    pub worker: Option<String>,
    /// When that worker's lease runs out.
    pub leased_until: u64,
    /// The code of the room that the job hosts.
    pub room: Option<String>,
    /// How the job ended, if it has.
    pub outcome: Option<Outcome>,
    /// The id of the stored zip that has its checks' replays.
    pub replays_file: Option<String>,
}

/// How many jobs have not ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct JobCounts {
    /// The jobs that no worker holds.
    pub waiting: u32,
    /// The jobs that a worker holds.
    pub running: u32,
}

impl Job {
    pub(super) const SELECT: &str = "SELECT id, contest, owner, task, created_at, tries, worker,
        leased_until, room, outcome, replays_file FROM jobs";

    /// Returns true if a worker holds the job at this time.
    pub fn is_running(&self, now: u64) -> bool {
        self.outcome.is_none() && self.leased_until > now
    }

    pub(super) fn from_row(row: &Row<'_>) -> Result<Self> {
        let outcome: Option<String> = row.get(9)?;
        Ok(Self {
            id: row.get(0)?,
            contest: row.get(1)?,
            owner: row.get(2)?,
            task: from_json(&row.get::<_, String>(3)?)?,
            created_at: row.get(4)?,
            tries: row.get(5)?,
            worker: row.get(6)?,
            leased_until: row.get(7)?,
            room: row.get(8)?,
            outcome: outcome.as_deref().map(from_json).transpose()?,
            replays_file: row.get(10)?,
        })
    }
}

pub(in crate::store) fn add(db: &Connection, job: &NewJob, at: u64) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO jobs (id, contest, owner, submission, kind, task, created_at)
               VALUES (?1, ?2, ?3, ?4 ->> 'submission', ?4 ->> 'kind', ?4, ?5)";
    run(db, sql, params![job.id, job.contest, job.owner, json(&job.task), at]).map(drop)
}

/// Finds the waiting job that is next in turn. Someone waits at their screen for a game, so games
/// come first. Then comes the owner who has the fewest jobs running and was served longest ago.
/// Of a student's versions, the newest is marked first.
pub(super) fn next(db: &Connection, kinds: &[&str], now: u64) -> Result<Option<Job>> {
    let sql = format!(
        "WITH owners (name, running, oldest) AS (
             SELECT owner, sum(leased_until > ?2 AND kind NOT LIKE 'host%'), min(rowid) FROM jobs
             WHERE ended_at IS NULL GROUP BY owner
         )
         {} JOIN owners ON name = owner
         WHERE ended_at IS NULL AND leased_until <= ?2 AND kind IN (SELECT value FROM json_each(?1))
         ORDER BY kind NOT LIKE 'host%', running,
             (SELECT max(lease_number) FROM jobs AS served WHERE served.owner = name), oldest,
             iif(kind = 'mark', -jobs.rowid, jobs.rowid)
         LIMIT 1",
        Job::SELECT
    );
    Ok(rows(db, &sql, params![json(&kinds), now], Job::from_row)?.pop())
}
