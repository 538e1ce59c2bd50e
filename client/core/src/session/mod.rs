//! Keeps a player's or spectator's place in one room, across any number of connections.

mod backlog;
mod connection_stats;
mod delayed_socket;
mod status;

pub(crate) use backlog::Backlog;
use connection_stats::ConnectionStats;
use delayed_socket::DelayedSocket;
pub(crate) use delayed_socket::Impairment;
use labcade_shared::{
    codec::Decoder,
    message::{
        ClientMessage, ErrorCode, Join, MatchResult, Options, ServerMessage, Watch, Welcome,
    },
    program::GAME_ID,
    scene::Scene,
    timeline::Seconds,
};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
pub use status::Status;
pub(crate) use status::sentence;

use crate::{Client, SocketEvent, settings::Secrets, target::QUICK_OPTION};

/// The time allowed for a socket to open and be welcomed. A server allows ten seconds too.
const WELCOME_TIMEOUT: Seconds = 10.0;
/// The wait before the first reconnection. It doubles with each failure.
const FIRST_BACKOFF: Seconds = 0.25;
/// The longest wait, which is how long a restarted server or a moved room may go unnoticed.
const MAX_BACKOFF: Seconds = 1.0;
/// After a connection that lasted this long, the wait goes back to [`FIRST_BACKOFF`].
const STABLE_CONNECTION: Seconds = 3.0;
/// This is often enough to notice silence soon, and to keep any proxy from closing an idle socket.
const PING_INTERVAL: Seconds = 1.0;
/// Pings are more frequent during prediction, which needs to know the jitter too.
const FAST_PING_INTERVAL: Seconds = 0.25;
/// A join of a contest that got no answer is repeated only for this long. It may have begun an
/// attempt, and once that attempt's seat is given up, the same join would begin another.
const CONTEST_RETRY_TIME: Seconds = 30.0;
/// Only a hosted room's code is as long as this.
const HOSTED_CODE_LETTERS: usize = 16;

/// Returns the id of the contest that a join's options name.
pub(crate) fn contest_option(options: &Options) -> Option<&str> {
    let named = options.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case("contest"));
    named.map(|(_, id)| id.as_str())
}

/// The field of a notice that [`ServerMessage`] does not have.
#[derive(Deserialize)]
struct NoticeKind {
    announcement: bool,
}

/// A session's first message, with the fields of a join that [`Join`] does not have.
#[derive(Serialize)]
struct Hello {
    #[serde(flatten)]
    message: ClientMessage,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    holds: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    quick: bool,
}

/// What a session asks for when its socket opens.
#[derive(Clone, Debug)]
pub(crate) enum EntryRequest {
    /// Asks for a seat for the user. The session fills in the user's name and secrets.
    Join(Join),
    /// Asks for a seat in this room for a second player at the user's keyboard.
    JoinAsSecondPlayer(String),
    Resume(String),
    Watch(String),
}

/// What a session reports to its owner.
pub(crate) enum SessionEvent<'a> {
    Welcome(&'a Welcome),
    /// The room's program has restarted with another title, keys or help.
    NewGame,
    Scene(&'a Scene),
    /// The scenes since the last `Arrived` came off the network at this time.
    Arrived(Seconds),
    Notice(String),
    /// The instructor's announcement, which is empty if it was withdrawn.
    Announcement(String),
    Result(MatchResult),
    /// The connection is gone, and the server has released all of this seat's keys.
    Lost,
}

enum State {
    /// There is no socket, and the next attempt is at this time.
    Waiting(Seconds),
    /// A socket that was opened at this time has not been welcomed yet.
    Connecting(Seconds),
    /// The server sent its welcome at this time.
    Joined(Seconds),
    Ended(ErrorCode, String),
}

pub(crate) struct Session {
    client: Client,
    entry: EntryRequest,
    state: State,
    socket: Option<DelayedSocket>,
    decoder: Decoder,
    welcome: Option<Welcome>,
    failures: u32,
    /// When a join of a contest was first sent, while it has had no answer.
    contest_joined_at: Option<Seconds>,
    /// Why the last connection ended.
    disconnect_reason: Option<String>,
    rng: Pcg32,
    pub stats: ConnectionStats,
    pub impairment: Impairment,
    pub pings_often: bool,
    /// The records that have arrived since the user first rewound.
    pub backlog: Option<Backlog>,
}

impl Session {
    pub fn new(client: &Client, entry: EntryRequest, now: Seconds) -> Self {
        let mut session = Self {
            client: client.clone(),
            entry,
            state: State::Waiting(now),
            socket: None,
            decoder: Decoder::default(),
            welcome: None,
            failures: 0,
            contest_joined_at: None,
            disconnect_reason: None,
            rng: Pcg32::seed_from_u64(now.to_bits()),
            stats: ConnectionStats::default(),
            impairment: Impairment::default(),
            pings_often: false,
            backlog: None,
        };
        session.connect(now);
        session
    }

    pub fn welcome(&self) -> Option<&Welcome> {
        self.welcome.as_ref()
    }

    pub fn is_joined(&self) -> bool {
        matches!(self.state, State::Joined(_))
    }

    pub fn refusal(&self) -> Option<ErrorCode> {
        if let State::Ended(code, _) = self.state { Some(code) } else { None }
    }

    pub fn status(&self) -> Status {
        let server = self.client.address();
        match (&self.state, &self.disconnect_reason) {
            (State::Joined(_), _) => Status::Live,
            (State::Ended(_, message), _) => Status::Ended(message.clone()),
            (_, None) => Status::Connecting(format!("Connecting to {server}...")),
            (_, Some(cause)) if self.welcome.is_none() => {
                Status::Connecting(format!("Cannot reach {server}: {cause}. Trying again..."))
            }
            (_, Some(cause)) => {
                Status::Reconnecting(format!("Connection lost: {cause}. Reconnecting..."))
            }
        }
    }

    /// Sends a message if the session is in its room. Input is not queued during an outage, because
    /// by the time it was sent the player would not want it.
    pub fn send(&mut self, message: &ClientMessage, now: Seconds) {
        if self.is_joined() {
            self.transmit(message, now);
        }
    }

    /// Gives up the seat for good.
    pub fn leave(&mut self, now: Seconds) {
        self.send(&ClientMessage::Leave, now);
        if let Some(mut socket) = self.socket.take() {
            socket.flush(Seconds::INFINITY);
        }
        self.state = State::Ended(ErrorCode::Unknown, "You left the room.".into());
    }

    pub fn update(&mut self, now: Seconds, emit: &mut impl FnMut(SessionEvent<'_>)) {
        let impairment = self.impairment;
        while let Some((at, event)) = self.socket.as_mut().and_then(|it| it.poll(impairment, now)) {
            if let Err(cause) = self.handle(event, at, now, emit) {
                self.disconnect(cause, now, emit);
            }
        }
        if let Some(socket) = &mut self.socket {
            socket.flush(now);
        }
        match self.state {
            State::Waiting(until) if now >= until => self.connect(now),
            State::Connecting(since) if now - since > WELCOME_TIMEOUT => {
                self.disconnect("the server does not answer".into(), now, emit);
            }
            State::Joined(_) if self.stats.is_silent(now) => {
                self.disconnect("the server has gone silent".into(), now, emit);
            }
            State::Joined(_) => self.ping(now),
            _ => {}
        }
    }

    fn connect(&mut self, now: Seconds) {
        self.socket = Some(DelayedSocket::new(self.client.open_socket(), self.rng.random()));
        self.decoder = Decoder::default();
        self.stats = ConnectionStats::default();
        self.state = State::Connecting(now);
    }

    fn disconnect(&mut self, cause: String, now: Seconds, emit: &mut impl FnMut(SessionEvent<'_>)) {
        if matches!(self.state, State::Joined(since) if now - since > STABLE_CONNECTION) {
            self.failures = 0;
        }
        let backoff = (FIRST_BACKOFF * f64::from(1 << self.failures.min(8))).min(MAX_BACKOFF);
        self.failures = self.failures.saturating_add(1);
        // A whole class loses a server at the same moment, so a random wait spreads out the
        // reconnections.
        self.state = State::Waiting(now + backoff * self.rng.random_range(0.5..1.0));
        self.socket = None;
        self.disconnect_reason = Some(cause.trim_end_matches('.').into());
        emit(SessionEvent::Lost);
    }

    fn transmit(&mut self, message: &impl Serialize, now: Seconds) {
        if let Some(socket) = &mut self.socket {
            socket.send(message, self.impairment, now);
        }
    }

    fn ping(&mut self, now: Seconds) {
        let interval = if self.pings_often { FAST_PING_INTERVAL } else { PING_INTERVAL };
        if let Some(id) = self.stats.ping(interval, now) {
            self.transmit(&ClientMessage::Ping { id: id.into() }, now);
        }
    }

    /// Handles one socket event. An error is the reason to drop the connection and try again.
    fn handle(
        &mut self,
        event: SocketEvent,
        at: Seconds,
        now: Seconds,
        emit: &mut impl FnMut(SessionEvent<'_>),
    ) -> Result<(), String> {
        match event {
            SocketEvent::Opened if self.may_spend_second_attempt(now) => {
                let message = "The connection was lost while you were entering. \
                    Look at your attempts in the lobby, and enter again.";
                (self.state, self.socket) =
                    (State::Ended(ErrorCode::Unknown, message.into()), None);
            }
            SocketEvent::Opened => {
                if matches!(&self.entry, EntryRequest::Join(it) if contest_option(&it.options).is_some())
                {
                    self.contest_joined_at.get_or_insert(now);
                }
                // Pinging first means that the round trip is known by the first scene.
                self.ping(now);
                self.transmit(&self.hello(), now);
            }
            SocketEvent::Binary(bytes) => {
                self.stats.record_received(bytes.len(), at);
                if let Some(backlog) = &mut self.backlog {
                    backlog.record(&self.decoder, &bytes);
                }
                let decoded = self.decoder.decode_records(&bytes, |scene| {
                    self.backlog.iter_mut().for_each(|backlog| backlog.mark(scene));
                    emit(SessionEvent::Scene(scene));
                });
                decoded.map_err(|error| error.to_string())?;
                emit(SessionEvent::Arrived(at));
            }
            SocketEvent::Text(text) => {
                self.stats.record_received(text.len(), at);
                match serde_json::from_str(&text).unwrap_or(ServerMessage::Unknown) {
                    ServerMessage::Welcome(welcome)
                        if self.is_joined() && welcome.game == GAME_ID =>
                    {
                        self.welcome = Some(*welcome);
                        emit(SessionEvent::NewGame);
                    }
                    ServerMessage::Welcome(welcome) => {
                        emit(SessionEvent::Welcome(self.handle_welcome(*welcome, now)))
                    }
                    ServerMessage::Result(result) => emit(SessionEvent::Result(result)),
                    ServerMessage::Notice { text: words } => {
                        emit(match serde_json::from_str(&text) {
                            Ok(NoticeKind { announcement: true }) => {
                                SessionEvent::Announcement(words)
                            }
                            _ => SessionEvent::Notice(words),
                        })
                    }
                    ServerMessage::Pong { id, .. } => self.stats.pong(id.as_u64().unwrap_or(0), at),
                    ServerMessage::Error { code: ErrorCode::RoomFull, .. }
                        if let Some(room) = self.wanted_hosted_room() =>
                    {
                        // A hosted game is shared by one link, so those who come late watch.
                        self.entry = EntryRequest::Watch(room);
                        self.transmit(&self.hello(), now);
                        emit(SessionEvent::Notice(
                            "Every seat is taken, so you are watching.".into(),
                        ));
                    }
                    ServerMessage::Error { code, message } => {
                        self.handle_error(code, message, emit)?
                    }
                    ServerMessage::Unknown => {}
                }
            }
            SocketEvent::Closed(cause) => return Err(cause),
        }
        Ok(())
    }

    fn wanted_hosted_room(&self) -> Option<String> {
        let EntryRequest::Join(join) = &self.entry else { return None };
        join.room.clone().filter(|room| room.len() >= HOSTED_CODE_LETTERS)
    }

    fn may_spend_second_attempt(&self, now: Seconds) -> bool {
        self.contest_joined_at.is_some_and(|since| now - since > CONTEST_RETRY_TIME)
    }

    fn hello(&self) -> Hello {
        let mut hello = Hello { message: self.request(), holds: false, quick: false };
        if let ClientMessage::Join(join) = &mut hello.message {
            hello.holds = self.client.asks_for_holds;
            hello.quick = join.options.remove(QUICK_OPTION).is_some();
        }
        hello
    }

    fn request(&self) -> ClientMessage {
        let Secrets { player, lab_code: code, .. } = self.client.secrets();
        match self.entry.clone() {
            EntryRequest::Join(join) => {
                let name = Some(self.client.name()).filter(|name| !name.is_empty());
                ClientMessage::Join(Join { name, code, player, ..join })
            }
            EntryRequest::JoinAsSecondPlayer(room) => {
                // With no secret the server makes a new guest. Under the user's secret, this name
                // would replace the user's own on all their results.
                let name = Some("Player 2".into());
                ClientMessage::Join(Join { room: Some(room), name, code, ..Join::default() })
            }
            EntryRequest::Resume(token) => ClientMessage::Resume { token },
            EntryRequest::Watch(room) => {
                ClientMessage::Watch(Watch { room, every: None, code, player })
            }
        }
    }

    fn handle_welcome(&mut self, welcome: Welcome, now: Seconds) -> &Welcome {
        if let (EntryRequest::Join(_), Some(secret)) = (&self.entry, &welcome.player) {
            self.client.set_player(secret);
        }
        match (&welcome.token, welcome.seat) {
            (Some(token), _) => self.entry = EntryRequest::Resume(token.clone()),
            (None, None) => self.entry = EntryRequest::Watch(welcome.room.clone()),
            (None, Some(_)) => {}
        }
        self.state = State::Joined(now);
        self.contest_joined_at = None;
        self.welcome.insert(welcome)
    }

    fn handle_error(
        &mut self,
        code: ErrorCode,
        message: String,
        emit: &mut impl FnMut(SessionEvent<'_>),
    ) -> Result<(), String> {
        let has_joined = self.welcome.is_some();
        let has_a_place = has_joined || matches!(self.entry, EntryRequest::Resume(_));
        let message = match code {
            ErrorCode::ServerFull if has_a_place => return Err(message),
            ErrorCode::TooFast if !self.is_joined() => return Err(message),
            ErrorCode::BadToken if has_joined => {
                "The match is gone, or your seat was not held any longer.".into()
            }
            ErrorCode::Kicked | ErrorCode::BadVersion | ErrorCode::NoSuchRoom => sentence(&message),
            _ if self.is_joined() => {
                emit(SessionEvent::Notice(sentence(&message)));
                return Ok(());
            }
            _ if matches!(self.entry, EntryRequest::JoinAsSecondPlayer(_)) => {
                sentence(&format!("the second player, who is a guest, cannot join: {message}"))
            }
            _ => sentence(&message),
        };
        self.state = State::Ended(code, message);
        self.socket = None;
        emit(SessionEvent::Lost);
        Ok(())
    }
}
