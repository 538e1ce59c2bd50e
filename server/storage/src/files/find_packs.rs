//! Tells a folder of many packs, such as a class's, from one pack that has subfolders.

use std::{
    fs,
    path::{Path, PathBuf},
};

use labcade_game_api::{
    game::Likeness,
    pack::{Finding, MAX_FILE_BYTES, PackFiles, natural_order},
};
use labcade_games::{
    GAMES,
    pack::{is_fighter_file, is_level_file},
};

use super::{bare_name, is_hidden, read_file_within, too_large};

/// The search gives up after this many folders, so that it does not walk a whole disk.
const MAX_FOLDERS: usize = 100_000;
/// A pack is looked for this far down. Its own files may lie deeper.
const MAX_DEPTH: usize = 16;

/// The files that describe a whole pack, so that everything below them belongs to it.
const MAIN_FILES: &[&str] = &["config.json", "arena.json", "world.txt"];
/// The files and folders that mark the top of one program's source tree.
const PROJECT_MARKS: &[&str] = &["src", "build.gradle", "build.gradle.kts", "build.xml", "pom.xml"];
/// The usual names for parts of one pack or project. No person or pack is likely to have them.
#[rustfmt::skip]
const PART_NAMES: &[&str] = &[
    "assets", "automata", "backup", "backups", "bin", "boards", "build", "classes", "config",
    "data", "dist", "doc", "docs", "drafts", "examples", "gal", "images", "levels", "lib", "main",
    "maps", "node_modules", "old", "out", "pages", "pictures", "res", "resources", "shapes",
    "sounds", "sprites", "target", "test", "tests", "versus",
];

/// Lists the packs in and below a folder, in order of name. The list is empty if the path is a
/// file, or a folder that is best read as one pack.
///
/// A folder that lies among packs but holds none is listed too, so that a student who handed in
/// nothing usable is not passed over.
pub fn find_packs(path: &Path) -> Result<Vec<PathBuf>, Finding> {
    let mut search = Search { folders_seen: 0 };
    let packs = search.packs_in(path, 0);
    if search.folders_seen > MAX_FOLDERS {
        return Err(too_large(path, "there are over 100,000 folders to search for packs"));
    }
    Ok(if packs.len() > 1 { packs } else { Vec::new() })
}

struct Search {
    folders_seen: usize,
}

impl Search {
    fn packs_in(&mut self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        self.folders_seen += 1;
        if depth > MAX_DEPTH || self.folders_seen > MAX_FOLDERS {
            return Vec::new();
        }
        let entries = entries_of(folder);
        let is_main = |file: &&PathBuf| is_named(file, MAIN_FILES);
        if entries.iter().filter(is_main).any(|file| likeness(file) >= Likeness::Certain) {
            return vec![folder.into()];
        }
        let is_project = entries.iter().any(|entry| is_named(entry, PROJECT_MARKS));
        let (subfolders, mut levels): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.is_dir());
        levels.retain(|file| likeness(file) >= Likeness::Likely);
        let (mut with_packs, mut without) = (Vec::new(), Vec::new());
        for subfolder in subfolders {
            match self.packs_in(&subfolder, depth + 1) {
                packs if packs.is_empty() => without.push(subfolder),
                packs => with_packs.push((subfolder, packs)),
            }
        }

        match (&levels[..], &with_packs[..]) {
            ([], []) => return Vec::new(),
            _ if is_project => return vec![folder.into()],
            ([], _) if is_game_folder(folder) && (depth > 0 || with_packs.len() > 1) => {}
            ([], [(_, packs)]) => return packs.clone(),
            _ if has_separate_packs(folder, &with_packs) => {}
            _ => return vec![folder.into()],
        }
        without.retain(|it| !is_named(it, PART_NAMES) && !is_empty_game_folder(it));
        let below = with_packs.into_iter().flat_map(|(_, packs)| packs);
        let mut packs: Vec<_> = below.chain(levels).chain(without).collect();
        packs.sort_by(|a, b| natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
        packs
    }
}

/// Returns true if the subfolders that hold levels are packs of their own, and not parts of one.
fn has_separate_packs(folder: &Path, subfolders: &[(PathBuf, Vec<PathBuf>)]) -> bool {
    let named_freely = subfolders.iter().filter(|(it, _)| !is_named(it, PART_NAMES)).count();
    let least = if is_game_folder(folder) { 1 } else { 2 };
    named_freely >= least || subfolders.iter().any(|(_, packs)| packs.len() > 1)
}

/// Returns true for a folder that is named as `--levels` and a class's download name the folder of
/// one game's packs.
fn is_game_folder(folder: &Path) -> bool {
    is_named(folder, &["fighters"]) || GAMES.iter().any(|it| is_named(folder, &[it.info().id]))
}

fn is_empty_game_folder(folder: &Path) -> bool {
    is_game_folder(folder) && entries_of(folder).is_empty()
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    let name = bare_name(path);
    names.iter().any(|it| name.eq_ignore_ascii_case(it))
}

/// Lists what a folder holds, apart from hidden entries and links to a folder above. A folder that
/// cannot be read is reported when it is loaded.
fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let is_loop = |path: &Path| {
        let ends = || Some((path.canonicalize().ok()?, folder.canonicalize().ok()?));
        path.is_symlink() && ends().is_some_and(|(to, from)| from.starts_with(to))
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| !is_hidden(&bare_name(path)) && !is_loop(path)).collect()
}

/// Returns how much a file, taken alone, looks like a level or a fighter of any game.
fn likeness(file: &Path) -> Likeness {
    let name = bare_name(file);
    if !(is_level_file(&name) || is_fighter_file(&name)) || !file.is_file() {
        return Likeness::None;
    }
    let bytes = read_file_within(file, MAX_FILE_BYTES).ok().flatten().unwrap_or_default();
    let files = PackFiles::folder([(name, bytes)]);
    GAMES.iter().map(|game| game.recognises(&files)).max().unwrap_or(Likeness::None)
}
