//! Copying the database while a server may be using it.

use std::{error::Error, path::Path};

use rusqlite::{
    Connection, OpenFlags,
    backup::{Backup, StepResult},
};

use super::{DATABASE_FILE, private_file};

/// Copies the database in the folder `data` into the folder `to`, as it stands at one moment.
///
/// # Errors
/// Fails if the database is locked or unreadable, or the copy cannot be written.
pub fn back_up_database(data: &Path, to: &Path) -> Result<(), Box<dyn Error>> {
    let source =
        Connection::open_with_flags(data.join(DATABASE_FILE), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    private_file().open(to.join(DATABASE_FILE))?;
    let mut copy = Connection::open(to.join(DATABASE_FILE))?;
    // Copying all pages in one step keeps a concurrent write out of the copy.
    if Backup::new(&source, &mut copy)?.step(-1)? != StepResult::Done {
        return Err("the database is locked; stop the server and try again".into());
    }
    Ok(copy.close().map_err(|(_, error)| error)?)
}
