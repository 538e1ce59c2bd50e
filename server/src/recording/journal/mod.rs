//! The journal: all that every open room has been fed, in one file, so that one flush of the disk
//! covers them all.
//!
//! ```text
//! file = "labcade journal 1\n", line...
//! line = CRC-32 of the rest in hex, " ", the match's id, " ", an entry in JSON, "\n"
//! ```
//!
//! A line that is cut or damaged is skipped. Each pack in play is kept beside it, as `HASH.zip`.

mod file;
mod format;
mod logged;
mod packs;

use std::{
    fs::File,
    io, mem,
    sync::{Arc, mpsc},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use labcade_shared::Name;

pub use file::JournalFile;
pub use format::{Entry, FIRST_LINE, Moment, write_line};
pub use logged::{Logged, open_matches};
pub use packs::{read_pack, unzip_pack, zip_pack};

use super::{Ending, Kit, Reels};
use crate::sync::spawn;

/// A killed process loses nothing that it wrote; a power cut loses what was not synced.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// Gathers entries on the thread that ticks, and hands them over in batches.
pub struct Journal {
    batch: Batch,
    hand_over: Box<dyn Fn(Batch) + Send>,
}

#[derive(Default)]
pub struct Batch {
    pub entries: Vec<(Name, Entry)>,
    pub opened: Vec<Arc<Kit>>,
    /// Each is to be passed on to the reels once its entries are safe.
    pub endings: Vec<Ending>,
    forgotten: Vec<String>,
}

impl Journal {
    pub fn new(hand_over: impl Fn(Batch) + Send + 'static) -> Self {
        Self { batch: Batch::default(), hand_over: Box::new(hand_over) }
    }

    /// A journal on disk. One thread writes and one syncs, so a slow sync never holds up a write.
    /// They end, with everything synced, once this is dropped.
    pub fn start(file: JournalFile, reels: Reels) -> io::Result<(Self, [JoinHandle<()>; 2])> {
        let (batches, to_write) = mpsc::channel();
        let (written, to_sync) = mpsc::channel();
        let threads = [
            spawn("journal", move || write(file, &to_write, &written))?,
            spawn("journal-sync", move || sync(&to_sync, &reels))?,
        ];
        Ok((Self::new(move |batch| drop(batches.send(batch))), threads))
    }

    pub fn open(&mut self, room: &str, kit: &Arc<Kit>) {
        let opening = Box::new(kit.opening.clone());
        self.add(&kit.opening.id, Entry::Open { room: room.into(), opening });
        self.batch.opened.push(kit.clone());
    }

    pub fn add(&mut self, id: &str, entry: Entry) {
        self.batch.entries.push((id.into(), entry));
    }

    /// Notes a match's end, and passes it on once that is safe.
    pub fn end(&mut self, ending: Ending) {
        self.add(&ending.kit.opening.id, Entry::Finished(Box::new(ending.finished.clone())));
        self.batch.endings.push(ending);
    }

    /// Has a player's matches dropped from the disk as soon as each is closed.
    pub fn forget(&mut self, player_id: String) {
        self.batch.forgotten.push(player_id);
    }

    /// Whether the batch holds something that a client is waiting on or counting on.
    pub fn is_urgent(&self) -> bool {
        !self.batch.opened.is_empty() || !self.batch.endings.is_empty()
    }

    pub fn flush(&mut self) {
        if !self.batch.entries.is_empty() || !self.batch.forgotten.is_empty() {
            (self.hand_over)(mem::take(&mut self.batch));
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.flush();
    }
}

type Written = (Option<Arc<File>>, Vec<Ending>);

fn write(mut file: JournalFile, batches: &mpsc::Receiver<Batch>, written: &mpsc::Sender<Written>) {
    for batch in batches {
        batch.opened.iter().for_each(|kit| file.keep_pack(kit));
        batch.entries.iter().for_each(|(id, entry)| file.add(id, entry));
        batch.forgotten.iter().for_each(|player_id| file.forget(player_id));
        let _ = written.send((file.write(), batch.endings));
    }
}

fn sync(written: &mpsc::Receiver<Written>, reels: &Reels) {
    while let Ok((mut file, mut endings)) = written.recv() {
        let due = Instant::now() + SYNC_EVERY;
        loop {
            let patience = due.saturating_duration_since(Instant::now());
            let patience = if endings.is_empty() { patience } else { Duration::ZERO };
            let Ok((newer, more)) = written.recv_timeout(patience) else { break };
            file = newer;
            endings.extend(more);
        }
        if let Some(Err(error)) = file.map(|file| file.sync_data()) {
            tracing::error!("the journal could not be synced: {error}");
        }
        endings.into_iter().for_each(|ending| reels.finish(ending));
    }
}
