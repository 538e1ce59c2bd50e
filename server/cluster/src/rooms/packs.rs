//! Keeps the packs of open rooms in the object store, for whichever node takes a room over.
//!
//! Each node has its own copies, named `INCARNATION.HASH`, so it can remove them without asking
//! whether another node needs them.

use std::{collections::HashMap, io::Cursor, sync::Arc};

use labcade_game_api::pack::PackFiles;
use labcade_match::MatchHeader;
use labcade_storage::journal::{unzip_pack, zip_pack};
use tokio::sync::{Mutex, OnceCell};

use crate::{Result, membership::Membership};

/// A pack stays in the object store for as long as a clone of its pin exists.
pub type PackPin = Arc<OnceCell<()>>;

pub struct PackStore {
    membership: Arc<Membership>,
    pins: Mutex<HashMap<String, PackPin>>,
}

impl PackStore {
    pub fn new(membership: Arc<Membership>) -> Self {
        Self { membership, pins: Mutex::default() }
    }

    /// Uploads a pack, unless this node's copy is already there.
    pub async fn pin(&self, hash: &str, files: &PackFiles) -> Result<PackPin> {
        let pin = self.pins.lock().await.entry(hash.into()).or_default().clone();
        let upload = async || {
            let zip = zip_pack(files, Cursor::new(Vec::new()))?.into_inner();
            self.membership.nats.packs.put(&self.own_name(hash), &zip).await
        };
        pin.get_or_try_init(upload).await?;
        Ok(pin)
    }

    /// Downloads the copy that the node `owner` made of a match's pack.
    pub async fn fetch(&self, owner: &str, header: &MatchHeader) -> Result<Option<PackFiles>> {
        let zip = self.membership.nats.packs.get(&format!("{owner}.{}", header.pack_hash)).await?;
        Ok(zip.and_then(|zip| unzip_pack(Cursor::new(zip), header).ok()))
    }

    pub async fn remove_unpinned(&self) -> Result<()> {
        let mut pins = self.pins.lock().await;
        let unused = pins.iter().filter(|(_, pin)| Arc::strong_count(pin) == 1);
        for hash in unused.map(|(hash, _)| hash.clone()).collect::<Vec<_>>() {
            pins.remove(&hash);
            self.membership.nats.packs.remove(&self.own_name(&hash)).await?;
        }
        Ok(())
    }

    /// Lists the copies that belong to dead nodes.
    pub async fn of_dead_nodes(&self) -> Result<Vec<String>> {
        let mut names = self.membership.nats.packs.names().await?;
        let listed = self.membership.nats.incarnations().await?;
        names.retain(|name| {
            let owner = name.split('.').next().unwrap_or_default();
            !listed.iter().any(|it| it == owner) && self.membership.view().is_dead(owner)
        });
        Ok(names)
    }

    fn own_name(&self, hash: &str) -> String {
        format!("{}.{hash}", self.membership.incarnation)
    }
}
