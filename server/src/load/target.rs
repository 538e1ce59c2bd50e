//! The server under test: its address, its WebSocket and its HTTP routes.

use std::{error::Error, fmt};

use axum::body::{Body, Bytes, to_bytes};
use hyper::{Request, client::conn::http1, header::HOST};
use hyper_util::rt::TokioIo;
use labcade_shared::{
    address::{Address, Link},
    message::{BINARY_PROTOCOL, GameListing},
};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{ClientRequestBuilder, protocol::WebSocketConfig},
};

use super::RESPONSE_TIMEOUT;

/// tungstenite zeroes its read buffer before every read. At the default size, that would cost more
/// CPU than the server under test uses.
const READ_BUFFER_BYTES: usize = 1_024;
const MAX_RESPONSE_BYTES: usize = 1 << 20;

pub type Socket = WebSocketStream<TcpStream>;

/// The server that a load test connects to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetServer {
    address: Address,
    /// The lab code, if the address was given as a link that has one.
    pub lab_code: Option<String>,
}

/// The figures that a load test reads from `/metrics`. Ticks are counted from the server's start.
#[derive(Clone, Copy)]
pub struct Metrics {
    pub ticks: f64,
    /// The ticks that began less than a tick late.
    pub timely_ticks: f64,
    /// The ticks that the server skipped after stalls.
    pub slipped_ticks: f64,
    pub busy_percent: f64,
}

impl TargetServer {
    /// Parses an address or a pasted link. An `https` one is refused, since the test has no TLS.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let link = Link::parse(text).map_err(|_| "write it as HOST:PORT or http://HOST:PORT")?;
        if link.address().is_secure() {
            return Err("give the http:// address of the server behind the proxy");
        }
        Ok(Self { address: link.address().clone(), lab_code: link.lab_code() })
    }

    /// Opens a WebSocket that receives binary scenes.
    pub(super) async fn connect(&self) -> Result<Socket, Box<dyn Error>> {
        let stream = TcpStream::connect(self.address.host_and_port()).await?;
        stream.set_nodelay(true)?;
        let url = self.address.socket().parse()?;
        let request = ClientRequestBuilder::new(url).with_sub_protocol(BINARY_PROTOCOL);
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        Ok(client_async_with_config(request, stream, Some(config)).await?.0)
    }

    /// Fetches the server's metrics. Returns `None` if it does not answer, or a proxy hides them.
    pub(super) async fn metrics(&self) -> Option<Metrics> {
        let body = self.get("metrics", None).await.ok()?;
        let text = str::from_utf8(&body).ok()?;
        let value = |name: &str| {
            let mut lines = text.lines().filter_map(|line| line.strip_prefix("labcade_"));
            lines.find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
        };
        Some(Metrics {
            ticks: value("tick_lateness_seconds_count")?,
            timely_ticks: value("tick_lateness_seconds_bucket{le=\"0.0167\"}")?,
            slipped_ticks: value("slipped_ticks_total")?,
            busy_percent: value("busy_percent")?,
        })
    }

    /// Fetches the names of a game's packs. Returns `None` if the server does not list them.
    pub(super) async fn packs(&self, game: &str, lab_code: Option<&str>) -> Option<Vec<String>> {
        let body = self.get("api/games", lab_code).await.ok()?;
        let listings: Vec<GameListing> = serde_json::from_slice(&body).ok()?;
        Some(listings.into_iter().find(|listing| listing.id == game)?.packs)
    }

    /// Fetches the body of a route, which is given without its first slash.
    async fn get(&self, route: &str, lab_code: Option<&str>) -> Result<Bytes, Box<dyn Error>> {
        let host = self.address.host_and_port();
        let mut request =
            Request::get(format!("{}/{route}", self.address.path())).header(HOST, &host);
        if let Some(code) = lab_code {
            request = request.header("X-Lab-Code", code);
        }
        let fetch = async {
            let stream = TokioIo::new(TcpStream::connect(&host).await?);
            let (mut sender, connection) = http1::handshake(stream).await?;
            // The task closes the connection and ends once the sender and the response are dropped.
            tokio::spawn(connection);
            let response = sender.send_request(request.body(Body::empty())?).await?;
            Ok(to_bytes(Body::new(response.into_body()), MAX_RESPONSE_BYTES).await?)
        };
        timeout(RESPONSE_TIMEOUT, fetch).await?
    }
}

impl fmt::Display for TargetServer {
    /// Shows the port even if it is 80, because a wrong port is a common cause of failure.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "http://{}{}", self.address.host_and_port(), self.address.path())
    }
}

#[cfg(test)]
mod tests {
    use super::TargetServer;

    #[test]
    fn an_address_is_parsed_as_people_write_it() {
        let parse = |text| TargetServer::parse(text).map(|server| server.to_string()).ok();
        for text in ["lab", " lab:7878 ", "HTTP://lab:7878/#code=X", "ws://lab:7878/ws"] {
            assert_eq!(parse(text).as_deref(), Some("http://lab:7878"), "{text}");
        }
        assert_eq!(parse("http://[::1]/arcade/").as_deref(), Some("http://[::1]:80/arcade"));
        for text in ["", "lab:99999", "ftp://lab", "two words"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
