//! A simulated server with JSON clients on a perfect network.

use std::{io::ErrorKind, time::Duration};

use labcade_match::{Clock, Plan, seconds};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{Error, Message, WebSocket, protocol::Role as Side};

use super::{
    fixture::Fixture,
    network::{ClientEnd, Link, spend},
};
use crate::{Connection, Protocol, clock};

pub type Client = WebSocket<ClientEnd>;

pub struct Server {
    pub fixture: Fixture,
    links: Vec<Link>,
}

impl Server {
    pub fn new() -> Self {
        Self { fixture: Fixture::new(), links: Vec::new() }
    }

    pub fn connect(&mut self, first: &Value) -> Client {
        let link = self.fixture.connect(Protocol::Json, Duration::ZERO, usize::MAX);
        self.links.push(link.clone());
        let mut client = WebSocket::from_raw_socket(ClientEnd(link), Side::Client, None);
        send(&mut client, first);
        client
    }

    pub fn pass(&mut self, ticks: Clock) {
        let end = self.fixture.engine().now + ticks;
        while self.fixture.engine().now < end {
            self.links.iter().for_each(|link| link.deliver(clock::now(), &mut true));
            self.fixture.tick_loop.work();
            self.fixture.wait_for_other_threads();
            spend(self.fixture.tick_loop.longest_wait());
        }
    }

    /// Runs until the client has a message of this type, and returns it.
    pub fn next(&mut self, client: &mut Client, kind: &str) -> Value {
        let deadline = self.fixture.engine().now + seconds(5);
        loop {
            match client.read() {
                Ok(Message::Text(text)) if text.starts_with(&format!(r#"{{"type":"{kind}""#)) => {
                    return serde_json::from_str(&text).unwrap();
                }
                Ok(_) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => self.pass(1),
                Err(error) => panic!("the socket ended with no {kind}: {error}"),
            }
            assert!(self.fixture.engine().now < deadline, "no {kind} came");
        }
    }

    pub fn open(&mut self, plan: Plan) -> String {
        let handle = self.fixture.handle.clone();
        let opening = self.fixture.runtime.spawn(async move { handle.open(plan).await });
        (0..2).for_each(|_| self.fixture.receive_message());
        self.fixture.runtime.block_on(opening).unwrap().unwrap()
    }

    /// Runs until the only connection is closed, and returns how long after `start` that was.
    pub fn time_to_close(&mut self, start: fn(&Connection) -> Clock) -> Clock {
        let start = start(self.fixture.engine().connections.open().next().unwrap());
        while self.fixture.engine().connections.open().next().is_some() {
            assert!(self.fixture.engine().now < start + seconds(60));
            self.pass(1);
        }
        self.fixture.engine().now - start
    }

    pub fn counts(&mut self) -> [usize; 3] {
        let engine = self.fixture.engine();
        [engine.rooms.local_count(), engine.rooms.code_count(), engine.connections.count()]
    }
}

pub fn send(client: &mut Client, message: &Value) {
    client.send(Message::text(message.to_string())).unwrap();
}

pub fn join() -> Value {
    json!({"type": "join", "game": "demolition"})
}
