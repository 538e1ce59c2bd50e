//! The rooms that this node owns. Each has an appender, and gets its share of the engine's journal.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use labcade_match::{
    Event, ids,
    journal::{Batch, Entry},
};
use labcade_shared::Name;
use labcade_storage::{journal::write_line, replays::ReplayRecorder};
use labcade_support::{StorageHealth, lock};
use tokio::sync::{mpsc, watch};

use super::{
    appender::{AppendQueue, JournalAppender},
    journal::JournalTail,
    packs::PackStore,
};
use crate::{
    Result,
    extension::{TickMessage, TickSender},
    lease::AfterAppend,
    membership::Membership,
};

/// What the tick loop sends, in order. Rooms are named by their codes.
pub enum JournalWork {
    /// These entries are to be appended to their rooms' journals.
    Entries(Batch),
    /// The tick loop wants to hear when all that came before is in this room's journal.
    Confirm(String, AfterAppend),
    /// The engine has dropped this room, which another node took.
    Forget(String),
}

pub struct OwnedRooms {
    pub(super) membership: Arc<Membership>,
    pub(super) tick: TickSender,
    pub(super) health: StorageHealth,
    pub(super) packs: PackStore,
    /// This turns true when the engine has sent its last entries. Each appender holds a receiver.
    pub(super) releasing: watch::Sender<bool>,
    /// This turns true when there is no more time to release rooms.
    pub(super) aborting: watch::Sender<bool>,
    index: Mutex<Index>,
    /// The recorder's thread ends when its last clone is dropped, so this is cleared on leaving.
    recorder: Mutex<Option<ReplayRecorder>>,
}

#[derive(Default)]
struct Index {
    queues: HashMap<String, Arc<AppendQueue>>,
    room_of_match: HashMap<Name, String>,
}

impl OwnedRooms {
    pub fn new(membership: Arc<Membership>, tick: TickSender, health: StorageHealth) -> Self {
        let packs = PackStore::new(membership.clone());
        let (releasing, aborting, index, recorder) = Default::default();
        Self { membership, tick, health, packs, releasing, aborting, index, recorder }
    }

    pub fn codes(&self) -> Vec<String> {
        lock(&self.index).queues.keys().cloned().collect()
    }

    pub fn set_recorder(&self, recorder: Option<ReplayRecorder>) {
        *lock(&self.recorder) = recorder;
    }

    /// Begins a journal under a code that no room has, and returns the code.
    pub async fn reserve_code(self: Arc<Self>, is_secret: bool) -> Result<String> {
        let (recorder, mut taken) = (self.recorder()?, Vec::new());
        loop {
            let is_taken = |code: &str| taken.iter().any(|it| it == code);
            let code = if is_secret { ids::secret_room_code() } else { ids::room_code(is_taken) };
            if let Some(queue) = self.add(&code) {
                let appended =
                    self.membership.nats.append(&code, &self.tail(0), Bytes::new()).await;
                if let Ok(Some(sequence)) = appended {
                    JournalAppender::new(self.clone(), &code, queue, sequence, recorder).start();
                    return Ok(code);
                }
                self.remove(&code);
                appended?;
            }
            taken.push(code);
        }
    }

    /// Passes the tick loop's work to each room's queue. Once the engine has stopped, it has every
    /// room released.
    pub async fn distribute(self: Arc<Self>, mut work: mpsc::UnboundedReceiver<JournalWork>) {
        while let Some(work) = work.recv().await {
            let mut index = lock(&self.index);
            match work {
                JournalWork::Entries(batch) => {
                    index.enqueue(batch).into_iter().for_each(|code| self.report_lost(code));
                }
                JournalWork::Confirm(code, action) => {
                    if let Some(queue) = index.queues.get(&code) {
                        lock(&queue.pending).after_append.push(action);
                        queue.urgent.notify_one();
                    }
                }
                JournalWork::Forget(code) => {
                    index.queues.remove(&code);
                    index.room_of_match.retain(|_, room| *room != code);
                }
            }
        }
        self.releasing.send_replace(true);
    }

    /// Waits until every appender has released its room.
    pub async fn wait_until_released(&self) {
        self.releasing.closed().await;
    }

    /// Ends the appenders that have not released their rooms. Those are taken over as a dead
    /// node's rooms are.
    pub async fn abort(&self) {
        self.aborting.send_replace(true);
        self.wait_until_released().await;
    }

    /// Makes a room's queue. Returns `None` if this node already has that room.
    pub(super) fn add(&self, code: &str) -> Option<Arc<AppendQueue>> {
        let queues = &mut lock(&self.index).queues;
        (!queues.contains_key(code)).then(|| queues.entry(code.into()).or_default().clone())
    }

    pub(super) fn add_match(&self, id: &str, code: &str) {
        lock(&self.index).room_of_match.insert(id.into(), code.into());
    }

    pub(super) fn remove(&self, code: &str) {
        lock(&self.index).queues.remove(code);
    }

    pub(super) fn report_lost(&self, code: String) {
        tracing::warn!("the room {code} is no longer this node's");
        self.tick.send(TickMessage::RoomLost(code));
    }

    pub(super) fn recorder(&self) -> Result<ReplayRecorder> {
        Ok(lock(&self.recorder).clone().ok_or("the server is stopping")?)
    }

    /// Describes an append by this node that follows the message with this sequence.
    pub(super) fn tail(&self, sequence: u64) -> JournalTail {
        JournalTail { sequence, owner: self.membership.incarnation.clone(), released: false }
    }
}

impl Index {
    /// Adds each entry to its room's queue. Returns the codes of the rooms that opened after their
    /// reservations had run out.
    fn enqueue(&mut self, batch: Batch) -> Vec<String> {
        let (mut urgent, mut unreserved) = (Vec::new(), Vec::new());
        let mut opened: HashMap<_, _> =
            batch.opened.into_iter().map(|it| (it.header.id.clone(), it)).collect();
        let mut ended: HashMap<_, _> =
            batch.ended.into_iter().map(|it| (it.context.header.id.clone(), it)).collect();
        for (id, entry) in batch.entries {
            if let Entry::Open { room, .. } = &entry {
                self.room_of_match.insert(id.clone(), room.clone());
                unreserved.extend((!self.queues.contains_key(room)).then(|| room.clone()));
            }
            let queue = self.room_of_match.get(&id).and_then(|code| self.queues.get(code));
            let Some(queue) = queue.cloned() else { continue };
            let mut pending = lock(&queue.pending);
            write_line(&id, &entry, &mut pending.lines);
            match entry {
                Entry::Open { .. } => pending.opened.extend(opened.remove(&*id)),
                Entry::Finished(_) => pending.ended.extend(ended.remove(&*id)),
                Entry::Closed => {
                    self.room_of_match.remove(&id);
                    pending.closed.push(id);
                }
                Entry::Event(_, Event::Leave { .. }) => {}
                // All other entries can wait for the next regular append.
                _ => continue,
            }
            urgent.push(queue.clone());
        }
        urgent.iter().for_each(|queue| queue.urgent.notify_one());
        unreserved
    }
}
