//! One store for all nodes. JetStream puts the records in order, and each node applies them to a
//! SQLite file of its own. A snapshot of that file stands in for the records before it.

mod files;
mod follower;
mod manifest;
mod replays;

use std::{
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread::JoinHandle,
    time::Duration,
};

use bytes::Bytes;
use futures_util::StreamExt;
use labcade_game_api::pack::content_hash;
use labcade_storage::store::{
    Change, Log, NewFile, Record, RecordsListener, StoreError, coursework::CourseRecord,
};
use labcade_support::{lock, spawn};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{Notify, Semaphore},
    time::{sleep, timeout},
};

use follower::Follower;
use manifest::ClusterManifest;
use replays::SharedReplays;

use crate::{
    NodeConfig, Result,
    claims::{ClusterLock, EDIT_LOCK_KEY, try_claim},
    membership::Membership,
    nats::{Nats, RECORD_SUBJECT, REQUEST_TIMEOUT},
    retry::{LEADER_WAIT, retry},
    single_flight::{self, SingleFlight},
};

/// A message here tells the nodes about a new record sooner than they would poll for it.
const NEW_RECORD_SUBJECT: &str = "labcade.nudge";
/// This is long enough to fetch and apply the largest upload.
const APPLY_TIMEOUT: Duration = Duration::from_secs(30);
const LONG_RECORD_PREFIX: &str = "record.";
/// A file is whole in memory while it is uploaded.
const FILE_UPLOADS_AT_ONCE: usize = 4;
/// A new leader among NATS's servers can be behind this node for a moment. After this many checks
/// in a row, it has lost records for good.
const MAX_CHECKS_BEHIND: u64 = 6;
pub const CLUSTER_LOST: &str = "NATS has lost this cluster, or part of it; stop every node, empty \
     NATS's store, and found the cluster again on one node's data folder";

/// A message in the stream of records. These names are a stored format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LogEntry {
    Record(Box<Record>),
    Course(Box<CourseRecord>),
    /// The entry is too long for a message, and is in the object with this name.
    Long(String),
    /// The replay with this id is deleted.
    ReplayGone(String),
}

/// The store's [`Log`] in a cluster.
pub struct SharedStore {
    membership: Arc<Membership>,
    nats: Arc<Nats>,
    replays: SharedReplays,
    file_uploads: Semaphore,
    catch_ups: SingleFlight<Result<(), String>>,
    listener: OnceLock<RecordsListener>,
    /// The manifest as it was when this node joined.
    joined: OnceLock<ClusterManifest>,
    /// The sequence of the last record that this node has applied.
    position: AtomicU64,
    /// The number of checks in a row in which NATS was behind this node.
    checks_behind: AtomicU64,
    is_cluster_lost: AtomicBool,
    stop: Notify,
    follower_thread: Mutex<Option<JoinHandle<()>>>,
}

impl SharedStore {
    /// Makes the node's database and replays copies of the cluster's, or founds the cluster on
    /// them. This call blocks.
    pub fn join(membership: Arc<Membership>, config: &NodeConfig) -> Result<Arc<Self>> {
        let (catch_ups, requests) = single_flight::channel();
        let nats = membership.nats.clone();
        let runtime = nats.runtime.clone();
        let shared = Arc::new(Self {
            membership,
            replays: SharedReplays::new(nats.clone(), config.replays.clone()),
            nats,
            catch_ups,
            file_uploads: Semaphore::new(FILE_UPLOADS_AT_ONCE),
            listener: OnceLock::new(),
            joined: OnceLock::new(),
            position: AtomicU64::new(0),
            checks_behind: AtomicU64::new(0),
            is_cluster_lost: AtomicBool::new(false),
            stop: Notify::new(),
            follower_thread: Mutex::default(),
        });
        let weak = Arc::downgrade(&shared);
        config.replays.on_delete(move |id| {
            if let Some(shared) = weak.upgrade() {
                shared.delete_replay_everywhere(id);
            }
        });
        let join = async || Follower::join(shared.clone(), config).await;
        let follower = runtime.block_on(retry(LEADER_WAIT, join))?;
        config.store.share_through(Box::new(ClusterLog(shared.clone())));
        runtime.spawn(shared.clone().catch_up_on_notice());
        let thread = spawn("records", move || runtime.block_on(follower.run(requests)))?;
        *lock(&shared.follower_thread) = Some(thread);
        Ok(shared)
    }

    pub fn admin_token(&self) -> &str {
        self.joined.get().map_or("", |manifest| &manifest.admin_token)
    }

    /// Fails unless NATS still holds the cluster that this node joined, and every record that the
    /// node has applied. Otherwise others could write records under numbers that it has passed.
    pub async fn check_cluster(&self) -> Result<()> {
        let position = self.position.load(Ordering::Relaxed);
        let manifest = ClusterManifest::read(&self.nats).await?;
        let joined = self.joined.get().map(|it| &it.cluster);
        let mut is_lost = manifest.is_none_or(|(it, _)| Some(&it.cluster) != joined);
        if !is_lost && self.nats.records.get_info().await?.state.last_sequence < position {
            if self.checks_behind.fetch_add(1, Ordering::Relaxed) < MAX_CHECKS_BEHIND {
                return Err("NATS is behind this node".into());
            }
        } else if !self.has_lost_records() {
            self.checks_behind.store(0, Ordering::Relaxed);
        }
        is_lost |= self.has_lost_records();
        self.is_cluster_lost.store(is_lost, Ordering::Relaxed);
        if is_lost { Err(CLUSTER_LOST.into()) } else { Ok(()) }
    }

    pub fn is_cluster_lost(&self) -> bool {
        self.is_cluster_lost.load(Ordering::Relaxed)
    }

    /// Waits until this node has every change that any node had confirmed.
    pub async fn catch_up(&self) -> Result<()> {
        Ok(timeout(APPLY_TIMEOUT, self.catch_ups.request()).await???)
    }

    /// Catches up unless that is slow, since a reader prefers a slightly old answer to none.
    pub async fn catch_up_if_quick(&self) {
        if self.nats.is_reachable() {
            let _ = timeout(REQUEST_TIMEOUT, self.catch_up()).await;
        }
    }

    /// Stops the follower, and blocks until its thread has ended.
    pub fn stop(&self) {
        self.stop.notify_one();
        if let Some(thread) = lock(&self.follower_thread).take() {
            let _ = thread.join();
        }
    }

    /// Once this is true it stays so, even if other nodes then write enough records to hide the loss.
    fn has_lost_records(&self) -> bool {
        self.checks_behind.load(Ordering::Relaxed) > MAX_CHECKS_BEHIND
    }

    fn notify_listener(&self, may_have_erased: bool) {
        if let Some(listener) = self.listener.get() {
            listener(may_have_erased);
        }
    }

    async fn catch_up_on_notice(self: Arc<Self>) -> Result<()> {
        let mut notices = self.nats.client.subscribe(NEW_RECORD_SUBJECT).await?;
        while notices.next().await.is_some() {
            drop(self.catch_ups.request());
        }
        Ok(())
    }

    async fn append(&self, entry: &LogEntry) -> Result<()> {
        let mut bytes = serde_json::to_vec(entry)?;
        let id = match entry {
            LogEntry::Record(record) => Some(&record.id),
            LogEntry::Course(record) => Some(&record.id),
            LogEntry::Long(_) | LogEntry::ReplayGone(_) => None,
        };
        if let Some(id) = id.filter(|_| bytes.len() > self.nats.max_message_bytes()) {
            let name = format!("{LONG_RECORD_PREFIX}{id}");
            self.nats.store.put(&name, &bytes).await?;
            bytes = serde_json::to_vec(&LogEntry::Long(name))?;
        }
        self.nats.jetstream.publish(RECORD_SUBJECT, bytes.into()).await?.await?;
        Ok(self.nats.client.publish(NEW_RECORD_SUBJECT, Bytes::new()).await?)
    }

    /// Has every node delete a replay. This call blocks only while NATS answers, and the deletion
    /// is tried again in the background until it succeeds.
    fn delete_replay_everywhere(self: Arc<Self>, id: &str) {
        let (shared, id) = (self.clone(), id.to_owned());
        let deleting = self.nats.runtime.spawn(async move {
            let attempt = async || {
                shared.nats.replays.remove(&id).await?;
                shared.append(&LogEntry::ReplayGone(id.clone())).await
            };
            while !shared.nats.is_reachable() || attempt().await.is_err() {
                sleep(REQUEST_TIMEOUT).await;
            }
        });
        let _ = self.nats.block_on(async { Ok(timeout(REQUEST_TIMEOUT, deleting).await??) });
    }
}

/// The handle through which the store calls a [`SharedStore`].
struct ClusterLog(Arc<SharedStore>);

impl Log for ClusterLog {
    fn commit(&self, record: Record) -> Result<(), StoreError> {
        let shared = self.0.clone();
        let replay = match &record.change {
            Change::Match(finished) if shared.nats.is_reachable() => {
                shared.replays.to_object(&finished.facts.id)
            }
            _ => None,
        };
        self.0.nats.block_on(async move {
            // A result links to its replay, so the replay is uploaded first.
            if let Some(replay) = replay {
                shared.replays.upload(replay).await?;
            }
            shared.append(&LogEntry::Record(record.into())).await?;
            shared.catch_up().await
        })
    }

    fn commit_course(
        &self,
        record: CourseRecord,
        file: Option<&NewFile>,
    ) -> Result<(), StoreError> {
        let shared = self.0.clone();
        let file = file.map(|file| (file.id().to_owned(), file.path().to_owned()));
        self.0.nats.block_on(async move {
            if let Some((id, path)) = file {
                let _turn = shared.file_uploads.acquire().await?;
                files::upload(&shared.nats, &id, &path).await?;
            }
            shared.append(&LogEntry::Course(record.into())).await?;
            shared.catch_up().await
        })
    }

    fn note(&self, record: Record) {
        if self.0.nats.is_reachable() {
            let (shared, entry) = (self.0.clone(), LogEntry::Record(record.into()));
            self.0.nats.runtime.spawn(async move { shared.append(&entry).await });
        }
    }

    fn lock_edits(&self) -> Result<Box<dyn Send>, StoreError> {
        let shared = self.0.clone();
        self.0.nats.block_on(async move {
            let lock = ClusterLock::acquire(&shared.membership, EDIT_LOCK_KEY).await?;
            shared.catch_up().await?;
            Ok(Box::new(lock) as Box<dyn Send>)
        })
    }

    fn claim(&self, name: &str) -> bool {
        let (membership, key) = (self.0.membership.clone(), content_hash(name.as_bytes()));
        matches!(
            self.0.nats.block_on(async move { try_claim(&membership, &key).await }),
            Ok(Some(_))
        )
    }

    fn is_leader(&self) -> bool {
        self.0.membership.is_leader()
    }

    fn on_records(&self, listener: RecordsListener) {
        let _ = self.0.listener.set(listener);
    }
}
