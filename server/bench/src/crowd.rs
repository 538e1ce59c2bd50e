//! Simulates users who read and press keys as those of `labcade-server load` do, for other servers.

use std::{cell::Cell, pin::pin, rc::Rc, time::Duration};

use futures_util::{SinkExt, StreamExt, TryStreamExt, stream::iter};
use serde_json::Value;
use tokio::{
    net::TcpStream,
    task::{LocalSet, spawn_local},
    time::{Instant, sleep, timeout},
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{ClientRequestBuilder, Message, protocol::WebSocketConfig},
};

use crate::{
    Result, Sample,
    machine::ServerProcess,
    traces::{GAP_MS, HOLD_MS, some_key},
};

const ARRIVING_AT_ONCE: usize = 32;
const TIME_TO_ARRIVE: Duration = Duration::from_secs(120);

pub type Socket = WebSocketStream<TcpStream>;
/// Makes the message for a key's edge.
pub type Press = fn(&str, bool) -> Vec<u8>;

pub struct Crowd {
    pub users: u32,
    /// Players have a way to press keys, and spectators have none.
    pub press: Option<Press>,
    pub warm_up: Duration,
    pub seconds: u32,
}

#[derive(Default)]
struct Received {
    bytes: Cell<usize>,
    frames: Cell<usize>,
    lost: Cell<u32>,
}

impl Crowd {
    pub fn measure(
        &self,
        server: ServerProcess,
        enter: impl AsyncFn(&str, u32) -> Result<Socket>,
    ) -> Result<Sample> {
        Ok(self.measure_all(vec![server], enter)?.remove(0))
    }

    /// `enter` is given the first server's address.
    pub fn measure_all(
        &self,
        servers: Vec<ServerProcess>,
        enter: impl AsyncFn(&str, u32) -> Result<Socket>,
    ) -> Result<Vec<Sample>> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let received = Rc::new(Received::default());
        let arrive = async |number| {
            let (socket, press) = (enter(&servers[0].address, number).await?, self.press);
            let received = received.clone();
            spawn_local(async move {
                run_user(socket, press, &received).await;
                received.lost.update(|lost| lost + 1);
            });
            Result::Ok(())
        };
        let users = LocalSet::new();
        let usages = users.block_on(&runtime, async {
            // The first user makes the room, which the rest may share.
            arrive(0).await?;
            let rest = iter(1..self.users).map(&arrive).buffer_unordered(ARRIVING_AT_ONCE);
            timeout(TIME_TO_ARRIVE, rest.try_collect::<()>()).await??;
            sleep(self.warm_up).await;
            let starts =
                servers.iter().map(ServerProcess::cpu_snapshot).collect::<Result<Vec<_>>>()?;
            let _ = (received.bytes.take(), received.frames.take());
            sleep(Duration::from_secs(self.seconds.into())).await;
            servers
                .iter()
                .zip(&starts)
                .map(|(it, start)| it.usage_since(start))
                .collect::<Result<Vec<_>>>()
        })?;
        // The server goes first, or it would complain of every socket that closes.
        drop(servers);
        if received.lost.get() > 0 || received.frames.get() == 0 {
            let (lost, frames) = (received.lost.get(), received.frames.get());
            return Err(format!("{lost} connections were lost, and {frames} frames came").into());
        }
        let each = |total: &Cell<usize>| total.get() as f64 / f64::from(self.users * self.seconds);
        let frames = if self.press.is_none() { each(&received.frames) } else { 0.0 };
        let sample =
            |usage| Sample { usage, bytes: each(&received.bytes), frames, report: Value::Null };
        Ok(usages.into_iter().map(sample).collect())
    }
}

pub async fn connect(address: &str, path: &str) -> Result<Socket> {
    connect_for(address, path, None).await
}

pub async fn connect_for(address: &str, path: &str, protocol: Option<&str>) -> Result<Socket> {
    let request = ClientRequestBuilder::new(format!("ws://{address}{path}").parse()?);
    let request = protocol.into_iter().fold(request, ClientRequestBuilder::with_sub_protocol);
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default().read_buffer_size(1_024);
    Ok(client_async_with_config(request, stream, Some(config)).await?.0)
}

/// Returns only if the connection is lost.
async fn run_user(mut socket: Socket, press: Option<Press>, received: &Received) -> Option<()> {
    let mut next_key = pin!(sleep(Duration::ZERO));
    let mut held = None;
    loop {
        tokio::select! {
            biased;
            message = socket.next() => if let Message::Binary(body) = message?.ok()? {
                let header_bytes = if body.len() < 126 { 2 } else { 4 };
                received.bytes.update(|bytes| bytes + header_bytes + body.len());
                received.frames.update(|frames| frames + 1);
            },
            () = &mut next_key, if press.is_some() => {
                let (key, down) = (held.unwrap_or_else(|| some_key(&mut rand::rng())), held.is_none());
                held = down.then_some(key);
                socket.send(Message::binary(press?(key, down))).await.ok()?;
                let wait = rand::random_range(if down { HOLD_MS } else { GAP_MS });
                next_key.as_mut().reset(Instant::now() + Duration::from_millis(wait));
            }
        }
    }
}
