//! The files that are too large for the database: students' work, checklists and checks' replays.
//!
//! A file is on the disk before the record that names it is committed, and never changes. While it
//! waits for that record it has a marker beside it, so that the next start can tell what a crash
//! left behind.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use rusqlite::Connection;

use super::{create_private_folder, new_id, private_file, rows};
use crate::disk::{replace_file, sync_file};

/// The folder's name in the data folder.
pub const FILES_FOLDER: &str = "coursework";
const MARKER_EXTENSION: &str = "pending";

/// The folder of stored files, each named by its id.
#[derive(Clone)]
pub struct StoredFiles {
    folder: PathBuf,
}

/// A file that no record names yet. Dropping it deletes the file, unless it has been kept.
pub struct NewFile {
    id: String,
    path: PathBuf,
    is_kept: bool,
}

impl StoredFiles {
    pub(super) fn new(data: &Path) -> Self {
        Self { folder: data.join(FILES_FOLDER) }
    }

    /// Returns the path of a file whose id a record names.
    pub fn path(&self, id: &str) -> PathBuf {
        self.folder.join(id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    /// Creates an empty file with a new id, and opens it.
    pub fn create(&self) -> io::Result<(NewFile, File)> {
        create_private_folder(&self.folder)?;
        let id = new_id();
        let new = NewFile { path: self.path(&id), id, is_kept: false };
        File::create(new.path.with_extension(MARKER_EXTENSION))?;
        let file = private_file().open(&new.path)?;
        Ok((new, file))
    }

    /// Creates a file with these bytes.
    pub fn create_with(&self, bytes: &[u8]) -> io::Result<NewFile> {
        let (new, mut file) = self.create()?;
        file.write_all(bytes).map(|()| new)
    }

    /// Adds a copy of another node's file.
    pub fn import(&self, id: &str, bytes: &[u8]) -> io::Result<()> {
        create_private_folder(&self.folder)?;
        replace_file(&self.path(id), bytes)
    }

    /// Deletes the files that a crash left without their records.
    pub(super) fn recover(&self, db: &Connection) -> rusqlite::Result<()> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|it| it.path());
        for marker in paths.filter(|path| path.extension().is_some()) {
            let id = marker.file_stem().unwrap_or_default().to_string_lossy();
            if !db.prepare_cached("SELECT 1 FROM stored_files WHERE id = ?1")?.exists([&id])? {
                let _ = fs::remove_file(self.path(&id));
            }
            let _ = fs::remove_file(&marker);
        }
        Ok(())
    }

    /// Deletes the files that were removed after the one with this number, and returns the number
    /// of the last.
    pub(super) fn delete_removed(&self, db: &Connection, after: i64) -> rusqlite::Result<i64> {
        let sql = "SELECT rowid, id FROM removed_files WHERE rowid > ?1 ORDER BY rowid";
        let mut last = after;
        for (number, id) in rows(db, sql, [after], |row| <(i64, String)>::try_from(row))? {
            let _ = fs::remove_file(self.path(&id));
            last = number;
        }
        Ok(last)
    }
}

impl NewFile {
    /// Returns the id for the record that names the file.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        sync_file(&self.path)
    }

    /// Keeps the file. If its record is not known to be stored, the next start decides.
    pub(super) fn keep(mut self, is_confirmed: bool) {
        self.is_kept = true;
        if is_confirmed {
            let _ = fs::remove_file(self.path.with_extension(MARKER_EXTENSION));
        }
    }
}

impl Drop for NewFile {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = fs::remove_file(&self.path);
            let _ = fs::remove_file(self.path.with_extension(MARKER_EXTENSION));
        }
    }
}
