//! Finds a game's sprite or sound by name, and gathers the files for a build.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{ArtError, Sound, Sprite, parse_sounds, parse_sprites, sprite::parse_into};

/// The sheet that is used for any name that a game's own sheet lacks.
pub const UI_SHEET: &str = "ui";

/// This character starts each sheet of a bundle, and is followed by the sheet's name. No art file
/// contains it.
const SHEET_MARK: char = '\u{1e}';

/// Sprites, sounds or anything made from them, by sheet and name. A sheet has its game's id as its
/// name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Library<T> {
    sheets: BTreeMap<String, BTreeMap<String, T>>,
}

impl<T> Default for Library<T> {
    fn default() -> Self {
        Self { sheets: BTreeMap::new() }
    }
}

impl<T> Library<T> {
    /// Adds an item, replacing any of that sheet and name.
    pub fn insert(&mut self, sheet: &str, name: &str, item: T) {
        self.sheets.entry(sheet.into()).or_default().insert(name.into(), item);
    }

    /// Finds the item with exactly this sheet and name.
    pub fn exact(&self, sheet: &str, name: &str) -> Option<&T> {
        self.sheets.get(sheet)?.get(name)
    }

    /// Finds a game's item, or else the `ui` sheet's.
    pub fn get(&self, game: &str, name: &str) -> Option<&T> {
        self.exact(game, name).or_else(|| self.exact(UI_SHEET, name))
    }

    /// Finds the first of `NAME.STATE.FACING`, `NAME.STATE`, `NAME.FACING` and `NAME`, in the
    /// game's sheet and then in `ui`. `state` and `facing` may be empty, so this also finds
    /// `TILE.top` and `KIND.CODE`.
    pub fn find(&self, game: &str, name: &str, state: &str, facing: &str) -> Option<&T> {
        let mut full = String::new();
        [game, UI_SHEET].into_iter().filter_map(|sheet| self.sheets.get(sheet)).find_map(|sheet| {
            [[state, facing], [state, ""], ["", facing], ["", ""]].into_iter().find_map(|parts| {
                name.clone_into(&mut full);
                for part in parts.into_iter().filter(|part| !part.is_empty()) {
                    full.extend([".", part]);
                }
                sheet.get(&full)
            })
        })
    }

    /// Lists every item with its sheet and name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, &T)> {
        self.sheets.iter().flat_map(|(sheet, items)| {
            items.iter().map(move |(name, item)| (sheet.as_str(), name.as_str(), item))
        })
    }

    fn unbundle(
        bundle: &str,
        parse: fn(&str, &str) -> Result<Vec<T>, ArtError>,
        name: fn(&T) -> String,
    ) -> Result<Self, ArtError> {
        let mut library = Self::default();
        for (sheet, text) in bundle.split(SHEET_MARK).filter_map(|part| part.split_once('\n')) {
            for item in parse(sheet, text)? {
                library.insert(sheet, &name(&item), item);
            }
        }
        Ok(library)
    }
}

impl Library<Sprite> {
    /// Reads what [`bundle_sprites`] wrote.
    pub fn sprites(bundle: &str) -> Result<Self, ArtError> {
        Self::unbundle(bundle, parse_sprites, |sprite| sprite.name.clone())
    }
}

impl Library<Sound> {
    /// Reads what [`bundle_sounds`] wrote.
    pub fn sounds(bundle: &str) -> Result<Self, ArtError> {
        Self::unbundle(bundle, parse_sounds, |sound| sound.name.clone())
    }
}

/// Reads the `.sprite` files of one folder, in name order.
pub fn read_sheet(folder: &Path) -> Result<Vec<Sprite>, ArtError> {
    let mut sheet = Vec::new();
    for (path, text) in files(folder, "sprite")? {
        parse_into(&mut sheet, &path.to_string_lossy(), &text)?;
    }
    Ok(sheet)
}

/// Checks each sheet in a folder such as `assets/sprites`, and joins them into a bundle for a build
/// script to embed.
pub fn bundle_sprites(folder: &Path) -> Result<String, ArtError> {
    let mut bundle = String::new();
    for sheet in entries(folder)?.iter().filter(|path| path.is_dir()) {
        read_sheet(sheet)?;
        start_sheet(&mut bundle, sheet);
        for (_, text) in files(sheet, "sprite")? {
            bundle.extend([text.trim_start_matches('\u{feff}'), "\n"]);
        }
    }
    Ok(bundle)
}

/// Checks each `.sound` file in a folder such as `assets/sounds`, and joins them into a bundle for
/// a build script to embed.
pub fn bundle_sounds(folder: &Path) -> Result<String, ArtError> {
    let mut bundle = String::new();
    for (path, text) in files(folder, "sound")? {
        parse_sounds(&path.to_string_lossy(), &text)?;
        start_sheet(&mut bundle, &path);
        bundle.push_str(&text);
    }
    Ok(bundle)
}

fn start_sheet(bundle: &mut String, path: &Path) {
    bundle.push(SHEET_MARK);
    bundle.extend([&*path.file_stem().unwrap_or_default().to_string_lossy(), "\n"]);
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, ArtError> {
    let listing = fs::read_dir(folder).map_err(|error| unreadable(folder, error))?;
    let mut paths: Vec<_> = listing.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

fn files(folder: &Path, extension: &str) -> Result<Vec<(PathBuf, String)>, ArtError> {
    let wanted = |path: &PathBuf| path.extension().is_some_and(|found| found == extension);
    let read = |path: PathBuf| match fs::read_to_string(&path) {
        Ok(text) => Ok((path, text)),
        Err(error) => Err(unreadable(&path, error)),
    };
    entries(folder)?.into_iter().filter(wanted).map(read).collect()
}

fn unreadable(path: &Path, error: std::io::Error) -> ArtError {
    ArtError::new(&path.to_string_lossy(), 1, error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_exact_name_is_found_and_a_games_own_comes_first() {
        let mut library = Library::default();
        for name in ["frog", "frog.left", "frog.dying", "frog.dying.up"] {
            library.insert("pond", name, name);
        }
        library.insert(UI_SHEET, "frog.idle", "the ui's frog");
        library.insert(UI_SHEET, "heart", "the ui's heart");
        let find = |name, state, facing| library.find("pond", name, state, facing).copied();
        assert_eq!(find("frog", "dying", "up"), Some("frog.dying.up"));
        assert_eq!(find("frog", "dying", "left"), Some("frog.dying"));
        assert_eq!(find("frog", "idle", "left"), Some("frog.left"));
        assert_eq!(find("frog", "idle", "up"), Some("frog"));
        assert_eq!(find("heart", "", ""), Some("the ui's heart"));
        assert_eq!(find("toad", "", ""), None);
    }
}
