//! Implements the platform outside the browser: sockets and HTTP on threads, a settings file, and
//! flags.

mod flags;
mod http;
mod socket;
mod storage;

use std::io;

pub use flags::{Flags, LaunchError};
pub use storage::FileStorage;

use crate::{Fetch, Request, Socket, Transport};

/// Real sockets and HTTP, each on a thread of its own. TLS trusts the system's certificates.
#[derive(Default)]
pub struct Network {
    agents: http::Agents,
}

impl Transport for Network {
    fn open(&self, url: &str) -> Box<dyn Socket> {
        install_tls_provider();
        Box::new(socket::open(url))
    }

    fn fetch(&self, request: Request) -> Box<dyn Fetch> {
        install_tls_provider();
        Box::new(self.agents.fetch(request))
    }
}

/// Installs `ring` as the TLS provider, because the HTTP client brings none. It does nothing if a
/// provider is already installed.
#[allow(deprecated, reason = "ring has no post-quantum exchange, but builds without CMake")]
fn install_tls_provider() {
    if rustls::crypto::CryptoProvider::get_default().is_none() {
        rustls::crypto::ring::default_provider().install_default().ok();
    }
}

/// Describes a network error in plain words.
fn describe_io_error(error: &io::Error) -> String {
    use io::ErrorKind::*;
    let text = error.to_string();
    match error.kind() {
        ConnectionRefused => "no server is running there".into(),
        TimedOut => "the server does not answer".into(),
        ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof => {
            "the connection was cut".into()
        }
        _ if text.contains("lookup address") => "no machine has that name".into(),
        _ => text.split(" (os error").next().unwrap_or_default().into(),
    }
}
