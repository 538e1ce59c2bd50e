//! Applies the cluster's records to this node's database. The follower has a thread of its own, so
//! it may wait for the disk.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use labcade_storage::store::{AnyRecord, Change, Store, StoreError, new_id, private_file};
use labcade_support::StorageHealth;
use tokio::time::{MissedTickBehavior, interval};

use super::{
    CLUSTER_LOST, LONG_RECORD_PREFIX, LogEntry, SharedStore, files,
    manifest::{AppliedOffset, ClusterManifest, VERSION},
};
use crate::{NATS_UNREACHABLE, NodeConfig, Result, retry::Permanent, single_flight::Requests};

/// The follower checks for new records this often, even if no one asks.
const POLL_EVERY: Duration = Duration::from_secs(1);
const RECORDS_AT_ONCE: u64 = 64;
/// A new node reads at most about this many records after the snapshot.
const MAX_RECORDS: u64 = 20_000;
const FOREIGN_FOLDER: &str = "the data folder holds a lab that is not this cluster's; give this node \
     an empty one with --data, or start it first, on a NATS server that has no cluster yet";

pub struct Follower {
    shared: Arc<SharedStore>,
    data: PathBuf,
    store: Arc<Store>,
    health: StorageHealth,
    offset: AppliedOffset,
    /// The stream is too long, or it names a player who was erased.
    wants_snapshot: bool,
}

impl Follower {
    /// Founds the cluster if there is none, and otherwise brings the data folder level with it.
    pub async fn join(shared: Arc<SharedStore>, config: &NodeConfig) -> Result<Self> {
        let mut follower = Self {
            shared,
            data: config.data.clone(),
            store: config.store.clone(),
            health: config.health.clone(),
            offset: AppliedOffset::read(&config.data).unwrap_or_default(),
            wants_snapshot: false,
        };
        if ClusterManifest::read(&follower.shared.nats).await?.is_none() {
            follower.found_cluster(config.admin_token.clone()).await?;
        }
        let (manifest, _) = follower.manifest().await?;
        if follower.offset.cluster != manifest.cluster {
            if !follower.store.is_blank()? {
                return Err(Permanent(FOREIGN_FOLDER.into()).into());
            }
            follower.save_offset(AppliedOffset::new(&manifest.cluster, None))?;
        }
        let _ = follower.shared.joined.set(manifest);
        follower.shared.position.store(follower.offset.position.unwrap_or(0), Ordering::Relaxed);
        follower.catch_up().await?;
        follower.shared.replays.reconcile().await?;
        files::fetch_all(&follower.shared.nats, &follower.store).await?;
        follower.shared.replays.delete_erased()?;
        Ok(follower)
    }

    pub async fn run(mut self, mut requests: Requests<Result<(), String>>) {
        let shared = self.shared.clone();
        let mut polls = interval(POLL_EVERY);
        polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let following = async {
            loop {
                tokio::select! {
                    waiters = requests.next() => waiters.answer(&self.try_catch_up().await),
                    _ = polls.tick() => self.poll().await,
                }
            }
        };
        tokio::select! {
            () = following => {}
            () = shared.stop.notified() => {}
        }
    }

    async fn try_catch_up(&mut self) -> Result<(), String> {
        if !self.shared.nats.is_connected() {
            return Err(NATS_UNREACHABLE.into());
        }
        let outcome = self.catch_up().await.map_err(|error| error.to_string());
        // If NATS is unreachable, the heartbeat has already logged that.
        if self.shared.nats.is_reachable() {
            self.health.note("the cluster's records", outcome.clone());
        }
        outcome
    }

    async fn poll(&mut self) {
        // The snapshot was already wanted at the last poll, so the other nodes have had time to
        // read the records that it replaces.
        let is_due = self.wants_snapshot && self.shared.membership.is_leader();
        if self.try_catch_up().await.is_ok() && is_due && self.wants_snapshot {
            let taken = self.take_snapshot().await;
            self.health.note("the cluster's snapshots", taken);
        }
    }

    async fn catch_up(&mut self) -> Result<()> {
        let mut state = self.shared.nats.records.get_info().await?.state;
        if self.offset.position.is_none_or(|position| position + 1 < state.first_sequence) {
            self.restore_snapshot().await?;
            state = self.shared.nats.records.get_info().await?.state;
        }
        let mut position = self.offset.position.unwrap_or(0);
        if position > state.last_sequence {
            return Err(CLUSTER_LOST.into());
        }
        while position < state.last_sequence {
            let last = state.last_sequence.min(position + RECORDS_AT_ONCE);
            let entries = stream::iter(position + 1..=last).map(|sequence| self.fetch(sequence));
            let entries = entries.buffered(RECORDS_AT_ONCE as usize).try_collect().await?;
            self.shared.check_cluster().await?;
            let erased = self.apply(entries).await?;
            let erased_at = if erased { last } else { self.offset.erased_at };
            self.save_offset(AppliedOffset {
                position: Some(last),
                erased_at,
                ..self.offset.clone()
            })?;
            position = last;
        }
        self.wants_snapshot =
            state.messages > MAX_RECORDS || self.offset.erased_at >= state.first_sequence.max(1);
        Ok(())
    }

    async fn fetch(&self, sequence: u64) -> Result<LogEntry> {
        let nats = &self.shared.nats;
        let parse = |bytes: &[u8]| {
            let cause = |error| format!("a record needs a newer server than this ({error})");
            serde_json::from_slice(bytes).map_err(cause)
        };
        match parse(&nats.records.get_raw_message(sequence).await?.payload)? {
            LogEntry::Long(name) => {
                Ok(parse(&nats.store.get(&name).await?.ok_or("a record is missing")?)?)
            }
            entry => Ok(entry),
        }
    }

    /// Applies entries in order. Returns true if one of them erased a player.
    async fn apply(&self, entries: Vec<LogEntry>) -> Result<bool> {
        let (mut records, mut erases) = (Vec::new(), false);
        for entry in entries {
            match entry {
                LogEntry::Record(record) => {
                    if let Change::Match(finished) = &record.change {
                        self.shared.replays.fetch(&finished.facts.id).await?;
                    }
                    erases |= matches!(record.change, Change::Erase { .. });
                    records.push(AnyRecord::Lab(record));
                }
                LogEntry::Course(record) => {
                    if let Some(file) = record.change.file() {
                        files::fetch(&self.shared.nats, &self.store, file).await?;
                    }
                    records.push(AnyRecord::Course(record));
                }
                LogEntry::ReplayGone(id) => self.shared.replays.discard(&id),
                LogEntry::Long(_) => {}
            }
        }
        // Every node refuses the same records, so only a fault of this machine is an error.
        let is_own = |error: &StoreError| !matches!(error, StoreError::Refused(_));
        if let Some(error) =
            self.store.apply_any(records).into_iter().filter_map(Result::err).find(is_own)
        {
            return Err(error.into());
        }
        self.shared.notify_listener(erases);
        Ok(erases)
    }

    /// Starts a cluster with all that this data folder holds, unless another node is quicker.
    async fn found_cluster(&mut self, admin_token: String) -> Result<()> {
        let nats = self.shared.nats.clone();
        let as_of = nats.records.get_info().await?.state.last_sequence;
        self.shared.replays.upload_all().await?;
        files::upload_all(&nats, &self.store).await?;
        let (cluster, snapshot) = (new_id(), self.put_snapshot().await?);
        self.save_offset(AppliedOffset::new(&cluster, Some(as_of)))?;
        let manifest = ClusterManifest { version: VERSION, cluster, admin_token, snapshot, as_of };
        if !manifest.write(&nats, 0).await? {
            nats.store.remove(&manifest.snapshot).await?;
        }
        Ok(())
    }

    /// Replaces the records so far with a copy of the database, which names no erased player.
    async fn take_snapshot(&mut self) -> Result<()> {
        self.shared.replays.delete_erased()?;
        let nats = &self.shared.nats;
        let (older, revision) = self.manifest().await?;
        let as_of = self.offset.position.unwrap_or(0).max(older.as_of);
        let mut obsolete = nats.store.names().await?;
        let removed_files = files::removed_objects(&self.store, &obsolete)?;
        obsolete.retain(|name| {
            let long_record = name.strip_prefix(LONG_RECORD_PREFIX);
            long_record.map_or(*name == older.snapshot, |id| self.store.has_applied(id) == Ok(true))
        });
        obsolete.extend(removed_files);
        if self.offset.position != Some(as_of) {
            return Ok(());
        }
        let manifest = ClusterManifest { snapshot: self.put_snapshot().await?, as_of, ..older };
        if manifest.write(nats, revision).await? {
            nats.records.purge().sequence(as_of + 1).await?;
        } else {
            obsolete = vec![manifest.snapshot];
        }
        for name in obsolete {
            nats.store.remove(&name).await?;
        }
        Ok(())
    }

    async fn put_snapshot(&self) -> Result<String> {
        let (path, name) = (self.scratch_file(&[])?, format!("snapshot.{}", new_id()));
        let copied = self.store.copy_to(&path);
        let bytes = fs::read(&path);
        fs::remove_file(&path)?;
        copied?;
        self.shared.nats.store.put(&name, &bytes?).await?;
        Ok(name)
    }

    async fn restore_snapshot(&mut self) -> Result<()> {
        let (manifest, _) = self.manifest().await?;
        if manifest.cluster != self.offset.cluster {
            return Err(Permanent(FOREIGN_FOLDER.into()).into());
        }
        let bytes = self.shared.nats.store.get(&manifest.snapshot).await?;
        let path = self.scratch_file(&bytes.ok_or("the snapshot is missing")?)?;
        let replaced = self.store.replace_with(&path);
        fs::remove_file(&path)?;
        replaced?;
        self.shared.replays.reconcile().await?;
        files::fetch_all(&self.shared.nats, &self.store).await?;
        self.shared.notify_listener(true);
        self.save_offset(AppliedOffset::new(&manifest.cluster, Some(manifest.as_of)))
    }

    async fn manifest(&self) -> Result<(ClusterManifest, u64)> {
        Ok(ClusterManifest::read(&self.shared.nats).await?.ok_or(CLUSTER_LOST)?)
    }

    fn scratch_file(&self, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.data.join("snapshot.sqlite");
        private_file().truncate(true).open(&path)?.write_all(bytes)?;
        Ok(path)
    }

    fn save_offset(&mut self, offset: AppliedOffset) -> Result<()> {
        offset.write(&self.data)?;
        self.shared.position.store(offset.position.unwrap_or(0), Ordering::Relaxed);
        self.offset = offset;
        Ok(())
    }
}
