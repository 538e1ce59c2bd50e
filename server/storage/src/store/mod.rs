//! The SQLite database in the data folder, which holds everything except the journal, the
//! replays' files and the files of coursework.
//!
//! Every change is a [`Record`] with a unique id, applied by one function on the store's own
//! thread. Applying a record twice changes nothing.

mod apply;
mod backup;
pub mod boards;
pub mod contests;
pub mod coursework;
mod damage;
pub mod drafts;
mod erase;
mod files;
pub mod ledger;
mod matches;
mod queries;
mod readers;
mod record;
mod replays;
mod results;
mod schema;
mod snapshot;
mod tag;
#[cfg(test)]
pub(crate) mod tests;
mod writer;

use std::{
    fs::{DirBuilder, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, mpsc},
    thread::JoinHandle,
};

#[allow(deprecated)]
pub use crate::compat::Directory;
pub use backup::back_up_database;
use coursework::{CourseQueries, CourseRecord};
pub(crate) use damage::is_damage;
use damage::{BackgroundCheck, DamageReporter};
pub use files::{FILES_FOLDER, NewFile, StoredFiles};
use labcade_support::{StorageHealth, lock};
pub use queries::{from_json, rows};
use readers::Readers;
pub use record::{AnyRecord, Change, Record, Student, Upload, new_id, now};
pub(crate) use replays::ReplayFacts;
pub use results::{ExportPosition, ResultRow};
use rusqlite::{Connection, MAIN_DB};
pub use snapshot::{
    ALL_PAUSED, Class, Credit, HostingSettings, Player, Settings, StoreSnapshot, StoredPack,
    Version,
};
pub use tag::{HostedProgram, LateEntry, MatchTag};
use tokio::sync::watch;
use writer::{Job, Writer};

/// The database's name in the data folder.
pub const DATABASE_FILE: &str = "labcade.sqlite";
const LOCK_FILE: &str = "lock";
/// The id of the class that every store starts with.
pub const DEFAULT_CLASS: &str = "default";
/// The player id of whoever plays or hands in under the admin token.
pub const INSTRUCTOR_ID: &str = "instructor";
/// The queue is long enough for every connection to join at once.
const MAX_WAITING_JOBS: usize = 16_384;

/// Why a data folder cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain them")]
pub enum OpenError {
    #[error(
        "another server is already using the data folder {0}; stop it, or choose another folder with --data"
    )]
    InUse(PathBuf),
    #[error("cannot use the data folder {path}: {cause}")]
    Folder { path: PathBuf, cause: io::Error },
    #[error("{}", damage::describe(path, cause))]
    Database { path: PathBuf, cause: rusqlite::Error },
    #[error(
        "the database {path} is of version {version}, and this server knows only up to {known}; upgrade the server"
    )]
    TooNew { path: PathBuf, version: usize, known: usize },
}

/// Why a read or a write failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain them")]
pub enum StoreError {
    #[error("the server's disk is full")]
    Full,
    #[error("the server's database failed: {0}")]
    Failed(String),
    #[error("the server's database refused it: {0}")]
    Refused(String),
    #[error("the cluster is out of reach: {0}")]
    Cluster(String),
    #[error("the server is stopping")]
    Closed,
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DiskFull) => Self::Full,
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// Hears of new records. Its argument is true if one of them may have erased a player.
pub type RecordsListener = Box<dyn Fn(bool) + Send + Sync>;

/// A replicated log. It puts the records of several stores in one order, and passes them to each
/// store's [`Store::apply`].
pub trait Log: Send + Sync {
    /// Appends a record, and returns once this store has been given it.
    ///
    /// # Errors
    /// Fails if the append could not be confirmed. The record may still be applied later.
    fn commit(&self, record: Record) -> Result<(), StoreError>;

    /// Appends a change to coursework as [`Log::commit`] does. Every store must have the new file
    /// before it is given the change.
    ///
    /// # Errors
    /// Fails as [`Log::commit`] does, or if this log carries no coursework.
    fn commit_course(
        &self,
        _record: CourseRecord,
        _file: Option<&NewFile>,
    ) -> Result<(), StoreError> {
        Err(StoreError::Refused("its log carries no coursework".into()))
    }

    /// Appends a record without waiting, so the record may be lost.
    fn note(&self, record: Record);

    /// Waits for the sole right, among all the stores, to work out a change from what is stored,
    /// and then for this store to have every earlier change. The right lasts until the guard drops.
    ///
    /// # Errors
    /// Fails if the other stores cannot be reached.
    fn lock_edits(&self) -> Result<Box<dyn Send>, StoreError> {
        Ok(Box::new(()))
    }

    /// Claims a name for a few seconds. Returns false if another store has just claimed it.
    fn claim(&self, _name: &str) -> bool {
        true
    }

    /// Returns true if this store's server should do the work that only one of them may do.
    fn is_leader(&self) -> bool {
        true
    }

    /// Has `listener` called whenever this store has been given new records.
    fn on_records(&self, _listener: RecordsListener) {}
}

/// A handle on the database, whose methods block. The data folder stays locked until the handle is
/// dropped.
pub struct Store {
    jobs: mpsc::SyncSender<Job>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    log: OnceLock<Box<dyn Log>>,
    check: OnceLock<Option<BackgroundCheck>>,
    readers: Option<Readers>,
}

/// Counters that grow with each kind of change. Caches compare them to learn that they are stale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generations {
    /// Counts the changes to the [`StoreSnapshot`].
    pub snapshot: u64,
    /// Counts the changes to results, and to the names shown with them.
    pub results: u64,
    /// Counts the changes to contests' attempts, and to the names shown with them.
    pub attempts: u64,
    /// Counts the changes that may have removed or rewritten any row.
    pub erasures: u64,
    /// Counts the changes to submissions, marks and jobs.
    pub coursework: u64,
}

struct Shared {
    snapshot: watch::Sender<Arc<StoreSnapshot>>,
    generations: Mutex<Generations>,
    damage: DamageReporter,
    files: StoredFiles,
}

impl Store {
    /// Locks a data folder, making it if need be, and brings its database up to date.
    ///
    /// # Errors
    /// Fails if another server is using the folder, the folder cannot be read and written, or the
    /// database is missing or damaged.
    pub fn open(data: &Path) -> Result<Self, OpenError> {
        let folder_error = |cause| OpenError::Folder { path: data.into(), cause };
        create_private_folder(data).map_err(folder_error)?;
        let has_held_a_lab = damage::has_held_a_lab(data);
        let lock = File::create(data.join(LOCK_FILE)).map_err(folder_error)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => OpenError::InUse(data.into()),
            TryLockError::Error(cause) => folder_error(cause),
        })?;
        let path = data.join(DATABASE_FILE);
        let database_error = |cause| OpenError::Database { path: path.clone(), cause };
        damage::check_header(&path, has_held_a_lab).map_err(database_error)?;
        // The database holds personal codes. SQLite gives its log files the same permissions.
        private_file().append(true).open(&path).map_err(folder_error)?;
        let db = schema::open(&path, has_held_a_lab)?;
        let snapshot = StoreSnapshot::load(&db).map_err(database_error)?;
        let snapshot = watch::Sender::new(Arc::new(snapshot));
        let readers = Readers::open(&path);
        let damage = DamageReporter { path, health: OnceLock::new() };
        let files = StoredFiles::new(data);
        files
            .recover(&db)
            .map_err(|cause| OpenError::Database { path: damage.path.clone(), cause })?;
        let shared = Arc::new(Shared { snapshot, generations: Mutex::default(), damage, files });
        let (jobs, queue) = mpsc::sync_channel(MAX_WAITING_JOBS);
        let writer = Writer::new(db, shared.clone(), lock);
        let thread = std::thread::Builder::new().name("store".into());
        let thread = thread.spawn(move || writer.run(&queue)).map_err(folder_error)?;
        Ok(Self {
            jobs,
            shared,
            thread: Some(thread),
            log: OnceLock::new(),
            check: OnceLock::new(),
            readers,
        })
    }

    /// Checks the whole database in the background. Any damage that this or a later query finds is
    /// reported to `health`.
    pub fn watch_for_damage(&self, health: &StorageHealth) {
        let shared = self.shared.clone();
        shared.damage.health.get_or_init(|| health.clone());
        let report = move |error| drop(shared.damage.convert(error));
        self.check.get_or_init(|| BackgroundCheck::start(&self.shared.damage.path, report));
    }

    /// Returns the settings, classes, students, uploads and contests, with every change that has
    /// been confirmed. This never blocks.
    pub fn snapshot(&self) -> Arc<StoreSnapshot> {
        self.shared.snapshot.borrow().clone()
    }

    /// Returns a counter that grows whenever results, or the names shown with them, may have
    /// changed. Caches compare it to learn that they are stale.
    pub fn generation(&self) -> u64 {
        self.generations().results
    }

    /// Returns the counters of every kind of change. This never blocks.
    pub fn generations(&self) -> Generations {
        *lock(&self.shared.generations)
    }

    /// Writes a change to the disk and waits for it. A failed commit changes nothing.
    pub fn commit(&self, record: impl Into<Record>) -> Result<(), StoreError> {
        let record = record.into();
        let Some(log) = self.log.get() else {
            return self.apply(vec![record]).into_iter().collect();
        };
        let id = record.id.clone();
        log.commit(record)?;
        self.check_applied(&id)
    }

    /// Commits a change to coursework, as [`Store::commit`] does any other.
    pub fn commit_course(&self, record: impl Into<CourseRecord>) -> Result<(), StoreError> {
        self.commit_with_file(record, None)
    }

    /// Syncs a new file, and then commits the change that names it.
    pub fn commit_with_file(
        &self,
        record: impl Into<CourseRecord>,
        file: Option<NewFile>,
    ) -> Result<(), StoreError> {
        let record = record.into();
        file.iter().try_for_each(NewFile::sync)?;
        let id = record.id.clone();
        let committed = match self.log.get() {
            Some(log) => {
                log.commit_course(record, file.as_ref()).and_then(|()| self.check_applied(&id))
            }
            None => self.apply_any(vec![AnyRecord::Course(record.into())]).into_iter().collect(),
        };
        if let (Some(file), Ok(()) | Err(StoreError::Cluster(_))) = (file, &committed) {
            file.keep(committed.is_ok());
        }
        committed
    }

    fn check_applied(&self, id: &str) -> Result<(), StoreError> {
        let refused = || StoreError::Refused("it clashes with what is stored".into());
        self.has_applied(id)?.then_some(()).ok_or_else(refused)
    }

    /// Returns the queries of hand-ins, marks and jobs.
    pub fn course(&self) -> CourseQueries<'_> {
        CourseQueries(self)
    }

    /// Returns the queries of the editor's drafts.
    pub fn drafts(&self) -> drafts::DraftQueries<'_> {
        drafts::DraftQueries(self)
    }

    /// Returns the folder of the files that coursework names.
    pub fn course_files(&self) -> &StoredFiles {
        &self.shared.files
    }

    /// Sends every later change through `log`.
    pub fn share_through(&self, log: Box<dyn Log>) {
        let _ = self.log.set(log);
    }

    /// Returns the log that this store shares with others, unless it stands alone.
    pub fn log(&self) -> Option<&dyn Log> {
        self.log.get().map(|log| &**log)
    }

    /// Writes records to this machine's database, in order, and returns the outcome of each.
    pub fn apply(&self, records: Vec<Record>) -> Vec<Result<(), StoreError>> {
        self.apply_any(records.into_iter().map(AnyRecord::from).collect())
    }

    /// Does what [`Store::apply`] does, for records of both kinds.
    pub fn apply_any(&self, records: Vec<AnyRecord>) -> Vec<Result<(), StoreError>> {
        let ((reply, answers), count) = (mpsc::channel(), records.len());
        let _ = self.jobs.send(Job::Write(records, reply));
        answers.recv().unwrap_or_else(|_| vec![Err(StoreError::Closed); count])
    }

    /// Copies the database to a file.
    pub fn copy_to(&self, path: &Path) -> Result<(), StoreError> {
        let path = path.to_owned();
        self.read(|db| db.backup(MAIN_DB, path, None))
    }

    /// Replaces the database with a file that [`Store::copy_to`] wrote, after migrating that file.
    pub fn replace_with(&self, path: &Path) -> Result<(), StoreError> {
        schema::open(path, true).map_err(|error| StoreError::Failed(error.to_string()))?;
        let (reply, answer) = mpsc::channel();
        let _ = self.jobs.send(Job::Replace(path.into(), reply));
        answer.recv().unwrap_or(Err(StoreError::Closed))
    }

    /// Queues a change without waiting for it, so the change may be lost.
    pub fn note(&self, change: Change) {
        let record = Record::note(change);
        match self.log.get() {
            Some(log) => log.note(record),
            None => drop(self.jobs.try_send(Job::Write(vec![record.into()], mpsc::channel().0))),
        }
    }

    /// Waits until every change that was queued on this machine has been written.
    pub fn flush(&self) {
        let _ = self.read(|_| Ok(()));
    }

    /// Runs a query that sees every confirmed change, and waits for no write.
    fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        match &self.readers {
            Some(readers) => readers.query(query).map_err(|it| self.shared.damage.convert(it)),
            None => self.read(query),
        }
    }

    /// Runs a query on the store's thread, after every change that was sent before it.
    pub fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (reply, answer) = mpsc::channel();
        let _ = self.jobs.send(Job::Read(Box::new(move |db| drop(reply.send(query(db))))));
        answer.recv().map_err(|_| StoreError::Closed)?.map_err(|it| self.shared.damage.convert(it))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // Only the last connection to close can fold the write-ahead log into the database.
        self.check.take();
        self.readers.take();
        let _ = self.jobs.send(Job::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Makes a folder that, where the system allows, only its owner can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Returns options that create a file which, where the system allows, only its owner can read.
pub fn private_file() -> std::fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true);
    options
}
