//! Reads connections in turns, so that none of them can make a tick late.

use std::time::{Duration, Instant};

use labcade_match::{Clock, seconds};
use labcade_shared::message::ErrorCode;

use crate::{
    Connection, ConnectionId, Connections, Engine, Room, clock,
    connection::{Received, Role},
};

const MESSAGES_PER_TURN: usize = 64;
/// All lockstep rooms together get this much of each tick.
const LOCKSTEP_SHARE: Duration = Duration::from_millis(10);
/// Steps that were sent ahead wait this long for their sender to read its scenes. After that, it
/// is a slow reader like any other.
const LOCKSTEP_BACKLOG_TIMEOUT: Clock = seconds(2);

#[derive(Default)]
pub struct SocketReader {
    /// The time that lockstep players have used since the last tick.
    pub lockstep_time: Duration,
    /// These lockstep players are not read again until after the next tick.
    pub deferred: Vec<ConnectionId>,
}

/// How a connection's turn ended.
enum TurnEnd {
    /// There is nothing more to read for now.
    Finished,
    /// There may be more to read.
    Unfinished,
    /// The player must first read the scenes that it has been sent.
    Deferred,
}

impl SocketReader {
    /// Gives one turn to each connection that has something to read, until the deadline.
    pub fn read(&mut self, engine: &mut Engine, deadline: Instant) {
        for _ in 0..engine.connections.unread.len() {
            let began = clock::now();
            let Some(id) = engine.connections.unread.pop_front_if(|_| began < deadline) else {
                break;
            };
            let is_lockstep = is_lockstep_player(engine, id);
            let share = LOCKSTEP_SHARE / engine.shedder.batch_factor().pow(2);
            if is_lockstep && self.lockstep_time >= share {
                self.deferred.push(id);
                continue;
            }
            match take_turn(engine, id, is_lockstep, began, deadline) {
                TurnEnd::Finished => {}
                TurnEnd::Unfinished => engine.connections.queue_for_reading(id),
                TurnEnd::Deferred => self.deferred.push(id),
            }
            if is_lockstep {
                self.lockstep_time += clock::now() - began;
            }
        }
    }

    pub fn end_tick(&mut self, connections: &mut Connections) {
        self.lockstep_time = Duration::ZERO;
        connections.unread.extend(self.deferred.drain(..));
    }
}

fn take_turn(
    engine: &mut Engine,
    id: ConnectionId,
    is_lockstep: bool,
    began: Instant,
    deadline: Instant,
) -> TurnEnd {
    if let Some(connection) = engine.connections.get_mut(id) {
        connection.is_queued = false;
        connection.socket.begin_turn();
    }
    for count in 0..MESSAGES_PER_TURN {
        let connection = engine.connections.get_mut(id).filter(|it| !it.is_reading_paused);
        let Some(connection) = connection else { return TurnEnd::Finished };
        if count > 1 && clock::now() >= deadline {
            break;
        }
        if is_lockstep && must_read_its_scenes_first(connection, engine.now) {
            connection.is_queued = true;
            return TurnEnd::Deferred;
        }
        match connection.socket.receive() {
            Received::Message(message) => {
                connection.heard_at = engine.now;
                engine.handle_frame(id, message, began);
            }
            Received::Nothing if connection.socket.is_readable() => break,
            Received::Nothing => return TurnEnd::Finished,
            Received::TooLong => {
                let message = "a message is over the limit of 4 KiB";
                engine.close_with_error(id, ErrorCode::BadMessage, message);
            }
            Received::Closed => engine.remove_connection(id),
        }
    }
    TurnEnd::Unfinished
}

/// Returns true if another step would make a scene before the last one has been written.
fn must_read_its_scenes_first(connection: &mut Connection, now: Clock) -> bool {
    let since = connection.backlogged_since.unwrap_or(now);
    connection.backlogged_since = connection.socket.has_backlog().then_some(since);
    connection.backlogged_since.is_some_and(|since| now - since < LOCKSTEP_BACKLOG_TIMEOUT)
}

fn is_lockstep_player(engine: &Engine, id: ConnectionId) -> bool {
    match engine.connections.get(id).map(|connection| connection.role) {
        Some(Role::Player { room, .. }) => engine.rooms.get(room).is_some_and(Room::is_lockstep),
        _ => false,
    }
}
