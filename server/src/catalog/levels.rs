//! The packs under `--levels`, read again whenever their files change.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use labcade_games::{
    game::Game,
    pack::{Finding, Source, has_extension},
};

use super::{Loaded, load};
use crate::{
    files::{Links, Listed, is_hidden, list_folder, read_listed, read_single},
    report::printable,
    sync::lock,
};

/// File times are as coarse as this, so a file this new could change again unnoticed.
const SETTLING_TIME: Duration = Duration::from_secs(2);
/// A file of these kinds that lies in a game's folder is a pack of one level.
const LEVEL_EXTENSIONS: [&str; 3] = ["txt", "json", "tmx"];

pub struct LevelsFolder {
    root: PathBuf,
    /// Each pack has its own lock, so that a large one delays only those who ask for it.
    known: Mutex<BTreeMap<PathBuf, Arc<Mutex<Option<Known>>>>>,
}

struct Known {
    /// The files as they were listed, if a change to them is sure to show.
    listed: Option<Vec<Listed>>,
    source: Result<Source, Finding>,
    loaded: Loaded,
}

impl LevelsFolder {
    pub fn new(root: PathBuf) -> Self {
        Self { root, known: Mutex::default() }
    }

    /// One pack, whatever the letter case of its name.
    pub fn pack(&self, game: &'static dyn Game, wanted: &str) -> Option<(String, Loaded)> {
        let paths = self.paths(game);
        let alike = || paths.iter().find(|(name, _)| name.to_lowercase() == wanted.to_lowercase());
        let (name, path) = paths.get_key_value(wanted).or_else(alike)?;
        Some((name.clone(), self.current(game, path)))
    }

    pub fn packs(&self, game: &'static dyn Game) -> Vec<(String, Loaded)> {
        lock(&self.known).retain(|path, _| path.exists());
        let paths = self.paths(game).into_iter();
        paths.map(|(name, path)| (name, self.current(game, &path))).collect()
    }

    /// Packs are only ever found by listing, so no name that a client sends becomes a path.
    fn paths(&self, game: &dyn Game) -> BTreeMap<String, PathBuf> {
        let folders =
            entries(&self.root).filter(|(name, _)| name.eq_ignore_ascii_case(game.info().id));
        let mut paths = BTreeMap::new();
        for (name, path) in folders.flat_map(|(_, folder)| entries(&folder)) {
            let is_level = LEVEL_EXTENSIONS.iter().any(|kind| has_extension(&name, kind));
            let is_plain_file = path.symlink_metadata().is_ok_and(|it| it.is_file());
            if path.is_dir() {
                paths.insert(name, path);
            } else if let (Some((stem, _)), true) =
                (name.rsplit_once('.'), is_level && is_plain_file)
            {
                paths.entry(stem.into()).or_insert(path);
            }
        }
        paths
    }

    fn current(&self, game: &'static dyn Game, path: &Path) -> Loaded {
        let slot = lock(&self.known).entry(path.into()).or_default().clone();
        let mut slot = lock(&slot);
        let listed = path.is_dir().then(|| list_folder(path, Links::StayInside));
        if let (Some(known), Some(Ok(listed))) = (&*slot, &listed)
            && known.listed.as_ref() == Some(listed)
        {
            return known.loaded.clone();
        }
        let settled = listed.clone().and_then(Result::ok).filter(|it| it.iter().all(has_settled));
        let source = listed.map_or_else(|| read_single(path), |listed| read_listed(&listed?));
        let loaded = match slot.take() {
            Some(known) if known.source == source => known.loaded,
            _ => {
                let loaded = source.clone().map_err(|it| vec![it]).and_then(|it| load(game, it));
                for error in loaded.as_ref().err().into_iter().flatten() {
                    let message = format!("skipping the pack {}: {error}", path.display());
                    tracing::warn!("{}", printable(&message));
                }
                loaded
            }
        };
        slot.insert(Known { listed: settled, source, loaded }).loaded.clone()
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.map(|it| (it.file_name().to_string_lossy().into_owned(), it.path()));
    named.filter(|(name, _)| !is_hidden(name))
}

fn has_settled(file: &Listed) -> bool {
    let age = file.modified.and_then(|modified| SystemTime::now().duration_since(modified).ok());
    age.is_some_and(|age| age > SETTLING_TIME)
}
