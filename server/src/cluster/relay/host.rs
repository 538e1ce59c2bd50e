//! The owner's side: feeding relays, and standing in for their guests.

use std::{
    collections::HashMap,
    io::{self, Cursor, ErrorKind, Read, Write},
    sync::Arc,
    time::Duration,
};

use async_nats::Subscriber;
use futures_util::StreamExt;
use labcade_shared::message::{ClientMessage, MatchResult};
use mio::{Interest, Registry, Token, event::Source};
use tokio_tungstenite::tungstenite::{
    Message,
    protocol::frame::{
        FrameHeader,
        coding::{CloseCode, Control, Data, OpCode},
    },
};

use super::{
    outlet::{Outlet, Pen},
    wire::{About, Arrival, Call, Errand, Item, Visit, Word},
};
use crate::{
    cluster::Node,
    engine::{ConnectionId, Engine, Protocol, Socket, Table, clock},
    room::{Clock, seconds},
};

/// A relay that is silent for this long is gone, and so are its guests.
const RELAY_SILENCE: Clock = seconds(5);

/// A relay's guest. The engine treats it as any other connection, but sends it no scenes.
pub struct Visitor {
    connection: ConnectionId,
    pen: Pen,
    /// How many messages it has sent.
    said: u64,
}

/// A visitor's socket, which turns the frames that it is sent into items.
struct Passage {
    visit: Visit,
    pen: Pen,
}

impl Write for Passage {
    /// It never blocks, so it is only ever given whole frames.
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        let mut cursor = Cursor::new(frames);
        while let Ok(Some((header, length))) = FrameHeader::parse(&mut cursor) {
            let mut payload = Vec::new();
            Read::take(&mut cursor, length).read_to_end(&mut payload)?;
            let is_refusal = payload == u16::from(CloseCode::Policy).to_be_bytes();
            let word = match header.opcode {
                OpCode::Data(Data::Text) => Word::Text(String::from_utf8_lossy(&payload).into()),
                OpCode::Control(Control::Close) if is_refusal => Word::Expelled,
                _ => continue,
            };
            self.pen.write(&Item::For(self.visit, word), &[]);
        }
        Ok(frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Passage {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::WouldBlock.into())
    }
}

impl Source for Passage {
    fn register(&mut self, _: &Registry, _: Token, _: Interest) -> io::Result<()> {
        Ok(())
    }

    fn reregister(&mut self, _: &Registry, _: Token, _: Interest) -> io::Result<()> {
        Ok(())
    }

    fn deregister(&mut self, _: &Registry) -> io::Result<()> {
        Ok(())
    }
}

impl Socket for Passage {
    fn end_writing(&mut self) {}
}

impl Node {
    pub(in crate::cluster) async fn take_calls(self: Arc<Self>, mut calls: Subscriber) {
        while let Some(message) = calls.next().await {
            if let Ok(call) = serde_json::from_slice(&message.payload) {
                self.rooms.tell(|engine| engine.take_call(call));
            }
        }
    }
}

fn about(table: &Table) -> About {
    let (facts, lockstep) = (table.live.facts(), table.live.room.is_lockstep());
    About { welcome: table.welcome(), facts, lockstep }
}

impl Engine {
    fn take_call(&mut self, Call { room, errand }: Call) {
        let table = self.key_of(&room).ok().and_then(|key| self.tables.get_mut(key));
        let (Some(table), Some(station)) = (table, &self.station) else { return };
        let present = matches!(errand, Errand::Hello { .. } | Errand::Interest { .. });
        let present = present.then(|| about(table));
        let outlet = table.audience.outlet.get_or_insert_with(|| {
            let pen = Pen::new(&station.node.post, &room, &station.node.shift);
            Box::new(Outlet { pen, relays: HashMap::new(), about: None })
        });
        let pen = outlet.pen.clone();
        if let Some(about) = present.filter(|about| outlet.about.as_ref() != Some(about)) {
            pen.write(&Item::About(Box::new(about.clone())), &[]);
            outlet.about = Some(about);
        }
        match errand {
            Errand::Hello { relay } => {
                outlet.relays.entry(relay).or_default().1 = self.now;
                let greeting = Item::Greeting(Box::new(about(table)), table.result.clone());
                pen.write(&greeting, &table.live.encoder.keyframe());
            }
            Errand::Interest { relay, spectators, guests } => {
                // One that was given up has missed scenes, and must ask for a greeting.
                if let Some(known) = outlet.relays.get_mut(&relay) {
                    *known = (spectators, self.now);
                }
                guests.into_iter().for_each(|(visit, trip)| self.hear_of(visit, trip, &pen));
            }
            Errand::Arrive(arrival) => self.admit_visitor(*arrival, pen),
            Errand::Say { visit, number, text } => self.hear_from(visit, number, text, &pen),
            Errand::Depart(visit) => self.end_visit(visit),
        }
    }

    fn admit_visitor(&mut self, arrival: Arrival, pen: Pen) {
        let Arrival { visit, replaces, address, json, message, unasked } = arrival;
        self.end_visit(replaces);
        let protocol = if json { Protocol::Json } else { Protocol::Binary };
        let (passage, slot) = (Passage { visit, pen: pen.clone() }, self.connections.vacant_key());
        self.connect(Box::new(passage), address, Vec::new(), Some(protocol));
        let Some(connection) = self.connections.get_mut(slot) else { return };
        connection.visit = Some(visit);
        let id = connection.id;
        self.relay.visitors.insert(visit, Visitor { connection: id, pen, said: 0 });
        match message {
            _ if self.find(id).is_none() => {}
            ClientMessage::Resume { token } if unasked => self.resume_unasked(slot, &token),
            message => self.obey(slot, message),
        }
    }

    fn hear_of(&mut self, visit: Visit, round_trip_ms: Option<u32>, pen: &Pen) {
        let (id, now) = (self.relay.visitors.get(&visit).map(|it| it.connection), self.now);
        match id.and_then(|id| self.find(id)) {
            Some(connection) => {
                connection.heard_at = now;
                connection.round_trip = round_trip_ms.map(|ms| Duration::from_millis(ms.into()));
            }
            None => pen.write(&Item::For(visit, Word::Stranger), &[]),
        }
    }

    fn hear_from(&mut self, visit: Visit, number: u64, text: String, pen: &Pen) {
        let visitor = self.relay.visitors.get_mut(&visit).filter(|it| it.said + 1 == number);
        let Some(visitor) = visitor else {
            // The lost message may have let go of a key.
            self.end_visit(visit);
            return pen.write(&Item::For(visit, Word::Stranger), &[]);
        };
        visitor.said = number;
        let id = visitor.connection;
        if self.find(id).is_some() {
            self.on_message(id.slot, Message::text(text), clock::now());
        }
    }

    fn end_visit(&mut self, visit: Visit) {
        let Some(Visitor { connection: id, .. }) = self.relay.visitors.remove(&visit) else {
            return;
        };
        if self.connections.get(id.slot).is_some_and(|connection| connection.id == id) {
            self.remove(id.slot);
        }
    }

    pub(in crate::cluster) fn forget_silent_relays(&mut self) {
        let now = self.now;
        for outlet in self.tables.iter_mut().filter_map(|(_, it)| it.audience.outlet.as_mut()) {
            outlet.relays.retain(|_, (_, heard_at)| now - *heard_at < RELAY_SILENCE);
        }
        let is_heard = |id: ConnectionId| {
            let connection = self.connections.get(id.slot).filter(|it| it.id == id);
            connection.is_some_and(|it| now - it.heard_at < RELAY_SILENCE)
        };
        let silent = self.relay.visitors.iter().filter(|(_, it)| !is_heard(it.connection));
        for visit in silent.map(|(visit, _)| *visit).collect::<Vec<_>>() {
            self.end_visit(visit);
        }
    }

    /// A visitor's scenes come from its relay, so that is where they are held back.
    pub(crate) fn cork_visitor(&self, visit: Visit, corked: bool) {
        if let Some(visitor) = self.relay.visitors.get(&visit) {
            visitor.pen.write(&Item::For(visit, Word::Cork(corked)), &[]);
        }
    }

    /// The match of this table has ended.
    pub(crate) fn promise_result_to_relays(&mut self, key: usize) {
        let Some(Table { audience, live, .. }) = self.tables.get(key) else { return };
        if let Some(outlet) = &audience.outlet {
            self.relay.awaiting_result.insert(live.kit.opening.id.clone(), outlet.pen.clone());
        }
    }

    pub(crate) fn relay_result(&mut self, result: &MatchResult) {
        let pen = self.relay.awaiting_result.remove(&result.r#match).or_else(|| {
            self.station.as_ref()?;
            let table = self.tables.get(self.table_of_match(&result.r#match)?)?;
            Some(table.audience.outlet.as_ref()?.pen.clone())
        });
        pen.inspect(|pen| pen.write(&Item::Result(result.clone()), &[]));
    }
}
