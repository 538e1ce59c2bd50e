//! Things that only one node may have at a time. A claim ends by itself after five seconds.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::time::sleep;

use crate::{
    Result,
    membership::Membership,
    nats::{Nats, remove_key},
};

/// This key's lock is the sole right to work out a change from what is stored.
pub const EDIT_LOCK_KEY: &str = "editing";
const RETRY_PAUSE: Duration = Duration::from_millis(10);
/// This is longer than a dead node's claim lasts.
const LOCK_TIMEOUT: Duration = Duration::from_secs(8);

/// A claim that was waited for. Dropping it releases the claim.
pub struct ClusterLock {
    nats: Arc<Nats>,
    key: String,
    revision: u64,
}

impl ClusterLock {
    pub async fn acquire(membership: &Membership, key: &str) -> Result<Self> {
        let began = Instant::now();
        while began.elapsed() < LOCK_TIMEOUT {
            if let Some(revision) = try_claim(membership, key).await? {
                return Ok(Self { nats: membership.nats.clone(), key: key.into(), revision });
            }
            sleep(RETRY_PAUSE).await;
        }
        Err("other nodes kept the turn".into())
    }
}

impl Drop for ClusterLock {
    fn drop(&mut self) {
        let (nats, key, revision) = (self.nats.clone(), self.key.clone(), self.revision);
        let release = async move { remove_key(&nats.claims, &key, revision).await };
        self.nats.runtime.spawn(release);
    }
}

/// Claims a key for this node, and returns the claim's revision. Returns `None` if it is taken.
pub async fn try_claim(membership: &Membership, key: &str) -> Result<Option<u64>> {
    let Membership { nats, incarnation, .. } = membership;
    nats.update_key(&nats.claims, key, 0, incarnation.clone().into()).await
}
