//! Carries lines between a game program's process and a server's room. "Hosting a room" in
//! `docs/protocol.md` describes the messages.

mod bridge;
mod socket;

use std::sync::mpsc::Receiver;

use labcade_programs::{Built, Stopped};
use labcade_shared::{
    address::Address,
    message::{Join, MatchResult},
};

/// The room to ask for.
#[derive(Clone, Debug)]
pub struct Request {
    /// The server.
    pub address: Address,
    /// The fields of the `host` message: `code`, `player`, `name`, `seats` and `seed`.
    pub join: Join,
}

/// What the caller can ask for while [`host`] runs. Dropping the sender closes the room.
#[derive(Clone, Debug)]
pub enum Order {
    /// Starts the game again in the same room, with this program.
    Restart(Built),
    /// Closes the room.
    Close,
}

/// What happens while [`host`] runs. Its text comes from the program or the server, and may hold
/// any character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A room is open. This comes again if the server loses the room, and another is opened.
    Opened {
        /// The room's code.
        room: String,
        /// The link that takes a seat in it.
        link: String,
    },
    /// The program of an [`Order::Restart`] now rules the room.
    Restarted,
    /// The program of an [`Order::Restart`] did not start, and nothing has changed.
    NotRestarted(Stopped),
    /// The program has stopped, and the room waits for an [`Order::Restart`].
    Stopped {
        /// The tick that it did not answer.
        tick: u64,
        /// The cause, and the end of its log.
        stopped: Stopped,
    },
    /// The server has stopped the game for this reason, and waits likewise.
    Rejected(String),
    /// The server has a warning for the author.
    Notice(String),
    /// A match has ended.
    Result(MatchResult),
    /// The connection was lost for this reason, and is being tried again.
    Disconnected(String),
    /// The room has been taken back on a new connection.
    Resumed,
}

/// Why hosting ended, unless the caller closed the room.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HostError {
    /// The program gave no `game` line.
    #[error("{}", .0.cause)]
    NotStarted(Stopped),
    /// No server answered at first, or for ten minutes after a lost connection.
    #[error("cannot reach {address}: {cause}")]
    Unreachable {
        /// The server.
        address: Address,
        /// What went wrong with the last attempt.
        cause: String,
    },
    /// The server would not open the room, or has closed it.
    #[error("{1}")]
    Refused(labcade_shared::message::ErrorCode, String),
}

/// Opens a room that a program rules, and serves it until it is closed.
///
/// # Errors
/// Fails if the program does not start, or the server refuses it or cannot be reached.
pub fn host(
    request: Request,
    program: Built,
    orders: &Receiver<Order>,
    mut report: impl FnMut(Event),
) -> Result<(), HostError> {
    bridge::Bridge::start(request, program, &mut report)?.run(orders)
}
