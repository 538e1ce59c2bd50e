//! What a room's owner and its relays say to each other.

use std::net::SocketAddr;

use labcade_shared::message::{ClientMessage, MatchResult, Welcome};
use serde::{Deserialize, Serialize};

use crate::authority::MatchFacts;

/// Names one stay of a guest's at the owner.
pub type Visit = u64;

/// An old owner that wakes up has a subject of its own, to which no one listens.
pub fn room_subject(room: &str, owner: &str) -> String {
    format!("labcade.room.{room}.{owner}")
}

pub fn calls_subject(shift: &str) -> String {
    format!("labcade.node.{shift}.calls")
}

/// What a relay needs to admit and welcome spectators by itself.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct About {
    pub welcome: Welcome,
    pub facts: MatchFacts,
    pub lockstep: bool,
}

/// From the owner to every relay. All go on one subject, so messages keep their place among scenes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    /// Comes with records.
    Scenes,
    /// Comes with a keyframe, from which a relay can follow.
    Greeting(Box<About>, Option<MatchResult>),
    About(Box<About>),
    Result(MatchResult),
    /// With what spectators are told.
    Closed(String),
    /// This node runs the room no more.
    Moved,
    For(Visit, Word),
}

/// For one guest.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Word {
    /// A message's JSON.
    Text(String),
    /// Whether what follows is held back, until the owner has stored what it tells of.
    Cork(bool),
    /// Close the socket.
    Expelled,
    /// The visit is unknown or has lost a message, so it must begin again.
    Stranger,
}

impl Item {
    /// Its JSON, which scenes do without, a line's end, and any records.
    pub fn to_bytes(&self, records: &[u8]) -> Vec<u8> {
        let json = match self {
            Self::Scenes => Vec::new(),
            _ => serde_json::to_vec(self).unwrap_or_default(),
        };
        [&json[..], b"\n", records].concat()
    }

    /// With its records. None for a kind that is unknown here.
    pub fn from_bytes(mut bytes: Vec<u8>) -> Option<(Self, Vec<u8>)> {
        let records = bytes.split_off(bytes.iter().position(|&byte| byte == b'\n')? + 1);
        let item =
            if bytes == b"\n" { Self::Scenes } else { serde_json::from_slice(&bytes).ok()? };
        Some((item, records))
    }
}

/// From a relay to the owner of `room`.
#[derive(Serialize, Deserialize)]
pub struct Call {
    pub room: String,
    pub errand: Errand,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    /// Asks for a greeting.
    Hello {
        relay: String,
    },
    /// Twice a second, with each guest's round trip in milliseconds.
    Interest {
        relay: String,
        spectators: u32,
        guests: Vec<(Visit, Option<u32>)>,
    },
    Arrive(Box<Arrival>),
    /// A guest's message, numbered from 1.
    Say {
        visit: Visit,
        number: u64,
        text: String,
    },
    Depart(Visit),
}

#[derive(Serialize, Deserialize)]
pub struct Arrival {
    pub visit: Visit,
    /// The same guest's visit before this.
    pub replaces: Visit,
    pub address: SocketAddr,
    pub json: bool,
    /// A join or a resume.
    pub message: ClientMessage,
    /// The relay resumes on the guest's behalf, so a socket that has the seat meanwhile keeps it.
    pub unasked: bool,
}
