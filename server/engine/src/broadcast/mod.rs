//! Sends a room's scenes to its players and spectators.
//!
//! Players get each scene at once. The write call is the main cost, so spectators get several
//! ticks in one write. They are divided into batches that take turns, which spreads even one
//! room's crowd evenly over the ticks.
//!
//! A reader who falls behind misses scenes (see `WebSocket::send_scenes`), and is sent a whole
//! scene once its socket has drained (see `Broadcast::send_whole_scene`).

mod batch;
mod json;

use std::sync::Arc;

use labcade_match::{Change, Clock};
use labcade_shared::{Tick, codec::Encoder};

use batch::SpectatorBatch;
use json::{JsonFeed, JsonRecipient};

use crate::{
    Connection, ConnectionId, Connections, Protocol, Subscriber, connection::binary_frame,
};

/// The scene that a broadcast is sending, and the engine's time.
#[derive(Clone, Copy)]
pub(crate) struct CurrentScene<'a> {
    pub encoder: &'a Encoder,
    pub now: Clock,
}

/// The players and spectators of one room.
#[derive(Default)]
pub struct Broadcast {
    binary_players: Vec<ConnectionId>,
    json_players: Vec<JsonRecipient>,
    /// These players' sockets are on other servers, which send them their scenes.
    proxied_players: Vec<ConnectionId>,
    /// These JSON spectators asked for fewer scenes. All other spectators are in batches.
    throttled_spectators: Vec<JsonRecipient>,
    /// No batch is empty.
    batches: Vec<SpectatorBatch>,
    json: JsonFeed,
    /// Passes the stream on to other servers, once one of them has asked for it.
    pub subscriber: Option<Arc<dyn Subscriber>>,
}

impl Broadcast {
    /// Lists the players who are connected.
    pub fn players(&self) -> impl Iterator<Item = ConnectionId> {
        let players = self.binary_players.iter().chain(&self.proxied_players).copied();
        players.chain(self.json_players.iter().map(|reader| reader.connection))
    }

    /// Lists the spectators on this server.
    pub fn spectators(&self) -> impl Iterator<Item = ConnectionId> {
        let batched = self.batches.iter().flat_map(SpectatorBatch::spectators);
        batched.chain(self.throttled_spectators.iter().map(|reader| reader.connection))
    }

    /// Lists the players and then the spectators.
    pub fn everyone(&self) -> impl Iterator<Item = ConnectionId> {
        self.players().chain(self.spectators())
    }

    /// Counts the spectators on this server.
    pub fn own_spectator_count(&self) -> usize {
        let batched: usize = self.batches.iter().map(|batch| batch.spectators().len()).sum();
        batched + self.throttled_spectators.len()
    }

    /// Counts the spectators on every server.
    pub(crate) fn spectator_count(&self) -> usize {
        self.own_spectator_count() + self.subscriber.as_ref().map_or(0, |it| it.spectators())
    }

    /// Adds a player, and sends them the present scene.
    pub(crate) fn add_player(&mut self, connection: &mut Connection, current: CurrentScene<'_>) {
        let id = connection.id;
        match connection.protocol() {
            _ if connection.is_proxy() => return self.proxied_players.push(id),
            Protocol::Binary => self.binary_players.push(id),
            Protocol::Json => self.json_players.push(JsonRecipient::new(id, 0, current.now)),
        }
        self.send_whole_scene(connection, current.encoder);
    }

    /// Adds a spectator, and sends them the present scene. `every` is the fewest ticks that they
    /// want between JSON scenes.
    pub(crate) fn add_spectator(
        &mut self,
        connection: &mut Connection,
        every: Tick,
        CurrentScene { encoder, now }: CurrentScene<'_>,
    ) {
        let (id, protocol) = (connection.id, connection.protocol());
        if protocol == Protocol::Json && every > 1 {
            self.throttled_spectators.push(JsonRecipient::new(id, every, now));
        } else if let Some(batch) = self.batches.iter_mut().find(|it| it.suits(id, protocol)) {
            batch.add(id);
        } else {
            self.batches.push(SpectatorBatch::new(id, protocol, now));
        }
        self.send_whole_scene(connection, encoder);
    }

    pub(crate) fn remove(&mut self, id: ConnectionId) {
        self.binary_players.retain(|&player| player != id);
        self.proxied_players.retain(|&player| player != id);
        self.json_players.retain(|reader| reader.connection != id);
        self.throttled_spectators.retain(|reader| reader.connection != id);
        self.batches.iter_mut().for_each(|batch| batch.remove(id));
        self.batches.retain(|batch| batch.spectators().len() > 0);
    }

    /// Sends a new scene to the players, and keeps it for the spectators. `records` is its
    /// encoding, which is empty if clients can work the scene out for themselves.
    pub(crate) fn send(
        &mut self,
        records: &[u8],
        change: Change,
        lockstep: bool,
        current: CurrentScene<'_>,
        connections: &mut Connections,
    ) {
        if !records.is_empty() {
            self.send_records(records, connections);
        } else if let (Some(subscriber), Change::Played) = (&self.subscriber, change) {
            // Another server's JSON readers need every tick at once, even one with no records.
            subscriber.publish(&heartbeat(current.encoder));
        }
        self.json.note(change, current.encoder.scene(), lockstep);
        self.serve_json_players(current, connections);
    }

    /// Sends a record that keeps clients' clocks true while the tick stands still.
    pub(crate) fn send_heartbeat(&mut self, encoder: &Encoder, connections: &mut Connections) {
        self.send_records(&heartbeat(encoder), connections);
    }

    pub(crate) fn serve_json_players(
        &mut self,
        current: CurrentScene<'_>,
        connections: &mut Connections,
    ) {
        self.json.serve(&mut self.json_players, current, connections);
    }

    /// Sends the scene to throttled JSON spectators, and adds it to the batches of the others.
    pub(crate) fn serve_json_spectators(
        &mut self,
        current: CurrentScene<'_>,
        connections: &mut Connections,
    ) {
        self.json.serve(&mut self.throttled_spectators, current, connections);
        for batch in &mut self.batches {
            batch.add_json_scene(&mut self.json, current, connections);
        }
    }

    /// Writes the batches whose turn it is. Each has one turn in every `batch_ticks` ticks.
    pub(crate) fn write_batches(
        &mut self,
        batch_ticks: u32,
        CurrentScene { encoder, now }: CurrentScene<'_>,
        connections: &mut Connections,
    ) {
        for batch in self.batches.iter_mut().filter(|it| it.has_turn(now, batch_ticks.into())) {
            batch.write(encoder, connections);
        }
    }

    /// Writes every batch, whoever's turn it is.
    pub(crate) fn write_all_batches(&mut self, encoder: &Encoder, connections: &mut Connections) {
        self.batches.iter_mut().for_each(|batch| batch.write(encoder, connections));
    }

    /// Returns when a JSON client must next be sent a scene that has not changed.
    pub(crate) fn repeat_due(&self) -> Clock {
        let batched = self.batches.iter().filter_map(SpectatorBatch::json_reader);
        let readers = self.json_players.iter().chain(&self.throttled_spectators).chain(batched);
        readers.map(JsonRecipient::repeat_due).min().unwrap_or(Clock::MAX)
    }

    /// Brings everyone up to the present scene, so that a message can follow it.
    pub(crate) fn flush(&mut self, current: CurrentScene<'_>, connections: &mut Connections) {
        self.write_all_batches(current.encoder, connections);
        for id in Vec::from_iter(self.everyone()) {
            if let Some(connection) = connections.get_mut(id).filter(|it| it.socket.is_behind()) {
                self.send_whole_scene(connection, current.encoder);
            }
        }
    }

    /// Sends one connection a whole scene, from which it follows the stream again.
    pub(crate) fn send_whole_scene(&mut self, connection: &mut Connection, encoder: &Encoder) {
        let (id, protocol) = (connection.id, connection.protocol());
        let socket = &mut connection.socket;
        let mut batches = self.batches.iter_mut();
        if let Some(batch) = batches.find(|it| it.suits(id, protocol) && it.contains(id)) {
            batch.send_whole_scene(id, socket, &mut self.json, encoder);
        } else if protocol == Protocol::Binary {
            socket.send_whole_scene(&binary_frame(&encoder.keyframe()));
        } else {
            let mut readers = self.json_players.iter_mut().chain(&mut self.throttled_spectators);
            if let Some(reader) = readers.rfind(|reader| reader.connection == id) {
                self.json.send_whole_scene(reader, socket, encoder.scene());
            }
        }
    }

    fn send_records(&mut self, records: &[u8], connections: &mut Connections) {
        if !self.binary_players.is_empty() {
            let frame = binary_frame(records);
            for &id in &self.binary_players {
                if let Some(connection) = connections.get_mut(id) {
                    connection.socket.send_scenes(&frame);
                }
            }
        }
        if let Some(subscriber) = &self.subscriber {
            subscriber.publish(records);
        }
        self.batches.iter_mut().for_each(|batch| batch.add_records(records));
    }
}

fn heartbeat(encoder: &Encoder) -> Vec<u8> {
    let mut record = Vec::new();
    encoder.write_heartbeat(&mut record);
    record
}
