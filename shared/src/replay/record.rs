//! Cuts a room's stream into segments.

use serde::{Deserialize, Serialize};

use super::{Mark, SEGMENT_TICKS, chunk};
use crate::{Tick, codec::Encoder};

/// A segment also ends at this size, which bounds it while the tick stands still or the scenes are
/// very busy.
const FULL_SEGMENT_BYTES: usize = 1 << 20;

/// A segment's entry in the index.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct IndexEntry {
    pub first_tick: Tick,
    pub last_tick: Tick,
    pub marks: Vec<Mark>,
}

/// A keyframe and up to five seconds of deltas. A segment's last tick is the next segment's first.
#[derive(Clone, Debug)]
pub struct Segment {
    pub(super) entry: IndexEntry,
    pub(super) records: Vec<u8>,
}

impl Segment {
    /// Compresses the segment into a chunk. This is slow, so call it off the tick thread.
    pub fn to_chunk(&self) -> Vec<u8> {
        chunk::chunk(chunk::SEGMENT, &self.entry, &self.records)
    }
}

/// Collects the bytes that a room sends anyway, so that recording encodes nothing twice.
#[derive(Clone, Debug)]
pub struct Recorder {
    open: Segment,
}

impl Recorder {
    /// Starts from the scene that `encoder` last encoded. Each match needs its own recorder.
    pub fn new(encoder: &Encoder) -> Self {
        let tick = encoder.scene().tick;
        let entry = IndexEntry { first_tick: tick, last_tick: tick, marks: Vec::new() };
        Self { open: Segment { entry, records: encoder.keyframe() } }
    }

    /// Adds what [`Encoder::encode`] appended, and returns a segment when one is full. Call it
    /// after every `encode`, even one that appended nothing.
    pub fn record(&mut self, encoder: &Encoder, records: &[u8]) -> Option<Segment> {
        let scene = encoder.scene();
        let Segment { entry, records: kept } = &mut self.open;
        kept.extend_from_slice(records);
        if scene.tick > entry.last_tick {
            entry.last_tick = scene.tick;
            entry.marks.extend(Mark::all(scene));
        }
        let full = entry.last_tick - entry.first_tick >= SEGMENT_TICKS;
        (full || kept.len() >= FULL_SEGMENT_BYTES)
            .then(|| std::mem::replace(self, Self::new(encoder)).finish(encoder))
    }

    /// Returns a copy of the unfinished segment, for rewinding a running match.
    pub fn so_far(&self, encoder: &Encoder) -> Segment {
        self.clone().finish(encoder)
    }

    /// Ends the recording, and returns the last segment.
    pub fn finish(mut self, encoder: &Encoder) -> Segment {
        encoder.write_heartbeat(&mut self.open.records);
        self.open
    }
}
