//! Sending a room's scenes to its players and spectators.
//!
//! The write call is the main cost, so spectators get several ticks in one. They are dealt
//! into lanes that take turns, which spreads even one room's crowd evenly over the ticks.

use labcade_shared::{Tick, codec::Encoder};
use slab::Slab;

use super::{
    connection::Connection,
    json_feed::{JsonFeed, Reader},
    lane::Lane,
    link::{Protocol, binary_frame},
};
use crate::{
    cluster::Outlet,
    room::{Change, Clock},
};

pub type Connections = Slab<Connection>;

#[derive(Default)]
pub struct Audience {
    binary_players: Vec<usize>,
    json_players: Vec<Reader>,
    /// Only those who asked for fewer scenes. The rest are in lanes.
    json_spectators: Vec<Reader>,
    /// Only those that have spectators.
    lanes: Vec<Lane>,
    json: JsonFeed,
    /// Players on other nodes, who get their scenes there.
    visitors: Vec<usize>,
    /// To the other nodes, once one has asked.
    pub outlet: Option<Box<Outlet>>,
}

impl Audience {
    /// Adds a player, and sends the present scene.
    pub fn add_player(&mut self, connection: &mut Connection, encoder: &Encoder, now: Clock) {
        let slot = connection.id.slot;
        match connection.link.protocol {
            _ if connection.visit.is_some() => return self.visitors.push(slot),
            Protocol::Binary => self.binary_players.push(slot),
            Protocol::Json => self.json_players.push(Reader::new(slot, 0, now)),
        }
        self.catch_up(connection, encoder);
    }

    /// Adds a spectator, and sends the present scene.
    pub fn add_spectator(
        &mut self,
        connection: &mut Connection,
        every: Tick,
        encoder: &Encoder,
        now: Clock,
    ) {
        let slot = connection.id.slot;
        match connection.link.protocol {
            Protocol::Json if every > 1 => self.json_spectators.push(Reader::new(slot, every, now)),
            protocol => self.lane(slot, protocol, now).add(slot),
        }
        self.catch_up(connection, encoder);
    }

    pub fn remove(&mut self, slot: usize) {
        self.binary_players.retain(|&player| player != slot);
        self.visitors.retain(|&player| player != slot);
        self.json_players.retain(|reader| reader.slot != slot);
        self.json_spectators.retain(|reader| reader.slot != slot);
        self.lanes.retain_mut(|lane| lane.remove(slot));
    }

    pub fn players(&self) -> impl Iterator<Item = usize> {
        let players = self.binary_players.iter().chain(&self.visitors).copied();
        players.chain(self.json_players.iter().map(|it| it.slot))
    }

    pub fn everyone(&self) -> impl Iterator<Item = usize> {
        let watchers = self.lanes.iter().flat_map(Lane::slots);
        self.players().chain(watchers).chain(self.json_spectators.iter().map(|it| it.slot))
    }

    /// Those on other nodes too.
    pub fn spectator_count(&self) -> usize {
        self.own_spectators() + self.outlet.as_ref().map_or(0, |it| it.spectators() as usize)
    }

    pub fn own_spectators(&self) -> usize {
        self.json_spectators.len() + self.lanes.iter().map(|it| it.slots().len()).sum::<usize>()
    }

    /// Notes what became of the scene, for those who take JSON.
    pub fn note(&mut self, change: Change, encoder: &Encoder, lockstep: bool) {
        self.json.note(change, encoder.scene(), lockstep);
    }

    /// Sends records to the players now, and keeps them for the spectators.
    pub fn publish(&mut self, records: &[u8], connections: &mut Connections) {
        if records.is_empty() {
            return;
        }
        if !self.binary_players.is_empty() {
            let frame = binary_frame(records);
            for &slot in &self.binary_players {
                connections.get_mut(slot).into_iter().for_each(|it| it.link.send_scenes(&frame));
            }
        }
        self.outlet.iter().for_each(|outlet| outlet.publish(records));
        self.lanes.iter_mut().for_each(|lane| lane.keep_records(records));
    }

    pub fn serve_json_players(
        &mut self,
        encoder: &Encoder,
        now: Clock,
        connections: &mut Connections,
    ) {
        serve_json(&mut self.json, &mut self.json_players, encoder, now, connections);
    }

    pub fn serve_json_spectators(
        &mut self,
        encoder: &Encoder,
        now: Clock,
        connections: &mut Connections,
    ) {
        serve_json(&mut self.json, &mut self.json_spectators, encoder, now, connections);
        for lane in &mut self.lanes {
            if lane.keep_scene(&mut self.json, encoder, now) {
                lane.flush(encoder, connections);
            }
        }
    }

    /// Serves the lanes whose turn it is, each of which has one in every `batch` ticks.
    pub fn serve_spectators(
        &mut self,
        encoder: &Encoder,
        now: Clock,
        batch: u32,
        connections: &mut Connections,
    ) {
        for lane in self.lanes.iter_mut().filter(|lane| lane.has_turn(now, batch.into())) {
            lane.flush(encoder, connections);
        }
    }

    /// Brings everyone up to the present scene, so that a message can follow it.
    pub fn flush(&mut self, encoder: &Encoder, connections: &mut Connections) {
        self.lanes.iter_mut().for_each(|lane| lane.flush(encoder, connections));
        let is_behind = |&slot: &usize| connections.get(slot).is_some_and(|it| it.link.behind);
        for slot in self.everyone().filter(is_behind).collect::<Vec<_>>() {
            connections.get_mut(slot).into_iter().for_each(|it| self.catch_up(it, encoder));
        }
    }

    /// Sends one connection a whole scene, from which it follows the rest.
    pub fn catch_up(&mut self, connection: &mut Connection, encoder: &Encoder) {
        let (slot, link) = (connection.id.slot, &mut connection.link);
        let lane = self.lanes.iter_mut().find(|lane| lane.suits(slot, link.protocol));
        if lane.is_some_and(|lane| lane.catch_up(slot, link, &mut self.json, encoder)) {
            return;
        }
        if link.protocol == Protocol::Json {
            let mut readers = self.json_players.iter_mut().chain(&mut self.json_spectators);
            if let Some(reader) = readers.rfind(|reader| reader.slot == slot) {
                self.json.restart(reader, link, encoder.scene());
            }
            return;
        }
        link.send_whole_scene(&binary_frame(&encoder.keyframe()));
    }

    fn lane(&mut self, slot: usize, protocol: Protocol, now: Clock) -> &mut Lane {
        let index = self.lanes.iter().position(|lane| lane.suits(slot, protocol));
        let index = index.unwrap_or_else(|| {
            self.lanes.push(Lane::new(slot, protocol, now));
            self.lanes.len() - 1
        });
        &mut self.lanes[index]
    }
}

fn serve_json(
    feed: &mut JsonFeed,
    readers: &mut [Reader],
    encoder: &Encoder,
    now: Clock,
    connections: &mut Connections,
) {
    for reader in readers {
        if let Some(connection) = connections.get_mut(reader.slot) {
            feed.serve(reader, &mut connection.link, encoder.scene(), now);
        }
    }
}
