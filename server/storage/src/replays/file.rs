//! A file that grows in whole pieces, and keeps in memory those that the disk has no room for.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

/// All replays together may keep this much in memory while the disk is full.
const MAX_BACKLOG_BYTES: usize = 128 << 20;

/// The file is never left open, so a thousand matches need no descriptors. The first write
/// replaces whatever the path held.
pub struct GrowingFile {
    pub path: PathBuf,
    written: u64,
    unwritten: Vec<u8>,
    /// The unwritten bytes of all files.
    backlog: Arc<AtomicUsize>,
    /// Some pieces were dropped, so the file must end before them.
    is_cut: bool,
}

impl GrowingFile {
    pub fn new(path: PathBuf, backlog: Arc<AtomicUsize>) -> Self {
        Self { path, written: 0, unwritten: Vec::new(), backlog, is_cut: false }
    }

    /// Returns the length that the file will have once all is written.
    pub fn length(&self) -> u64 {
        self.written + self.unwritten.len() as u64
    }

    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Takes no more pieces.
    pub fn cut(&mut self) {
        self.is_cut = true;
    }

    /// Adds a piece. If it cannot be written, it waits for the next call or for a flush.
    pub fn append(&mut self, piece: &[u8]) -> io::Result<()> {
        let before = self.unwritten.len();
        self.unwritten.extend_from_slice(piece);
        let backlog = self.backlog.fetch_add(piece.len(), Ordering::Relaxed) + piece.len();
        self.flush().inspect_err(|_| {
            if backlog > MAX_BACKLOG_BYTES {
                self.forget_from(before);
                self.cut();
            }
        })
    }

    /// Writes all that waits, or none of it.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let mut file = match self.written {
            0 => File::create(&self.path)?,
            _ => File::options().append(true).open(&self.path)?,
        };
        file.write_all(&self.unwritten).inspect_err(|_| drop(file.set_len(self.written)))?;
        self.written = self.length();
        self.forget_from(0);
        Ok(())
    }

    /// Returns every piece so far.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = if self.written == 0 { Vec::new() } else { fs::read(&self.path)? };
        bytes.extend_from_slice(&self.unwritten);
        Ok(bytes)
    }

    fn forget_from(&mut self, index: usize) {
        self.backlog.fetch_sub(self.unwritten.len() - index, Ordering::Relaxed);
        self.unwritten.truncate(index);
        self.unwritten.shrink_to_fit();
    }
}

impl Drop for GrowingFile {
    fn drop(&mut self) {
        self.forget_from(0);
    }
}
