//! Keeping this node's database level with the cluster's. It has a thread of its own, so it may
//! wait for the disk.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::{MissedTickBehavior, interval};

use super::{
    Entry, LONG_RECORD_PREFIX, LOST, Records,
    charter::{Bookmark, Charter, VERSION},
};
use crate::{
    cluster::{Outcome, rounds::Askers},
    lab::{keep_token, kept_token},
    recording::Faults,
    store::{Change, Record, Store, StoreError, new_id, private_file},
};

/// How often it looks without being asked.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const RECORDS_AT_ONCE: u64 = 64;
/// A new node reads at most about this many records after the snapshot.
const MOST_RECORDS: u64 = 20_000;
const FOREIGN_FOLDER: &str = "the data folder holds a lab that is not this cluster's; give this node \
     an empty one with --data, or start it first, on a NATS server that has no cluster yet";

pub struct Follower {
    records: Arc<Records>,
    data: PathBuf,
    store: Arc<Store>,
    faults: Faults,
    bookmark: Bookmark,
    /// Whether the stream is too long, or names a player who was erased.
    wants_snapshot: bool,
}

impl Follower {
    pub async fn join(
        records: Arc<Records>,
        data: &Path,
        store: Arc<Store>,
        faults: Faults,
    ) -> Outcome<Self> {
        let bookmark = Bookmark::read(data).unwrap_or_default();
        let mut follower =
            Self { records, data: data.into(), store, faults, bookmark, wants_snapshot: false };
        if Charter::read(&follower.records.nats).await?.is_none() {
            follower.found().await?;
        }
        let (charter, _) = follower.charter().await?;
        if follower.bookmark.cluster != charter.cluster {
            if !follower.store.is_blank()? {
                return Err(FOREIGN_FOLDER.into());
            }
            follower.mark(Bookmark::new(&charter.cluster, None))?;
        }
        let _ = follower.records.cluster.set(charter.cluster);
        follower.mark(follower.bookmark.clone())?;
        follower.catch_up().await?;
        follower.records.replays.reconcile().await?;
        if kept_token(data)? != charter.admin_token {
            keep_token(data, &charter.admin_token)?;
        }
        Ok(follower)
    }

    pub async fn run(mut self, mut askers: Askers<Result<(), String>>) {
        let records = self.records.clone();
        let mut looks = interval(LOOK_EVERY);
        looks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let following = async {
            loop {
                tokio::select! {
                    round = askers.next_round() => round.answer(&self.look().await),
                    _ = looks.tick() => self.look_unasked().await,
                }
            }
        };
        tokio::select! {
            () = following => {}
            () = records.stop.notified() => {}
        }
    }

    async fn look(&mut self) -> Result<(), String> {
        if !self.records.nats.is_connected() {
            return Err("NATS cannot be reached".into());
        }
        let outcome = self.catch_up().await.map_err(|error| error.to_string());
        // Otherwise the node has said what is wrong.
        if self.records.nats.is_in_touch() {
            self.faults.note("the cluster's records", outcome.clone());
        }
        outcome
    }

    async fn look_unasked(&mut self) {
        // It was wanted a look ago, so the other nodes have read what it replaces.
        let is_due = self.wants_snapshot && self.records.leads.load(Ordering::Relaxed);
        if self.look().await.is_ok() && is_due && self.wants_snapshot {
            let taken = self.take_snapshot().await;
            self.faults.note("the cluster's snapshots", taken);
        }
    }

    async fn catch_up(&mut self) -> Outcome<()> {
        let mut state = self.records.nats.records.get_info().await?.state;
        if self.bookmark.position.is_none_or(|position| position + 1 < state.first_sequence) {
            self.restore_snapshot().await?;
            state = self.records.nats.records.get_info().await?.state;
        }
        let mut position = self.bookmark.position.unwrap_or(0);
        if position > state.last_sequence {
            return Err(LOST.into());
        }
        while position < state.last_sequence {
            let last = state.last_sequence.min(position + RECORDS_AT_ONCE);
            let entries = stream::iter(position + 1..=last).map(|sequence| self.fetch(sequence));
            let entries = entries.buffered(RECORDS_AT_ONCE as usize).try_collect().await?;
            self.records.check_cluster().await?;
            let erased = self.apply(entries).await?;
            let erased_at = if erased { last } else { self.bookmark.erased_at };
            self.mark(Bookmark { position: Some(last), erased_at, ..self.bookmark.clone() })?;
            position = last;
        }
        self.wants_snapshot =
            state.messages > MOST_RECORDS || self.bookmark.erased_at >= state.first_sequence.max(1);
        Ok(())
    }

    async fn fetch(&self, sequence: u64) -> Outcome<Entry> {
        let nats = &self.records.nats;
        let parse = |bytes: &[u8]| {
            let cause = |error| format!("a record needs a newer server than this ({error})");
            serde_json::from_slice(bytes).map_err(cause)
        };
        match parse(&nats.records.get_raw_message(sequence).await?.payload)? {
            Entry::Long(name) => {
                Ok(parse(&nats.store.get(&name).await?.ok_or("a record is missing")?)?)
            }
            entry => Ok(entry),
        }
    }

    /// Says whether a player was erased.
    async fn apply(&self, entries: Vec<Entry>) -> Outcome<bool> {
        let mut records = Vec::<Record>::new();
        for entry in entries {
            match entry {
                Entry::Record(record) => {
                    if let Change::Match(finished) = &record.change {
                        self.records.replays.fetch(&finished.facts.id).await?;
                    }
                    records.push(*record);
                }
                Entry::ReplayGone(id) => self.records.replays.discard(&id),
                Entry::Long(_) => {}
            }
        }
        let erases = records.iter().any(|record| matches!(record.change, Change::Erase { .. }));
        // Every node refuses the same records, so only this machine's own faults stop it.
        let is_own = |error: &StoreError| !matches!(error, StoreError::Refused(_));
        if let Some(error) =
            self.store.apply(records).into_iter().filter_map(Result::err).find(is_own)
        {
            return Err(error.into());
        }
        self.records.listener.get().inspect(|listener| listener(erases));
        Ok(erases)
    }

    /// Starts a cluster with all that this data folder holds, unless another node is quicker.
    async fn found(&mut self) -> Outcome<()> {
        let nats = self.records.nats.clone();
        let as_of = nats.records.get_info().await?.state.last_sequence;
        self.records.replays.share_all().await?;
        let (cluster, snapshot) = (new_id(), self.put_snapshot().await?);
        self.mark(Bookmark::new(&cluster, Some(as_of)))?;
        let admin_token = kept_token(&self.data)?;
        let charter = Charter { version: VERSION, cluster, admin_token, snapshot, as_of };
        if !charter.write(&nats, 0).await? {
            nats.store.remove(&charter.snapshot).await?;
        }
        Ok(())
    }

    /// Replaces the records so far with a copy of the database, which names no erased player.
    async fn take_snapshot(&mut self) -> Outcome<()> {
        let nats = &self.records.nats;
        let (older, revision) = self.charter().await?;
        let as_of = self.bookmark.position.unwrap_or(0).max(older.as_of);
        let mut spent = nats.store.names().await?;
        spent.retain(|name| {
            let long_record = name.strip_prefix(LONG_RECORD_PREFIX);
            long_record.map_or(*name == older.snapshot, |id| self.store.has_applied(id) == Ok(true))
        });
        if self.bookmark.position != Some(as_of) {
            return Ok(());
        }
        let charter = Charter { snapshot: self.put_snapshot().await?, as_of, ..older };
        if charter.write(nats, revision).await? {
            nats.records.purge().sequence(as_of + 1).await?;
        } else {
            spent = vec![charter.snapshot];
        }
        for name in spent {
            nats.store.remove(&name).await?;
        }
        Ok(())
    }

    async fn put_snapshot(&self) -> Outcome<String> {
        let (path, name) = (self.scratch_file(&[])?, format!("snapshot.{}", new_id()));
        let copied = self.store.copy_to(&path);
        let bytes = fs::read(&path);
        fs::remove_file(&path)?;
        copied?;
        self.records.nats.store.put(&name, &bytes?).await?;
        Ok(name)
    }

    async fn restore_snapshot(&mut self) -> Outcome<()> {
        let (charter, _) = self.charter().await?;
        if charter.cluster != self.bookmark.cluster {
            return Err(FOREIGN_FOLDER.into());
        }
        let bytes = self.records.nats.store.get(&charter.snapshot).await?;
        let path = self.scratch_file(&bytes.ok_or("the snapshot is missing")?)?;
        let replaced = self.store.replace_with(&path);
        fs::remove_file(&path)?;
        replaced?;
        self.records.replays.reconcile().await?;
        self.records.listener.get().inspect(|listener| listener(true));
        self.mark(Bookmark::new(&charter.cluster, Some(charter.as_of)))
    }

    async fn charter(&self) -> Outcome<(Charter, u64)> {
        Ok(Charter::read(&self.records.nats).await?.ok_or(LOST)?)
    }

    fn scratch_file(&self, bytes: &[u8]) -> Outcome<PathBuf> {
        let path = self.data.join("snapshot.sqlite");
        private_file().truncate(true).open(&path)?.write_all(bytes)?;
        Ok(path)
    }

    fn mark(&mut self, bookmark: Bookmark) -> Outcome<()> {
        bookmark.write(&self.data)?;
        self.records.position.store(bookmark.position.unwrap_or(0), Ordering::Relaxed);
        self.bookmark = bookmark;
        Ok(())
    }
}
