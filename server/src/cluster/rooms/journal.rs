//! A room's journal in JetStream: the lines of a journal on disk, cut into messages anywhere.

use async_nats::jetstream::{
    consumer::push::OrderedConfig,
    context::PublishErrorKind,
    message::{PublishMessage, StreamMessage},
};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::time::timeout;

use crate::cluster::{
    Outcome,
    nats::{JOURNAL_PREFIX, Nats, PATIENCE, last_message, names_under},
};

const OWNER_HEADER: &str = "Labcade-Owner";
const RELEASED_HEADER: &str = "Labcade-Released";

/// What a journal's last message says.
pub struct Tip {
    pub sequence: u64,
    /// The shift of the node that wrote it.
    pub owner: String,
    /// That node has stopped, and any other may take the room at once.
    pub released: bool,
}

impl From<StreamMessage> for Tip {
    fn from(StreamMessage { sequence, headers, .. }: StreamMessage) -> Self {
        let owner = headers.get(OWNER_HEADER).map(ToString::to_string).unwrap_or_default();
        Self { sequence, owner, released: headers.get(RELEASED_HEADER).is_some() }
    }
}

fn subject(room: &str) -> String {
    format!("{JOURNAL_PREFIX}{room}")
}

impl Nats {
    pub async fn rooms_with_journals(&self) -> Outcome<Vec<String>> {
        names_under(&self.journals, JOURNAL_PREFIX).await
    }

    /// None if there is no such room.
    pub async fn tip(&self, room: &str) -> Outcome<Option<Tip>> {
        Ok(last_message(&self.journals, &subject(room)).await?.map(Tip::from))
    }

    /// Adds a message after the sequence `after.sequence`, which is 0 for a new journal, as `after.owner`.
    /// Gives its sequence, or none if another message is there already.
    pub async fn append(&self, room: &str, after: &Tip, bytes: Bytes) -> Outcome<Option<u64>> {
        let mut message = PublishMessage::build().payload(bytes);
        message = message.expected_last_subject_sequence(after.sequence);
        message = message.header(OWNER_HEADER, after.owner.as_str());
        if after.released {
            message = message.header(RELEASED_HEADER, "true");
        }
        match self.jetstream.send_publish(subject(room), message).await?.await {
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(None),
            ack => Ok(Some(ack?.sequence)),
        }
    }

    /// Every line up to this sequence.
    pub async fn read_journal(&self, room: &str, through: u64) -> Outcome<Vec<u8>> {
        let config = OrderedConfig {
            deliver_subject: self.client.new_inbox(),
            filter_subject: subject(room),
            ..OrderedConfig::default()
        };
        let mut messages = self.journals.create_consumer(config).await?.messages().await?;
        let mut lines = Vec::new();
        loop {
            let message = timeout(PATIENCE, messages.next()).await?.ok_or("it ends early")??;
            lines.extend_from_slice(&message.payload);
            if message.info()?.stream_sequence >= through {
                return Ok(lines);
            }
        }
    }

    /// Drops the messages before this sequence.
    pub async fn trim_journal(&self, room: &str, before: u64) -> Outcome<()> {
        Ok(self.journals.purge().filter(subject(room)).sequence(before).await.map(drop)?)
    }
}
