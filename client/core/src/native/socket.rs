//! Runs a WebSocket on a thread that sleeps until the server or the player has something to send.

use std::{
    io,
    net::{TcpStream, ToSocketAddrs},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread,
    time::{Duration, Instant},
};

use labcade_shared::{message::BINARY_PROTOCOL, timeline::Seconds};
use mio::{Events, Interest, Poll, Token, Waker};
use tungstenite::{
    ClientRequestBuilder, Error, HandshakeError, Message, WebSocket, error::ProtocolError,
    http::Uri, protocol::WebSocketConfig, stream::MaybeTlsStream,
};

use super::describe_io_error;
use crate::{Socket, SocketEvent};

/// The time allowed for each of the addresses that a name resolves to.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a closing socket waits for the server's close frame, which shows that the server has
/// read the last message.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);
/// How long dropping a socket blocks for the close to finish, in case the program is about to exit.
const DROP_TIMEOUT: Duration = Duration::from_millis(20);
/// The largest message, which holds a keyframe of the largest scene with room to spare.
const MAX_MESSAGE_BYTES: usize = 8 << 20;
/// The most bytes that may wait to be polled, counting each message as [`MESSAGE_OVERHEAD`] more.
const MAX_QUEUED_BYTES: usize = 16 << 20;
const MESSAGE_OVERHEAD: usize = 256;
/// The most bytes that may wait to be sent, which is minutes of key edges.
const MAX_UNSENT_BYTES: usize = 256 << 10;
const READ_BUFFER_BYTES: usize = 16 << 10;

type Stream = WebSocket<MaybeTlsStream<mio::net::TcpStream>>;

/// The front end's side of a socket.
pub(super) struct Handle {
    /// The queue of outgoing messages. Dropping the sender tells the thread to close the socket.
    outbox: Option<Sender<String>>,
    waker: Option<Waker>,
    inbox: Receiver<(SocketEvent, Instant)>,
    queued: Arc<AtomicUsize>,
    is_open: bool,
}

/// The thread's side of a socket.
struct Worker {
    poll: Poll,
    outbox: Receiver<String>,
    inbox: Sender<(SocketEvent, Instant)>,
    queued: Arc<AtomicUsize>,
}

pub(super) fn open(url: &str) -> Handle {
    let (to_server, outbox) = mpsc::channel();
    let (inbox, from_server) = mpsc::channel();
    let queued = Arc::<AtomicUsize>::default();
    let start = || -> io::Result<Waker> {
        let poll = Poll::new()?;
        let waker = Waker::new(poll.registry(), Token(0))?;
        let worker = Worker { poll, outbox, inbox: inbox.clone(), queued: queued.clone() };
        let url = url.to_owned();
        thread::Builder::new().name("socket".into()).spawn(move || worker.run(&url))?;
        Ok(waker)
    };
    let waker = match start() {
        Ok(waker) => Some(waker),
        Err(error) => {
            inbox.send((SocketEvent::Closed(describe_io_error(&error)), Instant::now())).ok();
            None
        }
    };
    Handle { outbox: Some(to_server), waker, inbox: from_server, queued, is_open: false }
}

impl Handle {
    fn wake(&self) {
        // If waking fails, the thread is gone and has already reported why.
        if let Some(waker) = &self.waker {
            waker.wake().ok();
        }
    }
}

impl Socket for Handle {
    fn send(&mut self, text: &str) {
        if let Some(outbox) = &self.outbox {
            outbox.send(text.into()).ok();
        }
        self.wake();
    }

    fn poll(&mut self) -> Option<(SocketEvent, Seconds)> {
        let (event, at) = self.inbox.try_recv().ok()?;
        self.queued.fetch_sub(queued_size(&event), Ordering::Relaxed);
        self.is_open = !matches!(event, SocketEvent::Closed(_));
        Some((event, at.elapsed().as_secs_f64()))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.outbox = None;
        self.wake();
        let deadline = Instant::now() + DROP_TIMEOUT;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if !self.is_open || self.inbox.recv_timeout(left).is_err() {
                break;
            }
        }
    }
}

impl Worker {
    fn run(mut self, url: &str) {
        let ended = self.connect(url).and_then(|mut socket| self.relay(&mut socket));
        let cause = ended.unwrap_or_else(describe_error);
        self.inbox.send((SocketEvent::Closed(cause), Instant::now())).ok();
    }

    fn connect(&mut self, url: &str) -> Result<Stream, Error> {
        let uri: Uri = url.parse()?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let port = uri.port_u16().unwrap_or(if url.starts_with("wss:") { 443 } else { 80 });
        let mut connected = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in (host, port).to_socket_addrs()? {
            connected =
                connected.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
        }
        let stream = connected?;
        stream.set_nodelay(true)?;
        stream.set_nonblocking(true)?;
        let mut stream = mio::net::TcpStream::from_std(stream);
        let interest = Interest::READABLE | Interest::WRITABLE;
        self.poll.registry().register(&mut stream, Token(1), interest)?;

        let request = ClientRequestBuilder::new(uri).with_sub_protocol(BINARY_PROTOCOL);
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_write_buffer_size(MAX_UNSENT_BYTES)
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let deadline = Instant::now() + HANDSHAKE_TIMEOUT;
        let mut progress = tungstenite::client_tls_with_config(request, stream, Some(config), None);
        loop {
            match progress {
                Ok((socket, _)) => return Ok(socket),
                Err(HandshakeError::Failure(error)) => return Err(error),
                Err(HandshakeError::Interrupted(handshake)) => {
                    self.sleep(Some(deadline))?;
                    progress = handshake.handshake();
                }
            }
        }
    }

    /// Carries messages both ways, and returns why it stopped.
    fn relay(&mut self, socket: &mut Stream) -> Result<String, Error> {
        self.deliver(SocketEvent::Opened);
        let mut closing = None;
        loop {
            while closing.is_none() {
                match self.outbox.try_recv() {
                    Ok(text) => drop(unless_blocked(socket.send(Message::text(text)))?),
                    Err(TryRecvError::Empty) => break,
                    Err(TryRecvError::Disconnected) => {
                        closing = Some(Instant::now() + CLOSE_TIMEOUT);
                        unless_blocked(socket.close(None))?;
                    }
                }
            }
            while let Some(message) = unless_blocked(socket.read())? {
                match message {
                    Message::Text(text) => self.deliver(SocketEvent::Text(text.as_str().into())),
                    Message::Binary(bytes) => self.deliver(SocketEvent::Binary(bytes.into())),
                    Message::Close(frame) => {
                        socket.flush().ok();
                        let reason = frame.map(|frame| frame.reason.as_str().to_owned());
                        let reason = reason.filter(|reason| !reason.is_empty());
                        return Ok(reason.unwrap_or_else(|| "the server closed it".into()));
                    }
                    _ => {}
                }
                if self.queued.load(Ordering::Relaxed) > MAX_QUEUED_BYTES {
                    return Ok("this program fell behind".into());
                }
            }
            unless_blocked(socket.flush())?;
            self.sleep(closing)?;
        }
    }

    fn deliver(&self, event: SocketEvent) {
        self.queued.fetch_add(queued_size(&event), Ordering::Relaxed);
        // If the receiver is gone, so is the outbox, and the socket is already closing.
        self.inbox.send((event, Instant::now())).ok();
    }

    /// Waits for the socket or the front end. It fails once the deadline has passed.
    fn sleep(&mut self, deadline: Option<Instant>) -> io::Result<()> {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left == Some(Duration::ZERO) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        match self.poll.poll(&mut Events::with_capacity(2), left) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(()),
            other => other,
        }
    }
}

fn queued_size(event: &SocketEvent) -> usize {
    match event {
        SocketEvent::Text(text) => text.len() + MESSAGE_OVERHEAD,
        SocketEvent::Binary(bytes) => bytes.len() + MESSAGE_OVERHEAD,
        SocketEvent::Opened | SocketEvent::Closed(_) => 0,
    }
}

/// Turns "would block" into `None`. The data has been buffered, or the call can be tried again when
/// the socket is ready.
fn unless_blocked<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        other => other.map(Some),
    }
}

fn describe_error(error: Error) -> String {
    match error {
        Error::Io(error) => describe_io_error(&error),
        Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => {
            "the connection was cut".into()
        }
        Error::Http(response) => format!("it answered {}", response.status()),
        other => other.to_string(),
    }
}
