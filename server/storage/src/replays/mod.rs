//! The folder of replays: its list, and the cap on its size.
//!
//! Each replay is a file `ID.replay`. Its facts are stored with its result, in the database.

mod file;
mod meta;
mod recorder;
mod writer;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, atomic::AtomicUsize},
};

use labcade_match::{FinishedMatch, MatchFacts, MatchHeader};
use labcade_support::{StorageHealth, lock};

use crate::{
    catalog::Catalog,
    disk::{replace_file, sync_file},
    store::{ReplayFacts, Store, StoreError},
};
use file::GrowingFile;
pub use meta::ReplayMeta;
pub use recorder::ReplayRecorder;
pub(crate) use writer::ReplayWriter;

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
    store: Arc<Store>,
    catalog: Arc<Catalog>,
    health: StorageHealth,
    is_protected: OnceLock<Protector>,
    on_delete: OnceLock<Listener>,
    index: Mutex<Index>,
    /// The finished replays whose ends the disk has had no room for.
    waiting: Mutex<Vec<(GrowingFile, ReplayFacts)>>,
    unwritten_bytes: Arc<AtomicUsize>,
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
    pub fn new(
        data: &Path,
        cap_bytes: u64,
        store: Arc<Store>,
        catalog: Arc<Catalog>,
        health: StorageHealth,
    ) -> Self {
        let (is_protected, on_delete, index, waiting, unwritten_bytes) = Default::default();
        let folder = data.join("replays");
        Self(Arc::new(Shared {
            folder,
            cap_bytes,
            store,
            catalog,
            health,
            is_protected,
            on_delete,
            index,
            waiting,
            unwritten_bytes,
        }))
    }

    /// Reads the folder, leaving out the matches that are still `running`.
    ///
    /// # Errors
    /// If the folder cannot be made or read, or the store cannot be read.
    pub fn open(&self, running: impl Fn(&str) -> bool) -> io::Result<()> {
        fs::create_dir_all(&self.0.folder)?;
        let (mut ids, mut cards) = (Vec::new(), Vec::new());
        for path in fs::read_dir(&self.0.folder)?.flatten().map(|entry| entry.path()) {
            let Some(id) = path.file_stem().and_then(|id| id.to_str()) else { continue };
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("replay") if !running(id) => ids.push(id.to_owned()),
                Some("json") => cards.push(id.to_owned()),
                Some("inputs" | "new") => drop(fs::remove_file(&path)),
                _ => {}
            }
        }
        self.import_cards(&cards).map_err(io::Error::other)?;
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        let erased = self.0.store.erased_replays(&ids).map_err(io::Error::other)?;
        erased.iter().for_each(|id| self.discard(id));
        let known = self.0.store.replay_facts(&ids).map_err(io::Error::other)?;
        let mut metas: Vec<_> = known.into_iter().map(ReplayMeta::from).collect();
        let known: HashSet<_> = metas.iter().map(|meta| meta.listing.id.clone()).collect();
        let unknown = ids.into_iter().filter(|id| !known.contains(*id));
        metas.extend(unknown.filter_map(|id| ReplayMeta::from_replay(&self.path(id), id)));
        metas.sort_by_key(|meta| meta.listing.started_at);
        metas.into_iter().for_each(|meta| self.insert(meta));
        Ok(())
    }

    /// Moves into the store the facts that an older server kept in a file beside each replay.
    fn import_cards(&self, ids: &[String]) -> Result<(), StoreError> {
        let path = |id: &str| self.path(id).with_extension("json");
        let read = |id: &String| ReplayMeta::from_card(&fs::read(path(id)).ok()?, id)?.into_facts();
        if !ids.is_empty() {
            self.0.store.import_replay_facts(ids.iter().filter_map(read).collect())?;
        }
        ids.iter().for_each(|id| drop(fs::remove_file(path(id))));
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

    /// Makes a replay the newest in the list. If `files` are given, they are its card and its
    /// file, which is written first. Returns true if there is such a replay.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn import(&self, id: &str, files: Option<(&[u8], &[u8])>) -> io::Result<bool> {
        let meta = match files {
            Some((card, replay)) => {
                replace_file(&self.path(id), replay)?;
                // An older node's card names neither the class nor the seats' players.
                let stored = self.0.store.replay_facts(&[id]).unwrap_or_default().pop();
                let known =
                    stored.map(ReplayMeta::from).or_else(|| ReplayMeta::from_card(card, id));
                known.or_else(|| ReplayMeta::from_replay(&self.path(id), id))
            }
            None => self.meta(id).map(Arc::unwrap_or_clone),
        };
        if let Some(meta) = meta {
            self.insert(meta);
        }
        Ok(self.exists(id))
    }

    /// Deletes this machine's files of a match, finished or not, without calling the listener.
    pub fn discard(&self, id: &str) {
        lock(&self.0.index).remove(id);
        for extension in ["replay", "inputs"] {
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

    /// Deletes the replays that erasing a player has condemned, and returns how many there were.
    /// A file without facts goes too if it shows one of these names.
    ///
    /// # Errors
    /// If the store cannot be read.
    pub fn delete_erased(&self, names: &[&str]) -> Result<usize, StoreError> {
        let metas = self.newest_first();
        let ids: Vec<_> = metas.iter().map(|meta| meta.listing.id.as_str()).collect();
        let mut erased = self.0.store.erased_replays(&ids)?;
        let shows_name = |meta: &&Arc<ReplayMeta>| {
            meta.facts.is_none() && meta.listing.players.iter().any(|it| names.contains(&&**it))
        };
        erased.extend(metas.iter().filter(shows_name).map(|meta| meta.listing.id.clone()));
        erased.iter().for_each(|id| self.delete(id));
        Ok(erased.len())
    }

    /// Deletes one replay if erasing a player has condemned it. Erase cannot delete the replay of a
    /// match that is still running, so this follows each match's end.
    pub fn delete_if_erased(&self, id: &str) {
        let store = &self.0.store;
        if !store.snapshot().erasures.is_empty()
            && store.erased_replays(&[id]).is_ok_and(|erased| !erased.is_empty())
        {
            self.delete(id);
        }
    }

    /// Flushes a replay to the disk. A result links to its replay, so this comes before storing it.
    pub fn sync(&self, id: &str) {
        self.write_waiting();
        if self.exists(id)
            && let Err(error) = sync_file(&self.path(id))
        {
            tracing::warn!("the replay {id} could not be synced: {error}");
        }
    }

    /// Counts the finished replays that are only in memory, because the disk is full.
    pub fn waiting_count(&self) -> usize {
        lock(&self.0.waiting).len()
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
        self.insert(ReplayFacts::of(finished).into());
        self.keep_under_cap();
    }

    fn growing_file(&self, path: PathBuf) -> GrowingFile {
        GrowingFile::new(path, self.0.unwritten_bytes.clone())
    }

    fn add_when_written(&self, mut file: GrowingFile, finished: &FinishedMatch) {
        match file.flush() {
            Ok(()) => self.add(finished),
            Err(_) => lock(&self.0.waiting).push((file, ReplayFacts::of(finished))),
        }
    }

    /// Writes the finished replays that met a full disk, for as long as it has room.
    fn write_waiting(&self) {
        let mut waiting = lock(&self.0.waiting);
        while let Some((file, _)) = waiting.last_mut()
            && self.0.health.note("replays", file.flush()).is_some()
            && let Some((file, replay)) = waiting.pop()
        {
            let _ = sync_file(&file.path);
            let id = replay.facts.id.clone();
            self.insert(replay.into());
            self.delete_if_erased(&id);
        }
    }

    /// Makes a replay the newest in the list, unless its file is missing or empty.
    fn insert(&self, mut meta: ReplayMeta) {
        let Some(disk_bytes) = disk_bytes(&self.path(&meta.listing.id)) else { return };
        meta.disk_bytes = disk_bytes;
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

/// Returns the disk space of a replay, or `None` if it is missing or empty.
fn disk_bytes(replay: &Path) -> Option<u64> {
    let length = fs::metadata(replay).ok()?.len();
    (length > 0).then(|| length.next_multiple_of(BLOCK_BYTES))
}
