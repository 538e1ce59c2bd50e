//! Noticing that the database is damaged, and saying what to do about it.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    sync::OnceLock,
    thread::JoinHandle,
};

use labcade_support::{StorageHealth, spawn};
use rusqlite::{Connection, Error, ErrorCode, InterruptHandle, ffi};

use super::{LOCK_FILE, StoreError, readers::open_read_only};

const MAGIC: &[u8] = b"SQLite format 3\0";
const HEADER_BYTES: usize = 100;

/// Returns true if an error means that the file is damaged.
pub(crate) fn is_damage(error: &Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Says why a database cannot be used and, if it is damaged, what the way back is.
pub(super) fn describe(path: &Path, cause: &Error) -> String {
    let path = path.display();
    if !is_damage(cause) {
        return format!("cannot open the database {path}: {cause}");
    }
    format!(
        "the database {path} is damaged: {cause}. Keep a copy of its folder. To go on from a \
         backup, start the server with --data and the backup's folder; to begin a new lab, move \
         the damaged folder away"
    )
}

pub(super) fn damage(cause: impl Into<String>) -> Error {
    Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(cause.into()))
}

/// Returns true if a server has kept a lab in this folder. Call it before the folder is locked.
pub(super) fn has_held_a_lab(data: &Path) -> bool {
    // A server makes these folders only after it has made its database.
    data.join(LOCK_FILE).exists() && ["journal", "replays"].iter().any(|it| data.join(it).is_dir())
}

/// Checks the file before SQLite sees it. SQLite would take an empty file for a new database, and
/// delete the write-ahead log beside it.
pub(super) fn check_header(path: &Path, must_exist: bool) -> Result<(), Error> {
    let has_replays = || {
        let folder = path.with_file_name("replays");
        fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some())
    };
    let mut header = Vec::new();
    match fs::File::open(path).and_then(|it| it.take(HEADER_BYTES as u64).read_to_end(&mut header))
    {
        Err(_) if must_exist && !path.exists() => {
            Err(damage("it is missing from a folder that has held a lab"))
        }
        Ok(0) if must_exist || has_replays() => {
            Err(damage("it is empty, in a folder that has held a lab"))
        }
        Ok(1..) if header.len() < HEADER_BYTES || !header.starts_with(MAGIC) => {
            Err(damage("it does not begin as a database does"))
        }
        _ => Ok(()),
    }
}

/// Reads every page of a database, and checks that its tables and indexes agree.
pub(super) fn check_whole(db: &Connection) -> Result<(), Error> {
    let verdict: String = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" {
        return Ok(());
    }
    Err(damage(verdict.lines().last().unwrap_or_default()))
}

/// Turns the database's errors into the store's, and reports the first sign of damage.
pub(super) struct DamageReporter {
    pub path: PathBuf,
    pub health: OnceLock<StorageHealth>,
}

impl DamageReporter {
    pub fn convert(&self, error: Error) -> StoreError {
        if !is_damage(&error) {
            return error.into();
        }
        let message = describe(&self.path, &error);
        if let Some(health) = self.health.get() {
            health.report("damage", &message);
        }
        StoreError::Failed(message)
    }
}

/// A check of the whole database on a thread of its own. Dropping it ends the check.
pub(super) struct BackgroundCheck {
    interrupt: InterruptHandle,
    thread: Option<JoinHandle<()>>,
}

impl BackgroundCheck {
    /// Returns `None` if the database cannot be opened a second time, as on a full disk.
    pub fn start(path: &Path, on_error: impl FnOnce(Error) + Send + 'static) -> Option<Self> {
        let db = open_read_only(path).ok()?;
        let interrupt = db.get_interrupt_handle();
        let thread =
            spawn("store-check", move || check_whole(&db).unwrap_or_else(on_error)).ok()?;
        Some(Self { interrupt, thread: Some(thread) })
    }
}

impl Drop for BackgroundCheck {
    fn drop(&mut self) {
        self.interrupt.interrupt();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
