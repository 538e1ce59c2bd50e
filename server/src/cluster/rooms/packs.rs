//! The packs of open rooms. Each node keeps its own copies in the object store, as `SHIFT.HASH`, so
//! it can remove them without asking whether another needs them.

use std::{collections::HashMap, io::Cursor, sync::Arc};

use labcade_games::pack::Source;
use tokio::sync::{Mutex, OnceCell};

use crate::{
    cluster::{Node, Outcome},
    recording::{
        Opening,
        journal::{unzip_pack, zip_pack},
    },
    sync::lock,
};

/// Keeps a pack in the object store.
pub type Hold = Arc<OnceCell<()>>;

#[derive(Default)]
pub struct Packs(Mutex<HashMap<String, Hold>>);

impl Node {
    pub(super) async fn hold_pack(&self, hash: &str, source: &Source) -> Outcome<Hold> {
        let hold = self.packs.0.lock().await.entry(hash.into()).or_default().clone();
        let upload = async || {
            let zip = zip_pack(source, Cursor::new(Vec::new()))?.into_inner();
            self.nats.packs.put(&format!("{}.{hash}", self.shift), &zip).await
        };
        hold.get_or_try_init(upload).await?;
        Ok(hold)
    }

    /// The files of a match that the node with this shift had.
    pub(super) async fn fetch_pack(
        &self,
        shift: &str,
        opening: &Opening,
    ) -> Outcome<Option<Source>> {
        let zip = self.nats.packs.get(&format!("{shift}.{}", opening.pack_hash)).await?;
        Ok(zip.and_then(|zip| unzip_pack(Cursor::new(zip), opening).ok()))
    }

    pub(super) async fn remove_unused_packs(&self) -> Outcome<()> {
        let mut holds = self.packs.0.lock().await;
        let unused = holds.iter().filter(|(_, hold)| Arc::strong_count(hold) == 1);
        for hash in unused.map(|(hash, _)| hash.clone()).collect::<Vec<_>>() {
            holds.remove(&hash);
            self.nats.packs.remove(&format!("{}.{hash}", self.shift)).await?;
        }
        Ok(())
    }

    pub(super) async fn remove_packs_of_the_dead(&self) -> Outcome<()> {
        let mut names = self.nats.packs.names().await?;
        let listed = self.nats.shifts().await?;
        names.retain(|name| {
            let shift = name.split('.').next().unwrap_or_default();
            !listed.iter().any(|it| it == shift) && lock(&self.view).is_dead(shift)
        });
        if self.find_orphans().await?.is_empty() {
            for name in names {
                self.nats.packs.remove(&name).await?;
            }
        }
        Ok(())
    }
}
