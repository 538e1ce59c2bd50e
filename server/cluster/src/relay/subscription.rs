//! The task that follows a room's stream, whichever node owns the room.

use std::{sync::Arc, time::Duration};

use futures_util::StreamExt;
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    MirrorId,
    publisher::Publisher,
    wire::{RelayRequest, StreamItem, room_subject},
};
use crate::{
    Result,
    extension::{TickMessage, TickSender},
    fragments::Reassembler,
    membership::Membership,
};

/// An owner sends something four times a second, so this much silence means that it has stopped.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(2);
const SNAPSHOT_TIMEOUT: Duration = Duration::from_millis(400);
const RETRY_PAUSE: Duration = Duration::from_millis(100);

/// What a subscription tells its mirror.
pub enum StreamUpdate {
    /// Items now come from the node with this incarnation, and a snapshot comes first.
    Owner(String),
    /// This item came, with these records.
    Item(StreamItem, Vec<u8>),
    /// An item was lost, and a new snapshot is on its way.
    Gap,
    /// The stream has stopped, as when the room is moving.
    Stopped,
    /// The room does not exist, so the subscription has ended.
    NoSuchRoom,
}

pub struct Subscription {
    pub mirror: MirrorId,
    pub code: String,
    pub membership: Arc<Membership>,
    pub publisher: Publisher,
    pub tick: TickSender,
}

impl Subscription {
    /// Runs until the room is gone.
    pub async fn run(self) {
        let nats = &self.membership.nats;
        loop {
            let tail =
                if nats.is_connected() { nats.journal_tail(&self.code).await.ok() } else { None };
            let end = match tail {
                Some(None) => return self.report(StreamUpdate::NoSuchRoom),
                Some(Some(tail)) if !tail.released => {
                    self.follow(tail.owner).await.unwrap_or(StreamUpdate::Stopped)
                }
                _ => StreamUpdate::Stopped,
            };
            let has_stopped = matches!(end, StreamUpdate::Stopped);
            self.report(end);
            if has_stopped {
                sleep(RETRY_PAUSE).await;
            }
        }
    }

    /// Passes on one owner's items, and returns the reason why they ended.
    async fn follow(&self, owner: String) -> Result<StreamUpdate> {
        let Membership { nats, incarnation, .. } = &*self.membership;
        let mut fragments = nats.client.subscribe(room_subject(&self.code, &owner)).await?;
        let subscribe = RelayRequest::Subscribe { relay: incarnation.clone() };
        self.publisher.call(&owner, &self.code, subscribe);
        let (mut reassembler, mut has_snapshot) = (Reassembler::default(), false);
        let mut deadline = Instant::now() + SNAPSHOT_TIMEOUT;
        loop {
            let fragment = timeout_at(deadline, fragments.next()).await?.ok_or("it is stopping")?;
            let Ok(message) = reassembler.add(&fragment.payload) else {
                return Ok(StreamUpdate::Gap);
            };
            let Some((item, records)) = message.and_then(StreamItem::from_bytes) else { continue };
            match (&item, has_snapshot) {
                (StreamItem::Moved, _) => return Ok(StreamUpdate::Stopped),
                (StreamItem::Snapshot(..), false) => {
                    self.report(StreamUpdate::Owner(owner.clone()))
                }
                // A later snapshot is for another relay, and nothing before the first is of use.
                (StreamItem::Snapshot(..), true) | (_, false) => continue,
                (_, true) => {}
            }
            (has_snapshot, deadline) = (true, Instant::now() + SILENCE_TIMEOUT);
            self.report(StreamUpdate::Item(item, records));
        }
    }

    fn report(&self, update: StreamUpdate) {
        self.tick.send(TickMessage::Stream(self.mirror, update));
    }
}
