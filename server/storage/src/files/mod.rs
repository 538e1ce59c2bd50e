//! Reads packs from disk, within the limits on their size.

mod archive;
mod find_packs;
mod left_out;
mod local_pack;
mod unzip;

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use labcade_game_api::pack::{
    Finding, MAX_FILE_BYTES, MAX_NESTING, MAX_PACK_BYTES, MAX_PACK_FILES, PackFiles,
};

pub use archive::{is_archive, is_zip};
pub use find_packs::find_packs;
pub use local_pack::LocalPack;
pub use unzip::{Unpacked, check_path, strip_common_folders, unpack, unzip};

/// The file in which macOS keeps a folder's icon.
const MACOS_ICON: &str = "Icon\r";

/// A file in a pack's folder. Comparing two entries shows whether the file has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEntry {
    /// The file's path within the pack, with `/` between folders.
    pub name: String,
    /// The file's path on disk.
    pub path: PathBuf,
    /// The file's size in bytes.
    pub size: u64,
    /// The time of the last change, if the file system keeps one.
    pub modified: Option<SystemTime>,
}

/// Whether a symbolic link may lead out of a pack's folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symlinks {
    /// Every link is followed.
    Follow,
    /// A link that leads out of the folder is ignored.
    StayInside,
}

/// Lists the files in and below a pack's folder, in order of name. Hidden ones are left out.
/// If they are over a limit, so is all that no game reads, such as a repository's recordings.
pub fn list_folder(folder: &Path, symlinks: Symlinks) -> Result<Vec<FileEntry>, Finding> {
    list_pack(folder, symlinks).map(|(files, _)| files)
}

/// Lists a folder as [`list_folder`] does, with a warning that names what the limits left out.
fn list_pack(
    folder: &Path,
    symlinks: Symlinks,
) -> Result<(Vec<FileEntry>, Option<Finding>), Finding> {
    match list_within_limits(folder, symlinks, None) {
        Err(fault) if fault.code == "too-large" => {
            let mut unused = Vec::new();
            let files = list_within_limits(folder, symlinks, Some(&mut unused))?;
            Ok((files, left_out::warning(&bare_name(folder), unused)))
        }
        listed => Ok((listed?, None)),
    }
}

/// If there is a list `unused`, what no game reads goes there, and counts towards no limit on packs.
fn list_within_limits(
    folder: &Path,
    symlinks: Symlinks,
    mut unused: Option<&mut left_out::Sizes>,
) -> Result<Vec<FileEntry>, Finding> {
    let root = folder.canonicalize().map_err(|error| unreadable(folder, &error))?;
    let mut files = Vec::new();
    let mut total_bytes = 0_u64;
    let mut entries_seen = 0;
    let mut folders = vec![(root.clone(), String::new())];
    while let Some((current, prefix)) = folders.pop() {
        for entry in fs::read_dir(&current).map_err(|error| unreadable(&current, &error))?.flatten()
        {
            let bare_name = entry.file_name().to_string_lossy().into_owned();
            let (name, path) = (format!("{prefix}{bare_name}"), entry.path());
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let escapes = || !path.canonicalize().is_ok_and(|target| target.starts_with(&root));
            if is_hidden(&bare_name) || (is_link && symlinks == Symlinks::StayInside && escapes()) {
                continue;
            }
            let Ok(metadata) = fs::metadata(&path) else { continue };
            entries_seen += 1;
            if let Some(unused) = &mut unused
                && (left_out::is_tool_folder(&bare_name)
                    || metadata.is_file() && left_out::is_unused(&name))
            {
                unused.push((name, metadata.len()));
            } else if metadata.is_file() {
                total_bytes = total_bytes.saturating_add(metadata.len());
                let modified = metadata.modified().ok();
                files.push(FileEntry { name, path, size: metadata.len(), modified });
            } else if metadata.is_dir() && name.matches('/').count() < MAX_NESTING {
                let is_loop =
                    is_link && path.canonicalize().is_ok_and(|to| current.starts_with(to));
                if !is_loop {
                    folders.push((path, format!("{name}/")));
                }
            }
            // Folders count towards a looser limit, so that a huge tree of empty ones is refused too.
            if files.len() > MAX_PACK_FILES || entries_seen > 25 * MAX_PACK_FILES {
                return Err(too_many_files(folder));
            }
            if total_bytes > MAX_PACK_BYTES as u64 {
                let mut fault = pack_too_large(folder);
                let sizes = files.into_iter().map(|file| (file.name, file.size));
                fault.message += &left_out::largest(sizes.collect());
                return Err(fault);
            }
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

/// Reads the files that [`list_folder`] found. The size limit is checked again, because a file may
/// have grown since.
pub fn read_files(entries: &[FileEntry]) -> Result<PackFiles, Finding> {
    let mut files = PackFiles::default();
    let mut bytes_left = MAX_PACK_BYTES;
    for file in entries {
        let bytes =
            read_file_within(&file.path, bytes_left)?.ok_or_else(|| pack_too_large(&file.path))?;
        bytes_left -= bytes.len();
        files.insert(&file.name, bytes);
    }
    Ok(files)
}

/// Reads one level or automaton file.
pub fn read_single(path: &Path) -> Result<PackFiles, Finding> {
    let bytes = read_file_within(path, MAX_FILE_BYTES)?;
    let bytes = bytes.ok_or_else(|| too_large(path, "the file is over the limit of 1 MiB"))?;
    Ok(PackFiles::single(&bare_name(path), bytes))
}

/// Reads to the end. Returns `None` if there are more than `limit` bytes.
pub fn take_within(reader: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Returns true for the names of files that editors, archivers and version control leave behind.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.ends_with('~') || ["__MACOSX", MACOS_ICON].contains(&name)
}

fn read_file_within(path: &Path, limit: usize) -> Result<Option<Vec<u8>>, Finding> {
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

fn too_many_files(path: &Path) -> Finding {
    too_large(path, "the pack is over the limit of 2,000 files")
}

fn pack_too_large(path: &Path) -> Finding {
    too_large(path, "the pack is over the limit of 32 MiB")
}
