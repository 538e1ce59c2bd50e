//! Opening the database and bringing it up to date.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};

use super::OpenError;

/// Migration N takes a database from version N - 1 to N. A released migration never changes.
const MIGRATIONS: &[&str] =
    &[include_str!("migrations/001.sql"), include_str!("migrations/002.sql")];

pub(super) fn open(path: &Path) -> Result<Connection, OpenError> {
    // The normal mode lets a backup read the database, but needs a shared-memory file. On a full
    // disk that file cannot be made, so the exclusive mode keeps the lab running.
    open_in_mode(path, "NORMAL").or_else(|error| match &error {
        OpenError::Database { cause, .. }
            if cause.sqlite_error_code() == Some(ErrorCode::SystemIoFailure) =>
        {
            let db = open_in_mode(path, "EXCLUSIVE").map_err(|_| error)?;
            tracing::warn!(
                "the disk seems full; until a restart, the database cannot be backed up"
            );
            Ok(db)
        }
        _ => Err(error),
    })
}

fn open_in_mode(path: &Path, locking_mode: &str) -> Result<Connection, OpenError> {
    let open_error = |cause| OpenError::Database { path: path.into(), cause };
    let mut db = Connection::open(path).map_err(open_error)?;
    db.pragma_update(None, "locking_mode", locking_mode).map_err(open_error)?;
    let version: usize =
        db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(open_error)?;
    if version > MIGRATIONS.len() {
        return Err(OpenError::TooNew { path: path.into(), version, known: MIGRATIONS.len() });
    }
    migrate(&mut db, version).map_err(open_error)?;
    Ok(db)
}

fn migrate(db: &mut Connection, from: usize) -> rusqlite::Result<()> {
    // Each commit is synced, since a result is announced as soon as it is committed.
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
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
