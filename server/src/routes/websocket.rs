//! The WebSocket handshake, after which the socket belongs to the engine or to the [`Publisher`].

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Extension,
    body::Body,
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use labcade_engine::{Protocol, UpgradedSocket};
use labcade_shared::message::{BINARY_PROTOCOL, JSON_PROTOCOL};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{
    LabState,
    updates::{Publisher, UPDATES_PROTOCOL},
    write_timeout::WriteTimeout,
};

pub async fn upgrade(
    State(lab): LabState,
    ConnectInfo(address): ConnectInfo<SocketAddr>,
    Extension(publisher): Extension<Arc<Publisher>>,
    mut request: Request,
) -> Response {
    let mut response = match create_response_with_body(&request, Body::empty) {
        Ok(response) => response,
        Err(error) => {
            let message = format!("This address takes a WebSocket. {error}\n");
            return (StatusCode::BAD_REQUEST, message).into_response();
        }
    };
    let (name, protocol) = choose_protocol(request.headers());
    if let Some(name) = name.and_then(|name| HeaderValue::from_str(name).ok()) {
        response.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, name);
    }
    let wants_updates = name == Some(UPDATES_PROTOCOL);
    let upgraded = hyper::upgrade::on(&mut request);
    if wants_updates {
        tokio::spawn(publisher.serve(upgraded, address));
        return response;
    }
    tokio::spawn(async move {
        if let Some((socket, early_bytes)) = into_std_socket(upgraded).await {
            lab.rooms.local().connect(UpgradedSocket { socket, address, early_bytes, protocol });
        }
    });
    response
}

/// Returns the subprotocol to name in the answer, and the protocol that it stands for. An unknown
/// subprotocol is named too, since a browser would otherwise hang up before it is told `bad-version`.
fn choose_protocol(headers: &HeaderMap) -> (Option<&str>, Option<Protocol>) {
    let lists = headers.get_all(header::SEC_WEBSOCKET_PROTOCOL).iter();
    let names = lists.flat_map(|list| list.to_str().unwrap_or("unreadable").split(','));
    let names: Vec<_> = names.map(str::trim).filter(|name| !name.is_empty()).collect();
    let known = names.iter().find_map(|&name| match name {
        BINARY_PROTOCOL => Some((Some(name), Some(Protocol::Binary))),
        JSON_PROTOCOL => Some((Some(name), Some(Protocol::Json))),
        _ => None,
    });
    known.unwrap_or((names.first().copied(), names.is_empty().then_some(Protocol::Json)))
}

/// Takes the socket out of hyper and tokio, with the bytes that were read past the handshake.
async fn into_std_socket(upgraded: OnUpgrade) -> Option<(std::net::TcpStream, Vec<u8>)> {
    let parts = upgraded.await.ok()?.downcast::<TokioIo<WriteTimeout>>().ok()?;
    Some((parts.io.into_inner().socket.into_std().ok()?, parts.read_buf.to_vec()))
}
