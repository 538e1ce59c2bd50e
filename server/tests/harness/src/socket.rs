//! A WebSocket client for either protocol. It turns binary scenes into the JSON that they stand for.

use std::{collections::VecDeque, fmt::Display, iter, net::TcpStream, time::Instant};

use labcade_shared::codec::Decoder;
use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::{TIMEOUT, raw, text};

/// One client's WebSocket.
pub struct Socket {
    /// The connection, for tests that need its frames.
    pub raw: WebSocket<TcpStream>,
    /// The welcome that [`Server::enter`](crate::Server::enter) received, or else null.
    pub welcome: Value,
    decoder: Decoder,
    unread: VecDeque<Value>,
}

impl Socket {
    pub(crate) fn open(address: &str, protocol: Option<&str>) -> Self {
        let mut request = ClientRequestBuilder::new(format!("ws://{address}/ws").parse().unwrap());
        if let Some(protocol) = protocol {
            request = request.with_sub_protocol(protocol);
        }
        let raw = tungstenite::client(request, raw::connect(address).unwrap()).unwrap().0;
        Self { raw, welcome: Value::Null, decoder: Decoder::default(), unread: VecDeque::new() }
    }

    /// Returns the socket together with a copy of its welcome.
    pub fn with_welcome(self) -> (Self, Value) {
        let welcome = self.welcome.clone();
        (self, welcome)
    }

    /// Sends a JSON message.
    pub fn send(&mut self, message: impl Display) {
        self.raw.send(Message::text(message.to_string())).unwrap();
    }

    /// Presses and releases a key.
    pub fn tap(&mut self, key: &str) {
        for down in [true, false] {
            self.send(json!({"type": "key", "key": key, "down": down}));
        }
    }

    /// Presses and releases a key several times.
    pub fn tap_times(&mut self, key: &str, count: usize) {
        for _ in 0..count {
            self.tap(key);
        }
    }

    /// Steps a lockstep match from one tick to another, and returns the last scene.
    #[track_caller]
    pub fn step(&mut self, from: u64, to: u64) -> Value {
        for _ in from..to {
            self.send(json!({"type": "step"}));
        }
        self.scene(|scene| scene["tick"] == to)
    }

    /// Reads the next message. Returns `None` once the server has closed the socket.
    pub fn read(&mut self) -> Option<Value> {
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

    /// Returns every message up to and including the first that passes `is_last`. An error before
    /// that message fails the test.
    #[track_caller]
    pub fn read_through(&mut self, is_last: impl Fn(&Value) -> bool) -> Vec<Value> {
        let (mut messages, deadline) = (Vec::new(), Instant::now() + TIMEOUT);
        loop {
            let message = self.read().expect("the socket was closed before the message came");
            if is_last(&message) {
                messages.push(message);
                return messages;
            }
            assert_ne!(message["type"], "error", "{message}");
            assert!(Instant::now() < deadline, "the message never came; the last was {message}");
            messages.push(message);
        }
    }

    /// Returns every message up to and including the result.
    #[track_caller]
    pub fn read_through_result(&mut self) -> Vec<Value> {
        self.read_through(|message| message["type"] == "result")
    }

    /// Returns every message that comes before the server closes the socket.
    pub fn read_until_closed(&mut self) -> Vec<Value> {
        iter::from_fn(|| self.read()).collect()
    }

    /// Waits for a message that passes a test. An error before that message fails the test.
    #[track_caller]
    pub fn wait_for(&mut self, passes: impl Fn(&Value) -> bool) -> Value {
        self.read_through(passes).pop().unwrap()
    }

    /// Waits for a message of one type.
    #[track_caller]
    pub fn message(&mut self, kind: &str) -> Value {
        self.wait_for(|message| message["type"] == kind)
    }

    /// Waits for a scene that passes a test.
    #[track_caller]
    pub fn scene(&mut self, passes: impl Fn(&Value) -> bool) -> Value {
        self.wait_for(|message| message["type"] == "scene" && passes(message))
    }

    /// Waits for a scene in one phase.
    #[track_caller]
    pub fn phase(&mut self, phase: &str) -> Value {
        self.scene(|scene| scene["phase"] == phase)
    }

    /// Proves that the socket is open and that the server has handled all its earlier messages.
    /// Returns the room's tick.
    #[track_caller]
    pub fn ping(&mut self) -> Value {
        self.send(json!({"type": "ping", "id": [7]}));
        let mut pong = self.message("pong");
        assert_eq!(pong["id"], json!([7]));
        pong["tick"].take()
    }

    /// Reads the answer to a join or a watch. Returns `welcome`, or else the error's code.
    pub fn answer_code(mut self) -> String {
        let answer = self.read().unwrap();
        text(answer.get("code").unwrap_or(&answer["type"])).into()
    }

    /// Asserts that the next error has this code and these words, and that the socket then closes.
    #[track_caller]
    pub fn assert_closed_with(&mut self, code: &str, words: &str) {
        let error = self.message("error");
        assert!(error["code"] == code && error["message"].to_string().contains(words), "{error}");
        assert_eq!(self.read(), None);
    }
}
