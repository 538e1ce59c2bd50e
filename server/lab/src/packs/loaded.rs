//! Keeps uploaded packs loaded, so that a class's joins share one copy.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, LazyLock, Weak},
};

use labcade_game_api::pack::{Pack, PackFiles, content_hash};
use labcade_games::{GAMES, pack::shipped};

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

#[derive(Default)]
pub struct LoadedPacks {
    /// The uploaded packs, by the id of their version.
    uploads: HashMap<String, PackEdition>,
    upload_bytes: usize,
    /// The editions of the catalog's packs, which would be slow to compute at each join.
    catalog_editions: Vec<(Weak<PackFiles>, String)>,
}

impl LoadedPacks {
    pub fn upload(&self, version: &str) -> Option<PackEdition> {
        self.uploads.get(version).cloned()
    }

    pub fn insert_upload(&mut self, version: &str, pack: Pack) -> PackEdition {
        let bytes = size_in_memory(&pack.source);
        if self.upload_bytes + bytes > MAX_LOADED_BYTES {
            // A pack that is being played stays, or each later room would load its own copy.
            self.retain(|_, pack| Arc::strong_count(&pack.source) > 1);
        }
        self.upload_bytes += bytes;
        let loaded = PackEdition { edition: edition(&pack.source), pack };
        self.uploads.insert(version.into(), loaded.clone());
        loaded
    }

    /// Keeps the uploads for whose version's id and pack `keeps` returns true.
    pub fn retain(&mut self, keeps: impl Fn(&str, &Pack) -> bool) {
        self.uploads.retain(|version, loaded| keeps(version, &loaded.pack));
        self.upload_bytes = self.uploads.values().map(|it| size_in_memory(&it.pack.source)).sum();
    }

    /// Adds its edition to a pack from the catalog.
    pub fn with_edition(&mut self, pack: Pack) -> PackEdition {
        let editions = &mut self.catalog_editions;
        editions.retain(|(files, _)| files.strong_count() > 0);
        let known = editions.iter().find(|(files, _)| files.as_ptr() == Arc::as_ptr(&pack.source));
        if let Some((_, edition)) = known {
            return PackEdition { pack, edition: edition.clone() };
        }
        let edition = edition(&pack.source);
        editions.push((Arc::downgrade(&pack.source), edition.clone()));
        PackEdition { pack, edition }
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

fn size_in_memory(files: &PackFiles) -> usize {
    files.files().map(|(_, bytes)| bytes.len()).sum::<usize>() + OVERHEAD_BYTES
}

fn edition(files: &PackFiles) -> String {
    let lines = files.files().map(|(path, bytes)| format!("{path}\n{}\n", content_hash(bytes)));
    format!("{:.12}", content_hash(lines.collect::<String>().as_bytes()))
}
