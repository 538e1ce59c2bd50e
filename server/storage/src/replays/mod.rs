//! The folder of replays: its list, and the cap on its size.
//!
//! Beside each `ID.replay` is its metadata, `ID.json`, with its row of the list and the facts that
//! decide who may see it.

mod recorder;
mod writer;

use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

use labcade_match::{FinishedMatch, MatchFacts, MatchHeader};
use labcade_shared::{message::ReplayListing, replay::Replay};
use labcade_support::{StorageHealth, lock};
use serde::{Deserialize, Serialize};

use crate::catalog::Catalog;

pub use recorder::ReplayRecorder;
pub(crate) use writer::ReplayWriter;

const META_VERSION: u32 = 1;
/// A file takes whole blocks of the disk.
const BLOCK_BYTES: u64 = 4_096;

/// The finished replays. Clones share them, and every method may block.
#[derive(Clone)]
pub struct Replays(Arc<Shared>);

type Listener = Box<dyn Fn(&str) + Send + Sync>;
type Protector = Box<dyn Fn(&MatchFacts) -> bool + Send + Sync>;

struct Shared {
    folder: PathBuf,
    cap_bytes: u64,
    catalog: Arc<Catalog>,
    health: StorageHealth,
    is_protected: OnceLock<Protector>,
    on_delete: OnceLock<Listener>,
    index: Mutex<Index>,
}

/// What is known about a finished replay without opening it. This is a stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReplayMeta {
    version: u32,
    /// The replay's row of `/api/replays`.
    pub listing: ReplayListing,
    /// The facts of the match. If the metadata was lost there are none, and only the instructor
    /// sees the replay.
    pub facts: Option<MatchFacts>,
    #[serde(skip)]
    disk_bytes: u64,
}

#[derive(Default)]
struct Index {
    /// The replays in the order in which they were added.
    metas: BTreeMap<u64, Arc<ReplayMeta>>,
    order_of_id: HashMap<String, u64>,
    disk_bytes: u64,
}

impl Replays {
    /// Makes the list. It does not touch the disk until [`Replays::open`].
    pub fn new(data: &Path, cap_bytes: u64, catalog: Arc<Catalog>, health: StorageHealth) -> Self {
        let (folder, (is_protected, on_delete, index)) = (data.join("replays"), Default::default());
        Self(Arc::new(Shared {
            folder,
            cap_bytes,
            catalog,
            health,
            is_protected,
            on_delete,
            index,
        }))
    }

    /// Reads the folder, leaving out the matches that are still `running`.
    ///
    /// # Errors
    /// If the folder cannot be made or read.
    pub fn open(&self, running: impl Fn(&str) -> bool) -> io::Result<()> {
        fs::create_dir_all(&self.0.folder)?;
        let mut metas = Vec::new();
        for path in fs::read_dir(&self.0.folder)?.flatten().map(|entry| entry.path()) {
            let Some(id) = path.file_stem().and_then(|id| id.to_str()) else { continue };
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("replay") if !running(id) => metas.extend(read_meta(&path, id)),
                Some("inputs") => drop(fs::remove_file(&path)),
                _ => {}
            }
        }
        metas.sort_by_key(|meta| meta.listing.started_at);
        metas.into_iter().for_each(|meta| self.insert(meta));
        Ok(())
    }

    /// Sets the rule for which replays the cap must spare. The cap is not applied until then.
    pub fn protect(&self, is_protected: impl Fn(&MatchFacts) -> bool + Send + Sync + 'static) {
        let _ = self.0.is_protected.set(Box::new(is_protected));
        self.keep_under_cap();
    }

    /// Calls `listener` with the id of each replay that is erased, or is deleted for the cap.
    pub fn on_delete(&self, listener: impl Fn(&str) + Send + Sync + 'static) {
        let _ = self.0.on_delete.set(Box::new(listener));
    }

    /// Makes a replay the newest in the list. If `files` are given, its metadata and its file are
    /// written first. Returns true if there is such a replay.
    ///
    /// # Errors
    /// If the files cannot be written.
    pub fn import(&self, id: &str, files: Option<(&[u8], &[u8])>) -> io::Result<bool> {
        let path = self.path(id);
        let meta = match files {
            Some((meta, replay)) => {
                fs::write(&path, replay)?;
                fs::write(path.with_extension("json"), meta)?;
                read_meta(&path, id)
            }
            None => self.meta(id).map(Arc::unwrap_or_clone),
        };
        Ok(meta.map(|meta| self.insert(meta)).is_some())
    }

    /// Deletes this machine's files of a match, finished or not, without calling the listener.
    pub fn discard(&self, id: &str) {
        lock(&self.0.index).remove(id);
        for extension in ["replay", "json", "inputs"] {
            let _ = fs::remove_file(self.path(id).with_extension(extension));
        }
    }

    /// Returns true if this match has a finished replay.
    pub fn exists(&self, id: &str) -> bool {
        self.meta(id).is_some()
    }

    /// Deletes the finished replays that `is_erased` picks, and returns how many there were.
    pub fn erase(&self, mut is_erased: impl FnMut(&MatchFacts) -> bool) -> usize {
        let mut metas = self.newest_first();
        metas.retain(|meta| meta.facts.as_ref().is_some_and(&mut is_erased));
        metas.iter().for_each(|meta| self.delete(&meta.listing.id));
        metas.len()
    }

    /// Flushes a replay to the disk. A result links to its replay, so this comes before storing it.
    pub fn sync(&self, id: &str) {
        let _ = fs::File::open(self.path(id)).and_then(|file| file.sync_data());
    }

    /// Returns the path of a match's replay. The caller must know that `id` is a match's id.
    pub fn path(&self, id: &str) -> PathBuf {
        self.0.folder.join(format!("{id}.replay"))
    }

    /// Returns a finished replay's metadata.
    pub fn meta(&self, id: &str) -> Option<Arc<ReplayMeta>> {
        let index = lock(&self.0.index);
        index.metas.get(index.order_of_id.get(id)?).cloned()
    }

    /// Lists the finished replays, newest first.
    pub fn newest_first(&self) -> Vec<Arc<ReplayMeta>> {
        lock(&self.0.index).metas.values().rev().cloned().collect()
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    pub(crate) fn health(&self) -> &StorageHealth {
        &self.0.health
    }

    /// Returns true if a replay of this size may grow.
    pub(crate) fn has_room_for(&self, bytes: u64, header: &MatchHeader) -> bool {
        bytes <= self.0.cap_bytes || self.is_protected(&header.facts(&[]))
    }

    /// Adds to the list whatever has been written of a match that is over.
    pub(crate) fn add(&self, finished: &FinishedMatch) {
        let facts = &finished.facts;
        let path = self.path(&facts.id);
        let Some(disk_bytes) = disk_bytes(&path) else { return };
        let listing = ReplayListing {
            id: facts.id.clone(),
            game: facts.game.clone(),
            pack: facts.pack.clone(),
            players: finished.seats.iter().map(|seat| seat.name.clone()).collect(),
            ticks: finished.ticks,
            started_at: finished.started_at,
        };
        let meta =
            ReplayMeta { version: META_VERSION, listing, facts: Some(facts.clone()), disk_bytes };
        let text = serde_json::to_vec(&meta).unwrap_or_default();
        if let Err(error) = fs::write(path.with_extension("json"), text) {
            self.0.health.note::<()>("replays", Err(error));
        }
        self.insert(meta);
        self.keep_under_cap();
    }

    fn insert(&self, meta: ReplayMeta) {
        let mut index = lock(&self.0.index);
        index.remove(&meta.listing.id);
        let order = index.metas.last_key_value().map_or(0, |(last, _)| last + 1);
        index.disk_bytes += meta.disk_bytes;
        index.order_of_id.insert(meta.listing.id.clone(), order);
        index.metas.insert(order, Arc::new(meta));
    }

    /// Deletes the oldest replays that are not protected, but never the newest.
    fn keep_under_cap(&self) {
        let mut from = 0;
        while let Some((order, meta)) = self.next_over_cap(from) {
            if !meta.facts.as_ref().is_some_and(|facts| self.is_protected(facts)) {
                self.delete(&meta.listing.id);
            }
            from = order + 1;
        }
    }

    fn next_over_cap(&self, from: u64) -> Option<(u64, Arc<ReplayMeta>)> {
        let index = lock(&self.0.index);
        let mut metas = index.metas.range(from..);
        metas.next_back();
        let (order, meta) = metas.next().filter(|_| index.disk_bytes > self.0.cap_bytes)?;
        Some((*order, meta.clone()))
    }

    fn is_protected(&self, facts: &MatchFacts) -> bool {
        self.0.is_protected.get().is_none_or(|is_protected| is_protected(facts))
    }

    fn delete(&self, id: &str) {
        self.discard(id);
        if let Some(listener) = self.0.on_delete.get() {
            listener(id);
        }
    }
}

impl Index {
    fn remove(&mut self, id: &str) {
        if let Some(meta) = self.order_of_id.remove(id).and_then(|order| self.metas.remove(&order))
        {
            self.disk_bytes -= meta.disk_bytes;
        }
    }
}

/// Returns the disk space of a replay and its metadata, or `None` if the replay is missing or empty.
fn disk_bytes(replay: &Path) -> Option<u64> {
    let length = fs::metadata(replay).ok()?.len();
    (length > 0).then(|| length.next_multiple_of(BLOCK_BYTES) + BLOCK_BYTES)
}

fn read_meta(replay: &Path, id: &str) -> Option<ReplayMeta> {
    let text = fs::read(replay.with_extension("json")).unwrap_or_default();
    let meta = serde_json::from_slice::<ReplayMeta>(&text).ok();
    let meta = meta.filter(|meta| meta.version == META_VERSION && meta.listing.id == id);
    Some(ReplayMeta {
        disk_bytes: disk_bytes(replay)?,
        ..meta.or_else(|| rebuild_meta(replay, id))?
    })
}

fn rebuild_meta(replay: &Path, id: &str) -> Option<ReplayMeta> {
    let replay = Replay::open(fs::read(replay).ok()?).ok()?;
    let header = replay.header().clone();
    let seats = replay.summary().into_iter().flat_map(|summary| &summary.seats);
    let listing = ReplayListing {
        id: id.into(),
        game: header.game,
        pack: header.pack,
        players: seats.map(|seat| seat.name.clone()).collect(),
        ticks: replay.ticks(),
        started_at: header.started_at,
    };
    Some(ReplayMeta { version: META_VERSION, listing, facts: None, disk_bytes: 0 })
}
