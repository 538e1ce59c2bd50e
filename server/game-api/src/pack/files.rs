//! Holds a pack's files in memory. A game's loader can read nothing else.

use std::{cmp::Ordering, collections::BTreeMap, sync::Arc};

use unicode_normalization::UnicodeNormalization;

use super::{Finding, MAX_FILE_BYTES, decode_text};

/// How many folders above a file are searched for one that it names.
const FOLDERS_ABOVE: usize = 6;
/// The folders that hold a repository's test data, or the copies that a build made.
const TEST_AND_BUILD_FOLDERS: [&str; 6] = ["test", "tests", "build", "bin", "out", "target"];

/// Files by their paths within a pack, with `/` between folders.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PackFiles {
    files: BTreeMap<String, Arc<[u8]>>,
    /// Maps each path, as [`comparable_path`] writes it, to the path itself.
    by_comparable: BTreeMap<String, String>,
    /// The one file that the user named, if they named a file and not a folder. Any other files are
    /// present because that one refers to them.
    pub entry: Option<String>,
}

impl PackFiles {
    /// Makes a pack of one file that the user named.
    pub fn single(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self { entry: Some(normalize_path(name)), ..Self::folder([(name, bytes)]) }
    }

    /// Makes a pack of a folder's files.
    pub fn folder(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Self {
        let mut pack = Self::default();
        for (name, bytes) in files {
            pack.insert(name.as_ref(), bytes.as_ref());
        }
        pack
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, name: &str, bytes: impl Into<Arc<[u8]>>) {
        let name = normalize_path(name);
        self.by_comparable.entry(comparable_path(&name)).or_insert_with(|| name.clone());
        self.files.insert(name, bytes.into());
    }

    /// Adds a file where [`PackFiles::find`] will find `wanted` from the file `from`.
    pub fn insert_beside(&mut self, from: &str, wanted: &str, bytes: impl Into<Arc<[u8]>>) {
        self.insert(&format!("{from}/../{}", wanted.trim()), bytes);
    }

    /// Lists every file, in order of path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Arc<[u8]>)> {
        self.files.iter().map(|(name, bytes)| (name.as_str(), bytes))
    }

    /// Lists the files that may be levels. That is the entry, if there is one. Otherwise it is
    /// every file with this extension in the topmost folder that has any, in natural order.
    pub fn candidates(&self, extension: &str) -> Vec<&str> {
        if let Some(entry) = &self.entry {
            return vec![entry];
        }
        let with_extension = || self.files.keys().filter(|name| has_extension(name, extension));
        let top = with_extension().min_by_key(|name| path_rank(name)).map(|name| folder_of(name));
        let mut names: Vec<_> = with_extension()
            .map(String::as_str)
            .filter(|name| Some(folder_of(name)) == top)
            .collect();
        names.sort_by(|a, b| natural_order(a, b));
        names
    }

    /// Finds the topmost file with this name, in any letter case, as [`path_rank`] orders them.
    pub fn topmost(&self, bare_name: &str) -> Option<&str> {
        self.named(bare_name).min_by_key(|name| path_rank(name))
    }

    /// Lists the files with this name, in any letter case.
    pub fn named(&self, bare_name: &str) -> impl Iterator<Item = &str> {
        let names = self.files.keys().map(String::as_str);
        names.filter(move |name| file_name(name).eq_ignore_ascii_case(bare_name))
    }

    /// Finds the file that the file `from` refers to as `wanted`. The path is tried from `from`'s
    /// folder, then from each folder above, and last by its file name alone. Backslashes, letter case
    /// and the way that accents are encoded make no difference.
    pub fn find(&self, from: &str, wanted: &str) -> Option<&str> {
        let wanted = normalize_path(wanted.trim());
        let above = (0..=FOLDERS_ABOVE.min(from.matches('/').count()))
            .map(|up| format!("{from}/../{}{wanted}", "../".repeat(up)));
        let bare = format!("{from}/../{}", file_name(&wanted));
        above.chain([bare]).find_map(|path| {
            let path = normalize_path(&path);
            let exact = self.files.get_key_value(&path).map(|(name, _)| name);
            exact.or_else(|| self.by_comparable.get(&comparable_path(&path))).map(String::as_str)
        })
    }

    /// Returns a file's bytes.
    pub fn bytes(&self, name: &str) -> Option<&Arc<[u8]>> {
        self.files.get(name)
    }

    /// Returns a file's text, as [`decode_text`] reads it.
    ///
    /// # Errors
    /// The code is `missing-file`, or `too-large` for a file over [`MAX_FILE_BYTES`].
    pub fn text(&self, name: &str) -> Result<String, Finding> {
        let bytes = self.bytes(name).ok_or_else(|| Finding::missing_file(name, None, name))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Finding::new(
                "too-large",
                name,
                None,
                "the file is over the limit of 1 MiB",
            ));
        }
        Ok(decode_text(bytes))
    }
}

/// Rewrites a path with `/` between folders, and resolves `.` and `..` where it can.
pub fn normalize_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// Writes a path so that it equals its other spellings. macOS stores an accent apart from its letter.
pub fn comparable_path(path: &str) -> String {
    path.to_lowercase().nfc().collect()
}

/// Orders files from the likeliest to be the pack's. Those of tests and builds come last, and
/// otherwise the topmost come first.
pub fn path_rank(path: &str) -> (usize, usize) {
    let is_listed =
        |folder: &&str| TEST_AND_BUILD_FOLDERS.iter().any(|it| it.eq_ignore_ascii_case(folder));
    (folder_of(path).split('/').filter(is_listed).count(), path.matches('/').count())
}

/// Returns the last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Returns all of a path but its last part.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Returns true if a path ends in a dot and this extension, in any letter case.
pub fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case(extension))
}

/// Compares names as a file manager does, so that `level2` comes before `Level10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn key(name: &str) -> Vec<String> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let runs = runs.map(|run| String::from_utf8_lossy(run).to_lowercase());
        let is_number = |run: &str| run.starts_with(|c: char| c.is_ascii_digit());
        runs.map(|run| if is_number(&run) { format!("{run:0>20}") } else { run }).collect()
    }
    key(a).cmp(&key(b)).then_with(|| a.cmp(b))
}

#[cfg(test)]
mod tests {
    use super::PackFiles;

    fn folder(names: &[&str]) -> PackFiles {
        PackFiles::folder(names.iter().map(|name| (name, "")))
    }

    #[test]
    fn a_named_file_is_found_beside_then_above_then_by_its_bare_name() {
        let from = "a/b/config.json";
        let places = ["a/b/maps/one.txt", "a/maps/one.txt", "maps/one.txt", "a/b/one.txt"];
        for first in 0..places.len() {
            assert_eq!(folder(&places[first..]).find(from, r".\Maps\ONE.txt"), Some(places[first]));
        }
        assert_eq!(folder(&["one.txt"]).find(from, "maps/one.txt"), None);
    }

    #[test]
    fn an_accent_is_found_whether_or_not_it_is_composed() {
        for (stored, wanted) in [("cle\u{301}.txt", "CLÉ.txt"), ("clé.txt", "cle\u{301}.txt")] {
            assert_eq!(folder(&[stored]).find("config.json", wanted), Some(stored));
        }
    }

    #[test]
    fn levels_come_from_the_topmost_folder_in_natural_order() {
        let pack = folder(&["p/L10.json", "p/l2.JSON", "p/notes.txt", "p/old/l1.json"]);
        assert_eq!(pack.candidates("json"), ["p/l2.JSON", "p/L10.json"]);
    }
}
