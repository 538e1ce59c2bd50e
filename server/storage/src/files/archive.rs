//! Walks through the entries of a zip or a tar archive in memory.

use std::io::{self, Cursor, Read};

use flate2::bufread::GzDecoder;
use labcade_game_api::pack::Finding;
use zip::ZipArchive;

/// A repository may hold many files that are no part of its pack.
const MAX_ENTRIES: usize = 100_000;
/// A tar archive has no index, so even the files that are left out must be unpacked.
const MAX_TAR_BYTES: u64 = 128 << 20;

/// The first bytes of the archives that cannot be read.
const OTHER_KINDS: [(&[u8], &str); 5] = [
    (b"7z\xbc\xaf\x27\x1c", "7-Zip"),
    (b"Rar!\x1a\x07", "RAR"),
    (b"\xfd7zXZ\0", "xz"),
    (b"BZh91AY&SY", "bzip2"),
    (b"\x28\xb5\x2f\xfd", "Zstandard"),
];

/// Returns true if some bytes start as a zip does.
pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b")
}

fn is_tar(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

fn other_kind(bytes: &[u8]) -> Option<&'static str> {
    OTHER_KINDS.into_iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, kind)| kind)
}

/// Returns true if some bytes start as an archive of any kind does.
pub fn is_archive(bytes: &[u8]) -> bool {
    is_zip(bytes) || is_gzip(bytes) || is_tar(bytes) || other_kind(bytes).is_some()
}

/// An entry that is not a folder.
pub struct Entry<'a> {
    /// The path as the archive has it, unchecked.
    pub path: String,
    /// The size that the archive declares.
    pub size: u64,
    pub is_link: bool,
    /// Unpacks the content, up to the declared size.
    pub read: &'a mut dyn FnMut() -> Result<Vec<u8>, Finding>,
}

type Visit<'a> = &'a mut dyn FnMut(Entry<'_>) -> Result<(), Finding>;

/// Visits each entry of the archive `name`, and stops at the first error.
pub fn walk(name: &str, bytes: &[u8], visit: Visit<'_>) -> Result<(), Finding> {
    if let Some(kind) = other_kind(bytes) {
        let message = format!("this is a {kind} archive, which cannot be read; send a zip instead");
        Err(Finding::new("bad-zip", name, None, message))
    } else if is_gzip(bytes) {
        walk_tar(name, &mut GzDecoder::new(bytes), visit)
    } else if is_tar(bytes) && !is_zip(bytes) {
        walk_tar(name, &mut { bytes }, visit)
    } else {
        walk_zip(name, bytes, visit)
    }
}

fn too_many_entries(name: &str) -> Finding {
    let message = "with what is left out, this is over the limit of 100,000 files";
    Finding::new("too-large", name, None, message)
}

fn walk_zip(name: &str, bytes: &[u8], visit: Visit<'_>) -> Result<(), Finding> {
    let broken = |error: &dyn std::fmt::Display| match error.to_string() {
        // The zip library stops at the declared size. Only its message tells that from other damage.
        cause if cause.contains("larger than its declared") => {
            let message = "a file in this zip is larger than the zip declares";
            Finding::new("too-large", name, None, message)
        }
        cause => Finding::new("bad-zip", name, None, format!("this zip cannot be read: {cause}")),
    };
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| broken(&error))?;
    if archive.len() > MAX_ENTRIES {
        return Err(too_many_entries(name));
    }
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| broken(&error))?;
        let path = entry.name().map_err(|error| broken(&error))?.to_string();
        let (size, is_link, is_folder) = (entry.size(), entry.is_symlink(), entry.is_dir());
        drop(entry);
        let read = &mut || {
            let entry = archive.by_index(index).map_err(|error| broken(&error))?;
            let mut content = Vec::new();
            entry.take(size + 1).read_to_end(&mut content).map_err(|error| broken(&error))?;
            Ok(content)
        };
        if !is_folder {
            visit(Entry { path, size, is_link, read })?;
        }
    }
    Ok(())
}

fn walk_tar(name: &str, reader: &mut dyn Read, visit: Visit<'_>) -> Result<(), Finding> {
    let broken = |error: io::Error| {
        let cause = crate::report::printable(&error.to_string());
        let message = format!("this tar archive cannot be read ({cause:.60}); send a zip instead");
        Finding::new("bad-zip", name, None, message)
    };
    let mut archive = tar::Archive::new(reader.take(MAX_TAR_BYTES));
    let walked = archive.entries().map_err(broken)?.enumerate().try_for_each(|(index, entry)| {
        let mut entry = entry.map_err(broken)?;
        let kind = entry.header().entry_type();
        let is_link = kind.is_symlink() || kind.is_hard_link();
        if index == MAX_ENTRIES {
            return Err(too_many_entries(name));
        } else if !kind.is_file() && !is_link {
            return Ok(());
        }
        let (path, size) = (String::from_utf8_lossy(&entry.path_bytes()).into(), entry.size());
        let read = &mut || {
            let mut content = Vec::new();
            let count = entry.read_to_end(&mut content).map_err(broken)?;
            let is_whole = count as u64 == size;
            is_whole.then_some(content).ok_or_else(|| broken(io::ErrorKind::UnexpectedEof.into()))
        };
        visit(Entry { path, size, is_link, read })
    });
    if archive.into_inner().limit() == 0 {
        let message = "unpacked, this tar archive is over the limit of 128 MiB; send a zip instead";
        return Err(Finding::new("too-large", name, None, message));
    }
    walked
}
