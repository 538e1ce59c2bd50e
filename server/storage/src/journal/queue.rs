//! The queue from the tick loop to the journal's thread, which stays bounded while a write hangs.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use labcade_match::journal::{Batch, Entry};
use labcade_shared::Name;
use labcade_support::{StorageHealth, lock};

/// This is about half a minute of a thousand players' keys.
const MAX_QUEUED_ENTRIES: usize = 250_000;

pub struct Sender {
    batches: mpsc::Sender<Batch>,
    queued: Arc<AtomicUsize>,
    limit: usize,
    /// The open matches that have lost an entry. Recovery must see none of their later events.
    losses: Mutex<HashMap<Name, Loss>>,
    health: StorageHealth,
}

pub struct Receiver {
    batches: mpsc::Receiver<Batch>,
    queued: Arc<AtomicUsize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    Events,
    /// The journal does not know of the match at all.
    Opening,
}

pub fn channel(health: StorageHealth) -> (Sender, Receiver) {
    let ((sender, receiver), queued) = (mpsc::channel(), Arc::<AtomicUsize>::default());
    let (limit, losses) = (MAX_QUEUED_ENTRIES, Mutex::default());
    let sender = Sender { batches: sender, queued: queued.clone(), limit, losses, health };
    (sender, Receiver { batches: receiver, queued })
}

impl Sender {
    /// Never blocks. A full queue drops events and new matches, but never a result.
    pub fn send(&self, mut batch: Batch) {
        let (is_full, mut losses) = (self.queued.load(Relaxed) >= self.limit, lock(&self.losses));
        if is_full || !losses.is_empty() {
            batch.entries.retain(|(id, entry)| match entry {
                Entry::Open { .. } if is_full => {
                    losses.insert(id.clone(), Loss::Opening);
                    false
                }
                Entry::Event(..) | Entry::Checkpoint(..) if is_full => {
                    losses.entry(id.clone()).or_insert(Loss::Events);
                    false
                }
                Entry::Event(..) | Entry::Checkpoint(..) => !losses.contains_key(id),
                Entry::Closed => losses.remove(id) != Some(Loss::Opening),
                _ => losses.get(id) != Some(&Loss::Opening),
            });
            batch.opened.retain(|_| !is_full);
            let outcome = if losses.is_empty() { Ok(()) } else { Err("the disk did not keep up") };
            self.health.note("some running matches", outcome);
        }
        if !(batch.entries.is_empty() && batch.ended.is_empty() && batch.erased_players.is_empty())
        {
            self.queued.fetch_add(batch.entries.len(), Relaxed);
            let _ = self.batches.send(batch);
        }
    }
}

impl Receiver {
    pub fn receive(&self, timeout: Duration) -> Result<Batch, RecvTimeoutError> {
        let batch = self.batches.recv_timeout(timeout)?;
        self.queued.fetch_sub(batch.entries.len(), Relaxed);
        Ok(batch)
    }
}

#[cfg(test)]
mod tests {
    use labcade_match::journal::Moment;

    use super::*;

    #[test]
    fn a_full_queue_stops_growing_and_leaves_no_gap_inside_a_match() {
        let health = StorageHealth::default();
        let (mut sender, receiver) = channel(health.clone());
        sender.limit = 3;
        let send = |id: &str, entry| {
            sender.send(Batch { entries: vec![(id.into(), entry)], ..Batch::default() })
        };
        let check = |tick| Entry::Checkpoint(Moment(0, tick), 0);
        let drain = || {
            let batches = std::iter::from_fn(|| receiver.receive(Duration::ZERO).ok());
            Vec::from_iter(batches.flat_map(|batch| batch.entries).map(|(_, entry)| entry))
        };

        (0..100).for_each(|tick| send("a", check(tick)));
        assert_eq!(drain(), [0, 1, 2].map(check));
        assert!(health.list()[0].contains("did not keep up"));

        send("a", check(100));
        send("b", check(7));
        send("a", Entry::Closed);
        assert_eq!(drain(), [check(7), Entry::Closed]);
        assert_eq!(health.list(), [""; 0]);
    }
}
