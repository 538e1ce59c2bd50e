//! The thread that owns the database.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::Ordering,
        mpsc::{Receiver, Sender},
    },
};

use rusqlite::{Connection, ErrorCode, MAIN_DB};

use super::{
    Record, Shared, StoreError, StoreSnapshot,
    apply::{Effects, apply},
};

/// The most jobs that share one transaction, and so one sync of the disk.
const MAX_BATCH: usize = 1_000;

type WriteResult = Result<(), StoreError>;

pub(super) enum Job {
    /// The records share a transaction, so a disk failure cannot store a later record without an
    /// earlier one.
    Write(Vec<Record>, Sender<Vec<WriteResult>>),
    Replace(PathBuf, Sender<WriteResult>),
    Read(Box<dyn FnOnce(&Connection) + Send>),
    Stop,
}

pub(super) struct Writer {
    pub db: Connection,
    pub shared: Arc<Shared>,
    /// The data folder's lock. It is declared last, so it is released after the database is closed.
    pub _lock: File,
}

impl Writer {
    pub fn run(mut self, jobs: &Receiver<Job>) {
        let mut stopping = false;
        while !stopping && let Ok(first) = jobs.recv() {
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

    fn write(&mut self, records: &[Record]) -> Vec<WriteResult> {
        let mut effects = Effects::default();
        match self.apply_in_transaction(records, &mut effects) {
            Ok(results) => {
                self.publish(&effects);
                results
            }
            Err(error) => {
                // A checkpoint lets the write-ahead log reuse its space, which helps on a full disk.
                let _ = self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
                vec![Err(error.into()); records.len()]
            }
        }
    }

    fn replace(&mut self, path: &Path) -> WriteResult {
        self.db.restore(MAIN_DB, path, None::<fn(_)>)?;
        self.publish(&Effects { snapshot_changed: true, erased: true, results_changed: true });
        Ok(())
    }

    /// Applies the records in one transaction. A record that can never apply is refused, and the
    /// others go on.
    fn apply_in_transaction(
        &mut self,
        records: &[Record],
        effects: &mut Effects,
    ) -> rusqlite::Result<Vec<WriteResult>> {
        let mut results = Vec::new();
        let mut transaction = self.db.transaction()?;
        for record in records {
            let savepoint = transaction.savepoint()?;
            results.push(match apply(&savepoint, record, effects) {
                Ok(()) => Ok(savepoint.commit()?),
                Err(error) if is_system_failure(&error) => return Err(error),
                Err(error) => {
                    tracing::error!("the record {} cannot be stored: {error}", record.id);
                    Err(StoreError::Refused(error.to_string()))
                }
            });
        }
        transaction.commit()?;
        Ok(results)
    }

    /// Makes a committed transaction visible to the rest of the server.
    fn publish(&self, effects: &Effects) {
        // The write-ahead log still holds the pages as they were before an erasure.
        if effects.erased
            && let Err(error) = self.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        {
            tracing::error!("cannot empty the database's log: {error}");
        }
        if effects.snapshot_changed {
            match StoreSnapshot::load(&self.db) {
                Ok(snapshot) => drop(self.shared.snapshot.send_replace(Arc::new(snapshot))),
                Err(error) => tracing::error!("cannot read the database: {error}"),
            }
        }
        self.shared.generation.fetch_add(effects.results_changed.into(), Ordering::Release);
    }
}

/// Returns true if the disk or the database failed, rather than one record being at fault.
fn is_system_failure(error: &rusqlite::Error) -> bool {
    let caused_by_record = [ErrorCode::ConstraintViolation, ErrorCode::TooBig, ErrorCode::Unknown];
    error.sqlite_error_code().is_some_and(|code| !caused_by_record.contains(&code))
}
