//! Cutting a room's stream into segments.

use serde::{Deserialize, Serialize};

use super::{Mark, MarkKind, SEGMENT_TICKS, chunk};
use crate::{Tick, codec::Encoder, scene::Event};

/// Bounds a segment while its tick stands still or its scenes are very busy.
const FULL_SEGMENT_BYTES: usize = 1 << 20;

/// A segment's entry in the index.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub first_tick: Tick,
    pub last_tick: Tick,
    pub marks: Vec<Mark>,
}

/// A keyframe and up to five seconds of deltas. Its last tick is the next one's first.
#[derive(Clone, Debug)]
pub struct Segment {
    entry: Entry,
    records: Vec<u8>,
}

impl Segment {
    /// Compresses it for the file, which is best done off the thread that ticks.
    pub fn to_chunk(&self) -> Vec<u8> {
        chunk::chunk(chunk::SEGMENT, &self.entry, &self.records)
    }
}

/// Gathers the bytes that a room sends anyway, so recording encodes nothing twice.
#[derive(Clone, Debug)]
pub struct Recorder {
    open: Segment,
}

impl Recorder {
    /// Starts from the scene that `encoder` last encoded. Each match needs its own.
    pub fn new(encoder: &Encoder) -> Self {
        let tick = encoder.scene().tick;
        let entry = Entry { first_tick: tick, last_tick: tick, marks: Vec::new() };
        Self { open: Segment { entry, records: encoder.keyframe() } }
    }

    /// Call after every [`Encoder::encode`] with what that appended, even if nothing. Gives a
    /// segment when one is full.
    pub fn record(&mut self, encoder: &Encoder, records: &[u8]) -> Option<Segment> {
        let scene = encoder.scene();
        let Segment { entry, records: kept } = &mut self.open;
        kept.extend_from_slice(records);
        if scene.tick > entry.last_tick {
            entry.last_tick = scene.tick;
            entry.marks.extend(scene.events.iter().filter_map(|event| {
                let kind = match event.kind.as_str() {
                    Event::DEATH => MarkKind::Death,
                    Event::LEVEL => MarkKind::Level,
                    _ => return None,
                };
                Some(Mark { tick: scene.tick, kind, seat: event.seat })
            }));
        }
        let full = entry.last_tick - entry.first_tick >= SEGMENT_TICKS;
        (full || kept.len() >= FULL_SEGMENT_BYTES)
            .then(|| std::mem::replace(self, Self::new(encoder)).finish(encoder))
    }

    /// The unfinished segment as it stands, for rewinding a running match.
    pub fn so_far(&self, encoder: &Encoder) -> Segment {
        self.clone().finish(encoder)
    }

    /// The last segment.
    pub fn finish(mut self, encoder: &Encoder) -> Segment {
        encoder.write_heartbeat(&mut self.open.records);
        self.open
    }
}
