//! The rooms whose journals this node keeps, and dealing the engine's entries out to them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use labcade_shared::Name;
use tokio::sync::{Notify, mpsc, watch};

use super::{journal::Tip, keeper::Keeper};
use crate::{
    cluster::{Node, Outcome},
    ids,
    recording::{
        Ending, Kit, Reels,
        journal::{Batch, Entry, write_line},
    },
    room::Event,
    sync::lock,
};

/// What the engine sends, in order.
pub enum Work {
    Entries(Batch),
    /// Calls back once all that came before is in a room's journal, which shows that the room was
    /// still this node's.
    Confirm(String, Box<dyn FnOnce() + Send>),
    /// The engine has dropped a room that another node took.
    Forget(String),
}

/// What waits for a room's next append.
#[derive(Default)]
pub struct Notes {
    pub lines: Vec<u8>,
    pub opened: Vec<Arc<Kit>>,
    pub closed: Vec<Name>,
    pub endings: Vec<Ending>,
    pub confirmations: Vec<Box<dyn FnOnce() + Send>>,
}

/// Where a keeper finds its work.
#[derive(Default)]
pub struct Tray {
    pub notes: Mutex<Notes>,
    pub urgent: Notify,
}

#[derive(Default)]
pub struct Keepers {
    index: Mutex<Index>,
    /// Turns true when the engine has sent its last entries. Each keeper holds a receiver.
    pub(super) finishing: watch::Sender<bool>,
    /// Turns true when there is no more time for that.
    pub(super) too_late: watch::Sender<bool>,
}

#[derive(Default)]
struct Index {
    trays: HashMap<String, Arc<Tray>>,
    room_of_match: HashMap<Name, String>,
}

impl Keepers {
    pub fn rooms(&self) -> Vec<String> {
        lock(&self.index).trays.keys().cloned().collect()
    }

    /// None if this node has that room already.
    pub(super) fn add(&self, room: &str) -> Option<Arc<Tray>> {
        let trays = &mut lock(&self.index).trays;
        (!trays.contains_key(room)).then(|| trays.entry(room.into()).or_default().clone())
    }

    pub(super) fn add_match(&self, id: &str, room: &str) {
        lock(&self.index).room_of_match.insert(id.into(), room.into());
    }

    pub(super) fn remove(&self, room: &str) {
        lock(&self.index).trays.remove(room);
    }

    /// Waits until every keeper has released its room.
    pub async fn finished(&self) {
        self.finishing.closed().await;
    }

    /// Ends those that have not. Their rooms are taken over as a dead node's are.
    pub async fn give_up(&self) {
        self.too_late.send_replace(true);
        self.finished().await;
    }
}

impl Index {
    fn tray_of_match(&self, id: &str) -> Option<&Arc<Tray>> {
        self.trays.get(self.room_of_match.get(id)?)
    }

    /// Gives the rooms that were opened too late for their reservations.
    fn deal(&mut self, batch: Batch) -> Vec<String> {
        let (mut urgent, mut unreserved) = (Vec::new(), Vec::new());
        let mut kits: HashMap<_, _> =
            batch.opened.into_iter().map(|kit| (kit.opening.id.clone(), kit)).collect();
        let mut endings: HashMap<_, _> =
            batch.endings.into_iter().map(|it| (it.kit.opening.id.clone(), it)).collect();
        for (id, entry) in batch.entries {
            if let Entry::Open { room, .. } = &entry {
                self.room_of_match.insert(id.clone(), room.clone());
                unreserved.extend((!self.trays.contains_key(room)).then(|| room.clone()));
            }
            let Some(tray) = self.tray_of_match(&id).cloned() else { continue };
            let mut notes = lock(&tray.notes);
            write_line(&id, &entry, &mut notes.lines);
            match entry {
                Entry::Open { .. } => notes.opened.extend(kits.remove(&*id)),
                Entry::Finished(_) => notes.endings.extend(endings.remove(&*id)),
                Entry::Closed => {
                    self.room_of_match.remove(&id);
                    notes.closed.push(id);
                }
                Entry::Event(_, Event::Leave { .. }) => {}
                _ => continue,
            }
            urgent.push(tray.clone());
        }
        urgent.iter().for_each(|tray| tray.urgent.notify_one());
        unreserved
    }
}

impl Node {
    /// Runs until the engine has stopped, and then has each room released.
    pub(in crate::cluster) async fn deal_entries(
        self: Arc<Self>,
        mut work: mpsc::UnboundedReceiver<Work>,
    ) {
        while let Some(work) = work.recv().await {
            let mut index = lock(&self.keepers.index);
            match work {
                Work::Entries(batch) => index.deal(batch).into_iter().for_each(|it| self.lose(it)),
                Work::Confirm(room, then) => {
                    if let Some(tray) = index.trays.get(&room) {
                        lock(&tray.notes).confirmations.push(then);
                        tray.urgent.notify_one();
                    }
                }
                Work::Forget(room) => {
                    index.trays.remove(&room);
                    index.room_of_match.retain(|_, its_room| *its_room != room);
                }
            }
        }
        self.keepers.finishing.send_replace(true);
    }

    pub(super) fn lose(&self, room: String) {
        tracing::warn!("the room {room} is no longer this node's");
        self.rooms.tell(move |engine| engine.lose_room(room));
    }

    /// Begins a journal under a code that no room has, and gives the code.
    pub(in crate::cluster) async fn reserve_room(self: Arc<Self>, reels: Reels) -> Outcome<String> {
        let mut taken = Vec::new();
        loop {
            let room = ids::room_code(|code| taken.iter().any(|it| it == code));
            if let Some(tray) = self.keepers.add(&room) {
                let empty = Tip { sequence: 0, owner: self.shift.clone(), released: false };
                let appended = self.nats.append(&room, &empty, Bytes::new()).await;
                if let Ok(Some(sequence)) = appended {
                    Keeper::new(self.clone(), &room, tray, sequence, reels).start();
                    return Ok(room);
                }
                self.keepers.remove(&room);
                appended?;
            }
            taken.push(room);
        }
    }
}
