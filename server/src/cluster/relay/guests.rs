//! A player whose room is another node's. Their socket stays here, and their seat is taken again for
//! them whenever the room moves or its stream breaks.

use labcade_shared::{
    Name, Tick,
    message::{ClientMessage, ErrorCode, ServerMessage, Welcome},
    scene::{Phase, Scene},
};
use slab::Slab;

use super::{
    mirror::Mirror,
    wire::{Arrival, Errand, Visit, Word},
};
use crate::{
    engine::{
        Connection, ConnectionId, Engine, Farewell, INPUTS_PER_STEP, Protocol, Role, SEAT_TAKEN,
        text_frame,
    },
    net::BUILD,
    room::Clock,
};

pub struct Guest {
    pub connection: ConnectionId,
    pub visit: Visit,
    /// What gets them a seat: their own join or resume, and once they have one, its token.
    pub request: ClientMessage,
    /// Since when they have waited for their first welcome.
    pub asking_since: Option<Clock>,
    /// How many messages this visit has carried.
    said: u64,
    /// In lockstep, the match and tick that their steps lead to.
    stepped_to: Option<(Name, Tick)>,
}

/// What a lockstep player needs when their seat is taken again, since they wait for their tick.
#[derive(PartialEq, Eq)]
pub(super) enum Owed {
    Nothing,
    /// Their last step, which may have been lost.
    Step,
    /// More was lost or the match has gone back, so they must resume and look again.
    FreshStart,
}

impl Guest {
    pub fn new(connection: ConnectionId, request: ClientMessage, now: Clock) -> Self {
        let (visit, asking_since) = (rand::random(), Some(now));
        Self { connection, visit, request, asking_since, said: 0, stepped_to: None }
    }

    pub(super) fn owed(&self, scene: &Scene) -> Owed {
        match self.unplayed_steps(scene) {
            0 => Owed::Nothing,
            1 => Owed::Step,
            _ => Owed::FreshStart,
        }
    }

    fn unplayed_steps(&self, scene: &Scene) -> Tick {
        let stepped_to = self.stepped_to.as_ref().filter(|(id, _)| *id == scene.match_id);
        let stepped_to = stepped_to.filter(|_| !scene.phase.is_over());
        stepped_to.map_or(0, |(_, tick)| tick.saturating_sub(scene.tick))
    }

    /// Only a lone player's steps can run ahead.
    fn note_step(&mut self, scene: &Scene) {
        let is_alone = scene.players.iter().filter(|player| player.present).count() == 1;
        let ahead =
            if is_alone && scene.phase == Phase::Playing { self.unplayed_steps(scene) } else { 0 };
        self.stepped_to =
            Some((scene.match_id.clone(), scene.tick.saturating_add(ahead).saturating_add(1)));
    }

    fn say(&mut self, message: &ClientMessage) -> Errand {
        self.said += 1;
        let text = serde_json::to_string(message).unwrap_or_default();
        Errand::Say { visit: self.visit, number: self.said, text }
    }
}

impl Mirror {
    /// Begins a new visit, so that nothing that is said of the last is believed.
    pub(super) fn send_arrival(&mut self, slot: usize, connections: &mut Slab<Connection>) {
        let (Some(guest), Some(connection)) =
            (self.guests.get_mut(&slot), connections.get_mut(slot))
        else {
            return;
        };
        if connection.id != guest.connection {
            return drop(self.dismiss(slot));
        }
        let replaces = std::mem::replace(&mut guest.visit, rand::random());
        guest.said = 0;
        let arrival = Arrival {
            visit: guest.visit,
            replaces,
            address: connection.address,
            json: connection.link.protocol == Protocol::Json,
            message: guest.request.clone(),
            unasked: guest.asking_since.is_none(),
        };
        self.call(Errand::Arrive(Box::new(arrival)));
    }

    pub(super) fn dismiss(&mut self, slot: usize) -> Option<Guest> {
        self.guests.remove(&slot).inspect(|guest| self.call(Errand::Depart(guest.visit)))
    }
}

impl Engine {
    /// Takes a guest's seat again, after the room has moved or something was lost on the way.
    pub(super) fn arrive_again(&mut self, key: usize, slot: usize) {
        let Some(mirror) = self.relay.mirrors.get_mut(key) else { return };
        let Some((guest, shown)) = mirror.guests.get(&slot).zip(mirror.shown.as_ref()) else {
            return;
        };
        let (id, owed) = (guest.connection, guest.owed(shown.encoder.scene()));
        if owed == Owed::FreshStart && self.connections.get(slot).is_some_and(|it| it.id == id) {
            return self.close(slot, Farewell::GoingAway);
        }
        mirror.send_arrival(slot, &mut self.connections);
        if let (Owed::Step, Some(guest)) = (owed, mirror.guests.get_mut(&slot)) {
            let step = guest.say(&ClientMessage::Step);
            mirror.call(step);
        }
    }

    /// Sends a guest's message to the owner, or else gives it back to be dealt with here.
    pub(crate) fn forward(&mut self, slot: usize, message: ClientMessage) -> Option<ClientMessage> {
        let connection = self.connections.get_mut(slot)?;
        let Role::Relayed { mirror, is_player: true } = connection.role else {
            return Some(message);
        };
        let mirror = self.relay.mirrors.get_mut(mirror)?;
        match message {
            ClientMessage::Join(_) | ClientMessage::Watch(_) | ClientMessage::Resume { .. } => {
                return Some(message);
            }
            ClientMessage::Ping { .. } if mirror.owner.is_none() => return Some(message),
            // Only the owner knows which steps were awaited, so it sets the limit.
            ClientMessage::Step if mirror.shown.as_ref().is_some_and(|it| it.about.lockstep) => {
                connection.allowance.give_back(1 + INPUTS_PER_STEP);
                mirror.guests.get_mut(&slot)?.note_step(mirror.shown.as_ref()?.encoder.scene());
            }
            _ => {}
        }
        let errand = mirror.guests.get_mut(&slot)?.say(&message);
        mirror.call(errand);
        matches!(message, ClientMessage::Leave).then_some(message)
    }

    /// Acts on what the owner says to one guest, if that is one of this node's.
    pub(super) fn pass_on(&mut self, key: usize, visit: Visit, word: Word) {
        let Some(mirror) = self.relay.mirrors.get_mut(key) else { return };
        let Some(guest) = mirror.guests.values().find(|guest| guest.visit == visit) else { return };
        let (id, is_asking) = (guest.connection, guest.asking_since.is_some());
        if self.connections.get(id.slot).is_none_or(|connection| connection.id != id) {
            return drop(mirror.dismiss(id.slot));
        }
        match word {
            Word::Stranger => self.arrive_again(key, id.slot),
            Word::Cork(corked) => self.cork(id.slot, corked),
            Word::Expelled => self.close(id.slot, Farewell::Refused),
            Word::Text(text) => match serde_json::from_str(&text) {
                Ok(ServerMessage::Welcome(welcome)) => self.seat_guest(key, id, *welcome),
                Ok(ServerMessage::Error { code, message })
                    if is_asking || code == ErrorCode::BadToken =>
                {
                    self.refuse_guest(key, id, code, &message);
                }
                _ => self.connections[id.slot].link.send_message(&text_frame(&text)),
            },
        }
    }

    fn seat_guest(&mut self, key: usize, id: ConnectionId, welcome: Welcome) {
        let guest = self.relay.mirrors.get_mut(key).and_then(|it| it.guests.get_mut(&id.slot));
        let Some(guest) = guest else { return };
        guest.request = ClientMessage::Resume { token: welcome.token.clone().unwrap_or_default() };
        if guest.asking_since.take().is_none() {
            // The word that would have uncorked it may have been lost with the last visit.
            return self.cork(id.slot, false);
        }
        if !self.stop_asking(id) {
            return;
        }
        self.part(id.slot, |_| None);
        let (now, connection) = (self.now, &mut self.connections[id.slot]);
        connection.role = Role::Relayed { mirror: key, is_player: true };
        connection.welcome(Welcome { build: BUILD.clone(), ..welcome });
        if let Some((audience, encoder, connection)) = self.mirrored(id.slot) {
            audience.add_player(connection, encoder, now);
        }
    }

    pub(super) fn refuse_guest(
        &mut self,
        key: usize,
        id: ConnectionId,
        code: ErrorCode,
        why: &str,
    ) {
        let guest = self.relay.mirrors.get_mut(key).and_then(|mirror| mirror.dismiss(id.slot));
        if self.stop_asking(id) {
            if guest.is_some_and(|guest| guest.asking_since.is_none()) {
                self.part(id.slot, |_| None);
            }
            self.cork(id.slot, false);
            self.refuse(id.slot, code, why);
        }
    }

    /// Resumes a seat for a player who never lost their socket, unless another has it by now.
    pub(super) fn resume_unasked(&mut self, slot: usize, token: &str) {
        match self.seat_of_token(token).and_then(|(key, seat)| self.slot_in_seat(key, seat)) {
            Some(_) => self.expel(slot, ErrorCode::Kicked, SEAT_TAKEN),
            None => self.resume(slot, token),
        }
    }
}
