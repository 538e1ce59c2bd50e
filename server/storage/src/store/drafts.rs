//! The editor's drafts as they are stored. The names in JSON are a stored format.
//!
//! A draft changes every few seconds, so its files are rows of the database, and an edit's record
//! holds only those that changed.

use std::collections::BTreeMap;

use labcade_game_api::pack::PackFiles;
use rusqlite::{Connection, Result, Row, params};
use serde::{Deserialize, Serialize};

use super::{
    Store, StoreError,
    apply::run,
    coursework::{CourseChange, CourseRecord, Job, NewJob, add_job, json},
    erase::is_erased,
    from_json,
    record::as_base64,
    rows,
};

const MAX_POINTS_PER_DRAFT: u32 = 20;
/// An author's oldest restore points go once all of theirs take more than this.
const MAX_POINT_BYTES_PER_AUTHOR: u64 = 32 << 20;
/// A run is forgotten after this long, which is more than its room can last.
const RUN_SECONDS: u64 = 3 * 3_600;
/// The id of a small edit's record is forgotten after this long, or typing would grow the database
/// without end. Such an edit names the revision that it follows, so applying it again does nothing.
const EDIT_ID_SECONDS: u64 = 3_600;
/// A cluster keeps a longer record apart, and needs its id to clear it away.
const SMALL_EDIT_BYTES: usize = 32 << 10;
const IS_RUN: &str = "kind IN ('host_draft', 'try_bot')";
const SELECT: &str = "SELECT id, owner, parent, details, revision, bytes, changed_at FROM drafts";

/// What is known of a draft beside its files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct DraftDetails {
    /// The id of a pack's game, or of the starter that a program is like.
    pub kind: String,
    /// The name that its author gave it, which may not be fit for a pack.
    pub name: String,
    /// The id of the pack that it was opened from or saved as.
    pub pack: Option<String>,
    /// The id of that pack's version.
    pub version: Option<String>,
    /// Whether it has been edited since then.
    pub unsaved: bool,
}

/// Names one state of a draft.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Revision {
    /// The id that the page which wrote it chose for itself.
    pub writer: String,
    /// A number that grows with each of that writer's edits.
    pub number: u32,
}

/// A draft or a restore point, without its files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StoredDraft {
    /// Its id.
    pub id: String,
    /// The author's id.
    #[serde(skip)]
    pub owner: String,
    /// The id of the draft that this is a restore point of.
    #[serde(skip)]
    pub parent: Option<String>,
    /// Its kind and name.
    #[serde(flatten)]
    pub details: DraftDetails,
    /// Its latest edit.
    pub revision: Revision,
    /// What it counts for against the limits.
    pub bytes: u64,
    /// When that edit was made.
    pub changed_at: u64,
}

/// Makes a draft, or changes one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DraftEdit {
    /// The draft's id.
    pub id: String,
    /// The author's id.
    pub owner: String,
    /// The revision that the draft must have, or `None` if it must not exist. Otherwise the edit
    /// changes nothing.
    pub after: Option<Revision>,
    /// The revision that it gets.
    pub revision: Revision,
    /// The details that it gets.
    pub details: DraftDetails,
    /// What it then counts for against the limits.
    pub bytes: u64,
    /// The path and bytes of each file that is new or changed.
    #[serde(with = "as_base64")]
    pub changed: Vec<(String, Vec<u8>)>,
    /// The paths of the files that go.
    pub removed: Vec<String>,
}

/// The kinds of change to drafts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each kind's line explains its fields")]
pub enum DraftChange {
    /// Makes or changes a draft.
    Edit(Box<DraftEdit>),
    /// Removes a draft with its restore points.
    Remove { id: String },
    /// Gives a draft to another author.
    Move { id: String, from: String, to: String },
    /// Copies a draft as it stands, under a new id, and drops the oldest such copies.
    RestorePoint { draft: String, id: String },
    /// Replaces an author's run, of whichever draft. With no job, it only ends that run.
    Run { owner: String, job: Option<NewJob> },
}

impl From<DraftChange> for CourseRecord {
    fn from(change: DraftChange) -> Self {
        let is_small_edit = matches!(
            &change,
            DraftChange::Edit(edit) if edit.after.is_some() && edit.length() < SMALL_EDIT_BYTES
        );
        let mut record = Self::from(CourseChange::Draft(change));
        if is_small_edit {
            record.id.insert_str(0, &edit_id_prefix(record.at));
        }
        record
    }
}

impl DraftEdit {
    fn length(&self) -> usize {
        let changed = self.changed.iter().map(|(path, bytes)| path.len() + bytes.len());
        changed.chain(self.removed.iter().map(String::len)).sum()
    }
}

/// The ids of small edits sort by their times.
fn edit_id_prefix(at: u64) -> String {
    format!("edit:{at:012}:")
}

pub(super) fn apply(db: &Connection, change: &DraftChange, at: u64) -> Result<()> {
    match change {
        DraftChange::Edit(it) => edit(db, it, at)?,
        DraftChange::Remove { id } => {
            run(db, "DELETE FROM drafts WHERE id = ?1", [id])?;
        }
        DraftChange::Move { to, .. } if is_erased(db, to)? => {}
        DraftChange::Move { id, from, to } => {
            let sql = "UPDATE drafts SET owner = ?3 WHERE (id = ?1 OR parent = ?1) AND owner = ?2";
            run(db, sql, [id, from, to])?;
        }
        DraftChange::RestorePoint { draft, id } => add_restore_point(db, draft, id)?,
        DraftChange::Run { owner, job } => {
            run(db, &format!("DELETE FROM jobs WHERE {IS_RUN} AND owner = ?1"), [owner])?;
            let sql = format!("DELETE FROM jobs WHERE {IS_RUN} AND created_at < ?1");
            run(db, &sql, [at.saturating_sub(RUN_SECONDS)])?;
            if let Some(job) = job
                && find(db, &job.contest)?.is_some()
            {
                add_job(db, job, at)?;
            }
        }
    }
    Ok(())
}

fn edit(db: &Connection, edit: &DraftEdit, at: u64) -> Result<()> {
    let DraftEdit { id, owner, after, revision, details, bytes, changed, removed } = edit;
    let forgotten = [0, at.saturating_sub(EDIT_ID_SECONDS)].map(edit_id_prefix);
    run(db, "DELETE FROM records WHERE id BETWEEN ?1 AND ?2", forgotten)?;
    let stored = find(db, id)?;
    let is_next = stored.as_ref().map(|it| &it.revision) == after.as_ref();
    if !is_next || stored.is_some_and(|it| it.owner != *owner) || is_erased(db, owner)? {
        return Ok(());
    }
    let sql = "INSERT INTO drafts VALUES (?1, ?2, NULL, ?3, ?4, ?5, ?6) ON CONFLICT DO
               UPDATE SET details = ?3, revision = ?4, bytes = ?5, changed_at = ?6";
    run(db, sql, params![id, owner, json(details), json(revision), bytes, at])?;
    for path in removed {
        run(db, "DELETE FROM draft_files WHERE draft = ?1 AND path = ?2", [id, path])?;
    }
    for (path, bytes) in changed {
        run(
            db,
            "INSERT OR REPLACE INTO draft_files VALUES (?1, ?2, ?3)",
            params![id, path, bytes],
        )?;
    }
    Ok(())
}

fn add_restore_point(db: &Connection, draft: &str, id: &str) -> Result<()> {
    let sql = "INSERT INTO drafts
               SELECT ?2, owner, id, details, revision, bytes, changed_at FROM drafts WHERE id = ?1";
    run(db, sql, [draft, id])?;
    let sql = "INSERT INTO draft_files SELECT ?2, path, bytes FROM draft_files WHERE draft = ?1";
    run(db, sql, [draft, id])?;
    let sql = "DELETE FROM drafts WHERE id != ?1 AND id IN (
                   SELECT id FROM (
                       SELECT id, sum(bytes) OVER (ORDER BY rowid DESC) AS total,
                           row_number() OVER (PARTITION BY parent ORDER BY rowid DESC) AS place
                       FROM drafts
                       WHERE owner = (SELECT owner FROM drafts WHERE id = ?1) AND parent NOT NULL
                   ) WHERE place > ?2 OR total > ?3
               )";
    run(db, sql, params![id, MAX_POINTS_PER_DRAFT, MAX_POINT_BYTES_PER_AUTHOR]).map(drop)
}

/// Removes a player's drafts and runs.
pub(super) fn erase(db: &Connection, player: &str) -> Result<()> {
    run(db, &format!("DELETE FROM jobs WHERE {IS_RUN} AND owner = ?1"), [player])?;
    run(db, "DELETE FROM drafts WHERE owner = ?1", [player]).map(drop)
}

/// Queries of a store's drafts. Each sees every confirmed change, and waits for no write.
pub struct DraftQueries<'a>(pub(super) &'a Store);

impl DraftQueries<'_> {
    /// Finds a draft or a restore point.
    pub fn find(&self, id: &str) -> Result<Option<StoredDraft>, StoreError> {
        let id = id.to_owned();
        self.0.query(move |db| find(db, &id))
    }

    /// Finds a draft or a restore point, with its files as they are at the same moment.
    pub fn with_files(&self, id: &str) -> Result<Option<(StoredDraft, PackFiles)>, StoreError> {
        let id = id.to_owned();
        self.0.query(move |db| {
            let sql = "SELECT path, bytes FROM draft_files WHERE draft = ?1";
            let files = rows(db, sql, [&id], |row| <(String, Vec<u8>)>::try_from(row))?;
            Ok(find(db, &id)?.map(|draft| (draft, PackFiles::folder(files))))
        })
    }

    /// Returns the length of each of a draft's files, by its path.
    pub fn sizes(&self, id: &str) -> Result<BTreeMap<String, usize>, StoreError> {
        let (sql, id) =
            ("SELECT path, length(bytes) FROM draft_files WHERE draft = ?1", id.to_owned());
        Ok(self.0.query(|db| rows(db, sql, [id], |row| row.try_into()))?.into_iter().collect())
    }

    /// Lists an author's drafts, the one that was edited last first.
    pub fn of_author(&self, owner: &str) -> Result<Vec<StoredDraft>, StoreError> {
        self.list("owner = ?1 AND parent IS NULL ORDER BY changed_at DESC, rowid DESC", owner)
    }

    /// Lists a draft's restore points, newest first.
    pub fn restore_points(&self, id: &str) -> Result<Vec<StoredDraft>, StoreError> {
        self.list("parent = ?1 ORDER BY rowid DESC", id)
    }

    /// Returns what all guests' drafts and restore points count for.
    pub fn guests_bytes(&self) -> Result<u64, StoreError> {
        let sql = "SELECT coalesce(sum(bytes), 0) FROM drafts
                   WHERE owner != ?1 AND owner NOT IN (SELECT id FROM players WHERE code NOT NULL)";
        self.0.query(|db| db.query_row(sql, [super::INSTRUCTOR_ID], |row| row.get(0)))
    }

    /// Finds the job that runs a draft, or last ran it.
    pub fn run(&self, id: &str) -> Result<Option<Job>, StoreError> {
        Ok(self.0.course().jobs_where(&format!("contest = ?1 AND {IS_RUN}"), id)?.pop())
    }

    fn list(&self, condition: &str, key: &str) -> Result<Vec<StoredDraft>, StoreError> {
        let (sql, key) = (format!("{SELECT} WHERE {condition}"), key.to_owned());
        self.0.query(move |db| rows(db, &sql, [key], from_row))
    }
}

fn find(db: &Connection, id: &str) -> Result<Option<StoredDraft>> {
    Ok(rows(db, &format!("{SELECT} WHERE id = ?1"), [id], from_row)?.pop())
}

fn from_row(row: &Row<'_>) -> Result<StoredDraft> {
    let (id, owner, parent, details, revision, bytes, changed_at): (_, _, _, String, String, _, _) =
        row.try_into()?;
    let (details, revision) = (from_json(&details)?, from_json(&revision)?);
    Ok(StoredDraft { id, owner, parent, details, revision, bytes, changed_at })
}

#[cfg(test)]
mod tests {
    use super::{CourseRecord, DraftChange, DraftEdit, EDIT_ID_SECONDS, Revision, Store};

    fn edit(number: u32) -> CourseRecord {
        let revision = |number| Revision { writer: "a".into(), number };
        let edit = DraftEdit {
            id: "draft".into(),
            owner: "author".into(),
            after: number.checked_sub(1).map(revision),
            revision: revision(number),
            details: Default::default(),
            bytes: 0,
            changed: vec![("a".into(), number.to_string().into())],
            removed: Vec::new(),
        };
        DraftChange::Edit(edit.into()).into()
    }

    #[test]
    fn old_edits_are_forgotten_and_change_nothing_if_they_come_again() {
        let data = tempfile::tempdir().unwrap();
        let store = Store::open(data.path()).unwrap();
        let mut edits = [0, 1, 2].map(edit);
        edits[2].at += 2 * EDIT_ID_SECONDS;
        edits.iter().try_for_each(|edit| store.commit_course(edit.clone())).unwrap();
        assert_eq!([0, 1].map(|it| store.has_applied(&edits[it].id).unwrap()), [true, false]);
        store.commit_course(edits[1].clone()).unwrap();
        let (_, files) = store.drafts().with_files("draft").unwrap().unwrap();
        assert_eq!(files.text("a").unwrap(), "2");
    }
}
