//! Fetches the pictures of packs that only other nodes have loaded.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use labcade_support::lock;

use crate::requests::{PeerClient, PeerRequest};

/// A picture is kept long enough for a crowd that arrives together, but not past an erasure.
const PICTURE_LIFE: Duration = Duration::from_secs(10);
const MAX_CACHED_BYTES: usize = 64 << 20;

/// The pictures that were fetched lately, oldest first.
#[derive(Default)]
pub struct PictureCache(Mutex<VecDeque<Picture>>);

struct Picture {
    hash: String,
    bytes: Arc<[u8]>,
    fetched_at: Instant,
}

impl PictureCache {
    pub async fn get(&self, hash: &str, peers: &PeerClient) -> Option<Arc<[u8]>> {
        if let Some(bytes) = self.cached(hash) {
            return Some(bytes);
        }
        let answers = peers.ask_all(&PeerRequest::Picture(hash.into())).await;
        let bytes: Arc<[u8]> = answers.into_iter().flatten().find(|it| !it.is_empty())?.into();
        let mut pictures = lock(&self.0);
        let (hash, fetched_at) = (hash.into(), Instant::now());
        pictures.push_back(Picture { hash, bytes: bytes.clone(), fetched_at });
        while pictures.iter().map(|it| it.bytes.len()).sum::<usize>() > MAX_CACHED_BYTES {
            pictures.pop_front();
        }
        Some(bytes)
    }

    fn cached(&self, hash: &str) -> Option<Arc<[u8]>> {
        let mut pictures = lock(&self.0);
        pictures.retain(|picture| picture.fetched_at.elapsed() < PICTURE_LIFE);
        pictures.iter().find(|picture| picture.hash == hash).map(|picture| picture.bytes.clone())
    }
}
