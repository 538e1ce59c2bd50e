//! A player or spectator who checks all that it is sent, and always tries to get back in.

use std::{
    io::ErrorKind,
    time::{Duration, Instant},
};

use labcade_shared::{
    codec::Decoder,
    message::{ErrorCode, PAUSE_KEY, RESTART_KEY, ServerMessage, Welcome},
    scene::Scene,
};
use rand::{Rng, seq::IndexedRandom};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{
    Error, Message, WebSocket,
    protocol::{Role, WebSocketConfig},
};

use super::world::Shared;
use crate::{
    Protocol, clock,
    tests::network::{ClientEnd, Link},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UserKind {
    Opener,
    Guest,
    Spectator,
}

pub struct User {
    pub protocol: Protocol,
    pub kind: UserKind,
    /// The index of the user's group.
    group: usize,
    /// The user connects again after this much silence.
    silence_timeout: Duration,
    pub session: Option<Session>,
    pub stalled_until: Instant,
    /// When the user next connects or presses a key.
    pub acts_at: Instant,
    pub last_refusal: String,
    token: Option<String>,
    secret: Option<String>,
}

/// One of a user's connections.
pub struct Session {
    socket: WebSocket<ClientEnd>,
    pub welcome: Option<Welcome>,
    decoder: Decoder,
    json_scene: String,
    heard_at: Instant,
    pings: u64,
    pongs: u64,
}

impl Session {
    pub fn link(&self) -> &Link {
        &self.socket.get_ref().0
    }

    pub fn shows(&self, scene: &Scene) -> bool {
        self.decoder.scene().map_or_else(|| self.json_scene == scene.to_json(), |it| it == scene)
    }

    fn send(&mut self, message: &Value) {
        // Sending fails only once the server has closed, which reading finds out too.
        let _ = self.socket.send(Message::text(message.to_string()));
    }
}

impl User {
    pub fn new(
        group: usize,
        kind: UserKind,
        protocol: Protocol,
        silence_timeout: Duration,
    ) -> Self {
        let (stalled_until, acts_at) = (clock::now(), clock::now());
        let (session, token, secret, last_refusal) = Default::default();
        Self {
            protocol,
            kind,
            group,
            silence_timeout,
            session,
            stalled_until,
            acts_at,
            last_refusal,
            token,
            secret,
        }
    }

    pub fn wants_to_connect(&self) -> bool {
        self.session.is_none() && clock::now() >= self.acts_at
    }

    pub fn connect(&mut self, link: Link, shared: &Shared) {
        let group = &shared.groups[self.group];
        let first = match (&self.token, self.kind, &group.room) {
            (Some(token), ..) => json!({"type": "resume", "token": token}),
            (_, UserKind::Spectator, room) => {
                json!({"type": "watch", "room": room.as_deref().unwrap_or("NONE")})
            }
            (_, UserKind::Opener, None) => {
                let mut join = group.join.clone();
                (join["type"], join["player"]) = (json!("join"), json!(self.secret));
                join
            }
            (.., room) => {
                json!({"type": "join", "room": room.as_deref().unwrap_or("NONE"), "player": self.secret})
            }
        };
        link.state().is_asking = self.token.is_none();
        let config = WebSocketConfig::default().read_buffer_size(1_024);
        let session = self.session.insert(Session {
            socket: WebSocket::from_raw_socket(ClientEnd(link), Role::Client, Some(config)),
            welcome: None,
            decoder: Decoder::default(),
            json_scene: String::new(),
            heard_at: clock::now(),
            pings: 0,
            pongs: 0,
        });
        session.send(&first);
    }

    pub fn leave(&mut self) {
        if let Some(mut session) = self.session.take_if(|session| session.welcome.is_some()) {
            session.send(&json!({"type": "leave"}));
            self.token = None;
        }
    }

    pub fn step(&mut self, shared: &mut Shared) {
        let now = clock::now();
        let Some(mut session) = self.session.take() else { return };
        if now < self.stalled_until {
            session.heard_at = now;
        } else if !self.read(&mut session, shared) || now - session.heard_at > self.silence_timeout
        {
            self.acts_at = now + Duration::from_millis(shared.rng.random_range(0..1_000));
            return;
        }
        if now >= self.acts_at {
            self.acts_at = now + Duration::from_millis(shared.rng.random_range(100..400));
            self.act(&mut session, shared);
        }
        self.session = Some(session);
    }

    fn act(&self, session: &mut Session, shared: &mut Shared) {
        let Some(welcome) = &session.welcome else { return };
        let rng = &mut shared.rng;
        if welcome.seat.is_some() {
            let key = welcome.keys.choose(rng).filter(|key| *key != PAUSE_KEY);
            let key = key.filter(|_| rng.random_bool(0.8)).map_or(RESTART_KEY, |key| key.as_str());
            let edge = json!({"type": "key", "key": key, "down": rng.random_bool(0.5)});
            session.send(&edge);
            if shared.groups[self.group].join["options"]["clock"] == "lockstep" {
                session.send(&json!({"type": "step"}));
            }
        }
        if rng.random_bool(0.2) {
            session.pings += 1;
            session.send(&json!({"type": "ping", "id": session.pings}));
        }
    }

    /// Reads all that has arrived. Returns false if the connection is of no more use.
    fn read(&mut self, session: &mut Session, shared: &mut Shared) -> bool {
        loop {
            match session.socket.read() {
                Ok(Message::Binary(records)) => {
                    assert!(session.welcome.is_some(), "a scene came before the welcome");
                    session.decoder.decode(&records, |scene| shared.compare(scene)).unwrap();
                }
                Ok(Message::Text(text)) if text.starts_with(r#"{"type":"scene""#) => {
                    assert!(session.welcome.is_some(), "a scene came before the welcome");
                    session.json_scene = text.as_str().into();
                }
                Ok(Message::Text(text)) => {
                    if !self.handle_message(serde_json::from_str(&text).unwrap(), session, shared) {
                        return false;
                    }
                }
                Ok(_) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return true,
                Err(Error::Protocol(
                    tokio_tungstenite::tungstenite::error::ProtocolError::ResetWithoutClosingHandshake,
                )) => return false,
                Err(error) => panic!("the server broke the stream: {error}"),
            }
            session.heard_at = clock::now();
        }
    }

    fn handle_message(
        &mut self,
        message: ServerMessage,
        session: &mut Session,
        shared: &mut Shared,
    ) -> bool {
        let group = &mut shared.groups[self.group];
        match message {
            ServerMessage::Welcome(welcome) => {
                shared.stats.resumes += u32::from(self.token.is_some());
                self.token.clone_from(&welcome.token);
                self.secret.clone_from(&welcome.player);
                if self.kind == UserKind::Opener {
                    group.room = Some(welcome.room.clone());
                }
                session.welcome = Some(*welcome);
            }
            ServerMessage::Pong { id, .. } => {
                session.pongs += 1;
                assert_eq!(id, session.pongs, "a message other than a scene was missed");
            }
            ServerMessage::Result(_) => shared.stats.results += 1,
            ServerMessage::Error { code, message } => {
                match code {
                    ErrorCode::BadToken => self.token = None,
                    ErrorCode::NoSuchRoom if self.kind == UserKind::Opener => group.room = None,
                    ErrorCode::NoSuchRoom | ErrorCode::RoomFull | ErrorCode::Kicked => {}
                    ErrorCode::BadMessage if message.ends_with("0 seconds") => {}
                    _ => panic!("a user who did no wrong was told {code:?}: {message}"),
                }
                self.last_refusal = format!("in group {}, {message}", self.group);
                return false;
            }
            ServerMessage::Notice { .. } | ServerMessage::Unknown => {}
        }
        true
    }
}
