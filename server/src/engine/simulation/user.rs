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
use tungstenite::{
    Error, Message, WebSocket,
    protocol::{Role, WebSocketConfig},
};

use super::{
    network::{Cable, ClientEnd},
    world::Commons,
};
use crate::engine::{Protocol, clock};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Opener,
    Guest,
    Spectator,
}

pub struct User {
    pub protocol: Protocol,
    pub part: Part,
    /// Which of the world's parties it belongs to.
    party: usize,
    /// How long it bears silence before it dials again.
    patience: Duration,
    pub visit: Option<Visit>,
    pub stalled_until: Instant,
    /// When it next dials or presses a key.
    pub acts_at: Instant,
    pub last_refusal: String,
    token: Option<String>,
    secret: Option<String>,
}

/// One connection.
pub struct Visit {
    socket: WebSocket<ClientEnd>,
    pub welcome: Option<Welcome>,
    decoder: Decoder,
    json_scene: String,
    heard_at: Instant,
    pings: u64,
    pongs: u64,
}

impl Visit {
    pub fn cable(&self) -> &Cable {
        &self.socket.get_ref().0
    }

    pub fn shows(&self, scene: &Scene) -> bool {
        self.decoder.scene().map_or_else(|| self.json_scene == scene.to_json(), |it| it == scene)
    }

    fn send(&mut self, message: &Value) {
        // It fails only once the server has closed, which reading finds out too.
        let _ = self.socket.send(Message::text(message.to_string()));
    }
}

impl User {
    pub fn new(party: usize, part: Part, protocol: Protocol, patience: Duration) -> Self {
        let (stalled_until, acts_at) = (clock::now(), clock::now());
        let (visit, token, secret, last_refusal) = Default::default();
        Self {
            protocol,
            part,
            party,
            patience,
            visit,
            stalled_until,
            acts_at,
            last_refusal,
            token,
            secret,
        }
    }

    pub fn wants_to_dial(&self) -> bool {
        self.visit.is_none() && clock::now() >= self.acts_at
    }

    pub fn dial(&mut self, cable: Cable, commons: &Commons) {
        let party = &commons.parties[self.party];
        let first = match (&self.token, self.part, &party.room) {
            (Some(token), ..) => json!({"type": "resume", "token": token}),
            (_, Part::Spectator, room) => {
                json!({"type": "watch", "room": room.as_deref().unwrap_or("NONE")})
            }
            (_, Part::Opener, None) => {
                let mut join = party.join.clone();
                (join["type"], join["player"]) = (json!("join"), json!(self.secret));
                join
            }
            (.., room) => {
                json!({"type": "join", "room": room.as_deref().unwrap_or("NONE"), "player": self.secret})
            }
        };
        cable.state().is_asking = self.token.is_none();
        let config = WebSocketConfig::default().read_buffer_size(1_024);
        let visit = self.visit.insert(Visit {
            socket: WebSocket::from_raw_socket(ClientEnd(cable), Role::Client, Some(config)),
            welcome: None,
            decoder: Decoder::default(),
            json_scene: String::new(),
            heard_at: clock::now(),
            pings: 0,
            pongs: 0,
        });
        visit.send(&first);
    }

    pub fn leave(&mut self) {
        if let Some(mut visit) = self.visit.take_if(|visit| visit.welcome.is_some()) {
            visit.send(&json!({"type": "leave"}));
            self.token = None;
        }
    }

    pub fn step(&mut self, commons: &mut Commons) {
        let now = clock::now();
        let Some(mut visit) = self.visit.take() else { return };
        if now < self.stalled_until {
            visit.heard_at = now;
        } else if !self.read(&mut visit, commons) || now - visit.heard_at > self.patience {
            self.acts_at = now + Duration::from_millis(commons.dice.random_range(0..1_000));
            return;
        }
        if now >= self.acts_at {
            self.acts_at = now + Duration::from_millis(commons.dice.random_range(100..400));
            self.act(&mut visit, commons);
        }
        self.visit = Some(visit);
    }

    fn act(&self, visit: &mut Visit, commons: &mut Commons) {
        let Some(welcome) = &visit.welcome else { return };
        let dice = &mut commons.dice;
        if welcome.seat.is_some() {
            let key = welcome.keys.choose(dice).filter(|key| *key != PAUSE_KEY);
            let key = key.filter(|_| dice.random_bool(0.8)).map_or(RESTART_KEY, |key| key.as_str());
            let edge = json!({"type": "key", "key": key, "down": dice.random_bool(0.5)});
            visit.send(&edge);
            if commons.parties[self.party].join["options"]["clock"] == "lockstep" {
                visit.send(&json!({"type": "step"}));
            }
        }
        if dice.random_bool(0.2) {
            visit.pings += 1;
            visit.send(&json!({"type": "ping", "id": visit.pings}));
        }
    }

    /// Says whether the connection is still of use.
    fn read(&mut self, visit: &mut Visit, commons: &mut Commons) -> bool {
        loop {
            match visit.socket.read() {
                Ok(Message::Binary(records)) => {
                    assert!(visit.welcome.is_some(), "a scene came before the welcome");
                    visit.decoder.decode(&records, |scene| commons.compare(scene)).unwrap();
                }
                Ok(Message::Text(text)) if text.starts_with(r#"{"type":"scene""#) => {
                    assert!(visit.welcome.is_some(), "a scene came before the welcome");
                    visit.json_scene = text.as_str().into();
                }
                Ok(Message::Text(text)) => {
                    if !self.hear(serde_json::from_str(&text).unwrap(), visit, commons) {
                        return false;
                    }
                }
                Ok(_) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return true,
                Err(Error::Protocol(
                    tungstenite::error::ProtocolError::ResetWithoutClosingHandshake,
                )) => return false,
                Err(error) => panic!("the server broke the stream: {error}"),
            }
            visit.heard_at = clock::now();
        }
    }

    fn hear(&mut self, message: ServerMessage, visit: &mut Visit, commons: &mut Commons) -> bool {
        let party = &mut commons.parties[self.party];
        match message {
            ServerMessage::Welcome(welcome) => {
                commons.tally.resumes += u32::from(self.token.is_some());
                self.token.clone_from(&welcome.token);
                self.secret.clone_from(&welcome.player);
                if self.part == Part::Opener {
                    party.room = Some(welcome.room.clone());
                }
                visit.welcome = Some(*welcome);
            }
            ServerMessage::Pong { id, .. } => {
                visit.pongs += 1;
                assert_eq!(id, visit.pongs, "a message other than a scene was missed");
            }
            ServerMessage::Result(_) => commons.tally.results += 1,
            ServerMessage::Error { code, message } => {
                match code {
                    ErrorCode::BadToken => self.token = None,
                    ErrorCode::NoSuchRoom if self.part == Part::Opener => party.room = None,
                    ErrorCode::NoSuchRoom | ErrorCode::RoomFull | ErrorCode::Kicked => {}
                    ErrorCode::BadMessage if message.ends_with("0 seconds") => {}
                    _ => panic!("a user who did no wrong was told {code:?}: {message}"),
                }
                self.last_refusal = format!("in party {}, {message}", self.party);
                return false;
            }
            ServerMessage::Notice { .. } | ServerMessage::Unknown => {}
        }
        true
    }
}
