//! Reads the journal's file, appends to it, and drops the matches that are closed.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use labcade_match::{MatchContext, journal::Entry};
use labcade_support::StorageHealth;

use super::{
    format::{FIRST_LINE, read_line, split_line, write_line},
    open_matches::{JournaledMatch, OpenMatches},
    packs::{keep_pack, remove_unused_packs},
};

use crate::disk::sync_name;

/// The file is rewritten when closed matches take this much of it, and more than the open ones do.
/// Each byte is then copied about once.
const SLACK_BYTES: u64 = 4 << 20;
const COMPACTION_RETRY_PAUSE: Duration = Duration::from_secs(30);
/// This much may wait in memory for a full disk to have room again.
const MAX_UNWRITTEN_BYTES: usize = 16 << 20;

/// The journal's file, and the lines that are still to be written to it.
pub struct JournalFile {
    folder: PathBuf,
    /// This is `None` until the file could be created.
    file: Option<Arc<File>>,
    /// The length of the file's whole lines.
    length: u64,
    unwritten: Vec<u8>,
    open: HashMap<String, OpenMatch>,
    open_bytes: u64,
    /// The open matches whose packs are still to be written, by the hashes of those packs.
    unkept_packs: HashMap<String, Arc<MatchContext>>,
    /// A closed match's lines may name a player who was erased.
    must_rewrite: bool,
    compaction_failed_at: Option<Instant>,
    health: StorageHealth,
}

struct OpenMatch {
    pack_hash: String,
    bytes: u64,
    /// Some of the match's events were dropped, so recovery must not see later ones.
    has_gap: bool,
    /// The match was open when one of its players was erased.
    names_erased_player: bool,
}

impl JournalFile {
    /// Opens the journal in `folder`, and returns its open matches, oldest first.
    ///
    /// # Errors
    /// If the file cannot be read, or is not a journal of this version.
    pub fn open(folder: &Path, health: StorageHealth) -> io::Result<(Self, Vec<JournaledMatch>)> {
        fs::create_dir_all(folder)?;
        let mut journal = Self {
            folder: folder.into(),
            file: None,
            length: 0,
            unwritten: Vec::new(),
            open: HashMap::new(),
            open_bytes: 0,
            unkept_packs: HashMap::new(),
            must_rewrite: false,
            compaction_failed_at: None,
            health,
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

    /// Returns the folder that holds the journal and its packs.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn health(&self) -> &StorageHealth {
        &self.health
    }

    /// Has a match's pack written before the next lines are.
    pub(super) fn keep_pack(&mut self, context: Arc<MatchContext>) {
        self.unkept_packs.insert(context.header.pack_hash.clone(), context);
    }

    /// Returns true if something waits for a full disk to have room.
    pub(super) fn is_behind(&self) -> bool {
        !self.unwritten.is_empty() || !self.unkept_packs.is_empty()
    }

    fn write_packs(&mut self) {
        if self.unkept_packs.is_empty() {
            return;
        }
        let mut outcome = Ok(());
        self.unkept_packs.retain(|hash, context| {
            let is_needed = self.open.values().any(|open| open.pack_hash == *hash);
            if is_needed && outcome.is_ok() {
                outcome = keep_pack(&self.folder, hash, &context.pack.source);
            }
            is_needed && outcome.is_err()
        });
        self.health.note("the packs of running matches", outcome);
    }

    pub(super) fn add(&mut self, id: &str, entry: &Entry) {
        let is_full = self.unwritten.len() > MAX_UNWRITTEN_BYTES;
        let is_kept = match (entry, self.open.get_mut(id)) {
            (Entry::Open { .. }, _) => !is_full,
            (Entry::Event(..) | Entry::Checkpoint(..), Some(open)) => {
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
    pub(super) fn erase_player(&mut self, player_id: &str) {
        self.write();
        self.must_rewrite = true;
        let marked = for_each_line(&self.path(), |line| {
            if let Some((id, json)) = split_line(line)
                && let Some(open) = self.open.get_mut(id)
            {
                open.names_erased_player |= json.contains(player_id);
            }
            Ok(())
        });
        self.health.note("journals", marked);
    }

    /// Writes what has been added, and returns the file to sync.
    pub(super) fn write(&mut self) -> Option<Arc<File>> {
        self.write_packs();
        let written = self.try_write();
        self.health.note("journals", written);
        self.file.clone()
    }

    fn try_write(&mut self) -> io::Result<()> {
        if self.file.is_none() {
            self.rewrite()?;
        }
        let mut file = self.file.as_deref().ok_or(io::ErrorKind::NotFound)?;
        if let Err(error) = file.write_all(&self.unwritten) {
            // The part that got there is taken back, since the store may need its room more.
            let _ = file.set_len(self.length);
            file.seek(SeekFrom::Start(self.length))?;
            return Err(error);
        }
        self.length += self.unwritten.len() as u64;
        self.unwritten.clear();
        self.unwritten.shrink_to(1 << 16);
        self.compact();
        Ok(())
    }

    /// A disk may have room for new lines and not for a copy, so a failure here stops nothing.
    fn compact(&mut self) {
        let closed_bytes = self.length.saturating_sub(self.open_bytes);
        let is_due = self.must_rewrite || closed_bytes > self.open_bytes.max(SLACK_BYTES);
        if !is_due
            || self.compaction_failed_at.is_some_and(|then| then.elapsed() < COMPACTION_RETRY_PAUSE)
        {
            return;
        }
        match self.rewrite() {
            Ok(()) => self.must_rewrite = false,
            Err(error) => {
                tracing::warn!("cannot drop closed matches from the journal: {error}");
                self.compaction_failed_at = Some(Instant::now());
            }
        }
    }

    fn account(&mut self, id: &str, entry: &Entry, bytes: usize) {
        if let Entry::Open { header, .. } = entry {
            let open = OpenMatch {
                pack_hash: header.pack_hash.clone(),
                bytes: 0,
                has_gap: false,
                names_erased_player: false,
            };
            self.open.entry(id.into()).or_insert(open);
        }
        if let Entry::Closed = entry {
            let Some(closed) = self.open.remove(id) else { return };
            self.open_bytes -= closed.bytes;
            self.must_rewrite |= closed.names_erased_player;
        } else if let Some(open) = self.open.get_mut(id) {
            open.bytes += bytes as u64;
            self.open_bytes += bytes as u64;
        }
    }

    /// Replaces the file with one that has only the intact lines of open matches.
    fn rewrite(&mut self) -> io::Result<()> {
        let draft = self.folder.join("rooms.new");
        let copied = self.copy_open_matches(&draft).inspect_err(|_| drop(fs::remove_file(&draft)));
        let mut file = copied?;
        let length = file.stream_position()?;
        fs::rename(&draft, self.path())?;
        sync_name(&self.path());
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

/// Calls `on_line` with each line after the first, including its newline. A missing file is empty.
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
