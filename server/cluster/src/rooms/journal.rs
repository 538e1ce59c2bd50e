//! A room's journal in JetStream. It has the same lines as a journal on disk, and a message may end
//! in the middle of one.

use std::time::Duration;

use async_nats::jetstream::{
    consumer::push::OrderedConfig,
    message::{PublishMessage, StreamMessage},
};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::time::timeout;

use crate::{
    Result,
    nats::{JOURNAL_PREFIX, Nats, REQUEST_TIMEOUT, last_message, names_under, next_message},
};

const OWNER_HEADER: &str = "Labcade-Owner";
const RELEASED_HEADER: &str = "Labcade-Released";
/// A server that lives creates a consumer in far less time.
const CONSUMER_TIMEOUT: Duration = Duration::from_millis(500);

/// The headers of a journal's last message.
pub struct JournalTail {
    pub sequence: u64,
    /// The incarnation of the node that wrote the message.
    pub owner: String,
    /// That node has stopped, and any other may take the room at once.
    pub released: bool,
}

impl From<StreamMessage> for JournalTail {
    fn from(StreamMessage { sequence, headers, .. }: StreamMessage) -> Self {
        let owner = headers.get(OWNER_HEADER).map(ToString::to_string).unwrap_or_default();
        Self { sequence, owner, released: headers.get(RELEASED_HEADER).is_some() }
    }
}

fn subject(room: &str) -> String {
    format!("{JOURNAL_PREFIX}{room}")
}

impl Nats {
    pub async fn rooms_with_journals(&self) -> Result<Vec<String>> {
        names_under(&self.journals, JOURNAL_PREFIX).await
    }

    /// Returns `None` if there is no such room.
    pub async fn journal_tail(&self, room: &str) -> Result<Option<JournalTail>> {
        Ok(last_message(&self.journals, &subject(room)).await?.map(JournalTail::from))
    }

    /// Appends a message as `after.owner`, if the last one still has `after.sequence`, which is 0
    /// for a new journal. Returns the new sequence, or `None` if another message came first.
    pub async fn append(
        &self,
        room: &str,
        after: &JournalTail,
        bytes: Bytes,
    ) -> Result<Option<u64>> {
        let mut message = PublishMessage::build().payload(bytes);
        message = message.header(OWNER_HEADER, after.owner.as_str());
        if after.released {
            message = message.header(RELEASED_HEADER, "true");
        }
        self.compare_and_publish(subject(room), after.sequence, message).await
    }

    /// Reads every line up to this sequence. A consumer is quicker for a long journal, but NATS may
    /// place it on a dead server, and then the messages are fetched one by one.
    pub async fn read_journal(&self, room: &str, through: u64) -> Result<Vec<u8>> {
        if let Ok(lines) = self.consume_journal(room, through).await {
            return Ok(lines);
        }
        let (mut lines, mut after) = (Vec::new(), 0);
        while after < through {
            let message = next_message(&self.journals, &subject(room), after).await?;
            let message = message.ok_or("it ends early")?;
            lines.extend_from_slice(&message.payload);
            after = message.sequence;
        }
        Ok(lines)
    }

    async fn consume_journal(&self, room: &str, through: u64) -> Result<Vec<u8>> {
        let config = OrderedConfig {
            deliver_subject: self.client.new_inbox(),
            filter_subject: subject(room),
            ..OrderedConfig::default()
        };
        let consumer = timeout(CONSUMER_TIMEOUT, self.journals.create_consumer(config)).await??;
        let name = consumer.cached_info().name.clone();
        let (mut messages, mut lines) = (consumer.messages().await?, Vec::new());
        loop {
            let message =
                timeout(REQUEST_TIMEOUT, messages.next()).await?.ok_or("it ends early")??;
            lines.extend_from_slice(&message.payload);
            if message.info()?.stream_sequence >= through {
                break;
            }
        }
        // NATS would keep it for half a minute, and allows a stream only so many.
        let journals = self.journals.clone();
        self.runtime.spawn(async move { journals.delete_consumer(&name).await });
        Ok(lines)
    }

    /// Drops the messages before this sequence.
    pub async fn trim_journal(&self, room: &str, before: u64) -> Result<()> {
        Ok(self.journals.purge().filter(subject(room)).sequence(before).await.map(drop)?)
    }
}
