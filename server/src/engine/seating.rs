//! Entering and leaving rooms, once the desk has allowed it.

use std::net::IpAddr;

use labcade_games::play::Save;
use labcade_shared::{
    Seat, Tick,
    message::{ClientMessage, ErrorCode, ServerMessage, Welcome},
};

use super::{
    Engine,
    connection::{Connection, ConnectionId, Role},
    link::Protocol,
    table::Table,
};
use crate::{
    authority::{Admitted, MatchFacts, Refusal},
    cluster::Station,
    ids,
    net::BUILD,
    recording::{Kit, Live},
    room::{Event, Holder},
};

pub const NO_SEAT: &str = "no seat is held for this token";
pub const SEAT_TAKEN: &str = "this seat was resumed from somewhere else";

/// What the desk decided for a join or watch.
pub enum Entrance {
    Open(Box<Live>, Admitted, Vec<Save>),
    Sit(String, Admitted, Vec<Save>),
    Watch(String, Tick),
    /// Another node may have the room with this code.
    Seek(String, ClientMessage),
}

impl Engine {
    /// Whether a connection may ask for a room. A player is told to leave first.
    pub(super) fn is_unseated(&mut self, slot: usize) -> bool {
        let is_seated = self.connections.get(slot).is_none_or(Connection::is_player);
        if is_seated {
            self.refuse(slot, ErrorCode::BadMessage, "this socket has a seat; leave it first");
        }
        !is_seated
    }

    /// Stops reading a connection until the desk has answered it.
    pub(super) fn begin_asking(&mut self, slot: usize) -> Option<(ConnectionId, IpAddr)> {
        if !self.is_unseated(slot) {
            return None;
        }
        if self.strain.is_refusing() {
            self.refuse(slot, ErrorCode::ServerFull, "the server is overloaded; try again soon");
            return None;
        }
        let connection = self.connections.get_mut(slot)?;
        connection.asking = true;
        Some((connection.id, connection.address.ip()))
    }

    /// Reads a connection again, and says whether it is still there.
    pub(crate) fn stop_asking(&mut self, id: ConnectionId) -> bool {
        let Some(connection) = self.find(id) else { return false };
        connection.asking = false;
        self.queue_for_reading(id.slot);
        true
    }

    pub(super) fn answer(&mut self, id: ConnectionId, decision: Result<Entrance, Refusal>) {
        if self.stop_asking(id)
            && let Err(refusal) = decision.and_then(|entrance| self.enter(id.slot, entrance))
        {
            self.refuse(id.slot, refusal.code, refusal.message);
        }
    }

    fn enter(&mut self, slot: usize, entrance: Entrance) -> Result<(), Refusal> {
        match entrance {
            Entrance::Open(live, admitted, saves) => {
                let has_people = live.room.has_people();
                if has_people && live.room.seat_for(&admitted.identity.id).is_none() {
                    return Err(Refusal::new(ErrorCode::RoomFull, "every seat is reserved"));
                }
                let key = self.open_table(*live)?;
                if has_people {
                    return self.sit(slot, key, admitted, saves);
                }
                self.watch(slot, key, 0);
            }
            Entrance::Sit(code, admitted, saves) => {
                self.sit(slot, self.key_of(&code)?, admitted, saves)?
            }
            Entrance::Watch(code, every) => match self.key_of(&code) {
                Ok(key) => self.watch(slot, key, every),
                Err(refusal) => {
                    self.watch_mirror(slot, &code, every).then_some(()).ok_or(refusal)?
                }
            },
            Entrance::Seek(code, request) => {
                self.seek(slot, &code, request).then_some(()).ok_or_else(|| no_such_room(&code))?;
            }
        }
        Ok(())
    }

    pub(crate) fn key_of(&self, code: &str) -> Result<usize, Refusal> {
        self.by_code.get(&ids::tidy_room_code(code)).copied().ok_or_else(|| no_such_room(code))
    }

    /// What the desk needs to know of a room.
    pub(super) fn describe(&self, code: &str) -> Option<MatchFacts> {
        Some(self.tables.get(self.key_of(code).ok()?)?.live.facts())
    }

    pub(super) fn open_table(&mut self, mut live: Live) -> Result<usize, Refusal> {
        if self.tables.len() >= self.limits.rooms {
            let message = format!("the server is at its limit of {} rooms", self.limits.rooms);
            return Err(Refusal::new(ErrorCode::ServerFull, message));
        }
        let unused = || ids::room_code(|code| self.by_code.contains_key(code));
        let code = live.room_code.take().unwrap_or_else(unused);
        self.services.journal.open(&code, &live.kit);
        let key = self.set_table(code, live);
        if self.all_paused {
            self.feed(key, Event::Freeze { frozen: true });
        }
        self.stall(key, self.station.as_ref().is_some_and(Station::has_lapsed));
        Ok(key)
    }

    fn sit(
        &mut self,
        slot: usize,
        key: usize,
        admitted: Admitted,
        saves: Vec<Save>,
    ) -> Result<(), Refusal> {
        let Admitted { identity, secret } = admitted;
        let table = self.tables.get_mut(key).ok_or_else(|| no_such_room(""))?;
        let seat = table.live.room.seat_for(&identity.id).ok_or_else(|| {
            Refusal::new(ErrorCode::RoomFull, format!("the room {} has no free seat", table.code))
        })?;
        let token = ids::token(&table.code);
        let sealed_secret = ids::seal(&token, secret.as_bytes());
        let holder = Holder { identity, token_hash: ids::token_hash(&token), sealed_secret };
        let code = table.code.clone();
        let held = self.station.as_ref().and(self.connections.get(slot)).map(|it| it.id);
        held.inspect(|_| self.cork(slot, true));
        self.occupy(slot, key, seat, &token, |json| Event::Take { seat, holder, json, saves });
        // Its token is of no use after a crash unless the journal has it.
        self.services.journal.flush();
        held.inspect(|&id| self.uncork_once_journalled(id, code));
        Ok(())
    }

    pub(crate) fn resume(&mut self, slot: usize, token: &str) {
        if let Some((key, seat)) = self.seat_of_token(token) {
            return self.occupy(slot, key, seat, token, |json| Event::Return { seat, json });
        }
        let (room, request) =
            (ids::room_of_token(token), ClientMessage::Resume { token: token.into() });
        if self.key_of(room).is_ok() || !self.seek(slot, room, request) {
            self.refuse(slot, ErrorCode::BadToken, NO_SEAT);
        }
    }

    /// With its table.
    pub(crate) fn seat_of_token(&self, token: &str) -> Option<(usize, Seat)> {
        let key = self.key_of(ids::room_of_token(token)).ok()?;
        Some((key, self.tables.get(key)?.live.room.seat_of_token(&ids::token_hash(token))?))
    }

    /// Puts a connection in a seat, in place of any other.
    fn occupy(
        &mut self,
        slot: usize,
        key: usize,
        seat: Seat,
        token: &str,
        event: impl FnOnce(bool) -> Event,
    ) {
        self.part(slot, |_| None);
        if let Some(older) = self.slot_in_seat(key, seat) {
            self.part(older, |_| None);
            self.expel(older, ErrorCode::Kicked, SEAT_TAKEN);
        }
        self.feed(key, event(self.takes_json(slot)));
        let (Some(table), Some(connection)) =
            (self.tables.get_mut(key), self.connections.get_mut(slot))
        else {
            return self.refuse(slot, ErrorCode::NoSuchRoom, "the room has closed");
        };
        connection.role = Role::Player { table: key, seat };
        let secret = table.live.room.holder(seat).map(|it| ids::seal(token, &it.sealed_secret));
        let player = secret.and_then(|it| String::from_utf8(it).ok()).filter(|it| !it.is_empty());
        let token = Some(token.into());
        connection.welcome(Welcome { seat: Some(seat), token, player, ..table.welcome() });
        table.audience.add_player(connection, &table.live.encoder, self.now);
        table.result.clone().into_iter().for_each(|it| connection.send(&ServerMessage::Result(it)));
    }

    pub(crate) fn watch(&mut self, slot: usize, key: usize, every: Tick) {
        self.part(slot, |_| None);
        let (Some(table), Some(connection)) =
            (self.tables.get_mut(key), self.connections.get_mut(slot))
        else {
            return;
        };
        connection.role = Role::Spectator { table: key };
        connection.welcome(table.welcome());
        table.audience.add_spectator(connection, every, &table.live.encoder, self.now);
        table.result.clone().into_iter().for_each(|it| connection.send(&ServerMessage::Result(it)));
    }

    /// Takes a connection out of its room, if it is in one. A player's room is told `event`.
    pub(crate) fn part(&mut self, slot: usize, event: impl FnOnce(Seat) -> Option<Event>) {
        self.leave_mirror(slot);
        let Some(connection) = self.connections.get_mut(slot) else { return };
        let Some(key) = connection.table() else { return };
        let role = std::mem::replace(&mut connection.role, Role::Idle { since: self.now });
        self.tables.get_mut(key).into_iter().for_each(|table| table.audience.remove(slot));
        if let Role::Player { seat, .. } = role
            && let Some(event) = event(seat)
        {
            self.feed(key, event);
            self.close_if_forsaken(key);
        }
    }

    pub(crate) fn slot_in_seat(&self, key: usize, seat: Seat) -> Option<usize> {
        let has_seat = |&slot: &usize| {
            self.connections
                .get(slot)
                .is_some_and(|it| it.role == Role::Player { table: key, seat })
        };
        self.tables.get(key)?.audience.players().find(has_seat)
    }

    pub(super) fn takes_json(&self, slot: usize) -> bool {
        self.connections.get(slot).is_some_and(|it| it.link.protocol == Protocol::Json)
    }
}

impl Table {
    /// A spectator's welcome.
    pub(crate) fn welcome(&self) -> Welcome {
        let Kit { opening, pack, .. } = &*self.live.kit;
        Welcome {
            room: self.code.clone(),
            game: opening.game.clone(),
            pack: opening.pack.clone(),
            keys: pack.game.info().keys.iter().map(|&key| key.into()).collect(),
            controls: pack.game.controls(),
            build: BUILD.clone(),
            ..Welcome::default()
        }
    }
}

/// Also the answer for a room that the asker may not see.
pub fn no_such_room(code: &str) -> Refusal {
    Refusal::new(ErrorCode::NoSuchRoom, format!("there is no room \"{code:.32}\""))
}
