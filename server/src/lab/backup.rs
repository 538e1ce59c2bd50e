//! Copies a data folder, whether or not a server is using it.

use std::{error::Error, fs, io, path::Path};

use rusqlite::{
    Connection, OpenFlags,
    backup::{Backup, StepResult},
};

use super::secrets::TOKEN_FILE;
use crate::store::{DATABASE_FILE, create_private_folder, private_file};

const REPLAYS_FOLDER: &str = "replays";

/// Makes `to` a data folder with all that `data` holds apart from running matches, and says how
/// many replays that is.
///
/// # Errors
/// If `data` is no data folder, `to` is not empty, or the copy fails; then no copy is left.
pub fn backup(data: &Path, to: &Path) -> Result<usize, String> {
    if !data.join(DATABASE_FILE).is_file() {
        return Err(format!(
            "{} is not a data folder; name the server's with --data",
            data.display()
        ));
    }
    let fault = |error: &dyn Error| format!("cannot back up to {}: {error}", to.display());
    create_private_folder(to).map_err(|error| fault(&error))?;
    if fs::read_dir(to).map_err(|error| fault(&error))?.next().is_some() {
        return Err(format!("{} is not empty; name a new folder", to.display()));
    }
    copy(data, to).map_err(|error| {
        let _ = fs::remove_dir_all(to);
        fault(&*error)
    })
}

fn copy(data: &Path, to: &Path) -> Result<usize, Box<dyn Error>> {
    // The database goes first: a replay is finished before its result is stored.
    let source =
        Connection::open_with_flags(data.join(DATABASE_FILE), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    private_file().open(to.join(DATABASE_FILE))?;
    let mut copy = Connection::open(to.join(DATABASE_FILE))?;
    // All pages in one step, which sees the database as of one moment.
    if Backup::new(&source, &mut copy)?.step(-1)? != StepResult::Done {
        return Err("the database is locked; stop the server and try again".into());
    }
    copy.close().map_err(|(_, error)| error)?;

    copy_if_there(&data.join(TOKEN_FILE), &to.join(TOKEN_FILE))?;
    fs::create_dir(to.join(REPLAYS_FOLDER))?;
    let mut replays = 0;
    if data.join(REPLAYS_FOLDER).is_dir() {
        for entry in fs::read_dir(data.join(REPLAYS_FOLDER))? {
            let entry = entry?;
            let copied =
                copy_if_there(&entry.path(), &to.join(REPLAYS_FOLDER).join(entry.file_name()))?;
            replays +=
                usize::from(copied && entry.path().extension().is_some_and(|it| it == "replay"));
        }
    }
    Ok(replays)
}

/// The server may remove a file at any moment.
fn copy_if_there(from: &Path, to: &Path) -> io::Result<bool> {
    match fs::copy(from, to) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        copied => copied.map(|_| true),
    }
}
