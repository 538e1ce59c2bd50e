//! The queue through which other threads reach the tick loop.

use std::sync::{Arc, mpsc};

use labcade_match::{MatchFacts, Plan, Refusal};
use labcade_shared::message::{ErrorCode, MatchResult};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::{
    Command, ConnectionId, HostChannel, Reply, RoomId, UpgradedSocket,
    admission::{JoinDecision, NewRoom, Rematch},
    hosting::{HostNews, Hosts},
    tick_loop::Wakeups,
};

/// Any more commands wait with their senders, who may give up meanwhile.
const MAX_QUEUED_COMMANDS: usize = 1_024;

/// Everything that another thread can send to the tick loop.
pub(crate) enum Message {
    /// The lab, a route or another server has a command.
    Command(Command, oneshot::Sender<Reply>, OwnedSemaphorePermit),
    /// A WebSocket's handshake is done.
    Connect(UpgradedSocket),
    /// Admission asks about the room with this code.
    FindRoom { code: String, reply: oneshot::Sender<Option<FoundRoom>> },
    /// Admission has decided a connection's join or watch.
    JoinDecided { connection: ConnectionId, decision: Result<JoinDecision, Refusal> },
    /// Admission has decided a room's rematch.
    RematchDecided { room: RoomId, decision: Result<Box<Rematch>, Refusal> },
    /// The lab wants a room for this plan, and waits for its code.
    OpenRoom { plan: Box<Plan>, reply: oneshot::Sender<Result<String, Refusal>> },
    /// Admission has started the match of such a plan.
    RoomPrepared {
        room: Result<Box<NewRoom>, Refusal>,
        reply: oneshot::Sender<Result<String, Refusal>>,
    },
    /// A host's session wants this room, and waits for its id and code.
    OpenHostedRoom { room: Box<NewRoom>, reply: oneshot::Sender<Result<(RoomId, String), Refusal>> },
    /// A host's session has news for its room.
    Host { room: RoomId, news: HostNews },
    /// The outbox has stored this result.
    ResultStored(MatchResult),
    /// The outbox has been unable to store the result of the match with this id for a while.
    ResultDelayed(String),
    /// Admission has found that these spectators may no longer watch these rooms.
    SpectatorsDenied(Vec<(RoomId, Vec<ConnectionId>)>),
    /// The extension has a message in its own queue.
    WakeExtension,
    /// The server is stopping.
    Stop,
}

/// What admission needs to know about a room.
pub(crate) struct FoundRoom {
    pub facts: MatchFacts,
    /// This server runs the match, and does not only relay it.
    pub is_local: bool,
}

/// Sends commands to the engine. Each runs between two ticks, in the order in which it was sent.
#[derive(Clone)]
pub struct EngineHandle {
    messages: mpsc::Sender<Message>,
    command_places: Arc<Semaphore>,
    wakeups: Arc<Wakeups>,
    pub(crate) hosts: Arc<Hosts>,
}

/// The tick loop's end of an [`EngineHandle`].
pub struct CommandReceiver {
    pub(crate) messages: mpsc::Receiver<Message>,
    pub(crate) wakeups: Arc<Wakeups>,
}

/// Makes a handle and its receiver. The lab needs the handle before the engine can be built.
pub fn channel() -> (EngineHandle, CommandReceiver) {
    let ((sender, messages), wakeups) = (mpsc::channel(), Arc::<Wakeups>::default());
    let command_places = Arc::new(Semaphore::new(MAX_QUEUED_COMMANDS));
    let handle = EngineHandle {
        messages: sender,
        command_places,
        wakeups: wakeups.clone(),
        hosts: Arc::default(),
    };
    (handle, CommandReceiver { messages, wakeups })
}

impl EngineHandle {
    /// Runs a command on this server's rooms.
    pub async fn run(&self, command: Command) -> Reply {
        let (reply, answer) = oneshot::channel();
        if let Ok(place) = self.command_places.clone().acquire_owned().await {
            self.send(Message::Command(command, reply, place));
        }
        answer.await.unwrap_or(Reply::Unanswered)
    }

    /// Returns false once the engine has stopped. It waits for as long as the engine is busy.
    pub async fn is_running(&self) -> bool {
        self.run(Command::CheckRunning).await.found()
    }

    /// Opens a room that stays open until its match ends, and returns its code.
    ///
    /// # Errors
    /// If the plan cannot be played, or there are too many rooms.
    pub async fn open(&self, plan: Plan) -> Result<String, Refusal> {
        let (reply, answer) = oneshot::channel();
        self.send(Message::OpenRoom { plan: Box::new(plan), reply });
        let stopping = |_| Err(Refusal::new(ErrorCode::ServerFull, "the server is stopping"));
        answer.await.unwrap_or_else(stopping)
    }

    /// Gives the engine a WebSocket whose handshake is done.
    pub fn connect(&self, socket: UpgradedSocket) {
        self.send(Message::Connect(socket));
    }

    /// Connects to the session of this server's hosted room that has this token.
    pub async fn connect_to_host(&self, token: &str) -> Option<HostChannel> {
        self.hosts.connect(token).await
    }

    /// Has the tick loop call [`Extension::handle_message`](crate::Extension::handle_message) once.
    pub fn wake_extension(&self) {
        self.send(Message::WakeExtension);
    }

    /// Ends the tick loop, which leaves every open match in the journal.
    pub fn stop(&self) {
        self.send(Message::Stop);
    }

    /// This call blocks until the engine answers.
    pub(crate) fn find_room(&self, code: &str) -> Option<FoundRoom> {
        let (reply, answer) = oneshot::channel();
        self.send(Message::FindRoom { code: code.into(), reply });
        answer.blocking_recv().ok()?
    }

    pub(crate) fn send(&self, message: Message) {
        if self.messages.send(message).is_ok() {
            self.wakeups.note_message();
        }
    }
}
