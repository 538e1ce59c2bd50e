//! A client's connection, and the table of all connections.

mod rate_limiter;
mod socket;
mod websocket;

use std::{
    collections::VecDeque,
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use labcade_match::Clock;
use labcade_shared::{
    Seat, Tick,
    message::{MatchResult, ServerMessage, Welcome},
};
use serde::Serialize;
use slab::Slab;

pub(crate) use rate_limiter::{MESSAGE_BURST, MESSAGES_PER_SECOND, RateLimiter};
pub use socket::{Socket, UpgradedSocket};
pub use websocket::{CloseCode, Protocol};
pub(crate) use websocket::{Received, WebSocket, binary_frame, text_frame};

use crate::{RoomId, Viewer, clock, tick_loop::Wakeups};

/// A lockstep step that the match was waiting for does not count towards the rate limit, and nor do
/// this many inputs with it. A bot that runs flat out may then press keys as fast as it steps.
const FREE_INPUTS_PER_STEP: u32 = 16;

/// Names a connection. A later connection in the same slot has another id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId {
    pub(crate) serial: u64,
    slot: usize,
}

impl ConnectionId {
    /// Returns a small number that is unique among the open connections.
    pub(crate) fn slot(self) -> usize {
        self.slot
    }
}

/// What a connection is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The connection is in no room.
    Idle { since: Clock },
    /// The connection has a seat in a local room.
    Player { room: RoomId, seat: Seat },
    /// The connection has a seat in a remote room, and its messages go to the extension.
    RemotePlayer { room: RoomId },
    /// The connection watches a room, and wants at least `every` ticks between JSON scenes.
    Spectator { room: RoomId, every: Tick },
    /// The server has sent its close frame, and waits for the client to hang up.
    Closing { since: Clock },
}

/// The fields of a welcome that differ between a room's players.
#[derive(Clone, Default)]
pub(crate) struct Seating {
    pub seat: Option<Seat>,
    pub token: Option<String>,
    pub player: Option<String>,
}

/// One client's WebSocket, and what the engine knows about it.
pub struct Connection {
    /// The connection's id.
    pub id: ConnectionId,
    /// The client's address.
    pub address: SocketAddr,
    /// The round trip of the last ping that was answered.
    pub round_trip: Option<Duration>,
    /// When the client last sent anything.
    pub heard_at: Clock,
    /// The client's room has moved to this server, so it must not be welcomed a second time.
    pub skips_welcome: bool,
    pub(crate) socket: WebSocket,
    pub(crate) role: Role,
    pub(crate) limiter: RateLimiter,
    /// Who a spectator is, unless they are anyone. It is boxed because most spectators are.
    pub(crate) viewer: Option<Box<Viewer>>,
    /// What the client sends stays unread for now, as while its join is being decided.
    pub(crate) is_reading_paused: bool,
    /// The connection is already waiting for a turn to be read.
    pub(crate) is_queued: bool,
    /// Since when the connection's lockstep steps have waited for its backlog to drain.
    pub(crate) backlogged_since: Option<Clock>,
    /// The match whose result the client has had since its welcome.
    pub(crate) has_result_of: Option<Box<str>>,
    /// The client is a program that may stand at a breakpoint, so it may be silent for long.
    pub(crate) has_breakpoints: bool,
    /// The client has been told that some of its notes were dropped.
    pub(crate) has_lost_notes: bool,
    /// A player's own part of the welcome, in case the room's game changes and they need another.
    pub(crate) seating: Option<Box<Seating>>,
    pinged_at: Option<Clock>,
    ping_in_flight: Option<Instant>,
}

impl Connection {
    /// Returns the form in which the client gets its scenes.
    pub fn protocol(&self) -> Protocol {
        self.socket.protocol
    }

    /// Sends a message, which the client gets however far behind it is.
    pub fn send(&mut self, message: &ServerMessage) {
        self.socket.send_message(&message_frame(message));
    }

    /// Sends a message that is already JSON.
    pub fn send_json(&mut self, json: &str) {
        self.socket.send_message(&text_frame(json));
    }

    /// Sends a room's welcome, with this client's own seat and secrets.
    pub(crate) fn send_welcome(&mut self, welcome: Welcome, is_lockstep: bool) {
        /// [`Welcome`] is released and can gain no field.
        #[derive(Serialize)]
        struct WithClock {
            #[serde(flatten)]
            welcome: ServerMessage,
            clock: &'static str,
        }
        let Seating { seat, token, player } = self.seating.as_deref().cloned().unwrap_or_default();
        let welcome = ServerMessage::Welcome(Box::new(Welcome { seat, token, player, ..welcome }));
        let clock = if is_lockstep { "lockstep" } else { "realtime" };
        self.send_json(&serde_json::to_string(&WithClock { welcome, clock }).unwrap_or_default());
    }

    /// Takes an awaited lockstep step, and the inputs that may come with it, off the rate limit.
    pub fn refund_step(&mut self) {
        self.limiter.refund(1 + FREE_INPUTS_PER_STEP);
    }

    pub(crate) fn is_proxy(&self) -> bool {
        self.socket.is_proxy()
    }

    pub(crate) fn is_player(&self) -> bool {
        matches!(self.role, Role::Player { .. } | Role::RemotePlayer { .. })
    }

    pub(crate) fn is_spectator(&self) -> bool {
        matches!(self.role, Role::Spectator { .. })
    }

    pub(crate) fn is_closing(&self) -> bool {
        matches!(self.role, Role::Closing { .. })
    }

    pub(crate) fn room(&self) -> Option<RoomId> {
        match self.role {
            Role::Player { room, .. }
            | Role::RemotePlayer { room }
            | Role::Spectator { room, .. } => Some(room),
            Role::Idle { .. } | Role::Closing { .. } => None,
        }
    }

    pub(crate) fn ping_if_due(&mut self, now: Clock, period: Clock) {
        if self.pinged_at.is_none_or(|then| now - then >= period) {
            self.pinged_at = Some(now);
            self.ping_in_flight.get_or_insert_with(clock::now);
            self.socket.ping();
        }
    }

    pub(crate) fn note_pong(&mut self) {
        if let Some(sent) = self.ping_in_flight.take() {
            self.round_trip = Some(clock::now() - sent);
        }
    }
}

/// All of the engine's connections.
pub struct Connections {
    slab: Slab<Connection>,
    last_serial: u64,
    /// The connections that have something to read, in the order of their turns.
    pub(crate) unread: VecDeque<ConnectionId>,
    wakeups: Arc<Wakeups>,
}

impl Connections {
    pub(crate) fn new(last_serial: u64, wakeups: Arc<Wakeups>) -> Self {
        Self { slab: Slab::new(), last_serial, unread: VecDeque::new(), wakeups }
    }

    /// Returns a connection, unless it is gone.
    pub fn get(&self, id: ConnectionId) -> Option<&Connection> {
        self.slab.get(id.slot).filter(|connection| connection.id == id)
    }

    /// Returns a connection, unless it is gone.
    pub fn get_mut(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.slab.get_mut(id.slot).filter(|connection| connection.id == id)
    }

    /// Returns a connection, unless it is gone or is being closed.
    pub fn get_open(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.get_mut(id).filter(|connection| !connection.is_closing())
    }

    /// Sends the same message to several connections.
    pub fn send_to(
        &mut self,
        ids: impl IntoIterator<Item = ConnectionId>,
        message: &ServerMessage,
    ) {
        let frame = message_frame(message);
        for id in ids {
            if let Some(connection) = self.get_mut(id) {
                connection.socket.send_message(&frame);
            }
        }
    }

    /// Sends a result to those of these connections that do not have it. A server that takes over a
    /// room cannot know who had it from the last one.
    pub fn send_result(
        &mut self,
        ids: impl IntoIterator<Item = ConnectionId>,
        result: MatchResult,
    ) {
        let match_id = Box::<str>::from(result.r#match.as_str());
        let frame = message_frame(&ServerMessage::Result(result));
        for id in ids {
            if let Some(connection) = self.get_mut(id)
                && connection.has_result_of.replace(match_id.clone()).as_ref() != Some(&match_id)
            {
                connection.socket.send_message(&frame);
            }
        }
    }

    /// Reads a connection again after a pause. Returns it, unless it has been closed meanwhile.
    pub fn resume_reading(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        self.get_open(id)?.is_reading_paused = false;
        self.queue_for_reading(id);
        self.get_mut(id)
    }

    pub(crate) fn queue_for_reading(&mut self, id: ConnectionId) {
        if let Some(connection) = self.get_mut(id)
            && !std::mem::replace(&mut connection.is_queued, true)
        {
            self.unread.push_back(id);
        }
    }

    pub(crate) fn insert(
        &mut self,
        socket: Box<dyn Socket>,
        address: SocketAddr,
        early_bytes: Vec<u8>,
        protocol: Protocol,
        now: Clock,
    ) -> ConnectionId {
        self.last_serial += 1;
        let id = ConnectionId { serial: self.last_serial, slot: self.slab.vacant_key() };
        self.slab.insert(Connection {
            id,
            address,
            round_trip: None,
            heard_at: now,
            skips_welcome: false,
            socket: WebSocket::new(socket, self.wakeups.waker_for(id), early_bytes, protocol),
            role: Role::Idle { since: now },
            limiter: RateLimiter::new(clock::now()),
            viewer: None,
            is_reading_paused: false,
            is_queued: false,
            backlogged_since: None,
            has_result_of: None,
            has_breakpoints: false,
            has_lost_notes: false,
            seating: None,
            pinged_at: None,
            ping_in_flight: None,
        });
        self.queue_for_reading(id);
        id
    }

    pub(crate) fn remove(&mut self, id: ConnectionId) -> Option<Connection> {
        self.get(id)?;
        self.slab.try_remove(id.slot)
    }

    /// Counts the connections, including those that are being closed.
    pub(crate) fn count(&self) -> usize {
        self.slab.len()
    }

    /// Lists the connections that are not being closed.
    pub(crate) fn open(&self) -> impl Iterator<Item = &Connection> {
        self.slab.iter().map(|(_, connection)| connection).filter(|it| !it.is_closing())
    }

    /// Lists the connections whose turn it is. Each has one turn in every `period` ticks.
    pub(crate) fn with_turn(&self, now: Clock, period: usize) -> Vec<ConnectionId> {
        let slots = ((now % period as Clock) as usize..self.slab.capacity()).step_by(period);
        slots.filter_map(|slot| Some(self.slab.get(slot)?.id)).collect()
    }

    pub(crate) fn close_all(&mut self, code: CloseCode) {
        self.slab.iter_mut().for_each(|(_, connection)| connection.socket.close(code));
    }
}

fn message_frame(message: &ServerMessage) -> Vec<u8> {
    text_frame(&serde_json::to_string(message).unwrap_or_default())
}
