//! The thread that owns the database.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

use labcade_support::lock;
use rusqlite::{Connection, ErrorCode, MAIN_DB};

use super::{
    AnyRecord, Shared, StoreError, StoreSnapshot,
    apply::{Effects, apply},
    coursework,
};

/// The most jobs that share one transaction, and so one sync of the disk.
const MAX_BATCH: usize = 1_000;
/// The write-ahead log is folded into the database once the store has been idle for this long, so
/// that a copy of the one file is seldom far behind.
const CHECKPOINT_PAUSE: Duration = Duration::from_secs(1);
/// This is rusqlite's own default.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

type WriteResult = Result<(), StoreError>;

pub(super) enum Job {
    /// The records share a transaction, so a disk failure cannot store a later record without an
    /// earlier one.
    Write(Vec<AnyRecord>, Sender<Vec<WriteResult>>),
    Replace(PathBuf, Sender<WriteResult>),
    Read(Box<dyn FnOnce(&Connection) + Send>),
    Stop,
}

pub(super) struct Writer {
    db: Connection,
    shared: Arc<Shared>,
    /// The write-ahead log holds changes that the database's own file lacks.
    needs_checkpoint: bool,
    /// The log may still hold pages as they were before an erasure.
    holds_erased_pages: bool,
    checkpoint_tried_at: Instant,
    /// The number of the last removed file that has been deleted.
    files_deleted_to: i64,
    /// The data folder's lock. It is declared last, so it is released after the database is closed.
    _lock: File,
}

impl Writer {
    pub fn new(db: Connection, shared: Arc<Shared>, lock: File) -> Self {
        // The last server may have been killed just after an erasure.
        let (needs_checkpoint, holds_erased_pages) = (true, true);
        let checkpoint_tried_at = Instant::now();
        let mut writer = Self {
            db,
            shared,
            needs_checkpoint,
            holds_erased_pages,
            checkpoint_tried_at,
            files_deleted_to: 0,
            _lock: lock,
        };
        writer.checkpoint();
        writer.delete_removed_files();
        writer
    }

    pub fn run(mut self, jobs: &Receiver<Job>) {
        let mut stopping = false;
        while !stopping && let Some(first) = self.next_job(jobs) {
            let (mut records, mut replies, mut reads) = (Vec::new(), Vec::new(), Vec::new());
            for job in [first].into_iter().chain(jobs.try_iter().take(MAX_BATCH)) {
                match job {
                    Job::Write(more, reply) => {
                        replies.push((more.len(), reply));
                        records.extend(more);
                    }
                    Job::Replace(path, reply) => drop(reply.send(self.replace(&path))),
                    Job::Read(read) => reads.push(read),
                    Job::Stop => stopping = true,
                }
            }
            if !replies.is_empty() {
                let mut results = self.write(&records).into_iter();
                for (count, reply) in replies {
                    let _ = reply.send(results.by_ref().take(count).collect());
                }
            }
            // Reads run after the writes, so that a read sees every change sent before it.
            for read in reads {
                read(&self.db);
            }
        }
    }

    /// Waits for a job, and meanwhile makes any checkpoint that is due.
    fn next_job(&mut self, jobs: &Receiver<Job>) -> Option<Job> {
        while self.needs_checkpoint {
            let waited = self.checkpoint_tried_at.elapsed();
            if waited >= CHECKPOINT_PAUSE {
                self.checkpoint();
                continue;
            }
            match jobs.recv_timeout(CHECKPOINT_PAUSE - waited) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
        jobs.recv().ok()
    }

    /// Folds the write-ahead log into the database. A long read by another connection, such as a
    /// backup's, can prevent that, and it is then tried again rather than waited for.
    fn checkpoint(&mut self) {
        let mode = if self.holds_erased_pages { "TRUNCATE" } else { "PASSIVE" };
        let _ = self.db.busy_timeout(Duration::ZERO);
        let is_whole = self.db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| {
            let (is_busy, pages, folded): (bool, i64, i64) = row.try_into()?;
            Ok(!is_busy && pages == folded)
        });
        let _ = self.db.busy_timeout(BUSY_TIMEOUT);
        if is_whole == Ok(true) {
            (self.needs_checkpoint, self.holds_erased_pages) = (false, false);
        }
        self.checkpoint_tried_at = Instant::now();
    }

    fn write(&mut self, records: &[AnyRecord]) -> Vec<WriteResult> {
        let mut effects = Effects::default();
        match self.apply_in_transaction(records, &mut effects) {
            Ok(results) => {
                self.publish(&effects);
                results
            }
            Err(error) => {
                // A checkpoint lets the write-ahead log reuse its space, which helps on a full disk.
                let _ = self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
                vec![Err(self.shared.damage.convert(error)); records.len()]
            }
        }
    }

    fn replace(&mut self, path: &Path) -> WriteResult {
        self.db.restore(MAIN_DB, path, None::<fn(_)>)?;
        self.files_deleted_to = 0;
        self.publish(&Effects {
            snapshot_changed: true,
            erased: true,
            results_changed: true,
            attempts_changed: true,
            coursework_changed: true,
        });
        Ok(())
    }

    /// Applies the records in one transaction. A record that can never apply is refused, and the
    /// others go on.
    fn apply_in_transaction(
        &mut self,
        records: &[AnyRecord],
        effects: &mut Effects,
    ) -> rusqlite::Result<Vec<WriteResult>> {
        let mut results = Vec::new();
        let mut transaction = self.db.transaction()?;
        for record in records {
            let savepoint = transaction.savepoint()?;
            let applied = match record {
                AnyRecord::Lab(record) => apply(&savepoint, record, effects),
                AnyRecord::Course(record) => coursework::apply(&savepoint, record, effects),
            };
            results.push(match applied {
                Ok(()) => Ok(savepoint.commit()?),
                Err(error) if is_system_failure(&error) => return Err(error),
                Err(error) => {
                    tracing::error!("the record {} cannot be stored: {error}", record.id());
                    Err(StoreError::Refused(error.to_string()))
                }
            });
        }
        transaction.commit()?;
        Ok(results)
    }

    /// Makes a committed transaction visible to the rest of the server.
    fn publish(&mut self, effects: &Effects) {
        // A busy store puts its checkpoint off, but not while erased pages wait.
        if !self.holds_erased_pages {
            self.checkpoint_tried_at = Instant::now();
        }
        self.needs_checkpoint = true;
        if effects.erased {
            self.holds_erased_pages = true;
            self.checkpoint();
        }
        if effects.coursework_changed {
            self.delete_removed_files();
        }
        if effects.snapshot_changed {
            match StoreSnapshot::load(&self.db) {
                Ok(snapshot) => drop(self.shared.snapshot.send_replace(Arc::new(snapshot))),
                Err(error) => tracing::error!("{}", self.shared.damage.convert(error)),
            }
        }
        let mut generations = lock(&self.shared.generations);
        generations.snapshot += u64::from(effects.snapshot_changed);
        generations.results += u64::from(effects.results_changed);
        generations.attempts += u64::from(effects.attempts_changed);
        generations.erasures += u64::from(effects.erased);
        generations.coursework += u64::from(effects.coursework_changed);
    }

    fn delete_removed_files(&mut self) {
        match self.shared.files.delete_removed(&self.db, self.files_deleted_to) {
            Ok(last) => self.files_deleted_to = last,
            Err(error) => tracing::error!("{}", self.shared.damage.convert(error)),
        }
    }
}

/// Returns true if the disk or the database failed, rather than one record being at fault.
fn is_system_failure(error: &rusqlite::Error) -> bool {
    let caused_by_record = [ErrorCode::ConstraintViolation, ErrorCode::TooBig, ErrorCode::Unknown];
    error.sqlite_error_code().is_some_and(|code| !caused_by_record.contains(&code))
}
