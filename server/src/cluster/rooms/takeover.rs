//! Finding rooms whose node has died or stopped, and going on with them from their journals.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use labcade_games::pack::Source;
use tokio::{
    sync::Mutex,
    task::spawn_blocking,
    time::{sleep, timeout},
};

use super::{journal::Tip, keeper::Keeper, keepers::Tray};
use crate::{
    cluster::{
        Node, Outcome,
        nats::entry,
        presence::{BEAT, LastWord},
    },
    recording::{
        Opening, Recovered, Reels,
        journal::{Logged, open_matches},
        recover,
    },
    sync::lock,
};

const TIPS_AT_ONCE: usize = 64;
/// Each such group is playing again before the next is read.
const ROOMS_AT_ONCE: usize = 32;
const TIDY_EVERY: Duration = Duration::from_secs(10);

/// The packs that have been fetched, by their hash.
type Sources = Mutex<HashMap<String, Source>>;

/// A room whose journal no living node keeps.
pub struct Orphan {
    room: String,
    tip: Tip,
    /// Of its owner's key, when that was judged dead.
    owner_revision: Option<u64>,
    last_word: LastWord,
    falls_to_us: bool,
}

impl Orphan {
    pub fn was_of(&self, shift: &str) -> bool {
        self.tip.owner == shift
    }
}

impl Node {
    pub(in crate::cluster) async fn keep_watch(self: Arc<Self>, reels: Reels) {
        let mut tidied_at = Instant::now();
        loop {
            let _ = timeout(BEAT, self.look_now.notified()).await;
            if !self.nats.is_connected() || self.watch_once(&reels).await.is_err() {
                self.has_orphans.store(true, Ordering::Relaxed);
                sleep(BEAT / 5).await;
            } else if tidied_at.elapsed() >= TIDY_EVERY {
                tidied_at = Instant::now();
                let _ = self.remove_unused_packs().await;
                if self.leads() {
                    let _ = self.remove_packs_of_the_dead().await;
                }
            }
            self.records.set_leads(self.leads());
        }
    }

    pub(in crate::cluster) async fn watch_once(self: &Arc<Self>, reels: &Reels) -> Outcome<()> {
        self.look_for_peers().await?;
        self.adopt_missed_decrees().await;
        let mut orphans = self.find_orphans().await?;
        self.has_orphans.store(!orphans.is_empty(), Ordering::Relaxed);
        orphans.retain(|orphan| orphan.falls_to_us && self.nats.is_in_touch());
        let with_tray = |orphan: Orphan| Some((self.keepers.add(&orphan.room)?, orphan));
        let orphans: Vec<_> = orphans.into_iter().filter_map(with_tray).collect();
        if !orphans.is_empty() {
            self.takeovers.fetch_add(1, Ordering::Relaxed);
            let (node, reels) = (self.clone(), reels.clone());
            self.spawn(async move {
                node.take_over(orphans, reels).await;
                node.takeovers.fetch_sub(1, Ordering::Relaxed);
            });
        }
        Ok(())
    }

    pub(in crate::cluster) async fn find_orphans(&self) -> Outcome<Vec<Orphan>> {
        let mut rooms = self.nats.rooms_with_journals().await?;
        let mut kept: HashSet<_> = self.keepers.rooms().into_iter().collect();
        kept.extend(lock(&self.view).living().flat_map(|(_, peer)| peer.rooms.clone()));
        rooms.retain(|room| !kept.contains(room));
        let tips = stream::iter(rooms).map(|room| async move {
            Outcome::Ok(self.nats.tip(&room).await?.map(|tip| (room, tip)))
        });
        let tips: Vec<_> = tips.buffer_unordered(TIPS_AT_ONCE).try_collect().await?;
        let view = lock(&self.view);
        let orphans = tips.into_iter().flatten().filter_map(|(room, tip)| {
            let falls_to_us = match &tip.owner {
                _ if tip.released => view.falls_to(&self.shift, &room, false),
                // An append that was given up on can still have been stored.
                owner if *owner == self.shift => true,
                owner if view.is_alive(owner) => return None,
                owner => view.is_dead(owner) && view.falls_to(&self.shift, &room, true),
            };
            let (owner_revision, last_word) =
                (view.revision(&tip.owner), view.last_word(&tip.owner));
            Some(Orphan { room, tip, owner_revision, last_word, falls_to_us })
        });
        Ok(orphans.collect())
    }

    async fn take_over(self: &Arc<Self>, orphans: Vec<(Arc<Tray>, Orphan)>, reels: Reels) {
        let sources = Arc::new(Sources::default());
        let last_words = orphans.iter().map(|(_, it)| (it.room.clone(), it.last_word));
        let last_words = Arc::new(last_words.collect::<HashMap<_, _>>());
        let mut orphans = orphans.into_iter().peekable();
        while orphans.peek().is_some() {
            let claims = orphans.by_ref().take(ROOMS_AT_ONCE).map(|(tray, orphan)| {
                let (sources, reels) = (&sources, &reels);
                async move {
                    let claimed = self.claim(tray, &orphan, sources, reels).await;
                    let room = &orphan.room;
                    match &claimed {
                        Ok(Some(_)) => tracing::info!("the room {room} goes on on this node"),
                        Ok(None) => self.keepers.remove(room),
                        Err(error) => {
                            tracing::warn!("cannot take over the room {room} yet: {error}");
                            self.keepers.remove(room);
                        }
                    }
                    claimed.ok().flatten().unwrap_or_default()
                }
            });
            let logged =
                futures_util::future::join_all(claims).await.into_iter().flatten().collect();
            let (node, sources, reels) = (self.clone(), sources.clone(), reels.clone());
            let rebuilt = spawn_blocking(move || node.rebuild(logged, &sources, &reels)).await;
            let (recovered, last_words) = (rebuilt.unwrap_or_default(), last_words.clone());
            let _ =
                self.rooms.request(move |engine| engine.take_over(recovered, &last_words)).await;
        }
    }

    /// Reads a journal and makes it this node's. None if it is another's after all, or is spent.
    async fn claim(
        self: &Arc<Self>,
        tray: Arc<Tray>,
        orphan: &Orphan,
        sources: &Sources,
        reels: &Reels,
    ) -> Outcome<Option<Vec<Logged>>> {
        let Orphan { room, tip, owner_revision, .. } = orphan;
        let logged = open_matches(&self.nats.read_journal(room, tip.sequence).await?);
        let mut holds = Vec::new();
        for Logged { opening, .. } in &logged {
            holds.push(match self.source(&tip.owner, opening, sources).await? {
                Some(source) => Some(self.hold_pack(&opening.pack_hash, &source).await?),
                None => None,
            });
        }
        // An owner that comes back writes its key, then appends, and only then plays. So either
        // this finds its key changed, or one of the two appends is refused.
        if !tip.released && tip.owner != self.shift {
            let revision = entry(&self.nats.nodes, &tip.owner).await?.map(|entry| entry.sequence);
            if revision.is_some() && revision != *owner_revision {
                return Ok(None);
            }
        }
        // The line's end closes any line that the owner left half written.
        let own = Tip { sequence: tip.sequence, owner: self.shift.clone(), released: false };
        let Some(sequence) = self.nats.append(room, &own, Bytes::from_static(b"\n")).await? else {
            return Ok(None);
        };
        if logged.is_empty() {
            return self.nats.trim_journal(room, sequence + 1).await.map(|()| None);
        }
        let mut keeper = Keeper::new(self.clone(), room, tray, sequence, reels.clone());
        logged.iter().zip(holds).for_each(|(it, hold)| keeper.inherit(&it.opening.id, hold));
        keeper.start();
        Ok(Some(logged))
    }

    async fn source(
        &self,
        owner: &str,
        opening: &Opening,
        sources: &Sources,
    ) -> Outcome<Option<Source>> {
        let mut sources = sources.lock().await;
        if !sources.contains_key(&opening.pack_hash)
            && let Some(source) = self.fetch_pack(owner, opening).await?
        {
            sources.insert(opening.pack_hash.clone(), source);
        }
        Ok(sources.get(&opening.pack_hash).cloned())
    }

    /// Simulates matches again. It blocks.
    fn rebuild(&self, logged: Vec<Logged>, sources: &Sources, reels: &Reels) -> Vec<Recovered> {
        // What a crash of this node left of their replays must not be taken for the whole.
        let unfinished = logged.iter().filter(|logged| !logged.is_stored());
        unfinished.for_each(|logged| self.replays.discard(&logged.opening.id));
        let files = |opening: &Opening| {
            let mut source = sources.blocking_lock().get(&opening.pack_hash)?.clone();
            source.entry.clone_from(&opening.entry);
            Some(source)
        };
        recover(logged, files, &self.catalog, &self.replays, reels)
    }
}
