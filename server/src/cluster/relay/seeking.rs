//! Finding a room that is not this node's, entering its mirror, and leaving it.

use labcade_shared::{
    Tick,
    message::{ClientMessage, ErrorCode, ServerMessage, Watch, Welcome},
};

use super::{
    guests::{Guest, Owed},
    mirror::Mirror,
};
use crate::{
    authority::MatchFacts,
    engine::{ConnectionId, Engine, Farewell, NO_SEAT, Role, no_such_room},
    ids,
    net::BUILD,
    room::{Clock, seconds},
};

/// Longer than a takeover.
const LONGEST_WAIT: Clock = seconds(12);
const OUT_OF_REACH: &str = "that room's server cannot be reached just now; try again soon";

impl Engine {
    /// Takes a join, watch or resume to another node's room, and says whether there may be one.
    pub(crate) fn seek(&mut self, slot: usize, room: &str, request: ClientMessage) -> bool {
        let room = ids::tidy_room_code(room);
        let Some(connection) = self.connections.get(slot) else { return false };
        let (id, now) = (connection.id, self.now);
        // The code becomes part of a subject.
        if connection.visit.is_some() || !ids::is_room_code(&room) {
            return false;
        }
        if self.key_of(&room).is_ok() {
            self.obey(slot, request);
            return true;
        }
        let Some(key) = self.mirror_for(room) else { return false };
        self.connections[slot].asking = true;
        let mirror = &mut self.relay.mirrors[key];
        match request {
            ClientMessage::Watch(watch) if mirror.shown.is_some() => self.ask_again(id, watch),
            ClientMessage::Watch(watch) => mirror.waiting.push((id, watch, now)),
            request => {
                mirror.dismiss(slot);
                mirror.guests.insert(slot, Guest::new(id, request, now));
                mirror.send_arrival(slot, &mut self.connections);
            }
        }
        true
    }

    fn mirror_for(&mut self, room: String) -> Option<usize> {
        let (node, relay) = (&self.station.as_ref()?.node, &mut self.relay);
        if let Some(&key) = relay.mirror_of_room.get(&room) {
            return Some(key);
        }
        relay.mirrors_made += 1;
        let (key, serial, rooms) =
            (relay.mirrors.vacant_key(), relay.mirrors_made, node.rooms.clone());
        let tell = move |news| rooms.tell(move |engine| engine.hear(key, serial, news));
        let task = node.runtime.spawn(node.clone().follow(room.clone(), tell)).abort_handle();
        relay.mirror_of_room.insert(room.clone(), key);
        Some(relay.mirrors.insert(Mirror {
            room,
            serial,
            task,
            post: node.post.clone(),
            owner: None,
            shown: None,
            audience: Default::default(),
            spectators: Default::default(),
            guests: Default::default(),
            waiting: Vec::new(),
            witnesses: Vec::new(),
            needed_at: self.now,
        }))
    }

    /// The room is known now, so the desk can say whether this viewer may see it.
    pub(super) fn ask_again(&mut self, id: ConnectionId, watch: Watch) {
        if self.stop_asking(id) {
            self.obey(id.slot, ClientMessage::Watch(watch));
        }
    }

    pub(crate) fn mirrored_facts(&self, room: &str) -> Option<MatchFacts> {
        let mirror = self.relay.mirrors.get(self.mirror_key(room)?)?;
        Some(mirror.shown.as_ref()?.about.facts.clone())
    }

    fn mirror_key(&self, room: &str) -> Option<usize> {
        self.relay.mirror_of_room.get(&ids::tidy_room_code(room)).copied()
    }

    /// Says whether this node mirrors such a room.
    pub(crate) fn watch_mirror(&mut self, slot: usize, room: &str, every: Tick) -> bool {
        let is_shown =
            |key: &usize| self.relay.mirrors.get(*key).is_some_and(|it| it.shown.is_some());
        let Some(key) = self.mirror_key(room).filter(is_shown) else { return false };
        self.part(slot, |_| None);
        let Mirror { shown, audience, spectators, .. } = &mut self.relay.mirrors[key];
        let (Some(shown), Some(connection)) = (shown, self.connections.get_mut(slot)) else {
            return false;
        };
        connection.role = Role::Relayed { mirror: key, is_player: false };
        connection.welcome(Welcome { build: BUILD.clone(), ..shown.about.welcome.clone() });
        spectators.insert(slot, every);
        audience.add_spectator(connection, every, &shown.encoder, self.now);
        shown.result.clone().into_iter().for_each(|it| connection.send(&ServerMessage::Result(it)));
        true
    }

    /// Takes a connection out of its mirror, if it is in one.
    pub(crate) fn leave_mirror(&mut self, slot: usize) {
        let Some(connection) = self.connections.get_mut(slot) else { return };
        let Role::Relayed { mirror, is_player } = connection.role else { return };
        connection.role = Role::Idle { since: self.now };
        let Some(mirror) = self.relay.mirrors.get_mut(mirror) else { return };
        mirror.audience.remove(slot);
        mirror.spectators.remove(&slot);
        if is_player {
            mirror.dismiss(slot);
            self.cork(slot, false);
        }
    }

    /// Answers all who wait for a room that is gone.
    pub(super) fn turn_away(&mut self, key: usize) {
        let Some(mirror) = self.relay.mirrors.get_mut(key) else { return };
        let missing = no_such_room(&mirror.room).message;
        let asking = mirror.guests.values().filter(|guest| guest.asking_since.is_some());
        let refusals = asking.map(|guest| match guest.request {
            ClientMessage::Resume { .. } => (guest.connection, ErrorCode::BadToken, NO_SEAT),
            _ => (guest.connection, ErrorCode::NoSuchRoom, &*missing),
        });
        let refusals: Vec<_> = refusals.collect();
        for (id, ..) in std::mem::take(&mut mirror.waiting) {
            if self.stop_asking(id) {
                self.refuse(id.slot, ErrorCode::NoSuchRoom, &missing);
            }
        }
        refusals.into_iter().for_each(|(id, code, why)| self.refuse_guest(key, id, code, why));
    }

    /// For those whom the owner's word did not reach.
    pub(super) fn expel_guests(&mut self, key: usize, reason: &str) {
        let guests = self.relay.mirrors.get(key).into_iter().flat_map(|it| it.guests.values());
        for id in guests.map(|guest| guest.connection).collect::<Vec<_>>() {
            self.refuse_guest(key, id, ErrorCode::Kicked, reason);
        }
    }

    pub(super) fn end_long_waits(&mut self, key: usize) {
        let Some(mirror) = self.relay.mirrors.get_mut(key) else { return };
        let is_long = |since: Clock| self.now - since > LONGEST_WAIT;
        let watchers = mirror.waiting.extract_if(.., |(.., since)| is_long(*since));
        let watchers: Vec<_> = watchers.map(|(id, ..)| id).collect();
        let guests = mirror.guests.values().filter(|guest| guest.asking_since.is_some_and(is_long));
        for id in guests.map(|guest| guest.connection).collect::<Vec<_>>() {
            self.refuse_guest(key, id, ErrorCode::ServerFull, OUT_OF_REACH);
        }
        for id in watchers {
            if self.stop_asking(id) {
                self.refuse(id.slot, ErrorCode::ServerFull, OUT_OF_REACH);
            }
        }
    }

    /// This node has taken over a room: those in its mirror go on in the room itself.
    pub(in crate::cluster) fn absorb_mirror(&mut self, room: &str) {
        let (Some(mirror), Ok(key)) = (self.mirror_key(room), self.key_of(room)) else { return };
        self.relay.mirror_of_room.remove(room);
        let Some(mut mirror) = self.relay.mirrors.try_remove(mirror) else { return };
        if let Some(shown) = &mirror.shown {
            mirror.audience.flush(&shown.encoder, &mut self.connections);
        }
        for slot in mirror.audience.everyone() {
            let Some(connection) = self.connections.get_mut(slot) else { continue };
            (connection.role, connection.is_moving) = (Role::Idle { since: self.now }, true);
        }
        mirror.spectators.drain().for_each(|(slot, every)| self.watch(slot, key, every));
        for (slot, guest) in mirror.guests.drain() {
            let was_seated = guest.asking_since.is_none();
            let scene = self.tables.get(key).map(|table| table.live.room.scene());
            let owed = scene.map_or(Owed::Nothing, |scene| guest.owed(scene));
            if self.stop_asking(guest.connection) {
                self.cork(slot, false);
                match guest.request {
                    _ if owed == Owed::FreshStart => self.close(slot, Farewell::GoingAway),
                    ClientMessage::Resume { token } if was_seated => {
                        self.resume_unasked(slot, &token);
                        if owed == Owed::Step && self.find(guest.connection).is_some() {
                            self.obey(slot, ClientMessage::Step);
                        }
                    }
                    request => self.obey(slot, request),
                }
                self.connections.get_mut(slot).into_iter().for_each(|it| it.is_moving = false);
            }
        }
        mirror.waiting.drain(..).for_each(|(id, watch, _)| self.ask_again(id, watch));
    }

    /// The code of a mirror's room.
    pub(crate) fn mirrored_room(&self, mirror: usize) -> Option<String> {
        Some(self.relay.mirrors.get(mirror)?.room.clone())
    }

    pub(crate) fn mirrored_spectators(&self) -> usize {
        self.relay.mirrors.iter().map(|(_, mirror)| mirror.spectators.len()).sum()
    }
}
