//! The way to the engine from other threads.

use std::sync::{Arc, mpsc};

use labcade_shared::message::{ErrorCode, MatchResult, RoomListing};
use mio::Waker;
use tokio::sync::oneshot;

use super::{Command, ConnectionInfo, Engine, Load, Newcomer, RoomInfo, Table};
use crate::{
    authority::{MatchFacts, Plan, Refusal},
    room::Event,
    store::contests::AttemptId,
};

/// Asks things of the rooms. Each request runs between two ticks, in the order made. Room codes may
/// be in any letter case, and a `bool` says whether there is such a room.
#[derive(Clone)]
pub struct Rooms {
    commands: mpsc::Sender<Command>,
    waker: Arc<Waker>,
}

impl Rooms {
    pub(super) fn new(commands: mpsc::Sender<Command>, waker: Waker) -> Self {
        Self { commands, waker: Arc::new(waker) }
    }

    /// Every WebSocket.
    pub async fn connections(&self) -> Vec<ConnectionInfo> {
        self.ask(|engine| engine.connection_infos()).await
    }

    /// Every room, with its scores.
    pub async fn list(&self) -> Vec<RoomInfo> {
        self.ask(|engine| engine.tables.iter().map(|(_, table)| table.info()).collect()).await
    }

    /// Those whose matches count for a contest.
    pub(crate) async fn contest_rooms(&self) -> Vec<RoomInfo> {
        self.ask(|engine| {
            let counts =
                |table: &&Table| AttemptId::of(table.live.kit.opening.tag.as_deref()).is_some();
            engine.tables.iter().map(|(_, table)| table).filter(counts).map(Table::info).collect()
        })
        .await
    }

    /// How the server is doing.
    pub async fn load(&self) -> Load {
        self.ask(|engine| engine.load()).await
    }

    /// Pauses or resumes every room, and those that open meanwhile.
    pub async fn pause_all(&self, paused: bool) {
        self.ask(move |engine| engine.pause_all(paused)).await;
    }

    /// Closes a room, telling those in it why. A match that is running ends as abandoned.
    pub async fn close_because(&self, room: &str, reason: &str) -> bool {
        let (room, reason) = (room.to_owned(), reason.to_owned());
        self.ask(move |engine| {
            engine.key_of(&room).map(|key| engine.close_table(key, &reason)).is_ok()
        })
        .await
    }

    /// Changes the name on each of a player's seats.
    pub async fn rename(&self, player_id: &str, name: &str) {
        let (player_id, name) = (player_id.to_owned(), name.to_owned());
        self.ask(move |engine| engine.rename(&player_id, &name)).await;
    }

    /// Frees each of a player's seats, telling them why, and says how many there were.
    pub async fn kick(&self, player_id: &str, reason: &str) -> usize {
        let (player_id, reason) = (player_id.to_owned(), reason.to_owned());
        self.ask(move |engine| engine.kick(&player_id, &reason)).await
    }

    /// Drops an erased player's matches from the journal, each as soon as it is closed.
    pub async fn forget(&self, player_id: &str) {
        let player_id = player_id.to_owned();
        self.ask(move |engine| engine.services.journal.forget(player_id)).await;
    }

    /// Closes one connection and frees its seat, and says whether it was there.
    pub async fn disconnect(&self, connection_id: u64, reason: &str) -> bool {
        let reason = reason.to_owned();
        self.ask(move |engine| engine.disconnect(connection_id, &reason)).await
    }

    /// Sends a notice to every player and spectator.
    pub async fn announce(&self, text: &str) {
        let text = text.to_owned();
        self.ask(move |engine| engine.announce(text)).await;
    }

    /// Opens a room, which stays open until its match ends, and gives its code.
    ///
    /// # Errors
    /// If the plan cannot be played, or there are too many rooms.
    pub async fn open(&self, plan: Plan) -> Result<String, Refusal> {
        let (reply, answer) = oneshot::channel();
        self.tell(|engine| {
            engine.services.desk.prepare(plan, |engine, live| {
                let key = live.and_then(|live| engine.open_table(live));
                let table = key.map(|key| engine.tables.get(key));
                let _ =
                    reply.send(table.map(|it| it.map(|it| it.code.clone()).unwrap_or_default()));
            });
        });
        let stopping = |_| Err(Refusal::new(ErrorCode::ServerFull, "the server is stopping"));
        answer.await.unwrap_or_else(stopping)
    }

    /// Begins the countdown of these rooms with a shared start, all on one tick.
    pub async fn start(&self, rooms: Vec<String>) {
        self.ask(move |engine| {
            for room in rooms {
                engine.feed_room(&room, Event::Start);
            }
        })
        .await;
    }

    /// Ends a room's match now, by its standing.
    pub async fn call_time(&self, room: &str) -> bool {
        self.feed(room, Event::CallTime).await
    }

    pub(crate) async fn listings(&self) -> Vec<(RoomListing, MatchFacts)> {
        self.ask(|engine| {
            engine.tables.iter().map(|(_, table)| (table.listing(), table.live.facts())).collect()
        })
        .await
    }

    /// The match with this id, if its room has it and its result is not yet stored.
    pub(crate) async fn unfinished(&self, id: String) -> Option<MatchFacts> {
        self.ask(move |engine| {
            let table = engine.tables.get(engine.table_of_match(&id)?)?;
            table.result.is_none().then(|| table.live.facts())
        })
        .await
    }

    /// The replay so far of a match that is running.
    pub(crate) async fn replay_so_far(&self, id: String) -> Option<Vec<u8>> {
        let replay = self.ask(move |engine| {
            let live = &engine.tables.get(engine.table_of_match(&id)?)?.live;
            (!live.has_ended()).then(|| engine.services.reels.so_far(&live.kit, live.so_far()))
        });
        replay.await?.await.ok()
    }

    pub(crate) async fn is_running(&self) -> bool {
        self.ask(|engine| !engine.stopping).await
    }

    pub(crate) fn adopt(&self, newcomer: Newcomer) {
        self.tell(|engine| engine.adopt(newcomer));
    }

    pub(crate) fn result_stored(&self, result: MatchResult) {
        self.tell(|engine| engine.announce_result(result));
    }

    pub(crate) fn stop(&self) {
        self.tell(|engine| engine.stopping = true);
    }

    pub(crate) fn tell(&self, command: impl FnOnce(&mut Engine) + Send + 'static) {
        if self.commands.send(Box::new(command)).is_ok() {
            let _ = self.waker.wake();
        }
    }

    pub(crate) fn request<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Engine) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(|engine| drop(reply.send(question(engine))));
        answer
    }

    /// Once the engine has stopped, every answer is empty.
    async fn ask<T: Default + Send + 'static>(
        &self,
        question: impl FnOnce(&mut Engine) -> T + Send + 'static,
    ) -> T {
        self.request(question).await.unwrap_or_default()
    }

    pub(crate) async fn feed(&self, room: &str, event: Event) -> bool {
        let room = room.to_owned();
        self.ask(move |engine| engine.feed_room(&room, event)).await
    }
}
