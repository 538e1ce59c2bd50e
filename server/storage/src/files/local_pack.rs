//! Loads a file or folder that was named on the command line.
//!
//! Such a pack belongs to whoever runs the command, so it may refer to files outside itself. A pack
//! that the server offers may not.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use labcade_game_api::{
    game::Game,
    pack::{
        Finding, MAX_PACK_BYTES, MAX_PACK_FILES, Pack, PackFiles, Report, comparable_path,
        file_name, normalize_path,
    },
};
use labcade_games::{GAMES, pack::guess_game};

use super::{
    Symlinks, bare_name, is_archive, list_pack, pack_too_large, read_file_within, read_files,
    read_single, too_large, too_many_files, unpack,
};

use crate::report::unknown_game;

/// A file that another refers to is looked for in this many folders above that other.
const FOLDERS_ABOVE: usize = 6;

/// An archive is read whole into memory, with all that is then left out of its pack.
const MAX_ARCHIVE_BYTES: usize = 512 << 20;

/// The outcome of loading a file or folder, with what is needed to print its findings.
pub struct LocalPack {
    /// The game that was given, or else the one that recognised the files.
    pub game: &'static dyn Game,
    /// The pack's files, with every file that they refer to.
    pub files: PackFiles,
    /// The pack, if it loaded. The slow searches of `check` have not been run.
    pub pack: Option<Pack>,
    /// The errors, warnings and summary from loading.
    pub report: Report,
    /// The path on disk of each of `files`.
    pub paths: BTreeMap<String, PathBuf>,
}

impl LocalPack {
    /// Loads a file, folder or archive, with the files that it refers to. In a game whose packs are
    /// always folders, the main file stands for its whole folder.
    pub fn load(path: &Path, game: Option<&'static dyn Game>) -> Result<Self, Finding> {
        if GAMES.iter().any(|&game| is_main_file(path, game))
            && let Ok(folder) = Self::load_path(folder_of(path), game)
            && is_main_file(path, folder.game)
        {
            return Ok(folder);
        }
        Self::load_path(path, game)
    }

    fn load_path(path: &Path, game: Option<&'static dyn Game>) -> Result<Self, Finding> {
        let mut warnings = Vec::new();
        let (files, paths) = if path.is_dir() {
            let (entries, left_out) = list_pack(path, Symlinks::Follow)?;
            warnings.extend(left_out);
            let paths = entries.iter().map(|file| (file.name.clone(), path.join(&file.name)));
            (read_files(&entries)?, paths.collect())
        } else if let Some(archive) = read_archive(path)? {
            let unpacked = unpack(&bare_name(path), &archive)?;
            warnings = unpacked.warnings;
            let paths = unpacked.files.files().map(|(name, _)| (name.into(), path.join(name)));
            let paths = paths.collect();
            (unpacked.files, paths)
        } else {
            (read_single(path)?, BTreeMap::from([(normalize_path(&bare_name(path)), path.into())]))
        };
        let game = game.or_else(|| guess_game(&files));
        let game = game.ok_or_else(|| unknown_game(&bare_name(path)))?;
        let mut loaded = Self { game, files, pack: None, report: Report::default(), paths };
        // A file that is added may refer to others in turn.
        loop {
            (loaded.pack, loaded.report) = Pack::load(game, loaded.files.clone());
            if loaded.add_missing_files()? == 0 {
                loaded.report.warnings.extend(warnings);
                return Ok(loaded);
            }
        }
    }

    /// Looks on disk for the files that the report says are missing. Returns how many were added.
    fn add_missing_files(&mut self) -> Result<usize, Finding> {
        let files_before = self.paths.len();
        let used: usize = self.files.files().map(|(_, bytes)| bytes.len()).sum();
        let mut bytes_left = MAX_PACK_BYTES.saturating_sub(used);
        for finding in self.report.errors.iter().chain(&self.report.warnings) {
            let Some(wanted) = &finding.wanted else { continue };
            let name = normalize_path(&format!("{}/../{}", finding.file, wanted.trim()));
            if self.paths.contains_key(&name) {
                continue;
            }
            let from = self.paths.get(&finding.file);
            let Some(path) = from.and_then(|from| find_referenced_file(from, wanted)) else {
                continue;
            };
            if self.paths.len() >= MAX_PACK_FILES {
                return Err(too_many_files(&path));
            }
            let bytes =
                read_file_within(&path, bytes_left)?.ok_or_else(|| pack_too_large(&path))?;
            bytes_left -= bytes.len();
            self.files.insert_beside(&finding.file, wanted, bytes);
            self.paths.insert(name, path);
        }
        Ok(self.paths.len() - files_before)
    }
}

/// Reads a file if it starts as an archive does.
fn read_archive(path: &Path) -> Result<Option<Vec<u8>>, Finding> {
    let mut start = Vec::new();
    // A pipe can be read only once, so it is never taken for an archive.
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    if file.is_none_or(|file| file.take(512).read_to_end(&mut start).is_err())
        || !is_archive(&start)
    {
        return Ok(None);
    }
    let bytes = read_file_within(path, MAX_ARCHIVE_BYTES)?;
    bytes.ok_or_else(|| too_large(path, "the archive is over the limit of 512 MiB")).map(Some)
}

/// Returns true if `path` is the main file of one of this game's packs, going by its name.
fn is_main_file(path: &Path, game: &dyn Game) -> bool {
    let main_file = game.capabilities().folder_main_file;
    main_file.is_some_and(|name| bare_name(path).eq_ignore_ascii_case(name)) && path.is_file()
}

/// Finds the file that `from` calls `wanted`. It is looked for in the folder of `from`, then in
/// each folder above, and last by its bare name in the folder of `from`.
fn find_referenced_file(from: &Path, wanted: &str) -> Option<PathBuf> {
    let wanted = normalize_path(wanted.trim());
    let beside = folder_of(from);
    let absolute = beside.canonicalize().ok()?;
    let above = absolute.ancestors().skip(1).take(FOLDERS_ABOVE);
    let mut folders = [beside].into_iter().chain(above);
    folders
        .find_map(|folder| find_ignoring_case(folder, &wanted))
        .or_else(|| find_ignoring_case(beside, file_name(&wanted)))
}

fn find_ignoring_case(folder: &Path, relative: &str) -> Option<PathBuf> {
    let descend = |folder: PathBuf, part: &str| {
        let exact = folder.join(part);
        if exact.exists() {
            return Some(exact);
        }
        let part = comparable_path(part);
        let entries = fs::read_dir(&folder).ok()?.flatten();
        let matches =
            entries.filter(|entry| comparable_path(&entry.file_name().to_string_lossy()) == part);
        matches.map(|entry| entry.path()).min()
    };
    relative.split('/').try_fold(folder.to_path_buf(), descend).filter(|path| path.is_file())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}
