//! One simulated player or spectator, with its socket.

use std::{
    cell::RefCell,
    pin::pin,
    rc::Rc,
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt};
use labcade_shared::{
    codec::Decoder,
    message::{ClientMessage, ErrorCode, ServerMessage},
};
use tokio::{sync::watch, time::sleep};
use tokio_tungstenite::tungstenite::Message;

use super::{
    input::InputGenerator,
    stats::Stats,
    stream_checker::{RoomHistory, StreamChecker},
    target::{Socket, TargetServer},
};

/// A working server is never silent for this long. It sends a heartbeat four times a second, and
/// even under overload a spectator's batch is at most a second.
const MAX_SILENCE: Duration = Duration::from_secs(3);
const CONNECTION_LOST: &str = "the connection was lost";

/// Why a user could not get in, or could not go on.
pub struct UserError {
    /// The server's code for the error, if the server reported it.
    pub code: Option<ErrorCode>,
    pub message: String,
}

impl<T: Into<String>> From<T> for UserError {
    fn from(message: T) -> Self {
        Self { code: None, message: message.into() }
    }
}

pub struct SimulatedUser {
    /// The room's code, which is empty until the welcome arrives.
    pub room_code: String,
    socket: Socket,
    stats: Rc<RefCell<Stats>>,
    /// The history of the user's room. A user without one counts bytes, and decodes no scenes.
    history: Option<Rc<RefCell<RoomHistory>>>,
    decoder: Decoder,
    checker: StreamChecker,
    /// The source of a player's inputs. A spectator has none.
    inputs: Option<InputGenerator>,
    /// Whether the user is one of the test's spectators. A user who opens a room in which bots take
    /// every seat also watches, but is not counted.
    counts_as_spectator: bool,
    last_scene_at: Option<Instant>,
}

impl SimulatedUser {
    /// Opens a socket, sends a `join` or `watch` request, and waits for the first scene.
    pub async fn connect(
        server: &TargetServer,
        request: ClientMessage,
        history: Option<Rc<RefCell<RoomHistory>>>,
        stats: Rc<RefCell<Stats>>,
    ) -> Result<Self, UserError> {
        let mut user = Self {
            room_code: String::new(),
            socket: server.connect().await.map_err(|error| format!("no connection: {error}"))?,
            stats,
            history,
            decoder: Decoder::default(),
            checker: StreamChecker::default(),
            inputs: None,
            counts_as_spectator: matches!(request, ClientMessage::Watch(_)),
            last_scene_at: None,
        };
        // A server that is full says so at once, and may close before this is sent.
        let _ = user.send(&request).await;
        while user.last_scene_at.is_none() {
            let message = user.socket.next().await.and_then(Result::ok);
            user.handle_message(message)?;
        }
        user.stats.borrow_mut().players += u32::from(user.inputs.is_some());
        user.stats.borrow_mut().spectators += u32::from(user.counts_as_spectator);
        Ok(user)
    }

    pub fn free_seats(&self) -> usize {
        let players = self.decoder.scene().into_iter().flat_map(|scene| &scene.players);
        players.filter(|player| !player.present).count()
    }

    /// Plays or watches until `stop` is signalled. The user then leaves, so that no seat stays held.
    pub async fn run(mut self, mut stop: watch::Receiver<bool>) {
        tokio::select! {
            Err(error) = self.play_or_watch() => self.stats.borrow_mut().count_error(error.message),
            _ = stop.changed() => {}
        }
        let _ = self.send(&ClientMessage::Leave).await;
        // Closing with bytes unread would reset the connection, and might lose the `leave`.
        let _ = self.socket.close(None).await;
        while let Some(Ok(_)) = self.socket.next().await {}
    }

    async fn play_or_watch(&mut self) -> Result<(), UserError> {
        let mut timer = pin!(sleep(Duration::ZERO));
        loop {
            tokio::select! {
                biased;
                message = self.socket.next() => self.handle_message(message.and_then(Result::ok))?,
                () = &mut timer => {
                    let wait = self.handle_timer().await?;
                    timer.as_mut().reset((Instant::now() + wait).into());
                }
            }
        }
    }

    /// Checks that scenes still arrive, and sends a player's next input. Returns the time until the
    /// next call.
    async fn handle_timer(&mut self) -> Result<Duration, UserError> {
        if self.last_scene_at.is_some_and(|arrival| arrival.elapsed() > MAX_SILENCE) {
            return Err(format!("no scene came for {} seconds", MAX_SILENCE.as_secs()).into());
        }
        let (Some(inputs), Some(scene)) = (&mut self.inputs, self.decoder.scene()) else {
            return Ok(MAX_SILENCE / 3);
        };
        let (input, wait) = inputs.next_input(scene.phase, &mut self.stats.borrow_mut().measured);
        if let Some(input) = input {
            self.send(&input).await?;
        }
        Ok(wait)
    }

    async fn send(&mut self, message: &ClientMessage) -> Result<(), UserError> {
        let text = serde_json::to_string(message).unwrap_or_default();
        self.socket.send(Message::text(text)).await.map_err(|_| CONNECTION_LOST.into())
    }

    /// Handles a message from the socket, where `None` means that the connection has ended.
    fn handle_message(&mut self, message: Option<Message>) -> Result<(), UserError> {
        match message.ok_or(CONNECTION_LOST)? {
            Message::Binary(records) => return self.handle_scenes(&records),
            Message::Close(_) => return Err("the server closed the connection".into()),
            Message::Text(text) => match serde_json::from_str(&text) {
                Ok(ServerMessage::Welcome(welcome)) => {
                    self.inputs = InputGenerator::new(&welcome);
                    self.checker.is_spectator = self.inputs.is_none();
                    self.room_code = welcome.room;
                }
                Ok(ServerMessage::Error { code, message }) => {
                    let hint = if code == ErrorCode::BadCode { " (see --code)" } else { "" };
                    return Err(UserError { code: Some(code), message: message + hint });
                }
                Ok(_) => {}
                Err(_) => return Err("a message could not be read".into()),
            },
            Message::Ping(_) | Message::Pong(_) | Message::Frame(_) => {}
        }
        Ok(())
    }

    fn handle_scenes(&mut self, records: &[u8]) -> Result<(), UserError> {
        let now = Instant::now();
        self.last_scene_at = Some(now);
        let measured = &mut self.stats.borrow_mut().measured;
        // A WebSocket frame's header grows by two bytes once its payload reaches 126.
        let header_bytes = if records.len() < 126 { 2 } else { 4 };
        let bytes = records.len() as u64 + header_bytes;
        if self.counts_as_spectator {
            measured.spectator_bytes += bytes;
            measured.spectator_frames += 1;
        } else if self.inputs.is_some() {
            measured.player_bytes += bytes;
        }
        let Some(history) = &self.history else { return Ok(()) };
        let decoded = self.decoder.decode(records, |scene| {
            self.checker.handle_scene(scene, now, &mut history.borrow_mut(), measured);
            if let Some(inputs) = &mut self.inputs {
                inputs.handle_scene(scene, now, measured);
            }
        });
        decoded.map_err(|error| format!("a scene could not be decoded: {error}").into())
    }
}
