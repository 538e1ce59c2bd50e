//! The task that appends to one room's journal.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use labcade_shared::Name;
use tokio::{sync::watch, time::sleep};

use super::{
    journal::Tip,
    keepers::{Notes, Tray},
    packs::Hold,
};
use crate::{
    cluster::{Node, Outcome, presence::LEASE},
    recording::Reels,
    sync::lock,
};

/// What a dead node's matches go back by, at most, beyond their last checkpoint.
const APPEND_EVERY: Duration = Duration::from_millis(400);
const RETRY_PAUSE: Duration = Duration::from_millis(200);
/// A code is given up if its room has not opened by then.
const RESERVATION: Duration = Duration::from_secs(10);

/// Another node has appended.
struct Fenced;

pub struct Keeper {
    node: Arc<Node>,
    room: String,
    tray: Arc<Tray>,
    tip: Tip,
    reels: Reels,
    finishing: watch::Receiver<bool>,
    /// Each open match, with the sequence after which its lines begin.
    matches: HashMap<Name, (u64, Option<Hold>)>,
}

impl Keeper {
    /// `sequence` is that of the append by which this node got the room.
    pub fn new(node: Arc<Node>, room: &str, tray: Arc<Tray>, sequence: u64, reels: Reels) -> Self {
        let tip = Tip { sequence, owner: node.shift.clone(), released: false };
        let finishing = node.keepers.finishing.subscribe();
        Self { node, room: room.into(), tray, tip, reels, finishing, matches: HashMap::new() }
    }

    /// Carries on a match that is in the journal already.
    pub fn inherit(&mut self, id: &str, pack: Option<Hold>) {
        self.node.keepers.add_match(id, &self.room);
        self.matches.insert(id.into(), (0, pack));
    }

    pub fn start(mut self) {
        tokio::spawn(async move {
            let mut too_late = self.node.keepers.too_late.subscribe();
            let is_fenced = tokio::select! {
                kept = self.keep() => kept.is_err(),
                _ = too_late.wait_for(|too_late| *too_late) => false,
            };
            if is_fenced {
                self.node.lose(self.room.clone());
            }
        });
    }

    /// Returns when the room is closed or released.
    async fn keep(&mut self) -> Result<(), Fenced> {
        let mut reserved_until = Instant::now() + RESERVATION;
        while !self.tip.released {
            tokio::select! {
                () = self.tray.urgent.notified() => {}
                () = sleep(APPEND_EVERY) => {}
                _ = self.finishing.wait_for(|finishing| *finishing) => {}
            }
            let is_last = *self.finishing.borrow();
            let notes = std::mem::take(&mut *lock(&self.tray.notes));
            if !notes.closed.is_empty() || is_last {
                reserved_until = Instant::now();
            }
            if !notes.lines.is_empty() || !notes.confirmations.is_empty() || is_last {
                self.write(notes, is_last).await?;
            }
            if self.matches.is_empty() && Instant::now() >= reserved_until {
                // If this fails, the journal is found to have no owner, and goes then.
                let _ = self.node.nats.trim_journal(&self.room, self.tip.sequence + 1).await;
                break;
            }
        }
        self.node.keepers.remove(&self.room);
        Ok(())
    }

    async fn write(&mut self, notes: Notes, is_last: bool) -> Result<(), Fenced> {
        let Notes { lines, opened, closed, endings, confirmations } = notes;
        for kit in opened {
            let hash = &kit.opening.pack_hash;
            let hold = self.persist(|| self.node.hold_pack(hash, &kit.pack.source)).await;
            self.matches.insert(kit.opening.id.as_str().into(), (self.tip.sequence, Some(hold)));
        }
        let mut lines = Bytes::from(lines);
        loop {
            let piece = lines.split_to(lines.len().min(self.node.nats.message_bytes()));
            self.tip.released = is_last && lines.is_empty();
            self.tip.sequence = self.persist(|| self.append(piece.clone())).await.ok_or(Fenced)?;
            if lines.is_empty() {
                break;
            }
        }
        endings.into_iter().for_each(|ending| self.reels.finish(ending));
        confirmations.into_iter().for_each(|then| then());
        self.matches.retain(|id, _| !closed.contains(id));
        let oldest = self.matches.values().map(|(after, _)| *after).min();
        if let Some(after @ 1..) = oldest.filter(|_| !closed.is_empty()) {
            let _ = self.node.nats.trim_journal(&self.room, after + 1).await;
        }
        Ok(())
    }

    /// None if fenced. An earlier try may have been stored though its answer was lost.
    async fn append(&self, piece: Bytes) -> Outcome<Option<u64>> {
        let nats = &self.node.nats;
        if let Some(sequence) = nats.append(&self.room, &self.tip, piece).await? {
            return Ok(Some(sequence));
        }
        let is_own = |tip: &Tip| tip.owner == self.tip.owner && tip.sequence > self.tip.sequence;
        Ok(nats.tip(&self.room).await?.filter(is_own).map(|tip| tip.sequence))
    }

    /// Tries until it works. A room that has waited for as long as a lease is paused.
    async fn persist<T, F: Future<Output = Outcome<T>>>(&self, attempt: impl Fn() -> F) -> T {
        let began = Instant::now();
        loop {
            if self.node.nats.is_connected() {
                let outcome = attempt().await;
                if let Some(value) = self.node.faults.note("the cluster's journals", outcome) {
                    return value;
                }
            }
            if began.elapsed() >= LEASE && self.node.nats.is_in_touch() {
                let room = self.room.clone();
                self.node.rooms.tell(move |engine| engine.stall_room(&room));
            }
            sleep(RETRY_PAUSE).await;
        }
    }
}
