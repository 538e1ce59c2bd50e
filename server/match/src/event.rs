//! The events that a match takes in, and the changes that it reports.

use labcade_game_api::play::{Action, Save};
use labcade_shared::{Seat, message::Timing};
use serde::{Deserialize, Serialize};

use crate::Identity;

/// Something that happens to a match. Journals hold events, so these names are a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Event {
    /// A player takes a seat and brings their saves. `json` is true on the JSON protocol.
    Take { seat: Seat, holder: Holder, json: bool, saves: Vec<Save> },
    /// A seat's holder has connected again.
    Return { seat: Seat, json: bool },
    /// A seat's holder has lost their connection. The seat is held for them.
    Drop { seat: Seat },
    /// A seat's holder gives it up.
    Leave { seat: Seat },
    /// A seat's holder sends a key edge, a typed line or a pointer edge.
    Input {
        seat: Seat,
        action: Action,
        #[serde(flatten)]
        timing: Timing,
    },
    /// The instructor renames a seat's holder.
    Rename { seat: Seat, name: String },
    /// The instructor pauses or resumes the match.
    Freeze { frozen: bool },
    /// A match with a shared start may begin its countdown.
    Start,
    /// The match ends now, and the scores so far decide it.
    CallTime,
    /// The server has started again, so every connection is gone.
    Recover,
    /// The server stops or resumes the match, because another server may have taken it over.
    Stall { stalled: bool },
}

/// The player who has a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holder {
    /// The player's id and name.
    pub identity: Identity,
    /// The hash of the token that resumes the seat. The server does not keep the token itself.
    pub token_hash: String,
    /// The player's secret, for the welcome after a resume. Only the token unseals it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sealed_secret: Vec<u8>,
}

/// How an event or a tick changed the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Nothing changed, or the change can wait for the next tick's scene.
    None,
    /// The phase or the players changed, and the tick stayed the same.
    Status,
    /// A tick was played.
    Played,
}
