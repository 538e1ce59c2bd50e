//! The owner's side of relaying: it feeds the relays, and has a proxy for each of their players.

use std::{collections::HashMap, sync::Arc, time::Duration};

use labcade_engine::{ConnectionId, Engine, Protocol, RoomId};
use labcade_match::{Clock, seconds};
use labcade_shared::message::ClientMessage;
use labcade_support::lock;

use super::{
    proxy::ProxySocket,
    publisher::{Publisher, RelayStatus, RoomPublisher},
    wire::{ProxyId, ProxyMessage, ProxyRequest, RelayCall, RelayRequest, StreamItem},
};

/// A relay that is silent for this long is gone, and so are its players.
const RELAY_TIMEOUT: Clock = seconds(5);

struct Proxy {
    connection: ConnectionId,
    /// The number of the last message that the player sent.
    last_number: u64,
}

pub struct RelayHost {
    incarnation: String,
    publisher: Publisher,
    rooms: HashMap<RoomId, Arc<RoomPublisher>>,
    proxies: HashMap<ProxyId, Proxy>,
}

impl RelayHost {
    pub fn new(incarnation: String, publisher: Publisher) -> Self {
        Self { incarnation, publisher, rooms: HashMap::new(), proxies: HashMap::new() }
    }

    /// Answers a relay's call. A call about a room that this node does not run is ignored.
    pub fn handle_call(
        &mut self,
        engine: &mut Engine,
        RelayCall { room: code, request }: RelayCall,
    ) {
        let now = engine.now();
        let room = engine.rooms.find_local(&code).and_then(|id| engine.rooms.get_mut(id));
        let Some(room) = room else { return };
        let stream = self.rooms.entry(room.id).or_insert_with(|| {
            let stream =
                Arc::new(RoomPublisher::new(self.publisher.clone(), &code, &self.incarnation));
            room.broadcast.subscriber = Some(stream.clone());
            stream
        });
        let stream = stream.clone();
        match request {
            RelayRequest::Subscribe { relay } => {
                stream.describe(room.description());
                lock(&stream.relays).entry(relay).or_default().heard_at = now;
                let snapshot =
                    StreamItem::Snapshot(Box::new(room.description()), room.result.clone());
                stream.send(&snapshot, &room.keyframe());
            }
            RelayRequest::Report { relay, spectators, players } => {
                stream.describe(room.description());
                // A relay that has timed out has missed scenes, and must subscribe again.
                if let Some(status) = lock(&stream.relays).get_mut(&relay) {
                    *status = RelayStatus { spectators, heard_at: now };
                }
                for (proxy, round_trip_ms) in players {
                    self.note_alive(engine, proxy, round_trip_ms, &stream);
                }
            }
            RelayRequest::Connect(request) => self.connect(engine, *request, stream),
            RelayRequest::Message { proxy, number, text } => {
                self.handle_text(engine, proxy, number, text, &stream);
            }
            RelayRequest::Disconnect(proxy) => self.disconnect(engine, proxy),
        }
    }

    pub fn forget_silent_relays(&mut self, engine: &mut Engine) {
        let now = engine.now();
        self.rooms.retain(|&id, _| engine.rooms.get(id).is_some());
        for stream in self.rooms.values() {
            lock(&stream.relays).retain(|_, relay| now - relay.heard_at < RELAY_TIMEOUT);
        }
        let is_silent = |_: &ProxyId, proxy: &mut Proxy| {
            let connection = engine.connections.get(proxy.connection);
            connection.is_none_or(|it| now - it.heard_at >= RELAY_TIMEOUT)
        };
        for (_, proxy) in self.proxies.extract_if(is_silent).collect::<Vec<_>>() {
            engine.remove_connection(proxy.connection);
        }
    }

    fn connect(&mut self, engine: &mut Engine, request: ProxyRequest, stream: Arc<RoomPublisher>) {
        let ProxyRequest { proxy, replaces, address, json, message, is_automatic } = request;
        self.disconnect(engine, replaces);
        let protocol = if json { Protocol::Json } else { Protocol::Binary };
        let socket = Box::new(ProxySocket { id: proxy, room: stream });
        let connection = engine.connect(socket, address, Vec::new(), Some(protocol));
        self.proxies.insert(proxy, Proxy { connection, last_number: 0 });
        match message {
            // The engine has already told the player that the server is full.
            _ if engine.connections.get_open(connection).is_none() => {}
            ClientMessage::Resume { token } if is_automatic => {
                engine.resume_after_move(connection, &token);
            }
            message => engine.handle_message(connection, message),
        }
    }

    fn note_alive(
        &self,
        engine: &mut Engine,
        id: ProxyId,
        round_trip_ms: Option<u32>,
        stream: &RoomPublisher,
    ) {
        let now = engine.now();
        match self.proxies.get(&id).and_then(|it| engine.connections.get_open(it.connection)) {
            Some(connection) => {
                connection.heard_at = now;
                connection.round_trip = round_trip_ms.map(|ms| Duration::from_millis(ms.into()));
            }
            None => stream.send(&StreamItem::ForPlayer(id, ProxyMessage::Reconnect), &[]),
        }
    }

    fn handle_text(
        &mut self,
        engine: &mut Engine,
        id: ProxyId,
        number: u64,
        text: String,
        stream: &RoomPublisher,
    ) {
        if let Some(proxy) = self.proxies.get_mut(&id).filter(|it| it.last_number + 1 == number) {
            proxy.last_number = number;
            engine.handle_text(proxy.connection, text);
        } else {
            // The lost message may have released a key. Disconnecting releases them all.
            self.disconnect(engine, id);
            stream.send(&StreamItem::ForPlayer(id, ProxyMessage::Reconnect), &[]);
        }
    }

    fn disconnect(&mut self, engine: &mut Engine, id: ProxyId) {
        if let Some(proxy) = self.proxies.remove(&id) {
            engine.remove_connection(proxy.connection);
        }
    }
}
