//! Keeps one attempt from being played twice at once.

use std::{
    collections::HashMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::{cluster::AllRooms, store::contests::AttemptId, sync::lock};

/// An attempt is in no list while its room is opening, nor between its end and the storing of its
/// result. Its claim therefore lasts for this long after the attempt was last seen.
const CLAIM_LIFETIME: Duration = Duration::from_secs(5);

/// The attempts that are being played, or are about to be.
pub struct Claims {
    last_seen: Mutex<HashMap<AttemptId, Instant>>,
    rooms: AllRooms,
}

impl Claims {
    pub fn new(rooms: &AllRooms) -> Self {
        Self { last_seen: Mutex::default(), rooms: rooms.clone() }
    }

    /// Claims an attempt. Returns false if it is already claimed, on this node or another.
    pub fn try_claim(&self, attempt: &AttemptId) -> bool {
        let AttemptId { id, slot, turn, .. } = attempt;
        self.try_claim_locally(attempt)
            && self
                .rooms
                .node()
                .is_none_or(|node| node.claim_ticket(&format!("{id} {slot} {turn}")))
    }

    /// Renews the claims of the attempts that are being played, and drops the expired claims.
    pub fn renew<'a>(&self, playing: impl Iterator<Item = &'a AttemptId>) {
        let mut last_seen = lock(&self.last_seen);
        last_seen.extend(playing.map(|attempt| (attempt.clone(), Instant::now())));
        last_seen.retain(|_, seen| seen.elapsed() < CLAIM_LIFETIME);
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.last_seen).is_empty()
    }

    fn try_claim_locally(&self, attempt: &AttemptId) -> bool {
        let mut last_seen = lock(&self.last_seen);
        let is_free = last_seen.get(attempt).is_none_or(|seen| seen.elapsed() >= CLAIM_LIFETIME);
        if is_free {
            last_seen.insert(attempt.clone(), Instant::now());
        }
        is_free
    }
}
