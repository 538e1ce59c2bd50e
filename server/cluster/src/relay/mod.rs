//! Lets clients play in and watch a room that another node owns.
//!
//! ```text
//! owner                                         any other node
//! local room -> RoomPublisher ---- items ---->  Mirror -> remote room -> its clients
//!     ^                                           |
//! ProxySocket <-- RelayHost <------ calls --------'
//! ```
//!
//! Everything here runs on the tick loop's thread, except `Subscription` and the publisher's task.

mod host;
mod mirror;
mod player;
mod proxy;
mod publisher;
mod subscription;
mod wire;

use std::{collections::HashMap, sync::Arc};

use labcade_engine::{ConnectionId, Engine, RoomId};
use labcade_match::Clock;
use labcade_shared::message::ClientMessage;

pub use host::RelayHost;
pub use mirror::MOVE_TIMEOUT;
use mirror::Mirror;
pub use publisher::Publisher;
pub use subscription::StreamUpdate;
use subscription::Subscription;
pub use wire::{RelayCall, calls_subject};

use crate::{extension::TickSender, membership::Membership};

/// A mirror reports to its room's owner once in this many ticks.
const REPORT_TICKS: Clock = 30;

/// Names a mirror. No other mirror ever has the same id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MirrorId(u64);

/// This node's mirrors of other nodes' rooms.
pub struct Relay {
    membership: Arc<Membership>,
    publisher: Publisher,
    tick: TickSender,
    mirrors: HashMap<MirrorId, Mirror>,
    /// A mirror whose room has closed is not in this map.
    by_code: HashMap<String, MirrorId>,
    by_room: HashMap<RoomId, MirrorId>,
    last_id: u64,
}

impl Relay {
    pub fn new(membership: Arc<Membership>, publisher: Publisher, tick: TickSender) -> Self {
        let (mirrors, by_code, by_room) = Default::default();
        Self { membership, publisher, tick, mirrors, by_code, by_room, last_id: 0 }
    }

    /// Takes a join, watch or resume to the mirror of its room, and starts that mirror if need be.
    pub fn request_room(
        &mut self,
        engine: &mut Engine,
        connection: ConnectionId,
        code: String,
        request: ClientMessage,
    ) {
        let id = self.by_code.get(&code).copied().unwrap_or_else(|| self.open(code, engine.now()));
        if let Some(mirror) = self.mirrors.get_mut(&id) {
            mirror.handle_request(engine, connection, request);
        }
    }

    /// Sends a player's message to the owner of their room.
    pub fn forward(
        &mut self,
        engine: &mut Engine,
        connection: ConnectionId,
        room: RoomId,
        message: ClientMessage,
    ) {
        if let Some(mirror) = self.mirror_of(room) {
            mirror.forward(engine, connection, message);
        }
    }

    /// Sends a bot's note to the owner of its room.
    pub fn forward_note(&mut self, connection: ConnectionId, room: RoomId, text: String) {
        if let Some(mirror) = self.mirror_of(room) {
            mirror.forward_note(connection, text);
        }
    }

    pub fn remove_player(&mut self, connection: ConnectionId, room: RoomId) {
        if let Some(mirror) = self.mirror_of(room) {
            mirror.remove_player(connection);
        }
    }

    /// Gives an update to its mirror, unless that has been removed meanwhile.
    pub fn handle_update(&mut self, engine: &mut Engine, id: MirrorId, update: StreamUpdate) {
        let Some(mirror) = self.mirrors.get_mut(&id) else { return };
        mirror.handle_update(engine, update);
        if let Some(room) = mirror.room {
            self.by_room.insert(room, id);
        }
        if mirror.is_closed && self.by_code.get(&mirror.code) == Some(&id) {
            self.by_code.remove(&mirror.code);
        }
    }

    /// Has the mirrors whose turn it is report to their owners, and removes those that no one needs.
    pub fn tick(&mut self, engine: &mut Engine) {
        let (now, mut unused) = (engine.now(), Vec::new());
        for (id, mirror) in &mut self.mirrors {
            if (now + id.0).is_multiple_of(REPORT_TICKS) {
                mirror.refuse_long_waits(engine);
                if mirror.is_needed(engine) {
                    mirror.report(engine, &self.membership.incarnation);
                } else {
                    unused.push(*id);
                }
            }
        }
        for id in unused {
            if let Some(room) = self.remove(id).and_then(|mirror| mirror.room) {
                engine.remove_remote_room(room, None);
            }
        }
    }

    /// Moves everyone from a mirror into the room itself, which this node has just taken over.
    pub fn move_into_local_room(&mut self, engine: &mut Engine, code: &str, room: RoomId) {
        if let Some(mut mirror) = self.by_code.get(code).copied().and_then(|id| self.remove(id)) {
            mirror.move_into(engine, room);
        }
    }

    fn open(&mut self, code: String, now: Clock) -> MirrorId {
        self.last_id += 1;
        let id = MirrorId(self.last_id);
        let subscription = Subscription {
            mirror: id,
            code: code.clone(),
            membership: self.membership.clone(),
            publisher: self.publisher.clone(),
            tick: self.tick.clone(),
        };
        self.by_code.insert(code, id);
        self.mirrors.insert(id, Mirror::start(subscription, now));
        id
    }

    fn remove(&mut self, id: MirrorId) -> Option<Mirror> {
        self.by_code.retain(|_, known| *known != id);
        self.by_room.retain(|_, known| *known != id);
        self.mirrors.remove(&id)
    }

    fn mirror_of(&mut self, room: RoomId) -> Option<&mut Mirror> {
        self.mirrors.get_mut(self.by_room.get(&room)?)
    }
}
