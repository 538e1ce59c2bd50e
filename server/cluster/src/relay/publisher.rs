//! Carries messages from the tick loop's thread to NATS.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use async_nats::Subject;
use bytes::Bytes;
use labcade_engine::{RoomDescription, Subscriber};
use labcade_match::Clock;
use labcade_shared::message::MatchResult;
use labcade_support::lock;
use tokio::sync::mpsc;

use super::wire::{RelayCall, RelayRequest, StreamItem, calls_subject, room_subject};
use crate::{fragments, nats::Nats};

/// This covers seconds of the most rooms' ticks. Past it, messages are dropped, and relays notice
/// the gap in their numbers.
const MAX_QUEUED_MESSAGES: usize = 1 << 18;

/// Publishes messages in order, and never waits.
#[derive(Clone)]
pub struct Publisher {
    queue: mpsc::Sender<(Subject, Bytes)>,
    max_message_bytes: usize,
}

impl Publisher {
    pub fn start(nats: Arc<Nats>) -> Self {
        let (queue, mut messages) = mpsc::channel::<(Subject, Bytes)>(MAX_QUEUED_MESSAGES);
        let max_message_bytes = nats.max_message_bytes();
        nats.runtime.clone().spawn(async move {
            while let Some((subject, bytes)) = messages.recv().await {
                // While NATS is away, the client would keep the message until it is stale.
                if nats.is_connected() {
                    let _ = nats.client.publish(subject, bytes).await;
                }
            }
        });
        Self { queue, max_message_bytes }
    }

    /// Sends a request to the node that owns a room.
    pub fn call(&self, owner: &str, code: &str, request: RelayRequest) {
        let call =
            serde_json::to_vec(&RelayCall { room: code.into(), request }).unwrap_or_default();
        let _ = self.queue.try_send((calls_subject(owner).into(), call.into()));
    }
}

/// Publishes one room's stream once. NATS copies it to each node that relays the room.
pub struct RoomPublisher {
    publisher: Publisher,
    subject: Subject,
    next_fragment: AtomicU64,
    /// The relays, by their incarnations.
    pub relays: Mutex<HashMap<String, RelayStatus>>,
    /// The description that the relays were last sent.
    description: Mutex<Option<RoomDescription>>,
}

#[derive(Default)]
pub struct RelayStatus {
    pub spectators: u32,
    pub heard_at: Clock,
}

impl RoomPublisher {
    pub fn new(publisher: Publisher, code: &str, owner: &str) -> Self {
        let (next_fragment, relays, description) = Default::default();
        let subject = room_subject(code, owner).into();
        Self { publisher, subject, next_fragment, relays, description }
    }

    pub fn send(&self, item: &StreamItem, records: &[u8]) {
        let number = || self.next_fragment.fetch_add(1, Ordering::Relaxed);
        let Publisher { queue, max_message_bytes } = &self.publisher;
        for fragment in fragments::split(&item.to_bytes(records), *max_message_bytes, number) {
            let _ = queue.try_send((self.subject.clone(), fragment));
        }
    }

    /// Sends the room's description, unless the relays already have it.
    pub fn describe(&self, description: RoomDescription) {
        let mut sent = lock(&self.description);
        if sent.as_ref() != Some(&description) {
            self.send(&StreamItem::Description(Box::new(description.clone())), &[]);
            *sent = Some(description);
        }
    }
}

impl Subscriber for RoomPublisher {
    fn publish(&self, records: &[u8]) {
        if !lock(&self.relays).is_empty() {
            self.send(&StreamItem::Scenes, records);
        }
    }

    fn spectators(&self) -> usize {
        lock(&self.relays).values().map(|relay| relay.spectators as usize).sum()
    }

    fn result(&self, result: &MatchResult) {
        self.send(&StreamItem::Result(result.clone()), &[]);
    }

    fn closed(&self, reason: &str) {
        self.send(&StreamItem::Closed(reason.into()), &[]);
    }

    fn moved(&self) {
        self.send(&StreamItem::Moved, &[]);
    }
}
