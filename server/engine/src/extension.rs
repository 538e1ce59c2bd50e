//! The tick loop's hooks, through which rooms on other servers reach this engine's clients.
//!
//! The engine never calls an extension in the middle of its own work. It queues
//! [`ExtensionEvent`]s, and the tick loop delivers them between steps.

use labcade_shared::message::{ClientMessage, MatchResult};

use crate::{ConnectionId, Engine, RoomId};

/// Runs on the tick loop's thread beside the engine, so no method may block.
pub trait Extension: Send {
    /// Is called before the engine reads its sockets, and again before each tick.
    fn before_work(&mut self, engine: &mut Engine);

    /// Is called after each tick.
    fn after_tick(&mut self, engine: &mut Engine);

    /// Takes one message from the extension's own queue. Each call follows a call of
    /// [`EngineHandle::wake_extension`](crate::EngineHandle::wake_extension).
    fn handle_message(&mut self, engine: &mut Engine);

    /// Acts on something that happened in the engine.
    fn handle_event(&mut self, engine: &mut Engine, event: ExtensionEvent);
}

/// Something that the engine leaves to its extension.
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum ExtensionEvent {
    /// A join, watch or resume names a room that this server does not run. The connection is not
    /// read until the extension has answered it and resumed reading.
    RoomWanted { connection: ConnectionId, code: String, request: ClientMessage },
    /// A player in a remote room has sent a message for that room.
    RemoteMessage { connection: ConnectionId, room: RoomId, message: ClientMessage },
    /// A bot in a remote room has sent this note, as JSON.
    RemoteNote { connection: ConnectionId, room: RoomId, text: String },
    /// A player is no longer in a remote room.
    RemotePlayerLeft { connection: ConnectionId, room: RoomId },
    /// A player has taken a seat in the local room with this code. Their connection is corked, and
    /// the extension uncorks it once the seat would outlive this server.
    SeatTaken { connection: ConnectionId, code: String },
}

/// Passes a local room's stream on to other servers.
pub trait Subscriber: Send + Sync {
    /// Takes the records of one scene.
    fn publish(&self, records: &[u8]);

    /// Counts the room's spectators on other servers.
    fn spectators(&self) -> usize;

    /// Takes a match's result, once it is stored.
    fn result(&self, result: &MatchResult);

    /// Learns that the room has closed, and why.
    fn closed(&self, reason: &str);

    /// Learns that the room will go on on another server.
    fn moved(&self);
}
