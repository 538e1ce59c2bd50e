//! Keeps stored packs loaded, so that a class's joins share one copy. Loading a pack delays only
//! those who want that pack.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, LazyLock, Mutex, OnceLock, Weak},
};

use labcade_game_api::{
    game::Game,
    pack::{Pack, PackFiles, content_hash},
};
use labcade_games::{GAMES, pack::shipped};
use labcade_support::lock;

/// Past this many bytes, the packs that no room is playing are dropped.
const MAX_LOADED_BYTES: usize = 64 << 20;
/// The memory that a loaded pack is assumed to need beyond its files.
const OVERHEAD_BYTES: usize = 256 << 10;

/// A pack with its edition, which is a hash of its files.
#[derive(Clone)]
pub struct PackEdition {
    pub pack: Pack,
    pub edition: String,
}

/// Where in the store a pack's files are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum StoredAt {
    /// The version with this id.
    Version(String),
    /// The copy that the contest with this id keeps.
    Contest(String),
}

/// Whoever comes first fills a cell, and the others wait for that.
type Cell<T> = Arc<OnceLock<T>>;

#[derive(Default)]
pub struct LoadedPacks {
    stored: Mutex<HashMap<StoredAt, Cell<Result<PackEdition, String>>>>,
    /// The editions of the catalog's packs, which would be slow to compute at each join.
    catalog_editions: Mutex<Vec<(Weak<PackFiles>, Cell<String>)>>,
}

impl LoadedPacks {
    /// Returns a stored pack, or why it cannot be played. `read` is called only if it is not loaded.
    pub fn get(
        &self,
        place: StoredAt,
        game: &'static dyn Game,
        read: impl FnOnce() -> Result<PackFiles, String>,
    ) -> Result<PackEdition, String> {
        let cell = lock(&self.stored).entry(place.clone()).or_default().clone();
        let loaded = cell.get_or_init(|| self.load(game, read()?)).clone();
        if loaded.is_err() {
            lock(&self.stored).remove(&place);
        }
        loaded
    }

    /// Keeps the packs for whose place `keeps` returns true.
    pub fn retain(&self, keeps: impl Fn(&StoredAt) -> bool) {
        lock(&self.stored).retain(|place, _| keeps(place));
    }

    /// Adds its edition to a pack from the catalog.
    pub fn with_edition(&self, pack: Pack) -> PackEdition {
        let mut editions = lock(&self.catalog_editions);
        editions.retain(|(files, _)| files.strong_count() > 0);
        let known = editions.iter().find(|(files, _)| files.as_ptr() == Arc::as_ptr(&pack.source));
        let cell = known.map(|(_, cell)| cell.clone()).unwrap_or_else(|| {
            let cell = Cell::default();
            editions.push((Arc::downgrade(&pack.source), cell.clone()));
            cell
        });
        drop(editions);
        PackEdition { edition: cell.get_or_init(|| edition(&pack.source)).clone(), pack }
    }

    /// Versions and contests that have the same files share one loaded pack.
    fn load(&self, game: &'static dyn Game, files: PackFiles) -> Result<PackEdition, String> {
        let edition = edition(&files);
        let loaded =
            Vec::from_iter(lock(&self.stored).values().filter_map(|cell| cell.get()?.clone().ok()));
        let is_same = |it: &PackEdition| {
            it.edition == edition
                && it.pack.game.info().id == game.info().id
                && *it.pack.source == files
        };
        if let Some(same) = loaded.into_iter().find(is_same) {
            return Ok(same);
        }
        self.make_room(size_in_memory(&files));
        let (pack, report) = Pack::load(game, files);
        let cause = || report.errors.first().map(ToString::to_string).unwrap_or_default();
        Ok(PackEdition {
            edition,
            pack: pack.ok_or_else(|| format!("this pack no longer loads: {}", cause()))?,
        })
    }

    fn make_room(&self, bytes: usize) {
        let mut stored = lock(&self.stored);
        let files = |cell: &Cell<Result<PackEdition, String>>| {
            Some(Arc::downgrade(&cell.get()?.as_ref().ok()?.pack.source))
        };
        let mut holders = HashMap::<_, usize>::new();
        let mut total = bytes;
        for files in stored.values().filter_map(files) {
            let count = holders.entry(files.as_ptr()).or_default();
            total +=
                files.upgrade().filter(|_| *count == 0).map_or(0, |files| size_in_memory(&files));
            *count += 1;
        }
        if total > MAX_LOADED_BYTES {
            // A pack that is being played stays, or each later room would load its own copy.
            let is_played =
                |files: Weak<PackFiles>| Some(&files.strong_count()) > holders.get(&files.as_ptr());
            stored.retain(|_, cell| files(cell).is_none_or(is_played));
        }
    }
}

/// Returns true if this is the edition of a pack that ships with Labcade, and so is public.
pub(crate) fn is_shipped(wanted: &str) -> bool {
    static EDITIONS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let packs = GAMES.iter().flat_map(|game| shipped(game.info().id));
        packs.map(|(_, files)| edition(&files)).collect()
    });
    EDITIONS.contains(wanted)
}

pub fn size_in_memory(files: &PackFiles) -> usize {
    files.files().map(|(_, bytes)| bytes.len()).sum::<usize>() + OVERHEAD_BYTES
}

fn edition(files: &PackFiles) -> String {
    let lines = files.files().map(|(path, bytes)| format!("{path}\n{}\n", content_hash(bytes)));
    format!("{:.12}", content_hash(lines.collect::<String>().as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, thread};

    use super::*;

    fn files(index: usize) -> (&'static dyn Game, PackFiles) {
        (GAMES[index], shipped(GAMES[index].info().id).next().unwrap().1)
    }

    #[test]
    fn loading_one_pack_delays_no_other_and_equal_packs_share_one_copy() {
        let (packs, (slow_game, slow), (game, quick)) =
            (LoadedPacks::default(), files(0), files(1));
        let version = |id: &str| StoredAt::Version(id.into());
        let ((began, has_begun), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
        thread::scope(|scope| {
            let read_slowly = move || {
                let _ = (began.send(()), released.recv());
                Ok(slow)
            };
            let first = scope.spawn(|| packs.get(version("slow"), slow_game, read_slowly));
            has_begun.recv().unwrap();
            let second =
                scope.spawn(|| packs.get(version("slow"), slow_game, || Err("read twice".into())));

            let places = [version("quick"), StoredAt::Contest("on quick".into())];
            let [one, other] =
                places.map(|it| packs.get(it, game, || Ok(quick.clone())).unwrap().pack);
            assert!(Arc::ptr_eq(&one.source, &other.source));
            packs.with_edition(one);

            drop(release);
            let [first, second] = [first, second].map(|it| it.join().unwrap().unwrap().pack);
            assert!(Arc::ptr_eq(&first.source, &second.source));
        });
    }
}
