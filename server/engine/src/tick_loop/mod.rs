//! The loop that serves sockets, then other threads' messages, then a tick when one is due.
//!
//! It is the only task of a single-threaded tokio runtime, which supplies its sockets and timer.

mod coalescer;
mod reader;
mod scheduler;
mod wakeups;

use std::{
    future::poll_fn,
    io,
    pin::{Pin, pin},
    task::Poll,
    thread::{self, JoinHandle},
    time::Duration,
};

use labcade_support::spawn;
use tokio::{
    runtime::Builder,
    task::{unconstrained, yield_now},
    time::{Sleep, sleep},
};

use coalescer::ReadCoalescer;
use reader::SocketReader;
pub(crate) use scheduler::TickCounters;
use scheduler::TickScheduler;
pub(crate) use wakeups::Wakeups;

use crate::{
    CommandReceiver, ConnectionId, Engine, EngineConfig, Extension, Services, clock,
    handle::Message,
};

/// tokio reports at most this many ready sockets at a time.
const EVENTS_PER_POLL: usize = 1_024;
/// Sockets and messages each get this long between ticks, even when a tick is overdue.
const MIN_TURN: Duration = Duration::from_millis(3);

/// Drives an [`Engine`] at 60 ticks a second.
pub struct TickLoop {
    /// The engine, which may be given recovered matches before the loop starts.
    pub engine: Engine,
    pub(crate) receiver: CommandReceiver,
    pub(crate) scheduler: TickScheduler,
    pub(crate) reader: SocketReader,
    coalescer: ReadCoalescer,
    extension: Option<Box<dyn Extension>>,
    record_lateness: Box<dyn Fn(Duration) + Send>,
    ready_sockets: Vec<ConnectionId>,
    has_messages: bool,
}

impl TickLoop {
    /// Makes a loop with no rooms. It calls `record_lateness` with how late each tick began.
    pub fn new(
        config: EngineConfig,
        services: Services,
        receiver: CommandReceiver,
        extension: Option<Box<dyn Extension>>,
        record_lateness: impl Fn(Duration) + Send + 'static,
    ) -> Self {
        let mut engine = Engine::new(config, services, receiver.wakeups.clone());
        if extension.is_some() {
            engine.extension_events = Some(Default::default());
            // No room plays until the extension says that it may.
            engine.stall_all();
        }
        Self {
            engine,
            receiver,
            scheduler: TickScheduler::new(clock::now()),
            reader: SocketReader::default(),
            coalescer: ReadCoalescer::default(),
            extension,
            record_lateness: Box::new(record_lateness),
            ready_sockets: Vec::new(),
            has_messages: false,
        }
    }

    /// Starts the loop's thread, which runs until [`EngineHandle::stop`](crate::EngineHandle::stop).
    ///
    /// # Errors
    /// If the system has no thread or file descriptor to give.
    pub fn spawn(self) -> io::Result<JoinHandle<()>> {
        let mut builder = Builder::new_current_thread();
        let runtime = builder.enable_all().max_io_events_per_tick(EVENTS_PER_POLL).build()?;
        // Waking a spawned task costs no system call, whereas waking `block_on`'s own future does.
        // The loop shares its thread with no other task, so it needs no budget either.
        let task = runtime.spawn(unconstrained(self.run()));
        spawn("tick", move || drop(runtime.block_on(task)))
    }

    async fn run(mut self) {
        self.scheduler = TickScheduler::new(clock::now());
        let mut timer = pin!(sleep(Duration::ZERO));
        while !self.engine.is_stopping {
            self.wait(timer.as_mut()).await;
            // Blocking the thread is the point of this pause: it keeps sockets from waking it.
            thread::sleep(self.work());
        }
        self.engine.shut_down();
    }

    /// Waits for a socket, a message or the next tick. Even with work in hand, it lets tokio look
    /// at the sockets once.
    async fn wait(&mut self, mut timer: Pin<&mut Sleep>) {
        if self.longest_wait().is_zero() || !self.receiver.wakeups.is_empty() {
            return yield_now().await;
        }
        let due = self.scheduler.due().into();
        if timer.deadline() != due {
            timer.as_mut().reset(due);
        }
        poll_fn(|context| match self.receiver.wakeups.poll(context) {
            Poll::Ready(()) => Poll::Ready(()),
            Poll::Pending => timer.as_mut().poll(context),
        })
        .await;
    }

    pub(crate) fn longest_wait(&self) -> Duration {
        let is_idle = !self.has_messages && self.engine.connections.unread.is_empty();
        if is_idle { self.time_to_tick() } else { Duration::ZERO }
    }

    /// Does all the work that is ready, and returns how long to ignore the sockets afterwards.
    pub(crate) fn work(&mut self) -> Duration {
        let (began, lockstep_time_before) = (clock::now(), self.reader.lockstep_time);
        self.with_extension(|extension, engine| extension.before_work(engine));

        let has_new_messages = self.receiver.wakeups.take_message_signal();
        self.has_messages |= has_new_messages;
        self.receiver.wakeups.take_ready_sockets(&mut self.ready_sockets);
        let wakeups = self.ready_sockets.len() + usize::from(has_new_messages);
        self.ready_sockets.drain(..).for_each(|id| self.engine.handle_ready(id));
        self.reader.read(&mut self.engine, self.scheduler.due().max(began + MIN_TURN));
        self.deliver_extension_events();

        let is_awaited = self.has_messages || !self.reader.lockstep_time.is_zero();
        if self.has_messages {
            self.receive_messages();
        }
        let lockstep_time = self.reader.lockstep_time - lockstep_time_before;
        if let Some(lateness) = self.scheduler.take_due(clock::now()) {
            (self.record_lateness)(lateness);
            self.tick();
        }
        if self.engine.services.journal.is_urgent() {
            self.engine.flush_journal();
        }
        // Lockstep only uses time that is spare, so it does not count as load.
        self.engine.shedder.add_work((clock::now() - began).saturating_sub(lockstep_time));
        if self.engine.connections.unread.is_empty() && (1..EVENTS_PER_POLL).contains(&wakeups) {
            return self.coalescer.pause_after_wakeup(is_awaited, self.time_to_tick());
        }
        Duration::ZERO
    }

    pub(crate) fn tick(&mut self) {
        self.engine.tick_counters = self.scheduler.counters;
        self.with_extension(|extension, engine| extension.before_work(engine));
        self.engine.tick();
        self.with_extension(|extension, engine| extension.after_tick(engine));
        self.reader.end_tick(&mut self.engine.connections);
        self.coalescer.end_tick();
    }

    /// Handles queued messages until there are none or the next tick is due.
    fn receive_messages(&mut self) {
        let deadline = self.scheduler.due().max(clock::now() + MIN_TURN);
        while let Ok(message) = self.receiver.messages.try_recv() {
            if let Message::WakeExtension = message {
                self.with_extension(|extension, engine| extension.handle_message(engine));
            } else {
                self.engine.receive(message);
                self.deliver_extension_events();
            }
            if clock::now() >= deadline {
                return;
            }
        }
        self.has_messages = false;
    }

    /// Calls the extension, if there is one. It first gets the events that came before the call,
    /// and then those that the call caused.
    fn with_extension(&mut self, call: impl FnOnce(&mut dyn Extension, &mut Engine)) {
        self.deliver_extension_events();
        if let Some(extension) = &mut self.extension {
            call(&mut **extension, &mut self.engine);
            self.deliver_extension_events();
        }
    }

    fn deliver_extension_events(&mut self) {
        while let Some(extension) = &mut self.extension
            && let Some(event) = self.engine.extension_events.as_mut().and_then(|it| it.pop_front())
        {
            extension.handle_event(&mut self.engine, event);
        }
    }

    fn time_to_tick(&self) -> Duration {
        self.scheduler.due().saturating_duration_since(clock::now())
    }
}
