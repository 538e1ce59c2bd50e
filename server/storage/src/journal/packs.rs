//! Keeps the packs of open matches, so that recovery works even if the levels have been edited.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, Write},
    path::{Path, PathBuf},
};

use labcade_game_api::pack::{MAX_PACK_BYTES, PackFiles};
use labcade_match::MatchHeader;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{disk::sync_name, files::take_within};

fn path(folder: &Path, hash: &str) -> PathBuf {
    folder.join(format!("{hash}.zip"))
}

/// Writes a pack, whole or not at all, unless it is already there.
pub fn keep_pack(folder: &Path, hash: &str, files: &PackFiles) -> io::Result<()> {
    let path = path(folder, hash);
    if path.exists() {
        return Ok(());
    }
    let draft = path.with_extension("draft");
    let write =
        || zip_pack(files, BufWriter::new(File::create(&draft)?))?.into_inner()?.sync_data();
    write().inspect_err(|_| drop(fs::remove_file(&draft)))?;
    fs::rename(draft, &path)?;
    sync_name(&path);
    Ok(())
}

/// Writes a pack's files to `out` as an uncompressed zip.
///
/// # Errors
/// If writing fails.
pub fn zip_pack<W: Write + Seek>(files: &PackFiles, out: W) -> io::Result<W> {
    let mut zip = ZipWriter::new(out);
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in files.files() {
        zip.start_file(name, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?)
}

/// Reads the files that a match was opened with from the journal's folder.
///
/// # Errors
/// If the pack is missing or damaged.
pub fn read_pack(folder: &Path, header: &MatchHeader) -> io::Result<PackFiles> {
    unzip_pack(File::open(path(folder, &header.pack_hash))?, header)
}

/// Reads what [`zip_pack`] wrote.
///
/// # Errors
/// If the zip is damaged or over the limit.
pub fn unzip_pack(zip: impl Read + Seek, header: &MatchHeader) -> io::Result<PackFiles> {
    let mut zip = ZipArchive::new(zip)?;
    let mut files = PackFiles::default();
    files.entry.clone_from(&header.entry);
    for index in 0..zip.len() {
        let file = zip.by_index(index)?;
        let name = file.name()?.into_owned();
        files.insert(&name, take_within(file, MAX_PACK_BYTES)?.ok_or(io::ErrorKind::FileTooLarge)?);
    }
    Ok(files)
}

pub fn remove_unused_packs(folder: &Path, used: &HashSet<&str>) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_pack = path.extension().is_some_and(|it| it == "zip" || it == "draft");
        let is_used =
            path.file_stem().and_then(|it| it.to_str()).is_some_and(|it| used.contains(it));
        if is_pack && !is_used {
            let _ = fs::remove_file(path);
        }
    }
}
