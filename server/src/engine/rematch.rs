//! One match following another in the same room.

use std::collections::HashMap;

use labcade_games::play::Save;

use super::Engine;
use crate::{
    authority::Refusal,
    recording::Live,
    room::{Change, Event},
};

/// A room's next match, with the saves of each of its players.
pub struct Rematch {
    pub live: Live,
    pub saves: HashMap<String, Vec<Save>>,
}

impl Engine {
    /// Follows the match `previous` with another in the same room, or tells its players why not.
    pub(super) fn restart(
        &mut self,
        code: &str,
        previous: &str,
        rematch: Result<Rematch, Refusal>,
    ) {
        let Ok(key) = self.key_of(code) else { return };
        let table = self.tables.get_mut(key).filter(|table| table.live.kit.opening.id == previous);
        let Some(table) = table else { return };
        table.restarting = false;
        table.live.room.cancel_restart();
        match rematch {
            Ok(rematch) => self.begin_rematch(key, rematch),
            Err(refusal) => {
                for slot in table.audience.players().collect::<Vec<_>>() {
                    self.refuse(slot, refusal.code, refusal.message.clone());
                }
            }
        }
    }

    fn begin_rematch(&mut self, key: usize, Rematch { live, saves }: Rematch) {
        let Some(last) = self.tables.get(key).map(|table| &table.live.room) else { return };
        let mut events = Vec::from_iter(last.is_frozen().then_some(Event::Freeze { frozen: true }));
        events.extend(last.is_stalled().then_some(Event::Stall { stalled: true }));
        for (seat, holder) in last.holders() {
            let json = self.slot_in_seat(key, seat).is_some_and(|slot| self.takes_json(slot));
            let saves = saves.get(&holder.identity.id).cloned().unwrap_or_default();
            events.push(Event::Take { seat, holder: holder.clone(), json, saves });
            events.extend((!last.is_present(seat)).then_some(Event::Drop { seat }));
        }
        let Some(table) = self.tables.get_mut(key) else { return };
        self.services.journal.open(&table.code, &live.kit);
        let last = table.replace_match(live);
        // The audience sees the new match only once everyone is seated in it.
        let mut audience = std::mem::take(&mut table.audience);
        self.retire(&last);
        events.into_iter().for_each(|event| self.feed(key, event));
        let Some(table) = self.tables.get_mut(key) else { return };
        let encoder = &table.live.encoder;
        audience.publish(&encoder.keyframe(), &mut self.connections);
        audience.note(Change::Still, encoder, false);
        audience.serve_json_players(encoder, self.now, &mut self.connections);
        audience.serve_json_spectators(encoder, self.now, &mut self.connections);
        table.audience = audience;
    }
}
