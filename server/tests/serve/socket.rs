//! A client that reads either protocol, and gives binary scenes as the JSON that they stand for.

use std::{collections::VecDeque, net::TcpStream, time::Instant};

use labcade_shared::codec::Decoder;
use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::program::{PATIENCE, Server};

pub use labcade_shared::message::{BINARY_PROTOCOL as BINARY, JSON_PROTOCOL as JSON};

pub struct Socket {
    pub raw: WebSocket<TcpStream>,
    /// The last that it was sent.
    pub welcome: Value,
    decoder: Decoder,
    unread: VecDeque<Value>,
}

impl Server {
    pub fn socket(&self, protocol: &str) -> Socket {
        let url = format!("ws://{}/ws", self.address).parse().unwrap();
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        let request = ClientRequestBuilder::new(url).with_sub_protocol(protocol);
        let raw = tungstenite::client(request, stream).unwrap().0;
        Socket { raw, welcome: Value::Null, decoder: Decoder::default(), unread: VecDeque::new() }
    }

    /// Sends a first message, which must be welcomed.
    #[track_caller]
    pub fn enter(&self, protocol: &str, message: &Value) -> Socket {
        let mut socket = self.socket(protocol);
        socket.send(message);
        socket.welcome = socket.next().unwrap();
        assert_eq!(socket.welcome["type"], "welcome", "{}", socket.welcome);
        socket
    }

    /// Ada, in a new room of Demolition Man.
    #[track_caller]
    pub fn play(&self, pack: &str, options: &Value) -> Socket {
        let join = json!({"type": "join", "game": "demolition", "name": "Ada", "pack": pack, "options": options});
        self.enter(JSON, &join)
    }

    pub fn watch(&self, protocol: &str, player: &Socket) -> Socket {
        self.enter(protocol, &json!({"type": "watch", "room": player.welcome["room"]}))
    }

    #[track_caller]
    pub fn resume(&self, player: &Socket) -> Socket {
        self.enter(JSON, &json!({"type": "resume", "token": player.welcome["token"]}))
    }
}

pub fn lockstep() -> Value {
    json!({"clock": "lockstep"})
}

/// The column of seat 0's character.
pub fn column(scene: &Value) -> i64 {
    let player = scene["entities"].as_array().unwrap().iter().find(|it| it["kind"] == "player");
    player.unwrap()["x"].as_i64().unwrap() / 32
}

impl Socket {
    pub fn send(&mut self, message: &Value) {
        self.raw.send(Message::text(message.to_string())).unwrap();
    }

    pub fn taps(&mut self, key: &str, count: usize) {
        for edge in 0..2 * count {
            self.send(&json!({"type": "key", "key": key, "down": edge % 2 == 0}));
        }
    }

    /// In lockstep, plays up to this tick from `from`, and gives its scene.
    pub fn step(&mut self, from: u64, to: u64) -> Value {
        (from..to).for_each(|_| self.send(&json!({"type": "step"})));
        self.scene(|scene| scene["tick"] == to)
    }

    /// None once it is closed.
    pub fn next(&mut self) -> Option<Value> {
        while self.unread.is_empty() {
            match self.raw.read().unwrap() {
                Message::Text(text) => self.unread.push_back(text.parse().unwrap()),
                Message::Binary(bytes) => {
                    let mut keep = |json: String| self.unread.push_back(json.parse().unwrap());
                    self.decoder.decode(&bytes, |scene| keep(scene.to_json())).unwrap();
                }
                Message::Close(_) => return None,
                _ => {}
            }
        }
        self.unread.pop_front()
    }

    /// Every message up to and including the first that passes a test. No other may be an error.
    #[track_caller]
    pub fn through(&mut self, is_last: impl Fn(&Value) -> bool) -> Vec<Value> {
        let (mut messages, began) = (Vec::new(), Instant::now());
        while !messages.last().is_some_and(&is_last) {
            assert!(
                messages.last().is_none_or(|it| it["type"] != "error"),
                "{:?}",
                messages.last()
            );
            assert!(began.elapsed() < PATIENCE, "it never came, after {:?}", messages.last());
            messages.push(self.next().unwrap());
        }
        messages
    }

    #[track_caller]
    pub fn message(&mut self, kind: &str) -> Value {
        self.through(|message| message["type"] == kind).pop().unwrap()
    }

    #[track_caller]
    pub fn scene(&mut self, passes: impl Fn(&Value) -> bool) -> Value {
        self.through(|message| message["type"] == "scene" && passes(message)).pop().unwrap()
    }

    /// Shows that the socket is open, and that all it sent has been acted on. Gives the tick.
    #[track_caller]
    pub fn ping(&mut self) -> Value {
        self.send(&json!({"type": "ping", "id": [7]}));
        let mut pong = self.message("pong");
        assert_eq!(pong["id"], json!([7]));
        pong["tick"].take()
    }

    /// The next error has this code and these words, and then the socket is closed.
    #[track_caller]
    pub fn assert_expelled(&mut self, code: &str, words: &str) {
        let error = self.message("error");
        assert!(error["code"] == code && error["message"].to_string().contains(words), "{error}");
        assert_eq!(self.next(), None);
    }
}
