//! Things that only one node may have at a time. A claim ends by itself after five seconds.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use async_nats::jetstream::kv::UpdateErrorKind;
use bytes::Bytes;
use labcade_games::pack::content_hash;
use tokio::time::sleep;

use super::{Node, Outcome, nats::remove_entry};
use crate::store::StoreError;

const EDITING: &str = "editing";
const RETRY_PAUSE: Duration = Duration::from_millis(10);
/// Longer than a dead node's claim lasts.
const LONGEST_WAIT: Duration = Duration::from_secs(8);

/// The sole right to work out a change from what is stored, until it is dropped.
pub struct Turn {
    node: Arc<Node>,
    revision: u64,
}

impl Node {
    /// Waits for the turn, and then for the store to have every earlier change. It blocks.
    pub fn take_turn(self: &Arc<Self>) -> Result<Turn, StoreError> {
        let node = self.clone();
        let revision = self.wait_for(async move {
            let began = Instant::now();
            while began.elapsed() < LONGEST_WAIT {
                if let Some(revision) = node.try_claim(EDITING).await? {
                    node.records.catch_up().await?;
                    return Ok(revision);
                }
                sleep(RETRY_PAUSE).await;
            }
            Err("other nodes kept the turn".into())
        });
        revision.map(|revision| Turn { node: self.clone(), revision })
    }

    /// Takes a contest's ticket, unless some node has just taken it. It blocks.
    pub fn claim_ticket(self: &Arc<Self>, ticket: &str) -> bool {
        let (node, key) = (self.clone(), content_hash(ticket.as_bytes()));
        matches!(self.wait_for(async move { node.try_claim(&key).await }), Ok(Some(_)))
    }

    async fn try_claim(&self, key: &str) -> Outcome<Option<u64>> {
        match self.nats.claims.update(key, Bytes::from(self.shift.clone()), 0).await {
            Err(error) if error.kind() == UpdateErrorKind::WrongLastRevision => Ok(None),
            revision => Ok(Some(revision?)),
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let (nats, revision) = (self.node.nats.clone(), self.revision);
        self.node.runtime.spawn(async move { remove_entry(&nats.claims, EDITING, revision).await });
    }
}
