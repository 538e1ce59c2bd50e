//! A program that hosts a room, and answers only when a test tells it to.

use serde_json::{Value, json};

use crate::{JSON, Server, Socket};

/// The socket of a program whose game is a dot that moves one pixel a tick.
pub struct Host {
    /// The socket.
    pub socket: Socket,
    /// The server's `hosting` message.
    pub hosting: Value,
}

impl Host {
    /// Makes a `game` line for one or two seats.
    pub fn game(title: &str, keys: &[&str]) -> Value {
        json!({"type": "game", "title": title, "keys": keys, "seats": [1, 2]})
    }

    /// Hosts the game Dot, and answers its `start`. `fields` are added to the `host` message.
    #[track_caller]
    pub fn start(server: &Server, mut fields: Value) -> Self {
        fields["type"] = json!("host");
        let mut socket = server.connect(fields);
        socket.send(Self::game("Dot", &["left", "right"]));
        let mut host = Self { hosting: socket.message("hosting"), socket };
        assert_eq!(host.answer(json!({}))["type"], "start");
        host
    }

    /// Takes the room back on a new socket.
    #[track_caller]
    pub fn resume(&mut self, server: &Server) {
        self.socket = server.connect(json!({"type": "resume", "token": self.hosting["token"]}));
        assert_eq!(self.socket.message("hosting"), self.hosting);
    }

    /// Seats a player.
    #[track_caller]
    pub fn seat(&self, server: &Server, name: &str) -> Socket {
        server.enter(JSON, &json!({"type": "join", "room": self.hosting["room"], "name": name}))
    }

    /// Returns the next `start` or `tick`, without answering it.
    #[track_caller]
    pub fn request(&mut self) -> Value {
        self.socket.wait_for(|message| message["type"] == "start" || message["type"] == "tick")
    }

    /// Answers a request with the dot's frame, to which `fields` are added.
    pub fn reply(&mut self, request: &Value, mut fields: Value) {
        let x = request["tick"].as_u64().unwrap_or(0);
        let dot = json!([{"kind": "dot", "x": x, "y": 8, "colour": "red"}]);
        fields.as_object_mut().unwrap().entry("entities").or_insert(dot);
        fields["type"] = json!("frame");
        self.socket.send(fields);
    }

    /// Answers the next request, and returns it.
    #[track_caller]
    pub fn answer(&mut self, fields: Value) -> Value {
        let request = self.request();
        self.reply(&request, fields);
        request
    }

    /// Answers requests up to and including the first that passes a test, and returns that one.
    #[track_caller]
    pub fn play_until(&mut self, passes: impl Fn(&Value) -> bool) -> Value {
        loop {
            let request = self.answer(json!({}));
            if passes(&request) {
                return request;
            }
        }
    }

    /// Answers every request up to this tick.
    #[track_caller]
    pub fn play_to(&mut self, tick: u64) {
        self.play_until(|request| request["tick"] == tick);
    }
}
