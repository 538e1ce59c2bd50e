//! What the data folder needs of its disk: writes that outlast a power cut, room for a last
//! result, and a local file system.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

const RESERVE_FILE: &str = "reserve";
/// This holds the journal and replays of a class, and a few dozen results.
const RESERVE_BYTES: usize = 2 << 20;
const RESERVE_BLOCK_BYTES: usize = 64 << 10;

/// Replaces a file, whole or not at all, and waits until the change is on the disk.
///
/// # Errors
/// If the file cannot be written.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("new");
    let mut file = File::create(&draft)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_data());
    written.inspect_err(|_| drop(fs::remove_file(&draft)))?;
    fs::rename(draft, path)?;
    sync_name(path);
    Ok(())
}

/// Waits until a file's content and its name are on the disk.
///
/// # Errors
/// If the file is missing, or the disk fails.
pub fn sync_file(path: &Path) -> io::Result<()> {
    // Windows syncs only a file that is open for writing.
    File::options().append(true).open(path)?.sync_data()?;
    sync_name(path);
    Ok(())
}

/// Syncs the folder that holds a file, where the system can. Until then a power cut may undo the
/// file's creation or renaming.
pub fn sync_name(path: &Path) {
    let _ = path.parent().map(|folder| File::open(folder).and_then(|it| it.sync_all()));
}

/// Tries a small write in a folder, and returns the system's reason if that fails.
pub fn write_error(folder: &Path) -> Option<io::Error> {
    let path = folder.join("probe");
    let written = replace_file(&path, &[0; RESERVE_BLOCK_BYTES]);
    let _ = fs::remove_file(path);
    written.err()
}

/// A file that only takes up space. A server that stops on a full disk deletes it, and stores its
/// last results in the room that this leaves.
pub struct Reserve(PathBuf);

impl Reserve {
    /// Sets the space aside in a data folder, unless the disk is already too full.
    pub fn keep(data: &Path) -> Self {
        let reserve = Self(data.join(RESERVE_FILE));
        // Zeros would take no space on a file system that compresses.
        let mut block = vec![0_u8; RESERVE_BLOCK_BYTES];
        rand::fill(&mut block[..]);
        let bytes = block.repeat(RESERVE_BYTES / RESERVE_BLOCK_BYTES);
        if fs::write(&reserve.0, bytes).is_err() {
            reserve.release();
        }
        reserve
    }

    /// Gives the space back.
    pub fn release(&self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// Names the network file system that a folder is on, if it is on one.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn network_file_system(folder: &Path) -> Option<&'static str> {
    use std::{mem::MaybeUninit, os::fd::AsRawFd};

    let (folder, mut facts) = (File::open(folder).ok()?, MaybeUninit::<libc::statfs>::uninit());
    // SAFETY: the descriptor is open, and a call that returns 0 has filled `facts`.
    let facts = unsafe {
        (libc::fstatfs(folder.as_raw_fd(), facts.as_mut_ptr()) == 0).then(|| facts.assume_init())
    }?;
    #[cfg(target_os = "linux")]
    return network_name_of(facts.f_type as u32);
    #[cfg(target_os = "macos")]
    return (facts.f_flags & libc::MNT_LOCAL as u32 == 0).then_some("a network drive");
}

/// Names the network file system that a folder is on, if it is on one.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn network_file_system(folder: &Path) -> Option<&'static str> {
    // Windows gives a mapped drive's real path as a share's.
    let path = folder.canonicalize().ok()?;
    path.to_string_lossy().starts_with(r"\\?\UNC\").then_some("a network drive")
}

/// The numbers are those of `statfs(2)`.
#[cfg(target_os = "linux")]
fn network_name_of(magic: u32) -> Option<&'static str> {
    match magic {
        0x6969 => Some("NFS"),
        0x517b | 0xff53_4d42 | 0xfe53_4d42 => Some("SMB"),
        0x5346_414f | 0x6b41_4653 => Some("AFS"),
        0x00c3_6400 => Some("Ceph"),
        0x0bd0_0bd0 => Some("Lustre"),
        0x0102_1997 => Some("9P"),
        _ => None,
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_network_file_systems_are_named() {
        assert_eq!(network_name_of(libc::NFS_SUPER_MAGIC as u32), Some("NFS"));
        assert_eq!(network_name_of(libc::SMB_SUPER_MAGIC as u32), Some("SMB"));
        assert_eq!(network_name_of(libc::EXT4_SUPER_MAGIC as u32), None);
        assert_eq!(network_file_system(Path::new("/proc")), None);
    }
}
