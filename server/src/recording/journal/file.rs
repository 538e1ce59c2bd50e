//! The journal on disk: reading it, adding to it, and dropping the matches that are closed.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Entry,
    format::{FIRST_LINE, read_line, split_line, write_line},
    logged::{Logged, OpenMatches},
    packs::{keep_pack, remove_unused_packs},
};
use crate::recording::{Faults, Kit};

/// Closed matches' lines may take this much, or as much as the open ones', before a rewrite. Each
/// byte is then copied about once.
const SLACK_BYTES: u64 = 4 << 20;
const TIDY_RETRY_PAUSE: Duration = Duration::from_secs(30);
/// How much waits in memory for a full disk to have room again.
const MAX_UNWRITTEN_BYTES: usize = 16 << 20;

pub struct JournalFile {
    folder: PathBuf,
    /// None until the disk has let it be made.
    file: Option<Arc<File>>,
    /// Of its whole lines.
    length: u64,
    unwritten: Vec<u8>,
    open: HashMap<String, Open>,
    open_bytes: u64,
    /// Whether a closed match's lines may name a player who was erased.
    must_rewrite: bool,
    tidy_failed_at: Option<Instant>,
    faults: Faults,
}

struct Open {
    pack_hash: String,
    bytes: u64,
    /// Some of its events were dropped, so later ones would mislead.
    has_gap: bool,
    /// It was open when one of its players was erased.
    is_forgotten: bool,
}

impl JournalFile {
    /// Opens the journal in `folder`, giving its open matches, oldest first.
    pub fn open(folder: &Path, faults: Faults) -> io::Result<(Self, Vec<Logged>)> {
        fs::create_dir_all(folder)?;
        let mut journal = Self {
            folder: folder.into(),
            file: None,
            length: 0,
            unwritten: Vec::new(),
            open: HashMap::new(),
            open_bytes: 0,
            must_rewrite: false,
            tidy_failed_at: None,
            faults,
        };
        let mut matches = OpenMatches::default();
        for_each_line(&journal.path(), |line| {
            if let Some((id, entry)) = read_line(line) {
                journal.account(id, &entry, line.len());
                matches.add(id, entry);
            }
            Ok(())
        })?;
        journal.write();
        Ok((journal, matches.oldest_first()))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn keep_pack(&self, kit: &Kit) {
        let kept = keep_pack(&self.folder, &kit.opening.pack_hash, &kit.pack.source);
        self.faults.note("the packs of running matches", kept);
    }

    pub fn add(&mut self, id: &str, entry: &Entry) {
        let is_full = self.unwritten.len() > MAX_UNWRITTEN_BYTES;
        let is_kept = match (entry, self.open.get_mut(id)) {
            (Entry::Open { .. }, _) => !is_full,
            (Entry::Event(..) | Entry::Check(..), Some(open)) => {
                open.has_gap |= is_full;
                !open.has_gap
            }
            (_, open) => open.is_some(),
        };
        if is_kept {
            let before = self.unwritten.len();
            write_line(id, entry, &mut self.unwritten);
            self.account(id, entry, self.unwritten.len() - before);
        }
    }

    /// Drops closed matches at the next write, and each open one that names this player as soon
    /// as it closes.
    pub fn forget(&mut self, player_id: &str) {
        self.write();
        self.must_rewrite = true;
        let marked = for_each_line(&self.path(), |line| {
            if let Some((id, json)) = split_line(line)
                && let Some(open) = self.open.get_mut(id)
            {
                open.is_forgotten |= json.contains(player_id);
            }
            Ok(())
        });
        self.faults.note("journals", marked);
    }

    /// Writes what has been added, and gives the file to sync.
    pub fn write(&mut self) -> Option<Arc<File>> {
        let written = self.try_write();
        self.faults.note("journals", written);
        self.file.clone()
    }

    fn try_write(&mut self) -> io::Result<()> {
        if self.file.is_none() {
            self.rewrite()?;
        }
        let mut file = self.file.as_deref().ok_or(io::ErrorKind::NotFound)?;
        if let Err(error) = file.write_all(&self.unwritten) {
            // The next try writes over whatever part of it got there.
            file.seek(SeekFrom::Start(self.length))?;
            return Err(error);
        }
        self.length += self.unwritten.len() as u64;
        self.unwritten.clear();
        self.unwritten.shrink_to(1 << 16);
        self.tidy();
        Ok(())
    }

    /// A disk may have room for new lines and not for a copy, so a failure here stops nothing.
    fn tidy(&mut self) {
        let closed_bytes = self.length.saturating_sub(self.open_bytes);
        let is_due = self.must_rewrite || closed_bytes > self.open_bytes.max(SLACK_BYTES);
        if !is_due || self.tidy_failed_at.is_some_and(|then| then.elapsed() < TIDY_RETRY_PAUSE) {
            return;
        }
        match self.rewrite() {
            Ok(()) => self.must_rewrite = false,
            Err(error) => {
                tracing::warn!("cannot drop closed matches from the journal: {error}");
                self.tidy_failed_at = Some(Instant::now());
            }
        }
    }

    fn account(&mut self, id: &str, entry: &Entry, bytes: usize) {
        if let Entry::Open { opening, .. } = entry {
            let open = Open {
                pack_hash: opening.pack_hash.clone(),
                bytes: 0,
                has_gap: false,
                is_forgotten: false,
            };
            self.open.entry(id.into()).or_insert(open);
        }
        if let Entry::Closed = entry {
            let Some(closed) = self.open.remove(id) else { return };
            self.open_bytes -= closed.bytes;
            self.must_rewrite |= closed.is_forgotten;
        } else if let Some(open) = self.open.get_mut(id) {
            open.bytes += bytes as u64;
            self.open_bytes += bytes as u64;
        }
    }

    /// Replaces the file with one that has only the sound lines of open matches.
    fn rewrite(&mut self) -> io::Result<()> {
        let draft = self.folder.join("rooms.new");
        let copied = self.copy_open_matches(&draft).inspect_err(|_| drop(fs::remove_file(&draft)));
        let mut file = copied?;
        let length = file.stream_position()?;
        fs::rename(&draft, self.path())?;
        let _ = File::open(&self.folder).and_then(|folder| folder.sync_all());
        (self.file, self.length) = (Some(Arc::new(file)), length);
        let used = self.open.values().map(|open| open.pack_hash.as_str());
        remove_unused_packs(&self.folder, &used.collect());
        Ok(())
    }

    fn copy_open_matches(&self, to: &Path) -> io::Result<File> {
        let mut out = BufWriter::new(File::create(to)?);
        out.write_all(FIRST_LINE)?;
        for_each_line(&self.path(), |line| {
            let is_open = split_line(line).is_some_and(|(id, _)| self.open.contains_key(id));
            if is_open { out.write_all(line) } else { Ok(()) }
        })?;
        let file = out.into_inner()?;
        file.sync_data()?;
        Ok(file)
    }

    fn path(&self) -> PathBuf {
        self.folder.join("rooms.log")
    }
}

/// Gives each line after the first, with its end. A missing file has none.
fn for_each_line(path: &Path, mut on_line: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut reader = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        file => BufReader::new(file?),
    };
    let mut line = Vec::new();
    reader.by_ref().take(FIRST_LINE.len() as u64).read_to_end(&mut line)?;
    if !FIRST_LINE.starts_with(&line) {
        return Err(io::Error::other(format!(
            "{} is damaged, or is from a newer Labcade; delete it to give up its matches",
            path.display()
        )));
    }
    loop {
        line.clear();
        if reader.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        on_line(&line)?;
    }
}
