//! Copying the database while a server may be using it.

use std::{error::Error, path::Path};

use rusqlite::{
    Connection, OpenFlags,
    backup::{Backup, StepResult},
};

use super::{DATABASE_FILE, damage, private_file};
use crate::disk::sync_file;

/// Copies the database in the folder `data` into the folder `to`, as it stands at one moment, and
/// checks the whole copy.
///
/// # Errors
/// Fails if the database is damaged, locked or unreadable, or the copy cannot be written.
pub fn back_up_database(data: &Path, to: &Path) -> Result<(), Box<dyn Error>> {
    let (from, to) = (data.join(DATABASE_FILE), to.join(DATABASE_FILE));
    private_file().open(&to)?;
    match checked_copy(&from, &to) {
        Ok(StepResult::Done) => Ok(sync_file(&to)?),
        Ok(_) => Err("the database is locked; stop the server and try again".into()),
        Err(error) if damage::is_damage(&error) => Err(damage::describe(&from, &error).into()),
        Err(error) => Err(error.into()),
    }
}

fn checked_copy(from: &Path, to: &Path) -> rusqlite::Result<StepResult> {
    damage::check_header(from, true)?;
    let source = Connection::open_with_flags(from, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut copy = Connection::open(to)?;
    // Copying all pages in one step keeps a concurrent write out of the copy.
    let outcome = Backup::new(&source, &mut copy)?.step(-1)?;
    if outcome == StepResult::Done {
        damage::check_whole(&copy)?;
        if copy.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? == 0 {
            return Err(damage::damage("it has no tables"));
        }
    }
    copy.close().map_err(|(_, error)| error)?;
    Ok(outcome)
}
