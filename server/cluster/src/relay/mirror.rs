//! This node's link to one room that another node owns. It decodes the owner's stream into a remote
//! room of the engine, and carries the players' messages the other way.

use std::{collections::HashMap, sync::Arc, time::Duration};

use labcade_engine::{
    CloseCode, ConnectionId, Engine, NO_SEAT, RoomDescription, RoomId, SeatAction, clock::ticks,
    no_such_room,
};
use labcade_match::{Clock, JoinFlags, seconds};
use labcade_shared::{
    codec::Decoder,
    message::{ClientMessage, ErrorCode, Join, MatchResult, ServerMessage, Watch, Welcome},
    scene::{Phase, Scene},
};
use labcade_support::timeout;
use tokio::task::AbortHandle;

use super::{
    StreamUpdate,
    player::{LostSteps, ProxiedPlayer},
    publisher::Publisher,
    subscription::Subscription,
    wire::{ProxyId, ProxyMessage, ProxyRequest, RelayRequest, StreamItem},
};
use crate::nats::Nats;

/// A mirror outlasts its last client by this long.
const LINGER: Clock = seconds(3);
/// A request waits this long for its room, which is longer than a takeover takes.
pub const MOVE_TIMEOUT: Duration = Duration::from_secs(12);
const CLOSED: &str = "the room has closed";
const MOVING: &str = "This match is moving to another server. It will go on by itself.";
const UNREACHABLE: &str = "that room's server cannot be reached just now; try again soon";

pub struct Mirror {
    pub code: String,
    /// The engine's remote room, which exists from the first snapshot on.
    pub room: Option<RoomId>,
    /// The room has closed, and the mirror stays only to pass on its result.
    pub is_closed: bool,
    nats: Arc<Nats>,
    publisher: Publisher,
    subscription: AbortHandle,
    /// The owner's incarnation, while its stream flows.
    owner: Option<String>,
    decoder: Decoder,
    /// The players, including those who wait for a seat.
    players: HashMap<ConnectionId, ProxiedPlayer>,
    waiting_watches: Vec<WaitingWatch>,
    /// These spectators were sent away when the room closed, and still get its result.
    recipients: Vec<ConnectionId>,
    needed_at: Clock,
}

/// A watch that cannot be decided until the first snapshot says what the match is.
struct WaitingWatch {
    connection: ConnectionId,
    watch: Watch,
    since: Clock,
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.subscription.abort();
    }
}

// Requests and messages from this node's clients.
impl Mirror {
    pub fn start(subscription: Subscription, now: Clock) -> Self {
        let nats = subscription.membership.nats.clone();
        Self {
            code: subscription.code.clone(),
            room: None,
            is_closed: false,
            publisher: subscription.publisher.clone(),
            subscription: nats.runtime.spawn(subscription.run()).abort_handle(),
            nats,
            owner: None,
            decoder: Decoder::default(),
            players: HashMap::new(),
            waiting_watches: Vec::new(),
            recipients: Vec::new(),
            needed_at: now,
        }
    }

    pub fn handle_request(
        &mut self,
        engine: &mut Engine,
        id: ConnectionId,
        request: ClientMessage,
    ) {
        match request {
            ClientMessage::Watch(watch) if engine.rooms.find(&self.code).is_some() => {
                retry_watch(engine, id, watch)
            }
            ClientMessage::Watch(watch) => {
                self.waiting_watches.push(WaitingWatch {
                    connection: id,
                    watch,
                    since: engine.now(),
                });
            }
            request => {
                self.remove_player(id);
                self.players.insert(id, ProxiedPlayer::new(request, engine.now()));
                self.connect_player(engine, id);
            }
        }
    }

    pub fn forward(&mut self, engine: &mut Engine, id: ConnectionId, message: ClientMessage) {
        let Some(player) = self.players.get_mut(&id) else { return };
        let room = self.room.and_then(|room| engine.rooms.get(room));
        match (&message, room) {
            // While the room has no owner, the client must still hear that its socket is alive.
            (ClientMessage::Ping { id: ping }, _) if self.owner.is_none() => {
                return engine.pong(id, ping.clone());
            }
            // Only the owner knows which steps were awaited, so it applies the rate limit.
            (ClientMessage::Step, Some(room)) if room.is_lockstep() => {
                player.note_step(room.scene());
                if let Some(connection) = engine.connections.get_mut(id) {
                    connection.refund_step();
                }
            }
            _ => {}
        }
        let request = player.wrap(&message);
        self.call(request);
    }

    pub fn forward_note(&mut self, id: ConnectionId, text: String) {
        if let Some(request) = self.players.get_mut(&id).map(|player| player.wrap_text(text)) {
            self.call(request);
        }
    }

    pub fn remove_player(&mut self, id: ConnectionId) -> Option<ProxiedPlayer> {
        let player = self.players.remove(&id)?;
        self.call(RelayRequest::Disconnect(player.proxy));
        Some(player)
    }

    /// Returns true if the mirror has clients, or had some a moment ago.
    pub fn is_needed(&mut self, engine: &Engine) -> bool {
        let is_empty = self.players.is_empty() && self.waiting_watches.is_empty();
        if !is_empty || !self.spectators(engine).is_empty() {
            self.needed_at = engine.now();
        }
        engine.now() - self.needed_at <= LINGER
    }

    /// Tells the owner who is here, which keeps their proxies alive.
    pub fn report(&self, engine: &Engine, relay: &str) {
        let players = self.players.iter().map(|(&id, player)| {
            let round_trip = engine.connections.get(id).and_then(|it| it.round_trip);
            (player.proxy, round_trip.map(|time| time.as_millis() as u32))
        });
        let spectators = self.spectators(engine).len() as u32;
        self.call(RelayRequest::Report {
            relay: relay.into(),
            spectators,
            players: players.collect(),
        });
    }

    pub fn refuse_long_waits(&mut self, engine: &mut Engine) {
        let (now, limit) = (engine.now(), ticks(timeout(MOVE_TIMEOUT)));
        let is_long = |since: Clock| now - since > limit;
        for id in self.players_where(|player| player.waiting_since.is_some_and(is_long)) {
            self.refuse_player(engine, id, ErrorCode::ServerFull, UNREACHABLE);
        }
        for waiting in self.waiting_watches.extract_if(.., |it| is_long(it.since)) {
            refuse_waiting(engine, waiting.connection, ErrorCode::ServerFull, UNREACHABLE);
        }
    }

    /// Moves everyone into the room itself, which this node has taken over. Their sockets stay open.
    pub fn move_into(&mut self, engine: &mut Engine, room: RoomId) {
        if let Some(remote) = self.room {
            engine.remove_remote_room(remote, Some(room));
        }
        for (id, player) in self.players.drain() {
            let running = engine.rooms.get(room).and_then(|room| room.running());
            let lost = running.map_or(LostSteps::None, |it| player.lost_steps(it.state.scene()));
            if engine.connections.resume_reading(id).is_none() {
                continue;
            }
            engine.set_corked(id, false);
            let is_seated = player.is_seated();
            match player.request {
                _ if lost == LostSteps::Several => engine.close(id, CloseCode::GoingAway),
                ClientMessage::Resume { token } if is_seated => {
                    engine.resume_after_move(id, &token);
                    if lost == LostSteps::One && engine.connections.get_open(id).is_some() {
                        engine.handle_message(id, ClientMessage::Step);
                    }
                }
                request => engine.handle_message(id, request),
            }
            if let Some(connection) = engine.connections.get_mut(id) {
                connection.skips_welcome = false;
            }
        }
        self.retry_waiting_watches(engine);
    }

    /// Asks the owner for a new proxy, through which the player's request then gets them a seat.
    fn connect_player(&mut self, engine: &Engine, id: ConnectionId) {
        let (Some(player), Some(connection)) =
            (self.players.get_mut(&id), engine.connections.get(id))
        else {
            return drop(self.remove_player(id));
        };
        let replaces = player.renew_proxy();
        let request = ProxyRequest {
            proxy: player.proxy,
            replaces,
            address: connection.address,
            json: connection.protocol() == labcade_engine::Protocol::Json,
            message: player.request.clone(),
            is_automatic: player.is_seated(),
        };
        self.call(RelayRequest::Connect(Box::new(request)));
    }

    /// Takes a player's seat again, after the room has moved or a message was lost.
    fn reconnect_player(&mut self, engine: &mut Engine, id: ConnectionId) {
        let player = self.players.get(&id).zip(self.scene(engine));
        let lost = player.map_or(LostSteps::None, |(player, scene)| player.lost_steps(scene));
        if lost == LostSteps::Several {
            return engine.close(id, CloseCode::GoingAway);
        }
        self.connect_player(engine, id);
        if let (LostSteps::One, Some(player)) = (lost, self.players.get_mut(&id)) {
            let step = player.wrap(&ClientMessage::Step);
            self.call(step);
        }
    }

    fn refuse_player(&mut self, engine: &mut Engine, id: ConnectionId, code: ErrorCode, why: &str) {
        let player = self.remove_player(id);
        if engine.connections.resume_reading(id).is_some() {
            if player.as_ref().is_some_and(ProxiedPlayer::is_seated) {
                engine.detach(id, SeatAction::Unchanged);
            }
            engine.set_corked(id, false);
            let has_missed_room = matches!(code, ErrorCode::RoomFull | ErrorCode::NoSuchRoom);
            match player.map(|player| player.request) {
                // The room filled or closed on the way there, so the quick join looks again.
                Some(ClientMessage::Join(join))
                    if has_missed_room && JoinFlags::of(&join).quick =>
                {
                    engine.handle_message(id, ClientMessage::Join(Join { room: None, ..join }));
                }
                _ => engine.refuse(id, code, why),
            }
        }
    }

    fn retry_waiting_watches(&mut self, engine: &mut Engine) {
        for WaitingWatch { connection, watch, .. } in self.waiting_watches.drain(..) {
            retry_watch(engine, connection, watch);
        }
    }

    /// Sends a request to the owner. It is lost if the stream is not flowing.
    fn call(&self, request: RelayRequest) {
        if let Some(owner) = &self.owner {
            self.publisher.call(owner, &self.code, request);
        }
    }

    fn players_where(&self, suits: impl Fn(&ProxiedPlayer) -> bool) -> Vec<ConnectionId> {
        self.players.iter().filter(|(_, player)| suits(player)).map(|(&id, _)| id).collect()
    }

    fn spectators(&self, engine: &Engine) -> Vec<ConnectionId> {
        let room = self.room.and_then(|room| engine.rooms.get(room));
        room.into_iter().flat_map(|room| room.broadcast.spectators()).collect()
    }

    fn scene<'a>(&self, engine: &'a Engine) -> Option<&'a Scene> {
        Some(engine.rooms.get(self.room?)?.scene())
    }
}

// The owner's stream.
impl Mirror {
    pub fn handle_update(&mut self, engine: &mut Engine, update: StreamUpdate) {
        match update {
            StreamUpdate::Owner(owner) => self.owner = Some(owner),
            StreamUpdate::Item(item, records) => self.handle_item(engine, item, &records),
            StreamUpdate::Gap => self.owner = None,
            StreamUpdate::Stopped => {
                self.owner = None;
                self.show_as_paused(engine);
            }
            StreamUpdate::NoSuchRoom => {
                self.close(engine, CLOSED);
                // The owner's own message did not reach these players.
                for id in self.players_where(|_| true) {
                    self.refuse_player(engine, id, ErrorCode::Kicked, CLOSED);
                }
            }
        }
    }

    fn handle_item(&mut self, engine: &mut Engine, item: StreamItem, records: &[u8]) {
        match item {
            StreamItem::Scenes => self.decode(engine, records),
            StreamItem::Snapshot(description, result) => {
                self.handle_snapshot(engine, *description, result, records);
            }
            StreamItem::Description(description) => self.describe(engine, *description),
            StreamItem::Result(result) => self.announce_result(engine, result),
            StreamItem::Closed(reason) => self.close(engine, &reason),
            StreamItem::ForPlayer(proxy, message) => {
                self.handle_proxy_message(engine, proxy, message)
            }
            // The subscription reports this as `Stopped`.
            StreamItem::Moved => {}
        }
    }

    fn handle_snapshot(
        &mut self,
        engine: &mut Engine,
        description: RoomDescription,
        result: Option<MatchResult>,
        keyframe: &[u8],
    ) {
        self.describe(engine, description);
        let known = self.room.and_then(|room| engine.rooms.get(room)?.result.as_ref());
        let missed_result = result.filter(|result| known != Some(result));
        self.decode(engine, keyframe);
        if let Some(result) = missed_result {
            self.announce_result(engine, result);
        }
        for id in self.players_where(|_| true) {
            self.reconnect_player(engine, id);
        }
        self.retry_waiting_watches(engine);
    }

    fn describe(&mut self, engine: &mut Engine, description: RoomDescription) {
        match self.room.and_then(|room| engine.rooms.get_mut(room)) {
            Some(room) => {
                // A hosted game may restart with another title, keys or help.
                let is_changed = room.description().welcome != description.welcome;
                let id = room.id;
                room.set_description(description);
                if is_changed {
                    engine.welcome_again(id);
                }
                engine.check_spectators(self.room);
            }
            None => self.room = Some(engine.open_remote_room(self.code.clone(), description)),
        }
    }

    fn decode(&mut self, engine: &mut Engine, records: &[u8]) {
        if let Some(room) = self.room
            && let Err(error) =
                self.decoder.decode(records, |it| engine.show_remote_scene(room, it))
        {
            tracing::error!("the stream of the room {} is unreadable: {error}", self.code);
        }
    }

    /// Shows the match as paused, which it is or soon will be.
    fn show_as_paused(&self, engine: &mut Engine) {
        let Some(room) = self.room.and_then(|room| engine.rooms.get(room)) else { return };
        if matches!(room.scene().phase, Phase::Playing | Phase::Countdown) {
            let (id, everyone) = (room.id, Vec::from_iter(room.broadcast.everyone()));
            let scene = room.scene().clone();
            let paused = Scene { phase: Phase::Paused, countdown: 0, events: Vec::new(), ..scene };
            engine.show_remote_scene(id, &paused);
            // If NATS is unreachable, the lease's own notice explains the pause.
            if self.nats.is_reachable() {
                engine
                    .connections
                    .send_to(everyone, &ServerMessage::Notice { text: MOVING.into() });
            }
        }
    }

    /// Sends the result to the spectators. Players get theirs through their proxies.
    fn announce_result(&mut self, engine: &mut Engine, result: MatchResult) {
        let now = engine.now();
        if let Some(room) = self.room.and_then(|room| engine.rooms.get_mut(room)) {
            room.flush(now, &mut engine.connections);
            if room.scene().match_id == *result.r#match {
                room.result = Some(result.clone());
            }
        }
        let listeners = self.spectators(engine).into_iter().chain(self.recipients.drain(..));
        engine.connections.send_result(listeners, result);
    }

    /// Sends away the spectators and all who wait. The owner sends away the seated players.
    fn close(&mut self, engine: &mut Engine, reason: &str) {
        let now = engine.now();
        (self.is_closed, self.needed_at) = (true, now);
        if let Some(room) = self.room.and_then(|room| engine.rooms.get_mut(room)) {
            room.flush(now, &mut engine.connections);
            let id = room.id;
            engine.rooms.unlist(id);
        }
        for id in self.spectators(engine) {
            self.recipients.push(id);
            engine.detach(id, SeatAction::Unchanged);
            engine.refuse(id, ErrorCode::NoSuchRoom, reason);
        }
        let missing = no_such_room(&self.code).message;
        for waiting in self.waiting_watches.drain(..) {
            refuse_waiting(engine, waiting.connection, ErrorCode::NoSuchRoom, &missing);
        }
        let is_resume = |it: &ProxiedPlayer| matches!(it.request, ClientMessage::Resume { .. });
        for id in self.players_where(|player| !player.is_seated() && is_resume(player)) {
            self.refuse_player(engine, id, ErrorCode::BadToken, NO_SEAT);
        }
        for id in self.players_where(|player| !player.is_seated()) {
            self.refuse_player(engine, id, ErrorCode::NoSuchRoom, &missing);
        }
    }

    /// Acts on a message for one player. Every relay gets it, so it may be for another node's.
    fn handle_proxy_message(&mut self, engine: &mut Engine, proxy: ProxyId, message: ProxyMessage) {
        let Some((&id, player)) = self.players.iter().find(|(_, it)| it.proxy == proxy) else {
            return;
        };
        let Some(connection) = engine.connections.get_mut(id) else {
            return drop(self.remove_player(id));
        };
        match message {
            ProxyMessage::Reconnect => self.reconnect_player(engine, id),
            ProxyMessage::Cork(corked) => engine.set_corked(id, corked),
            ProxyMessage::Close => engine.close(id, CloseCode::Refused),
            ProxyMessage::Text(text) => match serde_json::from_str(&text) {
                Ok(ServerMessage::Welcome(welcome)) => self.seat_player(engine, id, *welcome),
                Ok(ServerMessage::Error { code, message })
                    if !player.is_seated() || code == ErrorCode::BadToken =>
                {
                    self.refuse_player(engine, id, code, &message);
                }
                Ok(ServerMessage::Result(result)) => engine.connections.send_result([id], result),
                _ => connection.send_json(&text),
            },
        }
    }

    fn seat_player(&mut self, engine: &mut Engine, id: ConnectionId, welcome: Welcome) {
        let (Some(player), Some(room)) = (self.players.get_mut(&id), self.room) else { return };
        player.request = ClientMessage::Resume { token: welcome.token.clone().unwrap_or_default() };
        if player.waiting_since.take().is_none() {
            // The message that would have uncorked the socket may have been lost with the last proxy.
            engine.set_corked(id, false);
        } else if engine.connections.resume_reading(id).is_some() {
            engine.seat_remote_player(id, room, welcome);
        } else {
            self.remove_player(id);
        }
    }
}

/// Has admission decide a watch again, now that the engine knows the room.
fn retry_watch(engine: &mut Engine, id: ConnectionId, watch: Watch) {
    if engine.connections.resume_reading(id).is_some() {
        engine.handle_message(id, ClientMessage::Watch(watch));
    }
}

fn refuse_waiting(engine: &mut Engine, id: ConnectionId, code: ErrorCode, why: &str) {
    if engine.connections.resume_reading(id).is_some() {
        engine.refuse(id, code, why);
    }
}
