//! Sending people out of a room that has closed. A player's socket closes with it, so they wait
//! for the match's result first.

use labcade_shared::message::ErrorCode;

use super::{Engine, connection::ConnectionId};
use crate::room::{Clock, seconds};

/// The longest wait, as on a full disk.
const RESULT_PATIENCE: Clock = seconds(5);

pub struct Dismissal {
    connection: ConnectionId,
    match_id: String,
    reason: String,
    until: Clock,
}

impl Engine {
    pub(super) fn dismiss(&mut self, slot: usize, match_id: &str, code: ErrorCode, reason: &str) {
        let waits = code == ErrorCode::Kicked && self.awaiting_result.contains_key(match_id);
        // Another node's player cannot wait, as the room's relay closes with it.
        let connection = self.connections.get_mut(slot).filter(|it| waits && it.visit.is_none());
        let Some(connection) = connection else {
            return self.refuse(slot, code, reason);
        };
        // The keys that it goes on sending stay unread, rather than each be refused.
        connection.asking = true;
        self.dismissals.push(Dismissal {
            connection: connection.id,
            match_id: match_id.into(),
            reason: reason.into(),
            until: self.now + RESULT_PATIENCE,
        });
    }

    pub(super) fn complete_dismissals(&mut self) {
        let is_due = |it: &mut Dismissal| {
            it.until <= self.now || !self.awaiting_result.contains_key(&it.match_id)
        };
        for dismissal in self.dismissals.extract_if(.., is_due).collect::<Vec<_>>() {
            if self.find(dismissal.connection).is_some() {
                self.expel(dismissal.connection.slot, ErrorCode::Kicked, dismissal.reason);
            }
        }
    }
}
