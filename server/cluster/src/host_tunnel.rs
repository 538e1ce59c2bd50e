//! Carries a host's lines over NATS, when it has resumed on a node that does not run its room.

use std::{sync::Arc, time::Duration};

use async_nats::Subscriber;
use futures_util::StreamExt;
use labcade_engine::{EngineHandle, HostChannel};
use tokio::time::{Instant, interval};

use crate::{
    Result,
    fragments::{self, Reassembler},
    nats::Nats,
    requests::{PeerClient, PeerRequest},
};

/// Each end sends an empty message this often, to show that it is there.
const BEAT_PERIOD: Duration = Duration::from_secs(1);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(5);
/// A line is never this, since it is not UTF-8.
const END: &[u8] = &[0xff];

/// Finds the peer that has the session with this token, and connects to it.
pub async fn connect(peers: &PeerClient, token: &str) -> Option<HostChannel> {
    let nats = &peers.membership.nats;
    let inbox = nats.client.new_inbox();
    let incoming = nats.client.subscribe(inbox.clone()).await.ok()?;
    let answers = peers.ask_all(&PeerRequest::ResumeHost { token: token.into(), inbox }).await;
    let subject = answers.into_iter().flatten().find(|answer| !answer.is_empty())?;
    let (ours, theirs) = HostChannel::pair();
    tokio::spawn(carry(nats.clone(), ours, incoming, String::from_utf8(subject).ok()?));
    Some(theirs)
}

/// Connects a peer's `subject` to this node's session with this token. Returns the subject on
/// which the session listens, which is empty if there is no such session.
pub async fn accept(
    nats: &Arc<Nats>,
    engine: &EngineHandle,
    token: &str,
    subject: String,
) -> Result<String> {
    let Some(session) = engine.connect_to_host(token).await else { return Ok(String::new()) };
    let inbox = nats.client.new_inbox();
    let incoming = nats.client.subscribe(inbox.clone()).await?;
    tokio::spawn(carry(nats.clone(), session, incoming, subject));
    Ok(inbox)
}

/// Runs until either end is gone or a message is lost. The host then resumes again.
async fn carry(
    nats: Arc<Nats>,
    channel: HostChannel,
    mut incoming: Subscriber,
    subject: String,
) -> Result<()> {
    let HostChannel { sender, mut receiver } = channel;
    let (mut reassembler, mut last_number) = (Reassembler::default(), 0);
    let (mut beats, mut heard_at) = (interval(BEAT_PERIOD), Instant::now());
    while heard_at.elapsed() < SILENCE_TIMEOUT {
        let read = async { Some((sender.reserve().await.ok()?, incoming.next().await?)) };
        let message = tokio::select! {
            line = receiver.recv() => line.map_or(END.into(), String::into_bytes),
            _ = beats.tick() => Vec::new(),
            Some((place, fragment)) = read => {
                heard_at = Instant::now();
                match reassembler.add(&fragment.payload)? {
                    Some(message) if message == END => break,
                    Some(line) if !line.is_empty() => place.send(String::from_utf8(line)?),
                    _ => {}
                }
                continue;
            }
        };
        let next_number = || {
            last_number += 1;
            last_number
        };
        for fragment in fragments::split(&message, nats.max_message_bytes(), next_number) {
            nats.client.publish(subject.clone(), fragment).await?;
        }
        if message == END {
            break;
        }
    }
    Ok(())
}
