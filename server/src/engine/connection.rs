//! A connection's life: its arrival, its deadlines and its end.

use std::{
    net::SocketAddr,
    time::{Duration, Instant},
};

use labcade_shared::{
    Seat,
    message::{BINARY_PROTOCOL, ErrorCode, JSON_PROTOCOL, ServerMessage, Welcome},
};
use mio::{Interest, Token, net::TcpStream};
use socket2::SockRef;

use super::{
    Engine,
    allowance::Allowance,
    clock,
    link::{Farewell, Link, Newcomer, Protocol, text_frame},
    socket::{Readiness, Socket},
};
use crate::room::{self, Clock, seconds};

const TIME_TO_JOIN: Clock = seconds(10);
const LONGEST_SILENCE: Clock = seconds(30);
/// A player's delay is on the dashboard, so it is measured more often. Both keep proxies awake.
const PING_PLAYER_EVERY: Clock = seconds(4);
const PING_SPECTATOR_EVERY: Clock = seconds(10);
/// How long a refused client has to read the reason.
const TIME_TO_CLOSE: Clock = seconds(3);
/// Each connection's deadlines are looked at once in this many ticks.
const SWEEP_TICKS: usize = 20;

/// Names a connection, and never a later one in its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConnectionId {
    pub slot: usize,
    pub serial: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Idle {
        since: Clock,
    },
    Player {
        table: usize,
        seat: Seat,
    },
    Spectator {
        table: usize,
    },
    /// It plays in or watches another node's room.
    Relayed {
        mirror: usize,
        is_player: bool,
    },
    Closing {
        since: Clock,
    },
}

pub struct Connection {
    pub id: ConnectionId,
    pub address: SocketAddr,
    pub link: Link,
    pub role: Role,
    /// Its join or watch is being decided. What it sent next stays unread until then.
    pub asking: bool,
    /// If its socket is on another node, the number by which that node knows it.
    pub visit: Option<u64>,
    /// Its room has come to this node, and it needs no second welcome.
    pub is_moving: bool,
    pub allowance: Allowance,
    pub round_trip: Option<Duration>,
    /// It is among the engine's unread or deferred.
    pub(super) queued: bool,
    pub heard_at: Clock,
    pinged_at: Option<Clock>,
    ping_in_flight: Option<Instant>,
    /// When its lockstep steps began to wait for its backlog.
    pub(super) held_since: Option<Clock>,
}

impl Connection {
    pub fn table(&self) -> Option<usize> {
        match self.role {
            Role::Player { table, .. } | Role::Spectator { table } => Some(table),
            Role::Idle { .. } | Role::Relayed { .. } | Role::Closing { .. } => None,
        }
    }

    pub fn is_player(&self) -> bool {
        matches!(self.role, Role::Player { .. } | Role::Relayed { is_player: true, .. })
    }

    pub fn welcome(&mut self, welcome: Welcome) {
        if !std::mem::take(&mut self.is_moving) {
            self.send(&ServerMessage::Welcome(Box::new(welcome)));
        }
    }

    pub fn send(&mut self, message: &ServerMessage) {
        self.link.send_message(&message_frame(message));
    }

    pub fn hear_pong(&mut self) {
        if let Some(sent) = self.ping_in_flight.take() {
            self.round_trip = Some(clock::now() - sent);
        }
    }

    fn ping_if_due(&mut self, now: Clock) {
        let every = if self.is_player() { PING_PLAYER_EVERY } else { PING_SPECTATOR_EVERY };
        if self.pinged_at.is_none_or(|then| now - then >= every) {
            self.pinged_at = Some(now);
            self.ping_in_flight.get_or_insert_with(clock::now);
            self.link.ping();
        }
    }
}

pub fn message_frame(message: &ServerMessage) -> Vec<u8> {
    text_frame(&serde_json::to_string(message).unwrap_or_default())
}

impl Engine {
    pub(super) fn adopt(&mut self, newcomer: Newcomer) {
        let Newcomer { socket, address, early_bytes, protocol } = newcomer;
        self.remote_seen |= socket.local_addr().is_ok_and(|own| own.ip() != address.ip())
            && !address.ip().to_canonical().is_loopback();
        let buffer_bytes = protocol.unwrap_or(Protocol::Json).buffer_bytes();
        let _ = SockRef::from(&socket).set_send_buffer_size(buffer_bytes);
        self.connect(Box::new(TcpStream::from_std(socket)), address, early_bytes, protocol);
    }

    pub(crate) fn connect(
        &mut self,
        socket: Box<dyn Socket>,
        address: SocketAddr,
        early_bytes: Vec<u8>,
        protocol: Option<Protocol>,
    ) {
        let is_full = self.connections.len() >= self.limits.connections;
        let mut link = Link::new(socket, early_bytes, protocol.unwrap_or(Protocol::Json));
        let slot = self.connections.vacant_key();
        let interest = Interest::READABLE | Interest::WRITABLE;
        if self.inlet.poll.registry().register(link.socket(), Token(slot), interest).is_err() {
            return;
        }
        self.connections_made += 1;
        self.connections.insert(Connection {
            id: ConnectionId { slot, serial: self.connections_made },
            address,
            link,
            role: Role::Idle { since: self.now },
            asking: false,
            visit: None,
            is_moving: false,
            allowance: Allowance::new(clock::now()),
            round_trip: None,
            queued: false,
            heard_at: self.now,
            pinged_at: None,
            ping_in_flight: None,
            held_since: None,
        });
        self.queue_for_reading(slot);
        if protocol.is_none() {
            let message = format!("this server speaks {BINARY_PROTOCOL} and {JSON_PROTOCOL}");
            self.expel(slot, ErrorCode::BadVersion, message);
        } else if is_full {
            let message =
                format!("the server is at its limit of {} connections", self.limits.connections);
            self.expel(slot, ErrorCode::ServerFull, message);
        }
    }

    /// The connection, if it is still there and has not been told to go.
    pub(crate) fn find(&mut self, id: ConnectionId) -> Option<&mut Connection> {
        let connection = self.connections.get_mut(id.slot)?;
        (connection.id == id && !matches!(connection.role, Role::Closing { .. }))
            .then_some(connection)
    }

    pub(super) fn on_readiness(&mut self, slot: usize, readiness: Readiness) {
        if readiness.writable {
            self.write_backlog(slot);
        }
        let Some(connection) = self.connections.get_mut(slot) else { return };
        if readiness.readable || readiness.hung_up {
            connection.link.mark_readable(readiness.hung_up);
            self.queue_for_reading(slot);
        }
    }

    pub(super) fn write_backlog(&mut self, slot: usize) {
        let Some(connection) = self.connections.get_mut(slot) else { return };
        if !connection.link.drain() {
            return;
        }
        if let Some(table) = connection.table().and_then(|key| self.tables.get_mut(key)) {
            table.audience.catch_up(connection, &table.live.encoder);
        } else if let Some((audience, encoder, connection)) = self.mirrored(slot) {
            audience.catch_up(connection, encoder);
        }
    }

    /// Holds back all that a connection is sent, or lets it go.
    pub(crate) fn cork(&mut self, slot: usize, corked: bool) {
        let Some(connection) = self.connections.get_mut(slot) else { return };
        if let Some(visit) = connection.visit {
            return self.cork_visitor(visit, corked);
        }
        connection.link.set_corked(corked);
        self.write_backlog(slot);
    }

    /// Looks at some of the connections' deadlines.
    pub(super) fn sweep(&mut self) {
        let (now, first) = (self.now, (self.now % SWEEP_TICKS as Clock) as usize);
        for slot in (first..self.connections.capacity()).step_by(SWEEP_TICKS) {
            let Some(connection) = self.connections.get_mut(slot) else { continue };
            match connection.role {
                _ if connection.link.is_broken() => self.remove(slot),
                Role::Closing { since } if now - since >= TIME_TO_CLOSE => self.remove(slot),
                Role::Closing { .. } => {}
                _ if connection.asking => connection.heard_at = now,
                Role::Idle { since } if now - since > TIME_TO_JOIN => {
                    let message = "no join or watch came within the limit of 10 seconds";
                    self.expel(slot, ErrorCode::BadMessage, message);
                }
                Role::Idle { .. } => {}
                _ if now - connection.heard_at > LONGEST_SILENCE => {
                    let message = "pings went unanswered for the limit of 30 seconds";
                    self.expel(slot, ErrorCode::BadMessage, message);
                }
                Role::Player { .. } | Role::Spectator { .. } | Role::Relayed { .. } => {
                    connection.ping_if_due(now)
                }
            }
        }
    }

    /// Sends an error, and leaves the socket open unless the code says otherwise.
    pub(crate) fn refuse(&mut self, slot: usize, code: ErrorCode, message: impl Into<String>) {
        if matches!(code, ErrorCode::ServerFull | ErrorCode::Kicked) {
            self.expel(slot, code, message);
        } else if let Some(connection) = self.connections.get_mut(slot) {
            connection.send(&ServerMessage::Error { code, message: message.into() });
        }
    }

    /// Sends an error and closes the socket. A seat is held, as after any disconnection.
    pub(crate) fn expel(&mut self, slot: usize, code: ErrorCode, message: impl Into<String>) {
        self.part(slot, |seat| Some(room::Event::Drop { seat }));
        let Some(connection) = self.connections.get_mut(slot) else { return };
        connection.send(&ServerMessage::Error { code, message: message.into() });
        self.close(slot, Farewell::Refused);
    }

    /// Closes a socket, and tells its room nothing.
    pub(crate) fn close(&mut self, slot: usize, farewell: Farewell) {
        self.part(slot, |_| None);
        let Some(connection) = self.connections.get_mut(slot) else { return };
        connection.link.close(farewell);
        (connection.role, connection.asking) = (Role::Closing { since: self.now }, false);
        self.queue_for_reading(slot);
    }

    pub(crate) fn remove(&mut self, slot: usize) {
        self.part(slot, |seat| Some(room::Event::Drop { seat }));
        if let Some(mut connection) = self.connections.try_remove(slot) {
            let _ = self.inlet.poll.registry().deregister(connection.link.socket());
        }
    }
}
