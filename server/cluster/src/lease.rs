//! Lets the engine play only while this node's lease holds. The tick loop reads the clock itself,
//! so even a process that was frozen plays no tick of a room that may have moved.

use std::time::{Duration, Instant};

use labcade_engine::{ConnectionId, Engine, clock};
use labcade_support::timeout;
use tokio::sync::mpsc;

use crate::rooms::JournalWork;

const OUTAGE_NOTICE: &str = "The servers have lost touch with each other. Matches are paused, and \
     will go on by themselves.";
/// A node cannot tell whether NATS is away or it alone is cut off. After this long it sends its
/// clients back to the balancer, well before other nodes would free their seats.
const RECONNECT_AFTER: Duration = Duration::from_secs(20);

/// What the tick loop does once a room's journal has taken an append. That proves that the room
/// was still this node's.
pub enum AfterAppend {
    /// The welcome that is held back on this connection may go, as its seat is safe.
    Uncork(ConnectionId),
    /// The room with this code may play, unless the lease has lapsed again since it had `lapses`.
    Resume { code: String, lapses: u64 },
}

pub struct Lease {
    journal: mpsc::UnboundedSender<JournalWork>,
    /// This is `None` before the first heartbeat, and while the lease has lapsed.
    ends: Option<Instant>,
    lapses: u64,
    /// When the clients are next told to reconnect, while the lease has lapsed.
    reconnect_at: Option<Instant>,
}

impl Lease {
    pub fn new(journal: mpsc::UnboundedSender<JournalWork>) -> Self {
        Self { journal, ends: None, lapses: 0, reconnect_at: None }
    }

    /// Stalls every room if the lease has just run out, and sends clients away if that lasts.
    pub fn check(&mut self, engine: &mut Engine) {
        if self.ends.take_if(|ends| clock::now() >= *ends).is_some() {
            self.lapses += 1;
            engine.stall_all();
            engine.notify_all(OUTAGE_NOTICE.into());
            self.reconnect_at = Some(clock::now() + timeout(RECONNECT_AFTER));
        } else if self.reconnect_at.is_some_and(|at| clock::now() >= at) {
            engine.ask_all_to_reconnect();
            self.reconnect_at = Some(clock::now() + timeout(RECONNECT_AFTER));
        }
    }

    pub fn renew(&mut self, engine: &mut Engine, ends: Instant) {
        self.check(engine);
        if clock::now() >= ends {
            return;
        }
        (self.ends, self.reconnect_at) = (Some(ends), None);
        engine.stop_stalling_new_rooms();
        let stalled = engine.rooms.local().filter(|(_, running)| running.state.is_stalled());
        for code in Vec::from_iter(stalled.map(|(room, _)| room.code.clone())) {
            self.resume_if_still_owned(engine, code);
        }
    }

    /// Has a stalled room go on, once an append has shown that it is still this node's.
    pub fn resume_if_still_owned(&self, engine: &mut Engine, code: String) {
        let resume = AfterAppend::Resume { code: code.clone(), lapses: self.lapses };
        self.after_append(engine, code, resume);
    }

    /// Has `action` come back once all that a room has journaled so far is in JetStream.
    pub fn after_append(&self, engine: &mut Engine, code: String, action: AfterAppend) {
        engine.flush_journal();
        let _ = self.journal.send(JournalWork::Confirm(code, action));
    }

    pub fn handle_appended(&self, engine: &mut Engine, action: AfterAppend) {
        match action {
            AfterAppend::Uncork(connection) => engine.set_corked(connection, false),
            AfterAppend::Resume { code, lapses } => {
                let has_held = lapses == self.lapses && self.ends.is_some();
                if let Some(room) = engine.rooms.find_local(&code).filter(|_| has_held) {
                    engine.set_stalled(room, false);
                }
            }
        }
    }

    /// Drops a room that another node has taken. Its clients reconnect, and are relayed there.
    pub fn give_up_room(&self, engine: &mut Engine, code: String) {
        if let Some(room) = engine.rooms.find_local(&code) {
            engine.give_up_room(room);
        }
        engine.flush_journal();
        let _ = self.journal.send(JournalWork::Forget(code));
    }
}
