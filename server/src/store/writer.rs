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
    Directory, Record, Shared, StoreError,
    apply::{Effects, apply},
};

/// The most jobs that share one transaction, and so one sync of the disk.
const MAX_BATCH: usize = 1_000;

type Verdict = Result<(), StoreError>;

pub(super) enum Job {
    /// These share a transaction, so a fault of the machine's lets no later one overtake an earlier.
    Write(Vec<Record>, Sender<Vec<Verdict>>),
    Replace(PathBuf, Sender<Verdict>),
    Read(Box<dyn FnOnce(&Connection) + Send>),
    Stop,
}

pub(super) struct Writer {
    pub db: Connection,
    pub shared: Arc<Shared>,
    /// Dropped after the database is closed, which lets the next server in.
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
                let mut verdicts = self.write(&records).into_iter();
                for (count, reply) in replies {
                    let _ = reply.send(verdicts.by_ref().take(count).collect());
                }
            }
            // After the writes, so that a read sees all that was sent before it.
            reads.into_iter().for_each(|read| read(&self.db));
        }
    }

    fn write(&mut self, records: &[Record]) -> Vec<Verdict> {
        let mut effects = Effects::default();
        match self.transact(records, &mut effects) {
            Ok(verdicts) => {
                self.carry_out(&effects);
                verdicts
            }
            Err(error) => {
                // Emptying the log into the database lets it start over in the room that it has.
                let _ = self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
                vec![Err(error.into()); records.len()]
            }
        }
    }

    fn replace(&mut self, path: &Path) -> Verdict {
        self.db.restore(MAIN_DB, path, None::<fn(_)>)?;
        self.carry_out(&Effects { directory_changed: true, erased: true, results_changed: true });
        Ok(())
    }

    /// Applies the records in one transaction. One that can never apply is refused alone.
    fn transact(
        &mut self,
        records: &[Record],
        effects: &mut Effects,
    ) -> rusqlite::Result<Vec<Verdict>> {
        let mut verdicts = Vec::new();
        let mut transaction = self.db.transaction()?;
        for record in records {
            let savepoint = transaction.savepoint()?;
            verdicts.push(match apply(&savepoint, record, effects) {
                Ok(()) => Ok(savepoint.commit()?),
                Err(error) if is_the_machines_fault(&error) => return Err(error),
                Err(error) => {
                    tracing::error!("the record {} cannot be stored: {error}", record.id);
                    Err(StoreError::Refused(error.to_string()))
                }
            });
        }
        transaction.commit()?;
        Ok(verdicts)
    }

    fn carry_out(&self, effects: &Effects) {
        // The log still holds the pages as they were before an erasure.
        if effects.erased
            && let Err(error) = self.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        {
            tracing::error!("cannot empty the database's log: {error}");
        }
        if effects.directory_changed {
            match Directory::load(&self.db) {
                Ok(directory) => drop(self.shared.directory.send_replace(Arc::new(directory))),
                Err(error) => tracing::error!("cannot read the database: {error}"),
            }
        }
        self.shared.generation.fetch_add(effects.results_changed.into(), Ordering::Release);
    }
}

fn is_the_machines_fault(error: &rusqlite::Error) -> bool {
    let records_fault = [ErrorCode::ConstraintViolation, ErrorCode::TooBig, ErrorCode::Unknown];
    error.sqlite_error_code().is_some_and(|code| !records_fault.contains(&code))
}
