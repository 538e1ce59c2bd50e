//! What carries a connection's bytes: TCP, or a simulated network.

use std::{
    io::{Read, Write},
    net::Shutdown,
};

use mio::{
    event::{Event, Source},
    net::TcpStream,
};

/// A stream that never blocks, and reports each change of its readiness once.
pub trait Socket: Read + Write + Source + Send {
    /// The peer reads to the end of what was written, and then finds the stream closed.
    fn end_writing(&mut self);
}

impl Socket for TcpStream {
    fn end_writing(&mut self) {
        let _ = self.shutdown(Shutdown::Write);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Readiness {
    pub readable: bool,
    pub writable: bool,
    pub hung_up: bool,
}

impl From<&Event> for Readiness {
    fn from(event: &Event) -> Self {
        let hung_up = event.is_read_closed() || event.is_error();
        Self { readable: event.is_readable(), writable: event.is_writable(), hung_up }
    }
}
