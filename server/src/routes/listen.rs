//! Accepts connections, even when a whole class arrives in one second.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use axum::{Router, body::Body, extract::ConnectInfo};
use futures_util::TryFutureExt;
use hyper::{
    Request,
    body::Incoming,
    header::{CONNECTION, HeaderValue},
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use socket2::SockRef;
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::Semaphore,
};

use super::write_timeout::WriteTimeout;

const BACKLOG: u32 = 4_096;
/// A connection that sends no whole request in this time is closed, even if it is only idle.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 64 << 10;
/// Each connection may hold a header's worth of memory. Any more wait in the backlog.
const MAX_HTTP_CONNECTIONS: usize = 2_048;
/// By default, the kernel would buffer megabytes for each client that does not read.
const SEND_BUFFER_BYTES: usize = 256 << 10;
/// When descriptors run out, `accept` fails at once until some are closed, so the loop pauses.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);
/// WebSockets leave this many descriptors for pages, the store and replays.
const SPARE_FILES: u64 = 128;
/// No socket may take this many of the spare descriptors, so that matches can always be recorded.
#[cfg(unix)]
const RESERVED_FILES: u64 = 48;

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // A server that was just killed leaves its port in TIME_WAIT. On Windows the option would let
    // two servers share it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Raises the limit on open files, and returns how many of `connections` the limit then allows.
pub fn raise_file_limit(connections: usize) -> usize {
    let Ok(files) = rlimit::increase_nofile_limit(u64::MAX) else { return connections };
    let allowed = files.saturating_sub(SPARE_FILES + max_update_sockets() as u64).max(files / 2);
    let allowed = usize::try_from(allowed).unwrap_or(usize::MAX);
    if allowed < connections {
        tracing::info!("the limit of {files} open files allows {allowed} connections");
    }
    allowed.min(connections)
}

/// Returns how many pages may keep a socket open for updates, within the limit on open files.
pub fn max_update_sockets() -> usize {
    let files = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(u64::MAX);
    (files / 16).min(2_000) as usize
}

/// Accepts and serves HTTP connections for ever.
pub async fn accept(listener: TcpListener, router: Router) {
    let permits = Arc::new(Semaphore::new(MAX_HTTP_CONNECTIONS));
    let mut is_failing = false;
    while let Ok(permit) = permits.clone().acquire_owned().await {
        match next_socket(&listener).await {
            Ok((socket, address)) => {
                is_failing = false;
                // In a rush, idle browsers must not keep the rest of the class waiting.
                let keep_alive = permits.available_permits() > MAX_HTTP_CONNECTIONS / 2;
                let serving = serve(socket, address, router.clone(), keep_alive);
                tokio::spawn(async move { (serving.await, permit) });
            }
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                if !std::mem::replace(&mut is_failing, true) {
                    tracing::warn!("cannot accept connections for now: {error}");
                }
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
            }
        }
    }
}

/// Accepts a socket, keeping the highest descriptors free for files. The system always hands out the
/// lowest free descriptor. A socket that gets a reserved one waits here until it can be moved to a
/// lower one, and later connections wait behind it.
#[cfg(unix)]
async fn next_socket(listener: &TcpListener) -> io::Result<(TcpStream, SocketAddr)> {
    use std::os::fd::AsRawFd;

    let (socket, address) = listener.accept().await?;
    let files = rlimit::Resource::NOFILE.get_soft()?;
    let usable = files.saturating_sub(RESERVED_FILES).max(files / 4 * 3);
    let is_usable = |socket: &dyn AsRawFd| u64::from(socket.as_raw_fd().unsigned_abs()) < usable;
    if is_usable(&socket) {
        return Ok((socket, address));
    }
    let socket = socket.into_std()?;
    loop {
        if let Some(moved) = socket.try_clone().ok().filter(|moved| is_usable(moved)) {
            return Ok((TcpStream::from_std(moved)?, address));
        }
        tokio::time::sleep(PAUSE_AFTER_ERROR).await;
    }
}

#[cfg(not(unix))]
async fn next_socket(listener: &TcpListener) -> io::Result<(TcpStream, SocketAddr)> {
    listener.accept().await
}

async fn serve(socket: TcpStream, address: SocketAddr, router: Router, keep_alive: bool) {
    let _ = SockRef::from(&socket).set_send_buffer_size(SEND_BUFFER_BYTES);
    let _ = socket.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(address));
        // Turning keep-alive off in hyper itself would also break a WebSocket's handshake.
        router.call(request.map(Body::new)).map_ok(move |mut response| {
            if !keep_alive {
                response
                    .headers_mut()
                    .entry(CONNECTION)
                    .or_insert(HeaderValue::from_static("close"));
            }
            response
        })
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(labcade_support::timeout(HEADER_TIMEOUT))
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(WriteTimeout::new(socket)), service);
    let _ = connection.with_upgrades().await;
}
