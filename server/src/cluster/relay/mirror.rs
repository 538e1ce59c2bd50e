//! Another node's room, shown to this node's connections. It decodes the owner's stream and encodes
//! it afresh, so its audience sees one unbroken stream however often the owner changes.

use std::collections::HashMap;

use labcade_shared::{
    Tick,
    codec::{Decoder, Encoder, HEARTBEAT_TICKS},
    message::{ErrorCode, MatchResult, ServerMessage, Watch},
    scene::{Phase, Scene},
};
use slab::Slab;
use tokio::task::AbortHandle;

use super::{
    follow::News,
    guests::Guest,
    outlet::Post,
    wire::{About, Errand, Item},
};
use crate::{
    engine::{Audience, Connection, ConnectionId, Engine, Role, message_frame},
    room::{Change, Clock, seconds},
};

const INTEREST_TICKS: Clock = 30;
/// How long a mirror outlasts its audience.
const LINGER: Clock = seconds(3);
const CLOSED: &str = "the room has closed";
const MOVING: &str = "This match is moving to another server. It will go on by itself.";

pub struct Mirror {
    pub room: String,
    pub serial: u64,
    pub task: AbortHandle,
    pub post: Post,
    /// Its owner's shift, while its stream flows.
    pub owner: Option<String>,
    /// None before the first greeting.
    pub shown: Option<Shown>,
    pub audience: Audience,
    /// Each spectator's `every`, by slot.
    pub spectators: HashMap<usize, Tick>,
    /// Players, and those who ask to be, by slot.
    pub guests: HashMap<usize, Guest>,
    /// Watches that wait for the first greeting, and since when.
    pub waiting: Vec<(ConnectionId, Watch, Clock)>,
    /// Spectators whom the room's closing sent away before its result.
    pub witnesses: Vec<ConnectionId>,
    pub needed_at: Clock,
}

pub struct Shown {
    pub about: About,
    pub encoder: Encoder,
    pub result: Option<MatchResult>,
    decoder: Decoder,
    played_at: Clock,
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Mirror {
    /// It is lost unless the stream flows.
    pub fn call(&self, errand: Errand) {
        if let Some(owner) = &self.owner {
            self.post.call(owner, &self.room, errand);
        }
    }

    fn decode(&mut self, records: &[u8], now: Clock, connections: &mut Slab<Connection>) {
        let Some(shown) = &mut self.shown else { return };
        let mut decoder = std::mem::take(&mut shown.decoder);
        let show = |scene: &Scene| shown.show(scene, &mut self.audience, now, connections);
        if let Err(error) = decoder.decode(records, show) {
            tracing::error!("the stream of the room {} is unreadable: {error}", self.room);
        }
        shown.decoder = decoder;
    }

    /// Shows the match as paused, which it is or soon will be.
    fn freeze(&mut self, explain: bool, now: Clock, connections: &mut Slab<Connection>) {
        let Some(shown) = &mut self.shown else { return };
        let scene = shown.encoder.scene();
        if matches!(scene.phase, Phase::Playing | Phase::Countdown) {
            let events = Vec::new();
            let paused = Scene { phase: Phase::Paused, countdown: 0, events, ..scene.clone() };
            shown.show(&paused, &mut self.audience, now, connections);
            let told = self.audience.everyone().filter(|_| explain);
            tell(told, &ServerMessage::Notice { text: MOVING.into() }, connections);
        }
    }

    /// Guests have theirs from the owner.
    fn announce(&mut self, result: MatchResult, connections: &mut Slab<Connection>) {
        if let Some(shown) = &mut self.shown {
            self.audience.flush(&shown.encoder, connections);
            if shown.encoder.scene().match_id == *result.r#match {
                shown.result = Some(result.clone());
            }
        }
        let is_there = |id: &ConnectionId| connections.get(id.slot).is_some_and(|it| it.id == *id);
        let witnesses = self.witnesses.drain(..).filter(is_there).map(|id| id.slot);
        let told: Vec<_> = self.spectators.keys().copied().chain(witnesses).collect();
        tell(told.into_iter(), &ServerMessage::Result(result), connections);
    }

    fn tick(&mut self, now: Clock, batch: u32, connections: &mut Slab<Connection>) {
        let Some(Shown { encoder, played_at, .. }) = &self.shown else { return };
        let heartbeat = Clock::from(HEARTBEAT_TICKS);
        if now - played_at >= heartbeat && (now + self.serial).is_multiple_of(heartbeat) {
            let mut record = Vec::new();
            encoder.write_heartbeat(&mut record);
            self.audience.publish(&record, connections);
        }
        self.audience.serve_json_players(encoder, now, connections);
        self.audience.serve_json_spectators(encoder, now, connections);
        self.audience.serve_spectators(encoder, now, batch, connections);
    }
}

impl Shown {
    fn show(
        &mut self,
        scene: &Scene,
        audience: &mut Audience,
        now: Clock,
        connections: &mut Slab<Connection>,
    ) {
        let last = self.encoder.scene();
        let is_same_match = scene.match_id == last.match_id;
        let has_played = is_same_match && scene.tick != last.tick;
        let mut records = Vec::new();
        if !self.encoder.encode(scene, &mut records) && has_played && self.about.lockstep {
            self.encoder.write_heartbeat(&mut records);
        }
        self.result.take_if(|_| !is_same_match);
        if has_played {
            self.played_at = now;
        }
        audience.publish(&records, connections);
        let change = if has_played { Change::Played } else { Change::Still };
        audience.note(change, &self.encoder, self.about.lockstep);
        audience.serve_json_players(&self.encoder, now, connections);
        audience.serve_json_spectators(&self.encoder, now, connections);
    }
}

fn tell(slots: impl Iterator<Item = usize>, message: &ServerMessage, to: &mut Slab<Connection>) {
    let frame = message_frame(message);
    slots.for_each(|slot| to.get_mut(slot).into_iter().for_each(|it| it.link.send_message(&frame)));
}

impl Engine {
    pub(super) fn hear(&mut self, key: usize, serial: u64, news: News) {
        let mirror = self.relay.mirrors.get_mut(key).filter(|mirror| mirror.serial == serial);
        let Some(mirror) = mirror else { return };
        match news {
            News::Owner(owner) => mirror.owner = Some(owner),
            News::Lost { for_long } => {
                mirror.owner = None;
                if for_long {
                    // Otherwise everyone is told why anyway.
                    let explain = self.station.as_ref().is_some_and(|it| it.node.is_in_touch());
                    mirror.freeze(explain, self.now, &mut self.connections);
                }
            }
            News::NoSuchRoom => {
                self.close_mirror(key, CLOSED);
                self.expel_guests(key, CLOSED);
            }
            News::Item(Item::Scenes, records) => {
                mirror.decode(&records, self.now, &mut self.connections);
            }
            News::Item(Item::Greeting(about, result), keyframe) => {
                self.be_greeted(key, *about, result, &keyframe);
            }
            News::Item(Item::About(about), _) => {
                mirror.shown.iter_mut().for_each(|shown| shown.about = (*about).clone());
            }
            News::Item(Item::Result(result), _) => mirror.announce(result, &mut self.connections),
            News::Item(Item::Closed(reason), _) => self.close_mirror(key, &reason),
            News::Item(Item::For(visit, word), _) => self.pass_on(key, visit, word),
            News::Item(Item::Moved, _) => {}
        }
    }

    fn be_greeted(
        &mut self,
        key: usize,
        about: About,
        result: Option<MatchResult>,
        keyframe: &[u8],
    ) {
        let Some(mirror) = self.relay.mirrors.get_mut(key) else { return };
        let shown = mirror.shown.get_or_insert_with(|| Shown {
            about: about.clone(),
            encoder: Encoder::new(&Scene::default()),
            result: None,
            decoder: Decoder::default(),
            played_at: self.now,
        });
        let missed_result = result.filter(|result| shown.result.as_ref() != Some(result));
        shown.about = about;
        mirror.decode(keyframe, self.now, &mut self.connections);
        missed_result.into_iter().for_each(|it| mirror.announce(it, &mut self.connections));
        let waiting = std::mem::take(&mut mirror.waiting);
        for slot in Vec::from_iter(mirror.guests.keys().copied()) {
            self.arrive_again(key, slot);
        }
        for (id, watch, _) in waiting {
            self.ask_again(id, watch);
        }
    }

    /// The mirror stays a little, for the result. The owner sends its players away.
    fn close_mirror(&mut self, key: usize, reason: &str) {
        let Some(mirror) = self.relay.mirrors.get_mut(key) else { return };
        if self.relay.mirror_of_room.get(&mirror.room) == Some(&key) {
            self.relay.mirror_of_room.remove(&mirror.room);
        }
        if let Some(shown) = &mirror.shown {
            mirror.audience.flush(&shown.encoder, &mut self.connections);
        }
        mirror.needed_at = self.now;
        let spectators: Vec<_> = mirror.spectators.keys().copied().collect();
        let witnesses = spectators.iter().filter_map(|&slot| self.connections.get(slot));
        mirror.witnesses.extend(witnesses.map(|connection| connection.id));
        for slot in spectators {
            self.part(slot, |_| None);
            self.refuse(slot, ErrorCode::NoSuchRoom, reason);
        }
        self.turn_away(key);
    }

    pub(crate) fn tick_mirrors(&mut self, batch: u32) {
        for key in 0..self.relay.mirrors.capacity() {
            let Some(mirror) = self.relay.mirrors.get_mut(key) else { continue };
            mirror.tick(self.now, batch, &mut self.connections);
            if (self.now + mirror.serial).is_multiple_of(INTEREST_TICKS) {
                self.end_long_waits(key);
                self.show_interest(key);
            }
        }
    }

    /// Tells the owner who is here, or ends a mirror that no one needs.
    fn show_interest(&mut self, key: usize) {
        let (Some(mirror), Some(station)) = (self.relay.mirrors.get_mut(key), &self.station) else {
            return;
        };
        if !(mirror.spectators.is_empty() && mirror.guests.is_empty() && mirror.waiting.is_empty())
        {
            mirror.needed_at = self.now;
        } else if self.now - mirror.needed_at > LINGER {
            self.relay.mirror_of_room.retain(|_, known| *known != key);
            return drop(self.relay.mirrors.remove(key));
        }
        let guests = mirror.guests.iter().map(|(&slot, guest)| {
            let round_trip = self.connections.get(slot).and_then(|it| it.round_trip);
            (guest.visit, round_trip.map(|time| time.as_millis() as u32))
        });
        let (relay, spectators) = (station.node.shift.clone(), mirror.spectators.len() as u32);
        mirror.call(Errand::Interest { relay, spectators, guests: guests.collect() });
    }

    /// The audience and encoder of a connection's mirror.
    pub(crate) fn mirrored(
        &mut self,
        slot: usize,
    ) -> Option<(&mut Audience, &Encoder, &mut Connection)> {
        let connection = self.connections.get_mut(slot)?;
        let Role::Relayed { mirror, .. } = connection.role else { return None };
        let mirror = self.relay.mirrors.get_mut(mirror)?;
        Some((&mut mirror.audience, &mirror.shown.as_ref()?.encoder, connection))
    }
}
