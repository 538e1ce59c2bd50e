//! Spectators who get the same bytes in the same write.

use labcade_shared::{Tick, codec::Encoder};

use super::{
    audience::Connections,
    json_feed::{JsonFeed, Reader},
    link::{Link, Protocol, binary_frame},
};
use crate::room::Clock;

const LANES: usize = 6;
/// JSON's batches never grow past this, since a scene is promised every second.
const MAX_JSON_BATCH_TICKS: Clock = 6;
/// Half of what a link holds for a slow reader. Writing more at once saves next to nothing.
const FULL_JSON_BATCH_BYTES: usize = 32 << 10;

pub struct Lane {
    /// Which of the turns is this lane's.
    turn: usize,
    form: Form,
    /// What has come since its last turn.
    batch: Vec<u8>,
    watchers: Vec<Watcher>,
}

enum Form {
    /// The batch is records, and the last one told of this tick.
    Binary { told: Tick },
    /// The batch is whole frames, as this one reader would get them.
    Json(Reader),
}

struct Watcher {
    slot: usize,
    /// How much of the batch its whole scene already covers.
    skip: usize,
}

impl Lane {
    /// An empty lane of the sort that this connection belongs in.
    pub fn new(slot: usize, protocol: Protocol, now: Clock) -> Self {
        let form = match protocol {
            Protocol::Binary => Form::Binary { told: 0 },
            Protocol::Json => Form::Json(Reader::new(slot, 0, now)),
        };
        Self { turn: slot % LANES, form, batch: Vec::new(), watchers: Vec::new() }
    }

    pub fn suits(&self, slot: usize, protocol: Protocol) -> bool {
        self.turn == slot % LANES && self.is_json() == (protocol == Protocol::Json)
    }

    pub fn add(&mut self, slot: usize) {
        self.watchers.push(Watcher { slot, skip: 0 });
    }

    /// Says whether anyone is left.
    pub fn remove(&mut self, slot: usize) -> bool {
        if self.turn == slot % LANES {
            self.watchers.retain(|watcher| watcher.slot != slot);
        }
        !self.watchers.is_empty()
    }

    pub fn slots(&self) -> impl ExactSizeIterator<Item = usize> {
        self.watchers.iter().map(|watcher| watcher.slot)
    }

    /// It has one turn in every `batch` ticks.
    pub fn has_turn(&self, now: Clock, batch: Clock) -> bool {
        let batch = if self.is_json() { batch.min(MAX_JSON_BATCH_TICKS) } else { batch };
        self.turn as Clock * batch / LANES as Clock == now % batch
    }

    pub fn keep_records(&mut self, records: &[u8]) {
        if !self.is_json() {
            self.batch.extend_from_slice(records);
        }
    }

    /// Keeps the JSON scene if it is due, and says whether the batch should go before its turn.
    pub fn keep_scene(&mut self, feed: &mut JsonFeed, encoder: &Encoder, now: Clock) -> bool {
        let Form::Json(reader) = &mut self.form else { return false };
        self.batch.extend_from_slice(feed.due(reader, encoder.scene(), now).unwrap_or_default());
        feed.is_lockstep() || self.batch.len() >= FULL_JSON_BATCH_BYTES
    }

    /// Sends a whole scene to this connection if it is here, and says whether it is.
    pub fn catch_up(
        &mut self,
        slot: usize,
        link: &mut Link,
        feed: &mut JsonFeed,
        encoder: &Encoder,
    ) -> bool {
        let is_alone = self.watchers.len() == 1;
        let Some(watcher) = self.watchers.iter_mut().rfind(|it| it.slot == slot) else {
            return false;
        };
        watcher.skip = self.batch.len();
        match &mut self.form {
            Form::Binary { .. } => link.send_whole_scene(&binary_frame(&encoder.keyframe())),
            Form::Json(reader) if is_alone => feed.restart(reader, link, encoder.scene()),
            Form::Json(_) => link.send_whole_scene(feed.frame(encoder.scene())),
        }
        true
    }

    /// Quiet ticks at the end of a batch go with it, so that no tick waits for a second turn.
    pub fn flush(&mut self, encoder: &Encoder, connections: &mut Connections) {
        if let Form::Binary { told } = &mut self.form
            && std::mem::replace(told, encoder.scene().tick) != encoder.scene().tick
            && encoder.has_unsent_ticks()
        {
            encoder.write_heartbeat(&mut self.batch);
        }
        if self.batch.is_empty() {
            return;
        }
        let frame = (!self.is_json()).then(|| binary_frame(&self.batch));
        for watcher in &mut self.watchers {
            let Some(connection) = connections.get_mut(watcher.slot) else { continue };
            let rest = self.batch.get(std::mem::take(&mut watcher.skip)..).unwrap_or_default();
            match &frame {
                _ if rest.is_empty() => {}
                None => connection.link.send_scenes(rest),
                Some(frame) if rest.len() == self.batch.len() => connection.link.send_scenes(frame),
                Some(_) => connection.link.send_scenes(&binary_frame(rest)),
            }
        }
        self.batch.clear();
    }

    fn is_json(&self) -> bool {
        matches!(self.form, Form::Json(_))
    }
}
