//! One WebSocket that never blocks. tungstenite reads it; frames, which many share, are written as
//! they are.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::SocketAddr,
};

use tokio_tungstenite::tungstenite::{
    Error, Message,
    protocol::{
        Role, WebSocketConfig, WebSocketContext,
        frame::{
            FrameHeader,
            coding::{CloseCode, Control, Data, OpCode},
        },
    },
};

use super::socket::Socket;

pub const MAX_MESSAGE_BYTES: usize = 4_096;
/// Holds several key edges. It grows for a longer message.
const READ_BUFFER_BYTES: usize = 512;
/// What one connection may send in its turn, so that endless fragments hold up no tick.
const TURN_BYTES: usize = 8 << 10;
/// Messages that must not be missed, waiting for a reader who has stopped. Past this it is cut off.
const MAX_UNSENT_MESSAGE_BYTES: usize = 256 << 10;

/// How a client gets its scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Binary,
    Json,
}

impl Protocol {
    /// The size of the kernel's buffer, and again of our backlog. Both are small, since they hide
    /// a slow reader: a few seconds of a busy match in binary, half a second in JSON.
    pub fn buffer_bytes(self) -> usize {
        match self {
            Self::Binary => 16 << 10,
            Self::Json => 64 << 10,
        }
    }
}

/// A socket whose handshake is done.
pub struct Newcomer {
    pub socket: std::net::TcpStream,
    pub address: SocketAddr,
    /// What was read past the handshake.
    pub early_bytes: Vec<u8>,
    /// None if it offered only subprotocols that are unknown.
    pub protocol: Option<Protocol>,
}

/// Why the server closes a socket.
#[derive(Clone, Copy)]
pub enum Farewell {
    /// An `error` message has given the reason.
    Refused,
    GoingAway,
}

/// What reading gave.
pub enum Received {
    Message(Message),
    /// Nothing more for now.
    Nothing,
    TooLong,
    /// It is closed, or is no WebSocket.
    Gone,
}

pub struct Link {
    pub protocol: Protocol,
    wire: Wire,
    reader: WebSocketContext,
    /// It has missed scenes, and needs a whole one when it has caught up.
    pub behind: bool,
    closing: bool,
}

struct Wire {
    socket: Box<dyn Socket>,
    unsent: Vec<u8>,
    unsent_message_bytes: usize,
    readable: bool,
    /// The peer has stopped sending, so a short read does not mean that all has been read.
    hung_up: bool,
    turn_bytes: usize,
    /// Nothing is written for now.
    corked: bool,
    broken: bool,
}

impl Link {
    pub fn new(socket: Box<dyn Socket>, early_bytes: Vec<u8>, protocol: Protocol) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_write_buffer_size(MAX_MESSAGE_BYTES)
            .max_frame_size(Some(MAX_MESSAGE_BYTES))
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        let wire = Wire {
            socket,
            unsent: Vec::new(),
            unsent_message_bytes: 0,
            readable: true,
            hung_up: false,
            turn_bytes: 0,
            corked: false,
            broken: false,
        };
        let reader = WebSocketContext::from_partially_read(early_bytes, Role::Server, Some(config));
        Self { protocol, wire, reader, behind: false, closing: false }
    }

    pub fn socket(&mut self) -> &mut dyn Socket {
        &mut *self.wire.socket
    }

    pub fn mark_readable(&mut self, hung_up: bool) {
        self.wire.readable = true;
        self.wire.hung_up |= hung_up;
    }

    pub fn begin_turn(&mut self) {
        self.wire.turn_bytes = TURN_BYTES;
    }

    /// Whether the turn ended with bytes left to read.
    pub fn has_more(&self) -> bool {
        self.wire.readable
    }

    pub fn has_backlog(&self) -> bool {
        !self.wire.unsent.is_empty() && !self.wire.broken
    }

    pub fn is_broken(&self) -> bool {
        self.wire.broken
    }

    /// Pings and a close are answered here.
    pub fn receive(&mut self) -> Received {
        if self.closing {
            return self.discard();
        }
        match self.reader.read(&mut self.wire) {
            Ok(message) => Received::Message(message),
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Received::Nothing,
            Err(Error::Capacity(_)) => Received::TooLong,
            Err(_) => Received::Gone,
        }
    }

    /// Sends a frame of scenes, unless the reader is too far behind.
    pub fn send_scenes(&mut self, frame: &[u8]) {
        self.behind |= self.wire.unsent.len() > self.protocol.buffer_bytes();
        if !self.behind {
            self.wire.send(frame);
        }
    }

    /// Sends a whole scene however far behind the reader is, which then is behind no more.
    pub fn send_whole_scene(&mut self, frame: &[u8]) {
        self.behind = false;
        self.send_message(frame);
    }

    /// Sends a frame that must not be missed.
    pub fn send_message(&mut self, frame: &[u8]) {
        if !self.closing {
            self.wire.send_message(frame);
        }
    }

    /// While it is corked, all that is sent joins the backlog.
    pub fn set_corked(&mut self, corked: bool) {
        self.wire.corked = corked;
    }

    pub fn ping(&mut self) {
        self.send_message(&frame(OpCode::Control(Control::Ping), &[]));
    }

    /// Writes what it can of the backlog, and says whether a reader who was behind has caught up.
    pub fn drain(&mut self) -> bool {
        if self.wire.unsent.is_empty() {
            return false;
        }
        let unsent = std::mem::take(&mut self.wire.unsent);
        self.wire.send(&unsent);
        if !self.wire.unsent.is_empty() {
            return false;
        }
        self.wire.unsent_message_bytes = 0;
        self.end_if_sent();
        self.behind
    }

    /// Sends a close frame after all else. Reading goes on, since closing a socket with unread
    /// bytes resets it, and the client might lose the reason.
    pub fn close(&mut self, farewell: Farewell) {
        self.set_corked(false);
        self.drain();
        let code = match farewell {
            Farewell::Refused => CloseCode::Policy,
            Farewell::GoingAway => CloseCode::Away,
        };
        self.send_message(&frame(OpCode::Control(Control::Close), &u16::from(code).to_be_bytes()));
        self.closing = true;
        self.end_if_sent();
    }

    fn end_if_sent(&mut self) {
        if self.closing && self.wire.unsent.is_empty() {
            self.wire.socket.end_writing();
        }
    }

    fn discard(&mut self) -> Received {
        match io::copy(&mut self.wire, &mut io::sink()) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Received::Nothing,
            _ => Received::Gone,
        }
    }
}

impl Wire {
    fn send_message(&mut self, frame: &[u8]) {
        if !self.unsent.is_empty() {
            self.broken |= self.unsent_message_bytes > MAX_UNSENT_MESSAGE_BYTES;
            self.unsent_message_bytes += frame.len();
        }
        self.send(frame);
    }

    fn send(&mut self, mut bytes: &[u8]) {
        while !self.corked && self.unsent.is_empty() && !bytes.is_empty() && !self.broken {
            match self.socket.write(bytes) {
                Ok(written @ 1..) => bytes = bytes.get(written..).unwrap_or_default(),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => self.broken = true,
            }
        }
        if !self.broken {
            self.unsent.extend_from_slice(bytes);
        }
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.readable || self.turn_bytes == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let read = self.socket.read(buffer).inspect_err(|_| self.readable = false)?;
        self.turn_bytes = self.turn_bytes.saturating_sub(read);
        // With epoll and kqueue, a short read saves the call that would only say "would block".
        self.readable = read == buffer.len() || self.hung_up || !cfg!(unix);
        Ok(read)
    }
}

/// For tungstenite's own pongs and closes.
impl Write for Wire {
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
