//! One store for all nodes. JetStream puts the records in order, and each node applies them to a
//! SQLite file of its own. A snapshot of that file stands in for the records before it.

mod charter;
mod follower;
mod replays;

use std::{
    path::Path,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread::JoinHandle,
    time::Duration,
};

use bytes::Bytes;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::{
    runtime::Handle,
    sync::Notify,
    time::{sleep, timeout},
};

use charter::Charter;
pub use charter::leave_folder;
use follower::Follower;
use replays::SharedReplays;

use super::{
    Outcome, block_on,
    nats::{Nats, PATIENCE, RECORD_SUBJECT},
    rounds::{self, Rounds},
};
use crate::{
    recording::{Faults, Replays},
    store::{Change, Log, Record, Store, StoreError},
    sync::{lock, spawn},
};

/// Tells the nodes that there is a new record, sooner than they would look.
const NUDGE_SUBJECT: &str = "labcade.nudge";
/// Time to fetch and apply the largest upload.
const APPLY_PATIENCE: Duration = Duration::from_secs(30);
const LONG_RECORD_PREFIX: &str = "record.";
/// A new leader among NATS's servers can be behind for a moment. After this many, it is for good.
const MOST_SHORTFALLS: u64 = 6;
pub const LOST: &str = "NATS has lost this cluster, or part of it; stop every node, empty NATS's \
     store, and found the cluster again on one node's data folder";

/// A message of the stream of records. It is a stored format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Record(Box<Record>),
    /// The name of the object that holds an entry too long for a message.
    Long(String),
    /// The replay with this id is deleted.
    ReplayGone(String),
}

/// Told of new records, and whether one may have erased a player.
type Listener = Box<dyn Fn(bool) + Send + Sync>;

pub struct Records {
    nats: Arc<Nats>,
    runtime: Handle,
    replays: SharedReplays,
    rounds: Rounds<Result<(), String>>,
    listener: OnceLock<Listener>,
    /// Whether this node takes the snapshots.
    leads: AtomicBool,
    /// The id of the cluster that this node has joined.
    cluster: OnceLock<String>,
    /// The last record that it has applied.
    position: AtomicU64,
    /// Checks in a row in which NATS had fewer.
    shortfalls: AtomicU64,
    is_lost: AtomicBool,
    stop: Notify,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Records {
    /// Makes `store` and `replays` copies of the cluster's, or founds the cluster on them. It blocks.
    pub fn join(
        nats: Arc<Nats>,
        data: &Path,
        store: Arc<Store>,
        replays: Replays,
        faults: Faults,
    ) -> Outcome<Arc<Self>> {
        let (rounds, askers) = rounds::channel();
        let records = Arc::new(Self {
            replays: SharedReplays::new(nats.clone(), replays.clone()),
            nats,
            runtime: Handle::current(),
            rounds,
            listener: OnceLock::new(),
            leads: AtomicBool::new(false),
            cluster: OnceLock::new(),
            position: AtomicU64::new(0),
            shortfalls: AtomicU64::new(0),
            is_lost: AtomicBool::new(false),
            stop: Notify::new(),
            thread: Mutex::default(),
        });
        let joining = Follower::join(records.clone(), data, store.clone(), faults);
        let follower = records.runtime.block_on(joining)?;
        store.share_through(Box::new(records.clone()));
        let weak = Arc::downgrade(&records);
        replays.on_delete(move |id| weak.upgrade().into_iter().for_each(|it| it.drop_replay(id)));
        let runtime = records.runtime.clone();
        let thread = spawn("records", move || runtime.block_on(follower.run(askers)))?;
        *lock(&records.thread) = Some(thread);
        records.runtime.spawn(records.clone().heed_nudges());
        Ok(records)
    }

    pub fn listen(&self, listener: Listener) {
        let _ = self.listener.set(listener);
    }

    pub fn set_leads(&self, leads: bool) {
        self.leads.store(leads, Ordering::Relaxed);
    }

    /// Fails unless NATS still holds the cluster that this node joined, and all that the node has
    /// applied. Otherwise others could write records under numbers that this node has passed.
    pub async fn check_cluster(&self) -> Outcome<()> {
        let position = self.position.load(Ordering::Relaxed);
        let charter = Charter::read(&self.nats).await?;
        let mut is_lost = charter.is_none_or(|(it, _)| Some(&it.cluster) != self.cluster.get());
        if !is_lost && self.nats.records.get_info().await?.state.last_sequence < position {
            if self.shortfalls.fetch_add(1, Ordering::Relaxed) < MOST_SHORTFALLS {
                return Err("NATS is behind this node".into());
            }
        } else if self.shortfalls.load(Ordering::Relaxed) <= MOST_SHORTFALLS {
            self.shortfalls.store(0, Ordering::Relaxed);
        }
        is_lost |= self.shortfalls.load(Ordering::Relaxed) > MOST_SHORTFALLS;
        self.is_lost.store(is_lost, Ordering::Relaxed);
        if is_lost { Err(LOST.into()) } else { Ok(()) }
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// Waits until this node has every change that any node had confirmed.
    pub async fn catch_up(&self) -> Outcome<()> {
        Ok(timeout(APPLY_PATIENCE, self.rounds.ask()).await???)
    }

    /// The same, but a reader would rather have a slightly old answer than none.
    pub async fn catch_up_if_quick(&self) {
        if self.nats.is_in_touch() {
            let _ = timeout(PATIENCE, self.catch_up()).await;
        }
    }

    /// It blocks.
    pub fn stop(&self) {
        self.stop.notify_one();
        let _ = lock(&self.thread).take().map(JoinHandle::join);
    }

    async fn heed_nudges(self: Arc<Self>) -> Outcome<()> {
        let mut nudges = self.nats.client.subscribe(NUDGE_SUBJECT).await?;
        while nudges.next().await.is_some() {
            drop(self.rounds.ask());
        }
        Ok(())
    }

    async fn append(&self, entry: &Entry) -> Outcome<()> {
        let mut bytes = serde_json::to_vec(entry)?;
        if let Entry::Record(record) = entry
            && bytes.len() > self.nats.message_bytes()
        {
            let name = format!("{LONG_RECORD_PREFIX}{}", record.id);
            self.nats.store.put(&name, &bytes).await?;
            bytes = serde_json::to_vec(&Entry::Long(name))?;
        }
        self.nats.jetstream.publish(RECORD_SUBJECT, bytes.into()).await?.await?;
        Ok(self.nats.client.publish(NUDGE_SUBJECT, Bytes::new()).await?)
    }

    /// Has every node delete a replay. It waits for that only while NATS answers.
    fn drop_replay(self: Arc<Self>, id: &str) {
        let (records, id) = (self.clone(), id.to_owned());
        let dropping = self.runtime.spawn(async move {
            let attempt = async || {
                records.nats.replays.remove(&id).await?;
                records.append(&Entry::ReplayGone(id.clone())).await
            };
            while !records.nats.is_in_touch() || attempt().await.is_err() {
                sleep(PATIENCE).await;
            }
        });
        let waiting = async { Ok(timeout(PATIENCE, dropping).await??) };
        let _ = block_on(&self.runtime, &self.nats, waiting);
    }
}

impl Log for Arc<Records> {
    fn commit(&self, record: Record) -> Result<(), StoreError> {
        let replay = match &record.change {
            Change::Match(finished) if self.nats.is_in_touch() => {
                self.replays.wrap(&finished.facts.id)
            }
            _ => None,
        };
        let records = self.clone();
        block_on(&self.runtime, &self.nats, async move {
            // A result links to its replay, so that is there first.
            if let Some(replay) = replay {
                records.replays.share(replay).await?;
            }
            records.append(&Entry::Record(record.into())).await?;
            records.catch_up().await
        })
    }

    fn note(&self, record: Record) {
        if self.nats.is_in_touch() {
            let records = self.clone();
            self.runtime.spawn(async move { records.append(&Entry::Record(record.into())).await });
        }
    }
}
