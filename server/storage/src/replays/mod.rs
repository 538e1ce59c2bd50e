//! The folder of replays: its list, and the cap on its size.
//!
//! Each replay is a file `ID.replay`. Its facts are stored with its result, in the database. A
//! large pack is kept once, as the parts `HASH.pack`, and its replays refer to those.

mod file;
mod index;
mod meta;
mod recorder;
mod scan;
mod share;
#[cfg(test)]
mod tests;
mod writer;

use std::{
    collections::{HashMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    thread::JoinHandle,
    time::{Duration, SystemTime},
};

use labcade_match::{FinishedMatch, MatchContext, MatchFacts, MatchHeader, PackChunks};
use labcade_shared::replay::references;
use labcade_support::{LimitLog, StorageHealth, lock, spawn};

use crate::{
    catalog::Catalog,
    disk::{replace_file, sync_file},
    store::{MatchTag, ReplayFacts, Store, StoreError, is_damage},
};
use file::GrowingFile;
use index::{Entry, Index};
pub use index::{Recent, Scope};
pub use meta::ReplayMeta;
pub use recorder::ReplayRecorder;
use scan::Scan;
use share::Share;
pub(crate) use writer::ReplayWriter;

const INDEX_FILE: &str = "replays.sqlite";
/// A file takes whole blocks of the disk.
const BLOCK_BYTES: u64 = 4_096;
/// A replay holds its pack's pictures, or its other files, itself if they are no larger than this.
const MAX_INLINE_BYTES: usize = 16 << 10;
/// A share is large if this many like it would fill the cap.
const LARGE_SHARES: u64 = 16;
/// From this many replays on, the folder is compared with the index while the server runs.
const MIN_REPLAYS_TO_SCAN_LATER: u32 = 2_000;
/// A file's time may be this much earlier than the moment at which it was written.
const FILE_TIME_RESOLUTION: Duration = Duration::from_secs(2);
/// The facts that are kept in memory are checked against the store whenever they reach this number.
const MAX_UNSTORED_FACTS: usize = 64;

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
    limits: LimitLog,
    is_protected: OnceLock<Protector>,
    on_delete: OnceLock<Listener>,
    keeps_replays_whole: AtomicBool,
    index: Mutex<Option<Index>>,
    generation: AtomicU64,
    /// This is held from a part's writing to its listing, and while a part is deleted.
    parts_lock: Mutex<()>,
    /// A replay is finished before its result is stored, and its facts wait here meanwhile.
    unstored_facts: Mutex<HashMap<String, ReplayFacts>>,
    /// The finished replays that the disk has had no room for.
    waiting: Mutex<Vec<Finished>>,
    unwritten_bytes: Arc<AtomicUsize>,
    /// The scan that [`Replays::open`] has left for later: who was running, and when that was.
    deferred_scan: Mutex<Option<(HashSet<String>, SystemTime)>>,
    scan: Mutex<Option<JoinHandle<()>>>,
    is_stopping: AtomicBool,
}

/// A replay whose last bytes are on their way to the disk.
struct Finished {
    file: GrowingFile,
    context: Arc<MatchContext>,
    facts: ReplayFacts,
}

// Opening and closing.
impl Replays {
    /// Makes the list. It does not touch the disk until [`Replays::open`].
    pub fn new(
        data: &Path,
        cap_bytes: u64,
        store: Arc<Store>,
        catalog: Arc<Catalog>,
        health: StorageHealth,
    ) -> Self {
        let (limits, is_protected, on_delete, keeps_replays_whole, index, generation) =
            Default::default();
        let (parts_lock, unstored_facts, waiting, unwritten_bytes, scan, is_stopping) =
            Default::default();
        Self(Arc::new(Shared {
            folder: data.join("replays"),
            cap_bytes,
            store,
            catalog,
            health,
            limits,
            is_protected,
            on_delete,
            keeps_replays_whole,
            index,
            generation,
            parts_lock,
            unstored_facts,
            waiting,
            unwritten_bytes,
            deferred_scan: Mutex::default(),
            scan,
            is_stopping,
        }))
    }

    /// Opens the index and compares it with the folder, leaving out the matches that are `running`.
    /// With many replays, the comparison is left to [`Replays::scan_in_background`].
    ///
    /// # Errors
    /// If the folder cannot be made or read, or the store cannot be read.
    pub fn open(&self, running: HashSet<String>) -> io::Result<()> {
        fs::create_dir_all(&self.0.folder)?;
        let path = self.0.folder.with_file_name(INDEX_FILE);
        let scan = Scan { replays: self.clone(), running, server_started_at: None };

        *lock(&self.0.index) = Index::open(&path).ok();
        scan.running.iter().for_each(|id| self.unlist(id));
        if self.index(|index| index.has_fewer_than(MIN_REPLAYS_TO_SCAN_LATER)) == Ok(false) {
            *lock(&self.0.deferred_scan) =
                Some((scan.running, SystemTime::now() - FILE_TIME_RESOLUTION));
        } else if scan.run().is_err() {
            // A lab must start even on a full disk.
            lock(&self.0.index).take();
            *lock(&self.0.index) = Some(Index::in_memory(&path).map_err(io::Error::other)?);
            scan.run().map_err(io::Error::other)?;
        }
        Ok(())
    }

    /// Starts the comparison with the folder, if [`Replays::open`] has left it for later.
    pub fn scan_in_background(&self) {
        if let Some((running, opened_at)) = lock(&self.0.deferred_scan).take() {
            let scan = Scan { replays: self.clone(), running, server_started_at: Some(opened_at) };
            *lock(&self.0.scan) = spawn("replays-scan", move || drop(scan.run())).ok();
        }
    }

    /// Ends any work in the background, which would keep the data folder locked.
    pub fn stop(&self) {
        self.0.is_stopping.store(true, Relaxed);
        let _ = lock(&self.0.scan).take().map(JoinHandle::join);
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

    /// Has each new replay hold its own pack. A cluster stores replays whole, so there the cap must
    /// count them whole.
    pub fn keep_whole(&self) {
        self.0.keeps_replays_whole.store(true, Relaxed);
    }

    fn is_stopping(&self) -> bool {
        self.0.is_stopping.load(Relaxed)
    }
}

// Finding and reading.
impl Replays {
    /// Returns true if this match has a finished replay.
    pub fn exists(&self, id: &str) -> bool {
        matches!(self.index(|index| index.position(id)), Ok(Some(_)))
    }

    /// Returns a finished replay's metadata.
    pub fn meta(&self, id: &str) -> Option<Arc<ReplayMeta>> {
        self.exists(id).then(|| self.describe(&[id.into()]).ok()?.pop())?.map(Arc::new)
    }

    /// Returns the path of a match's replay. The caller must know that `id` is a match's id.
    pub fn path(&self, id: &str) -> PathBuf {
        self.0.folder.join(format!("{id}.replay"))
    }

    /// Reads a finished replay, with the parts that it refers to, so that it plays anywhere.
    ///
    /// # Errors
    /// If the replay's own file cannot be read.
    pub fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        Ok(with_parts(fs::read(self.path(id))?, |hash| fs::read(self.part_path(hash)?).ok()))
    }

    /// Lists up to `count` finished replays, newest first, from just after the one with the id
    /// `before`. Returns `None` if there is no such replay.
    ///
    /// # Errors
    /// If the index or the store cannot be read.
    pub fn page(
        &self,
        scope: Scope<'_>,
        before: Option<&str>,
        count: usize,
    ) -> Result<Option<Vec<ReplayMeta>>, StoreError> {
        let page = self.index(|index| {
            let position = before.map_or(Ok(Some(i64::MAX)), |id| index.position(id))?;
            position.map(|position| index.before(scope, position, count)).transpose()
        })?;
        page.map(|page| self.describe_in_order(page.into_iter().map(|(_, id)| id).collect()))
            .transpose()
    }

    /// Lists the newest replays of a class's latest `users` users, newest first: about `total` in
    /// all, and at least `least_each` of each.
    ///
    /// # Errors
    /// If the index cannot be read.
    pub fn newest_of_each_user(
        &self,
        class: &str,
        users: usize,
        total: usize,
        least_each: usize,
    ) -> Result<Vec<Recent>, StoreError> {
        self.index(|index| index.newest_of_each_share(class, users, total, least_each))
    }

    /// Lists the id of every finished replay, oldest first.
    pub fn ids(&self) -> Vec<String> {
        let all = self.index(|index| index.before(Scope::All, i64::MAX, u32::MAX as usize));
        all.unwrap_or_default().into_iter().rev().map(|(_, id)| id).collect()
    }

    /// Returns the metadata of these finished replays, in the same order.
    ///
    /// # Errors
    /// If the store cannot be read.
    pub fn describe_in_order(&self, ids: Vec<String>) -> Result<Vec<ReplayMeta>, StoreError> {
        let found = self.describe(&ids)?.into_iter();
        let mut found: HashMap<_, _> =
            found.map(|replay| (replay.listing.id.clone(), replay)).collect();
        Ok(ids.iter().filter_map(|id| found.remove(id)).collect())
    }

    /// Returns a counter that grows whenever a replay comes or goes. This never blocks.
    pub fn generation(&self) -> u64 {
        self.0.generation.load(Relaxed)
    }

    /// Returns the record of whose replays were deleted for the cap.
    pub fn limits(&self) -> &LimitLog {
        &self.0.limits
    }

    /// Takes each replay's metadata from the store, or else from memory, or else from its file.
    fn describe(&self, ids: &[String]) -> Result<Vec<ReplayMeta>, StoreError> {
        // Memory is read first, because facts leave it only once the store has them.
        let in_memory = |id| Some((id, lock(&self.0.unstored_facts).get(id)?.clone()));
        let mut unstored: HashMap<&String, _> = ids.iter().filter_map(in_memory).collect();
        let stored = self.0.store.replay_facts(&Vec::from_iter(ids.iter().map(String::as_str)))?;
        let known: HashSet<_> = stored.iter().map(|replay| replay.facts.id.clone()).collect();
        let others = ids.iter().filter(|id| !known.contains(*id)).filter_map(|id| {
            unstored
                .remove(id)
                .map(Into::into)
                .or_else(|| ReplayMeta::from_replay(&self.path(id), id))
        });
        Ok(stored.into_iter().map(ReplayMeta::from).chain(others).collect())
    }

    /// A replay that came from elsewhere may hold any text as a hash.
    fn part_path(&self, hash: &str) -> Option<PathBuf> {
        let is_hash = hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then(|| self.0.folder.join(format!("{hash}.pack")))
    }

    fn parts_in(&self, id: &str) -> Vec<String> {
        let file = fs::read(self.path(id)).unwrap_or_default();
        references(&file).into_iter().map(|(hash, _)| hash).collect()
    }

    fn index<T>(&self, work: impl FnOnce(&Index) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let index = lock(&self.0.index);
        let index = index.as_ref().ok_or(StoreError::Closed)?;
        work(index).map_err(|error| {
            if is_damage(&error) {
                index.condemn();
                let message =
                    format!("{INDEX_FILE} is damaged: {error}. The next start makes it again");
                self.0.health.report("the list of replays", &message);
            }
            error.into()
        })
    }
}

// Adding.
impl Replays {
    /// Makes a replay the newest in the list. If `files` are given, they are its card and its
    /// file, which is written first. Returns true if there is such a replay.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn import(&self, id: &str, files: Option<(&[u8], &[u8])>) -> io::Result<bool> {
        if let Some((card, replay)) = files {
            replace_file(&self.path(id), replay)?;
            if let Some(facts) = ReplayMeta::from_card(card, id).and_then(ReplayMeta::into_facts) {
                self.remember(facts);
            }
        } else if !self.exists(id) {
            return Ok(false);
        }
        let found = self.describe(&[id.into()]).map_err(io::Error::other)?;
        let entry = found.first().and_then(|replay| self.entry(replay, self.parts_in(id)));
        self.list(entry.as_slice()).map_err(io::Error::other)?;
        Ok(self.exists(id))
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

    /// Adds to the list whatever has been written of a match that is over. With its `context`, the
    /// parts that it refers to are written too.
    pub(crate) fn add(&self, finished: &FinishedMatch, context: Option<&MatchContext>) {
        let (facts, parts) = (ReplayFacts::of(finished), self.parts_in(&finished.facts.id));
        let chunks = context.into_iter().flat_map(writer::pack_chunks);
        let chunks = Vec::from_iter(chunks.filter(|it| parts.iter().any(|hash| it.hash == hash)));
        self.0.health.note("replays", self.list_with_parts(&facts, &chunks, parts));
        self.keep_under_cap();
    }

    /// Returns true if a replay refers to these chunks, rather than holding them.
    fn is_part(&self, chunks: &PackChunks) -> bool {
        chunks.bytes.len() > MAX_INLINE_BYTES && !self.0.keeps_replays_whole.load(Relaxed)
    }

    fn growing_file(&self, path: PathBuf) -> GrowingFile {
        GrowingFile::new(path, self.0.unwritten_bytes.clone())
    }

    fn add_when_written(&self, mut replay: Finished) {
        match self.0.health.note("replays", self.write(&mut replay)) {
            Some(()) => self.keep_under_cap(),
            None => lock(&self.0.waiting).push(replay),
        }
    }

    /// Writes the finished replays that met a full disk, for as long as it has room.
    fn write_waiting(&self) {
        let mut waiting = lock(&self.0.waiting);
        while let Some(replay) = waiting.last_mut()
            && self.0.health.note("replays", self.write(replay)).is_some()
            && let Some(replay) = waiting.pop()
        {
            let _ = sync_file(&replay.file.path);
            self.delete_if_erased(&replay.facts.facts.id);
        }
    }

    /// Writes the rest of a replay and any part that is missing, and then lists it.
    fn write(&self, Finished { file, context, facts }: &mut Finished) -> io::Result<()> {
        file.flush()?;
        let parts: Vec<_> =
            writer::pack_chunks(context).into_iter().filter(|it| self.is_part(it)).collect();
        self.list_with_parts(
            facts,
            &parts,
            parts.iter().map(|part| part.hash.to_string()).collect(),
        )
    }

    /// Writes any of these chunks that is missing, and lists a replay that refers to `parts`.
    fn list_with_parts(
        &self,
        facts: &ReplayFacts,
        chunks: &[&PackChunks],
        parts: Vec<String>,
    ) -> io::Result<()> {
        let _parts = lock(&self.0.parts_lock);
        for PackChunks { hash, bytes } in chunks {
            if let Some(path) = self.part_path(hash).filter(|path| !path.exists()) {
                replace_file(&path, bytes)?;
            }
        }
        self.remember(facts.clone());
        self.list(self.entry(&facts.clone().into(), parts).as_slice()).map_err(io::Error::other)
    }

    /// Keeps a replay's facts in memory until the store has them.
    fn remember(&self, replay: ReplayFacts) {
        let mut unstored = lock(&self.0.unstored_facts);
        if (unstored.len() + 1).is_multiple_of(MAX_UNSTORED_FACTS) {
            let ids = Vec::from_iter(unstored.keys().map(String::as_str));
            for stored in self.0.store.replay_facts(&ids).unwrap_or_default() {
                unstored.remove(&stored.facts.id);
            }
        }
        unstored.insert(replay.facts.id.clone(), replay);
    }

    /// Returns `None` if the replay's file is missing or empty.
    fn entry(&self, replay: &ReplayMeta, parts: Vec<String>) -> Option<Entry> {
        let (id, facts) = (&replay.listing.id, replay.facts.as_ref());
        let (tag, snapshot) =
            (MatchTag::parse(facts.and_then(|it| it.tag.as_deref())), self.0.store.snapshot());
        // A deleted pack has no author to look up, and was most likely the player's own.
        let is_own = |version: &String| {
            let opener = facts.and_then(|it| it.player_ids.first()).map(String::as_str);
            snapshot.credit(version).is_none_or(|it| !it.fighter && it.owner == opener)
        };
        let sized = |hash: String| Some((disk_bytes(&self.part_path(&hash)?)?, hash));
        Some(Entry {
            id: id.clone(),
            class: facts.map(|_| tag.class.clone().unwrap_or_default()),
            is_own_pack: tag.uploads.iter().any(is_own),
            share: Share::of(replay, &snapshot),
            players: facts.map(|it| it.player_ids.clone()).unwrap_or_default(),
            bytes: disk_bytes(&self.path(id))?,
            parts: parts.into_iter().filter_map(sized).map(|(bytes, hash)| (hash, bytes)).collect(),
        })
    }

    fn list(&self, entries: &[Entry]) -> Result<(), StoreError> {
        self.index(|index| index.insert(entries))?;
        self.0.generation.fetch_add(1, Relaxed);
        Ok(())
    }
}

// Deleting.
impl Replays {
    /// Deletes this machine's files of a match, finished or not, without calling the listener.
    pub fn discard(&self, id: &str) {
        // The files go first, since on a full disk the index needs their room.
        for extension in ["replay", "inputs"] {
            let _ = fs::remove_file(self.path(id).with_extension(extension));
        }
        self.unlist(id);
    }

    /// Deletes the finished replays that `is_erased` picks, and returns how many there were.
    pub fn erase(&self, mut is_erased: impl FnMut(&MatchFacts) -> bool) -> usize {
        let ids = self.ids();
        let replays = ids.chunks(1_000).flat_map(|ids| self.describe(ids).unwrap_or_default());
        let erased = replays.filter(|replay| replay.facts.as_ref().is_some_and(&mut is_erased));
        erased.map(|replay| self.delete(&replay.listing.id)).count()
    }

    /// Deletes the replays that erasing a player has condemned, and returns how many there were.
    /// A file without facts goes too if it shows one of these names.
    ///
    /// # Errors
    /// If the store cannot be read.
    pub fn delete_erased(&self, names: &[&str]) -> Result<usize, StoreError> {
        let mut erased = self.0.store.erased_replays()?;
        for replay in self.describe(&self.index(Index::without_facts)?)? {
            if replay.facts.is_none()
                && replay.listing.players.iter().any(|it| names.contains(&&**it))
            {
                erased.push(replay.listing.id);
            }
        }
        self.0.limits.clear();
        Ok(erased.iter().filter(|id| self.exists(id)).map(|id| self.delete(id)).count())
    }

    /// Deletes one replay if erasing a player has condemned it. Erase cannot delete the replay of a
    /// match that is still running, so this follows each match's end.
    pub fn delete_if_erased(&self, id: &str) {
        let store = &self.0.store;
        if !store.snapshot().erasures.is_empty() && store.is_replay_erased(id) == Ok(true) {
            self.delete(id);
        }
    }

    /// Deletes the oldest replays of whoever takes the most space, unless they are protected.
    fn keep_under_cap(&self) {
        let mut spared = Vec::new();
        while self.index(Index::disk_bytes).is_ok_and(|bytes| bytes > self.0.cap_bytes)
            && let Ok(Some((share, id))) =
                self.index(|index| index.next_to_evict(&spared, self.0.cap_bytes / LARGE_SHARES))
            && let Ok(mut found) = self.describe(std::slice::from_ref(&id))
        {
            let replay = found.pop();
            let facts = replay.as_ref().and_then(|replay| replay.facts.as_ref());
            if facts.is_some_and(|facts| self.is_protected(facts)) {
                spared.push(share);
                continue;
            }
            self.delete(&id);
            if self.exists(&id) {
                return;
            }
            let snapshot = self.0.store.snapshot();
            let share = replay.map_or(Share::Unknown, |replay| Share::of(&replay, &snapshot));
            self.0
                .limits
                .note(&share.describe(&snapshot), "replays deleted to stay within --replay-disk");
        }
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

    fn unlist(&self, id: &str) {
        lock(&self.0.unstored_facts).remove(id);
        let unused = self.index(|index| index.remove(id)).unwrap_or_default();
        unused.iter().for_each(|hash| self.delete_part_if_unused(hash));
        self.0.generation.fetch_add(1, Relaxed);
    }

    fn delete_part_if_unused(&self, hash: &str) {
        let _parts = lock(&self.0.parts_lock);
        if self.index(|index| index.has_part(hash)) == Ok(false) {
            let _ = self.part_path(hash).map(fs::remove_file);
        }
    }
}

/// Replaces each reference in a replay with the chunks that `part` finds for its hash. A replay
/// whose part is lost still plays.
fn with_parts<Part: AsRef<[u8]>>(
    mut file: Vec<u8>,
    part: impl Fn(&str) -> Option<Part>,
) -> Vec<u8> {
    for (hash, place) in references(&file).into_iter().rev() {
        let part = part(&hash);
        let chunks = part.as_ref().map_or(&[][..], AsRef::as_ref);
        file = [&file[..place.start], chunks, &file[place.end..]].concat();
    }
    file
}

/// Returns the disk space of a file, or `None` if it is missing or empty.
fn disk_bytes(file: &Path) -> Option<u64> {
    let length = fs::metadata(file).ok()?.len();
    (length > 0).then(|| length.next_multiple_of(BLOCK_BYTES))
}
