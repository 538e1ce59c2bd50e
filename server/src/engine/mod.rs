//! The thread that ticks. It owns every room and every WebSocket, so a tick takes no lock and
//! wakes no task: it steps each room, encodes once, frames once and writes to sockets that never
//! block. Whatever may wait on a disk or take long happens elsewhere, and reaches it through
//! [`Rooms`].

mod admission;
mod allowance;
mod audience;
pub(crate) mod clock;
mod connection;
mod control;
mod dismissal;
mod handle;
mod json_feed;
mod lane;
mod link;
mod messages;
mod naps;
mod pace;
mod rematch;
mod saving;
mod seating;
#[cfg(test)]
mod simulation;
mod socket;
mod strain;
mod table;
#[cfg(test)]
mod tests;
mod turns;

use std::{
    collections::{HashMap, VecDeque},
    io,
    sync::mpsc,
    time::Duration,
};

use mio::{Events, Poll, Token, Waker};
use prometheus_client::metrics::histogram::Histogram;
use slab::Slab;

pub(crate) use admission::Desk;
pub(crate) use audience::Audience;
pub(crate) use connection::{Connection, ConnectionId, Role, message_frame};
pub use control::{ConnectionInfo, Load, RoomInfo};
use dismissal::Dismissal;
pub use handle::Rooms;
pub(crate) use link::{Farewell, Newcomer, Protocol, text_frame};
pub(crate) use messages::INPUTS_PER_STEP;
use naps::Naps;
use pace::{Pace, TICK};
pub(crate) use seating::{NO_SEAT, SEAT_TAKEN, no_such_room};
use socket::Readiness;
pub(crate) use socket::Socket;
use strain::Strain;
pub(crate) use table::Table;

use crate::{
    cluster::{Relay, Station},
    recording::{Faults, Reels, journal::Journal},
    room::Clock,
};

const WAKER: Token = Token(usize::MAX);
const EVENTS_PER_POLL: usize = 1_024;
/// Sockets and commands get this long between ticks even when a tick is overdue.
const LEAST_TURN: Duration = Duration::from_millis(3);
/// 100 ms: a killed server loses this much input at most.
const JOURNAL_FLUSH_TICKS: Clock = 6;

type Command = Box<dyn FnOnce(&mut Engine) + Send>;

/// What the flags allow.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub connections: usize,
    pub rooms: usize,
    pub spectator_batch: u32,
}

/// The engine's end of a [`Rooms`].
pub(crate) struct Inlet {
    poll: Poll,
    commands: mpsc::Receiver<Command>,
}

/// Makes the handle, which others need before the engine can be built.
pub(crate) fn channel() -> io::Result<(Rooms, Inlet)> {
    let poll = Poll::new()?;
    let (sender, commands) = mpsc::channel();
    Ok((Rooms::new(sender, Waker::new(poll.registry(), WAKER)?), Inlet { poll, commands }))
}

/// Everything outside the engine that it hands work to.
pub(crate) struct Services {
    pub desk: Desk,
    pub journal: Journal,
    pub reels: Reels,
    pub faults: Faults,
    /// How late each tick began, in seconds.
    pub lateness: Histogram,
}

pub(crate) struct Engine {
    inlet: Inlet,
    pub services: Services,
    /// None unless it is one of a cluster.
    pub station: Option<Station>,
    pub relay: Relay,
    limits: Limits,
    pub connections: Slab<Connection>,
    connections_made: u64,
    /// Connections with something to read, in the order of their turns.
    unread: VecDeque<usize>,
    /// Lockstep players who have used this tick's share, or have scenes to read first.
    deferred: Vec<usize>,
    lockstep_time: Duration,
    pub tables: Slab<Table>,
    pub by_code: HashMap<String, usize>,
    /// For each match whose result is on its way to the store, who saw it end.
    pub awaiting_result: HashMap<String, Vec<ConnectionId>>,
    /// Players whose scenes wait for a save to be stored, and until when.
    savers: Vec<(ConnectionId, Clock)>,
    dismissals: Vec<Dismissal>,
    /// Ticks since the start.
    pub now: Clock,
    pace: Pace,
    naps: Naps,
    has_commands: bool,
    strain: Strain,
    pub all_paused: bool,
    remote_seen: bool,
    stopping: bool,
}

impl Engine {
    pub fn new(inlet: Inlet, services: Services, limits: Limits) -> Self {
        Self {
            inlet,
            services,
            station: None,
            relay: Relay::default(),
            limits,
            connections: Slab::new(),
            connections_made: 0,
            unread: VecDeque::new(),
            deferred: Vec::new(),
            lockstep_time: Duration::ZERO,
            tables: Slab::new(),
            by_code: HashMap::new(),
            awaiting_result: HashMap::new(),
            savers: Vec::new(),
            dismissals: Vec::new(),
            now: 0,
            pace: Pace::new(clock::now()),
            naps: Naps::default(),
            has_commands: false,
            strain: Strain::new(),
            all_paused: false,
            remote_seen: false,
            stopping: false,
        }
    }

    /// Makes it one of a cluster.
    pub fn take_station(&mut self, station: Station) {
        self.station = Some(station);
        // The dashboard names any node's connections by their serials, which JavaScript must hold.
        self.connections_made = rand::random::<u64>() >> 12;
    }

    /// Runs until told to stop.
    pub fn run(mut self) {
        self.pace = Pace::new(clock::now());
        let mut events = Events::with_capacity(EVENTS_PER_POLL);
        while !self.stopping {
            let wait = self.longest_wait();
            if let Err(error) = self.inlet.poll.poll(&mut events, Some(wait))
                && error.kind() != io::ErrorKind::Interrupted
            {
                tracing::error!("cannot wait for sockets: {error}");
                std::thread::sleep(TICK);
            }
            std::thread::sleep(self.wake(events.iter().map(|it| (it.token(), it.into()))));
        }
        self.shut_down();
    }

    fn longest_wait(&self) -> Duration {
        let is_idle = !self.has_commands && self.unread.is_empty();
        if is_idle { self.until_tick() } else { Duration::ZERO }
    }

    fn until_tick(&self) -> Duration {
        self.pace.due().saturating_duration_since(clock::now())
    }

    /// Serves sockets, then commands, then a tick if one is due. Says how long to nap after that.
    fn wake(&mut self, events: impl Iterator<Item = (Token, Readiness)>) -> Duration {
        let woke = clock::now();
        self.check_lease(woke);
        let lockstep_before = self.lockstep_time;
        let mut event_count = 0;
        for (token, readiness) in events {
            event_count += 1;
            match token {
                WAKER => self.has_commands = true,
                Token(slot) => self.on_readiness(slot, readiness),
            }
        }
        self.read_sockets(self.pace.due().max(woke + LEAST_TURN));
        let is_awaited = self.has_commands || !self.lockstep_time.is_zero();
        self.has_commands = self.has_commands && self.run_commands();
        let lockstep = self.lockstep_time - lockstep_before;
        if let Some(lateness) = self.pace.take_due(clock::now()) {
            self.services.lateness.observe(lateness.as_secs_f64());
            self.tick();
            self.naps.end_tick();
        }
        if self.services.journal.is_urgent() {
            self.services.journal.flush();
        }
        // Lockstep only fills time that is spare, so it is no strain.
        self.strain.add_work((clock::now() - woke).saturating_sub(lockstep));
        if self.unread.is_empty() && (1..EVENTS_PER_POLL).contains(&event_count) {
            return self.naps.after_wake(is_awaited, self.until_tick());
        }
        Duration::ZERO
    }

    /// Says whether some may be left.
    fn run_commands(&mut self) -> bool {
        let until = self.pace.due().max(clock::now() + LEAST_TURN);
        while let Ok(command) = self.inlet.commands.try_recv() {
            command(self);
            if clock::now() >= until {
                return true;
            }
        }
        false
    }

    /// Every room's players are served before any spectator.
    fn tick(&mut self) {
        self.now += 1;
        self.check_lease(clock::now());
        self.release_savers();
        self.complete_dismissals();
        for key in 0..self.tables.capacity() {
            self.tick_table(key);
        }
        let batch = self.spectator_batch();
        for (key, table) in &mut self.tables {
            let encoder = &table.live.encoder;
            // JSON's cost is in its bytes, so under strain its spectators miss scenes.
            if (self.now + key as Clock).is_multiple_of(self.strain.batch_factor().into()) {
                table.audience.serve_json_spectators(encoder, self.now, &mut self.connections);
            }
            table.audience.serve_spectators(encoder, self.now, batch, &mut self.connections);
        }
        self.tick_mirrors(batch);
        self.sweep();
        if self.now.is_multiple_of(JOURNAL_FLUSH_TICKS) {
            self.services.journal.flush();
        }
        self.strain.end_tick();
        self.lockstep_time = Duration::ZERO;
        self.unread.extend(self.deferred.drain(..));
    }

    fn spectator_batch(&self) -> u32 {
        self.limits.spectator_batch * self.strain.batch_factor()
    }

    /// Leaves every match in the journal, exactly where it stands, for the next start.
    fn shut_down(mut self) {
        for (_, table) in &mut self.tables {
            table.audience.flush(&table.live.encoder, &mut self.connections);
            table.checkpoint(&mut self.services.journal);
            table.audience.outlet.iter().for_each(|outlet| outlet.move_away());
        }
        for (_, connection) in &mut self.connections {
            connection.link.close(Farewell::GoingAway);
        }
    }
}
