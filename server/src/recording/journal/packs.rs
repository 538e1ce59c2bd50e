//! The packs of open matches, kept so that recovery does not depend on the levels staying put.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, Write},
    path::{Path, PathBuf},
};

use labcade_games::pack::{MAX_PACK_BYTES, Source};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{files::take_within, recording::Opening};

fn path(folder: &Path, hash: &str) -> PathBuf {
    folder.join(format!("{hash}.zip"))
}

/// Writes a pack, whole or not at all, unless it is there.
pub fn keep_pack(folder: &Path, hash: &str, source: &Source) -> io::Result<()> {
    let path = path(folder, hash);
    if path.exists() {
        return Ok(());
    }
    let draft = path.with_extension("draft");
    zip_pack(source, BufWriter::new(File::create(&draft)?))?.into_inner()?.sync_data()?;
    fs::rename(draft, path)
}

pub fn zip_pack<W: Write + Seek>(source: &Source, out: W) -> io::Result<W> {
    let mut zip = ZipWriter::new(out);
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in source.files() {
        zip.start_file(name, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?)
}

/// The files that a match was opened with.
pub fn read_pack(folder: &Path, opening: &Opening) -> io::Result<Source> {
    unzip_pack(File::open(path(folder, &opening.pack_hash))?, opening)
}

pub fn unzip_pack(zip: impl Read + Seek, opening: &Opening) -> io::Result<Source> {
    let mut zip = ZipArchive::new(zip)?;
    let mut source = Source::default();
    source.entry.clone_from(&opening.entry);
    for index in 0..zip.len() {
        let file = zip.by_index(index)?;
        let name = file.name().to_owned();
        source
            .insert(&name, take_within(file, MAX_PACK_BYTES)?.ok_or(io::ErrorKind::FileTooLarge)?);
    }
    Ok(source)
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
