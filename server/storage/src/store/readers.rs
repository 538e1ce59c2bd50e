//! Connections that read the database while the store's own thread writes.

use std::{
    path::Path,
    sync::{Condvar, Mutex, PoisonError},
};

use labcade_support::lock;
use rusqlite::{Connection, OpenFlags, Result};

/// With this many, a join still finds one free during an export and the loading of a large pack.
const READERS: usize = 4;
/// The system caches the file too, so a reader keeps little, whatever the database's size.
const CACHE_KIB: i32 = 256;

/// A pool of read-only connections.
pub(super) struct Readers {
    idle: Mutex<Vec<Connection>>,
    returned: Condvar,
}

/// Gives a connection back to the pool, even after a panic.
struct Loan<'a>(&'a Readers, Option<Connection>);

pub(super) fn open_read_only(path: &Path) -> Result<Connection> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    db.busy_timeout(std::time::Duration::ZERO)?;
    db.pragma_update(None, "cache_size", -CACHE_KIB)?;
    db.set_prepared_statement_cache_capacity(64);
    Ok(db)
}

impl Readers {
    /// Returns `None` if the database cannot be opened a second time, as on a full disk.
    pub fn open(path: &Path) -> Option<Self> {
        let open = |_| {
            let db = open_read_only(path).ok()?;
            // The first read opens the write-ahead log, so the descriptors are all taken now.
            db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).ok()?;
            db.busy_timeout(super::writer::BUSY_TIMEOUT).ok()?;
            Some(db)
        };
        let idle = Mutex::new((0..READERS).map(open).collect::<Option<_>>()?);
        Some(Self { idle, returned: Condvar::new() })
    }

    /// Waits for a connection, and runs a query on the database as it stands at one moment.
    pub fn query<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = self.returned.wait_while(lock(&self.idle), |idle| idle.is_empty());
        let loan = Loan(self, idle.unwrap_or_else(PoisonError::into_inner).pop());
        let db = loan.1.as_ref().ok_or(rusqlite::Error::InvalidQuery)?;
        query(&*db.unchecked_transaction()?)
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        lock(&self.0.idle).extend(self.1.take());
        self.0.returned.notify_one();
    }
}
