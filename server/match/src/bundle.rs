//! The hashes and replay chunks of a pack, which are worked out once for all its matches.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, OnceLock, Weak},
};

use labcade_frames::Assets;
use labcade_game_api::pack::{Pack, PackFiles, content_hash, is_picture};
use labcade_shared::{
    Name,
    replay::{file_chunk, picture_chunk},
};
use labcade_support::lock;

/// A pack's hashes, and its files in the form that replays hold.
pub struct Bundle {
    /// The hash of all the pack's files.
    pub hash: Name,
    /// The hash of each picture, by its file's name.
    pub picture_hashes: BTreeMap<String, Name>,
    /// The pictures and sounds of a hosted game. Its program may add to them at any time.
    pub assets: Option<Assets>,
    picture_chunks: OnceLock<PackChunks>,
    file_chunks: OnceLock<PackChunks>,
}

/// Some of a pack's files, as chunks of a replay.
pub struct PackChunks {
    /// The chunks.
    pub bytes: Vec<u8>,
    /// The hash of the chunks.
    pub hash: Name,
}

impl FromIterator<Vec<u8>> for PackChunks {
    fn from_iter<Chunks: IntoIterator<Item = Vec<u8>>>(chunks: Chunks) -> Self {
        let bytes = Vec::from_iter(chunks).concat();
        Self { hash: content_hash(&bytes), bytes }
    }
}

impl Bundle {
    fn new(files: &PackFiles) -> Self {
        let hashes = files.files().map(|(name, bytes)| (name.to_owned(), content_hash(bytes)));
        let mut hashes: BTreeMap<_, _> = hashes.collect();
        let hash = content_hash(&serde_json::to_vec(&hashes).unwrap_or_default());
        hashes.retain(|name, _| is_picture(name));
        let (picture_chunks, file_chunks) = Default::default();
        Self { hash, picture_hashes: hashes, assets: None, picture_chunks, file_chunks }
    }

    /// Returns a replay chunk for each distinct picture. `files` must be this bundle's pack's.
    pub fn picture_chunks(&self, files: &PackFiles) -> &PackChunks {
        self.picture_chunks.get_or_init(|| {
            let names: BTreeMap<_, _> = self.picture_hashes.iter().map(|(k, v)| (v, k)).collect();
            let chunk =
                |(hash, name): (&Name, &String)| Some(picture_chunk(hash, files.bytes(name)?));
            names.into_iter().filter_map(chunk).collect()
        })
    }

    /// Returns a replay chunk for each file that is not a picture.
    pub fn file_chunks(&self, files: &PackFiles) -> &PackChunks {
        self.file_chunks.get_or_init(|| {
            let others = files.files().filter(|(name, _)| !is_picture(name));
            others.map(|(name, bytes)| file_chunk(name, bytes)).collect()
        })
    }
}

/// The bundles of the packs that are still loaded.
#[derive(Default)]
pub struct BundleCache(Mutex<Vec<(Weak<PackFiles>, BundleCell)>>);

/// Hashing a large pack takes a while, so only those who want that pack wait for it.
type BundleCell = Arc<OnceLock<Arc<Bundle>>>;

impl BundleCache {
    /// Returns a pack's bundle, making it if this is the pack's first match.
    pub fn of(&self, pack: &Pack) -> Arc<Bundle> {
        self.cell(pack).get_or_init(|| Arc::new(Bundle::new(&pack.source))).clone()
    }

    /// Returns the bundle of a hosted game's pack. Its assets can be found for as long as the pack
    /// is loaded.
    pub fn of_program(&self, pack: &Pack, assets: Assets) -> Arc<Bundle> {
        let bundle = || Arc::new(Bundle { assets: Some(assets), ..Bundle::new(&pack.source) });
        self.cell(pack).get_or_init(bundle).clone()
    }

    fn cell(&self, pack: &Pack) -> BundleCell {
        let mut bundles = lock(&self.0);
        bundles.retain(|(files, _)| files.strong_count() > 0);
        let files = Arc::downgrade(&pack.source);
        let known =
            bundles.iter().find(|(known, _)| known.ptr_eq(&files)).map(|(_, cell)| cell.clone());
        known.unwrap_or_else(|| {
            let cell = BundleCell::default();
            bundles.push((files, cell.clone()));
            cell
        })
    }

    /// Finds the picture with this hash in any pack that has a bundle.
    pub fn picture(&self, hash: &str) -> Option<Arc<[u8]>> {
        lock(&self.0).iter().find_map(|(files, bundle)| {
            let (files, bundle) = (files.upgrade()?, bundle.get()?);
            match bundle.picture_hashes.iter().find(|(_, known)| *known == hash) {
                Some((name, _)) => files.bytes(name).cloned(),
                None => bundle.assets.as_ref()?.get(hash),
            }
        })
    }
}
