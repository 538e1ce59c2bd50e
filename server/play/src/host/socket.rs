//! A blocking WebSocket to a server, over TLS if its address asks for that.

use std::{
    io::{self, ErrorKind},
    net::{TcpStream, ToSocketAddrs},
    time::{Duration, Instant},
};

use labcade_shared::address::Address;
use tungstenite::{
    Error, HandshakeError, Message, WebSocket, error::ProtocolError, protocol::WebSocketConfig,
    stream::MaybeTlsStream,
};

/// The time allowed for each of the addresses that a name resolves to.
const CONNECT_TIME: Duration = Duration::from_secs(4);
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// The server pings every ten seconds, so a connection that is silent for this long is dead.
const SILENCE_TIME: Duration = Duration::from_secs(30);
/// A read waits this long, so that the caller can look for other work.
const READ_TIME: Duration = Duration::from_millis(50);
/// The library zeroes its buffer before every read, and the server's lines are short.
const READ_BUFFER_BYTES: usize = 4 << 10;

pub(super) struct Socket {
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    heard_at: Instant,
}

impl Socket {
    /// Connects. An error here and below is a cause in plain words.
    pub fn connect(address: &Address) -> Result<Self, String> {
        Self::open(address).map_err(describe)
    }

    fn open(address: &Address) -> Result<Self, Error> {
        install_tls_provider();
        let mut connected = Err(ErrorKind::AddrNotAvailable.into());
        for each in address.host_and_port().to_socket_addrs()? {
            connected = connected.or_else(|_| TcpStream::connect_timeout(&each, CONNECT_TIME));
        }
        let stream = connected?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(HANDSHAKE_TIME))?;
        stream.set_write_timeout(Some(SILENCE_TIME))?;
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        let opened =
            tungstenite::client_tls_with_config(address.socket(), stream, Some(config), None);
        let (socket, _) = opened.map_err(|error| match error {
            HandshakeError::Failure(error) => error,
            HandshakeError::Interrupted(_) => io::Error::from(ErrorKind::TimedOut).into(),
        })?;
        match socket.get_ref() {
            MaybeTlsStream::Plain(stream) => stream.set_read_timeout(Some(READ_TIME))?,
            MaybeTlsStream::Rustls(tls) => tls.sock.set_read_timeout(Some(READ_TIME))?,
            _ => {}
        }
        Ok(Self { socket, heard_at: Instant::now() })
    }

    pub fn send<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) -> Result<(), String> {
        let written = lines.into_iter().try_for_each(|line| self.socket.write(Message::text(line)));
        written.and_then(|()| self.socket.flush()).map_err(describe)
    }

    /// Returns the next line, or `None` if none comes within [`READ_TIME`].
    pub fn receive(&mut self) -> Result<Option<String>, String> {
        match self.socket.read() {
            Ok(Message::Close(_)) => Err("the server closed it".into()),
            Ok(message) => {
                self.heard_at = Instant::now();
                Ok(message.is_text().then(|| message.to_string()))
            }
            Err(Error::Io(error)) if is_pause(&error) && self.heard_at.elapsed() < SILENCE_TIME => {
                Ok(None)
            }
            Err(error) => Err(describe(error)),
        }
    }
}

#[allow(deprecated, reason = "ring has no post-quantum exchange, but builds without CMake")]
fn install_tls_provider() {
    // This fails only if there is a provider already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn is_pause(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

fn describe(error: Error) -> String {
    use ErrorKind::{BrokenPipe, ConnectionRefused, ConnectionReset, UnexpectedEof};
    match error {
        Error::Io(error) if is_pause(&error) => "the server does not answer".into(),
        Error::Io(error) if error.kind() == ConnectionRefused => {
            "no server is running there".into()
        }
        Error::Io(error)
            if ![BrokenPipe, ConnectionReset, UnexpectedEof].contains(&error.kind()) =>
        {
            error.to_string()
        }
        Error::Io(_) | Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => {
            "the connection was cut".into()
        }
        Error::Http(response) => format!("it answered {}", response.status()),
        other => other.to_string(),
    }
}
