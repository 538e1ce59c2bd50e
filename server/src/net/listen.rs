//! Accepting connections, also when a whole class arrives in one second.

use std::{io, net::SocketAddr, time::Duration};

use axum::{Router, body::Body, extract::ConnectInfo};
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

const BACKLOG: u32 = 4_096;
/// A connection that sends no whole request in this time is closed, idle ones too.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 64 << 10;
/// Out of descriptors, `accept` fails at once and for ever, until some are closed.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);
/// Descriptors that WebSockets leave for pages, the store and replays.
const SPARE_FILES: u64 = 128;

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // A server that was just killed leaves its port in TIME_WAIT. On Windows the option would let
    // two servers share it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Raises the limit on open files, and gives how many of these connections it then allows.
pub fn raise_file_limit(connections: usize) -> usize {
    let Ok(files) = rlimit::increase_nofile_limit(u64::MAX) else { return connections };
    let allowed = files.saturating_sub(SPARE_FILES).max(files / 2);
    let allowed = usize::try_from(allowed).unwrap_or(usize::MAX);
    if allowed < connections {
        tracing::info!("the limit of {files} open files allows {allowed} connections");
    }
    allowed.min(connections)
}

pub async fn accept(listener: TcpListener, router: Router) {
    let mut is_failing = false;
    loop {
        match listener.accept().await {
            Ok((socket, address)) => {
                is_failing = false;
                tokio::spawn(serve(socket, address, router.clone()));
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

async fn serve(socket: TcpStream, address: SocketAddr, router: Router) {
    let _ = socket.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(address));
        router.call(request.map(Body::new))
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(socket), service);
    let _ = connection.with_upgrades().await;
}
