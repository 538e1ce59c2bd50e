//! The messages between a room's owner and its relays. Nodes of different releases share a cluster
//! during an upgrade, so the names in their JSON must not change.

use std::net::SocketAddr;

use labcade_engine::RoomDescription;
use labcade_shared::message::{ClientMessage, MatchResult};
use serde::{Deserialize, Serialize};

/// A random number that names one proxy connection at the owner. A player gets a new one whenever
/// their seat is taken again, so that late messages about the old one are ignored.
pub type ProxyId = u64;

/// The subject includes the owner, so an old owner that wakes up publishes to no one.
pub fn room_subject(code: &str, owner: &str) -> String {
    format!("labcade.room.{code}.{owner}")
}

pub fn calls_subject(incarnation: &str) -> String {
    format!("labcade.node.{incarnation}.calls")
}

/// A message from the owner to every relay. All go on one subject, so that each keeps its place
/// among the scenes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StreamItem {
    /// Scene records follow.
    Scenes,
    /// A keyframe follows, from which a new relay can decode the stream.
    #[serde(rename = "greeting")]
    Snapshot(Box<RoomDescription>, Option<MatchResult>),
    /// The room's description has changed.
    #[serde(rename = "about")]
    Description(Box<RoomDescription>),
    /// The match's result is stored.
    Result(MatchResult),
    /// The room has closed, for this reason.
    Closed(String),
    /// The owner has given the room up.
    Moved,
    /// This concerns only one proxied player.
    #[serde(rename = "for")]
    ForPlayer(ProxyId, ProxyMessage),
}

/// What the owner says to one proxied player's relay.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProxyMessage {
    /// This JSON message is for the client.
    Text(String),
    /// What follows is held back until the owner has stored what it tells of, or is released.
    Cork(bool),
    /// The client's socket is to be closed.
    #[serde(rename = "expelled")]
    Close,
    /// The proxy is unknown or has lost a message, so the player must be connected again.
    #[serde(rename = "stranger")]
    Reconnect,
}

impl StreamItem {
    /// Encodes the item as its JSON, a newline and any records. Scenes have no JSON.
    pub fn to_bytes(&self, records: &[u8]) -> Vec<u8> {
        let json = match self {
            Self::Scenes => Vec::new(),
            _ => serde_json::to_vec(self).unwrap_or_default(),
        };
        [&json[..], b"\n", records].concat()
    }

    /// Decodes an item and its records. Returns `None` for a kind that this release does not know.
    pub fn from_bytes(mut bytes: Vec<u8>) -> Option<(Self, Vec<u8>)> {
        let records = bytes.split_off(bytes.iter().position(|&byte| byte == b'\n')? + 1);
        let item =
            if bytes == b"\n" { Self::Scenes } else { serde_json::from_slice(&bytes).ok()? };
        Some((item, records))
    }
}

/// A request from a relay to the owner of the room with this code.
#[derive(Serialize, Deserialize)]
pub struct RelayCall {
    pub room: String,
    #[serde(rename = "errand")]
    pub request: RelayRequest,
}

/// `relay` is the incarnation of the node that sends the request.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelayRequest {
    /// The relay asks for a snapshot.
    #[serde(rename = "hello")]
    Subscribe { relay: String },
    /// The relay reports twice a second, with each player's round trip in milliseconds.
    #[serde(rename = "interest")]
    Report {
        relay: String,
        spectators: u32,
        #[serde(rename = "guests")]
        players: Vec<(ProxyId, Option<u32>)>,
    },
    /// The relay asks for a proxy connection for a player.
    #[serde(rename = "arrive")]
    Connect(Box<ProxyRequest>),
    /// A player has sent this message. Each proxy's messages are numbered from 1.
    #[serde(rename = "say")]
    Message {
        #[serde(rename = "visit")]
        proxy: ProxyId,
        number: u64,
        text: String,
    },
    /// A player has gone.
    #[serde(rename = "depart")]
    Disconnect(ProxyId),
}

#[derive(Serialize, Deserialize)]
pub struct ProxyRequest {
    #[serde(rename = "visit")]
    pub proxy: ProxyId,
    /// The same player's previous proxy, which is closed first.
    pub replaces: ProxyId,
    pub address: SocketAddr,
    pub json: bool,
    /// The player's join or resume.
    pub message: ClientMessage,
    /// The relay resumes on the player's behalf, so another socket that has the seat keeps it.
    #[serde(rename = "unasked")]
    pub is_automatic: bool,
}
