//! Reading packs from disk, within the limits.

mod named;

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use labcade_games::pack::{
    Finding, MAX_FILE_BYTES, MAX_NESTING, MAX_PACK_BYTES, MAX_PACK_FILES, Source,
};

pub use named::Named;

/// A file of a pack, as its folder lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// Its path within the pack.
    pub name: String,
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
}

/// Whether a symbolic link may lead out of a pack's folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    StayInside,
}

/// The files in a pack's folder, less hidden ones, in order of name.
pub fn list_folder(folder: &Path, links: Links) -> Result<Vec<Listed>, Finding> {
    let root = folder.canonicalize().map_err(|error| unreadable(folder, &error))?;
    let mut listed = Vec::new();
    let mut total_bytes = 0_u64;
    let mut entries_seen = 0;
    let mut folders = vec![(root.clone(), String::new())];
    while let Some((inner, prefix)) = folders.pop() {
        for entry in fs::read_dir(&inner).map_err(|error| unreadable(&inner, &error))?.flatten() {
            let bare_name = entry.file_name().to_string_lossy().into_owned();
            let (name, path) = (format!("{prefix}{bare_name}"), entry.path());
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let escapes = || !path.canonicalize().is_ok_and(|target| target.starts_with(&root));
            if is_hidden(&bare_name) || (is_link && links == Links::StayInside && escapes()) {
                continue;
            }
            let Ok(metadata) = fs::metadata(&path) else { continue };
            entries_seen += 1;
            if metadata.is_file() {
                total_bytes = total_bytes.saturating_add(metadata.len());
                let modified = metadata.modified().ok();
                listed.push(Listed { name, path, bytes: metadata.len(), modified });
            } else if metadata.is_dir() && name.matches('/').count() < MAX_NESTING {
                let is_loop = is_link && path.canonicalize().is_ok_and(|to| inner.starts_with(to));
                if !is_loop {
                    folders.push((path, format!("{name}/")));
                }
            }
            // Folders count too, more loosely, so that a tree of empty ones ends quickly.
            if listed.len() > MAX_PACK_FILES || entries_seen > 5 * MAX_PACK_FILES {
                return Err(too_large(folder, "the pack is over the limit of 2,000 files"));
            }
            if total_bytes > MAX_PACK_BYTES as u64 {
                return Err(pack_too_large(folder));
            }
        }
    }
    listed.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(listed)
}

/// Reads what [`list_folder`] found.
pub fn read_listed(listed: &[Listed]) -> Result<Source, Finding> {
    let mut source = Source::default();
    let mut room = MAX_PACK_BYTES;
    for file in listed {
        let bytes = read_within(&file.path, room)?.ok_or_else(|| pack_too_large(&file.path))?;
        room -= bytes.len();
        source.insert(&file.name, bytes);
    }
    Ok(source)
}

/// Reads one level or automaton file.
pub fn read_single(path: &Path) -> Result<Source, Finding> {
    let bytes = read_within(path, MAX_FILE_BYTES)?;
    let bytes = bytes.ok_or_else(|| too_large(path, "the file is over the limit of 1 MiB"))?;
    Ok(Source::single(&bare_name(path), bytes))
}

/// All of a reader's bytes, or none if there are more than `limit`.
pub fn take_within(reader: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Whether a name is one that editors, archivers and version control leave about.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.ends_with('~') || name == "__MACOSX"
}

fn read_within(path: &Path, limit: usize) -> Result<Option<Vec<u8>>, Finding> {
    let bytes = File::open(path).and_then(|file| take_within(file, limit));
    bytes.map_err(|error| unreadable(path, &error))
}

fn bare_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn unreadable(path: &Path, error: &io::Error) -> Finding {
    let message = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".into(),
        _ => format!("it cannot be read: {error}"),
    };
    Finding::new("missing-file", &bare_name(path), None, message)
}

fn too_large(path: &Path, message: &str) -> Finding {
    Finding::new("too-large", &bare_name(path), None, message)
}

fn pack_too_large(path: &Path) -> Finding {
    too_large(path, "the pack is over the limit of 32 MiB")
}
