//! One simulated user's socket.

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
    Ledger,
    hands::Hands,
    stream::{Follower, Witness},
    target::{Socket, Target},
};

/// A stream has a heartbeat four times a second, and an overloaded server's batch is under one.
const LONGEST_SILENCE: Duration = Duration::from_secs(3);
const LOST: &str = "the connection was lost";

pub struct User {
    /// Empty until the welcome.
    pub room: String,
    socket: Socket,
    ledger: Rc<RefCell<Ledger>>,
    /// Only one who has this decodes scenes.
    witness: Option<Rc<RefCell<Witness>>>,
    decoder: Decoder,
    follower: Follower,
    hands: Option<Hands>,
    /// Whether it was asked to watch. One who opens a room of bots watches too, but is not counted.
    is_audience: bool,
    heard_at: Option<Instant>,
}

impl User {
    /// Connects, asks, and waits for the first scene.
    pub async fn enter(
        target: &Target,
        request: ClientMessage,
        witness: Option<Rc<RefCell<Witness>>>,
        ledger: Rc<RefCell<Ledger>>,
    ) -> Result<Self, String> {
        let mut user = Self {
            room: String::new(),
            socket: target.connect().await.map_err(|error| format!("no connection: {error}"))?,
            ledger,
            witness,
            decoder: Decoder::default(),
            follower: Follower::default(),
            hands: None,
            is_audience: matches!(request, ClientMessage::Watch(_)),
            heard_at: None,
        };
        // A server that is full says so at once, and may close before this is sent.
        let _ = user.send(&request).await;
        while user.heard_at.is_none() {
            let message = user.socket.next().await.and_then(Result::ok);
            user.hear(message)?;
        }
        user.ledger.borrow_mut().players += u32::from(user.hands.is_some());
        user.ledger.borrow_mut().spectators += u32::from(user.is_audience);
        Ok(user)
    }

    pub fn free_seats(&self) -> usize {
        let players = self.decoder.scene().into_iter().flat_map(|scene| &scene.players);
        players.filter(|player| !player.present).count()
    }

    /// Plays or watches until dismissed, and then leaves, so that no seat stays held.
    pub async fn stay(mut self, mut dismissal: watch::Receiver<bool>) {
        tokio::select! {
            Err(trouble) = self.take_part() => self.ledger.borrow_mut().note(trouble),
            _ = dismissal.changed() => {}
        }
        let _ = self.send(&ClientMessage::Leave).await;
        // Closing with bytes unread would reset the connection, and might lose the `leave`.
        let _ = self.socket.close(None).await;
        while let Some(Ok(_)) = self.socket.next().await {}
    }

    async fn take_part(&mut self) -> Result<(), String> {
        let mut alarm = pin!(sleep(Duration::ZERO));
        loop {
            tokio::select! {
                biased;
                message = self.socket.next() => self.hear(message.and_then(Result::ok))?,
                () = &mut alarm => {
                    let wait = self.act().await?;
                    alarm.as_mut().reset((Instant::now() + wait).into());
                }
            }
        }
    }

    /// Says how long to wait before acting again.
    async fn act(&mut self) -> Result<Duration, String> {
        if self.heard_at.is_some_and(|then| then.elapsed() > LONGEST_SILENCE) {
            return Err(format!("no scene came for {} seconds", LONGEST_SILENCE.as_secs()));
        }
        let (Some(hands), Some(scene)) = (&mut self.hands, self.decoder.scene()) else {
            return Ok(LONGEST_SILENCE / 3);
        };
        let (input, wait) = hands.act(scene.phase, &mut self.ledger.borrow_mut().tally);
        if let Some(input) = input {
            self.send(&input).await?;
        }
        Ok(wait)
    }

    async fn send(&mut self, message: &ClientMessage) -> Result<(), String> {
        let text = serde_json::to_string(message).unwrap_or_default();
        self.socket.send(Message::text(text)).await.map_err(|_| LOST.into())
    }

    fn hear(&mut self, message: Option<Message>) -> Result<(), String> {
        match message.ok_or(LOST)? {
            Message::Binary(records) => return self.hear_scenes(&records),
            Message::Close(_) => return Err("the server closed the connection".into()),
            Message::Text(text) => match serde_json::from_str(&text) {
                Ok(ServerMessage::Welcome(welcome)) => {
                    self.hands = Hands::new(&welcome);
                    self.follower.is_spectator = self.hands.is_none();
                    self.room = welcome.room;
                }
                Ok(ServerMessage::Error { code: ErrorCode::BadCode, message }) => {
                    return Err(format!("{message} (see --code)"));
                }
                Ok(ServerMessage::Error { message, .. }) => return Err(message),
                Ok(_) => {}
                Err(_) => return Err("a message could not be read".into()),
            },
            Message::Ping(_) | Message::Pong(_) | Message::Frame(_) => {}
        }
        Ok(())
    }

    fn hear_scenes(&mut self, records: &[u8]) -> Result<(), String> {
        let now = *self.heard_at.insert(Instant::now());
        let tally = &mut self.ledger.borrow_mut().tally;
        let header_bytes = if records.len() < 126 { 2 } else { 4 };
        let bytes = records.len() as u64 + header_bytes;
        if self.is_audience {
            tally.spectator_bytes += bytes;
            tally.spectator_frames += 1;
        } else if self.hands.is_some() {
            tally.player_bytes += bytes;
        }
        let Some(witness) = &self.witness else { return Ok(()) };
        let decoded = self.decoder.decode(records, |scene| {
            self.follower.see(scene, now, &mut witness.borrow_mut(), tally);
            if let Some(hands) = &mut self.hands {
                hands.see(scene, now, tally);
            }
        });
        decoded.map_err(|error| format!("a scene could not be decoded: {error}"))
    }
}
