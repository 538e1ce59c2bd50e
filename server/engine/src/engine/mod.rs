//! The engine's state, its tick, and the messages that other threads send it.
//!
//! The rest of [`Engine`] is in two files: `clients.rs` follows a connection from its arrival to
//! its end, and `rooms.rs` follows a room.

mod clients;
mod rooms;

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use labcade_match::{Clock, Event, FinishedMatch, ReplaySink, journal::Journal};
use labcade_shared::{
    message::{ErrorCode, RoomListing, ServerMessage},
    scene::Phase,
};
use labcade_support::{LimitLog, StorageHealth};
use tokio::sync::oneshot;

use clients::{DelayedJoin, Timeouts};
pub use clients::{NO_SEAT, SeatAction, no_such_room};
use rooms::{PendingKick, PendingResult, PendingSave};

use crate::{
    Admission, CloseCode, Command, Connection, ConnectionId, ConnectionInfo, Connections,
    ExtensionEvent, Load, Outbox, Protocol, Reply, Room, RoomId, RoomInfo, Rooms,
    connection::Role,
    handle::{FoundRoom, Message},
    load_shedder::LoadShedder,
    shares::Throttle,
    tick_loop::{TickCounters, Wakeups},
};

/// The journal is handed over every 100 ms, so a killed server loses at most that much input.
const JOURNAL_FLUSH_TICKS: Clock = 6;

/// The engine's limits and other fixed settings.
#[derive(Clone)]
pub struct EngineConfig {
    /// The most WebSockets at once.
    pub max_connections: usize,
    /// The most rooms at once.
    pub max_rooms: usize,
    /// How many ticks a spectator gets in one write, unless the server is overloaded.
    pub spectator_batch: u32,
    /// Names the build of the browser client. A client that sees another name reloads itself.
    pub build: String,
    /// Connections are numbered from just after this. Peers start far apart, so that a number
    /// names one connection in the whole lab.
    pub connection_numbers_from: u64,
    /// Returns true if a match with this tag counts for a contest.
    pub is_contest: fn(Option<&str>) -> bool,
    /// Returns true if a match with this tag is a guest's attempt at a contest.
    pub is_guests_attempt: fn(Option<&str>) -> bool,
}

/// Everything outside the engine that it hands work to.
pub struct Services {
    /// Decides joins, watches and rematches.
    pub admission: Admission,
    /// Stores results and saves.
    pub outbox: Outbox,
    /// Takes every event of every match.
    pub journal: Journal,
    /// Writes replays.
    pub replays: Box<dyn ReplaySink>,
    /// Knows what is not being saved.
    pub health: StorageHealth,
}

/// Every connection and room of one server. Only the tick loop's thread touches it.
pub struct Engine {
    /// The connections.
    pub connections: Connections,
    /// The rooms.
    pub rooms: Rooms,
    /// The ticks since the server started.
    pub(crate) now: Clock,
    pub(crate) services: Services,
    pub(crate) shedder: LoadShedder,
    pub(crate) tick_counters: TickCounters,
    /// The events that wait for the extension. There is no queue if there is no extension.
    pub(crate) extension_events: Option<VecDeque<ExtensionEvent>>,
    /// The matches whose results are on their way to the store, by id.
    pub(crate) pending_results: HashMap<String, PendingResult>,
    pub(crate) is_stopping: bool,
    config: EngineConfig,
    timeouts: Timeouts,
    pending_saves: Vec<PendingSave>,
    pending_kicks: Vec<PendingKick>,
    /// The rooms that this tick has visited.
    visited: Vec<RoomId>,
    throttle: Throttle,
    delayed_joins: VecDeque<DelayedJoin>,
    opened_since_census: usize,
    /// At the last census, some room could have given way under overload.
    has_time_to_spare: bool,
    limits: LimitLog,
    all_paused: bool,
    /// The instructor's announcement, as the message that clients get.
    announcement: Option<String>,
    stalls_new_rooms: bool,
    remote_seen: bool,
}

impl Engine {
    pub(crate) fn new(config: EngineConfig, services: Services, wakeups: Arc<Wakeups>) -> Self {
        Self {
            connections: Connections::new(config.connection_numbers_from, wakeups),
            rooms: Rooms::default(),
            now: 0,
            services,
            shedder: LoadShedder::new(),
            tick_counters: TickCounters::default(),
            extension_events: None,
            pending_results: HashMap::new(),
            is_stopping: false,
            config,
            timeouts: Timeouts::new(),
            pending_saves: Vec::new(),
            pending_kicks: Vec::new(),
            visited: Vec::new(),
            throttle: Throttle::default(),
            delayed_joins: VecDeque::new(),
            opened_since_census: 0,
            has_time_to_spare: false,
            limits: LimitLog::default(),
            all_paused: false,
            announcement: None,
            stalls_new_rooms: false,
            remote_seen: false,
        }
    }

    /// Returns the ticks since the server started.
    pub fn now(&self) -> Clock {
        self.now
    }

    /// Returns true if the instructor has paused every room.
    pub fn is_all_paused(&self) -> bool {
        self.all_paused
    }

    /// Hands the journal's latest entries to whatever stores them.
    pub fn flush_journal(&mut self) {
        self.services.journal.flush();
    }

    /// Sends a passing notice to everyone in a room.
    pub fn notify_all(&mut self, text: String) {
        self.connections.send_to(self.listeners(), &ServerMessage::Notice { text });
    }

    /// Sends everyone the instructor's announcement. An empty text withdraws it.
    fn announce(&mut self, text: &str) {
        let message = serde_json::json!({"type": "notice", "text": text, "announcement": true});
        let message = message.to_string();
        if !text.is_empty() || self.announcement.is_some() {
            for id in self.listeners() {
                if let Some(connection) = self.connections.get_mut(id) {
                    connection.send_json(&message);
                }
            }
        }
        self.announcement = (!text.is_empty()).then_some(message);
    }

    /// Lists who hears a notice. Those in no room have not shown the lab code yet, and a proxy's
    /// client hears it from its own server.
    fn listeners(&self) -> Vec<ConnectionId> {
        let listeners = self.connections.open().filter(|it| it.room().is_some() && !it.is_proxy());
        listeners.map(|connection| connection.id).collect()
    }

    /// Plays one tick of every room that is not at rest. All players are served before any spectator.
    pub(crate) fn tick(&mut self) {
        self.now += 1;
        self.release_pending_saves();
        self.send_pending_kicks();
        let mut visited = std::mem::take(&mut self.visited);
        while let Some(id) = self.rooms.next_due(visited.last().copied(), self.now) {
            self.tick_room(id);
            visited.push(id);
        }
        for id in visited.drain(..) {
            self.serve_spectators(id);
            self.rest_if_idle(id);
        }
        self.visited = visited;
        self.answer_delayed_joins();
        self.take_census_if_due();
        self.check_deadlines();
        if self.now.is_multiple_of(JOURNAL_FLUSH_TICKS) {
            self.services.journal.flush();
        }
        self.shedder.end_tick();
    }

    fn serve_spectators(&mut self, id: RoomId) {
        let (factor, batch_ticks) = (self.shedder.batch_factor(), self.spectator_batch());
        let Some(room) = self.rooms.get_mut(id) else { return };
        let is_resting = room.local().is_some_and(|local| local.rest.is_some());
        let current = room.kind.current_scene(self.now);
        // The cost of JSON is in its bytes, so under overload its spectators miss scenes.
        if is_resting || id.has_turn(self.now, factor.into()) {
            room.broadcast.serve_json_spectators(current, &mut self.connections);
        }
        room.broadcast.write_batches(batch_ticks, current, &mut self.connections);
    }

    /// Acts on one message from another thread.
    pub(crate) fn receive(&mut self, message: Message) {
        match message {
            Message::Command(command, reply, _place) => self.run_command(command, reply),
            Message::Connect(socket) => self.accept(socket),
            Message::FindRoom { code, reply } => {
                let found = |room: &Room| FoundRoom {
                    facts: room.facts(),
                    is_local: room.local().is_some(),
                };
                let _ = reply.send(self.rooms.find(&code).map(found));
            }
            Message::JoinDecided { connection, decision } => self.answer_join(connection, decision),
            Message::RematchDecided { room, decision } => self.answer_rematch(room, decision),
            Message::OpenRoom { plan, reply } => self.services.admission.open(*plan, reply),
            Message::RoomPrepared { room, reply } => {
                let opened = room.and_then(|room| self.open_room(*room));
                let _ = reply.send(opened.map(|(_, code)| code));
            }
            Message::OpenHostedRoom { room, reply } => drop(reply.send(self.open_room(*room))),
            Message::Host { room, news } => self.handle_host_news(room, news),
            Message::ResultStored(result) => self.announce_result(result),
            Message::ResultDelayed(match_id) => self.report_delayed_result(&match_id),
            Message::SpectatorsDenied(denied) => {
                denied.into_iter().for_each(|(room, ids)| self.send_away(room, ids));
            }
            Message::Stop => self.is_stopping = true,
            // The tick loop gives this one to the extension.
            Message::WakeExtension => {}
        }
    }

    /// Leaves every match in the journal, exactly where it stands, and closes every socket.
    pub(crate) fn shut_down(mut self) {
        self.interrupt_hosted_matches();
        for room in self.rooms.iter_mut() {
            room.flush(self.now, &mut self.connections);
            if let Some(local) = room.local_mut() {
                rooms::checkpoint(local, &mut self.services.journal);
            }
            if let Some(subscriber) = &room.broadcast.subscriber {
                subscriber.moved();
            }
        }
        self.connections.close_all(CloseCode::GoingAway);
    }

    pub(crate) fn load(&self) -> Load {
        let players = self.rooms.local().map(|(room, _)| room.broadcast.players().count());
        Load {
            rooms: self.rooms.local_count(),
            connections: self.connections.open().filter(|it| !it.is_proxy()).count()
                + self.host_count(),
            players: players.sum(),
            spectators: self.rooms.iter().map(|room| room.broadcast.own_spectator_count()).sum(),
            busy_percent: self.shedder.busy_percent,
            late_ticks: self.tick_counters.late,
            slipped_ticks: self.tick_counters.slipped,
            spectator_batch_ticks: self.spectator_batch(),
            refusing: self.shedder.is_refusing(),
            all_paused: self.all_paused,
            remote_seen: self.remote_seen,
            faults: self.services.health.list(),
        }
    }

    /// Pauses or resumes every room, including those that open during the pause.
    pub fn pause_all(&mut self, frozen: bool) {
        self.all_paused = frozen;
        for id in self.local_room_ids() {
            self.handle_event(id, Event::Freeze { frozen });
        }
        self.services.journal.flush();
    }

    fn run_command(&mut self, command: Command, reply: oneshot::Sender<Reply>) {
        let mut answer = Reply::Done;
        match command {
            Command::Connections => answer = Reply::Connections(self.connection_infos()),
            Command::Rooms => {
                answer = Reply::Rooms(self.rooms.iter().filter_map(Room::info).collect())
            }
            Command::ContestRooms => answer = Reply::Rooms(self.contest_rooms()),
            Command::RoomOfMatch(id) => {
                let room = self.rooms.find_by_match(&id).and_then(|(room, _)| room.info());
                answer = Reply::Rooms(room.into_iter().collect());
            }
            Command::Listings => {
                let listing = |room: &Room| Some((room.listing()?, room.facts()));
                answer = Reply::Listings(self.rooms.iter().filter_map(listing).collect());
            }
            Command::Load => answer = Reply::Load(self.load()),
            Command::Limits => answer = Reply::Limits(self.limits.list()),
            Command::CheckRunning => answer = Reply::Found(!self.is_stopping),
            Command::Event { room, event } => {
                let room = self.rooms.find_local(&room);
                answer = Reply::Found(room.is_some());
                if let Some(room) = room {
                    self.handle_event(room, event);
                    self.rooms.get_mut(room).into_iter().for_each(Room::update_result_names);
                }
            }
            Command::Close { room, reason } => {
                let room = self.rooms.find_local(&room);
                answer = Reply::Found(room.is_some());
                if let Some(room) = room {
                    self.close_room(room, &reason);
                }
            }
            Command::Start(codes) => {
                for code in codes {
                    if let Some(room) = self.rooms.find_local(&code) {
                        self.handle_event(room, Event::Start);
                    }
                }
            }
            Command::PauseAll(paused) => self.pause_all(paused),
            Command::Announce(text) => self.announce(&text),
            Command::WithdrawAnnouncement => self.announce(""),
            Command::Walkover { room, winner } => {
                let room = self.rooms.find_local(&room);
                answer = Reply::Found(room.is_some());
                if let Some(room) = room {
                    self.close_for_walkover(room, winner);
                }
            }
            Command::CheckSpectators => {
                self.check_spectators(self.rooms.iter().map(|room| room.id));
            }
            Command::Rename { player, name } => self.rename(&player, &name),
            Command::Kick { player, reason } => {
                answer = Reply::Count(self.kick(&player, &reason, None));
            }
            Command::Disconnect { connection, reason } => {
                let id = self.connections.open().map(|it| it.id).find(|id| id.serial == connection);
                answer = Reply::Found(id.is_some());
                if let Some(id) = id {
                    self.detach(id, SeatAction::Free);
                    self.close_with_error(id, ErrorCode::Kicked, reason);
                }
            }
            Command::ErasePlayer(player) => {
                self.limits.clear();
                self.services.journal.erase_player(player);
            }
            Command::FindUnfinished(id) => {
                let found = self.rooms.find_by_match(&id).filter(|(room, _)| room.result.is_none());
                answer = Reply::Match(found.map(|(_, running)| running.facts()));
            }
            Command::FindQuickRoom { key, player } => {
                answer = Reply::QuickRoom(self.rooms.quick_room(&key, &player));
            }
            Command::ReplaySoFar(id) => match self.rooms.find_by_match(&id) {
                Some((_, running)) if !running.has_ended() => {
                    // Reading the file may block, so the replays' thread answers.
                    let reply = Box::new(|file| drop(reply.send(Reply::Replay(Some(file)))));
                    let (context, tail) = (&running.context, running.replay_tail());
                    return self.services.replays.read_so_far(context, tail, reply);
                }
                _ => answer = Reply::Replay(None),
            },
        }
        let _ = reply.send(answer);
    }

    /// A match whose result waits for the store is listed even after its room has closed, so that
    /// its attempt cannot be played a second time.
    fn contest_rooms(&self) -> Vec<RoomInfo> {
        let is_contest = |tag: &Option<String>| (self.config.is_contest)(tag.as_deref());
        let open = self.rooms.local().filter(|(_, it)| is_contest(&it.context.header.tag));
        let mut rooms: Vec<_> = open.filter_map(|(room, _)| room.info()).collect();
        for finished in self.services.outbox.unstored_results() {
            let FinishedMatch { facts, room, ticks, seats, .. } = &*finished;
            if is_contest(&facts.tag) && rooms.iter().all(|it| it.facts.id != facts.id) {
                let listing =
                    RoomListing { room: room.clone(), phase: Phase::Ended, ..Default::default() };
                let (facts, standings) = (facts.clone(), seats.clone());
                rooms.push(RoomInfo { listing, facts, tick: *ticks, frozen: false, standings });
            }
        }
        rooms
    }

    /// A player in a remote room is left out, because that room's own server lists them.
    fn connection_infos(&self) -> Vec<ConnectionInfo> {
        let info = |connection: &Connection| {
            let room = connection.room().and_then(|id| self.rooms.get(id));
            let seat =
                if let Role::Player { seat, .. } = connection.role { Some(seat) } else { None };
            let holder = room.zip(seat).and_then(|(room, seat)| room.running()?.state.holder(seat));
            ConnectionInfo {
                id: connection.id.serial,
                address: connection.address,
                player: holder.map(|holder| holder.identity.clone()),
                room: room.map(|room| room.code.clone()),
                seat,
                round_trip_ms: connection.round_trip.map(|time| time.as_millis() as u32),
                json: connection.protocol() == Protocol::Json,
            }
        };
        let is_listed = |it: &&Connection| !matches!(it.role, Role::RemotePlayer { .. });
        self.connections.open().filter(is_listed).map(info).collect()
    }

    /// Counts the hosts' sockets, which the tick loop does not hold.
    fn host_count(&self) -> usize {
        self.services.admission.rooms.local().hosts.socket_count()
    }

    fn spectator_batch(&self) -> u32 {
        self.config.spectator_batch * self.shedder.batch_factor()
    }

    fn tell_extension(&mut self, event: ExtensionEvent) {
        if let Some(events) = &mut self.extension_events {
            events.push_back(event);
        }
    }
}
