//! The packs under `--levels`, which are read again whenever their files change.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use labcade_game_api::{
    game::Game,
    pack::{Finding, PackFiles},
};
use labcade_games::pack::is_level_file;
use labcade_support::lock;

use crate::{
    files::{FileEntry, Symlinks, is_hidden, list_folder, read_files, read_single},
    report::printable,
};

use super::{LoadResult, load};

/// Some file systems keep times only this finely, so a newer file could change again and keep its
/// time of modification.
const FILE_TIME_RESOLUTION: Duration = Duration::from_secs(2);

/// The folder that `--levels` names, with a cache of the packs in it.
pub struct LevelsFolder {
    root: PathBuf,
    /// Each pack has its own lock, so that loading a large one delays only those who ask for it.
    cache: Mutex<BTreeMap<PathBuf, Arc<Mutex<Option<CachedPack>>>>>,
}

struct CachedPack {
    /// The folder's files when they were read. While the folder lists the same, they are not read
    /// again. This is `None` for a single file, or if any file was too new for its time to be trusted.
    entries: Option<Vec<FileEntry>>,
    /// The content that was read. While it stays the same, the pack is not loaded again.
    files: Result<PackFiles, Finding>,
    loaded: LoadResult,
}

impl LevelsFolder {
    pub fn new(root: PathBuf) -> Self {
        Self { root, cache: Mutex::default() }
    }

    /// Finds and loads one pack. An exact name is preferred to one that differs in letter case.
    pub fn pack(&self, game: &'static dyn Game, wanted: &str) -> Option<(String, LoadResult)> {
        let paths = self.pack_paths(game);
        let in_any_case =
            || paths.iter().find(|(name, _)| name.to_lowercase() == wanted.to_lowercase());
        let (name, path) = paths.get_key_value(wanted).or_else(in_any_case)?;
        Some((name.clone(), self.load_if_changed(game, path)))
    }

    /// Loads all of a game's packs, and drops deleted packs from the cache.
    pub fn packs(&self, game: &'static dyn Game) -> Vec<(String, LoadResult)> {
        lock(&self.cache).retain(|path, _| path.exists());
        let paths = self.pack_paths(game).into_iter();
        paths.map(|(name, path)| (name, self.load_if_changed(game, &path))).collect()
    }

    /// Lists a game's packs by name. Each is a folder, or else a single level file. Packs are only
    /// ever found in this list, so no name that a client sends becomes a path.
    fn pack_paths(&self, game: &dyn Game) -> BTreeMap<String, PathBuf> {
        let folders = visible_children(&self.root)
            .filter(|(name, _)| name.eq_ignore_ascii_case(game.info().id));
        let mut paths = BTreeMap::new();
        for (name, path) in folders.flat_map(|(_, folder)| visible_children(&folder)) {
            if path.is_dir() {
                paths.insert(name, path);
            } else if is_level_file(&name)
                && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
                && let Some((stem, _)) = name.rsplit_once('.')
            {
                paths.entry(stem.into()).or_insert(path);
            }
        }
        paths
    }

    fn load_if_changed(&self, game: &'static dyn Game, path: &Path) -> LoadResult {
        let slot = lock(&self.cache).entry(path.into()).or_default().clone();
        let mut slot = lock(&slot);
        let listing = path.is_dir().then(|| list_folder(path, Symlinks::StayInside));
        if let (Some(cached), Some(Ok(entries))) = (&*slot, &listing)
            && cached.entries.as_ref() == Some(entries)
        {
            return cached.loaded.clone();
        }
        let (entries, files) = match listing {
            Some(Ok(entries)) => {
                // Ages are judged before the read, so that an edit during it is noticed later.
                let is_trusted = entries.iter().all(is_old_enough_to_trust);
                let files = read_files(&entries);
                (is_trusted.then_some(entries), files)
            }
            Some(Err(finding)) => (None, Err(finding)),
            None => (None, read_single(path)),
        };
        let loaded = match slot.take() {
            Some(cached) if cached.files == files => cached.loaded,
            _ => load_and_log_errors(game, path, files.clone()),
        };
        *slot = Some(CachedPack { entries, files, loaded: loaded.clone() });
        loaded
    }
}

fn load_and_log_errors(
    game: &'static dyn Game,
    path: &Path,
    files: Result<PackFiles, Finding>,
) -> LoadResult {
    let loaded = files.map_err(|finding| vec![finding]).and_then(|files| load(game, files));
    if let Err(errors) = &loaded {
        for error in errors {
            let message = format!("skipping the pack {}: {error}", path.display());
            tracing::warn!("{}", printable(&message));
        }
    }
    loaded
}

/// Lists the name and path of everything in a folder that is not hidden.
fn visible_children(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let children =
        entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()));
    children.filter(|(name, _)| !is_hidden(name))
}

/// Returns true if any further change to the file is sure to change its time of modification.
fn is_old_enough_to_trust(file: &FileEntry) -> bool {
    let age = file.modified.and_then(|modified| SystemTime::now().duration_since(modified).ok());
    age.is_some_and(|age| age > FILE_TIME_RESOLUTION)
}
