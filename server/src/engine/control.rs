//! What the instructor sees and does.

use std::net::SocketAddr;

use labcade_shared::{
    Seat, Tick,
    message::{ErrorCode, MAX_NAME_CHARS, Outcome, RoomListing, ServerMessage},
};
use serde::{Deserialize, Serialize};

use super::{
    Engine,
    connection::{Connection, Role, message_frame},
    link::Protocol,
    messages::tidy_name,
    table::Table,
};
use crate::{
    authority::{Identity, MatchFacts, Standing},
    room::Event,
};

/// One WebSocket.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConnectionInfo {
    /// Never used twice.
    pub id: u64,
    /// Where it comes from.
    pub address: SocketAddr,
    /// Who plays on it.
    pub player: Option<Identity>,
    /// The room that it plays in or watches.
    pub room: Option<String>,
    /// Its seat there.
    pub seat: Option<Seat>,
    /// By its last answered ping.
    pub round_trip_ms: Option<u32>,
    /// Whether it takes the JSON protocol.
    pub json: bool,
}

/// One room.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoomInfo {
    /// Its row of `/api/rooms`.
    pub listing: RoomListing,
    /// Its match.
    pub facts: MatchFacts,
    /// How far that has got.
    pub tick: Tick,
    /// Whether the instructor has paused it.
    pub frozen: bool,
    /// Each seat's score as things stand.
    pub standings: Vec<Standing>,
}

/// How the server is doing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Load {
    /// Open rooms.
    pub rooms: usize,
    /// Open WebSockets.
    pub connections: usize,
    /// Those of them that have a seat.
    pub players: usize,
    /// Those that watch.
    pub spectators: usize,
    /// How much of the last second the thread that ticks was working.
    pub busy_percent: u8,
    /// Ticks so far that began a whole tick late or more.
    pub late_ticks: u64,
    /// Ticks so far that were given up after a stall.
    pub slipped_ticks: u64,
    /// How many ticks a spectator now gets in one write.
    pub spectator_batch_ticks: u32,
    /// Whether newcomers are being turned away.
    pub refusing: bool,
    /// Whether the instructor has paused every room.
    pub all_paused: bool,
    /// Whether another machine has ever opened a WebSocket.
    pub remote_seen: bool,
    /// What is not being saved, and why.
    pub faults: Vec<String>,
}

impl Table {
    pub(super) fn listing(&self) -> RoomListing {
        let (opening, scene) = (&self.live.kit.opening, self.live.room.scene());
        let names = scene.players.iter().map(|player| player.name.to_string());
        RoomListing {
            room: self.code.clone(),
            game: opening.game.clone(),
            pack: opening.pack.clone(),
            r#match: opening.id.clone(),
            phase: scene.phase,
            players: names.filter(|name| !name.is_empty()).collect(),
            free_seats: self.live.room.free_seats(),
            spectators: self.audience.spectator_count() as u32,
        }
    }

    pub(super) fn info(&self) -> RoomInfo {
        let room = &self.live.room;
        RoomInfo {
            listing: self.listing(),
            facts: self.live.facts(),
            tick: room.scene().tick,
            frozen: room.is_frozen(),
            standings: self.live.standings(Outcome::Abandoned),
        }
    }
}

impl Engine {
    pub(super) fn connection_infos(&self) -> Vec<ConnectionInfo> {
        let info = |connection: &Connection| {
            let table = connection.table().and_then(|key| self.tables.get(key));
            let seat =
                if let Role::Player { seat, .. } = connection.role { Some(seat) } else { None };
            let holder = table.zip(seat).and_then(|(table, seat)| table.live.room.holder(seat));
            ConnectionInfo {
                id: connection.id.serial,
                address: connection.address,
                player: holder.map(|holder| holder.identity.clone()),
                room: match connection.role {
                    Role::Relayed { mirror, .. } => self.mirrored_room(mirror),
                    _ => table.map(|table| table.code.clone()),
                },
                seat,
                round_trip_ms: connection.round_trip.map(|time| time.as_millis() as u32),
                json: connection.link.protocol == Protocol::Json,
            }
        };
        // The node that has a player's room lists them.
        let is_guest = |it: &Connection| matches!(it.role, Role::Relayed { is_player: true, .. });
        self.open_connections().filter(|it| !is_guest(it)).map(info).collect()
    }

    pub(super) fn load(&self) -> Load {
        let audiences = || self.tables.iter().map(|(_, table)| &table.audience);
        Load {
            rooms: self.tables.len(),
            connections: self.open_connections().filter(|it| it.visit.is_none()).count(),
            players: audiences().map(|audience| audience.players().count()).sum(),
            spectators: audiences().map(|audience| audience.own_spectators()).sum::<usize>()
                + self.mirrored_spectators(),
            busy_percent: self.strain.busy_percent,
            late_ticks: self.pace.late_ticks,
            slipped_ticks: self.pace.slipped_ticks,
            spectator_batch_ticks: self.spectator_batch(),
            refusing: self.strain.is_refusing(),
            all_paused: self.all_paused,
            remote_seen: self.remote_seen,
            faults: self.services.faults.list(),
        }
    }

    /// Says whether there is such a room.
    pub(super) fn feed_room(&mut self, code: &str, event: Event) -> bool {
        self.key_of(code).map(|key| self.feed(key, event)).is_ok()
    }

    pub(super) fn pause_all(&mut self, frozen: bool) {
        self.all_paused = frozen;
        (0..self.tables.capacity()).for_each(|key| self.feed(key, Event::Freeze { frozen }));
    }

    pub(crate) fn rename(&mut self, player_id: &str, name: &str) {
        let name: String = tidy_name(name).chars().take(MAX_NAME_CHARS).collect();
        for (key, seat) in self.seats_of(player_id) {
            self.feed(key, Event::Rename { seat, name: name.clone() });
        }
    }

    /// Frees each seat of a player's, and says how many there were.
    pub(super) fn kick(&mut self, player_id: &str, reason: &str) -> usize {
        self.kick_from(player_id, reason, |_| true)
    }

    /// The same, at only some tables.
    pub(crate) fn kick_from(
        &mut self,
        player_id: &str,
        reason: &str,
        at_table: impl Fn(usize) -> bool,
    ) -> usize {
        let mut seats = self.seats_of(player_id);
        seats.retain(|&(key, _)| at_table(key));
        for &(key, seat) in &seats {
            if let Some(slot) = self.slot_in_seat(key, seat) {
                self.part(slot, |_| None);
                self.expel(slot, ErrorCode::Kicked, reason);
            }
            self.feed(key, Event::Leave { seat });
            self.close_if_forsaken(key);
        }
        seats.len()
    }

    pub(super) fn disconnect(&mut self, serial: u64, reason: &str) -> bool {
        let id = self.open_connections().map(|it| it.id).find(|id| id.serial == serial);
        if let Some(id) = id {
            self.part(id.slot, |seat| Some(Event::Leave { seat }));
            self.expel(id.slot, ErrorCode::Kicked, reason);
        }
        id.is_some()
    }

    /// To those in a room only, since the rest have not shown the lab code.
    pub(crate) fn announce(&mut self, text: String) {
        let frame = message_frame(&ServerMessage::Notice { text });
        for (_, connection) in &mut self.connections {
            // A visitor hears it from the node that has its socket.
            if !matches!(connection.role, Role::Idle { .. }) && connection.visit.is_none() {
                connection.link.send_message(&frame);
            }
        }
    }

    fn seats_of(&self, player_id: &str) -> Vec<(usize, Seat)> {
        let seats = self.tables.iter().flat_map(|(key, table)| {
            let own = table.live.room.holders().filter(|(_, it)| it.identity.id == player_id);
            own.map(move |(seat, _)| (key, seat))
        });
        seats.collect()
    }

    fn open_connections(&self) -> impl Iterator<Item = &Connection> {
        let connections = self.connections.iter().map(|(_, connection)| connection);
        connections.filter(|connection| !matches!(connection.role, Role::Closing { .. }))
    }
}
