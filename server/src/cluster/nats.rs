//! The connection to NATS, and the streams and buckets that a cluster keeps there.

use std::{
    error::Error,
    str::FromStr,
    sync::Mutex,
    time::{Duration, Instant},
};

use async_nats::{
    Client, ConnectOptions, ServerAddr,
    connection::State,
    jetstream::{
        self, Context, ErrorCode, kv,
        message::StreamMessage,
        stream::{self, LastRawMessageError, LastRawMessageErrorKind, Stream},
    },
};
use futures_util::TryStreamExt;

use super::{Outcome, blobs::Blobs};
use crate::sync::lock;

pub const JOURNAL_PREFIX: &str = "labcade.journal.";
pub const RECORD_SUBJECT: &str = "labcade.record";
/// The longest wait for one answer.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// A lock or a contest's ticket outlives a dead node by this much.
const CLAIM_LIFE: Duration = Duration::from_secs(5);
/// Only tidies up: nodes judge each other by their own clocks.
const PRESENCE_LIFE: Duration = Duration::from_secs(20);
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);
/// Three unanswered pings drop a connection whose cable was pulled.
const PING_EVERY: Duration = Duration::from_secs(3);

/// The value of `--nats`: one server or several, with commas between.
#[derive(Clone)]
pub struct Servers(Vec<ServerAddr>);

impl FromStr for Servers {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_usable =
            |it: &ServerAddr| !it.host().is_empty() && matches!(it.scheme(), "nats" | "tls");
        let servers = text.split(',').map(|url| url.trim().parse().ok().filter(is_usable));
        servers.collect::<Option<_>>().map(Self).ok_or("write it as nats://HOST:4222")
    }
}

impl Servers {
    /// Without any password.
    pub fn names(&self) -> String {
        let names = self.0.iter().map(|server| format!("{}:{}", server.host(), server.port()));
        names.collect::<Vec<_>>().join(", ")
    }

    fn options(&self) -> ConnectOptions {
        let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into();
        match self.0.iter().find_map(|server| Some((server.username()?, server.password()))) {
            Some((user, Some(password))) => {
                ConnectOptions::with_user_and_password(decode(user), decode(password))
            }
            Some((token, None)) => ConnectOptions::with_token(decode(token)),
            None => ConnectOptions::new(),
        }
    }
}

pub struct Nats {
    pub client: Client,
    pub jetstream: Context,
    /// A subject for each open room.
    pub journals: Stream,
    /// The store's records since the last snapshot.
    pub records: Stream,
    /// Each node, with the rooms that it runs.
    pub nodes: kv::Store,
    /// The cluster's charter.
    pub lab: kv::Store,
    pub claims: kv::Store,
    /// Snapshots, and records that are too long for a message.
    pub store: Blobs,
    /// The packs of open rooms.
    pub packs: Blobs,
    pub replays: Blobs,
    lease_ends: Mutex<Option<Instant>>,
}

impl Nats {
    /// Connects, and makes whatever is not there yet, with this many copies.
    pub async fn connect(servers: &Servers, name: &str, replicas: usize) -> Outcome<Self> {
        let options = servers.options().name(name).ping_interval(PING_EVERY);
        let options = options.connection_timeout(PATIENCE).request_timeout(Some(PATIENCE));
        let options =
            options.reconnect_delay_callback(|tries| RECONNECT_PAUSE * (tries > 1).into());
        let client = options.connect(&servers.0).await?;
        if !client.server_info().jetstream {
            return Err("it runs without JetStream; start it with --jetstream".into());
        }
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(PATIENCE);
        let stream = |name: &str, subject: String| {
            let (name, subjects) = (name.into(), vec![subject]);
            let config = stream::Config { name, subjects, ..stream::Config::default() };
            jetstream.get_or_create_stream(stream::Config { num_replicas: replicas, ..config })
        };
        // The client's own way to make a bucket first asks for the account, and cannot read what
        // nats-server 2.9 answers. This is the stream that it would make.
        let bucket = async |name: &str, max_age| -> Outcome<kv::Store> {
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
            store: Blobs::open(&jetstream, "labcade-store", replicas).await?,
            packs: Blobs::open(&jetstream, "labcade-packs", replicas).await?,
            replays: Blobs::open(&jetstream, "labcade-replays", replicas).await?,
            client,
            jetstream,
            lease_ends: Mutex::default(),
        })
    }

    /// The most bytes in one message, with room left for its headers.
    pub fn message_bytes(&self) -> usize {
        self.client.max_payload() / 2
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Whether NATS has answered lately. If not, no one is kept waiting for it.
    pub fn is_in_touch(&self) -> bool {
        self.is_connected() && lock(&self.lease_ends).is_none_or(|end| Instant::now() < end)
    }

    /// Those of the nodes that have written lately.
    pub async fn shifts(&self) -> Outcome<Vec<String>> {
        names_under(&self.nodes.stream, &self.nodes.prefix).await
    }

    pub fn note_lease(&self, ends: Instant) {
        *lock(&self.lease_ends) = Some(ends);
    }
}

/// A subject's last message. It comes from the stream's leader, so it is never stale.
pub async fn last_message(stream: &Stream, subject: &str) -> Outcome<Option<StreamMessage>> {
    match stream.get_last_raw_message_by_subject(subject).await {
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
        message => Ok(Some(message?)),
    }
}

/// Whether [`last_message`] failed since NATS has no such stream.
pub fn is_missing_stream(error: &(dyn Error + 'static)) -> bool {
    let kind = error.downcast_ref::<LastRawMessageError>().map(LastRawMessageError::kind);
    matches!(kind, Some(LastRawMessageErrorKind::JetStream(it)) if it.error_code() == ErrorCode::STREAM_NOT_FOUND)
}

/// A key's value and revision, never stale.
pub async fn entry(bucket: &kv::Store, key: &str) -> Outcome<Option<StreamMessage>> {
    last_message(&bucket.stream, &format!("{}{key}", bucket.prefix)).await
}

/// Removes a key up to this revision, leaving no marker.
pub async fn remove_entry(bucket: &kv::Store, key: &str, revision: u64) -> Outcome<()> {
    let subject = format!("{}{key}", bucket.prefix);
    Ok(bucket.stream.purge().filter(subject).sequence(revision + 1).await.map(drop)?)
}

/// What follows `prefix` in each subject that has messages.
pub async fn names_under(stream: &Stream, prefix: &str) -> Outcome<Vec<String>> {
    let subjects = stream.info_with_subjects(format!("{prefix}>")).await?;
    let name = |(subject, _): (String, _)| subject.strip_prefix(prefix).unwrap_or("").to_owned();
    Ok(subjects.map_ok(name).try_collect().await?)
}

#[cfg(test)]
mod tests {
    use super::Servers;

    #[test]
    fn servers_are_named_without_their_secrets() {
        let servers: Servers = "nats://ada:s%40cret@one:4223, two ,tls://three".parse().unwrap();
        assert_eq!(servers.names(), "one:4223, two:4222, three:4222");
        for wrong in ["", "one,", "http://one", "nats://one:port"] {
            assert!(wrong.parse::<Servers>().is_err(), "{wrong}");
        }
    }
}
