//! Wraps a socket with the delay and jitter that the network panel can add.

use std::collections::VecDeque;

use labcade_shared::timeline::Seconds;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::Serialize;

use crate::{Socket, SocketEvent};

/// The most delay, and the most jitter, that can be added each way. With more, the session would
/// take the network for dead.
const MAX_ADDED: Seconds = 0.5;

/// The artificial delay that is added to each message, in each direction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Impairment {
    pub delay: Seconds,
    /// The most extra delay, which is chosen at random for each message.
    pub jitter: Seconds,
}

pub(super) struct DelayedSocket {
    socket: Box<dyn Socket>,
    outbound: DelayQueue<String>,
    inbound: DelayQueue<SocketEvent>,
}

impl DelayedSocket {
    pub fn new(socket: Box<dyn Socket>, seed: u64) -> Self {
        Self { socket, outbound: DelayQueue::new(seed), inbound: DelayQueue::new(!seed) }
    }

    pub fn send(&mut self, message: &impl Serialize, added: Impairment, now: Seconds) {
        if let Ok(text) = serde_json::to_string(message) {
            self.outbound.push(text, added, now);
        }
        self.flush(now);
    }

    /// Sends the messages that are due by `now`.
    pub fn flush(&mut self, now: Seconds) {
        while let Some((_, text)) = self.outbound.pop(now) {
            self.socket.send(&text);
        }
    }

    /// Returns the next event, and when it arrived.
    pub fn poll(&mut self, added: Impairment, now: Seconds) -> Option<(Seconds, SocketEvent)> {
        loop {
            if let Some(due) = self.inbound.pop(now) {
                return Some(due);
            }
            let (event, waited) = self.socket.poll()?;
            self.inbound.push(event, added, now - waited.max(0.0));
        }
    }
}

/// Delays items while keeping their order, as TCP would.
struct DelayQueue<T> {
    queue: VecDeque<(Seconds, T)>,
    rng: Pcg32,
}

impl<T> DelayQueue<T> {
    fn new(seed: u64) -> Self {
        Self { queue: VecDeque::new(), rng: Pcg32::seed_from_u64(seed) }
    }

    fn push(&mut self, item: T, added: Impairment, now: Seconds) {
        let [delay, jitter] = [added.delay, added.jitter].map(|it| it.clamp(0.0, MAX_ADDED));
        let due = now + delay + jitter * self.rng.random::<f64>();
        self.queue.push_back((self.queue.back().map_or(due, |(last, _)| due.max(*last)), item));
    }

    fn pop(&mut self, now: Seconds) -> Option<(Seconds, T)> {
        self.queue.pop_front_if(|(due, _)| *due <= now)
    }
}
