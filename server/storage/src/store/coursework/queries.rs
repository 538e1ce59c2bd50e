//! Reads the coursework that is not kept in memory.

use std::collections::BTreeMap;

use rusqlite::{Connection, Result, Row, params};

use super::{Accommodation, HandIn, Job, JobCounts, StoredMark, Submission, jobs, json};
use crate::store::{Store, StoreError, apply::query_text, from_json, rows};

const SELECT_SUBMISSION: &str =
    "SELECT id, hand_in, player, name, sha256, bytes, received_at, pack FROM submissions";

/// Queries of a store's coursework. Each sees every confirmed change, and waits for no write.
pub struct CourseQueries<'a>(pub(in crate::store) &'a Store);

/// What is stored about some players' work for one hand-in.
#[derive(Debug, Default)]
pub struct HandInRecords {
    /// Every version, in the order of arrival.
    pub submissions: Vec<Submission>,
    /// The team of each player who has one.
    pub teams: BTreeMap<String, String>,
    /// Each player's mark.
    pub marks: BTreeMap<String, StoredMark>,
    /// The latest job that marks each version, by the version's id.
    pub markings: BTreeMap<String, Job>,
    /// The job before that, which is kept until a later one is done.
    pub earlier_markings: BTreeMap<String, Job>,
}

impl CourseQueries<'_> {
    /// Reads a hand-in's work. With a player, it reads only theirs and their team's.
    pub fn hand_in(&self, id: &str, player: Option<&str>) -> Result<HandInRecords, StoreError> {
        const IS_WANTED: &str = "(?2 IS NULL OR player = ?2 OR player IN (
            SELECT other.player FROM teams AS own JOIN teams AS other USING (hand_in, team)
            WHERE own.hand_in = ?1 AND own.player = ?2))";
        let key = (id.to_owned(), player.map(String::from));
        self.0.query(move |db| {
            let key = params![key.0, key.1];
            let own = format!("WHERE hand_in = ?1 AND {IS_WANTED}");
            let sql = format!("{SELECT_SUBMISSION} {own} ORDER BY received_at, rowid");
            let submissions = rows(db, &sql, key, submission_from_row)?;
            let teams = rows(db, &format!("SELECT player, team FROM teams {own}"), key, |row| {
                row.try_into()
            })?;
            let marks = rows(db, &format!("{SELECT_MARK} AND {IS_WANTED}"), key, mark_from_row)?;
            let sql = format!(
                "{} WHERE +kind = 'mark' AND submission IN (SELECT id FROM submissions {own})
                 ORDER BY rowid",
                Job::SELECT
            );
            let (mut markings, mut earlier_markings) = (BTreeMap::new(), BTreeMap::new());
            for job in rows(db, &sql, key, Job::from_row)? {
                let super::Task::Mark { submission } = job.task.clone() else { continue };
                let earlier = markings.insert(submission.clone(), job);
                earlier_markings.extend(earlier.map(|job| (submission, job)));
            }
            Ok(HandInRecords {
                submissions,
                teams: teams.into_iter().collect(),
                marks: marks.into_iter().collect(),
                markings,
                earlier_markings,
            })
        })
    }

    /// Lists the members of a team.
    pub fn team(&self, hand_in: &str, team: &str) -> Result<Vec<String>, StoreError> {
        let (sql, key) = (
            "SELECT player FROM teams WHERE hand_in = ?1 AND team = ?2",
            [hand_in, team].map(String::from),
        );
        self.0.query(move |db| rows(db, sql, key, |row| row.get(0)))
    }

    /// Returns the bytes that guests have handed in, to all hand-ins.
    pub fn guests_bytes(&self) -> Result<u64, StoreError> {
        let sql = "SELECT coalesce(sum(bytes), 0) FROM submissions
                   WHERE player NOT IN (SELECT id FROM players WHERE code NOT NULL)";
        self.0.query(|db| db.query_row(sql, [], |row| row.get(0)))
    }

    /// Finds the version with this id.
    pub fn submission(&self, id: &str) -> Result<Option<Submission>, StoreError> {
        let id = id.to_owned();
        self.0.query(move |db| submission(db, &id))
    }

    /// Returns the marks that staff have given in a contest, by player.
    pub fn marks(&self, contest: &str) -> Result<BTreeMap<String, StoredMark>, StoreError> {
        let contest = contest.to_owned();
        Ok(self
            .0
            .query(|db| rows(db, SELECT_MARK, [contest], mark_from_row))?
            .into_iter()
            .collect())
    }

    /// Finds the job with this id.
    pub fn job(&self, id: &str) -> Result<Option<Job>, StoreError> {
        Ok(self.jobs_where("id = ?1", id)?.pop())
    }

    /// Lists a tournament's jobs.
    pub fn bouts(&self, contest: &str) -> Result<Vec<Job>, StoreError> {
        self.jobs_where("contest = ?1 AND kind = 'bout'", contest)
    }

    /// Lists the jobs of an owner that have not ended.
    pub fn open_jobs(&self, owner: &str) -> Result<Vec<Job>, StoreError> {
        self.jobs_where("owner = ?1 AND ended_at IS NULL", owner)
    }

    /// Finds the waiting job of one of these kinds that is next in turn.
    pub fn next_job(&self, kinds: Vec<&'static str>, now: u64) -> Result<Option<Job>, StoreError> {
        self.0.query(move |db| jobs::next(db, &kinds, now))
    }

    /// Counts the jobs that have not ended.
    pub fn job_counts(&self, now: u64) -> Result<JobCounts, StoreError> {
        let sql = "SELECT count() FILTER (WHERE leased_until <= ?1),
                   count() FILTER (WHERE leased_until > ?1)
                   FROM jobs INDEXED BY open_jobs WHERE ended_at IS NULL";
        let counts = self.0.query(move |db| db.query_row(sql, [now], |row| row.try_into()))?;
        let (waiting, running) = counts;
        Ok(JobCounts { waiting, running })
    }

    /// Returns when each worker last asked for a job, by its id.
    pub fn workers_seen(&self) -> Result<BTreeMap<String, u64>, StoreError> {
        let sql = "SELECT id, seen_at FROM staff WHERE seen_at NOT NULL AND revoked_at IS NULL";
        Ok(self.0.query(|db| rows(db, sql, [], |row| row.try_into()))?.into_iter().collect())
    }

    /// Returns the layout of a class's roster, unless an older server imported it.
    pub fn roster_layout(&self, class: &str) -> Result<Option<String>, StoreError> {
        let class = class.to_owned();
        self.0.query(|db| {
            query_text(db, "SELECT layout FROM roster_layouts WHERE class = ?1", [class])
        })
    }

    /// Returns the identifying cells of everyone who was ever on a class's roster, by player.
    pub fn roster_cells(&self, class: &str) -> Result<BTreeMap<String, String>, StoreError> {
        let sql = "SELECT id, cells FROM roster_cells JOIN players ON id = player WHERE class = ?1";
        let class = class.to_owned();
        Ok(self.0.query(|db| rows(db, sql, [class], |row| row.try_into()))?.into_iter().collect())
    }

    /// Lists the ids of the files that the store names.
    pub fn stored_files(&self) -> Result<Vec<String>, StoreError> {
        self.0.query(|db| rows(db, "SELECT id FROM stored_files", [], |row| row.get(0)))
    }

    /// Returns those of these files that have been removed for good.
    pub fn removed_among(&self, files: &[&str]) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT id FROM removed_files WHERE id IN (SELECT value FROM json_each(?1))";
        let files = json(&files);
        self.0.query(|db| rows(db, sql, [files], |row| row.get(0)))
    }

    pub(in crate::store) fn jobs_where(
        &self,
        condition: &str,
        key: &str,
    ) -> Result<Vec<Job>, StoreError> {
        let (sql, key) = (format!("{} WHERE {condition}", Job::SELECT), key.to_owned());
        self.0.query(move |db| rows(db, &sql, [key], Job::from_row))
    }
}

const SELECT_MARK: &str = "SELECT player, mark, staff, at FROM marks WHERE contest = ?1";

fn mark_from_row(row: &Row<'_>) -> Result<(String, StoredMark)> {
    let (player, mark, staff, at): (_, String, _, _) = row.try_into()?;
    Ok((player, StoredMark { mark: from_json(&mark)?, staff, at }))
}

fn submission_from_row(row: &Row<'_>) -> Result<Submission> {
    let (id, hand_in, player, name, sha256, bytes, received_at, pack) = row.try_into()?;
    Ok(Submission { id, hand_in, player, name, sha256, bytes, received_at, pack })
}

pub(super) fn submission(db: &Connection, id: &str) -> Result<Option<Submission>> {
    Ok(rows(db, &format!("{SELECT_SUBMISSION} WHERE id = ?1"), [id], submission_from_row)?.pop())
}

pub(super) fn hand_ins(db: &Connection) -> Result<Vec<HandIn>> {
    let sql = "SELECT hand_in FROM hand_ins ORDER BY rowid";
    rows(db, sql, [], |row| from_json(&row.get::<_, String>(0)?))
}

pub(super) fn accommodations(db: &Connection) -> Result<BTreeMap<(String, String), Accommodation>> {
    let sql = "SELECT contest, player, deadline, speed, usual_deadline FROM accommodations";
    let all = rows(db, sql, [], |row| {
        let (contest, player, deadline, speed, usual_deadline) = row.try_into()?;
        Ok(((contest, player), Accommodation { deadline, speed, usual_deadline }))
    })?;
    Ok(all.into_iter().collect())
}
