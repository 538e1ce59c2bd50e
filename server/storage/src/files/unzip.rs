//! Reads a pack from an archive in memory, without unpacking it onto a disk.

use labcade_game_api::{
    game::Likeness,
    pack::{
        Finding, MAX_NESTING, MAX_PACK_BYTES, MAX_PACK_FILES, PackFiles, file_name, is_picture,
        normalize_path,
    },
};
use labcade_games::GAMES;

use super::{
    archive::{self, Entry},
    is_hidden,
    left_out::{self, Sizes},
};

const MAX_PATH_BYTES: usize = 1_024;
/// The most archives within an archive that are opened in search of the pack.
const MAX_INNER_ARCHIVES: usize = 4;

/// The pack in an archive.
pub struct Unpacked {
    /// The pack's files, without any folders that wrap them all.
    pub files: PackFiles,
    /// Warnings that name what was left out.
    pub warnings: Vec<Finding>,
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

/// Reads an archive as [`unpack`] does, for a caller that shows no warnings.
pub fn unzip(name: &str, bytes: &[u8]) -> Result<PackFiles, Finding> {
    Ok(unpack(name, bytes)?.files)
}

/// Reads the pack in a zip or a tar archive, which may be a whole repository. What no game reads is
/// left out, and counts towards no limit. If there is no level, the archives inside are tried.
pub fn unpack(name: &str, bytes: &[u8]) -> Result<Unpacked, Finding> {
    unpack_within(name, bytes, &mut { MAX_INNER_ARCHIVES })
}

fn unpack_within(name: &str, bytes: &[u8], archives_left: &mut usize) -> Result<Unpacked, Finding> {
    let (files, mut left_out) = read_usable(name, bytes)?;
    let mut unpacked = Unpacked { files: strip_common_folders(files), warnings: Vec::new() };
    let inner = left_out.iter().map(|(path, _)| path).filter(|it| left_out::has_archive_name(it));
    let inner: Vec<_> = inner.take(MAX_INNER_ARCHIVES).cloned().collect();
    let needs_inner = !inner.is_empty() && !has_level(&unpacked.files);
    for path in inner.iter().filter(|_| needs_inner) {
        let Some(fewer) = archives_left.checked_sub(1) else { break };
        *archives_left = fewer;
        let found = read(name, bytes, &|it| it == path).and_then(|(archive, _)| {
            unpack_within(path, archive.bytes(path).map_or(&[][..], |it| it), archives_left)
        });
        match found {
            Ok(found) if has_level(&found.files) => {
                let outer =
                    unpacked.files.files().map(|(it, bytes)| (it.to_owned(), bytes.len() as u64));
                left_out.retain(|(it, _)| it != path);
                left_out.extend(outer);
                unpacked = found;
                break;
            }
            Ok(_) => {}
            Err(fault) if unpacked.files.files().next().is_none() && inner.len() == 1 => {
                return Err(fault);
            }
            Err(fault) => unpacked.warnings.push(Finding { code: "skipped", ..fault }),
        }
    }
    unpacked.warnings.extend(left_out::warning(name, left_out));
    Ok(unpacked)
}

fn has_level(files: &PackFiles) -> bool {
    GAMES.iter().any(|game| game.recognises(files) >= Likeness::Likely)
}

/// Reads all that a game may use. If that is too much, pictures that nothing names go too.
fn read_usable(name: &str, bytes: &[u8]) -> Result<(PackFiles, Sizes), Finding> {
    let is_usable = |path: &str| !left_out::is_unused(path);
    match read(name, bytes, &is_usable) {
        Err(fault) if fault.code == "too-large" => {
            let (texts, _) = read(name, bytes, &|path| is_usable(path) && !is_picture(path))?;
            let is_used = left_out::used_pictures(&texts);
            drop(texts);
            read(name, bytes, &|path| is_usable(path) && (!is_picture(path) || is_used(path)))
        }
        read => read,
    }
}

/// Reads the wanted files within the limits, and lists the others, apart from hidden ones.
fn read(
    name: &str,
    bytes: &[u8],
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<(PackFiles, Sizes), Finding> {
    let too_large = |cause: String| Finding::new("too-large", name, None, cause);
    let (mut files, mut kept, mut left_out) = (PackFiles::default(), Sizes::new(), Sizes::new());
    let mut total = 0_u64;
    archive::walk(name, bytes, &mut |Entry { path, size, is_link, read }| {
        if file_name(&path) == super::MACOS_ICON {
            return Ok(());
        }
        let path = check_path(&path)?;
        if path.is_empty() || path.split('/').any(is_hidden) {
            return Ok(());
        } else if !is_wanted(&path) {
            left_out.push((path, size));
            return Ok(());
        } else if is_link {
            let message = "this is a link; a pack holds only files";
            return Err(Finding::new("bad-path", &path, None, message));
        }
        total = total.saturating_add(size);
        kept.push((path.clone(), size));
        if total > MAX_PACK_BYTES as u64 {
            let largest = left_out::largest(std::mem::take(&mut kept));
            return Err(too_large(format!("unpacked, this is over the limit of 32 MiB{largest}")));
        } else if kept.len() > MAX_PACK_FILES {
            return Err(too_large("this is over the limit of 2,000 files".into()));
        }
        files.insert(&path, read()?);
        Ok(())
    })?;
    Ok((files, left_out))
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
