//! The engine's place in a cluster: it plays only while its lease holds. The engine looks at the
//! clock itself, so even a process that was frozen plays no tick of a room that may have moved.

use std::{collections::HashMap, sync::Arc, time::Instant};

use tokio::sync::mpsc;

use super::{Node, orders::Order, presence::LastWord, rooms::Work};
use crate::{
    engine::{ConnectionId, Engine, Farewell, clock},
    recording::{Recovered, journal::Journal},
    room::Event,
    sync::lock,
};

const OUT_OF_TOUCH: &str = "The servers have lost touch with each other. Matches are paused, and will go on by themselves.";

pub struct Station {
    pub(super) node: Arc<Node>,
    work: mpsc::UnboundedSender<Work>,
    /// None once it has run out.
    lease_ends: Option<Instant>,
    /// How often it has.
    lapses: u64,
}

impl Station {
    /// With a journal whose entries go to JetStream.
    pub(super) fn new(node: Arc<Node>, work: mpsc::UnboundedSender<Work>) -> (Self, Journal) {
        let entries = work.clone();
        let journal = Journal::new(move |batch| drop(entries.send(Work::Entries(batch))));
        (Self { node, work, lease_ends: None, lapses: 0 }, journal)
    }

    pub fn has_lapsed(&self) -> bool {
        self.lease_ends.is_none()
    }
}

impl Engine {
    /// Pauses every room if the lease has run out.
    pub(crate) fn check_lease(&mut self, now: Instant) {
        let Some(station) = &mut self.station else { return };
        if station.lease_ends.take_if(|ends| now >= *ends).is_some() {
            station.lapses += 1;
            (0..self.tables.capacity()).for_each(|key| self.stall(key, true));
            self.announce(OUT_OF_TOUCH.into());
        }
    }

    /// A paused room goes on only once an append has shown that it is still this node's.
    pub(super) fn renew_lease(&mut self, ends: Instant) {
        self.check_lease(clock::now());
        self.forget_silent_relays();
        let Some(station) = self.station.as_mut().filter(|_| clock::now() < ends) else { return };
        station.lease_ends = Some(ends);
        let stalled = self.tables.iter().filter(|(_, table)| table.live.room.is_stalled());
        for room in stalled.map(|(_, table)| table.code.clone()).collect::<Vec<_>>() {
            self.go_on_if_still_ours(room);
        }
    }

    fn go_on_if_still_ours(&mut self, room: String) {
        let Some(lapses) = self.station.as_ref().map(|station| station.lapses) else { return };
        self.once_journalled(room.clone(), move |engine| {
            let holds =
                engine.station.as_ref().is_some_and(|it| it.lapses == lapses && !it.has_lapsed());
            if let (true, Ok(key)) = (holds, engine.key_of(&room)) {
                engine.stall(key, false);
            }
        });
    }

    pub(super) fn stall_room(&mut self, room: &str) {
        self.key_of(room).into_iter().for_each(|key| self.stall(key, true));
    }

    pub(crate) fn stall(&mut self, key: usize, stalled: bool) {
        if self.tables.get(key).is_some_and(|table| table.live.room.is_stalled() != stalled) {
            self.feed(key, Event::Stall { stalled });
        }
    }

    /// Lets a corked welcome go once its seat would outlive this node.
    pub(crate) fn uncork_once_journalled(&mut self, id: ConnectionId, room: String) {
        self.once_journalled(room, move |engine| {
            if engine.find(id).is_some() {
                engine.cork(id.slot, false);
            }
        });
    }

    fn once_journalled(&mut self, room: String, then: impl FnOnce(&mut Self) + Send + 'static) {
        let Some(station) = &self.station else { return };
        let rooms = station.node.rooms.clone();
        self.services.journal.flush();
        let _ = station.work.send(Work::Confirm(room, Box::new(move || rooms.tell(then))));
    }

    /// `last_words` has each room's last owner's.
    pub(super) fn take_over(
        &mut self,
        recovered: Vec<Recovered>,
        last_words: &HashMap<String, LastWord>,
    ) {
        let rooms: Vec<_> = recovered.iter().map(|it| it.room.clone()).collect();
        self.restore(recovered);
        for room in rooms {
            self.stall_room(&room);
            self.absorb_mirror(&room);
            last_words.get(&room).into_iter().for_each(|it| self.obey_what_was_missed(&room, *it));
            self.go_on_if_still_ours(room);
        }
    }

    /// Applies to a room what the instructor ordered while it had no owner.
    fn obey_what_was_missed(&mut self, room: &str, last_word: LastWord) {
        let (Ok(key), Some(station)) = (self.key_of(room), &self.station) else { return };
        let missed = lock(&station.node.late_orders).missed_by(last_word.heard_at);
        if last_word.all_paused != self.all_paused {
            self.feed(key, Event::Freeze { frozen: self.all_paused });
        }
        for order in missed {
            match order {
                Order::Rename { player, name } => self.rename(&player, &name),
                Order::Kick { player, reason } => {
                    self.kick_from(&player, &reason, |table| table == key);
                }
                _ => {}
            }
        }
    }

    /// Drops a room that another node has taken. Its clients come back, and are led there.
    pub(super) fn lose_room(&mut self, room: String) {
        let key = self.by_code.remove(&room);
        if let Some(table) = key.and_then(|key| self.tables.try_remove(key)) {
            self.awaiting_result.remove(&table.live.kit.opening.id);
            self.services.reels.abandon(&table.live.kit);
            table.audience.everyone().for_each(|slot| self.close(slot, Farewell::GoingAway));
            table.audience.outlet.inspect(|outlet| outlet.move_away());
        }
        self.services.journal.flush();
        self.station.iter().for_each(|it| drop(it.work.send(Work::Forget(room.clone()))));
    }
}
