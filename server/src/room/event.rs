//! What a room is fed, and what it says in return. Journals hold these events, so their names are
//! a stored format.

use labcade_games::play::{Action, Save};
use labcade_shared::{Seat, message::Timing};
use serde::{Deserialize, Serialize};

use crate::authority::Identity;

/// Something that happens to a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// Someone takes a seat, bringing their saves.
    Take { seat: Seat, holder: Holder, json: bool, saves: Vec<Save> },
    /// A seat's holder is connected again.
    Return { seat: Seat, json: bool },
    /// A seat's holder has lost their connection.
    Drop { seat: Seat },
    /// A seat is given up.
    Leave { seat: Seat },
    /// A seat's holder does something.
    Input {
        seat: Seat,
        action: Action,
        #[serde(flatten)]
        timing: Timing,
    },
    /// The instructor renames a seat's holder.
    Rename { seat: Seat, name: String },
    /// The instructor pauses or resumes.
    Freeze { frozen: bool },
    /// The signal that a shared start waits for.
    Start,
    /// The match is to end now, by its standing.
    CallTime,
    /// The server has started again, and every connection is gone.
    Recover,
    /// The server can no longer, or can again, be sure that the room is its own.
    Stall { stalled: bool },
}

/// Who has a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holder {
    pub identity: Identity,
    /// Of the token that resumes the seat, which the server does not keep.
    pub token_hash: String,
    /// Their `player`, for the welcome after a resume. Only the token unseals it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sealed_secret: Vec<u8>,
}

/// What became of the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Nothing, or nothing that cannot wait for the next tick.
    None,
    /// Its phase or players changed, on the same tick.
    Still,
    /// A tick was played.
    Played,
}
