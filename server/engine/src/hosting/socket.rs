//! The task that carries lines between a host's WebSocket and its session.

use std::{future::poll_fn, time::Duration};

use labcade_frames::MAX_LINE_BYTES;
use labcade_shared::message::ErrorCode;
use labcade_support::timeout;
use tokio::time::{Instant, interval, sleep_until};
use tokio_tungstenite::tungstenite::Message;

use super::{
    BREAKPOINT_TIME, HostChannel, NO_HOSTED_ROOM, error_line,
    memory::{MemoryClaim, OUT_OF_MEMORY},
};
use crate::{
    CloseCode,
    connection::{Received, WebSocket, text_frame},
};

/// Pings keep proxies from closing an idle socket.
const PING_PERIOD: Duration = Duration::from_secs(10);
/// A host that was refused has this long to read the reason.
const CLOSE_TIME: Duration = Duration::from_secs(3);
/// A host is read no faster than this, which is enough for the largest frames at 60 a second.
const BYTES_PER_SECOND: u32 = 16 << 20;
/// Each message counts as this many bytes more, so that a flood of small ones is slowed too.
const BYTES_PER_MESSAGE: usize = 8 << 10;
/// A host that has been quiet may send this much time's worth at once.
const BURST: Duration = Duration::from_millis(250);

/// Serves a host until it or its session is gone. There is no `session` if its token was unknown.
pub async fn serve(socket: WebSocket, session: Option<HostChannel>, memory: MemoryClaim) {
    let Some(mut socket) = socket.move_to_task(MAX_LINE_BYTES) else { return };
    match session {
        Some(session) => carry_lines(&mut socket, session, memory).await,
        None => socket.send_message(&text_frame(&error_line(ErrorCode::BadToken, NO_HOSTED_ROOM))),
    }
    socket.close(CloseCode::Refused);
    let hang_up = async {
        while !matches!(poll_fn(|context| socket.poll_turn(context)).await, (Received::Closed, _)) {
        }
    };
    let _ = tokio::time::timeout(CLOSE_TIME, hang_up).await;
}

async fn carry_lines(socket: &mut WebSocket, session: HostChannel, mut memory: MemoryClaim) {
    let HostChannel { sender, mut receiver } = session;
    let mut pings = interval(timeout(PING_PERIOD));
    let (mut heard_at, mut paid_until, mut unparsed_bytes) = (Instant::now(), Instant::now(), 0);
    while !socket.is_broken() && heard_at.elapsed() < timeout(BREAKPOINT_TIME) {
        let read = async {
            if paid_until > heard_at + BURST {
                sleep_until(paid_until - BURST).await;
            }
            let place = sender.reserve().await.ok()?;
            Some((place, poll_fn(|context| socket.poll_turn(context)).await))
        };
        let (place, (received, bytes)) = tokio::select! {
            biased;
            line = receiver.recv() => {
                let Some(line) = line else { return };
                socket.send_message(&text_frame(&line));
                continue;
            }
            _ = pings.tick() => {
                socket.ping();
                continue;
            }
            Some(read) = read => read,
        };

        let is_message = matches!(received, Received::Message(_));
        let cost = bytes + if is_message { BYTES_PER_MESSAGE } else { 0 };
        heard_at = Instant::now();
        paid_until = paid_until.max(heard_at) + Duration::from_secs(cost as u64) / BYTES_PER_SECOND;
        unparsed_bytes = if is_message { 0 } else { unparsed_bytes + bytes };

        // The socket's buffer stays as large as the longest message so far.
        let fault = match received {
            _ if unparsed_bytes > memory.bytes() && !memory.resize(unparsed_bytes) => {
                OUT_OF_MEMORY.into()
            }
            Received::Message(Message::Text(line)) => {
                place.send(line.as_str().into());
                continue;
            }
            Received::Message(Message::Binary(_)) => "a host sends JSON in text frames".into(),
            Received::TooLong => {
                format!("a message is over the limit of {} MiB", MAX_LINE_BYTES >> 20)
            }
            Received::Message(_) | Received::Nothing => continue,
            Received::Closed => return,
        };
        // The session takes this for the program's own crash, and so does not wait for it.
        let error = error_line(ErrorCode::BadMessage, fault);
        socket.send_message(&text_frame(&error));
        return place.send(error);
    }
}
