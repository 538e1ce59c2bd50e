//! Opening the database and bringing it up to date.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};

use super::{OpenError, damage::damage};
use crate::disk::write_error;

/// Migration N takes a database from version N - 1 to N. A released migration never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001.sql"),
    include_str!("migrations/002.sql"),
    include_str!("migrations/003.sql"),
    include_str!("migrations/004.sql"),
];

/// With `must_have_tables`, a database that has none is taken to be damaged rather than new.
pub(super) fn open(path: &Path, must_have_tables: bool) -> Result<Connection, OpenError> {
    // The normal mode lets a backup read the database, but needs a shared-memory file. Where that
    // cannot be made, as on a full disk, the exclusive mode keeps the lab running.
    open_in_mode(path, "NORMAL", must_have_tables).or_else(|error| match error {
        OpenError::Database { cause, .. }
            if cause.sqlite_error_code() == Some(ErrorCode::SystemIoFailure) =>
        {
            let cause = with_system_cause(path, cause);
            let Ok(db) = open_in_mode(path, "EXCLUSIVE", must_have_tables) else {
                return Err(OpenError::Database { path: path.into(), cause });
            };
            tracing::warn!(
                "until a restart, the database {} cannot be backed up: {cause}",
                path.display()
            );
            Ok(db)
        }
        _ => Err(error),
    })
}

/// SQLite says only "disk I/O error", so this asks the system what is wrong with the folder.
fn with_system_cause(path: &Path, error: rusqlite::Error) -> rusqlite::Error {
    let rusqlite::Error::SqliteFailure(code, _) = error else { return error };
    let cause = match path.parent().and_then(write_error) {
        Some(cause) => format!("its folder cannot be written: {cause}"),
        None => format!("its file system failed, although the folder has room ({code})"),
    };
    rusqlite::Error::SqliteFailure(code, Some(cause))
}

fn open_in_mode(
    path: &Path,
    locking_mode: &str,
    must_have_tables: bool,
) -> Result<Connection, OpenError> {
    let open_error = |cause| OpenError::Database { path: path.into(), cause };
    let mut db = Connection::open(path).map_err(open_error)?;
    db.pragma_update(None, "locking_mode", locking_mode).map_err(open_error)?;
    let version: usize =
        db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(open_error)?;
    if version > MIGRATIONS.len() {
        return Err(OpenError::TooNew { path: path.into(), version, known: MIGRATIONS.len() });
    }
    if version == 0 && must_have_tables {
        return Err(open_error(damage("it has no tables, in a folder that has held a lab")));
    }
    migrate(&mut db, version).map_err(open_error)?;
    Ok(db)
}

fn migrate(db: &mut Connection, from: usize) -> rusqlite::Result<()> {
    // Each commit is synced, since a result is announced as soon as it is committed. On macOS only
    // `fullfsync` gets past the drive's cache.
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
    )?;
    db.set_prepared_statement_cache_capacity(64);
    for (index, migration) in MIGRATIONS.iter().enumerate().skip(from) {
        let transaction = db.transaction()?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", index + 1)?;
        transaction.commit()?;
    }
    Ok(())
}
