//! A player who reads that the game is saved can rely on it: their scenes wait for the store, or
//! else they are told.

use labcade_games::play::Save;
use labcade_shared::{Seat, message::ServerMessage};

use super::{Engine, message_frame};
use crate::room::{Clock, seconds};

/// The longest wait, so that play goes on with a full disk.
const SAVE_PATIENCE: Clock = seconds(2);
const NOT_STORED: &str = "The server cannot store your save just now. It keeps trying, but save \
     again later to be sure.";

impl Engine {
    /// Call before the scene that tells of the save is sent.
    pub(super) fn keep_save(&mut self, key: usize, seat: Seat, save: Save) {
        let Some(live) = self.tables.get(key).map(|table| &table.live) else { return };
        let Some(player_id) = live.room.last_holder_id(seat) else { return };
        self.services.desk.clerk().keep_save(live.kit.opening.shelf(player_id), save);
        let slot = self.slot_in_seat(key, seat);
        if let Some(connection) = slot.and_then(|slot| self.connections.get(slot)) {
            self.savers.push((connection.id, self.now + SAVE_PATIENCE));
            self.cork(connection.id.slot, true);
        }
    }

    pub(super) fn release_savers(&mut self) {
        let all_stored = self.savers.is_empty() || self.services.desk.clerk().has_stored_saves();
        let done = self.savers.extract_if(.., |(_, until)| all_stored || *until <= self.now);
        for (id, _) in done.collect::<Vec<_>>() {
            if let Some(connection) = self.find(id) {
                if !all_stored {
                    let notice = ServerMessage::Notice { text: NOT_STORED.into() };
                    connection.link.send_message(&message_frame(&notice));
                }
                self.cork(id.slot, false);
            }
        }
    }
}
