//! The cluster's part on the tick loop's thread, and the messages that its tasks send there.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, mpsc},
    time::Instant,
};

use labcade_engine::{Command, Engine, EngineHandle, Extension, ExtensionEvent, RoomId};
use labcade_match::{Event, journal::Recovered};
use labcade_support::lock;
use tokio::sync::oneshot;

use crate::{
    Result,
    lease::{AfterAppend, Lease},
    membership::LastHeard,
    relay::{MirrorId, Relay, RelayCall, RelayHost, StreamUpdate},
    rooms::RecentCommands,
};

/// Everything that the cluster's tasks can send to the tick loop. Rooms are named by their codes.
pub enum TickMessage {
    /// A heartbeat was stored, so the lease lasts until this moment.
    RenewLease(Instant),
    /// A room's journal has taken an append.
    Appended(AfterAppend),
    /// A room's journal has taken no append for as long as a lease lasts.
    StallRoom(String),
    /// Another node has appended to a room's journal.
    RoomLost(String),
    /// These matches are now this node's. The map says when each room's last owner was heard.
    TakeOver(Vec<Recovered>, Arc<HashMap<String, LastHeard>>),
    /// Another node has a request about one of this node's rooms.
    RelayCall(RelayCall),
    /// There is news of a room that this node relays.
    Stream(MirrorId, StreamUpdate),
}

/// A message, with a channel that is answered once the message has been handled.
type Envelope = (TickMessage, Option<oneshot::Sender<()>>);

#[derive(Clone)]
pub struct TickSender {
    pub engine: EngineHandle,
    messages: mpsc::Sender<Envelope>,
}

pub struct TickReceiver(mpsc::Receiver<Envelope>);

pub fn channel(engine: EngineHandle) -> (TickSender, TickReceiver) {
    let (messages, receiver) = mpsc::channel();
    (TickSender { engine, messages }, TickReceiver(receiver))
}

impl TickSender {
    pub fn send(&self, message: TickMessage) {
        self.post((message, None));
    }

    /// Sends a message, and waits until it has been handled. It fails if the engine has stopped.
    pub async fn send_and_wait(&self, message: TickMessage) -> Result<()> {
        let (done, handled) = oneshot::channel();
        self.post((message, Some(done)));
        Ok(handled.await?)
    }

    fn post(&self, envelope: Envelope) {
        if self.messages.send(envelope).is_ok() {
            self.engine.wake_extension();
        }
    }
}

pub struct ClusterExtension {
    pub messages: TickReceiver,
    pub lease: Lease,
    pub relay: Relay,
    pub host: RelayHost,
    pub recent_commands: Arc<Mutex<RecentCommands>>,
}

impl Extension for ClusterExtension {
    fn before_work(&mut self, engine: &mut Engine) {
        self.lease.check(engine);
    }

    fn after_tick(&mut self, engine: &mut Engine) {
        self.relay.tick(engine);
    }

    fn handle_message(&mut self, engine: &mut Engine) {
        let Ok((message, done)) = self.messages.0.try_recv() else { return };
        match message {
            TickMessage::RenewLease(ends) => {
                self.lease.renew(engine, ends);
                self.host.forget_silent_relays(engine);
            }
            TickMessage::Appended(action) => self.lease.handle_appended(engine, action),
            TickMessage::StallRoom(code) => {
                if let Some(room) = engine.rooms.find_local(&code) {
                    engine.set_stalled(room, true);
                }
            }
            TickMessage::RoomLost(code) => self.lease.give_up_room(engine, code),
            TickMessage::TakeOver(recovered, owners) => self.take_over(engine, recovered, &owners),
            TickMessage::RelayCall(call) => self.host.handle_call(engine, call),
            TickMessage::Stream(mirror, update) => self.relay.handle_update(engine, mirror, update),
        }
        if let Some(done) = done {
            let _ = done.send(());
        }
    }

    fn handle_event(&mut self, engine: &mut Engine, event: ExtensionEvent) {
        match event {
            ExtensionEvent::RoomWanted { connection, code, request } => {
                self.relay.request_room(engine, connection, code, request);
            }
            ExtensionEvent::RemoteMessage { connection, room, message } => {
                self.relay.forward(engine, connection, room, message);
            }
            ExtensionEvent::RemoteNote { connection, room, text } => {
                self.relay.forward_note(connection, room, text);
            }
            ExtensionEvent::RemotePlayerLeft { connection, room } => {
                self.relay.remove_player(connection, room);
            }
            ExtensionEvent::SeatTaken { connection, code } => {
                self.lease.after_append(engine, code, AfterAppend::Uncork(connection));
            }
        }
    }
}

impl ClusterExtension {
    fn take_over(
        &mut self,
        engine: &mut Engine,
        recovered: Vec<Recovered>,
        owners: &HashMap<String, LastHeard>,
    ) {
        let codes: Vec<_> = recovered.iter().map(|it| it.room.clone()).collect();
        engine.restore(recovered);
        for code in codes {
            if let Some(room) = engine.rooms.find_local(&code) {
                engine.set_stalled(room, true);
                self.relay.move_into_local_room(engine, &code, room);
                if let Some(owner) = owners.get(&code) {
                    self.apply_missed_commands(engine, room, *owner);
                }
            }
            self.lease.resume_if_still_owned(engine, code);
        }
    }

    /// Applies to a room what the instructor did while it had no owner.
    fn apply_missed_commands(&self, engine: &mut Engine, room: RoomId, owner: LastHeard) {
        if owner.all_paused != engine.is_all_paused() {
            engine.handle_event(room, Event::Freeze { frozen: engine.is_all_paused() });
        }
        let missed = lock(&self.recent_commands).since(owner.at);
        for command in missed {
            match command {
                Command::Rename { player, name } => engine.rename(&player, &name),
                Command::Kick { player, reason } => drop(engine.kick(&player, &reason, Some(room))),
                _ => {}
            }
        }
    }
}
