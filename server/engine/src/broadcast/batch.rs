//! A group of spectators who get the same bytes on the same tick.

use labcade_match::Clock;
use labcade_shared::{Tick, codec::Encoder};

use super::{
    CurrentScene,
    json::{JsonFeed, JsonRecipient},
};
use crate::{
    ConnectionId, Connections, Protocol,
    connection::{WebSocket, binary_frame},
};

/// A room's spectators are divided among this many turns.
const TURNS: usize = 6;
/// A JSON batch never covers more ticks than this, since a scene is promised every second.
const MAX_JSON_BATCH_TICKS: Clock = 6;
/// A JSON batch is written early at this size, which is half of what a slow reader may have unsent.
const FULL_JSON_BATCH_BYTES: usize = 32 << 10;

pub struct SpectatorBatch {
    turn: usize,
    format: Format,
    /// The bytes that have gathered since the last write.
    pending: Vec<u8>,
    spectators: Vec<Spectator>,
}

enum Format {
    /// The pending bytes are records. The last write reached `written_tick`.
    Binary { written_tick: Tick },
    /// The pending bytes are whole frames, and this reader stands for all the spectators.
    Json(JsonRecipient),
}

struct Spectator {
    id: ConnectionId,
    /// The spectator's last whole scene already covers this many of the pending bytes.
    skip: usize,
}

impl SpectatorBatch {
    /// Makes the batch that this spectator belongs in, with them as its first member.
    pub fn new(id: ConnectionId, protocol: Protocol, now: Clock) -> Self {
        let format = match protocol {
            Protocol::Binary => Format::Binary { written_tick: 0 },
            Protocol::Json => Format::Json(JsonRecipient::new(id, 0, now)),
        };
        let spectators = vec![Spectator { id, skip: 0 }];
        Self { turn: id.slot() % TURNS, format, pending: Vec::new(), spectators }
    }

    /// Returns true if this is the batch that such a spectator belongs in.
    pub fn suits(&self, id: ConnectionId, protocol: Protocol) -> bool {
        self.turn == id.slot() % TURNS && self.is_json() == (protocol == Protocol::Json)
    }

    pub fn contains(&self, id: ConnectionId) -> bool {
        self.spectators.iter().rev().any(|spectator| spectator.id == id)
    }

    pub fn add(&mut self, id: ConnectionId) {
        self.spectators.push(Spectator { id, skip: 0 });
    }

    pub fn remove(&mut self, id: ConnectionId) {
        if self.turn == id.slot() % TURNS {
            self.spectators.retain(|spectator| spectator.id != id);
        }
    }

    pub fn spectators(&self) -> impl ExactSizeIterator<Item = ConnectionId> {
        self.spectators.iter().map(|spectator| spectator.id)
    }

    /// Returns true on one tick in every `batch_ticks`.
    pub fn has_turn(&self, now: Clock, batch_ticks: Clock) -> bool {
        let period =
            if self.is_json() { batch_ticks.min(MAX_JSON_BATCH_TICKS) } else { batch_ticks };
        self.turn as Clock * period / TURNS as Clock == now % period
    }

    pub fn json_reader(&self) -> Option<&JsonRecipient> {
        if let Format::Json(reader) = &self.format { Some(reader) } else { None }
    }

    pub fn add_records(&mut self, records: &[u8]) {
        if !self.is_json() {
            self.pending.extend_from_slice(records);
        }
    }

    /// Adds the present scene to a JSON batch, if it is due. The batch is written before its turn
    /// if it is full or the match is in lockstep.
    pub fn add_json_scene(
        &mut self,
        feed: &mut JsonFeed,
        current: CurrentScene<'_>,
        connections: &mut Connections,
    ) {
        if let Format::Json(reader) = &mut self.format {
            self.pending.extend_from_slice(feed.take_due(reader, current).unwrap_or_default());
            if feed.is_lockstep() || self.pending.len() >= FULL_JSON_BATCH_BYTES {
                self.write(current.encoder, connections);
            }
        }
    }

    /// Sends one member a whole scene, after which they skip what is already pending.
    pub fn send_whole_scene(
        &mut self,
        id: ConnectionId,
        socket: &mut WebSocket,
        feed: &mut JsonFeed,
        encoder: &Encoder,
    ) {
        if let Some(spectator) = self.spectators.iter_mut().rfind(|it| it.id == id) {
            spectator.skip = self.pending.len();
        }
        match &mut self.format {
            Format::Binary { .. } => socket.send_whole_scene(&binary_frame(&encoder.keyframe())),
            Format::Json(reader) if self.spectators.len() == 1 => {
                feed.send_whole_scene(reader, socket, encoder.scene());
            }
            Format::Json(_) => socket.send_whole_scene(feed.frame(encoder.scene())),
        }
    }

    /// Writes the pending bytes to every member. A heartbeat covers any ticks without records at
    /// the end, so that no tick waits for a second turn.
    pub fn write(&mut self, encoder: &Encoder, connections: &mut Connections) {
        if let Format::Binary { written_tick } = &mut self.format
            && std::mem::replace(written_tick, encoder.scene().tick) != encoder.scene().tick
            && encoder.has_unsent_ticks()
        {
            encoder.write_heartbeat(&mut self.pending);
        }
        if self.pending.is_empty() {
            return;
        }
        let shared_frame = (!self.is_json()).then(|| binary_frame(&self.pending));
        for spectator in &mut self.spectators {
            let Some(connection) = connections.get_mut(spectator.id) else { continue };
            let skip = std::mem::take(&mut spectator.skip);
            let rest = self.pending.get(skip..).unwrap_or_default();
            match &shared_frame {
                _ if rest.is_empty() => {}
                None => connection.socket.send_scenes(rest),
                Some(frame) if skip == 0 => connection.socket.send_scenes(frame),
                Some(_) => connection.socket.send_scenes(&binary_frame(rest)),
            }
        }
        self.pending.clear();
    }

    fn is_json(&self) -> bool {
        matches!(self.format, Format::Json(_))
    }
}
