//! Fetches a pack's pictures, and a program's pictures and sounds, when scenes name them.

use std::collections::{BTreeMap, BTreeSet};

use labcade_shared::{Name, replay::Replay, timeline::Seconds};

use crate::{
    Client,
    http::{PendingRequest, escape},
};

/// The most requests at one time, so that a page of many pictures does not crowd out play.
const MAX_DOWNLOADS: usize = 4;
/// The wait before asking again for a picture whose download failed.
const RETRY: Seconds = 5.0;

#[derive(Default)]
pub(crate) struct PictureDownloads {
    /// The hashes of the pictures that have been handed over, or that cannot be fetched.
    settled: BTreeSet<Name>,
    downloads: BTreeMap<Name, Option<PendingRequest>>,
    retry_at: BTreeMap<Name, Seconds>,
}

impl PictureDownloads {
    /// Forgets all but some hashes. A program can replace its assets without end, so front ends
    /// keep only those that its scene lists.
    pub fn keep_only<'a>(&mut self, hashes: impl Iterator<Item = &'a str>) {
        let hashes: BTreeSet<_> = hashes.collect();
        self.settled.retain(|hash| hashes.contains(hash.as_str()));
        self.downloads.retain(|hash, _| hashes.contains(hash.as_str()));
    }

    /// Asks for some hashes in order, and returns the files that have arrived since the last call. A replay's
    /// own are preferred to the server's.
    pub fn take<'a>(
        &mut self,
        hashes: impl Iterator<Item = &'a str>,
        replay: Option<&Replay>,
        server: Option<&Client>,
        now: Seconds,
    ) -> Vec<(Name, Vec<u8>)> {
        let mut ready = Vec::new();
        for (hash, download) in &mut self.downloads {
            match PendingRequest::take(download) {
                Some(Ok(bytes)) => ready.push((hash.clone(), bytes)),
                Some(Err(_)) => drop(self.retry_at.insert(hash.clone(), now + RETRY)),
                None => {}
            }
        }
        self.downloads.retain(|_, download| download.is_some());
        self.retry_at.retain(|_, at| now < *at);
        self.settled.extend(ready.iter().map(|(hash, _)| hash.clone()));

        for hash in hashes {
            if self.settled.contains(hash) || self.downloads.contains_key(hash) {
                continue;
            }
            match (replay.and_then(|replay| replay.picture(hash)), server) {
                (None, Some(client)) => {
                    if self.downloads.len() < MAX_DOWNLOADS && !self.retry_at.contains_key(hash) {
                        let download = client.get(&format!("api/assets/{}", escape(hash)));
                        self.downloads.insert(hash.into(), Some(download));
                    }
                }
                (bytes, _) => {
                    self.settled.insert(hash.into());
                    ready.extend(bytes.map(|bytes| (hash.into(), bytes)));
                }
            }
        }
        ready
    }
}
