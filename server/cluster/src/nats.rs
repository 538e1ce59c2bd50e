//! The connection to NATS, and the streams and buckets that a cluster keeps there.

use std::{
    error::Error,
    sync::{Mutex, mpsc},
    time::{Duration, Instant},
};

use async_nats::{
    Client,
    connection::State,
    jetstream::{
        self, Context, ErrorCode, kv,
        message::{PublishMessage, StreamMessage},
        stream::{self, LastRawMessageError, LastRawMessageErrorKind, Stream},
    },
};
use bytes::Bytes;
use futures_util::TryStreamExt;
use labcade_storage::store::StoreError;
use labcade_support::lock;
use tokio::{runtime::Handle, time::sleep};

use crate::{NATS_UNREACHABLE, Result, Servers, objects::Objects};

pub const JOURNAL_PREFIX: &str = "labcade.journal.";
pub const RECORD_SUBJECT: &str = "labcade.record";
/// The longest wait for one answer.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(2);
/// A claim outlives a dead node by at most this long.
const CLAIM_LIFE: Duration = Duration::from_secs(5);
/// A dead node's key is removed after this long. Nodes do not rely on that to judge each other.
const PRESENCE_LIFE: Duration = Duration::from_secs(20);
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);
const CONTENDED_PAUSE: Duration = Duration::from_millis(5);
/// Three unanswered pings drop a connection whose cable was pulled.
const PING_EVERY: Duration = Duration::from_secs(3);

pub struct Nats {
    pub client: Client,
    pub jetstream: Context,
    /// The stream with a subject for each open room's journal.
    pub journals: Stream,
    /// The stream of the store's records since the last snapshot.
    pub records: Stream,
    /// The bucket with a key for each node.
    pub nodes: kv::Store,
    /// The bucket with the cluster's manifest.
    pub lab: kv::Store,
    pub claims: kv::Store,
    /// The database's snapshots, and the records that are too long for a message.
    pub store: Objects,
    /// The packs of open rooms.
    pub packs: Objects,
    pub replays: Objects,
    pub runtime: Handle,
    lease_ends: Mutex<Option<Instant>>,
}

impl Nats {
    /// Connects to any one of the servers.
    pub async fn connect(servers: &Servers, name: &str) -> Result<Client> {
        let options = servers.credentials().name(name).ping_interval(PING_EVERY);
        let options =
            options.connection_timeout(REQUEST_TIMEOUT).request_timeout(Some(REQUEST_TIMEOUT));
        let options =
            options.reconnect_delay_callback(|tries| RECONNECT_PAUSE * (tries > 1).into());
        let client = options.connect(&servers.0).await?;
        if !client.server_info().jetstream {
            return Err("it runs without JetStream; start it with --jetstream".into());
        }
        Ok(client)
    }

    /// Creates any stream or bucket that is missing, with this many replicas.
    pub async fn open(client: Client, replicas: usize) -> Result<Self> {
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(REQUEST_TIMEOUT);
        let stream = |name: &str, subject: String| {
            let (name, subjects) = (name.into(), vec![subject]);
            let config = stream::Config { name, subjects, ..stream::Config::default() };
            jetstream.get_or_create_stream(stream::Config { num_replicas: replicas, ..config })
        };
        // The client's own way to create a bucket first asks for the account, and cannot read what
        // nats-server 2.9 answers. This is the stream that it would create.
        let bucket = async |name: &str, max_age| -> Result<kv::Store> {
            let config = stream::Config {
                name: format!("KV_{name}"),
                subjects: vec![format!("$KV.{name}.>")],
                max_messages_per_subject: 1,
                max_age,
                discard: stream::DiscardPolicy::New,
                allow_rollup: true,
                deny_delete: true,
                num_replicas: replicas,
                ..stream::Config::default()
            };
            jetstream.get_or_create_stream(config).await?;
            Ok(jetstream.get_key_value(name).await?)
        };
        Ok(Self {
            journals: stream("labcade-journals", format!("{JOURNAL_PREFIX}*")).await?,
            records: stream("labcade-records", RECORD_SUBJECT.into()).await?,
            nodes: bucket("labcade-nodes", PRESENCE_LIFE).await?,
            lab: bucket("labcade-lab", Duration::ZERO).await?,
            claims: bucket("labcade-claims", CLAIM_LIFE).await?,
            store: Objects::open(&jetstream, "labcade-store", replicas).await?,
            packs: Objects::open(&jetstream, "labcade-packs", replicas).await?,
            replays: Objects::open(&jetstream, "labcade-replays", replicas).await?,
            client,
            jetstream,
            runtime: Handle::current(),
            lease_ends: Mutex::default(),
        })
    }

    /// Returns the most bytes to put in one message, which leaves room for its headers.
    pub fn max_message_bytes(&self) -> usize {
        self.client.max_payload() / 2
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Returns true if NATS has answered lately. If it has not, requests fail without waiting.
    pub fn is_reachable(&self) -> bool {
        self.is_connected() && lock(&self.lease_ends).is_none_or(|end| Instant::now() < end)
    }

    /// Records that a heartbeat was stored, so NATS counts as reachable until `ends`.
    pub fn note_lease(&self, ends: Instant) {
        *lock(&self.lease_ends) = Some(ends);
    }

    /// Lists the incarnations of the nodes that have written their keys lately.
    pub async fn incarnations(&self) -> Result<Vec<String>> {
        names_under(&self.nodes.stream, &self.nodes.prefix).await
    }

    /// Publishes a message if its subject's last one has the sequence `expected`, which is 0 for
    /// none. Returns the new sequence, or `None` if another message came first.
    pub async fn compare_and_publish(
        &self,
        subject: String,
        expected: u64,
        message: PublishMessage,
    ) -> Result<Option<u64>> {
        let (message, began) = (message.expected_last_subject_sequence(expected), Instant::now());
        loop {
            let ack = self.jetstream.send_publish(subject.clone(), message.clone()).await?;
            let error = match ack.await {
                Ok(ack) => return Ok(Some(ack.sequence)),
                Err(error) => error,
            };
            let cause = error.source().and_then(|it| it.downcast_ref::<jetstream::Error>());
            match cause.map(jetstream::Error::error_code) {
                Some(ErrorCode::STREAM_WRONG_LAST_SEQUENCE) => return Ok(None),
                // From 2.11 on, replicas answer this while they agree on another such message.
                // That one may be this node's own, or may yet fail, so nothing is decided.
                Some(ErrorCode::STREAM_WRONG_LAST_SEQUENCE_CONSTANT)
                    if began.elapsed() < REQUEST_TIMEOUT => {}
                _ => return Err(error.into()),
            }
            sleep(CONTENDED_PAUSE).await;
        }
    }

    /// Replaces this revision of a key, which is 0 for a new key. Returns the new revision, or
    /// `None` if the key has another.
    pub async fn update_key(
        &self,
        bucket: &kv::Store,
        key: &str,
        revision: u64,
        value: Bytes,
    ) -> Result<Option<u64>> {
        let message = PublishMessage::build().payload(value);
        self.compare_and_publish(format!("{}{key}", bucket.prefix), revision, message).await
    }

    /// Blocks this thread on work that needs NATS. It fails at once if NATS is unreachable.
    pub fn block_on<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T, StoreError> {
        if !self.is_reachable() {
            return Err(StoreError::Cluster(NATS_UNREACHABLE.into()));
        }
        let (reply, answer) = mpsc::channel();
        self.runtime.spawn(async move { reply.send(work.await).is_ok() });
        let outcome = answer.recv().map_err(|_| StoreError::Closed)?;
        outcome.map_err(|error| StoreError::Cluster(error.to_string()))
    }
}

/// Reads a subject's last message. The stream's leader answers, so the message is never stale.
pub async fn last_message(stream: &Stream, subject: &str) -> Result<Option<StreamMessage>> {
    match stream.get_last_raw_message_by_subject(subject).await {
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
        message => Ok(Some(message?)),
    }
}

/// Reads a subject's first message after this sequence, from the stream's leader.
pub async fn next_message(
    stream: &Stream,
    subject: &str,
    after: u64,
) -> Result<Option<StreamMessage>> {
    match stream.get_first_raw_message_by_subject(subject, after + 1).await {
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
        message => Ok(Some(message?)),
    }
}

/// Returns true if [`last_message`] failed because NATS has no such stream.
pub fn is_missing_stream(error: &(dyn Error + 'static)) -> bool {
    let kind = error.downcast_ref::<LastRawMessageError>().map(LastRawMessageError::kind);
    matches!(kind, Some(LastRawMessageErrorKind::JetStream(it)) if it.error_code() == ErrorCode::STREAM_NOT_FOUND)
}

/// Reads a key's latest value and revision.
pub async fn read_key(bucket: &kv::Store, key: &str) -> Result<Option<StreamMessage>> {
    last_message(&bucket.stream, &format!("{}{key}", bucket.prefix)).await
}

/// Removes a key up to this revision, and leaves no delete marker.
pub async fn remove_key(bucket: &kv::Store, key: &str, revision: u64) -> Result<()> {
    let subject = format!("{}{key}", bucket.prefix);
    Ok(bucket.stream.purge().filter(subject).sequence(revision + 1).await.map(drop)?)
}

/// Lists what follows `prefix` in each subject that has messages.
pub async fn names_under(stream: &Stream, prefix: &str) -> Result<Vec<String>> {
    let subjects = stream.info_with_subjects(format!("{prefix}>")).await?;
    let name = |(subject, _): (String, _)| subject.strip_prefix(prefix).unwrap_or("").to_owned();
    Ok(subjects.map_ok(name).try_collect().await?)
}
