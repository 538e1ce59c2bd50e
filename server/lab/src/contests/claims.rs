//! Keeps one attempt from being played twice at once.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use labcade_storage::store::{Store, contests::AttemptId};
use labcade_support::lock;

/// An attempt is in no list while its room is opening, nor between its end and the storing of its
/// result. Its claim therefore lasts for this long after the attempt was last seen.
const CLAIM_LIFETIME: Duration = Duration::from_secs(5);

/// The attempts that are being played, or are about to be.
pub struct Claims {
    last_seen: Mutex<HashMap<AttemptId, Instant>>,
    store: Arc<Store>,
}

impl Claims {
    pub fn new(store: &Arc<Store>) -> Self {
        Self { last_seen: Mutex::default(), store: store.clone() }
    }

    /// Claims an attempt. Returns false if it is already claimed, on this node or another.
    pub fn try_claim(&self, attempt: &AttemptId) -> bool {
        let AttemptId { id, slot, turn, .. } = attempt;
        self.try_claim_locally(attempt)
            && self.store.log().is_none_or(|log| log.claim(&format!("{id} {slot} {turn}")))
    }

    /// Renews the claims of the attempts that are being played, and drops the expired claims.
    pub fn renew<'a>(&self, playing: impl Iterator<Item = &'a AttemptId>) {
        let mut last_seen = lock(&self.last_seen);
        last_seen.extend(playing.map(|attempt| (attempt.clone(), Instant::now())));
        last_seen.retain(|_, seen| seen.elapsed() < CLAIM_LIFETIME);
    }

    /// Returns true if this node is opening a room for the attempt, or has just seen one.
    pub fn is_claimed(&self, attempt: &AttemptId) -> bool {
        lock(&self.last_seen).get(attempt).is_some_and(|seen| seen.elapsed() < CLAIM_LIFETIME)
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
