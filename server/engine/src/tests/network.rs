//! Simulates TCP, as far as the engine and its clients can tell it apart from the real thing.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind, Read, Write},
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard},
    task::{Context, Poll, Waker},
    time::{Duration, Instant},
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::{
    ConnectionId, Socket,
    clock::{self, SIMULATED},
};

/// The simulated time that the server spends on a system call, and on each byte that it reads.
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
    /// The number of bytes that are written and not yet read.
    bytes: usize,
    ends_at: Option<Instant>,
    has_ended: bool,
}

impl Pipe {
    fn put(&mut self, bytes: &[u8], arrival: Instant) {
        self.bytes += bytes.len();
        self.in_flight.push_back((arrival, bytes.into()));
    }

    /// Moves what is due to the receiver, and returns true if anything came.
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
pub struct Link(Arc<Mutex<State>>);

pub struct State {
    pub delay: Duration,
    /// Nothing gets through until then, and nothing is lost.
    pub cut_until: Instant,
    /// The client has asked for a room, which another thread will decide.
    pub is_asking: bool,
    /// The number of bytes that the kernels can hold for the client.
    capacity: usize,
    up: Pipe,
    down: Pipe,
    /// The engine's id for the connection, until the engine drops it.
    pub connection: Option<ConnectionId>,
    waiting_to_read: Option<Waker>,
    waiting_to_write: Option<Waker>,
}

impl Link {
    pub fn new(delay: Duration, capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            delay,
            cut_until: clock::now(),
            is_asking: false,
            capacity,
            up: Pipe::default(),
            down: Pipe::default(),
            connection: None,
            waiting_to_read: None,
            waiting_to_write: None,
        })))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        labcade_support::lock(&self.0)
    }

    pub fn connection(&self) -> Option<ConnectionId> {
        self.state().connection
    }

    /// Delivers what is due to the server, and wakes it as tokio would. Only one request for a
    /// room arrives at a time, so that threads cannot reorder the answers.
    pub fn deliver(&self, now: Instant, may_ask: &mut bool) {
        let state = &mut *self.state();
        if now < state.cut_until || state.connection.is_none() {
            return;
        }
        let readable = (!state.is_asking || *may_ask) && state.up.deliver(now);
        if readable && state.is_asking {
            (*may_ask, state.is_asking) = (false, !state.up.in_flight.is_empty());
        }
        let writable = state.down.bytes <= state.capacity / 2;
        let readers = state.waiting_to_read.take_if(|_| readable).into_iter();
        readers.chain(state.waiting_to_write.take_if(|_| writable)).for_each(Waker::wake);
    }
}

pub struct ServerEnd(pub Link);

impl Socket for ServerEnd {}

impl ServerEnd {
    fn end_writing(&self) {
        let state = &mut *self.0.state();
        state.down.ends_at.get_or_insert(clock::now() + state.delay);
    }
}

impl AsyncRead for ServerEnd {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let state = &mut *self.0.state();
        // tokio knows without a system call that there is nothing to read.
        let Ok(read) = state.up.take(buffer.initialize_unfilled()) else {
            state.waiting_to_read = Some(context.waker().clone());
            return Poll::Pending;
        };
        buffer.advance(read);
        spend(CALL_COST + BYTE_COST * read as u32);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for ServerEnd {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        spend(CALL_COST);
        let state = &mut *self.0.state();
        if state.up.has_ended || state.down.ends_at.is_some() {
            return Poll::Ready(Err(ErrorKind::BrokenPipe.into()));
        }
        let fitting = &bytes[..bytes.len().min(state.capacity - state.down.bytes)];
        if fitting.is_empty() {
            state.waiting_to_write = Some(context.waker().clone());
            return Poll::Pending;
        }
        state.down.put(fitting, clock::now() + state.delay);
        Poll::Ready(Ok(fitting.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.end_writing();
        Poll::Ready(Ok(()))
    }
}

impl Drop for ServerEnd {
    fn drop(&mut self) {
        self.end_writing();
        self.0.state().connection = None;
    }
}

pub struct ClientEnd(pub Link);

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
