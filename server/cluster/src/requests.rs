//! The requests that nodes send each other, and the client that sends them.

use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, future::join_all};
use labcade_engine::{Command, GlobalSetting, Reply};
use labcade_support::lock;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::time::timeout;

use crate::{
    NATS_UNREACHABLE, Result, fragments::Reassembler, membership::Membership,
    nats::REQUEST_TIMEOUT, rooms::RecentCommands,
};

/// A request to another node. Nodes of different releases share a cluster during an upgrade, so
/// these names must not change.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PeerRequest {
    /// A node has come or gone, so the peer should read the nodes' keys again.
    #[serde(rename = "look")]
    MembersChanged,
    /// The reply is a [`RoomList`](crate::room_list::RoomList).
    #[serde(rename = "census")]
    ListRooms { contests_only: bool },
    /// The instructor has changed a setting, and this is the change's number.
    #[serde(rename = "decree")]
    Set(u64, GlobalSetting),
    /// The reply is the picture with this hash, or is empty.
    Picture(String),
    /// A host has resumed here, and listens on `inbox`. The reply is the subject of its session, or
    /// is empty.
    ResumeHost { token: String, inbox: String },
    /// The peer's engine runs this, and the reply is as [`encode_reply`] makes it.
    #[serde(untagged)]
    Command(Command),
}

pub fn requests_subject(incarnation: &str) -> String {
    format!("labcade.node.{incarnation}.orders")
}

/// A reply is JSON, except that a replay is sent as its bytes. A load comes with the node's name.
pub fn encode_reply(reply: Reply, node_name: &str) -> serde_json::Result<Vec<u8>> {
    match reply {
        // Anything but an empty reply could be taken for a replay's bytes.
        Reply::Unanswered => Ok(Vec::new()),
        Reply::Replay(file) => Ok(file.unwrap_or_default()),
        Reply::Load(load) => serde_json::to_vec(&(node_name, load)),
        reply => serde_json::to_vec(&reply),
    }
}

fn decode_reply(command: &Command, bytes: Vec<u8>) -> Option<Reply> {
    Some(match command {
        Command::ReplaySoFar(_) => Reply::Replay(Some(bytes).filter(|it| !it.is_empty())),
        Command::Connections => Reply::Connections(parse(&bytes)?),
        Command::FindUnfinished(_) => Reply::Match(parse(&bytes)?),
        Command::FindQuickRoom { .. } => Reply::QuickRoom(parse(&bytes)?),
        Command::Limits => Reply::Limits(parse(&bytes)?),
        Command::Kick { .. } => Reply::Count(parse(&bytes)?),
        _ => parse(&bytes).map_or(Reply::Done, Reply::Found),
    })
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_slice(bytes).ok()
}

/// Sends requests to every living peer.
pub struct PeerClient {
    pub membership: Arc<Membership>,
    pub recent_commands: Arc<Mutex<RecentCommands>>,
}

impl PeerClient {
    /// Runs a command on every peer, and returns the replies that came in time.
    pub async fn run(&self, command: Command) -> Vec<Reply> {
        lock(&self.recent_commands).note(&command);
        let answers = self.ask_all(&PeerRequest::Command(command.clone())).await;
        answers.into_iter().filter_map(|answer| decode_reply(&command, answer?)).collect()
    }

    /// Returns each living peer's answer, or `None` for a peer that gave none in time.
    pub async fn ask_all(&self, request: &PeerRequest) -> Vec<Option<Vec<u8>>> {
        let subjects: Vec<_> =
            self.membership.view().living().map(|(node, _)| requests_subject(node)).collect();
        join_all(subjects.into_iter().map(|it| async { self.ask(it, request).await.ok() })).await
    }

    async fn ask(&self, subject: String, request: &PeerRequest) -> Result<Vec<u8>> {
        let nats = &self.membership.nats;
        if !nats.is_reachable() {
            return Err(NATS_UNREACHABLE.into());
        }
        let (inbox, mut reassembler) = (nats.client.new_inbox(), Reassembler::default());
        let mut fragments = nats.client.subscribe(inbox.clone()).await?;
        nats.client.publish_with_reply(subject, inbox, serde_json::to_vec(request)?.into()).await?;
        loop {
            // If no one is listening, NATS answers with an empty message, which counts as a gap.
            let fragment = timeout(REQUEST_TIMEOUT, fragments.next()).await?;
            if let Some(answer) =
                reassembler.add(&fragment.ok_or("the node is stopping")?.payload)?
            {
                return Ok(answer);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use labcade_engine::{Command, Reply};
    use serde_json::json;

    use super::{PeerRequest, decode_reply, encode_reply};

    #[test]
    fn a_node_that_is_stopping_has_no_replay() {
        let bytes = encode_reply(Reply::Unanswered, "a").unwrap();
        assert!(!decode_reply(&Command::ReplaySoFar("m1".into()), bytes).unwrap().found());
    }

    #[test]
    fn requests_keep_the_json_that_released_nodes_send() {
        let released = json!([
            "look", "connections", "load",
            {"census": {"contests_only": true}},
            {"feed": {"room": "KXQT", "event": {"freeze": {"frozen": true}}}},
            {"feed": {"room": "KXQT", "event": "call-time"}},
            {"decree": [3, {"pause_all": true}]},
            {"decree": [4, {"announce": null}]},
            {"close": {"room": "KXQT", "reason": "over"}},
            {"rename": {"player": "p1", "name": "Ada"}},
            {"kick": {"player": "p1", "reason": "over"}},
            {"disconnect": {"connection": 4_503_599_627_370_495_u64, "reason": "over"}},
            {"start": ["KXQT"]}, {"unfinished": "m1"}, {"replay_so_far": "m1"}, {"picture": "ab"},
        ]);
        let requests: Vec<PeerRequest> = serde_json::from_str(&released.to_string()).unwrap();
        assert_eq!(serde_json::to_value(requests).unwrap(), released);
    }
}
