//! The way from the thread that ticks to NATS.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use async_nats::Subject;
use bytes::Bytes;
use labcade_shared::codec::Encoder;
use tokio::sync::mpsc;

use super::wire::{About, Call, Errand, Item, calls_subject, room_subject};
use crate::{
    cluster::{nats::Nats, parcels::cut},
    room::Clock,
};

/// Seconds of the most rooms' ticks. Past it messages are dropped, which their numbers reveal.
const MOST_WAITING: usize = 1 << 18;

/// Publishes in order and never waits.
#[derive(Clone)]
pub struct Post {
    letters: mpsc::Sender<(Subject, Bytes)>,
    message_bytes: usize,
}

impl Post {
    /// Call within the runtime.
    pub fn start(nats: Arc<Nats>) -> Self {
        let (letters, mut queue) = mpsc::channel::<(Subject, Bytes)>(MOST_WAITING);
        let message_bytes = nats.message_bytes();
        tokio::spawn(async move {
            while let Some((subject, bytes)) = queue.recv().await {
                // The client would keep it for later, when it is stale.
                if nats.is_connected() {
                    let _ = nats.client.publish(subject, bytes).await;
                }
            }
        });
        Self { letters, message_bytes }
    }

    pub(super) fn call(&self, owner: &str, room: &str, errand: Errand) {
        let call = serde_json::to_vec(&Call { room: room.into(), errand }).unwrap_or_default();
        let _ = self.letters.try_send((calls_subject(owner).into(), call.into()));
    }
}

/// Writes to a room's subject. Clones share the numbering.
#[derive(Clone)]
pub(super) struct Pen {
    post: Post,
    subject: Subject,
    pieces: Arc<AtomicU64>,
}

impl Pen {
    pub fn new(post: &Post, room: &str, owner: &str) -> Self {
        let subject = room_subject(room, owner).into();
        Self { post: post.clone(), subject, pieces: Arc::default() }
    }

    pub fn write(&self, item: &Item, records: &[u8]) {
        let number = || self.pieces.fetch_add(1, Ordering::Relaxed);
        for piece in cut(&item.to_bytes(records), self.post.message_bytes, number) {
            let _ = self.post.letters.try_send((self.subject.clone(), piece));
        }
    }
}

/// A room's stream to all the nodes that relay it. NATS makes their copies.
pub struct Outlet {
    pub(super) pen: Pen,
    /// Each with its spectators, and when it was last heard.
    pub(super) relays: HashMap<String, (u32, Clock)>,
    /// As the relays last had it.
    pub(super) about: Option<About>,
}

impl Outlet {
    pub fn publish(&self, records: &[u8]) {
        if !self.relays.is_empty() {
            self.pen.write(&Item::Scenes, records);
        }
    }

    /// A relay's JSON readers need each tick at once, even one that has no record.
    pub fn publish_quiet_tick(&self, encoder: &Encoder) {
        let mut record = Vec::new();
        encoder.write_heartbeat(&mut record);
        self.publish(&record);
    }

    pub fn spectators(&self) -> u32 {
        self.relays.values().map(|(spectators, _)| spectators).sum()
    }

    /// The room has closed.
    pub fn close(&self, reason: &str) {
        self.pen.write(&Item::Closed(reason.into()), &[]);
    }

    /// The room goes on elsewhere.
    pub fn move_away(&self) {
        self.pen.write(&Item::Moved, &[]);
    }
}
