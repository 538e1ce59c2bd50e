//! The byte streams that can carry a connection.

use std::net::SocketAddr;

use tokio::{
    io::{AsyncRead, AsyncWrite, BufReader},
    net::TcpStream,
};

use super::Protocol;

/// A TCP socket, a simulated one, or a proxy for a socket on another server. The engine polls it
/// directly, so no task runs for it.
pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {
    /// Returns true if the client's real socket is on another server, which sends it its scenes.
    fn is_proxy(&self) -> bool {
        false
    }

    /// Tells a proxy to hold back, or to release, all that its client is sent.
    fn set_proxy_corked(&mut self, _corked: bool) {}

    /// Returns the TCP socket, if this is one.
    fn into_tcp(self: Box<Self>) -> Option<TcpStream> {
        None
    }
}

impl Socket for TcpStream {
    fn into_tcp(self: Box<Self>) -> Option<TcpStream> {
        Some(*self)
    }
}

impl Socket for BufReader<TcpStream> {}

/// A TCP socket whose WebSocket handshake is done.
pub struct UpgradedSocket {
    /// The socket, which must be in non-blocking mode.
    pub socket: std::net::TcpStream,
    /// The client's address.
    pub address: SocketAddr,
    /// The bytes that were read past the end of the handshake.
    pub early_bytes: Vec<u8>,
    /// The subprotocol. There is none if the client offered only unknown ones.
    pub protocol: Option<Protocol>,
}
