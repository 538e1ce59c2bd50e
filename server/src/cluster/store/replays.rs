//! Finished replays. The object store has each, and every node keeps a copy, so that its list, its
//! cap and its backups work as they do on one machine.
//!
//! ```text
//! object = the replay's card, "\n", the replay
//! ```

use std::{
    collections::HashSet,
    fs,
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, stream};

use crate::{
    cluster::{Outcome, nats::Nats},
    recording::Replays,
    sync::lock,
};

const DOWNLOADS_AT_ONCE: usize = 8;

pub struct SharedReplays {
    nats: Arc<Nats>,
    replays: Replays,
    /// The copies that are as the object store had them. Any other is still on its way there.
    shared: Mutex<HashSet<String>>,
}

/// A replay's id and object.
pub struct Wrapped(String, Vec<u8>);

impl SharedReplays {
    pub fn new(nats: Arc<Nats>, replays: Replays) -> Self {
        let ids = replays.newest_first().into_iter().map(|card| card.listing.id.clone());
        Self { nats, shared: Mutex::new(ids.collect()), replays }
    }

    /// It blocks.
    pub fn wrap(&self, id: &str) -> Option<Wrapped> {
        let card = serde_json::to_vec(&*self.replays.card(id)?).ok()?;
        let file = fs::read(self.replays.path(id)).ok()?;
        Some(Wrapped(id.into(), [&card[..], b"\n", &file].concat()))
    }

    pub async fn share(&self, Wrapped(id, object): Wrapped) -> Outcome<()> {
        self.nats.replays.put(&id, &object).await?;
        lock(&self.shared).insert(id);
        Ok(())
    }

    pub async fn share_all(&self) -> Outcome<()> {
        for card in self.replays.newest_first().iter().rev() {
            if let Some(replay) = self.wrap(&card.listing.id) {
                self.share(replay).await?;
            }
        }
        Ok(())
    }

    /// Makes a replay the newest in the list, fetching it unless it is here or is gone.
    pub async fn fetch(&self, id: &str) -> Outcome<()> {
        let object = self.download(id).await?;
        self.keep(id, object)
    }

    pub fn discard(&self, id: &str) {
        lock(&self.shared).remove(id);
        self.replays.discard(id);
    }

    /// Makes up for records that this node never saw.
    pub async fn reconcile(&self) -> Outcome<()> {
        let mut gone = lock(&self.shared).clone();
        let ids = self.nats.replays.names().await?;
        let downloads = stream::iter(&ids).map(async |id| (id, self.download(id).await));
        let mut downloads = downloads.buffered(DOWNLOADS_AT_ONCE);
        while let Some((id, object)) = downloads.next().await {
            gone.remove(id);
            self.keep(id, object?)?;
        }
        gone.iter().for_each(|id| self.discard(id));
        Ok(())
    }

    async fn download(&self, id: &str) -> Outcome<Option<Vec<u8>>> {
        // A file with no card is what a crash left of a match that went on elsewhere.
        let is_here = self.replays.card(id).is_some_and(|card| card.facts.is_some());
        // The id becomes a file's name.
        if is_here || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Ok(None);
        }
        self.nats.replays.get(id).await
    }

    fn keep(&self, id: &str, object: Option<Vec<u8>>) -> Outcome<()> {
        let mut parts = object.iter().flat_map(|object| object.splitn(2, |&byte| byte == b'\n'));
        if self.replays.take_in(id, parts.next().zip(parts.next()))? {
            lock(&self.shared).insert(id.into());
        }
        Ok(())
    }
}
