//! Talks to a server as students, scripts and the instructor do.

use std::{io::Read, net::TcpStream, time::Duration};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{
    self, ClientRequestBuilder, Message, WebSocket, protocol::WebSocketConfig,
};

use crate::Result;

pub const TOKEN: &str = "benchmark";
/// A Demolition Man map that one step to the right wins.
pub const ONE_STEP: &str = "WWWW\nWPGW\nWWWW\n";
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Client {
    address: String,
    agent: ureq::Agent,
}

pub struct Socket(WebSocket<TcpStream>);

impl Client {
    pub fn new(address: &str) -> Self {
        let config = ureq::Agent::config_builder().proxy(None).timeout_global(Some(TIMEOUT));
        Self { address: address.into(), agent: config.build().new_agent() }
    }

    /// Reads an answer to its end, and returns its length. `player` may be the admin token.
    pub fn get(&self, player: &str, path: &str) -> Result<u64> {
        let (name, value) = match player {
            TOKEN => ("Authorization", format!("Bearer {TOKEN}")),
            _ => ("X-Player", player.into()),
        };
        let answer =
            self.agent.get(format!("http://{}/{path}", self.address)).header(name, value).call()?;
        Ok(std::io::copy(&mut answer.into_body().into_reader(), &mut std::io::sink())?)
    }

    pub fn upload(&self, player: &str, game: &str, name: &str, body: &[u8]) -> Result<()> {
        let url = format!("http://{}/api/packs/{game}?name={name}", self.address);
        let answer = self.agent.post(url).header("X-Player", player).send(body)?;
        Ok(answer.into_body().into_reader().read_to_end(&mut Vec::new()).map(drop)?)
    }

    /// Opens a socket, and sends a first message.
    pub fn connect(&self, protocol: &str, first: &Value) -> Result<Socket> {
        let stream = TcpStream::connect(&self.address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        let request = ClientRequestBuilder::new(format!("ws://{}/ws", self.address).parse()?);
        let config = Some(WebSocketConfig::default().read_buffer_size(4_096));
        let shaken = tungstenite::client::client_with_config(
            request.with_sub_protocol(protocol),
            stream,
            config,
        );
        let mut socket = Socket(shaken.map_err(|error| error.to_string())?.0);
        socket.send(first)?;
        Ok(socket)
    }

    /// Joins, and waits for the welcome.
    pub fn join(&self, mut join: Value) -> Result<Socket> {
        join["type"] = json!("join");
        let mut socket = self.connect("labcade.v1.bincode", &join)?;
        socket.wait_for("welcome").map(|_| socket)
    }

    /// Wins a pack whose map is [`ONE_STEP`], and returns the result.
    pub fn win(&self, mut join: Value) -> Result<Value> {
        join["game"] = json!("demolition");
        let is_lockstep = join["options"]["clock"] == "lockstep";
        let mut socket = self.join(join)?;
        socket.send(&json!({"type": "key", "key": "right", "down": true}))?;
        if is_lockstep {
            socket.send(&json!({"type": "step"}))?;
        }
        let result = socket.wait_for("result")?;
        socket.leave().map(|()| result)
    }
}

impl Socket {
    pub fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.0.send(Message::text(message.to_string()))?)
    }

    pub fn leave(mut self) -> Result<()> {
        self.send(&json!({"type": "leave"}))
    }

    /// Returns the next message that is text.
    pub fn read(&mut self) -> Result<tungstenite::Utf8Bytes> {
        loop {
            if let Message::Text(text) = self.0.read()? {
                return Ok(text);
            }
        }
    }

    fn wait_for(&mut self, kind: &str) -> Result<Value> {
        loop {
            match self.read()?.parse::<Value>()? {
                message if message["type"] == kind => return Ok(message),
                message if message["type"] == "error" => return Err(message.to_string().into()),
                _ => {}
            }
        }
    }
}
