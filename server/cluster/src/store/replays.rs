//! Shares finished replays. The object store has each one, and every node keeps a copy, so that its
//! list, its disk cap and its backups work as they do on one machine.
//!
//! ```text
//! object = the replay's metadata as JSON, "\n", the replay
//! ```

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, stream};
use labcade_storage::replays::Replays;
use labcade_support::lock;

use crate::{Result, nats::Nats};

const DOWNLOADS_AT_ONCE: usize = 8;

pub struct SharedReplays {
    nats: Arc<Nats>,
    replays: Replays,
    /// The ids of the replays that are known to be in the object store. Any other is on its way there.
    uploaded: Mutex<HashSet<String>>,
}

/// A replay's id and object.
pub struct ReplayObject(String, Vec<u8>);

impl SharedReplays {
    pub fn new(nats: Arc<Nats>, replays: Replays) -> Self {
        replays.keep_whole();
        Self { nats, uploaded: Mutex::new(HashSet::from_iter(replays.ids())), replays }
    }

    /// Reads a replay from the disk, in the form that the object store holds. This call blocks.
    pub fn to_object(&self, id: &str) -> Option<ReplayObject> {
        let meta = serde_json::to_vec(&*self.replays.meta(id)?).ok()?;
        let file = self.replays.read(id).ok()?;
        Some(ReplayObject(id.into(), [&meta[..], b"\n", &file].concat()))
    }

    pub async fn upload(&self, ReplayObject(id, object): ReplayObject) -> Result<()> {
        self.nats.replays.put(&id, &object).await?;
        lock(&self.uploaded).insert(id);
        Ok(())
    }

    pub async fn upload_all(&self) -> Result<()> {
        for id in self.replays.ids() {
            if let Some(replay) = self.to_object(&id) {
                self.upload(replay).await?;
            }
        }
        Ok(())
    }

    /// Makes a replay the newest in the list, fetching it unless it is here or is gone.
    pub async fn fetch(&self, id: &str) -> Result<()> {
        let object = self.download(id).await?;
        self.import(id, object)
    }

    pub fn discard(&self, id: &str) {
        lock(&self.uploaded).remove(id);
        self.replays.discard(id);
    }

    /// Makes this node's replays the same as the object store's, after it has missed records.
    pub async fn reconcile(&self) -> Result<()> {
        let mut gone = lock(&self.uploaded).clone();
        let ids = self.nats.replays.names().await?;
        let downloads = stream::iter(&ids).map(async |id| (id, self.download(id).await));
        let mut downloads = downloads.buffered(DOWNLOADS_AT_ONCE);
        while let Some((id, object)) = downloads.next().await {
            gone.remove(id);
            self.import(id, object?)?;
        }
        for id in gone {
            // A list that is long enough to come in pages can miss a name.
            if !self.nats.replays.contains(&id).await? {
                self.discard(&id);
            }
        }
        Ok(())
    }

    /// Deletes erased players' replays everywhere, in case the node that erased them died first.
    pub fn delete_erased(&self) -> Result<()> {
        Ok(self.replays.delete_erased(&[]).map(drop)?)
    }

    async fn download(&self, id: &str) -> Result<Option<Vec<u8>>> {
        // A file with no metadata is what a crash left of a match that went on elsewhere.
        let is_here = self.replays.meta(id).is_some_and(|meta| meta.facts.is_some());
        // The id becomes a file's name.
        if is_here || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Ok(None);
        }
        self.nats.replays.get(id).await
    }

    fn import(&self, id: &str, object: Option<Vec<u8>>) -> Result<()> {
        let mut parts = object.iter().flat_map(|object| object.splitn(2, |&byte| byte == b'\n'));
        if self.replays.import(id, parts.next().zip(parts.next()))? {
            lock(&self.uploaded).insert(id.into());
        }
        Ok(())
    }
}
