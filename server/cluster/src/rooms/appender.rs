//! The task that appends to one room's journal.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use bytes::Bytes;
use labcade_match::{MatchContext, MatchEnd};
use labcade_shared::Name;
use labcade_storage::replays::ReplayRecorder;
use labcade_support::lock;
use tokio::{
    sync::{Notify, watch},
    time::sleep,
};

use super::{OwnedRooms, journal::JournalTail, packs::PackPin};
use crate::{Result, extension::TickMessage, lease::AfterAppend, membership::lease_length};

/// When a node dies, its matches lose at most this much, besides the time since their checkpoint.
const APPEND_EVERY: Duration = Duration::from_millis(400);
const RETRY_PAUSE: Duration = Duration::from_millis(200);
/// A reserved code is given up if its room has not opened within this time.
const RESERVATION: Duration = Duration::from_secs(10);

/// The work that waits for an appender.
#[derive(Default)]
pub struct AppendQueue {
    pub pending: Mutex<Pending>,
    /// Wakes the appender before its next regular append.
    pub urgent: Notify,
}

/// What a room's next append covers.
#[derive(Default)]
pub struct Pending {
    pub lines: Vec<u8>,
    pub opened: Vec<Arc<MatchContext>>,
    pub ended: Vec<MatchEnd>,
    pub closed: Vec<Name>,
    pub after_append: Vec<AfterAppend>,
}

/// Another node has appended to the journal, and so owns the room.
struct Fenced;

struct OpenMatch {
    /// The match's lines come after the message with this sequence.
    after_sequence: u64,
    _pack: Option<PackPin>,
}

pub struct JournalAppender {
    rooms: Arc<OwnedRooms>,
    code: String,
    queue: Arc<AppendQueue>,
    tail: JournalTail,
    recorder: ReplayRecorder,
    releasing: watch::Receiver<bool>,
    matches: HashMap<Name, OpenMatch>,
}

impl JournalAppender {
    /// `sequence` belongs to the append by which this node got the room.
    pub fn new(
        rooms: Arc<OwnedRooms>,
        code: &str,
        queue: Arc<AppendQueue>,
        sequence: u64,
        recorder: ReplayRecorder,
    ) -> Self {
        let (tail, releasing) = (rooms.tail(sequence), rooms.releasing.subscribe());
        Self { rooms, code: code.into(), queue, tail, recorder, releasing, matches: HashMap::new() }
    }

    /// Carries on a match that is already in the journal.
    pub fn inherit(&mut self, id: &str, pack: Option<PackPin>) {
        self.rooms.add_match(id, &self.code);
        self.matches.insert(id.into(), OpenMatch { after_sequence: 0, _pack: pack });
    }

    pub fn start(mut self) {
        tokio::spawn(async move {
            let mut aborting = self.rooms.aborting.subscribe();
            let is_fenced = tokio::select! {
                outcome = self.run() => outcome.is_err(),
                _ = aborting.wait_for(|aborting| *aborting) => false,
            };
            if is_fenced {
                self.rooms.report_lost(self.code.clone());
            }
        });
    }

    /// Appends until the room is closed or released.
    async fn run(&mut self) -> Result<(), Fenced> {
        let mut reserved_until = Instant::now() + RESERVATION;
        while !self.tail.released {
            tokio::select! {
                () = self.queue.urgent.notified() => {}
                () = sleep(APPEND_EVERY) => {}
                _ = self.releasing.wait_for(|releasing| *releasing) => {}
            }
            let is_last = *self.releasing.borrow();
            let pending = std::mem::take(&mut *lock(&self.queue.pending));
            if !pending.closed.is_empty() || is_last {
                reserved_until = Instant::now();
            }
            if !pending.lines.is_empty() || !pending.after_append.is_empty() || is_last {
                self.write(pending, is_last).await?;
            }
            if self.matches.is_empty() && Instant::now() >= reserved_until {
                // If this fails, another node finds that the journal has no owner, and removes it.
                self.trim_through(self.tail.sequence).await;
                break;
            }
        }
        self.rooms.remove(&self.code);
        Ok(())
    }

    async fn write(&mut self, pending: Pending, is_last: bool) -> Result<(), Fenced> {
        let Pending { lines, opened, ended, closed, after_append } = pending;
        for context in opened {
            let MatchContext { header, pack, .. } = &*context;
            let pin = self.retry(|| self.rooms.packs.pin(&header.pack_hash, &pack.source)).await;
            let open = OpenMatch { after_sequence: self.tail.sequence, _pack: Some(pin) };
            self.matches.insert(header.id.as_str().into(), open);
        }
        let mut lines = Bytes::from(lines);
        loop {
            let part =
                lines.split_to(lines.len().min(self.rooms.membership.nats.max_message_bytes()));
            self.tail.released = is_last && lines.is_empty();
            self.tail.sequence = self.retry(|| self.append(part.clone())).await.ok_or(Fenced)?;
            if lines.is_empty() {
                break;
            }
        }
        ended.into_iter().for_each(|end| self.recorder.finish(end));
        after_append.into_iter().for_each(|it| self.rooms.tick.send(TickMessage::Appended(it)));
        self.matches.retain(|id, _| !closed.contains(id));
        let oldest = self.matches.values().map(|open| open.after_sequence).min();
        if let Some(sequence @ 1..) = oldest.filter(|_| !closed.is_empty()) {
            self.trim_through(sequence).await;
        }
        Ok(())
    }

    /// Returns the new sequence, or `None` if this node is fenced. An earlier try may have been
    /// stored even though its answer was lost, and that is no fence.
    async fn append(&self, part: Bytes) -> Result<Option<u64>> {
        let nats = &self.rooms.membership.nats;
        if let Some(sequence) = nats.append(&self.code, &self.tail, part).await? {
            return Ok(Some(sequence));
        }
        let is_own =
            |it: &JournalTail| it.owner == self.tail.owner && it.sequence > self.tail.sequence;
        Ok(nats.journal_tail(&self.code).await?.filter(is_own).map(|tail| tail.sequence))
    }

    async fn trim_through(&self, sequence: u64) {
        let _ = self.rooms.membership.nats.trim_journal(&self.code, sequence + 1).await;
    }

    /// Repeats `attempt` until it succeeds. If that takes as long as a lease, the room is stalled.
    async fn retry<T, F: Future<Output = Result<T>>>(&self, attempt: impl Fn() -> F) -> T {
        let (nats, began) = (&self.rooms.membership.nats, Instant::now());
        loop {
            if nats.is_connected() {
                let outcome = attempt().await;
                if let Some(value) = self.rooms.health.note("the cluster's journals", outcome) {
                    return value;
                }
            }
            if began.elapsed() >= lease_length() && nats.is_reachable() {
                self.rooms.tick.send(TickMessage::StallRoom(self.code.clone()));
            }
            sleep(RETRY_PAUSE).await;
        }
    }
}
