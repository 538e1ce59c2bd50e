//! One WebSocket that never blocks. tungstenite parses what is read. Frames that are sent are built
//! once, shared among connections, and written as they are.

use std::{
    io::{self, ErrorKind, Read, Write},
    pin::Pin,
    task::{Context, Poll, Waker},
};

use tokio::{
    io::{BufReader, ReadBuf},
    net::TcpStream,
};
use tokio_tungstenite::tungstenite::{
    Error, Message,
    protocol::{
        Role, WebSocketConfig, WebSocketContext,
        frame::{
            FrameHeader,
            coding::{self, Control, Data, OpCode},
        },
    },
};

use super::Socket;

const MAX_MESSAGE_BYTES: usize = 4_096;
/// The read buffer holds a few key edges, and grows for a longer message. Every spectator has one.
const READ_BUFFER_BYTES: usize = 256;
/// A connection may send this much in one turn, so that endless fragments cannot delay a tick.
const TURN_BYTES: usize = 8 << 10;
/// Messages other than scenes are never skipped. A reader who leaves more than this of them unread
/// is disconnected.
const MAX_UNSENT_MESSAGE_BYTES: usize = 256 << 10;

/// The form in which a client gets its scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// Keyframes and deltas.
    Binary,
    /// Whole scenes.
    Json,
}

impl Protocol {
    /// Returns the size of the kernel's send buffer, which is also the limit of our own backlog.
    /// Both are small, because they hide a slow reader: for a few seconds of a busy match in
    /// binary, and for half a second in JSON.
    pub(crate) fn buffer_bytes(self) -> usize {
        match self {
            Self::Binary => 16 << 10,
            Self::Json => 64 << 10,
        }
    }
}

/// The reason that the server gives in a close frame.
#[derive(Clone, Copy)]
pub enum CloseCode {
    /// An `error` message has said why.
    Refused,
    /// The client should connect again.
    GoingAway,
}

/// The outcome of one attempt to read.
pub enum Received {
    Message(Message),
    /// No whole message has arrived yet.
    Nothing,
    TooLong,
    /// The socket is closed, or what it sent was not WebSocket frames.
    Closed,
}

pub struct WebSocket {
    pub protocol: Protocol,
    stream: Stream,
    reader: WebSocketContext,
    /// The client has missed scenes, and needs a whole one when its backlog has drained.
    is_behind: bool,
    is_closing: bool,
}

/// The socket's bytes, with the backlog that the kernel has not taken yet.
struct Stream {
    socket: Box<dyn Socket>,
    /// The socket wakes this when it can be read or written again.
    waker: Waker,
    backlog: Vec<u8>,
    backlog_message_bytes: usize,
    is_readable: bool,
    turn_bytes_left: usize,
    /// While the stream is corked, all that is sent joins the backlog.
    is_corked: bool,
    is_broken: bool,
}

impl WebSocket {
    pub fn new(
        socket: Box<dyn Socket>,
        waker: Waker,
        early_bytes: Vec<u8>,
        protocol: Protocol,
    ) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_write_buffer_size(MAX_MESSAGE_BYTES)
            .max_frame_size(Some(MAX_MESSAGE_BYTES))
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        let stream = Stream {
            socket,
            waker,
            backlog: Vec::new(),
            backlog_message_bytes: 0,
            is_readable: true,
            turn_bytes_left: 0,
            is_corked: false,
            is_broken: false,
        };
        let reader = WebSocketContext::from_partially_read(early_bytes, Role::Server, Some(config));
        Self { protocol, stream, reader, is_behind: false, is_closing: false }
    }

    pub fn is_proxy(&self) -> bool {
        self.stream.socket.is_proxy()
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    pub fn is_broken(&self) -> bool {
        self.stream.is_broken
    }

    pub fn has_backlog(&self) -> bool {
        !self.stream.backlog.is_empty() && !self.stream.is_broken
    }

    /// Returns true if there may be bytes left to read.
    pub fn is_readable(&self) -> bool {
        self.stream.is_readable
    }

    pub fn mark_readable(&mut self) {
        self.stream.is_readable = true;
    }

    pub fn begin_turn(&mut self) {
        self.stream.turn_bytes_left = TURN_BYTES;
    }

    /// Reads the next message. tungstenite answers pings and close frames on the way.
    pub fn receive(&mut self) -> Received {
        if self.is_closing {
            return match io::copy(&mut self.stream, &mut io::sink()) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => Received::Nothing,
                _ => Received::Closed,
            };
        }
        match self.reader.read(&mut self.stream) {
            Ok(message) => Received::Message(message),
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Received::Nothing,
            Err(Error::Capacity(_)) => Received::TooLong,
            Err(_) => Received::Closed,
        }
    }

    /// Takes the socket off the tick loop's runtime, for a task of the present one to
    /// [poll](WebSocket::poll_turn), and lets it take messages of up to `max_bytes`.
    pub fn move_to_task(mut self, max_bytes: usize) -> Option<Self> {
        let socket = TcpStream::from_std(self.stream.socket.into_tcp()?.into_std().ok()?).ok()?;
        // tungstenite's own small buffer cannot be resized, and would cost many system calls.
        self.stream.socket = Box::new(BufReader::new(socket));
        self.reader.set_config(|config| {
            (config.max_frame_size, config.max_message_size) = (Some(max_bytes), Some(max_bytes));
        });
        Some(self)
    }

    /// Writes the backlog and reads for one turn. Returns what was received and the number of
    /// bytes read, as soon as there is either.
    pub fn poll_turn(&mut self, context: &Context<'_>) -> Poll<(Received, usize)> {
        self.stream.waker.clone_from(context.waker());
        self.write_backlog();
        self.mark_readable();
        self.begin_turn();
        match (self.receive(), TURN_BYTES - self.stream.turn_bytes_left) {
            (Received::Nothing, 0) => Poll::Pending,
            turn => Poll::Ready(turn),
        }
    }

    /// Sends a frame of scenes. This is where a slow reader's scenes are dropped: once its backlog
    /// is over the limit, it gets none until the backlog has drained.
    pub fn send_scenes(&mut self, frame: &[u8]) {
        self.is_behind |= self.stream.backlog.len() > self.protocol.buffer_bytes();
        if !self.is_behind {
            self.stream.send(frame);
        }
    }

    /// Sends a whole scene however long the backlog is. The client then gets every scene again.
    pub fn send_whole_scene(&mut self, frame: &[u8]) {
        self.is_behind = false;
        self.send_message(frame);
    }

    /// Sends a frame that must not be skipped.
    pub fn send_message(&mut self, frame: &[u8]) {
        if !self.is_closing {
            self.stream.send_message(frame);
        }
    }

    pub fn set_corked(&mut self, corked: bool) {
        if self.is_proxy() {
            self.stream.socket.set_proxy_corked(corked);
        } else {
            self.stream.is_corked = corked;
        }
    }

    pub fn ping(&mut self) {
        self.send_message(&frame(OpCode::Control(Control::Ping), &[]));
    }

    /// Writes as much of the backlog as the socket takes.
    pub fn write_backlog(&mut self) {
        if self.stream.backlog.is_empty() {
            return;
        }
        let backlog = std::mem::take(&mut self.stream.backlog);
        self.stream.send(&backlog);
        if self.stream.backlog.is_empty() {
            self.stream.backlog_message_bytes = 0;
            self.shut_down_if_sent();
        }
    }

    /// Sends a close frame after everything else. Reading goes on, because closing a socket with
    /// unread bytes resets it, and the client might then lose the reason.
    pub fn close(&mut self, code: CloseCode) {
        self.stream.is_corked = false;
        self.write_backlog();
        let code = match code {
            CloseCode::Refused => coding::CloseCode::Policy,
            CloseCode::GoingAway => coding::CloseCode::Away,
        };
        self.send_message(&frame(OpCode::Control(Control::Close), &u16::from(code).to_be_bytes()));
        self.is_closing = true;
        self.shut_down_if_sent();
    }

    fn shut_down_if_sent(&mut self) {
        if self.is_closing && self.stream.backlog.is_empty() {
            let _ = self.stream.poll(|socket, context| socket.poll_shutdown(context));
        }
    }
}

impl Stream {
    /// Polls the socket once. If it is not ready, it wakes `waker` when it is.
    fn poll<T>(
        &mut self,
        operation: impl FnOnce(Pin<&mut dyn Socket>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> io::Result<T> {
        match operation(Pin::new(&mut *self.socket), &mut Context::from_waker(&self.waker)) {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => Err(ErrorKind::WouldBlock.into()),
        }
    }

    fn send_message(&mut self, frame: &[u8]) {
        if !self.backlog.is_empty() {
            self.is_broken |= self.backlog_message_bytes > MAX_UNSENT_MESSAGE_BYTES;
            self.backlog_message_bytes += frame.len();
        }
        self.send(frame);
    }

    fn send(&mut self, mut bytes: &[u8]) {
        while !self.is_corked && self.backlog.is_empty() && !bytes.is_empty() && !self.is_broken {
            match self.poll(|socket, context| socket.poll_write(context, bytes)) {
                Ok(written @ 1..) => bytes = bytes.get(written..).unwrap_or_default(),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => self.is_broken = true,
            }
        }
        if !self.is_broken {
            self.backlog.extend_from_slice(bytes);
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_readable || self.turn_bytes_left == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let mut buffer = ReadBuf::new(buffer);
        let outcome = self.poll(|socket, context| socket.poll_read(context, &mut buffer));
        self.is_readable = outcome.is_ok();
        self.turn_bytes_left = self.turn_bytes_left.saturating_sub(buffer.filled().len());
        outcome.map(|()| buffer.filled().len())
    }
}

/// tungstenite writes its pongs and close frames through this.
impl Write for Stream {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        self.send_message(frames);
        Ok(frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn text_frame(text: &str) -> Vec<u8> {
    frame(OpCode::Data(Data::Text), text.as_bytes())
}

pub fn binary_frame(records: &[u8]) -> Vec<u8> {
    frame(OpCode::Data(Data::Binary), records)
}

fn frame(opcode: OpCode, payload: &[u8]) -> Vec<u8> {
    let header = FrameHeader { opcode, ..FrameHeader::default() };
    let length = payload.len() as u64;
    let mut frame = Vec::with_capacity(header.len(length) + payload.len());
    let _ = header.format(length, &mut frame);
    frame.extend_from_slice(payload);
    frame
}
