//! Finds rooms whose node has died or stopped, and goes on with them from their journals.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, future::join_all, stream};
use labcade_game_api::pack::PackFiles;
use labcade_match::{MatchHeader, journal::Recovered};
use labcade_storage::{
    catalog::Catalog,
    journal::{JournaledMatch, open_matches},
    recovery::recover,
    replays::{ReplayRecorder, Replays},
};
use labcade_support::lock;
use tokio::{
    sync::Notify,
    task::{JoinSet, spawn_blocking},
    time::{sleep, timeout},
};

use super::{
    OwnedRooms,
    appender::{AppendQueue, JournalAppender},
    journal::JournalTail,
};
use crate::{
    Result,
    extension::TickMessage,
    membership::{LastHeard, Membership, Owner, heartbeat_interval},
    nats::read_key,
    settings::GlobalSettings,
};

const TAILS_AT_ONCE: usize = 64;
/// Each group of this many rooms is playing again before the next group is read.
const ROOMS_AT_ONCE: usize = 32;
const CLEAN_UP_EVERY: Duration = Duration::from_secs(10);

/// The packs that one takeover has downloaded, by their hashes.
type FetchedPacks = tokio::sync::Mutex<HashMap<String, PackFiles>>;

/// A room that no living node owns.
struct Orphan {
    code: String,
    tail: JournalTail,
    /// The revision of the owner's key when it was judged dead.
    owner_revision: Option<u64>,
    owner_last_heard: LastHeard,
    is_assigned_here: bool,
}

pub struct Takeover {
    membership: Arc<Membership>,
    rooms: Arc<OwnedRooms>,
    settings: Arc<GlobalSettings>,
    catalog: Arc<Catalog>,
    replays: Replays,
    check_now: Notify,
    may_have_orphans: AtomicBool,
    in_progress: AtomicUsize,
    tasks: Mutex<JoinSet<()>>,
}

impl Takeover {
    pub fn new(
        rooms: Arc<OwnedRooms>,
        settings: Arc<GlobalSettings>,
        catalog: Arc<Catalog>,
        replays: Replays,
    ) -> Self {
        Self {
            membership: rooms.membership.clone(),
            rooms,
            settings,
            catalog,
            replays,
            check_now: Notify::new(),
            may_have_orphans: AtomicBool::new(true),
            in_progress: AtomicUsize::new(0),
            tasks: Mutex::default(),
        }
    }

    /// Returns true if no room is without an owner or on its way to this node.
    pub fn is_settled(&self) -> bool {
        !self.may_have_orphans.load(Ordering::Relaxed)
            && self.in_progress.load(Ordering::Relaxed) == 0
    }

    /// Checks for orphans at every heartbeat, until it is cancelled.
    pub async fn run(self: Arc<Self>) {
        let mut cleaned_at = Instant::now();
        loop {
            let _ = timeout(heartbeat_interval(), self.check_now.notified()).await;
            if !self.membership.nats.is_connected() || self.check().await.is_err() {
                self.may_have_orphans.store(true, Ordering::Relaxed);
                sleep(heartbeat_interval() / 5).await;
            } else if cleaned_at.elapsed() >= labcade_support::timeout(CLEAN_UP_EVERY) {
                cleaned_at = Instant::now();
                let _ = self.rooms.packs.remove_unpinned().await;
                if self.membership.is_leader() {
                    let _ = self.remove_packs_of_dead_nodes().await;
                }
            }
        }
    }

    /// Reads the nodes' keys after one has come or gone, and brings the next check forward.
    pub async fn check_soon(&self) -> Result<()> {
        self.may_have_orphans.store(true, Ordering::Relaxed);
        self.membership.refresh().await?;
        self.check_now.notify_one();
        Ok(())
    }

    /// Looks for orphans once, and starts to take over those that are assigned to this node.
    pub async fn check(self: &Arc<Self>) -> Result<()> {
        let recorder = self.rooms.recorder()?;
        self.membership.refresh().await?;
        self.settings.catch_up(&self.membership).await;
        let mut orphans = self.find_orphans().await?;
        self.may_have_orphans.store(!orphans.is_empty(), Ordering::Relaxed);
        orphans.retain(|orphan| orphan.is_assigned_here && self.membership.nats.is_reachable());
        let with_queue = |orphan: Orphan| Some((self.rooms.add(&orphan.code)?, orphan));
        let orphans: Vec<_> = orphans.into_iter().filter_map(with_queue).collect();
        if !orphans.is_empty() {
            self.in_progress.fetch_add(1, Ordering::Relaxed);
            let (this, mut tasks) = (self.clone(), lock(&self.tasks));
            while tasks.try_join_next().is_some() {}
            tasks.spawn(async move {
                this.take_over(orphans, recorder).await;
                this.in_progress.fetch_sub(1, Ordering::Relaxed);
            });
        }
        Ok(())
    }

    /// Cancels the takeovers that are in progress.
    pub async fn cancel(&self) {
        let mut tasks = std::mem::take(&mut *lock(&self.tasks));
        tasks.shutdown().await;
    }

    /// Returns true if some of this node's former rooms have no new owner yet.
    pub async fn has_orphans_of(&self, incarnation: &str) -> Result<bool> {
        Ok(self.find_orphans().await?.iter().any(|orphan| orphan.tail.owner == incarnation))
    }

    async fn find_orphans(&self) -> Result<Vec<Orphan>> {
        let Membership { nats, incarnation, .. } = &*self.membership;
        let mut codes = nats.rooms_with_journals().await?;
        let mut owned: HashSet<_> = self.rooms.codes().into_iter().collect();
        owned.extend(self.membership.view().living().flat_map(|(_, peer)| peer.rooms.clone()));
        codes.retain(|code| !owned.contains(code));
        let tails = stream::iter(codes).map(|code| async move {
            Result::<_>::Ok(nats.journal_tail(&code).await?.map(|tail| (code, tail)))
        });
        let tails: Vec<_> = tails.buffer_unordered(TAILS_AT_ONCE).try_collect().await?;
        let view = self.membership.view();
        let orphans = tails.into_iter().flatten().filter_map(|(code, tail)| {
            let is_assigned_here = match &tail.owner {
                _ if tail.released => view.is_assigned(incarnation, &code, Owner::Stopped),
                // An append that this node gave up on can still have been stored.
                owner if owner == incarnation => true,
                owner if view.is_alive(owner) => return None,
                owner => view.is_dead(owner) && view.is_assigned(incarnation, &code, Owner::Dead),
            };
            let (owner_revision, owner_last_heard) =
                (view.revision(&tail.owner), view.last_heard(&tail.owner));
            Some(Orphan { code, tail, owner_revision, owner_last_heard, is_assigned_here })
        });
        Ok(orphans.collect())
    }

    async fn take_over(
        self: &Arc<Self>,
        orphans: Vec<(Arc<AppendQueue>, Orphan)>,
        recorder: ReplayRecorder,
    ) {
        let packs = Arc::new(FetchedPacks::default());
        let owners = orphans.iter().map(|(_, it)| (it.code.clone(), it.owner_last_heard));
        let owners = Arc::new(owners.collect::<HashMap<_, _>>());
        for group in orphans.chunks(ROOMS_AT_ONCE) {
            let claims =
                group.iter().map(|(queue, it)| self.try_claim(queue, it, &packs, &recorder));
            let matches = join_all(claims).await.into_iter().flatten().collect();
            let (this, packs, recorder) = (self.clone(), packs.clone(), recorder.clone());
            let recovered = spawn_blocking(move || this.recover(matches, &packs, &recorder)).await;
            let message = TickMessage::TakeOver(recovered.unwrap_or_default(), owners.clone());
            let _ = self.rooms.tick.send_and_wait(message).await;
        }
    }

    /// Returns an orphan's open matches if it becomes this node's, and otherwise none.
    async fn try_claim(
        &self,
        queue: &Arc<AppendQueue>,
        orphan: &Orphan,
        packs: &FetchedPacks,
        recorder: &ReplayRecorder,
    ) -> Vec<JournaledMatch> {
        let code = &orphan.code;
        match self.claim(queue, orphan, packs, recorder).await {
            Ok(Some(matches)) => {
                tracing::info!("the room {code} goes on on this node");
                return matches;
            }
            Ok(None) => {}
            Err(error) => tracing::warn!("cannot take over the room {code} yet: {error}"),
        }
        self.rooms.remove(code);
        Vec::new()
    }

    /// Reads a journal and makes it this node's. Returns `None` if another node has it after all,
    /// or if it has no open match.
    async fn claim(
        &self,
        queue: &Arc<AppendQueue>,
        Orphan { code, tail, owner_revision, .. }: &Orphan,
        packs: &FetchedPacks,
        recorder: &ReplayRecorder,
    ) -> Result<Option<Vec<JournaledMatch>>> {
        let Membership { nats, incarnation, .. } = &*self.membership;
        let matches = open_matches(&nats.read_journal(code, tail.sequence).await?);
        let mut pins = Vec::new();
        for JournaledMatch { header, .. } in &matches {
            pins.push(match self.fetch_pack(&tail.owner, header, packs).await? {
                Some(files) => Some(self.rooms.packs.pin(&header.pack_hash, &files).await?),
                None => None,
            });
        }
        // An owner that comes back writes its key, then appends, and only then plays. So either
        // this finds its key changed, or one of the two appends is refused.
        if !tail.released && tail.owner != *incarnation {
            let revision = read_key(&nats.nodes, &tail.owner).await?.map(|key| key.sequence);
            if revision.is_some() && revision != *owner_revision {
                return Ok(None);
            }
        }
        // The newline ends any line that the owner left half written.
        let (after, newline) = (self.rooms.tail(tail.sequence), Bytes::from_static(b"\n"));
        let Some(sequence) = nats.append(code, &after, newline).await? else { return Ok(None) };
        if matches.is_empty() {
            return nats.trim_journal(code, sequence + 1).await.map(|()| None);
        }
        let mut appender = JournalAppender::new(
            self.rooms.clone(),
            code,
            queue.clone(),
            sequence,
            recorder.clone(),
        );
        matches.iter().zip(pins).for_each(|(it, pin)| appender.inherit(&it.header.id, pin));
        appender.start();
        Ok(Some(matches))
    }

    async fn fetch_pack(
        &self,
        owner: &str,
        header: &MatchHeader,
        packs: &FetchedPacks,
    ) -> Result<Option<PackFiles>> {
        let mut packs = packs.lock().await;
        if !packs.contains_key(&header.pack_hash)
            && let Some(files) = self.rooms.packs.fetch(owner, header).await?
        {
            packs.insert(header.pack_hash.clone(), files);
        }
        Ok(packs.get(&header.pack_hash).cloned())
    }

    /// Simulates the matches again. This call blocks.
    fn recover(
        &self,
        matches: Vec<JournaledMatch>,
        packs: &FetchedPacks,
        recorder: &ReplayRecorder,
    ) -> Vec<Recovered> {
        // A crash of this node may have left part of a replay, which must not pass for the whole.
        for unfinished in matches.iter().filter(|it| !it.is_stored()) {
            self.replays.discard(&unfinished.header.id);
        }
        let files_of = |header: &MatchHeader| {
            let mut files = packs.blocking_lock().get(&header.pack_hash)?.clone();
            files.entry.clone_from(&header.entry);
            Some(files)
        };
        recover(matches, files_of, &self.catalog, &self.replays, recorder)
    }

    /// A dead node's packs are needed for as long as any room is without an owner.
    async fn remove_packs_of_dead_nodes(&self) -> Result<()> {
        let names = self.rooms.packs.of_dead_nodes().await?;
        if self.find_orphans().await?.is_empty() {
            for name in names {
                self.membership.nats.packs.remove(&name).await?;
            }
        }
        Ok(())
    }
}
