//! Reads a pack's zip in memory, without unpacking it onto a disk.

use std::io::Cursor;

use labcade_game_api::pack::{
    Finding, MAX_NESTING, MAX_PACK_BYTES, MAX_PACK_FILES, PackFiles, file_name, has_extension,
    normalize_path,
};
use zip::ZipArchive;

use super::{is_hidden, take_within};

/// A source tree may hold many files that are no part of its pack.
const MAX_ENTRIES: usize = 10 * MAX_PACK_FILES;
const MAX_PATH_BYTES: usize = 1_024;
/// No game reads files with these extensions. Leaving them out keeps a student's code out of replays.
const IGNORED_EXTENSIONS: &[&str] = &[
    "java", "class", "jar", "gradle", "iml", "kt", "py", "pyc", "c", "cpp", "h", "o", "rs", "cs",
    "js", "css", "html", "exe", "dll", "so", "bat", "sh", "pdf", "docx", "pptx", "zip", "ttf",
    "otf", "mp3", "mp4", "wav", "ogg", "db",
];

/// Returns true if some bytes start as a zip does.
pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

/// Normalizes a path within a pack, and rejects one that could lead out of a folder on any system.
pub fn check_path(path: &str) -> Result<String, Finding> {
    let refuse = |cause| Err(Finding::new("bad-path", &format!("{path:.100}"), None, cause));
    let parts = || path.split(['/', '\\']);
    if path.starts_with(['/', '\\'])
        || path.get(1..2) == Some(":")
        || parts().any(|part| part.trim() == "..")
    {
        return refuse("this path leads out of the pack's folder");
    }
    if path.len() > MAX_PATH_BYTES || parts().count() > MAX_NESTING {
        return refuse("this path is over the limit of 1,024 bytes or 64 folders");
    }
    if path.contains(char::is_control) {
        return refuse("this path holds a control character");
    }
    Ok(normalize_path(path))
}

/// Reads a zip's files. It skips what archivers and programming tools add, and removes any folders
/// that wrap the whole pack.
pub fn unzip(name: &str, bytes: &[u8]) -> Result<PackFiles, Finding> {
    let broken = |error: &dyn std::fmt::Display| {
        Finding::new("bad-zip", name, None, format!("this zip cannot be read: {error}"))
    };
    let too_large = |cause| Finding::new("too-large", name, None, cause);
    let too_many_bytes = || too_large("unpacked, this zip is over the limit of 32 MiB");
    let too_many_files = || too_large("this zip is over the limit of 2,000 files");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| broken(&error))?;
    if archive.len() > MAX_ENTRIES {
        return Err(too_many_files());
    }
    let mut files = Vec::new();
    let mut bytes_left = MAX_PACK_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| broken(&error))?;
        let path = check_path(&entry.name().map_err(|error| broken(&error))?)?;
        if entry.is_symlink() {
            return Err(Finding::new(
                "bad-path",
                &path,
                None,
                "this is a link; a pack holds only files",
            ));
        }
        if entry.is_dir()
            || path.is_empty()
            || path.split('/').any(|part| is_hidden(part) || part == "node_modules")
        {
            continue;
        }
        let declared = usize::try_from(entry.size()).ok().filter(|size| *size <= bytes_left);
        let declared = declared.ok_or_else(too_many_bytes)?;
        if IGNORED_EXTENSIONS.iter().any(|kind| has_extension(file_name(&path), kind)) {
            bytes_left -= declared;
            continue;
        }
        if files.len() == MAX_PACK_FILES {
            return Err(too_many_files());
        }
        // The zip library stops at the declared size. Only its message tells that from other damage.
        let content = take_within(entry, bytes_left).map_err(|error| {
            if error.to_string().contains("larger than its declared") {
                too_large("a file in this zip is larger than the zip declares")
            } else {
                broken(&error)
            }
        })?;
        let content = content.ok_or_else(too_many_bytes)?;
        bytes_left -= content.len();
        files.push((path, content));
    }
    Ok(strip_common_folders(PackFiles::folder(files)))
}

/// Removes from each path the folders that all of the files are in.
pub fn strip_common_folders(files: PackFiles) -> PackFiles {
    let first = files.files().next().map_or("", |(path, _)| path);
    let mut folders = first.rmatch_indices('/').map(|(slash, _)| &first[..=slash]);
    let common = folders.find(|folder| files.files().all(|(path, _)| path.starts_with(folder)));
    match common.map(str::len) {
        Some(length) => {
            PackFiles::folder(files.files().map(|(path, bytes)| (&path[length..], bytes)))
        }
        None => files,
    }
}
