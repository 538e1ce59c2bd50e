//! Collects the reasons for the tick loop to wake.
//!
//! tokio expects a waker for each socket that is not ready. Each connection's waker only adds the
//! connection's id to a list and wakes the one task, so there is no task for each connection.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, Wake, Waker},
};

use futures_util::task::AtomicWaker;
use labcade_support::lock;

use crate::ConnectionId;

#[derive(Default)]
pub struct Wakeups {
    ready_sockets: Mutex<Vec<ConnectionId>>,
    has_messages: AtomicBool,
    tick_loop: AtomicWaker,
}

struct SocketWaker {
    connection: ConnectionId,
    wakeups: Arc<Wakeups>,
}

impl Wake for SocketWaker {
    fn wake(self: Arc<Self>) {
        lock(&self.wakeups.ready_sockets).push(self.connection);
        self.wakeups.tick_loop.wake();
    }
}

impl Wakeups {
    pub fn waker_for(self: &Arc<Self>, connection: ConnectionId) -> Waker {
        Arc::new(SocketWaker { connection, wakeups: self.clone() }).into()
    }

    /// Records that another thread has queued a message.
    pub fn note_message(&self) {
        if !self.has_messages.swap(true, Ordering::AcqRel) {
            self.tick_loop.wake();
        }
    }

    /// Returns true if a message has been queued since the last call.
    pub fn take_message_signal(&self) -> bool {
        self.has_messages.swap(false, Ordering::AcqRel)
    }

    /// Exchanges the list of ready sockets for `empty`, so that neither list is allocated again.
    pub fn take_ready_sockets(&self, empty: &mut Vec<ConnectionId>) {
        std::mem::swap(&mut *lock(&self.ready_sockets), empty);
    }

    pub fn is_empty(&self) -> bool {
        !self.has_messages.load(Ordering::Acquire) && lock(&self.ready_sockets).is_empty()
    }

    /// Is ready once a socket is ready or a message is queued.
    pub fn poll(&self, context: &Context<'_>) -> Poll<()> {
        self.tick_loop.register(context.waker());
        if self.is_empty() { Poll::Pending } else { Poll::Ready(()) }
    }
}
