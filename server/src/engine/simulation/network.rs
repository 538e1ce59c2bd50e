//! TCP as the engine and its clients can tell it, in simulated time.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind, Read, Write},
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use mio::{Interest, Registry, Token, event::Source};

use crate::engine::{
    clock::{self, SIMULATED},
    socket::{Readiness, Socket},
};

/// What the server is charged for a system call, and for each byte that it reads.
const CALL_COST: Duration = Duration::from_micros(5);
const BYTE_COST: Duration = Duration::from_nanos(100);

pub fn spend(time: Duration) {
    SIMULATED.set(Some(clock::now() + time));
}

/// One direction of a connection.
#[derive(Default)]
struct Pipe {
    in_flight: VecDeque<(Instant, Vec<u8>)>,
    arrived: VecDeque<u8>,
    /// Written and not yet read.
    bytes: usize,
    ends_at: Option<Instant>,
    has_ended: bool,
}

impl Pipe {
    fn put(&mut self, bytes: &[u8], arrival: Instant) {
        self.bytes += bytes.len();
        self.in_flight.push_back((arrival, bytes.into()));
    }

    /// Says whether anything came.
    fn deliver(&mut self, now: Instant) -> bool {
        let before = (self.arrived.len(), self.has_ended);
        while let Some((_, bytes)) = self.in_flight.pop_front_if(|(arrival, _)| *arrival <= now) {
            self.arrived.extend(bytes);
        }
        self.has_ended |= self.in_flight.is_empty() && self.ends_at.is_some_and(|end| end <= now);
        before != (self.arrived.len(), self.has_ended)
    }

    fn take(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.arrived.is_empty() && !self.has_ended {
            return Err(ErrorKind::WouldBlock.into());
        }
        // Like the kernel, and unlike a ring buffer, it fills the buffer if it can.
        self.arrived.make_contiguous();
        self.arrived.read(buffer).inspect(|read| self.bytes -= read)
    }
}

/// A connection, which both ends share.
#[derive(Clone)]
pub struct Cable(Arc<Mutex<State>>);

pub struct State {
    pub delay: Duration,
    /// Nothing gets through until then, and nothing is lost.
    pub cut_until: Instant,
    /// The client has asked for a room, which another thread will decide.
    pub is_asking: bool,
    /// How much the kernels hold for the client.
    capacity: usize,
    up: Pipe,
    down: Pipe,
    /// None once the server has let go of it.
    token: Option<Token>,
    is_write_blocked: bool,
}

impl Cable {
    pub fn new(delay: Duration, capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            delay,
            cut_until: clock::now(),
            is_asking: false,
            capacity,
            up: Pipe::default(),
            down: Pipe::default(),
            token: None,
            is_write_blocked: false,
        })))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        crate::sync::lock(&self.0)
    }

    /// Its place among the engine's connections, while it has one.
    pub fn slot(&self) -> Option<usize> {
        self.state().token.map(|token| token.0)
    }

    /// Moves what is due, and gives the event that epoll would. Only one request for a room
    /// arrives at a time, so that threads cannot reorder the answers.
    pub fn poll(&self, now: Instant, may_ask: &mut bool) -> Option<(Token, Readiness)> {
        let state = &mut *self.state();
        if now < state.cut_until {
            return None;
        }
        let token = state.token?;
        let readable = (!state.is_asking || *may_ask) && state.up.deliver(now);
        if readable && state.is_asking {
            (*may_ask, state.is_asking) = (false, !state.up.in_flight.is_empty());
        }
        let writable = state.is_write_blocked && state.down.bytes <= state.capacity / 2;
        state.is_write_blocked &= !writable;
        let hung_up = state.up.has_ended;
        (readable || writable).then_some((token, Readiness { readable, writable, hung_up }))
    }
}

pub struct ServerEnd(pub Cable);

impl Read for ServerEnd {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        spend(CALL_COST);
        self.0.state().up.take(buffer).inspect(|&read| spend(BYTE_COST * read as u32))
    }
}

impl Write for ServerEnd {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        spend(CALL_COST);
        let state = &mut *self.0.state();
        if state.up.has_ended || state.down.ends_at.is_some() {
            return Err(ErrorKind::BrokenPipe.into());
        }
        let fitting = &bytes[..bytes.len().min(state.capacity - state.down.bytes)];
        state.is_write_blocked |= fitting.len() < bytes.len();
        if fitting.is_empty() {
            return Err(ErrorKind::WouldBlock.into());
        }
        state.down.put(fitting, clock::now() + state.delay);
        Ok(fitting.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Source for ServerEnd {
    fn register(&mut self, _: &Registry, token: Token, _: Interest) -> io::Result<()> {
        self.0.state().token = Some(token);
        Ok(())
    }

    fn reregister(&mut self, registry: &Registry, token: Token, to: Interest) -> io::Result<()> {
        self.register(registry, token, to)
    }

    fn deregister(&mut self, _: &Registry) -> io::Result<()> {
        Ok(())
    }
}

impl Socket for ServerEnd {
    fn end_writing(&mut self) {
        let state = &mut *self.0.state();
        state.down.ends_at.get_or_insert(clock::now() + state.delay);
    }
}

impl Drop for ServerEnd {
    fn drop(&mut self) {
        self.end_writing();
        self.0.state().token = None;
    }
}

pub struct ClientEnd(pub Cable);

impl Read for ClientEnd {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (state, now) = (&mut *self.0.state(), clock::now());
        if now >= state.cut_until {
            state.down.deliver(now);
        }
        state.down.take(buffer)
    }
}

impl Write for ClientEnd {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let state = &mut *self.0.state();
        state.up.put(bytes, clock::now() + state.delay);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for ClientEnd {
    fn drop(&mut self) {
        let state = &mut *self.0.state();
        state.up.ends_at = Some(clock::now() + state.delay);
    }
}
