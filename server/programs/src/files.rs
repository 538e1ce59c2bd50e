//! Lists, copies and unpacks other people's files, within limits and without following links.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read},
    path::Path,
};

use labcade_game_api::pack::{MAX_NESTING, has_extension, normalize_path};
use zip::ZipArchive;

/// The folder that marks go in by default. It is never part of a program, even if it is inside one.
pub const MARKS_FOLDER: &str = "labcade-marks";

/// The most that a folder or zip may hold.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    /// The total size of the files, unpacked.
    pub bytes: u64,
    /// The number of files.
    pub files: usize,
}

impl Quota {
    /// The quota of one program, which leaves room for build products that came along.
    pub const PROGRAM: Self = Self { bytes: 256 << 20, files: 20_000 };

    fn too_many(self) -> io::Error {
        io::Error::other(format!("it has over {} files", self.files))
    }

    fn too_large(self) -> io::Error {
        io::Error::other(format!("its files come to over {} MiB", self.bytes >> 20))
    }
}

/// Returns true for the names of what editors, archivers and package managers leave behind.
pub fn is_clutter(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || ["__MACOSX", "__pycache__", "node_modules", "site-packages", MARKS_FOLDER]
            .contains(&name)
}

/// Returns true if a path's name says that it is a zip.
pub fn is_zip(path: &Path) -> bool {
    has_extension(&path.to_string_lossy(), "zip")
}

/// Lists the plain files under a folder, with `/` between folders, the shallowest first.
///
/// # Errors
/// Fails if a folder cannot be read, or there are too many files.
pub fn list(root: &Path, quota: Quota) -> io::Result<Vec<String>> {
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let Some(name) = entry.file_name().into_string().ok().filter(|name| !is_clutter(name))
            else {
                continue;
            };
            let kind = entry.file_type()?;
            if kind.is_file() {
                files.push(format!("{folder}{name}"));
            } else if kind.is_dir() && depth(&folder) < MAX_NESTING {
                folders.push(format!("{folder}{name}/"));
            }
            if files.len() > quota.files {
                return Err(quota.too_many());
            }
        }
    }
    files.sort_by(|a, b| (depth(a), a).cmp(&(depth(b), b)));
    Ok(files)
}

/// Lists the files in a folder itself, by name.
pub(crate) fn list_top(folder: &Path) -> io::Result<Vec<String>> {
    let files = fs::read_dir(folder)?.flatten().filter(|entry| entry.path().is_file());
    let names = files.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| !is_clutter(name)).collect();
    names.sort();
    Ok(names)
}

/// Returns the number of folders that a listed file is in.
pub(crate) fn depth(path: &str) -> usize {
    path.matches('/').count()
}

/// Returns the folder of a listed file, which is empty at the top.
pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Copies listed files, and returns their total size.
pub(crate) fn copy(from: &Path, names: &[String], to: &Path, quota: Quota) -> io::Result<u64> {
    create_folder(to)?;
    let mut total = 0;
    for name in names {
        let source = from.join(name);
        let mut content = File::open(&source)?.take(quota.bytes - total + 1);
        total += write(&to.join(name), &mut content, is_executable(&source))?;
        if total > quota.bytes {
            return Err(quota.too_large());
        }
    }
    Ok(total)
}

/// Copies a file, or the files that [`list`] finds in a folder.
///
/// # Errors
/// Fails if a file cannot be read or written, or they are over the quota.
pub fn copy_all(from: &Path, to: &Path, quota: Quota) -> io::Result<()> {
    if from.is_dir() {
        return copy(from, &list(from, quota)?, to, quota).map(drop);
    }
    let size = write(to, &mut File::open(from)?.take(quota.bytes + 1), is_executable(from))?;
    if size > quota.bytes { Err(quota.too_large()) } else { Ok(()) }
}

/// Unpacks a zip's plain files into a folder.
///
/// # Errors
/// Fails if the zip is damaged or over the quota, or has a path that leads out of the folder.
pub fn unzip(zip: &Path, to: &Path, quota: Quota) -> io::Result<()> {
    unzip_some(zip, to, quota, |name| Some(name.into()))
}

/// Lists the paths of a zip's files, with `/` between folders.
///
/// # Errors
/// Fails if the zip is damaged.
pub fn list_zip(zip: &Path) -> io::Result<Vec<String>> {
    let archive = ZipArchive::new(BufReader::new(File::open(zip)?))?;
    let names = archive.file_names().flatten().filter(|name| !name.ends_with(['/', '\\']));
    let names = names.map(|name| normalize_path(&name));
    Ok(names.filter(|name| !name.is_empty() && !name.split('/').any(is_clutter)).collect())
}

/// Unpacks those of a zip's plain files to which `rename` gives a path.
///
/// # Errors
/// Fails as [`unzip`] does, but only for those files.
pub fn unzip_some(
    zip: &Path,
    to: &Path,
    quota: Quota,
    rename: impl Fn(&str) -> Option<String>,
) -> io::Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(zip)?))?;
    create_folder(to)?;
    let (mut total, mut count) = (0, 0);
    for index in 0..archive.len() {
        let written = archive.by_index_raw(index)?.name()?.into_owned();
        let Some(name) = rename(&normalize_path(&written)) else { continue };
        let name = normalize_path(&name);
        let entry = archive.by_index(index)?;
        let parts = || name.split('/');
        if parts().any(|part| part == ".." || cfg!(windows) && part.contains(':')) {
            return Err(io::Error::other(format!("the path {name:.100} leads out of the zip")));
        }
        let is_folder = written.ends_with(['/', '\\']) || name.is_empty();
        if is_folder || entry.is_symlink() || parts().any(is_clutter) || depth(&name) > MAX_NESTING
        {
            continue;
        }
        count += 1;
        if count > quota.files {
            return Err(quota.too_many());
        }
        let executable = entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
        total += write(&to.join(&name), &mut entry.take(quota.bytes - total + 1), executable)?;
        if total > quota.bytes {
            return Err(quota.too_large());
        }
    }
    Ok(())
}

/// Writes a file that the sandbox's user can read, whatever the umask.
pub(crate) fn write(path: &Path, content: &mut impl Read, executable: bool) -> io::Result<u64> {
    path.parent().map_or(Ok(()), create_folder)?;
    let size = io::copy(content, &mut File::create(path)?)?;
    set_mode(path, if executable { 0o755 } else { 0o644 })?;
    Ok(size)
}

/// Makes a folder, and those above it, that the sandbox's user can read, whatever the umask.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_folder)?;
    fs::create_dir_all(path)?;
    set_mode(path, 0o755)
}

#[cfg(unix)]
pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
pub(crate) fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

/// Returns true for a file that the system would run.
#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Returns true for a file that the system would run.
#[cfg(not(unix))]
pub fn is_executable(path: &Path) -> bool {
    path.is_file() && path.extension().is_some_and(|extension| extension == "exe")
}

/// Reads the start of a source file, in whatever encoding it was saved.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    const MAX_SOURCE_BYTES: u64 = 4 << 20;
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SOURCE_BYTES).read_to_end(&mut bytes)?;
    Ok(labcade_game_api::pack::decode_text(&bytes))
}
