//! What is worked out once for a pack, however many matches play it.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, OnceLock, Weak},
};

use labcade_games::pack::{Pack, Source, content_hash, is_picture};
use labcade_shared::{
    Name,
    replay::{file_chunk, picture_chunk},
};

use crate::sync::lock;

/// A pack's hashes, and its files as replays hold them.
pub struct Bundle {
    /// Names the pack's exact files.
    pub hash: Name,
    /// The hash of each picture, by its file's name.
    pub picture_hashes: BTreeMap<String, Name>,
    picture_chunks: OnceLock<Vec<u8>>,
    file_chunks: OnceLock<Vec<u8>>,
}

impl Bundle {
    fn new(source: &Source) -> Self {
        let files = source.files().map(|(name, bytes)| (name.to_owned(), content_hash(bytes)));
        let mut hashes: BTreeMap<_, _> = files.collect();
        let hash = content_hash(&serde_json::to_vec(&hashes).unwrap_or_default());
        hashes.retain(|name, _| is_picture(name));
        let (picture_chunks, file_chunks) = Default::default();
        Self { hash, picture_hashes: hashes, picture_chunks, file_chunks }
    }

    pub fn picture_chunks(&self, source: &Source) -> &[u8] {
        self.picture_chunks.get_or_init(|| {
            let names: BTreeMap<_, _> = self.picture_hashes.iter().map(|(k, v)| (v, k)).collect();
            let chunk =
                |(hash, name): (&Name, &String)| Some(picture_chunk(hash, source.bytes(name)?));
            names.into_iter().filter_map(chunk).flatten().collect()
        })
    }

    /// The files that are not pictures.
    pub fn file_chunks(&self, source: &Source) -> &[u8] {
        self.file_chunks.get_or_init(|| {
            let files = source.files().filter(|(name, _)| !is_picture(name));
            files.flat_map(|(name, bytes)| file_chunk(name, bytes)).collect()
        })
    }
}

/// The bundles of the packs that are still in use.
#[derive(Default)]
pub struct Bundles(Mutex<Vec<(Weak<Source>, Arc<Bundle>)>>);

impl Bundles {
    pub fn of(&self, pack: &Pack) -> Arc<Bundle> {
        let mut bundles = lock(&self.0);
        bundles.retain(|(source, _)| source.strong_count() > 0);
        let source = Arc::downgrade(&pack.source);
        if let Some((_, bundle)) = bundles.iter().find(|(known, _)| known.ptr_eq(&source)) {
            return bundle.clone();
        }
        let bundle = Arc::new(Bundle::new(&pack.source));
        bundles.push((source, bundle.clone()));
        bundle
    }

    pub fn picture(&self, hash: &str) -> Option<Arc<[u8]>> {
        lock(&self.0).iter().find_map(|(source, bundle)| {
            let (name, _) = bundle.picture_hashes.iter().find(|(_, known)| *known == hash)?;
            source.upgrade()?.bytes(name).cloned()
        })
    }
}
