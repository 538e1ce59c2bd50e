//! Copies a data folder, whether or not a server is using it.

use std::{
    error::Error,
    fs, io,
    path::{Path, PathBuf},
};

use labcade_storage::{
    disk::sync_file,
    store::{DATABASE_FILE, FILES_FOLDER, back_up_database, create_private_folder},
};

use super::secrets::TOKEN_FILE;

const REPLAYS_FOLDER: &str = "replays";

/// Copies everything in `data`, except running matches, into the new data folder `to`. Returns the
/// number of replays copied.
///
/// # Errors
/// Fails if `data` is not a data folder, its database is damaged, `to` is not empty, or copying
/// fails. A failed copy is removed.
pub fn backup(data: &Path, to: &Path) -> Result<usize, String> {
    if !data.join(DATABASE_FILE).is_file() {
        return Err(format!(
            "{} is not a data folder; name the server's with --data",
            data.display()
        ));
    }
    let failure = |error: &dyn Error| format!("cannot back up to {}: {error}", to.display());
    create_private_folder(to).map_err(|error| failure(&error))?;
    if fs::read_dir(to).map_err(|error| failure(&error))?.next().is_some() {
        return Err(format!("{} is not empty; name a new folder", to.display()));
    }
    copy(data, to).map_err(|error| {
        let _ = fs::remove_dir_all(to);
        failure(&*error)
    })
}

fn copy(data: &Path, to: &Path) -> Result<usize, Box<dyn Error>> {
    // A replay or a submission is on the disk before its record is stored, so copying the database
    // first leaves no record without its file.
    back_up_database(data, to)?;
    copy_if_present(&data.join(TOKEN_FILE), &to.join(TOKEN_FILE))?;
    copy_folder(data, to, FILES_FOLDER)?;
    let names = copy_folder(data, to, REPLAYS_FOLDER)?;
    Ok(names.iter().filter(|name| name.extension().is_some_and(|it| it == "replay")).count())
}

/// Copies the files of a folder in the data folder, and returns the paths of those that it copied.
fn copy_folder(data: &Path, to: &Path, folder: &str) -> io::Result<Vec<PathBuf>> {
    fs::create_dir(to.join(folder))?;
    let mut copied = Vec::new();
    if data.join(folder).is_dir() {
        for entry in fs::read_dir(data.join(folder))? {
            let entry = entry?;
            if copy_if_present(&entry.path(), &to.join(folder).join(entry.file_name()))? {
                copied.push(entry.path());
            }
        }
    }
    Ok(copied)
}

/// Copies a file, and returns false if it is missing. A running server may remove one at any moment.
fn copy_if_present(from: &Path, to: &Path) -> io::Result<bool> {
    match fs::copy(from, to) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        copied => copied.and_then(|_| sync_file(to)).map(|()| true),
    }
}
