//! Measures Colyseus and the floor.

use std::{env, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    Bench, Result, Sample, Work,
    crowd::{Crowd, Press, Socket, connect},
    machine::ServerProcess,
};

pub const COLYSEUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/colyseus");
/// `labcade-server load` waits this long before it measures.
const WARM_UP: Duration = Duration::from_millis(500);
/// Node.js compiles hot code as it runs.
const JIT_WARM_UP: Duration = Duration::from_millis(1_500);
/// This prime spreads the rooms over the trace.
const TICKS_BETWEEN_ROOMS: u32 = 97;
/// The first bytes of Colyseus's frames.
const JOIN_ROOM: u8 = 10;
const ROOM_DATA: u8 = 13;
const ROOM_STATE: u8 = 14;

/// The servers that Labcade is compared with.
pub struct Rivals<'a> {
    pub bench: &'a Bench,
}

impl Rivals<'_> {
    pub fn measure_floor(&self, work: Work, seconds: u32) -> Result<Sample> {
        let users = self.bench.users(work);
        let mut floor = self.bench.cores.pinned(env::current_exe()?);
        let server = ServerProcess::start(floor.arg(format!("--floor={users}")))?;
        let crowd = Crowd { users, press: None, warm_up: WARM_UP, seconds };
        crowd.measure(server, async |address, _| connect(address, "/").await)
    }

    pub fn measure_colyseus(&self, work: Work, rate: u32, seconds: u32) -> Result<Sample> {
        let mut node = self.bench.cores.pinned(&self.bench.flags.node);
        node.env("NODE_ENV", "production").arg(format!("{COLYSEUS}/server.js"));
        let server = ServerProcess::start(node.arg(self.trace(work)).arg(rate.to_string()))?;
        let is_duel = matches!(work, Work::Duel(_));
        let crowd = Crowd {
            users: self.bench.users(work),
            press: (!is_duel).then_some(key_message as Press),
            warm_up: if work == Work::Duel(1) { WARM_UP } else { JIT_WARM_UP },
            seconds,
        };
        crowd.measure(server, async |address, number| {
            if is_duel {
                join(address, "joinOrCreate", 0).await
            } else {
                join(address, "create", number * TICKS_BETWEEN_ROOMS).await
            }
        })
    }
}

/// Reserves a seat over HTTP, takes it, and waits for the room's state.
async fn join(address: &str, method: &str, start_tick: u32) -> Result<Socket> {
    let body = format!("{{\"start\":{start_tick}}}");
    let request = format!(
        "POST /matchmake/{method}/trace HTTP/1.0\r\nHost: {address}\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let (mut http, mut response) = (TcpStream::connect(address).await?, String::new());
    http.write_all(request.as_bytes()).await?;
    http.read_to_string(&mut response).await?;
    let seat: Value = response.split_once("\r\n\r\n").unwrap_or_default().1.parse()?;
    let field = |name: &str| seat[name].as_str().ok_or_else(|| format!("Colyseus said {seat}"));
    let (process, room, session) = (field("processId")?, field("roomId")?, field("sessionId")?);
    let mut socket = connect(address, &format!("/{process}/{room}?sessionId={session}")).await?;
    loop {
        match socket.next().await.ok_or("Colyseus hung up")??.into_data().first() {
            Some(&JOIN_ROOM) => socket.send(Message::binary(vec![JOIN_ROOM])).await?,
            Some(&ROOM_STATE) => return Ok(socket),
            _ => {}
        }
    }
}

/// Encodes `room.send("key", {key, down})` in MessagePack.
fn key_message(key: &str, down: bool) -> Vec<u8> {
    let text = |text: &str| [&[0xa0 | text.len() as u8], text.as_bytes()].concat();
    let (two_fields, flag) = (vec![0x82], vec![0xc2 | u8::from(down)]);
    [vec![ROOM_DATA], text("key"), two_fields, text("key"), text(key), text("down"), flag].concat()
}
