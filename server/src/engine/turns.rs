//! Reading connections in turns, so that none of them can make a tick late.

use std::time::{Duration, Instant};

use labcade_shared::message::ErrorCode;

use super::{
    Engine, clock,
    connection::{Connection, Role},
    link::Received,
};
use crate::room::{Clock, seconds};

const MESSAGES_PER_TURN: usize = 64;
/// The part of each tick that lockstep rooms share.
const LOCKSTEP_SHARE: Duration = Duration::from_millis(10);
/// How long steps that were sent ahead wait for their sender to read its scenes. After that it is
/// a slow reader like any other.
const LOCKSTEP_PATIENCE: Clock = seconds(2);

impl Connection {
    /// Whether another step would make a scene before the last has gone out.
    fn is_ahead_of_its_reading(&mut self, now: Clock) -> bool {
        self.held_since = self.link.has_backlog().then(|| self.held_since.unwrap_or(now));
        self.held_since.is_some_and(|since| now - since < LOCKSTEP_PATIENCE)
    }
}

impl Engine {
    pub(super) fn queue_for_reading(&mut self, slot: usize) {
        if let Some(connection) = self.connections.get_mut(slot)
            && !std::mem::replace(&mut connection.queued, true)
        {
            self.unread.push_back(slot);
        }
    }

    /// Gives each connection that has something to read one turn, until the time is up.
    pub(super) fn read_sockets(&mut self, until: Instant) {
        for _ in 0..self.unread.len() {
            let began = clock::now();
            let Some(slot) = self.unread.pop_front_if(|_| began < until) else { return };
            let is_lockstep = self.is_lockstep_player(slot);
            let share = LOCKSTEP_SHARE / self.strain.batch_factor().pow(2);
            if is_lockstep && self.lockstep_time >= share {
                self.deferred.push(slot);
                continue;
            }
            if self.take_turn(slot, is_lockstep, began, until) {
                self.queue_for_reading(slot);
            }
            if is_lockstep {
                self.lockstep_time += clock::now() - began;
            }
        }
    }

    /// Says whether it may have more to read.
    fn take_turn(
        &mut self,
        slot: usize,
        is_lockstep: bool,
        began: Instant,
        until: Instant,
    ) -> bool {
        let Some(connection) = self.connections.get_mut(slot) else { return false };
        connection.queued = false;
        connection.link.begin_turn();
        for count in 0..MESSAGES_PER_TURN {
            let connection = self.connections.get_mut(slot).filter(|it| !it.asking);
            let Some(connection) = connection else { return false };
            if count > 1 && clock::now() >= until {
                break;
            }
            if is_lockstep && connection.is_ahead_of_its_reading(self.now) {
                connection.queued = true;
                self.deferred.push(slot);
                return false;
            }
            match connection.link.receive() {
                Received::Message(message) => {
                    connection.heard_at = self.now;
                    self.on_message(slot, message, began);
                }
                Received::Nothing => return connection.link.has_more(),
                Received::TooLong => {
                    self.expel(slot, ErrorCode::BadMessage, "a message is over the limit of 4 KiB");
                }
                Received::Gone => self.remove(slot),
            }
        }
        true
    }

    fn is_lockstep_player(&self, slot: usize) -> bool {
        let role = self.connections.get(slot).map(|connection| connection.role);
        let Some(Role::Player { table, .. }) = role else { return false };
        self.tables.get(table).is_some_and(|table| table.live.room.is_lockstep())
    }
}
