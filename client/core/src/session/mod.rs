//! One place in one room, kept through any number of connections.

mod link;
mod pulse;
mod status;

use labcade_shared::{
    codec::Decoder,
    message::{ClientMessage, ErrorCode, Join, MatchResult, ServerMessage, Watch, Welcome},
    scene::Scene,
    timeline::Seconds,
};
pub(crate) use link::Impairment;
use link::Link;
use pulse::Pulse;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
pub use status::Status;
pub(crate) use status::sentence;

use crate::{Client, SocketEvent, settings::Secrets};

/// The time for a socket to open and be welcomed. A server gives ten seconds too.
const WELCOME_TIMEOUT: Seconds = 10.0;
/// The wait before the first new try. It doubles each time.
const FIRST_BACKOFF: Seconds = 0.25;
/// The longest wait, which is how long a restarted server or a moved room may go unnoticed.
const MAX_BACKOFF: Seconds = 1.0;
/// A connection that lasts this long was a good one, and the waits start again from the first.
const STABLE: Seconds = 3.0;
/// Often enough to notice silence soon, and to keep any proxy from closing an idle socket.
const PING_INTERVAL: Seconds = 1.0;
/// Prediction needs to know the jitter too.
const EAGER_PING_INTERVAL: Seconds = 0.25;

/// What a session asks for when its socket opens.
#[derive(Clone, Debug)]
pub(crate) enum Goal {
    /// A seat for the user, whose name and secrets are filled in.
    Join(Join),
    /// A seat in this room for someone else at the user's keyboard.
    JoinAsGuest(String),
    Resume(String),
    Watch(String),
}

/// What a session passes on.
pub(crate) enum Heard<'a> {
    Welcome(&'a Welcome),
    Scene(&'a Scene),
    /// The scenes since the last of these came off the network at this time.
    Arrived(Seconds),
    Notice(String),
    Result(MatchResult),
    /// The connection is gone, and the server has let go of all keys.
    Lost,
}

enum State {
    /// No socket until this time.
    Waiting(Seconds),
    /// A socket that was opened at this time has not been welcomed yet.
    Knocking(Seconds),
    /// Welcomed at this time.
    In(Seconds),
    Ended(ErrorCode, String),
}

pub(crate) struct Session {
    client: Client,
    goal: Goal,
    state: State,
    link: Option<Link>,
    decoder: Decoder,
    welcome: Option<Welcome>,
    failures: u32,
    /// Why the last connection ended.
    trouble: Option<String>,
    dice: Pcg32,
    pub pulse: Pulse,
    pub impairment: Impairment,
    pub pings_eagerly: bool,
}

impl Session {
    pub fn new(client: &Client, goal: Goal, now: Seconds) -> Self {
        let mut session = Self {
            client: client.clone(),
            goal,
            state: State::Waiting(now),
            link: None,
            decoder: Decoder::default(),
            welcome: None,
            failures: 0,
            trouble: None,
            dice: Pcg32::seed_from_u64(now.to_bits()),
            pulse: Pulse::default(),
            impairment: Impairment::default(),
            pings_eagerly: false,
        };
        session.connect(now);
        session
    }

    pub fn welcome(&self) -> Option<&Welcome> {
        self.welcome.as_ref()
    }

    pub fn is_in(&self) -> bool {
        matches!(self.state, State::In(_))
    }

    pub fn refusal(&self) -> Option<ErrorCode> {
        if let State::Ended(code, _) = self.state { Some(code) } else { None }
    }

    pub fn status(&self) -> Status {
        let server = self.client.address();
        match (&self.state, &self.trouble) {
            (State::In(_), _) => Status::Live,
            (State::Ended(_, words), _) => Status::Ended(words.clone()),
            (_, None) => Status::Connecting(format!("Connecting to {server}...")),
            (_, Some(cause)) if self.welcome.is_none() => {
                Status::Connecting(format!("Cannot reach {server}: {cause}. Trying again..."))
            }
            (_, Some(cause)) => {
                Status::Reconnecting(format!("Connection lost: {cause}. Reconnecting..."))
            }
        }
    }

    /// Sends a message if the session is in its room. Input is not kept for later: by then it
    /// would do what the player no longer wants.
    pub fn send(&mut self, message: &ClientMessage, now: Seconds) {
        if self.is_in() {
            self.transmit(message, now);
        }
    }

    /// Gives up the seat for good.
    pub fn leave(&mut self, now: Seconds) {
        self.send(&ClientMessage::Leave, now);
        if let Some(mut link) = self.link.take() {
            link.flush(Seconds::INFINITY);
        }
        self.state = State::Ended(ErrorCode::Unknown, "You left the room.".into());
    }

    pub fn update(&mut self, now: Seconds, on: &mut impl FnMut(Heard<'_>)) {
        let impairment = self.impairment;
        while let Some((at, event)) = self.link.as_mut().and_then(|it| it.poll(impairment, now)) {
            if let Err(cause) = self.handle(event, at, now, on) {
                self.lose(cause, now, on);
            }
        }
        if let Some(link) = &mut self.link {
            link.flush(now);
        }
        match self.state {
            State::Waiting(until) if now >= until => self.connect(now),
            State::Knocking(since) if now - since > WELCOME_TIMEOUT => {
                self.lose("the server does not answer".into(), now, on);
            }
            State::In(_) if self.pulse.is_silent(now) => {
                self.lose("the server has gone silent".into(), now, on);
            }
            State::In(_) => self.ping(now),
            _ => {}
        }
    }

    fn connect(&mut self, now: Seconds) {
        self.link = Some(Link::new(self.client.open_socket(), self.dice.random()));
        self.decoder = Decoder::default();
        self.pulse = Pulse::default();
        self.state = State::Knocking(now);
    }

    fn lose(&mut self, cause: String, now: Seconds, on: &mut impl FnMut(Heard<'_>)) {
        if matches!(self.state, State::In(since) if now - since > STABLE) {
            self.failures = 0;
        }
        let backoff = (FIRST_BACKOFF * f64::from(1 << self.failures.min(8))).min(MAX_BACKOFF);
        self.failures = self.failures.saturating_add(1);
        // A whole class loses a server at once, and should not come back at once.
        self.state = State::Waiting(now + backoff * self.dice.random_range(0.5..1.0));
        self.link = None;
        self.trouble = Some(cause.trim_end_matches('.').into());
        on(Heard::Lost);
    }

    fn transmit(&mut self, message: &ClientMessage, now: Seconds) {
        if let Some(link) = &mut self.link {
            link.send(message, self.impairment, now);
        }
    }

    fn ping(&mut self, now: Seconds) {
        let interval = if self.pings_eagerly { EAGER_PING_INTERVAL } else { PING_INTERVAL };
        if let Some(id) = self.pulse.ping(interval, now) {
            self.transmit(&ClientMessage::Ping { id: id.into() }, now);
        }
    }

    /// An error is the cause for which to drop the connection and try again.
    fn handle(
        &mut self,
        event: SocketEvent,
        at: Seconds,
        now: Seconds,
        on: &mut impl FnMut(Heard<'_>),
    ) -> Result<(), String> {
        match event {
            SocketEvent::Opened => {
                // Pinging first means that the round trip is known by the first scene.
                self.ping(now);
                self.transmit(&self.request(), now);
            }
            SocketEvent::Binary(bytes) => {
                self.pulse.heard(bytes.len(), at);
                let decoded = self.decoder.decode(&bytes, |scene| on(Heard::Scene(scene)));
                decoded.map_err(|error| error.to_string())?;
                on(Heard::Arrived(at));
            }
            SocketEvent::Text(text) => {
                self.pulse.heard(text.len(), at);
                match serde_json::from_str(&text).unwrap_or(ServerMessage::Unknown) {
                    ServerMessage::Welcome(welcome) => {
                        on(Heard::Welcome(self.enter(*welcome, now)))
                    }
                    ServerMessage::Result(result) => on(Heard::Result(result)),
                    ServerMessage::Notice { text } => on(Heard::Notice(text)),
                    ServerMessage::Pong { id, .. } => self.pulse.pong(id.as_u64().unwrap_or(0), at),
                    ServerMessage::Error { code, message } => self.refused(code, message, on)?,
                    ServerMessage::Unknown => {}
                }
            }
            SocketEvent::Closed(cause) => return Err(cause),
        }
        Ok(())
    }

    fn request(&self) -> ClientMessage {
        let Secrets { player, lab_code: code, .. } = self.client.secrets();
        match self.goal.clone() {
            Goal::Join(join) => {
                let name = Some(self.client.name()).filter(|name| !name.is_empty());
                ClientMessage::Join(Join { name, code, player, ..join })
            }
            Goal::JoinAsGuest(room) => {
                let name = Some("Player 2".into());
                ClientMessage::Join(Join { room: Some(room), name, code, ..Join::default() })
            }
            Goal::Resume(token) => ClientMessage::Resume { token },
            Goal::Watch(room) => ClientMessage::Watch(Watch { room, every: None, code, player }),
        }
    }

    fn enter(&mut self, welcome: Welcome, now: Seconds) -> &Welcome {
        if let (Goal::Join(_), Some(secret)) = (&self.goal, &welcome.player) {
            self.client.set_player(secret);
        }
        match (&welcome.token, welcome.seat) {
            (Some(token), _) => self.goal = Goal::Resume(token.clone()),
            (None, None) => self.goal = Goal::Watch(welcome.room.clone()),
            (None, Some(_)) => {}
        }
        self.state = State::In(now);
        self.welcome.insert(welcome)
    }

    fn refused(
        &mut self,
        code: ErrorCode,
        message: String,
        on: &mut impl FnMut(Heard<'_>),
    ) -> Result<(), String> {
        let was_in = self.welcome.is_some();
        let has_a_place = was_in || matches!(self.goal, Goal::Resume(_));
        let words = match code {
            ErrorCode::ServerFull if has_a_place => return Err(message),
            ErrorCode::TooFast if !self.is_in() => return Err(message),
            ErrorCode::BadToken if was_in => {
                "The match is gone, or your seat was not held any longer.".into()
            }
            ErrorCode::Kicked | ErrorCode::BadVersion | ErrorCode::NoSuchRoom => sentence(&message),
            _ if self.is_in() => {
                on(Heard::Notice(sentence(&message)));
                return Ok(());
            }
            _ => sentence(&message),
        };
        self.state = State::Ended(code, words);
        self.link = None;
        on(Heard::Lost);
        Ok(())
    }
}
