//! A connection's life: its arrival, its messages, entering and leaving rooms, and its end.

use std::{
    net::{IpAddr, SocketAddr},
    time::{Duration, Instant},
};

use labcade_game_api::play::{Action, Save};
use labcade_match::{
    Clock, Event, Holder, MAX_NOTE_BYTES_PER_SEGMENT, MAX_WAITING_INPUTS, Refusal, StepOutcome,
    ids, seconds,
};
use labcade_shared::{
    Seat, Tick,
    message::{
        BINARY_PROTOCOL, ClientMessage, ErrorCode, JSON_PROTOCOL, Join, MAX_COMMAND_CHARS,
        MAX_NAME_CHARS, ServerMessage, Timing, Welcome,
    },
    replay::BotNote,
    text::normalize_name,
};
use labcade_support::timeout;
use socket2::SockRef;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;

use super::Engine;
use crate::{
    Admitted, CloseCode, Connection, ConnectionId, ExtensionEvent, Protocol, QuickRoom, Room,
    RoomId, Socket, UpgradedSocket, Viewer,
    admission::{Audience, JoinDecision, Spectators},
    clock::{self, ticks},
    connection::{MESSAGE_BURST, MESSAGES_PER_SECOND, Role, Seating, WebSocket},
    hosting::{self, BREAKPOINT_TIME, NO_HOSTED_ROOM},
    no_such_key,
    parse::{Request, parse_request},
    shares::User,
};

/// The message for a resume whose token belongs to no seat.
pub const NO_SEAT: &str = "no seat is held for this token";
pub(super) const OVERLOADED: &str = "the server is overloaded; try again soon";
const SEAT_TAKEN: &str = "this seat was resumed from somewhere else";
/// Each connection's deadlines are checked once in this many ticks.
const DEADLINE_CHECK_TICKS: usize = 20;
/// Whoever keeps dropping rooms waits this long for each new one.
const JOIN_DELAY: Clock = 15;
/// Each delayed join holds a match in memory.
const MAX_DELAYED_JOINS: usize = 256;

/// A join that has been allowed, and waits to be answered.
pub(super) struct DelayedJoin {
    connection: ConnectionId,
    decision: JoinDecision,
    due: Clock,
}

/// What happens to a player's seat when their connection leaves the room.
#[derive(Clone, Copy)]
pub enum SeatAction {
    /// The match is not told, because the caller sees to the seat.
    Unchanged,
    /// The seat waits for the player to resume.
    HoldForResume,
    /// The seat is given up.
    Free,
}

pub(super) struct Timeouts {
    /// A new connection must join or watch within this time.
    join: Clock,
    /// A connection that answers no ping for this long is closed.
    silence: Clock,
    /// A program that may stand at a breakpoint gets this long instead.
    breakpoint: Clock,
    /// A player's delay is on the dashboard, so players are pinged more often than spectators,
    /// unless their room is at rest.
    player_ping: Clock,
    /// Pings also keep proxies from closing an idle socket.
    spectator_ping: Clock,
    /// A client that was refused has this long to read the reason.
    close: Clock,
}

impl Timeouts {
    pub fn new() -> Self {
        let scaled = |usual_seconds| ticks(timeout(Duration::from_secs(usual_seconds)));
        Self {
            join: scaled(10),
            silence: scaled(30),
            breakpoint: scaled(BREAKPOINT_TIME.as_secs()),
            player_ping: scaled(4),
            spectator_ping: scaled(10),
            close: seconds(3),
        }
    }
}

/// Makes the refusal for a room that does not exist, or that the asker may not see.
pub fn no_such_room(code: &str) -> Refusal {
    Refusal::new(ErrorCode::NoSuchRoom, format!("there is no room \"{code:.32}\""))
}

// Arriving, and ending.
impl Engine {
    pub(super) fn accept(&mut self, upgraded: UpgradedSocket) {
        let UpgradedSocket { socket, address, early_bytes, protocol } = upgraded;
        self.remote_seen |= socket.local_addr().is_ok_and(|own| own.ip() != address.ip())
            && !address.ip().to_canonical().is_loopback();
        let buffer_bytes = protocol.unwrap_or(Protocol::Json).buffer_bytes();
        let _ = SockRef::from(&socket).set_send_buffer_size(buffer_bytes);
        match TcpStream::from_std(socket) {
            Ok(socket) => drop(self.connect(Box::new(socket), address, early_bytes, protocol)),
            Err(error) => tracing::warn!("cannot take a connection from {address}: {error}"),
        }
    }

    /// Adds a connection. It is closed at once, with the reason, if the server is full or it has
    /// no `protocol`.
    pub fn connect(
        &mut self,
        socket: Box<dyn Socket>,
        address: SocketAddr,
        early_bytes: Vec<u8>,
        protocol: Option<Protocol>,
    ) -> ConnectionId {
        let limit = self.config.max_connections;
        let is_full = self.connections.count() + self.host_count() >= limit;
        let spoken = protocol.unwrap_or(Protocol::Json);
        let id = self.connections.insert(socket, address, early_bytes, spoken, self.now);
        if protocol.is_none() {
            let message = format!("this server speaks {BINARY_PROTOCOL} and {JSON_PROTOCOL}");
            self.close_with_error(id, ErrorCode::BadVersion, message);
        } else if is_full {
            let message = format!("the server is at its limit of {limit} connections");
            self.close_with_error(id, ErrorCode::ServerFull, message);
        }
        id
    }

    /// Handles a socket that can be read or written again.
    pub(crate) fn handle_ready(&mut self, id: ConnectionId) {
        if let Some(connection) = self.connections.get_mut(id) {
            connection.socket.mark_readable();
            self.write_backlog(id);
            self.connections.queue_for_reading(id);
        }
    }

    /// Holds back all that a connection is sent, or releases it.
    pub fn set_corked(&mut self, id: ConnectionId, corked: bool) {
        if let Some(connection) = self.connections.get_mut(id) {
            connection.socket.set_corked(corked);
            self.write_backlog(id);
        }
    }

    /// Sends an error. Only `server-full` and `kicked` also close the socket.
    pub fn refuse(&mut self, id: ConnectionId, code: ErrorCode, message: impl Into<String>) {
        if matches!(code, ErrorCode::ServerFull | ErrorCode::Kicked) {
            self.close_with_error(id, code, message);
        } else {
            self.connections.send_to([id], &ServerMessage::Error { code, message: message.into() });
        }
    }

    /// Sends an error and closes the socket. A seat is held, as after any disconnection.
    pub fn close_with_error(&mut self, id: ConnectionId, code: ErrorCode, text: impl Into<String>) {
        self.detach(id, SeatAction::HoldForResume);
        self.connections.send_to([id], &ServerMessage::Error { code, message: text.into() });
        self.close(id, CloseCode::Refused);
    }

    /// Closes a socket without telling its match.
    pub fn close(&mut self, id: ConnectionId, code: CloseCode) {
        self.detach(id, SeatAction::Unchanged);
        if let Some(connection) = self.connections.get_mut(id) {
            connection.socket.close(code);
            connection.role = Role::Closing { since: self.now };
            connection.is_reading_paused = false;
            self.connections.queue_for_reading(id);
        }
    }

    /// Drops a connection whose client is gone. Its seat is held.
    pub fn remove_connection(&mut self, id: ConnectionId) {
        self.detach(id, SeatAction::HoldForResume);
        self.connections.remove(id);
    }

    /// Pings some of the connections, and closes those of them that are past a deadline.
    pub(super) fn check_deadlines(&mut self) {
        let now = self.now;
        let Timeouts { join, silence, breakpoint, player_ping, spectator_ping, close } =
            self.timeouts;
        for id in self.connections.with_turn(now, DEADLINE_CHECK_TICKS) {
            let Some(connection) = self.connections.get_mut(id) else { continue };
            let silence = if connection.has_breakpoints { breakpoint } else { silence };
            match connection.role {
                _ if connection.socket.is_broken() => self.remove_connection(id),
                Role::Closing { since } if now - since >= close => self.remove_connection(id),
                Role::Closing { .. } => {}
                _ if connection.is_reading_paused => connection.heard_at = now,
                Role::Idle { since } if now - since > join => {
                    let limit = join / seconds(1);
                    let text = format!("no join or watch came within the limit of {limit} seconds");
                    self.close_with_error(id, ErrorCode::BadMessage, text);
                }
                Role::Idle { .. } => {}
                _ if now - connection.heard_at > silence => {
                    let limit = silence / seconds(1);
                    let text = format!("pings went unanswered for the limit of {limit} seconds");
                    self.close_with_error(id, ErrorCode::BadMessage, text);
                }
                Role::Spectator { .. } => connection.ping_if_due(now, spectator_ping),
                Role::Player { room, .. } if self.rooms.is_resting(room) => {
                    connection.ping_if_due(now, spectator_ping);
                }
                Role::Player { .. } | Role::RemotePlayer { .. } => {
                    connection.ping_if_due(now, player_ping);
                }
            }
        }
    }

    /// Writes a connection's backlog. A reader who had missed scenes then gets a whole one.
    fn write_backlog(&mut self, id: ConnectionId) {
        let backlogged = self.connections.get_mut(id).filter(|it| it.socket.has_backlog());
        let Some(connection) = backlogged else { return };
        connection.socket.write_backlog();
        if connection.socket.is_behind()
            && !connection.socket.has_backlog()
            && let Some(room) = connection.room().and_then(|room| self.rooms.get_mut(room))
        {
            room.broadcast.send_whole_scene(connection, room.kind.current_scene(self.now).encoder);
        }
    }
}

// Handling a client's messages.
impl Engine {
    /// Handles a text frame that reached a proxy, as if it had been read from a socket.
    pub fn handle_text(&mut self, id: ConnectionId, text: String) {
        self.handle_frame(id, Message::text(text), clock::now());
    }

    /// Applies the rate limit to a WebSocket message, and parses it.
    pub(crate) fn handle_frame(&mut self, id: ConnectionId, frame: Message, now: Instant) {
        let Some(connection) = self.connections.get_open(id) else { return };
        if !connection.limiter.allows(now) {
            let message = format!(
                "messages came faster than the limit of {MESSAGES_PER_SECOND} a second, \
                 in bursts of {MESSAGE_BURST}"
            );
            return self.close_with_error(id, ErrorCode::TooFast, message);
        }
        match frame {
            Message::Text(text) => match parse_request(&text) {
                Ok(Request::Client(message)) => self.handle_message(id, message),
                Ok(Request::WithBreakpoints(message)) => {
                    connection.has_breakpoints = true;
                    self.handle_message(id, message);
                }
                Ok(Request::Host(request)) => self.handle_host(id, request),
                Ok(Request::Note) => self.handle_note(id, &text),
                Err(cause) => self.refuse(id, ErrorCode::BadMessage, cause),
            },
            Message::Binary(_) => {
                self.refuse(id, ErrorCode::BadMessage, "a client sends JSON in text frames");
            }
            Message::Pong(_) => connection.note_pong(),
            Message::Ping(_) | Message::Close(_) | Message::Frame(_) => {}
        }
    }

    /// Acts on one message of the protocol.
    pub fn handle_message(&mut self, id: ConnectionId, message: ClientMessage) {
        let Some(role) = self.connections.get(id).map(|it| it.role) else { return };
        match (message, role) {
            (ClientMessage::Join(join), _) => self.handle_join(id, join),
            (ClientMessage::Watch(watch), _) => {
                if let Some(address) = self.begin_admission(id) {
                    self.services.admission.watch(id, address, watch);
                }
            }
            (ClientMessage::Resume { .. }, Role::Player { .. } | Role::RemotePlayer { .. }) => {
                self.refuse_second_seat(id);
            }
            (ClientMessage::Resume { token }, _) => self.resume(id, token.trim()),
            (message, Role::RemotePlayer { room }) => {
                let leaves = matches!(message, ClientMessage::Leave);
                self.tell_extension(ExtensionEvent::RemoteMessage {
                    connection: id,
                    room,
                    message,
                });
                if leaves {
                    self.detach(id, SeatAction::Free);
                }
            }
            (ClientMessage::Key { key, down, timing }, _) => {
                self.handle_input(id, role, Action::Key { key, down }, timing);
            }
            (ClientMessage::Command { text, .. }, _)
                if text.chars().count() > MAX_COMMAND_CHARS =>
            {
                let message =
                    format!("a typed line is over the limit of {MAX_COMMAND_CHARS} characters");
                self.close_with_error(id, ErrorCode::BadMessage, message);
            }
            (ClientMessage::Command { text, timing }, _) => {
                self.handle_input(id, role, Action::Command { text }, timing);
            }
            (ClientMessage::Pointer { x, y, down, timing }, _) => {
                self.handle_input(id, role, Action::Pointer { x, y, down }, timing);
            }
            (ClientMessage::Ping { id: ping }, _) => self.pong(id, ping),
            (ClientMessage::Step, _) => self.handle_step(id, role),
            (ClientMessage::Leave, _) => self.detach(id, SeatAction::Free),
        }
    }

    /// Answers a `ping` with the tick of the connection's room.
    pub fn pong(&mut self, id: ConnectionId, ping: serde_json::Value) {
        if let Some(room) = self.connections.get(id).and_then(Connection::room) {
            self.catch_up(room, self.now);
        }
        if let Some(connection) = self.connections.get_mut(id) {
            let room = connection.room().and_then(|room| self.rooms.get(room));
            let tick = room.map_or(0, |room| room.scene().tick);
            connection.send(&ServerMessage::Pong { id: ping, tick });
        }
    }

    fn handle_join(&mut self, id: ConnectionId, join: Join) {
        let Some(mut join) = self.check_name(id, join) else { return };
        join.room.take_if(|room| room.trim().is_empty());
        if join.game.is_none() && join.room.is_none() {
            self.refuse(id, ErrorCode::BadMessage, "a join names a game or a room");
        } else if let Some(address) = self.begin_admission(id) {
            self.services.admission.join(id, address, join);
        }
    }

    fn handle_host(&mut self, id: ConnectionId, request: Join) {
        if let Some(request) = self.check_name(id, request)
            && let Some(address) = self.begin_admission(id)
        {
            self.services.admission.host(id, address, request);
        }
    }

    /// Normalizes a join's name. Returns `None` if the name has been refused instead.
    fn check_name(&mut self, id: ConnectionId, mut join: Join) -> Option<Join> {
        join.name = join.name.as_deref().map(normalize_name).filter(|name| !name.is_empty());
        if join.name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARS) {
            let message = format!("a name is over the limit of {MAX_NAME_CHARS} characters");
            self.close_with_error(id, ErrorCode::BadMessage, message);
            return None;
        }
        Some(join)
    }

    /// Keeps a bot's note for the replay, at the tick that its room has reached.
    fn handle_note(&mut self, id: ConnectionId, text: &str) {
        let (room, seat) = match self.connections.get(id).map(|connection| connection.role) {
            Some(Role::Player { room, seat }) => (room, seat),
            Some(Role::RemotePlayer { room }) => {
                let note = ExtensionEvent::RemoteNote { connection: id, room, text: text.into() };
                return self.tell_extension(note);
            }
            Some(role) => return self.refuse_non_player(id, role),
            None => return,
        };
        self.catch_up(room, self.now);
        let Some(local) = self.rooms.get_mut(room).and_then(Room::local_mut) else { return };
        let is_kept = match BotNote::parse(local.running.state.scene().tick, seat, text) {
            Ok(note) => local.running.add_note(note),
            Err(cause) => return self.refuse(id, ErrorCode::BadMessage, cause),
        };
        if let Some(connection) =
            self.connections.get_mut(id).filter(|it| !is_kept && !it.has_lost_notes)
        {
            connection.has_lost_notes = true;
            let limit = MAX_NOTE_BYTES_PER_SEGMENT >> 20;
            let text = format!("Notes over the limit of {limit} MiB in five seconds are not kept.");
            connection.send(&ServerMessage::Notice { text });
        }
    }

    /// Checks a key edge, typed line or pointer edge, and makes it an event of the match.
    fn handle_input(&mut self, id: ConnectionId, role: Role, action: Action, timing: Timing) {
        let Role::Player { room, seat } = role else { return self.refuse_non_player(id, role) };
        let Some(running) = self.rooms.running(room) else { return };
        match &action {
            Action::Key { key, .. } if !running.state.has_key(key) => {
                let message = no_such_key(&running.context.header.game, running.state.keys(), key);
                self.refuse(id, ErrorCode::BadMessage, message);
            }
            _ if running.state.is_input_queue_full(seat) => {
                let message = format!("over the limit of {MAX_WAITING_INPUTS} inputs for one tick");
                self.close_with_error(id, ErrorCode::TooFast, message);
            }
            _ => self.handle_event(room, Event::Input { seat, action, timing }),
        }
    }

    fn handle_step(&mut self, id: ConnectionId, role: Role) {
        let Role::Player { room, seat } = role else { return self.refuse_non_player(id, role) };
        self.wake(room);
        let local =
            self.rooms.get_mut(room).filter(|it| it.is_lockstep()).and_then(Room::local_mut);
        let Some(local) = local else {
            return self.refuse(id, ErrorCode::BadMessage, "step needs the option clock=lockstep");
        };
        local.usage.has_had_input = true;
        if local.running.state.mark_stepped(seat) == StepOutcome::Awaited
            && let Some(connection) = self.connections.get_mut(id)
        {
            connection.refund_step();
        }
        self.play_if_all_have_stepped(room);
    }

    fn refuse_non_player(&mut self, id: ConnectionId, role: Role) {
        let is_spectator = matches!(role, Role::Spectator { .. });
        let message = if is_spectator { "a spectator cannot play" } else { "join a room first" };
        self.refuse(id, ErrorCode::NotAPlayer, message);
    }

    fn refuse_second_seat(&mut self, id: ConnectionId) {
        self.refuse(id, ErrorCode::BadMessage, "this socket has a seat; leave it first");
    }
}

// Entering and leaving rooms.
impl Engine {
    /// Stops reading a connection until admission has answered it, and returns its address.
    /// Returns `None` if the request has been refused instead.
    fn begin_admission(&mut self, id: ConnectionId) -> Option<IpAddr> {
        let connection = self.connections.get_mut(id)?;
        if connection.is_player() {
            self.refuse_second_seat(id);
            None
        } else if self.shedder.is_refusing() && !self.has_time_to_spare {
            self.refuse(id, ErrorCode::ServerFull, OVERLOADED);
            None
        } else {
            connection.is_reading_paused = true;
            Some(connection.address.ip())
        }
    }

    pub(super) fn answer_join(
        &mut self,
        id: ConnectionId,
        decision: Result<JoinDecision, Refusal>,
    ) {
        let player = match &decision {
            Ok(JoinDecision::Open(_, admitted, _)) => Some(&admitted.identity),
            _ => None,
        };
        let Some(player) = player.filter(|player| self.throttle.slows(User::of(player))) else {
            return self.answer_join_now(id, decision);
        };
        self.limits
            .note(&player.name, "joins slowed, after many rooms were dropped without leaving");
        match decision {
            Ok(decision) if self.delayed_joins.len() < MAX_DELAYED_JOINS => {
                let due = self.now + JOIN_DELAY;
                self.delayed_joins.push_back(DelayedJoin { connection: id, decision, due });
            }
            _ => {
                let message =
                    "many rooms were opened under this name and dropped; send leave before closing";
                self.answer_join_now(id, Err(Refusal::new(ErrorCode::ServerFull, message)));
            }
        }
    }

    pub(super) fn answer_delayed_joins(&mut self) {
        while let Some(join) = self.delayed_joins.pop_front_if(|join| join.due <= self.now) {
            self.answer_join_now(join.connection, Ok(join.decision));
        }
    }

    fn answer_join_now(&mut self, id: ConnectionId, decision: Result<JoinDecision, Refusal>) {
        if self.connections.resume_reading(id).is_some()
            && let Err(refusal) = decision.and_then(|decision| self.enter(id, decision))
        {
            self.refuse(id, refusal.code, refusal.message);
        }
    }

    fn enter(&mut self, id: ConnectionId, decision: JoinDecision) -> Result<(), Refusal> {
        match decision {
            JoinDecision::Open(new, admitted, saves) => {
                // Only the tick loop can decide this, or two joins at once would open two rooms.
                let key = new.running.quick_key();
                let waiting = key.and_then(|key| self.rooms.quick_room(key, &admitted.identity.id));
                if let Some(QuickRoom { code, .. }) = waiting {
                    return self.take_seat(id, &code, admitted, saves);
                }
                let has_people = new.running.state.has_people();
                if has_people && new.running.state.seat_for(&admitted.identity.id).is_none() {
                    return Err(Refusal::new(ErrorCode::RoomFull, "every seat is reserved"));
                }
                let (room, code) = self.open_room(*new)?;
                if has_people {
                    return self.take_seat(id, &code, admitted, saves);
                }
                self.set_viewer(id, Viewer::Player(admitted.identity.id));
                self.watch(id, room, 0);
                Ok(())
            }
            JoinDecision::TakeSeat(code, admitted, saves) => {
                self.take_seat(id, &code, admitted, saves)
            }
            JoinDecision::Watch(code, every, viewer) => {
                let room = self.rooms.find(&code).ok_or_else(|| no_such_room(&code))?.id;
                self.set_viewer(id, viewer);
                self.watch(id, room, every);
                Ok(())
            }
            JoinDecision::Host(admitted, request) => {
                if let Some(socket) = self.take_socket(id) {
                    hosting::start(&self.services.admission, socket, admitted, request);
                }
                Ok(())
            }
            // The room may have come to this server while admission was deciding.
            JoinDecision::LookElsewhere(code, request)
                if self.rooms.find_local(&code).is_some() =>
            {
                self.handle_message(id, request);
                Ok(())
            }
            JoinDecision::LookElsewhere(code, request) => self.look_elsewhere(id, &code, request),
        }
    }

    /// Leaves a request for a room that is not here to the extension, if there can be such a room.
    fn look_elsewhere(
        &mut self,
        id: ConnectionId,
        typed_code: &str,
        request: ClientMessage,
    ) -> Result<(), Refusal> {
        let code = ids::normalize_room_code(typed_code);
        // The extension may put the code in a message's address, so it must be well formed.
        let may_exist = self.extension_events.is_some() && ids::is_room_code(&code);
        // A proxy's request has already come from another server.
        let connection = self.connections.get_mut(id).filter(|it| may_exist && !it.is_proxy());
        connection.ok_or_else(|| no_such_room(typed_code))?.is_reading_paused = true;
        self.tell_extension(ExtensionEvent::RoomWanted { connection: id, code, request });
        Ok(())
    }

    fn take_seat(
        &mut self,
        id: ConnectionId,
        typed_code: &str,
        Admitted { identity, secret }: Admitted,
        saves: Vec<Save>,
    ) -> Result<(), Refusal> {
        self.make_way_in_hosted_room(typed_code, &identity.id);
        let room = self.rooms.find(typed_code).and_then(|room| Some((room, room.running()?)));
        let (room, running) = room.ok_or_else(|| no_such_room(typed_code))?;
        let (room, code) = (room.id, room.code.clone());
        let seat = running.state.seat_for(&identity.id).ok_or_else(|| {
            Refusal::new(ErrorCode::RoomFull, format!("the room {code} has no free seat"))
        })?;
        let token = ids::token(&code);
        let sealed_secret = ids::seal(&token, secret.as_bytes());
        let holder = Holder { identity, token_hash: ids::token_hash(&token), sealed_secret };
        if self.extension_events.is_some() {
            self.set_corked(id, true);
            self.tell_extension(ExtensionEvent::SeatTaken { connection: id, code });
        }
        let json = self.uses_json(id);
        self.occupy_seat(id, room, seat, &token, Event::Take { seat, holder, json, saves });
        // The token is of no use after a crash unless the journal has its hash.
        self.services.journal.flush();
        Ok(())
    }

    /// Frees a deserted seat for a newcomer. A hosted game has only its one room, so classmates take
    /// turns in it.
    fn make_way_in_hosted_room(&mut self, typed_code: &str, newcomer: &str) {
        let room = self.rooms.find(typed_code).map(|room| room.id);
        let Some(room) = room.filter(|&id| self.rooms.hosted(id).is_some()) else { return };
        self.wake(room);
        if let Some(running) = self.rooms.running(room)
            && running.state.seat_for(newcomer).is_none()
            && let Some(seat) = running.state.deserted_seat()
        {
            self.handle_event(room, Event::Leave { seat });
            self.close_if_abandoned(room);
        }
    }

    /// Takes a host's socket out of the tick loop.
    fn take_socket(&mut self, id: ConnectionId) -> Option<WebSocket> {
        self.detach(id, SeatAction::Unchanged);
        Some(self.connections.remove(id)?.socket)
    }

    fn resume_hosting(&mut self, id: ConnectionId, token: &str) {
        let may_be_elsewhere = self.extension_events.is_some();
        if !may_be_elsewhere && self.rooms.find_local(ids::room_of_token(token)).is_none() {
            self.refuse(id, ErrorCode::BadToken, NO_HOSTED_ROOM);
        } else if let Some(socket) = self.take_socket(id) {
            hosting::resume(&self.services.admission, socket, token.into());
        }
    }

    fn resume(&mut self, id: ConnectionId, token: &str) {
        if ids::is_host_token(token) {
            return self.resume_hosting(id, token);
        }
        if let Some((room, seat)) = self.seat_of_token(token) {
            let json = self.uses_json(id);
            return self.occupy_seat(id, room, seat, token, Event::Return { seat, json });
        }
        let code = ids::room_of_token(token);
        let request = ClientMessage::Resume { token: token.into() };
        if self.rooms.find_local(code).is_some() || self.look_elsewhere(id, code, request).is_err()
        {
            self.refuse(id, ErrorCode::BadToken, NO_SEAT);
        }
    }

    /// Resumes a seat for a player who did not ask for that, because their room has moved. If
    /// another connection has the seat by now, that one keeps it.
    pub fn resume_after_move(&mut self, id: ConnectionId, token: &str) {
        match self.seat_of_token(token).and_then(|(room, seat)| self.connection_in(room, seat)) {
            Some(_) => self.close_with_error(id, ErrorCode::Kicked, SEAT_TAKEN),
            None => self.resume(id, token),
        }
    }

    /// Finds the room and seat that a resume token belongs to.
    fn seat_of_token(&self, token: &str) -> Option<(RoomId, Seat)> {
        let room = self.rooms.find(ids::room_of_token(token))?;
        Some((room.id, room.running()?.state.seat_of_token(&ids::token_hash(token))?))
    }

    /// Puts a connection in a seat, and closes any connection that had it.
    fn occupy_seat(
        &mut self,
        id: ConnectionId,
        room: RoomId,
        seat: Seat,
        token: &str,
        event: Event,
    ) {
        self.detach(id, SeatAction::Unchanged);
        if let Some(older) = self.connection_in(room, seat) {
            self.detach(older, SeatAction::Unchanged);
            self.close_with_error(older, ErrorCode::Kicked, SEAT_TAKEN);
        }
        self.handle_event(room, event);
        self.rooms.get_mut(room).into_iter().for_each(Room::update_result_names);
        let Some(open) = self.rooms.get(room) else {
            return self.refuse(id, ErrorCode::NoSuchRoom, "the room has closed");
        };
        let holder = open.running().and_then(|running| running.state.holder(seat));
        let secret = holder.map(|holder| ids::seal(token, &holder.sealed_secret));
        let player = secret.and_then(|it| String::from_utf8(it).ok()).filter(|it| !it.is_empty());
        let token = Some(token.into());
        let welcome = Welcome { seat: Some(seat), token, player, ..open.welcome() };
        self.attach(id, Role::Player { room, seat }, welcome);
    }

    /// Seats a player in a remote room, with the welcome that the room's own server made.
    pub fn seat_remote_player(&mut self, id: ConnectionId, room: RoomId, welcome: Welcome) {
        self.detach(id, SeatAction::Unchanged);
        self.attach(id, Role::RemotePlayer { room }, welcome);
    }

    pub(super) fn watch(&mut self, id: ConnectionId, room: RoomId, every: Tick) {
        self.wake(room);
        self.detach(id, SeatAction::Unchanged);
        if let Some(welcome) = self.rooms.get(room).map(Room::welcome) {
            self.attach(id, Role::Spectator { room, every }, welcome);
        }
    }

    fn set_viewer(&mut self, id: ConnectionId, viewer: Viewer) {
        if let Some(connection) = self.connections.get_mut(id) {
            connection.viewer = (viewer != Viewer::Anyone).then(|| Box::new(viewer));
        }
    }

    pub(super) fn spectators_of(&self, room: RoomId) -> Spectators {
        let ids = self.rooms.get(room).into_iter().flat_map(|room| room.broadcast.spectators());
        let viewer = |it: &Connection| it.viewer.as_deref().cloned().unwrap_or(Viewer::Anyone);
        ids.filter_map(|id| Some((id, viewer(self.connections.get(id)?)))).collect()
    }

    /// Has admission check that the spectators of these rooms may still see them.
    pub fn check_spectators(&self, rooms: impl IntoIterator<Item = RoomId>) {
        let audience = |room| {
            let spectators = Some(self.spectators_of(room)).filter(|it| !it.is_empty())?;
            Some(Audience { room, facts: self.rooms.get(room)?.facts(), spectators })
        };
        let audiences: Vec<_> = rooms.into_iter().filter_map(audience).collect();
        if !audiences.is_empty() {
            self.services.admission.check_audiences(audiences);
        }
    }

    /// Takes spectators out of a room that they may no longer see. Their sockets stay open.
    pub(super) fn send_away(&mut self, room: RoomId, spectators: Vec<ConnectionId>) {
        for id in spectators {
            let role = self.connections.get(id).map(|connection| connection.role);
            if matches!(role, Some(Role::Spectator { room: watched, .. }) if watched == room) {
                self.detach(id, SeatAction::Unchanged);
                self.refuse(id, ErrorCode::NoSuchRoom, "this room is no longer open to you");
            }
        }
    }

    /// Puts a connection in a room, and sends it the welcome, the scene, and any result and
    /// announcement.
    fn attach(&mut self, id: ConnectionId, role: Role, welcome: Welcome) {
        let Some(connection) = self.connections.get_mut(id) else { return };
        connection.role = role;
        let Welcome { seat, token, player, .. } = welcome.clone();
        connection.seating = seat.map(|_| Box::new(Seating { seat, token, player }));
        let is_new = !std::mem::take(&mut connection.skips_welcome);
        let Some(room) = connection.room().and_then(|room| self.rooms.get_mut(room)) else {
            return;
        };
        if is_new {
            connection.has_result_of = None;
            let welcome = Welcome { build: self.config.build.clone(), ..welcome };
            connection.send_welcome(welcome, room.is_lockstep());
        }
        let current = room.kind.current_scene(self.now);
        match role {
            Role::Spectator { every, .. } => {
                room.broadcast.add_spectator(connection, every, current)
            }
            _ => room.broadcast.add_player(connection, current),
        }
        // A remote player gets the result from the room's own server.
        if let Some(result) = &room.result
            && !matches!(role, Role::RemotePlayer { .. })
        {
            self.connections.send_result([id], result.clone());
        }
        if let Some(announcement) = self.announcement.as_ref().filter(|_| is_new)
            && let Some(connection) = self.connections.get_mut(id).filter(|it| !it.is_proxy())
        {
            connection.send_json(announcement);
        }
    }

    /// Welcomes everyone in a room again, because its game now has another title, keys or help. A
    /// proxy's client is welcomed by its own server.
    pub fn welcome_again(&mut self, room: RoomId) {
        let Some(room) = self.rooms.get_mut(room) else { return };
        let welcome = Welcome { build: self.config.build.clone(), ..room.welcome() };
        room.flush(self.now, &mut self.connections);
        let (is_lockstep, current) = (room.is_lockstep(), room.kind.current_scene(self.now));
        for id in Vec::from_iter(room.broadcast.everyone()) {
            if let Some(connection) = self.connections.get_mut(id).filter(|it| !it.is_proxy()) {
                connection.send_welcome(welcome.clone(), is_lockstep);
                room.broadcast.send_whole_scene(connection, current.encoder);
            }
        }
    }

    /// Takes a connection out of its room, if it is in one. Its socket stays open.
    pub fn detach(&mut self, id: ConnectionId, seat_action: SeatAction) {
        let Some(connection) = self.connections.get_mut(id) else { return };
        let Some(room) = connection.room() else { return };
        let role = std::mem::replace(&mut connection.role, Role::Idle { since: self.now });
        if let Some(room) = self.rooms.get_mut(room) {
            room.broadcast.remove(id);
            if let Some(local) = room.local_mut() {
                local.usage.left_at = local.usage.left_at.max(self.now);
            }
        }
        let event = match (role, seat_action) {
            (Role::Player { seat, .. }, SeatAction::HoldForResume) => Event::Drop { seat },
            (Role::Player { seat, .. }, SeatAction::Free) => Event::Leave { seat },
            (Role::RemotePlayer { .. }, _) => {
                self.tell_extension(ExtensionEvent::RemotePlayerLeft { connection: id, room });
                return self.set_corked(id, false);
            }
            _ => return,
        };
        self.handle_event(room, event);
        self.close_if_abandoned(room);
    }

    /// Finds the connection that has a seat.
    pub(super) fn connection_in(&self, room: RoomId, seat: Seat) -> Option<ConnectionId> {
        let has_seat = |connection: &Connection| connection.role == Role::Player { room, seat };
        let mut players = self.rooms.get(room)?.broadcast.players();
        players.find(|&id| self.connections.get(id).is_some_and(has_seat))
    }

    pub(super) fn uses_json(&self, id: ConnectionId) -> bool {
        self.connections.get(id).is_some_and(|connection| connection.protocol() == Protocol::Json)
    }
}
