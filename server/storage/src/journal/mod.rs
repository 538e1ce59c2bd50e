//! The journal on disk. One file holds the entries of every open match, so that one flush of the
//! disk covers them all.
//!
//! ```text
//! file = "labcade journal 1\n", line...
//! line = CRC-32 of the rest in hex, " ", the match's id, " ", an entry in JSON, "\n"
//! ```
//!
//! A line that is cut or damaged is skipped. Each pack in play is kept beside the file, as
//! `HASH.zip`.

mod file;
mod format;
mod open_matches;
mod packs;
mod queue;

use std::{
    fs::File,
    io,
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use labcade_match::{
    MatchEnd,
    journal::{Batch, Journal},
};
use labcade_support::spawn;

pub use file::JournalFile;
pub use format::{FIRST_LINE, write_line};
pub use open_matches::{JournaledMatch, open_matches};
pub use packs::{read_pack, unzip_pack, zip_pack};

use crate::replays::ReplayRecorder;

/// A killed process loses nothing that it has written. A power cut loses what was not synced.
const SYNC_EVERY: Duration = Duration::from_secs(1);
/// What met a full disk is tried again this often, even if no match adds to it.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// A write that waits to be synced, with the matches that ended in it.
type Written = (Option<Arc<File>>, Vec<MatchEnd>);

/// Starts a journal that goes to `file`. One thread writes and another syncs, so a slow sync never
/// holds up a write. Both end, with everything synced, once the journal is dropped.
///
/// # Errors
/// If the system has no threads to give.
pub fn start(
    file: JournalFile,
    recorder: ReplayRecorder,
) -> io::Result<(Journal, [JoinHandle<()>; 2])> {
    let (batches, to_write) = queue::channel(file.health().clone());
    let (written, to_sync) = mpsc::channel();
    let threads = [
        spawn("journal", move || write(file, &to_write, &written))?,
        spawn("journal-sync", move || sync(&to_sync, &recorder))?,
    ];
    Ok((Journal::new(move |batch| batches.send(batch)), threads))
}

fn write(mut file: JournalFile, batches: &queue::Receiver, written: &mpsc::Sender<Written>) {
    loop {
        let batch = match batches.receive(RETRY_PAUSE) {
            Ok(batch) => batch,
            Err(RecvTimeoutError::Timeout) if file.is_behind() => Batch::default(),
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => break,
        };
        batch.opened.into_iter().for_each(|context| file.keep_pack(context));
        batch.entries.iter().for_each(|(id, entry)| file.add(id, entry));
        batch.erased_players.iter().for_each(|player_id| file.erase_player(player_id));
        let _ = written.send((file.write(), batch.ended));
    }
    if file.is_behind() {
        let _ = written.send((file.write(), Vec::new()));
    }
}

/// Syncs once a second, or at once if a match has ended. Only then is that match's replay finished.
fn sync(written: &mpsc::Receiver<Written>, recorder: &ReplayRecorder) {
    while let Ok((mut file, mut ended)) = written.recv() {
        let due = Instant::now() + SYNC_EVERY;
        loop {
            let wait = due.saturating_duration_since(Instant::now());
            let wait = if ended.is_empty() { wait } else { Duration::ZERO };
            let Ok((newer, more)) = written.recv_timeout(wait) else { break };
            file = newer;
            ended.extend(more);
        }
        if let Some(Err(error)) = file.map(|file| file.sync_data()) {
            tracing::error!("the journal could not be synced: {error}");
        }
        ended.into_iter().for_each(|end| recorder.finish(end));
    }
}
