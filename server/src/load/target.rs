//! The server that is being tried.

use std::fmt;

use axum::http::Uri;
use labcade_shared::message::BINARY_PROTOCOL;
use percent_encoding::percent_decode_str;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{ClientRequestBuilder, protocol::WebSocketConfig},
};

use super::PATIENCE;
use crate::settings::PORT;

/// tungstenite clears this much before every read, so its default would cost more than the server.
const READ_BUFFER_BYTES: usize = 1_024;
const MAX_METRICS_BYTES: u64 = 1 << 20;

pub type Socket = WebSocketStream<TcpStream>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// `HOST:PORT`.
    authority: String,
    /// A proxy's sub-path, with no final slash.
    path: String,
    /// The lab code, if the address was a link with one.
    pub code: Option<String>,
}

/// What the server says of itself.
#[derive(Clone, Copy)]
pub struct Metrics {
    pub ticks: f64,
    /// Those that began less than a tick late.
    pub timely_ticks: f64,
    pub slipped_ticks: f64,
    pub busy_percent: f64,
}

impl Target {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const ADVICE: &str = "write it as HOST:PORT or http://HOST:PORT";
        let mut parts = text.trim().split(['?', '#', '&']);
        let text = parts.next().unwrap_or_default();
        let code = parts.find_map(|part| part.strip_prefix("code="));
        let code = code.map(|code| percent_decode_str(code).decode_utf8_lossy().into());
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let usual_port = match scheme.to_ascii_lowercase().as_str() {
            "" => PORT,
            "http" | "ws" => 80,
            "https" | "wss" => {
                return Err("give the http:// address of the server behind the proxy");
            }
            _ => return Err(ADVICE),
        };
        let url: Uri = format!("http://{rest}").parse().map_err(|_| ADVICE)?;
        let (host, authority) = url.host().zip(url.authority()).ok_or(ADVICE)?;
        let port = if authority == host { usual_port } else { url.port_u16().ok_or(ADVICE)? };
        let path = url.path().trim_end_matches('/');
        let path = path.strip_suffix("/ws").unwrap_or(path).into();
        Ok(Self { authority: format!("{host}:{port}"), path, code })
    }

    pub(super) async fn connect(&self) -> Result<Socket, Box<dyn std::error::Error>> {
        let stream = TcpStream::connect(&self.authority).await?;
        stream.set_nodelay(true)?;
        let url = format!("ws://{}{}/ws", self.authority, self.path).parse()?;
        let request = ClientRequestBuilder::new(url).with_sub_protocol(BINARY_PROTOCOL);
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        Ok(client_async_with_config(request, stream, Some(config)).await?.0)
    }

    /// None where a proxy hides them.
    pub(super) async fn metrics(&self) -> Option<Metrics> {
        let mut text = String::new();
        let fetch = async {
            let Self { authority, path, .. } = self;
            let mut stream = TcpStream::connect(authority).await?;
            let request = format!("GET {path}/metrics HTTP/1.0\r\nHost: {authority}\r\n\r\n");
            stream.write_all(request.as_bytes()).await?;
            stream.take(MAX_METRICS_BYTES).read_to_string(&mut text).await
        };
        timeout(PATIENCE, fetch).await.ok()?.ok()?;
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
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "http://{}{}", self.authority, self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn an_address_is_read_as_people_write_it() {
        let read = |text| Target::parse(text).map(|target| target.to_string()).ok();
        for text in ["lab", " lab:7878 ", "HTTP://lab:7878/#code=X", "ws://lab:7878/ws"] {
            assert_eq!(read(text).as_deref(), Some("http://lab:7878"), "{text}");
        }
        assert_eq!(read("http://[::1]/arcade/").as_deref(), Some("http://[::1]:80/arcade"));
        for text in ["", "lab:99999", "ftp://lab", "two words"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
