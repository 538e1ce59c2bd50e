//! A file or folder named on the command line, which alone may refer to files outside itself.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use labcade_games::{
    game::Game,
    pack::{
        Finding, MAX_PACK_BYTES, MAX_PACK_FILES, Pack, Report, Source, file_name, guess_game,
        tidy_path,
    },
};

use super::{
    Links, bare_name, list_folder, pack_too_large, read_listed, read_single, read_within, too_large,
};
use crate::report::unknown_game;

/// How many folders above a file are searched for one that it names.
const FOLDERS_ABOVE: usize = 6;

/// A pack as the command line found it.
pub struct Named {
    pub game: &'static dyn Game,
    /// Its files, with all that they refer to.
    pub source: Source,
    /// The pack, if it loaded. No search has been run.
    pub pack: Option<Pack>,
    pub report: Report,
    /// Where each of the files is.
    pub paths: BTreeMap<String, PathBuf>,
}

impl Named {
    /// Loads a file or folder, fetching the files that it names until no more can be found.
    pub fn load(path: &Path, game: Option<&'static dyn Game>) -> Result<Self, Finding> {
        // A world is a folder, which its `world.txt` stands for.
        let is_world = path.is_file() && bare_name(path).eq_ignore_ascii_case("world.txt");
        let world = is_world.then(|| Self::load_as_named(folder_of(path), game).ok()).flatten();
        match world.filter(|world| world.game.info().id == "adventure") {
            Some(world) => Ok(world),
            None => Self::load_as_named(path, game),
        }
    }

    fn load_as_named(path: &Path, game: Option<&'static dyn Game>) -> Result<Self, Finding> {
        let (source, paths) = if path.is_dir() {
            let listed = list_folder(path, Links::Follow)?;
            let paths = listed.iter().map(|file| (file.name.clone(), path.join(&file.name)));
            (read_listed(&listed)?, paths.collect())
        } else {
            (read_single(path)?, BTreeMap::from([(tidy_path(&bare_name(path)), path.into())]))
        };
        let game = game.or_else(|| guess_game(&source));
        let game = game.ok_or_else(|| unknown_game(&bare_name(path)))?;
        let mut named = Self { game, source, pack: None, report: Report::default(), paths };
        loop {
            (named.pack, named.report) = Pack::load(game, named.source.clone());
            if !named.fetch_wanted()? {
                return Ok(named);
            }
        }
    }

    /// Says whether it found anything new.
    fn fetch_wanted(&mut self) -> Result<bool, Finding> {
        let known = self.paths.len();
        let used: usize = self.source.files().map(|(_, bytes)| bytes.len()).sum();
        let mut room = MAX_PACK_BYTES.saturating_sub(used);
        for finding in self.report.errors.iter().chain(&self.report.warnings) {
            let Some(wanted) = &finding.wanted else { continue };
            let name = tidy_path(&format!("{}/../{}", finding.file, wanted.trim()));
            if self.paths.contains_key(&name) {
                continue;
            }
            let from = self.paths.get(&finding.file);
            let Some(path) = from.and_then(|from| search(from, wanted)) else { continue };
            if self.paths.len() >= MAX_PACK_FILES {
                return Err(too_large(&path, "the pack is over the limit of 2,000 files"));
            }
            let bytes = read_within(&path, room)?.ok_or_else(|| pack_too_large(&path))?;
            room -= bytes.len();
            self.source.insert_beside(&finding.file, wanted, bytes);
            self.paths.insert(name, path);
        }
        Ok(self.paths.len() > known)
    }
}

/// Looks beside `from`, then beside each folder above it, then for the bare name beside it.
fn search(from: &Path, wanted: &str) -> Option<PathBuf> {
    let wanted = tidy_path(wanted.trim());
    let beside = folder_of(from);
    let whole = beside.canonicalize().ok()?;
    let above = whole.ancestors().skip(1).take(FOLDERS_ABOVE);
    let mut folders = [beside].into_iter().chain(above);
    folders
        .find_map(|folder| file_in_any_case(folder, &wanted))
        .or_else(|| file_in_any_case(beside, file_name(&wanted)))
}

fn file_in_any_case(folder: &Path, relative: &str) -> Option<PathBuf> {
    let descend = |folder: PathBuf, part: &str| {
        let exact = folder.join(part);
        if exact.exists() {
            return Some(exact);
        }
        let part = part.to_lowercase();
        let entries = fs::read_dir(&folder).ok()?.flatten();
        let alike = entries.filter(|it| it.file_name().to_string_lossy().to_lowercase() == part);
        alike.map(|entry| entry.path()).min()
    };
    relative.split('/').try_fold(folder.to_path_buf(), descend).filter(|path| path.is_file())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}
