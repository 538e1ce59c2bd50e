//! What clients say.

use std::time::Instant;

use labcade_games::play::Action;
use labcade_shared::{
    Seat,
    message::{
        ClientMessage, ErrorCode, Join, MAX_COMMAND_CHARS, MAX_NAME_CHARS, ServerMessage, Timing,
    },
};
use tokio_tungstenite::tungstenite::Message;

use super::{
    Engine,
    allowance::{MESSAGE_BURST, MESSAGES_PER_SECOND},
    connection::Role,
};
use crate::{
    json::parse_message,
    report::no_such_key,
    room::{Event, MAX_WAITING_INPUTS, is_key},
};

/// An awaited step is free, and so are this many inputs with it: a bot that runs flat out may press
/// keys as fast as it steps.
pub const INPUTS_PER_STEP: u32 = 16;

impl Engine {
    pub(crate) fn on_message(&mut self, slot: usize, message: Message, now: Instant) {
        let Some(connection) = self.connections.get_mut(slot) else { return };
        if !connection.allowance.take(now) {
            let message = format!(
                "messages came faster than the limit of {MESSAGES_PER_SECOND} a second, \
                 in bursts of {MESSAGE_BURST}"
            );
            return self.expel(slot, ErrorCode::TooFast, message);
        }
        match message {
            Message::Text(text) => match parse_message(&text) {
                Ok(message) => self.obey(slot, message),
                Err(cause) => self.refuse(slot, ErrorCode::BadMessage, cause),
            },
            Message::Binary(_) => {
                self.refuse(slot, ErrorCode::BadMessage, "a client sends JSON in text frames");
            }
            Message::Pong(_) => connection.hear_pong(),
            Message::Ping(_) | Message::Close(_) | Message::Frame(_) => {}
        }
    }

    pub(crate) fn obey(&mut self, slot: usize, message: ClientMessage) {
        let Some(message) = self.forward(slot, message) else { return };
        match message {
            ClientMessage::Join(join) => self.on_join(slot, join),
            ClientMessage::Watch(watch) => {
                if let Some((id, address)) = self.begin_asking(slot) {
                    self.services.desk.watch(id, address, watch);
                }
            }
            ClientMessage::Resume { token } => {
                if self.is_unseated(slot) {
                    self.resume(slot, token.trim());
                }
            }
            ClientMessage::Key { key, down, timing } => {
                self.on_input(slot, Action::Key { key, down }, timing);
            }
            ClientMessage::Command { text, .. } if text.chars().count() > MAX_COMMAND_CHARS => {
                let message =
                    format!("a typed line is over the limit of {MAX_COMMAND_CHARS} characters");
                self.expel(slot, ErrorCode::BadMessage, message);
            }
            ClientMessage::Command { text, timing } => {
                self.on_input(slot, Action::Command { text }, timing);
            }
            ClientMessage::Pointer { x, y, down, timing } => {
                self.on_input(slot, Action::Pointer { x, y, down }, timing);
            }
            ClientMessage::Ping { id } => {
                let mirrored = self.mirrored(slot).map(|(_, encoder, _)| encoder.scene().tick);
                let Some(connection) = self.connections.get_mut(slot) else { return };
                let table = connection.table().and_then(|key| self.tables.get(key));
                let tick = table.map(|it| it.live.encoder.scene().tick).or(mirrored).unwrap_or(0);
                connection.send(&ServerMessage::Pong { id, tick });
            }
            ClientMessage::Step => self.on_step(slot),
            ClientMessage::Leave => self.part(slot, |seat| Some(Event::Leave { seat })),
        }
    }

    fn on_join(&mut self, slot: usize, mut join: Join) {
        join.name = join.name.as_deref().map(tidy_name).filter(|name| !name.is_empty());
        join.room.take_if(|room| room.trim().is_empty());
        if join.name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARS) {
            let message = format!("a name is over the limit of {MAX_NAME_CHARS} characters");
            self.expel(slot, ErrorCode::BadMessage, message);
        } else if join.game.is_none() && join.room.is_none() {
            self.refuse(slot, ErrorCode::BadMessage, "a join names a game or a room");
        } else if let Some((id, address)) = self.begin_asking(slot) {
            self.services.desk.join(id, address, join);
        }
    }

    fn on_input(&mut self, slot: usize, action: Action, timing: Timing) {
        let Some((key, seat)) = self.seat_of(slot) else { return };
        let Some(live) = self.tables.get(key).map(|table| &table.live) else { return };
        let info = live.kit.pack.game.info();
        match &action {
            Action::Key { key, .. } if !is_key(info.keys, key) => {
                let message = no_such_key(&live.kit.pack, key);
                self.refuse(slot, ErrorCode::BadMessage, message);
            }
            _ if live.room.is_swamped(seat) => {
                let message = format!("over the limit of {MAX_WAITING_INPUTS} inputs for one tick");
                self.expel(slot, ErrorCode::TooFast, message);
            }
            _ => self.feed(key, Event::Input { seat, action, timing }),
        }
    }

    fn on_step(&mut self, slot: usize) {
        let Some((key, seat)) = self.seat_of(slot) else { return };
        let Some(room) = self.tables.get_mut(key).map(|table| &mut table.live.room) else { return };
        if !room.is_lockstep() {
            return self.refuse(
                slot,
                ErrorCode::BadMessage,
                "step needs the option clock=lockstep",
            );
        }
        if let (true, Some(connection)) = (room.mark_ready(seat), self.connections.get_mut(slot)) {
            connection.allowance.give_back(1 + INPUTS_PER_STEP);
        }
        self.play_if_ready(key);
    }

    /// A player's table and seat. Anyone else is refused.
    fn seat_of(&mut self, slot: usize) -> Option<(usize, Seat)> {
        let message = match self.connections.get(slot)?.role {
            Role::Player { table, seat } => return Some((table, seat)),
            Role::Spectator { .. } | Role::Relayed { .. } => "a spectator cannot play",
            Role::Idle { .. } | Role::Closing { .. } => "join a room first",
        };
        self.refuse(slot, ErrorCode::NotAPlayer, message);
        None
    }
}

/// One space between words, and nothing that steers a terminal or turns text round.
pub(super) fn tidy_name(name: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words = name.split_whitespace().map(|word| word.replace(steers, ""));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
