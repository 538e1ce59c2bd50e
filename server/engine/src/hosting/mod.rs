//! Rooms that a program rules from its author's machine.
//!
//! ```text
//! host <-> socket task <-> session task --- FrameQueue, HostNews --> the tick loop's room
//!                  HostChannel          <------- RoomNews ----------
//! ```
//!
//! A host may send large or nonsensical lines, so its socket leaves the tick loop as soon as it is
//! admitted. The session parses and checks each line, and the tick loop only applies checked
//! frames. A session outlives its sockets, which is what lets a host resume.

mod link;
mod memory;
mod session;
mod socket;

use std::{
    collections::HashMap,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use labcade_match::ids;
use labcade_shared::message::{ErrorCode, Join, ServerMessage};
use labcade_support::lock;
use tokio::sync::mpsc;

pub(crate) use link::{FrameQueue, HostLink, HostNews, RoomNews};
use memory::SharedMemory;

use crate::{Admission, Admitted, connection::WebSocket};

/// A program may stand at a breakpoint for this long.
pub(crate) const BREAKPOINT_TIME: Duration = Duration::from_secs(600);
pub(crate) const NO_HOSTED_ROOM: &str = "no room is hosted under this token";
const QUEUED_LINES: usize = 8;

/// One end of a two-way stream of lines between a host's socket and its session.
pub struct HostChannel {
    /// Takes lines to the other end.
    pub sender: mpsc::Sender<String>,
    /// Gives the other end's lines.
    pub receiver: mpsc::Receiver<String>,
}

impl HostChannel {
    /// Makes both ends of a stream.
    pub fn pair() -> (Self, Self) {
        let ((to_second, from_first), (to_first, from_second)) =
            (mpsc::channel(QUEUED_LINES), mpsc::channel(QUEUED_LINES));
        (
            Self { sender: to_second, receiver: from_second },
            Self { sender: to_first, receiver: from_first },
        )
    }
}

/// What all of one server's hosts share.
#[derive(Default)]
pub(crate) struct Hosts {
    /// Each session takes new connections here, under the hash of its token.
    sessions: Mutex<HashMap<String, mpsc::Sender<HostChannel>>>,
    socket_count: AtomicUsize,
    memory: SharedMemory,
}

impl Hosts {
    /// Connects to the session that has this token, in place of its present connection.
    pub async fn connect(&self, token: &str) -> Option<HostChannel> {
        let session = lock(&self.sessions).get(&ids::token_hash(token))?.clone();
        let (ours, theirs) = HostChannel::pair();
        session.send(theirs).await.ok().map(|()| ours)
    }

    pub fn socket_count(&self) -> usize {
        self.socket_count.load(Relaxed)
    }
}

/// Serves a socket whose `host` message has been admitted.
pub(crate) fn start(admission: &Admission, socket: WebSocket, host: Admitted, request: Join) {
    let (ours, theirs) = HostChannel::pair();
    admission.runtime.spawn(session::run(admission.clone(), host, request, theirs));
    serve(admission, socket, async { Some(ours) });
}

/// Serves a socket that has sent a host's token. The session may be on another server.
pub(crate) fn resume(admission: &Admission, socket: WebSocket, token: String) {
    let rooms = admission.rooms.clone();
    serve(admission, socket, async move { rooms.connect_to_host(&token).await });
}

fn serve(
    admission: &Admission,
    socket: WebSocket,
    channel: impl Future<Output = Option<HostChannel>> + Send + 'static,
) {
    let hosts = admission.rooms.local().hosts.clone();
    hosts.socket_count.fetch_add(1, Relaxed);
    admission.runtime.spawn(async move {
        socket::serve(socket, channel.await, hosts.memory.claim()).await;
        hosts.socket_count.fetch_sub(1, Relaxed);
    });
}

fn error_line(code: ErrorCode, message: impl Into<String>) -> String {
    message_line(&ServerMessage::Error { code, message: message.into() })
}

fn message_line(message: &ServerMessage) -> String {
    serde_json::to_string(message).unwrap_or_default()
}
